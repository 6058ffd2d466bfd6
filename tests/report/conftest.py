from dataclasses import dataclass
from pathlib import Path

import pytest

from stance_tasks.sources.simulation.election import simulate_election
from stance_tasks.store.connecting import open_database
from tests.support import run


@dataclass
class Demo:
    study_file: Path
    url: str


@pytest.fixture(scope="session")
def simulated(new_database, tmp_path_factory):
    """A small simulated election, Monday 4 to Thursday 7 March 2024, with a poll and an event."""
    folder = tmp_path_factory.mktemp("demo")
    study_file = simulate_election(folder, "simulated_demo", 4, 1200, 2000, seed=0)
    (folder / "polls.csv").write_text("date,maple,cedar\n2024-03-05,45,30\n")
    event = '[[events]]\nday = 2024-03-05\ntime = 20:00:00\nlabel = "Debate"\n'
    study_file.write_text(f'polls = "polls.csv"\n{study_file.read_text()}\n{event}')
    with open_database(url := new_database()) as db:
        assert not run(db, study_file).failed
    return Demo(study_file, url)


@pytest.fixture
def demo(simulated, monkeypatch):
    """The simulated election's database, which commands use too. Tests must not change it."""
    monkeypatch.setenv("STANCE_DATABASE_URL", simulated.url)
    with open_database() as db:
        yield db
