"""Labels a file's posts as a study would."""

import numpy as np
import pandas as pd

from stance_tasks.models.classifier import Classifier, Progress
from stance_tasks.models.network import NetworkModel
from stance_tasks.models.sentiment import LABELS, are_sentiments, find_subjective, score_sentiment
from stance_tasks.text.language import identify_languages
from stance_tasks.text.tokenizer import tokenize


def label_posts(texts: pd.Series, model: Classifier, progress: Progress = lambda *_: None) -> pd.DataFrame:
    """Each post's `label`, then its probabilities. All are missing for a post in another language."""
    labels = LABELS if are_sentiments(model.labels) else model.labels
    probabilities = np.full((len(texts), len(labels)), np.nan)
    readable = np.arange(len(texts))
    if model.language:
        readable = np.flatnonzero(identify_languages(texts, [model.language]) == model.language)
    step = 200_000 if isinstance(model, NetworkModel) else 2000
    for start in range(0, len(readable), step):
        progress("Scoring", start, len(readable))
        rows = readable[start : start + step]
        probabilities[rows] = classify_posts(texts.iloc[rows], model)
    table = pd.DataFrame(probabilities, texts.index, labels)
    chosen = pd.Series(np.array(labels)[probabilities.argmax(axis=1)], texts.index, name="label")
    return pd.concat([chosen.where(table.iloc[:, 0].notna()), table], axis=1)


def classify_posts(texts: pd.Series, model: Classifier) -> np.ndarray:
    """Each post's probabilities, whatever its language."""
    if not are_sentiments(model.labels):
        return model.classify(texts)
    tokens = tokenize(texts)
    return score_sentiment(tokens, find_subjective(tokens, model, None), model, texts).probabilities.to_numpy()
