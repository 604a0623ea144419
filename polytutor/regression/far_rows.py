"""A polynomial GLM whose far rows are predicted so surely that they look like separation.

A basis chosen for all the rows is a poor one for the few that keep any working weight. Here the
basis is chosen again at each step, which is slower and so only a second resort.
"""

import numpy as np

from polytutor.algebra.orthogonal import (
    Aliased,
    Floats,
    NewtonBasis,
    TooFewValues,
    newton_basis,
    orthonormaliser,
)
from polytutor.regression.families import Curved
from polytutor.regression.glm import MOST_STEPS, Likelihood, not_converged
from polytutor.regression.inputs import Observations
from polytutor.regression.least_squares import Solution


def is_separated(x: Floats, pull: Floats, degree: int) -> bool:
    """Whether some polynomial other than 0 has no row's opposite sign, and is 0 where pull is.

    It has to be 0 too at an x that is pulled both ways. One exists unless the signs, with
    those zeros counted as either, can change more times than the degree.

    >>> x, pull = np.arange(4.0), np.array([-1, 1, 1, -1])
    >>> is_separated(x, pull, degree=1), is_separated(x, pull, degree=2)
    (False, True)
    """
    _, places = np.unique(x, return_inverse=True)
    signs = np.trunc(np.bincount(places, pull) / np.bincount(places))
    pulled = np.flatnonzero(signs)
    out_of_step = (np.diff(signs[pulled]) != 0) != (np.diff(pulled) % 2 == 1)
    return bool(len(signs) - 1 - out_of_step.sum() <= degree)


@np.errstate(over="ignore", invalid="ignore")  # A step that overshoots so far is halved.
def solve_with_moving_basis(
    x: Floats, data: Observations, degree: int, family: Curved
) -> tuple[NewtonBasis, Solution]:
    """The best fit to rows of positive weight that are not separated, and the basis it is in."""
    basis, _ = newton_basis(x, degree)
    likelihood = Likelihood(basis(x), data, family)
    coefficients = np.zeros(degree + 1)
    step = likelihood.first_step()
    for _ in range(MOST_STEPS):
        coefficients, *_ = likelihood.take(step, coefficients)
        _, curvature = likelihood.terms(coefficients, slice(None))
        weighted_curve = coefficients @ likelihood.rows * np.sqrt(curvature)
        try:
            basis, weighted_rows = newton_basis(x, degree, np.sqrt(curvature))
            upper = orthonormaliser(weighted_rows)
        except (TooFewValues, Aliased):
            break
        coefficients = upper @ (weighted_rows @ weighted_curve @ upper)
        likelihood = Likelihood(basis(x), data, family)
        gradient, _ = likelihood.derivatives(coefficients)
        step = upper @ (gradient @ upper)
        if likelihood.is_settled(step, coefficients):
            return basis, Solution(coefficients + step, upper, scale=1.0)
    raise not_converged(family)
