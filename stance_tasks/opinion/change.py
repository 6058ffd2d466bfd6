"""Splits a change in a topic's share into switchers, arrivals and departures."""

from typing import Any

import numpy as np
import pandas as pd

from stance_tasks.keys import find
from stance_tasks.opinion.shares import Z_95
from stance_tasks.opinion.votes import Ballots
from stance_tasks.study import Study

MIX_CHANGED = 0.1


def split_change(study: Study, topic: str, earlier: Ballots, later: Ballots) -> dict[str, Any] | None:
    """The columns of `results.changes`. None if either range has too few decided voters, or their units differ.

    With s the share among those decided in both ranges: departures = s before − before, switchers = s after −
    s before, and arrivals = after − s after. The three add up to the change.
    """
    ranges = [ballots.list_answers(study, topic) for ballots in (earlier, later)]
    decided = [rows.loc[rows["answer"] != 0, ["voter", "answer"]] for rows in ranges]
    before, after = ((rows["answer"] > 0).astype(float) for rows in decided)
    if min(len(before), len(after)) < study.min_accounts or len({rows["unit"].iloc[0] for rows in ranges}) > 1:
        return None
    places = find(*(rows["voter"] for rows in decided))
    then, now = before[places >= 0].reset_index(drop=True), after.iloc[places[places >= 0]].reset_index(drop=True)
    # Those who stayed are in both figures, so their noise partly cancels.
    shared = ((then - before.mean()) * (now - after.mean())).sum() / (len(before) * len(after))
    variance = before.var(ddof=0) / len(before) + after.var(ddof=0) / len(after) - 2 * shared
    mixes = [rows["platform"].value_counts(normalize=True) for rows in ranges]
    shift = float(mixes[0].sub(mixes[1], fill_value=0).abs().sum() / 2)
    return {
        "topic": topic,
        "before": before.mean(),
        "after": after.mean(),
        "margin": Z_95 * np.sqrt(max(variance, 0.0)),
        "switchers": now.mean() - then.mean(),
        "arrivals": after.mean() - now.mean(),
        "departures": then.mean() - before.mean(),
        "stayed": len(now),
        "switched": int((then != now).sum()),
        "arrived": len(after) - len(now),
        "departed": len(before) - len(then),
        "platform_shift": shift,
        "mix_changed": shift > MIX_CHANGED,
    }


def split_changes(study: Study, earlier: Ballots, later: Ballots, topics: list[str]) -> pd.DataFrame:
    return pd.DataFrame([row for topic in topics if (row := split_change(study, topic, earlier, later))])
