"""Checks a day's languages, topics and scores."""

from stance_tasks.pipeline.checking import enforce
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.pipeline.steps.text import FIND_TOPICS, PREPROCESS, SCORE
from stance_tasks.quality.suites import scored_suite
from stance_tasks.store.outputs import Output


def check_scored(day: Day) -> Output:
    posts = day.frame("posts", ["context", "time"]).join(day.frame("texts", ["language"]))
    suite = scored_suite(posts, day.frame("topics"), day.frame("scores"), day.study.languages, day.study.is_contest)
    return enforce(day, suite)


CHECK_SCORED = Step(
    "check_scored",
    check_scored,
    needs=(ASSEMBLE, PREPROCESS, FIND_TOPICS, SCORE),
    settings=lambda day: (day.study.warn_only, day.study.is_contest),
)
