import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

import polytutor as pt

DOSE = np.array([1.0, 2, 3, 4, 5, 6])
TRIALS, DEATHS = np.array([20, 18, 25, 20, 21, 19]), np.array([0, 4, 9, 13, 18, 19])


def test_proportions_agree_with_statsmodels():
    counts = np.column_stack([DEATHS, TRIALS - DEATHS])
    peer = sm.GLM(counts, np.vander(DOSE, 3, True), sm.families.Binomial()).fit(tol=1e-14)
    data = {"dose": DOSE, "dead": DEATHS, "n": TRIALS}
    for fit in (
        pt.fit(DOSE, DEATHS / TRIALS, 2, weights=TRIALS, family="binomial"),
        pt.fit_formula("cbind(dead, n - dead) ~ dose + I(dose^2)", data, family="binomial"),
        pt.fit_formula("dead / n ~ dose + I(dose^2)", data, weights="n", family="binomial"),
    ):
        assert_allclose(fit.coefficients, peer.params)
        assert_allclose(fit.standard_errors, peer.bse, rtol=1e-6)
        assert_allclose([fit.aic, fit.deviance], [peer.aic, peer.deviance])
        assert_allclose(fit.deviance_residuals, peer.resid_deviance)
        assert_allclose(fit.pearson_residuals, peer.resid_pearson)
        assert_allclose(fit.leverage, peer.get_influence().hat_matrix_diag, rtol=1e-6)


def test_rates_with_weights_are_counts_with_an_offset():
    counts = pt.fit(DOSE, DEATHS, 2, family="poisson", offset=np.log(TRIALS))
    rates = pt.fit(DOSE, DEATHS / TRIALS, 2, family="poisson", weights=TRIALS)
    assert_allclose(rates.coefficients, counts.coefficients)
    assert_allclose(rates.standard_errors, counts.standard_errors)
    assert counts.predict(3) == pytest.approx(rates.predict(3))
    assert counts.predict(3, offset=np.log(100)) == pytest.approx(100 * rates.predict(3))


@pytest.mark.parametrize("family", ["binomial", "poisson", "gamma"])
def test_a_slope_is_the_limit_of_changes(family):
    fit = pt.fit(DOSE, (DEATHS + 1) / (TRIALS + 2), 2, weights=TRIALS, family=family)
    slope, change = fit.slope(4.5), fit.change(4.5 - 5e-6, 4.5 + 5e-6)
    assert slope == pytest.approx(change / 1e-5)
    assert slope.standard_error == pytest.approx(change.standard_error / 1e-5)
    assert fit.link_change(2, 3) == pytest.approx(fit.coefficients @ [0, 1, 5])
    with pytest.raises(ValueError, match="assumes normal errors"):
        fit.prediction_interval(3)


@pytest.mark.parametrize(
    ("family", "y", "message"),
    [
        ("binomial", [0, 1, 2, 0, 1, 0], "outside 0 to 1 in row 2"),
        ("binomial", [0, 1, 0.5, 0, 1, 0], "in row 2 .*number of trials"),
        ("binomial", [0, 0, 0, 1, 1, 1], "Perfect separation"),
        ("binomial", [1, 1, 1, 1, 1, 1], "1 in every row"),
        ("poisson", [0, 0, 0, 0, 0, 0], "0 in every row"),
        ("poisson", [0, 0, 0, 0, 0, 7], "separation.* rows 0, 1, 2, 3, 4"),
        ("poisson", [1, -1, 2, 3, 1, 1], "negative in row 1"),
        ("poisson", [1, 1.5, 2, 3, 1, 1], "not a whole number in row 1"),
        ("gamma", [1, 2, 3, 0, 1, 1], "zero or negative in row 3"),
    ],
)
def test_a_response_with_no_fit_is_explained(family, y, message):
    with pytest.raises(ValueError, match=message):
        pt.fit(DOSE, y, family=family)


def test_a_group_with_one_outcome_is_quasi_separated():
    data = {"y": [0, 1, 1, 0, 1, 1], "g": list("aaaabb")}
    with pytest.raises(ValueError, match=r"Quasi-complete separation.* rows 4, 5 \("):
        pt.fit_formula("y ~ g", data, family="binomial")


def test_running_out_of_steps_is_reported(monkeypatch):
    monkeypatch.setattr("polytutor.regression.glm.MOST_STEPS", 1)
    with pytest.raises(ValueError, match="poisson fit did not converge"):
        pt.fit(DOSE, DEATHS, family="poisson")


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=5), st.integers(1, 3))
def test_a_fit_is_refused_just_when_linear_programming_finds_separation(rows, degree):
    x, y = np.array(rows, dtype=float).T
    assume(len(set(x)) > degree)
    columns = np.vander(x, degree + 1, increasing=True)
    margins = columns * (2 * y - 1)[:, None]
    best = linprog(-margins.sum(axis=0), A_ub=-margins, b_ub=0 * y, bounds=(-1, 1))
    if best.fun < -1e-6:
        with pytest.raises(ValueError, match="separation"):
            pt.fit(x, y, degree, family="binomial")
    else:
        residuals = pt.fit(x, y, degree, family="binomial").residuals
        assert_allclose(residuals @ columns, 0, atol=1e-9)


@pytest.mark.parametrize("agrees", [True, False])
def test_a_far_outlier_is_not_separation(agrees):
    random = np.random.RandomState(0)
    x = random.uniform(-2, 2, 300)
    y = random.uniform(size=300) < 1 / (1 + np.exp(-(x**4) / 4 + 1))
    fit = pt.fit([*x, 1e4], [*y, agrees], 4, family="binomial")
    # A row that disagrees with the top coefficient's sign holds that coefficient near 0.
    degree = 4 if agrees else 3
    peer = sm.Logit(y, np.vander(x, degree + 1, True)).fit(disp=False)
    assert_allclose(fit.fitted[:-1], peer.predict(), atol=1e-9 if agrees else 1e-3)


def test_a_table_longer_than_one_block_in_calendar_years():
    random = np.random.RandomState(0)
    z = random.randint(-15, 16, 20_000)
    y = random.poisson(np.exp(1 + z / 20 - z**2 / 300))
    peer = sm.Poisson(y, np.vander(z, 4, True)).fit(disp=False)
    fit = pt.fit(z + 2005, y, 3, family="poisson").centered_at(2005)
    assert_allclose(fit.coefficients, peer.params)
    assert_allclose(fit.standard_errors, peer.bse)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_a_very_far_outlier_still_gives_the_best_fit(family, seed):
    random = np.random.RandomState(seed)
    x, degree = random.normal(size=100), 3 + seed % 4
    y = random.poisson(np.exp(x / 2)).clip(0, 1 if family == "binomial" else None)
    x[0], y[0] = 10.0 ** (4 + seed % 3), 0
    # The far row either costs nothing, or holds the top coefficient at almost 0.
    model = sm.Logit if family == "binomial" else sm.Poisson
    free, held = (model(y[1:], np.vander(x[1:], d + 1)).fit(disp=0) for d in (degree, degree - 1))
    peer = free if free.params[0] < 0 else held
    formula = f"y ~ poly(x, {degree}, raw = TRUE)"
    for fit in (
        pt.fit(x, y, degree, family=family),
        pt.fit_formula(formula, {"x": x, "y": y}, family=family),
    ):
        assert_allclose(fit.fitted, [0, *peer.predict()], rtol=1e-2, atol=1e-3)
        assert_allclose(fit.polynomial(x[1:]), fit.predict_link(x[1:]), atol=1e-9)


def test_a_far_outlier_beside_a_covariate_is_not_separation():
    random = np.random.RandomState(0)
    x, w = random.uniform(-2, 2, (2, 300))
    y = random.uniform(size=300) < 1 / (1 + np.exp(-(x**4) / 4 + 1 + w))
    data = {"x": [*x, 1e4], "w": [*w, 0], "y": [*y, True]}
    fit = pt.fit_formula("y ~ poly(x, 4, raw = TRUE) + w", data, family="binomial")
    peer = sm.Logit(y, np.column_stack([np.vander(x, 5, True), w])).fit(disp=False)
    assert_allclose(fit.coefficients, peer.params)
    assert_allclose(fit.standard_errors, peer.bse)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "Gamma"}, "In R, Gamma has the inverse link.*Say which link"),
        ({"family": "inverse.gaussian"}, "Say which link"),
        ({"family": "poisson", "link": "logit"}, "one of 'identity', 'log', 'inverse'"),
        ({"family": "tweedie"}, "needs power="),
        ({"family": "tweedie", "power": 0.5}, "needs power="),
        ({"family": "tweedie", "power": 2.5}, "zero or negative in rows 0, 1, 2"),
        ({"family": "gamma", "power": 2}, "is for family=.tweedie"),
        ({"family": "poisson", "link": "identity"}, "may lie on its edge"),
    ],
)
def test_a_family_that_cannot_be_used_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        pt.fit(DOSE, [0, 0, 0, 1, 9, 30], **options)


POSITIVE = ["gaussian", "quasipoisson", "gamma", "inverse_gaussian"]


@settings(max_examples=60)
@given(
    st.sampled_from(POSITIVE),
    st.sampled_from(["identity", "log", "inverse"]),
    st.integers(-9, 9),
    st.integers(0, 999),
)
def test_the_score_is_zero_at_the_fit_whatever_the_units(family, link, exponent, seed):
    random = np.random.RandomState(seed)
    x = random.uniform(0, 3, 60)
    y = random.gamma(20, (2 + np.sin(x)) / 20)
    fit = pt.fit(x, y * 10.0**exponent, 2, family=family, link=link)
    mean = fit.fitted / 10.0**exponent
    slope = mean ** ["identity", "log", "inverse"].index(link)
    assert_allclose(
        (y - mean) * slope / mean ** POSITIVE.index(family) @ np.vander(x, 3), 0, atol=1e-8
    )
    slope, change = fit.slope(1.0), fit.change(1 - 5e-6, 1 + 5e-6)
    assert slope.standard_error == pytest.approx(change.standard_error / 1e-5, rel=1e-5, abs=0)
    lower, upper = fit.confidence_interval(x)
    assert (lower < fit.fitted).all() and (fit.fitted < upper).all()


def test_a_first_guess_with_a_negative_mean_does_not_stop_the_fit():
    y = np.array([30, 10, 3, 2, 1, 1.0])
    assert np.polyval(np.polyfit(DOSE, y, 1), DOSE).min() < 0
    mean = pt.fit(DOSE, y, family="poisson", link="identity").fitted
    assert_allclose((y / mean - 1) @ np.vander(DOSE, 2), 0, atol=1e-8)


@pytest.mark.parametrize("link", ["probit", "cloglog"])
def test_other_links_tell_separation_from_a_far_row(link):
    with pytest.raises(ValueError, match="Perfect separation"):
        pt.fit(DOSE, DOSE > 3, family="binomial", link=link)
    options = {"family": "binomial", "link": link}
    near = pt.fit(DOSE, DEATHS / TRIALS, weights=TRIALS, **options)
    far = pt.fit([*DOSE, 1e6], [*(DEATHS / TRIALS), 1], weights=[*TRIALS, 1], **options)
    assert_allclose(far.coefficients, near.coefficients)
    assert_allclose(far.standard_errors, near.standard_errors)


def test_overdispersion_is_pointed_out_only_where_it_is():
    random = np.random.RandomState(0)
    x = random.uniform(size=300)
    plain, mixed = random.poisson(5, 300), random.poisson(random.gamma(2, 2.5, 300))
    assert 'family="quasipoisson"' in pt.fit(x, mixed, family="poisson").summary()
    shares = pt.fit(x, mixed / 30, weights=np.full(300, 30), family="binomial")
    assert 'family="quasibinomial"' in shares.summary()
    for y, family in [(plain, "poisson"), (mixed, "quasipoisson"), (mixed > 4, "binomial")]:
        assert "overdispersed" not in pt.fit(x, y, family=family).summary()


def test_each_way_to_give_a_formula_an_offset():
    data = {"x": DOSE, "y": DEATHS, "t": TRIALS, "log t": np.log(TRIALS)}
    expected = pt.fit_formula("y ~ x + offset(log(t))", data, family="poisson")
    for offset in ("log(t)", "log t", np.log(TRIALS)):
        fit = pt.fit_formula("y ~ x", data, family="poisson", offset=offset)
        assert_allclose(fit.fitted, expected.fitted)
        assert_allclose(fit.predict(data), fit.fitted / (1 if isinstance(offset, str) else TRIALS))


def test_a_family_without_a_likelihood_chooses_no_degree_by_it():
    comparison = pt.compare_degrees(DOSE, DEATHS, range(3), family="quasipoisson")
    assert "Least AIC" not in repr(comparison)
    with pytest.raises(ValueError, match="no AIC or BIC"):
        comparison.forward_by_aic()
