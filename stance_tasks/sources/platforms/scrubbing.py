"""Takes posts and accounts out of a reply's JSON, on any platform, and leaves the rest as it was."""

import re
from collections.abc import Iterator, Set
from typing import Any

from stance_tasks.sources.platforms.mastodon import name_account

_OWN_NAME = ("id", "uri", "did", "author_id", "username", "handle")
# An object goes with its author, and a repost with its original.
_OWNER = ("author", "account", "from", "reblog")
_LINK = re.compile(r".*_ids?$")
_GONE = object()


def list_identifiers(value: Any) -> Iterator[str]:
    """Whatever in a document names a post or an account, in the forms that tombstones are made of."""
    if isinstance(value, dict):
        yield from _list_own_names(value)
        for key, part in value.items():
            yield from _list_linked(part) if _LINK.match(key) else list_identifiers(part)
    elif isinstance(value, list):
        for part in value:
            yield from list_identifiers(part)


def scrub(document: Any, condemned: Set[str]) -> Any:
    """The document without the objects that are, or are by, something condemned, and without links to them."""
    rest = _scrub(document, condemned)
    return {} if rest is _GONE else rest


def _scrub(value: Any, condemned: Set[str], is_link: bool = False) -> Any:
    if isinstance(value, list):
        return [rest for part in value if (rest := _scrub(part, condemned, is_link)) is not _GONE]
    if not isinstance(value, dict):
        return _GONE if is_link and isinstance(value, str) and value in condemned else value
    parts = {key: _scrub(part, condemned, bool(_LINK.match(key))) for key, part in value.items()}
    if not condemned.isdisjoint(_list_own_names(value)) or any(parts.get(key) is _GONE for key in _OWNER):
        return _GONE
    return {key: part for key, part in parts.items() if part is not _GONE}


def _list_own_names(value: dict[str, Any]) -> Iterator[str]:
    if "acct" in value:
        yield name_account(value).lower()
        return
    for key in _OWN_NAME:
        if isinstance(name := value.get(key), str):
            yield name.lower() if key in ("username", "handle") else name
            if name.startswith("at://"):
                yield name.split("/")[2]


def _list_linked(value: Any) -> list[str]:
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, str)]
