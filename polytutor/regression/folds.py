"""Which rows are held out together in cross-validation."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.errors import InputError
from polytutor.regression.inputs import check_length, flat
from polytutor.regression.observations import Mask, Observations, Positions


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

    def weights(self, data: Observations) -> NDArray[np.float64]:
        """The total weight of each fold."""
        weights = data.weight_per_row[self.order[: self.edges[-1]]]
        return np.add.reduceat(weights, self.edges[:-1])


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
