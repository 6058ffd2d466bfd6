from datetime import date

import pytest

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.settling.evidence import settle_evidence
from stance_tasks.pipeline.settling.settlement import Settlement
from stance_tasks.pipeline.study_run import run_study
from stance_tasks.store.connecting import open_database
from stance_tasks.study import load_study
from tests.evidence.debate import DAM_SECTION, write_debate
from tests.support import ROOT, copy_example, dump_results, needs_data, post, run, write_posts, write_study


def on(day, texts, **more):
    return [
        post(f"{day}-{n}", f"author{day}-{n}", f"2024-03-{day:02}T{n % 24:02}:00:00Z", text, **more)
        for n, text in enumerate(texts)
    ]


def evidence(db, day=None):
    rows = db.rows("SELECT * FROM results.evidence ORDER BY day, topic, stance, rank")
    return [row for row in rows if day in (None, row.day.day)]


def versions(db):
    """The transaction that wrote each day's evidence."""
    return dict(db.rows("SELECT DISTINCT extract(day FROM day)::int, xmin::text FROM published.evidence"))


@pytest.fixture
def three_days(tmp_path):
    """A busy day that coins #Zorp, then two quiet ones without a seed."""
    busy = write_debate(1, 50) + write_debate(-1, 40, coined="#Zorp") + write_debate(0, 40)
    quiet = [
        "We met at noon. The dam again #Zorp",
        "We met at noon. The dam again #Zorp https://a.b/c",
        "dam agenda venue",
    ]
    write_posts(tmp_path / "posts.csv", on(4, busy) + on(5, quiet) + on(6, ["dam turbines jobs wages"]))
    return write_study(tmp_path, topics=DAM_SECTION, end="2024-03-06")


def test_a_quiet_day_learns_from_earlier_ones_in_any_order(db, new_database, three_days):
    run(db, three_days)
    [row] = evidence(db, 5)
    assert (row.post, row.stance, row.sentence, row.copies) == ("5-0", "against", "The dam again #Zorp", 2)
    assert (row.basis, row.method, row.url) == ("seeds", "adaptive", None)
    assert [row.rank for row in evidence(db, 4)] == [*range(1, 21)] * 2
    assert db.value("SELECT leaning FROM results.keyterms WHERE day = '2024-03-05' AND term = '#Zorp'") < 0
    assert "author" not in str(dump_results(db)["evidence"])
    study = load_study(three_days)
    with open_database(new_database()) as other:
        for day in reversed(study.days()):
            run_study(other, study, [day])
        for view in ("evidence", "keyterms"):
            assert dump_results(other)[view] == dump_results(db)[view]


def test_the_side_of_a_seed_account_and_of_its_reposters_teaches_their_words(db, tmp_path):
    posts = []
    for side, leader in ((1, "builder"), (-1, "angler")):
        for n, text in enumerate(write_debate(side, 60, slogan=False)):
            time, author = f"2024-03-04T{n % 24:02}:{n:02}:00Z", f"{leader}{n or ''}"
            posts += [post(f"{leader}-{n}", author, time, text)]
            posts += [post(f"{leader}-r{n}", author, time, "", repost_of=f"{leader}-0")] * bool(n)
    write_posts(tmp_path / "posts.csv", posts)
    run(
        db,
        write_study(tmp_path, topics='[topics.dam]\nkeywords = ["dam"]\nfavor = ["@builder"]\nagainst = ["@angler"]'),
    )
    found = [(row.post.split("-")[0], row.stance, row.basis) for row in evidence(db)]
    assert found == [("angler", "against", "seeds")] * 20 + [("builder", "favor", "seeds")] * 20


def test_only_days_whose_inputs_changed_are_written_again(db, three_days):
    run(db, three_days)
    before = versions(db)
    write_posts(three_days.parent / "late.csv", [post("late", "zed", "2024-03-05T23:00:00Z", "dam #BuildIt")])
    run(db, three_days)
    after = versions(db)
    assert [before[day] == after[day] for day in (4, 5, 6)] == [True, False, False]
    db.execute("UPDATE published.coverage SET sealed = true WHERE day = '2024-03-04'")
    db.execute("DELETE FROM work.outputs WHERE day = '2024-03-04'")
    settle_evidence(Settlement(db, load_study(three_days)))
    assert versions(db) == after


def test_a_users_lexicon_serves_another_language_and_an_edit_renews_the_evidence(db, tmp_path):
    write_posts(tmp_path / "posts.csv", on(4, ["La presa es chula", "La presa no es chula"], language="es"))
    topics = '[topics.dam]\nkeywords = ["presa"]\n[evidence]\nmethod = "standpoint"\n'
    with pytest.raises(StanceError, match='needs a lexicon for "es"'):
        run(db, write_study(tmp_path, 'language = "es"', topics=topics))
    study = write_study(tmp_path, 'language = "es"', topics=topics + 'lexicons = { es = "es.tsv" }')
    for score, posts in ((3, ["4-1", "4-0"]), (-3, ["4-0", "4-1"])):
        (tmp_path / "es.tsv").write_text(f"word\tscore\nchula\t{score}\nno\tnegation\n")
        run(db, study)
        assert [(row.post, row.basis) for row in evidence(db)] == [(id, "tone") for id in posts]


def test_the_antinuclear_example_on_made_up_facebook_posts(db, tmp_path):
    texts = ["今天下雨。我們支持廢核！", "核电真的很危险，太可怕了", "核能很安全，值得支持。", "午餐吃麵"]
    posts = [
        post(f"77_{n}", f"page{n}", f"2014-04-22T0{n}:00:00Z", text, language="", likes=10**n, shares=n, comments=0)
        for n, text in enumerate(texts)
    ]
    (tmp_path / "data" / "antinuclear").mkdir(parents=True)
    write_posts(tmp_path / "data" / "antinuclear" / "posts.csv", posts)
    (tmp_path / "zh.csv").write_text("word,score\n危險,-2\n可怕,-2\n安全,2\n支持,2\n", encoding="utf-8")
    example = (ROOT / "studies" / "antinuclear.toml").read_text(encoding="utf-8")
    (tmp_path / "study.toml").write_text(example + '[evidence.lexicons]\nzh = "zh.csv"\n', encoding="utf-8")
    run_study(db, load_study(tmp_path / "study.toml"), [date(2014, 4, 22)])
    found = {row.post: row for row in evidence(db)}
    assert {id: row.stance for id, row in found.items()} == {"77_0": "favor", "77_1": "favor", "77_2": "against"}
    assert (found["77_0"].sentence, found["77_0"].url) == ("我們支持廢核！", "https://www.facebook.com/77_0")
    ranked = db.rows("SELECT post, influence_from FROM results.posts ORDER BY influence")
    assert ranked == [(f"77_{n}", "counts") for n in range(4)]


def test_counts_are_left_out_where_reposts_are_known(db, tmp_path):
    posts = [*on(4, ["dam", "dam again"], likes=0), post("r", "bo", "2024-03-04T12:00:00Z", "", repost_of="4-0")]
    posts[1]["likes"] = 10**6
    write_posts(tmp_path / "posts.csv", posts)
    run(db, write_study(tmp_path, topics=DAM_SECTION))
    ranked = db.rows("SELECT post, influence_from FROM results.posts ORDER BY influence")
    assert ranked == [("4-1", "reposts"), ("4-0", "reposts")]


@needs_data
@pytest.mark.parametrize("name", ["candidates2016", "news2016"])
def test_the_facebook_examples(db, tmp_path, name):
    run_study(db, load_study(copy_example(name, tmp_path)), [date(2016, 6, day) for day in (20, 21, 22)])
    assert {row.topic for row in evidence(db) if row.stance == "against"} == {"clinton", "trump"}
    assert db.rows("SELECT DISTINCT unit FROM results.estimates WHERE posts > 0") == [("post",)]


def test_a_day_that_loses_its_only_post_loses_its_evidence(db, stance, three_days):
    run(db, three_days)
    assert [row.post for row in evidence(db, 6)] == ["6-0"]
    stance("forget", "--post", "x:6-0")
    assert not evidence(db, 6)
    assert db.rows("SELECT DISTINCT extract(day FROM day)::int FROM results.keyterms ORDER BY 1") == [(4,), (5,)]
