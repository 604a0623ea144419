"""The claims of the shapes lesson, and its exercises answered as students answer them."""

from random import Random

import numpy as np
import pytest
import sympy as sp
from numpy.polynomial import Polynomial
from numpy.testing import assert_allclose

from polytutor import lessons
from tests.lessons.answering import outcome
from tests.lessons.shown import run_shown


@pytest.fixture(scope="module")
def shown():
    return run_shown("shapes")


def turns(coefficients):
    return Polynomial(coefficients).deriv().roots()


def test_numpy_finds_the_same_turns(shown):
    assert shown["attention"].turning_points() == (1, 5)
    assert_allclose(shown["numpy_turns"], [1, 5])


def test_the_class_fades_fastest_at_minute_30_and_extrapolates_absurdly(shown):
    x = np.linspace(0, 7, 701)
    assert x[np.gradient(shown["attention"](x)).argmin()] == pytest.approx(3)
    assert shown["attention"](10) == 320


def test_the_valley_moves_as_the_prose_says():
    assert_allclose([turns([80, b1, 1.5])[0] for b1 in (-15, -12, -9)], [5, 4, 3])
    assert_allclose([turns([80, -12, b2])[0] for b2 in (1.5, 3)], [4, 2])


def test_turns_move_apart_as_b3_shrinks_and_merge_at_1_8():
    pairs = np.array([turns([70, 15, -9, b3]) for b3 in (1.8 - 1e-9, 1.4, 1, 0.8, 0.1, 1e-4)])
    gaps = np.ptp(pairs, axis=1)
    assert gaps[0] < 1e-3
    assert (np.diff(gaps) > 0).all()
    assert pairs[-1, 0] == pytest.approx(15 / 18, abs=1e-3)
    assert np.iscomplexobj(turns([70, 15, -9, 1.8 + 1e-9]))


def test_the_formula_gives_the_turns_and_the_inflection_is_midway():
    b1, b2, b3 = sp.symbols("b1 b2 b3")
    roots = [(-b2 + sign * sp.sqrt(b2**2 - 3 * b1 * b3)) / (3 * b3) for sign in (-1, 1)]
    assert [sp.expand(b1 + 2 * b2 * x + 3 * b3 * x**2) for x in roots] == [0, 0]
    assert sp.expand(sum(roots) / 2) == -b2 / (3 * b3)


def test_every_drawn_tutorial_is_marked_by_what_its_cubic_really_does():
    exercise = next(e for e in lessons.load("shapes").exercises if e.slug == "check-the-tutorial")
    for seed in range(40):
        givens = exercise.draw(Random(seed))
        slope = Polynomial(givens["betas"]).deriv()
        false = exercise.work(givens)[1][0].right
        assert ("A" in false) == (slope(np.linspace(-10, 10, 2001)).min() > -1e-9)
        assert ("D" in false) == (slope.deriv().roots()[0] < 0)


def test_workings_keep_their_leading_minus_signs():
    intercept, vertex, *_ = (exercise.pose() for exercise in lessons.load("shapes").exercises)
    assert "$z = -3$" in intercept.parts[0].working
    assert "from 4.5 to 3.75" in vertex.parts[0].working


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("raw_intercept", "pt.Polynomial(g, center=c).uncentered().coefficients[0]", "correct"),
        ("raw_intercept", "58", "intercept-thought-fixed"),
        ("vertex_shift", "3.75 - 4.5", "correct"),
        ("vertex_shift", "0.75", "larger-b1-moves-right"),
        ("valley_plot", "pt.plots.curves(pt.Polynomial([90, -20, 2]), (0, 7))", "correct"),
        ("valley_plot", "plt.plot(x, 40 + (x - 5)**2)[0].axes", "bend-not-solved-for"),
        ("turning_minutes", "10 * np.sort(np.roots([3, -21, 30]))", "correct"),
        ("turning_minutes", "pt.Polynomial(betas).turning_points()", "units-not-converted"),
        ("turning_minutes", "10 * pt.Polynomial(betas).turning_points()", "list-times-two"),
        ("vertex_shift", "37.5 - 45", "units-not-converted"),
        ("inflection_formula", "-b2 / 3 * b3", "bracket-lost"),
        ("turn_count", "lambda b: 2 if b != 0 and b < 1 else 0", "quadratic-turn-missed"),
        ("turn_count", "lambda b: len(pt.Polynomial([60, b1, b2, b]).turning_points())", "correct"),
        ("turn_count", "lambda b: 2 if 36 > 36 * b else 0", "zero-top-coefficient-missed"),
        ("inflection_formula", "'-2 b2 / (6 b3)'", "correct"),
        ("steepest_slope", "30 - 21 * 3.5 + 3 * 3.5**2", "correct"),
        ("steepest_slope", "0", "inflection-as-turn"),
        ("lowest_terms", "62, -18", "correct"),
        ("lowest_terms", "[88.25, -35.25]", "intercept-as-first-value"),
        ("false_claims", "['A', 'C', 'E']", "correct"),
        ("false_claims", "['C', 'E']", "cubic-always-turns-twice"),
    ],
)
def test_a_students_answer_is_accepted_or_diagnosed(name, code, expected):
    assert outcome("shapes", name, code) == expected
