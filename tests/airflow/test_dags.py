from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest

from stance_tasks.study import load_study
from tests.support import write_study

# Airflow reads its settings when it is imported, which must come after the fixtures have set them.


def test_the_dag_has_the_pipelines_shape_and_a_broken_study_hides_no_other(tmp_path):
    from stance_tasks.airflow.dags import build_dags

    write_study(tmp_path)
    write_study(tmp_path, "oops", name="broken")
    write_study(tmp_path, name="live", source='[[sources]]\nkind = "x"')
    dags = build_dags(tmp_path)
    assert set(dags) == {"measure_test", "fix_broken", "measure_live", "recheck_live"}
    assert "not valid TOML" in dags["fix_broken"].description
    tasks = dags["measure_test"].task_dict
    assert tasks["collect_files"].downstream_task_ids == {"assemble"}
    assert tasks["check_collected"].downstream_task_ids == {"preprocess", "rank"}
    assert tasks["aggregate"].upstream_task_ids == {"check_scored", "rank"}
    assert tasks["settle"].upstream_task_ids == {"publish"}


@pytest.mark.parametrize(
    ("context", "day"),
    [
        ({"params": {}, "data_interval_start": datetime(2024, 3, 4, 16, tzinfo=UTC)}, 5),
        ({"params": {"day": "2024-03-04"}, "data_interval_start": datetime(2024, 3, 4, 16, tzinfo=UTC)}, 4),
        ({"params": {"day": None}, "dag_run": SimpleNamespace(run_type="manual")}, 6),
    ],
)
def test_a_run_finds_its_local_day(tmp_path, context, day):
    from stance_tasks.airflow.tasks import day_of_run

    study = load_study(write_study(tmp_path, 'timezone = "Asia/Taipei"', end="2024-03-06"))
    assert day_of_run(study, context) == date(2024, 3, day)


def test_a_task_takes_airflows_connection_and_never_starts_a_server(monkeypatch):
    from stance_tasks.airflow.tasks import find_database

    with pytest.raises(Exception, match="No database is set"):
        find_database()
    monkeypatch.setenv("AIRFLOW_CONN_STANCE", "postgres://me:secret@db.example:5433/votes?sslmode=require")
    assert set(find_database().split()) >= {"host=db.example", "port=5433", "dbname=votes", "sslmode=require"}


@pytest.mark.parametrize(("day", "hours"), [(date(2024, 3, 10), 23), (date(2024, 11, 3), 25)])
def test_the_schedule_reaches_a_changed_clocks_day_once_it_is_over(tmp_path, day, hours):
    from airflow.serialization.serialized_objects import DagSerialization

    from stance_tasks.airflow.dags import build_dag
    from stance_tasks.airflow.tasks import day_of_run

    study = load_study(write_study(tmp_path, 'timezone = "America/New_York"', end=None))
    dag = DagSerialization.deserialize_dag(DagSerialization.serialize_dag(build_dag(study)))
    start, end = study.bounds(day)
    _, run = dag.iter_dagrun_infos_between(start - timedelta(1), start)
    assert (run.run_after, end - start) == (end, timedelta(hours=hours))
    assert day_of_run(study, {"params": {}, "data_interval_start": run.data_interval.start}) == day
