"""Slips are derived from the solution, and the wrong one is never blamed."""

import json
import re
from random import Random

import matplotlib.pyplot as plt
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from polytutor import lessons
from polytutor.checking import (
    Exercise,
    Expression,
    Formula,
    Function,
    Misconception,
    Number,
    Numbers,
    Plot,
    Range,
)
from polytutor.checking.diagnosis import rules, suspects
from polytutor.checking.diagnosis.derived import derivation_of
from polytutor.checking.mistake_names import in_words
from polytutor.checking.question import Question
from tests.checking.answering import SLIPS, captured_from, first_fault, questions, slips_in


@pytest.fixture(autouse=True)
def errors_in_a_diagnosis_are_raised(monkeypatch):
    monkeypatch.setattr(suspects, "diagnose", suspects.diagnose_or_raise)


def private_question():
    """An instructor's exercise with no misconceptions, frozen as for an assignment."""
    givens = {"b0": 7.3, "b1": 1.9, "b2": -0.31, "speed": 13, "sd": 2.3, "n": 17}
    exercise = Exercise("own", "Own", "", givens=givens, setup='t = sp.Symbol("t")')

    @exercise.part(Number)
    def mean(b0, b1, b2, speed):
        return b0 + b1 * speed + b2 * speed**2

    @exercise.part(Number, decimals=3)
    def error(sd, n):
        variance = sd**2 / (n - 1)
        return np.sqrt(variance)

    @exercise.part(Numbers)
    def cubes(speed):
        return (np.array([9, 11, 18]) - speed) ** 3

    @exercise.part(Range)
    def limits(b0, sd):
        return b0 - 2 * sd, b0 + 2 * sd

    @exercise.part(Expression, expanded=True)
    def square(t, n):
        return sp.expand((t - n) ** 2)

    @exercise.part(Function, probes=[-3, 0.5, 4, 7])
    def slope(b1, b2):
        def slope(x):
            return b1 + 2 * b2 * x

        return slope

    @exercise.part(Plot)
    def curve(b0, b2):
        xs = np.linspace(0, 5, 30)
        _, ax = plt.subplots()
        ax.plot(xs, b0 + b2 * xs**2)
        return ax

    return Question.from_data(json.loads(json.dumps(exercise.pose().to_data())))


@pytest.fixture(scope="module")
def private():
    return private_question()


@pytest.mark.parametrize("with_source", [True, False])
@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("mean = 7.3 + 1.9*13 + 0.31*13**2", "minus-dropped"),
        ("mean = b0 + b2*speed**2", "term-dropped"),
        ("mean = b0 + b1*speed + b2*speed**3", "wrong-exponent"),
        ("mean = b0 + b1*speed + b2*2*speed", "square-as-double"),
        ("mean = b0 + b1*speed + (b2*speed)**2", "coefficient-squared-too"),
        ("mean = b0 + b2*speed + b1*speed**2", "givens-swapped"),
        ("mean = b0 + b1*n + b2*n**2", "wrong-given"),
        ("mean = b0 + b1*14 + b2*14**2", "off-by-one"),
        ("mean = b0 + b1*speed - 0.031*speed**2", "power-of-ten"),
        ("mean = b1*speed + 0.31*speed**2", "intercept-dropped+minus-dropped"),
        ("error = sd**2 / (n - 1)", "root-left-out"),
        ("error = np.sqrt(sd**2 / n)", "term-dropped"),
        ("error = np.sqrt(round(sd**2 / (n - 1), 1))", "rounded-too-early"),
        ("cubes = 3 * (np.array([9, 11, 18]) - speed)", "cube-as-triple"),
        ("cubes = [-64, 8, 125]", "cube-loses-sign"),
        ("limits = (b0 - sd, b0 + sd)", "factor-lost"),
        ("square = t**2 + 34*t + 289", "sign-flipped"),
        ("square = t**2 + 34*t", "sign-flipped+term-dropped"),
        ("def slope(x):\n    return b1 + b2*x", "factor-lost"),
        ("slope = lambda v: b1 - b2*v", "factor-lost+minus-dropped"),
        (
            "xs = np.linspace(0, 5, 80); curve = plt.figure().gca(); curve.plot(xs, b0 + b2*xs)",
            "square-forgotten",
        ),
    ],
)
def test_an_exercise_with_no_misconceptions_has_its_slips_named(private, code, names, with_source):
    verdict = first_fault(private, code, with_source)
    assert (verdict.status, sorted(verdict.mistake.split("+"))) == ("wrong", names.split("+"))
    assert "That is what you get if you" in verdict.message


def test_a_slip_is_found_in_a_route_that_the_solution_does_not_take(private):
    verdict = first_fault(private, "mean = b0 + speed * (b1 + b2 * speed) + sd")
    assert verdict.mistake == "extra-term"
    assert "2.3" in verdict.message


@pytest.mark.parametrize(
    ("number", "code"),
    [
        ("2.1", "gain = 0.6 - 0.05*(3^2 - 2^2)"),
        ("1.2", "mean_cost = b0 + b1*x + b2*(x^2)"),
        ("1.3", "mean_costs = b0 + b1*x + b2*(x^2)"),
        ("2.2", "extra_dollars = 1000*(b1*3 + b2*((5^2) - (2^2)))"),
        ("3.6", "z = x - c\nvan_upkeep = 14 + 0.4*z + 0.01*(z^2) + 0.001*(z^3)"),
    ],
)
def test_a_bracketed_caret_is_named(number, code):
    assert first_fault(questions()[number], code).mistake == "caret-is-xor"
    assert "`^`" in first_fault(questions()[number], code, with_source=False).message


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("b1*x + 2*b2*x**2", "power-not-lowered"),
        ("b1 - 2*b2*x", "minus-dropped"),
        ("0.6 + 2*0.05*2", "minus-dropped"),
    ],
)
def test_the_students_code_tells_apart_two_slips_that_give_one_value(code, name):
    verdict = first_fault(questions()["2.4"], f"cost_slope = {code}")
    assert verdict.mistake == name
    assert "More than one" not in verdict.message


@pytest.mark.parametrize(
    ("number", "code", "offered"),
    [
        ("2.4", "cost_slope = 0.8", ["negative", "go down by one"]),
        ("2.4", "cost_slope = 0.6*2 + 2*-0.05*2**2", ["go down by one"]),
        ("6.5", "end_means = [3.6, 2.8]", ["$z = c - x$", "back to front"]),
        ("3.6", "van_upkeep = 14.8", ["rounded", "leave out"]),
    ],
)
def test_both_slips_are_offered_where_nothing_tells_them_apart(number, code, offered):
    message = first_fault(questions()[number], code).message
    assert [words for words in offered if words not in message] == []


def test_an_authors_misconception_keeps_its_name_beside_the_same_derived_slip():
    exercise = Exercise("triple", "Triple", "", givens={"c": 128})

    @exercise.part(Number, Misconception("added-instead", lambda c: c + 3, "Multiply."))
    def triple(c):
        return 3 * c

    verdict = first_fault(exercise.pose(), "triple = c + 3")
    assert (verdict.mistake, verdict.message) == ("added-instead", "Multiply.")


def test_dropped_terms_are_not_called_rounding_and_the_mark_stays():
    verdict = first_fault(questions()["3.6"], "van_upkeep = 14 + 0.4*2")
    assert (verdict.status, verdict.mistake) == ("wrong-form", "term-dropped")
    assert "rounded" not in verdict.message


@pytest.mark.parametrize(
    ("key", "answer", "name"),
    [
        (Number(14.848, "hundreds of dollars"), 1484.8, "units-not-converted"),
        (Number(0.31, "probability"), 31, "percent-or-proportion"),
        (Number(14.848), 1484.8, "power-of-ten"),
        (Formula("y ~ x + I(x^2)"), "y ~ x + I(x*2)", "square-as-double"),
        (Formula("y ~ x + I(x^2)"), "y ~ x + I(x^3)", "wrong-exponent"),
        (Formula("y ~ x + I(x^2)"), "y ~ x + x^2 - 1", "intercept-removed+formula-caret"),
        (Formula("y ~ I((x - 6)^2)"), "y ~ I(x - 6^2)", "bracket-lost"),
        (Formula("y ~ ns(x, knots = c(3, 5))"), "y ~ ns(x, knots = c(3))", "wrong-given"),
    ],
)
def test_a_key_names_the_slips_that_need_no_solution(key, answer, name):
    assert key.judge(answer).mistake == name


def test_nine_in_ten_of_a_readers_single_slips_are_named_and_half_of_the_double_ones():
    named = {1: [], 2: []}
    for case in slips_in(SLIPS):
        question = questions()[case["exercise"]]
        named[case["slips"]].append(bool(first_fault(question, case["code"]).mistake))
    assert np.mean(named[1]) >= 0.9
    assert np.mean(named[2]) >= 0.5


def test_no_diagnosis_changes_a_mark_or_quotes_the_answer():
    for case in slips_in(SLIPS):
        question = questions()[case["exercise"]]
        captured = captured_from(question, case["code"])
        plain, told = question.judge(captured), question.mark(captured, case["code"])
        assert told.score == plain.score
        for part in question.parts:
            verdict = told.verdicts[part.name]
            assert verdict.status == plain.verdicts[part.name].status
            if isinstance(part.key, Number) and verdict.message.startswith("That is what"):
                assert part.key.text not in re.findall(r"-?[0-9.]*[0-9]", verdict.message)


@pytest.mark.parametrize("figures", [1, 2, 3, 4])
def test_few_random_numbers_are_given_a_name_however_round_they_are(figures):
    rng, named = Random(0), []
    for question in {question.slug: question for question in questions().values()}.values():
        for part in (part for part in question.parts if isinstance(part.key, Number)):
            for _ in range(20):
                guess = float(f"{(part.key.value or 1) * rng.uniform(-1, 3):.{figures}g}")
                verdict = question.mark({part.name: guess}).verdicts[part.name]
                # These are told something true of the number itself, however it was come by.
                foreseen = guess == -part.key.value
                foreseen |= any(m.key.judge(guess).credit for m in part.mistakes)
                named += [bool(verdict.mistake)] * (verdict.status == "wrong" and not foreseen)
    assert np.mean(named) <= 0.02


@pytest.mark.parametrize(
    ("slug", "code", "name"),
    [
        ("slope-at-a-score", "cost_slope = 2*b2*x", "term-dropped"),
        ("inflated-variance", "square_vif = 400\nse_inflation = square_vif/2", "wrong-exponent"),
        ("one-unit-change", "gain = 1000*(b1 + 2*b2*x)", "slope-for-unit-change+factor-of-1000"),
    ],
)
def test_a_round_number_is_named_only_where_the_code_bears_the_slip_out(slug, code, name):
    assert first_fault(questions()[slug], code).mistake == name
    assert first_fault(questions()[slug], code, with_source=False).mistake is None


@pytest.mark.parametrize(
    ("slug", "code", "name"),
    [
        ("unit-change-formula", "step_formula = 'b1*x + b2*(2*x + 1)'", "extra-step"),
        (
            "expand-the-cube",
            "power_in_z = 'c^3 - c^2*z + c*z^2 - z^3'",
            "cube-without-threes+sign-flipped",
        ),
        (
            "centered-function",
            "upkeep_at = lambda a: np.polyval(g, a)",
            "term-dropped+polyfit-order",
        ),
        (
            "score-a-guess",
            "guess_residuals = [2, -1, 4, -3]\nguess_rss = np.mean(np.abs(guess_residuals))",
            "absolute-for-squared+mean-for-sum",
        ),
        ("centered-formula", "centered_cubic_formula = 'y ~ poly(z, 3)'", "orthogonal-for-raw"),
        ("specify-a-spline", "natural_formula = 'cost ~ ns(mileage, df = 4)'", "wrong-argument"),
        ("change-in-dollars", "extra_dollars = (b1 + 2*b2*start)*3", None),  # fits a pair by chance
    ],
)
def test_slips_are_read_from_typed_algebra_library_calls_and_formulas(slug, code, name):
    assert first_fault(questions()[slug], code).mistake == name


def test_slips_are_derived_from_a_solution_that_branches():
    exercise = Exercise("fee", "Fee", "", givens={"rate": 1.7, "free": 3})

    @exercise.part(Function, probes=[1, 4.5, 8, 11])
    def fee(rate, free):
        def fee(hours):
            if hours < free:
                return 0
            return rate * (hours - free) ** 2

        return fee

    code = "def fee(h):\n    return rate * (h - free) if h > free else 0"
    assert first_fault(exercise.pose(), code).mistake == "square-forgotten"


def test_a_class_shares_one_derivation_and_a_right_answer_needs_none(private):
    derivation_of.cache_clear()
    private.mark({"mean": -20.39})
    assert derivation_of.cache_info().misses == 0
    for guess in range(5):
        Question.from_data(private.to_data()).mark({"mean": guess})
    assert derivation_of.cache_info().misses == 1


@pytest.mark.parametrize(
    "source",
    [
        "mean = 9**9**9**9",
        "a = 1.5\n" + "a = a + a\n" * 300 + "mean = a",
        "def f(x):\n    return f(x) + f(x)\nmean = f(1)",
        "mean = " + "(" * 2000 + "1" + ")" * 2000,
        "mean = " + "-" * 4000 + "1",
        "mean = [1] * 10**12",
        "mean = round(1.5, 10**9) + b0[3]",
        "v = [1, 2, 3, 4, 5, 6, 7, 8]\n"
        + "".join(f"{' ' * depth}for i in v:\n" for depth in range(15))
        + " " * 15
        + "pass",
        "mean = open('written-by-a-diagnosis', 'w').write('x')",
        "mean = 1\0",
        "a = np.array([[0, 1], [1, 0]])\nmean = " + "a[" * 25 + "a" + "]" * 25,
    ],
    ids=range(11),
)
def test_a_students_code_is_read_within_limits_and_never_run(
    private, source, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert private.mark({"mean": 84.39}, source) == private.mark({"mean": 84.39})
    assert list(tmp_path.iterdir()) == []


ARITHMETIC = st.recursive(
    st.sampled_from(["b0", "b1", "b2", "speed", "2", "0", "0.31", "[1, 2]"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "/", "^"]), inner)
        | st.builds("{}({})".format, st.sampled_from(["-", "np.sqrt", "abs", "np.mean"]), inner)
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(ARITHMETIC)
def test_any_working_gets_the_marks_of_its_value(private, working):
    try:
        captured = captured_from(private, f"mean = {working}")
    except (TypeError, ArithmeticError):
        captured = {"mean": 1.0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(suspects, "diagnose", suspects.diagnose_or_raise)
        assert private.mark(captured, f"mean = {working}").score == private.judge(captured).score


def test_every_derived_slip_has_words_of_its_own_and_no_name_is_shown_as_a_slug():
    names = {rule.name for rule in rules.listed()}
    for slug in lessons.SLUGS:
        parts = (part for each in lessons.load(slug).exercises for part in each.pose().parts)
        names |= {mistake.name for part in parts for mistake in part.mistakes}
    assert [name for name in names if "-" in name and name in in_words(name).lower()] == []
    assert in_words("my_own-slip") == "My own slip"
