"""Collects a source's records into the store."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.fingerprints import fingerprint
from stance_tasks.pipeline.publish import publish_failure
from stance_tasks.sources.files import READER_VERSION, find_files, read_file
from stance_tasks.sources.records import RECORD, Chunk, Rejection, drop_duplicates
from stance_tasks.store import batches
from stance_tasks.store.database import Database
from stance_tasks.study import Study
from stance_tasks.study.sources import FileSource, Source


def collect(db: Database, study: Study, source: Source, days: Sequence[date]) -> None:
    """Collect what the source has for these days. If it fails and is not required, they go on without it."""
    batches.register_study(db, study)
    with db.lock("source", study.name, source.label):
        try:
            _collect_files(db, study, source)
        except StanceError as error:
            _report_failure(db, study, source, days, str(error))
            if source.required:
                raise
        else:
            db.delete("work.collections", study=study.name, source=source.label)


def _report_failure(db: Database, study: Study, source: Source, days: Sequence[date], reason: str) -> None:
    """Only the days that the source has given nothing for suffer from its failure."""
    for day, intakes in batches.list_intakes(db, study, days).items():
        if any(intake.source == source.label and intake.records for intake in intakes):
            continue
        if not source.required:
            batches.report_collection(db, study.name, day, source.label, "failed", reason)
        elif not db.value(
            "SELECT fingerprint FROM published.coverage WHERE study = %s AND day = %s", [study.name, day]
        ):
            publish_failure(db, study.name, day, reason)


def _collect_files(db: Database, study: Study, source: FileSource) -> None:
    """Read each file that is new, changed or to be read differently, for all the study's days at once."""
    how = source.model_dump(exclude={"name", "path", "required"})
    settings = fingerprint(READER_VERSION, how, study.timezone, study.start, study.end)
    known = batches.list_batches(db, study.name, source.label)
    for origin, path in find_files(source, study.folder).items():
        old, status = known.get(origin), path.stat()
        signature = f"{status.st_size} bytes at {status.st_mtime_ns}"
        if old and (old.signature, old.settings) == (signature, settings):
            continue
        batch = batches.Batch(study.name, source.label, origin, signature, _digest(path), settings)
        if old and (old.digest, old.settings) == (batch.digest, settings):
            db.execute("UPDATE work.batches SET signature = %s WHERE batch = %s", [signature, old.batch])
        else:
            store_batch(db, study, batch, read_file(path, source), old)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise StanceError(f"Cannot read {path}: {error.strerror}.") from None


def store_batch(db: Database, study: Study, batch: batches.Batch, chunks: Iterable[Chunk], old: Any = None) -> None:
    """Store a batch whole or not at all, in the place of the `old` one from the same origin."""
    read, skipped, rejected = 0, Counter[str](), list[Rejection]()
    last_time = None
    with db.transaction():
        number = batches.open_batch(db, batch)
        for chunk in chunks:
            own = chunk.records[~chunk.records["context"]]
            wanted = _within_study(study, chunk.records)
            db.insert("work.records", _drop_repeated_context(study, wanted)[RECORD.names], batch=number)
            read += chunk.read
            skipped += chunk.skipped + Counter({"outside the study's days": len(own) - int((~wanted["context"]).sum())})
            rejected += chunk.rejected
            last_time = own["seen_at"].iloc[-1] if len(own) else last_time
            if rejected and last_time is not None:
                db.insert("work.quarantine", _date_rejections(rejected, own, last_time), batch=number)
                rejected = []
        if rejected:
            raise StanceError(
                f"No record of {batch.origin} can be read. Line {rejected[0].line}: {rejected[0].reason}."
            )
        if old:
            read += batches.carry_over(db, old.batch, number) if old.digest != batch.digest else 0
            batches.drop_batch(db, old.batch)
        batches.close_batch(db, number, read, skipped)


def _within_study(study: Study, records: pd.DataFrame) -> pd.DataFrame:
    inside = records["seen_at"] >= study.bounds(study.start)[0]
    return records[inside & (records["seen_at"] < study.bounds(study.end)[1]) if study.end else inside]


def _drop_repeated_context(study: Study, records: pd.DataFrame) -> pd.DataFrame:
    """A popular original is embedded thousands of times a day, and needed once."""
    context = records.loc[records["context"], RECORD.names]
    dated = context.assign(day=context["seen_at"].dt.tz_convert(study.timezone).dt.tz_localize(None).dt.normalize())
    return pd.concat([records[~records["context"]], drop_duplicates(dated, ["platform", "id", "day"])])


def _date_rejections(rejected: list[Rejection], records: pd.DataFrame, last_time: pd.Timestamp) -> pd.DataFrame:
    """A bad record is counted on the day of the next good one in its file, or of the last."""
    rows = pd.DataFrame(rejected)
    times = pd.Series([*records["seen_at"], last_time])
    return rows.assign(seen_at=times.iloc[records["line"].searchsorted(rows["line"])].array)
