"""What both kinds of cross-validation share: the folds, and each candidate's errors in them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError
from polytutor.regression.display import Reported, figure
from polytutor.regression.families import Family
from polytutor.regression.inputs import check_length, flat
from polytutor.regression.observations import Mask, Observations, Positions, padded


@dataclass(frozen=True, eq=False)
class Folds:
    """Fold k, named `labels[k]`, is the rows `order[edges[k]:edges[k + 1]]`.

    Any rows of `order` after the last edge are never held out.
    """

    labels: NDArray[Any]
    order: Positions
    edges: Positions

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def is_leave_one_out(self) -> bool:
        return len(self) == self.edges.item(-1)

    def span(self, fold: int) -> slice:
        return slice(self.edges.item(fold), self.edges.item(fold + 1))

    def number_per_row(self) -> Positions:
        """The number, from 0, of each row's fold; every row must have one."""
        numbers = np.empty(len(self.order), dtype=np.intp)
        numbers[self.order] = np.repeat(np.arange(len(self)), np.diff(self.edges))
        return numbers

    def never_holding_out(self, rows: Mask) -> "Folds":
        """The folds without these rows, and without any fold that they leave empty."""
        moved = rows[self.order]
        sizes = np.add.reduceat(~moved, self.edges[:-1], dtype=np.intp)
        order = np.concatenate([self.order[~moved], self.order[moved]])
        edges = np.append(0, sizes[sizes > 0].cumsum())
        return replace(self, labels=self.labels[sizes > 0], order=order, edges=edges)

    def weights(self, data: Observations) -> Floats:
        """The total weight of each fold, or an error if their errors could not be averaged."""
        size = float(abs(data.y).max())
        if size and not 1e-140 < size < 1e140:
            raise InputError(f"y reaches {size:g}, whose square is out of range. Rescale y.")
        ordered = data.weight_per_row[self.order[: self.edges[-1]]]
        weights = np.add.reduceat(ordered, self.edges[:-1])
        if np.count_nonzero(weights) < 2:
            raise InputError("The rows whose weight is not 0 all lie in one fold. Spread them out.")
        return weights

    def fill_by_refitting(self, sums: Floats, refit: Callable[[Positions, Positions], Any]) -> None:
        """Replace the sums of each fold that has a NaN by `refit(training rows, held rows)`."""
        for fold in np.flatnonzero(np.isnan(sums).reshape(len(self), -1).any(axis=1)):
            is_held = np.zeros(len(self.order), dtype=bool)
            is_held[self.order[self.span(int(fold))]] = True
            try:
                sums[fold] = refit(np.flatnonzero(~is_held), np.flatnonzero(is_held))
            except InputError as error:
                raise InputError(f"With fold {self.labels[fold]} held out: {error}") from None


def read_folds(folds: Any, data: Observations, seed: int) -> Folds:
    """Random folds from a count, or the given ones from a label for each row of the table."""
    table_rows = len(data.y if data.omitted is None else data.omitted.incomplete)
    if np.ndim(folds):
        return _labelled(folds, data, table_rows)
    if not isinstance(folds, int | np.integer) or not 2 <= folds <= table_rows or len(data.y) < 2:
        raise InputError(
            f"folds must be a label for each row, or a count from 2 to the number of rows "
            f"({len(data.y)}, which is leave-one-out), not {folds!r:.60}."
        )
    return _random(min(int(folds), len(data.y)), len(data.y), seed)


def _random(count: int, rows: int, seed: int) -> Folds:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise InputError(f"seed must be a whole number from 0 to 2**32 - 1, not {seed!r:.60}.")
    # numpy promises that RandomState's stream never changes, and makes no promise for Generator's.
    order = np.arange(rows) if count == rows else np.random.RandomState(seed).permutation(rows)
    return Folds(np.arange(1, count + 1), order, np.arange(count + 1) * rows // count)


def _labelled(folds: Any, data: Observations, table_rows: int) -> Folds:
    labels = flat(folds, "folds")
    check_length(labels, "folds", table_rows, "the data")
    if labels.dtype.kind == "O":
        import pandas as pd

        missing = pd.isna(labels)
    else:
        missing = labels != labels
    missing |= np.ma.getmaskarray(folds).ravel() if np.ma.isMaskedArray(folds) else False
    if data.positions is not None:
        labels, missing = labels[data.positions], missing[data.positions]
    data.refuse(missing, "folds has a missing label", "Give a fold for")
    try:
        order = np.argsort(labels, kind="stable")
    except TypeError:
        raise InputError("folds mixes text and numbers. Use labels of one kind.") from None
    ordered = labels[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    if len(starts) < 2:
        raise InputError(f"folds has only the label {ordered[0]}, which leaves no rows to fit.")
    return Folds(ordered[starts], order, np.append(starts, len(order)))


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


def squared_error(eta: Floats, data: Observations, family: Family) -> Any:
    """The weighted sum of squared errors, for linear predictors that lack their offset."""
    kept = data.counted
    errors = data.y - family.link.mean(data.with_offset(eta))
    return errors[..., kept] ** 2 @ data.weight_per_row[kept]
