"""Cuts posts into words, #Hashtags, @Handles, emoticons, emoji and a few marks. Links are dropped."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd
import pyarrow.compute as pc
import regex

from stance_tasks.text.tokens import Tokens, as_arrow

LINK = r"(?i)\b(?:https?://|www\.|[a-z0-9][a-z0-9.-]*\.(?:com|org|net|gov|io|co|ly|it|be)/)[!-~]*"
MAX_TOKEN_LENGTH = 100

# These scripts put no spaces between words, so each of their characters is a token.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}\uFE0E\uFE0F\u20E3]]"
_NAME_CHARACTER = rf"[{_LETTER}\d_]"
# Patterns run with concurrent=False: giving up the GIL for one word costs threads far more than it gains.
_TOKEN = regex.compile(
    rf"""
    (?<!{_NAME_CHARACTER})[#@]{_NAME_CHARACTER}{{1,{MAX_TOKEN_LENGTH}}}
    | (?<!\d)[:;=]['-]?[)(\]\[DPp/|](?![\w/]) | </?3(?!\d)
    | {_LETTER}{{1,{MAX_TOKEN_LENGTH}}}(?:(?<=[nN])'[tT]\b)?
    | (?<=\w)'(?i:s|m|d|re|ve|ll)\b
    | \d{{1,{MAX_TOKEN_LENGTH}}}
    | [{_UNSPACED}\p{{Extended_Pictographic}}!?.,"]
    """,
    regex.VERBOSE | regex.V1,
)
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")
_TAG_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\d+")


def tokenize(texts: Sequence[str] | pd.Series) -> Tokens:
    """Words come in lower case. Hashtags and handles keep their case, which marks the words in them."""
    return Tokens.split(pc.replace_substring_regex(as_arrow(texts), LINK, " "), cut)


def cut(piece: str) -> list[str]:
    """The tokens of one piece of text."""
    if not piece.isascii():
        piece = unicodedata.normalize("NFKC", piece).translate(_PLAIN_QUOTES)
    elif len(piece) <= MAX_TOKEN_LENGTH and (stem := piece.rstrip(".,!?")):
        # Most pieces are one word or tag and perhaps some marks, which needs no pattern.
        if stem.isalpha():
            return [stem.lower(), *piece[len(stem) :]]
        if is_tag(stem) and stem[1:].replace("_", "").isalnum():
            return [stem, *piece[len(stem) :]]
    return [token if is_tag(token) else token.lower() for token in _TOKEN.findall(piece, concurrent=False)]


def is_tag(token: str) -> bool:
    """Whether a token is a hashtag or a handle."""
    return token[0] in "#@"


def split_tag(tag: str) -> tuple[str, ...]:
    """The words of a hashtag or handle: `#NeverTrump` and `#nevertrump` both give never, trump."""
    return tuple(word for part in _TAG_PART.findall(tag, concurrent=False) for word in _split_letters(part.lower()))


@lru_cache(maxsize=2**18)
def _split_letters(letters: str) -> Sequence[str]:
    import wordninja

    return wordninja.split(letters) if letters.isascii() else [letters]
