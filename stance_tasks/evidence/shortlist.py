"""Bounds a day's posts before they are read closely, without losing the rare side."""

from collections.abc import Iterable

import numpy as np

from stance_tasks.text.matching import fold
from stance_tasks.text.tokens import Tokens

_IGNORED = frozenset(["rt", "via", ".", ",", "!", '"'])


def find_originals(tokens: Tokens, times: np.ndarray) -> np.ndarray:
    """For each post, the earliest with the same words, whatever its links and handles. −1 if it has no words."""
    words = tokens.flat_map(lambda token: () if token[0] == "@" or token in _IGNORED else (fold(token),))
    texts = words.number_copies()
    by_time = np.argsort(times, kind="stable")
    _, firsts = np.unique(texts[by_time], return_index=True)
    return np.where(words.lengths > 0, by_time[firsts][texts], -1)


def interleave(merits: Iterable[np.ndarray], size: int, limit: int) -> np.ndarray:
    """The positions of at most `limit` posts: the best by each merit, then the second best by each, and so on.

    A post whose merit is not above 0 is not in that merit's queue. Ties, and a last queue of all posts, go by lot.
    """
    lots = np.random.default_rng(0).permutation(size)
    turns = np.arange(size)
    for merit in merits:
        drawn = merit[lots].astype(float)
        queue = np.flatnonzero(drawn > 0)
        queue = queue[np.argsort(-drawn[queue], kind="stable")]
        turns[queue] = np.minimum(turns[queue], np.arange(len(queue)))
    return lots[np.argsort(turns, kind="stable")[:limit]]
