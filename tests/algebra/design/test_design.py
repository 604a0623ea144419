"""What a design remembers, the data it takes, and what it refuses."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polytutor as pt
from polytutor.algebra.design import design

DATA = {"y": [1, 0, 4, 2], "x": [1, 2, 3, 6], "g": ["b", "a", "c", "a"], "n": [5, 5, 8, 9]}


def test_the_table_keeps_the_index_of_the_data():
    table = pt.model_matrix("y ~ x", pd.DataFrame(DATA, index=list("pqrs")))
    assert table.loc["s"].to_dict() == {"(Intercept)": 1, "x": 6}


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pd.array])
def test_any_kind_of_column_and_no_overflow(kind):
    data = {"x": kind([100, 200]), "g": kind(["a", "b"]), "on": kind([True, False])}
    assert design("~ I(x^10) + g + on", data).matrix.tolist() == [
        [1, 1e20, 0, 1],
        [1, 1.024e23, 1, 0],
    ]


def test_a_categorical_keeps_its_order_and_loses_unused_levels():
    size = pd.Categorical(["big", "small", "big"], categories=["tiny", "small", "big"])
    assert design("~ size", pd.DataFrame({"size": size})).names == ("(Intercept)", "sizebig")
    settled = design("~ k", {"k": pd.Categorical([4.0, 6.0])})
    assert settled.at({"k": 6}).matrix.tolist() == [[1, 1]]


def test_new_data_gets_the_old_mean_levels_and_breaks():
    settled = design("y ~ I(x - mean(x)) + g + cut(x, 2) + offset(log(n))", DATA)
    new = settled.at({"x": [2, 5], "g": "c", "n": 1})
    assert new.matrix.tolist() == [[1, -1, 0, 1, 0], [1, 2, 0, 1, 1]]
    assert new.offset.tolist() == [0, 0]
    assert settled.ranges == {"x": (1, 6)}
    assert list(settled.predictors) == ["x", "g", "n"]


def test_a_design_survives_pickling_and_changes_to_the_data():
    x = np.array([1.0, 2, 3, 6])
    settled = design("x ~ poly(x, 2) + ns(x, 2) + I(x/sd(x))", {"x": x})
    x[0] = 100
    copy = pickle.loads(pickle.dumps(settled))
    assert copy.response[0] == 1
    np.testing.assert_allclose(copy.at({"x": 6}).matrix[0], settled.matrix[3])


def test_responses():
    assert design("I(y > 1) ~ x", DATA).response.tolist() == [0, 0, 1, 1]
    assert design("cbind(y, n - y) ~ x", DATA).response[2].tolist() == [4, 4]
    assert design("sqrt(y) ~ x", DATA).response_name == "sqrt(y)"
    voted = design("vote ~ 1", {"vote": ["yes", "no"]})
    assert (voted.response.tolist(), voted.response_levels) == ([1, 0], ("no", "yes"))


def test_columns_are_also_given_as_powers():
    settled = design("y ~ 0 + I(x*x^2*n) + poly(x - 6, 2, raw = TRUE) + x:I(x) + I(x^0.5)", DATA)
    assert [[(p.label, p.exponent) for p in product] for product in settled.products] == [
        [("x", 3), ("n", 1)],
        [("x - 6", 1)],
        [("x - 6", 2)],
        [("x^0.5", 1)],
        [("x", 2)],
    ]


@pytest.mark.parametrize(
    ("formula", "changes", "cause"),
    [
        ("y ~ X", {}, "no column `X`. It has y, x, g, n. Did you mean `x`"),
        ("y ~ DATA", {}, "no column `DATA`"),
        ("y ~ x", {"x": [1, None, 3, np.nan]}, "`x` is missing in row 1 and 1 more"),
        ("y ~ x", {"x": pd.array([1, 2, None, 3])}, "`x` is missing in row 2"),
        ("y ~ x", {"x": np.ma.masked_equal([1, 2, 3, 4], 2)}, "`x` is missing in row 1"),
        ("y ~ g", {"g": pd.Series(["a", None, "b", "a"])}, "`g` is missing in row 1"),
        ("y ~ g", {"g": ["a", "b", " ", "a"]}, "`g` is missing in row 2"),
        ("y ~ x", {"y": [1, 2, 3, np.inf]}, "`y` is infinite in row 3"),
        ("y ~ x", {"x": [1, 2, "n/a", 4]}, "looks like numbers, but row 2 is the text 'n/a'"),
        ("y ~ poly(x, 2)", {"x": ["1", "2", "3", "4"]}, "looks like numbers"),
        ("y ~ x", {"x": pd.date_range("2020", periods=4)}, "dates"),
        ("y ~ x", {"x": [1, 2, 3]}, "equal lengths, but y has 4, x has 3"),
        ("y ~ x", {"x": np.ones((4, 2))}, "one column"),
        ("log(y) ~ x", {}, r"`log\(y\)` is not a finite number in row 1"),
        ("y ~ I(sqrt(2 - x) > 0)", {}, "undefined in row 2"),
        ("y ~ poly(log(y), 2)", {}, "not a finite number in row 1"),
        ("y ~ I(g^2)", {}, "categories such as 'a'"),
        ("g ~ x", {}, "exactly two categories"),
        ("y ~ g", {"g": ["a"] * 4}, "'a' in every row"),
        ("y ~ cut(x, c(1, 3, 6))", {}, "1 lies in none of the intervals"),
        ("y ~ bs(x, knots = 9)", {}, "knot at 9"),
        ("y ~ I(poly(x, 2) + 1)", {}, "several columns"),
        ("y ~ poly(x, c(x, 1))", {}, "same length"),
        ("y ~ I(x:n)", {}, r"Write `\*`"),
        ("y ~ ln(x)", {}, r"Did you mean `log\(\)`"),
        ("y ~ C(g)", {}, r"Did you mean `factor\(\)`"),
        ("y ~ eval('1')", {}, "cannot use a function"),
        ("lm(y ~ x, data = d, subset = x > 1)", {}, "subset, which would have no effect"),
        ("y ~ (a + b + c + d + e + f + g + h + i + j)^10", {}, "at most 300 terms"),
        ("y ~ poly(x, n, y, degree = 50, raw = TRUE)", {}, "at most 500 columns"),
        ("y ~ poly(x, 30, raw = T):poly(n, 30, raw = T)", {}, "at most 500 columns"),
        ("y ~ bs(x, knots = 1:1e9)", {}, "at most 500 steps"),
        (None, {}, "must be text"),
    ],
)
def test_a_fault_is_named(formula, changes, cause):
    with pytest.raises(ValueError, match=cause):
        design(formula, DATA | changes)


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ({"T": 1, "g": "z"}, "level 'z'.*Its levels are a, b, c"),
        ({"g": "a"}, "no column `T`"),
        ({"T": "hot", "g": "a"}, "numbers are needed"),
        ({"T": [], "g": []}, "no rows"),
        ([1, 2], "DataFrame or a dict"),
    ],
)
def test_a_fault_in_new_data_is_named(new, cause):
    with pytest.raises(ValueError, match=cause):
        design("y ~ T + g", DATA | {"T": [1, 2, 3, 5]}).at(new)


def test_unused_columns_may_hold_anything_and_digits_may_be_declared_categories():
    data = DATA | {"junk": [None, object(), 1, ""], "code": ["1", "2", "1", "2"]}
    assert design("y ~ factor(code)", data).names[1] == "factor(code)2"


@given(
    st.lists(st.integers(-999, 999), min_size=8, max_size=30, unique=True),
    st.sampled_from(["poly(x, 3)", "scale(x)", "bs(x, 5)", "ns(x, 3)", "cut(x, 3)", "factor(x)"]),
)
def test_one_row_of_the_data_as_new_data_gives_its_own_columns(x, term):
    settled = design(f"~ {term}", {"x": x})
    np.testing.assert_allclose(settled.at({"x": x[3]}).matrix[0], settled.matrix[3], atol=1e-12)
