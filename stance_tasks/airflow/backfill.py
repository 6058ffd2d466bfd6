"""Runs a study's days through the Airflow that `stance up` started."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.airflow.naming import dag_id
from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database
from stance_tasks.study import Study

_PARSE_TIMEOUT = 120


def run_backfill(study: Study, days: Sequence[date], progress: Callable[[str, int, int], None]) -> list[date]:
    """Wait for the days' runs to end, and return the days whose runs failed."""
    airflow, dag = LocalAirflow(), dag_id(study.name)
    state = airflow.running()
    if state is None or Path(state["studies"]) != study.folder:
        raise StanceError(f"Airflow is not running for this study's folder. Start it with `stance up {study.folder}`.")
    # Airflow takes a bare date for midnight in UTC, which is not where the local day starts.
    starts = {study.bounds(day)[0]: day for day in days}
    with closing(Database(airflow.metadata_url())) as metadata:
        progress("Waiting for Airflow", 0, len(days))
        _wait_until_ready(metadata, dag)
        window = ["--from-date", min(starts).isoformat(), "--to-date", max(starts).isoformat()]
        environment = airflow.environment(study.folder, state["port"])
        airflow.run(
            environment, "airflow", "backfill", "create", "--dag-id", dag, *window, "--reprocess-behavior", "completed"
        )
        while True:
            runs = metadata.rows(
                "SELECT logical_date, state FROM dag_run"
                " WHERE dag_id = %s AND logical_date = ANY(%s) AND state IN ('success', 'failed')",
                [dag, list(starts)],
            )
            progress("Running through Airflow", len(runs), len(days))
            if len(runs) == len(days):
                return sorted(starts[run.logical_date] for run in runs if run.state == "failed")
            if not airflow.running():
                raise StanceError("Airflow stopped. The backfill goes on after `stance up`.")
            time.sleep(0.5)


def _wait_until_ready(metadata: Database, dag: str) -> None:
    """Airflow must have parsed the DAG, and closes a finished backfill only up to 30 seconds later."""
    deadline = time.monotonic() + _PARSE_TIMEOUT
    while not metadata.value(
        "SELECT EXISTS (SELECT FROM serialized_dag WHERE dag_id = %(dag)s)"
        " AND NOT EXISTS (SELECT FROM backfill WHERE dag_id = %(dag)s AND completed_at IS NULL)",
        {"dag": dag},
    ):
        if time.monotonic() > deadline:
            raise StanceError(f"Airflow has no DAG {dag} yet, or another backfill of it is still running.")
        time.sleep(0.5)
