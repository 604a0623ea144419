"""Adding a class list to the course, with the groups that it names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.ledger import Ledger, filed_keys
from polytutor_autograder.course.people import Person, match, namesakes, share_an_id, squash
from polytutor_autograder.gradebook.roster import enrol, known_people, save_people
from polytutor_autograder.gradebook.students import merge
from polytutor_autograder.importing.lms import read_listing
from polytutor_autograder.importing.lms.base import Listing, Row

Groups = Mapping[str, list[str]]
"""The ids of each group's members, by its name."""


@dataclass(frozen=True)
class Enrolled:
    """What adding a class list did."""

    listed: list[Person]
    new: int
    unlisted: list[Person]  # in the course already, and kept
    namesakes: list[tuple[Person, Person]]  # one listed and one not, who may be the same
    joined: list[str]


def read_roster(path: Path) -> Listing:
    """The sheet with each student once; one id for two people is an error."""
    listing = read_listing(path)
    table = listing.table
    rows: dict[str, Row] = {}
    for row in listing.rows:
        person = row.person
        first = rows.setdefault(person.student.casefold(), row)
        if first is row:
            continue
        where = f"{table.where(row.index)} and line {table.sheet.lines[first.index]}"
        if not person.ids and not person.keys:
            raise InputError(
                f"{where} both have {person.student}. Add a column 'id' to tell them apart."
            )
        if squash(first.person.name) != squash(person.name):
            raise InputError(
                f"{where} give the id {person.student} to both {person.name or 'no name'} and "
                f"{first.person.name or 'no name'}. Correct one of them."
            )
    return replace(listing, rows=list(rows.values()))


def add_roster(course: Course, listing: Listing) -> Enrolled:
    """Enrol a class list. Groups change between assignments, so only `import` takes those."""
    people = [row.person for row in listing.rows]
    joined = join_split_students(course, people)
    before = known_people(course)
    listed = enrol(course, people, roster=True)
    students = {person.student for person in listed}
    unlisted = [p for s, p in sorted(known_people(course).items()) if s not in students]
    unlisted = [person for person in unlisted if not person.is_group]
    new = len(students - before.keys())
    return Enrolled(listed, new, unlisted, namesakes(listed, unlisted), joined)


def join_split_students(course: Course, listed: Sequence[Person]) -> list[str]:
    """Merge whom one row proves the same: work came under a new id before any list showed it."""
    known = known_people(course)
    first = match(listed, known.values())
    matched = {person.student for person in first.values()}
    second = match(listed, [person for person in known.values() if person.student not in matched])
    remarks = []
    for at in sorted(first.keys() & second.keys()):
        new, old = first[at], second[at]
        only_downloaded = new.ids.keys() <= {"lms"} and not (new.is_group or old.is_group)
        if only_downloaded and share_an_id(listed[at], new) and share_an_id(listed[at], old):
            clashes = merge(course, old.student, new.student)
            remarks.append(" ".join([f"{new.student} is {old.label}.", *clashes]))
    return remarks


def groups_of(people: Iterable[Person]) -> Groups:
    """The groups that these people are in."""
    groups = defaultdict(list)
    for person in people:
        if person.group:
            groups[person.group].append(person.student)
    return groups


def trusted_keys(listing: Listing, ledger: Ledger) -> dict[str, str]:
    """The ledger's keys that mean the same in this sheet: a group's number is no student's."""
    by_groups = listing.one_assignment and any(row.person.group for row in listing.rows)
    return {} if by_groups else filed_keys(ledger)


def is_for_other_work(listing: Listing, keys: Iterable[str]) -> bool:
    """Whether the sheet is for one assignment of the system behind these keys, and has none."""
    system = listing.rows[0].key.partition(" ")[0]
    theirs = {key for key in keys if key.partition(" ")[0] == system}
    listed = {row.key for row in listing.rows}
    return listing.one_assignment and bool(theirs) and theirs.isdisjoint(listed)


def groups_named(labels: Mapping[str, str], groups: Groups) -> dict[str, str]:
    """Of the ids that work is filed under, those whose label names a group, and which group."""
    spelled = defaultdict(list)
    for name in groups:
        spelled[squash(name)].append(name)
    students = {student for members in groups.values() for student in members}
    found = {}
    for holder, label in labels.items():
        if not label or (holder in students and label == holder):
            continue  # student 1's own folder is not group 1's
        names = spelled[squash(label)]
        if holder in students:
            names = [name for name in names if holder in groups[name]]
        if len(names) > 1:
            names = [name for name in names if _in_a_file_name(name) == label] or names
        if len(names) > 1:
            raise InputError(
                f"The work of {label!r} could be that of the group {names[0]!r} or {names[1]!r}. "
                "Give them names that differ in a letter or a digit, and download again."
            )
        if names:
            found[holder] = names[0]
    return found


def _in_a_file_name(group: str) -> str:
    """A group's name as Moodle's download writes it."""
    return re.sub(r"""[&<>"`|':\\/]""", "", group.replace("_", " "))


def name_members(course: Course, ledger: Ledger, groups: Groups) -> None:
    """Put each group's members in the ledger."""
    labels = {holder: attempts[-1].label for holder, attempts in ledger.items()}
    found = groups_named(labels, groups)
    for holder, name in found.items():
        *earlier, latest = ledger[holder]
        ledger[holder] = [*earlier, replace(latest, label=name, members=sorted(groups[name]))]
    known = known_people(course)
    holders = (known[holder] for holder, name in found.items() if holder not in groups[name])
    if stand_ins := [replace(holder, is_group=True) for holder in holders if not holder.ids]:
        save_people(course, stand_ins)
