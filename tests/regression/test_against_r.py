"""Every section of R's stored results, to 1e-7 relative."""

import re

import numpy as np
import pytest

import polytutor as pt
from polytutor.algebra.orthogonal import OrthogonalPolynomials
from tests.regression.references import ORACLE, agree, data_of


def cases(*sections, pattern=""):
    found = {name: case for section in sections for name, case in ORACLE[section].items()}
    found = {name: case for name, case in found.items() if re.search(pattern, name)}
    return pytest.mark.parametrize("case", found.values(), ids=found)


def weights_of(case, data):
    return 1 / data.variance if case["weights"] else None


def polynomial_in(case):
    """The response, the predictor and the degree of `y ~ poly(x, d)`."""
    y, x, degree = re.match(r"(.+) ~ poly\((\w+), (\d+)", case["formula"]).groups()
    return y, x, int(degree)


def check_least_squares(fit, case, new):
    agree(fit.coefficients, case["coef"])
    agree(fit.standard_errors, case["se"])
    agree(fit.t_values, case["t"])
    agree(fit.p_values, case["p"], atol=1e-300)
    agree(fit.coefficient_intervals(), case["confint"])
    # Orthogonal columns have covariances of 0, give or take rounding.
    scale = np.outer(case["se"], case["se"])
    agree(fit.covariance / scale, case["vcov"] / scale, atol=1e-10)
    scalars = {
        "n": fit.n,
        "sigma": fit.sigma,
        "df_resid": fit.df_resid,
        "rss": fit.rss,
        "r2": fit.r_squared,
        "adj_r2": fit.adjusted_r_squared,
        "f": fit.f_statistic,
        "f_df": [fit.df_model, fit.df_resid],
        "f_p": fit.f_p_value,
        "loglik": fit.log_likelihood,
        "aic": fit.aic,
        "bic": fit.bic,
        "residual_quantiles": fit.residual_quantiles,
        "loocv_mse": fit.leave_one_out_mse,
        "hat": fit.leverage[case["rows"]],
        "fitted": fit.fitted[case["rows"]],
        "cooks": fit.cooks_distance[case["rows"]],
    }
    for name, value in scalars.items():
        agree(value, case[name])
    expected = case["predict"]
    agree(fit.predict(new), expected["fit"])
    agree(fit.predict(new).standard_error, expected["se_fit"])
    agree([*fit.confidence_interval(new)], [expected["conf_lower"], expected["conf_upper"]])
    agree([*fit.prediction_interval(new)], [expected["pred_lower"], expected["pred_upper"]])


@cases("lm", "splines", pattern="(?<!cut4)$")
def test_lm(case):
    data = data_of(case)
    fit = pt.fit_formula(case["formula"], data, weights=weights_of(case, data))
    assert fit.names == case["names"]
    check_least_squares(fit, case, case["predict"]["new"])


@cases("lm", pattern=r"(raw|orth|weighted)_\d+$")
def test_lm_of_one_polynomial(case):
    data, (y, x, degree) = data_of(case), polynomial_in(case)
    fit = pt.fit(data[x], data[y], degree, weights=weights_of(case, data))
    fit = fit if "raw" in case["formula"] else fit.orthogonal()
    check_least_squares(fit, case, case["predict"]["new"][x])


def test_centered():
    case = ORACLE["lm"]["study_hours_centred_2"]
    data = data_of(case)
    fit = pt.fit(data.hours, data.score, 2).centered_at(10)
    check_least_squares(fit, case, case["predict"]["new"])


def test_equal_steps():
    case = ORACLE["splines"]["wage_cut4"]
    agree(pt.fit_formula(case["formula"], data_of(case)).coefficients, case["coef"])


@cases("poly")
def test_poly(case):
    x = data_of(case)[case["x"]].to_numpy()
    poly = OrthogonalPolynomials.on(x, case["degree"])
    agree(poly.alpha, case["alpha"])
    agree(poly.norm2, case["norm2"])
    agree(poly(x[case["rows"]]), case["columns"], atol=1e-14)
    agree(poly(case["new_x"]), case["new_columns"], atol=1e-14)


def comparison_of(case):
    data = data_of(case)
    return pt.compare_degrees(data[case["x"]], data[case["y"]], case["degrees"])


@cases("anova")
def test_anova(case):
    comparison = comparison_of(case)
    for name in ("df_resid", "rss", "f", "p", "pairwise_f", "pairwise_p"):
        agree(getattr(comparison, name), case[name])
    agree(-np.diff(comparison.rss), case["sum_sq"][1:])


@cases("selection")
def test_selection(case):
    comparison = comparison_of(case)
    agree(comparison.aic, case["aic"])
    agree(comparison.bic, case["bic"])
    assert comparison.best_by_aic == case["best_aic"]
    assert comparison.best_by_bic == case["best_bic"]
    assert comparison.forward_by_aic() == case["forward_aic"]
    assert comparison.backward_by_aic() == case["backward_aic"]
    assert comparison.forward_by_f() == case["forward_f_05"]
    assert comparison.backward_by_f() == case["backward_f_05"]


@cases("cv")
def test_cross_validation(case):
    data = data_of(case)
    x, y = data[case["x"]], data[case["y"]]
    folds = data["fold"] if "fold" in data else np.arange(len(data)) % 10 + 1
    cv = pt.cross_validate(x, y, case["degrees"], folds)
    agree(cv.fold_mse, case["fold_mse"])
    agree(cv.mse, case["mean_of_fold_mse"])
    agree(cv.standard_errors, case["se_of_mean"])
    agree(cv.pooled_mse, case["pooled_mse"])
    assert cv.best_degree == case["degrees"][np.argmin(case["mean_of_fold_mse"])]
    agree(pt.cross_validate(x, y, case["degrees"], len(data)).mse, case["loocv"])


def check_glm(fit, case, new):
    agree(fit.coefficients, case["coef"])
    agree(fit.standard_errors, case["se"])
    agree(fit.t_values, case["statistic"])
    agree(fit.p_values, case["p"], atol=1e-300)
    for name in ("dispersion", "deviance", "null_deviance", "df_resid", "aic"):
        agree(getattr(fit, name), case[name])
    assert case["statistic_name"] in fit.summary()
    expected = case["predict"]
    agree(fit.predict_link(new), expected["link"])
    agree(fit.predict_link(new).standard_error, expected["link_se"])
    agree(fit.predict(new), expected["response"])
    agree(fit.predict(new).standard_error, expected["response_se"])
    limits = [expected["lower_95_normal"], expected["upper_95_normal"]]
    # R reports any probability under 1e-13 as 2.2e-16.
    agree([*fit.confidence_interval(new)], limits, atol=1e-13)


@cases("glm")
def test_glm(case):
    family = case["family"].partition("(")[0].lower()
    fit = pt.fit_formula(case["formula"], data_of(case), family=family)
    assert fit.names == case["names"]
    check_glm(fit, case, case["predict"]["new"])


def test_glm_of_one_polynomial():
    raw, orthogonal = (ORACLE["glm"][f"wage_logit_{basis}_4"] for basis in ("raw", "orth"))
    wage = data_of(raw)
    fit = pt.fit(wage.age, wage.wage > 250, 4, family="binomial")
    check_glm(fit, raw, raw["predict"]["new"]["age"])
    check_glm(fit.orthogonal(), orthogonal, raw["predict"]["new"]["age"])


def test_glm_of_one_polynomial_with_an_offset():
    case = ORACLE["glm"]["auto_mpg_gamma_offset"]
    cars, new = data_of(case), case["predict"]["new"]
    fit = pt.fit(cars.horsepower, cars.mpg, 2, family="gamma", offset=-np.log(cars.weight))
    agree(fit.coefficients, case["coef"])
    predicted = fit.predict(new["horsepower"], offset=-np.log(new["weight"]))
    agree(predicted, case["predict"]["response"])
