"""A student's own CSV, TSV or xlsx file, read as people save them."""

import os
import re
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from .columns import NO_NUMBER, OTHER_MARK, Column
from .sheets import SAMPLE_ROWS, Numeral, Sheet, check_cells, looks_numeric, read_sheet

Rows = dict[int, list[str]]  # trimmed cells, by line of the file

_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|mean|average)( \(.*\))?:?", re.IGNORECASE)
_NOTE = re.compile(r"[*#†(]|.*:(\s|$)|\S+\s+\S+\s+\S+\s+\S|(notes?|sources?|end)\b", re.IGNORECASE)


class TableWarning(UserWarning):
    """Something in a file was left out, or could not be read as a number."""


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    missing: str | Collection[str] = (),
    header_line: int | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """The table in a CSV, TSV or xlsx file; `attrs["left_out"]` holds the lines around it."""
    if decimal not in (None, *OTHER_MARK):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    saved = read_sheet(
        path, sheet=sheet, header_line=header_line, separator=separator, encoding=encoding
    )
    file = Path(path).name
    rows = {
        line: [cell if type(cell) is Numeral else cell.strip() for cell in row]
        for line, row in zip(saved.lines, saved.rows, strict=True)
        if "".join(row).strip()
    }
    top = saved.lines[saved.header]
    header = rows.pop(top)
    if header_line is None:
        _check_header(file, top, header)
    left_out = _set_aside(rows, top, header)
    if not rows:
        raise ValueError(f"{file} has column names on line {top}, but no rows under them.")
    if saved.separator is not None:
        _check_widths(file, rows, header, saved.separator)

    absent = {missing} if isinstance(missing, str) else {str(value) for value in missing}
    columns = _columns(file, rows, header, absent)
    decimal_of_file = _decimal_mark(columns, saved)
    values = {}
    for column in columns:
        values[column.name] = _values(file, list(rows), column, decimal, decimal_of_file)
    table = pd.DataFrame(values)
    table.attrs["left_out"] = {line: " ".join(filter(None, row)) for line, row in left_out.items()}
    # A plain title needs no remark; any other line could have been meant as data.
    if any(line > top or sum(map(looks_numeric, row)) > 1 for line, row in left_out.items()):
        shown = [f"line {line} ({text[:60]!r})" for line, text in table.attrs["left_out"].items()]
        more = f" and {len(shown) - 5} more" if len(shown) > 5 else ""
        message = f"{file}: left out as not being data: {', '.join(shown[:5])}{more}."
        warnings.warn(message, TableWarning, stacklevel=2)
    return table


def _check_header(file: str, line: int, header: list[str]) -> None:
    if all(looks_numeric(cell) for cell in header if cell):
        raise ValueError(
            f"{file}, line {line}: the table starts with numbers ({header[-1]!r}), where column "
            "names should be. Add a row of names above them, or say where the names are with "
            "header_line=. For a single column with decimal commas, pass separator=';'."
        )


def _set_aside(rows: Rows, top: int, header: list[str]) -> Rows:
    """Take out of `rows` the titles, repeated headers, and notes and totals under the table."""
    lines = [line for line, row in rows.items() if line < top or row == header]
    aside = {line: rows.pop(line) for line in lines}
    lines = list(rows)
    sample = [rows[line] for line in lines[:SAMPLE_ROWS]]
    numeric = {
        place
        for place in range(len(header))
        if 2 * sum(map(looks_numeric, cells := _cells_at(sample, place))) > len(cells)
    }
    end = len(lines)
    for index in range(len(lines) - 1, max(0, len(lines) - SAMPLE_ROWS), -1):
        row = rows[lines[index]]
        filled = {place: cell for place, cell in enumerate(row) if cell not in NO_NUMBER}
        if not filled:
            break
        place, label = next(iter(filled.items()))
        is_total = _SUMMARY.fullmatch(label) and _cells_at(sample, place).count(label) <= 1
        is_words = not looks_numeric(label) and (
            place in numeric or not any(looks_numeric(filled.get(at, "")) for at in numeric)
        )
        after_gap = lines[index] > lines[index - 1] + 1
        is_sparse = len(filled) == 1 < len(header) or 2 * len(filled) < len(header)
        is_note = is_words and (
            (_NOTE.match(label) and (is_sparse or place in numeric))
            or (is_sparse and (after_gap or place in numeric))
        )
        if is_total or is_note:
            end = index
        elif not (is_words and is_sparse):
            break
    aside |= {line: rows.pop(line) for line in lines[end:]}
    return dict(sorted(aside.items()))


def _cells_at(rows: list[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place] not in NO_NUMBER]


def _check_widths(file: str, rows: Rows, header: list[str], separator: str) -> None:
    for line, row in rows.items():
        if len(row) > len(header) and any(row[len(header) :]):
            raise ValueError(
                f"{file}, line {line}: {separator.join(row)[:80]!r} has {len(row)} cells, but the "
                f"header names {len(header)}. Name every column, and put quotation marks round "
                f"a value that holds {separator!r}."
            )


def _columns(file: str, rows: Rows, header: list[str], missing: set[str]) -> list[Column]:
    width = max(len(header), *map(len, rows.values()))
    check_cells(Path(file), width * len(rows))
    padded = (row + [""] * (width - len(row)) for row in [header, *rows.values()])
    columns: dict[str, Column] = {}
    for place, (title, *cells) in enumerate(zip(*padded, strict=True), 1):
        if not title and not any(cells):
            continue
        name = " ".join(title.split()) or f"column_{place}"
        if name in columns:
            raise ValueError(f"{file} has two columns called {name!r}. Rename one of them.")
        columns[name] = Column(name, cells, missing)
    return list(columns.values())


def _decimal_mark(columns: list[Column], saved: Sheet) -> set[str]:
    """The decimal marks that the file's unambiguous columns use, or that its format implies."""
    used = {mark for column in columns if len(column.marks) == 1 for mark in column.marks}
    has_comma = any("," in cell for column in columns if column.marks for cell in column.typed)
    return {"."} if saved.separator == "," and not has_comma else used


def _values(
    file: str, lines: list[int], column: Column, decimal: str | None, decimal_of_file: set[str]
) -> Any:
    def where(cell: str) -> str:
        return f"{file}, line {lines[column.cells.index(cell)]}: {cell!r} in column {column.name!r}"

    if not column.marks:
        if stray := column.stray_cell():
            warnings.warn(
                f"{where(stray)} is not a number like the others, so the column was read as text. "
                f"Correct the cell, or pass missing={stray!r} if it stands for no value.",
                TableWarning,
                stacklevel=3,
            )
        return column.words()
    if cell := column.ambiguous_cell():
        marks = {decimal} if decimal else decimal_of_file
        if len(marks) != 1:
            mark = "." if "." in cell else ","
            raise ValueError(
                f"{where(cell)} can be read in two ways. Pass decimal={mark!r} if {mark!r} is the "
                f"decimal mark, or decimal={OTHER_MARK[mark]!r} if it groups thousands."
            )
        return column.numbers(min(marks))
    return column.numbers(min(column.marks))
