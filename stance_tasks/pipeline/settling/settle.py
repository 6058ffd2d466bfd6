"""Ends every run: recomputes whatever spans days and is stale."""

from collections.abc import Callable

from stance_tasks.pipeline.parallel import count_lanes, map_in_threads
from stance_tasks.pipeline.settling.combined import settle_combined, settle_combined_period
from stance_tasks.pipeline.settling.evidence import settle_evidence
from stance_tasks.pipeline.settling.gender import settle_gender
from stance_tasks.pipeline.settling.page import settle_maps, settle_page, settle_polls
from stance_tasks.pipeline.settling.period import settle_period
from stance_tasks.pipeline.settling.settlement import Settlement
from stance_tasks.pipeline.settling.trends import check_trends
from stance_tasks.store.database import Database
from stance_tasks.store.studies import register_study
from stance_tasks.study import Study

Settler = Callable[[Settlement], None]
# The settlers of one stage run side by side, and may read what earlier stages wrote. Those that import TensorFlow
# or Great Expectations run alone, because two threads that import one library may each get half of it.
STAGES: tuple[tuple[Settler, ...], ...] = (
    (settle_combined, settle_maps, settle_period),
    (settle_evidence, settle_page, settle_combined_period),
    (settle_gender,),
    (check_trends,),
    (settle_polls,),
)


def settle(db: Database, study: Study) -> None:
    register_study(db, study)
    with db.lock("study", study.name):
        settlement = Settlement(db, study)
        sizes = [day.records for day in settlement.days]
        for stage in STAGES:
            list(map_in_threads(db, lambda db, it: it(settlement.through(db)), stage, count_lanes(len(stage), sizes)))
