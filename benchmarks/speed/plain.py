"""The paper's method as a competent programmer would first write it, with the product's own model.

    python benchmarks/speed/plain.py STUDY MODEL DATABASE_URL

json, pandas, padded Keras `predict`, networkx and `execute_values`. It borrows the product's word rules, checks and
final sums, so that both give the same shares. Prints each step's seconds and the shares as JSON.
"""

import gzip
import html
import json
import os
import re
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import keras
import networkx as nx
import numpy as np
import pandas as pd
import psycopg2
from psycopg2.extras import execute_values

from stance_tasks.models.lstm import WEIGHTS, LstmModel
from stance_tasks.models.network import FIRST_WORD, UNKNOWN
from stance_tasks.opinion.paper import estimate_paper
from stance_tasks.quality.validation import Check, run_checks
from stance_tasks.study import load_study
from stance_tasks.text.subjectivity import english_lexicon
from stance_tasks.text.tokenizer import LINK, cut, is_tag, split_tag
from stance_tasks.text.words import content_words, hashtag_words, paper_words

SCHEMA = """
CREATE TABLE records (day date, id text, context boolean, time timestamptz, account text, handle text,
    followers bigint, text text, repost_of text, quote_of text, PRIMARY KEY (day, id));
CREATE TABLE posts (day date, id text, text text, topics text[], sentiment int, rank float, PRIMARY KEY (day, id));
CREATE TABLE accounts (day date, account text, rank float, PRIMARY KEY (day, account));
CREATE TABLE shares (span text, method text, topic text, share float, favor float);
"""
seconds = Counter()


@contextmanager
def timed(step):
    began = time.perf_counter()
    yield
    seconds[step] += time.perf_counter() - began


def insert(connection, table, frame):
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
    with connection, connection.cursor() as cursor:
        execute_values(cursor, f"INSERT INTO {table} VALUES %s", rows, page_size=5000)


def describe(tweet, context):
    user = tweet["user"]
    repost_of, quote_of = (tweet.get(link, {}).get("id_str") for link in ("retweeted_status", "quoted_status"))
    text = None if repost_of else html.unescape(tweet["text"])
    return (tweet["id_str"], context, tweet["created_at"], user["id_str"], user["screen_name"],
            user["followers_count"], text, repost_of, quote_of)  # fmt: skip


def read(path):
    rows = []
    with gzip.open(path, "rt") as lines:
        for tweet in map(json.loads, lines):
            rows.append(describe(tweet, False))
            if original := tweet.get("retweeted_status") or tweet.get("quoted_status"):
                rows.append(describe(original, True))
    columns = ["post", "context", "time", "account", "handle", "followers", "text", "repost_of", "quote_of"]
    records = pd.DataFrame(rows, columns=columns).sort_values("context", kind="stable").drop_duplicates("post")
    return records.assign(time=pd.to_datetime(records["time"], format="%a %b %d %H:%M:%S %z %Y"))


def find_topics(tokens, study):
    words = {word for token in tokens for word in (split_tag(token) if is_tag(token) else [token])}
    return [name for name, topic in study.topics.items() if words.intersection(topic.keywords)]


def is_subjective(tokens, lexicon):
    return any(
        round(sum(lexicon.get(word, 0) for token in tokens for word in reading(token)), 9)
        for reading in (hashtag_words, content_words)
    )


def build_network(model):
    shape, words = model.architecture, len(model.vocabulary) + FIRST_WORD
    network = keras.Sequential(
        [
            keras.Input((shape.max_length,)),
            keras.layers.Embedding(words, model.weights["embeddings"].shape[1], mask_zero=True),
            keras.layers.LSTM(shape.units, activation=shape.activation),
            keras.layers.Dense(2, activation="softmax"),
        ]
    )
    network.set_weights([model.weights[name] for name in WEIGHTS])
    return network


def score(posts, model, network):
    numbers = {word: number for number, word in enumerate(model.vocabulary, FIRST_WORD)}
    encoded = [[numbers.get(w, UNKNOWN) for t in tokens for w in paper_words(t)] or [UNKNOWN] for tokens in posts]
    padded = keras.utils.pad_sequences(encoded, model.architecture.max_length, padding="post", truncating="post")
    return network.predict(padded, batch_size=512, verbose=0).argmax(axis=1) * 2 - 1


def rank(actions, weights):
    """`actions` has `account` and `post` under each pair of edge types."""
    graph = nx.DiGraph()
    for (action, reaction), pairs in actions.items():
        pairs = pairs.drop_duplicates()
        nodes = {"account": "a" + pairs["account"], "post": "p" + pairs["post"]}
        for kind, source, target in ((action, "account", "post"), (reaction, "post", "account")):
            shares = getattr(weights, kind) / pairs.groupby(source)[source].transform("size")
            for start, end, weight in zip(nodes[source], nodes[target], shares, strict=True):
                graph.add_edge(start, end, weight=weight + graph.get_edge_data(start, end, {"weight": 0})["weight"])
    # networkx's tolerance is on the mean change. This one takes about as many rounds as the product does.
    ranks = pd.Series(nx.katz_centrality(graph, 0.85, 0.15, tol=1e-7, normalized=False, weight="weight"))
    return (ranks[ranks.index.str[0] == kind].rename(lambda node: node[1:]) for kind in "pa")


def publish_shares(connection, span, estimates):
    insert(connection, "shares", estimates.assign(span=span)[["span", "method", "topic", "share", "favor"]])


def main(study_file, model_file, url):
    del os.environ["TF_NUM_INTRAOP_THREADS"]  # the product's setting; TensorFlow's own is to use every core
    study, model = load_study(Path(study_file)), LstmModel.from_bytes(Path(model_file).read_bytes())
    network, lexicon, connection = build_network(model), english_lexicon(), psycopg2.connect(url)
    connection.cursor().execute(SCHEMA)
    days = []
    for day in study.days():
        with timed("import"):
            records = read(study.folder / f"{day}.jsonl.gz")
            insert(connection, "records", records.assign(day=day)[["day", *records]])
        with timed("checks"):
            times = records.loc[~records["context"], "time"]
            checks = [Check("ids", "", records["post"], unique=True), Check("days", "", times.dt.day, day.day, day.day)]
            assert run_checks(checks, ())["passed"].all()
        with timed("text"):
            posts = records[records["repost_of"].isna()].copy()
            tokens = posts["text"].map(
                lambda text: [t for piece in re.sub(LINK, " ", text).split() for t in cut(piece)]
            )
            posts["topics"] = tokens.map(lambda post: find_topics(post, study))
            subjective = tokens.map(lambda post: is_subjective(post, lexicon))
        with timed("score"):
            posts["sentiment"] = 0
            posts.loc[subjective, "sentiment"] = score(tokens[subjective], model, network)
        with timed("rank"):
            own = records[~records["context"]]
            links = (
                own[["account", link]].dropna().rename(columns={link: "post"}) for link in ("repost_of", "quote_of")
            )
            kinds = [("posting", "posted"), ("sharing", "shared"), ("retweeting", "retweeted")]
            post_ranks, account_ranks = rank(
                dict(zip(kinds, [posts[["account", "post"]], *links], strict=True)), study.influence
            )
        with timed("aggregate"):
            opinions = posts[~posts["context"] & (posts["topics"].str.len() == 1)]
            opinions = opinions[["post", "account", "sentiment"]].assign(
                topic=opinions["topics"].str[0], voter=opinions["account"], unit="account", platform="x", language="en"
            )
            days.append((opinions.reset_index(drop=True), post_ranks, account_ranks))
            publish_shares(connection, str(day), estimate_paper(study, *days[-1]))
        with timed("publish"):
            rows = posts.assign(day=day, rank=posts["post"].map(post_ranks))
            insert(connection, "posts", rows[["day", "post", "text", "topics", "sentiment", "rank"]])
            insert(connection, "accounts", account_ranks.reset_index().assign(day=day)[["day", "index", 0]])
    with timed("aggregate"):
        opinions, *ranks = (pd.concat(parts) for parts in zip(*days, strict=True))
        period = estimate_paper(study, opinions.reset_index(drop=True), *(it.groupby(level=0).sum() for it in ranks))
        publish_shares(connection, "period", period)
    shares = period.query("method == 'paper' and platform == 'all' and language == 'all'").set_index("topic")["share"]
    print(json.dumps({"seconds": seconds, "shares": shares.astype(np.float64).to_dict()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
