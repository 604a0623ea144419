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
from polytutor.regression.folds import Folds, Scores, read_folds, squared_error
from polytutor.regression.inputs import check_same_index, name_of, read_columns, read_degrees
from polytutor.regression.observations import Observations, Positions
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
    sizes = split.weights(data)
    with np.errstate(over="ignore"):
        sums = _squared_errors(xs, data, degrees, split, distribution)
    return CrossValidation(*sums, sizes, split, data, degrees)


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


def _squared_errors(
    x: Floats, data: Observations, degrees: list[int], folds: Folds, family: Family
) -> tuple[Floats, Floats]:
    """Each degree's weighted sum for the fit to all rows, and for each fold when it is held out."""

    def refitted(training: Positions | slice, held: Positions | slice) -> Floats:
        eta = _predicted(x[training], data[training], degrees, family, x[held])
        return squared_error(eta, data[held], family)

    def without_fold(training: Positions, held: Positions) -> Floats:
        try:
            return refitted(training, held)
        except TooFewValues as few:
            raise InputError(
                f"only {few.distinct} distinct values of x are left to fit, and degree "
                f"{few.degree} needs {few.degree + 1}. Use degrees up to {few.distinct - 1}, "
                "or smaller folds."
            ) from None

    if family.is_least_squares:
        ordered = data[folds.order]
        _, rows = newton_basis(x[folds.order], max(degrees), ordered.root_weights)
        training, held_out = downdating.squared_errors(rows, ordered.target, folds)
        training, held_out = training[degrees], held_out[:, degrees]
    else:
        training = refitted(slice(None), slice(None))
        held_out = np.full((len(folds), len(degrees)), np.nan)
    folds.fill_by_refitting(held_out, without_fold)
    return training, held_out


def _predicted(
    x: Floats, data: Observations, degrees: list[int], family: Family, new: Floats
) -> Floats:
    """A row for each degree, of its fit's linear predictor at the new x."""
    if not family.is_least_squares:
        fits = [solve_curve(x, data, degree, family) for degree in degrees]
        return np.array([solution.coefficients @ basis(new) for basis, solution in fits])
    # In orthonormal columns, each degree's fit is the first terms of the highest degree's.
    basis, rows = newton_basis(x, max(degrees), data.root_weights)
    upper = downdating.orthonormalise(rows)
    effects, _ = downdating.projection(rows, data.target)
    return np.cumsum(upper * effects, axis=1).T[degrees] @ basis(new)
