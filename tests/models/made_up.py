"""Made-up labelled posts, in which a few words give the label away."""

import csv

import numpy as np

FILLER = [
    f"{first}{second}"
    for first in ("rail", "bus", "road", "port", "park")
    for second in ("way", "fare", "plan", "side")
]
STANCES = {
    "favor": ["build", "welcome", "overdue"],
    "against": ["scrap", "waste", "cancel"],
    "none": ["meeting", "agenda"],
}
TONES = {"positive": ["splendid", "lovely"], "negative": ["awful", "dreadful"]}


def labelled(cues, count=60, seed=0):
    """`count` posts per label, as (text, label)."""
    random = np.random.default_rng(seed)
    return [
        (" ".join(random.permutation([*random.choice(FILLER, 3), *random.choice(words, 2)])), label)
        for _ in range(count)
        for label, words in cues.items()
    ]


def write_table(path, rows, header=("text", "label"), **dialect):
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, **dialect).writerows([header, *rows])
    return path
