from dataclasses import dataclass
from pathlib import Path

import pytest

from stance_tasks.airflow.local import LocalAirflow
from tests.support import free_port


@dataclass
class RunningAirflow:
    studies: Path
    port: int
    database_url: str


@pytest.fixture(scope="session")
def airflow(tmp_path_factory, new_database):
    """A real Airflow, as `stance up` starts it, with a database of its own. Tests drop study files in `studies`."""
    running = RunningAirflow(tmp_path_factory.mktemp("studies"), free_port(), new_database())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STANCE_DATABASE_URL", running.database_url)
        patch.setenv("AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL", "5")
        LocalAirflow().start(running.studies, running.port)
    yield running
    LocalAirflow().stop()
