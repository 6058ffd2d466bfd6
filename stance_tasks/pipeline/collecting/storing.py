"""Stores what a reader made of a file or of kept replies."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Any

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.records import RECORD, Chunk, Rejection, find_best
from stance_tasks.store import batches, erasing, tombstones
from stance_tasks.store.database import Database
from stance_tasks.study import Study


def store_batch(db: Database, study: Study, batch: batches.Batch, chunks: Iterable[Chunk], old: Any = None) -> None:
    """Store a batch whole or not at all, in the place of the `old` one from the same origin.

    What is forgotten, or lies on a sealed day, is skipped. Deletion notices are filed, for `honour_notices`.
    """
    read, skipped, rejected = 0, Counter[str](), list[Rejection]()
    deleted, warnings = set[tuple[str, str]](), set[str]()
    last_time = None
    with db.lock(tombstones.LOCK, shared=True), db.transaction():
        sealed = batches.list_sealed(db, study.name)
        number = batches.open_batch(db, batch)
        for chunk in chunks:
            own = chunk.records[~chunk.records["context"]]
            within = _within_study(study, chunk.records)
            wanted = _drop_days(study, within, sealed)
            db.insert("work.records", _drop_repeated_context(study, wanted)[RECORD.names], batch=number)
            read += chunk.read
            skipped += chunk.skipped
            skipped["outside the study's days"] += len(own) - _count_own(within)
            skipped[batches.SEALED] += _count_own(within) - _count_own(wanted)
            deleted.update(chunk.deleted)
            warnings.update(chunk.warnings)
            rejected += chunk.rejected
            last_time = own["seen_at"].iloc[-1] if len(own) else last_time
            if rejected and last_time is not None:
                quarantined = _drop_days(study, _date_rejections(rejected, own, last_time), sealed)
                db.insert("work.quarantine", quarantined, batch=number)
                skipped[batches.SEALED] += len(rejected) - len(quarantined)
                rejected = []
        if rejected:
            raise StanceError(
                f"No record of {batch.origin} can be read. Line {rejected[0].line}: {rejected[0].reason}."
            )
        old_days = batches.list_days(db, study, old.batch) if old else []
        if old:
            read += batches.carry_over(db, old.batch, number) if old.digest != batch.digest else 0
            batches.drop_batch(db, old.batch)
        tombstones.take_notices(db, deleted)
        _erase_buried(db, number)
        batches.close_batch(db, number, read, skipped, sorted(warnings))
        batches.note_changes(db, study.name, old_days + batches.list_days(db, study, number))


def _erase_buried(db: Database, batch: int) -> None:
    for condemned in tombstones.find_buried(db, batch):
        erasing.widen(db, condemned, [batch])
        erasing.erase_records(db, condemned, [batch])
    erasing.blank_quarantine(db, batch)


def _count_own(records: pd.DataFrame) -> int:
    return int((~records["context"]).sum())


def _find_days(study: Study, rows: pd.DataFrame) -> pd.Series:
    return rows["seen_at"].dt.tz_convert(study.timezone).dt.tz_localize(None).dt.normalize()


def _drop_days(study: Study, rows: pd.DataFrame, days: set[date]) -> pd.DataFrame:
    return rows[~_find_days(study, rows).isin(pd.to_datetime(list(days)))] if days else rows


def _within_study(study: Study, records: pd.DataFrame) -> pd.DataFrame:
    inside = records["seen_at"] >= study.bounds(study.start)[0]
    return records[inside & (records["seen_at"] < study.bounds(study.end)[1]) if study.end else inside]


def _drop_repeated_context(study: Study, records: pd.DataFrame) -> pd.DataFrame:
    """A popular original is embedded thousands of times a day, and needed once."""
    context = records.loc[records["context"], RECORD.names]
    dated = context.assign(day=_find_days(study, context))
    return pd.concat([records[~records["context"]], context[find_best(dated, ["platform", "id", "day"])]])


def _date_rejections(rejected: list[Rejection], records: pd.DataFrame, last_time: pd.Timestamp) -> pd.DataFrame:
    """A bad record is counted on the day of the next good one in its file, or of the last."""
    rows = pd.DataFrame(rejected)
    times = pd.Series([*records["seen_at"], last_time])
    return rows.assign(seen_at=times.iloc[records["line"].searchsorted(rows["line"])].array)
