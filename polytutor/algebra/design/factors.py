"""Categories: the order of their levels, and R's `factor()`, `relevel()` and `cut()`."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from polytutor.algebra.design.values import Factor, Undefined, listed
from polytutor.notation import Unreadable
from polytutor.notation.terms import r_number

_INFINITE_ENDS = {-np.inf: "-Inf", np.inf: " Inf"}  # R pads the second with a space


def factor_of(texts: Sequence[str]) -> Factor:
    """Text as a factor, its levels in dictionary order, as R has them in an English locale.

    >>> factor_of(["b", "C", "a", "b"]).levels
    ('a', 'b', 'C')
    """
    levels = sorted(
        set(texts), key=lambda text: (unicodedata.normalize("NFD", text.lower()), text.swapcase())
    )
    places = {level: place for place, level in enumerate(levels)}
    return Factor(np.array([places[text] for text in texts]), tuple(levels))


def as_factor(values: np.ndarray | Factor) -> Factor:
    """Any column as a factor; numbers are in numerical order."""
    if isinstance(values, Factor):
        return Factor(values.codes, values.levels)
    if values.dtype == bool:
        return Factor(values.astype(int), ("FALSE", "TRUE"))
    distinct, codes = np.unique(values, return_inverse=True)
    # Numbers that print alike, such as 0.1 + 0.2 and 0.3, are one level.
    texts = [r_number(number) for number in distinct]
    return recoded(Factor(codes, tuple(texts)), tuple(dict.fromkeys(texts)), "")


def texts_of(values: np.ndarray | Factor) -> np.ndarray:
    """The level of each row, as text."""
    factor = as_factor(values)
    return np.array(factor.levels, dtype=object)[factor.codes]


def recoded(factor: Factor, levels: tuple[str, ...], label: str) -> Factor:
    """The same column with these levels, which must cover it."""
    places = {level: place for place, level in enumerate(levels)}
    codes = np.array([places.get(level, -1) for level in factor.levels])[factor.codes]
    if (unseen := codes < 0).any():
        level = factor.levels[factor.codes[unseen.argmax()]]
        raise Undefined(
            f"`{label}` has the level {level!r}, which the model does not know. "
            f"Its levels are {listed(levels)}.",
            unseen,
        )
    return Factor(codes, levels)


@dataclass(frozen=True)
class Levels:
    """R's `factor()` and `relevel()`: these levels in this order, perhaps under other names."""

    label: str
    levels: tuple[str, ...]
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        if not len(set(self.levels)) == len(self.levels) == len(set(self.names)) == len(self.names):
            raise Unreadable(f"In `{self.label}`, list each level once, with one label for each.")

    def __call__(self, values: np.ndarray | Factor) -> Factor:
        return Factor(recoded(as_factor(values), self.levels, self.label).codes, self.names)


@dataclass(frozen=True, eq=False)
class Intervals:
    """R's `cut()`: the interval between breaks in which each number lies."""

    label: str
    breaks: np.ndarray
    names: tuple[str, ...]
    right: bool
    include_lowest: bool

    def __call__(self, x: np.ndarray) -> Factor:
        codes = np.searchsorted(self.breaks, x, side="left" if self.right else "right") - 1
        if self.include_lowest:
            codes[x == self.breaks[0]] = 0
            codes[x == self.breaks[-1]] = len(self.names) - 1
        if (outside := (codes < 0) | (codes >= len(self.names))).any():
            raise Undefined(
                f"{x[outside.argmax()]:g} lies in none of the intervals of `{self.label}`, which "
                f"run from {self.names[0]} to {self.names[-1]}. Widen the outer breaks.",
                outside,
            )
        return Factor(codes, self.names)


def even_breaks(x: np.ndarray, intervals: int) -> np.ndarray:
    """Equal intervals over x, the outer two widened by a thousandth of its range."""
    breaks = np.linspace(x.min(), x.max(), intervals + 1)
    margin = np.ptp(x) / 1000
    breaks[[0, -1]] += [-margin, margin]
    return breaks


def interval_names(
    breaks: np.ndarray, right: bool, include_lowest: bool, digits: int
) -> tuple[str, ...]:
    """Names such as `(17.9,33.5]`, with more digits where the breaks would look alike."""
    for shown in range(digits, 18):
        ends = [_INFINITE_ENDS.get(end, f"{end + 0.0:.{shown}g}") for end in breaks]
        if len(set(ends)) == len(ends):
            break
    opening, closing = "(]" if right else "[)"
    names = [f"{opening}{low},{high}{closing}" for low, high in pairwise(ends)]
    if include_lowest:
        names[0] = "[" + names[0][1:]
        names[-1] = names[-1][:-1] + "]"
    return tuple(names)
