"""Erases posts and accounts from every study, for good."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from datetime import date

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.collecting.journal import write_json
from stance_tasks.pipeline.planning import fingerprint_steps, plan_days
from stance_tasks.pipeline.running import run_days
from stance_tasks.pipeline.settling.settle import settle
from stance_tasks.sources.formats.x_text import STAND_IN
from stance_tasks.sources.platforms.scrubbing import list_identifiers, scrub
from stance_tasks.store import batches, erasing, replies, tombstones
from stance_tasks.store.database import Database
from stance_tasks.store.studies import list_studies
from stance_tasks.store.tombstones import Condemned
from stance_tasks.study import Study

Days = dict[str, set[date]]


@dataclass
class Erasure:
    """How many `records` went, which `days` of each study they touched, and which of those `failed` to publish."""

    records: int = 0
    days: Days = field(default_factory=lambda: defaultdict(set))
    failed: list[str] = field(default_factory=list)


def forget(db: Database, condemned: list[Condemned]) -> Erasure:
    """Erase in one transaction, then publish the days again, under the settings that each study last ran with."""
    with db.lock(tombstones.LOCK):
        erasure = _erase(db, condemned, thorough=True)
    for study in list_studies(db):
        days = sorted(erasure.days[study.name] - batches.list_sealed(db, study.name))
        published = db.rows(
            "SELECT day FROM published.coverage WHERE study = %s AND day = ANY(%s::date[])", [study.name, days]
        )
        try:
            failed = run_days(db, study, [row.day for row in published]).failed if published else {}
            erasure.failed += [f"{study.name}, {day}: {error}" for day, error in failed.items()]
        except StanceError as error:
            erasure.failed.append(f"{study.name}: {error}")
        if days:
            settle(db, study)
    return erasure


def honour_notices(db: Database) -> None:
    """Erase what the platforms have withdrawn. Each study's next run publishes its days again."""
    if db.value("SELECT EXISTS (SELECT FROM work.notices)"):
        with db.lock(tombstones.LOCK):
            _erase(db, tombstones.list_notices(db), thorough=False)


def _erase(db: Database, condemned: list[Condemned], thorough: bool) -> Erasure:
    """Unless `thorough`, only the frames and replies of days whose records are touched are searched."""
    erasure, touched = Erasure(), set[int]()
    for on_platform in condemned:
        erasing.widen(db, on_platform)
        on_platform.posts |= erasing.find_copies(db, on_platform, STAND_IN)
        if on_platform.platform == "mastodon":
            # A reply names its parent by the number that ends the parent's address.
            on_platform.posts |= set(filter(str.isdecimal, [post.rpartition("/")[2] for post in on_platform.posts]))
        for place in erasing.locate(db, on_platform):
            touched.add(place.batch)
            erasure.days[place.study].add(place.day)
    for study in list_studies(db) if thorough else ():
        erasure.days[study.name] |= _find_outdated(db, study)
    with ExitStack() as locks:
        for name, day in sorted((name, day) for name, days in erasure.days.items() for day in days):
            locks.enter_context(db.lock("day", name, day))
        for name in sorted(erasure.days):
            locks.enter_context(db.lock("study", name))
        with db.transaction():
            for on_platform in condemned:
                tombstones.bury(db, on_platform)
                erasure.records += erasing.erase_records(db, on_platform, sorted(touched))
                erasing.erase_rows(db, on_platform)
                held = replies.list_days_with_replies(db, on_platform.platform)
                _scrub_replies(db, on_platform, [it for it in held if thorough or _is_near(it, erasure.days)])
            erasing.blank_quarantine(db)
            for batch in touched:
                batches.summarize_batch(db, batch)
            for name, days in erasure.days.items():
                erasing.drop_outputs(db, name, list(days))
                batches.note_changes(db, name, days)
    return erasure


def _is_near(key: replies.SourceDay, days: Days) -> bool:
    """A day's replies can reach into its neighbours."""
    return any(abs((key.day - day).days) <= 1 for day in days.get(key.study, ()))


def _find_outdated(db: Database, study: Study) -> set[date]:
    """The days with frames that were made of other records than today's, and so may hold anything."""
    stored = db.rows("SELECT day, fingerprint FROM work.outputs WHERE study = %s AND step = 'assemble'", [study.name])
    current = {}
    with suppress(StanceError):
        days = plan_days(db, study, sorted({row.day for row in stored}))
        current = {day.date: fingerprint_steps(day)["assemble"] for day in days}
    return {row.day for row in stored if row.fingerprint != current.get(row.day)}


def _scrub_replies(db: Database, condemned: Condemned, days: Iterable[replies.SourceDay]) -> None:
    names = condemned.posts | condemned.accounts | condemned.handles
    replies.drop_checkpoints(db, condemned.posts)
    for key in days:
        for some in replies.read_replies(db, key):
            for reply in some:
                document = json.loads(reply.body)
                if not names.isdisjoint(list_identifiers(document)):
                    replies.rewrite_reply(db, reply.reply, write_json(scrub(document, names)))
