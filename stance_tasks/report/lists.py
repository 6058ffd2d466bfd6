"""The page's lists: coverage, checks, terms, posts, accounts and communities."""

from datetime import date
from typing import Any

from stance_tasks.report.scope import COLORS, DAYS, STUDY, Scope

POSTS, EVIDENCE, TERMS, ACCOUNTS, CHECKS = 5, 10, 8, 10, 20
_RECENT_DAYS = 7
_MIN_RISE = 1.5


def load_coverage(scope: Scope) -> list[Any]:
    """A row for every day on show, whether it has run or not."""
    return scope.rows(
        f"""
        SELECT day, coalesce(state, 'not run') AS state, posts, reposts, accounts, quarantined, note, sealed
        FROM (SELECT %(first)s + generate_series(0, %(last)s - %(first)s) AS day) AS days
        LEFT JOIN (SELECT * FROM results.coverage WHERE {DAYS}) AS run USING (day) ORDER BY day
        """
    )


def load_failed_checks(scope: Scope) -> list[Any]:
    return scope.rows(
        f"""
        SELECT expectation, blocking, min(meaning) AS meaning, count(DISTINCT day) AS days, max(day) AS last_day,
            (array_agg(observed ORDER BY day DESC))[1] AS observed
        FROM results.checks WHERE {DAYS} AND NOT passed
        GROUP BY 1, 2 ORDER BY blocking DESC, last_day DESC, 1 LIMIT {CHECKS}
        """
    )


def load_seeds(scope: Scope) -> list[Any]:
    return scope.rows(
        f"SELECT * FROM results.seeds WHERE {STUDY} AND span = 'period' ORDER BY topic, side DESC, accounts DESC, seed"
    )


def load_rising_terms(scope: Scope, day: date) -> list[Any]:
    """The terms whose share of authors is furthest above that of the week before.

    A day lists only its commonest terms. One that it lacks is taken to be as common as its rarest, the most it can be.
    """
    return scope.rows(
        f"""
        WITH earlier AS (
            SELECT * FROM results.terms WHERE {STUDY} AND day BETWEEN %(day)s - {_RECENT_DAYS} AND %(day)s - 1
        ), floors AS (
            SELECT day, min(share) AS floor FROM earlier GROUP BY day
        ), usual AS (
            SELECT now.term, now.accounts, now.share, avg(coalesce(earlier.share, floor)) AS usual
            FROM results.terms AS now CROSS JOIN floors
            LEFT JOIN earlier ON (earlier.day, earlier.term) = (floors.day, now.term)
            WHERE now.study = %(study)s AND now.day = %(day)s GROUP BY 1, 2, 3
        )
        SELECT term, accounts, share / usual AS rise FROM usual
        WHERE share >= {_MIN_RISE} * usual AND share - usual > 2 * share / sqrt(accounts)
        ORDER BY share * ln(share / usual) DESC, term LIMIT {TERMS}
        """,
        day=day,
    )


def load_top_posts(scope: Scope, day: date) -> list[Any]:
    return scope.rows(
        f"SELECT * FROM results.top_posts WHERE {STUDY} AND day = %(day)s AND rank <= {POSTS} ORDER BY rank", day=day
    )


def load_evidence(scope: Scope, day: date) -> dict[str, dict[str, list[Any]]]:
    """The day's strongest posts by topic and side."""
    rows = scope.rows(f"SELECT * FROM results.evidence WHERE {STUDY} AND day = %(day)s ORDER BY topic, rank", day=day)
    return {
        topic: {
            side: [it for it in rows if (it.topic, it.stance) == (topic, side)][:EVIDENCE]
            for side in ("favor", "against")
        }
        for topic in dict.fromkeys(it.topic for it in rows)
    }


def load_influencers(scope: Scope) -> list[Any]:
    """By their mean influence over the days on show. A day outside the top hundred counts as none."""
    return scope.rows(
        f"""
        SELECT platform, account, max(handle) AS handle, max(followers) AS followers, count(*) AS days,
            sum(influence) / (SELECT count(*) FROM results.influencers WHERE {DAYS} AND rank = 1) AS influence
        FROM results.influencers WHERE {DAYS} GROUP BY 1, 2 ORDER BY influence DESC, 1, 2 LIMIT {ACCOUNTS}
        """
    )


def load_communities(scope: Scope) -> list[Any]:
    """Those of the last week on show or, where that has only begun, of the larger week before it."""
    return scope.rows(
        f"""
        SELECT * FROM results.communities WHERE {STUDY} AND first_day = (
            SELECT first_day FROM (
                SELECT first_day, sum(accounts) AS accounts FROM results.communities
                WHERE {STUDY} AND last_day >= %(first)s AND first_day <= %(last)s GROUP BY 1 ORDER BY 1 DESC LIMIT 2
            ) AS weeks ORDER BY accounts DESC, first_day DESC LIMIT 1
        ) ORDER BY community
        """
    )


def color_community(community: int) -> str:
    """The topics' colors come last, so that a community is not taken for a side."""
    return f"c{(community + 1) % COLORS}"


def draw_map(communities: list[Any]) -> dict[str, Any] | None:
    if not communities:
        return None
    return {
        "links": [link for it in communities for link in it.drawing["links"]],
        "communities": [
            it.drawing["dots"] | {"number": it.community, "color": color_community(it.community)} for it in communities
        ],
    }
