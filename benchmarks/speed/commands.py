"""The other commands and formats, each on a small and a large input that the product was not tuned on."""

import gzip
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.append(str(Path(__file__).parents[1]))
from labelled_data import read_catalonia, read_nlpcc, read_sentiment140

SIZES = {"small": 1000, "large": 100_000}
# Training takes minutes, so its inputs are smaller.
LABELLED = {"small": 500, "large": 5000}
_STUDY = """\
name = "{name}"
language = "{language}"
start = {day}
end = {day}
{settings}
[topics.question]
keywords = ["{keyword}"]
favor = ["{favor}"]
against = ["{against}"]
[[sources]]
kind = "files"
path = "{path}"
"""
_BREXIT = {"language": "en", "keyword": "brexit", "favor": "#voteleave", "against": "#strongerin"}
_FIREWORKS = {"language": "zh", "keyword": "鞭炮", "favor": "传统", "against": "污染"}


def _write_study(data, archive, day, terms):
    study, lexicon = archive.with_suffix(".toml"), data.resolve() / "lexicons/ntusd"
    settings = f'[evidence]\nlexicons = {{ zh = "{lexicon}" }}' if terms["language"] == "zh" else ""
    study.write_text(_STUDY.format(name=archive.stem, day=day, path=archive.name, settings=settings, **terms))
    return study


def _write_table(path, texts):
    """One day of posts by half as many accounts."""
    random = np.random.default_rng(0)
    times = pd.Timestamp("2016-06-01") + pd.to_timedelta(random.integers(86_400, size=len(texts)), "s")
    authors = random.integers(len(texts) // 2, size=len(texts))
    pd.DataFrame({"id": range(len(texts)), "author": authors, "time": times, "text": list(texts)}).to_csv(
        path, index=False, lineterminator="\r\n"
    )
    return path


def _write_pages(data, path, size):
    """One real page of a hundred v2 tweets, over and over, with other ids."""
    page = gzip.decompress((data / "formats/twarc2-pages/brexit.jsonl.gz").read_bytes()).decode()
    path.write_text("".join(re.sub(r'"\d{4}(\d{15})"', rf'"{1000 + it}\1"', page) for it in range(size // 100)))
    return path


def list_file_commands(data, folder, size):
    """Each command's title and arguments, for inputs of this size."""
    posts, labelled = SIZES[size], LABELLED[size]
    english = pd.read_csv(data / "brexit-2016/tweets_2016.csv.gz")["t_text"].head(posts)
    chinese = read_nlpcc(data)[0]["text"]
    heads, tails = (chinese.sample(posts, replace=True, random_state=seed).to_numpy() for seed in (0, 1))
    spliced = [head[: len(head) // 2] + tail[len(tail) // 2 :] for head, tail in zip(heads, tails, strict=True)]
    table = _write_table(folder / f"table_{size}.csv", english)
    archives = {
        "a CSV file": (table, "2016-06-01", _BREXIT),
        "v2 pages": (_write_pages(data, folder / f"pages_{size}.jsonl", posts), "2021-09-22", _BREXIT),
        "Chinese posts": (_write_table(folder / f"chinese_{size}.csv", spliced), "2016-06-01", _FIREWORKS),
    }
    for title, archive in archives.items():
        yield f"run, {title}", ["run", _write_study(data, *archive)]
    yield "score", ["score", table]
    yield "train vectors", ["train", "vectors", table, "--name", "vectors"]
    stances, moods = folder / "stances.csv", folder / "moods.csv"
    read_catalonia(data, "es")[0].sample(labelled, random_state=0).to_csv(stances, index=False)
    read_sentiment140(data).sample(10 * labelled, random_state=0).to_csv(moods, index=False)
    yield "train sentiment", ["train", "sentiment", moods, "--name", "moods"]
    yield "train classifier", ["train", "classifier", stances, "--name", "stances"]


def list_study_commands(study, folder):
    """The same for a simulated week that has run. Take each only after the one before it has run."""
    sheet = folder / "audit.csv"
    sheet.unlink(missing_ok=True)
    yield "status", ["status", study]
    yield "seeds", ["seeds", study]
    yield "compare", ["compare", study, "2016-11-01..2016-11-03", "2016-11-04..2016-11-07"]
    yield "audit sample", ["audit", "sample", study, "--out", sheet]
    rows = pd.read_csv(sheet)
    rows.assign(stance=np.resize(["clinton", "trump"], len(rows))).to_csv(sheet, index=False)
    yield "audit load", ["audit", "load", study, sheet]
    yield "report", ["report", study, "--out", folder / "report.html"]
    for format in ("csv", "gexf"):
        yield f"export, {format}", ["export", study, "--format", format, "--out", folder / "export"]
    yield "forget", ["forget", "--account", rows["account"][0]]
