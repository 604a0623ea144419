"""The claims of the degree lesson, and its exercises answered as students answer them."""

import numpy as np
import pytest
from scipy import stats

import polytutor as pt
from polytutor import lessons
from polytutor.checking.question import PRELUDE, run_source
from tests.lessons.answering import outcome
from tests.lessons.shown import run_shown
from tests.regression.references import ORACLE, agree

CV, ANOVA = ORACLE["cv"]["study_hours"], ORACLE["anova"]["study_hours"]
LOOP = """lambda x, y, fold, degree: np.mean([
    {score}(y[fold == k] - np.polyval(np.polyfit(x[{seen}], y[{seen}], degree), x[fold == k]))
    for k in range(1, max(fold) + 1)
])"""
MSE, RSS = "(lambda e: np.mean(e**2))", "(lambda e: np.sum(e**2))"


@pytest.fixture(scope="module")
def shown():
    return run_shown("degree")


def test_the_students_loop_the_helper_and_scikit_learn_all_agree_with_r(shown):
    question = next(e for e in lessons.load("degree").exercises if e.slug == "write-k-fold").pose()
    loop = run_source(f"{PRELUDE}\n{question.setup}\n{question.solution}")["kfold_mse"]
    data = shown["hours"], shown["scores"], shown["fold_of"]
    agree([loop(*data, degree) for degree in range(1, 6)], CV["mean_of_fold_mse"])
    agree(shown["study_cv"].mse, CV["mean_of_fold_mse"])
    agree(shown["sklearn_mse"], CV["mean_of_fold_mse"][1])
    assert shown["hidden"].sum() == 5


def test_degree_8_wins_narrowly_and_the_one_se_rule_returns_to_2(shown):
    x, y, fold = shown["hours"] - 10, shown["scores"], shown["fold_of"]

    def error(held, degree):
        return np.mean((y[held] - np.polyval(np.polyfit(x[~held], y[~held], degree), x[held])) ** 2)

    errors = np.array([[error(fold == k, d) for k in range(1, 11)] for d in range(1, 9)])
    mse = errors.mean(axis=1)
    assert mse.argmin() + 1 == 8
    assert mse[1] < mse[7] + stats.sem(errors[7]) < mse[0]


def test_the_formulas_for_f_and_aic_agree_with_r_and_statsmodels(shown):
    before, after = shown["line_rss"], shown["bent_rss"]
    for f in (before - after) / (after / 47), shown["f_value"]:
        agree(f, ANOVA["pairwise_f"][2])
    aic = ORACLE["selection"]["study_hours"]["aic"]
    for change in 50 * np.log(after / before) + 2, shown["bent"].aic - shown["line"].aic:
        agree(change, aic[2] - aic[1])


def test_the_rules_of_thumb():
    assert round(stats.f.isf(0.05, 1, 47)) == 4
    assert round(47 * np.expm1(2 / 50)) == 2  # the F at which AIC does not change
    assert round(1 - 0.95**7, 2) == 0.3


def test_lines_are_biased_and_degree_9_is_only_variable(shown):
    line, bent, wild = (shown["misses"](degree) for degree in (1, 2, 9))
    assert (line[100] > 0).all()
    assert (line[[0, -1]] < 0).all()
    assert np.mean(wild.mean(axis=1) ** 2) < 0.1 * wild.var(axis=1).mean()
    assert wild.var(axis=1).mean() > 2 * bent.var(axis=1).mean()


def test_on_wages_the_searches_disagree_and_the_validation_errors_tie():
    selection, cv = ORACLE["selection"]["wage"], ORACLE["cv"]["wage"]["mean_of_fold_mse"]
    assert (selection["forward_f_05"], selection["backward_f_05"]) == (3, 9)
    assert [round(ORACLE["anova"]["wage"]["p"][d], 3) for d in (4, 9)] == [0.051, 0.036]
    assert cv[2] == pytest.approx(cv[8], rel=0.002)


def test_ties_limit_the_degree():
    with pytest.raises(ValueError, match="distinct"):
        pt.fit([6, 8, 8, 11], [60, 63, 67, 75], degree=3)


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("degree_limit", "6", "ties-counted-as-distinct"),
        ("leftover_rss", "2 * 2**2 + 2 * 3**2", "correct"),
        ("leftover_rss", "pt.fit(x, y, 4).rss", "correct"),
        ("leftover_rss", "np.polyfit(x, y, 4, full=True)[1]", "correct"),
        ("fit_variance", "pd.Series(predictions).var()", "other-divisor"),
        ("expected_error", "np.mean((predictions - 80) ** 2) + 16", "correct"),
        ("kfold_mse", LOOP.format(score=MSE, seen="fold != k"), "correct"),
        ("kfold_mse", LOOP.format(score=MSE, seen=":"), "cv-leakage"),
        ("kfold_mse", LOOP.format(score=RSS, seen="fold != k"), "sum-for-mean"),
        ("kfold_result", "round(pt.cross_validate(x, y, [3], fold).mse[0], 2)", "correct"),
        ("kfold_result", "pt.fit(x, y, 3).mse", "cv-leakage"),
        ("validation_plot", "pt.cross_validate(x, y, range(1, 5), 24).plot()", "correct"),
        (
            "validation_plot",
            "plt.scatter([1, 2, 3, 4], pt.cross_validate(x, y, range(1, 5), 24).mse).axes",
            "correct",
        ),
        (
            "validation_plot",
            "plt.plot(pt.cross_validate(x, y, range(1, 5), 24).mse)[0].axes",
            "position-for-degree",
        ),
        ("winning_degree", "9", "degree-by-training-error"),
        ("one_se_choice", "3", "correct"),
        ("one_se_choice", "4", "one-se-as-one-degree"),
        ("one_se_choice", "6", "one-se-wrong-side"),
        ("backward_degree", "5", "significant-power-dropped"),
        (
            "validation_plot",
            "pt.cross_validate(x, y, range(1, 5)).plot()",
            "ten-fold-for-leave-one-out",
        ),
        ("step_f", "round(25 / (165 / 20), 2)", "correct"),
        ("step_aic", "(24 * np.log(165 / 24) + 8) - (24 * np.log(190 / 24) + 6)", "correct"),
        ("forward_degree", "3", "failed-power-kept"),
        ("backward_degree", "6", "correct"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("degree", name, code) == expected
