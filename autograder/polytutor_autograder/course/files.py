"""Fingerprints of what is stored, and writing files whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
