"""Times the page, every view and the date-range function on a simulated study.

    python benchmarks/page_speed.py [FOLDER] --days 365 --records 2000 --accounts 20000
    python benchmarks/page_speed.py [FOLDER] --days 7 --records 1000000 --accounts 500000

The study is simulated into FOLDER and run, unless that was done before. `--study NAME` times a study that has run.
"""

import argparse
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path

from stance_tasks.cli.output import print_table, progress_bar
from stance_tasks.pipeline.study_run import run_study
from stance_tasks.report.page import render_page
from stance_tasks.report.scope import find_scope
from stance_tasks.report.views import list_views
from stance_tasks.sources.simulation.election import simulate_election
from stance_tasks.store.connecting import open_database
from stance_tasks.store.database import Database
from stance_tasks.study import load_study


def prepare(db: Database, folder: Path, days: int, records: int, accounts: int) -> str:
    name = f"simulated_{days}x{records}_{accounts}"
    if not (folder / name / "study.toml").exists():
        simulate_election(folder / name, name, days, accounts, records, seed=1)
    study = load_study(folder / name / "study.toml")
    with progress_bar() as progress:
        run_study(db, study, study.days(), progress)
    return name


def list_jobs(db: Database, study: str) -> dict[str, Callable[[], object]]:
    whole = find_scope(db, study)
    week = find_scope(db, study, max(whole.first + timedelta(1), whole.last - timedelta(6)))
    between = "SELECT * FROM results.stance_between(%(study)s, %(first)s, %(last)s)"
    jobs: dict[str, Callable[[], object]] = {
        "the page": lambda: render_page(whole, studies=[study]),
        "the page, for one day": lambda: render_page(find_scope(db, study, whole.last), studies=[study]),
        f"the page, for the last {(week.last - week.first).days + 1} days": lambda: render_page(week, studies=[study]),
        "stance_between, all days": partial(whole.rows, between),
    }
    for view in list_views(db):
        # Counting whole rows makes Postgres build each one, and leaves out the time to send them.
        jobs[view] = partial(whole.rows, f"SELECT count(it) FROM results.{view} AS it WHERE study = %(study)s")
    return jobs


def time_median(job: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return sorted(times)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("build/simulated"))
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--records", type=int, default=2000)
    parser.add_argument("--accounts", type=int, default=20000)
    parser.add_argument("--study")
    options = parser.parse_args()
    with open_database() as db:
        study = options.study or prepare(db, options.folder, options.days, options.records, options.accounts)
        db.execute("VACUUM ANALYZE")
        print_table(["", "seconds"], ([name, f"{time_median(job):.3f}"] for name, job in list_jobs(db, study).items()))


if __name__ == "__main__":
    main()
