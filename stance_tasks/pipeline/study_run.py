"""The whole pipeline for some days of a study, without a scheduler."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

from stance_tasks.pipeline.checking import CheckFailedError
from stance_tasks.pipeline.collect import collect
from stance_tasks.pipeline.day import Day
from stance_tasks.pipeline.parallel import count_lanes, import_libraries, map_in_threads
from stance_tasks.pipeline.planning import find_stale, plan_days
from stance_tasks.pipeline.retention import seal_expired
from stance_tasks.pipeline.running import run_day
from stance_tasks.pipeline.settle import settle
from stance_tasks.sources.platforms.client import RateLimited
from stance_tasks.store.database import Database
from stance_tasks.study import Study
from stance_tasks.study.kinds import Source

Progress = Callable[[str, int, int], None]


@dataclass
class RunResult:
    published: list[date] = field(default_factory=list)
    failed: dict[date, str] = field(default_factory=dict)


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


def run_days(db: Database, study: Study, days: Sequence[date], progress: Progress = lambda *_: None) -> RunResult:
    """Publish those of the days that are stale. A day that fails a check does not stop the others."""
    stale = find_stale(db, study, plan_days(db, study, days))
    threads = count_lanes(len(stale), [day.records for day in stale])
    if threads > 1:
        import_libraries()

    def try_day(db: Database, day: Day) -> str | None:
        try:
            run_day(db, study, day.date)
        except CheckFailedError as failure:
            return str(failure)
        return None

    result = RunResult()
    progress("Running days", 0, len(stale))
    for done, (day, failure) in enumerate(zip(stale, map_in_threads(db, try_day, stale, threads), strict=True), 1):
        progress("Running days", done, len(stale))
        if failure:
            result.failed[day.date] = failure
        else:
            result.published.append(day.date)
    return result


def end_run(db: Database, study: Study) -> None:
    """Days are sealed only after the figures that rest on them are up to date."""
    settle(db, study)
    seal_expired(db, study)
