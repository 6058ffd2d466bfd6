"""Chinese: one spelling for both scripts, and words out of characters."""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from stance_tasks.text.tokens import Tokens

_HAN = regex.compile(r"\p{Han}")
# Taiwan's spellings of two common words, which OpenCC leaves alone because Simplified has these characters too.
_VARIANTS = {"著": "着", "妳": "你"}


def is_han(token: str) -> bool:
    return not token.isascii() and _HAN.match(token, concurrent=False) is not None


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def _simplify_character(character: str) -> str:
    simple = _converter().convert(character)[0]
    return _VARIANTS.get(simple, simple) if simple == character else _simplify_character(simple)


def simplify(text: str) -> str:
    """Simplified, a character at a time, so that a keyword and a post change alike whatever surrounds them."""
    return _HAN.sub(lambda found: _simplify_character(found[0]), text, concurrent=False)


def is_function_word(word: str) -> bool:
    """Whether it is one adverb, conjunction, pronoun, preposition, particle, number or word of time or place."""
    import rjieba

    [(_, part_of_speech), *more] = rjieba.tag(simplify(word))
    return not more and part_of_speech[0] in "dcrpumqtf"


def segment(tokens: Tokens) -> tuple[Tokens, np.ndarray]:
    """Join Han characters into words. Also gives the place in `tokens.codes` at which each word starts."""
    han = np.fromiter(map(is_han, tokens.vocabulary), bool, len(tokens.vocabulary))
    if not han.any():
        return tokens, np.arange(len(tokens.codes))
    import rjieba

    # One character stands for each token, so a place in this text is a place in the codes.
    stand_ins = [simplify(token) if wanted else " " for token, wanted in zip(tokens.vocabulary, han, strict=True)]
    chinese = np.unique(tokens.owners[han[tokens.codes]])
    some = tokens.take(chinese)
    text = np.array(stand_ins, "<U1")[some.codes].tobytes().decode("utf-32-le")
    lengths = [len(word) for start, end in pairwise(some.offsets.tolist()) for word in rjieba.cut(text[start:end])]
    bounds = np.cumsum([0, *lengths])
    spelled = pa.array(tokens.vocabulary, pa.large_string())
    joined = pc.binary_join(
        pa.LargeListArray.from_arrays(bounds, spelled.take(some.codes)), pa.scalar("", spelled.type)
    )
    words = pa.concat_arrays([spelled, joined]).dictionary_encode()
    # In the other posts, each token stays a word.
    places = np.arange(len(some.codes)) + (tokens.offsets[chinese] - some.offsets[:-1])[some.owners]
    codes = tokens.codes.copy()
    codes[places] = -1
    codes[places[bounds[:-1]]] = words.indices.to_numpy()[len(spelled) :]
    starts = np.flatnonzero(codes >= 0)
    return Tokens(words.dictionary.to_pylist(), codes[starts], np.searchsorted(starts, tokens.offsets)), starts
