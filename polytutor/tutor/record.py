"""The student's record: a file in the workbook folder, with one line of JSON for each event.

Lines are only ever added, so a kill can tear no more than the last. A line that cannot be read,
or whose `format` is another, is passed over and left in place.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from polytutor.editions.files import SOLUTIONS, is_workbook

FORMAT = 1
FILE = Path(".polytutor", "record.jsonl")
SWITCH = "POLYTUTOR_RECORD"  # an environment variable; "off" keeps events in memory only
LOCK_SECONDS = 1

Kind = Literal["answer", "hint", "solution", "checklist", "pass", "paper"]


def now() -> datetime:
    """The time on the student's own clock, whose dates say what a separate day is."""
    return datetime.now().astimezone().replace(microsecond=0)


@dataclass(frozen=True, slots=True)
class Event:
    """Something a student did with a question or, for the kind "paper", with a whole paper."""

    kind: Kind
    """A "pass" is "I don't know" in the placement test."""
    exercise: str
    question: str = ""
    """Which numbers: empty for the lesson's own, or else a seed or a paper's name."""
    time: datetime = field(default_factory=now)
    answer: str = ""
    """A digest, by which the same answer is known when it is run again."""
    status: str = ""
    score: float = 0
    out_of: float = 0
    written: float = 0
    """How many points the checklists of a paper's written questions hold."""
    chance: float = 1
    """How often a guess would be right."""
    mistakes: Sequence[str] = ()
    ticked: Sequence[str] = ()
    """The points of a checklist that the student says their answer makes."""

    def to_line(self) -> bytes:
        """The event as JSON, without the fields that it does not use."""
        used = {n: v for n, default in _DEFAULTS.items() if (v := getattr(self, n)) != default}
        return json.dumps({"format": FORMAT, **used}, default=datetime.isoformat).encode()

    @staticmethod
    def from_line(line: bytes) -> "Event | None":
        """The event on a line, or None if the line is damaged or in another format."""
        try:
            data = json.loads(line)
            if data.pop("format") != FORMAT or not all(_VALID[k](v) for k, v in data.items()):
                return None
            time = datetime.fromisoformat(data.pop("time"))
            return Event(time=time, **data) if time.tzinfo and 2000 < time.year < 3000 else None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return None


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value.isprintable()


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _is_marks(value: float) -> bool:
    return 0 <= value <= 10_000


_DEFAULTS = {each.name: each.default for each in fields(Event)}
_VALID = {
    "kind": lambda value: value in get_args(Kind),
    **dict.fromkeys(["exercise", "question", "time", "answer", "status"], _is_text),
    **dict.fromkeys(["mistakes", "ticked"], _is_texts),
    **dict.fromkeys(["score", "out_of", "written"], _is_marks),
    "chance": lambda value: 0 < value <= 1,
}


class Record:
    """The events of one workbook folder, which other kernels may be adding to.

    With no folder, and for as long as the file cannot be written, events are held in memory.
    """

    def __init__(self, folder: Path | None) -> None:
        self._path = None if folder is None else folder / FILE
        self._bytes_read = 0
        self._unread: list[Event] = []
        self._unsaved: list[bytes] = []
        self._own_lines: set[bytes] = set()
        self.problem = ""
        """Why the last event could not be saved, if it could not."""

    def add(self, event: Event) -> None:
        """Keep an event, and save it with any that could not be saved before."""
        self._unread.append(event)
        if not self._path or os.environ.get(SWITCH) == "off":
            return
        self._unsaved.append(line := event.to_line())
        self._own_lines.add(line)
        try:
            _append(self._path, b"\n".join(self._unsaved))
        except OSError as error:
            self.problem = error.strerror or "another program is holding the file"
        else:
            self._unsaved, self.problem = [], ""

    def new_events(self) -> list[Event]:
        """The events added, by another kernel or here, since this was last called."""
        theirs = (
            Event.from_line(line) for line in self._new_lines() if line not in self._own_lines
        )
        events, self._unread = [*filter(None, theirs), *self._unread], []
        return events

    def _new_lines(self) -> list[bytes]:
        if not self._path:
            return []
        try:
            with self._path.open("rb") as file:
                if self._bytes_read > file.seek(0, os.SEEK_END):
                    self._bytes_read = 0  # the student has deleted it, to start afresh
                file.seek(self._bytes_read)
                *lines, unfinished = file.read().split(b"\n")
                self._bytes_read = file.tell() - len(unfinished)
        except OSError:
            return []
        return lines


def _append(path: Path, line: bytes) -> None:
    from filelock import FileLock

    path.parent.mkdir(exist_ok=True)
    # On Windows and on network drives, two appends at once can overwrite each other.
    with FileLock(path.with_suffix(".lock"), timeout=LOCK_SECONDS), path.open("ab+") as file:
        file.seek(max(file.tell() - 1, 0))
        after_torn_line = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * after_torn_line + line + b"\n")


def workbook_folder(place: Path) -> Path | None:
    """Where work done in a folder is recorded: the workbook that holds it, or else the folder.

    What runs in the folder of worked solutions is not the student's work, and gives None.
    """
    if place.name == SOLUTIONS and not is_workbook(place):
        return None
    return next(filter(is_workbook, [place, *place.parents]), place)
