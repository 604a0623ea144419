"""A student's own CSV, TSV or xlsx file, read as people save them."""

import os
import re
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import normalize

import pandas as pd

from polytutor.datasets import clean, sheets
from polytutor.datasets.columns import NO_NUMBER, OTHER_MARK, Column
from polytutor.datasets.header import looks_numeric
from polytutor.datasets.sheets import SAMPLE_ROWS, NotText, Numeral, Sheet, check_cells

Rows = dict[int, list[str]]  # trimmed cells, by line of the file

_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|mean|average)( \(.*\))?:?", re.IGNORECASE)
_NOTE = re.compile(r"[*#†(]|.*:(\s|$)|\S+\s+\S+\s+\S+\s+\S|(notes?|sources?|end)\b", re.IGNORECASE)


class TableWarning(UserWarning):
    """Something in a file was left out, or could not be read as a number."""


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    missing: str | float | Collection[str | float] = (),
    header_line: int | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """The table in a CSV, TSV or xlsx file; `attrs["left_out"]` holds the lines around it."""
    if decimal not in (None, *OTHER_MARK):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    marks = [missing] if isinstance(missing, str) or not isinstance(missing, Iterable) else missing
    absent = {form for mark in marks for form in (mark, str(mark))}
    file = sheets.existing(path)
    if zipfile.is_zipfile(file):
        saved = sheets.workbook_sheet(file, sheet, header_line)
    elif sheet is not None:
        raise ValueError(f"{file.name} is a text file, which has no sheets. Leave out sheet=.")
    else:
        try:
            text, encoding = sheets.decode(file, encoding)
        except NotText as error:
            raise NotText(
                f"{error} Or, for a plain 'CSV' from Excel for Windows in a Western European "
                "language, pass encoding='windows-1252'."
            ) from None
        read = partial(
            sheets.text_sheet, file, encoding=encoding, separator=separator, header_line=header_line
        )
        if not (absent or decimal) and (table := _if_clean(file, text, read)) is not None:
            return table
        saved = read(text)
    table, remarks = _table(file.name, saved, decimal, absent)
    for remark in remarks:
        warnings.warn(remark, TableWarning, stacklevel=2)
    return table


def _if_clean(file: Path, text: str, read: Callable[[str], Sheet]) -> pd.DataFrame | None:
    """A long table with nothing to remark on, of which only the ends need careful reading."""
    if (ends := clean.ends_of(text)) is None:
        return None
    try:
        saved = read(ends)
        sample, remarks = _table(file.name, saved, None, set())
    except ValueError:
        return None
    if remarks or saved.separator is None:
        return None
    check_cells(file, text.count(saved.separator) + text.count("\n"))
    above = ends.split("\n")[: saved.lines[saved.header + 1] - 1]
    start = sum(map(len, above)) + len(above)
    table = clean.read_like(sample, text[start:], ends[start:], saved.separator)
    if table is not None:
        table.attrs = sample.attrs
    return table


def _table(
    file: str, saved: Sheet, decimal: str | None, missing: set[str | float]
) -> tuple[pd.DataFrame, list[str]]:
    """The table, and what its reader should be warned of."""
    rows = _trimmed(saved)
    top = saved.lines[saved.header]
    header = rows.pop(top)
    left_out = _set_aside(rows, top, header)
    if not rows:
        raise ValueError(f"{file} has column names on line {top}, but no rows under them.")
    if saved.separator is not None:
        _check_widths(file, rows, header, saved.separator)

    columns, lines = _columns(file, rows, header, missing), list(rows)

    def where(column: Column, cell: str) -> str:
        return f"{file}, line {lines[column.cells.index(cell)]}: {cell!r} in column {column.name!r}"

    marks = {decimal} if decimal else _decimal_mark(columns, saved)
    remarks = []
    for column in columns:
        if len(marks) != 1 and (cell := column.ambiguous_cell()):
            mark = "." if "." in cell else ","
            raise ValueError(
                f"{where(column, cell)} can be read in two ways. Pass decimal={mark!r} if {mark!r} "
                f"is the decimal mark, or decimal={OTHER_MARK[mark]!r} if it groups thousands."
            )
        if not column.marks and (cell := column.stray_cell()):
            remarks.append(
                f"{where(column, cell)} is not a number like the others, so the column was read as "
                f"text. Correct the cell, or pass missing={cell!r} if it stands for no value."
            )
    table = pd.DataFrame({column.name: _values(column, marks) for column in columns})
    table.attrs["left_out"] = {line: " ".join(filter(None, row)) for line, row in left_out.items()}
    # A plain title needs no remark; any other line could have been meant as data.
    if any(line > top or sum(map(looks_numeric, row)) > 1 for line, row in left_out.items()):
        shown = [f"line {line} ({text[:60]!r})" for line, text in table.attrs["left_out"].items()]
        more = f" and {len(shown) - 5} more" if len(shown) > 5 else ""
        remarks.append(f"{file}: left out as not being data: {', '.join(shown[:5])}{more}.")
    return table, remarks


def _trimmed(saved: Sheet) -> Rows:
    """The rows that are not empty, trimmed in place so that a large table is held only once."""
    for row in saved.rows:
        row[:] = [cell if type(cell) is Numeral else cell.strip() for cell in row]
    return {line: row for line, row in zip(saved.lines, saved.rows, strict=True) if any(row)}


def _set_aside(rows: Rows, top: int, header: list[str]) -> Rows:
    """Take out of `rows` the titles, repeated headers, units, and notes and totals at the foot."""
    lines = [line for line, row in rows.items() if line < top or row == header]
    aside = {line: rows.pop(line) for line in lines}
    sample = list(islice(rows.values(), SAMPLE_ROWS))
    numeric = {
        place
        for place in range(len(header))
        if (cells := _cells_at(sample, place)) and 2 * sum(map(looks_numeric, cells)) >= len(cells)
    }
    lines = _foot(rows, sample, numeric, len(header))
    if sample and _is_units(sample[0], numeric):
        lines.append(next(iter(rows)))
    aside |= {line: rows.pop(line) for line in lines}
    return dict(sorted(aside.items()))


def _is_units(row: list[str], numeric: set[int]) -> bool:
    """Whether the row has words or dashes over the numbers, and no value of its own."""
    over_numbers = [cell for place, cell in enumerate(row) if place in numeric]
    over_text = [cell for place, cell in enumerate(row) if place not in numeric]
    return (
        not any(map(looks_numeric, over_numbers))
        and any(cell == "-" or cell not in NO_NUMBER for cell in over_numbers)
        and all(cell in NO_NUMBER or cell[0] in "([" for cell in over_text)
    )


def _foot(rows: Rows, sample: list[list[str]], numeric: set[int], width: int) -> list[int]:
    """The lines from the first note or total on, if no row of data follows it."""
    lines = list(rows)[-SAMPLE_ROWS:]
    end = len(lines)
    for index in range(len(lines) - 1, 0, -1):
        row = rows[lines[index]]
        filled = {place: cell for place, cell in enumerate(row) if cell not in NO_NUMBER}
        place, label = next(iter(filled.items()), (0, ""))
        if not label or looks_numeric(label):
            break
        is_total = _SUMMARY.fullmatch(label) and _cells_at(sample, place).count(label) <= 1
        is_sparse = len(filled) == 1 or 2 * len(filled) < width
        is_remark = is_sparse and not any(looks_numeric(filled.get(at, "")) for at in numeric)
        after_gap = lines[index] > lines[index - 1] + 1
        if is_total or (place in numeric and (is_sparse or _NOTE.match(label))):
            end = index
        elif not is_remark:
            break
        elif width > 1 and (after_gap or _NOTE.match(label)):
            end = index
    return lines[end:]


def _cells_at(rows: list[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place] not in NO_NUMBER]


def _check_widths(file: str, rows: Rows, header: list[str], separator: str) -> None:
    for line, row in rows.items():
        if len(row) > len(header) and any(row[len(header) :]):
            raise ValueError(
                f"{file}, line {line}: {separator.join(row)[:80]!r} has {len(row)} cells, but the "
                f"header names {len(header)}. Name every column, and put quotation marks round "
                f"a value that holds {separator!r}."
                + (" For one column with decimal commas, pass separator=';'." * (len(header) == 1))
            )


def _columns(file: str, rows: Rows, header: list[str], missing: set[str | float]) -> list[Column]:
    width = max(len(header), *map(len, rows.values()))
    check_cells(Path(file), width * len(rows))
    columns: dict[str, Column] = {}
    for place, title in enumerate(header + [""] * (width - len(header))):
        cells = [row[place] if place < len(row) else "" for row in rows.values()]
        if not title and not any(cells):
            continue
        name = " ".join(normalize("NFC", title).split()) or f"column_{place + 1}"
        if name in columns:
            raise ValueError(f"{file} has two columns called {name!r}. Rename one of them.")
        columns[name] = Column(name, cells, missing)
    return list(columns.values())


def _decimal_mark(columns: list[Column], saved: Sheet) -> set[str]:
    """The decimal marks that the file's unambiguous columns use, or that its format implies."""
    used = {mark for column in columns if len(column.marks) == 1 for mark in column.marks}
    has_comma = any("," in "".join(column.cells) for column in columns if column.marks)
    return {"."} if saved.separator == "," and not has_comma else used


def _values(column: Column, marks_of_file: set[str]) -> Any:
    if not column.marks:
        return column.words()
    if column.ambiguous_cell():
        return column.numbers(min(marks_of_file))
    return column.numbers("." if "." in column.marks else ",")
