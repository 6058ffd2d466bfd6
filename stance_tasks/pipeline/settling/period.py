"""The paper's estimates for the whole period, with each account counted once."""

from datetime import date, timedelta

import pandas as pd

from stance_tasks.opinion.paper import estimate_paper
from stance_tasks.pipeline.settling.settlement import (
    OPEN_PERIOD_DAYS,
    PublishedDay,
    Settlement,
    join_accounts,
    select_period,
)
from stance_tasks.pipeline.steps.rank import load_ranks


def settle_period(settlement: Settlement) -> None:
    study, days = settlement.study, select_period(settlement.study, settlement.days)
    with settlement.renewing("period", [], trace_period(settlement)) as stale:
        if not stale or (settlement.sealed and not days):
            return
        estimates = pd.DataFrame()
        if days:
            estimates = estimate_paper(study, *load_opinions(join_accounts(days)))
            estimates = estimates.assign(first_day=days[0].date, last_day=days[-1].date, days=len(days))
        settlement.db.replace("published.estimates", estimates, study=study.name, span="period", step="period")


def trace_period(settlement: Settlement, days_before: int = 0) -> list[tuple[date, str]]:
    """What the period is made of. Sealing a day changes nothing in it, so the figure stays until a day changes."""
    history = settlement.history()
    if settlement.study.end or not history:
        return history
    return settlement.history(history[-1][0] - timedelta(OPEN_PERIOD_DAYS - 1 + days_before))


def load_opinions(days: list[PublishedDay]) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The days' opinions, and the ranks of their posts and accounts."""
    opinions = pd.concat([day.frame("opinions") for day in days], ignore_index=True)
    return opinions, _sum_ranks(days, "post"), _sum_ranks(days, "account")


def _sum_ranks(days: list[PublishedDay], node: str) -> pd.Series:
    """A period's rank is the sum of the daily ranks."""
    return pd.concat([load_ranks(day, node) for day in days]).groupby(level=0, sort=False).sum()
