"""Filling the marks into a sheet downloaded from an LMS, and changing nothing else in it."""

import io
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from polytutor.errors import InputError
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person, match, share_an_id, squash
from polytutor_autograder.gradebook.result import Result
from polytutor_autograder.importing.class_list import (
    ClassList,
    MarkColumn,
    Row,
    Table,
    groups_named,
    groups_of,
    is_number,
    read_number,
)
from polytutor_autograder.output.marks import points_text

_MAY_BE_THOUSANDS = re.compile(r"[1-9][.,]\d{3}")
# Canvas's marks for a student who is excused, or was never set the assignment.
_EXEMPT = {"ex", "excused", "exempt", "n/a"}


class Standing(NamedTuple):
    """What a sheet needs of a `Result`, which is too large to keep for a whole class."""

    student: str
    person: Person
    filed_under: str
    attempts: Sequence[Attempt]
    status: str
    score: float | None
    max_score: float
    entered_total: object
    out_of_date: str
    not_run: Mapping[str, str]
    flagged: bool
    in_brief: str

    @classmethod
    def of(cls, result: Result) -> "Standing":
        return cls._make(getattr(result, name) for name in cls._fields)


@dataclass
class Filled:
    """A filled sheet, and all that the instructor should know before uploading it."""

    heading: str
    out_of: float  # what full marks are written as
    content: bytes = b""
    written: list[Standing] = field(default_factory=list)
    unmarked: list[Standing] = field(default_factory=list)  # their cell is left as it was
    exempt: list[Standing] = field(default_factory=list)
    changed: list[tuple[Standing, str, str]] = field(default_factory=list)  # old and new mark
    by_name: list[tuple[Standing, Person]] = field(default_factory=list)
    not_in_sheet: list[Standing] = field(default_factory=list)
    not_in_course: list[Person] = field(default_factory=list)


def fill_sheet(
    sheet: ClassList,
    column: MarkColumn,
    results: Sequence[Standing],
    out_of: float | None = None,
    final_only: bool = False,
) -> Filled:
    """Write each student's mark in their row, scaled to `out_of` or else to the sheet's points."""
    table, ours = sheet.table, results[0].max_score
    is_clear = is_number(column.points) and not _MAY_BE_THOUSANDS.fullmatch(column.points)
    if out_of is None and column.points and not is_clear:
        raise InputError(
            f"In {table.path.name}, {table.headings[column.index]!r} is out of {column.points!r}, "
            "which is no clear number of points. Pass --out-of POINTS, or --no-scale to write "
            "the marks as they are."
        )
    filled = Filled(table.headings[column.index], out_of or read_number(column.points) or ours)
    point = _decimal_mark(sheet)
    cells = {}
    for row, result in _pairs(sheet, results, filled):
        old = table.cell(row.index, column.index)
        held_back = final_only and result.status != "graded"
        if result.score is None or result.out_of_date or result.not_run or held_back:
            filled.unmarked.append(result)
        elif old.lower() in _EXEMPT:
            filled.exempt.append(result)
        else:
            mark = result.score * filled.out_of / ours if ours else result.score
            # Two decimals are all that Canvas shows, and three could pass for thousands.
            new = points_text(round(mark, 2)).replace(".", point)
            filled.written.append(result)
            if read_number(old) != read_number(new):
                cells[row.index] = new
                if is_number(old):
                    filled.changed.append((result, old, new))
    filled.content = _with_cells(table, column.index, cells)
    return filled


def _pairs(
    sheet: ClassList, results: Sequence[Standing], filled: Filled
) -> list[tuple[Row, Standing]]:
    """Each row with its student's own mark or else their group's; the unmatched go in `filled`."""
    by_group = _group_results(sheet, results)
    own = _own_results(sheet, results, {result.filed_under for result in by_group.values()})
    pairs = []
    for row in sheet.rows:
        result = own.get(_identity(row.person))
        if result and result.score is not None and not _is_shared(result):
            if not share_an_id(row.person, result.person):
                filled.by_name.append((result, row.person))
        elif row.person.group in by_group:
            result = by_group[row.person.group]
        elif result and _is_shared(result) and sheet.one_assignment and row.person.group:
            result = None  # they have moved to a group that handed in nothing
        if result:
            pairs.append((row, result))
        else:
            filled.not_in_course.append(row.person)
    placed = {r.student for r in own.values()} | {r.filed_under for _, r in pairs}
    handed_in = [result for result in results if result.status != "missing"]
    filled.not_in_sheet = [result for result in handed_in if result.student not in placed]
    if len(filled.not_in_sheet) == len(handed_in):
        raise InputError(
            f"Nobody who handed in is in {sheet.table.path.name}: it lists "
            f"{sheet.rows[0].person.label} and others, and the work is from "
            f"{handed_in[0].person.label} and others. Check that it is the sheet for this class "
            "and this assignment."
        )
    return pairs


def _own_results(
    sheet: ClassList, results: Sequence[Standing], groups: Collection[str]
) -> dict[tuple[str, str], Standing]:
    """The result of each student in the sheet, by `_identity`; `groups` are ids of no student."""
    # A student can be listed twice, once for each of their sections.
    people = [*{_identity(one): one for one in sheet.people if one.ids}.values()]
    people += [one for one in sheet.people if not one.ids]
    students = {r.student: r for r in results if r.student not in groups or r.person.ids}
    single = {s: [*r.attempts] for s, r in students.items() if not _is_shared(r)}
    filed = sheet.filed(single)
    if sheet.is_for_other_work(filed):
        return {}
    matches = match(people, [result.person for result in students.values()], filed)
    return {_identity(people[at]): students[known.student] for at, known in matches.items()}


def _identity(person: Person) -> tuple[str, str]:
    return person.student, person.name


def _is_shared(result: Standing) -> bool:
    """Whether the score is a group's, and not the student's own."""
    return bool(result.attempts and result.attempts[-1].members) and not result.entered_total


def _group_results(sheet: ClassList, results: Sequence[Standing]) -> dict[str, Standing]:
    """The result of each group that the sheet names, unless the course knows its members better."""
    work = {
        result.filed_under: result
        for result in results
        if result.attempts
        and (not result.attempts[-1].members or (sheet.one_assignment and _is_shared(result)))
    }
    labels = {holder: result.attempts[-1].label for holder, result in work.items()}
    teams = groups_named(labels, groups_of(sheet.people))
    return {group: work[holder] for holder, group in teams.items()}


def choose_column(sheet: ClassList, name: str, wanted: str | None = None) -> MarkColumn:
    """The column for an assignment: the one asked for, or the only one whose title fits."""
    table, columns = sheet.table, sheet.columns
    if wanted is not None:
        every = {index: MarkColumn(index, heading) for index, heading in enumerate(table.headings)}
        every |= {column.index: column for column in columns}
        tests = [
            lambda column: table.headings[column.index] == wanted.strip(),
            lambda column: squash(table.headings[column.index]) == squash(wanted),
            lambda column: squash(column.title or "") == squash(wanted),
            lambda column: wanted in re.findall(r"[(|](\d+)\)?$", table.headings[column.index]),
        ]
        candidates = list(every.values())
    else:
        tests = [
            lambda column: column.title is None or squash(column.title) == squash(name),
            lambda column: _abbreviates(name, column.title or ""),
        ]
        candidates = list(columns)
    fitting = next((fit for test in tests if (fit := list(filter(test, candidates)))), [])
    if len(fitting) == 1:
        return fitting[0]
    choices = [repr(table.headings[column.index]) for column in fitting or columns]
    problem = "several columns" if fitting else "no column"
    advice = "Add one for it, in the LMS if the sheet is from there, and download the sheet again."
    if choices:
        advice = f"Choose with --column from: {', '.join(choices)}."
    raise InputError(f"{table.path.name} has {problem} for marks in {wanted or name!r}. {advice}")


def _abbreviates(name: str, title: str) -> bool:
    """Whether a title starts with the name, perhaps spelled out, and has the same number.

    >>> [_abbreviates("hw1", title) for title in ["Homework 01: Curves", "HW 10", "Quiz 1"]]
    [True, False, False]
    """
    ours, theirs = (re.findall(r"[^\W\d_]+|\d+", text.casefold()) for text in (name, title))
    if not any(word.isdecimal() for word in ours):
        return ours == theirs[: len(ours)]
    numbers = [int(word) for word in ours if word.isdecimal()]
    their_numbers = [int(word) for word in theirs if word.isdecimal()]
    letters, their_letters = (re.split(r"\d", squash(text))[0] for text in (name, title))
    spelled_out = re.match(".*".join(letters), their_letters)
    return bool(spelled_out) and numbers == their_numbers[: len(numbers)]


def _decimal_mark(sheet: ClassList) -> str:
    """The mark that the sheet's own numbers use, or else the one that goes with its separator."""
    cells = chain(
        (column.points for column in sheet.columns),
        (sheet.table.cell(row.index, one.index) for row in sheet.rows for one in sheet.columns),
    )
    marks = (found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell)))
    return next(marks, "," if sheet.table.saved.separator == ";" else ".")


def _with_cells(table: Table, column: int, cells: Mapping[int, str]) -> bytes:
    """The file with these rows' cells replaced, and every other byte as it was."""
    separator, encoding = table.saved.separator, table.saved.encoding
    if separator is None or encoding is None:
        raise InputError(
            f"{table.path.name} is an Excel workbook. Give the sheet as it was downloaded, "
            "or save it as 'CSV UTF-8'."
        )
    # Decoded without dropping the byte-order mark, so that it is written back.
    lines = list(io.StringIO(table.path.read_bytes().decode(encoding), newline=""))
    starts = [line - 1 for line in table.saved.lines] + [len(lines)]
    for row, text in cells.items():
        start, end = starts[row], starts[row + 1]
        record = _replace_cell("".join(lines[start:end]), separator, column, text)
        lines[start:end] = [record] + [""] * (end - start - 1)
    return "".join(lines).encode(encoding)


def _replace_cell(record: str, separator: str, column: int, text: str) -> str:
    """A CSV record with one cell replaced, quoted if it was or if it has to be.

    >>> _replace_cell('"Doe, J",,x', ",", 1, "7,5")
    '"Doe, J","7,5",x'
    """
    mark = re.escape(separator)
    content = record.rstrip("\r\n")
    cells = re.findall(rf'((?: *"(?:[^"]|"")*")?[^{mark}]*){mark}', content + separator)
    cells += [""] * (column + 1 - len(cells))
    quoted = separator in text or cells[column].lstrip().startswith('"')
    cells[column] = f'"{text}"' if quoted else text
    return separator.join(cells) + record[len(content) :]
