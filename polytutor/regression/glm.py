"""Maximum likelihood by Newton's method, halving any step that would raise the loss.

With a canonical link this is iteratively reweighted least squares. With any other, the observed
curvature is used where it is positive, since that converges quadratically, and the expected
curvature (Fisher scoring) where it is not. Standard errors use the expected one, as R's do.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from polytutor.algebra.blocks import blocks
from polytutor.algebra.orthogonal import Floats, cholesky_pass, inner_products, orthonormaliser
from polytutor.errors import InputError
from polytutor.regression.families import Binomial, Family
from polytutor.regression.least_squares import Solution, least_squares, length, scale_from
from polytutor.regression.observations import Mask, Observations

# A step moves a far row's linear predictor by about 1, and it may have hundreds to go.
MOST_STEPS = 600
MOST_HALVINGS = 200
SMALL_STEP = 0.1  # as a share of each mean
# The fit has converged when a step moves no linear predictor by more than this share of its size.
SETTLED = 1e-8
# Steps that keep moving the curve but gain nothing mean that the best fit lies at infinity.
NO_GAIN = 1e-9
MOST_STEPS_WITHOUT_GAIN = 4
# Up to these variance inflation factors, one Cholesky factorisation leaves three digits for a
# step, and ten for standard errors.
STEP_INFLATION = 1e13
FINAL_INFLATION = 1e6
REMEDY = "Use a lower degree or fewer terms, merge small groups, or look for an outlying x."

Basis = TypeVar("Basis")
# From root weights to a basis that is well conditioned under them, and its rows at the data.
ChooseBasis = Callable[[Floats], tuple[Basis, Floats]]


class Separated(InputError):
    """The model can fit the rows marked in `rows` perfectly, at no cost to the others."""

    def __init__(self, message: str, rows: Mask) -> None:
        super().__init__(message, rows)
        self.message, self.rows = message, rows

    def __str__(self) -> str:
        return self.message


def solve(
    weighted_rows: Floats, data: Observations, family: Family, guess: Floats | None = None
) -> Solution:
    """The best fit in any family; the rows are already multiplied by the root weights.

    A `guess` at the coefficients, such as a similar fit's, saves steps.
    """
    if family.is_least_squares:
        return least_squares(weighted_rows, data)
    kept = data.counted
    used = data[kept]
    rows = weighted_rows if used.weights is None else weighted_rows[:, kept] / used.weights**0.5
    point, solution = _newton(Likelihood(rows, used, family).start(guess))
    if solution is None:
        raise _failure(data, point.eta, family)
    return solution


def solve_with_moving_basis(
    choose: ChooseBasis[Basis], data: Observations, family: Family
) -> tuple[Basis, Solution]:
    """The best fit to data that only looks separated, because some rows are very far out.

    Those rows lose all their working weight, and a basis chosen for all the rows is a poor one
    for the rest. So the basis is chosen again whenever it has become poor.
    """
    kept = data.counted

    def for_weights(weights: Floats) -> Likelihood:
        root_weights = np.zeros(len(data.y))
        root_weights[kept] = np.sqrt(weights)
        basis, rows = choose(root_weights)
        return Likelihood(rows[:, kept], data[kept], family, basis)

    point, solution = _newton(for_weights(data.weight_per_row[kept]).start(), for_weights)
    if solution is None:
        raise _not_converged(family)
    return point.likelihood.basis, solution


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The loss as a function of the coefficients, for rows whose weights are positive."""

    rows: Floats
    data: Observations
    family: Family
    basis: Any = None  # what the rows are the values of, if it may be chosen again

    @cached_property
    def blocks(self) -> list[slice]:
        return blocks(len(self.data.y))

    def weighted(self, values: Floats, block: slice = slice(None)) -> Floats:
        return values if self.data.weights is None else values * self.data.weights[block]

    def inverse_root(self, weights: Floats) -> Floats:
        """A triangular root of the inverse of X'WX."""
        products = sum(inner_products(self.rows[:, b], weights[b]) for b in self.blocks)
        upper, inflation = cholesky_pass(products)
        if inflation < FINAL_INFLATION:
            return upper
        return orthonormaliser(self.rows * np.sqrt(weights))

    def nearest(self, eta: Floats, weights: Floats) -> Floats:
        """The coefficients whose linear predictor is nearest to eta, by weighted least squares."""
        upper = self.inverse_root(weights)
        target = eta if self.data.offset is None else eta - self.data.offset
        overlaps = sum(self.rows[:, b] @ (weights[b] * target[b]) for b in self.blocks)
        return upper @ (overlaps @ upper)

    @np.errstate(all="ignore")
    def start(self, guess: Floats | None = None) -> "Point":
        """Coefficients from which Newton's method can set out."""
        data, family = self.data, self.family
        if guess is None:
            eta, weights = family.start(data.y)
            rough = Point(self, self.nearest(eta, self.weighted(weights)))
            if family.is_convex:
                return Point(self, np.zeros(len(self.rows))).toward(rough)
        else:
            rough = Point(self, guess)
        if family.is_convex or rough.loss < math.inf:
            return rough
        # Some mean is impossible, so set out from one mean for all the rows.
        mean = np.full(len(data.y), np.average(abs(data.y), weights=data.weights) or 0.5)
        level = Point(self, self.nearest(family.link.of_mean(mean), data.weight_per_row))
        if level.loss == math.inf:
            raise _not_converged(family)
        return level


@dataclass(frozen=True, eq=False)
class Point:
    """The likelihood at some coefficients. Its loss and derivatives are found when asked for."""

    likelihood: Likelihood
    coefficients: Floats

    @cached_property
    def eta(self) -> Floats:
        eta = np.empty(len(self.likelihood.data.y))
        for block in self.likelihood.blocks:
            np.matmul(self.coefficients, self.likelihood.rows[:, block], out=eta[block])
        return self.likelihood.data.with_offset(eta)

    @cached_property
    def loss(self) -> float:
        """The total loss, which is infinite if any mean is impossible."""
        own = self.likelihood
        losses = (own.weighted(own.family.loss(own.data.y[b], self.eta[b]), b) for b in own.blocks)
        total = float(sum(block.sum() for block in losses))
        return math.inf if math.isnan(total) else total

    @cached_property
    def derivatives(self) -> tuple[Floats, Floats]:
        """The downhill gradient and the Hessian."""
        own = self.likelihood
        gradient: Any = 0.0
        hessian: Any = 0.0
        for block in own.blocks:
            rows = own.rows[:, block]
            score, curvature = own.family.derivatives(own.data.y[block], self.eta[block])
            gradient += rows @ own.weighted(score, block)
            hessian += inner_products(rows, own.weighted(curvature, block))
        return gradient, hessian

    @property
    def working_weights(self) -> Floats:
        """Each row's curvature, or its expected curvature if the loss is not convex."""
        family, y = self.likelihood.family, self.likelihood.data.y
        if not family.is_convex:
            return self.likelihood.weighted(family.information(self.eta))
        return self.likelihood.weighted(np.maximum(family.derivatives(y, self.eta)[1], 0))

    def moves_less_than(self, step: Floats, absolute: float, relative: float = 0.0) -> bool:
        """Whether the step changes each eta by at most `absolute + relative * abs(eta)`."""
        rows = self.likelihood.rows
        return all(
            (abs(step @ rows[:, block]) <= absolute + relative * abs(self.eta[block])).all()
            for block in self.likelihood.blocks
        )

    def toward(self, end: "Point") -> "Point":
        """The end, or else the first point a half, a quarter, ... of the way that is no worse."""
        step = end.coefficients - self.coefficients
        family = self.likelihood.family
        # The loss need not be worked out if it is convex and still falling at the end, or if no
        # mean changes enough to alter its curvature much or to become impossible.
        if family.is_convex:
            if step @ end.derivatives[0] >= 0 or self.moves_less_than(step, 1.0):
                return end
        elif not isinstance(family, Binomial):
            small = (0.0, SMALL_STEP) if family.link.has_units else (SMALL_STEP, 0.0)
            if self.moves_less_than(step, *small):
                return end
        for _ in range(MOST_HALVINGS):
            if end.loss <= self.loss + 1e-12 * abs(self.loss):
                return end
            step = step / 2
            end = replace(self, coefficients=self.coefficients + step)
        return self


@np.errstate(all="ignore")  # A step that overshoots so far as to overflow is halved.
def _newton(
    point: Point, rebase: Callable[[Floats], Likelihood] | None = None
) -> tuple[Point, Solution | None]:
    """The last point reached, and the solution if it is the best; `rebase` can mend the basis."""
    family, data = point.likelihood.family, point.likelihood.data
    typical_weight = 1.0 if data.weights is None else np.median(data.weights)
    no_gain, steps_without_gain = NO_GAIN * typical_weight * family.units(data.y)[1], 0
    for _ in range(MOST_STEPS):
        upper, inflation = cholesky_pass(point.derivatives[1])
        if not inflation < (FINAL_INFLATION if rebase else STEP_INFLATION):
            weights = point.working_weights
            try:
                if rebase:
                    rebased = rebase(weights)
                    point = Point(rebased, rebased.nearest(point.eta, weights))
                upper = point.likelihood.inverse_root(weights)
            except (InputError, np.linalg.LinAlgError):  # Too few rows have any weight left.
                break
        gradient = point.derivatives[0]
        step = upper @ (gradient @ upper)
        # Rounding may keep a badly conditioned fit from settling, so the tolerance is eased
        # tenfold for each step that gains nothing.
        tolerance = SETTLED * 10**steps_without_gain
        floor = 0.0 if family.link.has_units else tolerance
        end = Point(point.likelihood, point.coefficients + step)
        if step @ gradient <= no_gain and point.moves_less_than(step, floor, tolerance):
            is_reusable = family.is_canonical and inflation < FINAL_INFLATION
            return end, _solution(end, upper if is_reusable else None)
        end = point.toward(end)
        gained = rebase or (end.coefficients - point.coefficients) @ gradient > no_gain
        point, steps_without_gain = end, 0 if gained else steps_without_gain + 1
        if steps_without_gain == MOST_STEPS_WITHOUT_GAIN:
            break
    return point, None


def _solution(best: Point, upper: Floats | None) -> Solution:
    likelihood, family, data = best.likelihood, best.likelihood.family, best.likelihood.data
    if upper is None:
        upper = likelihood.inverse_root(likelihood.weighted(family.information(best.eta)))
    if not family.estimates_dispersion:
        return Solution(best.coefficients, upper, scale=1.0)
    pearson = length(data.weighted(family.pearson_residuals(data.y, best.eta)))
    return Solution(best.coefficients, upper, scale_from(pearson, len(data.y) - len(upper)))


def _failure(data: Observations, eta: Floats, family: Family) -> InputError:
    """Why there is no best fit, judging by the last eta reached in the rows that count."""
    y = data.y[data.counted]
    at_limit = family.best_at_infinity(y) != 0
    if (y == y[0]).all() and at_limit[0]:
        return InputError(
            f"The response is {y[0]:g} in every row, so no finite coefficients fit best "
            "(perfect separation). The data must hold other outcomes too."
        )
    certain = np.zeros(len(data.y), dtype=bool)
    certain[data.counted] = at_limit & (abs(family.link.mean(eta) - y) < 1e-6 * family.units(y)[0])
    if certain.sum() == len(y):
        return Separated(
            "Perfect separation: the model can split the 0s from the 1s exactly, so the fit "
            f"improves for ever as its coefficients grow, and none are best. {REMEDY}",
            certain,
        )
    if certain.any():
        return Separated(
            f"Quasi-complete separation: the model can predict {data.rows_text(certain)} "
            f"perfectly, so some coefficients grow for ever and none are best. {REMEDY}",
            certain,
        )
    return _not_converged(family)


def _not_converged(family: Family) -> InputError:
    if family.is_convex or (family.link.name == "log" and not isinstance(family, Binomial)):
        return InputError(f"The {family.name} fit did not converge. {REMEDY}")
    return InputError(
        f"The {family.name} fit did not converge: the {family.link.name} link lets a mean leave "
        "the range that the response can have, and the best fit may lie on its edge. "
        "Leave out link=, or use fewer terms."
    )
