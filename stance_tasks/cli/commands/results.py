"""`stance report` and `export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stance_tasks.cli.options import AsJson, FirstDay, LastDay, StudyFile
from stance_tasks.cli.output import print_json, print_table, progress_bar

app = typer.Typer()
PANEL = "Results"


class Format(StrEnum):
    CSV = "csv"
    PARQUET = "parquet"
    GEXF = "gexf"


@app.command(rich_help_panel=PANEL)
def report(
    study_file: StudyFile,
    out: Annotated[Path | None, typer.Option(help="The file to write. By default NAME.html.", dir_okay=False)] = None,
    first: FirstDay = None,
    last: LastDay = None,
) -> None:
    """Write the study's page as one HTML file that works offline."""
    from stance_tasks.report.exports import replacing
    from stance_tasks.report.page import render_page
    from stance_tasks.report.scope import find_scope
    from stance_tasks.report.views import snapshot
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    with open_database() as db, snapshot(db):
        html = render_page(find_scope(db, study.name, first, last), events=study.events)
    out = out or Path(f"{study.name}.html")
    with replacing(out) as draft:
        draft.write_text(html, encoding="utf-8")
    print(f"Wrote {out}. Open it in a browser: {out.resolve().as_uri()}")


@app.command(rich_help_panel=PANEL)
def export(
    study_file: StudyFile,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write. By default NAME-export.", file_okay=False)
    ] = None,
    formats: Annotated[
        list[Format] | None,
        typer.Option("--format", case_sensitive=False, help="Repeat it for several. By default csv."),
    ] = None,
    views: Annotated[
        list[str] | None, typer.Option("--view", metavar="NAME", help="Only this view. Repeat it for several.")
    ] = None,
    first: FirstDay = None,
    last: LastDay = None,
    as_json: AsJson = False,
) -> None:
    """Write the views as CSV or Parquet, or the repost graph as GEXF for Gephi."""
    from stance_tasks.report.exports import export_view
    from stance_tasks.report.views import find_view, list_views, require_study, snapshot
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    study.days(first, last)
    out, formats = out or Path(f"{study.name}-export"), formats or [Format.CSV]
    written: list[dict[str, object]] = []
    with open_database() as db, snapshot(db), progress_bar() as progress:
        require_study(db, study.name)
        known = list_views(db)
        chosen = [find_view(known, name) for name in views or known]
        files = {out / f"{view.name}.{kind}": view for kind in formats if kind != Format.GEXF for view in chosen}
        if Format.GEXF in formats:
            from stance_tasks.report.gephi import export_graph

            progress("Writing the graph", 0, len(files) + 1)
            kept, edges = export_graph(db, study.name, first, last, out / "reposts.gexf")
            written.append({"file": out / "reposts.gexf", "rows": kept, "left_out": edges - kept})
        for done, (path, view) in enumerate(files.items()):
            progress(f"Writing {path.name}", done, len(files))
            written.append({"file": path, "rows": export_view(db, view, study.name, first, last, path), "left_out": 0})
    if as_json:
        print_json(written)
        return
    print_table(["file", "rows"], ([it["file"], it["rows"]] for it in written))
    if left_out := written[0]["left_out"]:
        print(f"\nThe graph leaves out {left_out:,} edges of low-ranked accounts. Fewer days give a whole one.")
