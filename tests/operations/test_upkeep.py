from datetime import date

import pytest

from stance_tasks.pipeline.inquiries.status import account_for_records
from stance_tasks.sources.simulation.election import simulate_election
from stance_tasks.store.connecting import open_database
from stance_tasks.study import load_study
from tests.support import busy_day, dump_results, run, write_posts, write_study

PERSONAL = ("posts", "influencers", "evidence", "top_posts")


@pytest.fixture
def election(tmp_path):
    return simulate_election(tmp_path, "simulated", 3, 400, 500, seed=2)


def figures(db):
    results = dump_results(db)
    results["coverage"] = db.rows("SELECT day, state, posts, reposts FROM results.coverage ORDER BY day")
    return {view: rows for view, rows in results.items() if view not in PERSONAL}


def tables_holding(db, text):
    tables = db.rows(
        "SELECT schemaname || '.' || tablename AS name FROM pg_tables WHERE schemaname IN ('work', 'published')"
    )
    return {name for [name] in tables if db.value(f"SELECT count(*) FROM {name} AS it WHERE it::text ~ %s", [text])}


def test_sealing_erases_posts_and_accounts_and_keeps_every_figure(db, stance, election, tmp_path):
    run(db, election)
    stance("audit", "sample", election, "--out", tmp_path / "audit.csv")
    before = figures(db)
    handles_and_accounts = r"simulated_\d|x:\d"
    assert tables_holding(db, handles_and_accounts)
    for day in ("2024-03-04", "2024-03-06"):
        stance("seal", election, "--through", day, "--yes")
        assert run(db, election).published == []
        assert figures(db) == before
    assert tables_holding(db, handles_and_accounts) == set()
    assert db.value("SELECT count(*) FROM work.frames") == db.value("SELECT count(*) FROM results.posts") == 0
    records = account_for_records(db, load_study(election))
    assert records["read"] == records["kept"] + records["duplicate"] + sum(records["skipped"].values()) == 1500


def test_a_sealed_day_outlasts_new_keywords_and_a_second_import(db, stance, election):
    run(db, election)
    stance("seal", election, "--through", "2024-03-04", "--yes")
    first_day = "SELECT * FROM results.daily_contest WHERE day = '2024-03-04' ORDER BY topic"
    before = db.rows(first_day)
    election.write_text(
        election.read_text().replace('["maple"]', '["maple", "rail"]').replace("2024-03-06", "2024-03-07")
    )
    assert run(db, election).published == [date(2024, 3, day) for day in (5, 6, 7)]
    assert db.rows(first_day) == before
    assert db.value("SELECT count(*) FROM work.records WHERE seen_at < '2024-03-05'") == 0


def test_retention_counts_from_when_a_past_day_was_collected(db, election):
    election.write_text("retention_days = 30\n" + election.read_text())
    run(db, election)
    sealed = "SELECT array_agg(sealed ORDER BY day) FROM published.coverage"
    assert db.value(sealed) == [False, False, False]
    db.execute("UPDATE work.held_days SET since = since - interval '31 days' WHERE day < '2024-03-06'")
    run(db, election)
    assert db.value(sealed) == [True, True, False]


def test_a_backup_restores_whole_and_never_over_data(db, stance, election, new_database, tmp_path, monkeypatch):
    run(db, election)
    stance("backup", tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    assert "would destroy" in stance("restore", tmp_path / "backup", fails=True).error
    monkeypatch.setenv("STANCE_DATABASE_URL", new_database())
    stance("restore", election, fails=True)
    stance("restore", tmp_path / "backup")
    with open_database() as restored:
        assert dump_results(restored) == dump_results(db)
        assert run(restored, election).published == []


def test_a_namesake_is_refused_until_the_first_study_is_moved_or_dropped(db, stance, tmp_path):
    for folder, day in (("first", busy_day()), ("second", busy_day(maple=5))):
        (tmp_path / folder).mkdir()
        write_posts(tmp_path / folder / "posts.csv", day)
        write_study(tmp_path / folder)
    stance("run", tmp_path / "first/test.toml")
    (tmp_path / "first").rename(tmp_path / "moved")
    assert "up to date: 1" in stance("run", tmp_path / "moved/test.toml").out
    assert "would mix" in stance("run", tmp_path / "second/test.toml", fails=True).error
    stance("drop", "test", "--yes")
    assert tables_holding(db, "test|maple") == set()
    assert "15 records read = 15 kept" in stance("run", tmp_path / "second/test.toml").out
