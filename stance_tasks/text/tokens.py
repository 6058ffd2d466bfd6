"""The tokens of many posts at once. Python code runs once per distinct token; the rest is array work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_BLOCK_POSTS = 20_000


def as_arrow(texts: Sequence[str] | pd.Series | pa.Array) -> pa.Array:
    """One Arrow array of texts, with missing ones empty."""
    array = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
    whole = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    return whole.cast(pa.large_string()).fill_null("")


@dataclass(frozen=True)
class Tokens:
    """Post i holds the tokens `vocabulary[code] for code in codes[offsets[i]:offsets[i + 1]]`."""

    vocabulary: list[str]
    codes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def split(
        cls, texts: Sequence[str] | pd.Series | pa.Array, cut: Callable[[str], Sequence[str]] = str.split
    ) -> Self:
        """Split at ASCII white space, then `cut` each piece, which may be empty."""
        pieces = pc.ascii_split_whitespace(as_arrow(texts))
        encoded = pieces.flatten().dictionary_encode()
        return cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), pieces.offsets.to_numpy()).flat_map(cut)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> np.ndarray:
        """The post of each entry of `codes`."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def flat_map(self, replace: Callable[[str], Sequence[str]]) -> Self:
        """Replace each token by any number of tokens."""
        replacements = [replace(token) for token in self.vocabulary]
        encoded = pa.array(list(chain.from_iterable(replacements)), pa.large_string()).dictionary_encode()
        starts = np.concatenate([[0], np.cumsum(np.fromiter(map(len, replacements), np.int64, len(replacements)))])
        by_token = pa.LargeListArray.from_arrays(starts, encoded.indices)
        codes, lengths = [], [np.zeros(1, np.int64)]
        for _, block in self.blocks():
            taken = by_token.take(block.codes)
            codes.append(taken.flatten().to_numpy())
            lengths.append(np.diff(taken.offsets.to_numpy()[block.offsets]))
        return type(self)(encoded.dictionary.to_pylist(), np.concatenate(codes), np.concatenate(lengths).cumsum())

    def blocks(self) -> Iterator[tuple[slice, Self]]:
        """Runs of posts, each with its span of `codes`."""
        for first in range(0, max(len(self), 1), _BLOCK_POSTS):
            offsets = self.offsets[first : first + _BLOCK_POSTS + 1]
            span = slice(offsets[0], offsets[-1])
            yield span, type(self)(self.vocabulary, self.codes[span], offsets - offsets[0])

    def take(self, posts: np.ndarray) -> Self:
        """The posts at these positions."""
        if len(posts) == len(self) and (posts == np.arange(len(self))).all():
            return self
        taken = pa.LargeListArray.from_arrays(self.offsets, self.codes).take(posts)
        return type(self)(self.vocabulary, taken.flatten().to_numpy(), taken.offsets.to_numpy())

    def total(self, value: Callable[[str], float]) -> np.ndarray:
        """For each post, the sum of its tokens' values."""
        values = np.fromiter(map(value, self.vocabulary), np.float64, len(self.vocabulary))
        return np.bincount(self.owners, values[self.codes], len(self))

    def mark(self, wanted: Callable[[str], bool]) -> np.ndarray:
        """For each entry of `codes`, whether its token is wanted."""
        return np.fromiter(map(wanted, self.vocabulary), bool, len(self.vocabulary))[self.codes]

    def number_copies(self) -> np.ndarray:
        """A number per post, from 0 up, that posts with the same tokens share."""
        bounds, codes = pa.py_buffer(self.offsets.astype(np.int64) * 4), pa.py_buffer(self.codes.astype(np.int32))
        keys = pa.Array.from_buffers(pa.large_binary(), len(self), [None, bounds, codes])
        return keys.dictionary_encode().indices.to_numpy()

    def join(self) -> pd.Series:
        """Each post's tokens with spaces between them, which `split` reads back."""
        words = pa.array(self.vocabulary, pa.large_string()).take(self.codes)
        space = pa.scalar(" ", pa.large_string())
        return pd.Series(pc.binary_join(pa.LargeListArray.from_arrays(self.offsets, words), space), dtype="str")

    def to_lists(self) -> Iterable[list[str]]:
        return (post.split() for post in self.join())
