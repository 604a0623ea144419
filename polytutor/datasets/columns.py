"""A column of cells turned into numbers, however its author's country writes them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .sheets import Numeral

NO_TEXT = frozenset({"", "NA", "#N/A"})
NO_NUMBER = NO_TEXT | {
    *("na", "N/A", "n/a", "n.a.", "NaN", "nan", "NULL", "null", "None"),
    *("-", "--", "–", "—", ".", "..", "?"),
}
OTHER_MARK = {".": ",", ",": "."}
_SPACES = " \u00a0\u202f\u2009"
_CURRENCIES = "$€£¥₹"


def _number_pattern(decimal: str) -> re.Pattern[str]:
    point, group = re.escape(decimal), f"[{OTHER_MARK[decimal]}{_SPACES}'’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"  # last: lakhs
    digits = rf"(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][-+−]?\d+)?"
    before, after = f"[{_CURRENCIES}][{_SPACES}]*", f"(?:[{_SPACES}]?[{_CURRENCIES}%])?"
    signed = rf"(?:[-+−–]?(?:{before})?|{before}[-−–]){digits}{after}"
    bracketed = rf"(?:{before})?\((?:{before})?{digits}{after}\)"  # an accountant's minus
    return re.compile(rf"{signed}|{bracketed}|[-+]?[Ii]nf")


_NUMBER = {mark: _number_pattern(mark) for mark in OTHER_MARK}
_PLAIN = {
    mark: str.maketrans(f"{mark}−–(", ".---", f"{other}{_SPACES}'’{_CURRENCIES})")
    for mark, other in OTHER_MARK.items()
}


@dataclass(frozen=True)
class Column:
    """A named column of trimmed cells."""

    name: str
    cells: Sequence[str]
    missing: Collection[str]

    @cached_property
    def typed(self) -> list[str]:
        """The cells whose value depends on how they are read."""
        empty = NO_NUMBER.union(self.missing)
        return [cell for cell in self.cells if cell not in empty and type(cell) is not Numeral]

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks under which every cell is a number."""
        return {mark for mark, number in _NUMBER.items() if all(map(number.fullmatch, self.typed))}

    def ambiguous_cell(self) -> str | None:
        """A cell such as 1,234 that the rest of the column does not settle."""
        if len(self.marks) < 2:
            return None
        return next((cell for cell in self.typed if "." in cell or "," in cell), None)

    def stray_cell(self) -> str | None:
        """The first cell that is not a number, in a column that is mostly numbers."""
        strays = min(
            ([c for c in self.typed if not number.fullmatch(c)] for number in _NUMBER.values()),
            key=len,
        )
        stored = sum(type(cell) is Numeral for cell in self.cells)
        return strays[0] if 0 < 2 * len(strays) <= len(self.typed) + stored else None

    def numbers(self, decimal: str) -> np.ndarray:
        """The column as integers if that is what it holds, and otherwise as floats."""
        empty = NO_NUMBER.union(self.missing)
        plain = [
            "nan" if cell in empty else cell if type(cell) is Numeral else _plain(cell, decimal)
            for cell in self.cells
        ]
        try:
            return np.array([int(cell) for cell in plain], dtype=np.int64)
        except (ValueError, OverflowError):
            return np.array([float(cell) for cell in plain])

    def words(self) -> list[bool | None] | list[str | None]:
        """The column as text, or as True and False."""
        empty = NO_TEXT.union(self.missing)
        if all(cell.upper() in ("TRUE", "FALSE") for cell in self.cells if cell not in empty):
            return [None if cell in empty else cell.upper() == "TRUE" for cell in self.cells]
        return [None if cell in empty else str(cell) for cell in self.cells]


def _plain(cell: str, decimal: str) -> str:
    plain = cell.translate(_PLAIN[decimal])
    return f"{float(plain[:-1]) / 100:.15g}" if plain.endswith("%") else plain
