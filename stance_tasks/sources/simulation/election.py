"""Writes a simulated election as Twitter v1.1 archives, with its study file and its truth."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import accumulate
from math import ceil
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import Any

import msgspec
from xopen import xopen

from stance_tasks.sources.simulation.phrases import PARTIES, write_post

FIRST_DAY = date(2024, 3, 4)
_SIDES = {0: 0.50, 1: 0.38, None: 0.12}
_REPOSTS, _QUOTES, _REPLIES = 0.6, 0.04, 0.04
_OWN_CAMP = 0.9
# A ring is this part of the accounts. Its members back Cedar, and this part of them joins each burst.
_RING, _RING_TURNOUT, _BURST_SECONDS = 0.02, 0.4, 12
_HOURLY_PACE = (4, 3, 2, 2, 2, 3, 5, 7, 8, 8, 8, 9, 10, 9, 8, 8, 9, 10, 12, 13, 14, 12, 9, 6)
_STUDY = """\
# A simulated election. Every account and post is made up, so it says nothing about accuracy on real posts.
name = "{name}"
start = {start}
end = {end}

[topics.maple]
keywords = ["maple"]
favor = ["#VoteMaple"]
against = ["#NeverMaple"]

[topics.cedar]
keywords = ["cedar"]
favor = ["#VoteCedar"]
against = ["#NeverCedar"]

[[sources]]
kind = "files"
path = "archive/*.jsonl.gz"
"""

Tweet = dict[str, Any]


@dataclass(frozen=True)
class _Account:
    side: int | None
    reach: float
    user: dict[str, Any]


class _Public:
    """Activity and reach are heavy-tailed, and a post that was reposted is likelier to be reposted again."""

    def __init__(self, accounts: int, seed: int, lockstep: float = 0.0) -> None:
        self._random = random = Random(seed)
        self.accounts = [self._create_account(number) for number in range(accounts)]
        self._lockstep = lockstep
        self.ring = [replace(self.accounts.pop(), side=1) for _ in range(int(_RING * accounts) if lockstep else 0)]
        # The smaller party is the louder one, so counting posts gives the wrong answer.
        activity = [min(random.paretovariate(1.5), 150) * (1.4 if it.side == 1 else 1) for it in self.accounts]
        self._activity = list(accumulate(activity))
        self._timelines: dict[int | None, list[Tweet]] = {side: [] for side in _SIDES}
        # Shorter than X's ids, so that nothing links these posts to real ones.
        self._last_id = 10**12

    def _create_account(self, number: int) -> _Account:
        [side] = self._random.choices(list(_SIDES), list(_SIDES.values()))
        reach = min(self._random.paretovariate(1.0), 2000)
        user = {"id_str": str(number + 1), "screen_name": f"simulated_{number + 1}", "followers_count": int(80 * reach)}
        return _Account(side, reach, user | {"verified": reach > 100})

    def live_through(self, day: date, records: int) -> Iterator[tuple[_Account, Tweet]]:
        random = self._random
        staged = int(self._lockstep * records) if self.ring else 0
        records -= staged
        hours = random.choices(range(24), _HOURLY_PACE, k=records)
        seconds = sorted(3600 * hour + random.randrange(3600) for hour in hours)
        for timeline in self._timelines.values():
            del timeline[: -len(timeline) // 10]
        for second, account in zip(
            seconds, random.choices(self.accounts, cum_weights=self._activity, k=records), strict=True
        ):
            yield account, self._act(account, datetime.combine(day, time(), UTC) + timedelta(seconds=second))
        while staged:
            members = random.sample(self.ring, min(ceil(_RING_TURNOUT * len(self.ring)), staged))
            yield from self._burst(members, datetime.combine(day, time(), UTC))
            staged -= len(members)

    def _burst(self, members: list[_Account], midnight: datetime) -> Iterator[tuple[_Account, Tweet]]:
        """Within seconds, all repost one post, or all paste one text with a word of their own added."""
        random = self._random
        start, text = random.randrange(86_400 - _BURST_SECONDS), write_post(random, 1)
        original = random.choice(self._timelines[1]) if self._timelines[1] and random.random() < 0.5 else None
        for member in members:
            tweet = self._stamp(member, midnight + timedelta(seconds=start + random.randrange(_BURST_SECONDS)))
            filler = "".join(random.choices(ascii_lowercase, k=4))
            yield member, _repost(tweet, original) if original else tweet | {"text": f"{text} {filler}"}

    def _stamp(self, account: _Account, when: datetime) -> Tweet:
        self._last_id += self._random.randint(1, 999)
        created = f"{when:%a %b %d %H:%M:%S %z %Y}"
        return {"id_str": str(self._last_id), "created_at": created, "lang": "en", "user": account.user}

    def _act(self, account: _Account, when: datetime) -> Tweet:
        random = self._random
        tweet = self._stamp(account, when)
        action = random.random()
        # Reposts stay mostly inside a camp. Quotes and replies go anywhere.
        in_camp = action < _REPOSTS and random.random() < _OWN_CAMP
        timeline = self._timelines[account.side if in_camp else random.choice(list(_SIDES))]
        original = random.choice(timeline) if timeline else None
        if original and action < _REPOSTS:
            timeline.append(original)
            return _repost(tweet, original)
        tweet["text"] = write_post(random, account.side)
        self._timelines[account.side] += [tweet] * int(account.reach)
        if original and action < _REPOSTS + _QUOTES:
            return tweet | {"quoted_status_id_str": original["id_str"], "quoted_status": original}
        if original and action < _REPOSTS + _QUOTES + _REPLIES:
            return tweet | {"in_reply_to_status_id_str": original["id_str"]}
        return tweet


def _repost(tweet: Tweet, original: Tweet) -> Tweet:
    text = f"RT @{original['user']['screen_name']}: {original['text']}"
    return tweet | {"text": text[:140], "retweeted_status": original}


def simulate_election(
    folder: Path, name: str, days: int, accounts: int, records_a_day: int, seed: int, lockstep: float = 0.0
) -> Path:
    """Write `study.toml`, `archive/`, `truth.json` and `sides.csv`, and return the study file.

    The truth is each party's share of the accounts that were active and have a side, by day and for the `period`.
    With `lockstep`, a ring makes that part of the records. It is listed in `ring.txt`, and is no part of the truth.
    """
    (folder / "archive").mkdir(parents=True, exist_ok=True)
    public, dates = _Public(accounts, seed, lockstep), [FIRST_DAY + timedelta(n) for n in range(days)]
    sides: dict[str, dict[str, int | None]] = {"period": {}}
    ring = {member.user["id_str"] for member in public.ring}
    if ring:
        (folder / "ring.txt").write_text("".join(f"{member}\n" for member in sorted(ring)))
    for day in dates:
        active = sides[str(day)] = {}
        with xopen(folder / "archive" / f"simulated-{day}.jsonl.gz", "wb", threads=0) as archive:
            for account, tweet in public.live_through(day, records_a_day):
                archive.write(msgspec.json.encode(tweet) + b"\n")
                if account.user["id_str"] not in ring:
                    active[account.user["id_str"]] = account.side
        sides["period"] |= active
    truth = {span: _count_shares(active) for span, active in sides.items()}
    (folder / "truth.json").write_text(json.dumps(truth, indent=1))
    labels = [
        f"{account},{PARTIES[side or 0]},{'neutral' if side is None else 'favor'}\n"
        for account, side in sides["period"].items()
    ]
    (folder / "sides.csv").write_text("account,topic,stance\n" + "".join(labels))
    (folder / "study.toml").write_text(_STUDY.format(name=name, start=dates[0], end=dates[-1]))
    return folder / "study.toml"


def _count_shares(sides: dict[str, int | None]) -> dict[str, float]:
    counts = Counter(side for side in sides.values() if side is not None)
    return {party: counts[side] / max(counts.total(), 1) for side, party in enumerate(PARTIES)}
