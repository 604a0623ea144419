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
from tests.lessons.shown import run_shown
from tests.regression.references import ORACLE, agree


@pytest.fixture(scope="module")
def shown():
    return run_shown("capstone")


def test_the_matrix_by_hand_agrees_with_statsmodels_and_r(shown):
    rows = ["", "origin[T.japan]", "origin[T.usa]"]
    names = [":".join(filter(None, [p, row])) for row in rows for p in ("", "z", "I(z ** 2)")]
    assert_allclose(shown["car_b"], shown["model"].params[["Intercept", *names[1:]]])
    residuals = shown["cars"]["mpg"] - shown["car_matrix"] @ shown["car_b"]
    agree(residuals @ residuals, ORACLE["lm"]["auto_mpg_interaction"]["rss"])


def test_the_two_best_models_are_within_a_standard_error_of_each_other(shown):
    squares = "horsepower + I(horsepower**2)"
    formulas = [f"mpg ~ {squares} + origin", "mpg ~ (z + I(z**2) + I(z**3)) * origin"]
    models = [smf.ols(formula, shown["cars"]).fit() for formula in formulas]
    parallel, separate = (model.get_influence().resid_press ** 2 for model in models)
    assert [len(model.params) for model in models] == [5, 12]
    assert (round(parallel.mean(), 2), round(separate.mean(), 2)) == (17.40, 17.24)
    assert np.mean(parallel - separate) < np.std(parallel - separate) / np.sqrt(392)
    assert round(models[1].predict(pd.DataFrame({"z": [10], "origin": "japan"}))[0]) == 304


def test_the_recommendation_holds_even_with_standard_errors_that_allow_for_the_funnel(shown):
    cars, fit = shown["cars"], shown["parallel"]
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
    kept = cars.dropna()
    assert found["my_fit"].n == 119
    assert len(found["asked"]) == (3 if group else 1)
    line = smf.ols("mpg ~ Q('Weight (lb)')", kept).fit()
    error = np.mean(line.get_influence().resid_press ** 2)
    assert_allclose(found["my_errors"]["y ~ poly(x, 1)"], error)


def test_a_file_in_which_groups_do_not_matter_still_reaches_the_end(tmp_path):
    study = pt.datasets.load("study_hours").assign(room=["a", "b"] * 25)
    study.to_csv(tmp_path / "study.csv", index=False)
    found = on_own_file(tmp_path / "study.csv", ("hours", "score", "room"))
    assert found["my_formula"] == "y ~ poly(x, 2)"
    asked = found["asked"]
    assert len(asked) == len(found["my_limits"].estimate) == 2
    assert found["my_fit"].change(asked.iloc[0], asked.iloc[1]) == 0


def test_a_small_group_rules_out_only_the_formulas_that_it_cannot_support(tmp_path):
    study = pt.datasets.load("study_hours").assign(room=["annex"] * 3 + ["hall"] * 47)
    study.to_csv(tmp_path / "study.csv", index=False)
    found = on_own_file(tmp_path / "study.csv", ("hours", "score", "room"))
    unscored = found["my_errors"].index[found["my_errors"].isna()]
    assert list(unscored) == [f"y ~ poly(x, {d}) * factor(group)" for d in (2, 3)]
    assert study["hours"][:3].min() < found["my_x"] < study["hours"][:3].max()


@pytest.mark.parametrize(
    ("column", "advice"),
    [(pd.date_range("2024-01-01", periods=50), "to_datetime"), (["few", "many"] * 25, "'few'")],
)
def test_a_predictor_of_dates_or_words_is_explained(tmp_path, column, advice):
    pt.datasets.load("study_hours").assign(hours=column).to_excel(tmp_path / "a.xlsx", index=False)
    with pytest.raises(ValueError, match=advice):
        on_own_file(tmp_path / "a.xlsx", ("hours", "score", None))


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
        ("separate_formula", "'price ~ poly(age, 2) * region'", "wrong-form"),
        ("separate_formula", "'price ~ age + I(age^2) * region'", "bracket-lost"),
        ("coefficients_saved", "12 - 6", "correct"),
        ("feed_gain", f"np.subtract(*{BY_FEED})", "correct"),
        ("feed_gain_se", "np.hypot(*" + MEANS + ".standard_error)", "correct"),
        ("feed_gain_se", MEANS + ".standard_error.sum()", "standard-errors-added"),
        ("growth_plot", GROWTH.format("poly(week, 2) * feed"), "correct"),
        ("growth_plot", GROWTH.format("poly(week, 2)"), "group-term-dropped"),
        ("growth_plot", WHOLE_WEEKS, "correct"),
        ("growth_plot", GROWTH.format("poly(week, 2) + feed"), "interactions-dropped"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("capstone", name, code) == expected
