"""The claims of the capstone, its exercises, and its last part run on a student's own files."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import polytutor as pt
from polytutor import lessons
from polytutor.checking.question import PRELUDE, run_source
from tests.lessons.answering import outcome
from tests.lessons.r_results import R
from tests.lessons.shown import run_shown
from tests.regression.references import ORACLE, agree


@pytest.fixture(scope="module")
def shown():
    return run_shown("capstone")


def test_the_matrix_by_hand_agrees_with_statsmodels_and_r(shown):
    rows = ["", "origin[T.japan]", "origin[T.usa]"]
    names = [":".join(filter(None, [p, row])) for row in rows for p in ("", "z", "I(z ** 2)")]
    assert_allclose(shown["car_b"], shown["model"].params[["Intercept", *names[1:]]])
    residuals = shown["autos"]["mpg"] - shown["car_matrix"] @ shown["car_b"]
    agree(residuals @ residuals, ORACLE["lm"]["auto_mpg_interaction"]["rss"])


def test_the_two_best_models_are_within_a_standard_error_of_each_other(shown):
    squares = "horsepower + I(horsepower**2)"
    formulas = [f"mpg ~ {squares} + origin", "mpg ~ (z + I(z**2) + I(z**3)) * origin"]
    models = [smf.ols(formula, shown["autos"]).fit() for formula in formulas]
    parallel, separate = (model.get_influence().resid_press ** 2 for model in models)
    assert [len(model.params) for model in models] == [5, 12]
    assert (round(parallel.mean(), 2), round(separate.mean(), 2)) == (17.40, 17.24)
    assert np.mean(parallel - separate) < np.std(parallel - separate) / np.sqrt(392)
    assert round(models[1].predict(pd.DataFrame({"z": [10], "origin": "japan"}))[0]) == 304


def test_the_recommendation_holds_even_with_standard_errors_that_allow_for_the_funnel(shown):
    cars, fit = shown["autos"], shown["parallel"]
    thrifty = fit.fitted > np.median(fit.fitted)
    assert fit.residuals[thrifty].std() > 1.3 * fit.residuals[~thrifty].std()
    formula = "mpg ~ z + I(z**2) + C(origin, Treatment('usa'))"
    japan = "C(origin, Treatment('usa'))[T.japan]"
    model = smf.ols(formula, cars).fit(cov_type="HC3")
    assert model.conf_int().loc[japan].round().tolist() == [3, 5]
    adjusted = smf.ols(f"{formula} + weight + I((weight / 1000)**2) + year", cars).fit()
    assert_allclose(shown["lead"], adjusted.params[japan])
    japanese, american = (cars[cars["origin"] == name] for name in ("japan", "usa"))
    assert (american["horsepower"].min(), japanese["horsepower"].max()) == (52, 132)
    assert round(japanese["mpg"].mean() - american["mpg"].mean()) == 10
    assert japanese["weight"].mean() < american["weight"].mean()
    assert japanese["year"].mean() > american["year"].mean()


def on_own_file(path, names):
    """The variables left by the last part, once a student has made the two changes it asks for."""
    blocks = lessons.load("capstone").blocks
    cells = [b.text for b in blocks if b.kind == "code" and b.section == "Your own file"]
    example, own = 'pt.datasets.sample("wage", 600, 1)', f"pt.read_table({str(path)!r})"
    source = "\n".join([PRELUDE, *cells]).replace(example, own)
    try:
        return run_source(source.replace('"age", "wage", "jobclass"', repr(names)))
    finally:
        plt.close("all")


@pytest.mark.parametrize("group", ["origin", "Plant no.", None])
@pytest.mark.parametrize("file_name", ["my cars.csv", "my cars.xlsx"])
def test_a_students_file_with_awkward_names_and_a_gap_is_analyzed(tmp_path, file_name, group):
    cars = pt.datasets.sample("auto_mpg", 120, 1).rename(columns={"weight": "Weight (lb)"})
    cars["Plant no."] = cars["year"] % 3
    cars.loc[5, "mpg"] = np.nan
    path = tmp_path / file_name
    if path.suffix == ".csv":
        cars.to_csv(path, sep=";", decimal=",", index=False)
    else:
        cars.to_excel(path, index=False)
    found = on_own_file(path, ("Weight (lb)", "mpg", group))
    assert found["my_fit"].n == 119
    answer = found["mine"]
    assert len(answer.trends) == (3 if group else 1)
    assert "mpg = " in repr(answer)
    assert "× Weight (lb)" in repr(answer)


def test_the_joint_test_and_the_turn_agree_with_r(shown):
    agree(pt.compare(*shown["nested"]).f[1:], R["joint_f"])
    agree(shown["gain_each"] / shown["nested"][2].sigma ** 2, R["joint_f"][1])
    agree(shown["parallel"].curve("horsepower").turning_points(), R["turn"])


def test_a_useless_feed_convinces_by_rows_but_not_by_plants(shown):
    rows, plants = shown["by_rows"], shown["by_plants"]
    agree([plants, plants.standard_error], R["by_plants"])
    assert_allclose(rows, plants)
    assert 2 * rows.standard_error < rows < 2.23 * plants.standard_error


def test_the_trials_set_up_hides_its_true_curve_and_keeps_its_numbers():
    setup = lessons.load("capstone").exercises[4].pose().setup
    assert "**" not in setup
    # Week 1: 3 + 4 - 0.2 on the old feed and 1.3 times that on the new, plus numpy's seed 1.
    assert_allclose(run_source(setup)["trial"]["height"][:2], [6.8 + 1.62434536, 8.84 - 0.61175641])


GROWTH = "pt.fit_formula('height ~ {}', trial).plot()"
MEANS = (
    "pt.fit_formula('height ~ poly(week, 2) * feed', trial)"
    ".predict({'week': week, 'feed': ['old', 'new']})"
)
WHOLE_WEEKS = (
    "[plt.plot(g.week, pt.fit(g.week, g.height, 2).fitted) for _, g in trial.groupby('feed')]"
    " and plt.gca()"
)
BY_FEED = "[np.polyval(np.polyfit(g.week, g.height, 2), week) for _, g in trial.groupby('feed')]"


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("overlap_ends", "'63 to 132'", "correct"),
        ("overlap_ends", "(52, 230)", "pooled-range-for-overlap"),
        ("shared_range", "lambda a, b: [max(min(a), min(b)), min(max(a), max(b))]", "correct"),
        ("gasoline_curve", "'29 - 2z + 0.1z^2 + (-5 + 0.4z + 0.02z^2)'", "correct"),
        ("gasoline_gap", "-5 - 1.2 + 0.18", "correct"),
        ("gasoline_gap", "-5", "indicator-as-constant-gap"),
        ("gasoline_gap", "-5 + 0.4 * -3 + 0.02 * -3**2", "minus-before-power"),
        ("separate_formula", "'price ~ region * poly(age, 2, raw = TRUE)'", "correct"),
        ("separate_formula", "'price ~ poly(age, 2) * region'", "orthogonal-for-raw"),
        ("separate_formula", "'price ~ age + I(age^2) * region'", "bracket-lost"),
        ("coefficients_saved", "12 - 6", "correct"),
        ("feed_gain", f"np.subtract(*{BY_FEED})", "correct"),
        ("feed_gain_se", "np.hypot(*" + MEANS + ".standard_error)", "correct"),
        ("feed_gain_se", MEANS + ".standard_error.sum()", "standard-errors-added"),
        ("growth_plot", GROWTH.format("poly(week, 2) * feed"), "correct"),
        ("growth_plot", GROWTH.format("poly(week, 2)"), "group-term-dropped"),
        ("tested_count", "9 - 5", "correct"),
        ("joint_f", "(36 / 4) / (90 / 81)", "correct"),
        ("joint_f", "36 / (90 / 81)", "gain-not-shared"),
        ("growth_plot", WHOLE_WEEKS, "correct"),
        ("growth_plot", GROWTH.format("poly(week, 2) + feed"), "interactions-dropped"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("capstone", name, code) == expected
