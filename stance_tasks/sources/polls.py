"""Reads a table of polls, or of a final result, as shares that compare with a study's."""

from pathlib import Path

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.tables import column_key, read_table
from stance_tasks.sources.times import find_ambiguous_date, list_date_orders, parse_times
from stance_tasks.study import Study

_DATE_COLUMNS = ("date", "day", "end_date")


def read_polls(path: Path, study: Study) -> pd.DataFrame:
    """Rows of `day`, `topic` and `share`. A table without dates is a final result, and its `day` is missing.

    The table has `topic` and `share`, or a column per topic, or `favor` and `against` for a single topic. Rivals'
    shares are rescaled to sum to 1, as are favor and against. Polls of one day are averaged.
    """
    topics = {column_key(topic): topic for topic in study.topics}
    table = read_table(path, [], expected=[*_DATE_COLUMNS, "topic", "share", "favor", "against", *topics])
    days = _read_days(path, table, study.timezone)
    if {"topic", "share"} <= {*table}:
        named = table["topic"].fillna("").map(column_key)
        values = _read_numbers(path, table.loc[named.isin([*topics, "favor", "against"]), "share"])
        polls = pd.DataFrame({"day": days, "name": named, "value": values}).dropna(subset="value")
        wide = polls.groupby(["day", "name"], dropna=False)["value"].mean().unstack()
    else:
        columns = [name for name in dict.fromkeys([*topics, "favor", "against"]) if name in table]
        wide = pd.DataFrame({name: _read_numbers(path, table[name]) for name in columns}, table.index).set_axis(days)
    shares = _to_shares(path, study, wide, topics).groupby(level=0, dropna=False).mean()
    rows = shares.rename_axis("day").reset_index().melt("day", var_name="topic", value_name="share")
    if rows["share"].isna().all():
        raise StanceError(f"{path} has no row with a figure for every side.")
    return rows.dropna(subset="share").sort_values(["day", "topic"], ignore_index=True)


def _to_shares(path: Path, study: Study, wide: pd.DataFrame, topics: dict[str, str]) -> pd.DataFrame:
    if len(topics) == 1 and "favor" in wide:
        total = wide["favor"] + wide["against"] if "against" in wide else _find_scale(wide["favor"])
        return pd.DataFrame({next(iter(study.topics)): wide["favor"] / total})
    found = wide[[name for name in topics if name in wide]].rename(columns=topics)
    missing = [topic for topic in study.topics if topic not in found]
    if missing and (study.is_contest or found.empty):
        raise StanceError(
            f'{path} has no figures for "{missing[0]}". Give it a column of that name, or columns `topic` and `share`.'
        )
    return found.div(found.sum(axis=1, skipna=False), axis=0) if study.is_contest else found / _find_scale(found)


def _find_scale(values: pd.DataFrame | pd.Series) -> int:
    return 100 if (values > 1).to_numpy().any() else 1


def _read_numbers(path: Path, texts: pd.Series) -> pd.Series:
    texts = texts.str.strip().mask(lambda it: it.str.lower().isin(["", "-", "–", "na", "n/a"]))
    numbers = pd.to_numeric(texts.str.replace(r"[%\s\xa0]", "", regex=True).str.replace(",", "."), errors="coerce")
    for line, text in texts[texts.notna() & ~numbers.between(0, 1e12)].head(1).items():
        raise StanceError(f'{path}, line {line}: "{text[:50]}" is not a share such as 48.1% or 0.481.')
    return numbers.astype(float) / texts.str.contains("%").map({True: 100, False: 1})


def _read_days(path: Path, table: pd.DataFrame, zone: str) -> pd.Series:
    column = next((name for name in _DATE_COLUMNS if name in table), None)
    if column is None:
        if len(table) > 1 and "topic" not in table:
            raise StanceError(f'{path} has several rows and no column "date".')
        return pd.Series(pd.NaT, table.index)
    texts = table[column]
    orders = list_date_orders(texts.dropna())
    if len(orders) != 1 and (example := find_ambiguous_date(texts.dropna())):
        raise StanceError(f'{path}: "{example}" may start with the day or the month. Write dates as 2016-06-23.')
    times = parse_times(texts, zone, min(orders, default=None))
    for line in times.index[times.isna()][:1]:
        raise StanceError(f"{path}, line {line}: its date is missing or unreadable.")
    return times.dt.tz_convert(zone).dt.date
