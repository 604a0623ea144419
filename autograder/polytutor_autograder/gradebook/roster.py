"""The course's students: names in nbgrader's gradebook, and their other ids in a file beside it."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from polytutor_autograder.course import Course
from polytutor_autograder.course.files import read_stored, write_stored
from polytutor_autograder.course.people import Person, match, portable_name
from polytutor_autograder.gradebook import database

IDS_FILE = "student_ids.json"
LONGEST_ID = 60

# What nbgrader takes for a pattern or a separator, and the start of an option or a formula.
_UNSAFE = re.compile(r"[\[\]+#%]|^[-=@]")


def known_people(course: Course) -> dict[str, Person]:
    """Everyone on the roster or with work in submitted/, by student id."""
    submitters = {student for name in course.assigned for student in course.submitters(name)}
    return {student: Person(student) for student in sorted(submitters)} | enrolled(course)


def enrolled(course: Course) -> dict[str, Person]:
    """Everyone in the gradebook, by student id."""
    path = course.root / IDS_FILE
    extras = read_stored(path)["students"] if path.exists() else {}
    people = {}
    for student, first, last, email, lms in database.students(course):
        extra = extras.get(student, {})
        ids = {**extra.get("ids", {}), "email": email, "lms": lms}
        people[student] = Person(
            student,
            first or "",
            last or "",
            {kind: value for kind, value in ids.items() if value},
            frozenset(extra.get("keys", ())),
            extra.get("generated", False),
            frozenset(extra.get("former", ())),
            is_group=extra.get("is_group", False),
        )
    return people


def enrol(
    course: Course,
    newcomers: Sequence[Person],
    *,
    roster: bool,
    filed: Mapping[str, str] | None = None,
) -> list[Person]:
    """Find each newcomer among the known students, or add them, and return who they are.

    A roster's names replace those already known, and a download's only fill gaps. `filed` is
    as for `match`.
    """
    known = known_people(course)
    matches = match(newcomers, known.values(), filed)
    taken = {student.casefold() for student in known}
    people = []
    for position, newcomer in enumerate(newcomers):
        if old := matches.get(position):
            merged = newcomer.filled_from(old) if roster else old.filled_from(newcomer)
            people.append(replace(merged, student=old.student, generated=old.generated))
        else:
            people.append(replace(newcomer, student=_free_id(newcomer.student, taken)))
            taken.add(people[-1].student.casefold())
    save_people(course, people)
    return people


def save_people(course: Course, people: Sequence[Person]) -> None:
    """Store these descriptions in place of the course's, and forget whom the gradebook lacks."""
    known = enrolled(course)
    if not people or any(person != known.get(person.student) for person in people):
        _save_names(course, people)
        _save_ids(course, (known | {person.student: person for person in people}).values())


def safe_id(text: str) -> str:
    """The nearest id that is safe as a folder's name on any system, and for nbgrader.

    >>> [safe_id(text) for text in ["José.García", "../up", "=1+1", "nul", ""]]
    ['José.García', '_._up', '_1_1', 'nul_', '_']
    """
    return portable_name(_UNSAFE.sub("_", unicodedata.normalize("NFC", text).strip()[:LONGEST_ID]))


def _free_id(wanted: str, taken: Collection[str]) -> str:
    """An id that differs from all those taken by more than case, which macOS would ignore."""
    safe = safe_id(wanted)
    candidates = (safe if number == 1 else f"{safe}-{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate.casefold() not in taken)


def _save_names(course: Course, people: Iterable[Person]) -> None:
    rows = (
        (p.student, p.first_name or None, p.last_name or None, p.ids.get("email"), p.ids.get("lms"))
        for p in people
    )
    database.save_students(course, rows)


def _save_ids(course: Course, people: Iterable[Person]) -> None:
    students = {
        person.student: {
            "ids": person.ids,
            "keys": sorted(person.keys),
            "generated": person.generated,
            "former": sorted(person.former),
            "is_group": person.is_group,
        }
        for person in people
    }
    write_stored(course.root / IDS_FILE, {"students": students})
