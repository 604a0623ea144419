"""Least squares in a working basis, whose columns come as the rows of an array."""

import math
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from polytutor.algebra.blocks import BLOCK, blocks
from polytutor.algebra.orthogonal import Floats, orthonormaliser
from polytutor.regression.observations import Observations

MOST_CORRECTIONS = 8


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


def least_squares(
    weighted_rows: Floats, data: Observations, upper: Floats | None = None
) -> Solution:
    """The best fit, by the corrected semi-normal equations.

    The rows are already multiplied by the root weights. `upper` is their orthonormaliser, if known.
    """
    target = data.target
    parts = [(weighted_rows[:, block], target[block]) for block in blocks(len(target))]
    upper = orthonormaliser(weighted_rows) if upper is None else upper
    effects = reduce(add, [rows @ wanted for rows, wanted in parts]) @ upper
    coefficients = upper @ effects
    negligible = 1e-13 * length(effects)
    # Fitting the residuals again takes out the rounding errors of the step before.
    for _ in range(MOST_CORRECTIONS):
        overlaps, misfit = [], 0.0
        for rows, wanted in parts:
            residuals = wanted - coefficients @ rows
            overlaps.append(rows @ residuals)
            misfit = math.hypot(misfit, length(residuals))
        effects = reduce(add, overlaps) @ upper
        coefficients += upper @ effects
        if length(effects) <= negligible:
            break
    return Solution(coefficients, upper, scale_from(misfit, data.count - len(upper)))
