"""The default method: seeds and tone make a first guess, and the posts themselves teach the rest of the vocabulary."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.learning import Learner, adopt_words
from stance_tasks.evidence.seeds import Seeds, side_of_posts
from stance_tasks.study import Topic

ROUNDS = 2
CUT = 0.5
# The weight of each signal, where a seed weighs 1.
COMMENT = 1.5
TONE = 0.25
ADOPTED = 0.6
LEARNT = 0.7
AUTHOR = 2.0
ACCOUNT_SIDE = 0.5
CLASSIFIER = 4.0
# What is left of the score of a question or a passed-on link, and of the tone of a post that also names a rival.
QUESTION = 0.7
WITH_LINK = 0.8
BESIDE_RIVAL = 0.4
# Tone stands in for a side's seeds until about this many posts carry them.
FEW_SEEDED = 4
READABLE_WORDS = 5
# One word of praise makes about half of the strongest comment.
_SATURATION = 8.0
# What is learnt counts for this many standard deviations at most.
_MOST_LEARNT = 3.0

Total = Callable[[np.ndarray], np.ndarray]


class Leanings(NamedTuple):
    """Signed scores of each post, each sentence and each word of the vocabulary."""

    posts: np.ndarray
    sentences: np.ndarray
    vocabulary: np.ndarray


def score_adaptively(corpus: Corpus, topic: Topic) -> np.ndarray:
    return find_leanings(corpus, topic).posts


def find_leanings(corpus: Corpus, topic: Topic) -> Leanings:
    """Uses the columns `tone`, `classified`, `account_side`, `account`, `unit` and `names_rival`, if there."""
    seeds = Seeds.locate(corpus, topic)
    stated = _read_seeds(corpus, seeds, corpus.sum_posts)
    seeded = side_of_posts(corpus, seeds.sides)
    adopted = adopt_words(corpus, seeded * (seeded * stated > 0))
    by_adopted = side_of_posts(corpus, adopted[corpus.words.codes] * ~corpus.negated * ~seeds.anywhere)
    stated += ADOPTED * by_adopted * ~corpus.posts_at(seeds.sides != 0)
    stated += _weigh_tone(corpus, topic, seeds) + CLASSIFIER * corpus.column("classified")
    of_account = ACCOUNT_SIDE * corpus.column("account_side")
    learner, own = Learner(corpus, seeds.sides != 0), stated
    for _ in range(ROUNDS):
        learnt = learner.learn(own + of_account)
        own = stated + LEARNT * _MOST_LEARNT * np.tanh(learnt.posts / _MOST_LEARNT)
    scores = _conclude(corpus, own, of_account + _pool_authors(corpus, own))
    vocabulary = ADOPTED * adopted + LEARNT * learnt.vocabulary
    return Leanings(scores, _score_sentences(corpus, topic, seeds, vocabulary, np.sign(scores)), vocabulary)


def _conclude(corpus: Corpus, own: np.ndarray, of_author: np.ndarray) -> np.ndarray:
    """Its author can raise or lower a post, but evidence must say something itself.

    An account can overrule its own post, which is then most likely ironic. A page has many voices, and cannot.
    """
    sides, strength = np.sign(own), np.abs(own)
    support = of_author * sides
    if "unit" in corpus.posts:
        support = np.where(corpus.posts["unit"] == "post", np.maximum(support, -strength / 2), support)
    pooled = (strength + support) * np.where(corpus.posts_at(corpus.words.mark("?".__eq__)), QUESTION, 1)
    pooled *= np.where(corpus.has_link, WITH_LINK, 1)
    # A string of hashtags takes a side, but gives a reader no reason, so it goes down the list.
    words = corpus.sum_posts(corpus.words.mark(lambda word: word[0].isalpha()))
    readable = (1 + np.minimum(1, words / READABLE_WORDS)) / 2
    return sides * pooled * readable * ((strength > CUT / 2) & (pooled > CUT))


def _score_sentences(corpus: Corpus, topic: Topic, seeds: Seeds, learnt: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """The posts' signals, a sentence at a time. Of two that say as much, the one that names the topic says more."""
    names_topic = corpus.per_sentence(seeds.anywhere) > 0
    tone = _direct(topic) * _comment_on(corpus, np.ones(len(seeds.words), bool), seeds, corpus.per_sentence)
    said = np.where(names_topic, tone + TONE * sides[corpus.post_of_sentence], tone / 2)
    said += np.tanh(corpus.per_sentence(learnt[corpus.words.codes])) / 2
    # A bare name, as under a quotation, decides nothing.
    substance = np.minimum(1, corpus.per_sentence(corpus.content & ~seeds.anywhere) / 3)
    return _read_seeds(corpus, seeds, corpus.per_sentence) + substance * said


def _read_seeds(corpus: Corpus, seeds: Seeds, total: Total) -> np.ndarray:
    """What the seeds say of each post or sentence, whichever `total` sums over.

    Using a seed counts for its side. A word that is itself a verdict ("hoax") says no more than that. Any other
    word is a thing that is commented on, and a hostile enough comment turns it round.
    """

    def side_of(sides: np.ndarray) -> np.ndarray:
        return np.sign(total(sides > 0)) - np.sign(total(sides < 0))

    just_negated = corpus.negated & ~np.roll(corpus.negated, 1)
    things = seeds.words * (corpus.polarity == 0)
    used = side_of(seeds.slogans * ~just_negated + seeds.words * ~corpus.negated)
    comments = _comment_on(corpus, things > 0, seeds, total) - _comment_on(corpus, things < 0, seeds, total)
    return (used + COMMENT * comments * (total(seeds.slogans != 0) == 0)).clip(-1.5, 1.5)


def _comment_on(corpus: Corpus, marked: np.ndarray, seeds: Seeds, total: Total) -> np.ndarray:
    """From −1 to 1: the polarity of the sentences that hold a marked word, without the seeds' own."""
    said = corpus.polarity * ~seeds.anywhere * (corpus.per_sentence(marked) > 0)[corpus.words.owners]
    return np.tanh(total(said) / np.sqrt(total(said**2) + _SATURATION))


def _weigh_tone(corpus: Corpus, topic: Topic, seeds: Seeds) -> np.ndarray:
    """The tone of posts that name the topic. It weighs as much as a seed only for a side that has nothing better."""
    tone = _comment_on(corpus, seeds.keywords, seeds, corpus.sum_posts)
    if "tone" in corpus.posts:
        scored = corpus.posts["tone"].notna().to_numpy() & corpus.posts_at(seeds.keywords)
        tone = np.where(scored, (tone + corpus.column("tone")) / 2, tone)
    tone *= _direct(topic) * np.where(corpus.column("names_rival"), BESIDE_RIVAL, 1)
    tone *= ~corpus.posts_at(seeds.slogans != 0)
    seeded = np.where(tone > 0, corpus.posts_at(seeds.sides > 0).sum(), corpus.posts_at(seeds.sides < 0).sum())
    return tone * (TONE + (1 - TONE) * np.exp(-seeded / FEW_SEEDED))


def _direct(topic: Topic) -> int:
    return -1 if topic.opposes_keywords else 1


def _pool_authors(corpus: Corpus, scores: np.ndarray) -> np.ndarray:
    """The mean score of each post's author's other posts, shrunk where there are few."""
    if "account" not in corpus.posts:
        return np.zeros(len(corpus))
    authors = pd.factorize(corpus.posts["account"])[0] + 1
    others = np.bincount(authors, scores)[authors] - scores
    return AUTHOR * (authors > 0) * others / np.bincount(authors)[authors]
