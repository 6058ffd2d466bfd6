"""Scores a method's answers against labels."""

from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.study import Study


def score_answers(study: Study, labels: pd.DataFrame, answers: pd.DataFrame, by_choice: bool) -> dict[str, Any]:
    """`labels` has `key, topic, label` and `answers` has `key, topic, answer, weight`. Sides are +1, −1 and 0.

    With `by_choice`, a +1 is the choice of a rival, and shares are the contest's. What has no answer is undecided.
    """
    rows = labels.merge(answers, on=["key", "topic"], how="left").fillna({"answer": 0, "weight": 0})
    sided = rows[rows["label"] != 0]
    decided = sided[sided["answer"] != 0]
    right = decided["answer"] == decided["label"]
    scores: dict[str, Any] = {
        "accuracy": right.mean(),
        "decided": (sided["answer"] != 0).mean(),
        "share_error": _miss_contest(study, sided, answers) if by_choice else _miss_topics(sided),
    }
    for side, sign in (("favor", 1), ("against", -1)):
        scores[f"recall_{side}"] = right[decided["label"] == sign].mean()
        scores[f"decided_{side}"] = (sided.loc[sided["label"] == sign, "answer"] != 0).mean()
    if by_choice:
        recalls = right.groupby(_name_choices(study, decided)).mean()
        scores["recall_by_topic"] = {topic: recalls.get(topic) for topic in study.topics}
    scores["neutral_given_a_side"] = (rows.loc[rows["label"] == 0, "answer"] != 0).mean()
    return scores | {"labels": len(sided)}


def _miss_topics(sided: pd.DataFrame) -> float:
    """The share in favor among the decided, against the true share among all the labelled, averaged over topics."""
    weights = sided["weight"].where(sided["answer"] != 0, 0)
    by_topic = pd.DataFrame({"favor": weights * (sided["answer"] > 0), "decided": weights, "true": sided["label"] > 0})
    means = by_topic.groupby(sided["topic"]).mean()
    return (means["favor"] / means["decided"] - means["true"]).abs().mean()


def _name_choices(study: Study, sided: pd.DataFrame) -> pd.Series:
    """The rival that each label backs. Being against one names the other only where there are two."""
    rivals = dict(zip(study.topics, reversed(study.topics), strict=True)) if len(study.topics) == 2 else {}
    return sided["topic"].where(sided["label"] > 0, sided["topic"].map(rivals))


def _miss_contest(study: Study, sided: pd.DataFrame, answers: pd.DataFrame) -> float:
    """The largest error in a rival's share, among the voters whose choice the labels give."""
    truth = sided.assign(choice=_name_choices(study, sided)).dropna(subset="choice").drop_duplicates("key")
    guessed = answers[(answers["answer"] > 0) & answers["key"].isin(truth["key"])].groupby("topic")["weight"].sum()
    if not guessed.sum():
        return np.nan
    return (guessed / guessed.sum()).sub(truth["choice"].value_counts(normalize=True), fill_value=0).abs().max()
