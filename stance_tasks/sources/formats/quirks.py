"""Undoes what particular tools do to their rows. Each function takes and returns a layout's fields, as text.

A reason in `skip` sets a row aside.
"""

import re

import pandas as pd

from stance_tasks.sources.cells import extract, parse_flags
from stance_tasks.sources.formats.bluesky import name_repost
from stance_tasks.sources.formats.ids import ID_FIELDS, UNKNOWN
from stance_tasks.sources.times import parse_times

# Such a row is in the file only because another refers to it.
EMBEDDED = "embedded original"
_R_ESCAPES = re.compile(r"(?:<U\+[0-9A-F]{4,8}>|<[0-9a-f]{2}>)+")
_APPENDED_QUOTE = r"(?s)^(?P<text>.*?)\s*« \w+: (?P<quoted>.*) — https://(?:twitter|x)\.com/\S+ »(?P<after>.*)$"
# Facebook gives a photo these in place of a title.
_ALBUM_NAME = r"^(?:Timeline Photos|Mobile Uploads|Photos from .*'s post|Instagram photo by .*)(?:\n|$)"
_BY_REFERENCE = r"(?:(?:retweet|quote|thread)\|?)+"


def join_day_and_clock(fields: pd.DataFrame) -> pd.DataFrame:
    if fields["day"].isna().all():
        return fields
    clocks = fields["time"].str.match(r"\s*\d\d?:\d\d")
    return fields.assign(time=fields["time"].mask(clocks, fields["day"] + " " + fields["time"]))


def restore_line_breaks(fields: pd.DataFrame) -> pd.DataFrame:
    return fields.assign(text=fields["text"].str.replace(r"\n", "\n"))


def drop_album_names(fields: pd.DataFrame) -> pd.DataFrame:
    return fields.assign(text=fields["text"].str.replace(_ALBUM_NAME, "", regex=True))


def skip_tombstones(fields: pd.DataFrame) -> pd.DataFrame:
    return fields.assign(skip=fields["skip"].mask(fields["kind"].str.contains("TweetRef|Tombstone"), "unavailable"))


def undo_r(fields: pd.DataFrame) -> pd.DataFrame:
    """R spells out what its locale cannot write, and rtweet puts an x before ids to keep spreadsheets off them."""
    texts = {name: fields[name].replace("NA", None) for name in ("text", "original.text", "quoted.text")}
    texts = {name: column.str.replace(_R_ESCAPES, _unescape_r, regex=True) for name, column in texts.items()}
    return fields.assign(**texts, **{name: fields[name].str.removeprefix("x") for name in ID_FIELDS})


def _unescape_r(run: re.Match[str]) -> str:
    """`<U+25CF>` is a character. `<ed><U+00A0><U+00BD>` and `<f0><9f>` are bytes of UTF-8, often of half an emoji."""
    data, in_bytes = b"", False
    for is_character, digits in re.findall(r"<(U\+)?(\w+)>", run[0]):
        code = min(int(digits, 16), 0x10FFFF)
        in_bytes = not is_character or (in_bytes and 0x80 <= code <= 0xBF)
        data += bytes([code]) if in_bytes else chr(code).encode(errors="surrogatepass")
    try:
        return data.decode(errors="surrogatepass").encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    except UnicodeDecodeError:
        return run[0]


def link_by_flags(fields: pd.DataFrame) -> pd.DataFrame:
    """4CAT says that a post replies or quotes, but names at most the thread's first post."""
    quotes, replies = (parse_flags(fields[name]).fillna(False) for name in ("is_quote", "is_reply"))
    return fields.assign(
        quote_of=fields["quote_of"].mask(quotes & fields["quote_of"].isna(), UNKNOWN),
        reply_to=fields["reply_to"].where(replies),
    )


def undo_twitwi(fields: pd.DataFrame) -> pd.DataFrame:
    """twitwi, which minet writes through, puts a quoted text inside the quoting one."""
    parts = extract(fields["text"], _APPENDED_QUOTE)
    own = (parts["text"].fillna("") + parts["after"].fillna("")).where(parts["quoted"].notna(), fields["text"])
    return _mark_embedded(fields.assign(text=own, **{"quoted.text": parts["quoted"]}))


def undo_twitwi_on_bluesky(fields: pd.DataFrame) -> pd.DataFrame:
    """A repost is written as its original, with the reposter in further columns, and a time as the client claims it."""
    fields["time"] = fields["time"].mask(
        parse_times(fields["indexed"]) < parse_times(fields["time"]), fields["indexed"]
    )
    reposts = fields["repost.author"].notna()
    rows = fields[reposts]
    for name in ("time", "author", "handle", "url", "likes", "comments", "quote_of", "reply_to"):
        fields.loc[reposts, f"original.{name}"] = rows[name]
        fields.loc[reposts, name] = rows.get(f"repost.{name}")
    fields.loc[reposts, "repost_of"] = rows["id"]
    fields.loc[reposts, "id"] = list(map(name_repost, rows["repost.author"], rows["id"].fillna("")))
    return _mark_embedded(fields)


def _mark_embedded(fields: pd.DataFrame) -> pd.DataFrame:
    return fields.assign(skip=fields["skip"].mask(fields["collected_via"].str.fullmatch(_BY_REFERENCE), EMBEDDED))


def tell_shares_from_quotes(fields: pd.DataFrame) -> pd.DataFrame:
    return fields.assign(repost_of=fields["quote_of"].where(fields["text"].isna()))
