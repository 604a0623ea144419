from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from sympy.parsing import sympy_parser

from polytutor import Polynomial

a, b = sp.symbols("a b")


@pytest.mark.parametrize(
    ("f", "text", "latex"),
    [
        (Polynomial([2, 0.6, -0.05]), "2 + 0.6x - 0.05x²", "2 + 0.6 x - 0.05 x^{2}"),
        (Polynomial([0]), "0", "0"),
        (Polynomial([0, -1, 0, 1], "t"), "-t + t³", "-t + t^{3}"),
        (Polynomial([-1, Fraction(-1, 3)]), "-1 - (1/3)x", r"-1 - \frac{1}{3} x"),
        (Polynomial(["b0", "b1"]), "b0 + b1 x", "b_{0} + b_{1} x"),
        (Polynomial([0, 0.5 * b - a]), "(-a + 0.5b)x", "(-a + 0.5 b) x"),
        (Polynomial([1, 1 / 3]), "≈ 1 + 0.333333x", r"\approx 1 + 0.333333 x"),
        (Polynomial([1, 2], "risk_score"), "1 + 2risk_score", r"1 + 2 \mathrm{risk\_score}"),
        (
            Polynomial([0, 2], center=-1.5),
            "2z, where z = x + 1.5",
            r"2 z, \quad \text{where } z = x + 1.5",
        ),
    ],
)
def test_written_in_increasing_powers(f, text, latex):
    assert repr(f) == text
    assert f._repr_latex_() == rf"$\displaystyle {latex}$"


def test_the_steps_of_the_worked_example():
    steps = Polynomial([10, 0.5, -0.02, 0.001]).centering_steps(10)
    assert [step.right for step in steps.steps()] == [
        "10 + z",
        "(10 + z)² = 100 + 20z + z²",
        "(10 + z)³ = 1000 + 300z + 30z² + z³",
        "10 + 0.5x - 0.02x² + 0.001x³",
        "10 + 0.5(10 + z) - 0.02(100 + 20z + z²) + 0.001(1000 + 300z + 30z² + z³)",
        "10 + 5 + 0.5z - 2 - 0.4z - 0.02z² + 1 + 0.3z + 0.03z² + 0.001z³",
        "14 + 0.4z + 0.01z² + 0.001z³",
    ]
    assert r"x^{2} &= (10 + z)^{2} = 100 + 20 z + z^{2}" in steps._repr_latex_()


def test_steps_with_a_symbolic_center_do_not_repeat_themselves():
    steps = Polynomial([0, 0, 0, 1]).centering_steps("c").steps()
    assert [step.right for step in steps][1:] == [
        "(c + z)³ = c³ + 3c² z + 3c z² + z³",
        "x³",
        "c³ + 3c² z + 3c z² + z³",
    ]


def read_back(text):
    text = text.replace("²", "**2").replace("³", "**3")
    rules = (*sympy_parser.standard_transformations, sympy_parser.implicit_multiplication)
    return sp.parse_expr(text, transformations=(*rules, sympy_parser.rationalize))


small = st.fractions(-5, 5, max_denominator=4)


@given(st.lists(small, min_size=1, max_size=4), small)
def test_every_line_of_working_is_true(coefficients, center):
    x, z = sp.symbols("x z")
    f = sum(sp.Rational(value) * x**power for power, value in enumerate(coefficients))
    for step in Polynomial(coefficients).centering_steps(center).steps():
        left = f if step.left in ("", "f(x)") else read_back(step.left)
        for right in step.right.split(" = "):
            assert sp.expand((left - read_back(right)).subs(x, z + center)) == 0
