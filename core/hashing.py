"""Short names for content."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

ID_LENGTH = 24


def content_id(record: Any, arrays: Mapping[str, np.ndarray[Any, Any]] | None = None) -> str:
    """Hash a JSON value and named arrays. Equal content gives an equal id on every machine."""
    digest = hashlib.sha256(json.dumps(record, sort_keys=True).encode())
    for name, array in sorted((arrays or {}).items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:ID_LENGTH]
