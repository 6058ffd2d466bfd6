"""Posts as every method reads them: sentences of words, each word with its lexicon score."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from stance_tasks.evidence.pieces import split_words
from stance_tasks.text.chinese import is_han, segment
from stance_tasks.text.lexicon import Lexicon, load_english
from stance_tasks.text.matching import TermFinder, fold
from stance_tasks.text.sentences import split_sentences
from stance_tasks.text.tokenizer import LINK, tokenize
from stance_tasks.text.tokens import as_arrow
from stance_tasks.text.words import STOP_WORDS, is_negation

Lexicons = Mapping[str, Lexicon]
# Too common to be keyterms, though a sentiment model may want them.
_STOP_WORDS = STOP_WORDS | frozenset(
    """also amp back down even ever every get go going got know let like make many more most much need new now off one
    only out over really said say says see still take things think today too two up very want way""".split()  # noqa: SIM905
)
_CHINESE_STOP_WORDS = frozenset(
    """一个 一些 一下 一定 一样 一直 不是 不会 不能 不要 不过 为了 为什么 也是 什么 今天 他们 以及
    但是 你们 其实 可以 可能 因为 如果 就是 已经 应该 怎么 我们 或者 所以 时候 没有 然后 现在
    真的 而且 自己 虽然 觉得 还是 还有 这个 这么 这些 这样 这种 那个 那么 那些 都是 只是""".split()  # noqa: SIM905
)


class Corpus:
    """`posts` needs `text`. A missing `language` is English, which has a lexicon unless `lexicons` replaces it.

    An array "per word" has an entry for each of `words.codes`, that is, for each word of each sentence.
    """

    def __init__(self, posts: pd.DataFrame, lexicons: Lexicons | None = None) -> None:
        self.posts = posts.reset_index(drop=True)
        self.languages = self.posts.get("language", pd.Series("en", self.posts.index))
        self.sentences, self.post_of_sentence = split_sentences(posts["text"])
        tokens = tokenize(self.sentences)
        self._finder = TermFinder(tokens)
        self._spelled, self._starts = segment(tokens)
        self.words = self._spelled.flat_map(lambda word: (fold(word),))
        self.post_of_word = self.post_of_sentence[self.words.owners]
        self._lexicons = {"en": load_english(), **(lexicons or {})}

    def __len__(self) -> int:
        return len(self.posts)

    def with_columns(self, **columns: object) -> Self:
        """The same posts, not read again, with further columns."""
        twin = copy(self)
        twin.posts = self.posts.assign(**columns)
        return twin

    def column(self, name: str) -> np.ndarray:
        """A number per post, or 0 where the study does not have it."""
        return self.posts[name].to_numpy(float, na_value=0.0) if name in self.posts else np.zeros(len(self))

    def locate(self, terms: Iterable[str]) -> np.ndarray:
        """Per word, whether it is part of one of the terms."""
        return np.logical_or.reduceat(self._finder.locate(terms), self._starts)

    def per_sentence(self, per_word: np.ndarray) -> np.ndarray:
        return np.bincount(self.words.owners, per_word, len(self.sentences))

    def per_post(self, per_sentence: np.ndarray) -> np.ndarray:
        return np.bincount(self.post_of_sentence, per_sentence, len(self))

    def sum_posts(self, per_word: np.ndarray) -> np.ndarray:
        return np.bincount(self.post_of_word, per_word, len(self))

    def posts_at(self, marked: np.ndarray) -> np.ndarray:
        """For each post, whether one of its words is marked."""
        return np.bincount(self.post_of_word[marked], minlength=len(self)) > 0

    def bag(self, kept: np.ndarray) -> sparse.csr_array:
        """A row per post and a column per word of the vocabulary: 1 where the post holds that word and it is kept."""
        cells = (self.post_of_word[kept].astype(np.int32), self.words.codes[kept])
        counts = sparse.csr_array((np.ones(kept.sum()), cells), (len(self), len(self.words.vocabulary)))
        return counts.sign()

    def spell(self, code: int, kept: np.ndarray) -> str:
        """How a word of the vocabulary is most often written at the kept places: Traditional, say, or #CamelCase."""
        return self._spelled.vocabulary[np.bincount(self._spelled.codes[kept & (self.words.codes == code)]).argmax()]

    @cached_property
    def polarity(self) -> np.ndarray:
        """Per word, its score in the lexicon of its post's language, reversed by a negation."""
        scores = np.zeros(len(self.words.codes))
        for lexicon, sentences in self._by_lexicon:
            scores[sentences[self.words.owners]] = lexicon.score(self.words.take(np.flatnonzero(sentences)))
        return scores

    @cached_property
    def negated(self) -> np.ndarray:
        """Per word, whether a negation reverses it."""
        negated = np.zeros(len(self.words.codes), bool)
        for lexicon, sentences in self._by_lexicon:
            negated[sentences[self.words.owners]] = lexicon.find_negated(self.words.take(np.flatnonzero(sentences)))
        return negated

    @cached_property
    def content(self) -> np.ndarray:
        """Per word, whether it can be a keyterm: a hashtag, or a word that is no stop word or lone character."""
        return self.words.mark(_is_content)

    @cached_property
    def whole_bag(self) -> sparse.csr_array:
        return self.bag(np.ones(len(self.words.codes), bool))

    @cached_property
    def content_bag(self) -> sparse.csr_array:
        return self.bag(self.content)

    @cached_property
    def pieces(self) -> sparse.csr_array:
        return split_words(self.words.vocabulary, self.whole_bag.sum(axis=0), len(self))

    @cached_property
    def has_link(self) -> np.ndarray:
        return np.asarray(pc.match_substring_regex(as_arrow(self.posts["text"]), LINK))

    @cached_property
    def _by_lexicon(self) -> list[tuple[Lexicon, np.ndarray]]:
        chosen = [(lexicon, (self.languages == language).to_numpy()) for language, lexicon in self._lexicons.items()]
        return [(lexicon, posts[self.post_of_sentence]) for lexicon, posts in chosen if posts.any()]


def _is_content(word: str) -> bool:
    if len(word) < 2 or not (word[0].isalpha() or word[0] == "#"):
        return False
    return word not in (_CHINESE_STOP_WORDS if is_han(word) else _STOP_WORDS) and not is_negation(word)
