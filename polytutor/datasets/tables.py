"""A student's own CSV, TSV or xlsx file, read as people save them."""

import os
import re
import warnings
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polytutor.datasets import not_data
from polytutor.datasets.body import read_body
from polytutor.datasets.columns import BLANK, NO_TEXT, OTHER_MARK, WORD, Column
from polytutor.datasets.header import looks_numeric
from polytutor.datasets.sheets import NotText, Sheet, read_sheet
from polytutor.datasets.summaries import find_summaries
from polytutor.errors import InputError

LINES_NAMED = 5  # in one warning

_CODE = re.compile(r"[A-Z][A-Z&/ -]*[A-Z]")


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
    absent = {form for mark in _several(missing) for form in (mark, str(mark))}
    file, kept = Path(path), _several(keep)
    read = partial(read_sheet, file, header_line=header_line, sheet=sheet, separator=separator)
    try:
        reading = _Reading(file, read(encoding=encoding, top_only=True), absent, kept)
    except pd.errors.ParserError:  # the whole sheet shows which row is too wide or does not end
        reading = _Reading(file, read(encoding=encoding), absent, kept)
    except NotText as error:
        raise NotText(
            f"{error} Or, for a plain 'CSV' from Excel for Windows in a Western European "
            "language, pass encoding='windows-1252'."
        ) from None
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

    def __init__(self, file: Path, saved: Sheet, missing: set, keep: list[str | int]) -> None:
        self.file, self.saved, self.row_at = file.name, saved, saved.row_at
        self.columns, self.lines = read_body(file, saved, missing)
        self.kept_texts = {item for item in keep if isinstance(item, str)}
        self.kept_lines = {item for item in keep if not isinstance(item, str)}
        self.remarks: list[str] = []
        titles = zip(saved.lines[: saved.header], saved.rows, strict=False)
        self.left_out = {line: _joined(row) for line, row in titles if _joined(row)}

    def leave_out_text(self, skip: list[int]) -> None:
        """Leave out empty rows and columns, skipped lines, repeated headers, units and notes."""
        # A plain title needs no remark, but numbers above the header could have been meant as data.
        lines = [line for line in self.left_out if sum(map(looks_numeric, self.row_at(line))) > 1]
        self._drop(self._lines_of([""] * len(self.columns)))
        self._leave_out(self.lines[np.isin(self.lines, skip)] if skip else [])
        lines += self._leave_out(self._lines_of([column.name for column in self.columns]))
        has_units = len(self.lines) > 1 and not_data.has_units(self.columns)
        units = self._leave_out(self.lines[:1]) if has_units else []
        first_note = not_data.first_note(self.columns, self.lines)
        lines += units + self._leave_out(self.lines[first_note:])
        if lines:
            self.remarks.append(
                f"{self.file}: left out as not being data: {self._named(sorted(lines))}."
                + "".join(f" If line {n} holds the names, pass header_line={n}." for n in units)
            )
        self._check_widths()
        self._name_columns()

    def settle_decimal_mark(self, given: str | None) -> None:
        """Decide how to read 1.234 and 1,234, in the columns that do not decide it themselves."""
        unsure = [(column, cell) for column in self.columns if (cell := column.ambiguous_cell())]
        if not unsure:
            return
        marks = {mark for column in self.columns if (mark := column.proven_mark())}
        numeric = [column for column in self.columns if column.is_mostly_numbers]
        if self.saved.separator == "," and not any("," in "".join(c.texts) for c in numeric):
            marks = {"."}
        marks = {given} if given else marks
        marks = marks or {
            "," if "." in cell else "." for column, cell in unsure if column.has_thousands()
        }
        if len(marks) != 1:
            column, cell = unsure[0]
            mark = "." if "." in cell else ","
            raise InputError(
                f"{self._where(column, cell)} can be read in two ways. Pass decimal={mark!r} if "
                f"{mark!r} is the decimal mark, or decimal={OTHER_MARK[mark]!r} if it groups "
                "thousands."
            )
        for column, _ in unsure:
            column.decimal = min(marks)

    def leave_out_summaries(self) -> None:
        """Leave out totals, subtotals and averages, and point out rows that may be those."""
        sure, doubtful = find_summaries(self.columns, self.lines)
        sure.update(range(not_data.first_caption(self.columns), len(self.lines)))
        maybe = sorted({self.lines.item(row) for row in doubtful - sure} - self.kept_lines)
        if lines := self._leave_out(self.lines.item(row) for row in sorted(sure)):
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
        for column in self.columns:
            if column.is_mostly_numbers or 2 * column.counts[BLANK] < len(self.lines):
                return
            empty = column.holds("")
            if empty[0] or empty.mean() < 0.5 or (~empty).sum() < 2:
                return
            above = np.maximum.accumulate(np.where(empty, 0, np.arange(len(empty))))
            column.codes = column.codes[above]
            self.remarks.append(
                f"{self.file}: most of column {column.name!r} is empty, as when cells were merged, "
                "so each empty cell was given the name above it. Type NA in any that has none."
            )

    def table(self) -> pd.DataFrame:
        """The columns as numbers or text."""
        table = pd.DataFrame({c.name: self._values(c) for c in self.columns}, copy=False)
        table.attrs["left_out"] = dict(sorted(self.left_out.items()))
        return table

    def _values(self, column: Column) -> NDArray:
        if not column.counts[WORD]:
            self._remark_on_dashes(column)
            return column.numbers
        if column.is_mostly_numbers:
            row = int(np.argmax(column.kinds == WORD))
            cell, line = column.text(row), self.lines[row]
            self.remarks.append(
                f"{self._where(column, cell)} is not a number like the others, so the column was "
                f"read as text. Correct the cell, or pass missing={cell!r} if it stands for no "
                f"value, or skip={line} if the line is not data."
                + (f" If it holds the names, pass header_line={line}." if row == 0 else "")
            )
        is_open = "NA" in column.texts and "NA" not in {*self.kept_texts, *column.missing}
        if is_open and self._is_na_a_label(column):
            return column.words({"NA", *self.kept_texts})
        return column.words(self.kept_texts)

    def _is_na_a_label(self, column: Column) -> bool:
        """Whether NA is one of a column's labels, as for North America. A doubt is remarked on.

        It is so among codes such as EMEA. Among names it is missing, since Europe, Asia and NA
        cannot be told from Yes, No and NA.
        """
        labels = set(column.texts) - NO_TEXT.union(column.missing)
        names = [label for label in labels if len(label) > 1 and label[0].isupper()]
        if 2 * len(names) <= len(labels) or {name.upper() for name in names} <= {"TRUE", "FALSE"}:
            return False
        text = self.saved.text
        if all(f'"{name}"'.encode() in text for name in sorted(names)[:3]) and b'"NA"' not in text:
            return False  # R quotes every label, but not a missing value
        are_codes = 2 * sum(bool(_CODE.fullmatch(name)) for name in names) > len(labels)
        first_gaps = (
            self.row_at(self.lines[np.argmax(c.kinds == BLANK)])
            for c in self.columns
            if c.is_mostly_numbers and c.counts[BLANK]
        )
        is_for_numbers = any("NA" in map(str.strip, row) for row in first_gaps)
        if are_codes == is_for_numbers:
            self.remarks.append(
                f"{self._where(column, 'NA')} was "
                f"{'kept as a label like the others' if are_codes else 'read as missing'}. "
                "Pass missing='NA' if it stands for no value, or keep='NA' if it is a label."
            )
        return are_codes

    def _remark_on_dashes(self, column: Column) -> None:
        has_dash = column.counts[BLANK] and "-" in column.texts and "-" not in column.missing
        if has_dash and column.is_money():
            self.remarks.append(
                f"{self._where(column, '-')} was read as missing, but accounts also write zero so. "
                "Type 0 in such cells, or pass missing='-' if they have no value."
            )

    def _lines_of(self, cells: list[str]) -> list[int]:
        """The lines that have just these cells."""
        pairs = list(zip(self.columns, cells, strict=True))
        if not all(len(column.plain) or cell in column.texts for column, cell in pairs):
            return []
        likely = np.logical_and.reduce([column.holds(cell) for column, cell in pairs])
        return [n for n in self.lines[likely].tolist() if _joined(self.row_at(n)) == _joined(cells)]

    def _drop(self, lines: list[int]) -> None:
        if len(lines) == len(self.lines):
            top = self.saved.lines[self.saved.header]
            raise InputError(f"{self.file} has column names on line {top}, but no rows under them.")
        if lines:
            others = ~np.isin(self.lines, lines)
            self.columns = [column.take(others) for column in self.columns]
            self.lines = self.lines[others]

    def _leave_out(self, lines: Iterable[int]) -> list[int]:
        """Drop these lines, and give them back but for those that the caller keeps."""
        lines = [int(line) for line in lines if line not in self.kept_lines]
        self.left_out |= {line: _joined(self.row_at(line)) for line in lines}
        self._drop(lines)
        return lines

    def _check_widths(self) -> None:
        separator, width = self.saved.separator, len(self.saved.rows[self.saved.header])
        for column in self.columns[width:] if separator else []:
            for line in self.lines[~column.holds("")][:1]:
                row = self.row_at(line)
                raise InputError(
                    f"{self.file}, line {line}: {str(separator).join(row)[:80]!r} has {len(row)} "
                    f"cells, but the header names {width}. Name every column, row names too, and "
                    f"put quotation marks round a value that holds {separator!r}."
                    + (
                        " For one column with decimal commas, pass separator=';'."
                        if width == 1
                        else ""
                    )
                )

    def _name_columns(self) -> None:
        named: dict[str, Column] = {}
        for place, column in enumerate(self.columns, 1):
            name = " ".join(normalize("NFC", column.name).split()) or f"column_{place}"
            if name in named:
                raise InputError(f"{self.file} has two columns called {name!r}. Rename one.")
            if column.name or any(column.texts):
                named[name], column.name = column, name
        self.columns = list(named.values())

    def _where(self, column: Column, cell: str) -> str:
        line = self.lines[column.holds(cell).argmax()]
        return f"{self.file}, line {line}: {cell!r} in column {column.name!r}"

    def _named(self, lines: list[int]) -> str:
        shown = [f"line {n} ({_joined(self.row_at(n))[:60]!r})" for n in lines[:LINES_NAMED]]
        more = len(lines) - LINES_NAMED
        return ", ".join(shown) + (f" and {more} more" if more > 0 else "")


def _joined(row: Sequence[str]) -> str:
    return " ".join(filter(None, map(str.strip, row)))


def _listed(lines: list[int]) -> str:
    return str(lines) if len(lines) <= 4 * LINES_NAMED else 'list(table.attrs["left_out"])'
