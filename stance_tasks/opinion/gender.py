"""The headline by inferred gender, with every small count suppressed."""

import numpy as np
import pandas as pd

from stance_tasks.opinion.shares import margin
from stance_tasks.opinion.votes import Ballots
from stance_tasks.study import Study

GENDERS = ["female", "male"]
# An account whose posts lean less than this either way, on a scale of −1 to 1, is left out.
MIN_LEAN = 0.1


def guess_genders(leans: pd.Series) -> pd.Series:
    """From each post's P(female) − P(male), indexed by its account, to each account's gender."""
    means = leans.groupby(level=0).mean()
    means = means[means.abs() >= MIN_LEAN]
    return pd.Series(np.where(means > 0, *GENDERS), means.index)


def break_down_by_gender(study: Study, ballots: Ballots, genders: pd.Series, min_cell: int) -> pd.DataFrame:
    """A row per topic and gender, among the accounts that take a side."""
    backing, deciding = (pd.DataFrame(0, list(study.topics), GENDERS) for _ in range(2))
    for topic in study.topics:
        answers = ballots.list_answers(study, topic)
        gender = answers["voter"].map(genders)
        backing.loc[topic] = gender[answers["answer"] > 0].value_counts().reindex(GENDERS, fill_value=0)
        deciding.loc[topic] = gender[answers["answer"] != 0].value_counts().reindex(GENDERS, fill_value=0)
    shown = find_safe(backing, deciding, min_cell, study.is_contest)
    rows = []
    for topic, gender in pd.MultiIndex.from_product([study.topics, GENDERS]):
        row, accounts = {"topic": topic, "gender": gender}, deciding.loc[topic, gender]
        if shown[topic]:
            share = backing.loc[topic, gender] / accounts
            row |= {"accounts": accounts, "share": share, "margin": margin(share, np.ones(accounts))}
        rows.append(row)
    return pd.DataFrame(rows, columns=["topic", "gender", "accounts", "share", "margin"]).astype({"accounts": "Int64"})


def find_safe(backing: pd.DataFrame, deciding: pd.DataFrame, min_cell: int, is_contest: bool) -> pd.Series:
    """The topics that may be shown. Both genders go together, or the headline would give the hidden one away."""
    safe = ((backing >= min_cell) & (deciding - backing >= min_cell)).all(axis=1)
    # Rivals' shares add up to one, so what the hidden ones have between them can be worked out.
    if is_contest and safe.any() and not safe.all() and (backing[~safe].sum() < min_cell).any():
        safe[backing[safe].sum(axis=1).idxmin()] = False
    return safe
