"""A column of cells turned into numbers or words, however its author's country writes them."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polytutor.datasets.header import looks_numeric
from polytutor.datasets.workbooks import Numeral

NO_TEXT = frozenset({"", "NA", "#N/A"})
NO_NUMBER = NO_TEXT | {
    *("na", "N/A", "n/a", "n.a.", "NaN", "nan", "NULL", "null", "None"),
    *("#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
    *("-", "--", "–", "—", ".", "..", "?"),
}
OTHER_MARK = {".": ",", ",": "."}
BLANK, NUMBER, WORD = range(3)  # the kinds of cell
_SPACES = " \u00a0\u202f\u2009"
_CURRENCIES = "$€£¥₹"


def _number_pattern(decimal: str) -> re.Pattern[str]:
    point, group = re.escape(decimal), f"[{OTHER_MARK[decimal]}{_SPACES}'’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"  # last: lakhs
    digits = rf"(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][-+−]?\d+)?"
    before, after = f"[{_CURRENCIES}][{_SPACES}]*", f"(?:[{_SPACES}]*[{_CURRENCIES}%])?"
    signed = rf"(?:[-+−–]?(?:{before})?|{before}[-−–]){digits}{after}"
    bracketed = rf"(?:{before})?\((?:{before})?{digits}{after}\)"  # an accountant's minus
    return re.compile(rf"{signed}|{bracketed}|{digits}-|[-+]?[Ii]nf")


_NUMBER = {mark: _number_pattern(mark) for mark in OTHER_MARK}
_PLAIN = {
    mark: str.maketrans(f"{mark}−–(", ".---", f"{other}{_SPACES}'’{_CURRENCIES})")
    for mark, other in OTHER_MARK.items()
}
# Accounts show zero as a dash, beside the currency sign or padded out to the decimal places.
_ZERO = re.compile(rf"\s*(?:[{_CURRENCIES}]\s*[-–]|[-–]\s*[{_CURRENCIES}])\s*")
_PADDED_ZERO = "-   "
_MONTH, _YEAR = r"(?:0[1-9]|1[0-2])", r"(?:19|20)\d\d"
_MONTH_AND_YEAR = re.compile(rf"(?:{_MONTH}|[1-9])\.{_YEAR}")
_COULD_BE_DATE = re.compile(
    rf"{_YEAR}\.\d\d?\.?|\d\d?\.{_YEAR}|[0-3]?\d\.{_MONTH}\.?|{_MONTH}\.\d\d"
)
_CODE = re.compile(r"[A-Z][A-Z&/ -]*[A-Z]")


@dataclass(frozen=True)
class CellColumn:
    """A named column, held as a list of spellings so that a repeated one is read only once."""

    name: str
    texts: Sequence[str]  # trimmed
    codes: NDArray[np.intp]  # each row's place in `texts`
    missing: Collection[str | float]  # text matches by spelling, and a number by value

    @classmethod
    def of(cls, name: str, cells: NDArray, missing: Collection[str | float]) -> "CellColumn":
        texts = cells.tolist()
        # Plain numbers seldom repeat, and are converted all at once. Dates must not pass for them.
        if any(map(looks_numeric, texts[:9])) and _is_ordinary(texts):
            return cls(name, texts, np.arange(len(texts)), missing)
        codes, distinct = pd.factorize(cells)
        texts = [cell if type(cell) is Numeral else cell.strip() for cell in distinct]
        padded = [cell.lstrip() for cell in distinct if cell.endswith("  ") and cell.strip()]
        for place, text in enumerate(texts):
            is_zero = _ZERO.fullmatch(text) or (text == "-" and padded == [_PADDED_ZERO])
            if is_zero and text not in missing:
                texts[place] = Numeral(0)
        return cls(name, texts, codes, missing)

    def take(self, rows: NDArray) -> "CellColumn":
        """The column with these rows only."""
        codes, used = pd.factorize(self.codes[rows])
        return replace(self, texts=[self.texts[place] for place in used.tolist()], codes=codes)

    def holds(self, text: str) -> NDArray[np.bool_]:
        """For each row, whether its cell is this text."""
        if text not in self.texts:
            return np.zeros(len(self.codes), dtype=bool)
        return (np.array(self.texts, dtype=object) == text)[self.codes]

    @cached_property
    def kinds(self) -> NDArray[np.intp]:
        """For each row, whether its cell is BLANK, a NUMBER or a WORD."""
        if self._ordinary is not None:
            return np.where(np.isnan(self._ordinary), BLANK, NUMBER)[self.codes]
        words = self._unreadable[min(self.marks)]
        kinds = [BLANK if t in self._empty else WORD if t in words else NUMBER for t in self.texts]
        return np.array(kinds)[self.codes]

    @cached_property
    def is_mostly_numbers(self) -> bool:
        _, numbers, words = np.bincount(self.kinds, minlength=3)
        return bool(numbers >= words)

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks under which the most spellings are numbers."""
        if self._ordinary is not None:
            return (
                {".", ","}
                if self._is_whole or all(map(_NUMBER[","].fullmatch, self._typed()))
                else {"."}
            )
        fewest = min(map(len, self._unreadable.values()))
        return {mark for mark, cells in self._unreadable.items() if len(cells) == fewest}

    def proven_mark(self) -> str | None:
        """The decimal mark that this column shows its file to use. Dates show nothing."""
        if len(self.marks) > 1 or not self.is_mostly_numbers:
            return None
        return None if all(map(_COULD_BE_DATE.fullmatch, self._typed())) else min(self.marks)

    def ambiguous_cell(self) -> str | None:
        """A cell such as 1,234 that the rest of the column does not settle."""
        if len(self.marks) < 2 or not self.is_mostly_numbers or self._is_whole:
            return None
        marked = (cell for cell in self._typed() if "." in cell or "," in cell)
        return next(filter(_NUMBER["."].fullmatch, marked), None)

    def has_thousands(self) -> bool:
        """Whether it is like 1.200 and 980. A format that kept those zeros would write 980.000."""
        digits = [re.sub(r"[^\d.,]", "", cell) for cell in self._typed()]
        longest_whole = max((len(cell) for cell in digits if cell.isdigit()), default=0)
        return longest_whole == 3 and any(c.endswith("0") and not c.isdigit() for c in digits)

    def is_money(self) -> bool:
        """Whether some cell has a currency sign, or an accountant's brackets."""
        return not set(f"{_CURRENCIES}(").isdisjoint("".join(self._typed()))

    def numbers(self, decimal: str) -> NDArray:
        """The column as integers if it is all those, or else as floats with NaN for no number."""
        if decimal == "." and self._ordinary is not None:
            return self._ordinary[self.codes]
        unusable = self._empty | self._unreadable[decimal]
        values = _array(["nan" if t in unusable else _plain(t, decimal) for t in self.texts])
        is_code = np.isin(values, [code for code in self.missing if not isinstance(code, str)])
        return (np.where(is_code, np.nan, values) if is_code.any() else values)[self.codes]

    def has_na_among_codes(self) -> bool:
        """Whether NA looks like one of the labels, as it does beside EMEA and APAC."""
        labels = set(self.texts) - NO_TEXT.union(self.missing)
        if "NA" not in self.texts or "NA" in self.missing or labels <= {"TRUE", "FALSE"}:
            return False
        return 2 * len(list(filter(_CODE.fullmatch, labels))) > len(labels)

    def words(self, keep: Collection[str]) -> pd.Series:
        """The column as text, or as True and False; the texts in `keep` are never missing."""
        empty = NO_TEXT.difference(keep).union(self.missing)
        is_logical = all(t.upper() in ("TRUE", "FALSE") for t in self.texts if t not in empty)
        words = [
            None if t in empty else t.upper() == "TRUE" if is_logical else normalize("NFC", str(t))
            for t in self.texts
        ]
        return pd.Series(pd.Series(words).array.take(self.codes))

    @property
    def _is_whole(self) -> bool:
        return self._ordinary is not None and self._ordinary.dtype.kind == "i"

    @cached_property
    def _empty(self) -> frozenset[str | float]:
        return NO_NUMBER.union(self.missing)

    def _typed(self) -> Iterator[str]:
        """The spellings whose value depends on how they are read."""
        return (t for t in self.texts if t not in self._empty and type(t) is not Numeral)

    @cached_property
    def _are_months(self) -> bool:
        """Whether the numbers are all like 03.2024."""
        numbers = filter(_NUMBER["."].fullmatch, self._typed())
        first = next(numbers, "")
        return bool(_MONTH_AND_YEAR.fullmatch(first)) and all(
            map(_MONTH_AND_YEAR.fullmatch, numbers)
        )

    @cached_property
    def _unreadable(self) -> dict[str, set[str]]:
        """For each decimal mark, the spellings that are no numbers."""
        return {
            mark: {t for t in self._typed() if self._are_months or not number.fullmatch(t)}
            for mark, number in _NUMBER.items()
        }

    @cached_property
    def _ordinary(self) -> NDArray | None:
        """The values of `texts`, if all are written as Python writes them: the quick case."""
        if self.missing or self._are_months:
            return None
        with suppress(ValueError):
            if _is_ordinary(self.texts):
                return _array(self.texts)
        with suppress(ValueError):
            if _is_ordinary([text for text in self.texts if text not in NO_NUMBER]):
                return _array(["nan" if text in NO_NUMBER else text for text in self.texts])
        return None


def _is_ordinary(texts: Sequence[str]) -> bool:
    """Whether the texts have only the characters of Python's own numbers."""
    return not "".join(texts).encode(errors="replace").translate(None, b"-+0123456789.eE")


def _array(plain: Sequence[str]) -> NDArray:
    try:
        return np.fromiter(map(int, plain), dtype=np.int64)
    except (ValueError, OverflowError):
        return np.array(plain, dtype=float)


def _plain(cell: str, decimal: str) -> str:
    if type(cell) is Numeral:
        return cell
    plain = cell.translate(_PLAIN[decimal])
    if plain.endswith("-"):  # as bank and accounting exports write a minus
        return "-" + plain[:-1]
    return f"{float(plain[:-1]) / 100:.15g}" if plain.endswith("%") else plain
