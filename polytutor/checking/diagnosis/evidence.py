"""Whether a slip that gives the student's answer is its cause, or gives it by coincidence.

A solution has a hundred slips and thousands of pairs, so one of them gives almost any round
number. The test is a likelihood ratio: the chance that a student makes one of the slips that fit,
over the chance that a guess is this very number. The constants were fitted to invented slips and
to random numbers; `tests.benchmarks.diagnosis` measures both.
"""

import math

import numpy as np

from polytutor.checking.precision import last_place

ENOUGH = 1.3  # the ratio at which a slip is named
RARER = 15  # each point of rarity makes a slip so many times less likely
SECOND_SLIP = 1 / 6  # two common slips together are this likely, beside one
# Guesses are mostly single, positive numbers, near the answer or of an everyday size.
# An answer that is none of these is so many times less likely to be one.
AS_LIST, NEGATIVE, FAR_OFF = 5, 3, 10
LIKENESS_BY_CHANCE = {1: 0.45, 2: 0.65}  # of the best among all single slips, and among all pairs


def weight(rarity: float, slips: int = 1) -> float:
    """How often students make these slips, where 1 is how often they make a common one."""
    return float(RARER ** (slips - rarity) * SECOND_SLIP ** (slips - 1))


def guesses_needed(answer: np.ndarray, right: np.ndarray, is_off: np.ndarray) -> float:
    """About how many guesses it takes to hit on the wrong numbers of an answer.

    >>> [guesses_needed(np.array([n]), np.array([6.0]), np.array([True])) for n in (7, 5.79, -12)]
    [7.0, 579.0, 36.0]
    """
    wrong = answer[is_off & np.isfinite(answer)]
    guesses = float(math.prod(map(_digits, np.unique(abs(wrong))[-5:])))
    if answer.size > 1:
        return guesses * AS_LIST
    value, key = answer.item(), right.item()
    is_far_off = not min(abs(key) / 10, 0.1) <= abs(value or key) <= max(abs(key) * 10, 100)
    return guesses * (NEGATIVE if value < 0 <= key else 1) * (FAR_OFF if is_far_off else 1)


def support_of(likeness: float, slips: int) -> float:
    """How many times likelier slips become, when the student's code is this much like them.

    Unlike code hardly counts against them, since the student may have taken another route.
    """
    return float(max(10 ** (10 * (likeness - LIKENESS_BY_CHANCE[slips])), 1 / slips))


def _digits(size: float) -> int:
    """0.035 as 35: by Benford's law, about one in 35 numbers of two figures has those digits."""
    mantissa = float(f"{size:.6e}".partition("e")[0])
    return round(mantissa * 10 ** last_place(mantissa)) or 1
