from decimal import ROUND_HALF_EVEN, Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import polytutor as pt
from polytutor.checking import Mistake, Number, Numbers, Range

DOLLARS = Number(-1234.5, unit="dollars")
THOUSANDS = Number(0.35, unit="thousands of dollars")
CHANCE = Number(0.047, unit="probability")
SQUARES = Numbers([16, 4, 0])
DESIGN = Numbers([[1, 2, 4], [1, 3, 9]])
RANGE = Range(0, 16)


def cases(*groups):
    return [(key, answer) for key, answers in groups for answer in answers]


@pytest.mark.parametrize(
    ("key", "answer"),
    cases(
        (DOLLARS, ["−$1,234.50", "$-1234.5", "-1 234,50 dollars", "-1.234,5", "-1234.5 USD"]),
        (DOLLARS, [r"-\$1,234.50", "change = -1_234.5", "– 1\u202f234.5", "-1234.5."]),
        (THOUSANDS, ["≈0.35", "about 0.35", "f(3) - f(2) = 3.35 - 3 = 0.35", "change: +.35"]),
        (THOUSANDS, ["0.35 thousand dollars", "$0.35k", "$0.35", "0.35 (in thousands)", "0,350"]),
        (THOUSANDS, ["3.5 × 10⁻¹", r"$\frac{7}{20}$", "０.３５", "35E-2", np.float32(0.35)]),
        (THOUSANDS, [pd.DataFrame({"a": [0.35]}), {0.35}, 0.35 + 0j, np.float16(0.35), ["0.35"]]),
        (THOUSANDS, [pt.Polynomial([2, 0.6, -0.05]).change(2, 3), np.longdouble(0.35)]),
        (DOLLARS, ["-US$1,234.5", "-1.2345 x 10^3"]),
        (CHANCE, ["0·047", "4.7%", "4.7 per cent", "0.047"]),
        (Number(35, unit="percent"), ["35%", "35 percent", 35]),
        (Number(6, unit="hours"), ["x = 6", "6 hours", "6 hour", sp.solve(sp.Symbol("x") - 6)]),
        (Number(6), [sp.solve(sp.Symbol("x") - 6, dict=True), "2(1 + 2)", "√36", "-(-6)"]),
        (Number(221, unit="millions of people"), ["221 million", "221 million people"]),
        (Number(2, unit="dollars per thousand miles"), ["$2", "2 dollars per thousand miles"]),
        (Number(1.5), ["1½", "3⁄2", "1,5", sp.Rational(3, 2)]),
        (Number(2**0.5), [sp.sqrt(2), "sqrt(2)", "2^0.5", "2^½"]),
        (Number(1.4190675485932571), [sp.exp(sp.Rational(7, 20)), "e^0.35", "np.exp(.35)"]),
        (Number(Fraction(1, 3)), [1 / 3, "1/3", "⅓", 0.3333333333]),
        (Number(0), [np.float32(0.1) + np.float32(0.2) - np.float32(0.3), "-0", "0e5"]),
        (Number(71.81079, decimals=2), [71.81, 71.811, 71.8107913, "71.810"]),
        (Number(-0.001, decimals=2), [0, "-0.00"]),
        (SQUARES, ["16, 4, 0", "16 4 0", "16,4,0", "c(16, 4, 0)", "[1] 16  4  0", "16; 4; 0"]),
        (
            SQUARES,
            ["z² = [16, 4, 0]", "16, 4 and 0", "16, 4, and 0", "16\n4\n0", "(4)², (2)², (0)"],
        ),
        (SQUARES, ["np.array([16., 4., 0.])", "[[16], [4], [0]]", "16, 4,0,", "z2 <- c(16,4,0)"]),
        (SQUARES, [pd.DataFrame({"z": [16, 4, 0]}), pd.Series([16, 4, 0], dtype="Int64")]),
        (SQUARES, [np.float32([16, 4, 0]), ["16", np.array([4]), 0], {1: 16, 2: 4, 3: 0}.values()]),
        (
            Numbers([-4, -2, 0]),
            ["-4 -2 0", "−4, −2, 0", range(-4, 1, 2), "b0 = -4, b1 = -2, b2 = 0"],
        ),
        (Numbers([512, 1000, 2744]), ["512, 1,000, 2,744", "512 1,000 2,744", "512;1 000;2 744"]),
        (Numbers([100, 200, 300]), ["100,200,300", "100 200 300"]),
        (Numbers([0.5, 1.5]), ["0,5; 1,5", "0,5 1,5", "½, 1½"]),
        (Numbers([6]), [6, "6", (6,)]),
        (DESIGN, [np.vander([2, 3], 3, increasing=True), sp.Matrix([[1, 2, 4], [1, 3, 9]])]),
        (DESIGN, [pd.DataFrame({"a": [1, 1], "b": [2.0, 3], "c": [4, 9]}), "[[1 2 4]\n [1 3 9]]"]),
        (RANGE, ["0 ≤ z² ≤ 16", "16 >= z >= 0", "from 0 to 16", "between 0 and 16", "0..16"]),
        (RANGE, ["0–16", "z ∈ [0, 16]", "0, 16", "0 16", "min = 0, max = 16", "c(0, 16)"]),
        (RANGE, ["z² runs from 0 to 16", pd.Interval(0, 16, closed="both"), [[0], [16]]]),
        (Range(-2, 4), ["−2 to 4", "-2..4", "-2 <= x - 10 <= 4", "[-2,4]"]),
        (Range(64, 196), ["64,196", "[64,196]"]),
        (Range(2, 4, unit="dollars"), ["$2 to $4", "2 to 4 dollars"]),
    ),
)
def test_right_answer_in_another_spelling(key, answer):
    assert key.judge(answer).status == "correct"


@pytest.mark.parametrize(
    ("key", "answer"),
    cases(
        (THOUSANDS, ["350 dollars", "$350.00"]),
        (DOLLARS, ["-$1.2345k", -1230, -1235, -1234]),
        (Number(Fraction(1, 3)), [0.333, "0.33333"]),
        (Number(2.998), [3]),
        (Numbers([1 / 3, 2]), [[0.333, 2]]),
        (Numbers([2.55, 3], unit="thousands of dollars"), ["$2,550, $3,000"]),
        (RANGE, ["16 to 0", "0 < z < 16", "[0, 16)", "{0, 16}", sp.FiniteSet(0, 16)]),
    ),
)
def test_right_quantity_not_as_asked(key, answer):
    verdict = key.judge(answer)
    assert (verdict.status, verdict.credit) == ("wrong-form", Fraction(1, 2))


@pytest.mark.parametrize(
    ("key", "answer"),
    cases(
        (Number(6), ["six", "$6", "6%", "6 hours", "5 or 6", "x = 5 or x = 6", "6 ± 1", "2 3"]),
        (
            Number(6),
            ["6e", "1e - 3", "0^-1", "sqrt(-1)", "log(0)", "9**9**9", "x > 6", "2 exp", "√", "inf"],
        ),
        (
            Number(6),
            [float("inf"), sp.oo, sp.zoo, sp.nan, sp.I, sp.Symbol("x"), b"6", np.ma.masked],
        ),
        (Number(6), [np.timedelta64(6), Decimal("sNaN"), sp.true, pd.NaT, [[], []], "6,,0"]),
        (SQUARES, [[], [[16, 4], [0, 1]], [16, [4, 0]], [16, True, 0], {"a": 16, "b": 4}, "16,,0"]),
        (SQUARES, [np.array([True, False]), np.array([16, np.nan, 0]), map(abs, [16, 4, 0])]),
        (SQUARES, ["{16, 4, 0}"]),
        (RANGE, ["-2-16", "0 to", "0 to 8 to 16", "z <= 16"]),
    ),
)
def test_not_an_answer_of_this_kind(key, answer):
    assert key.judge(answer).status == "unreadable"


@pytest.mark.parametrize("answer", [[..., ..., ...], (0, ...), np.array([..., 1]), " ... ", "\n"])
def test_an_unfilled_blank_anywhere_is_blank(answer):
    assert {key.judge(answer).status for key in (SQUARES, RANGE, DOLLARS)} == {"blank"}


@pytest.mark.parametrize(
    ("key", "answer", "name"),
    [
        (THOUSANDS, -0.35, "wrong-sign"),
        (THOUSANDS, 350, "factor-of-1000"),
        (THOUSANDS, "$350k", "factor-of-1000"),
        (Number(14.848), "14,848", "factor-of-1000"),
        (Number(14.848, decimals=1), 14800, "factor-of-1000"),
        (Number(14.848), -14.85, "wrong-sign"),
        (Number(14.848), 15, "rounded-too-far"),
        (Number(14.848, decimals=1), 0, None),
        (CHANCE, 4.7, "percent-or-proportion"),
        (SQUARES, np.array([-4, 2, 0]) ^ 2, "caret-is-xor"),
        (SQUARES, [0, 4, 16], "reversed-order"),
        (SQUARES, [4, 16, 0], "wrong-order"),
        (DESIGN, np.vander([2, 3], 3), "reversed-order"),
        (DESIGN, [[1, 1], [2, 3], [4, 9]], "transposed"),
        (Range(-2, 4), (-4, 2), "wrong-sign"),
        (Range(9, 49), (3 ^ 2, 7 ^ 2), "caret-is-xor"),
    ],
)
def test_general_slips_are_named(key, answer, name):
    verdict = key.judge(answer)
    assert (verdict.status, verdict.mistake) == ("wrong", name)


@pytest.mark.parametrize(
    ("key", "answer", "words"),
    [
        (SQUARES, [16, 5, 0], "Entry 2"),
        (SQUARES, [16, 4], "one entry, row or column is missing"),
        (DESIGN, [[1, 2, 4], [1, 3, 6]], "Row 2, column 3"),
        (DESIGN, [[2, 4], [3, 9]], "one entry, row or column is missing"),
        (DESIGN, [1, 2, 4], "table"),
        (RANGE, (4, 16), "lower end"),
        (RANGE, (0, 15), "upper end"),
        (RANGE, (1, 15), "Both ends"),
    ],
)
def test_says_where_the_answer_is_off_but_not_what_belongs_there(key, answer, words):
    message = key.judge(answer).message
    assert words in message
    assert "16" not in message and "9" not in message


def test_a_misconception_comes_before_a_general_slip_and_may_be_rounded():
    mistakes = [
        Mistake("reversed", "Subtract the other way.", Number(-14.848)),
        Mistake("long", "Too long.", Number(21.9684)),
        Mistake("short", "Too short.", Number(21.97)),
    ]
    names = [Number(14.848).judge(answer, mistakes).mistake for answer in (-14.848, 21.968, 21.97)]
    assert names == ["reversed", "long", "short"]
    assert Number(14.848, decimals=0).judge(22, mistakes).message == "Too long."


def test_a_misconception_that_gives_the_right_answer_costs_nothing():
    assert Number(4).judge(4, [Mistake("square-as-double", "", Number(4))]).status == "correct"


def test_values_to_follow_through_with():
    def value(key, answer):
        return key.value_of(key.form.capture(answer))

    assert value(THOUSANDS, "$400") == pytest.approx(0.4)
    assert value(THOUSANDS, "$0.35") == 0.35
    assert repr(value(RANGE, "16 to 4")) == "(4, 16)"
    assert value(SQUARES, "1 2").tolist() == [1, 2]
    assert [value(RANGE, answer) for answer in (None, "what", (0, np.inf))] == [None] * 3


@pytest.mark.parametrize(
    "make",
    [
        lambda: Number(float("nan")),
        lambda: Number([1, 2]),
        lambda: Number(None),
        lambda: Number(1, decimals=-1),
        lambda: Numbers([]),
        lambda: Range(16, 0),
        lambda: Range(0, np.inf),
    ],
)
def test_a_bad_key_is_refused(make):
    with pytest.raises(ValueError, match=r"key|decimals|low end"):
        make()


def test_a_misconception_may_give_the_ends_of_a_range_in_either_order():
    assert Range.of((16, 4)) == Range.of(sp.Interval(4, 16)) == Range(4, 16)


decimals = st.decimals(-(10**6), 10**6, places=3)
floats = st.floats(-1e15, 1e15)


@given(decimals, decimals, st.sampled_from([None, 0, 2]))
def test_equal_values_get_one_verdict(right, value, places):
    for key in Number(right, decimals=places), Number(value, decimals=places):
        exact = Fraction(value)
        spellings = [value, float(value), exact, sp.Rational(exact), np.array([float(value)])]
        spellings += [str(value), f"{value:e}", str(exact), f"x = {value:,f}".replace("-", "−")]
        assert len({(v.status, v.mistake) for v in map(key.judge, spellings)}) == 1


@given(st.lists(floats, min_size=2, max_size=6), st.sampled_from([None, 0, 1, 4, 12]))
def test_the_displayed_answer_is_correct(values, places):
    keys = Number(values[0], decimals=places), Numbers(values, decimals=places)
    keys += Range.of(values[:2], decimals=places), Numbers([values, values], decimals=places)
    assert [key.judge(key.text).status for key in keys] == ["correct"] * 4


@given(st.decimals(-1000, 1000, places=6), st.integers(0, 3), st.integers(0, 2))
def test_rounding_to_the_places_asked_or_more_is_correct_and_two_units_off_is_not(
    value, places, extra
):
    key, unit = Number(value, decimals=places), Decimal(10) ** -(places + extra)
    rounded = value.quantize(unit, ROUND_HALF_EVEN)
    assert key.judge(rounded).status == "correct"
    assert key.judge(rounded + 2 * Decimal(10) ** -places).status != "correct"


def test_a_design_matrix_of_thousands_of_rows_can_be_typed_back():
    key = Numbers(np.vander(np.linspace(-1, 1, 3000), 5))
    assert key.judge(key.text).status == "correct"
