"""Checks a day's records before any work is spent on them."""

import pandas as pd

from stance_tasks.pipeline.checking import enforce
from stance_tasks.pipeline.day import Day, Step
from stance_tasks.pipeline.steps.assemble import ASSEMBLE
from stance_tasks.quality.suites import collected_suite
from stance_tasks.store.outputs import Output


def check_collected(day: Day) -> Output:
    posts = day.frame("posts", ["post", "time", "context"])
    own = pd.concat([posts.loc[~posts["context"], ["post", "time"]], day.frame("reposts", ["post", "time"])])
    counts = {
        "stored": day.records,
        "quarantined": sum(intake.quarantined for intake in day.intakes),
        "duplicates": sum(day.summaries["assemble"]["duplicates"].values()),
        "unaccounted": day.summaries["assemble"]["unaccounted"],
    }
    return enforce(day, collected_suite(own.reset_index(drop=True), *day.study.bounds(day.date), counts))


CHECK_COLLECTED = Step("check_collected", check_collected, (ASSEMBLE,), settings=lambda day: day.study.warn_only)
