"""Collects a source's records into the store."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from stance_tasks.cores import count_threads, read_ahead
from stance_tasks.errors import StanceError
from stance_tasks.pipeline.collecting.forget import honour_notices
from stance_tasks.pipeline.collecting.passes import collect_platform
from stance_tasks.pipeline.collecting.reach import check_cost
from stance_tasks.pipeline.collecting.storing import store_batch
from stance_tasks.pipeline.fingerprints import fingerprint
from stance_tasks.pipeline.parallel import map_in_threads
from stance_tasks.pipeline.planning import find_stale, plan_days
from stance_tasks.pipeline.publish import publish_failure
from stance_tasks.sources.files import READER_VERSION, find_files, read_file
from stance_tasks.sources.platforms.client import RateLimited
from stance_tasks.sources.platforms.credentials import FindCredentials, from_environment
from stance_tasks.sources.readers import Readers
from stance_tasks.store import batches
from stance_tasks.store.database import Database
from stance_tasks.store.studies import register_study
from stance_tasks.study import Study
from stance_tasks.study.kinds import Source
from stance_tasks.study.sources import FileSource

_WORTH_A_PROCESS = 2**25


def collect(
    db: Database,
    study: Study,
    source: Source,
    days: Sequence[date],
    find_credentials: FindCredentials = from_environment,
) -> list[date]:
    """Collect what the source has for these days. If it fails and is not required, they go on without it.

    Returns the other days that were published and have changed since: the caller publishes them again.
    Raises `RateLimited` for a long wait, required or not. The same call goes on from there.
    """
    register_study(db, study)
    with db.lock("source", study.name, source.label):
        check_cost(db, study, source, days)
        try:
            if isinstance(source, FileSource):
                _collect_files(db, study, source)
                db.delete("work.collections", study=study.name, source=source.label)
            else:
                collect_platform(db, study, source, days, find_credentials)
        except StanceError as error:
            honour_notices(db)
            if isinstance(error, RateLimited):
                raise
            _report_failure(db, study, source, days, str(error))
            if source.required:
                raise
    honour_notices(db)
    return sorted(set(_list_changed(db, study)) - set(days))


def _list_changed(db: Database, study: Study) -> list[date]:
    """They are noted in the database, so a run that is killed or paused loses none."""
    noted = db.rows("SELECT day, xmin::text AS version FROM work.changed_days WHERE study = %s", [study.name])
    wanted = [row.day for row in noted if study.start <= row.day <= (study.end or date.max)]
    stale = [day.date for day in find_stale(db, study, plan_days(db, study, wanted))] if wanted else []
    for day, version in noted:
        if day not in stale:
            # The row's version shows whether another source has changed the day meanwhile.
            db.execute(
                "DELETE FROM work.changed_days WHERE study = %s AND day = %s AND xmin::text = %s",
                [study.name, day, version],
            )
    return stale


def _report_failure(db: Database, study: Study, source: Source, days: Sequence[date], reason: str) -> None:
    """Only the days that the source has given nothing for suffer from its failure."""
    sealed = batches.list_sealed(db, study.name)
    for day, intakes in batches.list_intakes(db, study, set(days) - sealed).items():
        [intake] = [intake for intake in intakes if intake.source == source.label]
        if intake.records or intake.state in ("complete", "partial"):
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
    files = find_files(source, study.folder)
    signatures = {origin: _sign(path) for origin, path in files.items()}

    def read(db: Database, origin: str) -> None:
        old, path = known.get(origin), files[origin]
        batch = batches.Batch(study.name, source.label, origin, signatures[origin], _digest(path), settings)
        if old and (old.digest, old.settings) == (batch.digest, settings):
            db.execute("UPDATE work.batches SET signature = %s WHERE batch = %s", [batch.signature, old.batch])
        else:
            store_batch(db, study, batch, read_ahead(parse(path, source, study.timezone)), old)

    current = {
        origin for origin, old in known.items() if (old.signature, old.settings) == (signatures.get(origin), settings)
    }
    due = [origin for origin in files if origin not in current]
    with closing(Readers()) as readers:
        parse = readers.read_file if sum(files[it].stat().st_size for it in due) > _WORTH_A_PROCESS else read_file
        list(map_in_threads(db, read, due, count_threads(len(due))))


def _sign(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} bytes at {status.st_mtime_ns}"


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError as error:
        raise StanceError(f"Cannot read {path}: {error.strerror}.") from None
