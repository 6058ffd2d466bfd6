"""Spreads what is known of some accounts over the repost graph, by belief propagation.

Evidence has a row per topic and a column per voter. One topic is a question with two sides; several are rivals.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from stance_tasks.opinion.odds import CERTAIN, MIN_RECALL, SURE, lean, log_ratio

ROUNDS = 12
_SETTLED = 0.01
# Rivals that take whole steps snatch audiences from each other for ever.
_RIVALS_STEP = 0.5
# A rival's camp is weighed as if it had at least this part of the accounts. Otherwise a tiny one's few seed users
# count like another's thousands, and take over whichever community they are in.
_SMALLEST_CAMP = 0.04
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
_GAIN = 3.0
_ENOUGH_TO_TEST = 30
# A connected part of the graph with fewer audiences is too small to show anything by having no seeds.
_LARGE_ISLAND = 10


class RepostGraph:
    """Each reposted author has an audience: the accounts that reposted it, however often, and itself.

    An edge is one member of one audience. Edges are in the order of their audiences. `edges` is `authors` ×
    voters, with `sizes` members in each audience and `degrees` audiences for each voter.
    """

    def __init__(self, reposters: np.ndarray, authors: np.ndarray, voters: int) -> None:
        others = reposters != authors
        self.authors, reposted = np.unique(authors[others], return_inverse=True)
        ends = np.r_[reposted, : len(self.authors)], np.r_[reposters[others], self.authors]
        edges = sparse.csr_array((np.ones(len(ends[0]), bool), ends), (len(self.authors), voters))
        self.edges, self.sizes = edges.astype(np.float32), np.diff(edges.indptr)
        self._member, self._starts = edges.indices.astype(np.intp), edges.indptr[:-1]
        self._weight = np.where(self._member == self.authors.repeat(self.sizes), _AUTHOR, 1).astype(np.float32)
        self.degrees = self.edges.sum(axis=0)
        audiences = self.degrees[self._member]
        self._gain = _GAIN / audiences
        self._common = np.interp(audiences / (audiences + _SEVERAL), (0, 1), _COMMON_GROUND).astype(np.float32)
        self._voters = voters

    @cached_property
    def on_large_island(self) -> np.ndarray:
        links = self._member, self.authors.repeat(self.sizes)
        graph = sparse.coo_array((np.ones(len(self._member), bool), links), (self._voters, self._voters))
        count, islands = connected_components(graph, directed=False)
        return (np.bincount(islands[self.authors], minlength=count) >= _LARGE_ISLAND)[islands]

    def spread(self, known: np.ndarray, openness: np.ndarray) -> np.ndarray:
        """What each voter's audiences say of it, given the `known` evidence of all the others.

        `openness` is the part of that which a voter takes in: first of what speaks for each topic, then against it.
        """
        known = known.astype(np.float32)
        # Where many accounts show a side, an audience that shows none is neutral. Where few do, it is only unknown.
        shown = np.abs(lean(known)).max(axis=0) @ self.degrees / max(len(self._member), 1)
        silence = (np.float32(shown) * (np.abs(known[:, self.authors]) < CERTAIN)).repeat(self.sizes, axis=1)
        openness = openness.astype(np.float32).take(self._member, axis=-1)
        messages, total = self._settle(known, np.zeros_like(silence), silence, openness)
        # One well-connected seed on the wrong side can name the camps the wrong way round. The other seeds then object.
        if len(known) == 1 and np.vdot(lean(known), lean(total)) < 0:
            _, mirrored = self._settle(known, -messages, silence, openness)
            return max(total, mirrored, key=lambda heard: np.vdot(lean(known), lean(heard)))
        return total

    def _settle(
        self, known: np.ndarray, messages: np.ndarray, silence: np.ndarray, openness: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The messages along each edge once they stop changing, and their sum for each voter."""
        total = np.array([self._gather(row) for row in messages])
        step, smallest = (1.0, 0.0) if len(known) == 1 else (_RIVALS_STEP, _SMALLEST_CAMP)
        for _ in range(int(ROUNDS / step)):
            # What an audience told a member is not told back to it, or any crowd would talk itself into a side.
            leanings = lean((known + total).take(self._member, axis=1) - messages)
            if len(known) > 1:
                leanings = _compete(leanings, lean(known).take(self._member, axis=1))
            news = np.array([self._consult(*row, smallest) for row in zip(leanings, silence, strict=True)])
            messages = messages + step * (news * np.where(news > 0, *openness) - messages)
            previous, total = lean(total), np.array([self._gather(row) for row in messages])
            if np.abs(lean(total) - previous).sum() <= _SETTLED * np.abs(previous).sum():
                break
        return messages, total

    def _gather(self, messages: np.ndarray) -> np.ndarray:
        return np.bincount(self._member, messages, self._voters).astype(np.float32)

    def follows_sides(self, known: np.ndarray) -> bool:
        """False if the accounts whose side is known repost across the sides about as much as within them."""
        known = known.astype(np.float32)
        heard = np.array([self._gather(self._consult(lean(row)[self._member], 0)) for row in known])
        tested = (np.abs(known) >= SURE) & (heard != 0)
        sides = [np.sign(heard[tested & (sign * known > 0)]) == sign for sign in (1, -1)]
        return min(map(len, sides)) < _ENOUGH_TO_TEST or bool(np.mean([side.mean() for side in sides]) >= MIN_RECALL)

    def _consult(self, leanings: np.ndarray, silence: float | np.ndarray, smallest: float = 0.0) -> np.ndarray:
        """For each edge, the evidence that the rest of the audience gives."""
        weighted = leanings * self._weight
        favor = np.maximum(weighted, 0)
        against = favor - weighted
        favor_part = max(float((favor.sum() + 1) / (favor.sum() + against.sum() + 2)), smallest)
        favor, against, silent = (
            np.add.reduceat(own, self._starts).repeat(self.sizes) - own
            for own in (favor, against, self._weight - favor - against)
        )
        ratio = log_ratio(favor, against, favor_part, _SMOOTHING + silence * silent)
        common = self._common * min(float(np.abs(leanings).sum()) / max(len(leanings), 1) / _WELL_KNOWN, 1)
        return self._gain * np.clip(ratio - np.clip(ratio, -common, common), -_STRONGEST, _STRONGEST)


def _compete(leanings: np.ndarray, own: np.ndarray) -> np.ndarray:
    """An account backs one rival at most, by its lead over the next, and opposes the others by as much.

    Otherwise it opposes only by its `own` evidence. If opposition could spread unbacked, it would smother every camp
    that has fewer seeds than the rest together.
    """
    backing = np.maximum(leanings - np.maximum(np.sort(leanings, axis=0)[-2], 0), 0)
    return np.where(backing > 0, backing, np.minimum(-backing.sum(axis=0), own))
