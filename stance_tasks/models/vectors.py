"""Word vectors: skip-gram training, GloVe and word2vec files, and the blend of two spaces (equation 12)."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from stance_tasks.errors import StanceError
from stance_tasks.models.archive import pack, unpack
from stance_tasks.models.classifier import Progress
from stance_tasks.text.tokens import Tokens

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

ALPHA = 0.7
MIN_SHARED_WORDS = 10
# After the usual five passes over a few thousand posts, all vectors still point the same way.
_EPOCHS = (5, 40)


def train_vectors(
    words: Tokens,
    size: int,
    min_count: int,
    max_words: int,
    words_to_read: int,
    seed: int,
    progress: Progress = lambda *_: None,
) -> "KeyedVectors":
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):  # type: ignore[misc]
        done = 0

        def on_epoch_begin(self, model: Word2Vec) -> None:
            progress("Word vectors, epoch", self.done, model.epochs)
            self.done += 1

    posts = list(words.to_lists())
    # One worker, because several make the result depend on thread timing.
    model = Word2Vec(
        vector_size=size, sg=1, alpha=0.02, min_count=min_count, max_final_vocab=max_words, seed=seed, workers=1
    )
    model.build_vocab(posts)
    if not len(model.wv):
        raise StanceError(f"No word occurs {min_count} times in these {len(posts)} posts. Train on more of them.")
    epochs = int(np.clip(words_to_read // len(words.codes), *_EPOCHS))
    model.train(posts, total_examples=len(posts), epochs=epochs, callbacks=[Reporter()])
    return model.wv


def make_vectors(words: Sequence[str], values: np.ndarray) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    vectors = KeyedVectors(values.shape[1])
    vectors.add_vectors(list(words), values)
    return vectors


def blend_vectors(topic: "KeyedVectors", general: "KeyedVectors", alpha: float) -> "KeyedVectors":
    """α·topic + (1 − α)·general. A word that only one of them knows keeps its vector.

    Separately trained spaces have unrelated axes, so `general` is first turned and scaled to lie on `topic`.
    """
    from scipy.linalg import orthogonal_procrustes

    shared = [word for word in topic.index_to_key if word in general]
    if len(shared) < MIN_SHARED_WORDS:
        raise StanceError(f"The posts and the vectors have {len(shared)} words in common. Are they in one language?")
    ours, theirs = topic[shared], general[shared]
    rotation, _ = orthogonal_procrustes(theirs, ours)
    alignment = rotation * (np.linalg.norm(ours) / np.linalg.norm(theirs))
    others = [number for number, word in enumerate(general.index_to_key) if word not in topic]
    values = np.concatenate([topic.vectors, general.vectors[others] @ alignment])
    values[[topic.key_to_index[word] for word in shared]] = alpha * ours + (1 - alpha) * theirs @ alignment
    return make_vectors(topic.index_to_key + [general.index_to_key[number] for number in others], values)


def read_vectors(path: Path, max_words: int) -> "KeyedVectors":
    """The first words of a GloVe or word2vec file, in lower case. The binary form is named `.bin`."""
    from gensim.models import KeyedVectors
    from xopen import xopen

    with xopen(path, "rb", threads=0) as stream:
        first = stream.readline(2**20).split()
    has_header = len(first) == 2 and all(map(bytes.isdigit, first))
    try:
        vectors = KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=".bin" in path.suffixes, no_header=not has_header, limit=max_words
        )
    except (ValueError, EOFError, TypeError):
        vectors = None
    if not vectors or not vectors.vector_size:
        raise StanceError(f"{path} is no GloVe or word2vec file: each line must be a word and its numbers.")
    firsts: dict[str, int] = {}
    for word, number in vectors.key_to_index.items():
        firsts.setdefault(word.lower(), number)
    return make_vectors(list(firsts), vectors.vectors[list(firsts.values())])


def pack_vectors(vectors: "KeyedVectors", card: dict[str, Any]) -> bytes:
    return pack({"kind": "vectors", "vocabulary": vectors.index_to_key, "card": card}, {"vectors": vectors.vectors})


def unpack_vectors(data: bytes) -> "KeyedVectors":
    description, arrays = unpack(data)
    if description["kind"] != "vectors":
        raise StanceError("This model is a classifier, not word vectors. `stance train vectors` makes those.")
    return make_vectors(description["vocabulary"], arrays["vectors"])
