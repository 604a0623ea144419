"""Least squares in a working basis, whose columns come as the rows of an array."""

import math
from dataclasses import dataclass

import numpy as np

from polytutor.algebra.blocks import BLOCK, blocks
from polytutor.algebra.orthogonal import Floats, orthonormaliser
from polytutor.regression.observations import Observations

MOST_REFINEMENTS = 8


@dataclass(frozen=True, eq=False)
class Solution:
    """The working basis's coefficients, whose covariance is `(scale * upper) @ its transpose`."""

    coefficients: Floats
    upper: Floats
    scale: float


def length(vector: Floats) -> float:
    """The Euclidean length, even where its square would overflow or underflow."""
    if len(vector) > BLOCK:
        return math.hypot(*(length(vector[block]) for block in blocks(len(vector))))
    square = float(np.vdot(vector, vector))
    return math.sqrt(square) if 1e-280 < square < 1e280 else float(np.hypot.reduce(abs(vector)))


def scale_from(misfit: float, df_resid: int) -> float:
    """The residual standard error, which a curve through every point does not have."""
    return misfit / math.sqrt(df_resid) if df_resid else math.nan


def least_squares(weighted_rows: Floats, data: Observations) -> Solution:
    """The best fit to the data; the rows are already multiplied by the root weights."""
    target, parts = data.target, blocks(len(data.y))
    upper = orthonormaliser(weighted_rows)
    overlaps = np.add.reduce([weighted_rows[:, block] @ target[block] for block in parts])
    effects = overlaps @ upper
    coefficients = upper @ effects
    negligible = 1e-13 * length(effects)
    # Fitting the residuals again takes out the rounding errors of the step before.
    for _ in range(MOST_REFINEMENTS):
        overlaps, misfit = np.zeros(len(upper)), 0.0
        for block in parts:
            rows = weighted_rows[:, block]
            residuals = target[block] - coefficients @ rows
            overlaps += rows @ residuals
            misfit = math.hypot(misfit, length(residuals))
        effects = overlaps @ upper
        coefficients += upper @ effects
        if length(effects) <= negligible:
            break
    return Solution(coefficients, upper, scale_from(misfit, data.count - len(upper)))
