"""Precision at the top of each side's evidence, and speed: `python benchmarks/evidence.py DATA [--methods ...]`.

No method sees a label. The default's weights were chosen on the `train` parts; the `test` parts had no say.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from evidence_data import load_brexit, load_brexit_unlabelled, load_nlpcc, load_semeval, load_topics

from stance_tasks.evidence.corpus import Corpus
from stance_tasks.evidence.methods import list_methods
from stance_tasks.evidence.picking import Verdicts
from stance_tasks.models.sentiment import score_sentiment
from stance_tasks.pipeline.models import load_starter
from stance_tasks.pipeline.steps.shortlist import SHORTLIST_POSTS
from stance_tasks.sources.lexicons import read_lexicon
from stance_tasks.text.tokenizer import tokenize

MINORITY = 0.0125
TIMED_POSTS = 42_000


def add_tone(posts: pd.DataFrame) -> pd.DataFrame:
    """The starter model's sentiment, which the pipeline has for English."""
    tokens = tokenize(posts["text"])
    scores = score_sentiment(tokens, tokens.lengths > 0, load_starter()).probabilities
    return posts.assign(tone=(scores["positive"] - scores["negative"]).to_numpy())


def precision(verdicts: Verdicts, posts: pd.DataFrame, among: pd.Series, side: int, top: int) -> float:
    """The right posts over `top`, so that a place left empty counts as wrong."""
    picked = verdicts.pick_posts(side, among.to_numpy(), top)
    return (posts["side"].to_numpy()[picked["row"]] == side).sum() / top


def measure_targets(name: str, posts: pd.DataFrame, methods: Sequence[str], lexicons: dict) -> pd.DataFrame:
    rows = []
    for target, topic in load_topics(name).items():
        corpus = Corpus(posts[posts["target"] == target], lexicons)
        parts = {"all": corpus.posts["part"].notna(), "test": corpus.posts["part"] == "test"}
        for method in methods:
            verdicts = Verdicts(corpus, topic, method)
            rows += [
                (method, target, part, stance, precision(verdicts, corpus.posts, among, side, 20))
                for part, among in parts.items()
                for stance, side in (("favor", 1), ("against", -1))
            ]
    return pd.DataFrame(rows, columns=["method", "target", "part", "side", "precision"])


def measure_minority(data: Path, methods: Sequence[str], draws: int) -> pd.DataFrame:
    """Each draw keeps the leave and unclear accounts, and as many remain accounts as make 1.25% of the posts."""
    labelled, [topic] = add_tone(load_brexit(data)), load_topics("brexit").values()
    unlabelled = load_brexit_unlabelled(data).sample(SHORTLIST_POSTS - len(labelled), random_state=1)
    unlabelled, others = add_tone(unlabelled), labelled[labelled["side"] != -1]
    remain, rows = labelled[labelled["side"] == -1], []
    for part, pool in (("all", remain), ("test", remain[remain["part"] == "test"])):
        for draw in range(draws):
            wanted = round(others["account"].nunique() * MINORITY / (1 - MINORITY))
            drawn = pool["account"].drop_duplicates().sample(wanted, random_state=draw)
            corpus = Corpus(pd.concat([others, pool[pool["account"].isin(drawn)], unlabelled]).assign(unit="account"))
            anonymous = corpus.with_columns(account=None)
            runs = [(method, Verdicts(corpus, topic, method)) for method in methods]
            for method, verdicts in [*runs, ("adaptive, authors withheld", Verdicts(anonymous, topic))]:
                rows.append((method, part, precision(verdicts, corpus.posts, corpus.posts["part"].notna(), -1, 10)))
    return pd.DataFrame(rows, columns=["method", "part", "precision"])


def time_default(data: Path) -> float:
    """CPU seconds from raw texts to both sides' posts and keyterms, sentiment included."""
    posts, [topic] = load_brexit_unlabelled(data).sample(TIMED_POSTS, random_state=2), load_topics("brexit").values()
    started = time.process_time()
    verdicts, everything = Verdicts(Corpus(add_tone(posts)), topic), np.ones(len(posts), bool)
    for side in (1, -1):
        verdicts.pick_posts(side, everything, 20)
        verdicts.pick_keyterms(side, everything, 20)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    available = list(list_methods(["en", "zh"]))
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", nargs="+", default=available, choices=available)
    parser.add_argument("--draws", type=int, default=20)
    arguments = parser.parse_args()
    data, methods = arguments.data, arguments.methods
    print(f"{TIMED_POSTS:,} posts: {time_default(data):.1f} CPU seconds")
    lexicons = {"zh": read_lexicon(data / "lexicons" / "ntusd", "zh")}
    for name, posts in (("semeval", add_tone(load_semeval(data))), ("nlpcc", load_nlpcc(data))):
        results = measure_targets(name, posts, methods, lexicons)
        for by, rows in (("method", results), ("target", results[results["method"] == methods[0]])):
            table = rows.pivot_table("precision", by, ["part", "side"], sort=False)
            print(f"\n{name}, top 20\n{(100 * table).round(1).to_string()}")
    # Co-training needs likes, shares and comments, which this set lacks, and is slow at this size.
    results = measure_minority(data, [it for it in methods if not it.startswith("cotraining")], arguments.draws)
    table = results.pivot_table("precision", "method", "part", ["mean", "sem"], sort=False)
    print(f"\nbrexit, remain's top 10\n{(100 * table).round(1).to_string()}")


if __name__ == "__main__":
    main()
