"""Reads people's labels: a table of stances to score methods against, and a filled audit sheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.tables import column_key, read_table
from stance_tasks.study import Study
from stance_tasks.text.matching import fold

UNCLEAR = "unclear"
SIGNS = {"favor": 1, "against": -1, UNCLEAR: 0}
LABELLERS = ("stance", "second_stance")
_SPELLINGS = {
    "favor": ("favour", "in favor", "in favour", "for", "pro", "support", "yes", "f", "1", "+1", "1.0"),
    "against": ("anti", "con", "oppose", "no", "a", "-1", "-1.0"),
    UNCLEAR: ("neutral", "none", "neither", "undecided", "unknown", "u", "?", "0", "0.0"),
}


def read_stances(path: Path, study: Study) -> tuple[str, pd.DataFrame]:
    """Whether the table labels each `account` or `post`, and its rows as `name`, `topic` and `label` (+1, −1, 0)."""
    table = read_table(path, ["stance"], expected=["account", "post", "topic"])
    unit = next((name for name in ("post", "account") if name in table), None)
    if unit is None:
        raise StanceError(f'{path} has no column "account" or "post". Its columns are: {", ".join(table)[:300]}.')
    if "topic" not in table and len(study.topics) > 1:
        raise StanceError(f'{path} has no column "topic", and the study has several.')
    labels = _spell_out(path, table["stance"], list(SIGNS)).dropna()
    table = table.loc[labels.index]
    topics = _spell_out(path, table["topic"], list(study.topics), {}) if "topic" in table else next(iter(study.topics))
    rows = pd.DataFrame({"name": table[unit].str.strip(), "topic": topics, "label": labels.map(SIGNS)})
    for line in rows.index[rows.isna().any(axis=1)][:1]:
        raise StanceError(f"{path}, line {line}: it has a stance, but no {unit} or no topic.")
    rows = rows.drop_duplicates()
    for line in rows.index[rows.duplicated(["name", "topic"])][:1]:
        raise StanceError(f"{path}, line {line}: an earlier line gives this {unit} another stance.")
    if rows.empty:
        raise StanceError(f"{path} has no labels: its column `stance` is empty.")
    return unit, rows


def read_sheet(path: Path) -> tuple[str, pd.DataFrame]:
    """The audit that a sheet belongs to, and its rows with their `position` and what each labeller typed."""
    table = read_table(path, ["row", "stance"]).reindex(columns=["row", *LABELLERS]).astype("str").dropna(how="all")
    keys = table["row"].str.strip().str.lower().str.extract(r"^(?P<audit>audit[0-9a-f]+)-(?P<position>\d{1,6})$")
    for line in keys.index[keys["audit"].isna()][:1]:
        raise StanceError(f"{path}, line {line}: its cell `row` is not as `stance audit sample` wrote it.")
    if keys["audit"].nunique() != 1:
        raise StanceError(f"{path} must hold the rows of one sample, and holds those of {keys['audit'].nunique()}.")
    return keys["audit"].iloc[0], table[list(LABELLERS)].assign(position=keys["position"].astype(int))


def read_answers(path: Path, sheet: pd.DataFrame, column: str, answers: Sequence[str]) -> dict[int, str]:
    """One labeller's answers by position."""
    rows = sheet.assign(answer=_spell_out(path, sheet[column], answers))[["position", "answer"]].dropna()
    rows = rows.drop_duplicates()
    for line in rows.index[rows.duplicated("position")][:1]:
        raise StanceError(f"{path}, line {line}: an earlier line gives this row another answer.")
    return dict(zip(rows["position"].tolist(), rows["answer"], strict=True))


def _spell_out(
    path: Path, cells: pd.Series, answers: Sequence[str], spellings: Mapping[str, Sequence[str]] = _SPELLINGS
) -> pd.Series:
    """The answer that each cell means, or missing for an empty one."""
    known = {spelling: answer for answer in answers for spelling in spellings.get(answer, ())}
    known |= {name: answer for answer in answers for name in (fold(answer), fold(column_key(answer)))}
    typed = cells.dropna().map(lambda cell: fold(" ".join(cell.replace("−", "-").split())).lstrip("'").rstrip("."))
    typed = typed[typed != ""]
    for line in typed.index[~typed.isin(known)][:1]:
        raise StanceError(f'{path}, line {line}: "{cells[line][:50]}" is not one of {", ".join(answers)}.')
    return typed.map(known).reindex(cells.index).astype("str")
