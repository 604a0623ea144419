"""A GLM whose far rows are predicted so surely that they look like separation.

A basis chosen for all the rows is a poor one for the few that keep any working weight. Here the
basis is chosen again whenever it has become poor, which is slower and so only a second resort.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import (
    Floats,
    NewtonBasis,
    cholesky_pass,
    newton_basis,
    orthonormaliser,
)
from polytutor.regression.families import Curved
from polytutor.regression.glm import FINAL_INFLATION, Likelihood, not_converged
from polytutor.regression.inputs import Observations
from polytutor.regression.least_squares import Solution

# A step moves a far row's linear predictor by about 1, and it may have hundreds to go.
MOST_STEPS = 600

Basis = TypeVar("Basis")


@dataclass(frozen=True)
class LagrangeBasis:
    """Polynomials that are each 0 at all the nodes but one: the last of each of the `parts`.

    A far node then has a coefficient of its own, so its value is no difference of huge terms.
    """

    parts: tuple[NewtonBasis, ...]

    @classmethod
    def on(cls, x: Floats, degree: int, root_weights: Floats) -> "LagrangeBasis":
        basis, rows = newton_basis(x, degree, root_weights)
        nodes = (*basis.nodes, x.item(abs(rows[-1]).argmax()))
        others = (nodes[:k] + nodes[k + 1 :] for k in range(degree + 1))
        return cls(
            tuple(
                NewtonBasis(zeros, tuple(1 / (node - zero) for zero in zeros))
                for node, zeros in zip(nodes, others, strict=True)
            )
        )

    @property
    def degree(self) -> int:
        return len(self.parts) - 1

    def __call__(self, x: Floats) -> Floats:
        return np.array([part(x)[-1].copy() for part in self.parts])

    def slopes(self, x: Floats) -> Floats:
        return np.array([part.slopes(x)[-1].copy() for part in self.parts])

    def in_powers(self, center: float = 0.0, read: Callable[[float], Any] = float) -> NDArray[Any]:
        return np.column_stack([part.in_powers(center, read)[:, -1] for part in self.parts])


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
    choose: Callable[[Floats], Basis],
    rows_of: Callable[[Basis], Floats],
    data: Observations,
    family: Curved,
) -> tuple[Basis, Solution]:
    """The best fit to data that is not separated, in a basis chosen to suit its root weights."""
    kept, root_weights = data.counted, np.sqrt(data.weight_per_row)
    basis = choose(root_weights)
    likelihood = Likelihood(rows_of(basis)[:, kept], data[kept], family)
    step = likelihood.first_step()
    coefficients = np.zeros(len(step))
    for _ in range(MOST_STEPS):
        coefficients, gradient, hessian = likelihood.take(step, coefficients)
        upper, inflation = cholesky_pass(hessian)
        if not inflation < FINAL_INFLATION:
            _, curvature = likelihood.terms(coefficients, slice(None))
            root_weights[kept] = np.sqrt(curvature)
            try:
                basis = choose(root_weights)
                rows = rows_of(basis)[:, kept]
                upper = orthonormaliser(rows * root_weights[kept])
            except ValueError:
                break
            curve = coefficients @ likelihood.rows
            coefficients = upper @ (rows @ (curvature * curve) @ upper)
            likelihood = Likelihood(rows, likelihood.data, family)
            gradient, _ = likelihood.derivatives(coefficients)
        step = upper @ (gradient @ upper)
        if likelihood.is_settled(step, coefficients):
            return basis, Solution(coefficients + step, upper, scale=1.0)
    raise not_converged(family)
