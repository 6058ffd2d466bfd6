"""Audits: a frozen sample of a range's voters, and the labels that people gave them."""

from dataclasses import asdict, dataclass
from datetime import date

import pandas as pd
from psycopg2.extras import Json

from stance_tasks.store.database import Database


@dataclass(frozen=True)
class Audit:
    """`topic` is None for a contest. The last of `answers` is unclear. `strata` counts the voters in each."""

    audit: str
    study: str
    topic: str | None
    first_day: date
    last_day: date
    days: int
    unit: str
    answers: list[str]
    strata: list[int]


def save_audit(db: Database, audit: Audit, voters: pd.DataFrame) -> Audit:
    """`voters` has `position, voter, day, stratum`. An audit of this name that is stored already stays as it is."""
    if stored := find_audit(db, audit.study, audit.audit):
        return stored
    with db.transaction():
        db.execute(
            "INSERT INTO work.audits VALUES (%(audit)s, %(study)s, %(topic)s, %(first_day)s, %(last_day)s, %(days)s,"
            " %(unit)s, %(answers)s, %(strata)s)",
            asdict(audit) | {"strata": Json(audit.strata)},
        )
        db.insert("work.audit_voters", voters, audit=audit.audit, study=audit.study)
    return audit


def find_audit(db: Database, study: str, name: str) -> Audit | None:
    rows = db.rows("SELECT * FROM work.audits WHERE study = %s AND audit = %s", [study, name])
    return Audit(*rows[0]) if rows else None


def find_begun(db: Database, like: Audit) -> Audit | None:
    """The audit of the same question and days that has the most labels, if any has one."""
    rows = db.rows(
        """
        SELECT audits.* FROM work.audits JOIN work.audit_voters USING (audit, study)
        WHERE study = %(study)s AND topic IS NOT DISTINCT FROM %(topic)s AND answers = %(answers)s::text[]
            AND first_day = %(first_day)s AND last_day = %(last_day)s AND labels <> '{}'
        GROUP BY audits.audit ORDER BY count(*) DESC, audit LIMIT 1
        """,
        asdict(like),
    )
    return Audit(*rows[0]) if rows else None


def load_voters(db: Database, audit: Audit) -> pd.DataFrame:
    """`position, voter, stratum, labels`, in the sample's order."""
    columns = ["position", "voter", "stratum", "labels"]
    query = f"SELECT {', '.join(columns)} FROM work.audit_voters WHERE audit = %s ORDER BY position"
    return pd.DataFrame(db.rows(query, [audit.audit]), columns=columns)


def save_labels(db: Database, audit: Audit, labeller: str, answers: dict[int, str]) -> None:
    db.execute(
        "UPDATE work.audit_voters SET labels = labels || jsonb_build_object(%s, answer)"
        " FROM unnest(%s::integer[], %s::text[]) AS given (place, answer) WHERE audit = %s AND position = place",
        [labeller, list(answers), list(answers.values()), audit.audit],
    )
