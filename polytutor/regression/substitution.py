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
from numpy.typing import NDArray

from polytutor.algebra.design import Design
from polytutor.algebra.design.values import multiply_out
from polytutor.algebra.orthogonal import (
    Aliased,
    Floats,
    NewtonBasis,
    TooFewValues,
    newton_basis,
    power_of_two_scale,
)
from polytutor.regression.coefficients import Basis

# The multiple of each product of dummies, in a sum that is 1 in the group and 0 elsewhere.
Group = tuple[float, ...]


def variables_of(design: Design) -> dict[str, Floats]:
    """The values of everything that the design's columns are products of."""
    return {label: values for product in design.products for label, values, _ in product}


def _is_binary(values: Floats) -> bool:
    return values.item(0) in (0, 1) and bool(((values == 0) | (values == 1)).all())


class Groups:
    """Sums and splits of the groups of rows that a design's 0-or-1 columns, its dummies, mark out.

    With levels a, b and c, R's columns are 1, [b] and [c]. Group a is then 1 − [b] − [c], written
    (1, −1, −1).
    """

    def __init__(self, design: Design) -> None:
        variables = variables_of(design).items()
        binary = [label for label, values in variables if _is_binary(values)]
        # Only one numeric column counts: two may add up to 1 in the data, yet not at a new point.
        self.dummies = set(binary) - set([name for name in binary if name in design.ranges][1:])
        keys = [
            frozenset((label, power) for label, _, power in product if label in self.dummies)
            for product in design.products
        ]
        distinct = list(dict.fromkeys(keys))
        self._examples = [keys.index(key) for key in distinct]
        self.of_columns: list[Group] = [
            tuple(float(key == other) for other in distinct) for key in keys
        ]
        self.own_marks = self.marks(design)
        self._overlaps = self.own_marks @ self.own_marks.T

    def marks(self, design: Design) -> Floats:
        """Each product of dummies on this design's data; `group @ marks` marks a group."""
        products = (design.products[index] for index in self._examples)
        dummies = (tuple(p for p in product if p.label in self.dummies) for product in products)
        marks = np.empty((len(self._examples), design.frame.rows))
        for mark, product in zip(marks, dummies, strict=True):
            multiply_out(product, design.frame.rows, out=mark)
        return marks

    def mark(self, group: Group) -> Floats:
        return np.array(group) @ self.own_marks

    def multiples(self, group: Group, parts: list[Group]) -> Floats | None:
        """How many of each part add up to the group, if they can."""
        if group in parts:
            return np.eye(len(parts))[parts.index(group)]
        if not parts:
            return None
        overlaps = np.array(parts) @ self._overlaps
        multiples = np.linalg.lstsq(overlaps @ np.transpose(parts), overlaps @ group)[0].round()
        missed = group - multiples @ parts
        return None if missed @ self._overlaps @ missed else multiples

    def split(self, groups: list[Group]) -> Floats | None:
        """The matrix whose rows combine the groups into as many that share no row, if one does."""
        marks = np.array(groups) @ self.own_marks != 0
        left = marks.any(axis=0)
        patterns: list[NDArray[np.bool_]] = []
        while left.any() and len(patterns) < len(groups):
            patterns.append(marks[:, left.argmax()])
            left &= (marks != patterns[-1][:, None]).any(axis=0)
        square = np.array(patterns, dtype=float)
        if left.any() or len(square) < len(groups) or abs(round(np.linalg.det(square))) != 1:
            return None
        return np.linalg.inv(square).T.round()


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
