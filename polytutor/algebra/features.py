"""Tables of a predictor's powers, raw or centered."""

from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from polytutor.algebra.inputs import read_column, read_degree, read_number
from polytutor.notation.decimals import exact

if TYPE_CHECKING:
    import pandas as pd

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Floats hold every whole number up to here.
LARGEST_WHOLE = 2**53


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


def feature_table(xs: Any, degree: int, center: Any = None) -> "pd.DataFrame":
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
    # Data repeats its values, and each distinct one is worked once.
    distinct, rows = np.unique(x, return_inverse=True)
    columns = {"x": whole_if_possible(x)}
    for power, column in enumerate(_powers(distinct, shift, degree), start=1):
        name = power_name("x" if center is None else "z", power)
        columns[name] = whole_if_possible(column)[rows]
    return pd.DataFrame(columns, index=xs.index if isinstance(xs, pd.Series) else None)


def _powers(x: np.ndarray, center: Fraction, degree: int) -> list[np.ndarray]:
    """Each power of x - center, worked in Python's unbounded integers and rounded once."""
    z = [(exact(value) - center).as_integer_ratio() for value in x.tolist()]
    numerators, denominators = np.array(z, dtype=object).T
    try:
        return [(numerators**k / denominators**k).astype(float) for k in range(1, degree + 1)]
    except OverflowError:
        raise ValueError(
            f"Power {degree} of values from {x[0]:g} to {x[-1]:g} is too large for a float. "
            "Use a lower degree or larger units."
        ) from None
