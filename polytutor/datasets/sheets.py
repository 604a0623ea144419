"""The rows of a spreadsheet as someone saved it, with its separator and where its header is."""

import csv
import io
import math
import os
import re
import zipfile
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any

import webencodings

from polytutor.datasets.header import header_by_names, header_by_shape, looks_numeric
from polytutor.datasets.limits import MAX_CELLS, SAMPLE_ROWS, check_bytes, check_cells
from polytutor.datasets.workbooks import workbook_rows
from polytutor.errors import InputError

SEPARATORS = "\t;|,"  # a tie goes to the one least likely to stand inside a cell
_SAVE_AGAIN = "Save it from your spreadsheet as 'CSV UTF-8' or as .xlsx."

_SEPARATOR = re.compile(r"[\t;|]|,(?!(?<=[^\d\s],) )")  # but not a comma between words
_SPACED_THOUSANDS = re.compile(r"[-+−]?\d{1,3}( \d{3})+([.,]\d+)?")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\t;|,]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')


class NotText(InputError):
    """The file is not in the encoding that was asked for."""


@dataclass
class Sheet:
    """The rows of a file, untrimmed, the empty ones and those above the header too."""

    rows: list[Sequence[str]]
    lines: Sequence[int]  # the line of the file on which each row starts, from 1
    header: int = 0  # the index in `rows` of the column names
    separator: str | None = None  # None for a workbook
    encoding: str | None = None
    text: bytes = b""  # a text file in UTF-8, with "\n" for each line ending
    is_whole: bool = True  # or else `rows` is only the top of `text`

    def row_at(self, line: int) -> Sequence[str]:
        """The row that starts on this line."""
        if line > self.lines[-1]:
            return next(self.rows_from(line))
        return self.rows[bisect_left(self.lines, line)]

    def rows_from(self, line: int) -> Any:
        """A `csv.reader` of a text file, from this line on."""
        places = range(line - 1, len(self._text_lines))
        return _reader(map(self._text_lines.__getitem__, places), str(self.separator))

    @cached_property
    def _text_lines(self) -> list[bytes]:
        return self.text.splitlines(keepends=True)


def read_sheet(
    path: str | os.PathLike[str],
    *,
    is_heading: Callable[[str], bool] | None = None,
    header_line: int | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
    top_only: bool = False,
) -> Sheet:
    """Read delimited text or an xlsx workbook, and find its header.

    That is the row on `header_line`, or the one with the most cells that `is_heading` knows.
    Failing those, the shapes of the rows decide. With `top_only`, a text file is split only as
    far as the rows that show its layout.
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(
            f"There is no file at {file.absolute()}. Check its name and folder."
        )
    check_bytes(file, file.stat().st_size)
    if zipfile.is_zipfile(file):
        rows = workbook_rows(file, sheet)
        saved = Sheet([*rows], range(1, len(rows) + 1))
    elif sheet is not None:
        raise InputError(f"{file.name} is a text file, which has no sheets. Leave out sheet=.")
    else:
        wanted = SAMPLE_ROWS + (header_line or 1) if top_only else math.inf
        saved = _text_sheet(file, encoding, separator, wanted)
    top_lines = saved.text[:100_000].decode(errors="ignore").split("\n")
    saved.header = _header(file, saved, top_lines, header_line, is_heading)
    if _has_row_names(saved, top_lines):
        saved.rows[saved.header] = ("", *saved.rows[saved.header])
    return saved


def _reader(lines: Iterable[bytes], separator: str) -> Any:
    return csv.reader(map(bytes.decode, lines), delimiter=separator, skipinitialspace=True)


def _text_sheet(file: Path, encoding: str, separator: str | None, wanted: float) -> Sheet:
    """The first rows of a text file, until `wanted` of them hold something."""
    text, encoding = _decode(file, encoding)
    if declared := _SEPARATOR_LINE.match(text):
        separator = separator or declared[1]
    separator = separator or _separator(text)
    if len(separator) != 1:
        raise InputError(f"The separator must be one character, such as ';', not {separator!r}.")
    if len(text) > MAX_CELLS:
        check_cells(file, text.count(separator) + text.count("\n"))
    wanted = wanted if separator.isascii() else math.inf  # pandas could not split the rest
    source = io.BytesIO(data := (text if text.endswith("\n") else text + "\n").encode())
    if declared:
        source.readline()
    # The extra last line shows a quote left open, which would swallow the rows below it.
    reader = _reader(chain(source, [b"\0"]), separator)
    rows: list[Sequence[str]] = []
    lines, cells = [first := 2 if declared else 1], ""
    with suppress(csv.Error):
        for row in reader:
            if "\0" in (cells := "".join(row)):
                break
            rows.append(tuple(row))  # The garbage collector passes over tuples, but not lists.
            lines.append(first + reader.line_num)
            if cells.strip() and not (wanted := wanted - 1):
                break
    if wanted and cells != "\0":
        raise InputError(
            f"{file.name}, line {lines[-1]}: a cell does not end. "
            'Close or remove its quotation mark (").'
        )
    return Sheet(rows, lines[:-1], 0, separator, encoding, data, source.tell() == len(data))


def _decode(file: Path, encoding: str) -> tuple[str, str]:
    """The text and the encoding used, which a byte-order mark overrides."""
    try:
        text, used = webencodings.decode(file.read_bytes(), encoding, errors="strict")
    except UnicodeDecodeError:
        raise NotText(
            f"{file.name} is neither {encoding} text nor an .xlsx workbook. {_SAVE_AGAIN}"
        ) from None
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try 'windows-1252'.") from None
    if "\0" in text:
        raise InputError(f"{file.name} holds bytes that are not {encoding} text. {_SAVE_AGAIN}")
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True), used.name


def _separator(text: str) -> str:
    """The separator that leaves the most cells free of the other separators."""
    unquoted = _QUOTED.sub('""', text[:100_000])
    lines = unquoted.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    if _is_spaced(lines):
        return " "

    def is_whole(cell: str) -> bool:
        return not _SEPARATOR.search(cell.strip()) or looks_numeric(cell)

    def score(separator: str) -> int:
        cells = [cell for line in lines if separator in line for cell in line.split(separator)]
        return sum(1 if is_whole(cell) else -1 for cell in cells if cell.strip())

    present = [mark for mark in SEPARATORS if mark in unquoted] or [","]
    return max(present, key=score) if len(present) > 1 else present[0]


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces alone part several columns of numbers or quoted text, each with a name."""
    top, *below = [*filter(str.strip, lines)] or [""]
    if "," in top or any(mark in line for line in lines for mark in "\t;|"):
        return False
    names, rows = top.split(), [line.split() for line in below]
    if all(_SPACED_THOUSANDS.fullmatch(" ".join(row)) for row in rows):
        return False
    widths = {len(row) for row in rows}
    values = ([cell for cell in row if cell in ('""', "NA") or looks_numeric(cell)] for row in rows)
    return widths in ({len(names)}, {len(names) + 1}) and all(len(row) > 1 for row in values)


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
    cells = ({at: text for at, cell in enumerate(row) if (text := cell.strip())} for row in rows)
    filled = dict(islice(((index, row) for index, row in enumerate(cells) if row), SAMPLE_ROWS))
    if not filled:
        raise InputError(f"{file.name} is empty.")
    if is_heading and (header := header_by_names(filled, is_heading)) is not None:
        return header
    if saved.separator == "," and ", " in "".join(top_lines[: lines[min(filled)]]):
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


def _has_row_names(saved: Sheet, top_lines: list[str]) -> bool:
    """Whether the rows start with names that have no heading, as R writes them.

    Such a header is one cell short. Only quotation marks or spaces between the cells tell that
    from a stray separator in every row.
    """
    names, *body = filter(None, saved.rows[saved.header : saved.header + SAMPLE_ROWS])
    if set(map(len, body)) != {len(names) + 1} or not any(row[-1] for row in body):
        return False
    line = saved.lines[saved.header + 1]
    return saved.separator == " " or "".join(top_lines[line - 1 : line]).startswith('"')
