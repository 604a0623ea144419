"""Numbers that remember their standard error and whether they are extrapolations."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.orthogonal import Floats
from polytutor.regression.display import Report, Reported, cell
from polytutor.regression.observations import Mask, rows_text

if TYPE_CHECKING:
    import pandas as pd

OUTSIDE = "outside the observed range"
OUTSIDE_GROUP = f"{OUTSIDE} of its group"
ROWS_SHOWN = 30


class Estimate(float):
    """A float with a `standard_error`, and `extrapolated` if it lies beyond the data."""

    standard_error: float
    extrapolated: bool
    _why: str

    def __str__(self) -> str:
        return float.__repr__(self)

    def __repr__(self) -> str:
        return f"{self} (extrapolated: {self._why})" if self.extrapolated else str(self)


class Estimates(np.ndarray):
    """An array with a `standard_error` and an `extrapolated` flag for each of its numbers.

    Whatever is computed or sliced from it is plain numbers, to which neither would apply.
    """

    standard_error: Floats
    extrapolated: Mask
    _why: str

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __float__(self) -> float:
        return float(self.item())

    def __reduce__(self) -> Any:
        if not vars(self):
            return np.asarray(self).__reduce__()
        return estimates, (np.asarray(self), self.standard_error, self.extrapolated, self._why)

    def __str__(self) -> str:
        return str(np.asarray(self)) + self._note()

    def __repr__(self) -> str:
        return repr(np.asarray(self)) + self._note()

    def _note(self) -> str:
        outside = np.flatnonzero(getattr(self, "extrapolated", False))
        return f"\nExtrapolated, {self._why}: {rows_text(outside)}" if len(outside) else ""


Estimated: TypeAlias = Estimate | Estimates


def estimates(values: Floats, errors: Floats, outside: Mask, why: str, single: bool = False) -> Any:
    """An `Estimate` for a single number, and `Estimates` for a column of them."""
    if single:
        one = Estimate(values.item())
        one.standard_error, one.extrapolated, one._why = errors.item(), outside.item(), why
        return one
    many = values.view(Estimates)
    many.standard_error, many.extrapolated, many._why = errors, outside, why
    return many


@dataclass(frozen=True, eq=False, repr=False)
class Interval(Reported):
    """The `lower` and `upper` limits around an `estimate`. It unpacks as the pair of limits."""

    _title: str
    _at: dict[str, NDArray[Any]]  # the values of each predictor
    estimate: Estimated
    lower: float | Floats
    upper: float | Floats

    @property
    def extrapolated(self) -> bool | Mask:
        """Whether each point lies beyond the data."""
        return self.estimate.extrapolated

    def __iter__(self) -> Iterator[float | Floats]:
        return iter((self.lower, self.upper))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        return (self.lower, self.upper)[index]

    def table(self) -> "pd.DataFrame":
        """A row for each point: its predictors, estimate and limits, and whether it is outside."""
        import pandas as pd

        names = ["estimate", "lower", "upper", "extrapolated"]
        results = {name: np.array(getattr(self, name), ndmin=1) for name in names}
        return pd.concat([pd.DataFrame(self._at), pd.DataFrame(results)], axis=1)

    def _report(self) -> Report:
        *results, outside = np.atleast_1d(self.estimate, self.lower, self.upper, self.extrapolated)
        columns = [*self._at.values(), *results]
        rows = [
            [*(cell(column[row]) for column in columns), "extrapolated" if outside[row] else ""]
            for row in range(min(len(outside), ROWS_SHOWN))
        ]
        hidden = outside[ROWS_SHOWN:]
        notes = [f"{len(hidden)} more rows, {hidden.sum()} extrapolated."] if len(hidden) else []
        return Report.of([self._title], [*self._at, "Estimate", "Lower", "Upper", ""], rows, notes)
