"""Each family's log likelihood as R's `logLik` has it, for rows whose weights are positive.

Each takes the square root of the deviance, which stays in range however large or small y is.
"""

import math

import numpy as np

from polytutor.algebra.orthogonal import Floats
from polytutor.regression.observations import Observations


def x_log_x(x: Floats) -> Floats:
    """x log x, which is 0 at 0."""
    return x * np.log(x + (x == 0))


def _log_factorial(x: Floats) -> Floats:
    from scipy.special import gammaln

    return gammaln(x + 1)


def _log_density_per_row(root_deviance: float, rows: float) -> float:
    """The mean log density of normal errors, with their variance estimated by likelihood."""
    if root_deviance == 0:
        return math.inf
    return -(math.log(2 * math.pi / rows) + 1) / 2 - math.log(root_deviance)


def gaussian(data: Observations, root_deviance: float) -> float:
    weighting = float(np.log(data.weight_per_row).sum())
    return weighting / 2 + len(data.y) * _log_density_per_row(root_deviance, len(data.y))


def binomial(data: Observations, root_deviance: float) -> float:
    trials, y = data.weight_per_row, data.y
    ways = _log_factorial(trials) - _log_factorial(trials * y) - _log_factorial(trials * (1 - y))
    return float(ways.sum() + trials @ (x_log_x(y) + x_log_x(1 - y))) - root_deviance**2 / 2


def poisson(data: Observations, root_deviance: float) -> float:
    best = x_log_x(data.y) - data.y - _log_factorial(data.y)
    return float(data.weight_per_row @ best) - root_deviance**2 / 2


def gamma(data: Observations, root_deviance: float) -> float:
    if root_deviance == 0:
        return math.inf
    total = float(data.weight_per_row.sum())
    shape = total / root_deviance**2
    per_row = shape * (math.log(shape) - 1) - math.lgamma(shape) - 0.5
    return total * per_row - float(data.weight_per_row @ np.log(data.y))


def inverse_gaussian(data: Observations, root_deviance: float) -> float:
    total = float(data.weight_per_row.sum())
    per_row = _log_density_per_row(root_deviance, total)
    return total * per_row - 1.5 * float(data.weight_per_row @ np.log(data.y))


def unavailable(data: Observations, root_deviance: float) -> float:
    """A quasi family has no likelihood, and Tweedie's has no closed form."""
    return math.nan
