"""The arithmetic that the text and the graph share. Evidence is log-odds of favor over against; 0 says nothing."""

import numpy as np

# An account this sure of its side, by other evidence, can test a signal.
SURE = 2.0
CERTAIN = 20.0
MIN_RECALL = 0.6


def lean(evidence: np.ndarray) -> np.ndarray:
    """P(favor) − P(against)."""
    return np.tanh(evidence / 2)


def log_ratio(favor: np.ndarray, against: np.ndarray, favor_part: float, smoothing: float | np.ndarray) -> np.ndarray:
    """How much likelier one side is to use a term or repost an account, from each side's count.

    `favor_part` is that side's part of all counts. The larger side gains nothing from its size, and what neither
    side uses gets 0.
    """
    return np.log((favor / favor_part + smoothing) / (against / (1 - favor_part) + smoothing))
