"""Filling the marks into a sheet downloaded from an LMS, and changing nothing else in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from polytutor_autograder.course.ledger import known_otherwise
from polytutor_autograder.course.people import Person, match, share_an_id
from polytutor_autograder.importing.lms.base import Column, Listing, Row, is_number
from polytutor_autograder.importing.table import squash
from polytutor_autograder.output.files import points_text
from polytutor_autograder.output.standings import Standing

# Canvas's marks for a student who is excused, or was never set the assignment.
_EXEMPT = {"ex", "excused", "exempt", "n/a"}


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
    listing: Listing,
    column: Column,
    standings: Sequence[Standing],
    scale: bool = True,
    final_only: bool = False,
) -> Filled:
    """Write each student's mark in their row, scaled to the points that the sheet says."""
    table, ours = listing.table, standings[0].result.max_score
    possible = _number(column.points) if scale and ours else None
    if scale and column.points and not is_number(column.points):
        raise ValueError(
            f"In {table.path.name}, {table.headings[column.index]!r} is out of {column.points!r}, "
            "which is no number. Correct that, or pass --no-scale to write the marks as they are."
        )
    filled = Filled(table.headings[column.index], possible or ours)
    point = _decimal_mark(listing)
    cells = {}
    for row, standing in _pairs(listing, standings, filled):
        old, result = table.cell(row.index, column.index), standing.result
        if result.score is None or (final_only and result.status != "graded"):
            filled.unmarked.append(standing)
        elif old.lower() in _EXEMPT:
            filled.exempt.append(standing)
        else:
            mark = result.score * possible / ours if possible else result.score
            # Two decimals are all that Canvas shows, and three could pass for thousands.
            new = points_text(round(mark, 2)).replace(".", point)
            filled.written.append(standing)
            if _number(old) != _number(new):
                cells[row.index] = new
                filled.changed += [(standing, old, new)] if is_number(old) else []
    filled.content = table.with_cells(column.index, cells)
    return filled


def _pairs(
    listing: Listing, standings: Sequence[Standing], filled: Filled
) -> list[tuple[Row, Standing]]:
    """Each row with its student; those without a partner are added to `filled`."""
    rows = listing.rows
    ledger = {standing.person.student: list(standing.attempts) for standing in standings}
    barred = known_otherwise(ledger, [row.key for row in rows])
    by_student = {standing.person.student: standing for standing in standings}
    # A student can be listed twice, once for each of their sections.
    people = list({_identity(row.person): row.person for row in rows if row.person.ids}.values())
    people += [row.person for row in rows if not row.person.ids]
    matches = match(people, [s.person for s in standings if s.person.student not in barred])
    found = {_identity(people[at]): by_student[known.student] for at, known in matches.items()}
    pairs = [(row, found[_identity(row.person)]) for row in rows if _identity(row.person) in found]
    placed = {standing.person.student for _, standing in pairs}
    handed_in = [standing for standing in standings if standing.result.status != "missing"]
    filled.not_in_sheet = [s for s in handed_in if s.person.student not in placed]
    filled.not_in_course = [person for person in people if _identity(person) not in found]
    filled.by_name = [
        (standing, row.person)
        for row, standing in pairs
        if standing.result.score is not None and not share_an_id(row.person, standing.person)
    ]
    if len(filled.not_in_sheet) == len(handed_in):
        raise ValueError(
            f"Nobody who handed in is in {listing.table.path.name}: it lists "
            f"{rows[0].person.label} and others, and the work is from {handed_in[0].person.label} "
            "and others. Check that it is the sheet for this class and this assignment."
        )
    return pairs


def _identity(person: Person) -> tuple[str, str]:
    return person.student, person.name


def choose_column(listing: Listing, name: str, wanted: str | None = None) -> Column:
    """The column for an assignment: the one asked for, or the only one whose title fits."""
    table, columns = listing.table, listing.columns
    if wanted is not None:
        every = {index: Column(index, heading) for index, heading in enumerate(table.headings)}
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
    raise ValueError(f"{table.path.name} has {problem} for marks in {wanted or name!r}. {advice}")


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


def _number(text: str) -> float | None:
    """The number in a cell, whose last point or comma starts its decimals.

    >>> _number("7,5"), _number("1,000.00"), _number("100.00000"), _number("EX")
    (7.5, 1000.0, 100.0, None)
    """
    if not is_number(text):
        return None
    *whole, last = re.split(r"[.,]", text)
    return float(f"{''.join(whole)}.{last}" if whole else last)


def _decimal_mark(listing: Listing) -> str:
    """The mark that the sheet's own numbers use, or else the one that goes with its separator."""
    table = listing.table
    cells = [column.points for column in listing.columns]
    cells += [
        table.cell(row.index, column.index) for row in listing.rows for column in listing.columns
    ]
    marks = (found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell)))
    return next(marks, "," if table.sheet.separator == ";" else ".")
