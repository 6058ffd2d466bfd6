"""Reads files in other processes, because parsing holds the GIL.

They only parse, and end when their pipes close, so a killed run leaves nothing that could write to the database.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from stance_tasks.cores import collect_garbage_rarely
from stance_tasks.errors import StanceError
from stance_tasks.sources.files import read_file
from stance_tasks.sources.records import Chunk
from stance_tasks.study.sources import FileSource


class Readers:
    """Starts a process for each file that is being read at one time, and uses it again for later ones."""

    def __init__(self) -> None:
        self._all: list[Any] = []
        self._idle = SimpleQueue[Any]()

    def read_file(self, path: Path, source: FileSource, study_zone: str) -> Iterator[Chunk]:
        reader = self._take()
        try:
            _send((path, source, study_zone), reader.stdin)
            while isinstance(reply := pickle.load(reader.stdout), Chunk):
                yield reply
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise StanceError(f"The process that was reading {path} ended with status {reader.wait()}.") from None
        self._idle.put(reader)
        if reply:
            raise reply

    def _take(self) -> Any:
        with suppress(Empty):
            return self._idle.get_nowait()
        reader = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        self._all.append(reader)
        return reader

    def close(self) -> None:
        for reader in self._all:
            reader.kill()
            reader.communicate()


def _send(message: object, pipe: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """Answer each request with its chunks, then with None or the error."""
    collect_garbage_rarely()
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    while requests.peek(1):  # type: ignore[union-attr]
        try:
            for chunk in read_file(*pickle.load(requests)):
                _send(chunk, replies)
            _send(None, replies)
        except BrokenPipeError:
            os._exit(0)
        except StanceError as error:
            _send(error, replies)


if __name__ == "__main__":
    _serve()
