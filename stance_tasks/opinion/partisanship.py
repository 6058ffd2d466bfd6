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


def rate_partisanship(bayes: Bayes, opinions: np.ndarray | None, declared: np.ndarray) -> np.ndarray:
    """From 0 for a voter who sounds like none of those that declared a side, as news feeds do, to 1."""
    declared, others = (kind & (bayes.weight > 0) for kind in (declared, ~declared))
    if min(declared.sum(), others.sum()) < 2 * MIN_TEACHERS:
        return np.ones(len(declared))
    likeness, quantile = (_liken(bayes, declared, others), _UNFAMILIAR) if opinions is None else (opinions, _RETICENT)
    ranks = np.searchsorted(np.sort(likeness[declared]), likeness + 1e-3) / declared.sum()
    return np.minimum(ranks / quantile, 1)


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
