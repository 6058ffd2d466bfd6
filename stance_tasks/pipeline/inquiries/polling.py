"""Compares a study's published shares with polls or with a final result."""

from typing import Any

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.opinion.polls import compare_by_lag
from stance_tasks.store.database import Database
from stance_tasks.study import Study

METHODS = ["combined", "combined/influence", "combined/no_lockstep", "paper"]


def compare_with_polls(
    db: Database, study: Study, polls: pd.DataFrame, max_lag: int
) -> dict[str, list[dict[str, Any]]]:
    """By method, a row for each lag."""
    daily = _load_shares(db, study).query("span == 'day'")
    compared = {method: compare_by_lag(daily[daily["method"] == method], polls, max_lag) for method in METHODS}
    if all(rows.empty for rows in compared.values()):
        raise StanceError(
            f"No poll ({polls['day'].min()} to {polls['day'].max()}) is within {max_lag} days of a day with a figure."
        )
    return {method: rows.to_dict("records") for method, rows in compared.items()}


def compare_with_result(db: Database, study: Study, result: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """By method, a row for the period and one for the last day."""
    shares = _load_shares(db, study).merge(result[["topic", "share"]], on="topic", suffixes=("", "_result"))
    shares = shares[shares["day"] == shares.groupby(["method", "span"])["day"].transform("max")]
    errors = shares.assign(mae=(shares["share"] - shares["share_result"]).abs())
    rows = errors.groupby(["method", "span", "day"], as_index=False)["mae"].mean()
    return {method: rows[rows["method"] == method].drop(columns="method").to_dict("records") for method in METHODS}


def _load_shares(db: Database, study: Study) -> pd.DataFrame:
    """Shares of the decided accounts. A method's tone figures are left out where it has better ones."""
    share = "share" if study.is_contest else "favor / nullif(favor + against, 0)"
    rows = db.rows(
        f"""
        SELECT method, span, last_day, topic, share FROM (
            SELECT method, span, last_day, topic, basis, {share} AS share,
                bool_and(basis = 'tone') OVER (PARTITION BY method, topic) AS only_tone
            FROM results.estimates
            WHERE study = %s AND method = ANY(%s) AND platform = 'all' AND language = 'all'
        ) AS figures WHERE share IS NOT NULL AND (basis <> 'tone' OR only_tone)
        """,
        [study.name, METHODS],
    )
    if not rows:
        raise StanceError(f"Study {study.name} has no figures yet. Use `stance run` first.")
    return pd.DataFrame(rows, columns=["method", "span", "day", "topic", "share"])
