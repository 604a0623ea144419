"""Maximum likelihood by Newton's method, each step of which is a weighted least-squares fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.blocks import blocks
from polytutor.algebra.orthogonal import Aliased, Floats, cholesky_pass, orthonormaliser
from polytutor.errors import InputError
from polytutor.regression.families import Curved, Family
from polytutor.regression.inputs import Observations, rows_text
from polytutor.regression.least_squares import Solution, least_squares, length, scale_from

MOST_STEPS = 200
MOST_HALVINGS = 200
# The last step moves no linear predictor by more than this share of its size.
SETTLED = 1e-8
# Steps that keep moving the curve but gain nothing mean that the best fit lies at infinity.
NO_GAIN = 1e-9
MOST_IDLE_STEPS = 4
# Up to these, one Cholesky pass leaves three digits for a step, and ten for standard errors.
STEP_INFLATION = 1e13
FINAL_INFLATION = 1e6
REMEDY = "Use a lower degree or fewer terms, merge small groups, or look for an outlying x."


class Separated(InputError):
    """The model can fit these rows perfectly, at no cost to the others."""

    def __init__(self, rows: NDArray[np.intp]) -> None:
        super().__init__(rows)
        self.rows = rows

    def renumbered(self, row_numbers: NDArray[np.intp]) -> "Separated":
        return Separated(np.sort(row_numbers[self.rows]))

    def __str__(self) -> str:
        return (
            f"Quasi-complete separation: the model can predict {rows_text(self.rows)} "
            f"perfectly, so some coefficients grow for ever and none are best. {REMEDY}"
        )


def solve(weighted_rows: Floats, data: Observations, family: Family) -> Solution:
    """The best fit in any family; the rows are already multiplied by the root weights."""
    if not isinstance(family, Curved):
        return least_squares(weighted_rows, data)
    kept = data.counted
    used = data[kept]
    rows = weighted_rows if used.weights is None else weighted_rows[:, kept] / used.weights**0.5
    likelihood = Likelihood(rows, used, family)
    coefficients, upper = _descend(likelihood)
    if upper is None:
        raise _failure(used, likelihood.eta(coefficients), family, np.arange(len(data.y))[kept])
    if not family.estimates_dispersion:
        return Solution(coefficients, upper, scale=1.0)
    # The gamma's log link is not canonical. Like R, we report from the expected curvature.
    eta = likelihood.eta(coefficients)
    upper = orthonormaliser(rows * np.sqrt(used.weight_per_row * family.information(eta)))
    pearson = length(pearson_residuals(used, eta, family))
    return Solution(coefficients, upper, scale_from(pearson, len(eta) - len(upper)))


def pearson_residuals(data: Observations, eta: Floats, family: Family) -> Floats:
    """Each residual, divided by its standard deviation at a dispersion of 1."""
    score, _ = family.derivatives(data.y, eta)
    return score * np.sqrt(data.weight_per_row) / np.sqrt(family.information(eta))


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The loss as a function of the coefficients, for rows whose weights are positive."""

    rows: Floats
    data: Observations
    family: Curved

    def eta(self, coefficients: Floats, block: slice = slice(None)) -> Floats:
        eta = coefficients @ self.rows[:, block]
        return eta if self.data.offset is None else eta + self.data.offset[block]

    def loss(self, coefficients: Floats) -> float:
        losses = self.family.loss(self.data.y, self.eta(coefficients))
        return float(self.data.weight_per_row @ losses)

    def terms(self, coefficients: Floats | None, block: slice) -> tuple[Floats, Floats]:
        """Each row's weighted score and curvature; with no coefficients, those of the start."""
        y = self.data.y[block]
        if coefficients is None:
            start, curvature = self.family.start(y)
            offset = 0.0 if self.data.offset is None else self.data.offset[block]
            score = curvature * (start - offset)
        else:
            score, curvature = self.family.derivatives(y, self.eta(coefficients, block))
        if self.data.weights is None:
            return score, curvature
        return score * self.data.weights[block], curvature * self.data.weights[block]

    def derivatives(self, coefficients: Floats | None) -> tuple[Floats, Floats]:
        """The downhill gradient and the Hessian."""
        gradient: Any = 0.0
        hessian: Any = 0.0
        for block in blocks(len(self.data.y)):
            rows = self.rows[:, block]
            score, curvature = self.terms(coefficients, block)
            gradient += rows @ score
            hessian += np.vecdot((rows * curvature)[:, None], rows)
        return gradient, hessian

    def inverse_root(self, hessian: Floats, coefficients: Floats | None, limit: float) -> Floats:
        """A root of the inverse Hessian, taken from the rows if its inflation passes the limit."""
        upper, inflation = cholesky_pass(hessian)
        if inflation < limit:
            return upper
        _, curvature = self.terms(coefficients, slice(None))
        return orthonormaliser(self.rows * np.sqrt(curvature))

    def first_step(self) -> Floats:
        """From coefficients of 0 to the least-squares fit of a rough linear predictor."""
        gradient, hessian = self.derivatives(None)
        upper = self.inverse_root(hessian, None, FINAL_INFLATION)
        return upper @ (gradient @ upper)

    def take(self, step: Floats, start: Floats) -> tuple[Floats, Floats, Floats]:
        """The coefficients after as much of the step as lowers the loss, and their derivatives."""
        gradient, hessian = self.derivatives(start + step)
        # Two cheap proofs of descent: the way is still downhill, or no weight has changed much.
        if step @ gradient >= 0 or all(
            abs(step @ self.rows[:, block]).max() <= 1 for block in blocks(len(self.data.y))
        ):
            return start + step, gradient, hessian
        before = self.loss(start)
        enough = before + 1e-12 * abs(before)
        if self.loss(start + step) <= enough:
            return start + step, gradient, hessian
        for _ in range(MOST_HALVINGS):
            step = step / 2
            if self.loss(start + step) <= enough:
                break
        return start + step, *self.derivatives(start + step)

    def is_settled(self, step: Floats, coefficients: Floats, slack: float = 1.0) -> bool:
        for block in blocks(len(self.data.y)):
            allowed = SETTLED * slack * (1 + abs(self.eta(coefficients, block)))
            if not (abs(step @ self.rows[:, block]) <= allowed).all():
                return False
        return True


@np.errstate(over="ignore", invalid="ignore")  # A step that overshoots so far is halved.
def _descend(likelihood: Likelihood) -> tuple[Floats, Floats | None]:
    """The last coefficients and, if they are the best, a root of the inverse Hessian."""
    weights = likelihood.data.weights
    no_gain, idle_steps = NO_GAIN * (1.0 if weights is None else np.median(weights)), 0
    step = likelihood.first_step()
    coefficients = np.zeros(len(step))
    for _ in range(MOST_STEPS):
        coefficients, gradient, hessian = likelihood.take(step, coefficients)
        try:
            upper = likelihood.inverse_root(hessian, coefficients, STEP_INFLATION)
        except Aliased:
            break
        step = upper @ (gradient @ upper)
        if step @ gradient > no_gain:
            idle_steps = 0
            continue
        # A badly conditioned fit cannot get as close, so each idle step asks for a digit less.
        if likelihood.is_settled(step, coefficients, slack=10**idle_steps):
            upper = likelihood.inverse_root(hessian, coefficients, FINAL_INFLATION)
            return coefficients + step, upper
        idle_steps += 1
        if idle_steps == MOST_IDLE_STEPS:
            break
    return coefficients, None


def _failure(data: Observations, eta: Floats, family: Curved, rows: NDArray[np.intp]) -> InputError:
    at_limit = family.pull(data.y) != 0
    certain = at_limit & (abs(family.mean(eta) - data.y) < 1e-6)
    if (data.y == data.y[0]).all() and at_limit[0]:
        return InputError(
            f"The response is {data.y[0]:g} in every row, so no finite coefficients fit best "
            "(perfect separation). The data must hold other outcomes too."
        )
    if certain.all():
        return InputError(
            "Perfect separation: the model can split the 0s from the 1s exactly, so the fit "
            f"improves for ever as its coefficients grow, and none are best. {REMEDY}"
        )
    return Separated(rows[certain]) if certain.any() else not_converged(family)


def not_converged(family: Family) -> InputError:
    return InputError(f"The {family.name} fit did not converge. {REMEDY}")
