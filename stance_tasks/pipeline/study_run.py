"""The whole pipeline for some days of a study, without a scheduler."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date

from stance_tasks.pipeline.checking import CheckFailedError
from stance_tasks.pipeline.collect import collect
from stance_tasks.pipeline.planning import find_stale, plan_days
from stance_tasks.pipeline.running import run_day
from stance_tasks.pipeline.settle import settle
from stance_tasks.store.database import Database
from stance_tasks.study import Study

Progress = Callable[[str, int, int], None]


@dataclass
class RunResult:
    published: list[date] = field(default_factory=list)
    failed: dict[date, str] = field(default_factory=dict)


def run_study(db: Database, study: Study, days: Sequence[date], progress: Progress = lambda *_: None) -> RunResult:
    """A day that fails a check does not stop the others. `progress` gets an activity, the days done and their total."""
    for source in study.sources:
        progress(f"Collecting {source.label}", 0, len(days))
        collect(db, study, source, days)
    stale = [day.date for day in find_stale(db, study, plan_days(db, study, days))]
    result = RunResult()
    for done, day in enumerate(stale):
        progress(f"Running {day}", done, len(stale))
        try:
            run_day(db, study, day)
            result.published.append(day)
        except CheckFailedError as failure:
            result.failed[day] = str(failure)
    progress("Settling", len(stale), len(stale))
    settle(db, study)
    return result
