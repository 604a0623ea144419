import copy
import math
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from IPython.lib.pretty import pretty

from polytutor.algebra.exact import Exact

CHANGE = Exact(7, 20)


@pytest.mark.parametrize(
    "same",
    [
        0.35,
        np.float64(0.35),
        Fraction(7, 20),
        Decimal("0.35"),
        sp.Rational(7, 20),
        pytest.approx(0.35),
    ],
)
def test_equals_every_spelling_from_either_side(same):
    assert same == CHANGE
    assert CHANGE == same  # noqa: SIM300
    assert not CHANGE != same  # noqa: SIM202, SIM300


def test_order_agrees_with_equality():
    assert 0.35 <= CHANGE <= 0.35
    assert not (CHANGE < 0.35 or CHANGE > 0.35)
    assert 0.3499999999999999 < CHANGE < 0.3500000000000001
    assert 1e308 < Exact(10**400) < math.inf
    assert math.nan != CHANGE


def test_is_a_fair_expected_value_for_approx():
    assert pytest.approx(CHANGE) == 0.35 + 1e-12
    assert pytest.approx((CHANGE, CHANGE)) == (0.35, 0.35 + 1e-12)
    assert pytest.approx(CHANGE) != 0.36


@pytest.mark.parametrize(
    ("value", "text", "latex"),
    [
        (CHANGE, "0.35", "$0.35$"),
        (Exact(-2744), "-2744", "$-2744$"),
        (Exact(0), "0", "$0$"),
        (Exact(-1, 3), "-1/3", r"$-\frac{1}{3}$"),
        (Exact(2020**6), "67937289638464000000", "$67937289638464000000$"),
        (Exact("54.00526315789474"), "54.00526315789474", r"$\approx 54.0053$"),
        (Exact("1.2345678912345e-9"), "1.2345678912345e-9", r"$\approx 1.23457 \times 10^{-9}$"),
        (Exact("1e-30"), "1e-30", r"$1 \times 10^{-30}$"),
    ],
)
def test_shows_as_a_student_would_write_it(value, text, latex):
    assert (str(value), f"{value}", repr([value]), pretty((value,))) == (
        text,
        text,
        f"[{text}]",
        f"({text},)",
    )
    assert value._repr_latex_() == latex


def test_format_specs():
    assert f"{CHANGE:.3f} {CHANGE:>6} {CHANGE:+.0%}" == "0.350   0.35 +35%"
    assert f"{Exact(2744):,} {Exact(2744):d} {Exact(2744):,.1f}" == "2,744 2744 2,744.0"
    assert f"{Exact(1, 3):>5}" == "  1/3"


def test_arithmetic_keeps_showing_decimals():
    results = [CHANGE + 1, 1 - CHANGE, CHANGE * np.int64(2), 7 / CHANGE, CHANGE**2, -CHANGE]
    assert str(results) == "[1.35, 0.65, 0.7, 20, 0.1225, -0.35]"
    assert str([round(CHANGE / 3, 2), abs(-CHANGE), sum([CHANGE] * 3)]) == "[0.12, 0.35, 1.05]"
    assert str([CHANGE - 0.1, CHANGE // 0.05, CHANGE ** Exact(2)]) == "[0.25, 7.0, 0.1225]"
    assert (Exact(9) ** 0.5, 2 ** Exact(3), 4.0 ** Exact(1, 2)) == (3, 8, 2)


def test_other_libraries_take_it_as_a_number():
    assert Exact(2020) ** np.int64(10) == 2020**10
    assert sp.latex(CHANGE) == "0.35"
    assert np.array([CHANGE, CHANGE]).dtype == float
    assert (CHANGE * np.ones(2)).dtype == (np.ones(2) * CHANGE).dtype == float
    assert (pd.Series([1, 2]) * CHANGE).tolist() == [0.35, 0.7]
    assert np.isclose(np.log(CHANGE), math.log(CHANGE))
    assert np.linspace(Exact(0), Exact(1), 3).tolist() == [0, 0.5, 1]
    assert (np.array([0.35, 1]) == CHANGE).tolist() == [True, False]
    assert CHANGE * sp.Symbol("x") == sp.Rational(7, 20) * sp.Symbol("x")


@given(st.fractions())
def test_survives_copying_and_hashes_as_its_fraction(fraction):
    value = Exact(fraction)
    assert pickle.loads(pickle.dumps(value)) == copy.deepcopy(value) == fraction
    assert hash(value) == hash(fraction)
    assert float(Fraction(repr(value))) == pytest.approx(float(fraction), rel=1e-15)
