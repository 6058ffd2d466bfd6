"""The data of the time line, at each grain. Times are the study's own, without a zone."""

from collections.abc import Sequence
from datetime import time
from itertools import groupby
from typing import Any

from stance_tasks.report import words
from stance_tasks.report.scope import DAYS, STUDY, Scope

_HOUR = "to_char(hour AT TIME ZONE %(timezone)s, 'YYYY-MM-DD\"T\"HH24:MI')"
_WEEKS = f"{STUDY} AND last_day >= %(first)s AND first_day <= %(last)s"
_COLUMNS = "topic, basis, accounts, favor, against, margin, contest_accounts, share, share_margin"
_FIGURES = {
    "hour": f"SELECT {_HOUR} AS start, {_COLUMNS} FROM results.hourly_stance WHERE {DAYS}",
    "day": f"SELECT day::text AS start, topic, stance.basis, stance.accounts, favor, against, stance.margin,"
    " contest.accounts AS contest_accounts, share, contest.margin AS share_margin"
    " FROM results.daily_stance AS stance LEFT JOIN results.daily_contest AS contest USING (study, day, topic)"
    f" WHERE {DAYS}",
    "week": f"SELECT first_day::text AS start, {_COLUMNS} FROM results.weekly_stance WHERE {_WEEKS}",
}
_VOLUME = {
    "hour": f"SELECT {_HOUR} AS start, posts, reposts FROM results.hourly_volume WHERE {DAYS}",
    "day": f"SELECT day::text AS start, posts, reposts FROM results.coverage WHERE {DAYS}",
    "week": "SELECT monday::text AS start, sum(posts) AS posts, sum(reposts) AS reposts"
    " FROM results.coverage, LATERAL (SELECT date_trunc('week', day)::date AS monday) AS week"
    f" WHERE {STUDY} AND monday BETWEEN %(first)s - 6 AND %(last)s GROUP BY monday",
}
_DECIDED = "favor / nullif(favor + against, 0)", "round(accounts * (favor + against))"
# What a line can show, of how many accounts, and its margin.
_MEASURES = {
    "share": ("share", "contest_accounts", "share_margin"),
    "favor": ("favor", "accounts", "margin"),
    "against": ("against", "accounts", "results.margin_of(against, accounts)"),
    "decided": (*_DECIDED, "results.margin_of({}, {})".format(*_DECIDED)),
}
_WITHOUT_FIGURE = ("not collected", "not run", "no posts", "too few", "failed")
_DAYS_BY_HOUR, _DAYS_BY_DAY = 2, 180


def load_timeline(scope: Scope, coverage: list[Any], events: Sequence[Any]) -> dict[str, Any]:
    """`coverage` has a row for every day on show, and each event has a `day`, a `time` and a `label`."""
    polls = _load_polls(scope)
    # Polls are shares of the decided, so beside them the line is too.
    measures = ["share"] if scope.contest else ["decided"] if polls else ["favor", "against"]
    series: dict[str, dict[str, Any]] = {
        grain: {
            "lines": [line for measure in measures for line in _load_lines(scope, grain, measure)],
            "volume": _load_volume(scope, grain),
        }
        for grain in _FIGURES
    }
    by_hour = len(coverage) <= _DAYS_BY_HOUR and any(line["starts"] for line in series["hour"]["lines"])
    drawn = {start for line in series["day"]["lines"] for start in line["starts"]}
    return {
        "first": scope.first,
        "last": scope.last,
        "grain": "hour" if by_hour else "day" if len(coverage) <= _DAYS_BY_DAY else "week",
        "series": series,
        "gaps": _list_gaps(coverage, drawn),
        "partial": [it.day for it in coverage if it.state == "partial"],
        "events": [{"at": f"{it.day}T{it.time or time(12)}"[:16], "label": it.label} for it in events],
        "polls": polls,
    }


def _load_lines(scope: Scope, grain: str, measure: str) -> list[dict[str, Any]]:
    """A line for each topic. Tone and stance never share one."""
    value, accounts, margin = _MEASURES[measure]
    rows = scope.rows(
        f"""
        SELECT topic, basis = 'tone' AS by_tone, json_agg(start ORDER BY start) AS starts,
            json_agg(value ORDER BY start) AS values, json_agg(spread ORDER BY start) AS margins,
            json_agg(size ORDER BY start) AS accounts
        FROM (
            SELECT *, ({value})::real AS value, {accounts} AS size, ({margin})::real AS spread
            FROM ({_FIGURES[grain]}) AS figures
        ) AS points WHERE value IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2
        """
    )
    return [it._asdict() | _style(scope, it.topic, measure, it.by_tone) for it in rows]


def _style(scope: Scope, topic: str, measure: str, by_tone: bool) -> dict[str, Any]:
    if scope.contest:
        return {"name": words.name(topic) + " (tone)" * by_tone, "color": scope.color(topic), "dashed": False}
    against = measure == "against"
    side = words.sides("tone" if by_tone else "stance")[against] + ", of those with a side" * (measure == "decided")
    if len(scope.topics) == 1:
        return {"name": side.capitalize(), "color": f"c{against:d}", "dashed": False}
    return {"name": f"{words.name(topic)}: {side}", "color": scope.color(topic), "dashed": against}


def _load_volume(scope: Scope, grain: str) -> dict[str, Any]:
    [volume] = scope.rows(
        "SELECT json_agg(start ORDER BY start) AS starts, json_agg(posts ORDER BY start) AS posts,"
        f" json_agg(reposts ORDER BY start) AS reposts FROM ({_VOLUME[grain]}) AS volume"
    )
    return {name: values or [] for name, values in volume._asdict().items()}


def _list_gaps(coverage: list[Any], drawn: set[str]) -> list[dict[str, Any]]:
    """Runs of days that have no figure for one reason."""
    runs = groupby(coverage, lambda it: it.state if it.state in _WITHOUT_FIGURE and str(it.day) not in drawn else None)
    return [
        {"state": state, "first": days[0].day, "last": days[-1].day}
        for state, days in ((state, list(days)) for state, days in runs)
        if state
    ]


def _load_polls(scope: Scope) -> list[dict[str, Any]]:
    rows = scope.rows(
        "SELECT topic, json_agg(day ORDER BY day) AS days, json_agg(share ORDER BY day) AS values"
        f" FROM results.polls WHERE {DAYS} GROUP BY 1 ORDER BY 1"
    )
    return [it._asdict() | {"name": words.name(it.topic), "color": scope.color(it.topic)} for it in rows]
