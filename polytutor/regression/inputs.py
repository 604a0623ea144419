"""Users' columns as private arrays of finite floats, or a message that names what is wrong."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.inputs import DATE_ADVICE, DATE_TEXT, read_degree
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.least_squares import length
from polytutor.regression.observations import Mask, Observations, Omitted, refuse_rows

LARGEST = 1e250
DECIMAL = re.compile(r"\s*[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?\s*", re.ASCII)
DATES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


def read_columns(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None, offset: ArrayLike | None = None
) -> tuple[Floats, Observations]:
    """The checked x and observations of a fit to one variable, without the incomplete rows."""
    given = {"x": x, "y": y, "weights": weights, "offset": offset}
    given = {role: v for role, v in given.items() if v is not None or role in ("x", "y")}
    columns: dict[str, Floats] = {}
    missing: dict[str, Mask] = {}
    for role, values in given.items():
        name = name_of(values, role)
        called = role if name == role else f"{role} ({name!r})"
        columns[role], gaps = numbers_and_gaps(values, called)
        check_length(columns[role], role, len(columns["x"]), "x")
        if gaps is not None:
            missing[name] = gaps | missing.get(name, False)
    if not len(columns["x"]):
        raise InputError("x and y are empty: there are no rows to fit.")
    check_same_index(given)
    kept = None
    if omitted := Omitted.of(missing):
        omitted.check_some_left()
        kept = omitted.kept
        columns = {role: column[kept] for role, column in columns.items()}
    data = Observations(columns["y"], columns.get("weights"), columns.get("offset"), kept, omitted)
    check_weights(data)
    return columns["x"], data


def numbers(values: Any, name: str) -> Floats:
    """A copy of one column, or of one number, as a flat array of finite floats."""
    column, gaps = numbers_and_gaps(values, name)
    if gaps is not None:
        refuse_rows(gaps, f"{name} has a missing value", "Give a number for")
    return column


def numbers_and_gaps(values: Any, name: str) -> tuple[Floats, Mask | None]:
    """As `numbers`, but with NaN for missing values, and a mask of them if there are any."""
    array = flat(values, name)
    if array.dtype.kind in "biuf":
        result = array.astype(float)
    else:
        result = np.array([_number(cell, name, row) for row, cell in enumerate(array)], dtype=float)
    if isinstance(values, np.ma.MaskedArray):
        result[np.ma.getmaskarray(values).ravel()] = np.nan
    if not len(result) or length(result) < LARGEST:
        return result, None
    refuse_rows(np.isinf(result), f"{name} has an infinite value", "Remove or correct")
    refuse_rows(abs(result) >= LARGEST, f"{name} is beyond ±{LARGEST:g}", "Rescale or correct")
    gaps = np.isnan(result)
    return result, gaps if gaps.any() else None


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
    if cell is None or type(cell).__name__ in ("NAType", "NaTType") or not str(cell).strip():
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


def check_weights(data: Observations) -> None:
    if data.weights is not None:
        data.refuse(data.weights < 0, "weights has a negative value", "Correct")
        if not data.weights.any():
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
    if isinstance(column, np.ndarray):
        return default
    name = next(iter(getattr(column, "columns", [getattr(column, "name", None)])), None)
    return name if isinstance(name, str) else default
