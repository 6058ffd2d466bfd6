"""Sets a daily series beside polls."""

import numpy as np
import pandas as pd

MIN_PAIRS = 5


def compare_by_lag(series: pd.DataFrame, polls: pd.DataFrame, max_lag: int) -> pd.DataFrame:
    """Both have `day`, `topic` and `share`. At `lag` k, each poll meets the series of k days before it.

    Gives the number of `polls` met, the mean absolute error `mae` and the `correlation` over time.
    """
    rows = []
    for lag in range(-max_lag, max_lag + 1):
        moved = series.assign(day=pd.to_datetime(series["day"]) + pd.Timedelta(days=lag))
        pairs = moved.merge(polls.assign(day=pd.to_datetime(polls["day"])), on=["day", "topic"], suffixes=("", "_poll"))
        if len(pairs):
            error = pairs["share"] - pairs["share_poll"]
            rows.append((lag, pairs["day"].nunique(), error.abs().mean(), _correlate(pairs)))
    return pd.DataFrame(rows, columns=["lag", "polls", "mae", "correlation"])


def _correlate(pairs: pd.DataFrame) -> float:
    """Rivals' levels differ, and that alone would look like a correlation, so each topic's mean is taken out."""
    shares = pairs[["share", "share_poll"]]
    ours, theirs = (shares - shares.groupby(pairs["topic"]).transform("mean")).to_numpy().T
    if pairs["day"].nunique() < MIN_PAIRS or min(ours.std(), theirs.std()) < 1e-9:
        return np.nan
    return float(np.corrcoef(ours, theirs)[0, 1])
