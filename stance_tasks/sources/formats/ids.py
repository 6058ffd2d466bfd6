"""Cleans a table's ids, and replaces those that are missing or that a spreadsheet damaged."""

import pandas as pd

from stance_tasks.sources.formats.x_text import decode_entities, flatten
from stance_tasks.sources.records import make_id

LINKS = ("repost_of", "quote_of", "reply_to")
_AUTHORS = ("author", "original.author", "quoted.author")
ID_FIELDS = ("id", *LINKS, *_AUTHORS, "original.quote_of", "original.reply_to", "quoted.quote_of", "quoted.reply_to")
# Stands in a link whose target exists but cannot be named.
UNKNOWN = "~"
_EMPTY = ["", "NA", "N/A", "#N/A", "NULL", "\\N", "<NA>", "NaN"]
_EMPTY_LINKS = [*_EMPTY, "null", "nan", "None", "-", "-1"]
_GROUPED = "[0-9]{1,3}(?:[,. \xa0\u202f][0-9]{3}){2,}"
_SCIENTIFIC = r"\d(?:[.,]\d+)?[Ee]\+\d\d|\d[.,]\d+[Ee]\d\d|\d{17,}\.0+"


def clean_ids(fields: pd.DataFrame) -> tuple[pd.DataFrame, str | None]:
    """Also returns an example of a damaged id, if there is one. Such an id is dropped, so that it merges nothing."""
    cleaned, example, is_rounded = {}, None, False
    for name in (name for name in ID_FIELDS if fields[name].notna().any()):
        ids = _unwrap(fields[name])
        ids = ids.mask(ids.isin(_EMPTY if name in _AUTHORS else _EMPTY_LINKS))
        if name in LINKS and not (fields["id"] == "0").any():
            ids = ids.mask(ids == "0")
        damaged = ids.str.fullmatch(_SCIENTIFIC)
        rounded = ids.str.fullmatch(r"[0-9]{13,}000")
        if name == "id":
            # Spreadsheets keep 15 digits. Some real ids end in 000 too, so it takes most of them to tell.
            is_rounded = rounded.sum() > max((ids.str.len() > 15).sum() / 2, 1)
        rounded &= is_rounded
        example = example or next(iter(ids[damaged | rounded]), None)
        if name in _AUTHORS:
            # Fifteen digits still tell accounts apart, so they serve where there is no handle.
            damaged |= rounded & fields[name.replace("author", "handle")].notna()
            cleaned[name] = ids.mask(damaged).str.removeprefix("@")
        else:
            cleaned[name] = ids.mask(damaged | rounded, UNKNOWN if name in LINKS else None)
    for name in (author.replace("author", "handle") for author in _AUTHORS):
        handles = fields[name].str.strip().str.removeprefix("@")
        cleaned[name] = handles.mask(handles.isin(_EMPTY) | handles.str.fullmatch(_SCIENTIFIC))
    return fields.assign(**cleaned), example


def fill_ids(fields: pd.DataFrame, times: pd.Series) -> pd.Series:
    """A post without an id gets one from its account, time and text, so that overlapping files still agree."""
    rows = fields[fields["id"].isna()]
    account = rows["handle"].fillna(rows["author"]).str.lower().fillna("")
    words = flatten(decode_entities(rows["text"].fillna(rows["repost_of"])))
    keys = pd.DataFrame({"account": account, "time": times[rows.index].array.asi8, "words": words})
    # Without authors, two equal rows may well be two people's posts.
    keys["copy"] = keys.groupby(list(keys)).cumcount().where(account == "", 0)
    made = pd.Series(map(make_id, *(keys[name].tolist() for name in keys)), rows.index, "str")
    return fields["id"].fillna(made)


def _unwrap(ids: pd.Series) -> pd.Series:
    """Ids come as '123 and ="123" to guard them, as 123.0 from pandas, and as 1,234,567 from a number format."""
    ids = ids.str.strip()
    wrapped = ids[ids.str.startswith(("'", "=")) | ids.str.endswith(".0")]
    grouped = ids[ids.str.fullmatch(_GROUPED)]
    if len(grouped):
        ids[grouped.index] = grouped.str.replace(r"\D", "", regex=True)
    if len(wrapped):
        ids[wrapped.index] = wrapped.str.replace(r"""^(?:'(\d+)|="(\d+)"|(\d{1,16})\.0)$""", r"\1\2\3", regex=True)
    return ids
