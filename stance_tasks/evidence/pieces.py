"""Cuts words into character n-grams."""

from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
from scipy import sparse

from stance_tasks.text.chinese import is_han


def split_words(vocabulary: list[str], posts_with: np.ndarray, posts: int) -> sparse.csr_array:
    """A row per word and a column per piece, weighted by rarity. A piece of one post alone teaches nothing."""
    pieces = [_list_pieces(word) for word in vocabulary]
    encoded = pa.array(list(chain.from_iterable(pieces)), pa.large_string()).dictionary_encode()
    columns, distinct = encoded.indices.to_numpy(), encoded.dictionary
    starts = np.cumsum([0, *map(len, pieces)])
    holds = sparse.csr_array((np.ones(len(columns)), columns, starts), (len(vocabulary), len(distinct)))
    counts = posts_with @ holds
    return sparse.csr_array(holds[:, counts > 1] * np.log1p(posts / counts[counts > 1]))


@lru_cache(maxsize=2**16)
def _list_pieces(word: str) -> tuple[str, ...]:
    """The word itself, and its n-grams: of 1 and 2 characters in Chinese, else of 3 to 5."""
    letters, sizes = (word, (1, 2)) if is_han(word) else (f" {word.lstrip('#')} ", (3, 4, 5))
    grams = [letters[start : start + size] for size in sizes for start in range(len(letters) - size + 1)]
    return (word,) if word[0] == "@" else tuple(dict.fromkeys([word, *grams]))
