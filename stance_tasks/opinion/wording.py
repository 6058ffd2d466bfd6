"""Learns how each side writes, and gives each account the evidence of its words."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from stance_tasks.opinion.bayes import MIN_TEACHERS, SHORT_TEXT, Bayes, thin_out
from stance_tasks.opinion.odds import MIN_RECALL, SURE, lean
from stance_tasks.opinion.partisanship import rate_belonging, rate_opinions, rate_partisanship

# A side with under this part of the teachers may just have rare seeds, so more recall is asked for.
_LOPSIDED, _LOPSIDED_RECALL = 0.25, 0.8
# Accounts that teach no more than this only paste, and one template must not set the border between the sides.
_PASTED = 0.25
# Past this many posts, writing more says no more: the lean of the words counts, and not their bulk.
_ENOUGH_POSTS = 5
# Added to each side's teachers of each day, so that a day with hardly any does not weigh without bound.
_FEW_A_DAY = 5
# A sparse graph is sure of nobody, so its evidence is raised, up to this many times, until this part of it can teach.
_MOST_RAISED, _TEACHING = 8, 0.45


class Wording:
    def __init__(self, wrote: sparse.csr_array, terms: sparse.csr_array, posts: pd.DataFrame) -> None:
        """`wrote` is voters × posts and `terms` posts × terms. `posts` has `copy`, `subjective` and `age` in days."""
        self._bayes = Bayes(wrote, terms, posts["copy"].to_numpy())
        self._opinions = rate_opinions(self._bayes, wrote, posts["subjective"].to_numpy(np.float32, na_value=np.nan))
        written, ages = wrote.sum(axis=1), posts["age"].to_numpy()
        self._bulk = np.sqrt(1 + written / _ENOUGH_POSTS)
        self._wrote_today = wrote @ (ages == 0) > 0
        # Voters × days: the part of its posts that each wrote on each day.
        by_day = sparse.eye_array(ages.max(initial=0) + 1, dtype=np.float32, format="csr")[ages]
        self._days = sparse.diags_array(1 / np.maximum(written, 1)) @ wrote @ by_day

    def read(self, known: np.ndarray, declared: np.ndarray, belonging: np.ndarray) -> np.ndarray | None:
        """Each voter's evidence from its words. None if words do not tell the `known` sides apart.

        `declared` marks the voters who showed a side themselves, not through the graph. `belonging` is `Camps`'s.
        """
        known = self._embolden(known, declared)
        own_words = self._bayes.weight > _PASTED
        sides = [thin_out(np.flatnonzero((sign * known >= SURE) & own_words)) for sign in (1, -1)]
        # A side that the graph gave is less sure, and counts half.
        if min((len(side) + declared[side].sum()) / 2 for side in sides) < MIN_TEACHERS:
            return None
        first = self._calibrate(self._score(known), *sides)
        needed = np.interp(min(map(len, sides)) / sum(map(len, sides)), (0, _LOPSIDED), (_LOPSIDED_RECALL, MIN_RECALL))
        if min((first[sides[0]] > 0).mean(), (first[sides[1]] < 0).mean()) < needed:
            return None
        partisan = rate_partisanship(self._bayes, self._opinions, np.sign(known) * declared, first)
        partisan *= rate_belonging(self._bayes, belonging, np.abs(known) >= SURE)
        # One round of self-training learns the words of accounts that use no seed. More rounds drift.
        second = self._calibrate(self._score(known + partisan * first), *sides)
        return partisan * (first + second) / 2 / self._bulk

    def _embolden(self, known: np.ndarray, declared: np.ndarray) -> np.ndarray:
        heard = np.abs(known[~declared & (known != 0) & (self._bayes.weight > 0)])
        if not len(heard):
            return known
        return np.where(declared, known, known * np.clip(SURE / np.quantile(heard, 1 - _TEACHING), 1, _MOST_RAISED))

    def _score(self, known: np.ndarray) -> np.ndarray:
        """Both sides teach with the same mix of days, or a day's news would pass for the busier side's words."""
        sides = np.maximum([lean(known), -lean(known)], 0).astype(np.float32)
        mixes = (sides * self._bayes.weight) @ self._days + _FEW_A_DAY
        mixes /= mixes.sum(axis=1, keepdims=True)
        common = np.sqrt(mixes.prod(axis=0))
        favor, against = sides * ((common / common.sum() / mixes) @ self._days.T)
        return self._bayes.score(favor - against)

    def _calibrate(self, scores: np.ndarray, favor: np.ndarray, against: np.ndarray) -> np.ndarray:
        """One side often writes more distinctively, so the border is put halfway between the sides' medians.

        They are those of the accounts that wrote today, if there are enough.
        """
        today = [side[self._wrote_today[side]] for side in (favor, against)]
        if min(map(len, today)) >= MIN_TEACHERS:
            favor, against = today
        border = (np.median(scores[favor]) + np.median(scores[against])) / 2
        centered = scores - border * (1 - SHORT_TEXT / self._bayes.length**2)
        return centered * _fit_slope(centered[favor], centered[against])


def _fit_slope(favor: np.ndarray, against: np.ndarray) -> float:
    """The factor that makes two sides' scores log-odds: ridge logistic regression with the sides weighing the same."""
    margins, sizes = np.r_[favor, -against].astype(float), [len(favor), len(against)]
    weights = min(sizes) / np.repeat(sizes, sizes)
    slope = 0.0
    for _ in range(12):
        miss = expit(-slope * margins)
        slope += (weights @ (miss * margins) - slope) / (weights @ (miss * (1 - miss) * margins**2) + 1)
    return max(slope, 0.0)
