"""Opens a plain or compressed file as text or as lines."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from xopen import xopen

from stance_tasks.errors import StanceError

MAX_LINE_BYTES = 2**23
_SAMPLE_BYTES = 2**20


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    from isal.igzip_lib import IsalError

    try:
        with xopen(path, "rb", threads=0) as stream:
            yield io.BufferedReader(stream, _SAMPLE_BYTES)  # type: ignore[type-var]
    except (OSError, EOFError, zlib.error, IsalError) as error:  # type: ignore[misc]
        raise StanceError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """Text in UTF-8 or in one of the encodings that Excel saves, with line ends left as they are."""
    from charset_normalizer import from_bytes

    with open_bytes(path) as stream:
        sample = stream.read(_SAMPLE_BYTES) + stream.readline(_SAMPLE_BYTES)
    guess = from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False
    ).best()
    encoding = guess.encoding if guess and guess.encoding != "utf_8" else "utf-8-sig"
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding, errors="replace", newline="")


def read_lines(path: Path, size: int) -> Iterator[list[tuple[int, bytes]]]:
    """Lines that are not blank, with their numbers, in lists of `size`."""
    with open_bytes(path) as stream:
        lines = _number_lines(path, stream)
        while some := list(islice(lines, size)):
            yield some


def _number_lines(path: Path, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(line) > MAX_LINE_BYTES:
            raise StanceError(
                f"{path}, line {number} is longer than {MAX_LINE_BYTES >> 20} MB. Put one record on a line."
            )
        if not line.isspace():
            yield number, line.removeprefix(b"\xef\xbb\xbf")
