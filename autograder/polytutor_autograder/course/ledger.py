"""What `import` knows of each student's attempts: which is latest, and when it was handed in."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePath

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.dates import read_zone, to_utc
from polytutor_autograder.course.files import read_stored, write_stored

_TIMESTAMP = re.compile(r"\s*(\d{4}-\d\d-\d\d[T ][\d:.]+)(.*)", re.DOTALL)
# How far the world's clocks are from UTC.
_MOST_AHEAD, _MOST_BEHIND = timedelta(hours=14), timedelta(hours=12)


@dataclass(frozen=True)
class Attempt:
    """One hand-in. Times are ISO text, so they sort; whatever is unknown is None."""

    digest: str  # of the files' contents
    system: str = ""
    key: str = ""
    sequence: int | None = None
    utc: str | None = None
    clock: str | None = None  # the time as the system gave it, where its zone is unknown
    modified: str | None = None  # of the files, which orders attempts but never decides lateness
    late: bool = False
    feedback_prefix: str = ""
    feedback_name: str = ""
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
"""Each student's attempts; the last is the one in submitted/."""


def _path(course: Course, name: str) -> Path:
    return course.root / "imported" / f"{name}.json"


def read_ledger(course: Course, name: str) -> Ledger:
    path = _path(course, name)
    students = read_stored(path)["students"] if path.exists() else {}
    return {who: [Attempt(**raw) for raw in attempts] for who, attempts in students.items()}


def write_ledger(course: Course, name: str, ledger: Mapping[str, Sequence[Attempt]]) -> None:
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


def lateness(attempt: Attempt, due: datetime | None) -> str | None:
    """What is known against an attempt that has no certain time; None if there is nothing.

    >>> lateness(Attempt("", clock="2026-10-01 14:22:05"), datetime(2026, 10, 2, 9, tzinfo=UTC))
    >>> lateness(Attempt("", clock="2026-10-01 14:22:05"), datetime(2026, 10, 1, 9, tzinfo=UTC))
    'Perhaps late: handed in 2026-10-01 14:22:05, time zone unknown.'
    """
    if attempt.late:
        return f"Late, says {attempt.system}, which gives no time."
    if attempt.clock is None or due is None:
        return None
    try:
        clock = datetime.fromisoformat(attempt.clock).replace(tzinfo=UTC)
    except ValueError:
        return f"Lateness not checked: handed in {attempt.clock}."
    if clock + _MOST_BEHIND <= due or attempt.clock <= (attempt.due_clock or ""):
        return None
    verdict = "Late" if clock - _MOST_AHEAD > due else "Perhaps late"
    return f"{verdict}: handed in {attempt.clock}, time zone unknown."


def read_timestamp(file: Path, shown: PurePath) -> datetime:
    """The time in one of nbgrader's timestamp files, which is UTC unless it says otherwise."""
    try:
        parts = _TIMESTAMP.fullmatch(file.read_text(encoding="utf-8-sig"))
        clock, zone = (parts[1], parts[2].strip()) if parts else ("", "")
        return to_utc(datetime.fromisoformat(clock), read_zone(zone) if zone else UTC)
    except ValueError:
        raise InputError(
            f"{shown} does not hold a time such as 2026-10-01 14:22:05 UTC. "
            "Correct it or remove it."
        ) from None
