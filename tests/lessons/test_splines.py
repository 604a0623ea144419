"""The claims of the splines lesson, and its exercises answered as students answer them."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import polytutor as pt
from tests.lessons.answering import outcome
from tests.lessons.shown import run_shown
from tests.regression.references import ORACLE, agree


@pytest.fixture(scope="module")
def shown():
    return run_shown("splines")


def test_cubed_hinges_the_helper_and_statsmodels_give_one_curve(shown):
    times, cubic = shown["times"], shown["cubic"]
    hinges = [np.maximum(times - k, 0) ** 3 for k in shown["crash_knots"]]
    matrix = np.column_stack([np.vander(times, 4), *hinges])
    assert_allclose(matrix @ np.linalg.lstsq(matrix, shown["accel"])[0], cubic.fitted, atol=1e-6)
    assert_allclose(shown["model"].fittedvalues, cubic.fitted, atol=1e-8)
    assert len(cubic.coefficients) == len(shown["degree_8"].coefficients) == 9
    assert cubic.rss < shown["degree_8"].rss


def test_the_polynomial_swings_while_the_head_is_still_and_is_not_local(shown):
    times, accel = shown["times"], shown["accel"]
    before, after = (np.polynomial.Polynomial.fit(times, y, 8) for y in (accel, shown["nudged"]))
    assert np.ptp(accel[times < 13]) < 6 < 50 < np.ptp(before(times[times < 13]))
    assert before(times).min() > accel.min() + 30
    assert round(after(57.6) - before(57.6), 1) == 2.9
    ripple = pt.fit_formula("y ~ ns(x, df = 8)", {"x": times, "y": shown["nudged"] - accel})
    assert 1e-6 < abs(ripple.predict(57.6)) < 0.2


def test_a_spline_is_nearly_local_but_not_exactly(shown):
    near, far = shown["shaken"].predict([2.4, 57.6]) - shown["cubic"].predict([2.4, 57.6])
    assert 0.1 < abs(far) < min(abs(near) / 50, abs(shown["moved"]) / 5)


def test_a_steps_coefficients_are_differences_from_the_first_bin(shown):
    times, accel = shown["times"], shown["accel"]
    means = np.array([accel[np.ceil(times / 5) == k].mean() for k in range(1, 13)])
    assert_allclose(shown["steps"].coefficients, [means[0], *(means[1:] - means[0])])


def test_the_hinges_add_up_to_the_slope_that_r_finds(shown):
    assert shown["linear_b"][1:4].round(2).tolist() == [-0.03, -4.46, -17.64]  # lm, with pmax
    assert round(shown["linear"].change(18, 19)) == -22


def test_the_wage_curves_agree_inside_and_the_natural_one_is_steadiest_at_the_edge(shown):
    quartic, cubic, natural = shown["wage_fits"].values()
    for fit, case in (cubic, "wage_bs_knots"), (natural, "wage_ns_knots"):
        r = ORACLE["splines"][case]["predict"]
        agree(fit.predict(r["new"]), r["fit"])
        agree(fit.predict(r["new"]).standard_error, r["se_fit"])
    inside = [fit.predict(np.arange(20, 71)) for fit in (quartic, cubic, natural)]
    assert np.ptp(inside, axis=0).max() < 3.5
    assert min(quartic, cubic, natural, key=lambda fit: fit.predict(80).standard_error) is natural
    assert_allclose(np.diff(natural.predict([80, 85, 90, 95]), 2), 0, atol=1e-9)
    assert (len(cubic.coefficients), len(natural.coefficients)) == (3 + 4, 3 + 2)


@pytest.mark.parametrize("size", [4, 8, 12])
def test_df_puts_the_knots_at_quantiles_and_the_spline_validates_better(shown, size):
    knots = np.quantile(shown["times"], np.arange(1, size) / size).tolist()
    model = smf.ols(f"accel ~ cr(times, knots={knots}) - 1", shown["crash"]).fit()
    error = np.mean(model.get_influence().resid_press ** 2)
    assert shown["left_out_error"](f"ns(times, df = {size})") == round(error)
    assert error < shown["left_out_error"](f"poly(times, {size})")


CUBED = "np.column_stack([x**0, x, x**2, x**3] + [{} for k in knots])"
DRAWN = "pt.fit_formula('accel ~ {}', readings).plot()"


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("step_height", "(-90 - 50 - 16) / 3", "correct"),
        ("step_height", "y[x >= 20].mean()", "bin-closed-on-the-left"),
        ("step_coefficient", "-52 + 5", "correct"),
        ("step_coefficient", "-52 + 70", "previous-bin-as-baseline"),
        ("line_past_knot", "'65 - 4x'", "correct"),
        ("line_past_knot", "'5 + 2x - 6(x - 10)'", "wrong-form"),
        ("line_past_knot", "5 - 4 * x", "knot-not-subtracted"),
        ("spline_slope", "0.2 - 15 + 29", "correct"),
        ("spline_slope", "29", "hinge-replaces-slope"),
        ("spline_mean", "-4 + 0.2 * 26 - 15 * 14 + 29 * 6", "correct"),
        ("spline_columns", "lambda x, knots: " + CUBED.format("(x > k) * (x - k)**3"), "correct"),
        (
            "spline_columns",
            "lambda x, knots: " + CUBED.format("(x - k)**3"),
            "hinge-on-before-knot",
        ),
        ("spline_plot", DRAWN.format("bs(times, knots = c(15, 20, 32))"), "correct"),
        (
            "spline_plot",
            DRAWN.format("ns(times, knots = c(15, 20, 32))"),
            "natural-and-cubic-confused",
        ),
        ("natural_formula", "'cost ~ splines::ns(mileage, knots = seq(30, 60, 10))'", "correct"),
        ("natural_formula", "'cost ~ ns(mileage, df = 5)'", "knots-at-quantiles"),
        ("natural_count", "8", "natural-and-cubic-confused"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("splines", name, code) == expected
