import psutil
import pytest

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.pipeline.status import account_for_records
from stance_tasks.store.connecting import open_database
from stance_tasks.study import load_study
from tests.support import busy_day, copy_example, dump_results, needs_data, post, write_posts, write_study


def results_of(db, study):
    return {view: [row for row in rows if row.startswith(f"({study},")] for view, rows in dump_results(db).items()}


@needs_data
@pytest.mark.parametrize(
    ("name", "read", "duplicates", "states"),
    [
        ("uk2015", 20000, 12, ["partial"]),
        ("primaries2016", 9186, 0, ["partial", "not collected", "partial", "partial"]),
    ],
)
def test_real_tweets_give_the_same_results_in_a_backfill_and_in_a_run(
    airflow, db, stance, name, read, duplicates, states
):
    study_file = copy_example(name, airflow.studies)
    stance("backfill", study_file)
    stance("run", study_file)
    with open_database(airflow.database_url) as backfilled:
        assert results_of(backfilled, name) == dump_results(db)
    records = account_for_records(db, load_study(study_file))
    assert (records["read"], records["kept"], records["duplicate"]) == (read, read - duplicates, duplicates)
    assert [row.state for row in db.rows("SELECT state FROM results.coverage ORDER BY day")] == states
    assert db.value("SELECT sum(share) FROM results.period_contest") == pytest.approx(1)


def test_a_failed_check_turns_its_run_red_and_spares_the_other_day(airflow, stance):
    bad = [post(f"bad{n}", "ann", "never", "hi") for n in range(20)]
    write_posts(airflow.studies / "taipei.csv", busy_day()[:15] + bad + busy_day()[29:30])
    study_file = write_study(
        airflow.studies, 'timezone = "Asia/Taipei"', end="2024-03-05", path="taipei.csv", name="taipei"
    )
    assert "2024-03-05 failed" in stance("backfill", study_file, fails=True).error
    with open_database(airflow.database_url) as db:
        states = db.rows("SELECT state, posts FROM results.coverage WHERE study = 'taipei' ORDER BY day")
        assert states == [("too few", 15), ("failed", None)]


def test_airflow_listens_on_loopback_only(airflow):
    family = [member for process in LocalAirflow()._processes() for member in (process, *process.children(True))]
    pids = {member.pid for member in family}
    listening = {it.laddr for it in psutil.net_connections() if it.pid in pids and it.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", airflow.port)}
