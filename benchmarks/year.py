"""What one more day costs at the start of a study and after a year. The data is simulated.

    python benchmarks/year.py [RECORDS_A_DAY]

Each timed day is a daily run: a new file arrives, and the day is collected, published and settled.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from stance_tasks.pipeline.study_run import run_study
from stance_tasks.sources.simulation.election import simulate_election
from stance_tasks.store.connecting import open_database
from stance_tasks.store.server import PrivateServer
from stance_tasks.study import load_study

# The first timed days come after the longest window has filled: evidence looks back up to 60 days.
TIMED = {"days 62 to 68": range(61, 68), "days 359 to 365": range(358, 365)}


def measure(folder: Path, records: int) -> None:
    closed = load_study(simulate_election(folder, "year", 365, 10 * records, records, seed=0))
    study, days = closed.model_copy(update={"end": None}), closed.days()
    waiting = sorted((folder / "archive").rename(folder / "waiting").iterdir())
    (folder / "archive").mkdir()

    def run(first: int, stop: int) -> float:
        for file in waiting[first:stop]:
            file.rename(folder / "archive" / file.name)
        postgres = psutil.Process(db.value("SELECT pg_backend_pid()"))
        began = time.process_time() + sum(postgres.cpu_times()[:2])
        run_study(db, study, days[first:stop])
        return time.process_time() + sum(postgres.cpu_times()[:2]) - began

    with open_database(PrivateServer(folder).start("stance")) as db:
        done = 0
        for name, timed in TIMED.items():
            run(done, timed.start)
            print(f"{name}: {median(run(day, day + 1) for day in timed):.2f} CPU seconds a day", flush=True)
            done = timed.stop


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        try:
            measure(Path(home), int(sys.argv[1]) if sys.argv[1:] else 150)
        finally:
            PrivateServer(Path(home)).stop()
