"""Turns the daily votes of a range of days into ballots: each voter once per topic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from stance_tasks.keys import find
from stance_tasks.opinion.seeds import list_seeds
from stance_tasks.opinion.shares import UNDECIDED
from stance_tasks.study import Study

_ZERO = ord("1")


def pack(columns: list[np.ndarray], rows: int) -> pd.api.extensions.ExtensionArray:
    """A text per row with a character per column: "0" for −1, "1" for 0, and so on."""
    if not columns:
        return pd.array([""], "str").repeat(rows)
    characters = (np.column_stack(columns).astype(np.int32, order="C") + _ZERO).view(f"U{len(columns)}")
    return pd.Series(pa.array(characters.ravel(), pa.string()), dtype="str").array


def unpack(texts: pd.Series, columns: int) -> np.ndarray:
    codes, distinct = pd.factorize(texts)
    table = np.array([[ord(character) - _ZERO for character in text] for text in distinct], np.int16)
    return table.reshape(len(distinct), columns)[codes]


@dataclass(frozen=True)
class Ballots:
    """`rows` has `voter, number` (the voter's), `unit, platform, language, topic, day` (its first), `side, score,
    choice` (a topic's number), `posts, influence, lockstep`. The matrices have a column per seed.
    """

    rows: pd.DataFrame
    seeds_used: np.ndarray
    sides_without: np.ndarray
    choices_without: np.ndarray

    @cached_property
    def is_first(self) -> np.ndarray:
        """Marks one row of each voter."""
        return ~self.rows["number"].duplicated().to_numpy()

    def take(self, chosen: np.ndarray) -> Self:
        if chosen.all():
            return self
        matrices = self.seeds_used, self.sides_without, self.choices_without
        return type(self)(self.rows[chosen], *(matrix[chosen] for matrix in matrices))

    def list_answers(self, study: Study, topic: str, both_units: bool = False) -> pd.DataFrame:
        """The voters behind a topic's headline, with `answer`: +1 for it, −1 against it or for a rival, else 0."""
        rows = self.rows[self.is_first if study.is_contest else self.rows["topic"] == topic]
        if not both_units and (self.rows["unit"] == "account").any():
            rows = rows[rows["unit"] == "account"]
        backs = np.where(rows["choice"] == list(study.topics).index(topic), 1, -1) * (rows["choice"] != UNDECIDED)
        return rows.assign(answer=backs if study.is_contest else rows["side"])


def count_once(study: Study, votes: pd.DataFrame) -> Ballots:
    """A voter stands where it last took a side. Tone decides nothing in a range that has a better basis."""
    votes = votes.sort_values("day", kind="stable")
    topics, seeds = pd.Index(study.topics), len(list_seeds(study))
    voter, names = pd.factorize(votes["voter"], sort=True)
    topic = find(votes["topic"], topics)
    cells, first, cell = np.unique(voter * len(topics) + topic, return_index=True, return_inverse=True)
    number = cells // len(topics)
    is_tone = (votes["basis"] == "tone").to_numpy()
    counts = ~is_tone | ~np.isin(topic, topic[~is_tone])

    def last_sides(sides: np.ndarray) -> np.ndarray:
        return _keep_last(sides, counts & (sides != 0), cell, len(cells), 0)

    def last_choices(choices: np.ndarray) -> np.ndarray:
        return _keep_last(choices, counts & (choices != UNDECIDED), voter, len(names), UNDECIDED)[number]

    latest = np.zeros(len(names), int)
    np.maximum.at(latest, voter, np.arange(len(votes)))
    sides = votes["side"].to_numpy(np.int8)
    rows = votes[["voter", "unit", "platform", "language"]].iloc[latest[number]].reset_index(drop=True)
    rows = rows.assign(
        number=number,
        topic=topics[cells % len(topics)],
        day=votes["day"].to_numpy()[first],
        side=last_sides(sides),
        score=_keep_last(votes["score"].to_numpy(), counts & (sides != 0), cell, len(cells), 0),
        choice=last_choices(find(votes["choice"], topics)),
        posts=np.bincount(cell, votes["posts"].to_numpy(float), len(cells)).astype(np.int64),
        influence=_sum_influence(votes, voter, len(names))[number],
        lockstep=np.bincount(voter, votes["lockstep"].to_numpy(bool), len(names))[number] > 0,
    )
    matrices = [
        np.array([keep(column) for column in unpack(votes[name], seeds).T], np.int16).reshape(seeds, len(rows)).T
        for name, keep in (
            ("seeds_used", lambda used: np.bincount(cell, used, len(cells)) > 0),
            ("sides_without", last_sides),
            ("choices_without", last_choices),
        )
    ]
    return Ballots(rows, *matrices)


def _keep_last(values: np.ndarray, counts: np.ndarray, groups: np.ndarray, size: int, blank: int) -> np.ndarray:
    last = np.full(size, -1)
    np.maximum.at(last, groups[counts], np.flatnonzero(counts))
    return np.append(values, blank).astype(values.dtype)[last]


def _sum_influence(votes: pd.DataFrame, voter: np.ndarray, voters: int) -> np.ndarray:
    """A range's rank is the sum of the daily ranks, each of which stands on all of the voter's rows of the day."""
    once = ~pd.Index(pd.factorize(votes["day"])[0] * voters + voter).duplicated()
    return np.bincount(voter[once], votes["influence"].to_numpy(float)[once], voters)
