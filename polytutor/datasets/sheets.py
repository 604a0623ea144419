"""The rows of a spreadsheet as someone saved it, with its separator and where its header is."""

import csv
import io
import os
import re
import warnings
import zipfile
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path

import webencodings

from polytutor.datasets.header import find_header, looks_numeric

MAX_BYTES = 300_000_000  # of a text file, or of a workbook once unpacked
MAX_CELLS = 10_000_000
SAMPLE_ROWS = 200  # the separator and the header are judged from the top of the file
SEPARATORS = "\t;|,"  # a tie goes to the one least likely to stand inside a cell

_PUNCTUATION_COMMA = re.compile(r"(?<=[^\d\s]), ")
_SPACED_THOUSANDS = re.compile(r"[-+−]?\d{1,3}( \d{3})+([.,]\d+)?")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\t;|,]*(?:\r\n|\r|\n)', re.IGNORECASE)


class Numeral(str):
    """A cell that a workbook stores as a number, so that its point is surely a decimal point."""

    __slots__ = ()


class NotText(ValueError):
    """The file is not in the encoding that was asked for."""


@dataclass(frozen=True)
class Sheet:
    """Every row of a file, untrimmed, the empty ones and those above the header too."""

    rows: list[list[str]]
    lines: list[int]  # the line of the file on which each row starts, from 1
    header: int  # the index in `rows` of the column names
    separator: str | None  # None for a workbook
    encoding: str | None


def read_sheet(path: str | os.PathLike[str]) -> Sheet:
    """Read delimited text or an xlsx workbook."""
    file = existing(path)
    return workbook_sheet(file) if zipfile.is_zipfile(file) else text_sheet(file, *decode(file))


def existing(path: str | os.PathLike[str]) -> Path:
    """The path of a file that is there, and not too large."""
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(
            f"There is no file at {file.absolute()}. Check its name and folder."
        )
    _check_size(file, file.stat().st_size)
    return file


def workbook_sheet(
    file: Path, sheet: str | int | None = None, header_line: int | None = None
) -> Sheet:
    """The sheet with this name or position, or else the only one that holds a table."""
    rows = _workbook_rows(file, sheet)
    lines = list(range(1, len(rows) + 1))
    return Sheet(rows, lines, _header(file, rows, lines, header_line), None, None)


def text_sheet(
    file: Path,
    text: str,
    encoding: str,
    separator: str | None = None,
    header_line: int | None = None,
) -> Sheet:
    """The rows of this text, which came from the file."""
    if declared := _SEPARATOR_LINE.match(text):
        separator = separator or declared[1]
        text = text[declared.end() :]
    separator = separator or _separator(text)
    rows, lines = _text_rows(file, text, separator, first_line=2 if declared else 1)
    return Sheet(rows, lines, _header(file, rows, lines, header_line), separator, encoding)


def _check_size(file: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{file.name} holds {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f} MB. "
            "Save only the rows and columns that you need."
        )


def check_cells(file: Path, cells: int) -> None:
    """Refuse a table past the size limit."""
    if cells > MAX_CELLS:
        raise ValueError(
            f"{file.name} has more than {MAX_CELLS:,} cells. "
            "Save only the rows and columns that you need."
        )


def decode(file: Path, encoding: str = "utf-8") -> tuple[str, str]:
    """The text and the encoding used, which a byte-order mark overrides."""
    advice = "Save it from your spreadsheet as 'CSV UTF-8' or as .xlsx"
    try:
        text, used = webencodings.decode(file.read_bytes(), encoding, errors="strict")
    except UnicodeDecodeError:
        raise NotText(
            f"{file.name} is neither {encoding} text nor an .xlsx workbook. {advice}."
        ) from None
    except LookupError:
        raise ValueError(f"Unknown encoding {encoding!r}. Try 'windows-1252'.") from None
    if "\0" in text:
        raise ValueError(f"{file.name} holds bytes that are not {encoding} text. {advice}.")
    return text, used.name


def _separator(text: str) -> str:
    """The separator that leaves the most cells free of the other separators."""
    unquoted = re.sub(r'"[^"]*"', "quoted", text[:100_000])
    lines = unquoted.splitlines()[:SAMPLE_ROWS]
    if _is_spaced(lines):
        return " "

    def is_whole(cell: str) -> bool:
        marks = _PUNCTUATION_COMMA.sub("", cell.strip())
        return looks_numeric(cell) or not any(mark in marks for mark in SEPARATORS)

    def score(separator: str) -> int:
        cells = [cell for line in lines if separator in line for cell in line.split(separator)]
        return sum(1 if is_whole(cell) else -1 for cell in cells if cell.strip())

    return max((mark for mark in SEPARATORS if mark in unquoted), key=score, default=",")


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces alone part several columns of numbers, each under a name of one word."""
    names, *rows = [line.split() for line in lines if line.strip()] or [[]]
    if any(mark in line for line in lines for mark in "\t;|") or "," in "".join(names):
        return False
    if all(_SPACED_THOUSANDS.fullmatch(" ".join(row)) for row in rows):
        return False
    return all(len(row) == len(names) and sum(map(looks_numeric, row)) > 1 for row in rows)


def _text_rows(
    file: Path, text: str, separator: str, first_line: int
) -> tuple[list[list[str]], list[int]]:
    if len(separator) != 1:
        raise ValueError(f"The separator must be one character, such as ';', not {separator!r}.")
    check_cells(file, text.count(separator) + text.count("\n"))
    # The extra last line shows a quote left open, which would swallow the rows below it.
    source = io.StringIO(text + ("" if text.endswith("\n") else "\n") + "\0", newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, lines = [], [first_line]
    try:
        for row in reader:
            rows.append(row)
            lines.append(first_line + reader.line_num)
    except csv.Error:
        raise _open_quote(file, lines[-1]) from None
    if rows[-1] != ["\0"]:
        raise _open_quote(file, lines[-2])
    return rows[:-1], lines[:-2]


def _open_quote(file: Path, line: int) -> ValueError:
    return ValueError(
        f'{file.name}, line {line}: a cell does not end. Close or remove its quotation mark (").'
    )


def _workbook_rows(file: Path, sheet: str | int | None) -> list[list[str]]:
    import openpyxl

    with file.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of styles and charts, which we never read
        try:
            _check_size(file, sum(entry.file_size for entry in zipfile.ZipFile(stream).infolist()))
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            for page in pages.values():
                page.reset_dimensions()  # some programs record a wrong size
            rows, cells = [], 0
            for values in pages[_sheet_name(file, pages, sheet)].values:
                cells += len(values) + 1
                check_cells(file, cells)
                rows.append([_cell_text(value) for value in values])
        except (KeyError, OSError, SyntaxError, zipfile.BadZipFile):
            raise ValueError(
                f"{file.name} is not an .xlsx workbook, or is damaged. "
                "Save it from your spreadsheet as .xlsx or as 'CSV UTF-8'."
            ) from None
    return rows


def _sheet_name(file: Path, pages: dict, wanted: str | int | None) -> str:
    if wanted is None:
        tops = {
            name: [[v for v in row if v is not None] for row in islice(page.values, SAMPLE_ROWS)]
            for name, page in pages.items()
            if page.sheet_state == "visible"
        }
        used = [name for name, rows in tops.items() if any(rows)]
        found = [name for name in used if not all(map(_is_remark, tops[name]))] or used
        if len(found) > 1:
            raise ValueError(
                f"{file.name} has several sheets: {', '.join(map(repr, found))}. "
                f"Choose one, as in sheet={found[0]!r}, or save it as a file of its own."
            )
    else:
        found = [name for name in pages if name.strip().lower() == str(wanted).strip().lower()]
        if isinstance(wanted, int) and 0 <= wanted < len(pages):
            found.append(list(pages)[wanted])
        if not found:
            raise ValueError(
                f"{file.name} has no sheet {wanted!r}. It has {', '.join(map(repr, pages))}."
            )
    if not found:
        raise ValueError(f"{file.name} is empty.")
    return found[0]


def _is_remark(values: list[object]) -> bool:
    """Whether a row's filled cells are one piece of text at most, as on a sheet of notes."""
    return len(values) < 2 and all(isinstance(value, str) for value in values)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return Numeral(value)
    return "" if value is None else str(value)


def _header(file: Path, rows: list[list[str]], lines: list[int], line: int | None) -> int:
    if line is not None:
        if line not in lines or not "".join(rows[lines.index(line)]).strip():
            raise ValueError(f"{file.name} has no column names on line {line!r}.")
        return lines.index(line)
    used = ((index, row) for index, row in enumerate(rows) if "".join(row).strip())
    filled = {
        index: {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
        for index, row in islice(used, SAMPLE_ROWS)
    }
    if not filled:
        raise ValueError(f"{file.name} is empty.")
    header = find_header(filled)
    if header is None:
        raise ValueError(
            f"{file.name}, line {lines[min(filled)]}: the table starts with numbers, where column "
            "names should be. Add a row of names above them, or, if these are the names, pass "
            f"header_line={lines[min(filled)]}."
        )
    return header
