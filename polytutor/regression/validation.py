"""`cross_validate`: how well each degree predicts rows that its fit has not seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from polytutor.algebra.orthogonal import Floats, TooFewValues, newton_basis
from polytutor.errors import InputError
from polytutor.regression import downdating
from polytutor.regression.display import Report, plots
from polytutor.regression.families import Family, read_family
from polytutor.regression.folds import Folds, read_folds
from polytutor.regression.inputs import check_same_index, name_of, read_columns, read_degrees
from polytutor.regression.observations import Observations, Positions
from polytutor.regression.scores import Scores, fold_weights, squared_error
from polytutor.regression.solvers import solve_curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def cross_validate(
    x: ArrayLike,
    y: ArrayLike,
    degrees: Iterable[int] = range(1, 6),
    folds: int | ArrayLike = 10,
    *,
    seed: int = 0,
    weights: ArrayLike | None = None,
    family: str = "gaussian",
    link: str | None = None,
    power: float | None = None,
    offset: ArrayLike | None = None,
) -> "CrossValidation":
    """Each degree's error on held-out rows. Rows with a missing value are left out.

    Args:
        degrees: The degrees to try.
        folds: A label for each row, or a count. The number of rows is leave-one-out.
        seed: Chooses the random folds, which depend only on it and on the number of rows.
        x, y, weights, family, link, power, offset: As in `pt.fit`.

    >>> x = [1, 2, 3, 4, 5, 6]
    >>> cross_validate(x, [1, 4, 9, 16, 25, 36], degrees=[1, 2, 3], folds=len(x)).best_degree
    2
    """
    degrees, distribution = read_degrees(degrees), read_family(family, link, power)
    xs, data = read_columns(x, y, weights, offset)
    distribution.check(data, name_of(y, "y"))
    split = read_folds(folds, data, seed)
    check_same_index({"x": x, "folds": folds})
    sizes = fold_weights(split, data)
    # In this order each fold's rows lie together.
    task = _Degrees(xs[split.order], data[split.order], degrees, split, distribution)
    with np.errstate(over="ignore"):
        return CrossValidation(*task.squared_errors(), sizes, split, data, degrees)


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Scores):
    """Held-out errors, with a value or a column for each of the `degrees`."""

    degrees: list[int]

    @property
    def best_degree(self) -> int:
        """The degree with the least error; the lowest of those that only rounding sets apart."""
        return int(np.array(self.degrees)[self._near_the_least(0)].min())

    @property
    def one_se_degree(self) -> int:
        """The lowest degree whose error is within one standard error of the least."""
        return int(np.array(self.degrees)[self._near_the_least(1)].min())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Training and validation error against degree."""
        return plots().error_by_degree(self, ax)

    def _report(self) -> Report:
        notes = [
            f"Least validation error: degree {self.best_degree}",
            f"Lowest degree within one standard error of that: {self.one_se_degree}",
            *self._data.notes,
        ]
        return Report.of(*self._table("Degree", self.degrees), notes)


@dataclass(frozen=True, eq=False)
class _Degrees:
    """Weighted sums of squared errors, with a column per degree, for rows sorted by fold."""

    x: Floats
    data: Observations
    degrees: list[int]
    folds: Folds
    family: Family

    def squared_errors(self) -> tuple[Floats, Floats]:
        """The sums for the fit to all rows, and for each fold when it is held out."""
        if self.family.is_least_squares:
            _, rows = newton_basis(self.x, max(self.degrees), self.data.root_weights)
            training, held_out = downdating.squared_errors(rows, self.data.target, self.folds)
            training, held_out = training[self.degrees], held_out[:, self.degrees]
        else:
            training = self._refitted(slice(None), slice(None))
            held_out = np.full((len(self.folds), len(self.degrees)), np.nan)
        for fold in np.flatnonzero(np.isnan(held_out).any(axis=1)):
            held_out[fold] = self._afresh(int(fold))
        return training, held_out

    def _afresh(self, fold: int) -> Floats:
        held, label = self.folds.span(fold), self.folds.labels[fold]
        try:
            return self._refitted(np.delete(np.arange(len(self.x)), held), held)
        except TooFewValues as few:
            raise InputError(
                f"With fold {label} held out, only {few.distinct} distinct values of x are left "
                f"to fit, and degree {few.degree} needs {few.degree + 1}. Use degrees up to "
                f"{few.distinct - 1}, or smaller folds."
            ) from None
        except InputError as error:
            raise InputError(f"With fold {label} held out: {error}") from None

    def _refitted(self, training: Positions | slice, held: slice) -> Floats:
        x, seen, new = self.x[training], self.data[training], self.x[held]
        if self.family.is_least_squares:
            basis, rows = newton_basis(x, max(self.degrees), seen.root_weights)
            upper = downdating.orthonormalise(rows)
            effects, _ = downdating.projection(rows, seen.target)
            eta = np.cumsum(upper * effects, axis=1).T[self.degrees] @ basis(new)
        else:
            fits = [solve_curve(x, seen, degree, self.family) for degree in self.degrees]
            eta = np.array([solution.coefficients @ basis(new) for basis, solution in fits])
        return squared_error(eta, self.data[held], self.family)
