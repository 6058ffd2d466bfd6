"""Works out what each day's outputs should be made of, and so which are stale."""

from collections.abc import Sequence
from datetime import date

from stance_tasks.pipeline.day import Day
from stance_tasks.pipeline.fingerprints import fingerprint
from stance_tasks.pipeline.models import pin_models
from stance_tasks.pipeline.steps import STEPS
from stance_tasks.store.batches import list_intakes
from stance_tasks.store.database import Database
from stance_tasks.study import Study

# Raise it when `publish` would write other rows from the same outputs.
PUBLISH_VERSION = 1


def plan_days(db: Database, study: Study, dates: Sequence[date]) -> list[Day]:
    models = pin_models(db, study, study.model_names)
    classifiers = pin_models(db, study, {name: topic.classifier for name, topic in study.topics.items()})
    today = study.today()
    return [
        Day(db, study, day, intakes=intakes, models=models, classifiers=classifiers, is_over=day < today)
        for day, intakes in list_intakes(db, study, dates).items()
    ]


def fingerprint_steps(day: Day) -> dict[str, str]:
    """Each step's fingerprint: its version and settings, and those of what it reads, down to the records."""
    records = [(it.source, it.records, it.quarantined, it.checksum, it.selected_reposts) for it in day.intakes]
    prints: dict[str, str] = {}
    for step in STEPS:
        inputs = [prints[needed.name] for needed in step.needs] or records
        prints[step.name] = fingerprint(step.name, step.version, step.settings(day), inputs)
    return prints


def fingerprint_day(day: Day) -> str:
    """The fingerprint of everything that is published for a day."""
    reports = [(intake.state, intake.sampling_rate, intake.note) for intake in day.intakes]
    return fingerprint(PUBLISH_VERSION, fingerprint_steps(day), reports, day.is_over)


def fingerprint_recipe(day: Day) -> str:
    """What days must share to be added up: the settings of their steps, checks apart."""
    return fingerprint([(step.version, step.settings(day)) for step in STEPS if not step.name.startswith("check_")])


def find_stale(db: Database, study: Study, days: Sequence[Day]) -> list[Day]:
    """The days that have not been published as they would be now. A sealed day is never stale."""
    rows = db.rows(
        "SELECT day, fingerprint, state, sealed FROM published.coverage WHERE study = %s AND day = ANY(%s)",
        [study.name, [day.date for day in days]],
    )
    sealed = {row.day for row in rows if row.sealed}
    published = {row.day: row.fingerprint for row in rows if row.state != "failed"}
    return [day for day in days if day.date not in sealed and published.get(day.date) != fingerprint_day(day)]
