"""The method `combined`: where each of a day's voters stands, on the evidence of a trailing window."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from stance_tasks.keys import look_up
from stance_tasks.opinion.hijacking import find_hijacked
from stance_tasks.opinion.pooling import pool
from stance_tasks.opinion.reach import NoBasisError
from stance_tasks.opinion.rules import Volumes, choose, sent
from stance_tasks.opinion.seeds import drop_mixed, list_seeds
from stance_tasks.opinion.shares import UNDECIDED
from stance_tasks.opinion.votes import pack
from stance_tasks.opinion.window import Window
from stance_tasks.study import Study

# A voter who leans to several rivals backs one only with this lead, in log-odds.
_LEAD = 1.0
_MANY_APART = 0.1


class Verdict(NamedTuple):
    """The first three have a row per voter and a column per topic of one question. A choice is such a column.

    `apart` is the part of the voters who are undecided because they are far from all seeds. `unreached` is `Pooled`'s.
    """

    scores: np.ndarray
    sides: np.ndarray
    by_graph: np.ndarray
    choices: np.ndarray
    apart: float = 0.0
    unreached: Sequence[str] = ()


@dataclass
class Answer:
    """`without` has the verdict that leaving out each seed gives, or None if the others give none."""

    basis: str
    verdict: Verdict
    without: dict[int, Verdict | None] = field(default_factory=dict)
    note: str | None = None


class Judgement(NamedTuple):
    """`votes` has the columns of `work.account_days`. The rest is by topic."""

    votes: pd.DataFrame
    bases: dict[str, str]
    notes: dict[str, str | None]


def judge_day(study: Study, window: Window, influence: pd.Series) -> Judgement:
    """`influence` is the rank of each account and post in the day's graph."""
    voters = window.describe_today().sort_index()
    names = window.voters[voters.index]
    voters = voters.assign(
        voter=names,
        influence=look_up(names, influence, influence.min()).astype(np.float32),
        lockstep=window.find_lockstep()[voters.index],
    )
    # A contest is one question. Other topics are a question each.
    questions = [list(study.topics)] if study.is_contest else [[topic] for topic in study.topics]
    votes = []
    bases: dict[str, str] = {}
    notes: dict[str, str | None] = {}
    for topics in questions:
        answer = _answer(study, window, topics)
        votes.append(_cast_votes(study, window, topics, answer, voters))
        bases |= dict.fromkeys(topics, answer.basis)
        notes |= dict.fromkeys(topics, answer.note)
    return Judgement(pd.concat(votes, ignore_index=True), bases, notes)


def _answer(study: Study, window: Window, topics: list[str]) -> Answer:
    seeds = list_seeds(study)
    basis = "labels" if any(study.topics[topic].classifier for topic in topics) else "seeds"
    kept = np.array([seed.topic in topics for seed in seeds], bool)
    if basis == "seeds" and not kept.any():
        return Answer("tone", _weigh_tone(study, window, topics))
    users = (window.voiced @ drop_mixed(study, window.seeds)).toarray() > 0
    notes = []
    while True:
        without = {number: _try_without(study, window, topics, kept, number) for number in _in_use(window, kept)}
        sides = {number: _read_sides(it, topics, seeds[number].topic) for number, it in without.items()}
        if (worst := find_hijacked(seeds, users, window.records > 0, sides)) is None:
            break
        kept[worst] = False
        notes.append(f"{seeds[worst].text} was set aside: too many of its users are on the other side")
    try:
        verdict = _weigh(study, window, topics, kept)
    except NoBasisError as reason:
        return Answer("tone", _weigh_tone(study, window, topics), note="; ".join([*notes, str(reason)]))
    if verdict.unreached:
        notes.append(f"the seeds reach hardly anyone for {' and '.join(verdict.unreached)}: see `stance seeds`")
    if verdict.apart >= _MANY_APART:
        notes.append(f"{verdict.apart:.0%} of the accounts are in communities that use no seed: see `stance seeds`")
    return Answer(basis, verdict, without, "; ".join(notes) or None)


def _read_sides(verdict: Verdict | None, topics: list[str], topic: str) -> np.ndarray | None:
    """None if the verdict says nothing of the topic."""
    return verdict.sides[:, topics.index(topic)] if verdict and topic not in verdict.unreached else None


def _in_use(window: Window, kept: np.ndarray) -> list[int]:
    posts = window.seeds.sum(axis=0)
    return [number for number in np.flatnonzero(kept).tolist() if posts[number] or len(window.seed_voters[number])]


def _try_without(study: Study, window: Window, topics: list[str], kept: np.ndarray, seed: int) -> Verdict | None:
    with suppress(NoBasisError):
        return _weigh(study, window, topics, kept & (np.arange(len(kept)) != seed))
    return None


def _weigh(study: Study, window: Window, topics: list[str], kept: np.ndarray) -> Verdict:
    # Between two rivals, being for one is being against the other.
    pooled = pool(study, window, topics[:1] if len(topics) == 2 else topics, kept)
    scores, sides, by_graph = pooled.scores.T, pooled.sides.T, pooled.by_graph.T
    if len(topics) == 2:
        scores, sides, by_graph = np.c_[scores, -scores], np.c_[sides, -sides], np.c_[by_graph, by_graph]
    backed = np.where(sides > 0, scores, -np.inf)
    close = (sides > 0) & (backed >= backed.max(axis=1, keepdims=True) - _LEAD)
    choices = np.where(close.sum(axis=1) == 1, close.argmax(axis=1), UNDECIDED)
    return Verdict(scores, sides, by_graph, choices, float(pooled.apart[window.records > 0].mean()), pooled.unreached)


def _weigh_tone(study: Study, window: Window, topics: list[str]) -> Verdict:
    """The sentiment of what each voter wrote or reposted. A contest ignores posts that name several topics."""
    named = window.topics[:, pd.Index(study.topics).get_indexer(topics)]
    named = named & (named.sum(axis=1, keepdims=True) == 1)
    sentiment = window.posts["sentiment"].to_numpy(float, na_value=np.nan)[:, None]
    volumes = Volumes(*(window.voiced @ (named & (sentiment == value)) for value in (-1, 0, 1)))
    scores = sent(volumes)
    return Verdict(scores, np.sign(scores).astype(np.int8), np.zeros(scores.shape, bool), choose(scores))


def _cast_votes(study: Study, window: Window, topics: list[str], answer: Answer, voters: pd.DataFrame) -> pd.DataFrame:
    seeds, verdict, today = list_seeds(study), answer.verdict, voters.index.to_numpy()
    on_topic = window.topics[:, pd.Index(study.topics).get_indexer(topics)]
    if answer.basis == "tone":
        on_topic = on_topic & window.posts["sentiment"].notna().to_numpy()[:, None]
    else:
        implied = np.array([[seed.topic == topic for topic in topics] for seed in seeds], bool)
        on_topic = on_topic | (window.seeds @ implied.reshape(len(seeds), len(topics)) > 0)
    # A repost that names no topic still counts, if the graph gives its account a side.
    reposters = window.find_loose_reposters()
    through_graph = reposters[:, None] & verdict.by_graph
    if study.is_contest:
        through_graph &= verdict.choices[:, None] == np.arange(len(topics))
    places, columns = np.nonzero(((window.voiced_today @ on_topic > 0) | through_graph)[today])
    rows = today[places]

    variants = [answer.without.get(number, verdict) for number in range(len(seeds))]
    sides = [it.sides[rows, columns] if it else np.zeros(len(rows), int) for it in variants]
    choices = [it.choices[rows] if it else np.full(len(rows), UNDECIDED) for it in variants]
    names = pd.array(topics, "str")
    return voters.iloc[places].assign(
        topic=names.take(columns),
        basis=answer.basis,
        score=verdict.scores[rows, columns].astype(np.float32),
        side=verdict.sides[rows, columns],
        choice=names.take(np.where(study.is_contest, verdict.choices[rows], UNDECIDED), allow_fill=True),
        posts=(window.wrote_today @ on_topic)[rows, columns].astype(np.int32),
        seeds_used=pack(
            list(((window.voiced_today @ drop_mixed(study, window.seeds))[rows].toarray() > 0).T), len(rows)
        ),
        sides_without=pack(sides, len(rows)),
        choices_without=pack(choices, len(rows)),
    )
