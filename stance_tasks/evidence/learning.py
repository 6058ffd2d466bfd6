"""Learns which way each word leans from the posts that it occurs in, by ridge regression on words and their n-grams."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import bdtrc

from stance_tasks.evidence.corpus import Corpus

PENALTY = 8.0
# A seed in more posts than this is faded, or it would explain the seeded posts and leave other words nothing.
SEED_POSTS = 50
FULL_TRUST = 0.2
# A side adopts a word if it wrote this fraction of the word's seeded posts, and hardly by chance.
PURITY = 0.9
CHANCE = 1e-3
# Those posts must also be this fraction of all that use it, or a name in the day's news would do.
HASHTAG_SEEDED = 0.3
WORD_SEEDED = 0.7


class Learnt(NamedTuple):
    """In standard deviations: each post's score as the others predict it, and what each word adds to a typical post."""

    posts: np.ndarray
    vocabulary: np.ndarray


class Learner:
    """A post is its words, and a word is itself and its character n-grams, so that a new spelling finds its kin.

    The two matrices are never multiplied out: a step of the solver costs one pass over each.
    """

    def __init__(self, corpus: Corpus, seeds: np.ndarray) -> None:
        bag, self._pieces = corpus.whole_bag, corpus.pieces
        seeded = np.bincount(corpus.words.codes[seeds], minlength=bag.shape[1])
        bag = sparse.csr_array(bag * np.minimum(1, SEED_POSTS / seeded.clip(1)))
        lengths = np.sqrt(bag.power(2) @ self._pieces.power(2).sum(axis=1))
        self._has_words = lengths > 0
        self._lengths = np.where(self._has_words, lengths, 1)
        self._posts = sparse.csr_array(bag * (1 / self._lengths)[:, None])

    def learn(self, guesses: np.ndarray) -> Learnt:
        """Fit the signed guesses, with each side weighed up or down so that the larger does not drown the smaller."""
        if not guesses.any():
            return Learnt(np.zeros(len(guesses)), np.zeros(self._pieces.shape[0]))
        masses = np.where(guesses > 0, guesses[guesses > 0].sum(), -guesses[guesses < 0].sum())
        targets = guesses / np.sqrt(masses.clip(1))
        targets -= targets.mean()
        size = len(targets)
        system = LinearOperator((size, size), lambda duals: self._predict(duals) + PENALTY * duals, dtype=float)
        duals, _ = cg(system, targets, rtol=1e-2, maxiter=50)
        # Taking out a post's own term approximates leaving the post out of the fit.
        predicted = self._predict(duals) - duals * self._has_words
        scale = _trust(predicted, targets) / (predicted.std() or 1.0)
        return Learnt(scale * predicted, scale * self._weigh_words(duals) / np.median(self._lengths))

    def _weigh_words(self, duals: np.ndarray) -> np.ndarray:
        return self._pieces @ (((duals - duals.mean()) @ self._posts) @ self._pieces)

    def _predict(self, duals: np.ndarray) -> np.ndarray:
        predicted = self._posts @ self._weigh_words(duals)
        return predicted - predicted.mean()


def adopt_words(corpus: Corpus, seeded: np.ndarray) -> np.ndarray:
    """For each word of the vocabulary, the side that has made it its own, if any. `seeded` is each post's side.

    The regression gives little to a word that only ever stands beside a seed, as a new slogan does at first.
    """
    bag = corpus.content_bag
    uses = (seeded != 0) @ bag
    is_hashtag = np.array([word[0] == "#" for word in corpus.words.vocabulary], bool)
    needed, adopted = bag.sum(axis=0) * np.where(is_hashtag, HASHTAG_SEEDED, WORD_SEEDED), np.zeros(len(uses))
    for side in (1, -1):
        ours, usual = (seeded == side) @ bag, np.sum(seeded == side) / max(1, np.count_nonzero(seeded))
        by_chance = bdtrc(ours.astype(int) - 1, uses.astype(int), usual)
        adopted[(ours >= PURITY * uses) & (by_chance < CHANCE) & (ours >= needed)] = side
    return adopted


def _trust(predicted: np.ndarray, targets: np.ndarray) -> float:
    """From 0, where the posts predict one another no better than chance, to 1."""
    correlation = predicted @ targets / (np.linalg.norm(predicted) * np.linalg.norm(targets) or 1.0)
    return float(np.clip((correlation - 2 / np.sqrt(len(targets))) / FULL_TRUST, 0, 1))
