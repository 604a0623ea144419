import json
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import polytutor as pt

STUDY = pt.datasets.load("study_hours")
FIT = pt.fit(STUDY.hours, STUDY.score, 2)


def test_one_prediction_is_a_float():
    score = FIT.predict(10)
    assert isinstance(score, float)
    assert (round(score, 2), f"{score:.2f}", float(FIT.predict([10]))) == (71.81, "71.81", score)
    assert json.loads(json.dumps(score)) == float(str(score)) == score
    assert not score.extrapolated


def test_several_predictions_are_an_array_that_gives_plain_numbers():
    scores = FIT.predict([10, 20])
    for result in (scores + 1, np.log(scores), scores[:1], scores > 80, np.asarray(scores)):
        assert type(result) is np.ndarray
    assert type(scores.mean()) is type(scores[0]) is np.float64
    assert pd.DataFrame({"score": scores}).score.round(2).tolist() == [71.81, 126.81]
    assert "Extrapolated" not in repr(np.sort(scores))
    assert len(FIT.predict([])) == 0


def test_extrapolation_is_marked_in_the_result_alone(capsys, recwarn):
    low, high = STUDY.hours.min(), STUDY.hours.max()
    scores = FIT.predict([0, low, high, 20])
    assert scores.extrapolated.tolist() == [True, False, False, True]
    assert "outside the observed range: rows 0, 3" in str(scores)
    assert "extrapolated" in repr(FIT.predict(20))
    assert "extrapolated" in FIT.confidence_interval(20)._repr_html_()
    assert FIT.change(10, 20).extrapolated and FIT.slope(20).extrapolated
    assert capsys.readouterr() == ("", "") and not recwarn


def test_fits_and_predictions_survive_pickling():
    fit = pickle.loads(pickle.dumps(FIT))
    assert pickle.loads(pickle.dumps(fit.predict(20))).extrapolated
    assert pickle.loads(pickle.dumps(fit.predict([10, 20]))).extrapolated.tolist() == [False, True]


def test_new_data_must_be_sound():
    with pytest.raises(ValueError, match="infinite value in row 1"):
        FIT.predict([1, np.inf])
    with pytest.raises(ValueError, match="no column 'hours'"):
        FIT.predict({"minutes": [600]})
    with pytest.raises(ValueError, match="between 0 and 1"):
        FIT.confidence_interval(10, level=95)
    with pytest.raises(ValueError, match="start has 2 rows and end has 3"):
        FIT.change([1, 2], [1, 2, 3])


@settings(max_examples=30)
@given(st.floats(0, 20), st.floats(0, 20))
def test_changes_and_slopes_are_contrasts_of_the_coefficients(a, b):
    for ours, contrast in [
        (FIT.change(a, b), np.array([0, b - a, b * b - a * a])),
        (FIT.slope(a), np.array([0, 1, 2 * a])),
    ]:
        assert ours == pytest.approx(contrast @ FIT.coefficients, abs=1e-9)
        variance = contrast @ FIT.covariance @ contrast
        assert ours.standard_error == pytest.approx(math.sqrt(variance), abs=1e-9)


@settings(max_examples=30)
@given(st.floats(-30, 30))
def test_centering_gives_the_mean_and_slope_at_the_center(center):
    centered = FIT.centered_at(center)
    there = [FIT.predict(center), FIT.slope(center)]
    assert_allclose(centered.coefficients[:2], there, atol=1e-11)
    assert_allclose(centered.standard_errors[:2], [value.standard_error for value in there])
    assert centered.predict(12) == FIT.predict(12)
    assert centered.polynomial(12) == FIT.polynomial(12)


def test_simultaneous_limits_are_working_hotellings():
    lower, upper = FIT.simultaneous_interval(10, level=0.9)
    reach = math.sqrt(3 * stats.f.ppf(0.9, 3, 47))
    assert (upper - lower) / 2 == pytest.approx(reach * FIT.predict(10).standard_error)


def test_a_heavier_new_row_has_narrower_prediction_limits():
    lower, upper = FIT.prediction_interval(10, weights=4)
    spread = math.sqrt(FIT.predict(10).standard_error ** 2 + FIT.sigma**2 / 4)
    assert (upper - lower) / 2 == pytest.approx(stats.t.ppf(0.975, 47) * spread)


@pytest.mark.parametrize("family", ["gaussian", "gamma", "poisson"])
def test_a_row_of_weight_zero_counts_for_nothing(family):
    x, y = [*STUDY.hours, 1e6], [*STUDY.score.round(), 5]
    fit = pt.fit(x, y, 2, weights=[1] * 50 + [0], family=family)
    without = pt.fit(x[:-1], y[:-1], 2, family=family)
    for name in ("coefficients", "standard_errors", "n", "r_squared", "aic", "bic", "rss"):
        assert_allclose(getattr(fit, name), getattr(without, name))
    assert fit.leverage[-1] == 0 and fit.predict(100).extrapolated
    assert "weight 0: row 50" in fit.summary()


def test_an_offset_is_taken_off_the_response():
    fit = pt.fit(STUDY.hours, STUDY.score + STUDY.fold, 2, offset=STUDY.fold)
    assert_allclose(fit.coefficients, FIT.coefficients)
    assert_allclose(fit.predict(), FIT.fitted + STUDY.fold)
    assert fit.r_squared == pytest.approx(FIT.r_squared)


def test_a_curve_through_every_point():
    fit = pt.fit(STUDY.hours[:12], STUDY.score[:12], 11)
    assert (fit.r_squared, fit.rss, fit.df_resid) == (1, 0, 0)
    assert_allclose(fit.fitted, STUDY.score[:12])
    assert np.isnan(fit.standard_errors).all() and np.isnan(fit.cooks_distance).all()
    assert "passes through every point" in fit.summary()
    with pytest.raises(ValueError, match="passes through every point"):
        fit.confidence_interval(10)


def test_perfect_and_constant_data():
    assert "essentially perfect" in pt.fit(range(6), np.arange(6) * 0.1 + 1, 2).summary()
    constant = pt.fit(range(6), [0.1] * 6, 2)
    assert constant.coefficients.tolist() == [0.1, 0, 0]
    assert "Multiple R-squared: NaN" in constant.summary()


def test_the_summary_reads_like_rs():
    summary = FIT.summary()
    assert repr(summary) == str(summary)
    assert ["hours", "-0.07904176", "1.15413", "-0.06849", "0.946"] in map(
        str.split, summary.splitlines()
    )
    assert "Residual standard error: 2.8 on 47 degrees of freedom" in summary
    assert "I(hours - 10) + I((hours - 10)^2)" in FIT.centered_at(10).summary()
    assert "poly(hours, 2)2" in FIT.orthogonal().summary()


def test_names_stay_text_in_html():
    name = "<script>alert(1)</script>"
    fit = pt.fit(STUDY.hours.rename(name), STUDY.score.rename(name))
    for shown in (fit, fit.summary(), fit.confidence_interval(10)):
        assert "<script>" not in shown._repr_html_()
        assert "&lt;script&gt;" in shown._repr_html_()
