"""Iterative refinement: a second fit, to residuals worked out with twice a float's digits.

The rounding errors of a fit are in proportion to y, and so spoil a coefficient whose term is tiny
beside y. Those of a fit to its residuals are in proportion to the residuals.
"""

from fractions import Fraction

import numpy as np

from polytutor.algebra.blocks import blocks
from polytutor.algebra.orthogonal import Floats, NewtonBasis
from polytutor.regression.least_squares import Solution, least_squares
from polytutor.regression.observations import Observations


def refine(
    solution: Solution, basis: NewtonBasis, x: Floats, data: Observations, center: float
) -> tuple[Floats, Solution, Observations]:
    """Better coefficients of the powers of x − center, with the second fit and its data."""
    first = solution.coefficients
    residuals = np.concatenate([_residuals(first, basis, x[b], data[b]) for b in blocks(len(x))])
    rows = data.weighted(basis(x))
    left = Observations(residuals, data.weights)
    second = least_squares(rows, left)
    total = [Fraction(a) + Fraction(b) for a, b in zip(first, second.coefficients, strict=True)]
    return (basis.in_powers(center, Fraction) @ total).astype(float), second, left


def _residuals(coefficients: Floats, basis: NewtonBasis, x: Floats, data: Observations) -> Floats:
    """The compensated Horner scheme: what rounding takes from `value` is kept in `lost`."""
    value, lost = np.full(len(x), coefficients[-1]), np.zeros(len(x))
    for k in reversed(range(basis.degree)):
        gap, gap_error = _sum(x, -basis.nodes[k])
        product, product_error = _product(value, gap)
        lost = (lost * gap + value * gap_error + product_error) * basis.scales[k]
        value, sum_error = _sum(product * basis.scales[k], coefficients[k])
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
    """Two parts of 26 bits each, so that a product of parts is exact."""
    spread = a * (2.0**27 + 1)
    high = spread - (spread - a)
    return high, a - high
