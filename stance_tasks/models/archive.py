"""A model as bytes: safetensors arrays with a JSON description. Loading one runs no code."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from stance_tasks.errors import StanceError

FORMAT = 1
SUFFIX = ".safetensors"
_DESCRIPTION = "description.json"


def pack(description: dict[str, Any], arrays: dict[str, np.ndarray]) -> bytes:
    text = json.dumps(description | {"format": FORMAT}, ensure_ascii=False, sort_keys=True).encode()
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return safetensors.numpy.save(contiguous | {_DESCRIPTION: np.frombuffer(text, np.uint8)})


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        arrays = safetensors.numpy.load(data)
        description = json.loads(arrays.pop(_DESCRIPTION).tobytes())
    except (safetensors.SafetensorError, KeyError, ValueError):
        raise StanceError("This is not a stance model. `stance train` makes one.") from None
    if description.pop("format") > FORMAT:
        raise StanceError("This model was made by a newer release of stance. Upgrade stance to use it.")
    return description, arrays


def digest_file(file: Path) -> str:
    return _digest_version(file, file.stat().st_mtime_ns)


@cache
def _digest_version(file: Path, changed_at: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
