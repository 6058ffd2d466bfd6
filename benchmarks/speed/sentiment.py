"""Times raw text to sentiment on all cores: the starter model, VADER and, with the `transformers` extra, roberta-base.

    python benchmarks/speed/sentiment.py TEXTS.parquet

Each is loaded before its clock starts. Prints posts a second as JSON.
"""

import json
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context

import pandas as pd

CORES = len(os.sched_getaffinity(0))
ROBERTA_POSTS = 1000


def rate(score, texts):
    score(texts[:100])
    began = time.perf_counter()
    score(texts[100:])
    return (len(texts) - 100) / (time.perf_counter() - began)


def rate_stance(texts):
    from stance_tasks.cores import collect_garbage_rarely
    from stance_tasks.models.labelling import classify_posts
    from stance_tasks.pipeline.models import load_starter

    collect_garbage_rarely()  # as the commands do
    return rate(lambda some: classify_posts(some, load_starter()), texts)


def rate_vader(texts):
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    analyzer = SentimentIntensityAnalyzer()
    return rate(lambda some: [analyzer.polarity_scores(text) for text in some], texts)


def rate_roberta(texts):
    """In batches of like length. Its head is untrained, which changes no cost."""
    from transformers import pipeline

    classify = pipeline("text-classification", "FacebookAI/roberta-base")
    return rate(lambda some: classify(sorted(some, key=len), batch_size=32), list(texts[:ROBERTA_POSTS]))


def main(path):
    texts = pd.read_parquet(path)["text"]
    with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
        rates = {"VADER": sum(pool.map(rate_vader, [list(texts[core::CORES]) for core in range(CORES)]))}
        if find_spec("transformers"):
            rates["roberta-base"] = pool.submit(rate_roberta, texts).result()
    print(json.dumps(rates | {"stance": rate_stance(texts)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
