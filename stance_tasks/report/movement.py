"""Tells a real shift in the headline from noise, and from a change in what was collected."""

from dataclasses import dataclass
from datetime import date
from statistics import median
from typing import Any, Literal

from stance_tasks.opinion.shares import Z_95
from stance_tasks.report import words
from stance_tasks.report.scope import STUDY, Scope

# At three deviations, noise alone raises about one alert a year.
DEVIATIONS = 3
HISTORY_DAYS, ENOUGH_HISTORY = 28, 7
MAX_MIX_SHIFT = 0.1
MAX_HOURS_APART = 2
MAX_RATIO = 2
_MEDIAN_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class Movement:
    """`change` is a row of `results.changes`."""

    change: Any
    verdict: Literal["noise", "collection", "shift"]
    summary: str
    reason: str


def judge_movement(scope: Scope, day: date) -> Movement | None:
    """The day's most notable change, if it has one to compare with."""
    rows = scope.rows(
        f"SELECT * FROM results.changes WHERE {STUDY} AND day BETWEEN %(day)s - {HISTORY_DAYS} AND %(day)s", day=day
    )
    movements = [
        _judge(scope, change, [it for it in rows if it.topic == change.topic and it.day < day])
        for change in rows
        if change.day == day
    ]
    # Of two rivals, the one that gained tells the story.
    return max(
        movements,
        key=lambda it: (it.verdict != "noise", round(abs(it.change.change), 9), it.change.change, it.change.topic),
        default=None,
    )


def _judge(scope: Scope, change: Any, history: list[Any]) -> Movement:
    summary = _summarize(scope, change)
    deviation = change.margin / Z_95
    # Real days differ by more than sampling explains, so the study's own past sets the bar too.
    if len(history) >= ENOUGH_HISTORY:
        deviation = max(deviation, _MEDIAN_TO_DEVIATION * median(abs(it.change) for it in history))
    bar = max(DEVIATIONS * deviation, scope.min_shift)
    if abs(change.change) < bar:
        return Movement(change, "noise", summary, f"A move of under {bar * 100:.1f} points is ordinary here.")
    if difference := _compare_collections(scope, change) or _compare_crowds(scope, change, history):
        return Movement(change, "collection", summary, f"The two days were not collected alike: {difference}.")
    cause = "accounts that changed sides" if _is_by_switchers(scope, change) else "who posted, not from changed minds"
    return Movement(
        change, "shift", summary, f"It is beyond noise, and the collection held steady. Most comes from {cause}."
    )


def _summarize(scope: Scope, change: Any) -> str:
    topic, by_tone = words.name(change.topic), " by tone" if change.basis == "tone" else ""
    subject = (
        f"{topic}’s share{by_tone}"
        if scope.contest
        else (f"The share {words.sides(change.basis)[0]} on {topic}, of those with a side,")
    )
    return (
        f"{subject} went from {words.percent(change.before, 1)} to {words.percent(change.after, 1)}"
        f" ({words.points(change.change)} points)."
    )


def _is_by_switchers(scope: Scope, change: Any) -> bool:
    """Whether the same accounts moved by half the change or more, and not as if each switch were a coin toss."""
    if change.stayed < scope.min_accounts or change.switchers / change.change < 0.5:
        return False
    return abs(change.switchers) * change.stayed > Z_95 * change.switched**0.5


def _compare_collections(scope: Scope, change: Any) -> str | None:
    """What differs in how the two days were collected."""
    if change.mix_changed:
        return "the mix of platforms changed"
    before, after = (
        {
            it.source: it
            for it in scope.rows(
                "SELECT source, state, hours_covered, sampling_rate, coalesce(posts + reposts, 0) AS records"
                f" FROM results.source_coverage WHERE {STUDY} AND day = %(day)s",
                day=day,
            )
        }
        for day in (change.previous_day, change.day)
    )
    if before.keys() != after.keys():
        return "the sources differ"
    for source, then in sorted(before.items()):
        now = after[source]
        if then.state != now.state:
            return f"source {source} was {then.state}, then {now.state}"
        if abs((then.hours_covered or 0) - (now.hours_covered or 0)) > MAX_HOURS_APART:
            return f"source {source} covers {then.hours_covered:.0f} hours, then {now.hours_covered:.0f}"
        if _are_far_apart(then.sampling_rate or 1, now.sampling_rate or 1):
            return f"the sampling rate of source {source} changed"
    if _mix_shift(*({source: it.records for source, it in day.items()} for day in (before, after))) > MAX_MIX_SHIFT:
        return "the mix of sources changed"
    if scope.rows(
        f"SELECT day FROM results.checks WHERE {STUDY} AND day IN %(both)s"
        " AND expectation = 'topics_same_hours' AND NOT passed",
        both=(change.previous_day, change.day),
    ):
        return "the topics were collected in different hours"
    return None


def _compare_crowds(scope: Scope, change: Any, history: list[Any]) -> str | None:
    """Signs of another query or archive, which coverage cannot see. None explains a change in the same accounts."""
    if _is_by_switchers(scope, change):
        return None
    before, after = change.stayed + change.departed, change.stayed + change.arrived
    if _are_far_apart(before, after):
        return f"{before:,} decided accounts became {after:,}"
    returning = [it.stayed / (it.stayed + it.arrived) for it in history]
    if returning and change.stayed / after < median(returning) / MAX_RATIO:
        return "far fewer accounts than usual were there on both"
    languages = (
        dict(
            scope.rows(
                f"SELECT language, sum(accounts)::bigint AS accounts FROM results.estimates WHERE {STUDY}"
                " AND span = 'day' AND first_day = %(day)s AND method = 'combined' AND language <> 'all' GROUP BY 1",
                day=day,
            )
        )
        for day in (change.previous_day, change.day)
    )
    return "the mix of languages changed" if _mix_shift(*languages) > MAX_MIX_SHIFT else None


def _are_far_apart(one: float, other: float) -> bool:
    return max(one, other) > MAX_RATIO * min(one, other)


def _mix_shift(before: dict[str, int], after: dict[str, int]) -> float:
    """The fraction that would have to change group for both to have one mix."""
    then, now = sum(before.values()) or 1, sum(after.values()) or 1
    return sum(abs(before.get(group, 0) / then - after.get(group, 0) / now) for group in before | after) / 2
