"""The rows that a model is fitted to, and those that are left out for missing values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.errors import InputError

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Omitted:
    """The rows of a table that have a missing value, and how many each column lacks."""

    incomplete: Mask
    counts: dict[str, int]

    @classmethod
    def of(cls, missing: dict[str, Mask]) -> "Omitted | None":
        """The rows that any of these columns lacks, or None if there are none."""
        missing = {name: mask for name, mask in missing.items() if mask.any()}
        if not missing:
            return None
        counts = {name: int(mask.sum()) for name, mask in missing.items()}
        return cls(np.logical_or.reduce(list(missing.values())), counts)

    @property
    def kept(self) -> Positions:
        return np.flatnonzero(~self.incomplete)

    @property
    def causes(self) -> str:
        most_first = sorted(self.counts, key=lambda name: -self.counts[name])
        return ", ".join(f"{self.counts[name]:,} in {name}" for name in most_first)

    def __str__(self) -> str:
        rows = np.flatnonzero(self.incomplete)
        return (
            f"{len(rows):,} of {len(self.incomplete):,} rows left out for missing values "
            f"({self.causes}): {rows_text(rows)}."
        )

    def check_some_left(self) -> None:
        if self.incomplete.all():
            raise InputError(
                f"Every row has a missing value ({self.causes}), so none is left to fit. "
                "Fill them in, or leave out the column that lacks the most."
            )


def padded(values: NDArray[Any], omitted: Omitted | None) -> NDArray[Any]:
    """A copy of values for the complete rows, along the last axis, with NaN for the others."""
    if omitted is None:
        return values.copy()
    shape = (*values.shape[:-1], len(omitted.incomplete))
    result = np.full(shape, np.nan, dtype=float if values.dtype.kind in "fiu" else object)
    result[..., ~omitted.incomplete] = values
    return result


@dataclass(frozen=True, eq=False)
class Observations:
    """The response, with the weight and offset of each row where there are any."""

    y: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    positions: Positions | None = None  # in the user's table, unless these are all its rows
    omitted: Omitted | None = None

    @property
    def weight_per_row(self) -> Floats:
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def root_weights(self) -> Floats | None:
        return None if self.weights is None else np.sqrt(self.weights)

    @property
    def beyond_offset(self) -> Floats:
        return self.y if self.offset is None else self.y - self.offset

    @property
    def target(self) -> Floats:
        """What least squares approximates with the weighted columns."""
        return self.weighted(self.beyond_offset)

    @property
    def count(self) -> int:
        """The number of rows whose weight is not zero."""
        return len(self.y) if self.weights is None else int(np.count_nonzero(self.weights))

    @property
    def counted(self) -> Positions | slice:
        """An index of the rows whose weight is not zero."""
        return slice(None) if self.count == len(self.y) else np.flatnonzero(self.weight_per_row)

    @property
    def notes(self) -> list[str]:
        """What to say of the rows that were left out, wherever a result is shown."""
        return [] if self.omitted is None else [str(self.omitted)]

    def weighted(self, values: Floats) -> Floats:
        """The values times the root weights; not a copy if there are none."""
        return values if self.weights is None else values * np.sqrt(self.weights)

    def with_offset(self, eta: Floats) -> Floats:
        return eta if self.offset is None else eta + self.offset

    def rows_text(self, chosen: Mask) -> str:
        """The chosen rows, numbered as they are in the user's table."""
        rows = np.flatnonzero(chosen) if self.positions is None else self.positions[chosen]
        return rows_text(np.sort(rows))

    def refuse(self, faulty: Mask | np.bool_, fault: str, remedy: str) -> None:
        """Raise, naming the rows, if any is faulty."""
        refuse_rows(faulty, fault, remedy, self.positions)

    def __getitem__(self, rows: Positions | slice) -> "Observations":
        weights, offset = (None if v is None else v[rows] for v in (self.weights, self.offset))
        if self.positions is not None:
            return Observations(self.y[rows], weights, offset, self.positions[rows])
        return Observations(self.y[rows], weights, offset, None if type(rows) is slice else rows)


def refuse_rows(
    faulty: Mask | np.bool_, fault: str, remedy: str, positions: Positions | None = None
) -> None:
    """Raise, naming the rows, if any is faulty; `positions` renumbers them."""
    if faulty.any():
        rows = np.flatnonzero(faulty) if positions is None else positions[faulty]
        raise InputError(
            f"{fault} in {rows_text(rows)}. {remedy} {'it' if len(rows) == 1 else 'them'}."
        )


def rows_text(rows: Positions) -> str:
    """The first few row numbers, for a message.

    >>> rows_text(np.arange(2, 10))
    'rows 2, 3, 4, 5, 6 and 3 more (counting from 0)'
    """
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    listed = ", ".join(map(str, rows[:5]))
    return f"row{'s' if len(rows) > 1 else ''} {listed}{more} (counting from 0)"
