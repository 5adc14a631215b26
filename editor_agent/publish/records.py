"""The small JSON files that remember what went out."""

import hashlib
import json
from pathlib import Path
from typing import Any

from editor_agent.errors import UsageError
from editor_agent.files import write_whole
from editor_agent.messages import say

FORMAT = 1


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def read_record(path: Path, blank: dict[str, Any]) -> dict[str, Any]:
    """The stored fields, which have the types of those in `blank`; `blank` gives those that are not stored."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise UsageError(say("file-too-new", name=path))
        fields = {name: stored.get(name, value) for name, value in blank.items()}
        if not blank.keys() & stored.keys() or not all(isinstance(fields[name], type(blank[name])) for name in blank):
            raise TypeError
    except FileNotFoundError:
        return blank
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(say("record-damaged", path=path)) from error
    return fields


def write_record(path: Path, fields: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps({"format": FORMAT} | fields, ensure_ascii=False, indent=1, sort_keys=True).encode())
