"""Finds a source's files and reads each in the format that its fields show."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from stance_tasks.errors import StanceError
from stance_tasks.sources.formats import plain, twitter_v1
from stance_tasks.sources.opening import open_bytes, read_lines
from stance_tasks.sources.records import Chunk
from stance_tasks.study.sources import FileSource

# Raise it when a reader would make other records of the same file, so that files are read again.
READER_VERSION = 1
JSON_FORMATS = (twitter_v1,)
_SAMPLE_LINES = 200


def find_files(source: FileSource, folder: Path) -> dict[str, Path]:
    """The source's files by their path from `folder`. A path names a file, a folder or a pattern."""
    pattern = str(Path(source.path).expanduser())
    if (folder / pattern).exists():
        pattern = glob.escape(pattern) + ("/**/*" if (folder / pattern).is_dir() else "")
    matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    files = {match: folder / match for match in matches if (folder / match).is_file()}
    if not files:
        raise StanceError(f'No file matches "{source.path}" in {folder}. Correct the source\'s `path`.')
    return files


def read_file(path: Path, source: FileSource) -> Iterator[Chunk]:
    with open_bytes(path) as stream:
        start = stream.read(4096).lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start:
        return iter(())
    if not start.startswith(b"{"):
        return plain.read(path, source)
    for _, line in next(read_lines(path, _SAMPLE_LINES)):
        with suppress(ValueError, RecursionError):
            fields = msgspec.json.decode(line, type=dict)
            for json_format in JSON_FORMATS:
                if json_format.recognizes(fields):
                    return map(json_format.parse, read_lines(path, 20_000))
    raise StanceError(f"{path} is JSON, but its lines are not Twitter v1.1 tweets.")
