"""Opens a plain or compressed file, or one inside a zip, as bytes or as text."""

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, AnyStr

from stance_tasks.errors import StanceError
from stance_tasks.sources.compression import DAMAGED, refuse_bomb, unpack

File = Path | zipfile.Path
MAX_LINE_BYTES = 2**23
BLOCK_BYTES = 2**20
_UP_TO_ACCENTS = re.compile(rb"[\0-\x7f]*+.{0,100}", re.DOTALL)
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "big5"]
# What Windows means by these names.
_SUPERSETS = {"utf-8": "utf-8-sig", "big5": "cp950", "big5hkscs": "cp950"}


class CutShortError(StanceError):
    """A compressed file ends too early. Raised once all that it does hold has been read."""


@contextmanager
def explaining_errors(file: File, *more: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (OSError, zlib.error, zipfile.BadZipFile, *DAMAGED, *more) as error:  # type: ignore[misc]
        raise StanceError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}.") from None


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    """The compression is told by the content, not the name."""
    with explaining_errors(file, NotImplementedError), file.open("rb") as stream:
        unpacked = unpack(str(file), stream)
        yield io.BufferedReader(unpacked, BLOCK_BYTES) if unpacked else stream
    if unpacked and unpacked.is_cut:
        raise CutShortError(f"{file} is cut short: its compressed data ends too early.")


def read_start(file: File, size: int = BLOCK_BYTES) -> bytes:
    with suppress(CutShortError), open_bytes(file) as stream:
        start = stream.read(size)
    return start


def find_encoding(sample: bytes) -> str:
    """UTF-8, or one of the encodings that Excel and PowerShell save."""
    import chardet

    encoding = chardet.detect(sample, max_bytes=2 * BLOCK_BYTES, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    return _SUPERSETS.get(encoding.lower(), encoding)


@contextmanager
def open_text(file: File) -> Iterator[IO[str]]:
    """Text with its line ends left as they are. Its first accents tell the encoding, whatever damage follows."""
    with suppress(CutShortError), open_bytes(file) as stream:
        blocks = iter(lambda: stream.read(BLOCK_BYTES), b"")
        samples = (_UP_TO_ACCENTS.match(block) for block in blocks if not block.isascii() or block[:2].count(0) == 1)
        sample = next((found[0] for found in samples if found), b"")
    with open_bytes(file) as stream:
        yield io.TextIOWrapper(stream, find_encoding(sample), errors="replace", newline="")


@contextmanager
def open_seekable(file: File) -> Iterator[IO[bytes]]:
    """For Parquet and xlsx, which are read from the end."""
    with explaining_errors(file), file.open("rb") as stream:
        if isinstance(file, Path) and stream.read(4) == read_start(file, 4):
            yield stream
            return
    with tempfile.TemporaryFile() as copy:
        with open_bytes(file) as stream:
            shutil.copyfileobj(stream, copy)
        yield copy


def read_blocks(file: File, stream: IO[AnyStr]) -> Iterator[list[AnyStr]]:
    """All lines, about a megabyte at a time."""
    count = 0
    while block := stream.read(BLOCK_BYTES):
        block += stream.readline(MAX_LINE_BYTES + 1)
        lines = (io.BytesIO(block) if isinstance(block, bytes) else io.StringIO(block, newline="")).readlines()
        count += len(lines)
        if len(lines[-1]) > MAX_LINE_BYTES:
            raise StanceError(
                f"{file}, line {count} is longer than {MAX_LINE_BYTES >> 20} MB. Put one record on a line."
            )
        yield lines


def list_members(path: Path) -> list[File]:
    """The data files in a zip. Any other file, a workbook too, is its own only member."""
    with explaining_errors(path):
        with path.open("rb") as stream:
            if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                return [path]
        archive = zipfile.ZipFile(path)
    if "[Content_Types].xml" in archive.namelist():
        return [path]
    refuse_bomb(str(path), path.stat().st_size, sum(entry.file_size for entry in archive.infolist()))
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise StanceError(f"{path} is locked with a password. Unpack it first.")
    return [zipfile.Path(archive, name) for name in sorted(archive.namelist()) if name[-1] != "/" and holds_data(name)]


def holds_data(name: str) -> bool:
    """False for what lies beside the data in a folder or a zip: notes, study files, hidden and lock files."""
    last = Path(name).name.lower()
    return not (last.startswith((".", "~$", "_success", "readme", "licen")) or last.endswith((".md", ".toml")))
