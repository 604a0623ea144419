"""Reading a class list: the instructor's own spreadsheet, or a sheet from any LMS."""

from dataclasses import replace
from pathlib import Path

from polytutor_autograder.importing.lms import read_listing
from polytutor_autograder.importing.lms.base import Listing, Row
from polytutor_autograder.importing.table import squash


def read_roster(path: Path) -> Listing:
    """The sheet with each student once; one id for two people is an error."""
    listing = read_listing(path)
    rows: dict[str, Row] = {}
    for row in listing.rows:
        person = row.person
        first = rows.setdefault(person.student.casefold(), row)
        if first is row:
            continue
        where = (
            f"{listing.table.where(row.index)} and line {listing.table.sheet.lines[first.index]}"
        )
        if not person.ids and not person.keys:
            raise ValueError(
                f"{where} both have {person.student}. Add a column 'id' to tell them apart."
            )
        if squash(first.person.name) != squash(person.name):
            raise ValueError(
                f"{where} give the id {person.student} to both {person.name or 'no name'} and "
                f"{first.person.name or 'no name'}. Correct one of them."
            )
    return replace(listing, rows=list(rows.values()))


def skipped_lines(listing: Listing) -> list[str]:
    """A line about each row that was passed over for naming no student."""
    table = listing.table
    return [
        f"{table.where(row)}: {' '.join(' '.join(table.sheet.rows[row]).split())[:60]}"
        for row in listing.skipped
    ]
