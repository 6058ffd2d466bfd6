"""Counts of hashed n-grams, for many posts at once. A stored model depends on every detail here."""

import zlib
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.tokens import as_arrow

VIEWS = ("words", "characters", "word_parts", "shapes")
MAX_CHARACTERS = 2000
_BITS = 23
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SHAPES = ((r"[\p{Ll}\p{Lo}]+", "a"), (r"\p{Lu}+", "A"), (r"\d", "0"))


def count_ngrams(texts: pd.Series) -> Iterator[sparse.csr_array]:
    """For each of `VIEWS`, a row per post and a column per hash."""
    texts = texts.fillna("").str[:MAX_CHARACTERS]
    tokens = tokenize(texts)
    words = np.array([zlib.crc32(word.lower().encode()) for word in tokens.vocabulary], np.uint64)[tokens.codes]
    yield _count(words, tokens.lengths, 1, 2)
    yield _count(*_spell(texts), 1, 5)
    characters, lengths = _spell(" " + texts.str.lower() + " ")
    yield _count(characters, lengths, 2, 5, breaks=characters == ord(" "))
    # How a post is typed ("Aa, a 00!!") says much about who wrote it.
    shapes = as_arrow(texts)
    for letters, shape in _SHAPES:
        shapes = pc.replace_substring_regex(shapes, letters, shape)
    yield _count(*_spell("^" + pd.Series(shapes, dtype="str") + "$"), 1, 5)


def _spell(texts: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The code points of all the texts, and each text's length."""
    code_points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    return code_points.astype(np.uint64), texts.str.len().to_numpy(int)


def _count(
    symbols: np.ndarray, lengths: np.ndarray, shortest: int, longest: int, breaks: np.ndarray | None = None
) -> sparse.csr_array:
    """An n-gram may start or end on one of the `breaks`, but not reach across one."""
    posts = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    hashes, whole = np.zeros(len(symbols), np.uint64), np.ones(len(symbols), bool)
    rows, columns = [], []
    for size in range(1, longest + 1):
        last = symbols[size - 1 :]
        hashes = (hashes[: len(last)] + last + np.uint64(1)) * _MIXER
        whole = whole[: len(last)] & (posts[: len(last)] == posts[size - 1 :])
        if breaks is not None and size > 2:
            whole &= ~breaks[size - 2 :][: len(last)]
        if size >= shortest:
            rows.append(posts[: len(last)][whole])
            columns.append((hashes[whole] >> np.uint64(64 - _BITS)).astype(np.int32))
    cells = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=(len(lengths), 2**_BITS))
