"""Reads the stored votes of a range of days."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date

import pyarrow as pa

from stance_tasks.errors import StanceError
from stance_tasks.keys import rename
from stance_tasks.opinion.seeds import list_seeds
from stance_tasks.opinion.votes import Ballots, count_once
from stance_tasks.pipeline.settling.settlement import PublishedDay, Settlement, find_aliases, select_period
from stance_tasks.pipeline.settling.windows import start_window
from stance_tasks.store.database import Database
from stance_tasks.study import Study

# Raise it when `combined` would give another result.
VERSION = 4
_TEXTS = "voter unit platform language topic basis choice seeds_used sides_without choices_without"
_VOTES = pa.schema(
    {"day": pa.timestamp("s"), "score": pa.float32(), "influence": pa.float32(), "posts": pa.int32()}
    | {"side": pa.int8(), "lockstep": pa.bool_()}
    | dict.fromkeys(_TEXTS.split(), pa.large_string())
)


@dataclass(frozen=True)
class Counted:
    """A range's ballots. By topic, `bases` has the best basis among its days."""

    days: list[PublishedDay]
    ballots: Ballots
    bases: dict[str, str]


def list_settings(study: Study) -> object:
    """What `combined` depends on, besides the days."""
    return VERSION, study.window_days, list_seeds(study), study.is_contest, study.min_accounts


def trace_window(settlement: Settlement, day: date) -> object:
    return list_settings(settlement.study), settlement.history(start_window(settlement.study, day), day)


def load_ballots(db: Database, study: Study, days: list[PublishedDay]) -> Counted:
    """Several days must come from `join_accounts`."""
    key = [study.name, [day.date for day in days]]
    votes = db.read_frame(
        f"SELECT {', '.join(_VOTES.names)} FROM work.account_days WHERE study = %s AND day = ANY(%s)", key, _VOTES
    )
    # labels, seeds, tone: the alphabet has them best first.
    bases = db.rows(
        "SELECT topic, min(basis) FROM published.estimates"
        " WHERE study = %s AND method = 'combined' AND span = 'day' AND first_day = ANY(%s) GROUP BY topic",
        key,
    )
    votes["voter"] = rename(votes["voter"], days[0].aliases)
    return Counted(days, count_once(study, votes), dict(bases))


@contextmanager
def reading(db: Database, study: Study) -> Iterator[Settlement]:
    """The published days, held still for a command to read."""
    with db.lock("study", study.name):
        yield Settlement(db, study)


def select_days(settlement: Settlement, first: date | None, last: date | None) -> list[PublishedDay]:
    """The published days of a range, by default the study's period."""
    study = settlement.study
    dates = study.days(first, last) if first or last else []
    if sealed := sorted(settlement.sealed.keys() & dates):
        raise StanceError(f"{sealed[0]} is sealed: its accounts are erased. Choose days after {sealed[-1]}.")
    days = [day for day in settlement.days if day.date in dates] if dates else select_period(study, settlement.days)
    if not days:
        span = f" from {dates[0]} to {dates[-1]}" if dates else ""
        raise StanceError(f"Study {study.name} has no posts{span} under its present settings. Use `stance run` first.")
    return days


def count_range(settlement: Settlement, first: date | None = None, last: date | None = None) -> Counted:
    days = select_days(settlement, first, last)
    for day in days:
        if not settlement.is_current(f"combined/{day.date}", [], trace_window(settlement, day.date)):
            raise StanceError(f"The result of {day.date} was made from other seeds or posts. Use `stance run` first.")
    # Every range of a study names an account alike, so that two can be compared.
    aliases = find_aliases(settlement.days)
    return load_ballots(settlement.db, settlement.study, [replace(day, aliases=aliases) for day in days])
