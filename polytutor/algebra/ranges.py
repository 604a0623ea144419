"""The range of each power of a predictor, and whether a prediction falls outside the data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polytutor.algebra.exact import Exact, exact_text
from polytutor.algebra.features import SUPERSCRIPTS, power_name
from polytutor.algebra.inputs import (
    Number,
    Span,
    read_column,
    read_degree,
    read_floats,
    read_interval,
    read_number,
)
from polytutor.errors import InputError

HEADINGS = ("feature", "lowest", "at x =", "highest", "at x =")


@dataclass(frozen=True, eq=False)
class PowerRange(Sequence[Exact]):
    """A power's lowest and highest value, and each x at which they fall; acts as (low, high)."""

    low: Exact
    high: Exact
    low_at: tuple[Exact, ...]
    high_at: tuple[Exact, ...]

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: Any) -> Any:
        return (self.low, self.high)[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PowerRange | tuple | list):
            return NotImplemented
        return tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


@dataclass(frozen=True, repr=False, eq=False)
class PowerRanges(Mapping[str, PowerRange]):
    """The range of each feature, looked up by its name ("z²" or "z^2") or by its power (2)."""

    ranges: dict[str, PowerRange]
    variable: str
    caption: str

    def __getitem__(self, feature: str | int) -> PowerRange:
        if isinstance(feature, str):
            name = feature.replace("**", "").replace("^", "").translate(SUPERSCRIPTS)
        else:
            name = power_name(self.variable, feature)
        if name not in self.ranges:
            raise KeyError(f"There is no {name} here. The features are {', '.join(self)}.")
        return self.ranges[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ranges)

    def __len__(self) -> int:
        return len(self.ranges)

    def _rows(self) -> list[tuple[str, ...]]:
        return [
            (name, *map(_listed, ([r.low], r.low_at, [r.high], r.high_at)))
            for name, r in self.ranges.items()
        ]

    def __repr__(self) -> str:
        rows = [HEADINGS, *self._rows()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([self.caption, *("  ".join(map(str.rjust, row, widths)) for row in rows)])

    def _repr_html_(self) -> str:
        def row(cells: Sequence[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{cell}</{tag}>" for cell in cells) + "</tr>"

        body = "".join(row(cells, "td") for cells in self._rows())
        return (
            f"<p>{self.caption}</p>"
            f"<table><thead>{row(HEADINGS, 'th')}</thead><tbody>{body}</tbody></table>"
        )


def _listed(numbers: Sequence[Exact]) -> str:
    return " and ".join(map(exact_text, numbers))


def power_ranges(
    values: ArrayLike | None = None,
    *,
    interval: Span | None = None,
    degree: int,
    center: Number | None = None,
) -> PowerRanges:
    """The range of each power of x, or of z = x - center, over observed values or an interval.

    >>> ranges = power_ranges(interval=(8, 14), degree=3, center=10)
    >>> ranges
    Over every x from 8 to 14, with z = x - 10
    feature  lowest  at x =  highest  at x =
          z      -2       8        4      14
         z²       0      10       16      14
         z³      -8       8       64      14
    >>> ranges[2] == (0, 16), ranges["z^2"].low_at
    (True, (10,))
    """
    if (values is None) == (interval is None):
        raise InputError("Give either the observed values or interval=(low, high), but not both.")
    degree = read_degree(degree)
    shift = Exact(0) if center is None else read_number(center, "center")
    # A power can be extreme only at the ends, or as near to the center as x gets.
    if values is None:
        low, high = read_interval(interval)
        candidates = {low, high, min(max(shift, low), high)}
        caption = f"Over every x from {exact_text(low)} to {exact_text(high)}"
    else:
        x = read_column(values, "values")
        sides = (side for side in (x[x <= shift], x[x > shift]) if side.size)
        candidates = {read_number(end, "values") for s in sides for end in (s.min(), s.max())}
        caption = f"Over the observed values of x (n = {len(x):,})"
    if center is not None:
        caption += f", with z = x {'+' if shift < 0 else '-'} {exact_text(abs(shift))}"
    variable = "x" if center is None else "z"
    ranges = {
        power_name(variable, power): _range_of(
            {x: (x - shift) ** power for x in sorted(candidates)}
        )
        for power in range(1, degree + 1)
    }
    return PowerRanges(ranges, variable, caption)


def _range_of(value_at: Mapping[Exact, Any]) -> PowerRange:
    low, high = min(value_at.values()), max(value_at.values())
    low_at = tuple(x for x, value in value_at.items() if value == low)
    high_at = tuple(x for x, value in value_at.items() if value == high)
    return PowerRange(low, high, low_at, high_at)


def is_extrapolation(new_x: ArrayLike, observed: ArrayLike) -> bool | NDArray[np.bool_]:
    """Whether a new x, or each of several, lies outside the range of the observed values.

    >>> is_extrapolation(6, [1, 2, 3, 4, 5]), is_extrapolation([0, 1, 2.5], [1, 5]).tolist()
    (True, [True, False, False])
    """
    new, seen = read_floats(new_x, "new_x"), read_column(observed, "observed")
    outside = (new < seen.min()) | (new > seen.max())
    return outside if outside.ndim else bool(outside)
