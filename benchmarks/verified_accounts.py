"""The first paper's test of influence: the share of verified accounts among the top N of each ranking."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from stance_tasks.influence.graph import build_graph
from stance_tasks.influence.ranking import rank_graph
from stance_tasks.pipeline.day import StoredDay
from stance_tasks.pipeline.settling.settlement import list_published
from stance_tasks.pipeline.steps.rank import list_actions
from stance_tasks.pipeline.study_run import run_study
from stance_tasks.store.connecting import open_database
from stance_tasks.store.server import PrivateServer
from stance_tasks.study import load_study
from stance_tasks.study.influence import PRESETS

STUDIES = [Path(__file__).parents[1] / "studies" / f"{name}.toml" for name in ("uk2015", "primaries2016")]
TOPS = (10, 50, 100, 500)


def cover_verified(scores: pd.Series, verified: pd.Series, top: int) -> float:
    """Accounts that tie share their places, so that no order among them is assumed."""
    return float(verified.groupby(scores).transform("mean")[scores.nlargest(top).index].mean())


def rank_accounts(days: list[StoredDay]) -> tuple[pd.DataFrame, pd.Series]:
    """A column per way of ranking the accounts, and which of them are verified."""
    accounts = pd.concat(day.frame("accounts") for day in days).groupby("account")[["followers", "verified"]].max()
    posts = (
        pd.concat(day.frame("posts") for day in days)
        .groupby("post")
        .agg(account=("account", "first"), reposts=("shares", "max"), likes=("likes", "max"))
    )
    rankings = {
        name: pd.concat(rank_graph(build_graph(list_actions(day), weights)).accounts for day in days)
        .groupby(level=0)
        .sum()
        for name, weights in PRESETS.items()
    }
    table = accounts[["followers"]].join([pd.DataFrame(rankings), posts.groupby("account").sum()])
    return table.astype(float).fillna(0).round(9), accounts["verified"].fillna(False).astype(float)


def measure_influence(data: Path) -> Iterator[tuple[str, dict[str, float]]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "data").symlink_to(data.resolve())
        server = PrivateServer(folder)
        try:
            with open_database(server.start("stance")) as db:
                for file in STUDIES:
                    study = load_study(Path(shutil.copy(file, folder)))
                    run_study(db, study, study.days())
                    rankings, verified = rank_accounts(list_published(db, study))
                    yield f"{study.name}, all {len(verified):,} accounts", {"verified": verified.mean()}
                    for name, scores in rankings.items():
                        yield f"{study.name}, {name}", {f"top {n}": cover_verified(scores, verified, n) for n in TOPS}
        finally:
            server.stop()
