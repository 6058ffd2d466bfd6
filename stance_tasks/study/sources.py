"""The `[[sources]]` of a study file."""

from typing import Literal

from stance_tasks.study.section import Section, Zone

Field = Literal[
    "id", "author", "handle", "time", "text", "language", "url", "repost_of", "quote_of", "reply_to",
    "likes", "shares", "comments", "followers", "verified",
]  # fmt: skip


class FileSource(Section):
    kind: Literal["files"]
    path: str
    name: str | None = None
    required: bool = True
    platform: str = "x"
    columns: dict[Field, str] = {}  # noqa: RUF012
    timezone: Zone = "UTC"
    date_order: Literal["dmy", "mdy"] | None = None

    @property
    def label(self) -> str:
        """What the source's records are filed under."""
        return self.name or self.path


Source = FileSource
