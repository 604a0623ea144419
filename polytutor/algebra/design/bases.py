"""Bases that are settled on the data and then serve for new data: poly, scale, bs and ns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polytutor.algebra.blocks import blocks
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
        values = np.empty((self._count, len(x)))
        for block in blocks(len(x)):
            values[:, block] = (self._natural if self.natural else self._b_splines)(x[block])
        numbered = enumerate(values, 1)
        return Columns([(str(k), (Power(f"{self.label}{k}", column),)) for k, column in numbered])

    @property
    def _count(self) -> int:
        return len(self.knots) + self.degree + self.intercept - 2 * self.natural

    def _natural(self, x: np.ndarray) -> np.ndarray:
        """Straight beyond the boundary, where the B-splines would go on curving."""
        combinations, end_slopes = self._natural_ends
        nearest = x.clip(*self.boundary)
        beyond = np.array([np.minimum(x - nearest, 0), np.maximum(x - nearest, 0)])
        return combinations @ self._b_splines(nearest) + end_slopes @ beyond

    @cached_property
    def _natural_ends(self) -> tuple[np.ndarray, np.ndarray]:
        """R's combinations of B-splines that have no bend at the boundary, and their slopes."""
        # Adding 0 turns -0 into 0, whose sign the factorisation would otherwise follow.
        rotation, _ = np.linalg.qr(self._b_splines(self.boundary, 2) + 0.0, mode="complete")
        combinations = rotation[:, 2:].T
        return combinations, combinations @ self._b_splines(self.boundary, 1)

    def _b_splines(self, x: np.ndarray, derivative: int = 0) -> np.ndarray:
        """A row for each B-spline, by the Cox–de Boor recursion. The outer pieces go on for ever.

        Each function of one degree is shared between two of the next, in proportion to how far x
        lies along the span of its knots. scipy's BSpline takes twice as long over a long column.
        """
        low, high = self.boundary
        starts = np.concatenate([[low] * self.degree, self.knots])[:, None]
        stops = np.concatenate([self.knots, [high] * self.degree])[:, None]
        rows = np.zeros((len(self.knots) + self.degree + 1, len(x)))
        rows[0] = 1.0
        rows[1 : len(self.knots) + 1] = x >= self.knots[:, None]
        rows[: len(self.knots)] -= rows[1 : len(self.knots) + 1]
        distances = x - starts
        for degree in range(1, self.degree + 1):
            count = len(self.knots) + degree
            spans = stops[:count] - starts[-count:]
            spans[spans == 0] = np.inf  # between repeated knots, where the function is 0 anyway
            if degree > self.degree - derivative:
                share = rows[:count] * (degree / spans)
                rows[:count] = 0.0
            else:
                share = distances[-count:] / spans
                share *= rows[:count]
            rows[:count] -= share
            rows[1 : count + 1] += share
        return rows if self.intercept else rows[1:]
