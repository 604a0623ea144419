"""Putting one student's attempts in place: the latest in submitted/, the others in attempts/."""

import hashlib
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from polytutor_autograder.course import Course
from polytutor_autograder.course.files import digest, replace_file
from polytutor_autograder.course.ledger import Attempt, read_timestamp
from polytutor_autograder.course.submission import RECEIPTS, TIMESTAMP
from polytutor_autograder.importing.download import is_notebook
from polytutor_autograder.importing.lms.base import File

LONGEST_STEM = 50


def content_digest(files: Iterable[Path]) -> str:
    """A fingerprint of what the files hold, whatever they are called."""
    hashes = []
    for file in files:
        with file.open("rb") as stream:
            hashes.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digest(sorted(hashes))


@dataclass
class Shelf:
    """One student's folders for one assignment, and the attempts in them, the latest last."""

    name: str
    submitted: Path
    earlier: Path
    attempts: list[Attempt]

    @classmethod
    def of(cls, course: Course, student: str, name: str, recorded: Sequence[Attempt]) -> "Shelf":
        folder = course.submitted(student, name)
        if not folder.resolve().is_relative_to(folder.parents[1].resolve()):
            raise ValueError(f"{folder} is a link that leaves submitted/. Remove the link.")
        attempts = (list(recorded) or [_found_in(folder)]) if folder.is_dir() else []
        return cls(name, folder, course.attempts(student, name), attempts)

    def add(self, attempt: Attempt, files: Sequence[File], force: bool = False) -> None:
        """File an attempt unless it is here already; `force` makes it count even if it is older."""
        if not self.attempts:
            self._make_latest(attempt, files)
        elif attempt.is_same(self.attempts[-1]):
            self._learn(attempt)
        elif force:
            self._make_latest(attempt, files)
        elif any(map(attempt.is_same, self.attempts)):
            pass
        elif attempt.is_before(self.attempts[-1]):
            self._write(self._next_earlier(), attempt, files)
            self.attempts.insert(0, attempt)
        else:
            self._make_latest(attempt, files)

    def _make_latest(self, attempt: Attempt, files: Sequence[File]) -> None:
        self._write(self.submitted, attempt, files)
        self.attempts.append(attempt)

    def _learn(self, again: Attempt) -> None:
        """Take what a second sight of the latest attempt adds, such as its time."""
        known = self.attempts[-1]
        if again.utc and again.utc != known.utc:
            _stamp(self.submitted, again.utc)
        utc = again.utc or known.utc
        if again.is_before(known) or known.system not in ("", again.system):
            again = known
        self.attempts[-1] = replace(
            again,
            utc=utc,
            clock=None if utc else again.clock or known.clock,
            modified=known.modified,
        )

    def _write(self, folder: Path, attempt: Attempt, files: Sequence[File]) -> None:
        """Make the folder in one step, moving what it held to the earlier attempts."""
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".importing-") as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            for name, file in zip(stored_names(files, self.name), files, strict=True):
                shutil.copyfile(file.entry.file, draft / name)
            if attempt.utc:
                _stamp(draft, attempt.utc)
            if folder.exists():
                shutil.move(folder, self._next_earlier())
            draft.rename(folder)

    def _next_earlier(self) -> Path:
        self.earlier.mkdir(parents=True, exist_ok=True)
        folders = (self.earlier / str(number) for number in count(1))
        return next(folder for folder in folders if not folder.exists())


def stored_names(files: Sequence[File], assignment: str) -> list[str]:
    """A safe and distinct name for each file; a lone notebook gets the one nbgrader looks for."""
    lone = sum(is_notebook(file.name) for file in files) == 1
    # A student's own timestamp.txt must not pass for nbgrader's.
    taken = set(RECEIPTS)
    names: list[str] = []
    for file in files:
        path = PurePosixPath(re.sub(r'[<>:"/\\|?*]|^[. ]|[. ]$', "_", file.name))
        stem, suffix = path.stem[:LONGEST_STEM], path.suffix[:10]
        if lone and is_notebook(file.name):
            stem, suffix = assignment, ".ipynb"
        name = stem + suffix
        if name.casefold() in taken:
            name = f"{stem} ({len(names) + 1}){suffix}"
        while name.casefold() in taken:
            name = f"_{name}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _stamp(folder: Path, utc: str) -> None:
    replace_file(folder / TIMESTAMP, f"{utc} UTC".encode())


def _found_in(folder: Path) -> Attempt:
    """The attempt that someone else put in submitted/, such as nbgrader's `collect`."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.name not in RECEIPTS)
    stamp = folder / TIMESTAMP
    utc = str(read_timestamp(stamp, stamp).replace(tzinfo=None)) if stamp.exists() else None
    return Attempt(content_digest(files), utc=utc)
