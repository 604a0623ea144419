"""What `import` knows of each student's attempts: which is latest, and when it was handed in."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePath

from polytutor_autograder.course import FORMAT, Course, check_format
from polytutor_autograder.course.dates import read_zone, to_utc
from polytutor_autograder.course.files import replace_file

_TIMESTAMP = re.compile(r"\s*(\d{4}-\d\d-\d\d[T ][\d:.]+)(.*)", re.DOTALL)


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
    if not path.exists():
        return {}
    data = json.loads(path.read_text(encoding="utf-8"))
    check_format(data.get("format"), path)
    return {who: [Attempt(**raw) for raw in attempts] for who, attempts in data["students"].items()}


def write_ledger(course: Course, name: str, ledger: Mapping[str, Sequence[Attempt]]) -> None:
    text = json.dumps({"format": FORMAT, "students": ledger}, default=vars, indent=1)
    replace_file(_path(course, name), text.encode())


def known_otherwise(ledger: Ledger, keys: Collection[str]) -> set[str]:
    """The students to whom the system behind `keys` gave some other key for this assignment.

    Whoever one of `keys` stands for is not one of these students, however alike their names.
    """
    folded = set(map(_fold, keys))
    systems = {key.partition(" ")[0] for key in keys if key}
    return {
        student
        for student, attempts in ledger.items()
        if (theirs := {_fold(a.key) for a in attempts if a.key.partition(" ")[0] in systems})
        and folded.isdisjoint(theirs)
    }


def _fold(key: str) -> str:
    return re.sub(r" 0+(?=\d+$)", " ", key.casefold())  # spreadsheets drop leading zeros


def read_timestamp(file: Path, shown: PurePath) -> datetime:
    """The time in one of nbgrader's timestamp files, which is UTC unless it says otherwise."""
    try:
        parts = _TIMESTAMP.fullmatch(file.read_text(encoding="utf-8-sig"))
        clock, zone = (parts[1], parts[2].strip()) if parts else ("", "")
        return to_utc(datetime.fromisoformat(clock), read_zone(zone) if zone else UTC)
    except ValueError:
        raise ValueError(
            f"{shown} does not hold a time such as 2026-10-01 14:22:05 UTC. "
            "Correct it or remove it."
        ) from None
