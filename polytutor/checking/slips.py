"""The slips that can spoil any answer made of numbers, whatever the exercise."""

import re

import numpy as np

from polytutor.checking.precision import Precision, last_place
from polytutor.checking.verdict import Verdict

EXPLANATIONS = {
    "wrong-sign": "The size is right but the sign is not. "
    "Check the order of any subtraction, and each minus sign.",
    "factor-of-1000": "That is off by a factor of 1,000. Check which unit the question asks for, "
    "and that a comma is not standing for a decimal point.",
    "percent-or-proportion": "That is off by a factor of 100. Check whether the question asks for "
    "a percentage or a proportion.",
    "units-not-converted": "The digits are right, but the unit is not. "
    "Check which unit the question asks for.",
    "power-of-ten": "The digits are right, but the decimal point is not. "
    "Check the units, and the zeros in each number.",
    "reversed-order": "The right values are there, but back to front. "
    "Check which the question wants first.",
    "wrong-order": "The right values are there, but in another order. "
    "Keep to the order of the question.",
    "entry-dropped": "What is there is right, but one entry, row or column is missing. "
    "Check where the question starts and ends.",
    "extra-entry": "The right values are there, with one entry, row or column too many. "
    "Check where the question starts and ends.",
    "transposed": "Rows and columns have changed places. Check what each row should stand for.",
    "caret-is-xor": "If you wrote a power with `^`, that is the cause: in Python it is a "
    "different operation (XOR). Write powers with `**`.",
    "rounded-too-far": "That is near, but it has too few digits to show that the working is "
    "right. Keep more of them.",
    "x-left-out": "The heights are right, but they stand at 0, 1, 2 and so on. "
    "Give the horizontal values too, and give them first.",
    "axes-swapped": "The two axes have changed places. The horizontal values come first.",
}
FACTORS = (-1, 1000, 0.001, 100, 0.01, 10, 0.1, 1e6, 1e-6)
_LONGEST_COMPARED = 20
_UNIT_SIZES = {"tens": 10, "decades": 10, "hundreds": 100, "millions": 1e6}


def slip(name: str) -> Verdict:
    """The verdict on an answer that shows this slip."""
    return Verdict("wrong", EXPLANATIONS[name], mistake=name)


def find_slip(
    given: np.ndarray, right: np.ndarray, precision: Precision, unit: str | None = None
) -> Verdict | None:
    """The verdict for the first general slip that turns the right numbers into the given ones."""
    if right.ndim == 2 and precision.agree(given.T, right):
        return slip("transposed")
    if given.shape != right.shape:
        if _lacks_one(given, right, precision):
            return slip("entry-dropped")
        return slip("extra-entry") if _lacks_one(right, given, precision) else None
    # A list such as -2, 0, 2 is its own reverse with the sign changed, and is told of the sign.
    if verdict := find_factor(given, right, precision, unit):
        return verdict
    if any(precision.agree(np.flip(given, axis), right) for axis in range(right.ndim)):
        return slip("reversed-order")
    if right.ndim == 1 and precision.agree(np.sort(given), np.sort(right)):
        return slip("wrong-order")
    pairs = list(zip(given.ravel().tolist(), right.ravel().tolist(), strict=True))
    if any(_is_xor(pairs, power) for power in (2, 3)):
        return slip("caret-is-xor")
    if all(precision.status(a, b) != "wrong" or precision.has_figures(a, b, 2) for a, b in pairs):
        return slip("rounded-too-far")
    return None


def find_factor(
    given: np.ndarray, right: np.ndarray, precision: Precision, unit: str | None = None
) -> Verdict | None:
    """The verdict if all the numbers are off by one telling factor."""
    if not given.any():  # zero is what anything small enough rounds to
        return None
    a, b = given.item(0), right.item(0)  # One entry rules most factors out, and much sooner.
    with np.errstate(all="ignore"):
        for factor in FACTORS:
            # The student may have rounded before the slip or after it.
            if precision.status(a / factor, b) == precision.status(a, b * factor) == "wrong":
                continue
            scaled = right * factor
            if precision.agree(given / factor, right) or (
                precision.agree(given, scaled) and np.allclose(given, scaled, rtol=0.05, atol=0)
            ):
                name = factor_name(factor, right, unit)
                # One digit alone, as in 4 for 0.4, is as likely to be right by chance.
                is_weak = name == "power-of-ten" and given.size == 1 and _is_one_digit(given.item())
                return None if is_weak else slip(name)
    return None


def factor_name(factor: float, right: np.ndarray, unit: str | None = None) -> str:
    """The slip that makes an answer in this unit so many times the right one."""
    size, words = max(factor, 1 / factor), (unit or "").split()
    if factor < 0:
        return "wrong-sign"
    if size == 1000:
        return "factor-of-1000"
    if any(_UNIT_SIZES.get(word) == size for word in words):
        return "units-not-converted"
    is_share = (
        re.search("percent|%|probability|proportion", unit) if unit else (abs(right) <= 1).all()
    )
    return "percent-or-proportion" if size == 100 and is_share else "power-of-ten"


def _is_one_digit(number: float) -> bool:
    return abs(number) * 10.0 ** last_place(number) < 10


def _lacks_one(fewer: np.ndarray, more: np.ndarray, precision: Precision) -> bool:
    """Whether two lists or tables differ only by one entry, row or column."""
    if fewer.ndim != more.ndim or fewer.size < 2 or max(more.shape) > _LONGEST_COMPARED:
        return False
    return any(
        precision.agree(fewer, np.delete(more, place, axis))
        for axis, length in enumerate(more.shape)
        for place in range(length)
    )


def _is_xor(pairs: list[tuple[float, float]], power: int) -> bool:
    """Whether each entry is `n ^ power` where `n ** power` is right; XOR undoes itself."""
    undone = (abs(a) <= 1e6 and a % 1 == 0 and (int(a) ^ power) ** power == b for a, b in pairs)
    # 2 ^ 2 is 0, but so are many other wrong answers.
    return all(undone) and any(a for a, _ in pairs) and any(b for _, b in pairs)
