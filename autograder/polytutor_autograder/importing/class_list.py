"""A class list or grade sheet: its cells by heading, and its students, groups and mark columns."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from polytutor.datasets.header import looks_numeric
from polytutor.datasets.sheets import Sheet
from polytutor.errors import InputError
from polytutor_autograder.course.ledger import Ledger, filed_keys
from polytutor_autograder.course.people import Person, squash

Column = int | str | None  # a position, a heading, or one that the sheet lacks
Groups = Mapping[str, list[str]]  # the ids of each group's members, by its name

# What the first cell says in a row that is about the class, and not one of it.
POINTS_ROW = re.compile(
    r"(points|marks)(possible|available)?|possible(points)?|outof|fullmarks|totalpoints"
    r"|max(imum)?(points|marks?|score|grade|possible)|maximum"
)
_SUMMARY_ROW = re.compile(
    r"(grand|sub|class)?(totals?|average|avg|mean|median|sum|count)(of)?(students|enrolled)?"
    r"|(numberof)?students|minimum|std?dev|standarddeviation|summe|gesamt|moyenne"
    f"|{POINTS_ROW.pattern}"
)
_GROUP_HEADINGS = (
    *("group", "group name", "team", "team name"),
    *("gruppe", "groupe", "grupo", "gruppo", "groep", "grupp", "grupa", "グループ", "小组"),
)


@dataclass(frozen=True)
class MarkColumn:
    """A column that takes marks."""

    index: int
    title: str | None  # None where the whole sheet is about one assignment
    points: str = ""  # possible, as written


@dataclass(frozen=True)
class Row:
    """A student's row; times are as the sheet writes them."""

    index: int
    person: Person
    handed_in: str = ""
    due: str = ""  # the student's own deadline
    is_draft: bool = False


class Table:
    """The rows of a sheet, read by their headings. A row is its index in the sheet."""

    def __init__(self, path: Path, saved: Sheet) -> None:
        self.path, self.saved = path, saved
        header = saved.rows[saved.header]
        self.headings = [unicodedata.normalize("NFKC", cell).strip() for cell in header]
        self._columns = {squash(text): at for at, text in reversed([*enumerate(self.headings)])}
        below = range(saved.header + 1, len(saved.rows))
        self.body = [row for row in below if self.filled(row) and saved.rows[row] != header]

    def column(self, *headings: str) -> int | None:
        """The column under the first of these headings that the table has."""
        return next((self._columns[h] for h in map(squash, headings) if h in self._columns), None)

    def mark_columns(self, heading: re.Pattern[str]) -> list[MarkColumn]:
        """The columns whose heading fits a pattern that finds a `title`, and perhaps `points`."""
        fits = enumerate(map(heading.fullmatch, self.headings))
        return [MarkColumn(at, **found.groupdict("")) for at, found in fits if found]

    def cell(self, row: int, column: Column) -> str:
        """A cell's text, without the marks that make a spreadsheet treat it as text."""
        cells, at = self.saved.rows[row], self.column(column) if isinstance(column, str) else column
        if at is None or at >= len(cells):
            return ""
        text = " ".join(unicodedata.normalize("NFC", cells[at]).split())
        return re.sub(r"""^="(.*)"$|^'(?=[-=+@\d])""", r"\1", text)

    def ids(self, row: int, **columns: Column) -> dict[str, str]:
        """A row's ids by kind, without blanks, Brightspace's `#` or a spreadsheet's `.0`."""
        ids = {}
        for kind, column in columns.items():
            text = self.cell(row, column)
            if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
                raise InputError(
                    f"{self.where(row)}: a spreadsheet has rounded an id to {text}. "
                    "Use the file as it was downloaded, or format that column as text."
                )
            ids[kind] = re.sub(r"^(\d+)[.,]00?$", r"\1", text.lstrip("#"))
        return {kind: text for kind, text in ids.items() if text.lower() not in ("", "-", "n/a")}

    def group(self, row: int) -> str:
        """The group that a row's student is in, or nothing."""
        return self.cell(row, self.column(*_GROUP_HEADINGS))

    def filled(self, row: int) -> list[str]:
        """The cells of a row that are not empty."""
        return [cell.strip() for cell in self.saved.rows[row] if cell.strip()]

    def names_a_student(self, row: Row) -> bool:
        """Whether a row is neither a remark, nor a word such as "Total" with only figures."""
        label, *others = self.filled(row.index)
        is_remark = bool(row.person.ids) and not others and " " in row.person.student
        figures = all(looks_numeric(cell) or cell[0] in "=#" for cell in others)
        is_summary = figures and _SUMMARY_ROW.fullmatch(squash(re.sub(r"\b\d+\b", "", label)))
        return bool(squash(row.person.student)) and not (is_remark or is_summary)

    def where(self, row: int) -> str:
        return f"{self.path.name}, line {self.saved.lines[row]}"


@dataclass(frozen=True)
class ClassList:
    """What a system makes of a table."""

    table: Table
    rows: Sequence[Row]
    columns: Sequence[MarkColumn]
    layout: Collection[int] = ()  # rows that are not meant to be students, as of points possible
    one_assignment: bool = False  # its keys hold for one assignment only

    @cached_property
    def people(self) -> list[Person]:
        return [row.person for row in self.rows]

    @cached_property
    def has_groups(self) -> bool:
        return any(person.group for person in self.people)

    @property
    def skipped(self) -> list[int]:
        """The rows that might have named a student, and do not."""
        return sorted({*self.table.body} - {*self.layout} - {row.index for row in self.rows})

    def distinct(self) -> list[Person]:
        """Each student once, as one may be listed for each section; an id for two is an error."""
        firsts: dict[str, Row] = {}
        for row in self.rows:
            person = row.person
            first = firsts.setdefault(person.student.casefold(), row)
            where = f"{self.table.where(row.index)} and line {self.table.saved.lines[first.index]}"
            if first is not row and not (person.ids or person.generated):
                raise InputError(
                    f"{where} both have {person.student}. Add a column 'id' to tell them apart."
                )
            if squash(first.person.name) != squash(person.name):
                raise InputError(
                    f"{where} give the id {person.student} to both {person.name or 'no name'} and "
                    f"{first.person.name or 'no name'}. Correct one of them."
                )
        return [row.person for row in firsts.values()]

    def filed(self, ledger: Ledger) -> dict[str, str]:
        """The ledger's keys, unless they may be groups' numbers, which mean someone else here."""
        return {} if self.one_assignment and self.has_groups else filed_keys(ledger)

    def is_for_other_work(self, keys: Iterable[str]) -> bool:
        """Whether this is one assignment's sheet in the system of these keys, and has none."""
        listed = {key for person in self.people for key in person.keys}
        systems = {key.split()[0] for key in listed}
        comparable = {key for key in keys if key.split()[0] in systems}
        return self.one_assignment and bool(comparable) and comparable.isdisjoint(listed)


def groups_of(people: Iterable[Person]) -> Groups:
    """The groups that these people are in."""
    groups = defaultdict(list)
    for person in people:
        if person.group:
            groups[person.group].append(person.student)
    return groups


def groups_named(labels: Mapping[str, str], groups: Groups) -> dict[str, str]:
    """Of the ids that work is filed under, those whose label names a group, and which group."""
    spelled = defaultdict(list)
    for name in groups:
        spelled[squash(name)].append(name)
    students = {student for members in groups.values() for student in members}
    found = {}
    for holder, label in labels.items():
        if not label or (holder in students and label == holder):
            continue  # student 1's own folder is not group 1's
        names = [n for n in spelled[squash(label)] if holder in groups[n] or holder not in students]
        names = [name for name in names if _in_a_file_name(name) == label] or names
        if len(names) > 1:
            raise InputError(
                f"The work of {label!r} could be that of the group {names[0]!r} or {names[1]!r}. "
                "Give them names that differ in a letter or a digit, and download again."
            )
        if names:
            found[holder] = names[0]
    return found


def _in_a_file_name(group: str) -> str:
    """A group's name as Moodle's download writes it."""
    return re.sub(r"""[&<>"`|':\\/]""", "", group.replace("_", " "))


def is_number(text: str) -> bool:
    """Whether a cell holds a mark, with a decimal point or comma."""
    return bool(re.fullmatch(r"\d+([.,]\d+)*", text))


def read_number(text: str) -> float | None:
    """The number in a cell, whose last point or comma starts its decimals.

    >>> read_number("7,5"), read_number("1,000.00"), read_number("100.00000"), read_number("EX")
    (7.5, 1000.0, 100.0, None)
    """
    if not is_number(text):
        return None
    *whole, last = re.split(r"[.,]", text)
    return float(f"{''.join(whole)}.{last}" if whole else last)
