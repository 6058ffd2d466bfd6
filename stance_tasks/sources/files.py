"""Finds a source's files and reads each in the format that its fields show."""

import glob
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from stance_tasks.errors import StanceError
from stance_tasks.sources.documents import Documents, decode, holds_json, read_documents
from stance_tasks.sources.formats import bluesky, graph, mastodon, tabular, twitter_v1, x_v2, zeeschuimer
from stance_tasks.sources.opening import CutShortError, File, holds_data, list_members, open_bytes
from stance_tasks.sources.records import Chunk, make_chunk
from stance_tasks.study.sources import FileSource

# Raise it when a reader would make other records of the same file, so that files are read again.
READER_VERSION = 2
JSON_FORMATS = (twitter_v1, zeeschuimer, x_v2, graph, bluesky, mastodon)
_SAMPLE_DOCUMENTS, _SHORTEST_RECORD = 200, 16
_OBJECT = msgspec.json.Decoder(dict[str, Any])


def find_files(source: FileSource, folder: Path) -> dict[str, Path]:
    """The source's files by their path from `folder`. Each of its paths names a file, a folder or a pattern."""
    return {origin: file for path in source.path for origin, file in _expand(path, folder).items()}


def _expand(path: str, folder: Path) -> dict[str, Path]:
    pattern = str(Path(path).expanduser())
    if (folder / pattern).is_file():
        return {pattern: folder / pattern}
    if (folder / pattern).is_dir():
        pattern = glob.escape(pattern) + "/**/*"
    matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    files = {match: folder / match for match in matches if (folder / match).is_file() and holds_data(match)}
    if not files:
        raise StanceError(f'No file matches "{path}" in {folder}. Correct the source\'s `path`.')
    return files


def read_file(path: Path, source: FileSource, study_zone: str = "UTC") -> Iterator[Chunk]:
    for file in list_members(path):
        for chunk in _read_member(file, source, study_zone):
            if file is not path:
                chunk.rejected = [it._replace(reason=f"in {file.name}, {it.reason}") for it in chunk.rejected]
                chunk.warnings = [f"{file.name}: {warning}" for warning in chunk.warnings]
            yield chunk


def _read_member(file: File, source: FileSource, study_zone: str) -> Iterator[Chunk]:
    chunk = None
    try:
        for chunk in _read_format(file, source, study_zone):
            yield chunk
    except CutShortError:
        if chunk is None:
            raise
        # A collector that was killed leaves such a file.
        yield _warn("It is cut short: its compressed data ends too early. The records up to there were read.")
    if chunk is None:
        yield _warn("It holds no records.")


def _warn(warning: str) -> Chunk:
    return replace(make_chunk(pd.DataFrame(), 0, [], Counter()), warnings=[warning])


def _read_format(file: File, source: FileSource, study_zone: str) -> Iterator[Chunk]:
    with open_bytes(file) as stream:
        start = stream.read(_SHORTEST_RECORD)
    if len(start) < _SHORTEST_RECORD and not start.strip(b"\xef\xbb\xbf[] \t\r\n"):
        return iter(())
    if holds_json(file) and (parse := _recognize(file, source)):
        return map(parse, read_documents(file))
    return tabular.read(file, source, study_zone)


def _recognize(file: File, source: FileSource) -> Callable[[Documents], Chunk] | None:
    """The parser of the platform whose objects these are. With `columns`, they are rows like any others."""
    sample: list[dict[str, Any]] = []
    for _, document in [] if source.columns else next(read_documents(file, _SAMPLE_DOCUMENTS), []):
        with suppress(ValueError, RecursionError):
            sample.append(decode(_OBJECT, document))
    return next((it.parse for fields in sample for it in JSON_FORMATS if it.recognizes(fields)), None)
