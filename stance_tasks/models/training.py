"""Trains a network, on labels and on another model's probabilities."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.models.examples import hold_out, identify_copies
from stance_tasks.models.lstm import LstmModel
from stance_tasks.models.metrics import choose_metric, measure
from stance_tasks.models.network import FIRST_WORD, UNKNOWN, NetworkModel, build_network, compile_forward
from stance_tasks.models.recipes import Recipe, TrainingSet
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.words import READINGS

PATIENCE = 2
# Small sets get small batches, or an epoch would be too few steps to learn from.
_STEPS_PER_EPOCH, _SMALLEST_BATCH = 200, 32


def train_network(data: TrainingSet, recipe: Recipe | None = None) -> NetworkModel:
    """Keep the epoch that scores best on the validation posts, and stop after `PATIENCE` that score no better."""
    import keras

    recipe = recipe or data.recipe
    keras.utils.set_random_seed(data.seed)
    random = np.random.default_rng(data.seed)
    training, validation = hold_out(data.posts, data.seed) if data.validation is None else (data.posts, data.validation)
    targets = _list_targets(training, validation, data)
    vocabulary, embeddings = _start_embeddings(data, recipe, random)
    network = build_network(recipe.architecture, len(embeddings), embeddings.shape[1], len(data.labels), recipe.dropout)
    network.layers[0].set_weights([embeddings])
    network.layers[0].trainable = recipe.embeddings != "fixed"
    batch_size = int(np.clip(len(targets) // _STEPS_PER_EPOCH, _SMALLEST_BATCH, recipe.batch_size))
    optimizer = keras.optimizers.Adam(
        recipe.learning_rate,
        weight_decay=recipe.weight_decay,
        use_ema=recipe.averaging,
        ema_momentum=max(1 - batch_size / len(targets), 0),
    )
    learn, forward = _compile_step(network, optimizer, batch_size), compile_forward(network)

    kind = LstmModel if recipe.architecture.layer == "lstm" else NetworkModel
    model = kind(recipe.architecture, data.language, data.labels, vocabulary, {}, {})
    posts, held_out = model.encode(tokenize(targets["text"])), model.encode(tokenize(validation["text"]))
    wanted = targets[data.labels].to_numpy(np.float32)
    metric = choose_metric(validation["label"].unique())
    history: list[dict[str, float]] = []
    best = 0
    while len(history) < recipe.max_epochs and len(history) <= best + PATIENCE:
        batches = list(posts.batches(batch_size, random.permutation(len(targets))))
        for done, batch in enumerate(random.permutation(len(batches))):
            data.progress(f"{recipe.architecture.layer}, epoch {len(history) + 1}", done, len(batches))
            rows, numbers = batches[batch]
            if recipe.word_dropout:
                numbers = np.where(random.random(numbers.shape) < recipe.word_dropout, UNKNOWN, numbers)
            learn(numbers, wanted[rows])
        latest = network.get_weights()
        optimizer.finalize_variable_values(network.trainable_weights)
        optimizer.learning_rate = optimizer.learning_rate * recipe.rate_decay
        predicted = np.array(data.labels)[held_out.apply(forward, len(data.labels)).argmax(axis=1)]
        history.append(measure(validation["label"], predicted))
        if history[-1][metric] > history[best][metric] or not model.weights:
            best = len(history) - 1
            weights = dict(zip(kind.weight_names, network.get_weights(), strict=False))
            model = replace(model, weights=weights | {"embeddings": weights["embeddings"].astype(np.float16)})
        network.set_weights(latest)
    card = {
        "posts": {
            "labelled": len(training),
            "model_labelled": int(targets["soft"].sum()),
            "unlabelled": len(data.unlabelled),
            "validation": len(validation),
        },
        "recipe": asdict(replace(recipe, vector_size=embeddings.shape[1], batch_size=batch_size)),
        "words": len(vocabulary),
        "epochs": {"kept": best + 1, metric: [scores[metric] for scores in history]},
        "validation": history[best],
        "unknown_words": float(np.sum(held_out.numbers == UNKNOWN) / max(len(held_out.numbers), 1)),
    }
    return replace(model, card=card)


def _list_targets(training: pd.DataFrame, validation: pd.DataFrame, data: TrainingSet) -> pd.DataFrame:
    """Each text's weight on each label. Labels weigh the same in all, and count half where a model gave its view."""
    labelled = pd.get_dummies(training["label"], dtype=float).reindex(columns=data.labels, fill_value=0.0)
    counts = labelled.sum().clip(lower=1)
    labelled = (labelled * counts.mean() / counts).assign(text=training["text"], soft=False)
    if data.soft is None:
        return labelled
    both = pd.concat([labelled, data.soft.assign(soft=True)], ignore_index=True)
    copies = identify_copies(both["text"])
    merged = both.groupby(copies, sort=False).agg(dict.fromkeys(data.labels, "mean") | {"text": "first", "soft": "any"})
    return merged[~merged.index.isin(identify_copies(validation["text"]))]


def _start_embeddings(data: TrainingSet, recipe: Recipe, random: np.random.Generator) -> tuple[list[str], np.ndarray]:
    if recipe.embeddings == "random":
        words = tokenize(data.posts["text"]).flat_map(READINGS[recipe.architecture.reading])
        counts = pd.Series(np.bincount(words.codes, minlength=len(words.vocabulary)), words.vocabulary)
        vocabulary = counts[counts >= recipe.min_count].nlargest(recipe.max_words).index.tolist()
        return vocabulary, random.uniform(-0.05, 0.05, (FIRST_WORD + len(vocabulary), recipe.vector_size))
    values = data.vectors.vectors
    return data.vectors.index_to_key, np.pad(values - values.mean(axis=0), [(FIRST_WORD, 0), (0, 0)])


def _compile_step(network: Any, optimizer: Any, batch_size: int) -> Callable[[np.ndarray, np.ndarray], None]:
    import tensorflow as tf

    optimizer.build(network.trainable_weights)

    @tf.function(input_signature=[tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None, None])], autograph=False)
    def learn(numbers: Any, wanted: Any) -> None:
        with tf.GradientTape() as tape:
            loss = -tf.reduce_sum(wanted * tf.math.log(network(numbers, training=True) + 1e-7)) / batch_size
        optimizer.apply(tape.gradient(loss, network.trainable_weights), network.trainable_weights)

    return learn
