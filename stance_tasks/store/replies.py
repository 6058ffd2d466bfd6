"""A collector's passes over a day, with their checkpoints and kept replies."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any, NamedTuple

from psycopg2.extras import Json

from stance_tasks.store.database import Database

_PAGE = 100
_OF_DAY = "study = %(study)s AND source = %(source)s AND day = %(day)s"


class SourceDay(NamedTuple):
    study: str
    source: str
    day: date


def list_passes(db: Database, study: str, source: str) -> dict[date, Any]:
    rows = db.rows("SELECT * FROM work.passes WHERE study = %s AND source = %s", [study, source])
    return {row.day: row for row in rows}


def find_last_reply(db: Database, key: SourceDay) -> int:
    return db.value(f"SELECT coalesce(max(reply), 0) FROM work.replies WHERE {_OF_DAY}", key._asdict())


def start_pass(db: Database, key: SourceDay, scope: str, started_at: datetime, refresh: bool) -> Any:
    """Begin afresh. The replies of earlier passes, and what they cost, stay."""
    with db.transaction():
        db.delete("work.checkpoints", **key._asdict())
        [started] = db.rows(
            """
            INSERT INTO work.passes (study, source, day, scope, started_at, after_reply, refresh)
            VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT (study, source, day) DO UPDATE
            SET (scope, started_at, after_reply, refresh, finished_with, report)
                = (excluded.scope, excluded.started_at, excluded.after_reply, excluded.refresh, NULL,
                   CASE WHEN excluded.refresh THEN passes.report END)
            RETURNING *
            """,
            [*key, scope, started_at, find_last_reply(db, key), refresh],
        )
    return started


def finish_pass(db: Database, key: SourceDay, settings: str, report: dict[str, Any]) -> None:
    db.execute(
        f"UPDATE work.passes SET finished_with = %(settings)s, report = %(report)s WHERE {_OF_DAY}",
        key._asdict() | {"settings": settings, "report": Json(report)},
    )


def spend(db: Database, key: SourceDay, cost: int) -> None:
    db.execute(f"UPDATE work.passes SET spent = spent + %(cost)s WHERE {_OF_DAY}", key._asdict() | {"cost": cost})


def load_checkpoint(db: Database, key: SourceDay, name: str) -> Any:
    return db.value(
        f"SELECT value FROM work.checkpoints WHERE {_OF_DAY} AND key = %(key)s", key._asdict() | {"key": name}
    )


def save_checkpoint(db: Database, key: SourceDay, name: str, value: object) -> None:
    db.execute(
        "INSERT INTO work.checkpoints VALUES (%s, %s, %s, %s, %s)"
        " ON CONFLICT (study, source, day, key) DO UPDATE SET value = excluded.value",
        [*key, name, Json(value)],
    )


def drop_checkpoints(db: Database, holding: set[str]) -> None:
    """Restart the unfinished listings that stand at one of these ids."""
    db.execute(
        "DELETE FROM work.checkpoints WHERE EXISTS (SELECT FROM jsonb_each_text(value -> 'position') AS it"
        " WHERE it.value = ANY(%s::text[]))",
        [list(holding)],
    )


def keep_reply(
    db: Database, key: SourceDay, platform: str, kind: str, post: str | None, post_time: datetime | None, body: str
) -> None:
    db.execute(
        "INSERT INTO work.replies (study, source, day, platform, kind, post, post_time, body)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s, %s)",
        [*key, platform, kind, post, post_time, body],
    )


def read_replies(db: Database, key: SourceDay, kind: str | None = None) -> Iterator[list[Any]]:
    """The day's replies in lists of bounded size, the newest first."""
    before = 2**63 - 1
    while rows := db.rows(
        f"SELECT reply, kind, post, post_time, body FROM work.replies WHERE {_OF_DAY} AND reply < %(before)s"
        f" AND kind = coalesce(%(kind)s, kind) ORDER BY reply DESC LIMIT {_PAGE}",
        key._asdict() | {"before": before, "kind": kind},
    ):
        yield rows
        before = rows[-1].reply


def list_days_with_replies(db: Database, platform: str) -> list[SourceDay]:
    rows = db.rows("SELECT DISTINCT study, source, day FROM work.replies WHERE platform = %s", [platform])
    return [SourceDay(*row) for row in rows]


def rewrite_reply(db: Database, reply: int, body: str) -> None:
    db.execute("UPDATE work.replies SET body = %s WHERE reply = %s", [body, reply])


def find_pause(db: Database, study: str, source: str) -> datetime | None:
    return db.value("SELECT until FROM work.pauses WHERE study = %s AND source = %s", [study, source])


def save_pause(db: Database, study: str, source: str, until: datetime) -> None:
    db.execute(
        "INSERT INTO work.pauses VALUES (%s, %s, %s) ON CONFLICT (study, source) DO UPDATE SET until = excluded.until",
        [study, source, until],
    )
