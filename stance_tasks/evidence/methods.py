"""Every way to score posts for a topic, by name. A positive score is favor, a negative one against, and 0 neither."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from stance_tasks.evidence.adaptive import score_adaptively
from stance_tasks.evidence.baselines import score_plain_svm, score_polarity_alone, score_randomly
from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.cotraining import score_cotraining
from stance_tasks.evidence.standpoint import score_standpoint
from stance_tasks.evidence.views import find_parser, view_dependencies, view_vectors, view_words
from stance_tasks.study import Topic

Scorer = Callable[[Corpus, Topic], np.ndarray]


def list_methods(languages: Iterable[str]) -> dict[str, Scorer]:
    """The methods that can run on these languages. The dependency view needs a parser for each."""
    views = {"words": view_words, "vectors": view_vectors}
    if all(map(find_parser, languages)):
        views["dependencies"] = view_dependencies
    cotrained = {
        f"cotraining/{name}{suffix}": partial(score_cotraining, view=view, balanced=bool(suffix))
        for name, view in views.items()
        for suffix in ("", "/balanced")
    }
    baselines = {"polarity": score_polarity_alone, "svm": score_plain_svm, "random": score_randomly}
    return {"adaptive": score_adaptively, "standpoint": score_standpoint, **cotrained, **baselines}
