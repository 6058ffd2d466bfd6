"""`stance evaluate` and `stance polls`."""

from math import isnan
from pathlib import Path
from typing import Annotated, Any

import typer

from stance_tasks.cli.options import AsJson, FirstDay, LastDay, StudyFile
from stance_tasks.cli.output import percent, print_json, print_table

app = typer.Typer()
PANEL = "Results"


@app.command(rich_help_panel=PANEL)
def evaluate(
    study_file: StudyFile,
    labels: Annotated[
        Path, typer.Argument(help="A table of `account` or `post`, `topic` and `stance`.", show_default=False)
    ],
    first: FirstDay = None,
    last: LastDay = None,
    as_json: AsJson = False,
) -> None:
    """Score every method against labelled accounts or posts."""
    from stance_tasks.pipeline.inquiries import evaluating
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    with open_database() as db:
        result = evaluating.evaluate(db, study, labels, first, last)
    if result.absent:
        typer.echo(f"Left out: {result.absent:,} labelled {result.unit}s that are not in these days.", err=True)
    scores = _without_nan(result.scores)
    if as_json:
        print_json(scores)
        return
    bases = " and ".join(sorted({*result.bases.values()}))
    rows = {method: _spread_recalls(it) for method, it in scores.items()}
    print_table(
        ["method", *rows["combined"]],
        ([method, *map(percent, row.values())] for method, row in rows.items()),
        f"{scores['combined']['labels']:,} labels with a side; combined rests on {bases}",
    )


@app.command(rich_help_panel=PANEL)
def polls(
    study_file: StudyFile,
    table: Annotated[Path, typer.Argument(help="Polls by `date`, or a final result without one.", show_default=False)],
    max_lag: Annotated[int, typer.Option(min=0, max=365, help="The most days to shift the series by.")] = 7,
    as_json: AsJson = False,
) -> None:
    """Compare the study's series with polls or with a final result."""
    from stance_tasks.pipeline.inquiries.polling import compare_with_polls, compare_with_result
    from stance_tasks.sources.polls import read_polls
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    given = read_polls(table, study)
    is_result = given["day"].isna().all()
    with open_database() as db:
        compared = _without_nan(
            compare_with_result(db, study, given) if is_result else compare_with_polls(db, study, given, max_lag)
        )
    if as_json:
        print_json(compared)
        return
    rows = [
        {"method": method} | row | {"mae": percent(row["mae"])} for method, some in compared.items() for row in some
    ]
    title = (
        "Against the result" if is_result else "Against the polls; at lag k, a poll meets the series of k days before"
    )
    print_table(list(rows[0]), (list(row.values()) for row in rows), title)
    print("\nThe study measures the accounts that post, who are no sample of the voters.")


def _spread_recalls(scores: dict[str, Any]) -> dict[str, float | None]:
    recalls = scores.get("recall_by_topic") or {side: scores[f"recall_{side}"] for side in ("favor", "against")}
    return {
        "right": scores["accuracy"],
        "decided": scores["decided"],
        "share error": scores["share_error"],
        **{f"recall {side}": recall for side, recall in recalls.items()},
        "neutrals given a side": scores["neutral_given_a_side"],
    }


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(it) for key, it in value.items()}
    if isinstance(value, list):
        return [_without_nan(it) for it in value]
    return None if isinstance(value, float) and isnan(value) else value
