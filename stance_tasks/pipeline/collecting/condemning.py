"""Works out which post or account a person means."""

import re
from collections.abc import Sequence

from stance_tasks.errors import StanceError
from stance_tasks.sources.platforms import PLATFORMS
from stance_tasks.store import erasing
from stance_tasks.store.database import Database
from stance_tasks.store.tombstones import Condemned

_X_ADDRESS = re.compile(
    r"https?://(?:\w+\.)?(?:x|twitter)\.com/(?:\w+(?:/web)?/status/(\d+)|(\w+)/?(?:\?|$))", re.IGNORECASE
)
# Posts that share an id are published with their times behind it.
_TIME_SUFFIX = re.compile(r"~\d{8}T\d{6}$")


def condemn(db: Database, posts: Sequence[str], accounts: Sequence[str]) -> tuple[list[Condemned], list[str]]:
    """What to forget on each platform, and the names that match nothing that is held.

    Erasing cannot be undone, so a name without a platform must be held on exactly one.
    """
    platforms = sorted({*PLATFORMS, *erasing.list_platforms(db)})
    condemned: dict[str, Condemned] = {}
    unknown = []
    for is_post, given in [(True, post.strip()) for post in posts] + [(False, it.strip()) for it in accounts]:
        prefix, _, name = given.partition(":")
        if address := _X_ADDRESS.match(given):
            if is_post != bool(address[1]):
                raise StanceError(f"{given} is not the address of {'a post' if is_post else 'an account'}.")
            prefix, name = "x", address[1] or f"@{address[2]}"
        named = [platform for platform in platforms if platform.lower() == prefix.lower() and name]
        meant = [_interpret(db, platform, is_post, name if named else given) for platform in named or platforms]
        held = [it for it in meant if erasing.is_held(db, it)]
        if not named and len(held) != 1:
            where = f"is held on {' and '.join(it.platform for it in held)}" if held else "matches nothing that is held"
            raise StanceError(
                f'"{given}" {where}, so nothing was erased. Check it, or name its platform, as in'
                f' "{held[0].platform if held else "x"}:{given}".'
            )
        unknown += [] if held else [given]
        [chosen] = held or meant
        for kind, identifiers in condemned.setdefault(chosen.platform, chosen).by_kind.items():
            identifiers |= chosen.by_kind[kind]
    return list(condemned.values()), unknown


def _interpret(db: Database, platform: str, is_post: bool, name: str) -> Condemned:
    if is_post:
        at_address = erasing.find_by_address(db, platform, name) if name.startswith("http") else set()
        return Condemned(platform, posts=at_address or {name, _TIME_SUFFIX.sub("", name)})
    if name.startswith("@"):
        # An archive without handles has them as its authors, and one without ids has handles in their place.
        return Condemned(platform, accounts=set() if name[1:].isdecimal() else {name[1:]}, handles={name[1:].lower()})
    return Condemned(platform, accounts={name}, handles=set() if name.isdecimal() else {name.lower()})
