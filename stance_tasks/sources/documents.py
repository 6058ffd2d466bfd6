"""Splits a JSON file into its documents: one a line, or the items of an array, or indented ones in a row."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any, TypeVar

import msgspec

from stance_tasks.errors import StanceError
from stance_tasks.sources.opening import (
    BLOCK_BYTES,
    MAX_LINE_BYTES,
    File,
    find_encoding,
    open_bytes,
    open_text,
    read_blocks,
    read_start,
)

T = TypeVar("T")
# A line number, and the JSON of a page or a post.
Documents = list[tuple[int, bytes]]
_CHUNK_BYTES = 2**26
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_OPENING = re.compile(r'\s*(?:\[\s*[\[\]{]|\{\s*["}])')
# An array, an object over several lines, or objects without line feeds between them.
_NOT_BY_LINE = re.compile(r'\s*(?:\[\s*[\[\]{]|\{\s*\n|\{[^\n]*(?:,\r?\n|\}\r?\{"))')
_OBJECT_LINE = re.compile(r'^[ \t]?\{ ?".*\}[ \t\r]*$', re.MULTILINE)


def holds_json(file: File) -> bool:
    """A first line may be a collector's message, or the end of a record that a split cut in two."""
    start = _decode_start(file)
    return bool(_OPENING.match(start) or _OBJECT_LINE.match("".join(start.split("\n", 2)[1:2])))


def read_documents(file: File, count: int = 20_000) -> Iterator[Documents]:
    """In lists of about `count`, or fewer where they are long."""
    start = _decode_start(file)
    by_line = not _NOT_BY_LINE.match(start)
    in_utf16 = b"\0" in read_start(file, 4)
    opener: AbstractContextManager[IO[Any]] = open_bytes(file) if by_line and not in_utf16 else open_text(file)
    with opener as stream:
        yield from _in_chunks(_split_lines(file, stream) if by_line else _split_values(file, stream), count)


def decode(decoder: "msgspec.json.Decoder[T]", document: bytes | msgspec.Raw) -> T:
    """Also takes what Python and JavaScript write but JSON forbids: lone surrogates, control characters, NaN."""
    try:
        return decoder.decode(document)
    except msgspec.ValidationError:
        raise
    except ValueError:
        data = bytes(document).rstrip(b", \r\n")
        value = json.loads(data.decode(find_encoding(data), "replace"), strict=False, parse_constant=lambda _: None)
        text = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return decoder.decode(text)


def explain(error: Exception) -> str:
    """Why `decode` failed."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, json.JSONDecodeError):
        return f"it is cut off or is not JSON (character {error.pos + 1})"
    return str(error)


def _decode_start(file: File) -> str:
    start = read_start(file)
    return start.decode(find_encoding(start[:4096]), "replace")


def _in_chunks(parts: Iterable[Documents], count: int) -> Iterator[Documents]:
    chunk: Documents = []
    size = 0
    for part in parts:
        chunk += part
        size += sum(len(document) for _, document in part)
        if len(chunk) >= count or size >= _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _split_lines(file: File, stream: IO[Any]) -> Iterator[Documents]:
    count = 0
    for lines in read_blocks(file, stream):
        if isinstance(lines[0], str):
            lines = [line.encode() for line in lines]
        yield [(number, line) for number, line in enumerate(lines, count + 1) if not line.isspace()]
        count += len(lines)


def _split_values(file: File, stream: IO[str]) -> Iterator[Documents]:
    """The outermost values that are not arrays. A window that holds the longest allowed value slides over the text."""
    scan = json.JSONDecoder(strict=False, parse_int=str).raw_decode
    text, at, line, more = "", 0, 1, True
    while more or at < len(text):
        if more and len(text) - at <= MAX_LINE_BYTES:
            block = stream.read(2 * BLOCK_BYTES)
            text, at, more = text[at:] + block, 0, bool(block)
            continue
        end = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if end == at:
            try:
                end = scan(text, at)[1]
            except RecursionError:
                raise StanceError(f"{file}, line {line} is nested too deeply.") from None
            except json.JSONDecodeError as error:
                # A value that runs into the end of the file is a truncated last record.
                if not error.msg.startswith("Unterminated") and error.pos < len(text.rstrip()) - len("\\u0000"):
                    line += text.count("\n", at, error.pos)
                    raise StanceError(f"{file}, line {line} is not valid JSON: {error.msg}.") from None
                end = len(text)
            if end - at > MAX_LINE_BYTES:
                raise StanceError(f"{file}, line {line}: a record is longer than {MAX_LINE_BYTES >> 20} MB.")
            yield [(line, text[at:end].encode())]
        line, at = line + text.count("\n", at, end), end
