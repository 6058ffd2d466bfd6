"""Spreads what is known of some accounts over the repost graph, by belief propagation."""

import numpy as np
from scipy import sparse

from stance_tasks.opinion.odds import CERTAIN, MIN_RECALL, SURE, lean, log_ratio

ROUNDS = 12
_SETTLED = 0.01
_SMOOTHING = 1.0
# An author's own side counts as this many of its reposters'.
_AUTHOR = 4.0
# An account that one side reposts less than this much (in log-odds) more than the other is common ground. The bar is
# low for a member with one audience, which is all that is known of it, and rises as it has more than `_SEVERAL`.
_COMMON_GROUND, _SEVERAL = (0.25, 1.15), 10
# The bar is at its full height once this part of the accounts have a side. A few seeds could not get over it.
_WELL_KNOWN = 0.4
_STRONGEST = 3.0
# An account's reposts are far from independent, so it gets a multiple of their mean and not their sum.
_GAIN = 3.2
_ENOUGH_TO_TEST = 30


class RepostGraph:
    """Each reposted author has an audience: the accounts that reposted it, however often, and itself.

    An edge is one member of one audience. Edges are in the order of their audiences.
    """

    def __init__(self, reposters: np.ndarray, authors: np.ndarray, voters: int) -> None:
        others = reposters != authors
        self._authors, reposted = np.unique(authors[others], return_inverse=True)
        ends = np.r_[reposted, : len(self._authors)], np.r_[reposters[others], self._authors]
        edges = sparse.csr_array((np.ones(len(ends[0]), bool), ends), (len(self._authors), voters))
        self._member, self._starts, self._sizes = (
            edges.indices.astype(np.intp),
            edges.indptr[:-1],
            np.diff(edges.indptr),
        )
        self._weight = np.where(self._member == self._authors.repeat(self._sizes), _AUTHOR, 1).astype(np.float32)
        audiences = np.bincount(self._member).astype(np.float32)[self._member]
        self._gain = _GAIN / audiences
        self._common = np.interp(audiences / (audiences + _SEVERAL), (0, 1), _COMMON_GROUND).astype(np.float32)
        self._voters = voters

    def spread(self, known: np.ndarray) -> np.ndarray:
        """What each voter's audiences say of it, given the `known` evidence of all the others."""
        known = known.astype(np.float32)
        # Where many accounts show a side, an audience that shows none is neutral. Where few do, it is only unknown.
        shown = np.abs(lean(known))[self._member].sum() / max(len(self._member), 1)
        silence = (shown * (np.abs(known[self._authors]) < CERTAIN)).astype(np.float32).repeat(self._sizes)
        messages, total = self._settle(known, np.zeros(len(self._member), np.float32), silence)
        # One well-connected seed on the wrong side can name the camps the wrong way round. The other seeds then object.
        if lean(known) @ lean(total) < 0:
            _, mirrored = self._settle(known, -messages, silence)
            return max(total, mirrored, key=lambda heard: lean(known) @ lean(heard))
        return total

    def _settle(self, known: np.ndarray, messages: np.ndarray, silence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The messages along each edge once they stop changing, and their sum for each voter."""
        total = self._gather(messages)
        for _ in range(ROUNDS):
            # What an audience told a member is not told back to it, or any crowd would talk itself into a side.
            messages = self._consult(lean((known + total)[self._member] - messages), silence)
            previous, total = lean(total), self._gather(messages)
            if np.abs(lean(total) - previous).sum() <= _SETTLED * np.abs(previous).sum():
                break
        return messages, total

    def _gather(self, messages: np.ndarray) -> np.ndarray:
        return np.bincount(self._member, messages, self._voters).astype(np.float32)

    def follows_sides(self, known: np.ndarray) -> bool:
        """False if the accounts whose side is known repost across the sides about as much as within them."""
        heard = self._gather(self._consult(lean(known.astype(np.float32))[self._member], 0))
        tested = (np.abs(known) >= SURE) & (heard != 0)
        sides = [np.sign(heard[tested & (sign * known > 0)]) == sign for sign in (1, -1)]
        return min(map(len, sides)) < _ENOUGH_TO_TEST or bool(np.mean([side.mean() for side in sides]) >= MIN_RECALL)

    def _consult(self, leanings: np.ndarray, silence: float | np.ndarray) -> np.ndarray:
        """For each edge, the evidence that the rest of the audience gives."""
        weighted = leanings * self._weight
        favor = np.maximum(weighted, 0)
        against = favor - weighted
        favor_part = float((favor.sum() + 1) / (favor.sum() + against.sum() + 2))
        favor, against, silent = (
            np.add.reduceat(own, self._starts).repeat(self._sizes) - own
            for own in (favor, against, self._weight - favor - against)
        )
        ratio = log_ratio(favor, against, favor_part, _SMOOTHING + silence * silent)
        common = self._common * min(float(np.abs(leanings).sum()) / max(len(leanings), 1) / _WELL_KNOWN, 1)
        return self._gain * np.clip(ratio - np.clip(ratio, -common, common), -_STRONGEST, _STRONGEST)
