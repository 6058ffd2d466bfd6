"""Reads times as people write them."""

import warnings
from datetime import datetime

import pandas as pd
from dateutil import parser

from stance_tasks.errors import StanceError

_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
_DAY_AND_MONTH = r"^(\d{1,2})[/.-](\d{1,2})[/.-]\d{2,4}\b"
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001
_HOURS_EAST = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


def settle_date_order(texts: pd.Series) -> set[str]:
    """The orders, of `dmy` and `mdy`, that dates such as 03/04/2016 among these allow."""
    numbers = texts.str.strip().str.extract(_DAY_AND_MONTH).dropna().astype(int)
    return {order for order, month in (("dmy", 1), ("mdy", 0)) if (numbers[month] <= 12).all()}


def find_ambiguous_date(texts: pd.Series) -> str | None:
    return next(iter(texts[texts.str.strip().str.contains(_DAY_AND_MONTH.replace("(", "(?:"))]), None)


def parse_times(texts: pd.Series, zone: str, date_order: str | None) -> pd.Series:
    """Times in UTC, missing where unreadable. A time without a zone is taken to be in `zone`."""
    texts = texts.str.strip()
    times = pd.Series(pd.NaT, texts.index, "datetime64[us, UTC]")
    zoned = texts.str.fullmatch(rf"{_ISO}(?:Z|[+-]\d\d:?\d\d)")
    times[zoned] = pd.to_datetime(texts[zoned], format="ISO8601", utc=True, errors="coerce").dt.as_unit("us")
    local = texts.str.fullmatch(_ISO)
    times[local] = _localize(pd.to_datetime(texts[local], format="ISO8601", errors="coerce"), zone)
    for digits, unit in ((r"\d{9,10}(?:\.\d+)?", "s"), (r"\d{12,13}", "ms")):
        epoch = texts.str.fullmatch(digits)
        times[epoch] = pd.to_datetime(texts[epoch].astype(float), unit=unit, utc=True).dt.as_unit("us")
    rest = texts.notna() & times.isna()
    spelled = {text: _parse_spelled(text, zone, date_order) for text in texts[rest].unique()}
    times[rest] = pd.to_datetime(texts[rest].map(spelled).astype(object), utc=True).dt.as_unit("us")
    return times


def _localize(times: pd.Series, zone: str) -> pd.Series:
    return times.dt.tz_localize(zone, ambiguous=True, nonexistent="shift_forward").dt.tz_convert("UTC").dt.as_unit("us")


def _parse_spelled(text: str, zone: str, date_order: str | None) -> pd.Timestamp | None:
    day_first = date_order == "dmy" and not text[:4].isdigit()
    offsets = {name: hours * 3600 for name, hours in _HOURS_EAST.items()}
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            # dateutil fills in what is missing, so two defaults show whether the text holds a whole date.
            time, other = (
                parser.parse(text[:100], default=it, dayfirst=day_first, tzinfos=offsets) for it in _DEFAULTS
            )
    except parser.UnknownTimezoneWarning:
        raise StanceError(f'The zone of the time "{text}" is ambiguous. Write an offset such as +01:00.') from None
    except (ValueError, OverflowError):
        return None
    if time != other:
        return None
    return pd.Timestamp(time) if time.tzinfo else pd.Timestamp(time).tz_localize(zone, True, "shift_forward")
