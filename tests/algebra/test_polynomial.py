import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from polytutor import Polynomial

x, z, c, b0, b1, b2, b3 = sp.symbols("x z c b0:4")
COST = Polynomial([2, 0.6, -0.05])
CUBIC = Polynomial([10, 0.5, -0.02, 0.001])

numbers = st.fractions(-50, 50, max_denominator=20)
coefficient_lists = st.lists(numbers, min_size=1, max_size=6)


def in_sympy(coefficients):
    return sum(sp.Rational(value) * x**power for power, value in enumerate(coefficients))


def test_the_service_cost_example():
    assert [COST(score) for score in range(1, 6)] == [2.55, 3, 3.35, 3.6, 3.75]
    assert COST([1, 2, 3, 4, 5]).tolist() == [2.55, 3, 3.35, 3.6, 3.75]
    assert COST.coefficients == (2, Fraction(3, 5), Fraction(-1, 20))
    assert (COST.change(2, 3), COST.slope(2), COST.slope(2.5)) == (0.35, 0.4, 0.35)
    assert COST.change_table([2, 3]).to_dict("list") == {
        "x": [2, 3],
        "mean": [3, 3.35],
        "one-unit change": [0.35, 0.25],
        "slope": [0.4, 0.3],
    }


def test_the_centering_example():
    centered = CUBIC.centered_at(10)
    assert centered.coefficients == (14, 0.4, 0.01, 0.001)
    assert (centered.variable, centered.center) == ("z", 10)
    assert centered(2) == CUBIC(12) == 14.848
    assert centered == Polynomial([14, 0.4, 0.01, 0.001], "z")
    assert Polynomial([0, 0, 1], center=10).uncentered() == Polynomial([100, -20, 1])


def test_symbolic_coefficients():
    quadratic, cubic = Polynomial(["b0", "b1", "b2"]), Polynomial([b0, b1, b2, b3])
    assert quadratic.unit_change().to_sympy().equals(b1 + b2 * (2 * x + 1))
    assert quadratic.change(x, x + 1) == b1 + 2 * b2 * x + b2
    assert cubic.slope(x) == b1 + 2 * b2 * x + 3 * b3 * x**2
    assert quadratic(0.5) == b0 + b1 / 2 + b2 / 4
    assert Polynomial([0, 0, 0, 1]).centered_at("c").coefficients == (c**3, 3 * c**2, 3 * c, 1)
    assert cubic.centered_at(c).uncentered() == cubic


@pytest.mark.parametrize(
    "coefficients",
    [
        (2, Fraction(3, 5), Decimal("-0.05"), 0),
        np.array([2, 0.6, -0.05]),
        np.array([2, 0.6, -0.05], dtype=np.float32),
        pd.Series([2, 0.6, -0.05], index=["(Intercept)", "x", "x^2"]),
        [sp.Integer(2), sp.Float(0.6), sp.Rational(-1, 20)],
        {"a": 2, "b": 0.6, "c": -0.05}.values(),
    ],
)
def test_any_spelling_of_the_coefficients_is_one_polynomial(coefficients):
    assert {Polynomial(coefficients), COST} == {COST}


@given(coefficient_lists, numbers, numbers)
def test_agrees_with_sympy(coefficients, a, b):
    f, expression = Polynomial(coefficients), in_sympy(coefficients)
    assert f.to_sympy() == expression
    assert Polynomial.from_sympy(expression) == f
    assert f.change(a, b) == expression.subs(x, b) - expression.subs(x, a)
    assert f.slope(a) == expression.diff(x).subs(x, a)
    assert f.unit_change().to_sympy() == sp.expand(expression.subs(x, x + 1) - expression)
    assert f.centered_at(a).to_sympy() == sp.expand(expression.subs(x, z + a))


@given(coefficient_lists, numbers, numbers)
def test_centering_keeps_the_curve(coefficients, first, second):
    f = Polynomial(coefficients)
    twice = f.centered_at(first).centered_at(second)
    assert twice(1) == f(first + second + 1)
    assert twice.uncentered() == f
    assert twice.derivative().uncentered() == f.derivative()


@given(coefficient_lists, coefficient_lists, numbers)
def test_arithmetic_is_pointwise(first, second, at):
    f, g = Polynomial(first), Polynomial(second)
    assert (f * g - 2 * f + g**2 / 4)(at) == f(at) * g(at) - 2 * f(at) + g(at) ** 2 / 4
    assert (0.1 - np.float64(3) * f)(at) == Fraction(1, 10) - 3 * f(at)


def test_arithmetic_keeps_the_center():
    centered = COST.centered_at(3)
    assert (Polynomial([2]) * centered + 1).uncentered() == 2 * COST + 1
    assert (Polynomial([0, 1], "z") + centered).uncentered() == COST + x - 3
    for other in [COST, COST.centered_at(4)]:
        with pytest.raises(ValueError, match="different variables"):
            centered + other


def test_names_never_collide():
    f = Polynomial(["z", 1], "t")
    assert str(f.centered_at(1)) == "1 + z + u, where u = t - 1"
    assert f.centered_at(1).uncentered() == f


def test_from_sympy_finds_the_variable():
    t = sp.Symbol("t", positive=True)
    assert Polynomial.from_sympy(2 + 0.6 * x - 0.05 * x**2) == COST
    assert Polynomial.from_sympy((t - 1) ** 2).to_sympy() == t**2 - 2 * t + 1
    assert Polynomial.from_sympy(b0 + b1 * x).coefficients == (b0, b1)
    assert Polynomial.from_sympy(c * t, "t").coefficients == (0, c)
    assert Polynomial.from_sympy(sp.Poly(c * t, t)).coefficients == (0, c)
    assert Polynomial.from_sympy(x**2.0) == Polynomial([0, 0, 1])


def test_a_numpy_polynomial_keeps_its_curve():
    assert Polynomial(np.poly1d([-0.05, 0.6, 2])) == COST
    assert Polynomial(np.polynomial.Polynomial([2, 0.6, -0.05])) == COST
    assert Polynomial(np.polynomial.Polynomial([0, 0, 1], domain=[2, 4])).coefficients == (9, -6, 1)
    assert Polynomial(np.polynomial.Chebyshev([0, 0, 1])).coefficients == (-1, 0, 2)


def test_sympy_and_pickle_take_a_polynomial():
    assert sp.diff(COST, x) == sp.Rational(3, 5) - x / 10
    assert pickle.loads(pickle.dumps(COST.centered_at(3))).uncentered() == COST
    assert COST(Polynomial([3, 1], "z")) == COST.centered_at(3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Polynomial([]), "empty"),
        (lambda: Polynomial(3), "must be a list"),
        (lambda: Polynomial("x**2"), "must be a list"),
        (lambda: Polynomial({1, 2}), "must be a list"),
        (lambda: Polynomial(np.eye(2)), "must be a list"),
        (lambda: Polynomial([1, float("nan")]), r"coefficients\[1\] is nan"),
        (lambda: Polynomial([sp.oo]), "finite"),
        (lambda: Polynomial([True]), "must be a number, not True"),
        (lambda: Polynomial([1j]), "must be a number"),
        (lambda: Polynomial([...]), "still the blank"),
        (lambda: Polynomial(["0.6"]), "without quotes"),
        (lambda: Polynomial(["print(1)"]), "plain name"),
        (lambda: Polynomial([x, 1]), "holds the variable"),
        (lambda: Polynomial([1] * 52), "from 0 to 50, not 51"),
        (lambda: Polynomial.from_sympy("x + 1"), "not the text"),
        (lambda: Polynomial.from_sympy(1 / x), "not a polynomial"),
        (lambda: Polynomial.from_sympy(b0 * c), "Which of b0, c"),
        (lambda: Polynomial.from_sympy((x + 1) ** 10**6), "from 0 to 50"),
        (lambda: Polynomial([b0, 1])([1, 2]), "needs numbers"),
        (lambda: COST**-1, "exponent"),
        (lambda: COST**26, "not 52"),
        (lambda: COST ^ 2, r"Use \*\*"),
        (lambda: COST + "a", "must be a number"),
        (lambda: COST.centered_at(x), "holds the variable"),
        (lambda: COST("3"), "Leave out the quotes"),
        (lambda: COST([1, True]), r"x\[1\] must be a number"),
        (lambda: COST(np.array([True])), "must be a number"),
        (lambda: COST([1, "2"]), r"x\[1\] must be a number"),
        (lambda: COST(pd.Series([1, None])), r"x\[1\] is nan"),
        (lambda: COST(np.ma.array([1, 2], mask=[0, 1])), "masked"),
        (lambda: COST(np.array(["2020"], "datetime64[ns]")), "dates"),
        (lambda: COST([1e200]), "too large"),
        (lambda: COST([10**400]), "too large"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
