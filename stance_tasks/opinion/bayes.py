"""Naive Bayes on accounts' words, which judges each account without its own."""

import numpy as np
import pandas as pd
from scipy import sparse

from stance_tasks.opinion.odds import log_ratio
from stance_tasks.opinion.terms import COLUMNS, FIRST_PAIR

MIN_TEACHERS = 20
MAX_TEACHERS = 25_000
# Words are far from independent, so their sum is divided by the root of their number plus this.
SHORT_TEXT = 4
_PAIR_WEIGHT = 0.5
_SMOOTHING = 1.5


class Bayes:
    """Per voter, `length` is what its sum is divided by, and `weight` how much it teaches: 0 if it has no words."""

    def __init__(self, wrote: sparse.csr_array, terms: sparse.csr_array, copies: np.ndarray) -> None:
        """`wrote` is voters × posts and `terms` posts × terms. Posts with the same words share a key in `copies`."""
        self._terms = _list_shared_terms(wrote, terms)
        size = self._terms.sum(axis=1)
        self.length = np.sqrt(size + SHORT_TEXT)
        # A text teaches once, however many accounts paste it.
        codes, _ = pd.factorize(copies)
        novelty = np.where(copies == 0, 1, 1 / np.maximum(np.bincount(codes, wrote.sum(axis=0)), 1)[codes])
        self.weight = (wrote @ novelty) / np.maximum(wrote.sum(axis=1), 1) * (size > 0)

    def score(self, leanings: np.ndarray) -> np.ndarray:
        """How much each voter writes like the others with positive `leanings`, rather than negative."""
        votes = leanings * self.weight
        teachers = np.concatenate([thin_out(np.flatnonzero(sign * votes > 0)) for sign in (1, -1)])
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
        return sums / self.length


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


def thin_out(rows: np.ndarray) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), MAX_TEACHERS)).astype(int)]
