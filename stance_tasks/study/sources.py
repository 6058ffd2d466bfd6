"""The `[[sources]]` of a study file."""

from typing import Annotated, Literal

import pydantic
from pydantic import AfterValidator, BeforeValidator

from stance_tasks.study.section import OneOrMany, Section, Terms, Zone

Field = Literal[
    "id", "author", "handle", "time", "text", "language", "url", "repost_of", "quote_of", "reply_to",
    "likes", "shares", "comments", "followers", "verified",
]  # fmt: skip
_IN_LOWER_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


def _name_platform(name: str) -> str:
    if not name.isalnum():
        raise ValueError("a platform's name is one word, such as x or facebook")
    return "x" if name == "twitter" else name


class FileSource(Section):
    kind: Literal["files"]
    path: Annotated[Terms, pydantic.Field(min_length=1)]
    name: str | None = None
    required: bool = True
    platform: Annotated[str, _IN_LOWER_CASE, AfterValidator(_name_platform)] | None = None
    # Several columns are joined. None at all sets aside a column that would be found by its name.
    columns: dict[Annotated[Field, _IN_LOWER_CASE], Annotated[tuple[str, ...], OneOrMany]] = {}  # noqa: RUF012
    # The zone of times that are written without one.
    timezone: Zone | None = None
    date_order: Annotated[Literal["dmy", "mdy"], _IN_LOWER_CASE] | None = None

    @property
    def label(self) -> str:
        """What the source's records are filed under."""
        return self.name or ", ".join(self.path)
