"""A design's groups of rows: to name one in a message, and to judge extrapolation within it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polytutor.algebra.design import Design
from polytutor.algebra.design.values import Factor
from polytutor.algebra.orthogonal import Floats
from polytutor.notation.terms import names_in
from polytutor.notation.tree import Name
from polytutor.regression.observations import Mask, Positions


class TwoValued(NamedTuple):
    """A numeric column that has just two values, and so marks two groups."""

    name: str
    low: float
    high: float

    def as_factor(self, design: Design) -> Factor:
        values = np.asarray(design.frame[self.name])
        codes = np.where(values == self.low, 0, np.where(values == self.high, 1, 2))
        return Factor(codes, (f"{self.low:g}", f"{self.high:g}", "another value"))


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups made by one factor, or by those that meet in an interaction."""

    labels: tuple[str, ...]
    two_valued: dict[str, TwoValued]

    def factors(self, design: Design) -> list[Factor]:
        return [
            design.factors.get(label) or self.two_valued[label].as_factor(design)
            for label in self.labels
        ]

    def codes(self, design: Design) -> tuple[Positions, int]:
        """The number of each row's group, and how many groups there can be."""
        factors = self.factors(design)
        sizes = [len(factor.levels) for factor in factors]
        return np.ravel_multi_index([factor.codes for factor in factors], sizes), math.prod(sizes)

    def describe(self, design: Design, row: int | np.intp) -> str:
        """The group of one row, in words."""
        pairs = zip(self.labels, self.factors(design), strict=True)
        return " and ".join(
            f"`{label.strip('`')}` is {factor.levels[factor.codes[row]]!r}"
            for label, factor in pairs
        )


def two_valued_columns(design: Design) -> dict[str, TwoValued]:
    """By label, the numeric columns with two values that are variables by themselves."""
    found = {}
    for label, node in design.terms.variables.items():
        if isinstance(node, Name) and node.name in design.ranges:
            (low, high), values = design.ranges[node.name], design.frame[node.name]
            if low < high and np.all((values == low) | (values == high)):
                found[label] = TwoValued(node.name, low, high)
    return found


def groupings(design: Design) -> list[Grouping]:
    """Each factor, and then each set of factors that share a term."""
    two_valued = two_valued_columns(design)
    grouping = {*design.factors, *two_valued}
    single = [(label,) for label in design.terms.variables if label in grouping]
    crossed = [tuple(filter(grouping.__contains__, term)) for term in design.terms.products]
    return [Grouping(labels, two_valued) for labels in dict.fromkeys(single + crossed) if labels]


def category_columns(design: Design) -> list[str]:
    """The data's columns that the formula makes into categories with `factor()`."""
    variables = design.terms.variables
    return names_in(*(variables[label] for label in design.factors if "factor(" in label))


class ObservedRanges:
    """The range of each numeric column, over all the rows that count and within each group."""

    def __init__(self, design: Design, counted: Positions | slice) -> None:
        columns = {name: np.asarray(design.frame[name])[counted] for name in design.ranges}
        self._overall = {name: (values.min(), values.max()) for name, values in columns.items()}
        self._by_group: list[tuple[Grouping, str, Floats, Floats]] = []
        for grouping in groupings(design):
            codes, count = grouping.codes(design)
            not_measured = {
                *category_columns(design),
                *(column.name for column in grouping.two_valued.values()),
                *names_in(*(design.terms.variables[label] for label in grouping.labels)),
            }
            for name in columns.keys() - not_measured:
                # A group with no rows keeps NaN, and no value compares as beyond that.
                low, high = np.full((2, count), np.nan)
                np.fmin.at(low, codes[counted], columns[name])
                np.fmax.at(high, codes[counted], columns[name])
                self._by_group.append((grouping, name, low, high))

    @property
    def has_groups(self) -> bool:
        return bool(self._by_group)

    def outside(self, new: Design) -> Mask:
        """Whether each new row has a value beyond the data, or beyond that of its own group."""
        outside = np.zeros(new.frame.rows, dtype=bool)
        for name, (low, high) in self._overall.items():
            if isinstance(values := new.frame[name], np.ndarray):
                outside |= (values < low) | (values > high)
        for grouping, name, lows, highs in self._by_group:
            if isinstance(values := new.frame[name], np.ndarray):
                codes, _ = grouping.codes(new)
                outside |= (values < lows[codes]) | (values > highs[codes])
        return outside
