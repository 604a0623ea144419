"""Families and links, comparisons, missing values and validation, against `r_models.R`."""

import json
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import polytutor as pt
from tests.regression.references import agree

R = json.loads((Path(__file__).parents[1] / "reference" / "r_models.json").read_text("utf-8"))
TABLES = {name: pt.datasets.load(name) for name in ("auto_mpg", "doctors", "wage")}
CARS, WAGE = TABLES["auto_mpg"], TABLES["wage"]
CARS["excess"], CARS["fold"] = np.maximum(CARS.mpg - 18, 0), (np.arange(len(CARS)) + 1) % 5
GAPS = CARS.astype({"horsepower": float, "weight": float})
for column, gaps in {"horsepower": [2, 9], "mpg": [9, 19], "origin": [4], "weight": [6]}.items():
    GAPS.loc[gaps, column] = np.nan


def with_options(case):
    return "-".join(map(str, case["options"].values()))


def check_comparison(comparison, expected):
    for name in ("f", "p", "aic", "bic"):
        agree(getattr(comparison, name), expected[name])


def check_term_tests(tests, expected):
    assert tests.terms == list(np.atleast_1d(expected["terms"]))
    for name in ("df", "deviance", "aic", "f", "p"):
        agree(getattr(tests, name), expected[name])


@pytest.mark.parametrize("case", R["families"], ids=with_options)
def test_each_family_and_link(case):
    data, rows = TABLES[case["data"]], case["rows"]
    small, fit = (pt.fit_formula(case[f], data, **case["options"]) for f in ("small", "formula"))
    for name in ("coefficients", "standard_errors", "p_values", "deviance", "null_deviance", "aic"):
        agree(getattr(fit, name), case[name])
    agree(fit.pearson_dispersion, case["pearson_dispersion"])
    for name in ("deviance_residuals", "pearson_residuals", "leverage", "cooks_distance"):
        agree(getattr(fit, name)[rows], case[name], atol=1e-13)
    predicted = fit.predict(data.iloc[rows])
    agree(predicted, case["predicted"], atol=1e-15)
    agree(predicted.standard_error, case["predicted_errors"], atol=1e-15)
    check_comparison(pt.compare(small, fit), case["compared"])
    check_term_tests(fit.drop1(), case["dropped"])


@pytest.mark.parametrize("case", R["lab"]["fits"], ids=lambda case: case["formula"])
def test_the_wage_labs_fits(case):
    data = WAGE[WAGE.education != "1_no_hs"] if case["family"] == "binomial" else WAGE
    fit = pt.fit_formula(case["formula"], data, family=case["family"])
    assert fit.names == case["names"]
    agree(fit.coefficients, case["coefficients"])
    agree(fit.standard_errors, case["standard_errors"])
    link = fit.predict_link(R["lab"]["new"])
    agree(link, case["link"])
    agree(link.standard_error, case["link_errors"])
    check_term_tests(fit.drop1(), case["dropped"])


@pytest.mark.parametrize("case", R["lab"]["nested"], ids=lambda case: case["formulas"][-1])
def test_the_wage_labs_nested_tests(case):
    check_comparison(pt.compare(*(pt.fit_formula(text, WAGE) for text in case["formulas"])), case)


def test_the_wage_labs_separation_names_the_level():
    with pytest.raises(ValueError, match="response is 0 wherever `education` is '1_no_hs'"):
        pt.fit_formula("I(wage > 250) ~ year + ns(age, 5) + education", WAGE, family="binomial")


@pytest.mark.parametrize("case", R["curves"], ids=lambda case: case["formula"])
def test_one_variables_curve(case):
    curve = pt.fit_formula(case["formula"], WAGE).curve("age", {"education": "4_college"})
    agree(curve.slope(R["lab"]["new"]["age"]), case["slopes"])
    agree(curve.turning_points()[0], case["peak"])
    agree(curve.turning_points()[0].standard_error, case["peak_error"])
    # R takes off their mean, and ours stay in the units of the response.
    agree((curve.partial_residuals - curve.partial_residuals.mean())[:5], case["partial_residuals"])


def test_incomplete_rows_are_left_out_and_keep_their_places():
    fit = pt.fit_formula("mpg ~ horsepower + I(horsepower^2) + origin", GAPS)
    for name in ("coefficients", "standard_errors", "aic"):
        agree(getattr(fit, name), R["missing"][name])
    agree(fit.residuals[:22], R["missing"]["residuals"])
    agree(fit.predict(GAPS[:22]), R["missing"]["predicted"])


@pytest.mark.parametrize("case", R["qq"], ids=with_options)
def test_the_dots_of_a_qq_plot(case):
    fit = pt.fit_formula("mpg ~ horsepower", GAPS[: case["rows"]], **case["options"])
    dots = fit.plot_qq(Figure().subplots()).collections[0].get_offsets()
    agree(dots.T, [case["x"], case["y"]], atol=1e-15)


@pytest.mark.parametrize("case", R["validation"], ids=with_options)
def test_validation_is_refitting_in_each_fold(case):
    cv = pt.cross_validate_formulas(case["formulas"], CARS, "fold", **case["options"])
    agree(cv.mse, case["mse"])
    agree(cv.standard_errors, case["standard_errors"])
