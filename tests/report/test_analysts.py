import uuid

import pytest
from psycopg2.extensions import make_dsn

from stance_tasks.errors import StanceError
from stance_tasks.report import Results
from stance_tasks.store.connecting import open_database
from tests.support import busy_day, run, write_posts, write_study


def new_name():
    return f"role_{uuid.uuid4().hex}"


def log_in(db, monkeypatch, user, **more):
    monkeypatch.setenv("STANCE_DATABASE_URL", url := make_dsn(db.url, user=user, **more))
    return url


@pytest.fixture
def owner(db, monkeypatch):
    """A managed Postgres: the pipeline's user owns its database, and may create neither roles nor databases."""
    name = new_name()
    db.execute(f"CREATE ROLE {name} LOGIN")
    db.execute(f"CREATE DATABASE {name} OWNER {name}")
    with open_database(log_in(db, monkeypatch, name, dbname=name)) as owned:
        yield owned


def test_an_analyst_reads_the_results_and_nothing_else(db, owner, stance, tmp_path, monkeypatch):
    write_posts(tmp_path / "posts.csv", busy_day())
    study_file, analyst = write_study(tmp_path), new_name()
    run(owner, study_file)
    assert "Have an administrator run `CREATE ROLE" in stance("grant", analyst, fails=True).error
    db.execute(f"CREATE ROLE {analyst} LOGIN")
    stance("grant", analyst)
    owner.execute("CREATE VIEW results.of_a_later_release AS SELECT 'test' AS study")
    closed = owner.rows(
        "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('work', 'published', 'public')"
    )
    log_in(owner, monkeypatch, analyst)

    results = Results("test")
    assert {len(results.view(name)) for name in results.views} > {0, 1}
    assert list(results.between("2024-03-04", "2024-03-04")["share"]) == [0.25, 0.75]
    stance("report", study_file, "--out", tmp_path / "page.html")
    assert len(closed) > 15
    for (table,) in closed:
        assert "permission denied" in stance("sql", f"SELECT * FROM {table}", fails=True).error
    for change in ("DELETE FROM posts", "UPDATE coverage SET state = 'x'", "CREATE TABLE results.mine ()"):
        assert "permission denied" in stance("sql", "--write", change, fails=True).error
    assert "cannot export it" in stance("export", study_file, "--format", "gexf", fails=True).error
    assert "Only the user that owns" in stance("grant", analyst, fails=True).error


def test_grant_creates_a_missing_role_and_refuses_one_that_sees_more(db, stance):
    role = new_name() + ' "; --'
    assert "It is new" in stance("grant", role).out
    assert "It is new" not in stance("grant", role).out
    assert db.value("SELECT has_table_privilege(%s, 'results.posts', 'SELECT')", [role])
    assert "already read more" in stance("grant", db.value("SELECT current_user"), fails=True).error


def test_the_api_gives_typed_frames_and_changes_nothing(db, tmp_path):
    write_posts(tmp_path / "posts.csv", busy_day() + busy_day("2024-03-06", maple=10, cedar=30))
    run(db, write_study(tmp_path, end="2024-03-06"))
    results = Results("test")
    daily = results.view("daily_contest")
    assert daily.pivot(index="day", columns="topic", values="share").loc["2024-03-06", "cedar"] == pytest.approx(0.75)
    assert list(results.view("coverage")["posts"].fillna(-1)) == [40, -1, 40]
    posts = results.view("posts", first="2024-03-05")
    assert (len(posts), posts["topics"][0], str(posts["time"].dt.tz)) == (40, ["cedar"], "UTC")
    assert results.describe("posts").set_index("name").loc["text", "comment"] == "Its whole text."
    assert results.query("SELECT count(*) AS n FROM posts WHERE day = %s", ["2024-03-04"])["n"][0] == 40
    for attempt, message in [
        (lambda: results.view("daily_contests"), "Did you mean daily_contest?"),
        (lambda: results.view("posts", "4 March"), "not a date"),
        (lambda: results.query("DELETE FROM work.records"), "read-only"),
        (lambda: Results("tset"), "It holds test"),
    ]:
        with pytest.raises(StanceError, match=message):
            attempt()
