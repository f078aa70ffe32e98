"""A versioned, checksummed JSON file, written whole or not at all."""

import hashlib
import json
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

FORMAT = "fastsindy-model"
VERSION = 1


def write_document(path: str | os.PathLike[str], content: Any) -> None:
    document = {"format": FORMAT, "version": VERSION, "sha256": _checksum(content), "content": content}
    target = Path(path).resolve()  # through a link, not over it
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot save to {os.fspath(path)!r}: its folder does not exist")
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="ascii") as file:
            file.write(json.dumps(document, separators=(",", ":")))
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def read_document(path: str | os.PathLike[str]) -> Any:
    """The content, exactly as it was written, or a ValueError."""
    name = repr(os.fspath(path))
    try:
        document = json.loads(Path(path).read_bytes())
        is_ours = isinstance(document, dict) and document.get("format") == FORMAT
        is_intact = is_ours and document.get("sha256") == _checksum(document.get("content"))
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{name} is damaged, truncated or not a saved model: it is not valid JSON"
        ) from error
    if not is_ours:
        raise ValueError(f"{name} is not a saved fastsindy model")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{name} has format version {version}, which is newer than this fastsindy reads ({VERSION}): "
            "upgrade fastsindy"
        )
    if type(version) is not int or version != VERSION or not is_intact:
        raise ValueError(f"{name} is damaged: it was changed after it was saved")
    return document["content"]


def _checksum(content: Any) -> str:
    """Of the values, so that the file may be reformatted."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
