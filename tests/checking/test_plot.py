import json

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

from polytutor.checking import Key, Mistake, Plot

X = np.array([3.0, 1, 2, 2, 5, 4])
Y = np.array([3.3, 2.5, 3.1, 2.9, 3.8, 3.5])


def cost(x):
    return 2 + 0.6 * x - 0.05 * x**2


def curve(function=cost, low=1, high=5, points=100, ax=None):
    ax = ax or Figure().subplots()
    grid = np.linspace(low, high, points)
    ax.plot(grid, function(grid))
    return ax


def scatter(x=X, y=Y):
    ax = Figure().subplots()
    ax.scatter(x, y)
    return ax


CURVE = Plot(curve())
BOTH = Plot(curve(ax=scatter()))


@pytest.mark.parametrize(
    "grid", [{"points": 5}, {"points": 37}, {"points": 10**5}, {"low": 0, "high": 6}, {"high": 4.9}]
)
def test_the_same_curve_on_another_grid_is_right(grid):
    assert CURVE.judge(curve(**grid)).status == "correct"


def test_a_key_on_a_coarse_grid_accepts_a_fine_one():
    assert Plot(curve(points=5)).judge(curve()).status == "correct"
    assert Plot(curve(points=5)).judge(curve(points=8)).status == "correct"


@pytest.mark.parametrize(
    "drawn",
    [
        {"function": lambda x: cost(x) + 0.02},
        {"function": lambda x: 2 + 0.55 * x},
        {"function": lambda x: cost(x) + 0.05, "points": 5},
        {"points": 2},
        {"low": 10, "high": 20},
    ],
)
def test_another_curve_is_wrong(drawn):
    assert CURVE.judge(curve(**drawn)).status == "wrong"


def test_the_right_curve_over_another_range_or_not_drawn_is_wrong_form():
    assert CURVE.judge(curve(high=20)).status == "wrong-form"
    assert CURVE.judge([(np.sort(X), cost(np.sort(X)))]).status == "wrong-form"


def test_any_handle_on_the_figure_will_do():
    assert CURVE.judge(plt).status == "unreadable"
    lines = plt.plot(np.arange(1, 6), cost(np.arange(1, 6)))
    handles = [lines, lines[0], plt, plt.gca(), plt.gcf(), (plt.gcf(), plt.gca())]
    statuses = [CURVE.judge(handle).status for handle in handles]
    plt.close()
    assert statuses == ["correct"] * 6


def test_points_in_any_order_style_or_grouping_are_right():
    key = Plot(scatter())
    marked, grouped, bars = (Figure().subplots() for _ in range(3))
    marked.plot(X[::-1], Y[::-1], "o")
    for x, y in zip(X, Y, strict=True):
        grouped.scatter([x], [y])
    bars.bar(X, Y)
    assert [key.judge(ax).status for ax in (marked, grouped, bars)] == ["correct"] * 3
    assert key.judge(scatter(y=Y[::-1])).status == "wrong"


def test_decoration_is_harmless():
    ax = curve(ax=scatter())
    ax.axhline(3)
    ax.axvline(2)
    ax.fill_between([1, 5], 2, 4)
    for x, y in zip(X, Y, strict=True):
        ax.plot([x, x], [y, cost(x)])
    assert [key.judge(ax).status for key in (CURVE, BOTH)] == ["correct"] * 2


def test_drawing_every_guess_does_not_win():
    ax = curve()
    for shift in range(1, 25):
        curve(lambda x, shift=shift: cost(x) + shift, ax=ax)
    verdict = CURVE.judge(ax)
    assert verdict.status == "wrong" and "Too much" in verdict.message


def test_a_curve_may_be_dotted_but_dotted_guesses_do_not_win():
    grid = np.linspace(1, 5, 40)
    assert CURVE.judge(scatter(X, cost(X))).status == "wrong-form"
    ax = scatter(grid, cost(grid))
    assert CURVE.judge(ax).status == "correct"
    for shift in range(1, 25):
        ax.scatter(grid, cost(grid) + shift)
    assert CURVE.judge(ax).status == "wrong"


def test_a_step_function_is_the_same_on_any_grid():
    def steps(cuts):
        return lambda x: np.array([2, 5, 3])[np.searchsorted(cuts, x)]

    key, stepped = Plot(curve(steps([2.1, 3.7]), points=200)), Figure().subplots()
    stepped.step([1, 2.1, 3.7, 5], [2, 5, 3, 3], where="post")
    answers = [curve(steps([2.1, 3.7]), points=77), stepped, curve(steps([2.4, 3.7]))]
    assert [key.judge(ax).status for ax in answers] == ["correct", "correct", "wrong"]


def test_a_missing_series_is_said_to_be_missing():
    assert "curve is missing" in BOTH.judge(scatter()).message


def test_slips_and_misconceptions_are_named():
    assert Plot(scatter()).judge(scatter(Y, X)).mistake == "axes-swapped"
    assert CURVE.judge(curve(lambda x: 1000 * cost(x))).mistake == "factor-of-1000"
    mistakes = [Mistake("square-forgotten", "", Plot([([1, 5], [2.55, 4.75])]))]
    verdict = CURVE.judge(curve(lambda x: 2 + 0.55 * x), mistakes)
    assert verdict.mistake == "square-forgotten"
    assert verdict.picture.yours[-1] == pytest.approx(4.75)
    assert verdict.picture.right[-1] == pytest.approx(3.75)


@pytest.mark.parametrize("answer", [Figure().subplots(), 3, "ax", [1, 2, 3]])
def test_what_is_no_plot_is_unreadable(answer):
    assert CURVE.judge(answer).status == "unreadable"


def test_key_and_capture_survive_json():
    key = Key.from_data(json.loads(json.dumps(BOTH.to_data())))
    captured = json.loads(json.dumps(key.form.capture(curve(ax=scatter()))))
    assert key == BOTH
    assert key.judge_captured(captured).status == "correct"
