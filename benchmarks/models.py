"""Measure the models on the public data sets, and repeat the papers' comparisons.

    python benchmarks/models.py ../shared/data [PART ...]

Without parts it runs all of them. `encoder` needs the `transformers` extra and is skipped without it.
"""

import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from labelled_data import read_catalonia, read_ibereval, read_nlpcc, read_semeval_stance, read_sentiment140
from starter_data import read_tweeteval
from verified_accounts import measure_influence

from stance_tasks.models.classifier import predict_labels
from stance_tasks.models.comparison import NETWORKS, compare_sentiment, cross_validate, list_classifiers, score_all
from stance_tasks.models.examples import prepare
from stance_tasks.models.labelling import label_posts
from stance_tasks.models.linear import Pretrained
from stance_tasks.models.metrics import measure
from stance_tasks.models.recipes import SENTIMENT_PRESETS, TrainingSet, select_sentiments
from stance_tasks.models.sentiment import LABELS, find_subjective, score_sentiment
from stance_tasks.models.stacking import train_linear
from stance_tasks.models.transformer import Encoder
from stance_tasks.pipeline.models import load_starter
from stance_tasks.text.tokenizer import tokenize

ENCODERS = ["sentence-transformers/all-mpnet-base-v2", "intfloat/e5-small-v2", "FacebookAI/roberta-base"]
MULTILINGUAL_ENCODERS = ["sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "FacebookAI/xlm-roberta-base"]

Rows = Iterator[tuple[str, dict[str, float]]]


def measure_starter(data: Path) -> Rows:
    starter, validation, test = load_starter(), read_tweeteval(data, "val"), read_tweeteval(data, "test")
    tokens = tokenize(validation["text"])
    for subjectivity in ("model", "lexicon"):
        sentiment = score_sentiment(tokens, find_subjective(tokens, starter, subjectivity), starter).sentiment
        yield f"validation, {subjectivity} filter", measure(validation["label"], np.array(LABELS)[sentiment + 1])
    yield "test", measure(test["label"], label_posts(test["text"], starter)["label"].fillna("").to_numpy(str))


def measure_emoticons(data: Path) -> Rows:
    posts = select_sentiments(read_sentiment140(data), "paper", 0)
    yield from score_all(posts, compare_sentiment(TrainingSet(posts, "en", SENTIMENT_PRESETS["paper"]))).items()


def _test(split: tuple[pd.DataFrame, pd.DataFrame], pretrained: Pretrained = Pretrained()) -> dict[str, float]:  # noqa: B008
    """One model per target, and one score over all test posts, as in the shared tasks."""
    train, test = (part if "target" in part else part.assign(target="") for part in split)
    predicted = np.empty(len(test), object)
    for target, posts in train.groupby("target"):
        rows = (test["target"] == target).to_numpy()
        predicted[rows] = predict_labels(
            train_linear(TrainingSet(prepare(posts), None), pretrained), test["text"][rows]
        )
    return measure(test["label"], predicted)


def measure_stance(data: Path) -> Rows:
    yield "SemEval-2016, ngram", _test(read_semeval_stance(data))
    yield "SemEval-2016, ngram+starter", _test(read_semeval_stance(data), Pretrained(load_starter()))
    for language in ("es", "ca"):
        yield f"Catalonia {language}, ngram", _test(read_catalonia(data, language))
    yield "NLPCC-2016, ngram", _test(read_nlpcc(data))


def measure_encoder(data: Path) -> Rows:
    if find_spec("transformers"):
        pretrained = Pretrained(load_starter(), [Encoder(name) for name in ENCODERS])
        yield "SemEval-2016, ngram+encoder", _test(read_semeval_stance(data), pretrained)
        pretrained = Pretrained(encoders=[Encoder(name, remember=True) for name in MULTILINGUAL_ENCODERS])
        yield "NLPCC-2016, ngram+encoder", _test(read_nlpcc(data), pretrained)
        for column in ("stance", "gender"):
            yield from _cross_validate_ibereval(data, column, "es", list_classifiers(["ngram"], pretrained))


def _cross_validate_ibereval(data: Path, column: str, language: str, trainers: dict) -> Rows:
    posts = prepare(read_ibereval(data, language, column))
    for name, scores in score_all(posts, cross_validate(TrainingSet(posts, language), trainers)).items():
        yield f"{column} {language}, {name}", scores


def measure_ibereval(data: Path) -> Rows:
    for column in ("stance", "gender"):
        for language in ("es", "ca"):
            yield from _cross_validate_ibereval(data, column, language, list_classifiers(NETWORKS, Pretrained()))


def measure_grid(data: Path) -> Rows:
    """The two tasks of the third paper's figures."""
    trainers = list_classifiers(["maxpool"], Pretrained(), lengths=[10, 20, 40], sizes=[32, 128])
    for column, language in (("stance", "ca"), ("gender", "es")):
        yield from _cross_validate_ibereval(data, column, language, trainers)


PARTS: dict[str, Callable[[Path], Rows]] = {
    "starter": measure_starter,
    "stance": measure_stance,
    "encoder": measure_encoder,
    "ibereval": measure_ibereval,
    "grid": measure_grid,
    "emoticons": measure_emoticons,
    "influence": measure_influence,
}


def main(data: Path, parts: list[str]) -> None:
    for part in parts or PARTS:
        print(f"\n{part}")
        for name, scores in PARTS[part](data):
            print(
                f"  {name:36}", "  ".join(f"{metric} {100 * value:.1f}" for metric, value in scores.items()), flush=True
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
