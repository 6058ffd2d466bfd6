"""The file that `stance report` writes, in a real Chromium."""

import json
import re

import pandas as pd
import pytest

from tests.browser import launch_chromium, open_tab
from tests.support import busy_day, post, run, write_posts, write_study

ATTACK = "</script><script>window.ran = 1</script><img src=//example.invalid/a onerror='window.ran = 1'>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as chromium:
        yield chromium


@pytest.fixture
def write_report(stance, tmp_path):
    def write(study_file, *options):
        stance("report", study_file, "--out", tmp_path / "report.html", *options)
        return (tmp_path / "report.html").as_uri()

    return write


def test_the_report_shows_the_views_figures_offline(browser, demo, simulated, write_report):
    with open_tab(browser, offline=True, timezone_id="Pacific/Auckland") as tab:
        tab.visit(address := write_report(simulated.study_file))
        share = demo.value("SELECT share FROM results.period_contest WHERE topic = 'maple'")
        assert tab.text("h1") == f"Maple leads with {share:.0%} of the accounts that took a side."
        assert "The study’s seeds" in tab.text("#headline")
        daily = demo.rows("SELECT day, share FROM results.daily_contest WHERE topic = 'maple' ORDER BY day")
        maple = tab.traces("line")[1]
        assert maple["x"][:-1] == [f"{row.day}T00:00:00" for row in daily]
        assert maple["y"][:-1] == pytest.approx([row.share for row in daily])
        assert [poll["y"] for poll in tab.traces("poll")] == [[0.4], [0.6]]
        assert "Debate" in tab.page.text_content("#series")
        assert tab.page.locator("#series .js-fill").count() == 2
        assert tab.page.locator("#map .point").count() > 50
        for section, shown in {
            "#moved": "Changed sides",
            "#evidence": demo.value("SELECT text FROM results.evidence WHERE day = '2024-03-07' AND rank = 1"),
            "#voices": demo.value("SELECT handle FROM results.influencers GROUP BY 1 ORDER BY sum(influence) DESC"),
            "#methods": "Who is mentioned most",
            "#coverage": "4 complete",
        }.items():
            assert " ".join(shown.split()) in tab.text(section)

        for grain, points in (("hour", 4 * 24), ("week", 1), ("day", 4)):
            tab.page.click(f"[data-grain={grain}]")
            assert len(tab.traces("volume")[0]["x"]) == points
        tab.page.fill("[name=from]", "2024-03-06")
        tab.page.click("[type=submit]")
        assert tab.page.evaluate("document.getElementById('series').layout.xaxis.range[0]") == "2024-03-05T12:00:00"
        assert "--from 2024-03-06 --to 2024-03-07" in tab.text("#zoomed")
        assert (tab.errors, tab.requests) == ([], [address])


def test_chosen_days_fit_a_phone_in_the_dark(browser, demo, simulated, write_report):
    with open_tab(browser, viewport={"width": 360, "height": 700}, color_scheme="dark") as tab:
        tab.visit(write_report(simulated.study_file, "--from", "2024-03-05", "--to", "2024-03-06"))
        share = demo.value(
            "SELECT max(share) FROM results.stance_between('simulated_demo', '2024-03-05', '2024-03-06')"
        )
        assert f"{share:.1%}" in tab.text("#headline")
        assert tab.text("[aria-pressed=true]") == "Hours"
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360
        paper = "document.getElementById('series').layout.paper_bgcolor"
        assert tab.page.evaluate(paper) == "#1b1e23"
        assert tab.errors == []


def test_users_text_stays_text_and_a_gap_stays_a_gap(browser, db, tmp_path, write_report):
    hostile = [
        post(f"h{n}", ATTACK, "2024-03-06T10:00", f"{text} {ATTACK}", url="javascript:window.ran = 1")
        for n, text in enumerate(["Maple is superb, a joy.", "Maple is an awful disaster.", "=cmd() 我們支持 maple"])
    ]
    reposts = [post(f"r{n}", f"r{n}", "2024-03-06T11:00", "", repost_of=f"h{n % 3}") for n in range(30)]
    hostile += [post(f"e{n}", ATTACK, "2024-03-04T10:00", "hello") for n in range(3)]
    write_posts(tmp_path / "posts.csv", busy_day() + busy_day("2024-03-06") + hostile + reposts)
    topics = """[topics."<a href='https://example.invalid'>%{y}"]\nkeywords = ["maple"]\n"""
    topics += '[topics.cedar]\nkeywords = ["cedar"]'
    event = """[[events]]\nday = 2024-03-04\nlabel = "<a href='javascript:1'>辯論</a></script>" """
    run(db, study_file := write_study(tmp_path, end="2024-03-06", topics=f"{topics}\n{event}"))
    with open_tab(browser) as tab:
        tab.visit(address := write_report(study_file))
        assert ATTACK in tab.text("#moved")
        assert "=cmd() 我們支持 maple" in tab.text("#moved")
        assert "<script>window.ran" in tab.text("#evidence")
        assert "</script><script>" in tab.text("#voices")
        chart = tab.page.text_content("#series")
        assert "<a href='javascript:1'>辯論</a>" in chart
        assert "<a href='https://example.invalid'>%{y}" in chart
        assert tab.page.locator("main a:not([href^='#']), main img, main script").count() == 0
        assert tab.page.evaluate("window.ran") is None
        assert (tab.errors, tab.requests) == ([], [address])

        assert tab.text("h1").startswith("By tone")
        assert "not collected" in chart
        assert [value is None for value in tab.traces("line")[0]["y"]] == [False, True, False, True]


def test_one_topic_is_called_tone_and_a_day_without_figures_still_renders(browser, db, tmp_path, write_report):
    write_posts(tmp_path / "posts.csv", busy_day(cedar=0) + busy_day("2024-03-05", maple=3, cedar=0))
    run(db, study_file := write_study(tmp_path, end="2024-03-06", topics='[topics.maple]\nkeywords = ["maple"]'))
    write_report(study_file, "--from", "2024-03-06")
    assert "These days have no figure" in (tmp_path / "report.html").read_text()
    with open_tab(browser) as tab:
        tab.visit(write_report(study_file))
        assert tab.text("h1") == "On Maple, 100% of accounts sound positive and 0% negative."
        assert [line["name"] for line in tab.traces("line")] == ["Positive", "Negative"]
        tab.visit(write_report(study_file, "--from", "2024-03-05"))
        assert tab.text("h1") == "There are too few accounts for a figure."
        assert tab.errors == []


def test_a_report_needs_results(db, stance, tmp_path):
    write_posts(tmp_path / "posts.csv", busy_day())
    study_file = write_study(tmp_path)
    assert "`stance run` makes them" in stance("report", study_file, fails=True).error
    run(db, study_file)
    assert (
        "only from 2024-03-04 to 2024-03-04" in stance("report", study_file, "--from", "2025-01-01", fails=True).error
    )


def test_an_audit_of_the_period_takes_the_headline_and_polls_get_a_comparable_line(db, stance, tmp_path):
    neutral = [post(f"n{n}", f"n{n}", "2024-03-04T12:00", "maple") for n in range(20)]
    write_posts(tmp_path / "posts.csv", busy_day(cedar=0) + neutral)
    (tmp_path / "polls.txt").write_text("Date;Favor;Against\n2024-03-04;30%;10%\n")
    study_file = write_study(tmp_path, 'polls = "polls.txt"', topics='[topics.maple]\nkeywords = ["maple"]')
    run(db, study_file)
    (tmp_path / "audit").mkdir()
    stance("audit", "sample", study_file, "--out", sheet := tmp_path / "audit" / "sheet.csv")
    rows = pd.read_csv(sheet, dtype=str)
    rows.assign(stance=["favor"] * 10 + ["against"] * 40).to_csv(sheet, index=False)
    stance("audit", "load", study_file, sheet)
    stance("report", study_file, "--out", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "On Maple, 20% of accounts are in favor and 80% against." in page
    assert "with 95% confidence" in page
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    [line] = data["series"]["day"]["lines"]
    assert (line["values"], line["accounts"], data["polls"][0]["values"]) == ([1], [30], [pytest.approx(0.75)])
    (tmp_path / "polls.txt").write_text("favor,against\n52,48\n")
    assert 'no column "date"' in stance("run", study_file, fails=True).error


def test_a_misspelled_key_of_an_event_or_of_alerts_gets_the_nearest(stance, tmp_path):
    study_file = write_study(tmp_path, '[alerts]\nemial = "a@example.org"\n[[events]]\nday = 2024-03-04\nlable = "x"')
    error = stance("report", study_file, fails=True).error
    assert "Did you mean `email`?" in error
    assert "Did you mean `label`?" in error
