"""`stance forget` and `recheck`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from stance_tasks.cli.options import StudyFile
from stance_tasks.errors import StanceError

if TYPE_CHECKING:
    from stance_tasks.pipeline.collecting.forget import Erasure

app = typer.Typer()
PANEL = "Deletions"


@app.command(rich_help_panel=PANEL)
def forget(
    post: Annotated[list[str] | None, typer.Option(help="A post's id or address, such as x:1234.")] = None,
    account: Annotated[list[str] | None, typer.Option(help="An account's id or handle, such as x:@name.")] = None,
) -> None:
    """Erase posts or accounts from every study, for good. No later import brings them back."""
    from stance_tasks.pipeline.collecting.condemning import condemn
    from stance_tasks.pipeline.collecting.forget import forget
    from stance_tasks.store.connecting import open_database

    if not post and not account:
        raise StanceError("Name what to forget with --post or --account. Both can be repeated.")
    with open_database() as db:
        condemned, unknown = condemn(db, post or [], account or [])
        erasure = forget(db, condemned)
    for name in unknown:
        print(f"Nothing of {name} is held, and nothing will be.")
    _print_erasure(erasure)


@app.command(rich_help_panel=PANEL)
def recheck(study_file: StudyFile) -> None:
    """Ask X, Bluesky and Mastodon which collected posts and accounts are gone, and forget those."""
    from stance_tasks.pipeline.collecting.forget import forget
    from stance_tasks.pipeline.collecting.recheck import find_withdrawn, list_recheckable
    from stance_tasks.store.connecting import open_database
    from stance_tasks.study import load_study

    study = load_study(study_file)
    sources = list_recheckable(study)
    if not sources:
        raise StanceError(f"{study_file} collects from none of X, Bluesky and Mastodon, so there is nobody to ask.")
    with open_database() as db:
        for source in sources:
            print(f"Asking {source.label}...", file=sys.stderr)
            withdrawn = find_withdrawn(db, study, source)
            print(f"{source.label}: posts gone: {len(withdrawn.posts):,}. Accounts gone: {len(withdrawn.accounts):,}.")
            if withdrawn.posts or withdrawn.accounts:
                _print_erasure(forget(db, [withdrawn]))


def _print_erasure(erasure: "Erasure") -> None:
    print(f"Records erased: {erasure.records:,}. Days recomputed: {sum(map(len, erasure.days.values()))}.")
    if erasure.failed:
        sys.exit("\n".join(f"Error: erased, but not published again: {failure}" for failure in erasure.failed))
