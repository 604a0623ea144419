"""Moodle: `{name}_{participant id}_assignsubmission_file`, and the offline grading worksheet.

A participant id belongs to one assignment, so across assignments a student is known by name,
or by the email address in the worksheet. A group's work has the group's name and id instead,
and only the worksheet's Group column says who is in it.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from polytutor_autograder.course.people import Person, split_name, squash
from polytutor_autograder.importing.download import Entry
from polytutor_autograder.importing.lms.base import (
    GROUP_HEADINGS,
    File,
    HandIn,
    Listing,
    MarkColumn,
    Row,
    System,
    given,
    id_from_name,
    is_number,
)
from polytutor_autograder.importing.table import Table

# After the plug-in's name comes a folder (`/` or `_/`) or, in the flat layout, `_` and the file.
_PATH = re.compile(
    r"(?:^|/)(?P<name>[^/]*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<file>.+)"
)
_IDENTIFIER = re.compile(r"(?P<word>\D{3,})(?P<participant>\d+)")
# "Last modified (submission)" and, after it, "Last modified (grade)", in any language.
_LAST_MODIFIED = re.compile(r"\(\D+\)$")
_EXTENSION = re.compile(r"Extension granted until:\s*(.+?)\s*(?: - |$)")
_FEWEST_COLUMNS = 6


def hand_ins(entries: Sequence[Entry], assignment: str) -> list[HandIn]:
    files, names = defaultdict(list), {}
    for entry in entries:
        if found := _PATH.search(str(entry.path)):
            number = found["number"] or ""  # the default group has none
            files[number].append(File(found["file"], entry))
            names[number] = found["name"].replace("_", " ")
    return [
        HandIn(
            key=f"Moodle {number}",
            person=_person(name, number, {}),
            files=files[number],
            label=name,
            feedback_prefix="_".join(filter(None, [name, number, "assignsubmission_file_"])),
        )
        for number, name in names.items()
    ]


def _person(name: str, number: str, ids: dict[str, str]) -> Person:
    names = split_name("" if name == "Participant" else name)  # as under anonymous marking
    return Person(id_from_name(name, number), *names, ids, frozenset({f"Moodle {number}"}), True)


def listing(table: Table) -> Listing | None:
    """The worksheet, whose headings are in the teacher's language but always in one order."""
    english = table.column("Identifier")
    identifier = english or next(at for at, heading in enumerate(table.headings) if heading)
    changed = [at for at, heading in enumerate(table.headings) if _LAST_MODIFIED.search(heading)]
    if english is None and (not changed or len(table.headings) < _FEWEST_COLUMNS):
        return None
    found = {index: _IDENTIFIER.fullmatch(table.cell(index, identifier)) for index in table.body}
    participants = {index: match["participant"] for index, match in found.items() if match}
    words = {squash(match["word"]) for match in found.values() if match}
    if len(words) != 1:
        return None
    columns = [
        [table.cell(index, column) for index in participants]
        for column in range(len(table.headings))
    ]
    maximum = _maximum_column(table, columns)
    # After the maximum comes "Grade can be changed", which is a word in every row.
    translated = maximum is not None and any(
        all(cell[:1].isalpha() for cell in cells)
        for cells in columns[maximum + 1 : max(changed, default=0)]
    )
    if words != {"participant"} and not translated:
        return None
    time = table.column("Last modified (submission)")
    if time is None and len(changed) > 1:
        time = changed[-2]
    email = next((at for at, cells in enumerate(columns) if all("@" in c for c in cells)), None)
    login, number = table.column("Username"), table.column("ID number")
    name = table.column("Full name")
    if name is None and email is not None:  # anonymous marking has neither
        name = identifier + 1
    status, due = table.column("Status"), table.column("Due date")
    group = table.column(*GROUP_HEADINGS)
    rows = []
    for index, participant in participants.items():
        ids = given(
            email=table.cell(index, email),
            login=table.id_cell(index, login),
            number=table.id_cell(index, number),
        )
        person = _person(table.cell(index, name), participant, ids)
        if group is not None:
            team = table.cell(index, group)
            # With no name to check it by, their number could pass for a group's.
            keys = person.keys if person.name or not team else frozenset()
            person = replace(person, group=team, keys=keys)
        state = table.cell(index, status)
        extension = _EXTENSION.search(state)
        own_due = extension[1] if extension else table.cell(index, due).strip("-")
        handed_in = table.cell(index, time).strip("-")
        draft = state.startswith("Draft")
        rows.append(Row(index, person, f"Moodle {participant}", handed_in, own_due, draft))
    skipped = [index for index in found if index not in participants]
    return Listing(
        table, rows, _grade_column(table, columns, maximum), skipped, one_assignment=True
    )


def _maximum_column(table: Table, columns: Sequence[Sequence[str]]) -> int | None:
    """The last column with one number all the way down, beside a column of marks or blanks."""
    constant = [
        at
        for at in range(1, len(columns))
        if len(set(columns[at])) == 1
        and is_number(columns[at][0])
        and all(is_number(cell) or not cell for cell in columns[at - 1])
    ]
    return table.column("Maximum grade") or max(constant, default=None)


def _grade_column(
    table: Table, columns: Sequence[Sequence[str]], maximum: int | None
) -> list[MarkColumn]:
    if maximum is not None:
        return [MarkColumn(table.column("Grade") or maximum - 1, None, columns[maximum][0])]
    grade = table.column("Grade")
    takes_words = table.column("Scale") is not None
    return [] if grade is None or takes_words else [MarkColumn(grade, None)]


SYSTEM = System(
    "Moodle",
    10,
    hand_ins,
    listing,
    time_advice="The times are in the grading worksheet: add --roster WORKSHEET --zone ZONE.",
    headings=["Status", "Grade", "Maximum grade"],
)
