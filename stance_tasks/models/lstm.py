"""The LSTM's fast forward pass."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np

from stance_tasks.models.network import NetworkModel

WEIGHTS = ("embeddings", "input_weights", "recurrent_weights", "bias", "output_weights", "output_bias")


class LstmModel(NetworkModel):
    """Embeddings → one LSTM layer → softmax."""

    kind = "lstm"
    weight_names = WEIGHTS

    @cached_property
    def _forward(self) -> Callable[[np.ndarray], np.ndarray]:
        import tensorflow as tf

        embeddings, input_weights, recurrent, bias, output, output_bias = (
            tf.constant(self.weights[name], tf.float32) for name in WEIGHTS
        )
        # A word's share of the gates never changes, so it is multiplied out once and not at every occurrence.
        word_gates = embeddings @ input_weights + bias
        run = _compile_forward_pass(self.architecture.activation, self.architecture.pooling)
        return lambda numbers: run(numbers.T, word_gates, recurrent, output, output_bias).numpy()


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
