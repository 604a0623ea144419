"""When two numbers are the same, and when one is the other rounded."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from polytutor.checking.verdict import Status

FIGURES = 3  # a value rounded to fewer does not show that the method was right
SPARE_DECIMALS = 3  # numbers alike to so many places past those asked for are alike, tie or no tie
FEW = 16  # so many numbers are compared one by one sooner than numpy can sift them


@dataclass(frozen=True)
class Precision:
    """The tolerance of a comparison, and the decimal places asked for, if any.

    >>> [Precision().status(given, 14.848) for given in (14.848, 14.85, 15)]
    ['correct', 'wrong-form', 'wrong']
    """

    decimals: int | None = None
    relative: float = 1e-9
    absolute: float = 1e-12

    def status(self, given: float, right: float) -> Status:
        """Whether one number is right, right but rounded too much, or wrong."""
        if abs(given - right) <= self._slack(right):
            return "correct"
        if self.decimals is not None and self._rounds_alike(given, right, self.decimals):
            return "correct"
        return "wrong-form" if self.has_figures(given, right, FIGURES) else "wrong"

    def worst(self, given: np.ndarray, right: np.ndarray) -> tuple[Status, int]:
        """The worst status among the entries, and the first place in reading order that has it."""
        if given.shape != right.shape:
            return "wrong", 0
        doubtful: Iterable[int] = range(right.size)
        if right.size > FEW:
            with np.errstate(all="ignore"):
                is_close = abs(given - right) <= self.relative * abs(right)
            doubtful = np.flatnonzero(~is_close).tolist()
        worst: tuple[Status, int] = "correct", 0
        for place in doubtful:
            status = self.status(given.item(place), right.item(place))
            if status == "wrong":
                return status, place
            if status == "wrong-form" and worst[0] == "correct":
                worst = status, place
        return worst

    def agree(self, given: np.ndarray, right: np.ndarray) -> bool:
        """Whether every entry is right, rounded or not."""
        return self.worst(given, right)[0] != "wrong"

    def has_figures(self, given: float, right: float, figures: int) -> bool:
        """Whether `given` is `right` correctly rounded to this many figures or more."""
        if not right or not math.isfinite(right):
            return False
        return self._is_rounded(given, right, figures - 1 - math.floor(math.log10(abs(right))))

    def _slack(self, right: float) -> float:
        # In single precision, what should cancel to zero leaves more than 1e-12.
        floor = self.relative if not right and self.relative >= 1e-6 else self.absolute
        return self.relative * abs(right) + floor if math.isfinite(right) else 0

    def _rounds_alike(self, given: float, right: float, places: int) -> bool:
        """Whether the two round to one number at these places; a tie goes either way."""
        unit, gap = 10.0**-places, abs(given - right)
        reach = unit / 2 + self.relative * abs(right)
        if not gap <= 2 * reach:
            return False
        if gap <= unit / 2 * 10.0**-SPARE_DECIMALS:
            return True
        shared = round((given + right) / 2, places)
        return max(abs(given - shared), abs(right - shared)) <= reach

    def _is_rounded(self, given: float, right: float, fewest: int) -> bool:
        """Whether `given` is `right` rounded to `fewest` places or more; a tie goes either way."""
        excess = abs(given - right) - self._slack(right)
        if not excess <= 0.5 * 10.0**-fewest:
            return False
        return excess <= 0.5 * 10.0 ** -max(last_place(given), fewest)


def last_place(number: float) -> int:
    """The decimal place of the last digit that is not zero, float residue aside.

    >>> last_place(0.1 + 0.25), last_place(1200)
    (2, -2)
    """
    digits, _, exponent = f"{number:.11e}".partition("e")
    return len(digits.rstrip("0").partition(".")[2]) - int(exponent)
