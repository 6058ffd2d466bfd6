"""Posts as numbers that mean the same on every day: hashed terms, and keys that copies share."""

import numpy as np
import pandas as pd
from scipy import sparse

from stance_tasks.text.matching import fold_all
from stance_tasks.text.tokenizer import is_tag
from stance_tasks.text.tokens import Tokens

# Single tokens take the lower half of the columns, and pairs of neighbours the upper.
COLUMNS = 2**22
FIRST_PAIR = COLUMNS // 2
_PARTS, _WORDS_IN_A_PART = 3, 3
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Terms:
    """The work goes by blocks of posts, whose arrays fit the processor's cache."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._hashes = pd.util.hash_array(fold_all(tokens.vocabulary).to_numpy(object), categorize=False)
        self._is_plain = np.array([not is_tag(token) for token in tokens.vocabulary], bool)
        self._is_word = np.array([token[0].isalpha() for token in tokens.vocabulary], bool)

    def count(self, masked: np.ndarray) -> sparse.csr_array:
        """A row per post: its tokens and its pairs of neighbouring words. `masked` marks tokens to leave out."""
        return sparse.vstack([self._count(block, masked[span]) for span, block in self._tokens.blocks()], "csr")

    def key_copies(self) -> np.ndarray:
        """A row of keys per post, 0 where there are too few words for one.

        Posts with the same words share the first key, whatever their handles, hashtags, numbers and links. Each
        further key covers a third of all words, so posts that differ in a word or two still share one.
        """
        return np.vstack([self._key_copies(block) for _, block in self._tokens.blocks()])

    def _count(self, tokens: Tokens, masked: np.ndarray) -> sparse.csr_array:
        codes, owners = tokens.codes[~masked], tokens.owners[~masked]
        hashes, plain = self._hashes[codes], self._is_plain[codes]
        columns = np.zeros((len(codes), 2), np.int32)
        columns[:, 0] = hashes % FIRST_PAIR
        columns[1:, 1] = (hashes[:-1] * _MIXER + hashes[1:]) % FIRST_PAIR + FIRST_PAIR
        present = np.ones(columns.shape, bool)
        present[:1, 1] = False
        present[1:, 1] = plain[:-1] & plain[1:] & (owners[:-1] == owners[1:])
        lengths = np.bincount(owners, 1 + present[:, 1], len(tokens))
        starts = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
        return sparse.csr_array((np.ones(starts[-1], bool), columns[present], starts), (len(tokens), COLUMNS))

    def _key_copies(self, tokens: Tokens) -> np.ndarray:
        is_word = self._is_word[tokens.codes]
        hashes = self._hashes[tokens.codes[is_word]]
        cells = tokens.owners[is_word] * _PARTS + (hashes % _PARTS).astype(np.int64)
        # 40 bits of each hash, so that their sum is exact as a float.
        sums = np.bincount(cells, hashes >> 24, len(tokens) * _PARTS).reshape(-1, _PARTS)
        enough = np.bincount(cells, minlength=sums.size).reshape(-1, _PARTS) >= _WORDS_IN_A_PART
        return np.column_stack([sums.sum(axis=1), sums * enough]).astype(np.int64)
