"""Pools seeds, classifiers, wording and the repost graph into each voter's side on one question.

Evidence has a column per voter and a row per topic: one for a question with two sides, or one for each rival.
"""

from typing import NamedTuple

import numpy as np

from stance_tasks.opinion.camps import Camps
from stance_tasks.opinion.deciding import decide
from stance_tasks.opinion.odds import CERTAIN, SURE
from stance_tasks.opinion.reach import Reach
from stance_tasks.opinion.seeds import bearing, list_seeds, point_seeds
from stance_tasks.opinion.window import Window
from stance_tasks.study import Study

# Log-odds for using only one side's seeds, for being a seed account, and for one post that a classifier is sure of.
_SEED, _SEED_ACCOUNT, _CLASSIFIER = 2.2, 4 * CERTAIN, 3.0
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


def pool(study: Study, window: Window, topics: list[str], kept: np.ndarray) -> Pooled:
    """`kept` marks the seeds to use. Raises `NoBasisError` if they cannot carry a figure."""
    known = np.array([_weigh_seeds(study, window, point_seeds(study, topic) * kept) for topic in topics])
    reach, seeded = Reach(study, window), {}
    for row, topic in enumerate(topics):
        if (classified := _weigh_classifiers(study, window, topic)) is not None:
            known[row] += classified
        elif reach.check_use(topic, known[row]):
            seeded[row] = topic
    camps = Camps(window.graph, known)
    evidence, scores, wordless = known.copy(), camps.spread(known), []
    for row, topic in seeded.items():
        written = _weigh_words(study, window, topic, camps, known[row], scores[row])
        if written is None:
            wordless.append(row)
        else:
            evidence[row] = _BESIDE_WORDS * known[row] + written
    if has_words := len(wordless) < len(seeded):
        scores = camps.spread(evidence)
    in_camps = window.repost_counts > 0 if has_words and camps.follows_sides and len(topics) == 1 else None
    sides = np.array([decide(row, window.records, in_camps) for row in scores])
    for row in wordless:
        reach.check_spread(topics[row], known[row], sides[row])
    apart = (camps.belonging == 0) & ~sides.any(axis=0)
    return Pooled(scores, sides, sides * (scores - evidence) > 0, apart, reach.unreached)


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


def _weigh_classifiers(study: Study, window: Window, topic: str) -> np.ndarray | None:
    """The evidence of the posts on each topic that has a classifier. None if none can speak for this topic."""
    readers = [(number, name) for number, (name, it) in enumerate(study.topics.items()) if it.classifier]
    if not any(bearing(study, topic, name, sign) > 0 for _, name in readers for sign in (1, -1)):
        return None
    posts = np.zeros(len(window.posts), np.float32)
    for number, name in readers:
        stances = window.stances[:, number] * window.topics[:, number]
        posts += np.abs(stances) * np.where(stances > 0, *(bearing(study, topic, name, sign) for sign in (1, -1)))
    return _CLASSIFIER * (window.voiced @ posts) / np.sqrt(np.maximum(window.voiced @ (posts != 0), 1))
