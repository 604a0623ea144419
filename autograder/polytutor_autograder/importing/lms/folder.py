"""No system at all: a folder or a file for each student, and the instructor's own spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from polytutor_autograder.course.ledger import read_timestamp
from polytutor_autograder.course.people import Person, split_name
from polytutor_autograder.course.submission import TIMESTAMP
from polytutor_autograder.importing.download import Entry, may_be_work
from polytutor_autograder.importing.lms.base import (
    Column,
    File,
    HandIn,
    Listing,
    Row,
    System,
    given,
)
from polytutor_autograder.importing.table import Table, squash

# What a student may hand in instead of a notebook; any other loose file is the instructor's.
_WORK = re.compile(
    r"(\.ipynb)?\.(ipynb|zip|pdf|html|docx?|py)$|\.ipynb\.(json|txt)$", re.IGNORECASE
)
_HEADINGS = {
    "id": ["id", "student id", "user id", "identifier", "uid"],
    "login": [
        *["username", "user", "login", "login id", "login name", "net id", "sis login id"],
        *["benutzername", "anmeldename", "identifiant", "usuario"],
    ],
    "number": [
        *["student number", "student no", "id number", "number", "sid", "sis user id"],
        *["org defined id", "matriculation number", "matrikelnummer", "numéro étudiant"],
    ],
    "email": ["email", "email address", "student email", "mail", "e-mail-adresse", "courriel"],
    "lms": ["lms user id"],
    "first": ["first name", "first", "given name", "forename", "vorname", "prénom", "nombre"],
    "last": ["last name", "last", "surname", "family name", "nachname", "nom", "apellidos"],
    "name": ["name", "full name", "student name", "student"],
}


def hand_ins(entries: Sequence[Entry], assignment: str) -> list[HandIn]:
    paths = _unwrapped({entry: entry.path for entry in entries}, assignment)
    # nbgrader's own submitted/ folder holds the other assignments too.
    other_work = {
        path.parent
        for path in paths.values()
        if len(path.parts) == 3 and path.name == TIMESTAMP and path.parts[1] != assignment
    }
    files = defaultdict(list)
    for entry, path in paths.items():
        if len(path.parts) > 1 and other_work.isdisjoint(path.parents):
            files[path.parts[0]].append(entry)
    loose = {e: _owner(path.name, assignment) for e, path in paths.items() if len(path.parts) == 1}
    a_file_each = not files or any(entry.is_notebook and owner for entry, owner in loose.items())
    for entry, owner in loose.items():
        if owner and (a_file_each or owner in files or may_be_work(entry.path.name)):
            files[owner].append(entry)
    return [_hand_in(owner, found) for owner, found in files.items()]


def _unwrapped(paths: dict[Entry, PurePosixPath], assignment: str) -> dict[Entry, PurePosixPath]:
    """The paths from the folder that holds the class; a stray file above it is left out."""
    while True:
        work = {
            e: path.parts
            for e, path in paths.items()
            if len(path.parts) > 1 or may_be_work(path.name)
        }
        if not _is_wrapper(list(work.values()), assignment):
            return paths
        paths = {entry: PurePosixPath(*parts[1:]) for entry, parts in work.items()}


def _is_wrapper(paths: Sequence[tuple[str, ...]], assignment: str) -> bool:
    """Whether all these paths are in one folder that holds the class, not one student's work."""
    if len({parts[0] for parts in paths}) != 1 or any(len(parts) == 1 for parts in paths):
        return False
    notebooks = [parts[1:] for parts in paths if may_be_work(parts[-1])]
    folders = {parts[0] for parts in notebooks if len(parts) > 1}
    owners = {_owner(parts[0], assignment) for parts in notebooks if len(parts) == 1}
    return (
        paths[0][0] == assignment
        or len(folders) > 1
        or (not owners and bool(folders - {assignment}))
        or (len(owners) > 1 and "" not in owners)
    )


def _owner(file_name: str, assignment: str) -> str:
    """The student that a loose file is named after, or nothing.

    >>> [_owner(name, "hw1") for name in ["ana.pdf", "HW1 - ana (1).ipynb", "hw1-1.ipynb", "a.csv"]]
    ['ana', 'ana', '', '']
    """
    if not _WORK.search(file_name):
        return ""
    stem = re.sub(r"\s*\(\d+\)$", "", _WORK.sub("", file_name))
    name = re.escape(assignment)
    pattern = rf"^{name}(-\d$|[-_. ]+|$)|[-_. ]+{name}(-\d)?$"
    return re.sub(pattern, "", stem, flags=re.IGNORECASE).strip()


def _hand_in(owner: str, entries: Sequence[Entry]) -> HandIn:
    stamps = [entry for entry in entries if entry.path.name == TIMESTAMP][:1]
    key = f"folder {owner}"
    return HandIn(
        key=key,
        person=Person(owner, keys=frozenset({key})),
        files=[File(entry.path.name, entry) for entry in entries if entry not in stamps],
        time=read_timestamp(stamps[0].file, stamps[0].path) if stamps else None,
        paperwork=stamps,
    )


def listing(table: Table) -> Listing | None:
    at = {kind: table.column(*headings) for kind, headings in _HEADINGS.items()}
    if all(column is None for column in at.values()):
        return None
    if _is_caption(table, sum(column is not None for column in at.values())):
        return None
    kinds = [kind for kind in ("id", "login", "number", "email", "lms") if at[kind] is not None]
    if table.column("id") is None:  # beside "Student ID", the login is what JupyterHub files under
        kinds.sort(key=lambda kind: kind != "login")
    rows, skipped = [], []
    for index in table.body:
        ids = given(**{kind: table.id_cell(index, at[kind]) for kind in kinds})
        first, last, name = (table.cell(index, at[part]) for part in ("first", "last", "name"))
        if not last:
            first, last = (first, name) if first and first not in name else split_name(name)
        student = next(iter(ids.values()), "") if kinds else name or f"{first} {last}".strip()
        if not kinds and at["name"] == table.column("student") and not first and last == name:
            last = ""  # one word under "Student" may be an id, as in our own export
        filled = sum(bool(cell.strip()) for cell in table.sheet.rows[index])
        is_remark = bool(kinds) and filled == 1 and " " in student
        if squash(student) and not is_remark:
            rows.append(Row(index, Person(student, first, last, ids)))
        else:
            skipped.append(index)
    columns = [
        Column(index, heading)
        for index, heading in enumerate(table.headings)
        if heading and index not in at.values()
    ]
    return Listing(table, rows, columns, skipped) if rows else None


def _is_caption(table: Table, known: int) -> bool:
    """Whether the row only labels a value, as in "Name: Statistics 101" above the real header."""
    return known == 1 and any(heading.endswith(":") for heading in table.headings)


SYSTEM = System(
    "Plain folder",
    100,
    hand_ins,
    listing,
    time_advice=f"A {TIMESTAMP} in a student's folder gives their time.",
)
