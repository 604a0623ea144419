"""Whether a slip that gives the student's answer is its cause, or gives it by coincidence.

A solution has a hundred slips and thousands of pairs, so one of them gives almost any round
number. The test is a likelihood ratio: the chance that a student makes one of the slips that fit,
over the chance that a guess is this very number. The constants were fitted to invented slips and
to random numbers; `tests.benchmarks.diagnosis` measures both.
"""

import math
from collections.abc import Iterable

import numpy as np

from polytutor.checking.precision import last_place

ENOUGH = 1.5  # the ratio at which a slip is named
RARER = 5  # each point of rarity makes a slip so many times less likely
SECOND_SLIP = 0.3  # and a pair is less likely than its two rarities say
MOST_FIGURES = 7  # a number is compared to no more than these


def weight(rarity: float, slips: int = 1) -> float:
    """How often students do this, on no particular scale."""
    return float(RARER**-rarity * SECOND_SLIP ** (slips - 1))


def guesses_needed(numbers: Iterable[float]) -> float:
    """About how many guesses it takes to hit on these numbers: by Benford's law, their digits.

    >>> guesses_needed([700]), guesses_needed([-0.35]), guesses_needed([5.79, 12])
    (7.0, 35.0, 6948.0)
    """
    sizes = [*{abs(number) for number in numbers if np.isfinite(number)}]
    digits = (float(f"{size:.{MOST_FIGURES - 1}e}"[: MOST_FIGURES + 1]) for size in sizes[:5])
    return float(math.prod(round(each * 10 ** last_place(each)) or 3 for each in digits))


def support_of(likeness: float) -> float:
    """How many times likelier a slip becomes, when the student's code is this much like it.

    Unlike code counts only a little against it, since the student may have taken another route.
    """
    return float(max(10 ** (8 * (likeness - 0.45)), 0.3))
