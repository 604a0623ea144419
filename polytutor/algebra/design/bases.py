"""Bases that are settled on the data and then serve for new data: poly, scale, bs and ns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from polytutor.algebra.design.values import Columns, Power, Product
from polytutor.algebra.orthogonal import OrthogonalPolynomials


@dataclass(frozen=True)
class Scaling:
    """R's `scale()`."""

    center: float
    spread: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return (x - self.center) / self.spread


@dataclass(frozen=True)
class Polynomials:
    """R's `poly()` of one or more variables; `orthogonal` is empty for raw powers."""

    label: str
    variables: tuple[str, ...]
    degree: int
    orthogonal: tuple[OrthogonalPolynomials, ...]

    def __call__(self, *xs: np.ndarray) -> Columns:
        ladders = [self._ladder(place, x) for place, x in enumerate(xs)]
        columns = []
        for degrees in degree_combinations(len(xs), self.degree)[1:]:
            product = tuple(ladder[k - 1] for ladder, k in zip(ladders, degrees, strict=True) if k)
            columns.append((".".join(map(str, degrees)), product))
        return Columns(columns)

    def _ladder(self, place: int, x: np.ndarray) -> Product:
        """One variable's polynomials of degree 1, 2, and so on."""
        if not self.orthogonal:
            return tuple(Power(self.variables[place], x, k + 1) for k in range(self.degree))
        columns = self.orthogonal[place](x).T
        return tuple(Power(f"{self.label}[{place}, {k}]", v) for k, v in enumerate(columns, 1))


def degree_combinations(variables: int, degree: int) -> list[tuple[int, ...]]:
    """Degrees that add up to at most `degree`, in R's order: the first varies fastest.

    >>> degree_combinations(2, 2)
    [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (0, 2)]
    """
    combinations: list[tuple[int, ...]] = [()]
    for _ in range(variables):
        combinations = [(k, *rest) for rest in combinations for k in range(degree + 1 - sum(rest))]
    return combinations


@dataclass(frozen=True, eq=False)
class Splines:
    """R's `bs()`, or `ns()` if natural."""

    label: str
    knots: np.ndarray  # the interior ones
    boundary: np.ndarray
    degree: int
    intercept: bool
    natural: bool

    def __call__(self, x: np.ndarray) -> Columns:
        basis = self._b_splines()
        if self.natural:
            # Straight beyond the boundary, and only combinations with no curvature at it.
            nearest = np.clip(x, *self.boundary)
            values = basis(nearest) + (x - nearest)[:, None] * basis(nearest, nu=1)
            rotation, _ = np.linalg.qr(basis(self.boundary, nu=2).T + 0.0, mode="complete")
            values = values @ rotation[:, 2:]
        else:
            values = basis(x)  # beyond the boundary, the outer pieces go on
        numbered = enumerate(values.T, 1)
        return Columns([(str(k), (Power(f"{self.label}{k}", column),)) for k, column in numbered])

    def _b_splines(self) -> Callable[..., np.ndarray]:
        from scipy.interpolate import BSpline

        knots = np.sort(np.concatenate([np.repeat(self.boundary, self.degree + 1), self.knots]))
        each = np.eye(len(knots) - self.degree - 1)
        return BSpline.construct_fast(
            knots, each[:, 0 if self.intercept else 1 :].copy(), self.degree
        )
