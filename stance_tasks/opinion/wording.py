"""Learns how each side writes, with naive Bayes on accounts' words, and judges each account without its own."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from stance_tasks.opinion.odds import MIN_RECALL, SURE, lean, log_ratio
from stance_tasks.opinion.terms import COLUMNS, FIRST_PAIR

MIN_TEACHERS = 20
MAX_TEACHERS = 25_000
# A side with under this part of the teachers may just have rare seeds, so more recall is asked for.
_LOPSIDED, _LOPSIDED_RECALL = 0.25, 0.75
_PAIR_WEIGHT = 0.5
_SMOOTHING, _FEW_A_DAY = 1.5, 5
# Words are far from independent, so their sum is divided by the root of their number plus this.
_SHORT_TEXT = 4
# Past this many posts, writing more says no more: the lean of the words counts, and not their bulk.
_ENOUGH_POSTS = 5
# Text counts for less the further it is below a quantile of the seeds' users: in sounding opinionated or, where no
# sentiment model can tell, in sounding like them.
_RETICENT, _UNFAMILIAR = 0.75, 0.2
# Accounts whose posts are less or more likely than this to have a tone teach what reports and opinions sound like.
_REPORTING, _OPINIONATED = 0.4, 0.7


class Wording:
    def __init__(self, wrote: sparse.csr_array, terms: sparse.csr_array, posts: pd.DataFrame) -> None:
        """`wrote` is voters × posts and `terms` posts × terms. `posts` has `day`, `copy` and `subjective`.

        `day` counts back from today, which is 0.
        """
        copies, written = posts["copy"].to_numpy(), wrote.sum(axis=1)
        self._terms = _list_shared_terms(wrote, terms)
        size = self._terms.sum(axis=1)
        self._length = np.sqrt(size + _SHORT_TEXT)
        # A text teaches once, however many accounts paste it.
        codes, _ = pd.factorize(copies)
        novelty = np.where(copies == 0, 1, 1 / np.maximum(np.bincount(codes, wrote.sum(axis=0)), 1)[codes])
        self._weight = (wrote @ novelty) / np.maximum(written, 1) * (size > 0)
        # Voters × days: the part of its posts that each wrote on each day.
        by_day = np.eye(posts["day"].to_numpy().max(initial=0) + 1, dtype=np.float32)[posts["day"]]
        self._days = wrote @ by_day / np.maximum(written, 1)[:, None]
        self._bulk = np.sqrt(1 + written / _ENOUGH_POSTS)
        self._opinionated = self._rate_opinions(wrote, posts["subjective"].to_numpy(np.float32, na_value=np.nan))

    def read(self, known: np.ndarray, declared: np.ndarray) -> np.ndarray | None:
        """Each voter's evidence from its words. None if words do not tell the `known` sides apart.

        `declared` marks the voters who showed a side themselves, not through the graph.
        """
        sides = [_thin_out(np.flatnonzero((sign * known >= SURE) & (self._weight > 0))) for sign in (1, -1)]
        # A side that the graph gave is less sure, and counts half.
        if min((len(side) + declared[side].sum()) / 2 for side in sides) < MIN_TEACHERS:
            return None
        first = self._calibrate(self._score(self._balance_days(lean(known))), *sides)
        needed = np.interp(min(map(len, sides)) / sum(map(len, sides)), (0, _LOPSIDED), (_LOPSIDED_RECALL, MIN_RECALL))
        if min((first[sides[0]] > 0).mean(), (first[sides[1]] < 0).mean()) < needed:
            return None
        partisan = self._rate_partisanship(declared & (self._weight > 0))
        # One round of self-training learns the words of accounts that use no seed. More rounds drift.
        second = self._calibrate(self._score(self._balance_days(lean(known + partisan * first))), *sides)
        return partisan * (first + second) / 2 / self._bulk

    def _balance_days(self, leanings: np.ndarray) -> np.ndarray:
        """Give both sides the same mix of days, or a day's news would pass for the busier side's words."""
        sides = np.maximum([leanings, -leanings], 0).astype(np.float32)
        mixes = (sides * self._weight) @ self._days + _FEW_A_DAY
        mixes /= mixes.sum(axis=1, keepdims=True)
        common = np.sqrt(mixes.prod(axis=0))
        favor, against = sides * ((common / common.sum() / mixes) @ self._days.T)
        return favor - against

    def _calibrate(self, scores: np.ndarray, favor: np.ndarray, against: np.ndarray) -> np.ndarray:
        """One side often writes more distinctively, so the border is put halfway between the sides' medians.

        They are those of the accounts that wrote today, if there are enough.
        """
        today = [side[self._days[side, 0] > 0] for side in (favor, against)]
        if min(map(len, today)) >= MIN_TEACHERS:
            favor, against = today
        border = (np.median(scores[favor]) + np.median(scores[against])) / 2
        centered = scores - border * (1 - _SHORT_TEXT / self._length**2)
        return centered * _fit_slope(centered[favor], centered[against])

    def _rate_opinions(self, wrote: sparse.csr_array, subjective: np.ndarray) -> np.ndarray | None:
        """How much each voter writes like those whose posts have a tone. None without a sentiment model."""
        scored = ~np.isnan(subjective)
        counts = wrote @ scored
        mean = wrote @ np.nan_to_num(subjective) / np.maximum(counts, 1)
        teachers = [(counts > 0) & (self._weight > 0) & kind for kind in (mean > _OPINIONATED, mean < _REPORTING)]
        if min(map(np.sum, teachers)) < 2 * MIN_TEACHERS:
            return None
        return self._score(teachers[0] * 1.0 - teachers[1])

    def _rate_partisanship(self, declared: np.ndarray) -> np.ndarray:
        """From 0 for a voter who sounds like none of those that declared a side, as news feeds do, to 1."""
        others = ~declared & (self._weight > 0)
        if min(declared.sum(), others.sum()) < 2 * MIN_TEACHERS:
            return np.ones(len(declared))
        likeness, quantile = self._opinionated, _RETICENT
        if likeness is None:
            likeness, quantile = self._liken(declared, others), _UNFAMILIAR
        ranks = np.searchsorted(np.sort(likeness[declared]), likeness + 1e-3) / declared.sum()
        return np.minimum(ranks / quantile, 1)

    def _liken(self, declared: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Many of the others are partisans too, so a second round sets only the least alike against the rest."""
        likeness = self._score(declared * 1.0 - others)
        low, middle = np.quantile(likeness[declared | others], [0.25, 0.5])
        unlike = others & (likeness < low)
        return self._score((declared | (likeness > middle)) * 1.0 - unlike) if unlike.any() else likeness

    def _score(self, leanings: np.ndarray) -> np.ndarray:
        votes = leanings * self._weight
        teachers = np.concatenate([_thin_out(np.flatnonzero(sign * votes > 0)) for sign in (1, -1)])
        taught = self._terms[teachers]
        sides = np.maximum([votes[teachers], -votes[teachers]], 0).astype(np.float32)
        counts = [of_side @ taught for of_side in sides]
        favor_part = float(counts[0].sum() / (counts[0].sum() + counts[1].sum()))
        sums = self._terms @ log_ratio(counts[0], counts[1], favor_part, _SMOOTHING)
        favor, against = (
            np.maximum(count[taught.indices] - of_side.repeat(np.diff(taught.indptr)) * taught.data, 0)
            for count, of_side in zip(counts, sides, strict=True)
        )
        taught.data *= log_ratio(favor, against, favor_part, _SMOOTHING)
        sums[teachers] = taught.sum(axis=1)
        return sums / self._length


def _list_shared_terms(wrote: sparse.csr_array, terms: sparse.csr_array) -> sparse.csr_array:
    """Voters × the terms that several of them use. The other terms share the first column, and weigh nothing."""
    used = wrote.astype(bool) @ terms
    users = np.zeros(COLUMNS, np.int32)
    np.add.at(users, used.indices, np.int32(1))
    shared = np.flatnonzero(users > 1)
    columns = np.zeros(COLUMNS, np.int32)
    columns[shared] = np.arange(1, len(shared) + 1)
    indices = columns[used.indices]
    weights = np.r_[0, np.where(shared < FIRST_PAIR, 1, _PAIR_WEIGHT)].astype(np.float32)
    return sparse.csr_array((weights[indices], indices, used.indptr), (used.shape[0], len(weights)))


def _thin_out(rows: np.ndarray) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MAX_TEACHERS)).astype(int)]


def _fit_slope(favor: np.ndarray, against: np.ndarray) -> float:
    """The factor that makes two sides' scores log-odds: ridge logistic regression with the sides weighing the same."""
    margins, sizes = np.r_[favor, -against].astype(float), [len(favor), len(against)]
    weights = min(sizes) / np.repeat(sizes, sizes)
    slope = 0.0
    for _ in range(12):
        miss = expit(-slope * margins)
        slope += (weights @ (miss * margins) - slope) / (weights @ (miss * (1 - miss) * margins**2) + 1)
    return max(slope, 0.0)
