"""Users' columns as private arrays of finite floats, or a message that names what is wrong."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.inputs import DATE_ADVICE, DATE_TEXT, read_degree
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError

LARGEST = 1e250
DECIMAL = re.compile(r"\s*[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?\s*", re.ASCII)
DATES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


@dataclass(frozen=True, eq=False)
class Observations:
    """The response, with the weight and offset of each row where there are any."""

    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None

    @property
    def weight_per_row(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def root_weights(self) -> Floats | None:
        return None if self.weights is None else np.sqrt(self.weights)

    @property
    def beyond_offset(self) -> Floats:
        return self.y if self.offset is None else self.y - self.offset

    @property
    def target(self) -> Floats:
        """What least squares approximates with the weighted columns."""
        return (
            self.beyond_offset if self.weights is None else self.beyond_offset * self.weights**0.5
        )

    @property
    def count(self) -> int:
        """The number of rows whose weight is not zero."""
        return len(self.y) if self.weights is None else int(np.count_nonzero(self.weights))

    @property
    def counted(self) -> NDArray[np.intp] | slice:
        """An index of the rows whose weight is not zero."""
        return slice(None) if self.weights is None else np.flatnonzero(self.weights)

    def __getitem__(self, rows: Any) -> "Observations":
        weights, offset = (None if v is None else v[rows] for v in (self.weights, self.offset))
        return Observations(self.y[rows], weights, offset)


def read_columns(
    x: Any, y: Any, weights: Any = None, offset: Any = None
) -> tuple[Floats, Observations]:
    """The checked x and observations of a fit to one variable."""
    given = {"x": x, "y": y, "weights": weights, "offset": offset}
    given = {name: v for name, v in given.items() if v is not None or name in ("x", "y")}
    columns = {name: numbers(values, _called(values, name)) for name, values in given.items()}
    rows = len(columns["x"])
    for name, column in columns.items():
        check_length(column, name, rows, "x")
    if rows == 0:
        raise InputError("x and y are empty: there are no rows to fit.")
    check_same_index(given)
    if weights is not None:
        check_weights(columns["weights"])
    return columns["x"], Observations(columns["y"], columns.get("weights"), columns.get("offset"))


def _called(column: Any, role: str) -> str:
    """The role, followed by the column's own name if it has another."""
    name = name_of(column, role)
    return role if name == role else f"{role} ({name!r})"


def numbers(values: Any, name: str) -> Floats:
    """A copy of one column, or of one number, as a flat array of finite floats."""
    array = flat(values, name)
    if array.dtype.kind in "biuf":
        result = array.astype(float)
    else:
        result = np.array([_number(cell, name, row) for row, cell in enumerate(array)], dtype=float)
    if isinstance(values, np.ma.MaskedArray):
        result[np.ma.getmaskarray(values).ravel()] = np.nan
    if len(result) and not (result.min() > -LARGEST and result.max() < LARGEST):
        if len(missing := np.flatnonzero(np.isnan(result))):
            raise InputError(
                f"{name} has a missing value in {rows_text(missing)}. Fill it in, or leave such "
                "rows out of the whole table with data.dropna(subset=[...])."
            )
        refuse_rows(np.isinf(result), f"{name} has an infinite value", "Remove or correct")
        refuse_rows(abs(result) >= LARGEST, f"{name} is beyond ±{LARGEST:g}", "Rescale or correct")
    return result


def flat(values: Any, name: str) -> NDArray[Any]:
    """The values as a one-dimensional array, of whatever type they have."""
    if values is ...:
        raise InputError(f"{name} is still the blank `...`. Put a column of numbers there.")
    try:
        array = np.asarray(list(values) if isinstance(values, Iterator) else values)
    except ValueError:
        raise InputError(f"{name} must be one column of numbers, not uneven rows.") from None
    if array.ndim == 0 and (isinstance(values, str) or hasattr(values, "__iter__")):
        if not isinstance(values, np.ndarray):
            raise InputError(
                f"{name} must be a list, array or Series of numbers, not {values!r:.60}."
            )
    elif array.ndim > 1 and array.size not in array.shape:
        raise InputError(
            f"{name} must be one column, but its shape is {array.shape}. "
            "For several predictors, use fit_formula."
        )
    return array.ravel()


def _number(cell: Any, name: str, row: int) -> float:
    where = f"in row {row} (counting from 0)"
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
        return np.nan
    if isinstance(cell, DATES) or (isinstance(cell, str) and DATE_TEXT.fullmatch(cell)):
        raise InputError(f"{name} holds dates or times, such as {cell} {where}. {DATE_ADVICE}")
    if isinstance(cell, str) and not DECIMAL.fullmatch(cell):
        raise InputError(
            f"{name} has the text {str(cell)!r:.60} {where}, where a number is needed. Correct "
            "it, or for categories use fit_formula or a comparison such as y == 'yes'."
        )
    try:
        # Numpy would drop an imaginary part with only a warning.
        return float(cell.item() if isinstance(cell, np.generic) else cell)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} has {cell!r:.60} {where}, not a real number.") from None


def refuse_rows(faulty: NDArray[np.bool_] | np.bool_, fault: str, remedy: str) -> None:
    """Raise, naming the rows, if any is faulty."""
    if faulty.any():
        rows = np.flatnonzero(faulty)
        raise InputError(
            f"{fault} in {rows_text(rows)}. {remedy} {'it' if len(rows) == 1 else 'them'}."
        )


def rows_text(rows: NDArray[np.intp]) -> str:
    """The first few row numbers, for a message.

    >>> rows_text(np.arange(2, 10))
    'rows 2, 3, 4, 5, 6 and 3 more (counting from 0)'
    """
    more = f" and {len(rows) - 5} more" if len(rows) > 5 else ""
    listed = ", ".join(map(str, rows[:5]))
    return f"row{'s' if len(rows) > 1 else ''} {listed}{more} (counting from 0)"


def check_length(column: NDArray[Any], name: str, rows: int, other: str) -> None:
    if len(column) != rows:
        raise InputError(
            f"{other} and {name} must have the same length, but {other} has {rows} rows "
            f"and {name} has {len(column)}."
        )


def check_same_index(columns: dict[str, Any]) -> None:
    """Refuse pandas columns with different rows, as after sorting or `dropna()` on just one."""
    indexes = [(name, v.index) for name, v in columns.items() if hasattr(v, "iloc")]
    for name, index in indexes[1:]:
        if not index.equals(indexes[0][1]):
            raise InputError(
                f"{indexes[0][0]} and {name} have different pandas indexes, so their rows may "
                "not belong together. Take both from one table, or pass .to_numpy() to pair "
                "them by position."
            )


def check_weights(weights: Floats) -> None:
    refuse_rows(weights < 0, "weights has a negative value", "Correct")
    if not weights.any():
        raise InputError("All the weights are zero, so there are no rows to fit.")


def read_degrees(degrees: Any) -> list[int]:
    """The degrees to compare, in the order given."""
    if isinstance(degrees, str) or not np.iterable(degrees):
        raise InputError(f"degrees must list the degrees, as range(1, 6) does, not {degrees!r}.")
    listed = [read_degree(degree, "Each degree", lowest=0) for degree in degrees]
    if not listed:
        raise InputError("degrees is empty: list the degrees to compare, as range(1, 6) does.")
    return listed


def read_level(level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, as 0.95 and 0.05 do, not {level!r}.")
    return level


def name_of(column: Any, default: str) -> str:
    """The name of a pandas column, or the default."""
    name = next(iter(getattr(column, "columns", [getattr(column, "name", None)])), None)
    return name if isinstance(name, str) else default
