"""What a module of this package says about its learning management system."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from polytutor_autograder.course.people import Person
from polytutor_autograder.importing.download import Entry
from polytutor_autograder.importing.table import Table


class File(NamedTuple):
    """A file that was handed in, with the name that the student gave it."""

    name: str
    entry: Entry


@dataclass(frozen=True)
class HandIn:
    """One attempt by one student, as a download shows it."""

    key: str  # how the system points at the student, after its own name: "Canvas 4242"
    person: Person
    files: Sequence[File]
    sequence: int | None = None  # grows from one attempt to the next
    time: datetime | None = None  # without a zone where the system gives none
    zone: str = ""  # what the system says of that zone
    late: bool = False
    feedback_prefix: str = ""  # what a file's name starts with for the system's bulk upload
    paperwork: Sequence[Entry] = ()  # files that were read for the above and are not the student's


@dataclass(frozen=True)
class Row:
    """A student's row in a sheet."""

    index: int
    person: Person
    key: str = ""
    time: str = ""  # of the hand-in, as written


@dataclass(frozen=True)
class Column:
    """A column that takes marks."""

    index: int
    title: str | None  # None where the whole sheet is about one assignment
    points: str = ""  # possible, as written


@dataclass(frozen=True)
class Listing:
    """The students and mark columns of a sheet."""

    table: Table
    rows: Sequence[Row]
    columns: Sequence[Column]
    skipped: Sequence[int] = ()  # rows that should name a student and do not


@dataclass(frozen=True)
class System:
    """How to read one system's downloads; each reader answers with nothing for another's."""

    name: str
    order: int  # the looser its file names, the later a system is asked
    hand_ins: Callable[[Sequence[Entry], str], list[HandIn]]  # given the assignment's name
    listing: Callable[[Table], Listing | None]
    time_advice: str = ""  # how to supply hand-in times, if the download says nothing of lateness
    numbers_anew: bool = False  # a student's key holds for one assignment only


def given(**ids: str) -> dict[str, str]:
    """The ids that are not blank or a stand-in for blank."""
    return {kind: value for kind, value in ids.items() if value.lower() not in ("", "-", "n/a")}


def is_number(text: str) -> bool:
    """Whether a cell holds a mark, with a decimal point or comma."""
    return bool(re.fullmatch(r"\d+([.,]\d+)*", text))
