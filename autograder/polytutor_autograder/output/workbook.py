"""A marker's workbook: a tab to a question, a row to an answer, a column to a checklist point."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, zip_longest
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from polytutor.checking import Written
from polytutor.checking.question import Question
from polytutor.datasets.sheets import read_sheet
from polytutor.errors import InputError
from polytutor_autograder.course.files import replacing
from polytutor_autograder.gradebook.result import ExerciseResult
from polytutor_autograder.gradebook.stored import HandMark
from polytutor_autograder.importing.class_list import Table, read_number

GUIDE_TAB = "Read me"
LONGEST_CELL = 32_000  # Excel holds 32,767 characters in a cell, and shows 409 points of a row
TALLEST_ROW = 409

_GUIDE = """\
Each of the other tabs holds the answers to one question. Fill in the yellow cells.
Under each point of the checklist put 1 if the answer makes it, 0 if not, or 0.5. The points \
count equally. Once a row has any entry there, its empty cells count as 0.
To give some other mark, type it under Mark. Students see the points that they earned, and \
your comment.
You may sort or delete whole rows, and leave some for later. Keep the Reference column as it is."""
_TICKS = dict.fromkeys(["x", "y", "yes", "true", "✓", "✔"], 1.0)
_TICKS |= dict.fromkeys(["", "-", "n", "no", "false"], 0.0) | {"½": 0.5}
_POINT_HEADING = re.compile(r"(\d+)\. ")
_LINE = Side(style="thin", color="C9CED6")


class AnswerRow(NamedTuple):
    """An answer to put before a marker."""

    student: str
    work: ExerciseResult
    reference: str


@dataclass(frozen=True)
class MarkedRow:
    """A row as its marker left it."""

    place: str
    student: str
    reference: str
    ticks: tuple[str, ...]
    mark: str
    comment: str

    @property
    def entries(self) -> tuple[str, ...]:
        """All that a marker may have typed."""
        return (*self.ticks, self.mark, self.comment)

    @property
    def is_filled(self) -> bool:
        return any(self.entries)

    def hand_mark(self, work: ExerciseResult, out_of: float, marker: str) -> HandMark:
        """The mark that the row gives, in a sheet written when the answer was worth `out_of`."""
        points = len(written_key(work).checklist)
        if len(self.ticks) < points or any(self.ticks[points:]):
            raise InputError(f"The checklist has {points} points, which its columns do not fit.")
        ticks = self.ticks[:points] if any(self.ticks) else ()
        earned = tuple(_TICKS[t.lower()] if t.lower() in _TICKS else _number(t, 1) for t in ticks)
        share = sum(earned) / points if earned else None
        if self.mark:
            share = _number(self.mark, out_of) / out_of
        return HandMark(share=share, checklist=earned, comment=self.comment, marker=marker)


def _number(text: str, most: float) -> float:
    number = read_number(re.sub(r"^(?=[.,])", "0", text))
    if number is None or number > most:
        raise InputError(f"{text[:30]!r} stands where a number from 0 to {most:g} should.")
    return number


def own_question(work: ExerciseResult) -> Question:
    """The question as this student had it."""
    assert work.question, "only a cell that the instructor added has none"
    return work.question


def written_key(work: ExerciseResult) -> Written:
    """The model answer and checklist for this student's numbers."""
    key = own_question(work).parts[0].key
    assert isinstance(key, Written)
    return key


def read_workbook(path: Path) -> Iterator[MarkedRow]:
    """The rows of a marker's workbook, or of one of its tabs saved as CSV."""
    tables = {}
    for tab in _tab_names(path):
        with suppress(InputError) if tab else nullcontext():  # a marker's own tab may be empty
            sheet = read_sheet(path, sheet=tab, is_heading=lambda cell: cell == "Reference")
            if "Reference" in (table := Table(path, sheet)).headings:
                tables[tab] = table
    if not tables:
        raise InputError(f"{path} is no marker's sheet: it has no column called Reference.")
    for tab, table in tables.items():
        found = ((_POINT_HEADING.match(text), at) for at, text in enumerate(table.headings))
        ticks = [at for _, at in sorted((int(number[1]), at) for number, at in found if number)]
        marks = (at for at, text in enumerate(table.headings) if text.startswith("Mark"))
        mark, comment = next(marks, None), table.column("Comment")
        for row in table.body:
            cells = dict(enumerate(table.saved.rows[row]))
            yield MarkedRow(
                ", ".join(filter(None, [path.name, tab, f"row {row + 1}"])),
                table.cell(row, "Student"),
                table.cell(row, "Reference"),
                tuple(table.cell(row, column) for column in ticks),
                table.cell(row, mark),
                "" if comment is None else cells.get(comment, "").replace("\r", "").strip(),
            )


def _tab_names(path: Path) -> Sequence[str | None]:
    if path.suffix.lower() != ".xlsx":
        return [None]
    try:
        with closing(load_workbook(path, read_only=True)) as book:
            return list(book.sheetnames)
    except (BadZipFile, KeyError, SyntaxError):
        raise InputError(f"{path} is damaged, or is no .xlsx workbook. Save it again.") from None


def write_workbook(path: Path, name: str, rows: Sequence[AnswerRow]) -> None:
    """Write rows that are in order of question."""
    book = Workbook()
    guide = book.active
    guide.title, guide.column_dimensions["A"].width = GUIDE_TAB, 110
    _append(guide, [f"Marking {name}"], bold=True)
    _append(guide, [_GUIDE])
    by_question = groupby(rows, lambda row: own_question(row.work).slug)
    for number, (slug, group) in enumerate(by_question, start=1):
        answers = list(group)
        tab = book.create_sheet(f"{number} {slug}"[:31])
        _write_tab(tab, answers)
        question = own_question(answers[0].work)
        example = " (with one student's numbers)" if _vary(answers) else ""
        _append(guide, [f"Tab {number}: {question.title}{example}"], bold=True)
        _append(guide, [_posed(question)])
    with replacing(path) as draft:
        book.save(draft)


def _vary(rows: Sequence[AnswerRow]) -> bool:
    return bool(rows[0].work.item and rows[0].work.item.varies)


def _posed(question: Question) -> str:
    paragraphs = re.sub(r"(?<=[\w,.;:])\n(?=\w)", " ", question.prompt)
    return f"{paragraphs}\n\n{question.setup}".strip()


def _write_tab(tab: Worksheet, rows: Sequence[AnswerRow]) -> None:
    checklists = {tuple(written_key(row.work).checklist) for row in rows}
    shared = len(checklists) == 1
    wordings = zip_longest(*sorted(checklists), fillvalue="")
    ticks = _numbered([*map(_shared_words, wordings)])
    to_read = {"Student": 13, "Answer": 60, "Model answer": 44}
    to_fill = dict.fromkeys(ticks, 16) | {f"Mark (out of {rows[0].work.max_score:g})": 9}
    to_fill["Comment"] = 32
    widths = to_read | to_fill | ({"Their question": 70} if _vary(rows) else {}) | {"Reference": 42}
    for at, width in enumerate(widths.values(), start=1):
        tab.column_dimensions[get_column_letter(at)].width = width
    _append(tab, list(widths), bold=True)
    for student, work, reference in rows:
        key = written_key(work)
        model = [" ".join(key.model_answer.split()), *([] if shared else _numbered(key.checklist))]
        answer = work.answer.source if work.answer else ""
        if "](attachment:" in answer or len(answer) > LONGEST_CELL:
            answer = f"[Formgrader shows the whole of this answer.]\n{answer}"
        theirs = [_posed(own_question(work))] if _vary(rows) else []
        blanks = [""] * (len(to_fill) - 1)
        _append(tab, [student, answer, "\n".join(model), *blanks, work.comment, *theirs, reference])
    for cells in tab.iter_rows():
        for at, cell in enumerate(cells):
            cell.border = Border(_LINE, _LINE, _LINE, _LINE)
            if cell.row == 1 or 0 <= at - len(to_read) < len(to_fill):
                cell.fill = PatternFill("solid", fgColor="E8ECF2" if cell.row == 1 else "FFF9E0")
            elif at > 1:
                cell.font = Font("Calibri", 11, color="566070")
        cells[len(to_read) + len(to_fill) - 1].number_format = "@"  # a comment may start with "-"
    tab.freeze_panes, tab.auto_filter.ref = "B2", tab.dimensions


def _shared_words(wordings: Sequence[str]) -> str:
    """A point of the checklist as all draws word it, with a gap wherever they differ.

    >>> _shared_words(["says it rises by 2 tonnes;", "says it rises by 15 dollars;"])
    'says it rises by …'
    """
    words, *others = (wording.split() for wording in wordings)
    kept = set(range(len(words)))
    for other in others:
        blocks = SequenceMatcher(None, words, other, autojunk=False).get_matching_blocks()
        kept &= {at for start, _, size in blocks for at in range(start, start + size)}
    runs = groupby(range(len(words)), kept.__contains__)
    return " ".join(" ".join(words[at] for at in run) if same else "…" for same, run in runs)


def _numbered(points: Sequence[str]) -> list[str]:
    return [f"{number}. {point}" for number, point in enumerate(points, start=1)]


def _append(tab: Worksheet, texts: Sequence[str], bold: bool = False) -> None:
    """Add a row of text that no spreadsheet takes for a formula, tall enough to read."""
    row, lines = len(tab.row_dimensions) + 1, 1
    for column, text in enumerate(texts, start=1):
        cell = tab.cell(
            row, column, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text)[:LONGEST_CELL] or None
        )
        cell.alignment = Alignment(wrap_text=True, vertical="top")
        cell.font = Font("Calibri", 11, bold=bold)
        if text:
            cell.data_type, cell.quotePrefix = "s", True
        width = tab.column_dimensions[cell.column_letter].width * (0.8 if bold else 1)
        lines = max(lines, sum(math.ceil(len(line) / width) or 1 for line in text.split("\n")))
    tab.row_dimensions[row].height = min(15 * lines + 6, TALLEST_ROW)
