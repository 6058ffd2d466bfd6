"""The public labelled data sets, as frames of `text` and `label`, with `target` where they have several."""

from pathlib import Path

import pandas as pd
from starter_data import clean, read_lines

Split = tuple[pd.DataFrame, pd.DataFrame]


def _tidy(table: pd.DataFrame, **columns: str) -> pd.DataFrame:
    posts = table[list(columns.values())].set_axis(list(columns), axis=1).dropna().reset_index(drop=True)
    return posts.assign(label=posts["label"].str.strip().str.lower())


def read_semeval_stance(data: Path) -> Split:
    """Task A: the five targets that have training posts."""
    train, test = (
        _tidy(
            pd.read_csv(data / f"semeval2016-task6/{split}.csv.gz", encoding="latin-1", engine="python"),
            text="Tweet",
            label="Stance",
            target="Target",
        )
        for split in ("train", "test")
    )
    return train, test[test["target"].isin(train["target"])]


def read_catalonia(data: Path, language: str) -> Split:
    """The training and validation parts together, and the test part."""
    name = {"es": "spanish", "ca": "catalan"}[language]
    train, validation, test = (
        _tidy(
            pd.read_csv(data / f"catalonia-independence-corpus/{name}_{split}.csv.gz", sep="\t"),
            text="TWEET",
            label="LABEL",
        )
        for split in ("train", "val", "test")
    )
    return pd.concat([train, validation], ignore_index=True), test


def read_ibereval(data: Path, language: str, column: str) -> pd.DataFrame:
    """The training part, labelled by `stance` or `gender`. The test part has no labels."""
    folder = data / "ibereval2017-stancecat"
    texts = dict(line.split(":::", 1) for line in read_lines(folder / f"training_tweets_{language}.txt.gz"))
    rows = [line.split(":::") for line in read_lines(folder / f"training_truth_{language}.txt.gz")]
    truth = pd.DataFrame(rows, columns=["id", "stance", "gender"])
    return _tidy(truth.assign(text=truth["id"].map(texts)), text="text", label=column)


def read_nlpcc(data: Path) -> Split:
    train, test = (
        _tidy(
            pd.read_csv(data / "nlpcc2016-stance" / file, sep="\t"),
            text="TEXT",
            label="STANCE",
            target="TARGET",
        )
        for file in ("evasampledata4-TaskAA.txt.gz", "NLPCC_2016_Stance_Detection_Task_A_gold.utf8.gz")
    )
    spelling = {"iPhone SE": "IphoneSE", "俄罗斯叙利亚反恐行动": "俄罗斯在叙利亚的反恐行动"}
    return train, test.assign(target=test["target"].replace(spelling))


def read_sentiment140(data: Path) -> pd.DataFrame:
    """Tweets labelled by their emoticons, which the publishers removed."""
    parts = [
        pd.DataFrame({"text": map(clean, read_lines(data / f"sentiment140/{label}.txt.gz")), "label": label})
        for label in ("negative", "positive")
    ]
    return pd.concat(parts).drop_duplicates("text", ignore_index=True)
