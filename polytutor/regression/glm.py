"""Maximum likelihood by Newton's method, halving any step that would raise the loss.

With a canonical link this is iteratively reweighted least squares. With any other, the observed
curvature is used where it is positive, since that converges quadratically, and the expected
curvature (Fisher scoring) where it is not. Standard errors use the expected one, as R's do.
See McCullagh and Nelder, "Generalized Linear Models", 1989, and for the halving Marschner, "glm2",
The R Journal 3, 2011.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from polytutor.algebra.blocks import blocks
from polytutor.algebra.design.values import FaultyRows
from polytutor.algebra.orthogonal import Floats, inner_products, inverse_cholesky, orthonormaliser
from polytutor.errors import InputError
from polytutor.regression.families import Binomial, Family, mean_size
from polytutor.regression.least_squares import Solution, least_squares, length, scale_from
from polytutor.regression.observations import Observations

# A step moves a far row's linear predictor by about 1, and it may have hundreds to go.
MOST_STEPS = 600
MOST_HALVINGS = 200
# The fit has converged when a step moves no linear predictor by more than this share of its size.
SETTLED = 1e-8
# Steps that keep moving the curve but gain nothing mean that the best fit lies at infinity.
NO_GAIN = 1e-9
MOST_STEPS_WITHOUT_GAIN = 4
# Up to these variance inflation factors, one Cholesky factorisation leaves three digits for a
# step, and ten for standard errors.
STEP_INFLATION = 1e13
FINAL_INFLATION = 1e6
ALL_ROWS = slice(None)
REMEDY = "Use a lower degree or fewer terms, merge small groups, or look for an outlying x."

Basis = TypeVar("Basis")
# From root weights to a basis that is well conditioned under them, and its rows at the data.
ChooseBasis = Callable[[Floats], tuple[Basis, Floats]]
# Two numbers for each row of a block. Working by blocks keeps a fit's memory to that of its rows.
PerRow = Callable[[slice], tuple[Floats, Floats]]


class Separated(FaultyRows):
    """The model can fit some rows perfectly, at no cost to the others."""


def solve(weighted_rows: Floats, data: Observations, family: Family) -> Solution:
    """The best fit in any family; the rows are already multiplied by the root weights."""
    if family.is_least_squares:
        return least_squares(weighted_rows, data)
    kept = data.counted
    used = data[kept]
    rows = weighted_rows if used.weights is None else weighted_rows[:, kept] / used.weights**0.5
    point, solution = _newton(Likelihood(rows, used, family).start())
    if solution is None:
        raise _failure(data, point.eta(), family)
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

    def weighted(self, values: Floats, block: slice = ALL_ROWS) -> Floats:
        return values if self.data.weights is None else values * self.data.weights[block]

    def normal_equations(self, terms: PerRow) -> tuple[Floats, Floats]:
        """The downhill gradient and the Hessian, from each row's score and curvature."""
        gradient: Any = 0.0
        hessian: Any = 0.0
        for block in self.blocks:
            rows, (score, curvature) = self.rows[:, block], terms(block)
            gradient += rows @ self.weighted(score, block)
            hessian += inner_products(rows, self.weighted(curvature, block))
        return gradient, hessian

    def nearest(self, wanted: PerRow) -> "Point":
        """The least-squares fit to a linear predictor, given with the weight of each row."""
        offset = self.data.offset

        def terms(block: slice) -> tuple[Floats, Floats]:
            eta, weights = wanted(block)
            return weights * (eta if offset is None else eta - offset[block]), weights

        overlaps, products = self.normal_equations(terms)
        upper, inflation = inverse_cholesky(products)
        if not inflation < FINAL_INFLATION:
            upper = orthonormaliser(self.rows, self.weighted(wanted(ALL_ROWS)[1]))
        return Point(self, upper.dot(overlaps.dot(upper)))

    @np.errstate(all="ignore")
    def start(self) -> "Point":
        """Coefficients from which Newton's method can set out."""
        y, family = self.data.y, self.family
        size = mean_size(y) or 0.5
        rough = self.nearest(lambda block: family.start(y[block], size))
        if family.is_convex or rough.loss < math.inf:
            return rough
        # Some mean is impossible, so set out from one mean for all the rows.
        mean = np.full(len(y), np.average(abs(y), weights=self.data.weights) or 0.5)
        level = self.nearest(
            lambda block: (family.link.of_mean(mean[block]), np.ones_like(y[block]))
        )
        if level.loss == math.inf:
            raise _not_converged(family)
        return level


@dataclass(frozen=True, eq=False)
class Point:
    """The likelihood at some coefficients. Its loss and derivatives are found when asked for."""

    likelihood: Likelihood
    coefficients: Floats

    def eta(self, block: slice = ALL_ROWS) -> Floats:
        offset = self.likelihood.data.offset
        eta = self.coefficients @ self.likelihood.rows[:, block]
        return eta if offset is None else eta + offset[block]

    @cached_property
    def loss(self) -> float:
        """The total loss, which is infinite if any mean is impossible."""
        own = self.likelihood
        losses = (own.weighted(own.family.loss(own.data.y[b], self.eta(b)), b) for b in own.blocks)
        loss = float(sum(block.sum() for block in losses))
        return math.inf if math.isnan(loss) else loss

    @cached_property
    def derivatives(self) -> tuple[Floats, Floats]:
        """The downhill gradient and the Hessian."""
        own = self.likelihood
        return own.normal_equations(lambda b: own.family.derivatives(own.data.y[b], self.eta(b)))

    def curvatures(self) -> Floats:
        """Each row's curvature, or its expected curvature if the loss is not convex."""
        family, y = self.likelihood.family, self.likelihood.data.y
        if not family.is_convex:
            return family.information(self.eta())
        return np.maximum(family.derivatives(y, self.eta())[1], 0)

    def in_basis_of(self, other: Likelihood) -> "Point":
        """The same linear predictor, as another likelihood's coefficients."""
        curvatures = self.curvatures()
        return other.nearest(lambda block: (self.eta(block), curvatures[block]))

    def moves_less_than(self, step: Floats, absolute: float, relative: float = 0.0) -> bool:
        """Whether the step changes each eta by at most `absolute + relative * abs(eta)`."""
        for block in self.likelihood.blocks:
            moves = abs(step @ self.likelihood.rows[:, block])
            if moves.max() <= absolute:
                continue
            if not (relative and (moves <= absolute + relative * abs(self.eta(block))).all()):
                return False
        return True

    def after(self, step: Floats) -> "Point":
        """The point after the step, or after the first half, quarter, ... that is no worse."""
        end = Point(self.likelihood, self.coefficients + step)
        # A convex loss need not be worked out if it is still falling at the end, or if no mean
        # changes enough to alter its curvature much.
        if self.likelihood.family.is_convex and (
            step.dot(end.derivatives[0]) >= 0 or self.moves_less_than(step, 1.0)
        ):
            return end
        for _ in range(MOST_HALVINGS):
            if end.loss <= self.loss + 1e-12 * abs(self.loss):
                return end
            step = step / 2
            end = Point(self.likelihood, self.coefficients + step)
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
        upper, inflation = inverse_cholesky(point.derivatives[1])
        if not inflation < (FINAL_INFLATION if rebase else STEP_INFLATION):
            weights = point.likelihood.weighted(point.curvatures())
            try:
                if rebase:
                    point = point.in_basis_of(rebase(weights))
                upper = orthonormaliser(point.likelihood.rows, weights)
            except (InputError, np.linalg.LinAlgError):  # Too few rows have any weight left.
                break
        gradient = point.derivatives[0]
        step = upper.dot(gradient.dot(upper))
        # Rounding may keep a badly conditioned fit from settling, so the tolerance is eased
        # tenfold for each step that gains nothing.
        tolerance = SETTLED * 10**steps_without_gain
        floor = 0.0 if family.link.has_units else tolerance
        if step.dot(gradient) <= no_gain and point.moves_less_than(step, floor, tolerance):
            best = Point(point.likelihood, point.coefficients + step)
            is_reusable = family.is_canonical and inflation < FINAL_INFLATION
            return best, _solution(best, upper if is_reusable else None)
        end = point.after(step)
        # A moving basis is used only once separation is ruled out, so any step counts as a gain.
        gained = rebase or (end.coefficients - point.coefficients).dot(gradient) > no_gain
        point, steps_without_gain = end, 0 if gained else steps_without_gain + 1
        if steps_without_gain == MOST_STEPS_WITHOUT_GAIN:
            break
    return point, None


def _solution(best: Point, upper: Floats | None) -> Solution:
    likelihood, family, data = best.likelihood, best.likelihood.family, best.likelihood.data
    if upper is None:
        weights = likelihood.weighted(family.information(best.eta()))
        upper = orthonormaliser(likelihood.rows, weights)
    if not family.estimates_dispersion:
        return Solution(best.coefficients, upper, scale=1.0)
    pearson = length(data.weighted(family.pearson_residuals(data.y, best.eta())))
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
