"""The figures that a written answer quotes, checked against the question's own.

Only sizes are compared, since prose gives a sign in words. Nothing here awards a mark.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# A student works from printed coefficients, which have about four digits.
TOLERANCE = 0.005
# Whole numbers up to this count steps, degrees and points, and are not results.
LARGEST_COUNT = 12
MOST_LISTED = 5

_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "billion": 1e9}
_FIGURE = re.compile(
    r"(?<![\w.^])(?P<sign>\$ ?)?"
    r"(?P<digits>[1-9]\d{0,2}(?:,\d{3}){1,4}(?!\d)(?:\.\d{1,15})?"
    r"|\d{1,15}(?:\.\d{1,15}|,\d{1,2}(?![\d,]))?|\.\d{1,15})(?P<power>e[+-]?\d{1,2})?"
    r"(?:(?P<scale> ?(?:thousand|million|billion)|[km])\b| ?(?P<percent>\\?%|per ?cent\b))?"
    r"(?P<dollars> dollars?\b)?",
    re.IGNORECASE | re.ASCII,
)


class Misreading(NamedTuple):
    """A wrong figure that is often quoted in place of the right one."""

    name: str
    value: float
    meaning: str  # completes "600 is ...", as in "the coefficient, not the change"


class Expected(NamedTuple):
    """A figure that a full answer quotes, in dollars or people and not thousands of them."""

    meaning: str
    values: Sequence[float]  # any of which will do, as 1.42 or 42% for a ratio
    misreadings: Sequence[Misreading] = ()
    scale: float = 1  # the model's own unit, in which a bare decimal may be given


@dataclass(frozen=True)
class Figure:
    """A number in prose, and half a unit of its last digit."""

    text: str
    value: float
    rounding: float
    bare: bool

    def means(self, value: float, scale: float = 1) -> bool:
        """Whether this is `value`, rounded to two digits or more."""
        units = (1, scale) if self.bare and not self.value.is_integer() else (1,)
        size = abs(value)
        return any(
            abs(self.value * unit - size) <= self.rounding * unit + TOLERANCE * size
            for unit in units
        )

    @property
    def markdown(self) -> str:
        """As code, where a dollar sign starts no formula."""
        return "`" + self.text.replace("\\", "") + "`"


def figures_in(text: str) -> list[Figure]:
    """The numbers in some prose.

    >>> [figure.value for figure in figures_in("From $1,200 to 1.5 thousand, or 25% of x^2.")]
    [1200.0, 1500.0, 0.25]
    """
    return [_figure(found) for found in _FIGURE.finditer(text)]


def _figure(found: re.Match[str]) -> Figure:
    digits = re.sub(r",(?=\d{3})", "", found["digits"]).replace(",", ".")
    whole, point, decimals = digits.partition(".")
    scale = _SCALES[found["scale"].strip().lower()] if found["scale"] else 1
    factor = float(f"1{found['power'] or ''}") * scale
    factor /= 100 if found["percent"] else 1
    face = float(digits)
    last_place = -len(decimals) if point else len(whole) - len(whole.rstrip("0"))
    second_place = math.floor(math.log10(face)) - 1 if face else -math.inf
    rounding = 0.5 * 10.0 ** min(last_place, second_place)
    bare = not any(found[mark] for mark in ("sign", "scale", "percent", "dollars"))
    return Figure(found[0], face * factor, rounding * factor, bare)


class Remark(NamedTuple):
    """One line of Markdown about an answer's figures, and the mistake that it names."""

    text: str
    mistake: str | None = None


def remarks(answer: str, expected: Sequence[Expected], known: Iterable[float]) -> list[Remark]:
    """What is right, wrong, missing or untraceable among the figures of an answer.

    `known` holds the other numbers of the question and its model answer.
    """
    quoted = list(dict.fromkeys(figures_in(answer)))
    found = [_remark_on(wanted, quoted) for wanted in expected]
    traceable = [(value, 1.0) for value in known]
    traceable += [
        (value, wanted.scale)
        for wanted in expected
        for value in (*wanted.values, *(wrong.value for wrong in _misreadings(wanted)))
    ]
    results = (f for f in quoted if not (f.bare and f.value in range(LARGEST_COUNT + 1)))
    strays = [f.markdown for f in results if not any(f.means(*each) for each in traceable)]
    if strays:
        listed = ", ".join(strays[:MOST_LISTED]) + ", …" * (len(strays) > MOST_LISTED)
        found.append(Remark(f"? Not among this question's figures, so check: {listed}."))
    return found


def _remark_on(wanted: Expected, quoted: Sequence[Figure]) -> Remark:
    for figure in quoted:
        if any(figure.means(value, wanted.scale) for value in wanted.values):
            return Remark(f"✓ {figure.markdown} is {wanted.meaning}.")
    for wrong in _misreadings(wanted):
        for figure in quoted:
            if figure.means(wrong.value, wanted.scale):
                return Remark(f"✗ {figure.markdown} is {wrong.meaning}.", wrong.name)
    return Remark(f"○ Missing: a figure for {wanted.meaning}.")


def _misreadings(wanted: Expected) -> Iterator[Misreading]:
    yield from wanted.misreadings
    if wanted.scale > 1:
        meaning = f"{wanted.scale:,g} times too small for {wanted.meaning}: mind the model's units"
        yield Misreading("unit-of-the-model", wanted.values[0] / wanted.scale, meaning)
