"""Ends every run: recomputes whatever spans days and is stale."""

from stance_tasks.pipeline.combined import settle_combined
from stance_tasks.pipeline.evidence import settle_evidence
from stance_tasks.pipeline.gender import settle_gender
from stance_tasks.pipeline.page import settle_page, settle_polls
from stance_tasks.pipeline.period import settle_period
from stance_tasks.pipeline.settlement import Settlement
from stance_tasks.pipeline.trends import check_trends
from stance_tasks.store.database import Database
from stance_tasks.store.studies import register_study
from stance_tasks.study import Study

SETTLERS = (settle_combined, settle_gender, settle_period, check_trends, settle_evidence, settle_page, settle_polls)


def settle(db: Database, study: Study) -> None:
    register_study(db, study)
    with db.lock("study", study.name):
        settlement = Settlement(db, study)
        for settler in SETTLERS:
            settler(settlement)
