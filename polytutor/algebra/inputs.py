"""Reading the numbers, intervals and degrees that callers pass, with errors that name the cause."""

import math
import re
import reprlib
import sys
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from datetime import date
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any, SupportsFloat, TypeAlias

import numpy as np

from polytutor.algebra.exact import LARGEST_FLOAT, Exact
from polytutor.errors import InputError
from polytutor.notation.decimals import exact

# An int, float, Fraction or Decimal, or one of numpy's or sympy's; and a pair (low, high) of them.
Number: TypeAlias = SupportsFloat
Span: TypeAlias = Iterable[Number]

MAX_DEGREE = 50
DATE_TEXT = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2})([ T]\d.*)?")
DATE_ADVICE = (
    "Turn them into numbers first: with dates = pd.to_datetime(column), and dayfirst=True if the "
    "day comes first, use dates.dt.year or (dates - dates.min()).dt.days."
)


def read_number(value: Any, name: str) -> Exact:
    """One finite number, exactly as it was typed."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if value is ...:
        raise InputError(f"{name} is still the blank `...`. Put a number there.")
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        if isinstance(value, date | np.datetime64) or DATE_TEXT.fullmatch(str(value)):
            raise InputError(f"{name} must be a number, and {value} is a date. {DATE_ADVICE}")
        advice = " Leave out the quotes." if _is_quoted_number(value) else ""
        raise InputError(f"{name} must be a number, not {reprlib.repr(value)}.{advice}")
    if not isinstance(value, Rational) and not math.isfinite(value):
        raise InputError(f"{name} is {value}. Remove missing and infinite values first.")
    return Exact(exact(value))


def _is_quoted_number(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[-+]?[\d./]+(e[-+]?\d+)?", value.strip()))


def is_many(values: Any) -> bool:
    """Whether this is a collection of values and not a single one."""
    is_collection = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    return is_collection and getattr(values, "ndim", 1) > 0


def read_sequence(values: Any, name: str) -> list[Any]:
    """The items of a collection that has an order and is not empty."""
    if not is_many(values) or isinstance(values, Mapping | Set) or getattr(values, "ndim", 1) > 1:
        raise InputError(f"{name} must be a list such as [2, 0.6], not {reprlib.repr(values)}.")
    items = list(values)
    if not items:
        raise InputError(f"{name} is empty. Give at least one number.")
    return items


def read_floats(values: Any, name: str) -> np.ndarray:
    """Finite numbers as an array of floats, of the shape they came in."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values. Remove missing values first.")
    if isinstance(values, Mapping):
        raise InputError(f"{name} must be numbers, not {reprlib.repr(values)}.")
    if hasattr(values, "__array__"):
        array = np.asarray(values)
    else:
        # Left to choose a type, numpy would turn True into 1 and, beside text, numbers into text.
        array = np.array(list(values) if is_many(values) else values, dtype=object)
        if set(map(type, array.flat)) <= {int, float, np.float64, np.int64}:
            with suppress(OverflowError):
                array = array.astype(float)
    if array.dtype.kind in "iuf" and np.isfinite(array).all():
        # Going through text keeps a float32's 0.1 from becoming 0.10000000149.
        is_narrow = array.dtype.kind == "f" and array.itemsize < 8
        return (array.astype(str) if is_narrow else array).astype(float, copy=False)
    if array.dtype.kind in "mM":
        raise InputError(f"{name} holds dates or times. {DATE_ADVICE}")
    # One word in a column makes text of all its numbers, and it is the word that is at fault.
    cells = sorted(enumerate(array.ravel().tolist()), key=lambda cell: _is_quoted_number(cell[1]))
    numbers = [_read_float(value, f"{name}[{at}]" if array.ndim else name) for at, value in cells]
    return np.reshape(numbers, array.shape)


def _read_float(value: Any, name: str) -> float:
    number = read_number(value, name)
    if abs(number) > LARGEST_FLOAT:
        raise InputError(f"{name} is {number}, which is too large for a float. Use larger units.")
    return float(number)


def read_column(values: Any, name: str) -> np.ndarray:
    """One or more finite numbers, as a flat array of floats."""
    column = np.atleast_1d(read_floats(values, name))
    if column.size == 0:
        raise InputError(f"{name} is empty. Give at least one number.")
    if column.size != len(column):
        raise InputError(f"{name} must be one column of numbers, but has shape {column.shape}.")
    return column.ravel()


def read_interval(interval: Any, name: str = "interval") -> tuple[Exact, Exact]:
    """The two ends of an interval, the lower first."""
    ends = list(interval) if is_many(interval) else []
    if len(ends) != 2:
        raise InputError(f"{name} must be a pair (low, high), not {reprlib.repr(interval)}.")
    low, high = (read_number(end, f"Each end of {name}") for end in ends)
    if low > high:
        raise InputError(f"{name} ({low}, {high}) is reversed. Write ({high}, {low}).")
    return low, high


def read_degree(degree: Any, name: str = "degree", lowest: int = 1) -> int:
    """A whole number from `lowest` to `MAX_DEGREE`."""
    is_whole = isinstance(degree, Integral) and not isinstance(degree, bool)
    if not is_whole or not lowest <= int(degree) <= MAX_DEGREE:
        raise InputError(
            f"{name} must be a whole number from {lowest} to {MAX_DEGREE}, "
            f"not {reprlib.repr(degree)}."
        )
    return int(degree)


def numpy_coefficients(value: Any) -> np.ndarray | None:
    """The coefficients of x's powers, constant first, if the value is one of numpy's polynomials.

    These iterate as lists do, but backwards, or in a rescaled x or another basis.
    """
    if isinstance(value, np.poly1d):
        return value.coeffs[::-1]
    series = sys.modules.get("numpy.polynomial._polybase")  # numpy loads it only when asked
    if series and isinstance(value, series.ABCPolyBase):
        return value.convert(kind=np.polynomial.Polynomial, domain=[-1, 1], window=[-1, 1]).coef
    return None
