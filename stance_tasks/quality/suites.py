"""What must hold after collecting, after scoring and after aggregating, and from day to day."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from stance_tasks.quality.validation import Check

# Fractions of fewer posts than this say nothing, so a quiet day trips no check.
ENOUGH_POSTS = 30
_FEW_BAD_RECORDS = 10
_RECENT_DAYS = 7


def collected_suite(records: pd.DataFrame, start: datetime, end: datetime, counts: dict[str, int]) -> list[Check]:
    """`records` are the day's own, after duplicates were dropped."""
    unaccounted = counts["unaccounted"] + abs(counts["stored"] - len(records) - counts["duplicates"])
    bad = counts["quarantined"]
    bad_fraction = bad / (bad + counts["stored"]) if bad > _FEW_BAD_RECORDS else 0.0
    seconds, day_length = (records["time"] - start).dt.total_seconds(), end - start - timedelta.resolution
    return [
        Check("counts_reconcile", "read = kept + duplicate + quarantined + skipped", unaccounted, high=0),
        Check("ids_unique", "no id occurs twice", records["post"], unique=True),
        Check("posts_in_day", "every record's time is in the day", seconds, 0, day_length.total_seconds()),
        Check("few_quarantined", "at most 10 records, or 5%, are unreadable", bad_fraction, high=0.05),
        Check("none_quarantined", "no record is unreadable", bad, high=0, blocking=False),
    ]


def scored_suite(
    posts: pd.DataFrame, topics: pd.DataFrame, scores: pd.DataFrame, languages: tuple[str, ...], contest: bool
) -> list[Check]:
    """`posts` has `context`, `time` and `language`; `topics` and `scores` have a row for each of them."""
    lost = max(abs(len(posts) - len(frame)) for frame in (topics, scores))
    reconciled = Check("counts_reconcile", "every post has its topics and its score", lost, high=0)
    if lost:
        return [reconciled]
    own = ~posts["context"]
    foreign = ~posts.loc[own, "language"].isin(languages)
    foreign_fraction = foreign.mean() if len(foreign) >= ENOUGH_POSTS else 0.0
    unscored = int((scores.loc[own, "sentiment"].isna() & ~foreign).sum())
    total = scores[["negative", "neutral", "positive"]].sum(axis=1)[scores["sentiment"].notna()]
    overlap = _overlap_of_hours(posts.loc[own, "time"], topics[own]) if contest else 1.0
    return [
        reconciled,
        Check("probabilities_sum_to_1", "each post's probabilities sum to 1", total.astype(float), 0.999, 1.001),
        Check(
            "right_language", "at most 90% of the posts are outside the study's languages", foreign_fraction, high=0.9
        ),
        Check(
            "mostly_right_language",
            "at most 25% of the posts are outside the study's languages",
            foreign_fraction,
            high=0.25,
            blocking=False,
        ),
        Check(
            "model_for_language",
            "each of the study's languages has a sentiment model",
            unscored,
            high=0,
            blocking=False,
        ),
        Check(
            "topics_same_hours",
            "rival topics share at least 60% of the hours they span",
            overlap,
            low=0.6,
            blocking=False,
        ),
    ]


def _overlap_of_hours(times: pd.Series, topics: pd.DataFrame) -> float:
    """The time in which all the busy topics have posts, over the time in which any has."""
    busy = [times[named] for _, named in topics.items() if named.sum() >= ENOUGH_POSTS]
    firsts, lasts = [of_topic.min() for of_topic in busy], [of_topic.max() for of_topic in busy]
    if len(busy) < 2 or max(lasts) == min(firsts):
        return 1.0
    return max((min(lasts) - max(firsts)) / (max(lasts) - min(firsts)), 0.0)


def shares_suite(estimates: pd.DataFrame) -> list[Check]:
    figures = estimates.reindex(columns=["method", "platform", "language", "share", "favor", "against", "neutral"])
    contests = figures.dropna(subset="share").groupby(["method", "platform", "language"])["share"].sum()
    stances = figures.dropna(subset="favor")[["favor", "against", "neutral"]].sum(axis=1)
    totals = pd.Series(np.concatenate([contests, stances]), dtype=float)
    return [Check("shares_sum_to_1", "shares, and favor + against + neutral, sum to 1", totals, 1 - 1e-6, 1 + 1e-6)]


def ranked_suite(last_change: float, tolerance: float) -> list[Check]:
    change = np.nan_to_num(last_change, nan=np.inf)
    return [Check("ranks_converged", f"the last round changed no rank by over {tolerance}", change, high=tolerance)]


def trend_suite(days: pd.DataFrame) -> list[Check]:
    """`days` is indexed by day, in order, with `records`, `unknown_words` and the model's `usual_unknown_words`."""
    earlier = days.shift().rolling(_RECENT_DAYS, min_periods=3).median()
    busy = np.maximum(days["records"], earlier["records"]) >= 4 * ENOUGH_POSTS
    volume = (days["records"] / earlier["records"].clip(lower=1)).where(busy)
    jump = days["unknown_words"] - earlier["unknown_words"].fillna(days["usual_unknown_words"])
    return [
        Check("usual_volume", "volume is within 4 times that of recent days", volume, 0.25, 4, blocking=False),
        Check("known_words", "unknown words are at most 10 points above recent days'", jump, high=0.1, blocking=False),
    ]
