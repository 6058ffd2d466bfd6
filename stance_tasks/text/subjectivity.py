"""The lexicon filter that lets neutral posts skip the LSTM (equations 1 and 2)."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from stance_tasks.text.tokens import Tokens
from stance_tasks.text.words import content_words, hashtag_words


@cache
def english_lexicon() -> Mapping[str, float]:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer().lexicon


def score_polarity(tokens: Tokens, lexicon: Mapping[str, float]) -> np.ndarray:
    """The sign of the lexicon sum over each post's hashtags or, where that is 0, over its content words."""
    by_hashtags, by_content = (
        np.sign(tokens.flat_map(words).total(lambda word: lexicon.get(word, 0.0)).round(9))
        for words in (hashtag_words, content_words)
    )
    return np.where(by_hashtags != 0, by_hashtags, by_content).astype(np.int8)
