"""The claims of the lesson on alternatives, and its exercises answered as students answer them."""

import pytest

import polytutor as pt
from tests.lessons.answering import outcome
from tests.lessons.r_results import R
from tests.lessons.shown import run_shown
from tests.regression.references import agree


@pytest.fixture(scope="module")
def shown():
    return run_shown("alternatives")


def test_the_variance_inflation_agrees_with_r(shown):
    raw = pt.fit_formula("x2 ~ x + x3", shown["raw_powers"]).r_squared
    agree([1 / (1 - raw), 1 / (1 - shown["explained"])], R["vif"])


def test_ridge_agrees_with_r_and_scikit_learn(shown):
    ridge, times, accel = shown["ridge"], shown["times"], shown["accel"]
    agree([shown["validate"](ridge, 10, penalty) for penalty in (1e-4, 0.01, 1, 100)], R["ridge"])
    columns = shown["standardized"](times, times, 10)
    agree(ridge(times, accel, 10, 0.01)(times), shown["sklearn_ridge"].predict(columns))
    agree(ridge(times, accel, 10, 0)(times), pt.fit(times, accel, 10).fitted, atol=1e-5)


def test_loess_agrees_with_r(shown):
    agree([shown["validate"](shown["loess"], span) for span in (0.07, 0.2, 0.75)], R["loess"])


def test_the_spline_wins_the_race_and_loess_ties(shown):
    race = shown["race"]
    agree(race.mse, R["race"])
    assert (round(R["ridge"][0]), round(R["loess"][1])) == (709, 543)
    assert race.mse.min() == race.mse[2] < R["loess"][1] < race.mse[2] + race.standard_errors[2] / 2


WEIGHTS = "np.clip(1 - (abs(x - 17) / 5) ** 3, 0, 1) ** 3"


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("square_vif", "400", "correct"),
        ("square_vif", "1 / (1 - 0.9975)", "correct"),
        ("se_inflation", "20", "correct"),
        ("se_inflation", "400", "variance-and-se-confused"),
        ("unshrunk_b", "[345 / 39, -240 / 39]", "correct"),  # by Cramer's rule
        ("shrunk_b", "[585 / 215, -60 / 215]", "correct"),
        ("shrunk_b", "np.linalg.solve(ZtZ + 4, Zty)", "penalty-on-every-entry"),
        ("neighbor_weights", "[0.488**3, 1, 0.936**3, 0]", "correct"),
        ("neighbor_weights", "[0.488, 1, 0.936, 0]", "outer-cube-left-out"),
        ("local_height", f"np.polyfit(x - 17, y, 1, w=np.sqrt({WEIGHTS}))[1]", "correct"),
        ("false_ridge_claims", "['B', 'C', 'E']", "correct"),
        ("first_tool", "'C'", "correct"),
        ("second_tool", "'D'", "smoother-for-a-model"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("alternatives", name, code) == expected
