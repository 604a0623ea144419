"""Moodle: `{name}_{participant id}_assignsubmission_file`, and the offline grading worksheet.

A participant id belongs to one assignment, so across assignments a student is known by name,
or by the email address in the worksheet. A group's work has the group's name and id instead,
and only the worksheet's Group column says who is in it.
"""

import re
from collections.abc import Iterator, Sequence
from statistics import mode

from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person, split_name, squash
from polytutor_autograder.importing.class_list import ClassList, MarkColumn, Row, Table, is_number
from polytutor_autograder.importing.lms import File, HandIn, System, id_from_name

# After the plug-in's name comes a folder (`/` or `_/`) or, in the flat layout, `_` and the file.
_PATH = re.compile(
    r"(?:^|/)(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<file>.+)"
)
_IDENTIFIER = re.compile(r"(?P<word>\D{3,})(?P<participant>\d+)")
# "Last modified (submission)" and, after it, "Last modified (grade)", in any language.
_LAST_MODIFIED = re.compile(r"\(\D+\)$")
_EXTENSION = re.compile(r"Extension granted until:\s*(.+?)\s*(?: - |$)")
_FEWEST_COLUMNS = 6


def hand_ins(files: Sequence[File], assignment: str) -> Iterator[HandIn]:
    for file in files:
        if found := _PATH.search(str(file.path)):
            name = found["name"].replace("_", " ")
            number = found["number"] or ""  # the default group has none
            prefix = "_".join(filter(None, [name, number, "assignsubmission_file_"]))
            attempt = Attempt(label=name, feedback_prefix=prefix)
            yield HandIn(_person(name, number, {}), [file.named(found["file"])], attempt)


def _person(name: str, number: str, ids: dict[str, str], group: str = "") -> Person:
    first, last = split_name("" if name == "Participant" else name)  # as under anonymous marking
    # With no name to check it by, a member's number could pass for a group's.
    keys = frozenset({f"Moodle {number}"} if last or not group else ())
    return Person(id_from_name(name, number), first, last, ids, keys, generated=True, group=group)


def class_list(table: Table) -> ClassList | None:
    """The worksheet, whose headings are in the teacher's language but always in one order."""
    english = table.column("Identifier")
    identifier = english or next(at for at, heading in enumerate(table.headings) if heading)
    modified = [at for at, heading in enumerate(table.headings) if _LAST_MODIFIED.search(heading)]
    if english is None and (not modified or len(table.headings) < _FEWEST_COLUMNS):
        return None
    matches = {row: _IDENTIFIER.fullmatch(table.cell(row, identifier)) for row in table.body}
    numbers = {row: found["participant"] for row, found in matches.items() if found}
    words = {squash(found["word"]) for found in matches.values() if found}
    if len(words) != 1:
        return None
    columns = [[table.cell(row, at) for row in numbers] for at in range(len(table.headings))]
    maximum = table.column("Maximum grade") or _maximum_column(columns)
    # After the maximum comes "Grade can be changed", which is a word in every row.
    after_maximum = columns[maximum + 1 : max(modified, default=0)] if maximum else []
    is_translated = any(all(cell[:1].isalpha() for cell in cells) for cells in after_maximum)
    if words != {"participant"} and not is_translated:
        return None

    time = table.column("Last modified (submission)") or next(iter(modified[-2:-1]), None)
    email = next((at for at, cells in enumerate(columns) if all("@" in c for c in cells)), None)
    name = table.column("Full name")
    if name is None and email is not None:  # anonymous marking has neither
        name = identifier + 1
    rows = []
    for row, number in numbers.items():
        ids = table.ids(row, email=email, login="Username", number="ID number")
        person = _person(table.cell(row, name), number, ids, table.group(row))
        status = table.cell(row, "Status")
        extension = _EXTENSION.search(status)
        due = extension[1] if extension else table.cell(row, "Due date")
        handed_in = table.cell(row, time).strip("-")
        rows.append(Row(row, person, handed_in, due, is_draft=status.startswith("Draft")))

    grade, marks = table.column("Grade"), []
    if maximum:
        points = mode([*filter(None, columns[maximum])] or [""])
        marks = [MarkColumn(grade or maximum - 1, None, points)]
    elif grade is not None and table.column("Scale") is None:  # a scale takes words
        marks = [MarkColumn(grade, None)]
    return ClassList(table, rows, marks, one_assignment=True)


def _maximum_column(columns: Sequence[Sequence[str]]) -> int | None:
    """The last column with one number all the way down, beside a column of marks or blanks."""
    for at in reversed(range(1, len(columns))):
        is_constant = len(set(columns[at])) == 1 and is_number(columns[at][0])
        if is_constant and all(is_number(cell) or not cell for cell in columns[at - 1]):
            return at
    return None


SYSTEM = System(
    "Moodle",
    10,
    hand_ins,
    class_list,
    headings=["Status", "Grade", "Maximum grade"],
    time_advice="The times are in the grading worksheet: add --roster WORKSHEET --zone ZONE.",
)
