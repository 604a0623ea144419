"""Least squares without each fold, found from one fit to all the rows.

In orthonormal columns, leaving out a fold subtracts its own inner products from the identity,
so only a small system is solved again. For a fold of one row that is the PRESS formula (Allen,
Technometrics 16, 1974). Each model made of the first so many columns is validated at once, which
is every degree of a polynomial.
"""

import math

import numpy as np

from polytutor.algebra.blocks import blocks, total
from polytutor.algebra.orthogonal import Floats, inner_products, inverse_cholesky, orthonormaliser
from polytutor.regression.folds import Folds
from polytutor.regression.least_squares import length

# Taking a fold out of the full fit magnifies rounding errors by 1 / (1 - its leverage).
# Where 1 - leverage is less than this, as with a far outlier, the fold must be fitted afresh.
LEAST_SPARE = 1e-3


def squared_errors(rows: Floats, target: Floats, folds: Folds) -> tuple[Floats, Floats]:
    """The sums of squared errors of the full fit, and of each fold when it is held out.

    Column k is for the model of the first k + 1 `rows`, which are weighted, sorted by fold, and
    overwritten. A fold that must be fitted afresh has NaN.
    """
    orthonormalise(rows)
    effects, residuals = projection(rows, target)
    left_out = np.append(np.cumsum(effects[:0:-1] ** 2)[::-1], 0.0)
    method = _by_row if folds.is_leave_one_out else _by_fold
    return np.square(length(residuals)) + left_out, method(rows, effects, residuals, folds)


def orthonormalise(rows: Floats) -> Floats:
    """Make the rows orthonormal, and return the triangle that did so."""
    upper = orthonormaliser(rows)
    # In place, because fresh memory for a long table costs more time than the arithmetic.
    for block in blocks(rows.shape[1]):
        rows[:, block] = upper.T @ rows[:, block]
    return upper


def projection(orthonormal: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The target's coordinates and what they leave of it, found twice over for accuracy."""
    effects, residuals = np.zeros(len(orthonormal)), target.copy()
    for _ in range(2):
        found = total(orthonormal[:, b] @ residuals[b] for b in blocks(len(target)))
        for block in blocks(len(target)):
            residuals[block] -= found @ orthonormal[:, block]
        effects += found
    return effects, residuals


def _by_row(rows: Floats, effects: Floats, residuals: Floats, folds: Folds) -> Floats:
    rows, residuals = rows[:, : len(folds)], residuals[: len(folds)]
    spare = 1 - np.cumsum(rows**2, axis=0)
    spare[spare < LEAST_SPARE] = np.nan
    later_effects = np.triu(np.tile(effects, (len(effects), 1)), 1)
    return (((residuals + later_effects @ rows) / spare) ** 2).T


def _by_fold(rows: Floats, effects: Floats, residuals: Floats, folds: Folds) -> Floats:
    size = len(rows)
    identity = np.eye(size)
    # Column k holds the effects that model k leaves in its residuals.
    later_effects = np.tril(np.tile(effects[:, None], size), -1)
    sums = np.full((len(folds), size), np.nan)
    for fold in range(len(folds)):
        span = folds.span(fold)
        products, overlap = np.zeros((size, size)), np.zeros((size, 1))
        for block in blocks(span.stop, span.start):
            products += inner_products(rows[:, block])
            overlap += rows[:, block] @ residuals[block, None]
        upper, inflation = inverse_cholesky(identity - products)
        if inflation < math.inf and np.vdot(upper, upper) * LEAST_SPARE < 1:
            # Model k uses the leading block of `upper`, which the triangle picks out.
            shift = upper @ np.triu(upper.T @ (products @ later_effects + overlap))
            # Model k's errors are `residuals + missed[:, k] @ rows`; here is their square.
            missed = later_effects + shift
            added = (missed * (2 * overlap + products @ missed)).sum(axis=0)
            sums[fold] = length(residuals[span]) ** 2 + added
    return np.maximum(sums, 0)
