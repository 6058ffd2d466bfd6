"""Neural classifiers over word embeddings, in Keras."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from stance_tasks.cores import side_by_side
from stance_tasks.models.archive import pack, unpack
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.tokens import Tokens
from stance_tasks.text.words import READINGS

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# These matrices are too small to share between cores. Whole batches run side by side instead.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2
BATCH_SIZE = 256


@dataclass(frozen=True)
class Architecture:
    """`layer` lies between the embeddings and the pooling. `maxpool` has none, so it is a logistic regression."""

    reading: str = "all"
    max_length: int = 64
    units: int = 96
    activation: Literal["tanh", "softsign", "relu"] = "tanh"
    pooling: Literal["last", "max"] = "max"
    layer: str = "lstm"


def build_network(architecture: Architecture, words: int, vector_size: int, classes: int, dropout: float = 0.0) -> Any:
    import keras
    from keras import layers

    pooled = architecture.pooling == "max"
    if architecture.layer == "maxpool":
        reader = layers.Identity()
    elif architecture.layer == "cnn":
        reader = layers.Conv1D(architecture.units, 3, padding="same", activation=architecture.activation)
    else:
        recurrent = {"rnn": layers.SimpleRNN, "lstm": layers.LSTM, "gru": layers.GRU}[architecture.layer]
        reader = recurrent(architecture.units, activation=architecture.activation, return_sequences=pooled)
    return keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            layers.Embedding(words, vector_size),
            layers.Dropout(dropout),
            reader,
            layers.GlobalMaxPooling1D() if pooled else layers.Identity(),
            layers.Dropout(dropout),
            layers.Dense(classes, activation="softmax"),
        ]
    )


@dataclass(frozen=True)
class Encoded:
    """Posts as word numbers: post i is `numbers[starts[i]:][:lengths[i]]`."""

    numbers: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    def batches(self, size: int, order: np.ndarray | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows and their word numbers, in batches of one length, so that nothing is padded."""
        for length in np.unique(self.lengths):
            alike = np.flatnonzero(self.lengths == length) if order is None else order[self.lengths[order] == length]
            for rows in np.split(alike, range(size, len(alike), size)):
                numbers = self.numbers[self.starts[rows, None] + np.arange(length)]
                yield rows, numbers if length else np.full((len(rows), 1), UNKNOWN, np.int32)

    def pad(self, rows: np.ndarray, size: int, width: int) -> np.ndarray:
        """These posts' word numbers in an array of `size` × `width`."""
        numbers = np.full((size, width), PADDING, np.int32)
        numbers[:, 0] = UNKNOWN
        row, step = np.nonzero(np.arange(width) < self.lengths[rows, None])
        numbers[row, step] = self.numbers[self.starts[rows][row] + step]
        return numbers

    def apply(self, read: Callable[[np.ndarray], np.ndarray], width: int) -> np.ndarray:
        """A row per post of what `read` makes of its batch."""
        results = np.empty((len(self.lengths), width), np.float32)

        def fill(batch: tuple[np.ndarray, np.ndarray]) -> None:
            results[batch[0]] = read(batch[1])

        side_by_side(fill, list(self.batches(BATCH_SIZE)))
        return results

    def average(self, embeddings: np.ndarray) -> np.ndarray:
        return self.apply(lambda numbers: embeddings[numbers].mean(axis=1, dtype=np.float32), embeddings.shape[1])


@dataclass(frozen=True, eq=False)
class NetworkModel:
    """A trained `build_network`. `weights` are in Keras's layout; `card` says how it was made."""

    kind: ClassVar[str] = "network"
    balance: ClassVar[float] = 1.0
    weight_names: ClassVar[tuple[str, ...]] = ("embeddings", "1", "2", "3", "4", "5")

    architecture: Architecture
    language: str | None
    labels: list[str]
    vocabulary: list[str]
    weights: dict[str, np.ndarray]
    card: dict[str, Any]

    def to_bytes(self) -> bytes:
        description = {name: getattr(self, name) for name in ("kind", "language", "labels", "vocabulary", "card")}
        return pack(description | {"architecture": asdict(self.architecture)}, self.weights)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        description, weights = unpack(data)
        del description["kind"]
        return cls(Architecture(**description.pop("architecture")), weights=weights, **description)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary, FIRST_WORD)}

    def encode(self, tokens: Tokens) -> Encoded:
        words = tokens.flat_map(READINGS[self.architecture.reading])
        numbers = np.array([self._numbers.get(word, UNKNOWN) for word in words.vocabulary], np.int32)
        return Encoded(numbers[words.codes], words.offsets[:-1], words.lengths.clip(max=self.architecture.max_length))

    def classify(self, texts: pd.Series) -> np.ndarray:
        return self.predict(self.encode(tokenize(texts)))

    def predict(self, posts: Encoded) -> np.ndarray:
        """A row of probabilities per post, in the order of `labels`. A post without words is read as one unknown."""
        return posts.apply(self._forward, len(self.labels))

    @cached_property
    def _forward(self) -> Callable[[np.ndarray], np.ndarray]:
        words, vector_size = self.weights["embeddings"].shape
        network = build_network(self.architecture, words, vector_size, len(self.labels))
        network.set_weights([self.weights[name] for name in self.weight_names if name in self.weights])
        return compile_forward(network)


def compile_forward(network: Any) -> Callable[[np.ndarray], np.ndarray]:
    """The network as one graph for batches of every shape."""
    import tensorflow as tf

    signature = [tf.TensorSpec([None, None], tf.int32)]
    run = tf.function(lambda numbers: network(numbers), input_signature=signature, autograph=False)
    return lambda numbers: run(numbers).numpy()
