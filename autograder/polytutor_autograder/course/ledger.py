"""Each student's attempts at an assignment: their record in imported/, and their folders."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.dates import read_timestamp, read_utc
from polytutor_autograder.course.files import digest, read_stored, replace_file, write_stored
from polytutor_autograder.course.submission import RECEIPTS, TIMESTAMP

# How far the world's clocks are from UTC.
_MOST_AHEAD, _MOST_BEHIND = timedelta(hours=14), timedelta(hours=12)


@dataclass(frozen=True)
class Attempt:
    """One hand-in. Times are ISO text, so they sort; whatever is unknown is None."""

    digest: str = ""  # of the files' contents
    system: str = ""
    key: str = ""  # how the system points at the sender: "Canvas 4242"
    sequence: int | None = None  # grows from one attempt to the next
    utc: str | None = None
    clock: str | None = None  # the time as the system gave it, where its zone is unknown
    modified: str | None = None  # of the files, which orders attempts but never decides lateness
    late: bool = False
    feedback_prefix: str = ""  # what a file's name starts with for the system's bulk upload
    feedback_name: str = ""  # what students will see that file as, if the system renames it
    due: str | None = None  # the student's own deadline in the system, in UTC
    due_clock: str | None = None  # that deadline as the system gave it
    label: str = ""  # whose work the download calls it: a student's name, or a group's
    members: list[str] = field(default_factory=list)  # who share its mark, if it is a group's
    doubts: list[str] = field(default_factory=list)  # sentences that call for a look

    def is_same(self, other: "Attempt") -> bool:
        numbered = self.sequence is not None and other.sequence is not None
        return self.digest == other.digest and (not numbered or self.sequence == other.sequence)

    def is_before(self, other: "Attempt") -> bool:
        """Whether the best evidence that both have puts this attempt first."""
        if self.system == other.system and self.sequence and other.sequence:
            return self.sequence < other.sequence
        for mine, theirs in [(self.utc, other.utc), (self.modified, other.modified)]:
            if mine and theirs and mine != theirs:
                return mine < theirs
        return False


Ledger = dict[str, list[Attempt]]
"""Each student's attempts; the last is the one in submitted/, and the others are in attempts/."""


def _path(course: Course, name: str) -> Path:
    return course.root / "imported" / f"{name}.json"


def read_ledger(course: Course, name: str) -> Ledger:
    """The assignment's ledger, which is empty until its first import."""
    path = _path(course, name)
    students = read_stored(path)["students"] if path.exists() else {}
    return {who: [Attempt(**raw) for raw in attempts] for who, attempts in students.items()}


@contextmanager
def editing_ledger(course: Course, name: str) -> Iterator[Ledger]:
    """A ledger whose lists may be replaced; it is saved even after an error, since files move."""
    before = read_ledger(course, name)
    ledger = dict(before)
    try:
        yield ledger
    finally:
        if ledger != before:
            students = {who: [*map(vars, attempts)] for who, attempts in ledger.items()}
            write_stored(_path(course, name), {"students": students})


def filed_keys(ledger: Ledger) -> dict[str, str]:
    """For each key in the assignment's downloads, the id that its work is filed under."""
    return {one.key: student for student, attempts in ledger.items() for one in attempts if one.key}


def group_work(ledger: Ledger) -> dict[str, str]:
    """For each member of a group, the id under which the group's latest work is filed."""
    # Canvas may file a group's next attempt under another of its members.
    latest = sorted(
        ((holder, attempts[-1]) for holder, attempts in ledger.items() if attempts),
        key=lambda pair: pair[1].sequence or 0,
    )
    return {member: holder for holder, attempt in latest for member in attempt.members}


def earlier_holder(ledger: Ledger, holder: str) -> str | None:
    """The other member under whom this group's last attempt was filed, if there is one."""
    latest = (ledger.get(holder) or [Attempt()])[-1]
    others = {one: ledger[one][-1] for one in latest.members if ledger.get(one)}
    earlier = (
        member
        for member, attempt in others.items()
        if attempt.members and attempt.label == latest.label and attempt.is_before(latest)
    )
    return max(earlier, key=lambda member: others[member].sequence or 0, default=None)


def lateness_note(attempt: Attempt, due: datetime | None) -> str | None:
    """What is known against an attempt that has no certain time; None if there is nothing.

    >>> lateness_note(Attempt(clock="2026-10-01 14:22:05"), read_utc("2026-10-02 09:00"))
    >>> lateness_note(Attempt(clock="2026-10-01 14:22:05"), read_utc("2026-10-01 09:00"))
    'Perhaps late: handed in 2026-10-01 14:22:05, time zone unknown.'
    """
    if attempt.late:
        return f"Late, says {attempt.system}, which gives no time."
    if attempt.clock is None or due is None:
        return None
    try:
        clock = read_utc(attempt.clock)
    except ValueError:
        return f"Lateness not checked: handed in {attempt.clock}."
    if clock + _MOST_BEHIND <= due or attempt.clock <= (attempt.due_clock or ""):
        return None
    verdict = "Late" if clock - _MOST_AHEAD > due else "Perhaps late"
    return f"{verdict}: handed in {attempt.clock}, time zone unknown."


def content_digest(files: Iterable[Path]) -> str:
    """A fingerprint of what the files hold, whatever they are called."""
    hashes = []
    for file in files:
        with file.open("rb") as stream:
            hashes.append(hashlib.file_digest(stream, "sha256").hexdigest())
    return digest(sorted(hashes))


def attempt_in(folder: Path) -> Attempt:
    """What a folder in submitted/ shows by itself, as one that nbgrader's `collect` made."""
    files = (file for file in folder.rglob("*") if file.is_file() and file.name not in RECEIPTS)
    stamp = folder / TIMESTAMP
    utc = str(read_timestamp(stamp, stamp).replace(tzinfo=None)) if stamp.exists() else None
    return Attempt(content_digest(files), utc=utc)


class AttemptFolders:
    """One student's folders for one assignment, kept in step with their list in a ledger."""

    def __init__(self, course: Course, name: str, student: str, ledger: Ledger) -> None:
        self._student, self._ledger = student, ledger
        self._submitted = folder = course.submitted(student, name)
        self._earlier = course.attempts(student, name)
        if folder.is_symlink() or folder.parent.is_symlink():
            raise InputError(f"{folder} is a link, or is inside one. Remove the link.")
        self.attempts = (ledger.get(student) or [attempt_in(folder)]) if folder.is_dir() else []

    def add(self, attempt: Attempt, files: Mapping[str, Path], force: bool = False) -> None:
        """Move an attempt's files in, unless it is here; `force` makes it count even if older."""
        known = self.attempts
        if not force and self._is_superseded(attempt):
            return
        if known and attempt.is_same(known[-1]):
            self.attempts = [*known[:-1], self._seen_again(attempt, files)]
        elif not force and known and attempt.is_before(known[-1]):
            self._write(self._next_earlier(), attempt, files)
            self.attempts = [attempt, *known]
        else:
            self._write(self._submitted, attempt, files)
            self.attempts = [*known, attempt]
        self._ledger[self._student] = self.attempts

    def _is_superseded(self, attempt: Attempt) -> bool:
        """Whether it is one of the earlier attempts here.

        A student may go back to an earlier file, which only a certain time can show.
        """
        *earlier, latest = self.attempts or [Attempt()]
        same = [one for one in earlier if attempt.is_same(one)]
        if attempt.is_same(latest):
            return attempt.utc != latest.utc and any(one.utc == attempt.utc for one in same)
        return bool(same) and not (attempt.utc and latest.utc and attempt.utc > latest.utc)

    def _seen_again(self, again: Attempt, files: Mapping[str, Path]) -> Attempt:
        """The latest attempt with what a second sight of it adds, such as its time."""
        known = self.attempts[-1]
        utc, nested = again.utc or known.utc, [name for name in files if "/" in name]
        if again.is_before(known) or known.system not in ("", again.system):
            again, nested = known, []
        clock = None if utc else again.clock or known.clock
        attempt = replace(again, utc=utc, clock=clock, modified=known.modified)
        if not all((self._submitted / name).exists() for name in nested):  # moved into a folder
            self._write(self._submitted, attempt, files)
        elif utc != known.utc:
            replace_file(self._submitted / TIMESTAMP, f"{utc} UTC".encode())
        return attempt

    def _write(self, folder: Path, attempt: Attempt, files: Mapping[str, Path]) -> None:
        """Make the folder in one step, moving what it held to the earlier attempts."""
        draft = folder.with_name(f".{folder.name}.part")
        shutil.rmtree(draft, ignore_errors=True)  # left by an import that was stopped
        draft.mkdir(parents=True)
        for name, source in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, draft / name)
        if attempt.utc:
            (draft / TIMESTAMP).write_bytes(f"{attempt.utc} UTC".encode())
        if folder.exists():
            shutil.move(folder, self._next_earlier())
        draft.rename(folder)

    def _next_earlier(self) -> Path:
        self._earlier.mkdir(parents=True, exist_ok=True)
        folders = (self._earlier / str(number) for number in count(1))
        return next(folder for folder in folders if not folder.exists())
