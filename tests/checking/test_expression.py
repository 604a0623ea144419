import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import polytutor as pt
from polytutor.checking import Expression, Mistake

x, z, b1, b2 = sp.symbols("x z b1 b2")
CHANGE = Expression("b1 + b2*(2*x + 1)")
VERTEX = Expression(-b1 / (2 * b2))
LINE = Expression("11/20 - x/10")
SQUARE = Expression((x - 10) ** 2, expanded=True)
CENTERED = Expression("14 + 0.4*z + 0.01*z**2", expanded=True, where={"z": "x - 10"})
LOGISTIC = Expression("1/(1 + exp(-eta))")


def cases(status, *groups):
    return [(key, answer, status) for key, answers in groups for answer in answers]


@pytest.mark.parametrize(
    ("key", "answer", "status"),
    cases(
        "correct",
        (CHANGE, ["β₁ + β₂(2x+1)", "b_1 + b_2 + 2b_2x", "beta1 + beta_2*(1+2x)", "b1+b2+2xb2"]),
        (CHANGE, [r"$\beta_{1} + \beta_2 \cdot (2x + 1)$", "Δy = b1 + b2[2x + 1]"]),
        (CHANGE, [sp.Symbol("beta_1", real=True) + b2 * (2 * sp.Symbol("x", positive=True) + 1)]),
        (CHANGE, ["f(x+1) - f(x) = b1(x+1) + b2(x+1)² - b1x - b2x^2"]),
        (VERTEX, ["-b1/(2b2)", "-0.5 b1/b2", "b1/(-2*b2)", "x = -b1/2/b2", "-½b1 b2^-1"]),
        (VERTEX, [sp.solve(b1 + 2 * b2 * x, x), "-b1*b2/(2b2^2)"]),
        (LINE, [np.poly1d([-0.1, 0.55]), np.polynomial.Polynomial([0.55, -0.1]), "0,55 - 0,1x"]),
        (LINE, [np.polynomial.Polynomial.fit([1, 2, 3], [0.45, 0.35, 0.25], 1)]),
        (LINE, [pt.Polynomial([0.55, -0.1]), "(1/10)(5.5 - x)", "0.55 - 0.1x + 1e-18x^2"]),
        (SQUARE, ["100 - 20x + xx", "(x - 10)^2 = x² - 20x + 100", "x^2 + (-20)x + 10^2"]),
        (CENTERED, [pt.Polynomial([11, 0.2, 0.01]).centered_at(10), np.poly1d([0.01, 0.4, 14])]),
        (LOGISTIC, ["e^η/(1 + e^η)", "1 - 1/(1 + exp(eta))"]),
        (Expression("2*x**2 + 2*x"), ["2x(x+1)", "x(2x+2)", "2(x^3 - x)/(x - 1)"]),
        (Expression(0, symbols="x"), [0, "x - x"]),
        (Expression("b1x", symbols=["b1", "x"]), ["x b1"]),
    )
    + cases(
        "wrong-form",
        (Expression("x/3"), ["0.333x"]),
        (SQUARE, ["x(x - 20) + 100", "x^2 - (20x - 100)", "x^2 - 10x - 10x + 100"]),
        (CENTERED, ["11 + 0.2x + 0.01x^2", "14 + 0.4(x - 10) + 0.01z^2"]),
    )
    + cases(
        "wrong",
        (CHANGE, ["b1 + 2b2x", "b0 + b1 + b2(2x + 1)", 0.35]),
        (VERTEX, ["-b1/b2", "-b1/2*b2", "-b2/(2b1)", "abs(b1/(2b2))"]),
        (LOGISTIC, ["exp(eta)", "1/(1 + exp(eta))", "0.5 + eta/4", "sqrt(-eta)"]),
        (Expression("2*b2"), ["2b2x", "b1"]),
        (Expression("x"), ["abs(x)", "sqrt(x^2)", "x + 1e-7x^5"]),
    )
    + cases(
        "unreadable",
        (VERTEX, ["-b1/2b2", "b1/(b2 - b2)", "b1/(1/b2 - 1/b2)"]),
        (SQUARE, ["(x - 10)2", "x^2 - 20x + 100 = 0", "y^2", [100, -20, 1], True, sp.sin(x)]),
        (SQUARE, [(x + 1) ** 10**9, sp.Pow(9, sp.Pow(9, 99, evaluate=False), evaluate=False)]),
        (CHANGE, ["(b1 + b2 + x + 1)^30", "exp(x) * 9^9^9", "((x^30)^30)^30"]),
    ),
)
def test_status(key, answer, status):
    assert key.judge(answer).status == status


@pytest.mark.parametrize(
    ("answer", "advice"),
    [("X^2", "Write `x`"), ("x2", "`x^2`"), ("ln x", "round brackets"), ("1/10x", "Add brackets")],
)
def test_unreadable_text_is_told_what_to_type(answer, advice):
    assert advice in SQUARE.judge(answer).message


def test_feedback_does_not_do_the_expanding():
    verdict = SQUARE.judge("(x - 10)²")
    assert "20" not in verdict.read_as + verdict.message
    assert "term in `x` is off" in SQUARE.judge("x^2 + 100").message


@pytest.mark.parametrize(
    ("key", "answer", "name"),
    [
        (VERTEX, "b1/(2b2)", "wrong-sign"),
        (LINE, "550 - 100x", "factor-of-1000"),
        (SQUARE, np.poly1d([100, -20, 1]), "reversed-order"),
    ],
)
def test_general_slips_are_named(key, answer, name):
    assert key.judge(answer).mistake == name


def test_a_misconception_is_recognised_in_any_form_and_either_variable():
    mistakes = [Mistake("rename-only", "", Expression("11 + 0.2z + 0.01z^2"))]
    for answer in "11 + z(0.2 + 0.01z)", "11 + 0.2(x - 10) + 0.01(x - 10)^2":
        assert CENTERED.judge(answer, mistakes).mistake == "rename-only"


def test_a_sympy_answer_is_shown_constant_first_and_without_float_residue():
    answer = sp.expand((10 + 0.5 * x - 0.02 * x**2 + 0.001 * x**3).subs(x, z + 10))
    assert CENTERED.judge(answer).read_as == "14 + 0.4*z + 0.01*z^2 + 0.001*z^3"


def test_display_keeps_digits_that_cancelling_makes_count():
    key = Expression("(x - 2000.1234567890123)^2 - 4000493.8")
    assert key.judge(key.text).status == "correct"


def test_picture_holds_both_curves():
    picture = SQUARE.judge("x^2 - 100").picture
    xs = np.array(picture.xs)
    assert picture.yours == pytest.approx(xs**2 - 100)
    assert picture.right == pytest.approx((xs - 10) ** 2)
    assert CHANGE.judge("b1").picture is None


def test_values_to_follow_through_with():
    assert LINE.value_of("0.6 - 0.1x") == sp.Rational(3, 5) - x / 10
    assert VERTEX.value_of("-b1/b2").subs({b1: 6, b2: -2}) == 3


def test_display_keeps_the_authors_form_unless_it_must_be_expanded():
    keys = CHANGE, VERTEX, LINE, SQUARE
    texts = ["b1 + b2*(2*x + 1)", "-b1/(2*b2)", "0.55 - 0.1*x", "100 - 20*x + x^2"]
    assert [key.text for key in keys] == texts


@pytest.mark.parametrize("options", [{"expr": "x +"}, {"expr": "1/x", "expanded": True}])
def test_a_bad_key_is_refused(options):
    with pytest.raises(ValueError, match=r"key|polynomial"):
        Expression(**options)


coefficients = st.lists(st.fractions(-99, 99, max_denominator=30), min_size=1, max_size=5)


@given(coefficients, st.integers(-9, 9), st.booleans())
def test_a_shifted_polynomial_equals_sympys_expansion_of_it(numbers, center, in_floats):
    number = float if in_floats else sp.Rational
    shifted = sum(number(c) * (x - center) ** power for power, c in enumerate(numbers))
    exact = sp.expand(sum(sp.Rational(c) * (x - center) ** p for p, c in enumerate(numbers)))
    key = Expression(exact, symbols="x")
    for answer in shifted, sp.expand(shifted), str(shifted), sp.Poly(exact, x), key.text:
        assert key.judge(answer).status == "correct"
    assert key.judge(shifted + x**5 / 1000).status == "wrong"
    expanded = Expression(shifted, expanded=True, symbols="x")
    assert expanded.judge(expanded.text).status == "correct"
