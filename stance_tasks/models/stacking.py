"""Trains a `LinearModel`: scorers of each view and of all, then a logistic regression on their held-out scores.

Every part is linear, so the stack folds into one weight per feature and label.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from stance_tasks.cores import count_threads
from stance_tasks.models.examples import FOLDS, assign_folds
from stance_tasks.models.linear import LinearModel, Pretrained, weigh_ngrams
from stance_tasks.models.ngrams import VIEWS, count_ngrams
from stance_tasks.models.recipes import TrainingSet

# The regression has a few dozen weights, which this many held-out posts settle.
_ENOUGH_HELD_OUT = 5000
# With fewer posts, starting other processes takes longer than they save.
_WORTH_PROCESSES = 1000
# How much each of the n-gram views counts for the scorers that see them all.
_TOGETHER = {"words": 0.55, "characters": 0.55, "word_parts": 0.55, "shapes": 0.3}

# From features and whether each post has a label, to weights and a bias.
Fit = Callable[[Any, np.ndarray], tuple[np.ndarray, float]]


class Scorer(NamedTuple):
    view: str
    features: Any
    fit: Fit


class Fitted(NamedTuple):
    """A scorer's weights and biases on all posts, and its scores of the held-out ones, with a column per target."""

    view: str
    weights: np.ndarray
    biases: np.ndarray
    held_out: np.ndarray


class Task:
    """`held` are the posts whose folds are held out in turn."""

    def __init__(self, data: TrainingSet) -> None:
        self.classes = np.searchsorted(data.labels, data.posts["label"].to_numpy(str))
        # Of two labels, one tells the other.
        self._targets = self.classes[:, None] == np.arange(len(data.labels) == 2, len(data.labels))
        self._folds = assign_folds(data.posts, FOLDS, data.seed)
        self.held = self._folds < np.ceil(FOLDS * _ENOUGH_HELD_OUT / len(self._folds))

    def fit(self, scorer: Scorer) -> Fitted:
        scores = np.zeros(self._targets.shape)
        for fold in np.unique(self._folds[self.held]):
            weights, biases = self._train(scorer, self._folds != fold)
            scores[self._folds == fold] = scorer.features[self._folds == fold] @ weights + biases
        return Fitted(scorer.view, *self._train(scorer, self._folds >= 0), scores[self.held])

    def _train(self, scorer: Scorer, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        features = scorer.features[rows]
        weights, biases = zip(*(scorer.fit(features, target) for target in self._targets[rows].T), strict=True)
        return np.stack(weights, axis=1), np.array(biases)


def train_linear(data: TrainingSet, pretrained: Pretrained = Pretrained()) -> LinearModel:  # noqa: B008
    task, vocabularies, of_ngrams = _fit_ngrams(data)
    fitted = of_ngrams + [task.fit(Scorer(*view, _fit_ridge)) for view in pretrained.describe(data.posts["text"])]
    mixes, bias = _join(task, fitted, len(data.labels))
    arrays = dict(vocabularies)
    for scorer, mix in zip(fitted, np.split(mixes, len(fitted)), strict=True):
        key = f"{scorer.view}.weights"
        arrays[key] = arrays.get(key, 0) + (scorer.weights @ mix).astype(np.float32)
        bias += scorer.biases @ mix
    ends = np.cumsum([len(arrays[f"{view}.hashes"]) for view in VIEWS])
    for view, weights in zip(VIEWS, np.split(arrays.pop("together.weights"), ends[:-1]), strict=True):
        arrays[f"{view}.weights"] += _TOGETHER[view] * weights
    sizes = {it.view: len(it.weights) for it in fitted if it.view != "together"}
    card = {"posts": {"labelled": len(data.posts)}, "features": sizes}
    return LinearModel(data.language, data.labels, arrays | {"bias": bias}, pretrained, card)


def _join(task: Task, fitted: list[Fitted], labels: int) -> tuple[np.ndarray, np.ndarray]:
    """The regression's weight of each score on each label, and its biases."""
    from sklearn.linear_model import LogisticRegression

    balance = np.bincount(task.classes)[task.classes[task.held]] ** -LinearModel.balance
    stack = LogisticRegression(C=0.3, max_iter=1000)
    stack.fit(np.hstack([it.held_out for it in fitted]), task.classes[task.held], balance / balance.mean())
    # A label without a row in the regression, such as the first of two, has the logit 0.
    mixes, bias = np.zeros((stack.coef_.shape[1], labels)), np.zeros(labels)
    columns = stack.classes_[-len(stack.coef_) :]
    mixes[:, columns], bias[columns] = stack.coef_.T, stack.intercept_
    return mixes, bias


@lru_cache(maxsize=1)
def _fit_ngrams(data: TrainingSet) -> tuple[Task, dict[str, np.ndarray], list[Fitted]]:
    """The models that are compared on a fold share this. liblinear has one random state, so threads would not do."""
    from joblib import Parallel, delayed

    task, (vocabularies, scorers) = Task(data), _list_scorers(data)
    processes = count_threads(len(scorers)) if len(data.posts) >= _WORTH_PROCESSES else 1
    fitted: list[Fitted] = []
    data.progress("n-grams, scorer", 0, len(scorers))
    for done in Parallel(processes, return_as="generator", max_nbytes=None)(map(delayed(task.fit), scorers)):
        fitted.append(done)
        data.progress("n-grams, scorer", len(fitted), len(scorers))
    return task, vocabularies, fitted


def _list_scorers(data: TrainingSet) -> tuple[dict[str, np.ndarray], list[Scorer]]:
    """Each view's hashes and their idf, and the scorers, the slowest first."""
    arrays: dict[str, np.ndarray] = {}
    scorers, parts = [], []
    svm, bayes_svm = partial(_fit_svm, seed=data.seed), partial(_fit_bayes_svm, seed=data.seed)
    for view, counts in zip(VIEWS, count_ngrams(data.posts["text"]), strict=True):
        hashes, posts_with = np.unique(counts.indices, return_counts=True)
        common = posts_with >= (1 if view == "words" else 2)
        hashes = hashes[common]
        idf = (1 + np.log((1 + counts.shape[0]) / (1 + posts_with[common]))).astype(np.float32)
        arrays |= {f"{view}.hashes": hashes, f"{view}.idf": idf}
        features = weigh_ngrams(counts[:, hashes], idf).astype(float)
        scorers += [Scorer(view, features, fit) for fit in ([svm] if view == "shapes" else [svm, bayes_svm])]
        parts.append(_TOGETHER[view] * features)
    together = sparse.hstack(parts, "csr")
    return arrays, [Scorer("together", together, fit) for fit in (partial(svm, cost=2), bayes_svm)] + scorers


def _fit_svm(features: sparse.csr_array, target: np.ndarray, seed: int, cost: float = 0.5) -> tuple[np.ndarray, float]:
    from sklearn.svm import LinearSVC

    if target.all() or not target.any() or not features.shape[1]:
        return np.zeros(features.shape[1]), 2 * target.mean() - 1
    svm = LinearSVC(C=cost, tol=0.1, dual=True, random_state=seed).fit(features, target)
    return svm.coef_[0], svm.intercept_[0]


def _fit_bayes_svm(features: sparse.csr_array, target: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    """An SVM on features scaled by their naive Bayes log ratio."""
    inside = np.repeat(target, np.diff(features.indptr))
    ours, theirs = (1 + np.bincount(features.indices[side], minlength=features.shape[1]) for side in (inside, ~inside))
    ratios = np.log(ours / ours.sum() * theirs.sum() / theirs)
    scaled = features.data * ratios[features.indices], features.indices, features.indptr
    weights, bias = _fit_svm(sparse.csr_array(scaled, features.shape), target, seed)
    return weights * ratios, bias


def _fit_ridge(features: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
    from sklearn.linear_model import Ridge

    # As if each feature were standardized and the rows had length 1.
    scale = (features.std(axis=0) + 1e-6) * np.sqrt(features.shape[1])
    ridge = Ridge(alpha=2).fit(features / scale, 2.0 * target - 1)
    return ridge.coef_ / scale, ridge.intercept_
