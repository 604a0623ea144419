"""Putting one student's attempts in place: the latest in submitted/, the others in attempts/."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import digest, replace_file
from polytutor_autograder.course.ledger import Attempt, Ledger, read_timestamp
from polytutor_autograder.course.people import portable_name
from polytutor_autograder.course.submission import MAX_DEPTH, RECEIPTS, TIMESTAMP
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
class StudentFolders:
    """One student's folders for one assignment, and the attempts in them, the latest last."""

    assignment: str
    submitted: Path
    earlier: Path
    attempts: list[Attempt]

    @classmethod
    def of(cls, course: Course, student: str, name: str, ledger: Ledger) -> "StudentFolders":
        folder = course.submitted(student, name)
        if not folder.resolve().is_relative_to(folder.parents[1].resolve()):
            raise InputError(f"{folder} is a link that leaves submitted/. Remove the link.")
        attempts = (list(ledger.get(student, ())) or [_found_in(folder)]) if folder.is_dir() else []
        return cls(name, folder, course.attempts(student, name), attempts)

    def add(self, attempt: Attempt, files: Sequence[File], force: bool = False) -> None:
        """File an attempt unless it is here already; `force` makes it count even if it is older."""
        if self.attempts and attempt.is_same(self.attempts[-1]):
            self._update_latest(attempt, files)
        elif self.attempts and not force and any(map(attempt.is_same, self.attempts)):
            pass
        elif self.attempts and not force and attempt.is_before(self.attempts[-1]):
            self._write(self._next_earlier(), attempt, files)
            self.attempts.insert(0, attempt)
        else:
            self._write(self.submitted, attempt, files)
            self.attempts.append(attempt)

    def _update_latest(self, again: Attempt, files: Sequence[File]) -> None:
        """Take what a second sight of the latest attempt adds, such as its time."""
        known = self.attempts[-1]
        utc = again.utc or known.utc
        nested = [name for name in stored_names(files, self.assignment) if "/" in name]
        if again.is_before(known) or known.system not in ("", again.system):
            again, nested = known, []
        clock = None if utc else again.clock or known.clock
        self.attempts[-1] = replace(again, utc=utc, clock=clock, modified=known.modified)
        if not all((self.submitted / name).exists() for name in nested):  # moved into a folder
            self._write(self.submitted, self.attempts[-1], files)
        elif utc and utc != known.utc:
            _stamp(self.submitted, utc)

    def _write(self, folder: Path, attempt: Attempt, files: Sequence[File]) -> None:
        """Make the folder in one step, moving what it held to the earlier attempts."""
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent, prefix=".importing-") as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            for name, file in zip(stored_names(files, self.assignment), files, strict=True):
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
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
    """A safe and distinct path for each file, such that the notebook's code finds the others.

    The notebook comes to the top, and if there is only one it gets the name nbgrader looks for.
    """
    paths = [PurePosixPath(file.name) for file in files]
    notebooks = [path for path in paths if is_notebook(path.name)]
    top = min(notebooks or paths, key=lambda path: len(path.parts), default=PurePosixPath())
    # What lies outside the notebook's folder keeps its path from where the two part.
    paths = [p.relative_to(next(f for f in top.parents if f in p.parents)) for p in paths]
    folders = [PurePosixPath(*map(_safe_name, path.parent.parts[:MAX_DEPTH])) for path in paths]
    taken = {str(above).casefold() for folder in folders for above in (folder, *folder.parents)}
    taken |= set(RECEIPTS)  # a student's own timestamp.txt must not pass for nbgrader's
    names: list[str] = []
    for folder, given in zip(folders, paths, strict=True):
        lone = len(notebooks) == 1 and is_notebook(given.name)
        path = folder / (f"{assignment}.ipynb" if lone else _safe_name(given.name))
        while str(path).casefold() in taken:
            path = path.with_stem(f"{path.stem} ({len(names) + 1})")
        taken.add(str(path).casefold())
        names.append(str(path))
    return names


def _safe_name(name: str) -> str:
    path = PurePosixPath(portable_name(name))
    return path.stem[:LONGEST_STEM].rstrip(". ") + path.suffix[:10]


def _stamp(folder: Path, utc: str) -> None:
    replace_file(folder / TIMESTAMP, f"{utc} UTC".encode())


def _found_in(folder: Path) -> Attempt:
    """The attempt that someone else put in submitted/, such as nbgrader's `collect`."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.name not in RECEIPTS)
    stamp = folder / TIMESTAMP
    utc = str(read_timestamp(stamp, stamp).replace(tzinfo=None)) if stamp.exists() else None
    return Attempt(content_digest(files), utc=utc)
