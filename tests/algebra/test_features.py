import numpy as np
import pandas as pd
import pytest

from polytutor import feature_table


def test_raw_powers():
    assert feature_table([3, 5, 7], 2).to_dict("list") == {"x": [3, 5, 7], "x²": [9, 25, 49]}


def test_centered_powers():
    assert feature_table([2, 4, 6, 8, 10], 3, center=6).to_dict("list") == {
        "x": [2, 4, 6, 8, 10],
        "z": [-4, -2, 0, 2, 4],
        "z²": [16, 4, 0, 4, 16],
        "z³": [-64, -8, 0, 8, 64],
    }


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_no_float_residue(dtype):
    table = feature_table(np.array([0.3, 0.1, 0.3], dtype), 3, center=0.2)
    assert table.iloc[:, 1:].to_numpy().tolist() == [
        [0.1, 0.01, 0.001],
        [-0.1, 0.01, -0.001],
        [0.1, 0.01, 0.001],
    ]


def test_no_integer_overflow():
    table = feature_table(np.int16([2020]), 10)
    assert table["x¹⁰"][0] == float(2020**10)
    assert (table["x⁴"] ** 2)[0] == float(2020**8)


def test_a_series_keeps_its_index():
    assert feature_table(pd.Series([1, 2], index=["a", "b"]), 2)["x²"]["b"] == 4


@pytest.mark.parametrize(
    ("xs", "degree", "message"),
    [
        ([], 2, "empty"),
        ([[1, 2], [3, 4]], 2, "one column"),
        ([1, None], 2, r"xs\[1\] must be a number, not None"),
        ([1], 0, "from 1 to 50, not 0"),
        ([1], 2.5, "whole number"),
        ([1], True, "whole number"),
        ([1e100], 4, "too large"),
    ],
)
def test_bad_input_is_named(xs, degree, message):
    with pytest.raises(ValueError, match=message):
        feature_table(xs, degree)


def test_computed_values_sit_beside_typed_ones():
    squares = feature_table([0.1, np.pi], 2)["x²"]
    assert squares.tolist() == [0.01, np.pi * np.pi]
    assert feature_table([np.pi], 2, center=3)["z"][0] == np.pi - 3
