"""Tells the kinds of `[[sources]]` apart."""

from typing import Annotated

from pydantic import BeforeValidator

from stance_tasks.study.platforms import BlueskySource, FacebookSource, MastodonSource, PlatformSource, XSource
from stance_tasks.study.section import Section
from stance_tasks.study.sources import FileSource

_KINDS: dict[str, type[Section]] = {
    "files": FileSource,
    "x": XSource,
    "facebook": FacebookSource,
    "bluesky": BlueskySource,
    "mastodon": MastodonSource,
}
_OTHER_NAMES = {"twitter": "x", "file": "files"}


def _choose_kind(settings: object) -> object:
    """So that a mistake is reported once, and not for each kind that the source might have been."""
    if isinstance(settings, Section):
        return settings
    if not isinstance(settings, dict):
        raise ValueError("a source is a table; start it with [[sources]]")
    kind = str(settings.get("kind", "")).strip().lower()
    kind = _OTHER_NAMES.get(kind, kind)
    if kind not in _KINDS:
        raise ValueError(f"its `kind` must be one of {', '.join(_KINDS)}")
    return _KINDS[kind].model_validate(settings | {"kind": kind})


Source = Annotated[FileSource | PlatformSource, BeforeValidator(_choose_kind)]
