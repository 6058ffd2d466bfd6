"""Settles, among one day's records, which are the same account or post, where their files could not tell."""

from bisect import bisect_left

import pandas as pd

from stance_tasks.sources.formats.x_text import STAND_IN, flatten

# "RT @name: " and the original share 140 characters, so a copy this long may have lost its end without a sign.
_MAY_BE_CUT = 100


def unify_accounts(records: pd.DataFrame) -> pd.DataFrame:
    """An account known only by its handle gets the id that other records give that handle, if they agree on one."""
    handles = records["handle"].str.lower()
    by_handle = records["author"] == handles
    if not by_handle.any():
        return records
    keys = records["platform"] + ":" + handles
    pairs = pd.DataFrame({"key": keys, "id": records["author"]})[~by_handle].dropna().drop_duplicates()
    ids = pairs.drop_duplicates("key", keep=False).set_index("key")["id"]
    return records.assign(
        author=keys[by_handle].map(ids).astype("str").reindex(records.index).fillna(records["author"])
    )


def separate_posts(records: pd.DataFrame) -> pd.DataFrame:
    """Two files may both number their rows from 1. Posts with one id but another time and text get ids of their own."""
    own = records.loc[~records["context"], ["platform", "id", "time", "text"]]
    rivals = own[own.duplicated(["platform", "id"], keep=False)]
    versions = rivals.assign(text=flatten(rivals["text"]).str[:20]).groupby(["platform", "id"])
    differ = (versions["time"].transform("nunique") > 1) & (versions["text"].transform("nunique") > 1)
    if not differ.any():
        return records
    renamed = rivals["id"][differ] + "~" + rivals["time"][differ].dt.strftime("%Y%m%dT%H%M%S")
    return records.assign(id=renamed.reindex(records.index).fillna(records["id"]))


def find_originals(records: pd.DataFrame) -> pd.DataFrame:
    """Point reposts known only as "RT @name: text" at the post of that account and text, where the day has it."""
    is_stand_in = records["context"] & records["id"].str.startswith(STAND_IN)
    if not is_stand_in.any():
        return records
    stand_ins = records[is_stand_in]
    posts = records[~is_stand_in & records["text"].notna() & records["author"].notna()].sort_values(["time", "id"])
    found = _match(stand_ins, stand_ins["author"], posts, posts["author"])
    # A file with only numbers for its authors leaves the text to go by.
    nameless = posts[posts["handle"].isna() | posts["handle"].str.isdigit()]
    found = _match(stand_ins, "", nameless, "") | found
    links = records["repost_of"]
    linked = links[links.isin(found)].map(found).astype("str").reindex(records.index).fillna(links)
    return records.assign(repost_of=linked)[~(is_stand_in & records["id"].isin(found))]


def _match(
    stand_ins: pd.DataFrame, named: pd.Series | str, posts: pd.DataFrame, authors: pd.Series | str
) -> dict[str, str]:
    """The earliest post with each stand-in's text or, where that may be cut, one that starts so."""
    keys = posts["platform"] + " " + authors + " " + flatten(posts["text"])
    ids = dict(zip(reversed(keys.tolist()), reversed(posts["id"].tolist()), strict=True))
    ordered = sorted(ids)
    texts = flatten(stand_ins["text"])
    stems = texts.str.replace(r" ?(?:…|\.\.\.)$", "", regex=True)
    prefix = (stand_ins["platform"] + " " + named + " ").fillna("")
    may_be_cut = (texts.str.len() >= _MAY_BE_CUT) | (texts.str.endswith("…") & (stems != ""))
    found = {}
    for id, whole, stem, cut in zip(stand_ins["id"], prefix + texts, prefix + stems, may_be_cut, strict=True):
        if whole in ids:
            found[id] = ids[whole]
        elif cut and (at := bisect_left(ordered, stem)) < len(ordered) and ordered[at].startswith(stem):
            found[id] = ids[ordered[at]]
    return found
