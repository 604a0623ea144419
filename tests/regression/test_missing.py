"""Incomplete rows are left out, said to be, and keep their places."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import polytutor as pt

STUDY = pt.datasets.load("study_hours").assign(w=1.0 + np.arange(50) % 3, g=list("ab") * 25)
GAPS = STUDY.assign(hours=STUDY.hours.mask(STUDY.index.isin([3, 7])), fold=STUDY.fold * 1.0)
GAPS.loc[7, ["score", "fold"]] = np.nan
SAID = "2 of 50 rows left out for missing values (2 in hours, 1 in score): rows 3, 7"


@pytest.mark.parametrize(
    "x",
    [
        [1, np.nan, 2, 3, 4],
        [1, None, 2, 3, 4],
        [1, pd.NA, 2, 3, 4],
        pd.Series([1, None, 2, 3, 4], dtype="Int64"),
        np.ma.array([1, 99, 2, 3, 4], mask=[0, 1, 0, 0, 0]),
    ],
)
@pytest.mark.parametrize("exact", [False, True])
def test_every_way_to_be_missing(x, exact):
    y = [1, 50, 3, 2, 5]  # without row 1, the line is 1.1 x
    for fit in (pt.fit(x, y, exact=exact), pt.fit_formula("y ~ x", {"x": x, "y": y}, exact=exact)):
        assert_allclose(fit.coefficients, [0, 1.1], atol=1e-14)
        assert (fit.n, fit.omitted_rows.tolist()) == (4, [1])
        for predicted in (
            fit.fitted,
            fit.predict(),
            fit.predict(x),
            fit.slope(x) * [1, 9, 2, 3, 4],
        ):
            assert_allclose(predicted, [1.1, np.nan, 2.2, 3.3, 4.4])


@pytest.mark.parametrize(
    "g",
    [
        ["a", "a", " ", "b", "b"],
        ["a", "a", None, "b", "b"],
        pd.Series(["a", "a", None, "b", "b"], dtype="string"),
        pd.Categorical(["a", "a", None, "b", "b"]),
        pd.Series([False, False, None, True, True], dtype="boolean"),
    ],
)
def test_a_missing_category(g):
    fit = pt.fit_formula("y ~ g", {"y": [1, 3, 99, 5, 7], "g": g})
    assert_allclose(fit.predict({"g": g}), [2, 2, np.nan, 6, 6])


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 49), st.sampled_from(list(STUDY))), max_size=10))
def test_a_fit_is_that_of_the_rows_complete_in_the_columns_it_uses(cells):
    gaps = STUDY.astype({"fold": float})
    for row, name in cells:
        gaps.loc[row, name] = np.nan
    complete = gaps.dropna(subset=["score", "hours", "g", "w"])
    fit, expected = (
        pt.fit_formula("score ~ ns(hours, 3) + g", table, weights="w") for table in (gaps, complete)
    )
    assert_allclose(fit.coefficients, expected.coefficients)
    for name in ("y", "residuals", "leverage", "cooks_distance", "deviance_residuals", "weights"):
        placed = pd.Series(getattr(expected, name), complete.index).reindex(gaps.index)
        assert_allclose(getattr(fit, name), placed)
    assert_array_equal(np.isnan(fit.predict(gaps)), gaps[["hours", "g"]].isna().any(axis=1))


def test_a_level_seen_only_without_a_response_is_predicted_as_nan():
    data = {"y": [1, 3, None, 5], "g": list("aacb")}
    fit = pt.fit_formula("y ~ g", data)
    assert_allclose(fit.predict(data), [2, 2, np.nan, 5])
    with pytest.raises(ValueError, match="level 'c', which the model does not know"):
        fit.predict({"g": "c"})


def test_it_is_said_wherever_a_fit_is_shown():
    line, curve = (pt.fit_formula(f"score ~ poly(hours, {degree})", GAPS) for degree in (1, 2))
    shown = [
        *(curve, curve.summary(), curve.drop1(), curve.equation(), curve.curve()),
        *(pt.compare(line, curve), pt.cross_validate_formulas(["score ~ hours"], GAPS)),
        *(job(GAPS.hours, GAPS.score) for job in (pt.fit, pt.cross_validate, pt.compare_degrees)),
    ]
    assert [
        each for each in shown if SAID not in repr(each) or SAID not in each._repr_html_()
    ] == []


def test_folds_are_labels_of_the_whole_table():
    complete = GAPS.dropna()
    for folds, own in ((GAPS.fold, complete.fold), (5, 5), (50, 48)):
        cv = pt.cross_validate(GAPS.hours, GAPS.score, [1, 2], folds)
        assert_allclose(cv.mse, pt.cross_validate(complete.hours, complete.score, [1, 2], own).mse)
        assert_allclose(pt.cross_validate(GAPS.hours, GAPS.score, [1, 2], cv.folds).mse, cv.mse)


def test_a_message_numbers_rows_as_the_table_does():
    with pytest.raises(ValueError, match="negative in row 3 "):
        pt.fit([np.nan, 1, 2, 3], [1, 1, 2, -1], family="poisson")
    data = {"y": [None, 0, 1, 1, 0, 1, 1], "g": list("aaaaabb")}
    with pytest.raises(ValueError, match=r"wherever `g` is 'b'.* rows 5, 6 \("):
        pt.fit_formula("y ~ g", data, family="binomial")


def test_too_few_complete_rows_are_explained():
    with pytest.raises(ValueError, match=r"Every row has a missing value \(2 in x, 1 in y\)"):
        pt.fit_formula("y ~ x", {"x": [None, None, 1], "y": [1, 2, None]})
    with pytest.raises(ValueError, match=r"only 1 rows .* 2 of 3 rows left out"):
        pt.fit_formula("y ~ x", {"x": [None, None, 1], "y": [1, 2, 3]})
