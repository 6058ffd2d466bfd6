"""Every way to score posts for a topic, by name. A positive score is favor, a negative one against, and 0 neither."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd

from stance_tasks.evidence.adaptive import score_adaptively
from stance_tasks.evidence.baselines import score_plain_svm, score_polarity_alone, score_randomly
from stance_tasks.evidence.corpus import Corpus, Lexicons
from stance_tasks.evidence.cotraining import score_cotraining
from stance_tasks.evidence.standpoint import score_standpoint
from stance_tasks.evidence.views import view_dependencies, view_vectors, view_words
from stance_tasks.study import Topic

Scorer = Callable[[Corpus, Topic], np.ndarray]

_VIEWS = {"words": view_words, "vectors": view_vectors} | (
    {"dependencies": view_dependencies} if find_spec("spacy") else {}
)
SCORERS: dict[str, Scorer] = {
    "adaptive": score_adaptively,
    "standpoint": score_standpoint,
    **{
        f"cotraining/{name}{suffix}": partial(score_cotraining, view=view, balanced=bool(suffix))
        for name, view in _VIEWS.items()
        for suffix in ("", "/balanced")
    },
    "polarity": score_polarity_alone,
    "svm": score_plain_svm,
    "random": score_randomly,
}


def score_posts(method: str, posts: pd.DataFrame, topic: Topic, lexicons: Lexicons | None = None) -> np.ndarray:
    """`posts` has `text`, and whatever else `Corpus` reads. The methods learn from all of them, without labels."""
    return SCORERS[method](Corpus(posts, lexicons), topic)


METHODS: dict[str, Callable[..., np.ndarray]] = {name: partial(score_posts, name) for name in SCORERS}
