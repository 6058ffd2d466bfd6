"""The two public sets of labelled accounts, as plain CSV records and labels.

Settings were tuned on the part marked `tuning`: Catalonia's training file and Brexit's even rows.
"""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

DAY = "2016-06-28"
BREXIT_SEEDS = {"favor": ["#voteleave", "#leaveeu"], "against": ["#strongerin", "#voteremain"]}
_TWITTER_EPOCH_MS = 1288834974657


class LabelledSet(NamedTuple):
    """`labels` has `account`, `stance` and `tuning`."""

    records: pd.DataFrame
    labels: pd.DataFrame
    language: str
    keywords: list[str]


def load_catalonia(data: Path) -> LabelledSet:
    """The set has no times, and its reposts name an author but no post. Each author gets one post without text."""
    folder = data / "cic-users-retweets" / "CAT"
    tweets = pd.concat(
        pd.read_csv(folder / name, sep="\t", dtype=str, quoting=csv.QUOTE_NONE).assign(tuning=name.startswith("train"))
        for name in ("train.tsv.gz", "test.csv.gz")
    ).dropna(subset="user_id")
    edges = pd.read_csv(folder / "RETWEET.tsv.gz", sep="\t", dtype=str)
    # The posts were collected for the topic, whatever words they use.
    posts = pd.DataFrame({"author": tweets["user_id"], "text": "independencia " + tweets["TWEET"]})
    reposts = pd.DataFrame({"author": edges["Source"], "repost_of": "by" + edges["Target"]})
    records = pd.concat([posts, reposts], ignore_index=True).assign(id=lambda rows: rows.index.astype(str))
    originals = pd.DataFrame({"author": edges["Target"].unique()}).assign(id=lambda rows: "by" + rows["author"])
    labels = tweets.drop_duplicates("user_id")
    return LabelledSet(
        pd.concat([records, originals], ignore_index=True).assign(time=f"{DAY}T12:00:00Z", language="ca"),
        pd.DataFrame(
            {"account": labels["user_id"], "stance": labels["LABEL"].str.lower(), "tuning": labels["tuning"]}
        ).reset_index(drop=True),
        "ca",
        ["independencia"],
    )


def load_brexit(data: Path) -> LabelledSet:
    """Each labelled triple is an account, dated by its ids. `brexit-2016` is added without its labels."""
    triples = pd.read_csv(data / "brexit-user-stance" / "sample_1_crowdflower_aggregate.csv.gz", dtype=str)
    triples = triples.drop_duplicates("ids")
    labelled = pd.DataFrame(
        [
            (f"{row}-{id}", f"triple{row}", pd.Timestamp((int(id) >> 22) + _TWITTER_EPOCH_MS, unit="ms"), text.strip())
            for row, content, ids in triples[["content", "ids"]].itertuples()
            for id, text in zip(ids.split("_"), re.split(r"MESSAGE \d:", content)[1:], strict=True)
        ],
        columns=["id", "author", "time", "text"],
    ).assign(time=lambda rows: rows["time"].dt.strftime("%Y-%m-%dT%H:%M:%SZ"))
    others = pd.read_csv(data / "brexit-2016" / "tweets_2016.csv.gz", dtype=str)
    others = others[["t_id", "user_id", "t_date", "t_text"]].set_axis(labelled.columns, axis=1)
    answers = triples["what_is_the_stance_of_the_user_that_wrote_those_three_messages"]
    stances = answers.map({"leave": "favor", "remain": "against"}).fillna("neutral")
    return LabelledSet(
        pd.concat([others, labelled], ignore_index=True).assign(language="en"),
        pd.DataFrame(
            {"account": "triple" + triples.index.astype(str), "stance": stances, "tuning": triples.index % 2 == 0}
        ),
        "en",
        ["brexit"],
    )
