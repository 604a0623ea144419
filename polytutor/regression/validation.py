"""`cross_validate`: how well each degree predicts rows that its fit has not seen."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.blocks import blocks
from polytutor.algebra.orthogonal import (
    Floats,
    NewtonBasis,
    TooFewValues,
    inner_products,
    newton_basis,
    orthonormaliser,
)
from polytutor.errors import InputError
from polytutor.regression.curve import solve_curve
from polytutor.regression.display import Report, Reported, figure, plots
from polytutor.regression.families import Family, Gaussian, family_named
from polytutor.regression.folds import Folds, read_folds
from polytutor.regression.glm import Separated
from polytutor.regression.inputs import (
    Observations,
    check_same_index,
    name_of,
    read_columns,
    read_degrees,
)
from polytutor.regression.least_squares import length

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Taking a fold out of the full fit magnifies rounding errors by 1 / (1 - its leverage).
# A fold with less to spare than this, such as one with a far outlier, is fitted afresh.
LEAST_SPARE = 1e-3


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Reported):
    """Held-out errors: `fold_mse` has a row per fold, in label order, and a column per degree."""

    degrees: list[int]
    fold_mse: Floats
    training_mse: Floats
    _fold_weights: Floats
    _folds: Folds
    _rounding: float  # about the error that rounding alone gives a perfect fit

    @property
    def folds(self) -> NDArray[Any]:
        """The fold of each row, to pass as `folds=` or to repeat the work by hand."""
        return self._folds.label_per_row()

    @property
    def mse(self) -> Floats:
        """The mean of the folds' errors, one per degree."""
        return self.fold_mse.mean(axis=0)

    @property
    def pooled_mse(self) -> Floats:
        """The mean over rows, which differs from `mse` when the folds differ in size."""
        return np.average(self.fold_mse, axis=0, weights=self._fold_weights)

    @property
    def standard_errors(self) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self.fold_mse.std(axis=0, ddof=1) / np.sqrt(len(self.fold_mse))

    @property
    def best_degree(self) -> int:
        """The degree with the least error; the lowest of those that only rounding sets apart."""
        return self._lowest_within(0.0)

    @property
    def one_se_degree(self) -> int:
        """The lowest degree whose error is within one standard error of the least."""
        return self._lowest_within(self.standard_errors[self.mse.argmin()])

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Training and validation error against degree."""
        return plots().error_by_degree(self, ax)

    def _lowest_within(self, margin: float) -> int:
        near = self.mse <= self.mse.min() + margin + self._rounding
        return min(degree for degree, is_near in zip(self.degrees, near, strict=True) if is_near)

    def _report(self) -> Report:
        count = len(self._folds)
        kind = "Leave-one-out" if count == len(self._folds.order) else f"{count}-fold"
        columns = (self.degrees, self.training_mse, self.mse, self.standard_errors)
        return Report.of(
            [f"{kind} cross-validation"],
            ["Degree", "Training MSE", "Validation MSE", "Std. Error"],
            [[figure(value) for value in row] for row in zip(*columns, strict=True)],
            [
                f"Least validation error: degree {self.best_degree}",
                f"Lowest degree within one standard error of that: {self.one_se_degree}",
            ],
        )


def cross_validate(
    x: Any,
    y: Any,
    degrees: Any = range(1, 6),
    folds: Any = 10,
    *,
    seed: int = 0,
    weights: Any = None,
    family: str = "gaussian",
    offset: Any = None,
) -> CrossValidation:
    """Each degree's error on held-out rows; `folds` is a count, or a label for each row.

    >>> x = [1, 2, 3, 4, 5, 6]
    >>> cross_validate(x, [1, 4, 9, 16, 25, 36], degrees=[1, 2, 3], folds=len(x)).best_degree
    2
    """
    degrees, distribution = read_degrees(degrees), family_named(family)
    xs, data = read_columns(x, y, weights, offset)
    distribution.check(data, name_of(y, "y"))
    split = read_folds(folds, len(xs), seed)
    check_same_index({"x": x, "folds": folds})

    size = float(abs(data.y).max())
    if size and not 1e-140 < size < 1e140:
        raise InputError(f"y reaches {size:g}, whose square is out of range. Rescale y.")
    fold_weights = np.add.reduceat(data.weight_per_row[split.order], split.edges[:-1])
    scored = fold_weights > 0
    if scored.sum() < 2:
        raise InputError("The rows whose weight is not 0 all lie in one fold. Spread them out.")
    # In this order each fold's rows lie together.
    task = _Task(xs[split.order], data[split.order], degrees, split, distribution)
    with np.errstate(over="ignore"):
        training, held_out = task.squared_errors()
    rounding = (1e-14 * float(np.median(abs(data.y[:1000])))) ** 2
    return CrossValidation(
        degrees,
        held_out[scored] / fold_weights[scored, None],
        training / fold_weights.sum(),
        fold_weights[scored],
        split,
        rounding,
    )


@dataclass(frozen=True, eq=False)
class _Task:
    """Weighted sums of squared errors, with a column per degree, for rows sorted by fold."""

    x: Floats
    data: Observations
    degrees: list[int]
    folds: Folds
    family: Family

    def squared_errors(self) -> tuple[Floats, Floats]:
        """The sums for the fit to all rows, and for each fold when it is held out."""
        if isinstance(self.family, Gaussian):
            return self._from_one_fit()
        everything = slice(None)
        training = self._refitted(everything, everything)
        return training, np.array([self._afresh(fold) for fold in range(len(self.folds))])

    def _from_one_fit(self) -> tuple[Floats, Floats]:
        _, _, rows = _orthonormal(self.x, max(self.degrees), self.data)
        effects, residuals = _projection(rows, self.data.target)
        left_out = np.append(np.cumsum(effects[:0:-1] ** 2)[::-1], 0.0)
        training = (np.square(length(residuals)) + left_out)[self.degrees]
        method = self._by_row if len(self.folds) == len(self.x) else self._by_fold
        held_out = method(rows, effects, residuals)[:, self.degrees]
        for fold in np.flatnonzero(np.isnan(held_out).any(axis=1)):
            held_out[fold] = self._afresh(int(fold))
        return training, held_out

    def _by_row(self, rows: Floats, effects: Floats, residuals: Floats) -> Floats:
        """Leave-one-out errors, each a residual over one minus its leverage; NaN where unsafe."""
        spare = 1 - np.cumsum(rows**2, axis=0)
        spare[spare < LEAST_SPARE] = np.nan
        higher_terms = np.triu(np.tile(effects, (len(effects), 1)), 1)
        return (((residuals + higher_terms @ rows) / spare) ** 2).T

    def _by_fold(self, rows: Floats, effects: Floats, residuals: Floats) -> Floats:
        """Errors from taking each fold's share out of the full fit; NaN where that is unsafe."""
        size = len(rows)
        identity = np.eye(size)
        # Column d holds the terms that degree d leaves in its residuals.
        higher_terms = np.tril(np.tile(effects[:, None], size), -1)
        sums = np.full((len(self.folds), size), np.nan)
        for fold in range(len(self.folds)):
            span = self.folds.span(fold)
            products, overlap = np.zeros((size, size)), np.zeros((size, 1))
            for block in blocks(span.stop, span.start):
                products += inner_products(rows[:, block])
                overlap += rows[:, block] @ residuals[block, None]
            try:
                upper = np.linalg.inv(np.linalg.cholesky(identity - products).T)
            except np.linalg.LinAlgError:
                continue
            if np.vdot(upper, upper) * LEAST_SPARE < 1:
                # Degree d uses the leading block of `upper`, which the triangle picks out.
                pull = upper @ np.triu(upper.T @ (products @ higher_terms + overlap))
                # Degree d's errors are `residuals + missed[:, d] @ rows`; here is their square.
                missed = higher_terms + pull
                added = (missed * (2 * overlap + products @ missed)).sum(axis=0)
                sums[fold] = length(residuals[span]) ** 2 + added
        return np.maximum(sums, 0)

    def _afresh(self, fold: int) -> Floats:
        held, label = self.folds.span(fold), self.folds.labels[fold]
        training = np.delete(np.arange(len(self.x)), held)
        try:
            return self._refitted(training, held)
        except TooFewValues as few:
            raise InputError(
                f"With fold {label} held out, only {few.distinct} distinct values of x are left "
                f"to fit, and degree {few.degree} needs {few.degree + 1}. Use degrees up to "
                f"{few.distinct - 1}, or smaller folds."
            ) from None
        except ValueError as error:
            raise InputError(f"With fold {label} held out: {error}") from None

    def _refitted(self, training: Any, held: slice) -> Floats:
        seen, unseen = self.data[training], self.data[held]
        x, new = self.x[training], self.x[held]
        if isinstance(self.family, Gaussian):
            basis, upper, rows = _orthonormal(x, max(self.degrees), seen)
            effects, _ = _projection(rows, seen.target)
            eta = np.cumsum(upper * effects, axis=1).T[self.degrees] @ basis(new)
        else:
            try:
                fits = [solve_curve(x, seen, degree, self.family) for degree in self.degrees]
            except Separated as error:
                raise error.renumbered(self.folds.order[training]) from None
            eta = np.array([solution.coefficients @ basis(new) for basis, solution in fits])
        eta += 0.0 if unseen.offset is None else unseen.offset
        return (unseen.y - self.family.mean(eta)) ** 2 @ unseen.weight_per_row


def _orthonormal(x: Floats, degree: int, data: Observations) -> tuple[NewtonBasis, Floats, Floats]:
    """A basis, the triangle that makes it orthonormal on the weighted data, and the result."""
    basis, rows = newton_basis(x, degree, data.root_weights)
    upper = orthonormaliser(rows)
    # In place, because fresh memory for a long table costs more time than the arithmetic.
    for block in blocks(len(x)):
        rows[:, block] = upper.T @ rows[:, block]
    return basis, upper, rows


def _projection(orthonormal: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The target's coordinates and what they leave of it, found twice over for accuracy."""
    effects, residuals = np.zeros(len(orthonormal)), target.copy()
    for _ in range(2):
        found = np.add.reduce([orthonormal[:, b] @ residuals[b] for b in blocks(len(target))])
        for block in blocks(len(target)):
            residuals[block] -= found @ orthonormal[:, block]
        effects += found
    return effects, residuals
