"""The labelled sets of benchmarks/evidence.py, as frames of `target, text, language, side, part`."""

import gzip
import io
import re
import tomllib
from pathlib import Path

import pandas as pd

from stance_tasks.study import Topic

SIDES = {"FAVOR": 1, "AGAINST": -1, "NONE": 0, "leave": 1, "remain": -1}
_RESPELLED = {"iPhone SE": "IphoneSE", "俄罗斯叙利亚反恐行动": "俄罗斯在叙利亚的反恐行动"}


def load_topics(name: str) -> dict[str, Topic]:
    seeds = tomllib.loads(Path(__file__).with_name("evidence_seeds.toml").read_text(encoding="utf-8"))
    return {target: Topic(**topic) for target, topic in seeds[name].items()}


def load_semeval(data: Path) -> pd.DataFrame:
    parts = []
    for part in ("train", "test"):
        with gzip.open(data / "semeval2016-task6" / f"{part}.csv.gz", "rt", encoding="latin-1") as stream:
            parts.append(pd.read_csv(io.StringIO(stream.read())).assign(part=part))
    rows = pd.concat(parts, ignore_index=True)
    text = rows["Tweet"].str.replace("#SemST", "")
    return rows[["part"]].assign(target=rows["Target"], text=text, language="en", side=rows["Stance"].map(SIDES))


def load_nlpcc(data: Path) -> pd.DataFrame:
    files = {"train": "evasampledata4-TaskAA.txt.gz", "test": "NLPCC_2016_Stance_Detection_Task_A_gold.utf8.gz"}
    # A few texts hold a tab or a line break, so a row runs from its number to its label.
    row = re.compile(r"^\d+\t(.+?)\t(.*?)\t(FAVOR|AGAINST|NONE|)\r?$(?=\s*\Z|\n\d+\t)", re.MULTILINE | re.DOTALL)
    rows = [
        (part, _RESPELLED.get(target, target), text, "zh", SIDES[stance])
        for part, file in files.items()
        for target, text, stance in row.findall(
            gzip.decompress((data / "nlpcc2016-stance" / file).read_bytes()).decode()
        )
        if stance
    ]
    return pd.DataFrame(rows, columns=["part", "target", "text", "language", "side"])


def load_brexit(data: Path) -> pd.DataFrame:
    """Each tweet of a labelled triple, with its author's side. Alternate triples of a side are `train` and `test`."""
    rows = pd.read_csv(data / "brexit-user-stance" / "sample_1_crowdflower_aggregate.csv.gz").drop_duplicates("content")
    side = rows["what_is_the_stance_of_the_user_that_wrote_those_three_messages"].map(SIDES).fillna(0)
    triples = pd.DataFrame(
        {
            "part": (side.groupby(side).cumcount() % 2).map({0: "train", 1: "test"}),
            "account": "triple " + rows["_unit_id"].astype(str),
            "text": rows["content"].str.split(r"MESSAGE \d: ").str[1:],
            "side": side,
        }
    )
    return triples.explode("text", ignore_index=True).astype({"text": "str"}).assign(language="en")


def load_brexit_unlabelled(data: Path) -> pd.DataFrame:
    rows = pd.read_csv(data / "brexit-2016" / "tweets_2016.csv.gz", usecols=["user_id", "t_text"], dtype="str").dropna()
    return pd.DataFrame({"account": rows["user_id"], "text": rows["t_text"], "language": "en"})
