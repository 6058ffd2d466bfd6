"""Keeps the seeds' sides out of the parts of the repost graph where no seed is used.

Belief propagation strengthens any lean, so one stray repost would hand a third party's whole following to a side.
"""

import numpy as np

from stance_tasks.opinion.odds import CERTAIN, SURE
from stance_tasks.opinion.spreading import RepostGraph

# A walk of this many steps mostly stays in its camp.
_STEPS = 12
# A voter is closed to a side if its walks meet that side this much as often as usual, and open from the second.
_FAR, _NEAR = 0.1, 0.5
# With fewer accounts of known side, most of their own camp is far from them too.
_ENOUGH_KNOWN = 30


class Camps:
    """`belonging` runs from 0, for a voter who is far from every side, to 1."""

    def __init__(self, graph: RepostGraph, known: np.ndarray) -> None:
        self._graph, self.follows_sides = graph, graph.follows_sides(known)
        two_sided = len(known) == 1
        sides = np.r_[known, -known] if two_sided else known
        # A seed account stands for its reposters.
        groups = (sides >= SURE) | ((sides[:, graph.authors] >= CERTAIN).astype(np.float32) @ graph.edges > 0)
        openness = _rate_openness(graph, groups & self.follows_sides)
        self.belonging = openness.max(axis=0)
        self._openness = (
            openness[:, None] if two_sided else np.array([openness, np.broadcast_to(self.belonging, openness.shape)])
        )

    def spread(self, evidence: np.ndarray) -> np.ndarray:
        """The evidence with the graph's added."""
        return evidence + self._graph.spread(evidence, self._openness) if self.follows_sides else evidence


def _rate_openness(graph: RepostGraph, groups: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each group and voter, by how often a random walk from the voter ends in the group."""
    openness = np.ones(groups.shape, np.float32)
    ashore, degrees = graph.on_large_island, np.maximum(graph.degrees, 1)
    for row in np.flatnonzero((groups & ashore).sum(axis=1) >= _ENOUGH_KNOWN):
        met = groups[row].astype(np.float32)
        usual = np.average(met[ashore], weights=degrees[ashore])
        for _ in range(_STEPS):
            met = (graph.edges @ met / graph.sizes.astype(np.float32)) @ graph.edges / degrees
        openness[row, ashore] = np.interp(met[ashore] / usual, (_FAR, _NEAR), (0, 1))
    return openness
