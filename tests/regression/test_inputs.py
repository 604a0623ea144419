import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import polytutor as pt

X, Y = [1, 2, 3, 4], [1, 3, 2, 5]
CONTAINERS = {
    "tuple": tuple,
    "iterator": iter,
    "bytes": lambda v: np.array(v, dtype=np.uint8),
    "float32": lambda v: np.array(v, dtype=np.float32),
    "objects": lambda v: np.array(v, dtype=object),
    "column vector": lambda v: np.array(v)[:, None],
    "masked": np.ma.array,
    "series": lambda v: pd.Series(v, index=[9, 3, 5, 0]),
    "nullable": lambda v: pd.Series(v, dtype="Int64"),
    "categorical": lambda v: pd.Series(v, dtype="category"),
    "table": lambda v: pd.DataFrame({"column": v}),
    "digits as text": lambda v: [str(number) for number in v],
}


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)
def test_every_container_gives_the_same_line(container, exact):
    fit = pt.fit(container(X), container(Y), exact=exact)
    assert_allclose(fit.coefficients, [0, 1.1], atol=1e-14)
    assert_allclose(fit.predict(container(X)), [1.1, 2.2, 3.3, 4.4])


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1, 2, 3], "x has 3 rows and y has 4"),
        ([1, 2, "n/a", 4], "x has the text 'n/a' in row 2"),
        (pd.Series(["1", "2,5", "3", "4"]), "x has the text '2,5' in row 1"),
        ([1, 2, 3, -np.inf], "x has an infinite value in row 3"),
        ([1, 2, 3, 1e300], "x is beyond .* in row 3"),
        ([1, 2, 3, 4j], "not a real number"),
        (pd.date_range("2020-01-01", periods=4), "x holds dates"),
        (pd.Series(pd.date_range("2020-01-01", periods=4, tz="UTC")), "x holds dates"),
        (pd.period_range("2020", periods=4, freq="M"), r"x has Period\('2020-01'"),
        (np.ones((4, 2)), r"shape is \(4, 2\)"),
        ([[1, 2], [3]], "uneven rows"),
        ("hours", "x must be a list"),
        ({1, 2, 3, 4}, "x must be a list"),
        (..., "x is still the blank"),
        ([1, 1, 2, 2], "at least 3 distinct values of x, but there are only 2"),
        ([7, 7, 7, 7], "only 1 distinct value"),
    ],
)
def test_a_bad_column_is_named(x, message):
    for routine in (pt.fit, pt.compare_degrees):
        with pytest.raises(ValueError, match=message):
            routine(x, Y, 2 if routine is pt.fit else [2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"degree": -1}, "whole number from 0 to 50"),
        ({"degree": 1.5}, "whole number"),
        ({"degree": 4}, "only 4"),
        ({"family": "logistic"}, "family must be one of"),
        ({"weights": [1, -1, 1, 1]}, "weights has a negative value in row 1"),
        ({"weights": [0, 0, 0, 0]}, "All the weights are zero"),
        ({"weights": [1, 0, 0, 1], "degree": 2}, "only 2"),
        ({"weights": [1, 1]}, "weights has 2"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        pt.fit(X, Y, **options)


def test_no_rows():
    with pytest.raises(ValueError, match="empty"):
        pt.fit([], [])


def test_columns_that_lost_different_rows_are_not_paired():
    data = pd.DataFrame({"x": [1, np.nan, 3, 4], "y": [1, 2, np.nan, 5]})
    columns = {"x": data.x.dropna(), "y": data.y.dropna()}
    with pytest.raises(ValueError, match="different pandas indexes"):
        pt.fit(**columns)
    with pytest.raises(ValueError, match="different pandas indexes"):
        pt.fit_formula("y ~ x", columns)


def test_changing_arrays_later_does_not_change_a_fit():
    x, y, weights = np.array(X, float), np.array(Y, float), np.ones(4)
    table = pd.DataFrame({"x": x, "y": y}, copy=False)
    fits = [pt.fit(x, y, weights=weights)]
    fits += [pt.fit_formula("y ~ x", data, weights=weights) for data in ({"x": x, "y": y}, table)]
    x[:] = y[:] = weights[:] = 0
    for fit in fits:
        for array in (fit.coefficients, fit.fitted, fit.y):
            array[:] = 99
        assert_allclose(fit.coefficients, [0, 1.1], atol=1e-14)
        assert_allclose(fit.residuals, [-0.1, 0.8, -1.3, 0.6])
        assert not fit.predict(2).extrapolated


def test_fitting_loads_no_heavy_library():
    script = (
        "import sys, polytutor as pt; pt.fit([1, 2, 3], [1, 3, 2]).predict(2);"
        "pt.cross_validate(range(12), range(12));"
        "print(sorted({'sympy', 'pandas', 'scipy', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
