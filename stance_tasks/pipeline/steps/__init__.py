"""The steps of one day, each after those it depends on. The DAG and `stance run` both take them from here."""

from stance_tasks.pipeline.steps.aggregate import AGGREGATE, CHECK_AGGREGATED
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.pipeline.steps.check_collected import CHECK_COLLECTED
from stance_tasks.pipeline.steps.check_scored import CHECK_SCORED
from stance_tasks.pipeline.steps.classify import CLASSIFY
from stance_tasks.pipeline.steps.rank import RANK
from stance_tasks.pipeline.steps.shortlist import SHORTLIST
from stance_tasks.pipeline.steps.text import FILTER_SUBJECTIVE, FIND_TOPICS, PREPROCESS, SCORE

STEPS = (
    ASSEMBLE,
    CHECK_COLLECTED,
    PREPROCESS,
    FIND_TOPICS,
    FILTER_SUBJECTIVE,
    SCORE,
    CHECK_SCORED,
    CLASSIFY,
    RANK,
    SHORTLIST,
    AGGREGATE,
    CHECK_AGGREGATED,
)
