"""Tables of a predictor's powers, raw or centered."""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from polytutor.algebra.inputs import Number, read_column, read_degree, read_number
from polytutor.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Larger values stay floats, so that the product of two columns cannot overflow unnoticed.
LARGEST_WHOLE = 2**31
# A value with more digits than this was computed, and has no exact decimal to keep.
TYPED_DIGITS = 14


def power_name(variable: str, power: int) -> str:
    """The heading of a power's column.

    >>> power_name("x", 1), power_name("z", 12)
    ('x', 'z¹²')
    """
    return variable if power == 1 else variable + str(power).translate(SUPERSCRIPTS)


def whole_if_possible(column: np.ndarray) -> np.ndarray:
    """The column as integers if all its values are whole, so that it shows 4 and not 4.0."""
    is_whole = np.abs(column).max() < LARGEST_WHOLE and (column == np.rint(column)).all()
    return column.astype(np.int64) if is_whole else column


def feature_table(xs: ArrayLike, degree: int, center: Number | None = None) -> "pd.DataFrame":
    """The powers of x up to `degree` or, given a center, x and the powers of z = x - center.

    >>> feature_table([2, 4, 10], degree=3, center=6)
        x  z  z²  z³
    0   2 -4  16 -64
    1   4 -2   4  -8
    2  10  4  16  64
    """
    import pandas as pd

    x, degree = read_column(xs, "xs"), read_degree(degree)
    shift = Fraction(0 if center is None else read_number(center, "center"))
    try:
        with np.errstate(over="raise"):
            powers = _powers(x, shift, degree)
    except (OverflowError, FloatingPointError):
        raise InputError(
            f"Power {degree} of values from {x.min():g} to {x.max():g} is too large for a float. "
            "Use a lower degree or larger units."
        ) from None
    columns = {"x": whole_if_possible(x)}
    for power, column in enumerate(powers, start=1):
        columns[power_name("x" if center is None else "z", power)] = whole_if_possible(column)
    return pd.DataFrame(columns, index=xs.index if isinstance(xs, pd.Series) else None)


def _powers(x: np.ndarray, center: Fraction, degree: int) -> np.ndarray:
    """A row for each power of x - center, with no float residue where x is a typed decimal."""
    powers = np.vander(x - float(center), degree + 1, increasing=True).T[1:]
    whole_digits = len(str(int(np.abs(x).max())))
    scale = 10 ** max(0, TYPED_DIGITS - whole_digits)
    scaled = np.rint(x * scale)
    is_typed = scaled / scale == x
    # Each distinct value is worked once, in Python's unbounded integers, and rounded once.
    distinct, rows = np.unique(scaled[is_typed], return_inverse=True)
    integers = np.array([int(value) for value in distinct.tolist()], dtype=object)
    numerators = integers * center.denominator - center.numerator * scale
    for power, row in enumerate(powers, start=1):
        exact = numerators**power / (scale * center.denominator) ** power
        row[is_typed] = exact.astype(float)[rows]
    return powers
