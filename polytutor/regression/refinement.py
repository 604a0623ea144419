"""Iterative refinement: a second fit, to residuals worked out with twice a float's digits.

The rounding errors of a fit are in proportion to y, and so spoil a coefficient whose term is tiny
beside y. Those of a fit to its residuals are in proportion to the residuals.
"""

from decimal import Context, Decimal, localcontext

import numpy as np

from polytutor.algebra.blocks import blocks
from polytutor.algebra.orthogonal import Floats, NewtonBasis
from polytutor.regression.least_squares import Solution, least_squares
from polytutor.regression.observations import Observations

# The two fits together have about 32 digits, and converting them to powers must lose none.
CONVERSION_DIGITS = 80


def refine(
    solution: Solution, basis: NewtonBasis, x: Floats, data: Observations, center: float
) -> tuple[Floats, Solution, Observations]:
    """Better coefficients of the powers of x − center, with the second fit and its data."""
    first = solution.coefficients
    residuals = np.concatenate([_residuals(first, basis, x[b], data[b]) for b in blocks(len(x))])
    left = Observations(residuals, data.weights)
    second = least_squares(data.weighted(basis(x)), left, solution.upper)
    with localcontext(Context(prec=CONVERSION_DIGITS)):
        total = [Decimal(a) + Decimal(b) for a, b in zip(first, second.coefficients, strict=True)]
        return (basis.in_powers(center, Decimal) @ total).astype(float), second, left


def _residuals(coefficients: Floats, basis: NewtonBasis, x: Floats, data: Observations) -> Floats:
    """The compensated Horner scheme: what rounding takes from `value` is kept in `lost`."""
    value, lost = coefficients[-1:], np.zeros(len(x))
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
