import math
from collections import Counter

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from polytutor import Polynomial

x, b1, b2, b3 = sp.symbols("x b1:4")


@pytest.mark.parametrize(
    ("coefficients", "turns", "inflections"),
    [
        ([5], (), ()),
        ([5, 1], (), ()),
        ([2, 0.6, -0.05], (6,), ()),
        ([0, 0, 0, 1], (), (0,)),
        ([0, 0, 0, 0, 1], (0,), ()),
        ([0, 1, 0, 1], (), (0,)),
        ([0, -6, 0, 1], (-math.sqrt(2), math.sqrt(2)), (0,)),
        ([0, 0.03, -0.3, 1], (), (0.1,)),
    ],
)
def test_only_changes_of_sign_count(coefficients, turns, inflections):
    f = Polynomial(coefficients)
    assert (f.turning_points(), f.inflections()) == (turns, inflections)


@given(st.lists(st.fractions(-3, 3, max_denominator=3), max_size=7))
def test_rational_turning_points_are_exact(roots):
    slope = sp.Poly(sp.prod([x**2 + 1, *(x - root for root in roots)]), x)
    expected = sorted(root for root, count in Counter(roots).items() if count % 2)
    assert list(Polynomial.from_sympy(slope.integrate()).turning_points()) == expected


def test_degree_ten_from_floats():
    chebyshev = np.polynomial.Chebyshev.basis(10).convert(kind=np.polynomial.Polynomial)
    turns = Polynomial(chebyshev.coef * math.e).turning_points()
    assert turns == pytest.approx(np.cos(np.arange(9, 0, -1) * np.pi / 10), abs=1e-11)


def test_irrational_coefficients():
    assert Polynomial.from_sympy((x - sp.sqrt(2)) ** 3).turning_points() == ()
    assert Polynomial([0, -3 * sp.pi, 0, 1]).turning_points() == pytest.approx(
        [-math.sqrt(math.pi), math.sqrt(math.pi)]
    )


def test_symbolic_coefficients():
    cubic = Polynomial([1, b1, b2, b3])
    assert Polynomial([1, b1, b2]).turning_points() == (-b1 / (2 * b2),)
    assert cubic.inflections() == (-b2 / (3 * b3),)
    with pytest.raises(ValueError, match="depends on b1, b2, b3"):
        cubic.turning_points()
