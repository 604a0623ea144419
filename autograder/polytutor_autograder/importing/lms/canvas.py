"""Canvas: files named `{name}[_LATE]_{user id}_{attachment id}_{file}`, and the gradebook CSV.

A group's work has the group's name and one member's id. The others are in the group set's own
CSV, which reads as a plain class list.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import log
from statistics import median, mode

from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person, split_name, squash
from polytutor_autograder.importing.class_list import ClassList, Row, Table
from polytutor_autograder.importing.lms import File, HandIn, System, is_notebook

_NAMED = re.compile(r"_(?=(?P<user>[1-9]\d{0,18})_(?P<attachment>[1-9]\d{0,18})_(?P<file>.+))")
_TYPED = re.compile(r"_(?P<user>[1-9]\d*)_(?P<attachment>)(?P<file>(text|link)\.html)$")
_ANONYMOUS = re.compile(
    r"(?:^|(?<=^LATE)_)(?P<user>anon_[A-Za-z0-9]+)_(?:(?P<attachment>\d{1,19})_)?(?P<file>.+)"
)
_LATE = re.compile(r"(^|_)(LATE|late)$")
_REPEAT = re.compile(r"-\d+(?=\.[^.]+$)")
_MARK_COLUMN = re.compile(r"(?P<title>.*\S)\s*\(\d+\)")  # with the assignment's number
_FULL_MARKS = re.compile(r"\((\d?[05]|100)\)")  # what a round number there is in one's own sheet


def hand_ins(files: Sequence[File], assignment: str) -> list[HandIn]:
    readings = {file: found for file in files if (found := _readings(file))}
    # Canvas puts all files side by side; names like these in separate folders are a coincidence.
    folder = mode(file.path.parent for file in readings) if readings else None
    by_user = defaultdict(list)
    for upload in _likeliest([readings[file] for file in readings if file.path.parent == folder]):
        by_user[upload.key].append(upload)
    if any(len({upload.attempt.label for upload in own}) > 1 for own in by_user.values()):
        return []  # the number is something else, such as the year in ana_2026_10_hw1.ipynb
    return [attempt for own in by_user.values() for attempt in _attempts(own)]


def _readings(file: File) -> list[HandIn]:
    """Each way to read the name, since a number may end the student's name or start the file's."""
    text, readings = file.path.name, []
    matches = [*_ANONYMOUS.finditer(text)] or [*_NAMED.finditer(text)] or [*_TYPED.finditer(text)]
    for found in matches:
        name, late = _LATE.subn("", text[: found.start()])
        attempt = Attempt(
            label=name,
            sequence=int(found["attachment"]) if found["attachment"] else None,
            late=bool(late),
            feedback_prefix=text.removesuffix(found["file"]),
            feedback_name=found["file"],
        )
        person = _person({"lms": found["user"]}, "", name)
        readings.append(HandIn(person, [file.named(found["file"])], attempt))
    return readings


def _likeliest(readings: Sequence[Sequence[HandIn]]) -> list[HandIn]:
    """One reading of each name. Attachments are numbered in order, so a class's lie close."""
    sure = [number for only, *more in readings if not more and (number := only.attempt.sequence)]
    usual = median(sure) if sure else None

    def doubt(upload: HandIn) -> tuple[bool, float]:
        if usual and upload.attempt.sequence:
            return not upload.attempt.late, abs(log(upload.attempt.sequence / usual))
        return not upload.attempt.late, len(upload.person.student) < 3

    return [min(found, key=doubt) for found in readings]


def _attempts(uploads: Sequence[HandIn]) -> list[HandIn]:
    """A student's files, split where a notebook repeats an earlier one, as hw1-1 repeats hw1."""
    attempts: list[HandIn] = []
    seen: set[str] = set()
    for upload in sorted(uploads, key=lambda upload: upload.attempt.sequence or 0):
        name = upload.files[0].name
        spellings = {name, _REPEAT.sub("", name)}
        if attempts and not (is_notebook(name) and seen & spellings):
            earlier = attempts.pop()
            upload = upload.after(earlier)
            # Feedback is shown under the name of the upload that it answers: a notebook is best.
            if earlier.attempt.feedback_name.endswith(".ipynb") and not name.endswith(".ipynb"):
                when = upload.attempt
                attempt = replace(earlier.attempt, sequence=when.sequence, late=when.late)
                upload = replace(upload, attempt=attempt)
        attempts.append(upload)
        seen |= spellings
    return attempts


def _person(ids: dict[str, str], first_name: str, last_name: str) -> Person:
    keys = frozenset({f"Canvas {ids['lms']}"})
    return Person(ids["lms"], first_name, last_name, ids, keys, generated=True)


def class_list(table: Table) -> ClassList | None:
    """The gradebook export, with rows for points possible and posting policies at the top."""
    name, columns = table.column("Student", "LastName"), table.mark_columns(_MARK_COLUMN)
    has_sis_ids = table.column("SIS Login ID", "SIS User ID") is not None
    numbered = any(not _FULL_MARKS.search(table.headings[column.index]) for column in columns)
    if table.column("ID") is None or name is None or not (has_sis_ids or numbered):
        return None
    rows, layout = [], []
    for row in table.body:
        written = table.cell(row, name)
        ids = table.ids(row, lms="ID", login="SIS Login ID", number="SIS User ID")
        if squash(written) == "pointspossible":
            columns = [replace(one, points=table.cell(row, one.index)) for one in columns]
            layout.append(row)
        elif not (written or ids) or _is_test_student(written, ids.get("login", "")):
            layout.append(row)
        elif ids.get("lms", "").isdecimal():
            in_two = table.column("FirstName") is not None
            names = (table.cell(row, "FirstName"), written) if in_two else split_name(written)
            rows.append(Row(row, _person(ids, *names)))
    return ClassList(table, rows, columns, layout)


def _is_test_student(name: str, login: str) -> bool:
    """Whether this is the account behind Student View, whose login is a long random number."""
    return squash(name) == "studenttest" and bool(re.fullmatch(r"([0-9a-f]{40})?", login))


SYSTEM = System("Canvas", 30, hand_ins, class_list, headings=["SIS User ID", "SIS Login ID"])
