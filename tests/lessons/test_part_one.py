"""Part I, answered in the spellings and with the slips of a beginner."""

import re

import pytest

import polytutor as pt
from polytutor import lessons
from polytutor.checking import vetting
from polytutor.checking.templates import fill
from tests.lessons.answering import outcome


@pytest.mark.parametrize(
    ("lesson", "name", "code", "expected"),
    [
        ("features", "mean_cost", '"3.35 thousand dollars a year"', "correct"),
        ("features", "mean_cost", "3.7775", "coefficient-squared-too"),
        ("features", "mean_cost", "3.8", "square-term-left-out"),
        ("features", "coefficient_count", '"4 coefficients"', "correct"),
        ("features", "residual_df", '"6 degrees of freedom"', "correct"),
        ("features", "residual_df", "9", "df-of-a-mean"),
        ("effects", "gain", "0.45", "step-from-wrong-end"),
        ("effects", "extra_dollars", '"$750 per year"', "correct"),
        ("effects", "extra_dollars", "1200", "slope-for-unit-change"),
        ("effects", "step_formula", r'"\beta_1 + \beta_2(2x + 1)"', "correct"),
        ("effects", "cost_slope", '"0.4 thousand dollars per point"', "correct"),
        ("effects", "cost_slope", '"$400 per point"', "wrong-form"),
        ("effects", "vertex", "-b1 / 2 * b2", "bracket-lost"),
        ("effects", "peak_mean", '"3.8 thousand dollars"', "correct"),
        ("centering", "offset_squares", "x - c**2", "bracket-lost"),
        ("centering", "van_upkeep", '"14.848 hundred dollars"', "correct"),
        ("centering", "van_upkeep", '"$1,484.80"', "wrong-form"),
        ("ranges", "raw_square_range", '"min 64, max 196"', "correct"),
        ("ranges", "z_square_range", "(-36, 96)", "difference-of-squares"),
        ("formulas", "printed_range", '"[1] 1 25"', "correct"),
        ("formulas", "raw_quadratic", '"lm(d$y ~ d$x + I(d$x^2))"', "correct"),
        ("formulas", "raw_quadratic", '"d$y ~ d$x + d$x^2"', "formula-caret"),
    ],
)
def test_spellings_and_slips(lesson, name, code, expected):
    assert outcome(lesson, name, code) == expected


@pytest.mark.parametrize(
    ("lesson", "exercise", "answer", "words"),
    [
        ("features", "fitted-mean", None, "`print(...)`"),
        ("features", "fitted-mean", pt.Polynomial([2, 0.6]), "still holds a symbol"),
        ("features", "fitted-means", [1, 2, 3, 4, 5] * 3, "repeats it"),
        ("features", "fitted-means", 3.25, "one number"),
        ("features", "mean-function", lambda x: (0.8 * x)(x), "needs a `*`"),
        ("features", "mean-function", lambda x: [][x], "Python said `IndexError"),
        ("features", "linear-in-coefficients", "A", "left one out"),
        ("features", "linear-in-coefficients", "ACD", "does not belong"),
        (
            "centering",
            "center-the-cubic",
            "14 + 0.4x + 0.01x² + 0.001x³",
            "use `x` in place of `z`",
        ),
        ("centering", "centered-function", lambda age: 14.848, "for every input"),
        ("formulas", "quadratic-formula", "y ~ x + l(x^2)", "Did you mean `I()`"),
    ],
)
def test_the_message_says_what_to_do(lesson, exercise, answer, words, capsys):
    pt.workbook(lesson).check(exercise, answer)
    assert words in capsys.readouterr().out


def test_maths_is_kept_on_one_line_but_code_is_not():
    assert fill("$a\n- b$ and\n$c$", {}) == "$a - b$ and\n$c$"
    code = "```r\nd$x\nd$y\n```"
    assert fill(code, {}) == code


def test_no_working_shows_float_residue_or_two_signs():
    exercise = next(e for e in lessons.load("review").exercises if e.slug == "review-change")
    workings = [p.working for seed in range(25) for p in vetting.draw(exercise, str(seed)).parts]
    assert [text for text in workings if re.search(r"\d{9}|[-+] -", text)] == []
    assert fill("<<0.1 + 0.2 - 0.3>>", {}) == "0"
