"""Every aggregation of the first paper, for one day or for a period."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.influence.ranking import normalize
from stance_tasks.keys import find
from stance_tasks.opinion.rules import CONTEST_RULES, Volumes, side
from stance_tasks.opinion.shares import ALL, UNDECIDED, break_down, tally_contest, tally_stance
from stance_tasks.study import Study

INFLUENCES = ("none", "raw", "normalized")


def estimate_paper(
    study: Study, opinions: pd.DataFrame, post_ranks: pd.Series, account_ranks: pd.Series
) -> pd.DataFrame:
    """Rows for `results.estimates`: `paper` with its breakdowns, and every `rule/post influence/account influence`.

    `opinions` has a row per post and topic: `post, account, voter, unit, platform, language, topic, sentiment`.
    """
    post_weights = _weigh(post_ranks, opinions["post"])
    account_weights = _weigh(account_ranks, opinions["account"])
    rows = []
    for platform, language, unit, chosen in break_down(opinions):
        voters = _Voters(study, opinions[chosen], post_weights[chosen], account_weights[chosen])
        methods = dict(voters.estimate_variants()) if platform == language == ALL else {}
        methods["paper"] = voters.estimate_best()
        rows += [
            {"method": method, "platform": platform, "language": language, "topic": topic, "unit": unit}
            | {"basis": "tone", "posts": posts, **figures}
            for method, by_topic in methods.items()
            for topic, posts, figures in zip(study.topics, voters.posts.sum(axis=0), by_topic, strict=True)
        ]
    return pd.DataFrame(rows).astype(
        {"accounts": "Int64"} | ({"contest_accounts": "Int64"} if study.is_contest else {})
    )


def answer_as_paper(
    study: Study, opinions: pd.DataFrame, post_ranks: pd.Series, account_ranks: pd.Series
) -> dict[str, pd.DataFrame]:
    """Rows of `voter, topic, answer, weight`, by `paper` and by its variants without account influence."""
    voters = _Voters(study, opinions, _weigh(post_ranks, opinions["post"]), _weigh(account_ranks, opinions["account"]))
    rules = list(CONTEST_RULES) if study.is_contest else ["single_topic"]
    variants = {
        f"{rule}/{of_posts}/none": voters.answer(rule, of_posts, "none") for rule in rules for of_posts in INFLUENCES
    }
    return {"paper": voters.answer("sent_sov" if study.is_contest else "single_topic", "normalized", "raw")} | variants


def _weigh(ranks: pd.Series, nodes: pd.Series) -> pd.DataFrame:
    """Each node's weight under each kind of influence. An anonymous author weighs as the least of the accounts."""
    table = pd.DataFrame({"none": 1.0, "raw": ranks.to_numpy(), "normalized": normalize(ranks).to_numpy()}, dtype=float)
    return pd.DataFrame(np.vstack([table, table.min().fillna(1.0)])[find(nodes, ranks.index)], columns=table.columns)


class _Voters:
    """The authors of a set of opinions."""

    def __init__(self, study: Study, opinions: pd.DataFrame, post_weights: pd.DataFrame, account_weights: pd.DataFrame):
        self._study = study
        voter, voters = pd.factorize(opinions["voter"])
        topic = find(opinions["topic"], pd.Index(study.topics))
        self._shape = (3, len(voters), len(study.topics))
        self._cells = np.ravel_multi_index((opinions["sentiment"].to_numpy(np.int64) + 1, voter, topic), self._shape)
        self._names, self._post_weights = voters, post_weights
        self._weights = account_weights.groupby(voter).first()
        self.posts = sum(self._sum_volumes("none"), np.zeros(self._shape[1:])).astype(np.int64)

    def _sum_volumes(self, influence: str) -> Volumes:
        sums = np.bincount(self._cells, self._post_weights[influence].to_numpy(), int(np.prod(self._shape)))
        return Volumes(*sums.reshape(self._shape))

    def _tally_sides(self, sides: np.ndarray, influence: str) -> list[dict[str, Any]]:
        weights = self._weights[influence].to_numpy()
        return [
            tally_stance(of_topic[active], weights[active], self._study.min_accounts)
            for of_topic, active in zip(sides.T, self.posts.T > 0, strict=True)
        ]

    def _tally_choices(self, choices: np.ndarray, influence: str) -> list[dict[str, Any]]:
        return tally_contest(choices, self._weights[influence].to_numpy(), self._shape[2], self._study.min_accounts)

    def answer(self, rule: str, of_posts: str, of_accounts: str) -> pd.DataFrame:
        volumes = self._sum_volumes(of_posts)
        answers = side(volumes)
        if rule in CONTEST_RULES:
            choices = CONTEST_RULES[rule](volumes)[:, None]
            answers = np.where(choices == np.arange(self._shape[2]), 1, -1) * (choices != UNDECIDED)
        voter, topic = np.nonzero(answers)
        return pd.DataFrame(
            {
                "voter": self._names[voter],
                "topic": pd.Index(self._study.topics)[topic],
                "answer": answers[voter, topic],
                "weight": self._weights[of_accounts].to_numpy()[voter],
            }
        )

    def estimate_best(self) -> list[dict[str, Any]]:
        """Table 5's best: normalized post influence, raw account influence and, in a contest, Sent-SoV."""
        volumes = self._sum_volumes("normalized")
        stances = self._tally_sides(side(volumes), "raw")
        if not self._study.is_contest:
            return stances
        shares = self._tally_choices(CONTEST_RULES["sent_sov"](volumes), "raw")
        return [stance | share for stance, share in zip(stances, shares, strict=True)]

    def estimate_variants(self) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        for of_posts in INFLUENCES:
            volumes = self._sum_volumes(of_posts)
            sides = side(volumes)
            choices = {name: rule(volumes) for name, rule in CONTEST_RULES.items() if self._study.is_contest}
            for of_accounts in INFLUENCES:
                yield f"single_topic/{of_posts}/{of_accounts}", self._tally_sides(sides, of_accounts)
                for name, chosen in choices.items():
                    yield f"{name}/{of_posts}/{of_accounts}", self._tally_choices(chosen, of_accounts)
