"""The rules of the data."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.inquiries.status import account_for_records
from stance_tasks.pipeline.study_run import run_study
from stance_tasks.sources.simulation.election import simulate_election
from stance_tasks.store.connecting import open_database
from stance_tasks.study import load_study
from tests.support import (
    BAD,
    GOOD,
    TOPICS,
    busy_day,
    dump_results,
    one,
    post,
    run,
    tweet,
    write_lines,
    write_posts,
    write_study,
)


@pytest.fixture(scope="module")
def election(tmp_path_factory):
    return simulate_election(tmp_path_factory.mktemp("election"), "simulated", 3, 400, 500, seed=1)


def outputs(db):
    return {(row.day.day, row.step, row.output) for row in db.rows("SELECT * FROM work.outputs")}


def test_a_second_run_writes_nothing(db, election):
    assert len(run(db, election).published) == 3
    stamps = "SELECT array_agg(xmin::text) FROM published.estimates"
    before = dump_results(db), outputs(db), db.value(stamps)
    assert run(db, election).published == []
    assert (dump_results(db), outputs(db), db.value(stamps)) == before


def test_days_in_reverse_or_all_at_once_give_the_same_tables(db, election, new_database):
    run(db, election)
    study = load_study(election)
    with open_database(new_database()) as reverse:
        for day in reversed(study.days()):
            run_study(reverse, study, [day])
        assert dump_results(reverse) == dump_results(db)

    def run_one(day):
        with open_database(url) as connection:
            run_study(connection, study, [day])

    url = new_database()
    with ThreadPoolExecutor(6) as pool, open_database(url) as together:
        list(pool.map(run_one, study.days() * 2))
        assert dump_results(together) == dump_results(db)


def test_a_change_makes_exactly_the_dependent_outputs_stale(db, tmp_path):
    posts = busy_day() + busy_day("2024-03-05")
    write_posts(tmp_path / "posts.csv", posts)
    run(db, write_study(tmp_path, end="2024-03-05"))
    before = outputs(db)
    study_file = write_study(tmp_path, end="2024-03-05", topics=TOPICS.replace('["maple"]', '["maple", "plan"]'))
    run(db, study_file)
    assert {step for _, step, _ in outputs(db) - before} >= {"find_topics", "aggregate"}
    assert {step for _, step, _ in outputs(db) & before} >= {
        "assemble",
        "preprocess",
        "filter_subjective",
        "score",
        "rank",
    }
    write_posts(tmp_path / "posts.csv", [*posts, post("late", "zed", "2024-03-05T09:00:00Z", "maple")])
    assert run(db, study_file).published == [date(2024, 3, 5)]


def test_shares_and_the_period_count_each_account_once(db, tmp_path):
    write_posts(tmp_path / "posts.csv", busy_day(maple=30, cedar=10) + busy_day("2024-03-05", 30, 10))
    run(db, write_study(tmp_path, end="2024-03-05"))
    period = one(db, "SELECT * FROM results.period_contest WHERE topic = 'maple'")
    assert (period.share, period.accounts, period.days) == (pytest.approx(0.75), 40, 2)
    stances = db.rows("SELECT favor, accounts FROM results.daily_stance WHERE day = '2024-03-04' ORDER BY topic")
    assert stances == [(None, 10), (1, 30)]


def test_an_embedded_original_is_ranked_but_is_no_post_and_no_opinion(db, tmp_path):
    old = tweet(1, "ann", BAD.format("maple"), "2020-01-01T00:00:00+00:00")
    reposts = [tweet(10 + n, f"fan{n}", retweeted_status=old) for n in range(5)]
    quote = tweet(2, "bo", GOOD.format("maple"), quoted_status=old)
    write_lines(tmp_path / "a.jsonl", [*reposts, quote, quote, tweet(3, "cy", time="2024-03-09T00:00:00+00:00")])
    study_file = write_study(tmp_path, "min_accounts = 1", path="a.jsonl")
    run(db, study_file)
    assert tuple(one(db, "SELECT posts, reposts, quotes, accounts FROM results.coverage")) == (1, 5, 1, 6)
    assert db.value("SELECT handle FROM results.influencers WHERE rank = 1") == "ann"
    assert tuple(one(db, "SELECT post, topics, sentiment FROM results.posts")) == ("2", ["maple"], "positive")
    figures = "SELECT against, accounts FROM results.estimates WHERE topic = 'maple' AND method = %s"
    assert set(db.rows(figures, ["paper"])) == {(0, 1)}
    assert set(db.rows(figures, ["combined"])) == {(5 / 6, 6)}
    records = account_for_records(db, load_study(study_file))
    assert [records[name] for name in ("read", "kept", "duplicate", "skipped")] == [
        8,
        6,
        1,
        {"outside the study's days": 1},
    ]


def test_a_day_is_local_and_follows_a_changed_zone(db, tmp_path):
    write_posts(tmp_path / "posts.csv", [post("1", "ann", "2024-03-04T22:30:00Z", "maple")])
    for zone, day in (("UTC", 4), ("Europe/Athens", 5)):
        run(db, write_study(tmp_path, f'timezone = "{zone}"', end="2024-03-05"))
        assert one(db, "SELECT day FROM results.posts").day == date(2024, 3, day)


def test_collecting_only_adds(db, tmp_path):
    for day in ("2024-03-04", "2024-03-05"):
        write_posts(tmp_path / "latest.csv", busy_day(day))
        run(db, write_study(tmp_path, end="2024-03-05"))
    assert [row.posts for row in db.rows("SELECT posts FROM results.coverage")] == [40, 40]


def test_a_missing_file_stops_a_run_unless_its_source_is_optional(db, tmp_path):
    write_posts(tmp_path / "posts.csv", busy_day())
    second = '[[sources]]\nkind = "files"\npath = "gone.csv"\n'
    with pytest.raises(StanceError, match=r'No file matches "gone\.csv"'):
        run(db, write_study(tmp_path, source=second))
    run(db, write_study(tmp_path, source=second + "required = false"))
    assert db.value("SELECT state FROM results.coverage") == "partial"
    assert dict(db.rows("SELECT source, state FROM results.source_coverage")) == {
        "*.csv": "complete",
        "gone.csv": "failed",
    }


def test_days_made_under_other_keywords_stay_out_of_the_period(db, tmp_path):
    write_posts(tmp_path / "posts.csv", busy_day() + busy_day("2024-03-05"))
    run(db, write_study(tmp_path, end="2024-03-05"))
    changed = load_study(write_study(tmp_path, end="2024-03-05", topics=TOPICS.replace("cedar]", "birch]")))
    run_study(db, changed, [date(2024, 3, 5)])
    assert set(db.rows("SELECT topic, days FROM results.period_contest")) == {("maple", 1), ("birch", 1)}


def test_two_studies_over_one_archive_at_once_do_not_mix(db, tmp_path, new_database):
    write_posts(tmp_path / "posts.csv", busy_day() + busy_day("2024-03-05"))
    studies = [
        write_study(tmp_path, end="2024-03-05", name="utc"),
        write_study(
            tmp_path,
            'timezone = "Asia/Taipei"',
            end="2024-03-06",
            topics=TOPICS.replace("maple", "plan"),
            name="taipei",
        ),
    ]
    for study_file in studies:
        run(db, study_file)

    def run_one(study_file):
        with open_database(url) as connection:
            run(connection, study_file)

    url = new_database()
    with ThreadPoolExecutor(4) as pool, open_database(url) as together:
        list(pool.map(run_one, studies * 2))
        assert dump_results(together) == dump_results(db)


def test_the_ways_of_large_days_give_the_same_tables(db, new_database, election, monkeypatch):
    run(db, election)
    for limit, small in {
        "pipeline.parallel._RECORDS_AT_ONCE": 100,
        "pipeline.collecting.collect._WORTH_A_PROCESS": 0,
        "store.batches._RECORDS_A_SLICE": 70,
        "store.outputs._PART_ROWS": 300,
        "text.tokens._BLOCK_POSTS": 17,
    }.items():
        monkeypatch.setattr(f"stance_tasks.{limit}", small)
    with open_database(new_database()) as other:
        run(other, election)
        assert dump_results(other) == dump_results(db)
