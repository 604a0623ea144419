"""Arithmetic on the groups of rows that a formula's 0-or-1 columns, its dummies, mark out.

With levels a, b and c, R's columns are 1, [b] and [c]. Group a is then 1 − [b] − [c], written
(1, −1, −1). `substitution.py` uses this to give each group a basis chosen on its own rows.
"""

import numpy as np
from numpy.typing import NDArray

from polytutor.algebra.design import Design
from polytutor.algebra.design.values import multiply_out
from polytutor.algebra.orthogonal import Floats

# The multiple of each product of dummies, in a sum that is 1 in the group and 0 elsewhere.
Group = tuple[float, ...]


def variables_of(design: Design) -> dict[str, Floats]:
    """The values of everything that the design's columns are products of."""
    return {label: values for product in design.products for label, values, _ in product}


def _is_binary(values: Floats) -> bool:
    return values.item(0) in (0, 1) and bool(((values == 0) | (values == 1)).all())


class Groups:
    """Sums and splits of the groups to which a design's columns are confined."""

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
