"""The course's students: names in nbgrader's gradebook, and their other ids in a file beside it."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import count

from polytutor_autograder.course import FORMAT, Course, check_format
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.course.people import Person, match
from polytutor_autograder.gradebook.database import connect

IDS_FILE = "student_ids.json"
LONGEST_ID = 60

# What file systems forbid, what nbgrader takes for a pattern or a separator, and a first
# character that would hide a folder or start an option or a formula.
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*\[\]+#%]|^[-.=@ ]|[. ]$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


def known_people(course: Course) -> dict[str, Person]:
    """Everyone on the roster or with work in submitted/, by student id."""
    submitters = {student for name in course.assigned for student in course.submitters(name)}
    return {student: Person(student) for student in sorted(submitters)} | enrolled(course)


def enrolled(course: Course) -> dict[str, Person]:
    """Everyone in the gradebook, by student id."""
    path = course.root / IDS_FILE
    extras = {}
    if path.exists():
        data = json.loads(path.read_text(encoding="utf-8"))
        check_format(data.get("format"), path)
        extras = data["students"]
    people = {}
    with connect(course) as db:
        rows = [*db.execute("SELECT id, first_name, last_name, email, lms_user_id FROM student")]
    for student, first, last, email, lms in rows:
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
            extra.get("group", ""),
            extra.get("is_group", False),
        )
    return people


def enrol(
    course: Course, newcomers: Sequence[Person], *, roster: bool, barred: Collection[str] = ()
) -> list[Person]:
    """Find each newcomer among the known students, or add them, and return who they are.

    A roster's names replace those already known, and a download's only fill gaps. No newcomer
    is taken for one of the `barred` students.
    """
    known = known_people(course)
    matches = match(
        newcomers, [person for person in known.values() if person.student not in barred]
    )
    taken = {student.casefold() for student in known}
    people = []
    for position, newcomer in enumerate(newcomers):
        if old := matches.get(position):
            merged = newcomer.filled_from(old) if roster else old.filled_from(newcomer)
            people.append(replace(merged, student=old.student, generated=old.generated))
        else:
            people.append(replace(newcomer, student=_free_id(newcomer.student, taken)))
            taken.add(people[-1].student.casefold())
    if any(person != known.get(person.student) for person in people):
        _save_names(course, people)
        _save_ids(course, (known | {person.student: person for person in people}).values())
    return people


def safe_id(text: str) -> str:
    """The nearest id that is safe as a folder's name on any system, and for nbgrader.

    >>> [safe_id(text) for text in ["José.García", "../up", "=1+1", "nul", ""]]
    ['José.García', '_._up', '_1_1', 'nul_', '_']
    """
    safe = _UNSAFE.sub("_", unicodedata.normalize("NFC", text).strip()[:LONGEST_ID]) or "_"
    return _WINDOWS_DEVICE.sub(r"\1_", safe, count=1) if _WINDOWS_DEVICE.match(safe) else safe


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
    with connect(course) as db, db:
        db.execute("BEGIN IMMEDIATE")
        db.executemany(
            "INSERT INTO student (id, first_name, last_name, email, lms_user_id)"
            " VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE"
            " SET first_name = excluded.first_name, last_name = excluded.last_name,"
            " email = excluded.email, lms_user_id = excluded.lms_user_id",
            rows,
        )


def _save_ids(course: Course, people: Iterable[Person]) -> None:
    students = {
        person.student: {
            "ids": person.ids,
            "keys": sorted(person.keys),
            "generated": person.generated,
            "former": sorted(person.former),
            "group": person.group,
            "is_group": person.is_group,
        }
        for person in people
    }
    text = json.dumps({"format": FORMAT, "students": students}, ensure_ascii=False, indent=1)
    replace_file(course.root / IDS_FILE, text.encode())
