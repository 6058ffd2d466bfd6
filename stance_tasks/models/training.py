"""Trains the LSTM on skip-gram vectors."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.models.lstm import FIRST_WORD, UNKNOWN, WEIGHTS, Architecture, LstmModel
from stance_tasks.models.vectors import train_vectors
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.words import READINGS


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture = Architecture()  # noqa: RUF009
    vector_size: int = 96
    min_count: int = 5
    max_words: int = 30_000
    max_epochs: int = 8
    batch_size: int = 128
    dropout: float = 0.35
    seed: int = 0


def build_network(architecture: Architecture, words: int, vector_size: int, classes: int, dropout: float = 0.0) -> Any:
    """The Keras form of an `LstmModel`. Its weights come in the order of `WEIGHTS`."""
    import keras

    pooled = architecture.pooling == "max"
    return keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            keras.layers.Embedding(words, vector_size),
            keras.layers.Dropout(dropout),
            keras.layers.LSTM(architecture.units, activation=architecture.activation, return_sequences=pooled),
            keras.layers.GlobalMaxPooling1D() if pooled else keras.layers.Identity(),
            keras.layers.Dropout(dropout),
            keras.layers.Dense(classes, activation="softmax"),
        ]
    )


def train_lstm(
    training: pd.DataFrame,
    validation: pd.DataFrame,
    unlabelled: pd.Series,
    language: str,
    recipe: Recipe,
    report: Callable[[str], None],
) -> LstmModel:
    """Train on the columns `text` and `label`, and keep the epoch with the best macro recall on `validation`."""
    import keras
    import tensorflow as tf
    from sklearn.metrics import balanced_accuracy_score

    keras.utils.set_random_seed(recipe.seed)
    random = np.random.default_rng(recipe.seed)
    corpus = tokenize(pd.concat([training["text"], unlabelled])).flat_map(READINGS[recipe.architecture.reading])
    report(f"Training word vectors on {len(corpus):,} posts")
    vectors = train_vectors(corpus, recipe.vector_size, recipe.min_count, recipe.max_words, recipe.seed)
    labels, targets, counts = np.unique(training["label"].to_numpy(str), return_inverse=True, return_counts=True)
    balance = (counts.mean() / counts).astype(np.float32)[targets]

    network = build_network(
        recipe.architecture, FIRST_WORD + len(vectors), recipe.vector_size, len(labels), recipe.dropout
    )
    embeddings = np.pad(vectors.vectors - vectors.vectors.mean(axis=0), [(FIRST_WORD, 0), (0, 0)])
    network.layers[0].set_weights([embeddings])
    optimizer = keras.optimizers.Adam(2e-3)

    @tf.function(
        input_signature=[tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int64), tf.TensorSpec([None])]
    )
    def learn(numbers: Any, classes: Any, weights: Any) -> None:
        with tf.GradientTape() as tape:
            losses = keras.losses.sparse_categorical_crossentropy(classes, network(numbers, training=True))
            loss = tf.reduce_sum(losses * weights) / recipe.batch_size
        optimizer.apply(tape.gradient(loss, network.trainable_weights), network.trainable_weights)

    best = LstmModel(recipe.architecture, language, labels.tolist(), vectors.index_to_key, {}, {})
    batches = list(best.encode(tokenize(training["text"])).batches(recipe.batch_size))
    held_out = best.encode(tokenize(validation["text"]))
    recalls: list[float] = []
    while len(recalls) < recipe.max_epochs and (not recalls or max(recalls) in recalls[-2:]):
        for batch in random.permutation(len(batches)):
            rows, numbers = batches[batch]
            learn(numbers, targets[rows], balance[rows])
        weights = dict(zip(WEIGHTS, network.get_weights(), strict=True))
        model = replace(best, weights=weights | {"embeddings": weights["embeddings"].astype(np.float16)})
        recall = float(balanced_accuracy_score(validation["label"], labels[model.predict(held_out).argmax(axis=1)]))
        report(f"Epoch {len(recalls) + 1}: macro recall {recall:.3f} on the validation posts")
        best = model if recall > max(recalls, default=-1) else best
        recalls.append(recall)
    card = {
        "posts": {"training": len(training), "validation": len(validation), "unlabelled": len(unlabelled)},
        "recipe": asdict(recipe),
        "validation_macro_recall": max(recalls),
        "unknown_words": float(np.mean(held_out.numbers == UNKNOWN)),
    }
    return replace(best, card=card)
