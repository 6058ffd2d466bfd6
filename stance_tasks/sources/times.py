"""Reads times as people write them."""

import re
import warnings
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from stance_tasks.errors import StanceError
from stance_tasks.sources.cells import extract, normalize
from stance_tasks.sources.records import TIME

_UTC, _NAIVE = "datetime64[us, UTC]", "datetime64[us]"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
_OFFSET = r"(?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?"
_ZONED = rf"^(?P<local>.*{_CLOCK}) ?(?P<zone>{_OFFSET}|Z|[A-Z]{{2,4}}[TCK])(?: \(.*\))?(?P<year> \d{{4}})?$"
_DAY_AND_MONTH = r"^(?P<first>\d\d?)[/.-] ?(?P<second>\d\d?)[/.-] ?(?P<year>\d{4}|\d\d)\b,?(?P<rest>.*)"
_YEAR_FIRST = r"^(?P<stamp>\d{4}[/.-]\d\d?[/.-]\d\d?(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?) ?(?P<half>[AaPp][Mm])?$"
_EPOCH = r"[0-9]{9,10}(?:\.[0-9]+)?|[0-9]{12,13}(?:\.0)?|[0-9]{16}|[0-9]{19}"
_SPREADSHEET_DAYS = r"[3-6][0-9]{4}(?:\.[0-9]+)?"
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001
# Names that mean one thing. CST, IST and their like need the source's `timezone`.
_HOURS_EAST = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8,
    "PDT": -7,
}  # fmt: skip


def list_date_orders(texts: pd.Series) -> set[str]:
    """The orders, of `dmy` and `mdy`, that some date among these proves, as 25/12/2016 does."""
    numbers = _list_days_and_months(texts)
    fits = numbers <= 12
    return {
        order
        for order, day, month in (("dmy", "first", "second"), ("mdy", "second", "first"))
        if (~fits[day] & fits[month]).any()
    }


def find_ambiguous_date(texts: pd.Series) -> str | None:
    """A date that changes with the order of day and month."""
    numbers = _list_days_and_months(texts)
    return next(iter(texts[numbers.index[numbers["first"] != numbers["second"]]]), None)


def _list_days_and_months(texts: pd.Series) -> pd.DataFrame:
    texts = texts[~texts.str.match("[0-9]{3}|[A-Z]")].dropna()
    return extract(normalize(texts), _DAY_AND_MONTH)[["first", "second"]].dropna().astype(int)


def parse_times(texts: pd.Series, zone: str = "UTC", date_order: str | None = None) -> pd.Series:
    """Times in UTC, missing where unreadable. A time without a zone is taken to be in `zone`."""
    return place_times(*split_times(texts, zone, date_order), zone)


def split_times(texts: pd.Series, zone: str, date_order: str | None) -> tuple[pd.Series, pd.Series]:
    """The times that say their zone, in UTC, and those that do not, as they are."""
    known = _parse_as_platforms_write(texts)
    local = pd.Series(pd.NaT, texts.index, _NAIVE)
    rest = normalize(texts[known.isna() & texts.notna()])
    if rest.empty:
        return known, local
    epochs = rest[rest.str.fullmatch(_EPOCH)]
    digits = epochs.str.replace(r"\..*", "", regex=True).str.len()
    known[epochs.index] = _from_seconds(epochs.astype(float) / 10.0 ** ((digits - 8) // 3 * 3)).dt.tz_localize("UTC")
    rest = rest.drop(epochs.index)
    parts = extract(rest, _ZONED)
    clocks = _parse_local((parts["local"] + parts["year"].fillna("")).fillna(rest), date_order)
    zones = parts.loc[clocks.notna(), "zone"].dropna()
    hours = zones.map({name: _count_hours_east(name, zone) for name in zones.unique()}).astype(float)
    known[zones.index] = (clocks[zones.index] - _from_seconds(hours * 3600).sub(pd.Timestamp(0))).dt.tz_localize("UTC")
    local[clocks.index] = clocks.mask(parts["zone"].notna())
    return known, local


def place_times(known: pd.Series, local: pd.Series, zone: str) -> pd.Series:
    if local.isna().all():
        return known
    return known.fillna(local.dt.tz_localize(zone, ambiguous=True, nonexistent="shift_forward").astype(_UTC))


def _parse_as_platforms_write(texts: pd.Series) -> pd.Series:
    """The quick way, for ISO 8601 with a zone throughout, or the times of Twitter's API v1.1."""
    strings = pa.array(texts, pa.large_string())
    with suppress(pa.ArrowInvalid):
        pc.cast(strings[:1], TIME)  # a cast goes on to the end after a failure, and failing is slow
        return pc.cast(strings, TIME).to_pandas().set_axis(texts.index)
    distinct = pc.unique(strings)
    times = pc.strptime(distinct, "%a %b %d %H:%M:%S %z %Y", "us", error_is_null=True)
    times = times.take(pc.index_in(strings, distinct))
    return times.to_pandas().set_axis(texts.index)


def _parse_local(texts: pd.Series, date_order: str | None) -> pd.Series:
    date = extract(texts, _DAY_AND_MONTH)
    day, month = (date["first"], date["second"]) if date_order == "dmy" else (date["second"], date["first"])
    year = date["year"].mask(date["year"].str.len() == 2, "20" + date["year"])
    texts = (year + "-" + month + "-" + day + date["rest"].fillna("")).fillna(texts)
    parts = extract(texts, _YEAR_FIRST)
    times = pd.to_datetime(parts["stamp"], format="ISO8601", errors="coerce").astype(_NAIVE)
    hour, half = times.dt.hour, parts["half"].str.lower()
    times += (((half == "pm") & (hour < 12)).astype(int) - ((half == "am") & (hour == 12))) * pd.Timedelta(hours=12)
    serial = texts.str.fullmatch(_SPREADSHEET_DAYS)
    times[serial] = _from_seconds(((texts[serial].astype(float) - 25569) * 86400).round())
    spelled = texts[parts["stamp"].isna() & ~serial]
    times[spelled.index] = spelled.map({text: _parse_spelled(text) for text in spelled.unique()}).astype(_NAIVE)
    return times


def _parse_spelled(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError, Warning), warnings.catch_warnings(action="error"):
        # dateutil fills in what is missing, so two defaults show whether the text holds a whole date.
        time, other = (parser.parse(text[:100], default=default) for default in _DEFAULTS)
        # Without a month's name or a leading year, dateutil would guess the order.
        if time == other and not time.tzinfo and re.search(r"^\d{4}|[^\W\d]{3}", text):
            return time
    return None


def _from_seconds(seconds: pd.Series) -> pd.Series:
    return (seconds * 1e6).round().astype("int64").astype(_NAIVE)


def _count_hours_east(name: str, zone: str) -> float:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", name):
        return int(offset[1] + "1") * (int(offset[2]) + int(offset[3] or 0) / 60)
    seasons = (datetime(2020, month, 15, tzinfo=ZoneInfo(zone)) for month in (1, 7))
    names = _HOURS_EAST | {it.tzname(): it.utcoffset() / pd.Timedelta(hours=1) for it in seasons}
    if name not in names:
        raise StanceError(
            f'The zone "{name}" of its times is ambiguous. Name the place in the source\'s `timezone`, '
            'such as "America/Chicago" or "Asia/Taipei" for CST.'
        )
    return names[name]
