"""`stance compare`."""

import re
from calendar import monthrange
from datetime import date
from typing import Annotated

import typer

from stance_tasks.cli.options import AsJson, StudyFile
from stance_tasks.cli.output import percent, print_json, print_table
from stance_tasks.errors import StanceError

app = typer.Typer()
_HELP = "A day, a month such as 2016-06, or a range such as 2016-06-01..2016-06-23."
_PARTS = ("change", "margin", "switchers", "arrivals", "departures")


@app.command(rich_help_panel="Results")
def compare(
    study_file: StudyFile,
    before: Annotated[str, typer.Argument(metavar="A", help=_HELP, show_default=False)],
    after: Annotated[str, typer.Argument(metavar="B", help="The same, to compare with A.", show_default=False)],
    as_json: AsJson = False,
) -> None:
    """Split the change between two date ranges into switchers, arrivals and departures."""
    from stance_tasks.opinion.change import split_changes
    from stance_tasks.pipeline.settling.ballots import count_range, reading
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    ranges = [_parse_range(text, study.days()) for text in (before, after)]
    with open_database() as db, reading(db, study) as settlement:
        earlier, later = (count_range(settlement, *days) for days in ranges)
    topics = [topic for topic in study.topics if earlier.bases[topic] == later.bases[topic]]
    if not topics:
        raise StanceError(
            f"{before} rests on {min(earlier.bases.values())} and {after} on {min(later.bases.values())}, so they do"
            " not compare. The column `note` of daily_stance says why."
        )
    changes = split_changes(study, earlier.ballots, later.ballots, topics)
    if changes.empty:
        raise StanceError(f"Each range needs {study.min_accounts} decided accounts, and both must count the same unit.")
    rows = changes.assign(change=changes["after"] - changes["before"], basis=changes["topic"].map(later.bases))
    if as_json:
        print_json(rows.astype(object).where(rows.notna(), None).to_dict("records"))
        return
    print_table(
        ["topic", "basis", before, after, *_PARTS],
        (
            [
                it["topic"],
                it["basis"],
                percent(it["before"]),
                percent(it["after"]),
                *(_points(it, part) for part in _PARTS),
            ]
            for it in rows.to_dict("records")
        ),
        "Share of the decided accounts, and its change in points",
    )
    counts = ["topic", "stayed", "switched", "arrived", "departed"]
    print_table(counts, rows[counts].to_numpy().tolist(), "Decided accounts")
    if rows["mix_changed"].any():
        shift = percent(rows["platform_shift"].max())
        print(f"\nThe mix of platforms changed by {shift} of the accounts: this may be a change in what was collected.")


def _points(row: dict[str, float], part: str) -> str | None:
    value = 100 * row[part]
    return None if value != value else f"±{value:.1f}" if part == "margin" else f"{value:+.1f}"


def _parse_range(text: str, days: list[date]) -> tuple[date, date]:
    """A month is cut to the study's days."""
    try:
        if month := re.fullmatch(r"(\d{4})-(\d\d)", text):
            first = date(int(month[1]), int(month[2]), 1)
            last = first.replace(day=monthrange(first.year, first.month)[1])
            return (
                (max(first, days[0]), min(last, days[-1])) if first <= days[-1] and last >= days[0] else (first, last)
            )
        ends = re.split(r"\s*(?:\.\.|[:/,]|\bto\b)\s*", text.strip(), maxsplit=1)
        return date.fromisoformat(ends[0]), date.fromisoformat(ends[-1])
    except ValueError:
        raise StanceError(f'"{text}" is no date range. Write {_HELP[0].lower()}{_HELP[1:]}') from None
