"""Runs a study's DAG for each of its days in this one process, with no scheduler. `stance demo` starts it."""

import sys
from pathlib import Path

from stance_tasks.airflow.dags import build_dag
from stance_tasks.study import load_study


def rehearse(path: Path) -> None:
    study = load_study(path)
    dag = build_dag(study)
    for day in study.days():
        # Left to itself, a test run would cover the day before its logical date.
        if dag.test(logical_date=study.bounds(day)[0], run_conf={"day": str(day)}).state != "success":
            sys.exit(f"The run for {day} failed.")


if __name__ == "__main__":
    rehearse(Path(sys.argv[1]))
