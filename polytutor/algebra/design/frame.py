"""The caller's data, read one column at a time into numbers, logicals or a factor."""

import difflib
import re
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from polytutor.algebra.design.factors import factor_of
from polytutor.algebra.design.values import Factor, Undefined, listed
from polytutor.algebra.inputs import DATE_ADVICE, DATE_TEXT, is_many, read_floats
from polytutor.errors import InputError
from polytutor.notation.terms import deparse, number_text
from polytutor.notation.tree import Name


class Frame:
    """A DataFrame or a dict of columns. Columns that a formula does not use are never read."""

    def __init__(self, data: Any) -> None:
        if not isinstance(data, Mapping) and not hasattr(data, "columns"):
            raise InputError(
                "data must be a DataFrame or a dict of columns such as {'x': [1, 2, 3]}, "
                f"not a {type(data).__name__}."
            )
        self._data = data
        self._read: dict[str, np.ndarray | Factor] = {}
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
        if name not in self._read:
            self.require(name)
            self._read[name] = self._column(name, self._data[self._keys[name]])
        return self._read[name]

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

    def _column(self, name: str, column: Any) -> np.ndarray | Factor:
        if not is_many(column):
            column = [np.asarray(column).item()] * self.rows
        has_type = hasattr(column, "dtype")
        array = np.asarray(column) if has_type else np.fromiter(column, dtype=object)
        if array.ndim != 1:
            raise InputError(f"`{name}` must be one column, but it has the shape {array.shape}.")
        self.refuse(
            _missing(column, array),
            f"`{name}` is missing",
            f"Fill it in, or leave such rows out with data.dropna(subset=[{name!r}]).",
        )
        if hasattr(categories := getattr(column, "cat", column), "categories"):
            levels = tuple(
                number_text(c) if isinstance(c, float) else str(c) for c in categories.categories
            )
            return Factor(np.array(categories.codes, dtype=int), levels)
        kinds = set(map(type, array)) if array.dtype == object else {array.dtype.type}
        if any(issubclass(kind, str) for kind in kinds):
            return self._text(name, array.tolist())
        if kinds <= {bool, np.bool_}:
            return array.astype(bool)
        if array.dtype == object and all(issubclass(kind, Real | Decimal) for kind in kinds):
            array = array.astype(float)
        if array.dtype.kind == "f":
            self.refuse(np.isinf(array), f"`{name}` is infinite", "Correct or leave out such rows.")
        return read_floats(array, f"`{name}`").copy()  # the caller may go on to change theirs

    def _text(self, name: str, cells: list) -> Factor:
        factor = factor_of([str(cell) for cell in cells])
        blank = np.array([not level.strip() for level in factor.levels])
        self.refuse(blank[factor.codes], f"`{name}` is blank", "Fill in or leave out such rows.")
        if all(map(DATE_TEXT.fullmatch, factor.levels)):
            doubt = f"`{name}` holds dates. {DATE_ADVICE} For categories, write factor() round it."
            return Factor(factor.codes, factor.levels, doubt)
        is_number = np.array([_is_number(level) for level in factor.levels])[factor.codes]
        if is_number.mean() < 0.5:
            return factor
        row = int(is_number.argmin())
        doubt = (
            f"`{name}` looks like numbers, but row {self.index[row]} is the text {cells[row]!r}. "
            f"Make every value a number, or write factor({name}) if they are categories."
        )
        return Factor(factor.codes, factor.levels, doubt)


def _missing(column: Any, array: np.ndarray) -> np.ndarray:
    if np.ma.is_masked(column):
        return np.ma.getmaskarray(column)
    if array.dtype.kind == "f":
        return np.isnan(array)
    if array.dtype != object:
        return np.zeros(len(array), dtype=bool)
    if hasattr(column, "isna"):
        return np.asarray(column.isna())
    return np.array([cell is None or str(cell) in ("nan", "<NA>") for cell in array])


def _is_number(text: str) -> bool:
    try:
        float(text.strip("$€£% ").replace(",", ""))
    except ValueError:
        return False
    return True
