import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import psutil
import pytest

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.pipeline.inquiries.status import account_for_records
from stance_tasks.store.connecting import open_database
from stance_tasks.store.database import Database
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


def hourly_posts(first_day):
    start = datetime.fromisoformat(first_day).replace(tzinfo=UTC)
    return [post(f"{first_day}-{n}", f"a{n}", (start + timedelta(hours=n)).isoformat(), "maple") for n in range(96)]


def posts_by_day(airflow, study):
    with open_database(airflow.database_url) as db:
        return dict(db.rows("SELECT day::text, posts FROM results.coverage WHERE study = %s", [study]))


def wait_for_run(airflow, study, run_type):
    with closing(Database(LocalAirflow().metadata_url())) as metadata:
        query = "SELECT state FROM dag_run WHERE dag_id = %s AND run_type = %s AND state IN ('success', 'failed')"
        deadline = time.monotonic() + 300
        while not (state := metadata.value(query, [f"measure_{study}", run_type])) and time.monotonic() < deadline:
            time.sleep(0.3)
        return state


def test_days_of_23_and_25_hours_are_backfilled_or_triggered_by_hand_and_announced(airflow, stance):
    write_posts(airflow.studies / "clock.csv", hourly_posts("2024-03-09") + hourly_posts("2024-11-02"))
    zone = 'timezone = "America/New_York"'
    study_file = write_study(airflow.studies, zone, "2024-03-01", "2024-11-30", path="clock.csv", name="clock")
    stance("backfill", study_file, "--from", "2024-03-10", "--to", "2024-03-10")
    assert posts_by_day(airflow, "clock") == {"2024-03-10": 23}
    # Airflow's own form gives a manual run the present as its logical date, which is past the study's end.
    trigger = [
        "dags",
        "trigger",
        "measure_clock",
        "--conf",
        '{"day": "2024-11-03"}',
        "-l",
        datetime.now(UTC).isoformat(),
    ]
    LocalAirflow().run(LocalAirflow().environment(airflow.studies, airflow.port), "airflow", *trigger)
    assert wait_for_run(airflow, "clock", "manual") == "success"
    assert posts_by_day(airflow, "clock") == {"2024-03-10": 23, "2024-11-03": 25}
    with closing(Database(LocalAirflow().metadata_url())) as metadata:
        events = metadata.rows("SELECT extra FROM asset_event WHERE source_dag_id = 'measure_clock' ORDER BY id")
    assert [event.extra["day"] for event in events] == ["2024-03-10", "2024-11-03"]


def test_a_dropped_study_is_scheduled_for_taipeis_yesterday(airflow):
    yesterday = datetime.now(ZoneInfo("Asia/Taipei")).date() - timedelta(1)
    write_posts(airflow.studies / "live.csv", hourly_posts(str(yesterday - timedelta(2))))
    write_study(airflow.studies, 'timezone = "Asia/Taipei"', "2024-01-01", None, path="live.csv", name="live")
    assert wait_for_run(airflow, "live", "scheduled") == "success"
    assert posts_by_day(airflow, "live") == {str(yesterday): 24}
