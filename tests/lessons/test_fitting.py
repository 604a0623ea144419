"""The claims of the fitting lesson, and its exercises answered as students answer them."""

from random import Random

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import polytutor as pt
from polytutor import lessons
from polytutor.checking import vetting
from polytutor.checking.question import run_source
from tests.lessons.answering import outcome
from tests.lessons.shown import run_shown
from tests.regression.references import ORACLE, agree

RAW, CENTERED = (ORACLE["lm"][f"study_hours_{name}_2"] for name in ("raw", "centred"))


@pytest.fixture(scope="module")
def shown():
    return run_shown("fitting")


def test_by_hand_the_helper_and_statsmodels_all_agree_with_r(shown):
    fit, model = shown["study_fit"], shown["model"]
    for coefficients in shown["study_b"], fit.coefficients, model.params:
        agree(coefficients, RAW["coef"])
    for errors in np.sqrt(shown["variance"] * shown["diagonal"]), fit.standard_errors, model.bse:
        agree(errors, RAW["se"])
    agree(shown["study_rss"], RAW["rss"])
    assert np.round(RAW["p"][1:], 3).tolist() == [0.946, 0.002]


def test_centering_gives_rs_test_of_the_slope_at_10_hours(shown):
    agree(shown["centered_model"].tvalues, CENTERED["t"])
    agree(shown["study_fit"].centered_at(10).t_values, CENTERED["t"])
    assert np.round(CENTERED["coef"][:2], 2).tolist() == [71.81, 3.64]
    assert np.round(CENTERED["confint"][1], 1).tolist() == [3.3, 3.9]
    agree(shown["centered_model"].pvalues.iloc[2], RAW["p"][2])


@pytest.mark.parametrize(("hours", "too_wide"), [(6, True), (14, False)])
def test_the_funnel_spoils_the_usual_standard_errors_as_described(shown, hours, too_wide):
    model = sm.OLS(shown["scores"], np.vander(shown["hours"] - hours, 3))
    assert (model.fit().bse[-1] > model.fit(cov_type="HC3").bse[-1]) == too_wide


def test_the_residuals_have_the_patterns_described(shown):
    hours = shown["hours"]
    bands = [hours < 7.5, (hours >= 7.5) & (hours < 12.5), hours >= 12.5]
    line, quadratic, ideal = (fit.residuals for fit in shown["fits"].values())
    assert [np.sign(line[band].mean()) for band in bands] == [1, -1, 1]
    assert all(abs(quadratic[band].mean()) < abs(line[band].mean()) for band in bands)
    assert quadratic[hours > 13].std() > 3 * quadratic[hours < 7].std()
    assert 0.6 < ideal[bands[2]].std() / ideal[bands[0]].std() < 1.5
    assert_allclose(shown["study_matrix"].T @ quadratic, 0, atol=1e-8)
    assert 5 < hours.min() < hours.max() < 15


def test_every_drawn_summary_shows_the_upward_bend_that_its_working_claims():
    exercise = next(e for e in lessons.load("fitting").exercises if e.slug == "read-the-summary")
    for givens in [exercise.givens, *(exercise.draw(Random(seed)) for seed in range(30))]:
        assert givens["estimates"][2] > 2 * givens["std_errors"][2]


def drawn_samples(slug):
    """The exercise on its own numbers and on drawn ones, each with its givens in variables."""
    exercise = next(e for e in lessons.load("fitting").exercises if e.slug == slug)
    for question in [
        exercise.pose(),
        *(vetting.renumber(exercise, str(seed))[0] for seed in range(15)),
    ]:
        yield question, run_source(question.setup)


def test_a_prediction_from_the_coefficients_as_rounded_earns_full_marks():
    for question, given in drawn_samples("solve-least-squares"):
        b = np.polyfit(given["x"], given["y"], 2).round(5)
        answers = {"least_squares_b": b[::-1], "fitted_score": np.polyval(b, given["at"]).round(1)}
        assert question.mark(question.capture(answers)).status == "correct"


def test_a_t_value_from_the_slope_as_rounded_earns_full_marks():
    for question, given in drawn_samples("test-the-slope"):
        b, covariance = np.polyfit(given["x"] - given["c"], given["y"], 2, cov=True)
        slope, error = b[1].round(2), np.sqrt(covariance[1, 1]).round(5)
        answers = {"local_slope": slope, "local_t": (slope / error).round(1)}
        assert question.mark(question.capture(answers)).status == "correct"


def test_the_normal_equations_lose_digits_at_a_high_degree(shown):
    X, y = np.vander(shown["hours"], 11, increasing=True), shown["scores"]
    exact = pt.fit(shown["hours"], y, degree=10, exact=True).coefficients
    assert_allclose(pt.fit(shown["hours"], y, degree=10).coefficients, exact, rtol=1e-8)
    assert not np.allclose(np.linalg.solve(X.T @ X, X.T @ y), exact, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("design_rows", "[[1, 5, 25], [1, 8, 64], [1, 11, 121], [1, 14, 196]]", "correct"),
        ("design_rows", "pt.model_matrix('y ~ x + I(x^2)', {'x': x, 'y': x})", "correct"),
        ("design_rows", "np.array([x**0, x, x**2])", "transposed"),
        ("power_columns", "lambda x, d: [[v**k for k in range(d + 1)] for v in x]", "correct"),
        (
            "power_columns",
            "lambda x, d: np.column_stack([x**k for k in range(d)])",
            "top-power-missing",
        ),
        ("guess_residuals", "[63 - 61, 65 - 66, 77 - 73, 90 - 93]", "correct"),
        ("guess_rss", "4 + 1 + 16 + 9", "correct"),
        ("least_squares_b", "np.polyfit(x, y, 2)[::-1].round(5)", "correct"),
        ("least_squares_b", "np.linalg.lstsq(np.c_[x**0, x, x**2], y)[0]", "correct"),
        ("least_squares_b", "np.polyfit(x, y, 2)", "polyfit-order"),
        ("fitted_score", "pt.fit(x, y, 2).predict(at)", "correct"),
        ("fitted_score", "round(np.polyval(np.polyfit(x, y, 2).round(5), at), 1)", "correct"),
        ("residual_plot", "pt.fit(x, y, 1).plot_residuals(against='x')", "correct"),
        ("residual_plot", "plt.plot(x, pt.fit(x, y).residuals, 'o')[0].axes", "correct"),
        ("residual_plot", "pt.fit(x, y, 1).plot_residuals()", "residuals-against-fitted"),
        ("residual_plot", "plt.scatter(x, pt.fit(x, y).fitted - y).axes", "residual-reversed"),
        ("residual_plot", "plt.scatter(x, pt.fit(x, y, 2).residuals).axes", "degree-ignored"),
        ("bend_t", "0.163 / 0.064", "correct"),
        ("bend_interval", "(0.035, 0.291)", "correct"),
        ("bend_interval", "(0.038, 0.288)", "other-multiplier"),
        ("local_slope", "pt.fit(x, y, 2).slope(c)", "correct"),
        ("local_t", "pt.fit(x, y, 2).centered_at(c).t_values[1]", "correct"),
        ("local_t", "pt.fit(x, y, 2).t_values[1]", "linear-test-as-overall-test"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("fitting", name, code) == expected
