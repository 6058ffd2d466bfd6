"""Spreads a sample over the whole day."""

from collections.abc import Sequence

import numpy as np

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def slice_by_volume(start: int, end: int, counts: Sequence[tuple[int, int, int]], slices: int) -> list[tuple[int, int]]:
    """Cut [start, end) into slices that hold equally many posts, so that an equal take from each needs no weights.

    `counts` are (from, to, posts), and all times are epoch seconds. The slices come in an order whose every
    beginning is spread evenly over them all, so a sample that is cut short still spans the day.
    """
    buckets = np.array(sorted(bucket for bucket in counts if bucket[2] > 0), float).reshape(-1, 3)
    cuts = np.empty(0)
    if len(buckets):
        passed = buckets[:, 2].cumsum()
        targets = passed[-1] * np.arange(1, slices) / slices
        at = passed.searchsorted(targets)
        first, last, posts = buckets[at].T
        cuts = last - (last - first) * (passed[at] - targets) / posts
    edges = np.unique(np.r_[start, cuts.round(), end].clip(start, end)).astype(int).tolist()
    return [(edges[n], edges[n + 1]) for n in np.argsort(np.arange(len(edges) - 1) * _GOLDEN_RATIO % 1)]
