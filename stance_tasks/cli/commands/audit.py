"""`stance audit sample` and `stance audit load`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from stance_tasks.cli.options import AsJson, FirstDay, LastDay, StudyFile
from stance_tasks.cli.output import percent, print_json, print_table
from stance_tasks.errors import StanceError

if TYPE_CHECKING:
    from stance_tasks.pipeline.inquiries.auditing import Audited

app = typer.Typer()
audit = typer.Typer(help="Correct a share with a random sample that you label.", no_args_is_help=True)
app.add_typer(audit, name="audit", rich_help_panel="Results")


@audit.command()
def sample(
    study_file: StudyFile,
    first: FirstDay = None,
    last: LastDay = None,
    size: Annotated[int, typer.Option(min=1, max=10_000, help="How many accounts.")] = 300,
    topic: Annotated[str | None, typer.Option(help="The topic, if there are several and they are no rivals.")] = None,
    out: Annotated[Path, typer.Option(help="The sheet to write: .csv or .xlsx.")] = Path("audit.csv"),
    redraw: Annotated[bool, typer.Option("--redraw", help="Start anew, if the days have gained accounts.")] = False,
) -> None:
    """Write a random sample of accounts with their posts, and no guess of the model's, for you to label."""
    from stance_tasks.pipeline.inquiries.sampling import draw_sample
    from stance_tasks.sources.sheets import write_sheet
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    if out.exists():
        raise StanceError(f"{out} exists, and may hold labels. Choose another file with --out.")
    with open_database() as db:
        drawn, sheet = draw_sample(db, study, topic, first, last, size, redraw)
    write_sheet(out, sheet)
    population = f"{sum(drawn.strata):,} {drawn.unit}s of {drawn.first_day} to {drawn.last_day}"
    print(f"Wrote {out}: {len(sheet):,} of the {population}.")
    print(f"Fill the column `stance` from the top, skipping no row, with one of: {', '.join(drawn.answers)}.")
    print(f"A second person may fill `second_stance`. Then: stance audit load {study_file} {out}")


@audit.command()
def load(
    study_file: StudyFile,
    sheet: Annotated[Path, typer.Argument(help="The sheet, wholly or partly filled.", show_default=False)],
    second: Annotated[Path | None, typer.Argument(help="A second person's copy.", show_default=False)] = None,
    width: Annotated[
        float, typer.Option(min=0.1, max=100, help="The interval you want, in points from end to end.")
    ] = 6,
    as_json: AsJson = False,
) -> None:
    """Take the labels in, and publish the corrected share with its 95% interval."""
    from stance_tasks.pipeline.inquiries.auditing import MIN_LABELS, load_labels
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    with open_database() as db:
        audited = load_labels(db, study, [sheet, second] if second else [sheet])
    summary = _summarize(audited, width / 100)
    if as_json:
        print_json(summary)
        return
    unit = audited.audit.unit
    print(f"{audited.counted:,} labels count, of {summary['voters']:,} {unit}s.")
    if audited.waiting:
        print(
            f"Row {audited.first_blank} is empty, so the {audited.waiting:,} labels below it are kept but do not count."
        )
    if it := audited.agreement:
        kappa = "" if it["kappa"] is None else f" (Cohen's kappa {it['kappa']:.2f})"
        print(f"Two people labelled {it['rows']:,} rows and agree on {percent(it['same'])}{kappa}.")
        if it["disputed"]:
            print(f"Where they differ, `stance` counts: rows {', '.join(map(str, it['disputed']))}.")
    if not audited.corrected:
        print(f"Nothing was published: it takes the first {MIN_LABELS} rows.")
        return
    print_table(
        ["answer", f"of all {unit}s", "95% interval", "of the decided", "95% interval"],
        (
            [answer, *_show(part), *_show(summary["shares"].get(answer))]
            for answer, part in summary["fractions"].items()
        ),
        f"Published for {summary['first_day']} to {summary['last_day']}, by audit, among the {unit}s collected",
    )
    if more := summary["more_labels"]:
        print(f"\nAn interval {width:g} points wide takes about {more:,} more labels. For a sheet with room for them:")
        days = f"--from {summary['first_day']} --to {summary['last_day']}"
        days += f" --topic {shlex.quote(summary['topic'])}" if summary["topic"] and len(study.topics) > 1 else ""
        print(f"stance audit sample {study_file} {days} --size {min(audited.counted + more, 10_000)} --out more.csv")


def _summarize(audited: "Audited", width: float) -> dict[str, Any]:
    from stance_tasks.opinion.audit import count_labels_needed

    drawn, voters = audited.audit, sum(audited.audit.strata)
    summary: dict[str, Any] = {"first_day": drawn.first_day, "last_day": drawn.last_day, "topic": drawn.topic}
    summary |= {"voters": voters, "labels": audited.counted, "waiting": audited.waiting, "agreement": audited.agreement}
    if audited.corrected:
        for name, intervals in audited.corrected._asdict().items():
            summary[name] = {answer: it._asdict() for answer, it in zip(drawn.answers, intervals, strict=False)}
        widest = max((it.high - it.low for it in audited.corrected.shares if it.high >= it.low), default=0.0)
        summary["more_labels"] = count_labels_needed(widest, audited.counted, voters, width)
    return summary


def _show(part: dict[str, float] | None) -> list[str | None]:
    return [percent(part["value"]), f"{percent(part['low'])} to {percent(part['high'])}"] if part else [None, None]
