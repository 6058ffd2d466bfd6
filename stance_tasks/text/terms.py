"""The words and hashtags that most authors used."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stance_tasks.text.chinese import segment
from stance_tasks.text.tokens import Tokens
from stance_tasks.text.words import STOP_WORDS, is_negation


def count_terms(tokens: Tokens, authors: np.ndarray) -> pd.Series:
    """How many authors used each term. `authors` numbers each post's author, so repeating a term adds nothing."""
    terms = segment(tokens)[0].flat_map(_as_term)
    size = max(len(terms.vocabulary), 1)
    used = np.unique_counts(authors[terms.owners].astype(np.int64) * size + terms.codes).values % size
    return pd.Series(np.bincount(used, minlength=len(terms.vocabulary)), pd.Index(terms.vocabulary, dtype="str"))


def _as_term(token: str) -> Sequence[str]:
    is_word = token[0].isalpha() and token not in STOP_WORDS and not is_negation(token)
    return (token.lower(),) if len(token) > 1 and (is_word or token[0] == "#") else ()
