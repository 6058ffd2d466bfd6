"""Compares architectures by cross-validation, and trains the best."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from stance_tasks.models.baselines import Predictor, train_elm, train_majority, train_naive_bayes
from stance_tasks.models.classifier import Progress, predict_labels
from stance_tasks.models.examples import FOLDS, assign_folds
from stance_tasks.models.linear import LinearModel, Pretrained
from stance_tasks.models.metrics import choose_metric, measure, measure_classes
from stance_tasks.models.network import NetworkModel
from stance_tasks.models.recipes import CLASSIFIER_RECIPE, TrainingSet
from stance_tasks.models.stacking import train_linear
from stance_tasks.models.training import train_network

Model = LinearModel | NetworkModel
Trainer = Callable[[TrainingSet], Model]
NETWORKS = ("maxpool", "rnn", "lstm", "gru")
_FAR_BEHIND = 0.02


def list_classifiers(
    architectures: Sequence[str], pretrained: Pretrained, lengths: Sequence[int] = (), sizes: Sequence[int] = ()
) -> dict[str, Trainer]:
    """The n-gram model, and the third paper's networks at each length and embedding size."""
    trainers: dict[str, Trainer] = {}
    if "ngram" in architectures:
        trainers["ngram"] = train_linear
        if pretrained.sentiment:
            trainers["ngram+starter"] = partial(train_linear, pretrained=Pretrained(pretrained.sentiment))
        if pretrained.encoders:
            trainers["ngram+encoder"] = partial(train_linear, pretrained=pretrained)
    paper = CLASSIFIER_RECIPE
    layers = [layer for layer in NETWORKS if layer in architectures]
    for layer, length, size in product(
        layers, lengths or [paper.architecture.max_length], sizes or [paper.vector_size]
    ):
        recipe = paper.with_architecture(
            layer=layer, max_length=length, pooling="max" if layer == "maxpool" else "last"
        )
        trainers[f"{layer} {length}×{size}"] = partial(train_network, recipe=replace(recipe, vector_size=size))
    return trainers


def compare_sentiment(data: TrainingSet) -> dict[str, np.ndarray]:
    """The first paper's comparison, with each model's held-out labels."""
    convolutional = data.recipe.with_architecture(layer="cnn", activation="relu", pooling="max")
    trainers: dict[str, Trainer] = {"cnn": partial(train_network, recipe=convolutional), "lstm": train_network}
    return cross_validate(data, trainers, {"naive bayes": train_naive_bayes, "elm": train_elm})


def cross_validate(
    data: TrainingSet,
    trainers: Mapping[str, Trainer],
    baselines: Mapping[str, Callable[[TrainingSet], Predictor]] | None = None,
    racing: bool = False,
) -> dict[str, np.ndarray]:
    """Each post's label from models that never saw its fold. The majority class and n-grams always take part.

    With `racing`, a model that falls far behind stops, and its labels for the later folds are None.
    """

    def predict_with(train: Trainer) -> Callable[[TrainingSet], Predictor]:
        return lambda fold: partial(predict_labels, train(fold))

    models = {name: predict_with(train) for name, train in {"ngram": train_linear, **trainers}.items()}
    contenders = {"majority": train_majority, **(baselines or {}), **models}
    folds = assign_folds(data.posts, FOLDS, data.seed)
    predicted = {name: np.empty(len(folds), object) for name in contenders}
    for fold in range(FOLDS):
        # A teacher may have seen the held-out posts' labels, so its probabilities stay out.
        rest = replace(data, posts=data.posts[folds != fold], soft=None, progress=_in_fold(data.progress, fold))
        for name, train in contenders.items():
            predicted[name][folds == fold] = train(rest)(data.posts["text"][folds == fold])
        if racing:
            behind = _list_behind(
                data, {name: predicted[name] for name in models if name in contenders}, int(np.sum(folds <= fold))
            )
            contenders = {name: train for name, train in contenders.items() if name == "ngram" or name not in behind}
    return predicted


def _list_behind(data: TrainingSet, predicted: Mapping[str, np.ndarray], posts: int) -> list[str]:
    """Those that trail the leader by `_FAR_BEHIND` and by about two standard errors more."""
    metric = choose_metric(data.labels)
    scores = {name: scores[metric] for name, scores in score_all(data.posts, predicted).items()}
    return [name for name, score in scores.items() if score < max(scores.values()) - _FAR_BEHIND - posts**-0.5]


def _in_fold(progress: Progress, fold: int) -> Progress:
    return lambda activity, done, total: progress(f"Fold {fold + 1} of {FOLDS}: {activity}", done, total)


def score_all(posts: pd.DataFrame, predicted: Mapping[str, np.ndarray]) -> dict[str, dict[str, float]]:
    return {name: measure(posts["label"][pd.notna(it)], it[pd.notna(it)]) for name, it in predicted.items()}


def train_best(data: TrainingSet, trainers: Mapping[str, Trainer], racing: bool = False) -> Model:
    """Train on all posts whichever of `trainers` cross-validates best. Its card holds the comparison."""
    predicted = cross_validate(data, trainers, racing=racing)
    stopped = {name for name, labels in predicted.items() if pd.isna(labels).any()}
    scores, metric = score_all(data.posts, predicted), choose_metric(data.labels)
    best = max((name for name in trainers if name not in stopped), key=lambda name: scores[name][metric])
    scores = {f"{name}, stopped early" if name in stopped else name: it for name, it in scores.items()}
    model = trainers[best](data)
    by_label = measure_classes(data.posts["label"], predicted[best]).to_dict("index")
    return replace(model, card=model.card | {"architecture": best, "cross_validation": scores, "by_label": by_label})
