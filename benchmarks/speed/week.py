"""Writes a simulated week of the size of the paper's, as full-size gzipped v1.1 tweets.

Each tweet is a real one's JSON with another id, time, author and text. A text is the head of one real post and the
tail of another, so words are as in real posts and hardly any text repeats. Nothing here may be committed or shared.
"""

import gzip
import json
import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from isal import igzip

FIRST_DAY = date(2016, 11, 1)
POSTS, REPOSTS, QUOTES, AUTHORS = 2_464_013, 5_123_228, 149_579, 661_015
STUDY = """\
name = "{name}"
start = {start}
end = {end}
{settings}

[topics.clinton]
keywords = ["hillary", "clinton"]
favor = ["#imwithher"]
against = ["#crookedhillary"]

[topics.trump]
keywords = ["trump"]
favor = ["#maga"]
against = ["#nevertrump"]

[[sources]]
kind = "files"
path = "*.jsonl.gz"
"""
_NAMES = ("Hillary", "Trump")
_SLOGANS = (("#ImWithHer", "#NeverTrump"), ("#MAGA", "#CrookedHillary"))
_TAKEN = re.compile(r"(?i)\S*(?:hillary|clinton|trump|maga|imwithher)\S*|^RT @\w+:")


def load_shells(data: Path) -> list[str]:
    """Real tweets as %-templates of id, time, text, author and whatever they embed."""
    shells = []
    real = data / "nltk-twitter-samples/tweets.20150430-223406.json.gz"
    for line in gzip.decompress(real.read_bytes()).splitlines():
        tweet = json.loads(line)
        if "retweeted_status" not in tweet:
            tweet |= {"id": "<id>", "id_str": "<id_str>", "created_at": "<time>", "text": "<text>", "lang": "en"}
            tweet["user"] |= {"id": "<author>", "id_str": "<author_str>", "screen_name": "<handle>"}
            shell = json.dumps(tweet, separators=(",", ":")).replace("%", "%%")[:-1] + "%(more)s}"
            for mark, field in {
                "id": "%(id)d", "id_str": '"%(id)d"', "time": '"%(time)s"', "text": "%(text)s",
                "author": "%(author)d", "author_str": '"%(author)d"', "handle": '"simulated_%(author)d"',
            }.items():  # fmt: skip
                shell = shell.replace(f'"<{mark}>"', field)
            shells.append(shell)
    return shells


def load_halves(data: Path) -> tuple[list[str], list[str]]:
    files = sorted(data.glob("us2016-primaries-sep2015/*.gz"))
    texts = [pd.read_csv(file, encoding_errors="ignore")["text"] for file in files]
    texts.append(pd.read_csv(data / "brexit-2016/tweets_2016.csv.gz")["t_text"])
    posts = [_TAKEN.sub("", text).split() for text in pd.concat(texts).dropna().unique()]
    return [" ".join(w[: len(w) // 2]) for w in posts], [" ".join(w[len(w) // 2 :]) for w in posts]


def write_week(data: Path, folder: Path, scale: float, days: int = 7, seed: int = 0) -> int:
    """Write `days` days of `scale` times the paper's daily volume, and return the number of records."""
    folder.mkdir(parents=True, exist_ok=True)
    random, shells, (heads, tails) = np.random.default_rng(seed), load_shells(data), load_halves(data)
    posts, reposts, quotes = (round(count * scale / 7) for count in (POSTS, REPOSTS, QUOTES))
    # Many accounts stay silent or only repost, so there are more of them than authors.
    accounts = round(1.55 * AUTHORS * scale)
    activity = np.minimum(random.pareto(1.3, accounts) + 0.25, 400)
    reach = np.minimum(random.pareto(0.9, accounts), 20_000)
    originals, total = posts + quotes, posts + quotes + reposts
    for number in range(days):
        start = datetime.combine(FIRST_DAY + timedelta(number), datetime.min.time(), UTC)
        clock = [f"{start + timedelta(seconds=second):%a %b %d %H:%M:%S %z %Y}" for second in range(86_400)]
        authors = random.choice(accounts, total, p=activity / activity.sum())
        seconds = random.integers(86_400, size=total)
        # An account's side is its number's parity, and nine reposts in ten stay on that side.
        camps = (authors + (random.random(total) < 0.1)) % 2
        targets = np.zeros(total, int)
        for camp in (0, 1):
            pull = reach[authors[:posts]] * (authors[:posts] % 2 == camp)
            targets[camps == camp] = random.choice(posts, (camps == camp).sum(), p=pull / pull.sum())
        seconds[posts:] = np.minimum(seconds[targets[posts:]] + random.exponential(3600, total - posts), 86_399)
        picks = random.integers([len(heads), len(tails), 2, 24], size=(originals, 4)).tolist()
        texts = [
            f"{heads[head]} {_NAMES[name]} {tails[tail]} {_SLOGANS[author % 2][slogan] if slogan < 2 else ''}"
            for (head, tail, name, slogan), author in zip(picks, authors.tolist(), strict=False)
        ]
        rows = _Rows(shells, 793_000_000_000_000_000 + number * 10**9, authors.tolist(), [clock[it] for it in seconds])
        with igzip.open(folder / f"{start:%Y-%m-%d}.jsonl.gz", "wb", compresslevel=1) as file:
            for part in np.array_split(np.argsort(seconds, kind="stable"), total // 5000 + 1):
                lines = []
                for row, target in zip(part.tolist(), targets[part].tolist(), strict=True):
                    if row < posts:
                        lines.append(rows.render(row, texts[row]))
                        continue
                    embedded = rows.render(target, texts[target])
                    if row < originals:
                        lines.append(rows.render(row, texts[row], f',"quoted_status":{embedded}'))
                    else:
                        lines.append(
                            rows.render(row, f"RT @simulated: {texts[target]}"[:140], f',"retweeted_status":{embedded}')
                        )
                file.write("\n".join([*lines, ""]).encode())
    return days * total


class _Rows:
    def __init__(self, shells: list[str], first_id: int, authors: list[int], times: list[str]) -> None:
        self._shells, self._first_id, self._authors, self._times = shells, first_id, authors, times

    def render(self, row: int, text: str, more: str = "") -> str:
        author = self._authors[row]
        fields = {"id": self._first_id + row, "time": self._times[row], "text": json.dumps(text), "author": author + 1}
        return self._shells[author % len(self._shells)] % (fields | {"more": more})


def write_study(folder: Path, name: str, days: int, settings: str = "") -> Path:
    path = folder / f"{name}.toml"
    path.write_text(STUDY.format(name=name, start=FIRST_DAY, end=FIRST_DAY + timedelta(days - 1), settings=settings))
    return path
