"""One student across all of a course's assignments: finding, merging and removing them.

Nothing is deleted. What leaves the course goes to a folder under removed/, with a copy of the
gradebook as it was.
"""

import difflib
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import replace_file, unused_path
from polytutor_autograder.course.ledger import Attempt, read_ledger, read_timestamp, write_ledger
from polytutor_autograder.course.people import Person, squash
from polytutor_autograder.course.submission import FORMER_ID, TIMESTAMP
from polytutor_autograder.gradebook import database
from polytutor_autograder.gradebook.entries import open_entries
from polytutor_autograder.gradebook.roster import known_people, save_people


def find_student(course: Course, given: str) -> Person:
    """The student with this id, login, email or name; a typo must not pass for one."""
    known = known_people(course)
    if given in known:
        return known[given]
    matches = [person for person in known.values() if squash(given) in _aliases(person)]
    if len(matches) > 1:
        labels = " or ".join(person.label for person in matches)
        raise InputError(f"{given!r} could be {labels}. Give one of those ids.")
    if not matches:
        owners = {alias: person for person in known.values() for alias in _aliases(person)}
        near = difflib.get_close_matches(squash(given), owners, n=1, cutoff=0.8)
        guess = f" Did you mean {owners[near[0]].label}?" if near else ""
        raise UnknownStudent(f"The course knows no student {given!r}.{guess}")
    return matches[0]


class UnknownStudent(InputError):
    """Nobody in the course goes by that name."""


def _aliases(person: Person) -> set[str]:
    return {*map(squash, person.aliases)} - {""}


def merge(course: Course, keep: str, other: str) -> list[str]:
    """File all of `other`'s work, marks and ids under `keep`, and say what had to give way.

    Where both handed in, the later work counts or, if that is not known, the work of `keep`.
    """
    if keep == other:
        raise InputError(f"Both of those are {keep}. Give the two ids that one student has.")
    people, remarks = known_people(course), []
    with _changing(course, other) as (names, archive):
        for name in names:
            winner = _later_work(course, name, keep, other)
            loser = other if winner == keep else keep
            if course.submitted(loser, name).is_dir():
                remarks.append(
                    f"Both handed in {name}. The work of {winner} counts, and that of {loser} "
                    f"is in {archive}."
                )
            _set_aside(course, name, loser, archive)
            if winner == other:
                _keep_numbers(course, name, people[other])
                for old, new in zip(
                    *(_folders(course, name, s) for s in (other, keep)), strict=True
                ):
                    _move(old, new)
            _merge_extensions(course, name, keep, other)
            database.merge_work(course, name, keep, other, winner)
            _rename_in_ledger(course, name, loser, other, keep)
        database.remove_student(course, other)
        merged = people[keep].filled_from(people[other])
        save_people(course, [replace(merged, former=merged.former | {other})])
    return remarks


def remove(course: Course, student: str) -> Path:
    """Take a student out of the roster and every assignment, and return where their files went."""
    for name in course.assigned:
        for attempt in read_ledger(course, name).get(student, [])[-1:]:
            if others := sorted({*attempt.members} - {student}):
                raise InputError(
                    f"The work of {', '.join(others)} for {name} is filed under {student}, "
                    "so removing that id would take their marks."
                )
    with _changing(course, student) as (names, archive):
        for name in names:
            _set_aside(course, name, student, archive)
            _rename_in_ledger(course, name, student, student, None)
        database.remove_student(course, student)
        save_people(course, [])
    return archive


@contextmanager
def _changing(course: Course, student: str) -> Iterator[tuple[list[str], Path]]:
    """Hold off grading and back up the gradebook; yield every assignment's name, and the backup."""
    with ExitStack() as turns:
        for name in course.assigned:
            turns.enter_context(course.lock(name))
        archive = unused_path(course.root / "removed", student)
        archive.mkdir(parents=True)
        database.back_up(course, archive / "gradebook.db")
        yield sorted({*course.assigned, *database.assignment_names(course)}), archive


def _folders(course: Course, name: str, student: str) -> list[Path]:
    steps = (course.submitted, course.autograded, course.feedback, course.attempts)
    return [step(student, name) for step in steps]


def _set_aside(course: Course, name: str, student: str, archive: Path) -> None:
    steps = ("submitted", "autograded", "feedback", "attempts")
    for step, folder in zip(steps, _folders(course, name, student), strict=True):
        _move(folder, archive / step / student / name)


def _move(old: Path, new: Path) -> None:
    if old.is_dir():
        new.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(old, new)
        if not any(old.parent.iterdir()):
            old.parent.rmdir()


def _later_work(course: Course, name: str, keep: str, other: str) -> str:
    ledger = read_ledger(course, name)

    def latest(student: str) -> Attempt:
        stamp = course.submitted(student, name) / TIMESTAMP
        attempt = (ledger.get(student) or [Attempt("")])[-1]
        utc = f"{read_timestamp(stamp, stamp):%Y-%m-%d %H:%M:%S}" if stamp.is_file() else None
        return replace(attempt, utc=utc or attempt.utc)

    kept, theirs = (course.submitted(student, name).is_dir() for student in (keep, other))
    if kept and theirs:
        return other if latest(keep).is_before(latest(other)) else keep
    if kept or theirs:
        return keep if kept else other
    return keep if database.has_marks(course, name, keep) else other


def _keep_numbers(course: Course, name: str, person: Person) -> None:
    """Work with no id in it is marked on the numbers for its folder, which is about to change.

    An id that an import made up was never the student's, so that work is left to be graded again.
    """
    if name not in course.assigned or not course.assignment(name).personal:
        return
    student = person.student
    note = course.submitted(student, name) / FORMER_ID
    if note.parent.is_dir() and not (person.generated or note.exists()):
        replace_file(note, student.encode())
    with open_entries(course.assignment(name)) as entries, entries.transaction():
        entry = entries.read([student])[student]
        if entry.findings and not entry.findings.entered_id:
            found = replace(entry.findings, entered_id=student, settings="")
            entries.write(entry, replace(entry, findings=found))


def _merge_extensions(course: Course, name: str, *students: str) -> None:
    if name in course.assigned:
        with open_entries(course.assignment(name)) as entries, entries.transaction():
            both = entries.read(students).values()
            longest = max(entry.extension for entry in both)
            for entry in both:
                entries.write(entry, replace(entry, extension=longest))


def _rename_in_ledger(course: Course, name: str, gone: str, old: str, new: str | None) -> None:
    """Drop the attempts of `gone`, and write `new`, or nobody, wherever `old` stands."""
    if not (ledger := read_ledger(course, name)):
        return
    ledger.pop(gone, None)
    if new and old in ledger:
        ledger[new] = ledger.pop(old)
    for attempts in ledger.values():
        for place, attempt in enumerate(attempts):
            members = (new if member == old else member for member in attempt.members)
            attempts[place] = replace(attempt, members=[*dict.fromkeys(filter(None, members))])
    write_ledger(course, name, ledger)
