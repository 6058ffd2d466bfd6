"""From votes to public shares. Every method ends here."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

UNDECIDED = -1
ALL = "all"
Z_95 = 1.959964


def margin(share: float, weights: np.ndarray) -> float:
    """Half the width of the 95% Wilson interval, at Kish's effective sample size."""
    n = weights.sum() ** 2 / np.square(weights).sum()
    return float(Z_95 * np.sqrt(max(share * (1 - share), 0) / n + Z_95**2 / (4 * n**2)) / (1 + Z_95**2 / n))


def _split_weight(votes: np.ndarray, weights: np.ndarray, options: int) -> np.ndarray:
    totals = np.bincount(votes, weights, options)
    return totals / totals.sum()


def tally_stance(sides: np.ndarray, weights: np.ndarray, minimum: int) -> dict[str, float]:
    """The weighted fractions of voters whose side is +1, −1 and 0 (equations 7 and 8).

    Fewer than `minimum` voters give a count and no figure.
    """
    figures = {"accounts": len(sides), "favor": np.nan, "against": np.nan, "neutral": np.nan, "margin": np.nan}
    if len(sides) >= minimum and weights.sum() > 0:
        against, neutral, favor = _split_weight(sides + 1, weights, 3)
        figures |= {"favor": favor, "against": against, "neutral": neutral, "margin": margin(favor, weights)}
    return figures


def tally_contest(choices: np.ndarray, weights: np.ndarray, topics: int, minimum: int) -> list[dict[str, float]]:
    """Each topic's weighted share of the decided voters (equations 10 and 11). A choice is a topic's number."""
    decided = choices != UNDECIDED
    counted = {"contest_accounts": len(choices), "undecided": np.nan, "share": np.nan, "share_margin": np.nan}
    if len(choices) < minimum:
        return [counted] * topics
    counted["undecided"] = 1 - decided.mean()
    weights = weights[decided]
    if weights.sum() == 0:
        return [counted] * topics
    shares = _split_weight(choices[decided], weights, topics)
    return [counted | {"share": share, "share_margin": margin(share, weights)} for share in shares]


class Breakdown(NamedTuple):
    platform: str
    language: str
    unit: str
    rows: np.ndarray


def break_down(votes: pd.DataFrame) -> Iterator[Breakdown]:
    """The whole, then each platform and each language, from the columns `platform`, `language` and `unit`.

    Posts and accounts are never pooled: where a group has both units, the accounts stand for it.
    """
    by_account = (votes["unit"] == "account").to_numpy()
    groups = [(ALL, ALL, np.ones(len(votes), bool))]
    groups += [(name, ALL, (votes["platform"] == name).to_numpy()) for name in sorted(votes["platform"].unique())]
    groups += [(ALL, name, (votes["language"] == name).to_numpy()) for name in sorted(votes["language"].unique())]
    for platform, language, rows in groups:
        if (rows & by_account).any() or not rows.any():
            yield Breakdown(platform, language, "account", rows & by_account)
        else:
            yield Breakdown(platform, language, "post", rows)
