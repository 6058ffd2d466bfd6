"""The `[[sources]]` that collect from a platform. Their secrets are in the `connection`, never here."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeFloat, NonNegativeInt, StringConstraints

from stance_tasks.study.section import OneOrMany, Section

Connection = Annotated[str, StringConstraints(pattern=r"^[\w.-]+$")]
_Page = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$"), Field(coerce_numbers_to_str=True)]


def _as_address(server: str) -> str:
    if "@" in server:
        raise ValueError('give the server alone, such as "mastodon.social"; a token belongs in the connection')
    return (server if "://" in server else f"https://{server}").strip().rstrip("/")


class LiveSource(Section):
    kind: str
    name: str | None = None
    required: bool = True
    recollect_days: NonNegativeInt = 2

    @property
    def label(self) -> str:
        """What the source's records are filed under."""
        return self.name or self.kind


class XSource(LiveSource):
    kind: Literal["x"]
    connection: Connection = "x_default"
    search: Literal["recent", "all"] = "recent"
    query: str | None = None
    daily_budget: Annotated[int, Field(ge=100)] = 1000
    max_run_cost: NonNegativeFloat = 50
    reposted_posts: NonNegativeInt = 20
    vocabulary: Literal["tweet", "post"] = "tweet"
    recollect_days: NonNegativeInt = 1


class FacebookSource(LiveSource):
    kind: Literal["facebook"]
    connection: Connection = "facebook_default"
    pages: Annotated[tuple[_Page, ...], OneOrMany, Field(min_length=1)]
    comments_per_post: NonNegativeInt = 1000


class BlueskySource(LiveSource):
    kind: Literal["bluesky"]
    connection: Connection = "bluesky_default"
    reposted_posts: NonNegativeInt = 20


class MastodonSource(LiveSource):
    kind: Literal["mastodon"]
    connection: Connection | None = None
    server: Annotated[str, AfterValidator(_as_address)]
    reposted_posts: NonNegativeInt = 20


PlatformSource = XSource | FacebookSource | BlueskySource | MastodonSource
