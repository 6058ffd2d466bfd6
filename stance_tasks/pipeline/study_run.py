"""The whole pipeline for some days of a study, without a scheduler."""

import time
from collections.abc import Sequence
from datetime import UTC, date, datetime

from stance_tasks.pipeline.collecting.collect import collect
from stance_tasks.pipeline.retention import seal_expired
from stance_tasks.pipeline.running import Progress, RunResult, run_days
from stance_tasks.pipeline.settling.settle import settle
from stance_tasks.sources.platforms.client import RateLimited
from stance_tasks.store.database import Database
from stance_tasks.study import Study
from stance_tasks.study.kinds import Source


def run_study(db: Database, study: Study, days: Sequence[date], progress: Progress = lambda *_: None) -> RunResult:
    """`progress` gets an activity, the days done and their total."""
    changed = [day for source in study.sources for day in _collect_patiently(db, study, source, days, progress)]
    result = run_days(db, study, sorted({*days, *changed}), progress)
    progress("Settling", len(days), len(days))
    end_run(db, study)
    return result


def _collect_patiently(
    db: Database, study: Study, source: Source, days: Sequence[date], progress: Progress
) -> list[date]:
    while True:
        progress(f"Collecting {source.label}", 0, len(days))
        try:
            return collect(db, study, source, days)
        except RateLimited as limit:
            progress(f"{source.label} is rate limited until {limit.until:%H:%M} UTC", 0, len(days))
            time.sleep(max((limit.until - datetime.now(UTC)).total_seconds(), 0))


def end_run(db: Database, study: Study) -> None:
    """Days are sealed only after the figures that rest on them are up to date."""
    settle(db, study)
    seal_expired(db, study)
