"""Skip-gram word vectors."""

from typing import TYPE_CHECKING

from stance_tasks.errors import StanceError
from stance_tasks.text.tokens import Tokens

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def train_vectors(words: Tokens, size: int, min_count: int, max_words: int, seed: int) -> "KeyedVectors":
    from gensim.models import Word2Vec

    posts = list(words.to_lists())
    # One worker, because several make the result depend on thread timing.
    model = Word2Vec(
        vector_size=size, sg=1, alpha=0.02, min_count=min_count, max_final_vocab=max_words, seed=seed, workers=1
    )
    model.build_vocab(posts)
    if not len(model.wv):
        raise StanceError(f"No word occurs {min_count} times in these {len(posts)} posts. Train on more of them.")
    model.train(posts, total_examples=len(posts), epochs=model.epochs)
    return model.wv
