"""The checks that compare a day with the days before it."""

import pandas as pd

from stance_tasks.pipeline.settling.settlement import Settlement
from stance_tasks.quality.suites import trend_suite
from stance_tasks.quality.validation import Check, find_faults

_ENOUGH_WORDS = 300


def check_trends(settlement: Settlement) -> None:
    with settlement.renewing("trends", settlement.days) as stale:
        if stale:
            outcomes = pd.concat(map(_by_day, trend_suite(_measure_days(settlement))))
            settlement.db.execute(
                "DELETE FROM published.checks WHERE study = %s AND step = 'settle' AND day = ANY(%s::date[])",
                [settlement.study.name, [day.date for day in settlement.days]],
            )
            settlement.db.insert("published.checks", outcomes, study=settlement.study.name, step="settle")


def _measure_days(settlement: Settlement) -> pd.DataFrame:
    columns = ["records", "words", "unknown_words", "usual_unknown_words"]
    rows = [{"records": day.records} | day.summaries["score"] for day in settlement.days]
    days = pd.DataFrame(rows, [day.date for day in settlement.days], columns, dtype=float)
    words = days.pop("words").where(lambda words: words >= _ENOUGH_WORDS)
    return days.assign(**{name: days[name] / words for name in columns[2:]})


def _by_day(check: Check) -> pd.DataFrame:
    rows = pd.DataFrame({"observed": check.values}).dropna()
    passed = ~rows.index.isin(find_faults(check))
    return rows.assign(day=rows.index, expectation=check.name, passed=passed, blocking=False, meaning=check.meaning)
