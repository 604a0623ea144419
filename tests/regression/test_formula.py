import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import polytutor as pt
from polytutor.algebra.design import design
from tests.regression.references import ORACLE

CARS = pt.datasets.load("auto_mpg")
GROUPS = pt.fit_formula("mpg ~ (horsepower + I(horsepower^2)) * origin", CARS)
SMALL = ORACLE["formulas"]["data"]
SPELLINGS = {case["formula"]: case for case in ORACLE["formulas"]["cases"] if "matrix" in case}


@pytest.mark.parametrize("case", SPELLINGS.values(), ids=SPELLINGS)
def test_a_formula_is_least_squares_on_rs_columns_or_is_aliased(case):
    if case["rank"] < len(case["columns"]):
        with pytest.raises(ValueError, match="is aliased"):
            pt.fit_formula(case["formula"], SMALL)
    else:
        expected = np.linalg.lstsq(case["matrix"], SMALL["y"])[0]
        assert_allclose(pt.fit_formula(case["formula"], SMALL).coefficients, expected, rtol=1e-8)


@pytest.mark.parametrize(
    "terms",
    [
        "g:x + I(x^2)",
        "0 + g:x + g:I(x^2)",
        "x * (g + h) + I(x^2)",
        "(x + I(x^2)) * g * h",
        "x * w * g + I(x^2):w",
        "I(x^2) + I(x^3) + I(x^5)",
        "x * male + female:w + I(x^2)",
        "0 + male + female + x + I(x^2)",
        "bs(x, df = 5) * h",
        "cut(x, c(-1, 2, 9)) * w",
    ],
)
def test_predictions_are_the_columns_times_the_coefficients(terms):
    random = np.random.RandomState(0)
    x, w, y = random.uniform(0, 4, (3, 90))
    g, h, male = (random.choice(values, 90) for values in (list("abc"), list("uv"), [0, 1]))
    data = {"x": x, "w": w, "y": y, "g": g, "h": h, "male": male, "female": 1 - male}
    fit = pt.fit_formula(f"y ~ {terms}", data)
    expected = np.linalg.lstsq(pt.model_matrix(f"y ~ {terms}", data), y)[0]
    assert_allclose(fit.coefficients, expected, rtol=1e-8)
    new = data | {"x": w, "g": g[::-1], "male": 0.3, "female": 0.2}
    assert_allclose(
        fit.predict(new), design(f"~ {terms}", data).at(new).matrix @ expected, rtol=1e-8
    )


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x + w + I(x - 2 * w)", {}, r"`I\(x - 2 \* w\)` is aliased"),
        ("y ~ x + one", {}, "only 1, so the column `one` is aliased"),
        (
            "y ~ poly(x, 3, raw = TRUE) * rare",
            {},
            "4 distinct values of `x`, but where `rare` is 'yes'",
        ),
        ("y ~ rare:g - 1", {}, "is 0 in every row"),
        ("y ~ poly(x, 4) * g", {}, "15 coefficients, but there are only 12 rows"),
        ("y ~ 0", {}, "no terms"),
        ("~ x", {}, "no response"),
        ("rare ~ x", {}, 'needs family="binomial"'),
        ("cbind(y, w - 2) ~ x", {"family": "binomial"}, "negative count in rows 2, 6"),
        ("y ~ x", {"weights": "size"}, "names no column"),
        ("y ~ x", {"weights": [1, 2]}, "data has 12 rows and weights has 2"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_explained(formula, options, message):
    data = SMALL | {"one": [5] * 12, "rare": ["no"] * 10 + ["yes"] * 2}
    with pytest.raises(ValueError, match=message):
        pt.fit_formula(formula, data, **options)


def test_new_data_in_each_shape():
    expected = GROUPS.fitted[0]
    assert GROUPS.predict(CARS)[0] == pytest.approx(expected)
    assert GROUPS.predict(CARS.iloc[0]) == pytest.approx(expected)
    assert GROUPS.predict({"horsepower": 130, "origin": "usa"}) == pytest.approx(expected)
    line = pt.fit_formula("mpg ~ weight", CARS)
    assert_allclose(line.predict(CARS[["weight"]].to_numpy()), line.fitted)
    again = pickle.loads(pickle.dumps(GROUPS))
    marked = again.predict({"horsepower": [51, 52, 231], "origin": "usa"})
    assert marked.extrapolated.tolist() == [True, False, True]
    with pytest.raises(ValueError, match="with the columns"):
        GROUPS.predict([130])


def test_slopes_are_those_of_calculus():
    contrast = np.array([0, 1, 200, 0, 0, 1, 0, 200, 0])
    slope = GROUPS.slope({"horsepower": 100, "origin": "japan"})
    assert slope == pytest.approx(contrast @ GROUPS.coefficients, rel=1e-9)
    variance = contrast @ GROUPS.covariance @ contrast
    assert slope.standard_error**2 == pytest.approx(variance, rel=1e-8)
    logs = pt.fit_formula("mpg ~ log(horsepower) + weight", CARS)
    at = {"horsepower": [0.001, 100], "weight": 3000}
    assert_allclose(logs.slope(at, "horsepower"), logs.coefficients[1] / [0.001, 100], rtol=1e-9)
    with pytest.raises(ValueError, match="Name the variable"):
        logs.slope(at)


@pytest.mark.parametrize("term", ["cut(x, c(0, 6, 20))", "bs(x, knots = 6, degree = 1)"])
def test_a_jump_or_a_corner_has_no_slope(term):
    fit = pt.fit_formula(f"y ~ {term}", SMALL)
    assert fit.slope(5) == pytest.approx(fit.change(4, 5), abs=1e-9)
    with pytest.raises(ValueError, match=r"jump or a corner.* row 1"):
        fit.slope([5, 6])


@pytest.mark.parametrize(
    "terms", ["poly(x, 3)", "x + I(x^2) + I(x^3)", "poly(x - 6, 3, raw = TRUE)", "bs(x)"]
)
def test_any_spelling_of_a_cubic_has_its_polynomial(terms):
    fit = pt.fit_formula(f"y ~ {terms}", SMALL)
    expected = np.polyfit(SMALL["x"], SMALL["y"], 3)[::-1]
    assert_allclose(np.array(fit.polynomial.coefficients, dtype=float), expected)
    assert fit.centered_at(6).coefficients[0] == pytest.approx(fit.predict(6))
    assert fit.orthogonal().coefficients[0] == pytest.approx(np.mean(SMALL["y"]))


@pytest.mark.parametrize("terms", ["log(x)", "I(x^2)", "x + w", "x * g", "ns(x, 3)", "0 + x", "1"])
def test_other_models_have_no_polynomial(terms):
    with pytest.raises(ValueError, match="not one polynomial"):
        _ = pt.fit_formula(f"y ~ {terms}", SMALL).polynomial


def test_a_text_response_is_coded_as_r_codes_it():
    data = CARS.assign(thrifty=np.where(CARS.mpg > 25, "yes", "no"))
    fit = pt.fit_formula("thrifty ~ horsepower + I(horsepower^2)", data, family="binomial")
    assert_allclose(fit.coefficients, ORACLE["glm"]["auto_mpg_logit_raw_2"]["coef"])
