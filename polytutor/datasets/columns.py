"""A column of cells turned into numbers, however its author's country writes them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np

from polytutor.datasets.sheets import Numeral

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
    return re.compile(rf"{signed}|{bracketed}|{digits}-|[-+]?[Ii]nf")


_ORDINARY = re.compile(r"[-+0-9.eE]*")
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
    missing: Collection[str | float]  # text matches by spelling, and a number by value

    @cached_property
    def typed(self) -> list[str]:
        """The cells whose value depends on how they are read."""
        empty = NO_NUMBER.union(self.missing)
        return [cell for cell in self.cells if cell not in empty and type(cell) is not Numeral]

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks under which every cell is a number."""
        if self.ordinary is None:
            return {mark for mark in _NUMBER if all(map(_NUMBER[mark].fullmatch, self.typed))}
        is_whole = self.ordinary.dtype.kind == "i"
        return {".", ","} if is_whole or all(map(_NUMBER[","].fullmatch, self.typed)) else {"."}

    @cached_property
    def ordinary(self) -> np.ndarray | None:
        """The numbers, if all are written as Python writes them: the usual, quicker case."""
        if _ORDINARY.fullmatch("".join(self.cells)) and not self.missing:
            with suppress(ValueError):
                return _array([cell or "nan" for cell in self.cells])
        return None

    def ambiguous_cell(self) -> str | None:
        """A cell such as 1,234 that the rest of the column does not settle."""
        if len(self.marks) < 2:
            return None
        return next((cell for cell in self.typed if "." in cell or "," in cell), None)

    def stray_cell(self) -> str | None:
        """The first cell that is not a number, in a column that is mostly numbers."""
        counts = Counter(self.typed)
        strays = min(
            (
                {c: n for c, n in counts.items() if not number.fullmatch(c)}
                for number in _NUMBER.values()
            ),
            key=lambda found: sum(found.values()),
        )
        total = len(self.typed) + list(map(type, self.cells)).count(Numeral)
        return next(iter(strays)) if 0 < 2 * sum(strays.values()) <= total else None

    def numbers(self, decimal: str) -> np.ndarray:
        """The column as integers if that is what it holds, and otherwise as floats."""
        if decimal == "." and self.ordinary is not None:
            return self.ordinary
        empty = NO_NUMBER.union(self.missing)
        plain = [
            "nan" if cell in empty else cell if type(cell) is Numeral else _plain(cell, decimal)
            for cell in self.cells
        ]
        values = _array(plain)
        is_code = np.isin(values, [code for code in self.missing if not isinstance(code, str)])
        return np.where(is_code, np.nan, values) if is_code.any() else values

    def words(self) -> list[bool | None] | list[str | None]:
        """The column as text, or as True and False."""
        empty = NO_TEXT.union(self.missing)
        if all(cell.upper() in ("TRUE", "FALSE") for cell in self.cells if cell not in empty):
            return [None if cell in empty else cell.upper() == "TRUE" for cell in self.cells]
        return [None if cell in empty else normalize("NFC", str(cell)) for cell in self.cells]


def _array(plain: list[str]) -> np.ndarray:
    try:
        return np.fromiter(map(int, plain), dtype=np.int64)
    except (ValueError, OverflowError):
        return np.fromiter(map(float, plain), dtype=float)


def _plain(cell: str, decimal: str) -> str:
    plain = cell.translate(_PLAIN[decimal])
    if plain.endswith("-"):  # as bank and accounting exports write a minus
        return "-" + plain[:-1]
    return f"{float(plain[:-1]) / 100:.15g}" if plain.endswith("%") else plain
