"""Reading a submission's folder without trusting it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from polytutor.editions.personal import LONGEST_ID
from polytutor.errors import InputError
from polytutor_autograder.course.files import checksum, digest, printable

MAX_BYTES = 50_000_000
MAX_ENTRIES = 1_000
MAX_DEPTH = 8
TIMESTAMP = "timestamp.txt"
RECEIPTS = (TIMESTAMP, "submission_secret.txt")
"""What nbgrader's exchange adds to a submission, and needs beside the feedback to return it."""
FORMER_ID = ".former_id"
"""Where `merge` notes the id that the folder had, which gives its numbers to work with no id."""
_CLUTTER = ("__MACOSX", "__pycache__")


class Ungradable(InputError):
    """A submission that cannot be graded; the message gives the cause."""


@dataclass(frozen=True)
class Submission:
    """The files that one student handed in, by their paths within the folder."""

    student: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()
    """A sentence about each file that was not read."""
    former_id: str = ""

    @cached_property
    def digest(self) -> str:
        """Changes when any file does."""
        hashes = [(name, checksum(data)) for name, data in self.files.items()]
        return digest(hashes, self.skipped)

    @property
    def work_digest(self) -> str:
        """Changes when a file of the student's does, and not when only its time is noted."""
        own = {name: data for name, data in self.files.items() if name not in RECEIPTS}
        return replace(self, files=own).digest

    @property
    def receipts(self) -> dict[str, bytes]:
        """The files that the exchange added."""
        return {name: self.files[name] for name in RECEIPTS if name in self.files}


def read_submission(student: str, folder: Path) -> Submission:
    """The regular files in a folder, notebooks first, for as long as they fit the limits."""
    if folder.is_symlink() or folder.parent.is_symlink():
        return Submission(student, skipped=("The submission's folder is a link.",))
    try:
        entries = _bounded(_walk(folder, MAX_DEPTH))
    except (Ungradable, OSError) as error:
        return Submission(student, skipped=(printable(f"The folder was not read: {error}."),))
    files, skipped, room = {}, [], MAX_BYTES
    for entry in sorted(entries, key=_priority):
        name = printable(Path(entry).relative_to(folder).as_posix())
        try:
            files[name] = _read(entry, room)
            room -= len(files[name])
        except (Ungradable, OSError) as error:
            skipped.append(f"{name} was not read: {getattr(error, 'strerror', error)}.")
    return Submission(student, files, tuple(skipped), _former_id(folder / FORMER_ID))


def _former_id(path: Path) -> str:
    if not path.is_file() or path.is_symlink():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(LONGEST_ID)


def _walk(folder: os.PathLike[str], depth: int) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith(".") and entry.name not in _CLUTTER:
                yield entry
                if depth and entry.is_dir(follow_symlinks=False):
                    yield from _walk(entry, depth - 1)


def _bounded(entries: Iterator[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    found = [entry for _, entry in zip(range(MAX_ENTRIES + 1), entries, strict=False)]
    if len(found) > MAX_ENTRIES:
        raise Ungradable(f"it holds more than {MAX_ENTRIES:,} files")
    return [entry for entry in found if not entry.is_dir(follow_symlinks=False)]


def _priority(entry: os.DirEntry[str]) -> tuple[bool, bool, str]:
    return entry.name not in RECEIPTS, ".ipynb" not in entry.name.lower(), entry.path


def _read(entry: os.DirEntry[str], room: int) -> bytes:
    if not entry.is_file(follow_symlinks=False):
        raise Ungradable("it is a link or a device, not a file")
    if entry.stat().st_size > room:
        raise Ungradable(f"a submission may hold {MAX_BYTES // 10**6} MB in all")
    return Path(entry).read_bytes()
