"""The paper's estimates for the whole period, with each account counted once."""

import pandas as pd

from stance_tasks.opinion.paper import estimate_paper
from stance_tasks.pipeline.settlement import PublishedDay, Settlement, select_period
from stance_tasks.pipeline.steps.rank import load_ranks


def settle_period(settlement: Settlement) -> None:
    study, days = settlement.study, select_period(settlement.study, settlement.days)
    with settlement.renewing("period", days) as stale:
        if not stale:
            return
        estimates = pd.DataFrame()
        if days:
            opinions = pd.concat([day.frame("opinions") for day in days], ignore_index=True)
            estimates = estimate_paper(study, opinions, _sum_ranks(days, "post"), _sum_ranks(days, "account"))
            estimates = estimates.assign(first_day=days[0].date, last_day=days[-1].date, days=len(days))
        settlement.db.replace("published.estimates", estimates, study=study.name, span="period", step="period")


def _sum_ranks(days: list[PublishedDay], node: str) -> pd.Series:
    """A period's rank is the sum of the daily ranks."""
    return pd.concat([load_ranks(day, node) for day in days]).groupby(level=0, sort=False).sum()
