"""Prints where a study stands."""

from typing import Any

from stance_tasks.cli.output import percent, print_table
from stance_tasks.store.database import Database
from stance_tasks.study import Study


def print_days(days: list[dict[str, Any]]) -> None:
    columns = ["day", "state", "posts", "reposts", "accounts"]
    print_table([*columns, "remarks"], ([*(day[column] for column in columns), _remark(day)] for day in days), "Days")


def _remark(day: dict[str, Any]) -> str:
    warnings = day["failed_checks"] and day["state"] != "failed" and "warnings: " + ", ".join(day["failed_checks"])
    return "; ".join(filter(None, [day["stale"] and "stale: run it again", day["note"], warnings]))


def print_accounting(records: dict[str, Any]) -> None:
    parts = [f"{records[name]:,} {name}" for name in ("kept", "duplicate", "quarantined")]
    parts += [f"{count:,} skipped ({reason})" for reason, count in records["skipped"].items()] or ["0 skipped"]
    parts += [f"{records['waiting']:,} on days not yet published"] if records["waiting"] else []
    print(f"\n{records['read']:,} records read = {' + '.join(parts)}")
    for warning in records["warnings"]:
        print(f"Warning: {warning}")
    if examples := records["first_quarantined"]:
        print_table(
            ["file", "line", "reason"],
            (list(it.values()) for it in examples),
            "Quarantined (all are in work.quarantine)",
        )


def print_headline(db: Database, study: Study) -> None:
    view, figures = (
        ("period_contest", ["share", "undecided"])
        if study.is_contest
        else ("period_stance", ["favor", "against", "neutral"])
    )
    rows = db.rows(f"SELECT * FROM results.{view} WHERE study = %s ORDER BY {figures[0]} DESC, topic", [study.name])
    if not rows:
        return
    first, bases = rows[0], sorted({row.basis for row in rows})
    tone = {"favor": "positive", "against": "negative"} if bases == ["tone"] else {}
    ranges = {"95% interval": ("low", "high"), "without one seed": ("seed_low", "seed_high")}
    ranges = {title: ends for title, ends in ranges.items() if any(getattr(row, ends[0]) is not None for row in rows)}
    print_table(
        [
            "topic",
            *(tone.get(name, name) for name in figures),
            "margin",
            *ranges,
            f"{first.unit}s",
            *["basis"] * (len(bases) > 1),
        ],
        (
            [row.topic, *(percent(getattr(row, name)) for name in [*figures, "margin"])]
            + [_span(getattr(row, low), getattr(row, high)) for low, high in ranges.values()]
            + [row.accounts, *[row.basis] * (len(bases) > 1)]
            for row in rows
        ),
        f"{first.first_day} to {first.last_day}, by {' and '.join(bases)}, among the {first.unit}s collected",
    )
    if notes := dict.fromkeys(row.note for row in rows if row.note):
        print_table(["note"], ([note] for note in notes))
    elif bases == ["tone"]:
        print("\nTone is not stance. For a figure that is, `stance seeds` suggests seeds.")


def _span(low: float | None, high: float | None) -> str | None:
    return None if low is None else f"{percent(low)} to {percent(high)}"


def print_seeds(db: Database, study: Study) -> None:
    rows = db.rows(
        "SELECT * FROM results.seeds WHERE study = %s AND span = 'period'"
        " ORDER BY topic, side DESC, accounts DESC, seed",
        [study.name],
    )
    if rows:
        print_table(
            ["topic", "side", "seed", "accounts", "on its side without it", "figure without it"],
            ([it.topic, it.side, it.seed, it.accounts, percent(it.agreement), percent(it.without)] for it in rows),
            "The study's seeds",
        )
