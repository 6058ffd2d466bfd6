"""Two SVMs, on content and on counts, that label relevant posts for each other."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.keyterms import find_relevant
from stance_tasks.evidence.seeds import Seeds, side_of_posts
from stance_tasks.evidence.views import view_counts
from stance_tasks.study import Topic

MAX_ROUNDS = 100
MAX_BALANCED = 10
# A post outside the SVM's margin is labelled with confidence.
CONFIDENT = 1.0


def label_by_seeds(corpus: Corpus, seeds: Seeds) -> np.ndarray:
    """The first labels. As in the paper, posts with only a keyword stand in for a side whose seeds never occur."""
    labels = side_of_posts(corpus, seeds.sides)
    if len(found := np.unique(labels[labels != 0])) == 1:
        labels[corpus.posts_at(seeds.keywords) & (labels == 0)] = -found[0]
    return labels


def fit_svm(features: Any, labels: np.ndarray) -> np.ndarray:
    """Train on the posts labelled ±1, and give every post's signed distance. All 0 without both sides."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    if not {-1, 1} <= set(labels.tolist()):
        return np.zeros(len(labels))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = LinearSVC(random_state=0, tol=1e-2).fit(features[labels != 0], labels[labels != 0])
    return svm.decision_function(features)


def cotrain(content: Any, counts: np.ndarray, labels: np.ndarray, balanced: bool) -> tuple[np.ndarray, np.ndarray]:
    """The labels that the content SVM and the counts SVM end with, each given by the other."""
    of_content, of_counts = labels.copy(), labels.copy()
    for _ in range(MAX_ROUNDS):
        for_counts = _pick_confident(fit_svm(content, of_content) * (of_counts == 0), balanced)
        for_content = _pick_confident(fit_svm(counts, of_counts) * (of_content == 0), balanced)
        if not for_counts.any() and not for_content.any():
            break
        of_content, of_counts = of_content + for_content, of_counts + for_counts
    return of_content, of_counts


def _pick_confident(distances: np.ndarray, balanced: bool) -> np.ndarray:
    labels = np.where(np.abs(distances) > CONFIDENT, np.sign(distances), 0).astype(int)
    if balanced:
        each = min(MAX_BALANCED, int(np.sum(labels > 0)), int(np.sum(labels < 0)))
        labels[np.argsort(distances, kind="stable")[each : len(labels) - each]] = 0
    return labels


def score_cotraining(corpus: Corpus, topic: Topic, view: Callable[[Corpus], Any], balanced: bool) -> np.ndarray:
    """The final content SVM's distance for each relevant post."""
    seeds = Seeds.locate(corpus, topic)
    relevant = find_relevant(corpus, seeds.anywhere)
    scores = np.zeros(len(corpus))
    if relevant.any():
        content = view(corpus)[relevant]
        labels, _ = cotrain(content, view_counts(corpus)[relevant], label_by_seeds(corpus, seeds)[relevant], balanced)
        scores[relevant] = fit_svm(content, labels)
    return scores
