"""The files that a course stores: their format, their fingerprints, and writing them whole."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from polytutor.errors import InputError

FORMAT = 2
"""Format 2 added each draw's givens, each student's captured answers, and amendments."""


def checksum(data: bytes) -> str:
    """A short fingerprint of a file's contents."""
    return hashlib.sha256(data).hexdigest()[:32]


def digest(*values: object) -> str:
    """A short fingerprint of plain values."""
    return checksum(ascii(values).encode())


def printable(text: str) -> str:
    """The text without lone surrogates, which JSON and file names allow but UTF-8 does not."""
    return text.encode(errors="replace").decode()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` in one step, so that a kill never leaves half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        if os.name == "nt" and path.exists():
            path.chmod(0o644)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def replace_file(path: Path, data: bytes) -> None:
    """Write a file in one step, even over a read-only one."""
    with replacing(path) as draft:
        draft.write_bytes(data)


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    """The first of STEM-1, STEM-2 and so on that is not in the folder."""
    paths = (folder / f"{stem}-{number}{suffix}" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def check_format(found: object, path: Path) -> None:
    """Refuse a file of ours whose format this version cannot read."""
    if not isinstance(found, int):
        raise InputError(f"{path} has lost its format version. Put back: format = {FORMAT}")
    if found > FORMAT:
        raise InputError(
            f"{path} is in course format {found}, and this polytutor reads up to format {FORMAT}. "
            "Upgrade polytutor."
        )


def read_stored(path: Path) -> dict[str, Any]:
    """The contents of one of the course's JSON files."""
    try:
        data = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a backup.") from None
    check_format(data.pop("format", None), path)
    return data


def write_stored(path: Path, data: dict[str, Any]) -> None:
    """Write what `read_stored` reads."""
    replace_file(path, json.dumps({"format": FORMAT} | data).encode())
