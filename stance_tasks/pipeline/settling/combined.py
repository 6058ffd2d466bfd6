"""Settles the headline: each day's from its trailing window, then the period's and the day-to-day changes."""

from datetime import date
from itertools import pairwise

import pandas as pd

from stance_tasks.opinion.change import split_changes
from stance_tasks.opinion.combined import judge_day
from stance_tasks.opinion.headline import describe_seeds, estimate_combined
from stance_tasks.opinion.votes import count_once
from stance_tasks.pipeline.settling.ballots import Counted, list_settings, load_ballots, trace_window
from stance_tasks.pipeline.settling.period import trace_period
from stance_tasks.pipeline.settling.settlement import PublishedDay, Settlement, join_accounts, select_period
from stance_tasks.pipeline.settling.windows import Windows
from stance_tasks.pipeline.steps.rank import load_ranks
from stance_tasks.store.database import Database
from stance_tasks.study import Study


def settle_combined(settlement: Settlement) -> None:
    db, study, windows = settlement.db, settlement.study, Windows(settlement.days)
    _clear_empty_days(db, study)
    previous = {later: earlier for (earlier, _), (later, _) in pairwise(settlement.history())}
    days = {day.date: day for day in settlement.days}
    at_hand: dict[date, Counted] = {}
    for day in settlement.days:
        before, made_of = previous.get(day.date), trace_window(settlement, day.date)
        at_hand = {when: counted for when, counted in at_hand.items() if when == before}
        with settlement.renewing(f"combined/{day.date}", [], made_of) as stale:
            if stale:
                at_hand[day.date] = _settle_day(day, windows)
        with settlement.renewing(
            f"changes/{day.date}", [], made_of, before and trace_window(settlement, before)
        ) as stale:
            if stale:
                pair = [
                    (it.aliases.empty and at_hand.get(it.date)) or load_ballots(db, study, [it])
                    for it in join_accounts([days[when] for when in (before, day.date) if when in days])
                ]
                db.replace("published.changes", _list_changes(study, pair), study=study.name, day=day.date)


def _settle_day(day: PublishedDay, windows: Windows) -> Counted:
    db, study = day.db, day.study
    influence = pd.concat([load_ranks(day, "account"), load_ranks(day, "post")])
    judgement = judge_day(study, windows.ending_on(day), influence)
    db.replace("work.account_days", judgement.votes, study=study.name, day=day.date)
    counted = Counted([day], count_once(study, judgement.votes.assign(day=0)), judgement.bases)
    _delete_figures(db, study, span="day", first_day=day.date)
    _publish(db, study, "day", counted, judgement.notes)
    return counted


def _list_changes(study: Study, pair: list[Counted]) -> pd.DataFrame:
    if len(pair) < 2:
        return pd.DataFrame()
    earlier, later = pair
    topics = [topic for topic in study.topics if earlier.bases[topic] == later.bases[topic]]
    changes = split_changes(study, earlier.ballots, later.ballots, topics)
    if changes.empty:
        return changes
    return changes.assign(previous_day=earlier.days[0].date, basis=changes["topic"].map(later.bases))


def settle_combined_period(settlement: Settlement) -> None:
    db, study, days = settlement.db, settlement.study, select_period(settlement.study, settlement.days)
    made_of = list_settings(study), trace_period(settlement, study.window_days - 1)
    with settlement.renewing("combined/period", [], made_of) as stale:
        if not stale or (settlement.sealed and not days):
            return
        _delete_figures(db, study, span="period")
        if days:
            counted = load_ballots(db, study, join_accounts(days))
            _publish(db, study, "period", counted, _sum_up_notes(db, study, counted))


def _sum_up_notes(db: Database, study: Study, counted: Counted) -> dict[str, str | None]:
    rows = db.rows(
        "SELECT topic, count(*) AS days, max(first_day) AS last, (array_agg(note ORDER BY first_day DESC))[1] AS note"
        " FROM published.estimates WHERE study = %s AND method = 'combined' AND span = 'day' AND first_day = ANY(%s)"
        " AND platform = 'all' AND language = 'all' AND note IS NOT NULL GROUP BY topic",
        [study.name, [day.date for day in counted.days]],
    )
    total = len(counted.days)
    return {
        it.topic: f"{it.days} of {total} days have a note. {it.last}: {it.note}" if total > 1 else it.note
        for it in rows
    }


def _publish(db: Database, study: Study, span: str, counted: Counted, notes: dict[str, str | None]) -> None:
    key = {"study": study.name, "span": span, "first_day": counted.days[0].date, "last_day": counted.days[-1].date}
    estimates = estimate_combined(study, counted.ballots, counted.bases)
    estimates["note"] = pd.Series(map(notes.get, estimates["topic"]), dtype="str")
    db.insert("published.estimates", estimates, step="combined", days=len(counted.days), **key)
    db.insert("published.seeds", describe_seeds(study, counted.ballots, counted.bases), **key)


def _delete_figures(db: Database, study: Study, **key: object) -> None:
    db.delete("published.estimates", study=study.name, step="combined", **key)
    db.delete("published.seeds", study=study.name, **key)


def _clear_empty_days(db: Database, study: Study) -> None:
    """A day can lose all its records, to `forget` or to another time zone."""
    for row in db.rows(
        "SELECT day FROM published.coverage JOIN work.settled USING (study)"
        " WHERE study = %s AND result = 'combined/' || day AND coalesce(posts + reposts, 0) = 0 AND NOT sealed",
        [study.name],
    ):
        with db.transaction():
            _delete_figures(db, study, span="day", first_day=row.day)
            for table in ("work.account_days", "published.changes"):
                db.delete(table, study=study.name, day=row.day)
            for result in ("combined", "changes"):
                db.delete("work.settled", study=study.name, result=f"{result}/{row.day}")
