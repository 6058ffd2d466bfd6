"""The headline, and the same question by other methods, platforms and languages."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

from stance_tasks.report import words
from stance_tasks.report.scope import DAYS, STUDY, Scope

HEADLINE = "combined"
PARTS = 4
# In the order of the page. A method that is not here, such as one of the paper's other variants, stays in `estimates`.
METHODS = {
    "audit": "Corrected by the audit",
    HEADLINE: "Combined: one account, one vote",
    "combined/no_lockstep": "Without accounts in lockstep",
    "combined/influence": "Weighted by influence",
    "paper": "Tone, weighted by influence",
    "sent/none/none": "Tone alone",
    "sov/none/none": "Who is mentioned most",
    "single_topic/none/none": "Tone alone",
}


class Part(NamedTuple):
    name: str
    fraction: float
    color: str


@dataclass(frozen=True)
class Split:
    """One bar. It has no parts where there are too few accounts. `row` is that of its first or leading topic."""

    label: str
    parts: list[Part]
    accounts: int | None
    margin: float | None
    row: Any


@dataclass(frozen=True)
class Figures:
    first: date
    last: date
    sentence: str
    headline: list[Split]
    methods: list[Split]
    breakdowns: list[Split]
    audits: list[Any]


def load_figures(scope: Scope) -> Figures:
    """For the study's own period or, if other days were chosen, for those."""
    first, last, rows = _load_stored(scope)
    if not rows and scope.is_chosen:
        if scope.rows(f"SELECT day FROM results.coverage WHERE {DAYS} AND sealed AND posts + reposts > 0"):
            sentence = "Some of these days are sealed, so their accounts can no longer be counted together."
            return Figures(first, last, sentence, [], [], [], [])
        rows = scope.rows(
            f"SELECT '{HEADLINE}' AS method, * FROM results.stance_between(%(study)s, %(first)s, %(last)s)"
        )
    audits = scope.rows(
        f"SELECT * FROM results.estimates WHERE {STUDY} AND method = 'audit' AND platform = 'all' AND language = 'all'"
        " AND first_day <= %(last)s AND last_day >= %(first)s ORDER BY last_day DESC, first_day, topic"
    )
    whole = [it for it in rows if it.platform == it.language == "all"]
    whole += [it for it in audits if (it.first_day, it.last_day) == (first, last)]
    # An audit of these very days takes the model's place.
    headline = _split(scope, "", {it.topic: it for it in whole if it.method in (HEADLINE, "audit")}.values())
    methods = [
        split
        for method, label in METHODS.items()
        for split in _split(scope, label, [it for it in whole if it.method == method])
    ]
    breakdowns = [split for by in ("platform", "language") for split in _break_down(scope, by, rows)]
    return Figures(first, last, _state(scope, headline), headline, methods, breakdowns, audits)


def load_day(scope: Scope, day: date) -> list[Split]:
    """The headline of one day."""
    rows = scope.rows(
        f"SELECT * FROM results.estimates WHERE {STUDY} AND span = 'day' AND first_day = %(day)s"
        f" AND method = '{HEADLINE}' AND platform = 'all' AND language = 'all'",
        day=day,
    )
    return [split for split in _split(scope, "", rows) if split.parts]


def _load_stored(scope: Scope) -> tuple[date, date, list[Any]]:
    days = "span <> 'range' AND first_day = %(first)s AND last_day = %(last)s" if scope.is_chosen else "span = 'period'"
    rows = scope.rows(
        f"SELECT DISTINCT ON (method, platform, language, topic) * FROM results.estimates WHERE {STUDY} AND {days}"
        " AND method = ANY(%(methods)s) ORDER BY method, platform, language, topic, span",
        methods=list(METHODS),
    )
    dated = next((it for it in rows if it.method == HEADLINE), None)
    return (dated.first_day, dated.last_day, rows) if dated else (scope.first, scope.last, [])


def _break_down(scope: Scope, by: str, rows: list[Any]) -> list[Split]:
    """The largest platforms or languages, if there are two to compare."""
    parts = sorted(
        (it for it in rows if it.method == HEADLINE and getattr(it, by) != "all"), key=lambda it: getattr(it, by)
    )
    groups = {part: list(of_part) for part, of_part in groupby(parts, lambda it: getattr(it, by))}
    splits = {part: _split(scope, f"{by.title()}: {part}", of_part) for part, of_part in groups.items()}
    filled = [of_part for of_part in splits.values() if any(split.parts for split in of_part)]
    largest = sorted(filled, key=lambda of_part: -sum(split.accounts or 0 for split in of_part))[:PARTS]
    return [split for of_part in largest for split in of_part] if len(filled) > 1 else []


def _split(scope: Scope, label: str, rows: Iterable[Any]) -> list[Split]:
    """One bar for a contest; otherwise one for each topic."""
    rows = sorted(rows, key=lambda it: it.topic)
    if scope.contest:
        if not (rows := [it for it in rows if it.contest_accounts is not None]):
            return []
        parts = [Part(words.name(it.topic), it.share, scope.color(it.topic)) for it in rows if it.share is not None]
        leader = max(rows, key=lambda it: it.share or 0)
        return [Split(label, parts, leader.contest_accounts, leader.share_margin, leader)]
    return [
        Split(
            " · ".join(filter(None, [words.name(it.topic) if len(rows) > 1 else "", label])),
            _list_sides(it),
            it.accounts,
            it.margin,
            it,
        )
        for it in rows
    ]


def _list_sides(row: Any) -> list[Part]:
    if row.favor is None:
        return []
    favor, against = map(str.capitalize, words.sides(row.basis))
    return [Part(favor, row.favor, "c0"), Part("Neither", row.neutral, "neutral"), Part(against, row.against, "c1")]


def _state(scope: Scope, headline: list[Split]) -> str:
    """The headline in one sentence."""
    filled = [split for split in headline if split.parts]
    if not filled:
        return "There are too few accounts for a figure." if headline else "These days have no figure."
    split = max(filled, key=lambda it: it.accounts or 0)
    row, units = split.row, f"{split.row.unit}s"
    if not scope.contest:
        favor, against = words.sides(row.basis)
        verb = "are" if row.basis != "tone" or row.unit == "post" else "sound"
        return (
            f"On {words.name(row.topic)}, {words.percent(row.favor)} of {units} {verb} {favor}"
            f" and {words.percent(row.against)} {against}."
        )
    leader, second = sorted(split.parts, key=lambda part: -part.fraction)[:2]
    opening = "By tone, " if row.basis == "tone" else ""
    if leader.fraction - second.fraction <= 2 * row.share_margin:
        return f"{opening}{leader.name} and {second.name} are too close to tell apart."
    return f"{opening}{leader.name} leads with {words.percent(leader.fraction)} of the {units} that took a side."
