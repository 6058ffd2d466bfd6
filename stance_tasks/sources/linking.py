"""Settles, among one day's records, which are the same account or post, where their files could not tell."""

from bisect import bisect_left, bisect_right

import pandas as pd

from stance_tasks.sources.formats.x_text import STAND_IN, flatten

# "RT @name: " and the original share 140 characters, so a copy this long may have lost its end without a sign.
_MAY_BE_CUT = 100
_LAST_CHARACTER = "\U0010ffff"


def is_by_handle(records: pd.DataFrame) -> pd.Series:
    """Where a file gives no id, the handle stands in for it."""
    return records["author"] == records["handle"].str.lower()


def find_ids(records: pd.DataFrame) -> pd.Series:
    """For each record that has only a handle, the id that other records give that handle, if they agree on one."""
    by_handle = is_by_handle(records)
    if not by_handle.any():
        return records["author"][:0]
    keys = records["platform"] + ":" + records["handle"].str.lower()
    pairs = pd.DataFrame({"key": keys, "id": records["author"]})[~by_handle].dropna().drop_duplicates()
    return keys[by_handle].map(pairs.drop_duplicates("key", keep=False).set_index("key")["id"]).astype("str").dropna()


def unify_accounts(records: pd.DataFrame) -> pd.DataFrame:
    ids = find_ids(records)
    return records.assign(author=ids.reindex(records.index).fillna(records["author"])) if len(ids) else records


def separate_posts(records: pd.DataFrame) -> pd.DataFrame:
    """Two files may both number their rows from 1. Posts with one id but another time and text get ids of their own."""
    ids = records["id"][~records["context"]]
    rivals = records[["platform", "id", "time", "text"]].loc[ids.index[ids.duplicated(keep=False)]]
    versions = rivals.assign(text=flatten(rivals["text"]).str[:20]).groupby(["platform", "id"])
    differ = (versions["time"].transform("nunique") > 1) & (versions["text"].transform("nunique") > 1)
    if not differ.any():
        return records
    renamed = rivals["id"][differ] + "~" + rivals["time"][differ].dt.strftime("%Y%m%dT%H%M%S")
    return records.assign(id=renamed.reindex(records.index).fillna(records["id"]))


def find_originals(records: pd.DataFrame) -> pd.DataFrame:
    """Point a repost known only as "RT @name: text" at that account's last such post before it, if the day has one."""
    is_stand_in = records["context"] & records["id"].str.startswith(STAND_IN)
    if not is_stand_in.any():
        return records
    stand_ins = records[is_stand_in]
    posts = records[~is_stand_in].dropna(subset=["text", "author", "time"])
    # A file with only numbers for its authors leaves the text to go by.
    nameless = posts[posts["handle"].isna() | posts["handle"].str.isdigit()]
    matches = pd.concat([_match(stand_ins, posts, by_author=True), _match(stand_ins, nameless, by_author=False)])
    reposts = records.loc[records["repost_of"].isin(matches["repost_of"]), ["repost_of", "time"]].dropna()
    found = pd.merge_asof(
        reposts.sort_values("time").reset_index(names="row"),
        matches.sort_values(["time", "id"]),
        "time",
        by="repost_of",
    )
    links = found.set_index("row")["id"].reindex(records.index).fillna(records["repost_of"])
    return records.assign(repost_of=links)[~is_stand_in | records["id"].isin(links.dropna())]


def _match(stand_ins: pd.DataFrame, posts: pd.DataFrame, by_author: bool) -> pd.DataFrame:
    """The posts that have each stand-in's text or, where that may be cut, start with it."""

    def prefix(rows: pd.DataFrame) -> pd.Series:
        return rows["platform"] + " " + (rows["author"].fillna("") if by_author else "") + " "

    keys = (prefix(posts) + flatten(posts["text"])).sort_values()
    ordered, texts = keys.tolist(), flatten(stand_ins["text"])
    stems = texts.str.replace(r" ?(?:…|\.\.\.)$", "", regex=True)
    may_be_cut = (texts.str.len() >= _MAY_BE_CUT) | (texts.str.endswith("…") & (stems != ""))
    starts = prefix(stand_ins) + stems.where(may_be_cut, texts)
    ids, places = list[str](), list[int]()
    for id, start, cut in zip(stand_ins["id"], starts, may_be_cut, strict=True):
        span = range(bisect_left(ordered, start), bisect_right(ordered, start + _LAST_CHARACTER * cut))
        ids += [id] * len(span)
        places += span
    return posts.loc[keys.index[places], ["id", "time"]].assign(repost_of=pd.array(ids, "str"))
