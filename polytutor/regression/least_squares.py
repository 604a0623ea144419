"""Least squares in a working basis, whose columns come as the rows of an array.

The methods are the corrected semi-normal equations and iterative refinement (Björck, "Numerical
Methods for Least Squares Problems", 1996).
"""

import math
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext

import numpy as np

from polytutor.algebra.blocks import LONG_BLOCK, blocks, total
from polytutor.algebra.orthogonal import Floats, NewtonBasis, orthonormaliser
from polytutor.regression.observations import Observations

# A refined fit has about 32 digits, and converting it to powers must lose none.
CONVERSION_DIGITS = 80


@dataclass(frozen=True, eq=False)
class Solution:
    """The working basis's coefficients, whose covariance is `(scale * upper) @ its transpose`."""

    coefficients: Floats
    upper: Floats
    scale: float


def length(vector: Floats) -> float:
    """The Euclidean length, even where its square would overflow or underflow."""
    if len(vector) > LONG_BLOCK:
        return math.hypot(*(length(vector[block]) for block in blocks(len(vector))))
    square = float(np.vdot(vector, vector))
    return math.sqrt(square) if 1e-280 < square < 1e280 else float(np.hypot.reduce(abs(vector)))


def scale_from(misfit: float, df_resid: int) -> float:
    """The residual standard error, which a curve through every point does not have."""
    return misfit / math.sqrt(df_resid) if df_resid else math.nan


def least_squares(
    weighted_rows: Floats, data: Observations, upper: Floats | None = None
) -> Solution:
    """The best fit of rows that are already multiplied by the root weights.

    `upper` is their orthonormaliser, if it is known.
    """
    target = data.target
    parts = [(weighted_rows[:, block], target[block]) for block in blocks(len(target))]
    upper = orthonormaliser(weighted_rows) if upper is None else upper
    first = upper.dot(total([rows @ wanted for rows, wanted in parts]).dot(upper))
    # Fitting the residuals takes out the rounding errors of the first fit.
    overlaps, misfit = [], 0.0
    for rows, wanted in parts:
        residuals = wanted - first @ rows
        overlaps.append(rows @ residuals)
        misfit = math.hypot(misfit, length(residuals))
    effects = total(overlaps).dot(upper)
    removed = math.hypot(*effects.tolist())
    misfit = math.sqrt(max(misfit - removed, 0.0)) * math.sqrt(misfit + removed)
    return Solution(first + upper.dot(effects), upper, scale_from(misfit, data.count - len(upper)))


def refine(
    solution: Solution, basis: NewtonBasis, x: Floats, data: Observations, center: float
) -> tuple[Floats, Solution, Observations]:
    """Better coefficients of the powers of x − center, with the second fit and its data.

    A fit's rounding errors are in proportion to y, and so spoil a coefficient whose term is tiny
    beside y. The second fit is to residuals that are worked out with twice a float's digits, and
    its errors are in proportion to those.
    """
    first = solution.coefficients
    residuals = np.concatenate([_residuals(first, basis, x[b], data[b]) for b in blocks(len(x))])
    left = Observations(residuals, data.weights)
    second = least_squares(data.weighted(basis(x)), left, solution.upper)
    with localcontext(Context(prec=CONVERSION_DIGITS)):
        both = [Decimal(a) + Decimal(b) for a, b in zip(first, second.coefficients, strict=True)]
        return (basis.in_powers(center, Decimal) @ both).astype(float), second, left


def _residuals(coefficients: Floats, basis: NewtonBasis, x: Floats, data: Observations) -> Floats:
    """The compensated Horner scheme (Graillat, Langlois and Louvet, 2005).

    What rounding takes from `value` is kept in `lost`.
    """
    value, lost = coefficients[-1:], np.zeros(1)
    for k in reversed(range(basis.degree)):
        gap, gap_error = _sum(x, -basis.nodes[k])
        product, product_error = _product(value, gap)
        lost = lost * gap + value * gap_error + product_error
        if basis.scales[k] != 1:
            product, lost = product * basis.scales[k], lost * basis.scales[k]
        value, sum_error = _sum(product, coefficients[k])
        lost += sum_error
    if data.offset is not None:
        value, sum_error = _sum(value, data.offset)
        lost += sum_error
    return data.y - value - lost


def _sum(a: Floats, b: Floats | float) -> tuple[Floats, Floats]:
    """The rounded sum and its exact error (Knuth)."""
    total = a + b
    b_kept = total - a
    return total, (a - (total - b_kept)) + (b - b_kept)


def _product(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The rounded product and its exact error (Dekker)."""
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _halves(a: Floats) -> tuple[Floats, Floats]:
    """The first 26 bits and the rest, so that a product with a first part is exact."""
    high = (a.view(np.int64) & -(2**27)).view(np.float64)
    return high, a - high
