"""A study's seeds, and which way each points for each topic."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from stance_tasks.study import Study

_ACCOUNT = re.compile(r"(?:(\w+):)?@(.+)")
_ENOUGH_USERS = 20


@dataclass(frozen=True)
class Seed:
    """`sign` is +1 in a topic's `favor` and −1 in its `against`."""

    topic: str
    sign: int
    text: str

    @property
    def side(self) -> str:
        return "favor" if self.sign > 0 else "against"

    @property
    def is_account(self) -> bool:
        return bool(_ACCOUNT.fullmatch(self.text))

    @property
    def term(self) -> str:
        """The text in lower case, and for an account without its platform."""
        account = _ACCOUNT.fullmatch(self.text)
        return (f"@{account[2]}" if account else self.text).lower()

    def find_accounts(self, accounts: pd.DataFrame) -> pd.Series:
        """The rows of a day's `accounts` that this seed names, by handle or by id."""
        match = _ACCOUNT.fullmatch(self.text.lower())
        if not match:
            return accounts["account"][:0]
        platform, name = match.groups()
        named = (accounts["handle"].str.lower() == name) | (accounts["author"] == name)
        return accounts.loc[named & (accounts["platform"] == platform if platform else True), "account"]


def list_seeds(study: Study) -> list[Seed]:
    return [
        Seed(name, sign, text)
        for name, topic in study.topics.items()
        for sign, texts in ((1, topic.favor), (-1, topic.against))
        for text in dict.fromkeys(texts)
    ]


def bearing(study: Study, topic: str, about: str, sign: int) -> int:
    """What being for (+1) or against (−1) `about` says of `topic`.

    Backing a rival is being against the topic. Opposing a rival is backing it only where there is no third.
    """
    if about == topic:
        return sign
    return -sign if study.is_contest and (sign > 0 or len(study.topics) == 2) else 0


def point_seeds(study: Study, topic: str) -> np.ndarray:
    """Each seed's bearing on a topic."""
    return np.array([bearing(study, topic, seed.topic, seed.sign) for seed in list_seeds(study)], np.int8)


def drop_mixed(study: Study, marks: sparse.csr_array) -> sparse.csr_array:
    """Posts × seeds, without the uses that a seed of the other side in the same post cancels."""
    seeds = list_seeds(study)
    cancels = [
        [not other.is_account and bearing(study, seed.topic, other.topic, other.sign) == -seed.sign for seed in seeds]
        for other in seeds
    ]
    cancelled = marks @ sparse.csr_array(np.array(cancels, np.float32).reshape(len(seeds), len(seeds)))
    return marks - marks * cancelled.sign()


def measure_agreement(seed: Seed, sides: np.ndarray) -> float:
    """Of a seed's users who have one of these `sides` without it, the fraction on its side. NaN for too few."""
    decided = sides[sides != 0]
    return float((decided == seed.sign).mean()) if len(decided) >= _ENOUGH_USERS else np.nan
