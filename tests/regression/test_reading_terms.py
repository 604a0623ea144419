"""Coefficients by name, equations, one variable's curve, and what counts as extrapolation."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

import polytutor as pt

CARS = pt.datasets.load("auto_mpg")
SEPARATE = pt.fit_formula("mpg ~ poly(horsepower, 3) * origin", CARS)
JAPAN = CARS[CARS.origin == "japan"]
X = np.arange(1.0, 9)


def test_coefficients_by_name():
    fit = pt.fit_formula("mpg ~ weight + I((year - 76)^2)", CARS)
    square = fit.coefficient("I((year-76)^2)")
    assert (square, square.standard_error) == (fit.coefficients[2], fit.standard_errors[2])
    assert_allclose(fit.table(0.9)[["lower", "upper"]], fit.coefficient_intervals(0.9))
    assert fit.table().loc["weight", "p_value"] == fit.p_values[1]
    with pytest.raises(ValueError, match="Did you mean 'weight'"):
        fit.coefficient("Weight")


def test_an_equation_has_the_users_names_and_a_line_for_each_group():
    data = {"Price ($)": [*X, *X], "shop": list("a" * 8 + "b" * 8)}
    data["Sold"] = [*(1 + 2 * X - 0.5 * X**2), *(4 - 3 * X + 0.25 * X**2)]
    lines = pt.fit_formula("Sold ~ poly(`Price ($)`, 2) * shop", data).equation().splitlines()
    assert lines[-2:] == [
        "a     Sold = 1 + 2 × Price ($) - 0.5 × (Price ($))²",
        "b     Sold = 4 - 3 × Price ($) + 0.25 × (Price ($))²",
    ]
    counts = {"n": [2, 4, 8, 32], "x": [1, 2, 3, 4], "t": [1, 1, 1, 2]}
    rates = pt.fit_formula("n ~ 0 + x", counts, family="poisson", offset="log(t)")
    assert rates.equation().endswith("log(n) = 0.6931 × x + log(t)")


def test_an_equation_in_calendar_years_has_the_digits_it_needs():
    year = CARS.year + 1900.0
    fit = pt.fit(year, CARS.mpg, 3)
    text = fit.equation().partition(" = ")[2].replace("- ", "-")
    printed = [float(number) for number in re.findall(r"-?\d[\d.]*(?:e-\d+)?", text)]
    assert_allclose(np.polyval(printed[::-1], year), fit.fitted, atol=0.02)


def test_a_groups_curve_is_the_fit_to_that_group():
    curve = SEPARATE.curve(at={"origin": "japan"})
    own = np.polyfit(JAPAN.horsepower, JAPAN.mpg, 3)
    assert_allclose(np.array(curve.polynomial.coefficients, dtype=float), own[::-1])
    assert_allclose(curve([60, 90]), np.polyval(own, [60, 90]))
    assert curve.slope(90) == pytest.approx(np.polyval(np.polyder(own), 90))
    assert_allclose(curve.turning_points(), np.sort(np.roots(np.polyder(own))))
    assert_allclose(curve.partial_residuals, CARS.mpg.where(CARS.origin == "japan"))


def test_a_turning_point_has_the_delta_methods_error_and_may_lie_beyond_the_data():
    fit = pt.fit_formula("mpg ~ weight + I(weight^2) + year", CARS)
    _, b1, b2, _ = fit.coefficients
    gradient = np.array([0, -1 / (2 * b2), b1 / (2 * b2 * b2), 0])
    (turn,) = fit.curve("weight").turning_points()
    assert turn == pytest.approx(-b1 / (2 * b2))
    assert turn.standard_error**2 == pytest.approx(gradient @ fit.covariance @ gradient, rel=1e-5)
    (beyond,) = pt.fit(X, (X - 20) ** 2, 2).curve().turning_points()
    assert beyond == pytest.approx(20) and beyond.extrapolated


def test_the_error_of_a_turning_point_at_the_low_end_of_a_logarithmic_scale():
    x = np.logspace(0, 5, 60)
    data = {"x": x, "y": np.sin(x) - (np.log(x) - 4.5) ** 2}
    fit = pt.fit_formula("y ~ log(x) + I(log(x)^2)", data)
    _, b1, b2 = fit.coefficients
    gradient = np.exp(-b1 / (2 * b2)) * np.array([0, -1 / (2 * b2), b1 / (2 * b2 * b2)])
    (turn,) = fit.curve().turning_points()
    assert turn.standard_error**2 == pytest.approx(gradient @ fit.covariance @ gradient, rel=1e-5)


def test_curves_that_are_no_polynomial():
    data = {"x": X, "y": X - 3 * np.log(X)}
    curve = pt.fit_formula("y ~ x + log(x)", data).curve()
    assert_allclose(curve.turning_points(), [3])
    assert pt.fit_formula("y ~ log(x)", data).curve().turning_points() == ()
    with pytest.raises(ValueError, match="not a polynomial in x"):
        _ = curve.polynomial
    with pytest.raises(ValueError, match="jumps from step to step"):
        pt.fit_formula("y ~ cut(x, 3)", data).curve().turning_points()


@pytest.mark.parametrize(
    ("variable", "at", "message"),
    [
        ("origin", None, "Name the variable"),
        ("horsepower", {"year": 70}, "not 'year'"),
        ("horsepower", {"origin": "mars"}, "does not know"),
        ("horsepower", {"origin": ["usa", "japan"]}, "one value"),
    ],
)
def test_a_curve_that_cannot_be_made(variable, at, message):
    with pytest.raises(ValueError, match=message):
        SEPARATE.curve(variable, at)


def test_a_point_beyond_its_own_group_is_extrapolated():
    fast = SEPARATE.predict({"horsepower": 200, "origin": ["japan", "usa"]})
    assert round(fast[0]) == 304 and fast.extrapolated.tolist() == [True, False]
    assert "range of its group" in repr(fast)


@pytest.mark.parametrize(
    ("term", "labels"), [("g", "ab"), ("g", [0, 1]), ("g", [False, True]), ("factor(g)", [3, 7])]
)
def test_groups_that_do_not_overlap_are_never_compared_unmarked(term, labels):
    ages = [*range(5, 11), *range(13, 19)]
    data = {"age": ages, "g": np.repeat(list(labels), 6), "y": np.sin(ages)}
    fit = pt.fit_formula(f"y ~ age + {term}", data)
    for age in (8, 11.5, 15):
        assert fit.change(*({"age": age, "g": label} for label in labels)).extrapolated
    assert not fit.predict({"age": [8, 15], "g": list(labels)}).extrapolated.any()


def test_a_model_without_a_column_does_not_say_that_it_makes_no_difference():
    start, end = ({"weight": 2500, "origin": origin} for origin in ("usa", "japan"))
    for fit in (pt.fit_formula("mpg ~ weight", CARS), pt.fit(CARS.weight, CARS.mpg)):
        with pytest.raises(ValueError, match=r"differ in `origin`, which .* does not use"):
            fit.change(start, end)
        assert fit.change(start, start) == 0


@pytest.mark.parametrize(
    ("terms", "advice"),
    [
        ("year + year^2", "I(year^2)"),
        ("(year + year**3) * origin", "I(year^3)"),
        ("year:year", "I(year * year)"),
        ("(year + weight)^2 + I(year^2)", None),
    ],
)
def test_a_power_outside_i_is_pointed_out(terms, advice):
    fit = pt.fit_formula(f"mpg ~ {terms}", CARS)
    for shown in (fit, fit.summary(), pt.cross_validate_formulas([fit.formula], CARS)):
        assert (f"write {advice}" in repr(shown)) if advice else ("is just" not in repr(shown))
