"""Spreads what is known of some accounts over the repost graph, by belief propagation."""

import numpy as np

from stance_tasks.opinion.odds import MIN_RECALL, SURE, lean, log_ratio

ROUNDS = 12
_SETTLED = 0.01
_SMOOTHING = 1.0
# An author's own side counts as this many of its reposters'.
_AUTHOR = 3.0
# An account that one side reposts less than this much (in log-odds) more than the other is common ground.
_COMMON_GROUND = 0.5
_STRONGEST = 3.0
# An account's reposts are far from independent, so it gets a multiple of their mean and not their sum.
_GAIN = 3.0
_ENOUGH_TO_TEST = 30


class RepostGraph:
    """Each reposted author has an audience: the accounts that reposted it, however often, and itself."""

    def __init__(self, reposters: np.ndarray, authors: np.ndarray, voters: int) -> None:
        others = reposters != authors
        authors, reposted = np.unique(authors[others], return_inverse=True)
        edges = np.unique(np.r_[reposters[others], authors] * len(authors) + np.r_[reposted, : len(authors)])
        self._member, self._audience = np.divmod(edges, max(len(authors), 1))
        self._weight = np.where(self._member == authors[self._audience], _AUTHOR, 1).astype(np.float32)
        self._gain = (_GAIN / np.bincount(self._member)[self._member]).astype(np.float32)
        self._voters = voters

    def spread(self, known: np.ndarray) -> np.ndarray:
        """What each voter's audiences say of it, given the `known` evidence of all the others."""
        own = known.astype(np.float32)[self._member]
        messages, total = np.zeros(len(own), np.float32), np.zeros(self._voters, np.float32)
        # Where many accounts show a side, an audience that shows none is neutral. Where few do, it is only unknown.
        silence = float(np.abs(lean(own)).sum()) / max(len(own), 1)
        for _ in range(ROUNDS):
            # What an audience told a member is not told back to it, or any crowd would talk itself into a side.
            messages = self._consult(lean(own + total[self._member] - messages), silence)
            previous, total = total, np.bincount(self._member, messages, self._voters).astype(np.float32)
            if np.abs(lean(total) - lean(previous)).sum() <= _SETTLED * np.abs(lean(total)).sum():
                break
        return total

    def follows_sides(self, known: np.ndarray) -> bool:
        """False if the accounts whose side is known repost across the sides about as much as within them."""
        heard = np.bincount(self._member, self._consult(lean(known[self._member]), 0), self._voters)
        tested = (np.abs(known) >= SURE) & (heard != 0)
        sides = [np.sign(heard[tested & (sign * known > 0)]) == sign for sign in (1, -1)]
        return min(map(len, sides)) < _ENOUGH_TO_TEST or bool(np.mean([side.mean() for side in sides]) >= MIN_RECALL)

    def _consult(self, leanings: np.ndarray, silence: float) -> np.ndarray:
        """For each edge, the evidence that the rest of the audience gives."""
        favor, against = (np.maximum(sign * leanings, 0) * self._weight for sign in (1, -1))
        favor_part = float((favor.sum() + 1) / (favor.sum() + against.sum() + 2))
        favor, against, silent = (
            np.maximum(np.bincount(self._audience, own).astype(np.float32)[self._audience] - own, 0)
            for own in (favor, against, self._weight - favor - against)
        )
        ratio = log_ratio(favor, against, favor_part, _SMOOTHING + silence * silent)
        return self._gain * np.sign(ratio) * np.clip(np.abs(ratio) - _COMMON_GROUND, 0, _STRONGEST)
