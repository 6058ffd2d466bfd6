"""How well predicted labels match true ones."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

SIDES = ["favor", "against"]


def choose_metric(labels: Collection[str]) -> str:
    """What models are ranked by: the stance tasks' F_avg, or else a measure that the largest class cannot win."""
    return "f_avg" if set(SIDES) <= set(labels) else "macro_recall"


def measure(truth: np.ndarray | pd.Series, predicted: np.ndarray) -> dict[str, float]:
    """Means over the classes that occur in `truth`. `f_avg` is the mean F1 of favor and against."""
    by_class = measure_classes(truth, predicted)
    scores = {"accuracy": float(np.mean(np.asarray(truth) == predicted))}
    scores |= {f"macro_{name}": float(by_class[name].mean()) for name in ("precision", "recall", "f1")}
    if set(SIDES) <= set(by_class.index):
        scores["f_avg"] = float(by_class.loc[SIDES, "f1"].mean())
    return scores


def measure_classes(truth: np.ndarray | pd.Series, predicted: np.ndarray) -> pd.DataFrame:
    from sklearn.metrics import precision_recall_fscore_support

    true = np.asarray(truth, str)
    labels = np.unique(true)
    columns = precision_recall_fscore_support(true, np.asarray(predicted, str), labels=labels, zero_division=0)
    return pd.DataFrame(dict(zip(("precision", "recall", "f1", "posts"), columns, strict=True)), labels.tolist())


def find_held_out_scores(card: Mapping[str, Any]) -> Mapping[str, float]:
    """What a card says its model scored on posts that it was not trained on."""
    return card.get("cross_validation", {}).get(card.get("architecture")) or card.get("validation", {})
