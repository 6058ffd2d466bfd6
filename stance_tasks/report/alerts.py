"""Decides what is worth waking someone for, and sends each such thing once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from stance_tasks.report import words
from stance_tasks.report.movement import judge_movement
from stance_tasks.report.scope import STUDY, find_scope
from stance_tasks.store.database import Database

LOOK_BACK_DAYS = 30


@dataclass(frozen=True)
class Alert:
    study: str
    kind: Literal["check", "missed", "shift"]
    days: tuple[date, ...]
    subject: str
    text: str


def send_alerts(db: Database, study: str, day: date, send: Callable[[Alert], None]) -> None:
    """Call it after a day's run, whatever its outcome. The next call retries an alert that did not go out."""
    with db.lock("alerts", study):
        sent = set(db.rows("SELECT kind, day FROM work.alerts WHERE study = %s", [study]))
        for alert in _find_alerts(db, study, day, sent):
            send(alert)
            db.execute(
                "INSERT INTO work.alerts (study, kind, day) SELECT %s, %s, unnest(%s)",
                [study, alert.kind, list(alert.days)],
            )


def _find_alerts(db: Database, study: str, day: date, sent: set[tuple[str, date]]) -> Iterator[Alert]:
    key = {"study": study, "day": day}
    failed = db.rows(
        f"SELECT * FROM results.checks WHERE {STUDY} AND day = %(day)s"
        " AND blocking AND NOT passed ORDER BY expectation",
        key,
    )
    if failed and ("check", day) not in sent:
        lines = [f"Check {it.expectation}: expected that {it.meaning}, observed {it.observed:.4g}." for it in failed]
        text = "\n".join([f"{words.day(day)} was not published.", *lines])
        yield Alert(study, "check", (day,), f"{study}: a check failed on {words.day(day)}", text)
    explained = {when for kind, when in sent if kind != "shift"} | ({day} if failed else set())
    if missed := [it for it in _find_missed_days(db, key) if it.day not in explained]:
        what = words.day(missed[0].day) if len(missed) == 1 else f"{len(missed)} days"
        text = "\n".join(f"{words.day(it.day)}: {it.state}" + (f" ({it.note})." if it.note else ".") for it in missed)
        yield Alert(study, "missed", tuple(it.day for it in missed), f"{study}: no result for {what}", text)
    published = db.value(f"SELECT state <> 'failed' FROM results.coverage WHERE {STUDY} AND day = %(day)s", key)
    movement = judge_movement(find_scope(db, study), day) if published and ("shift", day) not in sent else None
    if movement and movement.verdict == "shift":
        yield Alert(
            study, "shift", (day,), f"{study}: a shift on {words.day(day)}", f"{movement.summary}\n{movement.reason}"
        )


def _find_missed_days(db: Database, key: dict[str, object]) -> list[Any]:
    """This day if it has no result, and recent ones that never ran. Days before the first that ran are not missed."""
    return db.rows(
        f"""
        WITH run AS (SELECT * FROM results.coverage WHERE {STUDY})
        SELECT day, coalesce(state, 'never ran to its end') AS state, note
        FROM (SELECT %(day)s - generate_series(0, {LOOK_BACK_DAYS}) AS day) AS recent LEFT JOIN run USING (day)
        WHERE CASE WHEN day = %(day)s THEN coalesce(state, 'failed') IN ('failed', 'not collected')
            ELSE state IS NULL AND day > (SELECT min(day) FROM run) END
        ORDER BY day
        """,
        key,
    )
