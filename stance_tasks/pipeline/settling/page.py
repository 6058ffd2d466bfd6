"""Keeps the page's tables current. Only the days and weeks that changed are computed."""

import json
from datetime import date, timedelta

import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.influence.drawing import draw_communities
from stance_tasks.opinion.communities import find_communities, link_accounts, rank_hashtags
from stance_tasks.pipeline.settling.highlights import publish_highlights
from stance_tasks.pipeline.settling.settlement import PublishedDay, Settlement
from stance_tasks.sources.polls import read_polls

# Raise it when the same days would give other rows.
VERSION = 1
COMMUNITIES, HASHTAGS = 6, 5
_FIGURES = """topic, basis, unit, days, accounts, favor, against, neutral, margin,
    contest_accounts, share, undecided, share_margin"""
_DAILY_TABLES = ("hourly_volume", "terms", "top_posts")


def settle_page(settlement: Settlement) -> None:
    """It follows `combined`, whose sides it counts."""
    db, study = settlement.db, settlement.study.name
    settled = dict(db.rows("SELECT result, fingerprint FROM work.settled WHERE study = %s", [study]))
    for day in settlement.days:
        with settlement.renewing(f"page/{day.date}", [day], VERSION, settled.get(f"combined/{day.date}")) as stale:
            if stale:
                publish_highlights(day)
    for emptied in _list_emptied(settlement):
        with settlement.renewing(f"page/{emptied}", []) as stale:
            if stale:
                _clear_day(settlement, emptied)
    for monday, days in _list_weeks(settlement).items():
        sides = [settled.get(f"combined/{day.date}") for day in days]
        with settlement.renewing(f"week/{monday}", days, VERSION, sides) as stale:
            if stale:
                _publish_week(settlement, monday)


def settle_maps(settlement: Settlement) -> None:
    for monday, days in _list_weeks(settlement).items():
        with settlement.renewing(f"map/{monday}", days, VERSION) as stale:
            if stale:
                key = {"study": settlement.study.name, "day": monday}
                settlement.db.replace("published.communities", _map_communities(days), **key)


def settle_polls(settlement: Settlement) -> None:
    """It comes last, so that a broken file holds back no other result."""
    study = settlement.study
    polls = read_polls(study.polls, study) if study.polls else pd.DataFrame()
    if study.polls and polls["day"].isna().any():
        raise StanceError(f'{study.polls} has no column "date", so its polls have no place on the time line.')
    settlement.db.replace("published.polls", polls, study=study.name)


def _list_emptied(settlement: Settlement) -> list[date]:
    """The days that were on the page and have no records left."""
    rows = settlement.db.rows(
        "SELECT day FROM published.coverage JOIN work.settled USING (study)"
        " WHERE study = %s AND result = 'page/' || day AND coalesce(posts + reposts, 0) = 0 AND NOT sealed",
        [settlement.study.name],
    )
    return [row.day for row in rows]


def _list_weeks(settlement: Settlement) -> dict[date, list[PublishedDay]]:
    """The days of each Monday's week. A week that holds a sealed day is final, and is left out."""
    weeks: dict[date, list[PublishedDay]] = {_monday(day): [] for day in _list_emptied(settlement)}
    for day in settlement.days:
        weeks.setdefault(_monday(day.date), []).append(day)
    return {monday: weeks[monday] for monday in sorted(weeks.keys() - set(map(_monday, settlement.sealed)))}


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _clear_day(settlement: Settlement, day: date) -> None:
    for table in _DAILY_TABLES:
        settlement.db.delete(f"published.{table}", study=settlement.study.name, day=day)
    settlement.db.delete("published.series", study=settlement.study.name, day=day, grain="hour")


def _publish_week(settlement: Settlement, monday: date) -> None:
    key = {"study": settlement.study.name, "day": monday, "grain": "week"}
    settlement.db.delete("published.series", **key)
    settlement.db.execute(
        f"INSERT INTO published.series (study, day, grain, {_FIGURES}) SELECT %(study)s, %(day)s, %(grain)s, {_FIGURES}"
        " FROM results.stance_between(%(study)s, %(day)s, %(day)s + 6)",
        key,
    )


def _map_communities(days: list[PublishedDay]) -> pd.DataFrame:
    """The largest communities. One with fewer than `min_accounts` is left out: its hashtags would be a few people's."""
    if not days:
        return pd.DataFrame()
    links, uses = map(pd.concat, zip(*map(_load_links, days), strict=True))
    pairs = links[["account", "author"]].drop_duplicates()
    if pairs.empty:
        return pd.DataFrame()
    communities = find_communities(pairs.sort_values(["account", "author"]))
    sizes = communities.value_counts().sort_index().head(COMMUNITIES)
    shown = communities[communities.isin(sizes.index[sizes >= days[0].study.min_accounts])]
    hashtags = rank_hashtags(communities, uses).groupby("community").head(HASHTAGS)
    rows = [
        {
            "community": community,
            "accounts": sizes[community],
            "share": sizes[community] / len(communities),
            "hashtags": json.dumps(hashtags.loc[hashtags["community"] == community, "hashtag"].tolist()),
            "drawing": json.dumps(drawing),
        }
        for community, drawing in (draw_communities(pairs, shown) if len(shown) else {}).items()
    ]
    return pd.DataFrame(rows)


def _load_links(day: PublishedDay) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Who reposted whom, and who wrote which hashtag."""
    posts = day.frame("posts", ["post", "account"])
    tags = day.tokens().flat_map(lambda it: (it.lower(),) if it[0] == "#" else ())
    uses = {
        "account": posts["account"].array.take(tags.owners),
        "hashtag": pd.array(tags.vocabulary, "str")[tags.codes],
    }
    return link_accounts(posts, day.frame("reposts", ["account", "repost_of"])), pd.DataFrame(uses)
