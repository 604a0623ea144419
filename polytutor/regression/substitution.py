"""A formula's raw powers, swapped for a well-conditioned basis that spans the same curves.

The columns `year`, `I(year^2)` and `I(year^3)` have lost the digits that tell them apart as soon
as they are multiplied out. So each run of powers, alone or times something else, is replaced
before that happens, and a matrix takes the coefficients back to the formula's own columns.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.orthogonal import (
    Floats,
    NewtonBasis,
    TooFewValues,
    newton_basis,
    power_of_two_scale,
)


class Piece(NamedTuple):
    """A variable to a power, times its basis polynomial of a degree."""

    power: int
    degree: int = 0


Column = dict[str, Piece]


@dataclass(frozen=True, eq=False)
class Run:
    """Columns that differ only in holding successive powers of a variable, from `lowest` up.

    Each of `members` says how the design's columns add up to one of those powers.
    """

    lowest: int
    members: list[Floats]
    places: dict[int, int]  # column -> its place in the run


@dataclass(frozen=True, eq=False)
class Substitution:
    """The working columns of a formula; `conversion` takes their coefficients to R's."""

    columns: list[Column]
    bases: dict[str, NewtonBasis]
    scales: Floats
    conversion: Floats

    def rows(self, design: Design) -> Floats:
        """The working columns on this design's data, each as a row."""
        return _multiplied_out(self.columns, self.bases, design) * self.scales[:, None]


def substitute(design: Design, root_weights: Floats | None) -> Substitution:
    """The substitution that suits the data of this design."""
    columns = [{label: Piece(power) for label, _, power in product} for product in design.products]
    dummies = _Dummies(design)
    bases, conversion = {}, np.eye(len(columns))
    for label, values in _variables(design).items():
        if label in dummies.labels:
            continue
        runs = _runs(columns, label, dummies)
        degree = max(len(run.members) for run in runs) - 1
        try:
            bases[label], _ = newton_basis(values, degree, root_weights)
        except TooFewValues as few:
            raise TooFewValues(few.degree, few.distinct, f"`{label}`") from None
        in_powers, step = bases[label].in_powers(), np.eye(len(columns))
        for run in runs:
            for index, place in run.places.items():
                step[:, index] = in_powers[: len(run.members), place] @ run.members
                columns[index] = {**columns[index], label: Piece(run.lowest, place)}
        conversion = conversion @ step
    sizes = abs(_multiplied_out(columns, bases, design)).max(axis=1)
    scales = np.array([power_of_two_scale(size) for size in sizes])
    return Substitution(columns, bases, scales, conversion * scales)


def _variables(design: Design) -> dict[str, Floats]:
    return {label: values for product in design.products for label, values, _ in product}


def _multiplied_out(columns: list[Column], bases: dict[str, NewtonBasis], design: Design) -> Floats:
    rows = np.ones((len(columns), design.frame.rows))
    for label, values in _variables(design).items():
        polynomials = bases[label](values) if label in bases else None
        for row, column in zip(rows, columns, strict=True):
            power, degree = column.get(label, Piece(0))
            if power:
                row *= values if power == 1 else values**power
            if degree and polynomials is not None:
                row *= polynomials[degree]
    return rows


def _runs(columns: list[Column], label: str, dummies: "_Dummies") -> list[Run]:
    """The runs of powers of one variable."""
    groups: dict[frozenset[tuple[str, Piece]], dict[int, int]] = defaultdict(dict)
    for index, column in enumerate(columns):
        others = frozenset((name, piece) for name, piece in column.items() if name != label)
        groups[others][index] = column.get(label, Piece(0)).power

    unit, runs = np.eye(len(columns)), []
    for others, powers in groups.items():
        members = {power: unit[index] for index, power in powers.items()}
        # In `y ~ g + g:x` no column is the power 0 of the first group, but they add up to it.
        if min(members) == 1 and (total := dummies.adding_up_to(dict(others))) is not None:
            members[0] = total
        for lowest in (power for power in members if power - 1 not in members):
            end = lowest
            while end in members:
                end += 1
            places = {i: power - lowest for i, power in powers.items() if lowest <= power < end}
            places = {index: place for index, place in places.items() if powers[index]}
            runs.append(Run(lowest, [members[power] for power in range(lowest, end)], places))
    return runs


class _Dummies:
    """The columns that only mark categories, the intercept among them."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._values = _variables(design)
        self.labels = {
            label
            for label, values in self._values.items()
            if label not in design.ranges and ((values == 0) | (values == 1)).all()
        }
        self._columns = [
            index
            for index, product in enumerate(design.products)
            if all(power.label in self.labels for power in product)
        ]

    @cached_property
    def _matrix(self) -> Floats:
        return self._design.matrix[:, self._columns]

    @cached_property
    def _inverse_products(self) -> Floats:
        return np.linalg.pinv(self._matrix.T @ self._matrix)

    def adding_up_to(self, column: Column) -> Floats | None:
        """Whole multiples of the design's columns that make this product of dummies, if any do."""
        if not self._columns or not self.labels.issuperset(column):
            return None
        wanted = np.ones(self._design.frame.rows)
        for label in column:
            wanted *= self._values[label]
        multiples = np.zeros(len(self._design.names))
        multiples[self._columns] = (self._inverse_products @ (wanted @ self._matrix)).round()
        return (
            multiples if np.array_equal(self._matrix @ multiples[self._columns], wanted) else None
        )
