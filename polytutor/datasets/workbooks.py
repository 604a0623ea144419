"""The cells of one sheet of an xlsx workbook, as text."""

import re
import warnings
import zipfile
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from polytutor.datasets.limits import SAMPLE_ROWS, check_bytes, check_cells
from polytutor.errors import InputError

_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]+(\d+)""")


class Numeral(str):
    """A cell that is surely this number, so that its point is a decimal point."""

    __slots__ = ()


def workbook_rows(file: Path, sheet: str | int | None) -> list[list[str]]:
    """The rows of the sheet with this name or position, or of the only one with a table."""
    import openpyxl

    with file.open("rb") as stream, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # openpyxl warns of styles and charts, which we never read
        try:
            check_bytes(file, sum(entry.file_size for entry in zipfile.ZipFile(stream).infolist()))
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            pages = {page.title: page for page in book.worksheets}
            for page in pages.values():
                page.reset_dimensions()  # some programs record a wrong size
            rows, cells = [], 0
            chosen = pages[_sheet_name(file, pages, sheet)]
            for values in chosen.values:
                cells += len(values) + 1
                check_cells(file, cells)
                rows.append([_cell_text(value) for value in values])
            _fill_merged(file, rows, chosen)
        except (KeyError, OSError, SyntaxError, zipfile.BadZipFile):
            raise InputError(
                f"{file.name} is not an .xlsx workbook, or is damaged. "
                "Save it from your spreadsheet as .xlsx or as 'CSV UTF-8'."
            ) from None
    return rows


def _fill_merged(file: Path, rows: list[list[str]], page: Any) -> None:
    """Give a cell that is merged down several rows to each of them."""
    from openpyxl.utils import column_index_from_string

    # openpyxl lists merged cells only if it loads a whole workbook, at many times the memory.
    with page._get_source() as source:
        merged = _MERGED.findall(source.read())
    filled = 0
    for letters, top, bottom in merged:
        place = column_index_from_string(letters.decode()) - 1
        first, *below = rows[int(top) - 1 : int(bottom)] or [[]]
        filled += len(below) * (place + 1)
        check_cells(file, filled)
        for row in filter(any, below if place < len(first) else []):
            row += [""] * (place + 1 - len(row))
            row[place] = first[place]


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
            raise InputError(
                f"{file.name} has several sheets: {', '.join(map(repr, found))}. "
                f"Choose one, as in sheet={found[0]!r}, or save it as a file of its own."
            )
    else:
        found = [name for name in pages if name.strip().lower() == str(wanted).strip().lower()]
        if isinstance(wanted, int) and 0 <= wanted < len(pages):
            found.append(list(pages)[wanted])
        if not found:
            raise InputError(
                f"{file.name} has no sheet {wanted!r}. It has {', '.join(map(repr, pages))}."
            )
    if not found:
        raise InputError(f"{file.name} is empty.")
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
