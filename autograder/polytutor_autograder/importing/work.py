"""Filing a download from an LMS, or a plain folder, under submitted/."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from polytutor_autograder.course import Course
from polytutor_autograder.course.assignment import Assignment
from polytutor_autograder.course.ledger import (
    Attempt,
    known_otherwise,
    read_ledger,
    write_ledger,
)
from polytutor_autograder.course.people import Person, namesakes
from polytutor_autograder.course.submission import MAX_BYTES, Ungradable
from polytutor_autograder.gradebook.roster import enrol, known_people
from polytutor_autograder.grading.read import Notebook, read_cell, read_notebook
from polytutor_autograder.importing.download import Entry, Unpacker
from polytutor_autograder.importing.filing import Shelf, content_digest
from polytutor_autograder.importing.lms import read_download
from polytutor_autograder.importing.lms.base import File, HandIn, Listing, System
from polytutor_autograder.importing.timing import hand_in_time

_SAMPLE = 25  # notebooks, which is enough to tell what assignment a download is for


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
        if not force:
            _check_assignment(name, path, by_key.values())
        if roster:
            _check_sheet(roster, path, system, by_key)
        ledger = read_ledger(course, name)
        rows = roster.rows if roster else []
        barred = known_otherwise(ledger, [row.key for row in rows])
        enrol(course, [row.person for row in rows], roster=True, barred=barred)
        newcomers = [hand_ins[-1].person for hand_ins in by_key.values()]
        barred = known_otherwise(ledger, by_key)
        if not force:
            _check_namesakes(course, system, newcomers, barred)
        people = enrol(course, newcomers, roster=False, barred=barred)
        shelves = [Shelf.of(course, p.student, name, ledger.get(p.student, ())) for p in people]
        times = {row.key: row.time for row in rows}
        before, students = dict(ledger), []
        try:
            for person, shelf, (key, hand_ins) in zip(people, shelves, by_key.items(), strict=True):
                listed = times.get(key, "")
                attempts = [_attempt(system, one, listed, zone, shelf) for one in hand_ins]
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


def _check_assignment(name: str, path: Path, students: Iterable[Sequence[HandIn]]) -> None:
    """Refuse another assignment's download, which would pass for a class's resubmissions."""
    files = (file for hand_ins in students for file in hand_ins[-1].files)
    named = Counter(notebook.assignment or name for notebook in islice(_notebooks(files), _SAMPLE))
    for other, count in named.items():
        if other != name and 2 * count > named.total():
            raise ValueError(
                f"The notebooks in {path.name} are for the assignment {other[:80]!r}, not {name}. "
                f"Check the name and the download, or pass --force to file them under {name}."
            )


def _notebooks(files: Iterable[File]) -> Iterator[Notebook]:
    for entry in (file.entry for file in files):
        if entry.is_notebook and entry.file.stat().st_size < MAX_BYTES:
            with suppress(Ungradable):
                yield read_notebook("", entry.file.read_bytes())


def _check_sheet(roster: Listing, path: Path, system: System, keys: Collection[str]) -> None:
    """Refuse another assignment's Moodle worksheet, which would enrol the class a second time."""
    listed = {row.key for row in roster.rows if row.key.startswith(system.name)}
    if system.numbers_anew and listed and listed.isdisjoint(keys):
        raise ValueError(
            f"Nobody in {path.name} has their number in {roster.table.path.name}. {system.name} "
            "numbers students anew for each assignment: download the sheet for this one."
        )


def _check_namesakes(
    course: Course, system: System, newcomers: Sequence[Person], barred: Collection[str]
) -> None:
    """Refuse to part students from their extensions where the system's sheet can place them."""
    known = [p for p in known_people(course).values() if p.student not in barred]
    for newcomer, alike in namesakes(newcomers, known):
        if newcomer.generated and any(person.ids for person in alike):
            raise ValueError(
                f"The work of {newcomer.label} could belong to "
                f"{' or '.join(person.label for person in alike)}. Add --roster with "
                f"{system.name}'s grade sheet for this assignment, which tells them apart, "
                "or --force to file it under a new student."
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


def _attempt(
    system: System, hand_in: HandIn, listed: str, zone: tzinfo | None, shelf: Shelf
) -> Attempt:
    entries: list[Entry] = [file.entry for file in hand_in.files]
    digest = content_digest(entry.file for entry in entries)
    # An earlier import may have had the sheet with the time, and lacked only the zone.
    clocks = {attempt.digest: attempt.clock for attempt in shelf.attempts}
    utc, clock = hand_in_time(hand_in, listed or clocks.get(digest) or "", zone)
    return Attempt(
        digest=digest,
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
