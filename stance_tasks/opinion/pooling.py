"""Pools seeds, classifiers, wording and the repost graph into each voter's side on one question.

Evidence has a column per voter and a row per topic: one for a question with two sides, or one for each rival.
"""

from typing import NamedTuple

import numpy as np

from stance_tasks.opinion.camps import Camps
from stance_tasks.opinion.deciding import decide
from stance_tasks.opinion.odds import CERTAIN, SURE
from stance_tasks.opinion.reach import Reach, list_unused
from stance_tasks.opinion.seeds import bearing, list_seeds, point_seeds
from stance_tasks.opinion.window import Window
from stance_tasks.study import Study

# Log-odds for using only one side's seeds, and for being a seed account.
_SEED, _SEED_ACCOUNT = 2.2, 4 * CERTAIN
# Log-odds for one post that a classifier is sure of: where it stands in for the seeds, and beside them.
_STANDING_IN, _BESIDE_SEEDS = 3.0, 0.5
# A seed is also used in mockery, so it counts for this much where the account's other words can be read.
_BESIDE_WORDS = 0.5
# The words of an account with many reposts lose up to this part, unless the reposts lean this far in log-odds.
_ALOOF, _MANY_REPOSTS, _LEANS = 0.6, 5, 1.2


class Pooled(NamedTuple):
    """The evidence, its side, and whether the graph has a part in that side.

    `apart` marks the voters who are far from all seeds. `unreached` are the minor rivals whose seeds found no camp.
    """

    scores: np.ndarray
    sides: np.ndarray
    by_graph: np.ndarray
    apart: np.ndarray
    unreached: list[str]


class Lesson(NamedTuple):
    """What was `known` at the start, the `scores` that the graph makes of it, and by row what the `words` add."""

    known: np.ndarray
    camps: Camps
    scores: np.ndarray
    words: dict[int, np.ndarray | None]


def pool(study: Study, window: Window, topics: list[str], kept: np.ndarray) -> Pooled:
    """`kept` marks the seeds to use. Raises `NoBasisError` if they cannot carry a figure."""
    seeds = np.array([_weigh_seeds(study, window, point_seeds(study, topic) * kept) for topic in topics])
    readings = [_read_classifiers(study, window, topic) for topic in topics]
    classified = {row: it for row, it in enumerate(readings) if it is not None}
    reach = Reach(study, window)
    seeded = {
        row: topic
        for row, topic in enumerate(topics)
        if (not list_unused(seeds[row]) if row in classified else reach.check_use(topic, seeds[row]))
    }
    known, camps, scores, words = _learn(study, window, seeds, seeded, classified)
    evidence = known.copy()
    for row, written in words.items():
        if written is not None:
            evidence[row] = _BESIDE_WORDS * known[row] + written + _BESIDE_SEEDS * classified.get(row, 0)
    if has_words := any(written is not None for written in words.values()):
        scores = camps.spread(evidence)
    in_camps = window.repost_counts > 0 if has_words and camps.follows_sides and len(topics) == 1 else None
    sides = np.array([decide(row, window.records, in_camps) for row in scores])
    for row, written in words.items():
        if written is None:
            reach.check_spread(topics[row], known[row], sides[row])
    apart = (camps.belonging == 0) & ~sides.any(axis=0)
    return Pooled(scores, sides, sides * (scores - evidence) > 0, apart, reach.unreached)


def _learn(
    study: Study, window: Window, seeds: np.ndarray, seeded: dict[int, str], classified: dict[int, np.ndarray]
) -> Lesson:
    """Seeds that can teach each side's words do better than a classifier. It stands in for those that cannot."""
    known = seeds.copy()
    for row in classified.keys() - seeded.keys():
        known[row] += _STANDING_IN * classified[row]
    camps = Camps(window.graph, known)
    scores = camps.spread(known)
    words = {row: _weigh_words(study, window, topic, camps, known[row], scores[row]) for row, topic in seeded.items()}
    kept = {row: topic for row, topic in seeded.items() if words[row] is not None or row not in classified}
    return Lesson(known, camps, scores, words) if kept == seeded else _learn(study, window, seeds, kept, classified)


def _weigh_words(
    study: Study, window: Window, topic: str, camps: Camps, known: np.ndarray, spread: np.ndarray
) -> np.ndarray | None:
    written = window.wording.read(spread, np.abs(known) >= SURE, camps.belonging)
    if written is None:
        return None
    if camps.follows_sides:
        written *= 1 - _rate_aloofness(window, spread)
    # With three rivals, opposing one says nothing of the others, whoever else writes that way.
    aside = np.array([study.is_contest and sign == 0 for sign in point_seeds(study, topic)], np.float32)
    return np.where((window.voiced @ (window.seeds @ aside) > 0) & (known == 0), 0, written)


def _rate_aloofness(window: Window, spread: np.ndarray) -> np.ndarray:
    """An account that reposts much and leans nowhere is likely to have no side, whatever its words resemble."""
    busy = window.repost_counts / (window.repost_counts + _MANY_REPOSTS)
    return _ALOOF * busy * np.maximum(1 - np.abs(spread) / _LEANS, 0)


def _weigh_seeds(study: Study, window: Window, signs: np.ndarray) -> np.ndarray:
    """A post with seeds of both sides says nothing. A seed account's reposters get their side from the graph."""
    slogans = signs * np.array([not seed.is_account for seed in list_seeds(study)], bool)
    posts = (window.seeds @ (slogans > 0) > 0).astype(np.float32) - (window.seeds @ (slogans < 0) > 0)
    evidence = _SEED * (window.voiced @ posts) / np.maximum(window.voiced @ np.abs(posts), 1)
    for sign, voters in zip(signs, window.seed_voters, strict=True):
        evidence[voters] += sign * _SEED_ACCOUNT
    return evidence


def _read_classifiers(study: Study, window: Window, topic: str) -> np.ndarray | None:
    """Each voter's lean by its posts on the topics that have a classifier. None if none can speak for this topic."""
    readers = [(number, name) for number, (name, it) in enumerate(study.topics.items()) if it.classifier]
    if not any(bearing(study, topic, name, sign) > 0 for _, name in readers for sign in (1, -1)):
        return None
    posts = np.zeros(len(window.posts), np.float32)
    for number, name in readers:
        stances = window.stances[:, number] * window.topics[:, number]
        posts += np.abs(stances) * np.where(stances > 0, *(bearing(study, topic, name, sign) for sign in (1, -1)))
    return (window.voiced @ posts) / np.sqrt(np.maximum(window.voiced @ (posts != 0), 1))
