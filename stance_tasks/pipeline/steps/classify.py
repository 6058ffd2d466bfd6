"""Each post's stance on the topics that name a classifier."""

import numpy as np
import pandas as pd

from stance_tasks.models.classifier import lean
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.pipeline.steps.text import PREPROCESS
from stance_tasks.store.outputs import Output


def classify(day: Day) -> Output:
    """P(favor) − P(against), missing where a post is not in the classifier's language."""
    languages = day.frame("texts", ["language"])["language"]
    stances = pd.DataFrame(index=pd.RangeIndex(len(languages)))
    for topic, reference in day.classifiers.items():
        model = reference.load_classifier(day.db, ("favor", "against"), day.study.languages)
        texts = day.frame("posts", ["text"])["text"]
        readable = languages.isin([model.language] if model.language else day.study.languages)
        stances[topic] = lean(model, texts[readable], "favor", "against").reindex(texts.index).astype(np.float32)
    return Output({"stances": stances})


def _classifier_settings(day: Day) -> object:
    return sorted((topic, reference.digest) for topic, reference in day.classifiers.items())


CLASSIFY = Step("classify", classify, (ASSEMBLE, PREPROCESS), settings=_classifier_settings, version=2)
