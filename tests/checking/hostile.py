"""Keys of every kind and random answers to try on them, for the property tests and the fuzzer."""

import json

import numpy as np

from polytutor import checking
from polytutor.checking import Choice, Expression, Function, Mistake, Number, Numbers, Plot, Range

GRID = np.linspace(1, 5, 20)
PAIRS = [
    (Number(0.35, unit="thousands of dollars"), Number(0.4)),
    (Number(14.848, unit="probability", decimals=2), Number(1e300)),
    (Numbers([16, 4, 0]), Numbers([1, 2])),
    (Numbers([[1, 2], [1, 3]], decimals=1), Numbers([1, 2])),
    (Range(0, 16, unit="dollars"), Range(4, 16)),
    (Expression("14 + z/3 + z^2", expanded=True, where={"z": "x - 10"}), Expression("z")),
    (Expression("-b1/(2*b2)", symbols="x"), Expression("exp(b1)")),
    (checking.Formula("y ~ z + I(z^2)", where={"z": "x - 6"}), checking.Formula("y ~ z")),
    (Choice("B", ["one", "x^2", "3"]), Choice("A", ["one", "x^2", "3"])),
    (Choice(["A", "C"], ["one", "x^2", "3"]), Choice("A", ["one", "x^2", "3"])),
    (Function(lambda x: x**2, [3, [-1, 0.5]]), Function(lambda x: 2 * x, [3, [-1, 0.5]])),
    (Plot([(GRID, GRID**2), ([2, 1], [3, 4])]), Plot([(GRID, GRID)])),
    (checking.Written("It flattens."), checking.Written("It rises.")),
]
WORDS = [
    *"0123456789+-*/^()[]{},;.:=<>~$%&|!'\"`\\_ \n\txyzeEABCI−–²³⁻½₁β≈≤√∞\x00\ud800٣",
    *["**", "1e308", "1e-400", "9^9", "0.35", "1,000", "16", "30", "b1", "b2", "exp(", "sqrt("],
    *["log(", "abs(", "pi", "inf", " to ", " and ", "from ", "c(", " dollars", " thousand", "k"],
    *["y ~ ", "I(", "poly(", "raw = TRUE", "lm(", "%in%", "<-", "...", r"\frac{", "<script>"],
]
TAGS = [
    *["single", "infinity", "maths", "coefficients", "set", "range", "closed", "open", "other"],
    *["outputs", "problem", "error", "words", "drawn", "pairs", "large", "time", "ValueError"],
]
STATUSES = {"correct", "wrong-form", "wrong", "unreadable", "blank", "unmarked"}


def check_captured(pair, captured):
    """Judge the JSON, and assert what must hold of every verdict."""
    key, wrong = pair
    verdict = key.judge_captured(captured, [Mistake("planted", "As planted.", wrong)])
    assert verdict.status in STATUSES
    assert "<script" not in verdict.message
    assert len((verdict.message + verdict.read_as).encode()) < 3000
    seen = key.form.read(captured).status
    assert seen == (verdict.status if verdict.status in ("blank", "unreadable") else "unmarked")
    key.value_of(captured)
    return verdict


def check_answer(pair, answer):
    """Capture the object, pass it through strict JSON, and judge it."""
    data = json.dumps(pair[0].form.capture(answer), allow_nan=False)
    return check_captured(pair, json.loads(data))
