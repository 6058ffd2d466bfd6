"""Write the starter model's training files from the public data sets.

    python benchmarks/starter_data.py ../shared/data build/starter

`labelled.csv` is SemEval-2017 task 4A without TweetEval's validation and test posts, which go to
`validation.csv` and `test.csv`. `unlabelled.txt` holds other distinct posts, one a line, political ones first.
"""

import csv
import gzip
import html
import json
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd

LABELS = ["negative", "neutral", "positive"]


def read_lines(path: Path) -> list[str]:
    return gzip.decompress(path.read_bytes()).decode(errors="ignore").rstrip("\n").split("\n")


def clean(text: str) -> str:
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    text = re.sub(r"^RT @\w+: ", "", html.unescape(text).encode(errors="ignore").decode())
    return " ".join(text.split())


def identify(text: str) -> str:
    """What stays of a post in every copy of it: the first letters outside handles and links."""
    return re.sub(r"@\w+|http\S*|[^a-z]", "", text.lower())[:60]


def read_tweeteval(data: Path, split: str) -> pd.DataFrame:
    folder = data / "tweeteval/sentiment"
    labels = [LABELS[int(label)] for label in read_lines(folder / f"{split}_labels.txt.gz")]
    return pd.DataFrame({"text": map(clean, read_lines(folder / f"{split}_text.txt.gz")), "label": labels})


def read_semeval(data: Path) -> pd.DataFrame:
    files = sorted((data / "semeval2017-task4/Subtask_A/downloaded").glob("*.gz"))
    rows = [line.split("\t") for file in files for line in read_lines(file)]
    return pd.DataFrame([(clean(row[2]).strip('"'), row[1]) for row in rows if len(row) > 2], columns=["text", "label"])


def read_column(files: Iterable[Path], column: str | int, **options: object) -> Iterator[str]:
    for file in sorted(files):
        table = pd.read_csv(file, dtype=str, encoding_errors="ignore", on_bad_lines="skip", **options)
        yield from table[column].dropna()


def read_tweets(files: Iterable[Path]) -> Iterator[str]:
    for file in sorted(files):
        for tweet in map(json.loads, read_lines(file)):
            yield tweet.get("retweeted_status", tweet)["text"]


def read_unlabelled(data: Path) -> Iterator[str]:
    yield from read_column(data.glob("us2016-election-eve/*.gz"), "Tweet")
    for file in sorted(data.glob("us2016-election-night-text/*.gz")):
        table = pd.read_csv(file, sep="|", dtype=str, on_bad_lines="skip", lineterminator="\n")
        yield from table.loc[table["lang"] == "en", "text"].dropna()
    yield from pd.read_json(data / "us2016-summer-geo/search_2016-07-13.json.gz")["text"]
    yield from read_column(data.glob("us2016-primaries-sep2015/*.gz"), "text")
    yield from read_column(data.glob("gop-debate-2015/*.gz"), "text")
    yield from read_tweets([*data.glob("us2016-primaries-raw-json/*.gz"), *data.glob("nltk-twitter-samples/*.gz")])
    yield from read_column(data.glob("facebook-news-2016/*.gz"), "link_name")
    yield from read_column(data.glob("facebook-*-2016/*.gz"), "status_message")
    yield from read_column(data.glob("brexit-2016/*.gz"), "t_text")
    for name in ("negative", "positive"):
        yield from read_lines(data / f"sentiment140/{name}.txt.gz")


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    seen = {""}

    def is_new(text: str) -> bool:
        key = identify(text)
        new = key not in seen
        seen.add(key)
        return new

    for split, name in (("test", "test"), ("val", "validation")):
        held_out = read_tweeteval(data, split)
        seen.update(map(identify, held_out["text"]))
        held_out.to_csv(out / f"{name}.csv", index=False, quoting=csv.QUOTE_ALL)
    labelled = read_semeval(data)
    labelled[labelled["text"].map(is_new)].to_csv(out / "labelled.csv", index=False, quoting=csv.QUOTE_ALL)
    unlabelled = filter(is_new, map(clean, read_unlabelled(data)))
    (out / "unlabelled.txt").write_text("".join(f"{text}\n" for text in unlabelled), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
