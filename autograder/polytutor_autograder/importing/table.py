"""A roster or grade sheet as named columns, and a copy of its file with some cells changed."""

import codecs
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from polytutor.datasets.header import looks_numeric
from polytutor.datasets.sheets import Sheet
from polytutor.errors import InputError
from polytutor_autograder.course.people import squash

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|\Z)")
# What the first cell says in a row that is about the class, and not one of it.
POINTS_ROW = re.compile(
    r"(points|marks)(possible|available)?|possible(points)?|outof|fullmarks|totalpoints"
    r"|max(imum)?(points|marks?|score|grade|possible)|maximum"
)
_SUMMARY_ROW = re.compile(
    r"(grand|sub|class)?(totals?|average|avg|mean|median|sum|count)(of)?(students|enrolled)?"
    r"|(numberof)?students|minimum|std?dev|standarddeviation|summe|gesamt|moyenne"
)


@dataclass(frozen=True)
class Table:
    """The rows of a sheet, read by their headings."""

    path: Path
    sheet: Sheet

    @cached_property
    def headings(self) -> list[str]:
        cells = self.sheet.rows[self.sheet.header]
        return [unicodedata.normalize("NFKC", cell).strip() for cell in cells]

    @property
    def body(self) -> list[int]:
        """The rows below the header that hold anything but the header again."""
        rows, header = self.sheet.rows, self.sheet.header
        below = range(header + 1, len(rows))
        return [row for row in below if "".join(rows[row]).strip() and rows[row] != rows[header]]

    def filled(self, row: int) -> list[str]:
        """The cells of a row that are not empty."""
        return [cell.strip() for cell in self.sheet.rows[row] if cell.strip()]

    def is_summary(self, row: int) -> bool:
        """Whether a row is a word such as "Total", and nothing else but figures."""
        label, *others = self.filled(row)
        words = squash(re.sub(r"\b\d+\b", "", label))
        figures = all(looks_numeric(cell) or cell[0] in "=#" for cell in others)
        return figures and bool(_SUMMARY_ROW.fullmatch(words) or POINTS_ROW.fullmatch(words))

    def column(self, *names: str) -> int | None:
        """The column under the first of these headings that the table has."""
        headings = [squash(heading) for heading in self.headings]
        return next((headings.index(name) for name in map(squash, names) if name in headings), None)

    def cell(self, row: int, column: int | None) -> str:
        """A cell's text, without the marks that make a spreadsheet treat it as text."""
        cells = self.sheet.rows[row]
        if column is None or column >= len(cells):
            return ""
        text = " ".join(unicodedata.normalize("NFC", cells[column]).split())
        return re.sub(r"""^="(.*)"$|^'(?=[-=+@\d])""", r"\1", text)

    def id_cell(self, row: int, column: int | None) -> str:
        """A cell that holds an id, which a spreadsheet may have taken for a number."""
        text = self.cell(row, column)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            raise InputError(
                f"{self.where(row)}: a spreadsheet has rounded an id to {text}. "
                "Use the file as it was downloaded, or format that column as text."
            )
        return re.sub(r"^(\d+)[.,]00?$", r"\1", text)

    def where(self, row: int) -> str:
        return f"{self.path.name}, line {self.sheet.lines[row]}"

    def with_cells(self, column: int, cells: Mapping[int, str]) -> bytes:
        """The file with these rows' cells replaced, and every other byte as it was."""
        separator, encoding = self.sheet.separator, self.sheet.encoding
        if separator is None or encoding is None:
            raise InputError(
                f"{self.path.name} is an Excel workbook. Give the sheet as it was downloaded, "
                "or save it as 'CSV UTF-8'."
            )
        # Decoded without dropping the byte-order mark, so that it is written back.
        lines = _LINE.findall(codecs.decode(self.path.read_bytes(), encoding))
        starts = [line - 1 for line in self.sheet.lines] + [len(lines)]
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
