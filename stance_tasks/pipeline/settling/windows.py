"""Reads published days as `combined` takes them."""

from dataclasses import replace
from datetime import date, timedelta

import pandas as pd

from stance_tasks.keys import find, rename
from stance_tasks.opinion.activity import Activity, digest_day
from stance_tasks.opinion.window import Window
from stance_tasks.pipeline.settling.settlement import PublishedDay, find_aliases
from stance_tasks.pipeline.steps.assemble import PLATFORMS_OF_PAGES
from stance_tasks.study import Study


def start_window(study: Study, last: date) -> date:
    return last - timedelta(study.window_days - 1)


class Windows:
    """Asked for in order of their days, windows read each day once."""

    def __init__(self, days: list[PublishedDay]) -> None:
        self._days = days
        self._held: dict[date, Activity] = {}

    def ending_on(self, last: PublishedDay) -> Window:
        days = [day for day in self._days if start_window(last.study, last.date) <= day.date <= last.date]
        self._held = {day.date: self._held.get(day.date) or _read_activity(day) for day in days}
        return Window(_name_as_today(list(self._held.values()), find_aliases(days)))


def _name_as_today(days: list[Activity], aliases: pd.Series) -> list[Activity]:
    """An account with an id on one day and only a handle on another gets one name: the last day's, if it has one."""
    if aliases.empty:
        return days
    *earlier, today = days
    by_handle_today = find(aliases.index, today.voters) >= 0
    turned = aliases[by_handle_today]
    names = pd.concat([aliases[~by_handle_today], pd.Series(turned.index, turned, dtype="str")])
    return [
        *(
            replace(day, voters=rename(day.voters, names), seed_voters=[rename(it, names) for it in day.seed_voters])
            for day in earlier
        ),
        today,
    ]


def _read_activity(day: PublishedDay) -> Activity:
    posts = day.frame("posts", ["post", "account", "unit", "platform", "context", "time"])
    posts = posts.join([day.frame("texts", ["language"]), day.frame("scores", ["sentiment", "neutral"])])
    reposts = day.frame("reposts", ["account", "platform", "time", "repost_of", "source"])
    # Reposters who were fetched for chosen posts are no sample of the day's, so they are evidence but cast no vote.
    selected = day.db.rows(
        "SELECT source FROM work.collections WHERE study = %s AND day = %s AND selected_reposts",
        [day.study.name, day.date],
    )
    silent = reposts["source"].isin([row.source for row in selected]) | reposts["platform"].isin(PLATFORMS_OF_PAGES)
    classified = any(topic.classifier for topic in day.study.topics.values())
    return digest_day(
        day.study,
        posts.assign(subjective=1 - posts["neutral"]),
        day.tokens(),
        reposts.assign(votes=~silent),
        day.frame("accounts", ["account", "platform", "author", "handle"]),
        day.frame("topics"),
        day.frame("stances") if classified else pd.DataFrame(),
    )
