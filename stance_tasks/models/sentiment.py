"""Sentiment as the pipeline and `stance score` give it: the subjectivity filter, then the model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stance_tasks.models.classifier import Classifier
from stance_tasks.models.network import UNKNOWN, NetworkModel
from stance_tasks.paths import PACKAGE
from stance_tasks.text.subjectivity import english_lexicon, score_polarity
from stance_tasks.text.tokens import Tokens

STARTER_FILE = PACKAGE / "models" / "starter.safetensors"
LABELS = ["negative", "neutral", "positive"]
_SPELLINGS = {
    "negative": ["negative", "neg", "very negative", "1 star", "2 stars"],
    "neutral": ["neutral", "neu", "3 stars"],
    "positive": ["positive", "pos", "very positive", "4 stars", "5 stars"],
}
SENTIMENTS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings}


def are_sentiments(labels: Sequence[str]) -> bool:
    return set(labels) <= set(SENTIMENTS)


def find_subjective(
    tokens: Tokens, model: Classifier, subjectivity: str | None, language: str | None = None
) -> np.ndarray:
    """Which posts go on to the model. The others are neutral.

    By default a model with a neutral class is its own filter, and an English two-class model gets the lexicon's.
    """
    has_neutral = "neutral" in map(SENTIMENTS.get, model.labels)
    by_lexicon = subjectivity == "lexicon" or (subjectivity is None and not has_neutral)
    if by_lexicon and (language or model.language) == "en":
        return score_polarity(tokens, english_lexicon()) != 0
    return tokens.lengths > 0


@dataclass(frozen=True)
class Scores:
    """`probabilities` has the columns of `LABELS`. Words are counted only for models that have a vocabulary."""

    probabilities: pd.DataFrame
    words: int
    unknown_words: int

    @property
    def sentiment(self) -> np.ndarray:
        """−1, 0 or +1 for each post."""
        return self.probabilities.to_numpy().argmax(axis=1) - 1


def score_sentiment(
    tokens: Tokens, subjective: np.ndarray, model: Classifier, texts: pd.Series | None = None
) -> Scores:
    """A network reads the `tokens`. Other models read the `texts` that those were cut from."""
    rows = np.flatnonzero(subjective)
    if isinstance(model, NetworkModel):
        posts = model.encode(tokens.take(rows))
        predicted, words = model.predict(posts), posts.numbers
    else:
        predicted, words = model.classify((tokens.join() if texts is None else texts).iloc[rows]), np.empty(0)
    probabilities = np.tile(np.array([0, 1, 0], np.float32), (len(tokens), 1))
    probabilities[rows] = predicted @ np.equal.outer([SENTIMENTS[label] for label in model.labels], LABELS)
    return Scores(pd.DataFrame(probabilities, columns=LABELS), len(words), int((words == UNKNOWN).sum()))
