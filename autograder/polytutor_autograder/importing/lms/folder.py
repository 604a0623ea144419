"""No system at all: a folder or a file for each student, and the instructor's own spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from polytutor_autograder.course.dates import read_timestamp
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person, split_name, squash
from polytutor_autograder.course.submission import TIMESTAMP
from polytutor_autograder.importing.class_list import POINTS_ROW, ClassList, MarkColumn, Row, Table
from polytutor_autograder.importing.lms import File, HandIn, System, is_notebook, may_be_work

Parts = tuple[str, ...]  # of a path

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
    "lms": ["lms user id", "canvas user id"],
    "first": ["first name", "first", "given name", "forename", "vorname", "prénom", "nombre"],
    "last": ["last name", "last", "surname", "family name", "nachname", "nom", "apellidos"],
    "name": ["name", "full name", "student name", "student"],
}
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_POINTS_IN_HEADING = re.compile(
    rf"""(?: \bout\s+of | \bmax(?:imum)?\.?(?:\s*(?:points|marks|score))? ) [\s:=]* {_NUMBER}
    | (?: (?<!\d) | (?<=[^\W\d]\d) ) / \s* {_NUMBER}      # hw1/20, but not the date 10/14
    | {_NUMBER} \s* (?:points?|pts?|marks?|punkte)\b
    | [(\[] \s* (1?\d?\d(?:[.,]\d+)? \s* %?) \s* [)\]]   # (20), but not a year or an id
    | (% | \bpercent(?:age)?\b)""",
    re.IGNORECASE | re.VERBOSE,
)


def hand_ins(files: Sequence[File], assignment: str) -> Iterator[HandIn]:
    paths = _unwrapped({file: file.path.parts for file in files}, assignment)
    # nbgrader's own submitted/ folder holds the other assignments too.
    other_work = {p[:2] for p in paths.values() if p[2:] == (TIMESTAMP,) and p[1] != assignment}
    owned = defaultdict(list)
    for file, parts in paths.items():
        if len(parts) > 1 and parts[:2] not in other_work:
            owned[parts[0]].append(file)
    loose = {file: _owner(file.path.name, assignment) for file in paths if len(paths[file]) == 1}
    a_file_each = not owned or any(is_notebook(file.path.name) and loose[file] for file in loose)
    for file, owner in loose.items():
        if owner and (a_file_each or owner in owned or may_be_work(file.path.name)):
            owned[owner].append(file)
    for owner, own in owned.items():
        stamp = next((file for file in own if file.path.name == TIMESTAMP), None)
        utc = str(read_timestamp(stamp.source, stamp.path).replace(tzinfo=None)) if stamp else None
        yield HandIn(
            Person(owner, keys=frozenset({f"folder {owner}"})),
            [file.named(str(file.path)) for file in own if file is not stamp],
            Attempt(label=owner, utc=utc),
        )


def _unwrapped(paths: dict[File, Parts], assignment: str) -> dict[File, Parts]:
    """The paths from the folder that holds the class; a stray file above it is left out."""
    while True:
        work = {file: parts for file, parts in paths.items() if parts[1:] or may_be_work(parts[0])}
        if not _is_wrapper(list(work.values()), assignment):
            return paths
        paths = {file: parts[1:] for file, parts in work.items()}


def _is_wrapper(paths: Sequence[Parts], assignment: str) -> bool:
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


def class_list(table: Table) -> ClassList | None:
    """Any sheet with a column that says who the students are."""
    at = {kind: table.column(*headings) for kind, headings in _HEADINGS.items()}
    naming = {column for column in at.values() if column is not None}
    if not naming:
        return None
    # A student's work is filed under the first of these ids that they have.
    kinds = [kind for kind in ("id", "login", "number", "email", "lms") if at[kind] is not None]
    if table.column("id") is None:  # beside "Student ID", the login is what JupyterHub files under
        kinds.sort(key=lambda kind: kind != "login")
    if table.column("canvas user id") is not None:  # a group set, whose "user_id" is the SIS's
        at["number"], kinds = at["id"], ["lms", "login", "number"]
    points = next((r for r in range(len(table.saved.rows)) if _is_points(table, r, naming)), None)
    rows = []
    for row in table.body:
        ids = table.ids(row, **{kind: at[kind] for kind in kinds})
        first, last, name = (table.cell(row, at[part]) for part in ("first", "last", "name"))
        if not last:
            first, last = (first, name) if first and first not in name else split_name(name)
        student = next(iter(ids.values()), "") if kinds else name or f"{first} {last}".strip()
        if not kinds and at["name"] == table.column("student") and not first and last == name:
            last = ""  # one word under "Student" may be an id, as in our own export
        if row != points:
            rows.append(Row(row, Person(student, first, last, ids, group=table.group(row))))
    columns = [
        _mark_column(index, heading, _points_possible(table, points, index, naming))
        for index, heading in enumerate(table.headings)
        if heading and index not in naming
    ]
    return ClassList(table, rows, columns, layout=[] if points is None else [points])


def _is_points(table: Table, row: int, naming: Collection[int]) -> bool:
    """Whether this is the row of points possible. "Max" may be a student, who has an id too."""
    filled = table.filled(row)
    label = squash(re.sub(rf"\b{_NUMBER}", "", filled[0])) if filled else ""
    is_max = label == "max" and not all(table.cell(row, column) for column in naming)
    return bool((is_max or POINTS_ROW.fullmatch(label)) and re.search(r"\d", "".join(filled)))


def _points_possible(table: Table, row: int | None, column: int, naming: Collection[int]) -> str:
    """That row's cell in this column, or its one number if that stands in no column of marks."""
    if row is None:
        return ""
    numbers = re.findall(_NUMBER, " ".join(table.filled(row)))
    beside_label = any(re.search(r"\d", table.cell(row, at)) for at in {0, *naming})
    return numbers[0] if beside_label and len(numbers) == 1 else table.cell(row, column)


def _mark_column(index: int, heading: str, points: str) -> MarkColumn:
    """A column whose points possible are in their own row, or else may be in its heading.

    >>> [_mark_column(0, text, "").points for text in ["hw2 (out of 100)", "hw2/20", "hw2 %"]]
    ['100', '20', '100']
    """
    found = _POINTS_IN_HEADING.search(heading)
    if not found:
        return MarkColumn(index, heading, points)
    title = heading[: found.start()].rstrip(" ([-:,") or heading
    stated = next(filter(None, found.groups()))
    # Any other percentage may be a weight. It is left as no number, so the instructor is asked.
    in_percent = stated == "100%" or not stated[0].isdigit()
    return MarkColumn(index, title, points or ("100" if in_percent else stated))


SYSTEM = System(
    "Plain folder",
    100,
    hand_ins,
    class_list,
    own_files=re.escape(TIMESTAMP),
    time_advice=f"A {TIMESTAMP} in a student's folder gives their time.",
    headings=[heading for headings in _HEADINGS.values() for heading in headings],
)
