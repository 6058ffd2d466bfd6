"""Finds keywords and seeds in tokenized posts."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import accumulate

import numpy as np
import pandas as pd

from stance_tasks.study import Topic
from stance_tasks.text.chinese import simplify
from stance_tasks.text.tokenizer import cut, is_tag, split_tag
from stance_tasks.text.tokens import Tokens

# A name this long is no accident inside a hashtag, even where the English word splitter cuts through it.
_LONG_NAME = 6
_ACCENT = re.compile(r"[\u0300-\u036f]")


def fold(token: str) -> str:
    """The form in which tokens are compared: no case, no accents, Chinese in Simplified."""
    if token.isascii():
        return token.lower()
    plain = _ACCENT.sub("", unicodedata.normalize("NFD", token.casefold()))
    return simplify(unicodedata.normalize("NFC", plain)) or token


def fold_all(tokens: list[str]) -> pd.Series:
    folded = pd.Series(tokens, dtype="str")
    others = ~folded.str.isascii()
    return folded.str.lower().mask(others, folded[others].map(fold))


def _words_of(term: str) -> list[str]:
    return [fold(token) for piece in term.split() for token in cut(piece)]


def _is_part_of(name: str, tag: str) -> bool:
    """Whether `name` is one or more whole words of a hashtag or handle."""
    words = [fold(word) for word in split_tag(tag)]
    letters, cuts = "".join(words), {0, *accumulate(map(len, words))}
    if any(letters.startswith(name, start) and start + len(name) in cuts for start in cuts):
        return True
    return len(name) >= _LONG_NAME and name in letters and not any(name in word for word in words)


class TermFinder:
    """A term is a word, a phrase, a #hashtag or a @handle. Words are also found inside hashtags and handles."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._folded = fold_all(tokens.vocabulary)
        self._tags = self._folded[self._folded.str.startswith(("#", "@"))].str.replace("_", "")

    def locate(self, terms: Iterable[str]) -> np.ndarray:
        """For each entry of `tokens.codes`, whether it is part of an occurrence of one of the terms."""
        found = np.zeros(len(self._tokens.codes), bool)
        for words in filter(None, map(_words_of, terms)):
            found[self._find_phrase(words)] = True
            if not is_tag(words[0]):
                found |= self._is_one_of(self._tags_holding("".join(words)))
        return found

    def posts_at(self, found: np.ndarray) -> np.ndarray:
        """For each post, whether `locate` marked one of its tokens."""
        return np.bincount(self._tokens.owners[found], minlength=len(self._tokens)) > 0

    def posts_with(self, terms: Iterable[str]) -> np.ndarray:
        return self.posts_at(self.locate(terms))

    def _is_one_of(self, codes: list[int]) -> np.ndarray:
        wanted = np.zeros(len(self._tokens.vocabulary), bool)
        wanted[codes] = True
        return wanted[self._tokens.codes]

    def _tags_holding(self, name: str) -> list[int]:
        candidates = self._tags.index[self._tags.str.contains(name, regex=False)]
        return [code for code in candidates if _is_part_of(name, self._tokens.vocabulary[code])]

    def _find_phrase(self, words: list[str]) -> np.ndarray:
        tokens = self._tokens
        first, *rest = ((self._folded == word).to_numpy() for word in words)
        starts = np.flatnonzero(first[tokens.codes])
        starts = starts[starts + len(words) <= tokens.offsets[tokens.owners[starts] + 1]]
        for distance, is_word in enumerate(rest, 1):
            starts = starts[is_word[tokens.codes[starts + distance]]]
        return (starts[:, None] + np.arange(len(words))).ravel()


def match_topics(tokens: Tokens, topics: Mapping[str, Topic]) -> pd.DataFrame:
    """One column per topic: whether each post names it.

    An excluded term that overlaps a keyword ("trump card") cancels that occurrence alone.
    One that stands apart from the keywords ("diaz") takes the whole post off the topic.
    """
    finder = TermFinder(tokens)
    named = {}
    for name, topic in topics.items():
        hits = finder.locate(topic.keywords)
        kept, vetoed = hits.copy(), np.zeros(len(tokens), bool)
        for term in topic.exclude:
            excluded = finder.locate([term])
            kept &= ~excluded
            vetoed |= finder.posts_at(excluded) & ~finder.posts_at(excluded & hits)
        named[name] = finder.posts_at(kept) & ~vetoed
    return pd.DataFrame(named)
