"""Users' columns and formulas as the complete rows to fit, or a message that says what is wrong."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.design import Design, backticked, columns_used, design
from polytutor.algebra.design.frame import Frame, Rows, Table
from polytutor.algebra.inputs import DATE_ADVICE, DATE_TEXT, read_degree
from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.families import Binomial, Family
from polytutor.regression.least_squares import length
from polytutor.regression.observations import Mask, Observations, Omitted, refuse_rows

LARGEST = 1e250
DECIMAL = re.compile(r"\s*[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?\s*", re.ASCII)
DATES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


def read_columns(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None = None, offset: ArrayLike | None = None
) -> tuple[Floats, Observations]:
    """The checked x and observations of a fit to one variable, without the incomplete rows."""
    given = {"x": x, "y": y} | _those_given(weights, offset)
    columns, data = _complete_rows(given, {})
    check_same_index(given)
    return columns["x"], data


def read_formulas(
    formulas: Sequence[str],
    table: Table,
    family: Family,
    weights: str | ArrayLike | None,
    offset: str | ArrayLike | None,
) -> list[tuple[Design, Observations]]:
    """Each formula's design, and the observations that it is to be fitted to."""
    frame = Frame(table)
    if isinstance(table, Mapping):
        check_same_index(dict(table))
    offset_term = None
    if isinstance(offset, str):
        offset_term = backticked(offset) if offset in frame.names else offset
        offset = None
    used = (name for formula in formulas for name in columns_used(formula, frame, offset_term))
    missing = {name: frame.cells(name).missing for name in used}

    given = {
        role: named_column(v, role, frame) for role, v in _those_given(weights, offset).items()
    }
    _, rows = _complete_rows(given, missing, frame)
    check_same_index({"data": table, **given})
    complete = frame if rows.positions is None else Rows(frame, rows.positions)
    designs = [design(formula, complete, offset_term) for formula in formulas]
    return [(each, _with_response(rows, each, family)) for each in designs]


def _those_given(weights: Any, offset: Any) -> dict[str, Any]:
    return {role: v for role, v in (("weights", weights), ("offset", offset)) if v is not None}


def _complete_rows(
    given: dict[str, Any], missing: dict[str, Mask], frame: Frame | None = None
) -> tuple[dict[str, Floats], Observations]:
    """The given columns as floats, in the rows that neither they nor `missing` lack.

    Each must be as long as the frame or, if there is none, as x.
    """
    columns: dict[str, Floats] = {}
    for role, values in given.items():
        name = name_of(values, role)
        columns[role], gaps = numbers_and_gaps(
            values, role if name == role else f"{role} ({name!r})"
        )
        rows, other = (len(columns["x"]), "x") if frame is None else (frame.rows, "data")
        check_length(columns[role], role, rows, other)
        if gaps is not None:
            missing = missing | {name: gaps | missing.get(name, False)}
    if frame is None and not len(columns["x"]):
        raise InputError("x and y are empty: there are no rows to fit.")
    kept = None
    if omitted := Omitted.of(missing):
        omitted.check_some_left()
        kept = omitted.kept
        columns = {role: column[kept] for role, column in columns.items()}
    y = columns["y"] if frame is None else np.empty(0)  # A formula's response comes later.
    data = Observations(y, columns.get("weights"), columns.get("offset"), kept, omitted)
    _check_weights(data)
    return columns, data


def named_column(given: Any, role: str, frame: Frame) -> Any:
    """The column that a string names; anything else is returned as it is."""
    if not isinstance(given, str):
        return given
    if given not in frame.names:
        raise InputError(f"{role}={given!r} names no column of the data.")
    return frame.original(given)


def _with_response(data: Observations, model: Design, family: Family) -> Observations:
    """The observations, with a design's response and offset."""
    y, name = model.response, f"`{model.response_name}`"
    if y is None:
        raise InputError(f"`{model.formula}` has no response. Put one before the ~, as in y ~ x.")
    if (model.response_levels or y.ndim > 1) and not isinstance(family, Binomial):
        holds = "several columns" if y.ndim > 1 else f"the text {model.response_levels}"
        raise InputError(f'The response {name} holds {holds}, which needs family="binomial".')
    if y.ndim > 1:
        if y.shape[1] != 2:
            raise InputError(f"{name} must be two columns: cbind(successes, failures).")
        data.refuse((y < 0).any(axis=1), f"{name} has a negative count", "Correct")
        trials = y.sum(axis=1)
        y = y[:, 0] / np.where(trials > 0, trials, 1)
        data = replace(data, weights=trials if data.weights is None else trials * data.weights)
        _check_weights(data)
    offset = data.with_offset(model.offset) if model.terms.offsets else data.offset
    data = Observations(
        numbers_and_gaps(y, name)[0], data.weights, offset, data.positions, data.omitted
    )
    family.check(data, name)
    return data


def numbers_and_gaps(values: Any, name: str) -> tuple[Floats, Mask | None]:
    """A flat copy as floats, with NaN for missing values, and a mask of those if there are any."""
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


def _check_weights(data: Observations) -> None:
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
