"""Least squares in exact arithmetic: the normal equations, solved by Bareiss's elimination.

It works on whole numbers throughout, so no fraction is ever reduced (Bareiss, "Sylvester's identity
and multistep integer-preserving Gaussian elimination", Mathematics of Computation 22, 1968).
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.design.values import Product
from polytutor.errors import InputError
from polytutor.regression.observations import Observations

# Elimination makes about columns³ products of numbers as long as the determinant.
MOST_WORK = 1e12


class TooLong(InputError):
    """The fractions would have too many digits."""


@dataclass(frozen=True)
class ExactSolution:
    """The coefficients, the diagonal of the inverse of X'WX, and the residual sum of squares."""

    coefficients: tuple[Fraction, ...]
    unit_variances: tuple[Fraction, ...]
    rss: Fraction


def square_root(value: Fraction) -> float:
    """The root to full float precision, even where the value itself is out of a float's range."""
    context = Context(prec=30)
    return float(context.divide(Decimal(value.numerator), Decimal(value.denominator)).sqrt(context))


def solve_exactly(
    columns: Sequence[Product],
    center: float,
    data: Observations,
    read: Callable[[Any], Fraction],
    most_work: float = MOST_WORK,
) -> ExactSolution:
    """The exact fit of independent columns, whose variables are measured from the center.

    `read` gives the value of each number.
    """
    target = [read(value) for value in data.y]
    if data.offset is not None:
        target = [value - read(shift) for value, shift in zip(target, data.offset, strict=True)]
    whole_columns = _whole_columns(columns, center, len(target), read)
    vectors, units = zip(*whole_columns, _whole(target), strict=True)
    weighted, weight_unit = vectors, 1
    if data.weights is not None:
        whole_weights, weight_unit = _whole([read(weight) for weight in data.weights])
        weighted = tuple(vector * whole_weights for vector in vectors)

    size = len(columns)
    bits = sum(2 * int(abs(vector).max()).bit_length() for vector in weighted)
    if size**3 * bits**1.6 > most_work:
        raise TooLong(
            f"An exact fit of these {size} columns needs numbers of about {int(bits * 0.3):,} "
            "digits, which would take too long. Round the data, use fewer terms, or leave "
            "out exact=True."
        )
    products = np.empty((size + 1, size + 1), dtype=object)
    for i, j in zip(*np.triu_indices(size + 1), strict=True):
        products[i, j] = products[j, i] = weighted[i] @ vectors[j]
    determinant = _sweep(products, size)
    return ExactSolution(
        tuple(Fraction(products[k, -1] * units[k], determinant * units[-1]) for k in range(size)),
        tuple(
            Fraction(-products[k, k] * units[k] ** 2 * weight_unit, determinant)
            for k in range(size)
        ),
        Fraction(products[-1, -1], determinant * units[-1] ** 2 * weight_unit),
    )


def _whole(values: list[Fraction]) -> tuple[NDArray[np.object_], int]:
    """The numerators over a common denominator, and that denominator."""
    unit = math.lcm(*{value.denominator for value in values})
    return np.array([v.numerator * (unit // v.denominator) for v in values], dtype=object), unit


def _whole_columns(
    columns: Sequence[Product], center: float, rows: int, read: Callable[[Any], Fraction]
) -> list[tuple[NDArray[np.object_], int]]:
    bases = {}
    for factor in {factor.label: factor for column in columns for factor in column}.values():
        values, unit = _whole([read(value) for value in (*factor.values, center)])
        bases[factor.label] = values[:-1] - values[-1], unit
    ones = np.ones(rows, dtype=object)
    return [
        (
            math.prod((bases[f.label][0] ** f.exponent for f in column), start=ones),
            math.prod(bases[f.label][1] ** f.exponent for f in column),
        )
        for column in columns
    ]


def _sweep(products: NDArray[np.object_], size: int) -> int:
    """Sweep the first `size` pivots in place, and return the denominator of every entry.

    That leaves minus the inverse of X'WX, the coefficients beside it and the residual sum of
    squares in the corner. Each division is exact (Bareiss).
    """
    denominator = 1
    upper = np.triu_indices(size + 1)
    for k in range(size):
        pivot, row = products[k, k], products[k].copy()
        swept = (products[upper] * pivot - row[upper[0]] * row[upper[1]]) // denominator
        products[upper] = products[upper[::-1]] = swept
        products[k] = products[:, k] = row
        products[k, k] = -denominator
        denominator = pivot
    return denominator
