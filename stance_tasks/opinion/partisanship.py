"""Tells the accounts that voice a view from those that only report, or whose view is of something else."""

import numpy as np
from scipy import sparse

from stance_tasks.opinion.bayes import MIN_TEACHERS, Bayes

# Text counts for less the further it is below a quantile of the seeds' users: in sounding opinionated or, where no
# sentiment model can tell, in sounding like them.
_RETICENT, _UNFAMILIAR = 0.75, 0.2
# Accounts whose posts are less or more likely than this to have a tone teach what reports and opinions sound like.
_REPORTING, _OPINIONATED = 0.4, 0.7
# A way of writing costs nothing unless it is this many times as common among outsiders as among the sides.
_ALIKE = 1.5


def rate_opinions(bayes: Bayes, wrote: sparse.csr_array, subjective: np.ndarray) -> np.ndarray | None:
    """How much each voter writes like those whose posts have a tone. None without a sentiment model."""
    counts = wrote @ ~np.isnan(subjective)
    mean = wrote @ np.nan_to_num(subjective) / np.maximum(counts, 1)
    teachers = [(counts > 0) & (bayes.weight > 0) & kind for kind in (mean > _OPINIONATED, mean < _REPORTING)]
    if min(map(np.sum, teachers)) < 2 * MIN_TEACHERS:
        return None
    return bayes.score(teachers[0] * 1.0 - teachers[1])


def rate_partisanship(bayes: Bayes, opinions: np.ndarray | None, sides: np.ndarray, written: np.ndarray) -> np.ndarray:
    """From 0 for a voter who sounds like none of those that declared a side, as news feeds do, to 1.

    `sides` is the sign of what each voter declared, and `written` the evidence of its words.
    """
    favor, against, others = (kind & (bayes.weight > 0) for kind in (sides > 0, sides < 0, sides == 0))
    declared = favor | against
    if min(declared.sum(), others.sum()) < 2 * MIN_TEACHERS:
        return np.ones(len(sides))
    if opinions is not None:
        return _rank(opinions, declared, _RETICENT)
    if min(favor.sum(), against.sum()) < MIN_TEACHERS:
        return np.ones(len(sides))
    # Each is held against its own side, or the side with the rarer seeds would sound like outsiders.
    likeness = _liken(bayes, declared, others)
    return np.where(written > 0, _rank(likeness, favor, _UNFAMILIAR), _rank(likeness, against, _UNFAMILIAR))


def _rank(scores: np.ndarray, among: np.ndarray, quantile: float) -> np.ndarray:
    """1 from that quantile of the scores `among` some voters, and falling to 0 below it."""
    return np.minimum(np.searchsorted(np.sort(scores[among]), scores + 1e-3) / among.sum() / quantile, 1)


def _liken(bayes: Bayes, declared: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Many of the others are partisans too, so a second round sets only the least alike against the rest."""
    likeness = bayes.score(declared * 1.0 - others)
    low, middle = np.quantile(likeness[declared | others], [0.25, 0.5])
    unlike = others & (likeness < low)
    return bayes.score((declared | (likeness > middle)) * 1.0 - unlike) if unlike.any() else likeness


def rate_belonging(bayes: Bayes, belonging: np.ndarray, sided: np.ndarray) -> np.ndarray:
    """Lowers `belonging` for the voters who write less like the `sided` ones than like those far from every side."""
    inside, outside = (kind & (bayes.weight > 0) for kind in (sided, (belonging < 0.5) & ~sided))
    if min(inside.sum(), outside.sum()) < 2 * MIN_TEACHERS:
        return belonging
    likeness = bayes.score(inside * 1.0 - outside)
    insiders_below, outsiders_below = (
        (np.searchsorted(np.sort(likeness[kind]), likeness, "right") + 0.5) / (kind.sum() + 1)
        for kind in (inside, outside)
    )
    return belonging * np.minimum(_ALIKE * insiders_below / outsiders_below, 1) ** 2
