"""Runs a study as `stance run` does, and prints each stage's seconds, the shares and the peak memory as JSON.

    python benchmarks/speed/product.py STUDY paper|all

With `paper`, `settle` stops after the paper's period and the trend checks: no `combined`, evidence or page.
"""

import json
import resource
import sys
import time
from collections import Counter
from pathlib import Path

from stance_tasks.cores import collect_garbage_rarely
from stance_tasks.pipeline import running, study_run
from stance_tasks.pipeline.settling import settle
from stance_tasks.pipeline.steps import STEPS
from stance_tasks.store.connecting import open_database
from stance_tasks.study import load_study

seconds = Counter()


def timed(name, work):
    def run(*arguments):
        began = time.perf_counter()
        try:
            return work(*arguments)
        finally:
            seconds[name] += time.perf_counter() - began

    return run


def main(study_file, scope):
    collect_garbage_rarely()
    for step in STEPS:
        object.__setattr__(step, "compute", timed(step.name, step.compute))
    running.publish, running.save_output = timed("publish", running.publish), timed("store frames", running.save_output)
    study_run.collect, study_run.run_days = timed("collect", study_run.collect), timed("days", study_run.run_days)
    stages = settle.STAGES if scope == "all" else [[settle.settle_period, settle.check_trends]]
    settle.STAGES = [[timed(it.__name__, it) for it in stage] for stage in stages]
    study_run.settle = timed("settle", study_run.settle)
    study = load_study(Path(study_file))
    with open_database() as db:
        assert not study_run.run_study(db, study, study.days()).failed
        shares = db.rows(
            "SELECT topic, share FROM results.estimates"
            " WHERE span = 'period' AND method = 'paper' AND platform = 'all' AND language = 'all'"
        )
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(json.dumps({"seconds": seconds, "shares": dict(shares), "gigabytes": memory}))


if __name__ == "__main__":
    main(*sys.argv[1:])
