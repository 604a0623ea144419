"""The rows of a spreadsheet as someone saved it, with its separator and where its header is."""

import csv
import io
import os
import re
import zipfile
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice, takewhile
from pathlib import Path

import webencodings

from polytutor.datasets.header import header_by_names, header_by_shape, looks_numeric
from polytutor.datasets.limits import SAMPLE_ROWS, check_bytes, check_cells
from polytutor.datasets.workbooks import workbook_rows
from polytutor.errors import InputError

SEPARATORS = "\t;|,"  # a tie goes to the one least likely to stand inside a cell

_PUNCTUATION_COMMA = re.compile(r"(?<=[^\d\s]), ")
_SPACED_THOUSANDS = re.compile(r"[-+−]?\d{1,3}( \d{3})+([.,]\d+)?")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\t;|,]*(?:\r\n|\r|\n)', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_LINE_END = re.compile(r"\r\n|\r|\n")


class NotText(InputError):
    """The file is not in the encoding that was asked for."""


@dataclass(frozen=True)
class Sheet:
    """Every row of a file, untrimmed, the empty ones and those above the header too."""

    rows: Sequence[Sequence[str]]
    lines: Sequence[int]  # the line of the file on which each row starts, from 1
    header: int  # the index in `rows` of the column names
    separator: str | None  # None for a workbook
    encoding: str | None

    def row_at(self, line: int) -> Sequence[str]:
        """The row that starts on this line."""
        return self.rows[bisect_left(self.lines, line)]


def read_sheet(
    path: str | os.PathLike[str],
    *,
    is_heading: Callable[[str], bool] | None = None,
    header_line: int | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
) -> Sheet:
    """Read delimited text or an xlsx workbook, and find its header.

    That is the row on `header_line`, or the one with the most cells that `is_heading` knows.
    Failing those, the shapes of the rows decide.
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(
            f"There is no file at {file.absolute()}. Check its name and folder."
        )
    check_bytes(file, file.stat().st_size)
    if zipfile.is_zipfile(file):
        rows = workbook_rows(file, sheet)
        saved, top_lines = Sheet(rows, range(1, len(rows) + 1), 0, None, None), []
    elif sheet is not None:
        raise InputError(f"{file.name} is a text file, which has no sheets. Leave out sheet=.")
    else:
        text, encoding = decode(file, encoding)
        saved = _text_sheet(file, text, encoding, separator)
        top_lines = _LINE_END.split(text[:100_000])
    saved = replace(saved, header=_header(file, saved, top_lines, header_line, is_heading))
    return _with_row_names(saved, top_lines)


def _text_sheet(file: Path, text: str, encoding: str, separator: str | None) -> Sheet:
    if declared := _SEPARATOR_LINE.match(text):
        separator = separator or declared[1]
        text = text[declared.end() :]
    separator = separator or _separator(text)
    rows, lines = _text_rows(file, text, separator, first_line=2 if declared else 1)
    return Sheet(rows, lines, 0, separator, encoding)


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
        raise InputError(f"Unknown encoding {encoding!r}. Try 'windows-1252'.") from None
    if "\0" in text:
        raise InputError(f"{file.name} holds bytes that are not {encoding} text. {advice}.")
    return text, used.name


def _separator(text: str) -> str:
    """The separator that leaves the most cells free of the other separators."""
    unquoted = _QUOTED.sub('""', text[:100_000])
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
    """Whether spaces alone part several columns of numbers or quoted text, each with a name."""
    names, *rows = [line.split() for line in lines if line.strip()] or [[]]
    if any(mark in line for line in lines for mark in "\t;|") or "," in "".join(names):
        return False
    if all(_SPACED_THOUSANDS.fullmatch(" ".join(row)) for row in rows):
        return False
    widths = {len(row) for row in rows}
    values = ([cell for cell in row if cell in ('""', "NA") or looks_numeric(cell)] for row in rows)
    return widths in ({len(names)}, {len(names) + 1}) and all(len(row) > 1 for row in values)


def _text_rows(
    file: Path, text: str, separator: str, first_line: int
) -> tuple[list[tuple[str, ...]], Sequence[int]]:
    if len(separator) != 1:
        raise InputError(f"The separator must be one character, such as ';', not {separator!r}.")
    check_cells(file, text.count(separator) + text.count("\n"))
    # The extra last line shows a quote left open, which would swallow the rows below it.
    source = io.StringIO(text + ("" if text.endswith("\n") else "\n") + "\0", newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows: list[tuple[str, ...]] = []
    try:
        rows.extend(map(tuple, reader))  # The garbage collector passes over tuples, but not lists.
    except csv.Error:
        rows.append(())
    lines: Sequence[int] = range(first_line, first_line + len(rows))
    if reader.line_num != len(rows):
        heights = (1 + len(_LINE_END.findall(" ".join(row))) for row in rows[:-1])
        lines = list(accumulate(heights, initial=first_line))
    if rows[-1] != ("\0",):
        raise InputError(
            f"{file.name}, line {lines[-1]}: a cell does not end. "
            'Close or remove its quotation mark (").'
        )
    return rows[:-1], lines[:-1]


def _header(
    file: Path,
    saved: Sheet,
    top_lines: list[str],
    line: int | None,
    is_heading: Callable[[str], bool] | None,
) -> int:
    rows, lines = saved.rows, saved.lines
    if line is not None:
        if line not in lines or not "".join(saved.row_at(line)).strip():
            raise InputError(f"{file.name} has no column names on line {line!r}.")
        return lines.index(line)
    used = ((index, row) for index, row in enumerate(rows) if "".join(row).strip())
    filled = {
        index: {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
        for index, row in islice(used, SAMPLE_ROWS)
    }
    if not filled:
        raise InputError(f"{file.name} is empty.")
    if is_heading and (header := header_by_names(filled, is_heading)) is not None:
        return header
    if saved.separator == ",":
        texts = {i: top_lines[lines[i] - 1] for i in filled if lines[i] <= len(top_lines)}
        filled |= {index: {0: texts[index]} for index in _titles_with_commas(texts)}
    header = header_by_shape(filled)
    if header is None:
        raise InputError(
            f"{file.name}, line {lines[min(filled)]}: the table starts with numbers, where column "
            "names should be. Add a row of names above them, or, if these are the names, pass "
            f"header_line={lines[min(filled)]}."
        )
    return header


def _titles_with_commas(texts: dict[int, str]) -> list[int]:
    """The first lines, if a space follows their commas but not those of the numbers below."""
    spaced = [index for index, text in texts.items() if ", " in _QUOTED.sub("", text)]
    has_numbers = any(looks_numeric(cell) for text in texts.values() for cell in text.split(","))
    if not has_numbers or 2 * len(spaced) > len(texts):
        return []
    return list(takewhile(spaced.__contains__, texts))


def _with_row_names(saved: Sheet, top_lines: list[str]) -> Sheet:
    """The sheet with an empty first heading, if its rows start with names as R writes them.

    Such a header is one cell short. Only quotation marks or spaces between the cells tell that
    from a stray separator in every row.
    """
    names, *body = saved.rows[saved.header : saved.header + SAMPLE_ROWS]
    body = [row for row in body if row]
    if {len(row) for row in body} != {len(names) + 1} or not any(row[-1] for row in body):
        return saved
    line = saved.lines[saved.header + 1]
    if saved.separator != " " and not "".join(top_lines[line - 1 : line]).startswith('"'):
        return saved
    rows = list(saved.rows)
    rows[saved.header] = ("", *names)
    return replace(saved, rows=rows)
