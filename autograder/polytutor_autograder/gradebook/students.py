"""The course's students: enrolling, finding, merging and removing them.

Names are in nbgrader's gradebook, and the ids that it has no column for are in a file beside it.
Nothing is deleted: what leaves the course goes under removed/, with the gradebook as it was.
"""

import difflib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import read_stored, replace_file, unused_path, write_stored
from polytutor_autograder.course.ledger import attempt_in, editing_ledger, group_work, read_ledger
from polytutor_autograder.course.people import Person, identify, match, share_an_id, squash
from polytutor_autograder.course.submission import FORMER_ID
from polytutor_autograder.gradebook import database

IDS_FILE = "student_ids.json"
_STEPS = ("submitted", "autograded", "feedback", "attempts")  # a course's folders for a student


class UnknownStudent(InputError):
    """Nobody in the course goes by that name."""


def known_people(course: Course) -> dict[str, Person]:
    """Everyone on the roster or with work in submitted/, by student id."""
    submitters = {student for name in course.assigned for student in course.submitters(name)}
    return {student: Person(student) for student in sorted(submitters)} | enrolled(course)


def enrolled(course: Course) -> dict[str, Person]:
    """Everyone in the gradebook, by student id."""
    path = course.root / IDS_FILE
    stored = read_stored(path)["students"] if path.exists() else {}
    people = {}
    for student, first, last, email, lms in database.students(course):
        extra = stored.get(student, {})
        ids = extra.get("ids", {}) | {"email": email, "lms": lms}
        extra["ids"] = {kind: value for kind, value in ids.items() if value}
        extra |= {field: frozenset(extra.get(field, ())) for field in ("keys", "former")}
        people[student] = Person(student, first or "", last or "", **extra)
    return people


def save_people(course: Course, people: Sequence[Person]) -> None:
    """Store these descriptions in place of the course's, and forget whom the gradebook lacks."""
    known = enrolled(course)
    if people and all(person == known.get(person.student) for person in people):
        return
    rows = (
        (p.student, p.first_name or None, p.last_name or None, p.ids.get("email"), p.ids.get("lms"))
        for p in people
    )
    database.save_students(course, rows)
    extras = {
        person.student: {
            "ids": person.ids,
            "keys": sorted(person.keys),
            "generated": person.generated,
            "former": sorted(person.former),
            "is_group": person.is_group,
        }
        for person in [*known.values(), *people]
    }
    write_stored(course.root / IDS_FILE, {"students": extras})


def enrol(
    course: Course, listed: Sequence[Person], filed: Mapping[str, str] | None = None
) -> list[Person]:
    """Add a roster's students, or update them, and return who they are; see `match` for `filed`."""
    people = identify(listed, known_people(course), filed, from_roster=True)
    save_people(course, people)
    return people


def find_student(course: Course, given: str) -> Person:
    """The student with this id, login, email or name; a typo must not pass for one."""
    known = known_people(course)
    if given in known:
        return known[given]
    owners: dict[str, list[Person]] = {}
    for person in known.values():
        for alias in {*map(squash, person.aliases)} - {""}:
            owners.setdefault(alias, []).append(person)
    if squash(given) not in owners:
        near = difflib.get_close_matches(squash(given), owners, n=1, cutoff=0.8)
        guess = f" Did you mean {owners[near[0]][0].label}?" if near else ""
        raise UnknownStudent(f"The course knows no student {given!r}.{guess}")
    if len(matches := owners[squash(given)]) > 1:
        labels = " or ".join(person.label for person in matches)
        raise InputError(f"{given!r} could be {labels}. Give one of those ids.")
    return matches[0]


def join_split_students(course: Course, listed: Sequence[Person]) -> list[str]:
    """Merge whom one row proves the same: work came under a new id before any list showed it."""
    known = known_people(course)
    first = match(listed, known.values())
    matched = {person.student for person in first.values()}
    second = match(listed, [person for person in known.values() if person.student not in matched])
    remarks = []
    for at in sorted(first.keys() & second.keys()):
        new, old = first[at], second[at]
        only_downloaded = not (new.is_listed or new.is_group or old.is_group)
        if only_downloaded and share_an_id(listed[at], new) and share_an_id(listed[at], old):
            clashes = merge(course, old, new)
            remarks.append(" ".join([f"{new.student} is {old.label}.", *clashes]))
    return remarks


def merge(course: Course, kept: Person, gone: Person) -> list[str]:
    """File one student's work, marks and ids under another's, and say what had to give way."""
    keep, other, remarks = kept.student, gone.student, []
    if keep == other:
        raise InputError(f"Both of those are {keep}. Give the two ids that one student has.")
    with _changing(course, other) as (names, archive):
        for name in names:
            winner, loser = (
                (other, keep) if _supersedes(course, name, other, keep) else (keep, other)
            )
            if course.submitted(loser, name).is_dir():
                remarks.append(
                    f"Both handed in {name}. The work of {winner} counts, and that of {loser} "
                    f"is in {archive}."
                )
            _set_aside(course, name, loser, archive)
            if name in course.assigned:
                _prepare_to_merge(course, name, gone, winner, loser)
            for step in _STEPS:
                _move(getattr(course, step)(other, name), getattr(course, step)(keep, name))
            database.merge_work(course, name, keep, other, winner)
            _rename_in_ledger(course, name, other, keep)
        database.remove_student(course, other)
        merged = kept.filled_from(gone)
        save_people(course, [replace(merged, former=merged.former | {other})])
    return remarks


def remove(course: Course, student: str) -> Path:
    """Take a student out of the roster and every assignment, and return where their files went."""
    for name in course.assigned:
        holders = group_work(read_ledger(course, name))
        if others := sorted({one for one in holders if holders[one] == student} - {student}):
            raise InputError(
                f"The work of {', '.join(others)} for {name} is filed under {student}, "
                "so removing that id would take their marks."
            )
    with _changing(course, student) as (names, archive):
        for name in names:
            _set_aside(course, name, student, archive)
            _rename_in_ledger(course, name, student, None)
        database.remove_student(course, student)
        save_people(course, [])
    return archive


@contextmanager
def _changing(course: Course, student: str) -> Iterator[tuple[list[str], Path]]:
    """Hold off grading and back up the gradebook; yield every assignment's name, and the backup."""
    with course.lock(*course.assigned):
        archive = unused_path(course.root / "removed", student)
        archive.mkdir(parents=True)
        database.back_up(course, archive / "gradebook.db")
        yield sorted({*course.assigned, *database.assignment_names(course)}), archive


def _supersedes(course: Course, name: str, other: str, keep: str) -> bool:
    """Whether `other` has the work that counts: the only work, or what is known to be later."""
    ledger, latest = read_ledger(course, name), {}
    for student in (keep, other):
        if (folder := course.submitted(student, name)).is_dir():
            found = attempt_in(folder)
            recorded = (ledger.get(student) or [found])[-1]
            latest[student] = replace(recorded, utc=found.utc or recorded.utc)
    if len(latest) == 2:
        return latest[keep].is_before(latest[other])
    return other in latest if latest else not database.has_marks(course, name, keep)


def _prepare_to_merge(course: Course, name: str, gone: Person, winner: str, loser: str) -> None:
    """Put what both have in the winner's entry, and let work that changes folder keep its numbers.

    Work with no id in it is marked on the numbers for its folder. An id that an import made up
    was never the student's, though, so that work is left to be graded again.
    """
    # These are too slow to load for every import.
    from polytutor_autograder.course.assignment import Terms
    from polytutor_autograder.gradebook.entries import open_entries
    from polytutor_autograder.gradebook.updating import taking_over

    assignment = course.assignment(name)
    note = course.submitted(gone.student, name) / FORMER_ID
    if assignment.personal and note.parent.is_dir() and not (gone.generated or note.exists()):
        replace_file(note, gone.student.encode())
    with open_entries(assignment) as entries, entries.transaction():
        stored = entries.read([winner, loser])
        both, found = dict(stored), stored[gone.student].findings
        if assignment.personal and found and not found.entered_id:
            found = replace(found, entered_id=gone.student, settings="")
            both[gone.student] = replace(both[gone.student], findings=found)
        joined = taking_over(both[winner], both[loser], Terms(assignment, entries.points()))
        extensions = [each.extension for each in both.values() if each.extension is not None]
        longest, total = max(extensions, default=None), joined.total or both[loser].total
        entries.write(stored[winner], replace(joined, extension=longest, total=total))


def _set_aside(course: Course, name: str, student: str, archive: Path) -> None:
    for step in _STEPS:
        _move(getattr(course, step)(student, name), archive / step / student / name)
    with editing_ledger(course, name) as ledger:
        ledger.pop(student, None)


def _move(old: Path, new: Path) -> None:
    if old.is_dir():
        new.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(old, new)
        if not any(old.parent.iterdir()):
            old.parent.rmdir()


def _rename_in_ledger(course: Course, name: str, old: str, new: str | None) -> None:
    """Write `new`, or nobody, wherever `old` stands."""

    def renamed(members: list[str]) -> list[str]:
        return [*dict.fromkeys(filter(None, (new if one == old else one for one in members)))]

    with editing_ledger(course, name) as ledger:
        if new and old in ledger:
            ledger[new] = ledger.pop(old)
        for holder, attempts in ledger.items():
            ledger[holder] = [replace(one, members=renamed(one.members)) for one in attempts]
