"""What every kind of model offers."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import pandas as pd

# An activity, the work done and its total.
Progress = Callable[[str, int, int], None]


class Classifier(Protocol):
    @property
    def language(self) -> str | None:
        """The language of the training posts, if it is known."""

    @property
    def labels(self) -> list[str]: ...

    @property
    def card(self) -> dict[str, Any]:
        """How the model was made, and how it scored."""

    def classify(self, texts: pd.Series) -> np.ndarray:
        """A row of probabilities per post, in the order of `labels`."""


def predict_labels(model: Classifier, texts: pd.Series) -> np.ndarray:
    return np.array(model.labels)[model.classify(texts).argmax(axis=1)]


def lean(model: Classifier, texts: pd.Series, towards: str, away: str) -> pd.Series:
    """P(`towards`) − P(`away`) for each post. Copies of a text are read once."""
    copies, distinct = pd.factorize(texts.fillna(""))
    probabilities = pd.DataFrame(model.classify(pd.Series(distinct, dtype="str")), columns=model.labels)
    return pd.Series((probabilities[towards] - probabilities[away]).to_numpy()[copies], texts.index)
