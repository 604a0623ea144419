"""The caller's data, read one column at a time into numbers, logicals or a factor."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from polytutor.algebra.design.factors import factor_of
from polytutor.algebra.design.values import Factor, Undefined, listed
from polytutor.algebra.inputs import DATE_ADVICE, DATE_TEXT, is_many, read_floats
from polytutor.errors import InputError
from polytutor.notation.terms import deparse, r_number
from polytutor.notation.tree import Name

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame | Mapping[str, ArrayLike]"


class Cells(NamedTuple):
    """One column of the data. Where `missing` is true, `values` holds a placeholder."""

    values: np.ndarray | Factor
    missing: np.ndarray


class Frame:
    """A DataFrame or a dict of columns. Columns that a formula does not use are never read."""

    def __init__(self, data: Any) -> None:
        if not isinstance(data, Mapping) and not hasattr(data, "columns"):
            raise InputError(
                "data must be a DataFrame or a dict of columns such as {'x': [1, 2, 3]}, "
                f"not a {type(data).__name__}."
            )
        self._data = data
        self._read: dict[str, Cells] = {}
        self._keys = {str(key): key for key in getattr(data, "columns", data)}
        self.names = list(self._keys)
        self.index: Any = getattr(data, "index", None)
        if self.index is None:
            lengths = {
                name: len(data[key]) for name, key in self._keys.items() if is_many(data[key])
            }
            if len(set(lengths.values())) > 1:
                sizes = listed(f"{name} has {length}" for name, length in lengths.items())
                raise InputError(f"The columns must have equal lengths, but {sizes}.")
            self.index = range(max(lengths.values(), default=1))
        self.rows = len(self.index)
        if not self.rows:
            raise InputError("The data has no rows.")

    def __getitem__(self, name: str) -> np.ndarray | Factor:
        """The values of a column, none of which may be missing."""
        values, missing = self.cells(name)
        self.refuse(
            missing,
            f"`{name}` is missing",
            f"Fill it in, or leave such rows out with data.dropna(subset=[{name!r}]).",
        )
        return values

    def cells(self, name: str) -> Cells:
        """A column, with the rows in which it is missing or blank."""
        if name not in self._read:
            self.require(name)
            self._read[name] = self._column(name)
        return self._read[name]

    def original(self, name: str) -> Any:
        """A column as the caller gave it."""
        self.require(name)
        return self._data[self._keys[name]]

    def require(self, name: str) -> None:
        """Refuse a name that is not one of the columns."""
        if name not in self._keys:
            lowered = {known.lower(): known for known in self.names}
            close = difflib.get_close_matches(name.lower(), lowered, n=1)
            hint = " A formula cannot see Python's variables, so type their values into it."
            hint = f" Did you mean `{lowered[close[0]]}`?" if close else hint
            raise InputError(f"The data has no column `{name}`. It has {listed(self.names)}.{hint}")

    def quoted(self, formula: str) -> str:
        """The formula, with backticks round each name of a column that needs and lacks them.

        >>> Frame({"Price (€)": [1], "x": [2]}).quoted("Price (€) ~ x")
        '`Price (€)` ~ x'
        """
        awkward = [name for name in self.names if deparse(Name(name)) != name]
        names = [re.escape(name) for name in awkward if any(map(str.isalpha, name))]
        if not names:
            return formula
        longest_first = "|".join(sorted(names, key=len, reverse=True))
        pattern = rf"`[^`]*`|(?<![\w.])({longest_first})(?![\w.])"
        return re.sub(pattern, lambda found: f"`{found[1]}`" if found[1] else found[0], formula)

    def refuse(self, rows: np.ndarray, fault: str, advice: str) -> None:
        """Raise `Undefined`, naming the first row, if the mask is true anywhere."""
        if rows.any():
            if len(rows) != self.rows:  # a constant is at fault, and so is every row
                rows = np.ones(self.rows, dtype=bool)
            others = int(rows.sum()) - 1
            more = f" and {others:,} more" if others else ""
            raise Undefined(f"{fault} in row {self.index[rows.argmax()]}{more}. {advice}", rows)

    def finite(self, label: str, values: np.ndarray) -> np.ndarray:
        """The computed values, refused unless they are all finite."""
        self.refuse(
            ~np.isfinite(values),
            f"`{label}` is not a finite number",
            "Look for a logarithm or root of a number too small, a division by 0 or an overflow.",
        )
        return values

    def _column(self, name: str) -> Cells:
        column = self.original(name)
        if not is_many(column):
            column = [np.asarray(column).item()] * self.rows
        column_type = getattr(getattr(column, "dtype", None), "name", None)
        if column_type == "category":
            categories = getattr(column, "array", column)
            levels = tuple(
                r_number(c) if isinstance(c, float) else str(c) for c in categories.categories
            )
            codes = np.array(categories.codes, dtype=int)
            return Cells(Factor(codes.clip(0), levels), codes < 0)
        if hasattr(column, "dtype"):
            # np.asarray is several times slower on a Series than on its values.
            array = np.asarray(getattr(column, "values", column))
        else:
            array = np.fromiter(column, dtype=object)
        if array.ndim != 1:
            raise InputError(f"`{name}` must be one column, but it has the shape {array.shape}.")
        kinds = {str} if column_type == "str" else _types_in(array)
        if any(issubclass(kind, str) for kind in kinds):
            return self._text(name, array.tolist())
        missing = _missing(column, array)
        if missing.any():
            array = array.copy()
            array[missing] = 0 if missing.all() else array[missing.argmin()]
            kinds = _types_in(array)
        if kinds <= {bool, np.bool_}:
            return Cells(array.astype(bool), missing)
        if array.dtype == object and all(issubclass(kind, Real | Decimal) for kind in kinds):
            array = array.astype(float)
        if array.dtype.kind == "f":
            infinite = np.isinf(array) & ~missing
            self.refuse(infinite, f"`{name}` is infinite", "Correct or leave out such rows.")
        # A copy, since the caller may go on to change theirs.
        return Cells(read_floats(array, f"`{name}`").copy(), missing)

    def _text(self, name: str, cells: list) -> Cells:
        texts = {cell: "" if _is_blank(cell) else str(cell) for cell in set(cells)}
        distinct = factor_of(list(texts.values()))
        places = dict(zip(texts, distinct.codes.tolist(), strict=True))
        codes, levels = np.fromiter(map(places.get, cells), int, len(cells)), distinct.levels
        missing = np.zeros(len(cells), dtype=bool)
        if levels[0] == "":
            missing, codes, levels = codes == 0, (codes - 1).clip(0), levels[1:] or levels
        factor = Factor(codes, levels)
        return Cells(replace(factor, doubt=self._doubt(name, factor, missing)), missing)

    def _doubt(self, name: str, factor: Factor, missing: np.ndarray) -> str | None:
        """Why a column of text may not have been meant as categories, if it looks so."""
        if all(map(DATE_TEXT.fullmatch, factor.levels)):
            return f"`{name}` holds dates. {DATE_ADVICE} For categories, write factor() round it."
        is_word = np.array([not _is_number(level) for level in factor.levels])
        if is_word.all():
            return None
        words = is_word[factor.codes] & ~missing
        if words[~missing].mean() > 0.5:
            return None
        row = int((words if words.any() else ~missing).argmax())
        return (
            f"`{name}` looks like numbers, but row {self.index[row]} is the text "
            f"{factor.levels[factor.codes[row]]!r}. Make every value a number, or write "
            f"factor({deparse(Name(name))}) if they are categories."
        )


class Rows(Frame):
    """Some rows of a frame, whose columns are read only once however many such parts it has."""

    def __init__(self, whole: Frame, rows: np.ndarray) -> None:
        self._whole, self._chosen, self._read = whole, rows, {}
        self._keys, self.names, self.rows = whole._keys, whole.names, len(rows)

    @property
    def index(self) -> Any:
        labels = self._whole.index
        return self._chosen if isinstance(labels, range) else labels[self._chosen]

    def _column(self, name: str) -> Cells:
        values, missing = self._whole.cells(name)
        return Cells(values[self._chosen], missing[self._chosen])


def _types_in(array: np.ndarray) -> set[type]:
    return set(map(type, array.tolist())) if array.dtype == object else {array.dtype.type}


def _missing(column: Any, array: np.ndarray) -> np.ndarray:
    if array.dtype == object:
        missing = np.array([_is_blank(cell) for cell in array])
    else:
        missing = np.isnan(array) if array.dtype.kind == "f" else np.zeros(len(array), dtype=bool)
    return missing | column.mask if isinstance(column, np.ma.MaskedArray) else missing


def _is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return cell is None or str(cell) in ("nan", "NaN", "<NA>", "NaT")


def _is_number(text: str) -> bool:
    try:
        float(text.strip("$€£% ").replace(",", ""))
    except ValueError:
        return False
    return True
