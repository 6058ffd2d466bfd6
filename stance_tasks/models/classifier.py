"""What every kind of model offers."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import pandas as pd

# An activity, the work done and its total.
Progress = Callable[[str, int, int], None]
# With less balance, every post that says nothing adds to the commonest label. With more, the rare ones are overcounted.
_BALANCE_FOR_SHARES = 2 / 3


class Classifier(Protocol):
    @property
    def language(self) -> str | None:
        """The language of the training posts, if it is known."""

    @property
    def labels(self) -> list[str]: ...

    @property
    def balance(self) -> float:
        """Training weighed each post by 1 / (its label's count)^balance. At 1, all labels weigh the same."""

    @property
    def card(self) -> dict[str, Any]:
        """How the model was made, and how it scored."""

    def classify(self, texts: pd.Series) -> np.ndarray:
        """A row of probabilities per post, in the order of `labels`."""


def predict_labels(model: Classifier, texts: pd.Series) -> np.ndarray:
    return np.array(model.labels)[model.classify(texts).argmax(axis=1)]


def lean(model: Classifier, texts: pd.Series, towards: str, away: str) -> pd.Series:
    """P(`towards`) − P(`away`) for each post, at the balance that suits counting. Copies of a text are read once."""
    copies, distinct = pd.factorize(texts.fillna(""))
    odds = pd.DataFrame(model.classify(pd.Series(distinct, dtype="str")), columns=model.labels)
    counts = np.array([model.card.get("labels", {}).get(label, 1) for label in model.labels])
    odds *= counts ** (model.balance - _BALANCE_FOR_SHARES)
    return pd.Series(((odds[towards] - odds[away]) / odds.sum(axis=1)).to_numpy()[copies], texts.index)
