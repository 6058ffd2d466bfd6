"""A trained LSTM classifier and its fast forward pass."""

import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from stance_tasks.models.archive import pack, unpack
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.tokens import Tokens
from stance_tasks.text.words import READINGS

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2
WEIGHTS = ("embeddings", "input_weights", "recurrent_weights", "bias", "output_weights", "output_bias")
_BATCH_SIZE = 512


@dataclass(frozen=True)
class Architecture:
    reading: str = "all"
    max_length: int = 64
    units: int = 96
    activation: Literal["tanh", "softsign"] = "tanh"
    pooling: Literal["last", "max"] = "max"


@dataclass(frozen=True, eq=False)
class LstmModel:
    """Embeddings → one LSTM layer → softmax. `weights` are in Keras's layout; `card` says how it was made."""

    architecture: Architecture
    language: str
    labels: list[str]
    vocabulary: list[str]
    weights: dict[str, np.ndarray]
    card: dict[str, Any]

    def to_bytes(self) -> bytes:
        description = {name: getattr(self, name) for name in ("language", "labels", "vocabulary", "card")}
        return pack(description | {"kind": "lstm", "architecture": asdict(self.architecture)}, self.weights)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        description, weights = unpack(data)
        del description["kind"]
        return cls(Architecture(**description.pop("architecture")), weights=weights, **description)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary, FIRST_WORD)}

    def encode(self, tokens: Tokens) -> "Encoded":
        words = tokens.flat_map(READINGS[self.architecture.reading])
        numbers = np.array([self._numbers.get(word, UNKNOWN) for word in words.vocabulary], np.int32)
        return Encoded(numbers[words.codes], words.offsets[:-1], words.lengths.clip(max=self.architecture.max_length))

    def classify(self, texts: pd.Series) -> np.ndarray:
        return self.predict(self.encode(tokenize(texts)))

    def predict(self, posts: "Encoded") -> np.ndarray:
        """A row of probabilities per post, in the order of `labels`. A post without words is read as one unknown."""
        probabilities = np.empty((len(posts.lengths), len(self.labels)), np.float32)
        for rows, numbers in posts.batches(_BATCH_SIZE):
            probabilities[rows] = self._forward(numbers.T)
        return probabilities

    @cached_property
    def _forward(self) -> Callable[[np.ndarray], np.ndarray]:
        import tensorflow as tf

        embeddings, input_weights, recurrent, bias, output, output_bias = (
            tf.constant(self.weights[name], tf.float32) for name in WEIGHTS
        )
        # A word's share of the gates never changes, so it is multiplied out once and not at every occurrence.
        word_gates = embeddings @ input_weights + bias
        run = _compile_forward_pass(self.architecture.activation, self.architecture.pooling)
        return lambda steps: run(steps, word_gates, recurrent, output, output_bias).numpy()


@dataclass(frozen=True)
class Encoded:
    """Posts as word numbers: post i is `numbers[starts[i]:][:lengths[i]]`."""

    numbers: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    def batches(self, size: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows and their word numbers, in batches of one length, so that nothing is padded."""
        for length in np.unique(self.lengths):
            alike = np.flatnonzero(self.lengths == length)
            for rows in np.split(alike, range(size, len(alike), size)):
                numbers = self.numbers[self.starts[rows, None] + np.arange(length)]
                yield rows, numbers if length else np.full((len(rows), 1), UNKNOWN, np.int32)


@cache
def _compile_forward_pass(activation: str, pooling: str) -> Any:
    import tensorflow as tf

    squash = getattr(tf.nn, activation)
    matrix, vector = tf.TensorSpec([None, None]), tf.TensorSpec([None])

    @tf.function(
        input_signature=[tf.TensorSpec([None, None], tf.int32), matrix, matrix, matrix, vector], autograph=False
    )
    def forward(steps: Any, word_gates: Any, recurrent: Any, output: Any, output_bias: Any) -> Any:
        def advance(gates: Any, cell: Any) -> tuple[Any, Any]:
            admit, keep, candidate, reveal = tf.split(gates, 4, axis=1)
            cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * squash(candidate)
            return tf.sigmoid(reveal) * squash(cell), cell

        def read_word(step: Any, state: Any, cell: Any, pooled: Any) -> tuple[Any, ...]:
            state, cell = advance(tf.gather(word_gates, steps[step]) + state @ recurrent, cell)
            return step + 1, state, cell, tf.maximum(pooled, state) if pooling == "max" else state

        state, cell = advance(tf.gather(word_gates, steps[0]), 0.0)
        *_, pooled = tf.while_loop(lambda step, *_: step < tf.shape(steps)[0], read_word, (1, state, cell, state))
        return tf.nn.softmax(pooled @ output + output_bias)

    return forward
