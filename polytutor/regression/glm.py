"""Maximum likelihood by Newton's method, each step of which is a weighted least-squares fit."""

import math
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Aliased, Floats, orthonormaliser
from polytutor.regression.families import Curved, Family
from polytutor.regression.inputs import Observations, rows_text
from polytutor.regression.least_squares import Solution, least_squares, length, scale_from

MOST_STEPS = 200
MOST_HALVINGS = 60
# Newton's method squares its error, so a step this small leaves none worth having.
SETTLED = 1e-6
# Steps that keep moving the curve but gain nothing mean that the best fit lies at infinity.
NO_GAIN = 1e-9
MOST_IDLE_STEPS = 4
REMEDY = "Use a lower degree or fewer terms, merge small groups, or look for an outlying x."


class Separated(ValueError):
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
    rows = weighted_rows if data.weights is None else weighted_rows[:, kept] / used.root_weights
    coefficients, eta, converged = _descend(rows, used, family)
    if not converged:
        _explain_failure(used, eta, family, np.arange(len(data.y))[kept])

    weights, information = used.weight_per_row, family.information(eta)
    upper = orthonormaliser(rows * np.sqrt(weights * information))
    misfit = math.sqrt(weights @ family.unit_deviance(used.y, eta))
    scale = 1.0
    if family.estimates_dispersion:
        pearson = pearson_residuals(used, eta, family)
        scale = scale_from(length(pearson), len(eta) - len(upper))
    return Solution(coefficients, upper, misfit, scale)


def pearson_residuals(data: Observations, eta: Floats, family: Family) -> Floats:
    """Each residual, divided by its standard deviation at a dispersion of 1."""
    score, _ = family.derivatives(data.y, eta)
    return score * np.sqrt(data.weight_per_row) / np.sqrt(family.information(eta))


def _descend(rows: Floats, data: Observations, family: Curved) -> tuple[Floats, Floats, bool]:
    """The last coefficients, their linear predictor, and whether they are the best."""
    y, weights = data.y, data.weight_per_row
    weighted = np.empty_like(rows)

    def newton_step(score: Floats, curvature: Floats) -> tuple[Floats, float]:
        upper = orthonormaliser(np.multiply(rows, np.sqrt(weights * curvature), out=weighted))
        effects = (rows @ (weights * score)) @ upper
        return upper @ effects, float(effects @ effects)

    def loss_at(eta: Floats) -> float:
        with np.errstate(over="ignore"):
            return float(weights @ family.loss(y, eta))

    coefficients = np.zeros(len(rows))
    eta = np.zeros(len(y)) if data.offset is None else data.offset.copy()
    start = family.start(y)
    information = family.information(start)
    step, _ = newton_step(information * (start - eta), information)
    loss, idle_steps, no_gain = loss_at(eta), 0, NO_GAIN * weights.mean()

    for count in range(MOST_STEPS):
        move = step @ rows
        # A move of under 1 changes no weight enough to make the step a bad one.
        if count == 0 or abs(move).max() > 1:
            loss = loss_at(eta) if math.isnan(loss) else loss
            for _ in range(MOST_HALVINGS):
                if (new_loss := loss_at(eta + move)) <= loss + 1e-12 * abs(loss):
                    break
                step, move = step / 2, move / 2
            loss = new_loss
        else:
            loss = math.nan
        coefficients += step
        eta += move
        try:
            step, gain = newton_step(*family.derivatives(y, eta))
        except Aliased:
            break
        if gain < 1e6 * no_gain or gain < SETTLED**2 * (weights @ y):
            move = step @ rows
            if (abs(move) <= SETTLED * (1 + abs(eta))).all():
                return coefficients + step, eta + move, True
        idle_steps = idle_steps + 1 if gain < no_gain else 0
        if idle_steps == MOST_IDLE_STEPS:
            break
    return coefficients, eta, False


def _explain_failure(
    data: Observations, eta: Floats, family: Curved, rows: NDArray[np.intp]
) -> NoReturn:
    at_limit = (data.y == 0) | (data.y == 1) & (family.link == "logit")
    certain = at_limit & (abs(family.mean(eta) - data.y) < 1e-6)
    if (data.y == data.y[0]).all() and at_limit[0]:
        raise ValueError(
            f"The response is {data.y[0]:g} in every row, so no finite coefficients fit best "
            "(perfect separation). The data must hold other outcomes too."
        )
    if certain.all():
        raise ValueError(
            "Perfect separation: the model can split the 0s from the 1s exactly, so the fit "
            f"improves for ever as its coefficients grow, and none are best. {REMEDY}"
        )
    if certain.any():
        raise Separated(rows[certain])
    raise ValueError(f"The {family.name} fit did not converge. {REMEDY}")
