"""Filing a download from an LMS, or a plain folder, under submitted/."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

from polytutor_autograder.assignment import Assignment
from polytutor_autograder.course import Course
from polytutor_autograder.engine.read import read_cell, read_notebook
from polytutor_autograder.importing.download import Entry, Unpacker
from polytutor_autograder.importing.filing import Shelf, content_digest
from polytutor_autograder.importing.ledger import (
    Attempt,
    known_otherwise,
    read_ledger,
    write_ledger,
)
from polytutor_autograder.importing.timing import hand_in_time
from polytutor_autograder.lms import read_download
from polytutor_autograder.lms.base import File, HandIn, Listing, System
from polytutor_autograder.roster.people import enrol
from polytutor_autograder.roster.person import Person
from polytutor_autograder.submission import MAX_BYTES, Ungradable


@dataclass(frozen=True)
class Filed:
    """What became of one student's work."""

    person: Person
    outcome: str  # new, resubmitted, unchanged, or older than what is already filed
    latest: Attempt
    has_notebook: bool


@dataclass(frozen=True)
class Imported:
    """What an import did."""

    system: System
    students: Sequence[Filed]
    unused: Mapping[str, str]  # file -> reason

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(filed.outcome for filed in self.students)


def import_work(
    course: Course,
    name: str,
    path: Path,
    roster: Listing | None = None,
    zone: tzinfo | None = None,
    force: bool = False,
) -> Imported:
    """File a download; the whole of it is read and checked before the course is touched."""
    assignment = course.assignment(name)
    _check_place(course, name, path)
    with TemporaryDirectory(prefix="polytutor-") as scratch:
        unpacker = Unpacker(Path(scratch))
        system, by_key = _read(assignment, path, unpacker)
        ledger = read_ledger(course, name)
        rows = roster.rows if roster else []
        barred = known_otherwise(ledger, [row.key for row in rows])
        enrol(course, [row.person for row in rows], roster=True, barred=barred)
        newcomers = [hand_ins[-1].person for hand_ins in by_key.values()]
        people = enrol(course, newcomers, roster=False, barred=known_otherwise(ledger, by_key))
        shelves = [Shelf.of(course, p.student, name, ledger.get(p.student, ())) for p in people]
        times = {row.key: row.time for row in rows}
        before, students = dict(ledger), []
        try:
            for person, shelf, (key, hand_ins) in zip(people, shelves, by_key.items(), strict=True):
                attempts = [_attempt(system, one, times.get(key, ""), zone) for one in hand_ins]
                students.append(_file(person, shelf, hand_ins, attempts, force, unpacker.unused))
                ledger[person.student] = shelf.attempts
        finally:
            if ledger != before:
                write_ledger(course, name, ledger)
    return Imported(system, students, unpacker.unused)


def _check_place(course: Course, name: str, path: Path) -> None:
    submitted = course.submitted("student", name).parents[1]
    if course.root.is_relative_to(path.resolve()) or path.resolve().is_relative_to(submitted):
        raise ValueError(
            f"{path} holds the course or is among its submissions. "
            "Give the downloaded zip, or a folder with only the students' work in it."
        )


def _read(
    assignment: Assignment, path: Path, unpacker: Unpacker
) -> tuple[System, dict[str, list[HandIn]]]:
    """The system that the download came from, and each student's attempts in order."""
    entries = unpacker.read(path)
    if len(entries) == 1 and _holds_a_class(entries[0], assignment.name, unpacker.scratch):
        entries = unpacker.read(entries[0].file)
    system, hand_ins = read_download(entries, assignment.name)
    if not hand_ins:
        found = f", only {entries[0].path} and the like" if entries else ""
        raise ValueError(
            f"{path} holds no student's work{found}. Give the zip from your LMS, or a folder "
            "with a folder or a notebook named after each student."
        )
    used = {file.entry for hand_in in hand_ins for file in hand_in.files}
    used |= {entry for hand_in in hand_ins for entry in hand_in.paperwork}
    for entry in entries:
        if entry not in used:
            unpacker.unused[str(entry.path)] = "its name or place ties it to no student's work"
    by_key: dict[str, list[HandIn]] = defaultdict(list)
    for hand_in in sorted(hand_ins, key=lambda hand_in: (hand_in.key, hand_in.sequence or 0)):
        files = [
            file if inner is file.entry else File(inner.path.name, inner)
            for file in hand_in.files
            for inner in unpacker.opened(file.entry)
        ]
        earlier = by_key[hand_in.key]
        # Without times, two versions may have been handed in together.
        if earlier and hand_in.time is None and _is_blank_copy(files, assignment):
            earlier[-1] = replace(hand_in, files=[*earlier[-1].files, *files])
        else:
            earlier.append(replace(hand_in, files=files))
    return system, by_key


def _holds_a_class(entry: Entry, name: str, scratch: Path) -> bool:
    """Whether a folder's only file is the download itself, and not one student's zip."""
    if entry.path.suffix.lower() != ".zip":
        return False
    _, hand_ins = read_download(Unpacker(scratch).read(entry.file), name)
    return len({hand_in.key for hand_in in hand_ins}) > 1


def _is_blank_copy(files: Sequence[File], assignment: Assignment) -> bool:
    """Whether no notebook among the files holds anything that the released one does not."""
    released = {read_cell(cell).source.strip() for cell in assignment.master["cells"]} | {""}
    paths = [file.entry.file for file in files if file.entry.is_notebook]
    try:
        notebooks = [
            read_notebook("", p.read_bytes()) for p in paths if p.stat().st_size < MAX_BYTES
        ]
    except Ungradable:
        return False
    return all(cell.source.strip() in released for one in notebooks for cell in one.cells)


def _attempt(system: System, hand_in: HandIn, listed: str, zone: tzinfo | None) -> Attempt:
    utc, clock = hand_in_time(hand_in, listed, zone)
    entries: list[Entry] = [file.entry for file in hand_in.files]
    return Attempt(
        digest=content_digest(entry.file for entry in entries),
        system=system.name,
        key=hand_in.key,
        sequence=hand_in.sequence,
        utc=utc,
        clock=clock,
        modified=max((str(entry.modified) for entry in entries if entry.modified), default=None),
        late=hand_in.late,
        feedback_prefix=hand_in.feedback_prefix,
    )


def _file(
    person: Person,
    shelf: Shelf,
    hand_ins: Sequence[HandIn],
    attempts: Sequence[Attempt],
    force: bool,
    unused: dict[str, str],
) -> Filed:
    """File one student's attempts, and add to `unused` the files that will not be graded."""
    previous = shelf.attempts[-1] if shelf.attempts else None
    for hand_in, attempt in zip(hand_ins, attempts, strict=True):
        shelf.add(attempt, hand_in.files, force and attempt is attempts[-1])
    latest = shelf.attempts[-1]
    for hand_in, attempt in zip(hand_ins, attempts, strict=True):
        for file in hand_in.files:
            if not attempt.is_same(latest):
                unused[str(file.entry.path)] = "an earlier attempt, kept in attempts/"
            elif not file.entry.is_notebook:
                unused.setdefault(str(file.entry.path), "not a notebook; kept in submitted/")
    if not attempts[-1].is_same(latest):
        outcome = "older"
    elif previous is None:
        outcome = "new"
    else:
        outcome = "unchanged" if previous.is_same(latest) else "resubmitted"
    has_notebook = outcome == "older" or any(file.entry.is_notebook for file in hand_ins[-1].files)
    return Filed(person, outcome, latest, has_notebook)
