"""From each voter's evidence to its side, or to none."""

import numpy as np

from stance_tasks.opinion.odds import SURE

# Evidence decides when it is above this part of what is usual on its side, and above a floor. The floor grows with
# the root of an account's records: one that says much and barely leans has no side.
_PART_OF_USUAL, _FLOOR, _HIGHEST_FLOOR = 0.15, 0.09, 0.5
# The smaller camp's handicap is this part of the log-ratio of the camps' sizes. The whole would push shares outwards.
_HANDICAP, _LARGEST_HANDICAP, _RECOUNTS = 0.55, 0.8, 4
# No handicap gives a side on less evidence than this, and no count is taken from fewer accounts a side than this.
_SOME_EVIDENCE, _FEW = 0.05, 10


def decide(scores: np.ndarray, records: np.ndarray, in_camps: np.ndarray | None = None) -> np.ndarray:
    """+1, −1 or 0 for each voter.

    Words and graph that learn from each other draw the border as if the camps were equally large, so the smaller one
    gains the doubtful. Among the voters `in_camps`, it therefore needs more evidence and the larger one less.
    """
    sides = np.sign(scores).astype(np.int8)
    bars = np.minimum(_FLOOR * np.sqrt(records + 1), _HIGHEST_FLOOR)
    for sign in (1, -1):
        if len(usual := sign * scores[(sides == sign) & (records > 0)]):
            bars = np.where(sides == sign, np.maximum(bars, min(_PART_OF_USUAL * np.median(usual), SURE)), bars)
    decided = np.abs(scores) > bars
    if in_camps is None:
        return sides * decided
    leans, strengths, bars = sides[in_camps], np.abs(scores[in_camps]), bars[in_camps]
    for _ in range(_RECOUNTS):
        handicap = _weigh_camps(leans[decided[in_camps]])
        decided[in_camps] = strengths > np.maximum(bars - leans * handicap, _SOME_EVIDENCE)
    return sides * decided


def _weigh_camps(sides: np.ndarray) -> float:
    """The log-odds that the camps' sizes add in favor."""
    ratio = np.log(((sides > 0).sum() + _FEW) / ((sides < 0).sum() + _FEW))
    return float(np.clip(_HANDICAP * ratio, -_LARGEST_HANDICAP, _LARGEST_HANDICAP))
