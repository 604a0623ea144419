"""Canvas: files named `{name}[_LATE]_{user id}_{attachment id}_{file}`, and the gradebook CSV.

A group's work has the group's name and one member's id. The others are in the group set's own
CSV, which reads as a plain class list.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from statistics import median

from polytutor_autograder.course.people import Person, split_name, squash
from polytutor_autograder.importing.download import Entry
from polytutor_autograder.importing.lms.base import (
    File,
    HandIn,
    Listing,
    MarkColumn,
    Row,
    System,
    given,
)
from polytutor_autograder.importing.table import Table

_NAMED = re.compile(r"_(?=(?P<user>[1-9]\d{0,18})_(?P<attachment>[1-9]\d{0,18})_(?P<file>.+))")
_TYPED = re.compile(r"_(?P<user>[1-9]\d*)_(?P<attachment>)(?P<file>(text|link)\.html)$")
_ANONYMOUS = re.compile(
    r"(?:^|(?<=^LATE)_)(?P<user>anon_[A-Za-z0-9]+)_(?:(?P<attachment>\d{1,19})_)?(?P<file>.+)"
)
_LATE = re.compile(r"(^|_)(LATE|late)$")
_REPEAT = re.compile(r"-\d+(?=\.[^.]+$)")
_ASSIGNMENT = re.compile(r"(.*\S)\s*\(\d+\)")


@dataclass(frozen=True)
class _Upload:
    """One way to read a file's name."""

    name: str
    late: bool
    user: str
    attachment: int | None
    file: File


def hand_ins(entries: Sequence[Entry], assignment: str) -> list[HandIn]:
    readings = [found for entry in entries if (found := _readings(entry))]
    # Canvas puts all files side by side; names like these in separate folders are a coincidence.
    folders = Counter(found[0].file.entry.path.parent for found in readings)
    flat = max(folders, key=folders.__getitem__, default=None)
    by_user = defaultdict(list)
    for upload in _likeliest([one for one in readings if one[0].file.entry.path.parent == flat]):
        by_user[upload.user].append(upload)
    if any(len({upload.name for upload in uploads}) > 1 for uploads in by_user.values()):
        return []  # the number is something else, such as the year in ana_2026_10_hw1.ipynb
    return [_hand_in(attempt) for uploads in by_user.values() for attempt in _attempts(uploads)]


def _readings(entry: Entry) -> list[_Upload]:
    text = entry.path.name
    matches = [*_ANONYMOUS.finditer(text)] or [*_NAMED.finditer(text)] or [*_TYPED.finditer(text)]
    return [
        _Upload(
            name=_LATE.sub("", text[: found.start()]),
            late=bool(_LATE.search(text[: found.start()])),
            user=found["user"],
            attachment=int(found["attachment"]) if found["attachment"] else None,
            file=File(found["file"], entry),
        )
        for found in matches
    ]


def _likeliest(readings: Sequence[Sequence[_Upload]]) -> list[_Upload]:
    """One reading of each name, where a number ends the student's name or starts the file's.

    Canvas numbers its attachments in order, so those of one assignment lie close together.
    """
    sure = [only.attachment for only, *others in readings if only.attachment and not others]
    usual = median(sure) if sure else None

    def doubt(upload: _Upload) -> tuple[bool, float]:
        if usual is None or not upload.attachment:
            return not upload.late, len(upload.user) < 3
        return not upload.late, abs(log(upload.attachment / usual))

    return [min(found, key=doubt) for found in readings]


def _attempts(uploads: Sequence[_Upload]) -> list[list[_Upload]]:
    """A student's files, split where one repeats an earlier one, as hw1-1 repeats hw1."""
    attempts: list[list[_Upload]] = []
    seen: set[str] = set()
    for upload in sorted(uploads, key=lambda upload: upload.attachment or 0):
        original = _REPEAT.sub("", upload.file.name)
        repeats = upload.file.entry.is_notebook and bool(seen & {original, upload.file.name})
        if not attempts or repeats:
            attempts.append([])
        attempts[-1].append(upload)
        seen |= {original, upload.file.name}
    return attempts


def _hand_in(uploads: Sequence[_Upload]) -> HandIn:
    last = uploads[-1]
    key = f"Canvas {last.user}"
    # Canvas shows feedback under the name of the upload that it answers, so a notebook is best.
    answered = max(reversed(uploads), key=lambda upload: upload.file.name.endswith(".ipynb")).file
    return HandIn(
        key=key,
        person=Person(last.user, "", last.name, {"lms": last.user}, frozenset({key}), True),
        files=[upload.file for upload in uploads],
        label=last.name,
        sequence=last.attachment,
        late=last.late,
        feedback_prefix=answered.entry.path.name.removesuffix(answered.name),
        feedback_name=answered.name,
    )


def listing(table: Table) -> Listing | None:
    user, name = table.column("ID"), table.column("Student", "LastName")
    columns = {
        index: found[1]
        for index, heading in enumerate(table.headings)
        if (found := _ASSIGNMENT.fullmatch(heading))
    }
    login, number = table.column("SIS Login ID"), table.column("SIS User ID")
    if user is None or name is None or (login is None and number is None and not columns):
        return None
    first_name = table.column("FirstName")
    rows, skipped, points = [], [], None
    for index in table.body:
        user_id, written = table.id_cell(index, user), table.cell(index, name)
        if squash(written) == "pointspossible":
            points = index
        elif not user_id.isdecimal():
            skipped += [index] if written else []  # the row of posting policies has no name
        elif not _is_test_student(written, table.cell(index, login)):
            names = split_name(written)
            if first_name is not None:
                names = table.cell(index, first_name), written
            ids = given(
                lms=user_id, login=table.id_cell(index, login), number=table.id_cell(index, number)
            )
            key = f"Canvas {user_id}"
            rows.append(Row(index, Person(user_id, *names, ids, frozenset({key}), True), key))
    marks = [
        MarkColumn(index, title, "" if points is None else table.cell(points, index))
        for index, title in columns.items()
    ]
    return Listing(table, rows, marks, skipped) if rows else None


def _is_test_student(name: str, login: str) -> bool:
    """Whether this is the account behind Student View, whose login is a long random number."""
    return squash(name) == "studenttest" and bool(re.fullmatch(r"([0-9a-f]{40})?", login))


SYSTEM = System("Canvas", 30, hand_ins, listing, headings=["SIS User ID", "SIS Login ID"])
