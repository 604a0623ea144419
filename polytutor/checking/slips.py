"""The slips that can spoil any answer made of numbers, whatever the exercise."""

import numpy as np

from polytutor.checking.precision import Precision
from polytutor.checking.verdict import Verdict

EXPLANATIONS = {
    "wrong-sign": "The size is right but the sign is not. "
    "Check the order of any subtraction, and each minus sign.",
    "factor-of-1000": "That is off by a factor of 1,000. Check which unit the question asks for, "
    "and that a comma is not standing for a decimal point.",
    "percent-or-proportion": "That is off by a factor of 100. Check which unit the question asks "
    "for: hundreds or ones, a percentage or a proportion.",
    "reversed-order": "The right values are there, but back to front. "
    "Check which the question wants first.",
    "wrong-order": "The right values are there, but in another order. "
    "Keep to the order of the question.",
    "transposed": "Rows and columns have changed places. Check what each row should stand for.",
    "caret-is-xor": "If you wrote a power with `^`, that is the cause: in Python it is a "
    "different operation (XOR). Write powers with `**`.",
    "rounded-too-far": "That is near, but it has too few digits to show that the working is "
    "right. Keep more of them.",
    "false-digits": "Its later digits are off, as happens when you work from rounded figures. "
    "Round it to the places asked for.",
    "axes-swapped": "The two axes have changed places. The horizontal values come first.",
}
FACTORS: dict[str, list[float]] = {
    "wrong-sign": [-1],
    "factor-of-1000": [1000, 0.001],
    "percent-or-proportion": [100, 0.01],
}


def slip(name: str) -> Verdict:
    """The verdict on an answer that shows this slip."""
    return Verdict("wrong", EXPLANATIONS[name], mistake=name)


def find_slip(given: np.ndarray, right: np.ndarray, precision: Precision) -> Verdict | None:
    """The verdict for the first general slip that turns the right numbers into the given ones."""
    if right.ndim == 2 and precision.agree(given.T, right):
        return slip("transposed")
    if given.shape != right.shape:
        return None
    # A list such as -2, 0, 2 is its own reverse with the sign changed, and is told of the sign.
    if verdict := find_factor(given, right, precision):
        return verdict
    if any(precision.agree(np.flip(given, axis), right) for axis in range(right.ndim)):
        return slip("reversed-order")
    if right.ndim == 1 and precision.agree(np.sort(given), np.sort(right)):
        return slip("wrong-order")
    if any(_is_xor(given, right, power) for power in (2, 3)):
        return slip("caret-is-xor")
    pairs = list(zip(given.ravel().tolist(), right.ravel().tolist(), strict=True))
    places = precision.decimals
    if places is not None and all(round(a, places) == round(b, places) for a, b in pairs):
        return slip("false-digits")
    if all(precision.status(a, b) != "wrong" or precision.has_figures(a, b, 2) for a, b in pairs):
        return slip("rounded-too-far")
    return None


def find_factor(given: np.ndarray, right: np.ndarray, precision: Precision) -> Verdict | None:
    """The verdict if all the numbers are off by one telling factor."""
    if not given.any():  # zero is what anything small enough rounds to
        return None
    with np.errstate(all="ignore"):
        for name, factors in FACTORS.items():
            for factor in factors:
                # The student may have rounded before the slip or after it.
                if precision.agree(given, right * factor) or precision.agree(given / factor, right):
                    return slip(name)
    return None


def _is_xor(given: np.ndarray, right: np.ndarray, power: int) -> bool:
    """Whether each entry is `n ^ power` where `n ** power` is right; XOR undoes itself."""
    if not (given.any() and right.any()):  # 2 ^ 2 is 0, but so are many other wrong answers
        return False
    if (abs(given) > 1e6).any() or (given != given.round()).any():
        return False
    return bool(((given.astype(np.int64) ^ power) ** power == right).all())
