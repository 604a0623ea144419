"""A student's own CSV, TSV or xlsx file, read as people save them."""

import os
import warnings
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polytutor.datasets import not_data
from polytutor.datasets.columns import BLANK, OTHER_MARK, WORD, CellColumn
from polytutor.datasets.header import looks_numeric
from polytutor.datasets.limits import check_cells
from polytutor.datasets.sheets import NotText, Sheet, read_sheet
from polytutor.datasets.summaries import find_summaries
from polytutor.errors import InputError

LINES_NAMED = 5  # in one warning


class TableWarning(UserWarning):
    """Something in a file was left out, or could be read in another way."""


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    missing: str | float | Collection[str | float] = (),
    keep: str | int | Collection[str | int] = (),
    skip: int | Collection[int] = (),
    header_line: int | None = None,
    separator: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """The table in a CSV, TSV or xlsx file; `attrs["left_out"]` holds the lines that are not data.

    Args:
        sheet: A workbook's sheet, by name or by position from 0.
        decimal: The decimal mark, "." or ",", where a file leaves it in doubt.
        missing: Further texts or numbers that stand for no value.
        keep: Lines that are data, whatever they look like, and texts such as "NA" that are labels.
        skip: Lines that are not data.
        header_line: The line of the column names. Lines are counted from 1.
        separator: The character between the cells of a text file.
        encoding: That of a text file that is not UTF-8, such as "windows-1252".
    """
    if decimal not in (None, *OTHER_MARK):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    try:
        saved = read_sheet(
            path, sheet=sheet, header_line=header_line, separator=separator, encoding=encoding
        )
    except NotText as error:
        raise NotText(
            f"{error} Or, for a plain 'CSV' from Excel for Windows in a Western European "
            "language, pass encoding='windows-1252'."
        ) from None
    absent = {form for mark in _several(missing) for form in (mark, str(mark))}
    reading = _Reading(Path(path), saved, absent, _several(keep))
    reading.leave_out_text(_several(skip))
    reading.settle_decimal_mark(decimal)
    reading.leave_out_summaries()
    reading.fill_down_groups()
    table = reading.table()
    for remark in reading.remarks:
        warnings.warn(remark, TableWarning, stacklevel=2)
    return table


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


class _Reading:
    """A sheet on its way to being a table, and what its reader should be warned of."""

    def __init__(
        self, file: Path, saved: Sheet, missing: set[str | float], keep: list[str | int]
    ) -> None:
        self.file, self.saved = file.name, saved
        self.kept_texts = {item for item in keep if isinstance(item, str)}
        self.kept_lines = [item for item in keep if not isinstance(item, str)]
        self.header = [cell.strip() for cell in saved.rows[saved.header]]
        self.columns = _cell_columns(file, self.header, saved.rows[saved.header + 1 :], missing)
        self.lines = np.fromiter(saved.lines[saved.header + 1 :], dtype=int)
        self.decimal = "."
        self.remarks: list[str] = []
        titles = zip(saved.lines[: saved.header], saved.rows, strict=False)
        self.left_out = {line: _joined(row) for line, row in titles if _joined(row)}

    def leave_out_text(self, skip: list[int]) -> None:
        """Leave out empty rows and columns, skipped lines, repeated headers, units and notes."""
        self._drop(self._rows_of([""] * len(self.columns)))
        self._leave_out(np.isin(self.lines, skip))
        # A plain title needs no remark, but numbers above the header could have been meant as data.
        titles = zip(self.saved.lines[: self.saved.header], self.saved.rows, strict=False)
        lines = [line for line, row in titles if sum(map(looks_numeric, row)) > 1]
        lines += self._leave_out(self._rows_of([column.name for column in self.columns]))
        rows = np.arange(len(self.lines))
        has_units = len(rows) > 1 and not_data.has_units(self.columns)
        units = self._leave_out(rows == 0) if has_units else []
        start = not_data.first_note(self.columns, self.lines)
        lines += units + self._leave_out(np.arange(len(self.lines)) >= start)
        if lines:
            self.remarks.append(
                f"{self.file}: left out as not being data: {self._named(sorted(lines))}."
                + "".join(f" If line {n} holds the names, pass header_line={n}." for n in units)
            )
        self._check_widths()
        self._name_columns()

    def settle_decimal_mark(self, given: str | None) -> None:
        """Decide how to read 1.234 and 1,234, in the columns that do not decide it themselves."""
        unsure = {c.name: (c, cell) for c in self.columns if (cell := c.ambiguous_cell())}
        if given or not unsure:
            self.decimal = given or "."
            return
        marks = {mark for column in self.columns if (mark := column.proven_mark())}
        numeric = [column for column in self.columns if column.is_mostly_numbers]
        if self.saved.separator == "," and not any("," in "".join(c.texts) for c in numeric):
            marks = {"."}
        marks = marks or {
            "," if "." in cell else "."
            for column, cell in unsure.values()
            if column.has_thousands()
        }
        if len(marks) != 1:
            column, cell = next(iter(unsure.values()))
            mark = "." if "." in cell else ","
            raise InputError(
                f"{self._where(column, cell)} can be read in two ways. Pass decimal={mark!r} if "
                f"{mark!r} is the decimal mark, or decimal={OTHER_MARK[mark]!r} if it groups "
                "thousands."
            )
        (self.decimal,) = marks

    def leave_out_summaries(self) -> None:
        """Leave out totals, subtotals and averages, and point out rows that may be those."""
        numbers = [self._numbers(c) if c.is_mostly_numbers else None for c in self.columns]
        with np.errstate(all="ignore"):  # sums of huge numbers may overflow, and then match nothing
            sure, doubtful = find_summaries(not_data.figures_of(self.columns, numbers, self.lines))
        maybe = [line for line in self.lines[doubtful].tolist() if line not in self.kept_lines]
        if lines := self._leave_out(np.isin(np.arange(len(self.lines)), sure)):
            self.remarks.append(
                f"{self.file}: left out as totals or averages of other rows: {self._named(lines)}. "
                f"If they are data, pass keep={_listed(lines)}."
            )
        if maybe:
            self.remarks.append(
                f"{self.file}: kept, but may be totals or averages of other rows: "
                f"{self._named(maybe)}. Pass skip={maybe} if so, or keep={maybe} if they are data."
            )

    def fill_down_groups(self) -> None:
        """Repeat the names in leading columns that give each only at the top of its group."""
        for place, column in enumerate(self.columns):
            empty = column.holds("")
            if column.is_mostly_numbers or empty[0] or empty.mean() < 0.5 or (~empty).sum() < 2:
                return
            above = np.maximum.accumulate(np.where(empty, 0, np.arange(len(empty))))
            self.columns[place] = column.take(above)
            self.remarks.append(
                f"{self.file}: most of column {column.name!r} is empty, as when cells were merged, "
                "so each empty cell was given the name above it. Type NA in any that has none."
            )

    def table(self) -> pd.DataFrame:
        """The columns as numbers or text."""
        table = pd.DataFrame({column.name: self._values(column) for column in self.columns})
        table.attrs["left_out"] = dict(sorted(self.left_out.items()))
        return table

    def _values(self, column: CellColumn) -> NDArray | pd.Series:
        words = np.flatnonzero(column.kinds == WORD)
        if not len(words):
            self._remark_on_dashes(column)
            return self._numbers(column)
        if column.is_mostly_numbers:
            cell = column.texts[column.codes[words[0]]]
            self.remarks.append(
                f"{self._where(column, cell)} is not a number like the others, so the column was "
                f"read as text. Correct the cell, or pass missing={cell!r} if it stands for no "
                f"value, or skip={self.lines[words[0]]} if the line is not data."
                + f" If it holds the names, pass header_line={self.lines[0]}."
                * (0 in words)
            )
        if not column.has_na_among_codes():
            return column.words(self.kept_texts)
        means_missing = any("NA" in c.texts and c.is_mostly_numbers for c in self.columns)
        if means_missing and "NA" not in self.kept_texts:
            self.remarks.append(
                f"{self._where(column, 'NA')} was kept as a label like the others. Pass "
                "missing='NA' if it stands for no value, or keep='NA' if it is a label."
            )
        return column.words({"NA", *self.kept_texts})

    def _remark_on_dashes(self, column: CellColumn) -> None:
        if (
            BLANK in column.kinds
            and "-" in {*column.texts} - {*column.missing}
            and column.is_money()
        ):
            self.remarks.append(
                f"{self._where(column, '-')} was read as missing, but accounts also write zero so. "
                "Type 0 in such cells, or pass missing='-' if they have no value."
            )

    def _numbers(self, column: CellColumn) -> NDArray:
        return column.numbers(self.decimal if len(column.marks) > 1 else min(column.marks))

    def _rows_of(self, cells: list[str]) -> NDArray[np.bool_]:
        """For each row, whether it has just these cells."""
        rows = np.ones(len(self.lines), dtype=bool)
        for column, cell in zip(self.columns, cells, strict=True):
            if rows.any():
                rows &= column.holds(cell)
        return rows

    def _drop(self, rows: NDArray[np.bool_]) -> None:
        if rows.all():
            top = self.saved.lines[self.saved.header]
            raise InputError(f"{self.file} has column names on line {top}, but no rows under them.")
        if rows.any():
            self.columns = [column.take(~rows) for column in self.columns]
            self.lines = self.lines[~rows]

    def _leave_out(self, rows: NDArray[np.bool_]) -> list[int]:
        """Drop these rows unless the caller keeps them, and give their lines."""
        if not rows.any():
            return []
        rows = rows & ~np.isin(self.lines, self.kept_lines)
        lines = self.lines[rows].tolist()
        self.left_out |= {line: _joined(self.saved.row_at(line)) for line in lines}
        self._drop(rows)
        return lines

    def _check_widths(self) -> None:
        separator, width = self.saved.separator, len(self.header)
        for column in self.columns[width:] if separator else []:
            for line in self.lines[~column.holds("")][:1]:
                row = self.saved.row_at(line)
                raise InputError(
                    f"{self.file}, line {line}: {str(separator).join(row)[:80]!r} has {len(row)} "
                    f"cells, but the header names {width}. Name every column, row names too, and "
                    f"put quotation marks round a value that holds {separator!r}."
                    + " For one column with decimal commas, pass separator=';'."
                    * (width == 1)
                )

    def _name_columns(self) -> None:
        named: dict[str, CellColumn] = {}
        for place, column in enumerate(self.columns, 1):
            name = " ".join(normalize("NFC", column.name).split()) or f"column_{place}"
            if name in named:
                raise InputError(f"{self.file} has two columns called {name!r}. Rename one.")
            if column.name or any(column.texts):
                named[name] = column if name == column.name else replace(column, name=name)
        self.columns = list(named.values())

    def _where(self, column: CellColumn, cell: str) -> str:
        line = self.lines[column.holds(cell).argmax()]
        return f"{self.file}, line {line}: {cell!r} in column {column.name!r}"

    def _named(self, lines: list[int]) -> str:
        shown = [f"line {n} ({_joined(self.saved.row_at(n))[:60]!r})" for n in lines[:LINES_NAMED]]
        more = len(lines) - LINES_NAMED
        return ", ".join(shown) + f" and {more} more" * (more > 0)


def _cell_columns(
    file: Path, header: list[str], rows: Sequence[Sequence[str]], missing: set[str | float]
) -> list[CellColumn]:
    widths = {len(header), *map(len, rows)}
    width = max(widths)
    check_cells(file, width * len(rows))
    if len(widths) > 1:
        rows = [row if len(row) == width else (*row, *[""] * (width - len(row))) for row in rows]
    cells = np.fromiter(chain.from_iterable(rows), object, width * len(rows)).reshape(-1, width)
    names = header + [""] * (width - len(header))
    return [CellColumn.of(name, cells[:, place], missing) for place, name in enumerate(names)]


def _joined(row: Sequence[str]) -> str:
    return " ".join(filter(None, map(str.strip, row)))


def _listed(lines: list[int]) -> str:
    return str(lines) if len(lines) <= 4 * LINES_NAMED else 'list(table.attrs["left_out"])'
