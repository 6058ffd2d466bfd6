"""Sentiment as the pipeline and `stance score` give it: the subjectivity filter, then the model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stance_tasks.models.lstm import UNKNOWN, LstmModel
from stance_tasks.paths import PACKAGE
from stance_tasks.text.subjectivity import english_lexicon, score_polarity
from stance_tasks.text.tokens import Tokens

STARTER_FILE = PACKAGE / "models" / "starter.safetensors"
LABELS = ["negative", "neutral", "positive"]


def find_subjective(tokens: Tokens, model: LstmModel, subjectivity: str | None) -> np.ndarray:
    """Which posts go on to the model. The others are neutral.

    By default a model with a neutral class is its own filter, and a two-class model gets the lexicon's.
    """
    by_lexicon = subjectivity == "lexicon" or (subjectivity is None and "neutral" not in model.labels)
    if by_lexicon and model.language == "en":
        return score_polarity(tokens, english_lexicon()) != 0
    return tokens.lengths > 0


@dataclass(frozen=True)
class Scores:
    """`probabilities` has the columns of `LABELS`."""

    probabilities: pd.DataFrame
    words: int
    unknown_words: int

    @property
    def sentiment(self) -> np.ndarray:
        """−1, 0 or +1 for each post."""
        return self.probabilities.to_numpy().argmax(axis=1) - 1


def score_sentiment(tokens: Tokens, subjective: np.ndarray, model: LstmModel) -> Scores:
    probabilities = np.tile(np.array([0, 1, 0], np.float32), (len(tokens), 1))
    posts = model.encode(tokens.take(np.flatnonzero(subjective)))
    predicted = pd.DataFrame(model.predict(posts), columns=model.labels)
    probabilities[subjective] = predicted.reindex(columns=LABELS, fill_value=0.0)
    return Scores(
        pd.DataFrame(probabilities, columns=LABELS), len(posts.numbers), int((posts.numbers == UNKNOWN).sum())
    )
