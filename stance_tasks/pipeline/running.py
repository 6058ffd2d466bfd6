"""Brings a day's steps up to date. The DAG's tasks and `stance run` both come through here."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

import psycopg2

from stance_tasks.pipeline.checking import CheckFailedError
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.pipeline.parallel import count_lanes, import_libraries, is_large, map_in_threads
from stance_tasks.pipeline.planning import find_stale, fingerprint_steps, plan_days
from stance_tasks.pipeline.publish import publish, publish_checks, publish_failure
from stance_tasks.pipeline.steps import STEPS
from stance_tasks.store.database import Database
from stance_tasks.store.outputs import save_output
from stance_tasks.study import Study

Progress = Callable[[str, int, int], None]


@dataclass
class RunResult:
    published: list[date] = field(default_factory=list)
    failed: dict[date, str] = field(default_factory=dict)


def run_step(db: Database, study: Study, when: date, step: Step) -> None:
    """Run a step unless its output is current, and before it whatever it depends on that is not."""
    with _working_on(db, study, when) as day:
        if find_stale(db, study, [day]):
            _update(day, step)


def run_day(db: Database, study: Study, when: date) -> None:
    """Run the steps that are stale and publish the day, unless it is published as it stands."""
    with _working_on(db, study, when) as day:
        if find_stale(db, study, [day]):
            for step in STEPS:
                _update(day, step)
            publish(day)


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


@contextmanager
def _working_on(db: Database, study: Study, when: date) -> Iterator[Day]:
    """The day with its current outputs, under its lock. An error marks it failed."""
    with db.lock("day", study.name, when):
        [day] = plan_days(db, study, [when])
        for stored in db.rows(
            "SELECT step, output, summary FROM work.outputs WHERE study = %s AND day = %s AND fingerprint = ANY(%s)",
            [study.name, when, list(fingerprint_steps(day).values())],
        ):
            day.outputs[stored.step], day.summaries[stored.step] = stored.output, stored.summary
        try:
            yield day
        except Exception as error:
            # If the database itself is the trouble, the first error is the one to report.
            with suppress(psycopg2.Error), db.transaction():
                publish_failure(db, study.name, when, str(error).partition("\n")[0] or type(error).__name__)
                publish_checks(day)
            raise


def _update(day: Day, step: Step) -> None:
    if step.name in day.outputs:
        return
    for earlier in step.after + step.needs:
        _update(day, earlier)
    try:
        output = step.compute(day)
    except CheckFailedError as failure:
        day.summaries[step.name] = {"checks": failure.outcomes.to_dict("records")}
        raise
    fingerprint = fingerprint_steps(day)[step.name]
    day.outputs[step.name] = save_output(day.db, day.study.name, day.date, step.name, fingerprint, output)
    day.summaries[step.name] = output.summary
    if not is_large(day.records):
        day.frames_at_hand |= output.frames
