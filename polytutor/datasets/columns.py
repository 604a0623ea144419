"""A column of cells turned into numbers or words, however its author's country writes them."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from itertools import islice, repeat
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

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
# A search of cells joined by "\0" for those that are no numbers. The commonest form is tried first.
_NO_NUMBER = {
    mark: re.compile(
        rf"\0(?!-?[0-9]++[{mark}]?[0-9]*+\0|(?![A-HJ-Za-hj-z])(?:{number.pattern})\0)([^\0]+)"
    )
    for mark, number in _NUMBER.items()
}
_PLAIN = {
    mark: str.maketrans(f"{mark}−–(", ".---", f"{other}{_SPACES}'’{_CURRENCIES})")
    for mark, other in OTHER_MARK.items()
}
# Accounts show zero as a dash, beside the currency sign or padded out to the decimal places.
_ZERO = re.compile(rf"\0(?:[{_CURRENCIES}]\s*[-–]|[-–]\s*[{_CURRENCIES}])\0")
_PADDED_ZERO = "-   "
_MONTH, _YEAR = r"(?:0[1-9]|1[0-2])", r"(?:19|20)\d\d"
_MONTH_AND_YEAR = re.compile(rf"(?:{_MONTH}|[1-9])\.{_YEAR}")
_COULD_BE_DATE = re.compile(
    rf"{_YEAR}\.\d\d?\.?|\d\d?\.{_YEAR}|[0-3]?\d\.{_MONTH}\.?|{_MONTH}\.\d\d"
)
_NO_ROWS = np.empty(0, dtype=int)


class Column:
    """A named column, held as a list of spellings so that a repeated one is judged only once.

    The rows after those in `codes` hold plain numbers that are already converted: `plain`.
    """

    def __init__(
        self,
        name: str,
        texts: list[str],  # trimmed
        codes: NDArray[np.intp],  # each row's place in `texts`
        missing: Collection[str | float],  # text matches by spelling, and a number by value
        plain: NDArray = _NO_ROWS,
        decimal: str = ".",  # the mark to assume if the column's own cells do not settle it
    ) -> None:
        self.name, self.texts, self.codes = name, texts, codes
        self.missing, self.plain = missing, plain
        blanks = NO_NUMBER.union(missing).intersection(texts)
        # The spellings whose value depends on how they are read.
        self._typed = [t for t in texts if t not in blanks and type(t) is not Numeral]
        self.marks, words = _marks_and_words(self._typed)
        self.decimal = decimal if decimal in self.marks else self.marks
        self._kind_of = dict.fromkeys(blanks, BLANK) | dict.fromkeys(words, WORD)
        kinds = np.frombuffer(bytes(map(self._kind_of.get, texts, repeat(NUMBER))), np.int8)
        self.kinds = kinds[codes]  # for each row, whether its cell is BLANK, a NUMBER or a WORD
        if len(plain):
            self.kinds = np.append(self.kinds, ~np.isnan(plain))  # as BLANK is 0 and NUMBER is 1
        self.counts = list(map(self.kinds.tobytes().count, (BLANK, NUMBER, WORD)))
        self.is_mostly_numbers = self.counts[NUMBER] >= self.counts[WORD]
        self.holds_numbers = self.is_mostly_numbers and self.counts[NUMBER] > 0

    @classmethod
    def of(cls, name: str, cells: ArrayLike, missing: Collection[str | float]) -> "Column":
        """The column with these cells."""
        codes, distinct = pd.factorize(cells)
        texts = [cell if type(cell) is Numeral else cell.strip() for cell in distinct.tolist()]
        if _ZERO.search("\0".join(["", *texts, ""])) or "-" in texts:
            padded = [cell.lstrip() for cell in distinct if cell.endswith("  ") and cell.strip()]
            for place, text in enumerate(texts):
                is_zero = _ZERO.match(f"\0{text}\0") or (text == "-" and padded == [_PADDED_ZERO])
                if is_zero and text not in missing:
                    texts[place] = Numeral(0)
        return cls(name, texts, codes, missing)

    def take(self, rows: NDArray[np.bool_]) -> "Column":
        """The column with these rows only."""
        spelled, plain = np.split(rows, [len(self.codes)])
        codes, used = pd.factorize(self.codes[spelled])
        texts = [self.texts[place] for place in used.tolist()]
        return Column(self.name, texts, codes, self.missing, self.plain[plain], self.decimal)

    def text(self, row: int) -> str:
        """A row's spelling, or nothing if it has been converted."""
        return self.texts[self.codes[row]] if row < len(self.codes) else ""

    def holds(self, text: str) -> NDArray[np.bool_]:
        """For each row, whether it is spelled so or, if it has been converted, may have been."""
        is_text = np.array(self.texts, dtype=object) == text
        converted = self.kinds[len(self.codes) :] == (BLANK if text in NO_NUMBER else NUMBER)
        converted &= text in NO_NUMBER or looks_numeric(text)
        return np.append(is_text[self.codes], converted)

    def proven_mark(self) -> str | None:
        """The decimal mark that this column shows its file to use. Dates show nothing."""
        if len(self.marks) > 1 or not self.is_mostly_numbers:
            return None
        return None if all(map(_COULD_BE_DATE.fullmatch, self._typed)) else self.marks

    def ambiguous_cell(self) -> str | None:
        """A cell such as 1,234 that the rest of the column does not settle."""
        if len(self.marks) < 2 or not self.is_mostly_numbers:
            return None
        marked = (cell for cell in self._typed if "." in cell or "," in cell)
        return next((cell for cell in marked if cell not in self._kind_of), None)

    def has_thousands(self) -> bool:
        """Whether it is like 1.200 and 980. A format that kept those zeros would write 980.000."""
        digits = [re.sub(r"[^\d.,]", "", cell) for cell in self._typed]
        longest_whole = max((len(cell) for cell in digits if cell.isdigit()), default=0)
        return longest_whole == 3 and any(c.endswith("0") and not c.isdigit() for c in digits)

    def is_money(self) -> bool:
        """Whether some cell has a currency sign, or an accountant's brackets."""
        return not set(f"{_CURRENCIES}(").isdisjoint("".join(self._typed))

    @cached_property
    def numbers(self) -> NDArray:
        """The column as integers if it is all those, or else as floats with NaN for no number."""
        texts = ["nan" if text in self._kind_of else text for text in self.texts]
        values = _values(texts, self.decimal)[self.codes]
        if len(self.plain):
            values = np.append(values, self.plain)
        codes = [code for code in self.missing if not isinstance(code, str)]
        if codes and (is_code := np.isin(values, codes)).any():
            return np.where(is_code, np.nan, values)
        return values

    def words(self, keep: Collection[str]) -> NDArray:
        """The column as text, or as True and False; the texts in `keep` are never missing."""
        empty = NO_TEXT.difference(keep).union(self.missing)
        is_logical = all(t.upper() in ("TRUE", "FALSE") for t in self.texts if t not in empty)
        words = [
            None if t in empty else t.upper() == "TRUE" if is_logical else normalize("NFC", str(t))
            for t in self.texts
        ]
        return np.array(words, dtype=None if is_logical else object)[self.codes]


def _marks_and_words(texts: list[str]) -> tuple[str, list[str]]:
    """The decimal marks under which the most texts are numbers, and the texts that are not.

    >>> _marks_and_words(["1,5", "1.200", "lost"]), _marks_and_words(["1.200", "980"])
    ((',', ['lost']), ('.,', []))
    """
    joined = "\0".join(["", *texts, ""])
    likely, other = ".," if joined.count(".") >= joined.count(",") else ",."
    words = _NO_NUMBER[likely].findall(joined)
    if "." not in joined and "," not in joined:
        return ".,", words
    numbers = filter(_NUMBER["."].fullmatch, texts)
    if _MONTH_AND_YEAR.fullmatch(next(numbers, "")) and all(
        map(_MONTH_AND_YEAR.fullmatch, numbers)
    ):
        return ".,", texts
    others = [found[1] for found in islice(_NO_NUMBER[other].finditer(joined), len(words) + 1)]
    if len(words) == len(others):
        return ".,", words
    return (likely, words) if len(words) < len(others) else (other, others)


def _values(numbers: list[str], decimal: str) -> NDArray:
    """Numbers in any spelling, as integers if they all are those, or else as floats."""
    if decimal == ".":
        with suppress(ValueError):  # most are already written as Python writes them
            return _array(numbers)
    return _array([_plain(number, decimal) for number in numbers])


def _array(plain: list[str]) -> NDArray:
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
