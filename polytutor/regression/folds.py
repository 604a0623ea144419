"""Which rows are held out together in cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.errors import InputError
from polytutor.regression.inputs import check_length, flat, refuse_rows


@dataclass(frozen=True, eq=False)
class Folds:
    """Fold k, named `labels[k]`, is the rows `order[edges[k]:edges[k + 1]]`."""

    labels: NDArray[Any]
    order: NDArray[np.intp]
    edges: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.labels)

    def span(self, fold: int) -> slice:
        return slice(self.edges.item(fold), self.edges.item(fold + 1))

    def label_per_row(self) -> NDArray[Any]:
        labels = np.empty(len(self.order), dtype=self.labels.dtype)
        labels[self.order] = np.repeat(self.labels, np.diff(self.edges))
        return labels


def read_folds(folds: Any, rows: int, seed: int) -> Folds:
    """Random folds from a count, or the given ones from a label per row."""
    return _labelled(folds, rows) if np.ndim(folds) else _random(folds, rows, seed)


def _random(count: Any, rows: int, seed: int) -> Folds:
    if not isinstance(count, int | np.integer) or not 2 <= count <= rows:
        raise InputError(
            f"folds must be a label for each row, or a count from 2 to the number of rows "
            f"({rows}, which is leave-one-out), not {count!r:.60}."
        )
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise InputError(f"seed must be a whole number from 0 to 2**32 - 1, not {seed!r:.60}.")
    # numpy promises that RandomState's stream never changes, and makes no promise for Generator's.
    order = np.arange(rows) if count == rows else np.random.RandomState(seed).permutation(rows)
    return Folds(np.arange(1, count + 1), order, np.arange(count + 1) * rows // count)


def _labelled(folds: Any, rows: int) -> Folds:
    labels = flat(folds, "folds")
    check_length(labels, "folds", rows, "x")
    if labels.dtype.kind == "O":
        import pandas as pd

        missing = pd.isna(labels)
    else:
        missing = labels != labels
    missing |= np.ma.getmaskarray(folds).ravel() if np.ma.isMaskedArray(folds) else False
    refuse_rows(missing, "folds has a missing label", "Give a fold for")
    try:
        order = np.argsort(labels, kind="stable")
    except TypeError:
        raise InputError("folds mixes text and numbers. Use labels of one kind.") from None
    ordered = labels[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    if len(starts) < 2:
        raise InputError(f"folds has only the label {ordered[0]}, which leaves no rows to fit.")
    return Folds(ordered[starts], order, np.append(starts, rows))
