"""The claims of the uncertainty lesson, and its exercises answered as students answer them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from polytutor import lessons
from tests.lessons.answering import outcome
from tests.lessons.shown import run_shown
from tests.regression.references import ORACLE, agree

QUARTIC = ORACLE["lm"]["wage_orth_4"]
PREDICTED = QUARTIC["predict"]
AT_45_AND_80 = [PREDICTED["new"]["age"].index(age) for age in (45, 80)]
MEANS = "pt.fit(x, y, 3).predict(band_ages)"
EXACT_LIMITS = "np.c_[tuple(pt.fit(x, y, 3).confidence_interval(band_ages))]"


def lines(*multiples):
    """Code that draws the fitted cubic shifted by each of these numbers of standard errors."""
    heights = f"np.column_stack([{MEANS} + k * {MEANS}.standard_error for k in {multiples}])"
    return f"plt.plot(band_ages, {heights})[0].axes"


@pytest.fixture(scope="module")
def shown():
    return run_shown("uncertainty")


def test_by_hand_the_helper_and_statsmodels_all_agree_with_r(shown):
    fit, row, limits = shown["wage_fit"], shown["row_45"], shown["limits"]
    r = {name: np.take(PREDICTED[name], AT_45_AND_80) for name in PREDICTED.keys() - {"new"}}
    agree(np.sqrt(row @ fit.covariance @ row), r["se_fit"][0])
    agree(fit.confidence_interval([45, 80]).lower, r["conf_lower"])
    agree(fit.prediction_interval([45, 80]).upper, r["pred_upper"])
    columns = {"mean_se": "se_fit", "mean_ci_lower": "conf_lower", "obs_ci_upper": "pred_upper"}
    for theirs, rs in columns.items():
        assert_allclose(limits[theirs], r[rs], rtol=1e-6)
    assert ORACLE["selection"]["wage"]["best_aic"] == 4


def test_a_steep_line_starts_low_and_is_surest_at_the_mean_age(shown):
    intercepts, slopes = np.transpose([line.coefficients for line in shown["lines"]])
    assert np.corrcoef(intercepts, slopes)[0, 1] < -0.8
    X = np.vander(shown["ages"], 2, increasing=True)
    covariance = np.linalg.inv(X.T @ X)
    agree(-covariance[0, 1] / covariance[1, 1], shown["ages"].mean())


def test_only_the_simultaneous_band_holds_the_whole_curve(shown):
    holds, grid, surveys = shown["holds_truth"], shown["grid"], shown["surveys"]
    assert 0.6 < np.mean([holds(survey.confidence_interval(grid)) for survey in surveys]) < 0.72
    assert np.mean([holds(survey.simultaneous_interval(grid)) for survey in surveys]) >= 0.95
    assert round(np.sqrt(5 * stats.f.isf(0.05, 5, 2995)), 1) == 3.3
    assert round(stats.t.isf(0.025, 2995), 2) == 1.96


def test_the_prediction_band_misses_mostly_above(shown):
    ages, wages = shown["ages"], shown["wages"]
    limits = shown["model"].get_prediction().summary_frame()
    above, below = (wages > limits.obs_ci_upper).sum(), (wages < limits.obs_ci_lower).sum()
    assert round((above + below) / 3000, 2) == 0.04
    assert above > 7 * below
    assert PREDICTED["pred_lower"][0] < 0
    assert stats.skew(wages) > 1
    assert wages[ages < 25].std() < 0.6 * wages[ages >= 25].std()


def test_the_model_answer_allows_for_skew_with_the_range_seen_near_60(shown):
    low, high = shown["wage"].query("58 <= age <= 62")["wage"].quantile([0.025, 0.975]).round()
    reply = " ".join(lessons.load("uncertainty").exercises[8].pose().solution.split())
    assert "skewed" in reply
    assert f"from about {low:.0f} to {high:.0f} thousand" in reply


def test_leverage_is_pull_and_sets_the_standard_error(shown):
    ages, wages, leverage = shown["ages"], shown["wages"], shown["wage_fit"].leverage
    oldest = ages.argmax()
    nudged = wages + (np.arange(3000) == oldest)
    before, after = (np.polynomial.Polynomial.fit(ages, y, 4)(80) for y in (wages, nudged))
    agree(leverage[oldest], after - before)
    agree(QUARTIC["sigma"] * np.sqrt(leverage[oldest]), PREDICTED["se_fit"][AT_45_AND_80[1]])
    assert (ages == 80).sum() == 4
    assert round(leverage[oldest] / (5 / 3000)) == 70


def test_the_forecasts_for_2020(shown):
    years, millions, past = shown["years"], shown["millions"], shown["past"]
    known = years <= 1970
    curves = [np.polynomial.Polynomial.fit(years[known], millions[known], d) for d in past]
    agree([fit.predict(2020) for fit in past.values()], [curve(2020) for curve in curves])
    assert round(millions.iloc[-1]) == 331 < past[5].prediction_interval(2020).lower
    assert past[2].r_squared > 0.998


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("line_variance", "var_b0 + 2 * x * cov_b + x**2 * var_b1", "correct"),
        ("line_variance", "'0.02(x - 42)^2 + 2.72'", "correct"),
        ("line_variance", "'38 + 0.02x^2'", "variance-without-covariances"),
        ("surest_age", "1.68 / 0.04", "correct"),
        ("se_at_z", "(4 + 9 * 1.5 + 81 * 0.7 + 2 * (0.6 - 7.2 - 8.1)) ** 0.5", "correct"),
        ("se_at_z", "44.8", "variance-and-se-confused"),
        (
            "curve_se",
            "lambda z, C: sum(v * z ** (i + j) for (i, j), v in np.ndenumerate(C)) ** 0.5",
            "correct",
        ),
        ("band_plot", lines(2, -2), "correct"),
        ("band_plot", f"plt.scatter(x, y) and {lines(-2, 0, 2)}", "correct"),
        ("band_plot", lines(-1, 1), "one-standard-error"),
        ("band_plot", lines(-1.96, 1.96), "other-multiplier"),
        ("band_plot", f"plt.plot(band_ages, {EXACT_LIMITS})[0].axes", "other-multiplier"),
        ("mean_limits", "'86 to 123.2'", "correct"),
        ("man_limits", "(104.6 - 2 * 39.6, 104.6 + 2 * 39.6)", "correct"),
        ("man_limits", "(27.6, 181.6)", "fit-uncertainty-left-out"),
        ("oldest_leverage", "0.6", "square-forgotten"),
        ("curve_shift", "0.36 * 90", "correct"),
        ("census_forecast", "np.polyval(np.polyfit(x[:16], y[:16], 4), 10)", "correct"),
        (
            "census_forecast",
            "np.polyval(np.linalg.solve((X := np.vander(x[:16], 5)).T @ X, X.T @ y[:16]), 10)",
            "correct",
        ),
        ("census_forecast", "pt.fit(x, y, 4).predict(10)", "cv-leakage"),
        ("census_miss", "281.4 - 113.8", "correct"),
        ("census_miss", "y[-1] - 113.8", "last-row-for-target"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("uncertainty", name, code) == expected
