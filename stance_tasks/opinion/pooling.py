"""Pools seeds, classifiers, wording and the repost graph into each voter's side on one topic."""

from typing import NamedTuple

import numpy as np

from stance_tasks.opinion.deciding import decide
from stance_tasks.opinion.odds import CERTAIN, SURE
from stance_tasks.opinion.seeds import bearing, list_seeds, point_seeds
from stance_tasks.opinion.window import Window
from stance_tasks.study import Study

# Log-odds for using only one side's seeds, for being a seed account, and for one post that a classifier is sure of.
_SEED, _SEED_ACCOUNT, _CLASSIFIER = 2.2, 4 * CERTAIN, 3.0
# A seed is also used in mockery, so it counts for this much where the account's other words can be read.
_BESIDE_WORDS = 0.5
# The words of an account with many reposts lose up to this part, unless the reposts lean this far in log-odds.
_ALOOF, _MANY_REPOSTS, _LEANS = 0.6, 5, 1.2
# Without a text model, seeds and graph must reach this part of the voters; the less they reach, the less lopsided
# they may be, or the figure would only say whose seeds are the more popular. One side may never take nearly all.
_MIN_REACH, _MIN_MINORITY = 0.25, 0.5


class Pooled(NamedTuple):
    """Per voter: the evidence, its side, and whether the graph has a part in that side."""

    scores: np.ndarray
    sides: np.ndarray
    by_graph: np.ndarray


class NoBasisError(Exception):
    """The seeds cannot carry a figure. The message says why."""


def pool(study: Study, window: Window, topic: str, kept: np.ndarray) -> Pooled:
    """`kept` marks the seeds to use."""
    signs = point_seeds(study, topic) * kept
    known = _weigh_seeds(study, window, signs)
    classified = _weigh_classifiers(study, window, topic)
    if classified is not None:
        return _add_graph(window, known + classified, window.graph.follows_sides(known + classified))
    for sign, side in ((1, "for"), (-1, "against")):
        if not (sign * known > 0).any():
            raise NoBasisError(f"no account used a seed {side} {topic}")
    follows_sides = window.graph.follows_sides(known)
    spread = _add_graph(window, known, follows_sides)
    written = window.wording.read(spread.scores, np.abs(known) >= SURE)
    if written is None:
        _check_reach(study, window, topic, spread.sides)
        return spread
    # With three rivals, opposing one says nothing of the others, whoever else writes that way.
    aside = np.array([study.is_contest and sign == 0 for sign in point_seeds(study, topic)], np.float32)
    opposes_only = (window.voiced @ (window.seeds @ aside) > 0) & (known == 0)
    if follows_sides:
        written *= 1 - _rate_aloofness(window, spread.scores)
    evidence = _BESIDE_WORDS * known + np.where(opposes_only, 0, written)
    return _add_graph(window, evidence, follows_sides, favors_smaller=follows_sides)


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


def _add_graph(window: Window, known: np.ndarray, follows_sides: bool, favors_smaller: bool = False) -> Pooled:
    heard = window.graph.spread(known) if follows_sides else np.zeros(len(known))
    scores = known + heard
    sides = decide(scores, window.records, (window.repost_counts > 0) & favors_smaller)
    return Pooled(scores, sides, sides * heard > 0)


def _check_reach(study: Study, window: Window, topic: str, sides: np.ndarray) -> None:
    on_topic = window.topics.any(axis=1) if study.is_contest else window.topics[:, list(study.topics).index(topic)]
    sides = sides[(window.records > 0) & ((window.voiced @ on_topic > 0) | (window.repost_counts * sides != 0))]
    favor, against = int((sides > 0).sum()), int((sides < 0).sum())
    reach, camps = (favor + against) / max(len(sides), 1), len(study.topics) if study.is_contest else 2
    if reach < _MIN_REACH or min(favor, against) / (favor + against) < _MIN_MINORITY / camps * max(1 - reach, 0.1):
        raise NoBasisError(
            f"the seeds reach {favor} accounts for {topic} and {against} against it, of {len(sides)},"
            " and their words do not tell the sides apart"
        )
