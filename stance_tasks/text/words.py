"""Which tokens a model or a lexicon reads."""

import re
from collections.abc import Callable, Sequence

from stance_tasks.text.tokenizer import split_tag

NEGATIONS = frozenset(
    ["cannot", "neither", "never", "no", "nobody", "none", "nor", "not", "nothing", "nowhere", "without"]
)
# English function words. The usual lists also drop "against", "well" and the like, which carry opinion.
STOP_WORDS = frozenset(
    """a about after again all am an and any are as at be because been before being between both but by can could did
    do does doing during each for from further had has have having he her here hers herself him himself his how i if
    in into is it its itself just me my myself of on once or other our ours ourselves own rt same shall she should so
    some such than that the their theirs them themselves then there these they this those through to until us via was
    we were what when where which while who whom why will with would you your yours yourself yourselves""".split()  # noqa: SIM905
)
# Lucene's short list, less its negations and "but". Pronouns and auxiliaries tell a model who feels what.
_FEW_STOP_WORDS = frozenset(
    """a an and are as at be by for if in into is it of on or rt such that the their then there these they this to via
    was will with""".split()  # noqa: SIM905
)
_STRETCHED = re.compile(r"(.)\1{2,}")


def is_negation(word: str) -> bool:
    return word in NEGATIONS or word.endswith("n't")


def content_words(token: str) -> Sequence[str]:
    """No hashtags, handles, emoticons, marks or stop words; negations stay."""
    return (token,) if token[0].isalpha() and token not in STOP_WORDS else ()


def hashtag_words(token: str) -> Sequence[str]:
    return split_tag(token) if token[0] == "#" else ()


def all_words(token: str) -> Sequence[str]:
    """Everything but who was mentioned: hashtags as words, numbers as 0, "sooooo" as "soo"."""
    if token[0] == "@":
        return ("@",)
    if token[0] == "#":
        return ("#", *("0" if word.isdigit() else word for word in split_tag(token)))
    return ("0",) if token.isdigit() else (_STRETCHED.sub(r"\1\1", token),)


def paper_words(token: str) -> Sequence[str]:
    """The first paper's reading: no hashtags, emoticons, numbers or stop words."""
    is_prose = token[0].isalpha() or token[0] in "@'!?.,"
    return all_words(token) if is_prose and token not in _FEW_STOP_WORDS else ()


READINGS: dict[str, Callable[[str], Sequence[str]]] = {"paper": paper_words, "all": all_words}
