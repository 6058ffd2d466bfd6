import re
import shlex

from tests.support import ROOT, busy_day, write_posts


def test_the_readmes_commands_run(db, stance, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_posts(tmp_path / "posts.csv", busy_day())
    commands = re.findall(r"^stance (.*)", (ROOT / "README.md").read_text(), re.MULTILINE)
    printed = [stance(*shlex.split(command, comments=True)).out for command in commands]
    assert "2024-03-04,maple,0.75," in printed[-1]
    assert list(tmp_path.glob("*.html"))


def test_links_between_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w-]", "", it.lower().replace(" ", "-")) for it in headings], anchor
