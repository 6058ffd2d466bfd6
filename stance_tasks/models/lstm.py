"""The LSTM's fast forward pass."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

from stance_tasks.cores import side_by_side
from stance_tasks.models.network import BATCH_SIZE, PADDING, Encoded, NetworkModel

WEIGHTS = ("embeddings", "input_weights", "recurrent_weights", "bias", "output_weights", "output_bias")


class LstmModel(NetworkModel):
    """Embeddings → one LSTM layer → softmax."""

    kind = "lstm"
    weight_names = WEIGHTS

    def predict(self, posts: Encoded) -> np.ndarray:
        """Batches have one shape, so that XLA compiles once. Posts go by length, so that few steps are padding."""
        results = np.empty((len(posts.lengths), len(self.labels)), np.float32)
        order, forward = np.argsort(posts.lengths, kind="stable"), self._forward

        def fill(start: int) -> None:
            rows = order[start : start + BATCH_SIZE]
            results[rows] = forward(posts.pad(rows, BATCH_SIZE, self.architecture.max_length))[: len(rows)]

        side_by_side(fill, range(0, len(order), BATCH_SIZE))
        return results

    @cached_property
    def _forward(self) -> Callable[[np.ndarray], np.ndarray]:
        import tensorflow as tf

        embeddings, input_weights, recurrent, bias, output, output_bias = (
            tf.constant(self.weights[name], tf.float32) for name in WEIGHTS
        )
        # A word's share of the gates never changes, so it is multiplied out once and not at every occurrence.
        weights = embeddings @ input_weights + bias, recurrent, output, output_bias
        run = _compile_forward_pass(self.architecture.activation, self.architecture.pooling)
        return lambda numbers: run(numbers.T, *weights).numpy()


@cache
def _compile_forward_pass(activation: str, pooling: str) -> Any:
    import tensorflow as tf

    squash = getattr(tf.nn, activation)
    matrix, vector = tf.TensorSpec([None, None]), tf.TensorSpec([None])
    signature = [tf.TensorSpec([None, None], tf.int32), matrix, matrix, matrix, vector]

    def sigmoid(values: Any) -> Any:
        return 0.5 + 0.5 * tf.tanh(0.5 * values)  # the same, without a division

    @tf.function(input_signature=signature, autograph=False, jit_compile=True)
    def forward(steps: Any, word_gates: Any, recurrent: Any, output: Any, output_bias: Any) -> Any:
        def advance(gates: Any, cell: Any) -> tuple[Any, Any]:
            admit, keep, candidate, reveal = tf.split(gates, 4, axis=1)
            cell = sigmoid(keep) * cell + sigmoid(admit) * squash(candidate)
            return sigmoid(reveal) * squash(cell), cell

        def read_word(step: Any, state: Any, cell: Any, pooled: Any) -> tuple[Any, ...]:
            words = tf.gather(steps, step)
            state, cell = advance(tf.gather(word_gates, words) + state @ recurrent, cell)
            with_word = tf.maximum(pooled, state) if pooling == "max" else state
            return step + 1, state, cell, tf.where(words[:, None] == PADDING, pooled, with_word)

        longest = tf.reduce_sum(tf.sign(tf.reduce_max(steps, axis=1)))
        state, cell = advance(tf.gather(word_gates, steps[0]), 0.0)
        *_, pooled = tf.while_loop(lambda step, *_: step < longest, read_word, (1, state, cell, state))
        return tf.nn.softmax(pooled @ output + output_bias)

    return forward
