from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor import Polynomial


@pytest.mark.parametrize(
    ("root", "power", "x"),
    [
        (2000, 3, np.arange(1950, 2051)),
        (2000, 10, np.linspace(1990, 2030, 500)),
        (2000, 6, np.r_[np.linspace(1999, 2001, 200), 0, 1e9]),
        (0, 3, np.geomspace(1e-6, 1e6, 200)),
        (7, 4, np.full(100, 7.0)),
    ],
)
def test_cancelling_terms_cost_no_accuracy(root, power, x):
    f = Polynomial([-root, 1]) ** power
    np.testing.assert_allclose(f(x), (x - float(root)) ** power, rtol=1e-10)


@given(st.lists(st.integers(1900, 2100), min_size=1, max_size=8))
def test_arrays_agree_with_the_factored_form(roots):
    f = Polynomial([1])
    for root in roots:
        f *= Polynomial([-root, 1])
    x = np.arange(1890, 2110, 0.5)
    np.testing.assert_allclose(f(x), np.prod([x - root for root in roots], axis=0), rtol=1e-11)


def test_arrays_keep_their_shape_and_are_left_alone():
    square, x = Polynomial([0, 0, 1]), np.arange(-50.0, 50).reshape(4, 25)
    assert np.array_equal(square(x), np.arange(-50, 50).reshape(4, 25) ** 2)
    assert x[0, 0] == -50
    assert square([]).shape == (0,)
    assert Polynomial([3])(x).shape == x.shape


@pytest.mark.parametrize(
    "x", [range(2, 4), (Fraction(2), 3), pd.Series([2, 3], dtype="Int64"), np.int8([2, 3])]
)
def test_any_collection_gives_floats_without_overflow(x):
    values = (Polynomial([0, 1]) ** 45)(x)
    assert values.dtype == float
    assert values.tolist() == [float(2**45), float(3**45)]


def test_a_change_on_arrays_is_not_swamped_by_the_constant():
    assert Polynomial([1e20, 1]).change([0, 1], 3).tolist() == [3, 2]


def test_a_few_changes_have_no_float_residue():
    assert Polynomial([2, 0.6, -0.05]).change([1, 2, 3], [2, 3, 4]).tolist() == [0.45, 0.35, 0.25]
