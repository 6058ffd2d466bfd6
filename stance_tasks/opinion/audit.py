"""Corrects the model's shares with the labels of a random sample: prediction-powered inference, stratified.

The model sorts all voters into strata. The labels say how each stratum really answers. What is uncertain is only the
answers of the unlabelled voters, so the interval narrows to nothing as the sample nears a census.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

_DRAWS = 4000
# The prior's weight in each stratum, in voters. It keeps a stratum without a wrong label from looking certain.
_PRIOR = 0.6


class Interval(NamedTuple):
    """An estimate and its 95% bounds."""

    value: float
    low: float
    high: float


class Corrected(NamedTuple):
    """Each answer's part of all voters and, but for the last (unclear), of the decided voters."""

    fractions: list[Interval]
    shares: list[Interval]


def stratify(guesses: np.ndarray, strengths: np.ndarray, answers: int) -> np.ndarray:
    """Two strata for each guessed answer, of the weaker and the stronger half. A guess of −1 is stratum 0."""
    strata = np.zeros(len(guesses), int)
    for answer in range(answers):
        if (guessed := guesses == answer).any():
            strata[guessed] = 1 + 2 * answer + (strengths[guessed] > np.median(strengths[guessed]))
    return strata


def correct_shares(sizes: np.ndarray, strata: np.ndarray, labels: np.ndarray, answers: int) -> Corrected:
    """`sizes` counts all voters by stratum. `strata` and `labels` are the sample's, and the last answer is unclear.

    Each stratum's unlabelled voters are drawn from their Dirichlet-multinomial posterior, with a fixed seed.
    """
    random = np.random.default_rng(0)
    counts = np.bincount(strata * answers + labels, minlength=len(sizes) * answers).reshape(-1, answers)
    totals = np.tile(counts.sum(axis=0), (_DRAWS, 1))
    expected = counts.sum(axis=0).astype(float)
    for seen, unseen in zip(counts, sizes - counts.sum(axis=1), strict=True):
        if unseen:
            posterior = seen + _PRIOR / answers
            totals += random.multinomial(unseen, random.dirichlet(posterior, _DRAWS))
            expected += unseen * posterior / posterior.sum()
    return Corrected(_divide(expected, totals), _divide(expected[:-1], totals[:, :-1]))


def _divide(expected: np.ndarray, draws: np.ndarray) -> list[Interval]:
    parts = draws / np.maximum(draws.sum(axis=1, keepdims=True), 1)
    values = expected / expected.sum() if expected.sum() else np.full(len(expected), np.nan)
    lows, highs = np.quantile(parts, [0.025, 0.975], axis=0)
    return [
        Interval(*map(float, it))
        for it in zip(values, np.minimum(lows, values), np.maximum(highs, values), strict=True)
    ]


def count_labels_needed(width: float, labels: int, voters: int, wanted: float) -> int:
    """How many more labels bring an interval to the `wanted` width. Its square goes with 1/labels − 1/voters."""
    if width <= wanted:
        return 0
    return ceil(1 / ((wanted / width) ** 2 * (1 / labels - 1 / voters) + 1 / voters)) - labels


def measure_agreement(first: list[str], second: list[str]) -> tuple[float, float | None]:
    """The fraction of equal labels, and Cohen's kappa unless both gave one answer throughout."""
    from sklearn.metrics import cohen_kappa_score

    kappa = float(cohen_kappa_score(first, second)) if len({*first, *second}) > 1 else None
    return float(np.mean(np.array(first) == np.array(second))), kappa
