"""Least squares in a working basis, whose columns come as the rows of an array."""

import math
from dataclasses import dataclass

import numpy as np

from polytutor.algebra.orthogonal import Floats, orthonormaliser
from polytutor.regression.inputs import Observations

MOST_REFINEMENTS = 8


@dataclass(frozen=True, eq=False)
class Solution:
    """The working basis's coefficients, whose covariance is `(scale * upper) @ its transpose`."""

    coefficients: Floats
    upper: Floats
    scale: float


def length(vector: Floats) -> float:
    """The Euclidean length, even where its square would overflow or underflow."""
    square = float(np.vdot(vector, vector))
    return math.sqrt(square) if 1e-280 < square < 1e280 else float(np.hypot.reduce(abs(vector)))


def scale_from(misfit: float, df_resid: int) -> float:
    """The residual standard error, which a curve through every point does not have."""
    return misfit / math.sqrt(df_resid) if df_resid else math.nan


def least_squares(weighted_rows: Floats, data: Observations) -> Solution:
    """The best fit to the data; the rows are already multiplied by the root weights."""
    target = data.target
    upper = orthonormaliser(weighted_rows)
    effects = (weighted_rows @ target) @ upper
    coefficients = upper @ effects
    negligible = 1e-13 * length(effects)
    # Fitting the residuals again takes out the rounding errors of the step before.
    for _ in range(MOST_REFINEMENTS):
        residuals = coefficients @ weighted_rows
        np.subtract(target, residuals, out=residuals)
        effects = (weighted_rows @ residuals) @ upper
        coefficients += upper @ effects
        if length(effects) <= negligible:
            break
    df_resid = data.count - len(upper)
    return Solution(coefficients, upper, scale_from(length(residuals), df_resid))
