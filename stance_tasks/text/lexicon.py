"""Scores words by a sentiment lexicon, with negation."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache

import numpy as np
import pandas as pd

from stance_tasks.text.chinese import is_han, segment, simplify
from stance_tasks.text.matching import fold
from stance_tasks.text.subjectivity import english_lexicon
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.tokens import Tokens
from stance_tasks.text.words import NEGATIONS

NEGATION_REACH = 3
CLAUSE_ENDS = frozenset([",", ".", "!", "?", "but", "但", "但是", "可是"])
CHINESE_NEGATIONS = "不 没 没有 无 未 别 非 勿 不是 不要 不会 不能 不再 并不 并非 绝不 从不 毫无 无法 不用 不该 不太"
_CONTRACTIONS = "ain aren can couldn didn doesn don hadn hasn haven isn shouldn wasn weren won wouldn"
# Added to a character's count, so that one seen in a word or two says little.
_CHARACTER_DOUBT = 5


class Lexicon:
    """`scores` holds words and phrases. A Chinese word that is not listed is scored from its characters."""

    def __init__(self, scores: Mapping[str, float], negations: Collection[str] = ()) -> None:
        entries = segment(tokenize(list(scores)))[0].flat_map(lambda word: (fold(word),))
        values = np.array(list(scores.values()), float)
        hashes = _hash_words(entries)
        self._phrases = {}
        for length in sorted(set(entries.lengths.tolist()) - {0}, reverse=True):
            alike = entries.lengths == length
            keys = _hash_phrases(hashes, entries.offsets[:-1][alike], length)
            self._phrases[length] = pd.Series(values[alike]).groupby(keys).mean()
        self._negations = frozenset(map(fold, negations))
        self._characters = _score_characters(scores)

    def score(self, words: Tokens) -> np.ndarray:
        """The score of each entry of `words.codes`, which are folded. A phrase's score goes to its first word."""
        scores = np.array([self._guess(word) for word in words.vocabulary], float)[words.codes]
        hashes, ends = _hash_words(words), words.offsets[words.owners + 1]
        free = np.ones(len(scores), bool)
        negating = words.mark(self._negations.__contains__)
        for length, listed in self._phrases.items():
            starts = np.flatnonzero(free & (np.arange(len(free)) + length <= ends))
            found = listed.index.get_indexer(_hash_phrases(hashes, starts, length))
            spans, found = starts[found >= 0, None] + np.arange(length), found[found >= 0]
            spans, found = spans[free[spans].all(axis=1)], found[free[spans].all(axis=1)]
            scores[spans], free[spans] = 0, False
            scores[spans[:, 0]] = listed.to_numpy()[found]
            if length > 1:
                negating[spans] = False
        return np.where(negating, 0, scores) * np.where(_find_negated(words, negating), -1, 1)

    def find_negated(self, words: Tokens) -> np.ndarray:
        """For each entry of `words.codes`, whether a negation just before it reverses it."""
        return _find_negated(words, words.mark(self._negations.__contains__))

    def _guess(self, word: str) -> float:
        """The mean score of a Chinese word's characters, as CopeOpi has it."""
        if not self._characters or not is_han(word) or len(word) == 1:
            return 0.0
        sign, stem = (-1, word[1:]) if word[0] in self._negations else (1, word)
        return sign * sum(self._characters.get(character, 0.0) for character in stem) / len(stem)


def _hash_words(words: Tokens) -> np.ndarray:
    return pd.util.hash_array(np.array(words.vocabulary, object), categorize=False)[words.codes]


def _hash_phrases(hashes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    keys = hashes[starts]
    for distance in range(1, length):
        keys = keys * np.uint64(1_000_003) + hashes[starts + distance]
    return keys


def _find_negated(words: Tokens, negating: np.ndarray) -> np.ndarray:
    """Whether an odd number of negations stands within reach before a word, in its clause."""
    places = np.arange(len(negating))
    clause_starts = np.maximum.accumulate(np.where(words.mark(CLAUSE_ENDS.__contains__), places, 0))
    reach = np.maximum.reduce([places - NEGATION_REACH, clause_starts, words.offsets[words.owners]])
    seen = np.concatenate([[0], np.cumsum(negating)])
    return (seen[places] - seen[reach]) % 2 == 1


def _score_characters(scores: Mapping[str, float]) -> dict[str, float]:
    """(P − N) / (P + N), where P and N are a character's counts in lists of positive and negative words of one size."""
    positive, negative = (
        Counter(simplify("".join(word for word, score in scores.items() if score * sign > 0 and is_han(word))))
        for sign in (1, -1)
    )
    balance = (positive.total() or 1) / (negative.total() or 1)
    return {
        it: (positive[it] - balance * negative[it]) / (positive[it] + balance * negative[it] + _CHARACTER_DOUBT)
        for it in positive | negative
    }


@cache
def load_english() -> Lexicon:
    """VADER's words, scored from −4 to 4."""
    scores = {word: score for word, score in english_lexicon().items() if word.isalpha() and len(word) > 2}
    stems = _CONTRACTIONS.split()
    return Lexicon(scores, [*NEGATIONS, *(f"{stem}'t" for stem in stems), "dont", "cant", "isnt", "doesnt", "didnt"])
