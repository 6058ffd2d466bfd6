"""Guesses which community is which side, for `stance seeds` to suggest."""

from collections.abc import Mapping

import pandas as pd

from stance_tasks.opinion.seeds import list_seeds
from stance_tasks.study import Study
from stance_tasks.text.matching import match_topics
from stance_tasks.text.tokenizer import tokenize

# A rival is given no community that backs it by less than this.
_CLEAR = 0.1
# Added to a community's accounts, so that a few of them do not speak for it.
_FEW = 10


def rate_backing(study: Study, members: pd.Series, tones: pd.DataFrame, marks: pd.DataFrame) -> pd.DataFrame:
    """Communities × topics: how far a community's mean tone and marks are above those of all the communities.

    `tones` is accounts × topics. `marks` has an `account` and a `hashtag`: a term that it used or an @handle that it
    reposted. A mark counts if it is a seed already or, in a contest, a handle that names the rival.
    """
    marks = marks[marks["account"].isin(members.index)]
    names = pd.Series(marks["hashtag"].unique(), dtype="str")
    handles = names[names.str.startswith("@") & study.is_contest]
    named = match_topics(tokenize(handles), study.topics).set_axis(handles.index).reindex(names.index, fill_value=False)
    terms, seeds, signs = names.str.lower(), list_seeds(study), {}
    for topic in study.topics:
        favor, against = (
            terms.isin([it.term for it in seeds if (it.topic, it.sign) == (topic, sign)]) for sign in (1, -1)
        )
        favor |= named[topic]
        signs[topic] = marks["hashtag"].map((1.0 * (favor & ~against) - against).set_axis(names))
    leanings = pd.DataFrame(signs).groupby(marks["account"]).sum().clip(-1, 1)
    return _stand_out(tones, members) + _stand_out(leanings, members)


def _stand_out(values: pd.DataFrame, members: pd.Series) -> pd.DataFrame:
    values = values.reindex(members.index)
    gaps = (values - values.mean()).groupby(members)
    return gaps.sum() / (gaps.count() + _FEW)


def guess_sides(study: Study, backing: Mapping[int, Mapping[str, float]]) -> dict[str, dict[str, int]]:
    """The community that favors each topic and, outside a contest, the one that opposes it. The largest come first."""
    if len(backing) < 2:
        return {}
    table = pd.DataFrame(backing)
    if not study.is_contest:
        ranked = {topic: row.iloc[:2].sort_values(ascending=False).index for topic, row in table.iterrows()}
        return {topic: {"favor": int(first), "against": int(second)} for topic, (first, second) in ranked.items()}
    from scipy.optimize import linear_sum_assignment

    pairs = zip(*linear_sum_assignment((table - _CLEAR).clip(lower=0), maximize=True), strict=True)
    return {
        table.index[row]: {"favor": int(table.columns[column])}
        for row, column in pairs
        if table.iloc[row, column] > _CLEAR
    }
