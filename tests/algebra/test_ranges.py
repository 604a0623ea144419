from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor import is_extrapolation, power_ranges

tenths = st.integers(-60, 60).map(lambda k: Fraction(k, 10))


def test_the_worked_example():
    raw = power_ranges(interval=(8, 14), degree=3)
    centered = power_ranges(interval=(8, 14), degree=3, center=10)
    assert raw == {"x": (8, 14), "x²": (64, 196), "x³": (512, 2744)}
    assert centered == {"z": (-2, 4), "z²": (0, 16), "z³": (-8, 64)}
    assert (centered[2].low_at, centered[2].high_at) == ((10,), (14,))


def test_observed_values_need_not_reach_the_intervals_minimum():
    square = power_ranges([1, 2, 4, 5], degree=2, center=3)[2]
    assert (square.low, square.low_at, square.high, square.high_at) == (1, (2, 4), 4, (1, 5))
    assert power_ranges(interval=(1, 5), degree=2, center=3)[2] == (0, 4)


def test_lookup_and_display():
    ranges = power_ranges([1, 5], degree=2, center=3)
    assert ranges[2] is ranges["z²"] is ranges["z^2"] is ranges["z**2"] is ranges["z2"]
    assert "<td>z²</td><td>4</td><td>1 and 5</td>" in ranges._repr_html_()
    with pytest.raises(KeyError, match="The features are z, z²"):
        ranges["x"]


@given(st.lists(tenths, min_size=1), tenths, st.integers(1, 5))
def test_agrees_with_trying_every_value(values, center, power):
    low, high = min(values), max(values)
    every_tenth = [Fraction(k, 10) for k in range(int(10 * low), int(10 * high) + 1)]
    for found, xs in [
        (power_ranges(values, degree=power, center=center)[power], values),
        (power_ranges(interval=(low, high), degree=power, center=center)[power], every_tenth),
    ]:
        powers = {x: (x - center) ** power for x in xs}
        assert found == (min(powers.values()), max(powers.values()))
        assert set(found.low_at) == {x for x in xs if powers[x] == found.low}
        assert set(found.high_at) == {x for x in xs if powers[x] == found.high}


def test_extrapolation_starts_beyond_the_ends():
    observed = pd.Series([0.3, 0.1, 0.2])
    assert is_extrapolation(Fraction(3, 10), observed) is False
    assert is_extrapolation(0.31, observed) is True
    assert is_extrapolation([0, 0.1, 0.15], observed).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: power_ranges(degree=2), "either"),
        (lambda: power_ranges([1], interval=(1, 2), degree=2), "not both"),
        (lambda: power_ranges(interval=(5, 1), degree=2), r"reversed. Write \(1, 5\)"),
        (lambda: power_ranges(interval=(1, 2, 3), degree=2), "pair"),
        (lambda: power_ranges(interval=(1, float("inf")), degree=2), "is inf"),
        (lambda: is_extrapolation(float("nan"), [1, 2]), "new_x is nan"),
        (lambda: is_extrapolation(1, []), "observed is empty"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
