"""From a day's texts to tokens, topics and sentiment. Each frame has one row per row of `posts`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from stance_tasks.models.classifier import Classifier
from stance_tasks.models.network import NetworkModel
from stance_tasks.models.sentiment import LABELS, find_subjective, score_sentiment
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.pipeline.steps.check_collected import CHECK_COLLECTED
from stance_tasks.store.outputs import Output
from stance_tasks.text.language import identify_languages
from stance_tasks.text.matching import match_topics
from stance_tasks.text.tokenizer import tokenize
from stance_tasks.text.tokens import Tokens


def preprocess(day: Day) -> Output:
    posts = day.frame("posts", ["text", "language"])
    language = identify_languages(posts["text"], day.study.languages, posts["language"])
    tokens = tokenize(posts["text"])
    return Output(
        {
            "texts": pd.DataFrame({"length": tokens.lengths, "language": language}),
            "vocabulary": pd.DataFrame({"token": tokens.vocabulary}, dtype="str"),
            "tokens": pd.DataFrame({"code": tokens.codes}, copy=False),
        }
    )


def find_topics(day: Day) -> Output:
    return Output({"topics": match_topics(day.tokens(), day.study.topics)})


def _by_model(day: Day, texts: pd.DataFrame) -> Iterator[tuple[np.ndarray, Tokens, Classifier, str]]:
    """The posts of each language that has a model. No model sees another language's."""
    for language, reference in day.models.items():
        rows = np.flatnonzero(texts["language"] == language)
        if len(rows):
            yield rows, day.tokens().take(rows), reference.load_sentiment(day.db, language), language


def filter_subjective(day: Day) -> Output:
    texts = day.frame("texts")
    subjective = np.zeros(len(texts), bool)
    for rows, tokens, model, language in _by_model(day, texts):
        subjective[rows] = find_subjective(tokens, model, day.study.subjectivity, language)
    return Output({"subjectivity": pd.DataFrame({"subjective": subjective})})


def score(day: Day) -> Output:
    texts, subjective = day.frame("texts"), day.frame("subjectivity")["subjective"].to_numpy()
    probabilities = np.full((len(texts), len(LABELS)), np.nan, np.float32)
    sentiment = pd.Series(pd.NA, texts.index, "Int8")
    summary = {"words": 0.0, "unknown_words": 0.0, "usual_unknown_words": 0.0}
    for rows, tokens, model, _ in _by_model(day, texts):
        originals = None if isinstance(model, NetworkModel) else day.frame("posts", ["text"])["text"].iloc[rows]
        scores = score_sentiment(tokens, subjective[rows], model, originals)
        probabilities[rows], sentiment.iloc[rows] = scores.probabilities, scores.sentiment
        summary["words"] += scores.words
        summary["unknown_words"] += scores.unknown_words
        summary["usual_unknown_words"] += scores.words * model.card.get("unknown_words", 0.0)
    return Output({"scores": pd.DataFrame(probabilities, columns=LABELS).assign(sentiment=sentiment)}, summary)


def _topic_settings(day: Day) -> object:
    return [(name, topic.keywords, topic.exclude) for name, topic in day.study.topics.items()]


def _model_settings(day: Day) -> object:
    return day.study.subjectivity, sorted((language, model.digest) for language, model in day.models.items())


PREPROCESS = Step("preprocess", preprocess, (ASSEMBLE,), (CHECK_COLLECTED,), lambda day: day.study.languages, 2)
FIND_TOPICS = Step("find_topics", find_topics, (PREPROCESS,), settings=_topic_settings)
FILTER_SUBJECTIVE = Step("filter_subjective", filter_subjective, (PREPROCESS,), settings=_model_settings)
SCORE = Step("score", score, (ASSEMBLE, PREPROCESS, FILTER_SUBJECTIVE), settings=_model_settings)
