"""What the parsers of the platforms' JSON objects share: one shape for a post, and the count of records."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import msgspec
import pandas as pd
import pyarrow as pa
from msgspec.structs import astuple

from stance_tasks.sources.cells import parse_counts
from stance_tasks.sources.documents import Documents, decode, explain
from stance_tasks.sources.formats.x_text import decode_entities
from stance_tasks.sources.records import COUNTS, Chunk, Rejection, make_chunk
from stance_tasks.sources.times import parse_times

T = TypeVar("T")
# Tools write counts as 12, 12.0, "12" and "100+". None of these should cost a post.
Count = int | float | str | None


class Post(msgspec.Struct, gc=False):
    """A record as a parser finds it, with its time still as text."""

    id: str | None
    time: str | None
    author: str | None = None
    handle: str | None = None
    followers: Count = None
    verified: bool | None = None
    text: str | None = None
    language: str | None = None
    url: str | None = None
    repost_of: str | None = None
    quote_of: str | None = None
    reply_to: str | None = None
    likes: Count = None
    shares: Count = None
    comments: Count = None
    line: int = 0
    context: bool = False


class Harvest:
    """The records of some documents of one platform."""

    def __init__(self, platform: str) -> None:
        self.platform = platform
        self.line = 0
        self._values: list[Any] = []  # post after post, in one list that the garbage collector passes quickly
        self._kept = 0
        self._rejected: list[Rejection] = []
        self._skipped = Counter[str]()
        self._deleted: list[tuple[str, str]] = []

    def gather(self, documents: Documents, add: Callable[["Harvest", bytes], None]) -> Chunk:
        for self.line, document in documents:
            try:
                add(self, document)
            except (ValueError, RecursionError) as error:
                self._reject(document, error)
        return self._to_chunk()

    def decode_each(self, decoder: "msgspec.json.Decoder[T]", items: Iterable[msgspec.Raw]) -> Iterable[T]:
        """The items of a page. One that is wrong does not cost the others."""
        for item in items:
            try:
                yield decode(decoder, item)
            except (ValueError, RecursionError) as error:
                self._reject(item, error)

    def keep(self, post: Post, original: Post | None = None) -> None:
        """`original` is what the post reposts or quotes, as far as it embeds that."""
        post.line = self.line
        self._values += astuple(post)
        self._kept += 1
        if original and post.id:
            original.line, original.context = self.line, True
            self._values += astuple(original)

    def skip(self, reason: str) -> None:
        self._skipped[reason] += 1

    def delete(self, ids: Iterable[str]) -> None:
        self._deleted += [(self.platform, id) for id in ids]

    def _reject(self, document: bytes | msgspec.Raw, error: Exception) -> None:
        self._rejected.append(Rejection(self.line, explain(error), bytes(document)[:8000].decode(errors="replace")))

    def _to_chunk(self) -> Chunk:
        names = Post.__struct_fields__
        fields = pd.DataFrame({name: _to_column(name, self._values[at :: len(names)]) for at, name in enumerate(names)})
        times = parse_times(fields["time"])
        fields = fields.assign(
            platform=self.platform,
            time=times,
            # Context follows the record that embeds it.
            seen_at=times.iloc[fields.index.where(~fields["context"], fields.index - 1)].array,
            text=decode_entities(fields["text"]) if self.platform == "x" else fields["text"],
        )
        read = self._kept + len(self._rejected) + self._skipped.total()
        chunk = make_chunk(fields, read, self._rejected, self._skipped)
        chunk.deleted = self._deleted
        return chunk


def _to_column(name: str, values: list[Any]) -> pd.Series:
    if name in COUNTS:
        try:
            return pa.array(values, pa.int64()).to_pandas(types_mapper=lambda _: pd.Int64Dtype())
        except (pa.ArrowException, OverflowError):
            return parse_counts(pd.Series(map(str, values), dtype="str"))
    if name == "verified":
        return pa.array(values, pa.bool_()).to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    return pa.array(values, {"line": pa.int64(), "context": pa.bool_()}.get(name, pa.large_string())).to_pandas()
