"""What a module of this package says about its learning management system."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from dateutil import parser

from polytutor_autograder.course.people import Person
from polytutor_autograder.importing.download import Entry
from polytutor_autograder.importing.table import Table

GROUP_HEADINGS = (
    *("group", "group name", "team", "team name"),
    *("gruppe", "groupe", "grupo", "gruppo", "groep", "grupp", "grupa", "グループ", "小组"),
)
# A month in words or the year first, since 01/10/2026 is two different days.
_PLAIN_DATE = re.compile(r"([A-Za-z]{3}.*\d{4}|\d{4}-\d\d-\d\d).*\d:\d\d")


class File(NamedTuple):
    """A file that was handed in, with the path that the student gave it."""

    name: str
    entry: Entry


@dataclass(frozen=True)
class HandIn:
    """One attempt by one student or group, as a download shows it."""

    key: str  # how the system points at the student, after its own name: "Canvas 4242"
    person: Person
    files: Sequence[File]
    label: str = ""  # whose work the download calls it, which may be a group's name
    sequence: int | None = None  # grows from one attempt to the next
    time: datetime | None = None  # without a zone where the system gives none
    zone: str = ""  # what the system says of that zone
    late: bool = False
    feedback_prefix: str = ""  # what a file's name starts with for the system's bulk upload
    feedback_name: str = ""  # what students will see that file as, if the system renames it
    paperwork: Sequence[Entry] = ()  # files that were read for the above and are not the student's


@dataclass(frozen=True)
class Row:
    """A student's row in a sheet; times are as it writes them."""

    index: int
    person: Person
    key: str = ""
    time: str = ""  # of the hand-in
    due: str = ""  # the student's own deadline
    draft: bool = False


@dataclass(frozen=True)
class MarkColumn:
    """A column that takes marks."""

    index: int
    title: str | None  # None where the whole sheet is about one assignment
    points: str = ""  # possible, as written


@dataclass(frozen=True)
class Listing:
    """The students and mark columns of a sheet."""

    table: Table
    rows: Sequence[Row]
    columns: Sequence[MarkColumn]
    skipped: Sequence[int] = ()  # rows that should name a student and do not
    one_assignment: bool = False  # its keys hold for one assignment only


@dataclass(frozen=True)
class System:
    """How to read one system's downloads; each reader answers with nothing for another's."""

    name: str
    order: int  # the looser its file names, the later a system is asked
    hand_ins: Callable[[Sequence[Entry], str], list[HandIn]]  # given the assignment's name
    listing: Callable[[Table], Listing | None]
    time_advice: str = ""  # how to supply hand-in times, if the download says nothing of lateness
    headings: Sequence[str] = ()  # some that its sheets have, by which their header is found
    keys_in_sheet: bool = True  # whether its sheet can tell two students of one name apart


def given(**ids: str) -> dict[str, str]:
    """The ids that are not blank or a stand-in for blank."""
    return {kind: value for kind, value in ids.items() if value.lower() not in ("", "-", "n/a")}


def id_from_name(name: str, number: str) -> str:
    """A student id, for a system that gives none that lasts or that its sheet shows.

    >>> id_from_name("Jo Doe", "31337")
    'jo-doe-31337'
    """
    return "-".join([*re.split(r"[\s,_]+", name.lower()), number]).strip("-")


def is_number(text: str) -> bool:
    """Whether a cell holds a mark, with a decimal point or comma."""
    return bool(re.fullmatch(r"\d+([.,]\d+)*", text))


def read_clock(text: str) -> datetime | None:
    """A date and time written in English, without its zone; None if it is open to doubt."""
    with suppress(ValueError, OverflowError):
        if _PLAIN_DATE.search(text):
            return parser.parse(text, ignoretz=True)
    return None
