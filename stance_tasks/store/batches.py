"""Collected records, in batches: one for each file, and one for each day of a collector's kept replies."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from itertools import pairwise
from typing import Any

import pandas as pd
import pyarrow as pa
from psycopg2.extras import Json

from stance_tasks.store.database import Database
from stance_tasks.study import Study

SEALED = "on a sealed day"
_RECORDS_A_SLICE = 250_000


@dataclass(frozen=True)
class Batch:
    """`signature` changes whenever the origin may have, `digest` only when it has; `settings` say how it was read."""

    study: str
    source: str
    origin: str
    signature: str
    digest: str
    settings: str


def list_batches(db: Database, study: str, source: str) -> dict[str, Any]:
    rows = db.rows("SELECT * FROM work.batches WHERE study = %s AND source = %s", [study, source])
    return {row.origin: row for row in rows}


def open_batch(db: Database, batch: Batch) -> int:
    """Start a batch. Fill and close it in the same transaction."""
    return db.value(
        "INSERT INTO work.batches (study, source, origin, signature, digest, settings) VALUES"
        " (%(study)s, %(source)s, %(origin)s, %(signature)s, %(digest)s, %(settings)s) RETURNING batch",
        vars(batch),
    )


def carry_over(db: Database, old: int, new: int) -> int:
    """Keep the records that a file's new version has lost, with the originals they embed. Returns their number."""
    return db.value(
        """
        WITH lost AS (
            UPDATE work.records AS old SET batch = %(new)s
            WHERE batch = %(old)s AND NOT context AND NOT EXISTS (
                SELECT FROM work.records AS new
                WHERE new.batch = %(new)s AND NOT new.context AND new.platform = old.platform AND new.id = old.id)
            RETURNING coalesce(repost_of, quote_of) AS embeds
        ), embedded AS (
            UPDATE work.records SET batch = %(new)s
            WHERE batch = %(old)s AND context AND id IN (SELECT embeds FROM lost)
        )
        SELECT count(*) FROM lost
        """,
        {"old": old, "new": new},
    )


def drop_batch(db: Database, batch: int) -> None:
    db.delete("work.batches", batch=batch)
    db.delete("work.records", batch=batch)


def close_batch(db: Database, batch: int, read: int, skipped: Counter[str], warnings: list[str]) -> None:
    db.execute(
        "UPDATE work.batches SET read = %s, skipped = skipped || %s, warnings = %s WHERE batch = %s",
        [read, Json(+skipped), warnings, batch],
    )
    summarize_batch(db, batch)


def count_skipped(db: Database, batch: int, reason: str, records: int) -> None:
    """Account for records that were stored and are no more."""
    db.execute(
        "UPDATE work.batches SET skipped = skipped || jsonb_build_object(%(reason)s,"
        " coalesce((skipped ->> %(reason)s)::bigint, 0) + %(records)s) WHERE batch = %(batch)s AND %(records)s > 0",
        {"batch": batch, "reason": reason, "records": records},
    )


def erase_days(db: Database, study: str, start: datetime, end: datetime) -> None:
    """Delete the records, quarantine and kept replies of whole local days. From now on they count as skipped."""
    span = {"study": study, "start": start, "end": end}
    with db.transaction():
        for batch, records in db.rows(
            "WITH gone AS (DELETE FROM work.quarters WHERE study = %(study)s AND quarter >= %(start)s"
            " AND quarter < %(end)s RETURNING *) SELECT batch, sum(records + quarantined)::bigint FROM gone GROUP BY 1",
            span,
        ):
            count_skipped(db, batch, SEALED, records)
            for table in ("work.records", "work.quarantine"):
                db.execute(
                    f"DELETE FROM {table} WHERE batch = %s AND seen_at >= %s AND seen_at < %s", [batch, start, end]
                )
        db.execute(
            "DELETE FROM work.passes USING work.studies WHERE passes.study = %(study)s AND studies.study = %(study)s"
            " AND (day + time '12:00') AT TIME ZONE (definition ->> 'timezone') BETWEEN %(start)s AND %(end)s",
            span,
        )


def list_sealed(db: Database, study: str) -> set[date]:
    return {row.day for row in db.rows("SELECT day FROM published.coverage WHERE study = %s AND sealed", [study])}


def list_warnings(db: Database, study: Study) -> list[str]:
    """What the readers had to say of the study's files. What holds for several is said once."""
    rows = db.rows(
        "SELECT min(origin), count(*) - 1, warning FROM work.batches, unnest(warnings) AS warning"
        " WHERE study = %s AND source = ANY(%s) GROUP BY warning ORDER BY 1, 3",
        [study.name, [source.label for source in study.sources]],
    )
    return [f"{origin}{f' and {more} more' if more else ''}: {warning}" for origin, more, warning in rows]


def list_days(db: Database, study: Study, batch: int) -> list[date]:
    """The days that a batch holds records of."""
    rows = db.rows(
        "SELECT DISTINCT (quarter AT TIME ZONE %s)::date AS day FROM work.quarters WHERE batch = %s",
        [study.timezone, batch],
    )
    return [row.day for row in rows]


def note_changes(db: Database, study: str, days: Iterable[date]) -> None:
    """Remember which of these days were published already, so that a run publishes them again."""
    db.execute(
        "INSERT INTO work.changed_days SELECT study, day FROM published.coverage"
        " WHERE study = %s AND day = ANY(%s::date[]) ORDER BY day"
        " ON CONFLICT (study, day) DO UPDATE SET day = excluded.day",
        [study, list(days)],
    )


def summarize_batch(db: Database, batch: int) -> None:
    """Rewrite a batch's rows in `work.quarters`. A day whose records changed becomes stale."""
    db.delete("work.quarters", batch=batch)
    db.execute(
        """
        INSERT INTO work.quarters
        SELECT %(batch)s, (SELECT study FROM work.batches WHERE batch = %(batch)s),
               date_bin('15 minutes', seen_at, 'epoch'), sum(own), sum(bad), sum(hash)
        FROM (
            SELECT seen_at, (NOT context)::int AS own, 0 AS bad, hash_record_extended(
                ROW(time, likes, shares, comments, followers, context, verified, platform, id, author, handle,
                    language, repost_of, quote_of, reply_to, url, text), 0) AS hash
            FROM work.records WHERE batch = %(batch)s
            UNION ALL
            SELECT seen_at, 0, 1, 0 FROM work.quarantine WHERE batch = %(batch)s
        ) AS rows
        GROUP BY 3
        """,
        {"batch": batch},
    )


@dataclass(frozen=True)
class Intake:
    """What one source holds for one day. The fields from `state` on are its own report, if it made one.

    With `selected_reposts`, the reposters are no sample of the day's: they add influence, and must not vote.
    """

    source: str
    batches: list[int]
    records: int
    quarantined: int
    checksum: str
    state: str | None
    sampling_rate: float | None
    note: str | None
    whole_day: bool = False
    selected_reposts: bool = False


def list_intakes(db: Database, study: Study, days: Iterable[date]) -> dict[date, list[Intake]]:
    intakes: dict[date, list[Intake]] = {day: [] for day in days}
    bounds = [study.bounds(day) for day in intakes]
    rows = db.rows(
        """
        SELECT day, source, coalesce(batches, '{}') AS batches, coalesce(records, 0)::bigint AS records,
               coalesce(quarantined, 0)::bigint AS quarantined, coalesce(checksum, 0)::text AS checksum,
               state, sampling_rate, note, coalesce(whole_day, false) AS whole_day,
               coalesce(selected_reposts, false) AS selected_reposts
        FROM unnest(%(days)s::date[], %(starts)s::timestamptz[], %(ends)s::timestamptz[]) AS days (day, start, finish)
        CROSS JOIN unnest(%(sources)s::text[]) AS sources (source)
        CROSS JOIN LATERAL (
            SELECT array_agg(DISTINCT batch) AS batches, sum(records) AS records, sum(quarantined) AS quarantined,
                   sum(checksum) AS checksum
            FROM work.quarters JOIN work.batches USING (batch, study)
            WHERE study = %(study)s AND batches.source = sources.source AND quarter >= start AND quarter < finish
        ) AS held
        LEFT JOIN (SELECT * FROM work.collections WHERE study = %(study)s) AS reports USING (day, source)
        ORDER BY source
        """,
        {
            "study": study.name,
            "sources": [source.label for source in study.sources],
            "days": list(intakes),
            "starts": [start for start, _ in bounds],
            "ends": [end for _, end in bounds],
        },
    )
    for day, *intake in rows:
        intakes[day].append(Intake(*intake))
    return intakes


def report_collection(
    db: Database,
    study: str,
    day: date,
    source: str,
    state: str,
    note: str | None,
    sampling_rate: float | None = None,
    whole_day: bool = False,
    selected_reposts: bool = False,
) -> None:
    with db.transaction():
        if db.value(
            """
            INSERT INTO work.collections AS old VALUES (%s, %s, %s, %s, %s, %s, %s, %s)
            ON CONFLICT (study, day, source) DO UPDATE SET state = excluded.state, note = excluded.note,
                sampling_rate = excluded.sampling_rate, whole_day = excluded.whole_day,
                selected_reposts = excluded.selected_reposts
            WHERE old IS DISTINCT FROM excluded RETURNING true
            """,
            [study, day, source, state, sampling_rate, note, whole_day, selected_reposts],
        ):
            note_changes(db, study, [day])


def load_records(
    db: Database, intake: Intake, start: datetime, end: datetime, schema: pa.Schema
) -> Iterator[pd.DataFrame]:
    """In slices of time, because reading takes several times the memory of the result."""
    start, slices = start.astimezone(UTC), 1 + intake.records // _RECORDS_A_SLICE
    bounds = [start + (end - start) * step / slices for step in range(slices + 1)]
    for first, last in pairwise(bounds):
        yield db.read_frame(
            f"SELECT {', '.join(schema.names)} FROM work.records"
            " WHERE batch = ANY(%s::bigint[]) AND seen_at >= %s AND seen_at < %s",
            [intake.batches, first, last],
            schema,
        )


def count_unaccounted(db: Database, batches: list[int]) -> int:
    """How far these batches are from: read = stored + quarantined + skipped."""
    return db.value(
        """
        SELECT coalesce(sum(abs(read
            - (SELECT sum(records + quarantined) FROM work.quarters WHERE batch = batches.batch)
            - (SELECT coalesce(sum(value::bigint), 0) FROM jsonb_each_text(skipped)))), 0)::bigint
        FROM work.batches WHERE batch = ANY(%s::bigint[])
        """,
        [batches],
    )
