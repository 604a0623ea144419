"""Correct digits, against NIST's certified values and 400-digit arithmetic."""

import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import polytutor as pt
from tests.regression.references import (
    AWKWARD,
    NIST,
    awkward_x,
    digits,
    nist_problem,
    powers,
    true_solution,
)


def both_fits(x, y, degree, **options):
    formula = f"y ~ poly(x, {degree}, raw = TRUE)"
    return pt.fit(x, y, degree, **options), pt.fit_formula(formula, {"x": x, "y": y}, **options)


def awkward_data(kind, rows, seed):
    random = np.random.RandomState(seed)
    x = awkward_x(kind, rows, random)
    return x, 20 + 5 * np.sin(x / 4) + random.normal(size=rows)


@pytest.mark.parametrize("name", NIST)
@pytest.mark.parametrize(("exact", "least"), [(False, 12), (True, 14)])
def test_nist(shared, name, exact, least):
    x, y, degree, coefficients, errors = nist_problem(shared, name)
    for fit in both_fits(x, y, degree, exact=exact):
        assert digits(fit.coefficients, coefficients) >= least
        assert digits(fit.standard_errors, errors) >= least


@pytest.mark.parametrize("kind", AWKWARD)
@settings(max_examples=25)
@given(degree=st.integers(1, 10), seed=st.integers(0, 10**6))
def test_awkward_x(kind, degree, seed):
    x, y = awkward_data(kind, 60, seed)
    true = true_solution(powers(x, degree), y)
    for fit in both_fits(x, y, degree):
        assert digits(fit.coefficients, true) >= 11


@pytest.mark.parametrize("kind", AWKWARD)
def test_a_long_table_is_accurate_in_floats_alone(kind):
    x, y = awkward_data(kind, 2500, seed=0)
    assert digits(pt.fit(x, y, 6).coefficients, true_solution(powers(x, 6), y)) >= 11


@pytest.mark.parametrize("power", [3, 7])
def test_one_huge_y_does_not_drown_a_long_table(power):
    x, y = awkward_data("one far outlier", 2500, seed=0)
    y += x**power
    assert (
        digits(pt.fit(x, y, power + 1).coefficients, true_solution(powers(x, power + 1), y)) >= 11
    )


@pytest.mark.parametrize("kind", AWKWARD)
def test_predictions_and_the_polynomial_keep_their_digits(kind):
    x, y = awkward_data(kind, 40, seed=3)
    with localcontext(prec=400):
        fitted = (powers(x, 10) @ true_solution(powers(x, 10), y)).astype(float)
    fit = pt.fit(x, y, 10)
    assert_allclose(fit.predict(x), fitted, rtol=1e-12)
    assert_allclose(fit.polynomial(x), fitted, rtol=1e-9)


POWERS = "(x + I(x^2) + I(x^3) + I(x^4) + I(x^5) + I(x^6))"


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(
    "terms",
    [
        f"{POWERS} * g",
        f"g / {POWERS}",
        f"0 + g + {POWERS}",
        f"{POWERS} * g * smoker",
        f"x * g + {POWERS} + w",
        "I(x^3) + I(x * x) + x",
        "x * w + I(x^2) + I(w^2)",
    ],
)
def test_raw_powers_in_formulas(kind, terms, monkeypatch):
    monkeypatch.setattr("polytutor.regression.coefficients.EXACT_COLUMNS", 0)
    x, y = awkward_data(kind, 120, seed=1)
    row = np.arange(len(x))
    data = {"x": x, "y": y, "g": np.array(["a", "b", "c"])[row % 3], "smoker": row % 2}
    fit = pt.fit_formula(f"y ~ {terms}", data | {"w": 2000 + np.cos(row)})
    with localcontext(prec=400):
        matrix = [
            [math.prod(Decimal(v[i]) ** k for _, v, k in column) for column in fit._design.products]
            for i in row
        ]
    assert digits(fit.coefficients, true_solution(np.array(matrix), y)) >= 9


@pytest.mark.parametrize("x_unit", [1e-100, 1e100])
@pytest.mark.parametrize("y_unit", [1e-50, 1e50])
def test_units_change_only_the_scale(x_unit, y_unit):
    x, y = awkward_data("lognormal", 30, seed=2)
    plain, factors = pt.fit(x, y, 2), y_unit / x_unit ** np.arange(3)
    for fit in both_fits(x * x_unit, y * y_unit, 2):
        assert_allclose(fit.coefficients, plain.coefficients * factors, rtol=1e-11)
        assert_allclose(fit.standard_errors, plain.standard_errors * factors, rtol=1e-11)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_y_whose_square_is_out_of_range(unit):
    x, y = awkward_data("lognormal", 30, seed=2)
    plain, fit = pt.fit(x, y, 2), pt.fit(x, y * unit, 2)
    assert_allclose(fit.t_values, plain.t_values, rtol=1e-11)
    assert fit.r_squared == pytest.approx(plain.r_squared)
    assert fit.aic == pytest.approx(plain.aic + 2 * len(x) * math.log(unit))


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_coefficients_out_of_range_are_refused(unit):
    with pytest.raises(ValueError, match="too large or too small"):
        pt.fit(np.arange(5) * unit, [1, 3, 2, 5, 4], 2)


def test_exact_fits_read_decimals_and_fractions_as_typed():
    fit = pt.fit([1, 2, 3, 4, 5], [2.55, 3.0, 3.35, 3.6, 3.75], 3, exact=True)
    assert fit.exact_coefficients == (2, Fraction(3, 5), Fraction(-1, 20), 0)
    assert fit.polynomial == pt.Polynomial([2, 0.6, -0.05])
    centered = (Fraction("3.35"), Fraction("0.3"), Fraction("-0.05"), 0)
    assert fit.centered_at(3).exact_coefficients == centered
    thirds = pt.fit([Fraction(1, 3), 1, Decimal("2")], [1, 3, 6], exact=True)
    assert thirds.exact_coefficients == (0, 3)


def test_exact_weights_and_offsets():
    # The weighted mean of 1 - 0.5 and 4 - 1 is (0.1 * 0.5 + 0.2 * 3) / 0.3.
    fit = pt.fit([1, 2, 3], [1, 4, 9], 0, weights=[0.1, 0.2, 0], offset=[0.5, 1, 0], exact=True)
    assert fit.exact_coefficients == (Fraction(13, 6),)
    assert fit.standard_errors[0] == pytest.approx(math.sqrt(25 / 18), rel=1e-15)


def test_exact_fits_have_limits():
    x, y = awkward_data("lognormal", 80, seed=0)
    with pytest.raises(ValueError, match="would take too long"):
        pt.fit(x, y, 45, exact=True)
    with pytest.raises(ValueError, match="is for least squares"):
        pt.fit(x, y > 22, family="binomial", exact=True)
    with pytest.raises(ValueError, match="exact=True"):
        _ = pt.fit(x, y).exact_coefficients


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("degree", [2, 10])
def test_terms_that_are_tiny_beside_y_in_a_long_table(kind, degree):
    x, noise = awkward_data(kind, 4200, seed=4)
    y = 1000 + 2 * x + 1e-6 * noise
    true = true_solution(powers(x, degree), y)
    for fit in both_fits(x, y, degree):
        assert digits(fit.coefficients, true) >= 11


def test_a_table_too_long_for_exact_arithmetic_is_refined():
    x, noise = awkward_data("lognormal", 21_000, seed=4)
    y = 1000 + 2 * x + 1e-6 * noise
    assert digits(pt.fit(x, y, 2).coefficients, true_solution(powers(x, 2), y)) >= 13


def test_a_term_that_is_tiny_beside_the_noise_of_a_long_table():
    x, y = awkward_data("lognormal", 2500, seed=6)
    y -= np.polyfit(x, y, 2)[0] * (1 - 1e-9) * x**2
    assert digits(pt.fit(x, y, 2).coefficients, true_solution(powers(x, 2), y)) >= 13


@pytest.mark.parametrize("seed", range(4))
def test_a_small_term_beside_residuals_whose_rounding_errors_add_up(seed):
    random = np.random.RandomState(seed)
    x = np.sort(random.uniform(-1, 1, 3000))
    y = random.normal(size=3000) + 9 * np.sin(9 * x)
    y += 3 + x - (np.polyfit(x, y, 2)[0] - 1e-4) * x**2
    assert digits(pt.fit(x, y, 2).coefficients, true_solution(powers(x, 2), y)) >= 12


@pytest.mark.parametrize("seed", range(4))
def test_a_small_term_when_many_rows_share_each_rounding_error(seed):
    x = np.random.RandomState(seed).randint(0, 4, 6000) * 0.7 + 0.3
    y = 1000.1 + 2000 * x + 0.01 * x**2
    assert digits(pt.fit(x, y, 2).coefficients, true_solution(powers(x, 2), y)) >= 12


def test_the_polynomial_has_the_coefficients_that_are_reported():
    x = np.arange(10.0) / 4
    assert pt.fit(x, 1 + x**2, 4).polynomial == pt.Polynomial([1, 0, 1])


@pytest.mark.parametrize(
    ("family", "gap"),
    [("gaussian", 1e-7), ("poisson", 1e-4), ("poisson", 1e-7), ("poisson", 2.5e-9)],
)
def test_nearly_equal_columns_in_a_table_of_several_blocks(family, gap):
    random = np.random.RandomState(0)
    x, z = random.normal(size=(2, 5000))
    w, y = x + gap * z, random.poisson(np.exp(x / 2 + z / 2))
    fit = pt.fit_formula("y ~ x + w", {"x": x, "w": w, "y": y}, family=family)
    # The difference of the two columns is exact, and makes the same model well conditioned.
    columns = np.column_stack([np.ones(5000), x, (w - x) / gap])
    peer = sm.GLM(y, columns, getattr(sm.families, family.title())()).fit(tol=1e-12)
    assert_allclose(fit.t_values[2], peer.tvalues[2], rtol=1e-5)
    assert_allclose(fit.fitted, peer.fittedvalues, rtol=1e-5, atol=1e-5)


def test_a_long_table_is_refined_with_its_weights_offset_and_center():
    x, noise = awkward_data("calendar years", 2100, seed=5)
    weights, offset = 1.0 + np.arange(2100) % 2, np.arange(2100) / 8
    y = (2**45 + np.round(noise)) / 2**30 + 3 * x
    twice = np.repeat(np.arange(2100), weights.astype(int))
    true = true_solution(powers(x[twice] - 2000, 4), y[twice])
    fit = pt.fit(x, y + offset, 4, weights=weights, offset=offset).centered_at(2000)
    assert digits(fit.coefficients, true) >= 11
