"""Keyterms, and a post's relevance (equations 1 and 2 of the evidence paper)."""

import numpy as np
from scipy import sparse

from stance_tasks.evidence.corpus import Corpus

WINDOW = 6
DAMPING = 0.85
KEYTERMS = 100
# Keyterms are scaled to a mean of 1, so this asks for about three of them.
RELEVANT = 3.0
_ROUNDS = 60
# Where this fraction of the posts name a topic, the rest were most likely collected for it too.
COLLECTED_FOR_IT = 0.2
# A word belongs to a debate if this many posts that name the topic use it, and this many times as many as others.
BELONGING_POSTS = 4
BELONGING_ODDS = 3.0


def rank_terms(corpus: Corpus, seeds: np.ndarray) -> np.ndarray:
    """The PageRank of each word of the vocabulary among the words near the `seeds`, with TF-IDF as the teleport."""
    size = len(corpus.words.vocabulary)
    near = np.flatnonzero(_find_near(corpus, seeds) & corpus.content & ~seeds)
    if not len(near):
        return np.zeros(size)
    posts_with = corpus.content_bag.sum(axis=0)
    tfidf = np.bincount(corpus.words.codes[near], minlength=size) * np.log1p(len(corpus) / posts_with.clip(1))
    return page_rank(_link_neighbours(corpus, near), tfidf / tfidf.sum())


def page_rank(links: sparse.csr_array, teleport: np.ndarray) -> np.ndarray:
    """r ← d·W·r + (1 − d)·teleport on symmetric links. A word without links hands its rank to the teleport."""
    degrees = links.sum(axis=1)
    ranks = teleport
    for _ in range(_ROUNDS):
        passed = DAMPING * (links @ (ranks / degrees.clip(1)))
        ranks = passed + (1 - passed.sum()) * teleport
    return ranks


def score_relevance(corpus: Corpus, seeds: np.ndarray) -> np.ndarray:
    """For each post, the summed score of its keyterms."""
    ranks = rank_terms(corpus, seeds)
    best = np.argsort(-ranks, kind="stable")[: min(KEYTERMS, np.count_nonzero(ranks))]
    scores = np.zeros(len(ranks))
    scores[best] = len(best) * ranks[best] / ranks[best].sum()
    return corpus.content_bag @ scores


def find_relevant(corpus: Corpus, seeds: np.ndarray) -> np.ndarray:
    """The posts that hold a seed, or enough keyterms."""
    return corpus.posts_at(seeds) | (score_relevance(corpus, seeds) >= RELEVANT)


def find_on_topic(corpus: Corpus, seeds: np.ndarray) -> np.ndarray:
    """The posts that may be shown as evidence: those with a keyword or seed, and others that name no rival.

    Among posts on all sorts of things, such as a news page's, the others need a word that belongs to this debate.
    Keyterms will not do there, because other debates share them ("rally", "voters").
    """
    allowed = corpus.column("excluded") == 0
    named, others = corpus.posts_at(seeds) & allowed, allowed & (corpus.column("names_rival") == 0)
    if named.sum() < COLLECTED_FOR_IT * len(corpus):
        bag = corpus.content_bag
        others &= bag @ (named @ bag >= np.maximum(BELONGING_POSTS, BELONGING_ODDS * (~named @ bag))) > 0
    return named | others


def _find_near(corpus: Corpus, seeds: np.ndarray) -> np.ndarray:
    places = np.flatnonzero(seeds)[:, None]
    around = (places + np.arange(-WINDOW, WINDOW + 1)).clip(0, len(seeds) - 1)
    near = np.zeros(len(seeds), bool)
    near[around[corpus.post_of_word[around] == corpus.post_of_word[places]]] = True
    return near


def _link_neighbours(corpus: Corpus, places: np.ndarray) -> sparse.csr_array:
    """How often two of the words at these places stand within a window of each other in one post."""
    codes, posts = corpus.words.codes[places], corpus.post_of_word[places]
    pairs = []
    for step in range(1, WINDOW + 1):
        close = (places[step:] - places[:-step] <= WINDOW) & (posts[step:] == posts[:-step])
        pairs.append(np.stack([codes[step:], codes[:-step]])[:, close & (codes[step:] != codes[:-step])])
    first, second = np.concatenate(pairs, axis=1)
    links = sparse.csr_array((np.ones(len(first)), (first, second)), (len(corpus.words.vocabulary),) * 2)
    return links + links.T
