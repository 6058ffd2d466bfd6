"""The one loop that pages through a listing, on every platform."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol

MAX_EMPTY_PAGES = 100
_MAX_REPEATS = 3

Kind = Literal["posts", "comments", "reposters"]
Position = dict[str, str]


@dataclass(frozen=True)
class Listing:
    """`key` tells it from the day's other listings. Comments and reposters are those of `post`.

    Unless it is `resumable`, its cursors are never stored, and an interrupted listing starts again.
    """

    key: object
    kind: Kind = "posts"
    post: str | None = None
    post_time: datetime | None = None
    resumable: bool = True


@dataclass(frozen=True)
class Page:
    """`following` is where the next page is, or None at the end. `cost` is what it takes from the budget."""

    document: Any
    ids: list[str]
    following: Position | None
    cost: int = 0


@dataclass(frozen=True)
class Checkpoint:
    position: Position = field(default_factory=dict)
    items: int = 0
    state: Literal["open", "ended", "stuck"] = "open"


class Reply(NamedTuple):
    """A page as it was kept."""

    number: int
    kind: Kind
    post: str | None
    post_time: datetime | None
    body: str


class Journal(Protocol):
    """What outlives a pass over a day. In a `refresh`, an earlier pass has collected the same already."""

    spent: int
    refresh: bool

    def recall(self, key: object) -> Any: ...

    def remember(self, key: object, value: object) -> None: ...

    def keep(self, listing: Listing, page: Page, checkpoint: object) -> None:
        """Store the page, its cost and the checkpoint behind it, all or none."""

    def replies(self, kind: Kind | None = None) -> Iterator[list[Reply]]:
        """The day's kept replies, of all passes, the newest first."""


def page_through(journal: Journal, listing: Listing, fetch: Callable[[Checkpoint], Page | None]) -> Checkpoint:
    """Go on from the listing's checkpoint until it ends, goes in circles, or `fetch` wants no more and gives None.

    An empty page is not the end.
    """
    checkpoint = Checkpoint(**journal.recall(listing.key) or {})
    visited, pages, empty = set[str](), Counter[int](), 0
    while checkpoint.state == "open" and (page := fetch(checkpoint)):
        visited.add(repr(sorted(checkpoint.position.items())))
        pages[content := hash(tuple(page.ids))] += 1
        empty = 0 if page.ids else empty + 1
        checkpoint = Checkpoint(page.following or {}, checkpoint.items + len(page.ids))
        if page.following is None:
            checkpoint = replace(checkpoint, state="ended")
        elif (
            repr(sorted(page.following.items())) in visited
            or (page.ids and pages[content] >= _MAX_REPEATS)
            or empty >= MAX_EMPTY_PAGES
        ):
            checkpoint = Checkpoint(items=checkpoint.items, state="stuck")
        lasting = checkpoint if listing.resumable or checkpoint.state != "open" else Checkpoint()
        journal.keep(listing, page, asdict(lasting))
    return checkpoint
