"""Influence where a platform says how often a post was shared, and not by whom."""

import numpy as np
import pandas as pd

from stance_tasks.study.influence import Weights

COUNTS = ["shares", "comments", "likes"]
LIKING = 0.1


def find_counted_platforms(posts: pd.DataFrame, reposts: pd.DataFrame) -> list[str]:
    """The platforms that gave counts and no reposts. Where reposts are known, the counts would say it twice."""
    with_counts = posts.loc[posts[COUNTS].notna().any(axis=1), "platform"]
    return sorted(set(with_counts.unique()) - set(reposts["platform"].unique()))


def weigh_counts(posts: pd.DataFrame, weights: Weights) -> pd.Series:
    """Each post's log(1 + Σ weight × count). A share weighs as a repost, and a comment as a quote.

    Counts are a whole platform's totals and the graph is one day's sample, which they would dwarf without the log.
    """
    counts = posts[COUNTS].to_numpy(float, na_value=0.0).clip(0)
    return pd.Series(np.log1p(counts @ np.array([weights.sharing, weights.retweeting, LIKING])), posts["post"])
