"""The first paper's rules for an account's opinion. Arrays have a row per account and a column per topic."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from stance_tasks.opinion.shares import UNDECIDED

# Sums of the same weights in another order differ in their last digits, and are still a tie.
_TIE = 1e-9


class Volumes(NamedTuple):
    """The summed influence of an account's posts on a topic, by their sentiment."""

    negative: np.ndarray
    neutral: np.ndarray
    positive: np.ndarray


def side(volumes: Volumes) -> np.ndarray:
    """Equation 6: the sign of Σ influence × sentiment."""
    influence = volumes.positive - volumes.negative
    return np.where(np.abs(influence) > _TIE, np.sign(influence), 0).astype(np.int64)


def sent(volumes: Volumes) -> np.ndarray:
    """Equation 9."""
    return np.log((1 + volumes.positive) / (1 + volumes.negative))


def sov(volumes: Volumes) -> np.ndarray:
    """Equation 13."""
    volume = volumes.negative + volumes.neutral + volumes.positive
    return np.log((1 + volume) / (1 + volume.sum(axis=1, keepdims=True)))


def sov_positive(volumes: Volumes) -> np.ndarray:
    """Equation 14."""
    return _fraction_of_row(volumes.positive)


def sov_negative(volumes: Volumes) -> np.ndarray:
    """Equation 15."""
    return _fraction_of_row(volumes.negative)


def _fraction_of_row(volume: np.ndarray) -> np.ndarray:
    total = volume.sum(axis=1, keepdims=True)
    return volume / np.where(total > 0, total, 1)


def choose(*scores: np.ndarray) -> np.ndarray:
    """Each account's best topic. A later score chooses among the topics still tied; a last tie is undecided."""
    running = np.ones(scores[0].shape, bool)
    for score in scores:
        score = np.where(running, score, -np.inf)
        running = score >= score.max(axis=1, keepdims=True) - _TIE
    return np.where(running.sum(axis=1) == 1, running.argmax(axis=1), UNDECIDED)


CONTEST_RULES: dict[str, Callable[[Volumes], np.ndarray]] = {
    "sent": lambda volumes: choose(sent(volumes)),
    "sov": lambda volumes: choose(sov(volumes)),
    "sovp": lambda volumes: choose(sov_positive(volumes)),
    "sovn": lambda volumes: choose(-sov_negative(volumes)),
    "sent_sov": lambda volumes: choose(sent(volumes), sov(volumes)),
}
