"""The held-out errors of some candidate models, whether they are degrees or formulas."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.display import Reported, figure
from polytutor.regression.families import Family
from polytutor.regression.folds import Folds
from polytutor.regression.observations import Mask, Observations, padded


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Reported):
    """Mean squared errors from cross-validation, with a value or a column for each candidate."""

    _training_sums: Floats
    _fold_sums: Floats
    _fold_weights: Floats
    _folds: Folds
    _data: Observations

    @property
    def folds(self) -> NDArray[np.generic]:
        """The fold of each row, to pass as `folds=` or to repeat the work by hand."""
        return padded(self._folds.labels[self._folds.number_per_row()], self._data.omitted)

    @property
    def training_mse(self) -> Floats:
        """The error of the fit to all the rows, on those rows."""
        return self._training_sums / self._data.weight_per_row.sum()

    @property
    def fold_mse(self) -> Floats:
        """A row of errors for each fold that has any weight, in the order of their labels."""
        scored = self._fold_weights > 0
        return self._fold_sums[scored] / self._fold_weights[scored, None]

    @property
    def mse(self) -> Floats:
        """The mean of the folds' errors."""
        return self.fold_mse.mean(axis=0)

    @property
    def pooled_mse(self) -> Floats:
        """The mean over rows, which differs from `mse` when the folds differ in size."""
        return self._fold_sums[self._fold_weights > 0].sum(axis=0) / self._fold_weights.sum()

    @property
    def standard_errors(self) -> Floats:
        """The standard error of each `mse`, from the spread of the folds."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.fold_mse.std(axis=0, ddof=1) / np.sqrt(len(self.fold_mse))

    def _near_the_least(self, standard_errors: int) -> Mask:
        """The candidates within 0 or 1 standard errors of the least error, rounding aside."""
        margin = self.standard_errors[self.mse.argmin()] if standard_errors else 0.0
        rounding = (1e-14 * float(np.median(abs(self._data.y[:1000])))) ** 2
        return self.mse <= self.mse.min() * (1 + 1e-12) + margin + rounding

    def _table(self, heading: str, labels: list[Any]) -> tuple[list[str], list[str], list[Any]]:
        """The title, the header and the rows of a report."""
        kind = "Leave-one-out" if self._folds.is_leave_one_out else f"{len(self._folds)}-fold"
        columns = (labels, self.training_mse, self.mse, self.standard_errors)
        return (
            [f"{kind} cross-validation"],
            [heading, "Training MSE", "Validation MSE", "Std. Error"],
            [[str(label), *map(figure, errors)] for label, *errors in zip(*columns, strict=True)],
        )


def fold_weights(folds: Folds, data: Observations) -> Floats:
    """The total weight of each fold, or an error if their squared errors could not be averaged."""
    size = float(abs(data.y).max())
    if size and not 1e-140 < size < 1e140:
        raise InputError(f"y reaches {size:g}, whose square is out of range. Rescale y.")
    weights = folds.weights(data)
    if np.count_nonzero(weights) < 2:
        raise InputError("The rows whose weight is not 0 all lie in one fold. Spread them out.")
    return weights


def squared_error(eta: Floats, data: Observations, family: Family) -> Any:
    """The weighted sum of squared errors, for linear predictors that lack their offset."""
    kept = data.counted
    errors = data.y - family.link.mean(data.with_offset(eta))
    return errors[..., kept] ** 2 @ data.weight_per_row[kept]
