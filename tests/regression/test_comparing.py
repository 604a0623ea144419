"""`compare`, `drop1` and `cross_validate_formulas`, beyond their agreement with R."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import polytutor as pt

CARS = pt.datasets.load("auto_mpg")
LINE, CURVE = (pt.fit_formula(f"mpg ~ poly(weight, {degree}) + origin", CARS) for degree in (1, 2))


def cars_fit(terms, data=CARS, **options):
    return pt.fit_formula(f"mpg ~ {terms}", data, **options)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (cars_fit("weight", CARS[1:]), r"different rows \(392 and 391\)"),
        (cars_fit("year", CARS.assign(year=CARS.year.mask(CARS.index == 5))), "1 in year"),
        (cars_fit("weight", CARS[::-1]), "different rows"),
        (pt.fit_formula("log(mpg) ~ weight", CARS), r"responses \(mpg and log\(mpg\)\)"),
        (cars_fit("weight", weights="year"), "different weights"),
        (cars_fit("weight", family="gamma"), "only within one family"),
        ("mpg ~ weight", "two or more fits"),
    ],
)
def test_fits_that_cannot_be_compared(other, message):
    with pytest.raises(ValueError, match=message):
        pt.compare(LINE, other)


def test_as_many_rows_with_the_same_outcomes_are_still_different_rows():
    data = {"y": [1, 1, 0, 1, 0, 0], "a": [None, 1, 2, 3, 4, 2], "b": [1, None, 2, 3, 4, 2]}
    with pytest.raises(ValueError, match="different rows"):
        pt.compare(*(pt.fit_formula(f"y ~ {name}", data) for name in "ab"))
    table = pd.DataFrame(data)
    with pytest.raises(ValueError, match="different rows"):
        pt.compare(*(pt.fit_formula(f"y ~ {name}", table.dropna(subset=name)) for name in "ab"))


def test_the_same_rows_are_compared_however_they_are_numbered():
    some = CARS[CARS.year > 72].assign(weight=CARS.weight.mask(CARS.index == 200))
    line = cars_fit("weight", some)
    for table in (some, some.dropna(), some.reset_index(), some.dropna().reset_index()):
        larger = cars_fit("weight + year", table)
        assert pt.compare(line, larger).f[1] == pytest.approx(larger.t_values[2] ** 2)


def test_shares_with_and_without_their_trials_are_not_validated_together():
    data = {"won": [1, 4, 3, 9], "lost": [3, 9, 2, 4], "x": [1, 2, 3, 4]}
    formulas = ["cbind(won, lost) ~ x", "I(won / (won + lost)) ~ x"]
    with pytest.raises(ValueError, match="different responses"):
        pt.cross_validate_formulas(formulas, data, 4, family="quasibinomial")


def test_a_term_that_a_perfect_fit_does_not_need_has_no_test():
    x = np.linspace(0.3, 7.1, 30)
    tests = pt.fit_formula("y ~ x + I(x^2)", {"x": x, "y": 0.1 + 0.7 * x}).drop1()
    assert tests.p[0] < 1e-12 and np.isnan(tests.p[1])


def test_one_added_column_has_the_square_of_its_t_in_either_order_and_any_spelling():
    t = CURVE.t_values[2]
    raw = cars_fit("origin + weight + I(weight^2)")
    for comparison in (pt.compare(LINE, CURVE), pt.compare(raw, LINE), pt.compare([LINE, raw])):
        assert_allclose(comparison.f, [np.nan, t * t])
    assert raw.drop1().table().loc["I(weight^2)", "f"] == pytest.approx(t * t)


def test_an_offset_is_nested_in_its_own_term():
    fixed, free = cars_fit("weight", offset="year"), cars_fit("weight + year")
    slope = free.coefficient("year")
    assert pt.compare(fixed, free).f[1] == pytest.approx(((slope - 1) / slope.standard_error) ** 2)
    assert np.isnan(pt.compare(fixed, CURVE).p).all()


@pytest.mark.parametrize(
    "other", [cars_fit("poly(horsepower, 5)"), cars_fit("weight * origin", link="log")]
)
def test_fits_that_are_not_nested_have_criteria_and_no_test(other):
    comparison = pt.compare(LINE, other)
    assert np.isnan(comparison.p).all() and "not nested" in repr(comparison)
    assert comparison.table().aic.tolist() == [LINE.aic, other.aic]


def test_the_terms_of_a_polynomial_fit_and_of_a_fit_with_only_one():
    fit = pt.fit(CARS.weight.rename("mass (lb)"), CARS.mpg, 3).centered_at(3000.5)
    assert_allclose(fit.drop1().p, fit.p_values[1:], rtol=1e-6)
    assert_allclose(cars_fit("0 + weight").drop1().deviance, (CARS.mpg**2).sum())
    assert cars_fit("1").drop1().terms == []


def by_hand(formula, data, folds, **options):
    def error(held):
        fit = pt.fit_formula(formula, data[~held], **options)
        return np.mean((data.mpg[held] - fit.predict(data[held])) ** 2)

    return np.mean([error(folds == fold) for fold in np.unique(folds)])


TERMS = ["poly(weight, 3)", "ns(year, 3)", "origin", "origin:acceleration", "log(horsepower)"]
TERMS += ["origin:poly(displacement, 2)", "I(year > median(year))", "I(year^2)"]


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(TERMS), min_size=1, max_size=3, unique=True),
    st.sampled_from(["gaussian", "inverse_gaussian"]),
    st.integers(0, 99),
)
def test_validation_is_refitting_by_hand(terms, family, seed):
    formula = f"mpg ~ {' + '.join(terms)}"
    cv = pt.cross_validate_formulas([formula], CARS, 3, seed=seed, family=family)
    assert cv.mse[0] == pytest.approx(by_hand(formula, CARS, cv.folds, family=family), rel=1e-9)


def test_formulas_get_the_folds_and_errors_of_degrees():
    for folds in (7, len(CARS)):
        degrees = pt.cross_validate(CARS.weight, CARS.mpg, [1, 2, 3], folds, seed=4)
        texts = [f"mpg ~ poly(weight, {degree})" for degree in degrees.degrees]
        formulas = pt.cross_validate_formulas(texts, CARS, folds, seed=4)
        assert_allclose(formulas.fold_mse, degrees.fold_mse, atol=1e-9)
        assert_allclose(formulas.training_mse, degrees.training_mse)
        assert formulas.best_formula == texts[degrees.best_degree - 1]
        assert formulas.one_se_formula == texts[degrees.one_se_degree - 1]


def test_a_held_out_x_beyond_the_breaks_falls_in_the_nearest_bin():
    data = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [0, 0, 0, 0, 4, 4, 4, 4]}
    # Held out, only x = 5 is misjudged: the even x break at 5, and the odd ones at 4.
    cv = pt.cross_validate_formulas(["y ~ cut(x, 2)"], data, [1, 2] * 4)
    assert_allclose(cv.fold_mse[:, 0], [4, 0], atol=1e-12)


def test_a_category_with_one_row_is_fitted_and_not_scored():
    data = CARS.assign(origin=CARS.origin.mask(CARS.index == 9, "mars"))
    texts = ["mpg ~ weight", "mpg ~ weight + origin", "mpg ~ poly(weight, 2) * origin"]
    cv = pt.cross_validate_formulas(texts, data, len(data))
    assert cv.mse[1] == pytest.approx(cars_fit("weight + origin", CARS.drop(9)).leave_one_out_mse)
    assert cv.best_formula == texts[1] and cv.mse[2] == np.inf
    assert "where `origin` is 'mars' it has only 1" in cv.failures[texts[2]]
    assert "never scored: row 9 " in repr(cv)


@pytest.mark.parametrize(
    ("formulas", "folds", "message"),
    [
        ([], 5, "must list the formulas"),
        (["mpg ~ weight", "mpg ~ wieght"], 5, "Did you mean `weight`"),
        (["mpg ~ weight", "log(mpg) ~ weight"], 5, "different responses"),
        (["mpg ~ weight"], "batch", "names no column"),
        (["mpg ~ weight + origin"], "origin", "Each category lies in just one fold"),
        (["mpg ~ poly(cylinders, 4)"], "cylinders", "With fold 3 held out"),
    ],
)
def test_what_cannot_be_validated(formulas, folds, message):
    with pytest.raises(ValueError, match=message):
        pt.cross_validate_formulas(formulas, CARS, folds)
