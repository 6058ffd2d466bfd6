"""What a source can reach and what that may cost, worked out without a request."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from stance_tasks.errors import StanceError
from stance_tasks.pipeline.collecting.passes import Passes
from stance_tasks.sources.files import find_files
from stance_tasks.sources.platforms import PLATFORMS
from stance_tasks.sources.platforms.credentials import from_environment
from stance_tasks.store.database import Database
from stance_tasks.study import Study
from stance_tasks.study.kinds import Source
from stance_tasks.study.platforms import XSource
from stance_tasks.study.sources import FileSource


@dataclass(frozen=True)
class Reach:
    """`cost` is the most that the `reachable` days can cost, in US dollars, were none collected yet."""

    source: str
    reachable: list[date]
    out_of_reach: list[date]
    cost: float
    note: str


def describe_reach(study: Study, source: Source, days: Sequence[date]) -> Reach:
    if isinstance(source, FileSource):
        try:
            return Reach(
                source.label, list(days), [], 0.0, f"whatever its {len(find_files(source, study.folder))} files hold"
            )
        except StanceError as error:
            return Reach(source.label, [], list(days), 0.0, str(error))
    platform = PLATFORMS[source.kind](study, source, from_environment)
    obstacles = {day: obstacle for day in days if (obstacle := platform.find_obstacle(day))}
    reachable = [day for day in days if day not in obstacles]
    note = "; ".join([platform.describe_reach(), *dict.fromkeys(obstacles.values())])
    return Reach(source.label, reachable, list(obstacles), len(reachable) * platform.estimate_cost(), note)


def check_cost(db: Database, study: Study, source: Source, days: Sequence[date]) -> None:
    """Refuse to buy several days at once for more than `max_run_cost`. One day is bounded by its own budget."""
    if not isinstance(source, XSource) or len(days) < 2:
        return
    passes = Passes(db, study, source)
    due = [day for day in passes.choose_days(days) if day in days and passes.will_fetch(day)]
    cost = sum(passes.platform.estimate_cost(passes.last[day].spent if day in passes.last else 0) for day in due)
    if len(due) > 1 and cost > source.max_run_cost:
        raise StanceError(
            f"{len(due)} days of X could cost up to ${cost:,.2f}, so nothing was bought. To allow it, set"
            f' `max_run_cost = {int(cost) + 1}` in the source "{source.label}". Or lower its `daily_budget`,'
            " or choose fewer days with --from and --to."
        )
