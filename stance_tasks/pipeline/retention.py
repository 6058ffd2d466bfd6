"""Seals days: their raw text and per-account data go, and their results are final."""

from contextlib import ExitStack
from datetime import date

from stance_tasks.store.batches import erase_days
from stance_tasks.store.database import Database
from stance_tasks.study import Study

# A table with a day and one of these columns holds posts or accounts.
_PERSONAL_COLUMNS = ["post", "account", "voter", "handle", "text"]


def note_held_days(db: Database, study: Study) -> None:
    """Start the retention clock of each day that has records or kept replies, and no clock."""
    db.execute(
        """
        INSERT INTO work.held_days (study, day, since)
        SELECT study, day, started_at FROM work.passes WHERE study = %(study)s
        UNION ALL
        SELECT study, (quarter AT TIME ZONE %(zone)s)::date, min(collected_at)
        FROM work.quarters JOIN work.batches USING (batch, study)
        WHERE study = %(study)s AND records + quarantined > 0
        GROUP BY 1, 2 ORDER BY 2 ON CONFLICT DO NOTHING
        """,
        {"study": study.name, "zone": study.timezone},
    )


def seal_expired(db: Database, study: Study) -> list[date]:
    """Seal the days that are older than `retention_days` and have been held for as long."""
    if study.retention_days is None:
        return []
    note_held_days(db, study)
    expired = db.rows(
        "SELECT day FROM work.held_days WHERE study = %(study)s AND day < %(today)s - %(days)s"
        " AND since < now() - %(days)s * interval '1 day' ORDER BY day",
        {"study": study.name, "today": study.today(), "days": study.retention_days},
    )
    for row in expired:
        seal_day(db, study, row.day)
    return [row.day for row in expired]


def seal_day(db: Database, study: Study, day: date) -> None:
    tables = db.rows(
        """
        SELECT table_schema || '.' || table_name AS name FROM information_schema.columns
        WHERE table_schema IN ('work', 'published') GROUP BY 1
        HAVING array_agg(column_name::text) @> '{study, day}' AND array_agg(column_name::text) && %s
        """,
        [_PERSONAL_COLUMNS],
    )
    with ExitStack() as locks:
        for label in sorted(source.label for source in study.sources):
            locks.enter_context(db.lock("source", study.name, label))
        with db.lock("day", study.name, day), db.lock("study", study.name), db.transaction():
            erase_days(db, study.name, *study.bounds(day))
            for table in ["work.outputs", "work.held_days", *(table.name for table in tables)]:
                db.delete(table, study=study.name, day=day)
            db.execute(
                "DELETE FROM work.audit_voters USING work.audits WHERE audit_voters.audit = audits.audit"
                " AND audits.study = %s AND %s BETWEEN first_day AND last_day",
                [study.name, day],
            )
            db.execute(
                "INSERT INTO published.coverage (study, day, state, note, sealed)"
                " VALUES (%s, %s, 'failed', 'sealed before it was published', true)"
                " ON CONFLICT (study, day) DO UPDATE SET sealed = true",
                [study.name, day],
            )
