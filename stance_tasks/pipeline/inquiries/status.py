"""Where a study stands: each day's state, and where every record went."""

from collections import Counter
from typing import Any

from stance_tasks.pipeline.planning import find_stale, plan_days
from stance_tasks.store.batches import list_warnings
from stance_tasks.store.database import Database
from stance_tasks.study import Study

_EXAMPLES = 5


def describe_days(db: Database, study: Study) -> list[dict[str, Any]]:
    """One entry per day of the study: its coverage, whether it is stale, and the checks that failed."""
    dates = study.days()
    stale = {day.date for day in find_stale(db, study, plan_days(db, study, dates))}
    rows = db.rows(
        """
        SELECT day, coalesce(state, 'not run') AS state, posts, reposts, accounts, quarantined, hours_covered, note,
               ARRAY(SELECT expectation FROM results.checks
                     WHERE study = %(study)s AND day = days.day AND NOT passed ORDER BY 1) AS failed_checks
        FROM unnest(%(dates)s) AS days (day)
        LEFT JOIN (SELECT * FROM results.coverage WHERE study = %(study)s) AS coverage USING (day)
        ORDER BY day
        """,
        {"study": study.name, "dates": dates},
    )
    return [row._asdict() | {"stale": row.day in stale and row.state not in ("not run", "failed")} for row in rows]


def account_for_records(db: Database, study: Study) -> dict[str, Any]:
    """read = kept + duplicate + quarantined + skipped + waiting. Waiting records are of days not yet published."""
    key = {"study": study.name, "sources": [source.label for source in study.sources], "days": study.days()}
    batches = "(SELECT * FROM work.batches WHERE study = %(study)s AND source = ANY(%(sources)s)) AS batches"
    files = db.rows(f"SELECT read, skipped FROM {batches}", key)
    [held] = db.rows(
        "SELECT coalesce(sum(records), 0)::bigint AS stored, coalesce(sum(quarantined), 0)::bigint AS quarantined"
        f" FROM work.quarters JOIN {batches} USING (batch)",
        key,
    )
    [published] = db.rows(
        "SELECT coalesce(sum(posts + reposts), 0)::bigint AS kept, coalesce(sum(duplicates), 0)::bigint AS duplicate"
        " FROM results.coverage WHERE study = %(study)s AND day = ANY(%(days)s) AND NOT sealed",
        key,
    )
    examples = db.rows(
        f"SELECT origin, line, reason FROM work.quarantine JOIN {batches} USING (batch)"
        f" ORDER BY 1, 2 LIMIT {_EXAMPLES}",
        key,
    )
    return published._asdict() | {
        "read": sum(file.read for file in files),
        "quarantined": held.quarantined,
        "skipped": dict(sum((Counter(file.skipped) for file in files), Counter[str]())),
        "waiting": max(held.stored - published.kept - published.duplicate, 0),
        "warnings": list_warnings(db, study),
        "first_quarantined": [example._asdict() for example in examples],
    }
