"""Unpacks gzip, bzip2, xz and Zstandard streams within a limit, and up to the last byte of one that is cut short.

The libraries' file classes cannot: they hide how much they have consumed, and drop their buffer at a cut.
"""

import bz2
import io
import lzma
from collections.abc import Callable
from functools import partial
from typing import Any

from backports import zstd
from isal import igzip_lib

from stance_tasks.errors import StanceError

MAX_EXPANSION = 500
DAMAGED = (igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError)
_SMALL_BYTES, _READ_BYTES = 2**23, 2**18
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ\0": lzma.LZMADecompressor,
    # Research dumps are often packed with `--long=31`.
    b"\x28\xb5\x2f\xfd": partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31}),
}


class Unpacked(io.RawIOBase):
    """The content of one compressed stream, or of several in a row."""

    def __init__(self, name: str, stream: Any, start: Callable[[], Any]) -> None:
        self.is_cut = False
        self._name, self._stream, self._start, self._decompressor = name, stream, start, start()
        self._consumed = self._produced = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = b""
        while not content:
            data = b""
            if self._decompressor.eof:
                data = self._decompressor.unused_data.lstrip(b"\0") or self._read().lstrip(b"\0")
                if not data:
                    return 0
                self._decompressor = self._start()
            elif self._decompressor.needs_input and not (data := self._read()):
                self.is_cut = True
                return 0
            content = self._decompressor.decompress(data, len(buffer))
        self._produced += len(content)
        refuse_bomb(self._name, self._consumed, self._produced)
        buffer[: len(content)] = content
        return len(content)

    def _read(self) -> bytes:
        data = self._stream.read(_READ_BYTES)
        self._consumed += len(data)
        return data


def unpack(name: str, stream: Any) -> Unpacked | None:
    """None if the stream is not compressed."""
    head = stream.peek(6)
    return next((Unpacked(name, stream, it) for magic, it in _DECOMPRESSORS.items() if head.startswith(magic)), None)


def refuse_bomb(name: str, packed: int, unpacked: int) -> None:
    if unpacked > _SMALL_BYTES + MAX_EXPANSION * packed:
        raise StanceError(
            f"{name} unpacks to over {MAX_EXPANSION} times its size, as a compression bomb does. "
            "If you trust it, unpack it first."
        )
