"""A formula's raw powers, swapped for a well-conditioned basis that spans the same curves.

The columns `year`, `I(year^2)` and `I(year^3)` have lost the digits that tell them apart as soon
as they are multiplied out. So before that happens, a power whose lower powers are all in the
model becomes a polynomial of the basis that `fit` would use, on the rows of its own group. Each
such step is a change of basis, and their product takes the coefficients back to R's columns.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.orthogonal import (
    Aliased,
    Floats,
    NewtonBasis,
    TooFewValues,
    newton_basis,
    power_of_two_scale,
)
from polytutor.regression.coefficients import Basis
from polytutor.regression.groups import Group, Groups, variables_of


class Piece(NamedTuple):
    """A variable to a power, times the last polynomial of a basis."""

    label: str
    power: int
    basis: NewtonBasis | None = None


class WorkingColumn(NamedTuple):
    """A product of pieces within a group, and 0 outside it."""

    group: Group
    pieces: frozenset[Piece]


@dataclass(frozen=True, eq=False)
class Substitution:
    """The working columns of a formula; `conversion` takes their coefficients to R's."""

    columns: list[WorkingColumn]
    groups: Groups
    scales: Floats
    conversion: Floats

    def rows(self, design: Design) -> Floats:
        """The working columns on this design's data, each as a row."""
        rows = _multiplied_out(self.columns, self.groups.marks(design), design)
        rows *= self.scales[:, None]
        return rows


@dataclass(frozen=True, eq=False)
class OneCurve:
    """The working columns of a formula that is just what `fit` fits."""

    label: str
    basis: Basis

    @property
    def conversion(self) -> Floats:
        return self.basis.in_powers()

    def rows(self, design: Design) -> Floats:
        return self.basis(variables_of(design)[self.label])


def sole_variable(design: Design) -> str | None:
    """The label of x, if the columns are 1, x, x², ... in that order."""
    label = next(iter(variables_of(design)), None)
    found = [[(v, k) for v, _, k in product] for product in design.products]
    powers = [[(label, k)] if k else [] for k in range(len(found))]
    return label if found == powers else None


def substitute(design: Design, root_weights: Floats | None) -> tuple[Substitution, Floats]:
    """The substitution that suits the data of this design, and its rows on that data."""
    groups = Groups(design)
    columns = [
        WorkingColumn(
            group, frozenset(Piece(v, k) for v, _, k in product if v not in groups.dummies)
        )
        for group, product in zip(groups.of_columns, design.products, strict=True)
    ]
    columns, conversion = _one_curve_per_group(columns, groups)
    for label, values in variables_of(design).items():
        before = list(columns)
        step = np.eye(len(columns))
        for index, column in enumerate(before):
            power = next((piece.power for piece in column.pieces if piece.label == label), 0)
            if not power:
                continue
            others = column.pieces - {Piece(label, power)}
            lower = _lower_powers(column.group, others, Piece(label, power), before, groups)
            mark = groups.mark(column.group)
            mark = mark if root_weights is None else mark * root_weights
            try:
                basis, _ = newton_basis(values, len(lower), mark)
            except TooFewValues:
                raise Aliased(index) from None
            step[:, index] = basis.in_powers()[:, -1] @ np.array([*lower, step[:, index]])
            columns[index] = WorkingColumn(
                column.group, others | {Piece(label, power - len(lower), basis)}
            )
        conversion = conversion @ step
    rows = _multiplied_out(columns, groups.own_marks, design)
    scales = np.array([*map(power_of_two_scale, np.maximum(rows.max(axis=1), -rows.min(axis=1)))])
    rows *= scales[:, None]
    return Substitution(columns, groups, scales, conversion * scales), rows


def _one_curve_per_group(
    columns: list[WorkingColumn], groups: Groups
) -> tuple[list[WorkingColumn], Floats]:
    """R's baseline and differences from it, recoded as groups that share no row."""
    alike = defaultdict(list)
    for index, column in enumerate(columns):
        alike[column.pieces].append(index)
    recoded, conversion = list(columns), np.eye(len(columns))
    for pieces, indexes in alike.items():
        parts = [columns[index].group for index in indexes]
        if pieces and len(parts) > 1 and (split := groups.split(parts)) is not None:
            conversion[np.ix_(indexes, indexes)] = split.T
            for index, group in zip(indexes, split @ parts, strict=True):
                recoded[index] = WorkingColumn(tuple(group.tolist()), pieces)
    return recoded, conversion


def _lower_powers(
    group: Group,
    others: frozenset[Piece],
    piece: Piece,
    columns: list[WorkingColumn],
    groups: Groups,
) -> list[Floats]:
    """How the columns add up to each power just below this piece's, the lowest first."""
    found: list[Floats] = []
    for power in reversed(range(piece.power)):
        pieces = others | {Piece(piece.label, power)} if power else others
        indexes = [index for index, column in enumerate(columns) if column.pieces == pieces]
        multiples = groups.multiples(group, [columns[index].group for index in indexes])
        if multiples is None:
            break
        found.insert(0, np.zeros(len(columns)))
        found[0][indexes] = multiples
    return found


def _multiplied_out(columns: list[WorkingColumn], marks: Floats, design: Design) -> Floats:
    variables = variables_of(design)
    rows = np.array([column.group for column in columns]) @ marks
    for row, column in zip(rows, columns, strict=True):
        # Sorted, so that rounding is the same in every run.
        for label, power, basis in sorted(column.pieces):
            if power:
                row *= variables[label] ** power
            if basis is not None:
                row *= basis(variables[label])[-1]
    return rows
