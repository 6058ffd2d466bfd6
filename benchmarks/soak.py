"""Kill workers and crash Postgres at random moments, then compare the tables with an undisturbed run's.

    python benchmarks/soak.py [FAULTS] [SEED]

Each task of the DAG runs in a process of its own, as on a worker, and is retried after its fault. A reader polls
throughout. The data is simulated, and the Postgres is a private one in a temporary folder.
"""

import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

import psutil

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.collecting.collect import collect
from stance_tasks.pipeline.parallel import import_libraries
from stance_tasks.pipeline.running import run_day, run_step
from stance_tasks.pipeline.settling.settle import settle
from stance_tasks.pipeline.steps import STEPS
from stance_tasks.sources.simulation.election import simulate_election
from stance_tasks.store.connecting import open_database
from stance_tasks.store.server import PrivateServer
from stance_tasks.study import Study, load_study

FORK = multiprocessing.get_context("fork")
CRASH_SHARE = 0.2
# One statement, and so one snapshot.
HALF_DAYS = """
    SELECT count(*) FILTER (WHERE NOT whole) AS halves FROM (
        SELECT coverage.posts IS NOT DISTINCT FROM posts.posts
               AND top.day IS NOT NULL AND estimated.day IS NOT NULL AS whole
        FROM (SELECT study, day, posts FROM results.coverage WHERE posts > 0) AS coverage
        FULL JOIN (SELECT study, day, count(*) AS posts FROM results.posts GROUP BY 1, 2) AS posts USING (study, day)
        FULL JOIN (SELECT study, day FROM results.influencers WHERE rank = 100) AS top USING (study, day)
        FULL JOIN (SELECT DISTINCT study, first_day AS day FROM results.estimates WHERE span = 'day') AS estimated
            USING (study, day)
    ) AS days
"""


def list_tasks(study: Study):
    for day in study.days():
        yield "collect", partial(collect, study=study, source=study.sources[0], days=[day])
        for step in STEPS:
            yield step.name, partial(run_step, study=study, when=day, step=step)
        yield "publish", partial(run_day, study=study, when=day)
        yield "settle", partial(settle, study=study)


def start(task, url):
    def work():
        try:
            with open_database(url) as db:
                task(db)
        except StanceError:
            sys.exit(1)

    process = FORK.Process(target=work)
    process.start()
    return process


def finish(name, task, url):
    """Run a task to its end, and return how long it took."""
    began = time.monotonic()
    process = start(task, url)
    process.join()
    if process.exitcode:
        raise RuntimeError(f"{name} failed with no fault")
    return time.monotonic() - began


def crash(home):
    """SIGQUIT is Postgres's immediate stop: no checkpoint, so the next start replays the log."""
    postmaster = psutil.Process(int((home / "postgres/postmaster.pid").read_text().split()[0]))
    postmaster.send_signal(signal.SIGQUIT)
    with suppress(psutil.NoSuchProcess):
        while postmaster.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)


def watch(url, polls, halves):
    while True:
        with suppress(StanceError), open_database(url) as db:
            while True:
                halves.value += db.value(HALF_DAYS)
                polls.value += 1
                time.sleep(0.02)
        time.sleep(0.05)


def dump(url):
    with open_database(url) as db:
        views = [row[0] for row in db.rows("SELECT viewname FROM pg_views WHERE schemaname = 'results'")]
        return {view: sorted(db.rows(f"SELECT it::text FROM results.{view} AS it")) for view in views}


def soak(home: Path, faults: int, random: Random) -> bool:
    server = PrivateServer(home)
    calm, rough = server.start("calm"), server.start("rough")
    assert dump(calm) == dump(rough)
    polls, halves = FORK.Value("q", lock=False), FORK.Value("q", lock=False)
    reader = FORK.Process(target=watch, args=(rough, polls, halves), daemon=True)
    reader.start()
    kills, crashes, rounds, names = Counter(), 0, 0, set()
    while kills.total() + crashes < faults or names - set(kills):
        # Each round brings other records for the same days, so published days are replaced under the reader's eyes.
        study = load_study(simulate_election(home, "soak", 2, 300, 400 + rounds, seed=rounds))
        rounds += 1
        for name, task in list_tasks(study):
            names.add(name)
            duration = finish(name, task, calm)
            worker = start(task, rough)
            worker.join(random.uniform(0, duration))
            if worker.is_alive() and random.random() < CRASH_SHARE:
                crash(home)
                crashes += 1
                server.start("rough")
            elif worker.is_alive():
                os.kill(worker.pid, signal.SIGKILL)
                kills[name] += 1
            worker.join()
            finish(name, task, rough)
    reader.kill()
    same = dump(calm) == dump(rough)
    print(f"{kills.total()} kills ({', '.join(f'{name} {count}' for name, count in kills.items())})")
    print(f"{crashes} Postgres crashes")
    print(f"{polls.value} polls saw {halves.value} half days")
    print("The tables equal the undisturbed run's." if same else "THE TABLES DIFFER.")
    return same and polls.value > 0 and not halves.value


def main(faults: int = 50, seed: int = 0) -> None:
    import_libraries()
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder:
        try:
            passed = soak(Path(folder), faults, Random(seed))
        finally:
            PrivateServer(Path(folder)).stop()
    sys.exit(not passed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
