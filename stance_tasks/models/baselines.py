"""The majority class, and the first paper's naive Bayes and extreme learning machine. They are compared, not stored."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from stance_tasks.models.network import FIRST_WORD, NetworkModel
from stance_tasks.models.recipes import TrainingSet
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.words import READINGS

# From texts to their labels.
Predictor = Callable[[pd.Series], np.ndarray]
_ELM_UNITS = 1000


def train_majority(data: TrainingSet) -> Predictor:
    commonest = data.posts["label"].mode().iloc[0]
    return lambda texts: np.full(len(texts), commonest)


def train_naive_bayes(data: TrainingSet) -> Predictor:
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    def read(texts: pd.Series) -> pd.Series:
        return tokenize(texts).flat_map(READINGS[data.recipe.architecture.reading]).join()

    model = make_pipeline(CountVectorizer(analyzer=str.split), MultinomialNB(fit_prior=False))
    model.fit(read(data.posts["text"]), data.posts["label"].to_numpy(str))
    return lambda texts: model.predict(read(texts))


def train_elm(data: TrainingSet) -> Predictor:
    """A random sigmoid layer on each post's mean word vector. Only the output is fitted, by least squares."""
    from sklearn.linear_model import RidgeClassifier

    values = data.vectors.vectors
    embeddings = np.pad(values - values.mean(axis=0), [(FIRST_WORD, 0), (0, 0)])
    reader = NetworkModel(data.recipe.architecture, data.language, data.labels, data.vectors.index_to_key, {}, {})

    def average(texts: pd.Series) -> np.ndarray:
        return reader.encode(tokenize(texts)).average(embeddings)

    random, means = np.random.default_rng(data.seed), average(data.posts["text"])
    weights = random.standard_normal((values.shape[1], _ELM_UNITS), np.float32)
    weights /= (means @ weights).std() or 1
    biases = random.standard_normal(_ELM_UNITS, np.float32)
    output = RidgeClassifier(class_weight="balanced")
    output.fit(special.expit(means @ weights + biases), data.posts["label"].to_numpy(str))
    return lambda texts: output.predict(special.expit(average(texts) @ weights + biases))
