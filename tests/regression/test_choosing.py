"""Cross-validation and the comparison of degrees."""

from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import polytutor as pt
from tests.regression.references import AWKWARD, awkward_x, powers, true_solution

STUDY = pt.datasets.load("study_hours")
X, Y = STUDY.hours.to_numpy(), STUDY.score.to_numpy()


@pytest.mark.parametrize("kind", AWKWARD)
@settings(max_examples=6)
@given(folds=st.sampled_from([2, 5, 40]), degree=st.integers(0, 7), seed=st.integers(0, 999))
def test_every_folds_error_is_that_of_an_exact_refit(kind, folds, degree, seed):
    random = np.random.RandomState(seed)
    x, y = awkward_x(kind, 40, random), random.normal(size=40)
    cv = pt.cross_validate(x, y, [7, degree], folds, seed=seed)
    matrix = powers(x, degree)
    for label, ours in enumerate(cv.fold_mse[:, 1], start=1):
        held = cv.folds == label
        with localcontext(prec=400):
            predicted = matrix[held] @ true_solution(matrix[~held], y[~held])
            errors = (predicted - [Decimal(value) for value in y[held]]).astype(float)
        assert ours == pytest.approx(np.mean(errors**2), rel=1e-8)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("folds", [4, 50])
def test_weights_offsets_and_families(family, folds):
    y, weights, offset = Y.round(), np.arange(50) % 3, np.cos(X) / 10
    options = {"weights": weights, "offset": offset}
    cv = pt.cross_validate(X, y, [2], folds, family=family, **options)
    squares = np.zeros(50)
    for held in (cv.folds == label for label in range(1, folds + 1)):
        seen = {name: column[~held] for name, column in options.items()}
        fit = pt.fit(X[~held], y[~held], 2, family=family, **seen)
        squares[held] = (y[held] - fit.predict(X[held], offset=offset[held])) ** 2
    assert cv.pooled_mse[0] == pytest.approx(np.average(squares, weights=weights))
    assert cv.training_mse[0] == pytest.approx(pt.fit(X, y, 2, family=family, **options).mse)


def test_seeded_folds_never_change():
    # RandomState(0).permutation(10) is 2 8 4 9 1 6 7 3 0 5.
    folds = pt.cross_validate(X[:10], Y[:10], [1], folds=3).folds
    assert folds.tolist() == [3, 2, 1, 3, 1, 3, 2, 3, 1, 2]
    assert pt.cross_validate(X[:10], Y[:10], [1], 3, seed=1).folds.tolist() != folds.tolist()


def test_labels_may_be_text():
    labels = pd.Series([f"fold {k}" for k in STUDY.fold])
    expected = [9.802397, 8.748666, 9.601865, 10.592569, 13.545547]
    cv = pt.cross_validate(X, Y, range(1, 6), labels)
    assert_allclose(cv.mse, expected, atol=5e-7)
    assert cv.folds.tolist() == labels.tolist()
    assert "Least validation error: degree 2" in repr(cv)


def test_the_one_standard_error_rule():
    # In R's results for these folds, degree 9 is least, and 2 the lowest within its error.
    wage = pt.datasets.load("wage")
    cv = pt.cross_validate(wage.age, wage.wage, range(10, 0, -1), np.arange(3000) % 10)
    assert (cv.best_degree, cv.one_se_degree) == (9, 2)


def test_rounding_errors_do_not_choose_a_degree():
    y = 2 + 0.6 * X - 0.05 * X**2
    assert pt.cross_validate(X, y, range(1, 9)).best_degree == 2
    comparison = pt.compare_degrees(X, y, range(9))
    assert comparison.best_by_aic == comparison.backward_by_f() == comparison.forward_by_bic() == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"degrees": [3]}, r"fold c held out: only 3 distinct values .* up to 2"),
        ({"degrees": [4]}, "at least 5 distinct values"),
        ({"degrees": 3}, r"range\(1, 6\)"),
        ({"degrees": []}, "empty"),
        ({"folds": 1}, "from 2 to the number of rows"),
        ({"folds": 8}, "from 2 to the number of rows"),
        ({"folds": 2, "seed": None}, "seed must be"),
        ({"folds": [1, 2]}, "folds has 2"),
        ({"folds": [1] * 7}, "only the label 1"),
        ({"folds": [1, 2, 1, 2, 1, 2, np.nan]}, "missing label in row 6"),
        ({"folds": [*"ababab", None]}, "missing label in row 6"),
        ({"weights": [1, 1, 1, 0, 0, 0, 0]}, "all lie in one fold"),
    ],
)
def test_bad_folds_and_degrees_are_explained(options, message):
    options = {"degrees": [1], "folds": list("aaabbbc")} | options
    with pytest.raises(ValueError, match=message):
        pt.cross_validate([1, 2, 3, 1, 2, 3, 4], [1, 3, 2, 5, 4, 6, 7], **options)


def test_separation_in_a_fold_names_the_callers_rows():
    x, y = [2, 2, 1, 3, 1, 3], [0, 1, 0, 1, 1, 0]
    with pytest.raises(ValueError, match=r"fold a held out: Quasi.* rows 2, 3 \("):
        pt.cross_validate(x, y, [1], list("bbbbaa"), family="binomial")


def test_glms_are_compared_by_likelihood_ratio():
    wage = pt.datasets.load("wage")
    comparison = pt.compare_degrees(wage.age, wage.wage > 250, [4, 0], family="binomial")
    # R's null and residual deviances.
    assert comparison.p[1] == pytest.approx(stats.chi2.sf(730.5345 - 701.2198, 4), rel=1e-3)
    assert "Pr(>Chi)" in repr(comparison)


def test_a_curve_through_every_point_cannot_be_compared():
    with pytest.raises(ValueError, match="Compare degrees up to 4"):
        pt.compare_degrees(X[:6], Y[:6])
