"""The figures that ballots give: the headline, its breakdowns and variants, and what each seed adds."""

from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.opinion.seeds import list_seeds, measure_agreement
from stance_tasks.opinion.shares import ALL, break_down, tally_contest, tally_stance
from stance_tasks.opinion.votes import Ballots
from stance_tasks.study import Study

Figures = list[dict[str, Any]]


def estimate_combined(study: Study, ballots: Ballots, bases: dict[str, str]) -> pd.DataFrame:
    """Rows for `results.estimates`."""
    rows = []
    for platform, language, unit, chosen in break_down(ballots.rows):
        some = ballots.take(chosen)
        methods = {"combined": _tally_with_range(study, some, bases)}
        if platform == language == ALL:
            methods["combined/influence"] = _tally_with_range(study, some, bases, weighted=True)
            alone = some.take(~some.rows["lockstep"].to_numpy())
            methods["combined/no_lockstep"] = _tally_with_range(study, alone, bases)
        rows += [
            {"method": method, "platform": platform, "language": language, "topic": topic, "unit": unit}
            | {"basis": bases[topic], **figures}
            for method, by_topic in methods.items()
            for topic, figures in zip(study.topics, by_topic, strict=True)
        ]
    return pd.DataFrame(rows)


def describe_seeds(study: Study, ballots: Ballots, bases: dict[str, str]) -> pd.DataFrame:
    """Rows for `results.seeds`."""
    counted = _Count(study, ballots.take(next(break_down(ballots.rows)).rows))
    rows = []
    for number, seed in enumerate(list_seeds(study)):
        users = (ballots.rows["topic"] == seed.topic).to_numpy() & (ballots.seeds_used[:, number] > 0)
        row = {"topic": seed.topic, "side": seed.side, "seed": seed.text, "accounts": int(users.sum())}
        if bases[seed.topic] != "tone":
            figures = counted.without(number)[list(study.topics).index(seed.topic)]
            row["without"] = figures["share" if study.is_contest else "favor"]
            row["agreement"] = measure_agreement(seed, ballots.sides_without[users, number])
        rows.append(row)
    return pd.DataFrame(rows)


class _Count:
    def __init__(self, study: Study, ballots: Ballots, weighted: bool = False) -> None:
        self._study, self._ballots = study, ballots
        weights = ballots.rows["influence"].to_numpy() if weighted else np.ones(len(ballots.rows))
        self.of_topics = [np.flatnonzero(ballots.rows["topic"] == topic) for topic in study.topics]
        self._weights = [weights[rows] for rows in self.of_topics]
        self._first = np.flatnonzero(ballots.is_first)
        self._first_weights = weights[self._first]

    def tally(self, sides: np.ndarray, choices: np.ndarray) -> Figures:
        minimum = self._study.min_accounts
        figures = [
            tally_stance(sides[rows], weights, minimum)
            for rows, weights in zip(self.of_topics, self._weights, strict=True)
        ]
        if not self._study.is_contest:
            return figures
        shares = tally_contest(choices[self._first], self._first_weights, len(figures), minimum)
        return [stance | share for stance, share in zip(figures, shares, strict=True)]

    def without(self, seed: int) -> Figures:
        """A topic on which nobody has a side without the seed gets no figure."""
        sides = self._ballots.sides_without[:, seed]
        tallied = zip(self.tally(sides, self._ballots.choices_without[:, seed]), self.of_topics, strict=True)
        return [figures if sides[rows].any() else figures | {"favor": np.nan} for figures, rows in tallied]


def _tally_with_range(study: Study, ballots: Ballots, bases: dict[str, str], weighted: bool = False) -> Figures:
    count, seeds = _Count(study, ballots, weighted), list_seeds(study)
    tallied = count.tally(ballots.rows["side"].to_numpy(), ballots.rows["choice"].to_numpy())
    variants = [count.without(number) for number in range(len(seeds))]
    for number, (topic, figures) in enumerate(zip(study.topics, tallied, strict=True)):
        figures["posts"] = ballots.rows["posts"].to_numpy()[count.of_topics[number]].sum()
        own = [it[number] for it, seed in zip(variants, seeds, strict=True) if study.is_contest or seed.topic == topic]
        for name, prefix in (("favor", ""), ("share", "share_")):
            values = [it[name] for it in own if not np.isnan(it.get(name, np.nan))]
            if values and bases[topic] != "tone":
                values.append(figures[name])
                figures |= {f"{prefix}seed_low": np.nanmin(values), f"{prefix}seed_high": np.nanmax(values)}
    return tallied
