"""Runs a study's days through Airflow."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

from stance_tasks.airflow.local import LocalAirflow
from stance_tasks.airflow.naming import dag_id
from stance_tasks.errors import StanceError
from stance_tasks.store.database import Database
from stance_tasks.study import Study

_METADATA_VARIABLE = "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"
_READY_TIMEOUT = 180
_SCHEDULER_SILENCE = "3 minutes"


def run_backfill(
    study: Study, study_file: Path, days: Sequence[date], progress: Callable[[str, int, int], None]
) -> list[date]:
    """Wait for the days' runs to end, and return the days whose runs failed."""
    dag = dag_id(study.name)
    # Airflow takes a bare date for midnight in UTC, which is not where the local day starts.
    starts = {study.bounds(day)[0]: day for day in days}
    command = ["backfill", "create", "--dag-id", dag, "--reprocess-behavior", "completed"]
    command += ["--from-date", min(starts).isoformat(), "--to-date", max(starts).isoformat()]
    environment = _find_airflow(study, command)
    with closing(Database(environment[_METADATA_VARIABLE])) as metadata:
        progress("Waiting for Airflow", 0, len(days))
        _wait_until_ready(metadata, dag, datetime.fromtimestamp(study_file.stat().st_mtime, UTC))
        LocalAirflow().run(environment, "airflow", *command)
        while True:
            runs = metadata.rows(
                "SELECT logical_date, state FROM dag_run WHERE dag_id = %s AND logical_date = ANY(%s)",
                [dag, list(starts)],
            )
            ended = [run for run in runs if run.state in ("success", "failed")]
            progress("Running through Airflow", len(ended), len(days))
            if len(ended) == len(runs):
                succeeded = {starts[run.logical_date] for run in ended if run.state == "success"}
                return [day for day in days if day not in succeeded]
            _require_scheduler(metadata)
            time.sleep(0.3)


def _find_airflow(study: Study, command: list[str]) -> dict[str, str]:
    """The environment of the Airflow that this shell is set up for, or else of the one from `stance up`."""
    if os.environ.get(_METADATA_VARIABLE, "").startswith("postgres"):
        return dict(os.environ)
    airflow = LocalAirflow()
    state = airflow.running()
    if state is None or Path(state["studies"]) != study.folder:
        raise StanceError(
            f"Airflow is not running for this study's folder. Start it with `stance up {study.folder}`.\n"
            f"In an Airflow of your own, run: airflow {' '.join(command)}"
        )
    return airflow.environment(study.folder, state["port"])


def _wait_until_ready(metadata: Database, dag: str, edited: datetime) -> None:
    """Airflow must have read the study as it is now. It closes a finished backfill up to 30 seconds late."""
    deadline = time.monotonic() + _READY_TIMEOUT
    while True:
        parsed = metadata.rows(
            "SELECT is_paused FROM dag WHERE dag_id = %s AND NOT is_stale"
            " AND last_parsed_time - make_interval(secs => last_parse_duration) > least(%s, now() - interval '5 s')",
            [dag, edited],
        )
        busy = metadata.value("SELECT count(*) FROM backfill WHERE dag_id = %s AND completed_at IS NULL", [dag])
        if parsed and parsed[0].is_paused:
            raise StanceError(f"The DAG {dag} is paused. Switch it on in Airflow.")
        if parsed and not busy:
            return
        if time.monotonic() > deadline:
            raise StanceError(f"Another backfill of {dag} is running." if busy else f"Airflow has not read {dag}.")
        time.sleep(0.3)


def _require_scheduler(metadata: Database) -> None:
    if not metadata.value(
        "SELECT count(*) FROM job WHERE job_type = 'SchedulerJob' AND state = 'running'"
        " AND latest_heartbeat > now() - %s::interval",
        [_SCHEDULER_SILENCE],
    ):
        raise StanceError("Airflow's scheduler has stopped. The backfill goes on when it starts again.")
