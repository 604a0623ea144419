import math

import matplotlib.pyplot as plt
import numpy as np
import pytest
import sympy as sp

import polytutor as pt
from polytutor.plots.style import alt_text

COST = pt.Polynomial([2, 0.6, -0.05])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def drawn(ax, start_of_label):
    (line,) = [line for line in ax.lines if line.get_label().startswith(start_of_label)]
    return line.get_xydata()


def test_curves_take_any_kind_of_function():
    functions = {
        "polynomial": pt.Polynomial([0, 0, 1]),
        "one at a time": lambda x: math.pow(x, 2) if x > 0 else 0,
        "expression": sp.Symbol("t") ** 2,
        "constant": lambda x: 4,
        "fit": pt.fit([0, 1, 3], [0, 2, 6]),
    }
    ax = pt.plots.curves(functions, (0, 2), xlabel="score", ylabel="cost")
    assert [drawn(ax, label)[-1, 1] for label in functions] == pytest.approx([4] * 5)
    assert len({line.get_color() for line in ax.lines}) == 5
    assert len({line.get_linestyle() for line in ax.lines[:4]}) == 4
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("score", "cost")


def test_curves_shade_outside_the_data_and_draw_on_given_axes():
    _, ax = plt.subplots()
    points = ([1, 5], [2, 3])
    assert pt.plots.curves(COST, (0, 10), observed=[3, 5, 1], points=points, ax=ax) is ax
    assert [(patch.get_x(), patch.get_width()) for patch in ax.patches] == [(0, 1), (5, 5)]
    assert ax.collections[0].get_offsets().tolist() == [[1, 2], [5, 3]]
    assert "starts at 2, peaks at 3.8 and ends at 3" in alt_text(ax.figure)


def test_a_hundred_dots_are_plainer_to_see_than_thousands():
    few, many = (
        pt.plots.curves({}, (0, n), points=(range(n), range(n))).collections[0] for n in (100, 3000)
    )
    assert few.get_alpha() > 0.5 > many.get_alpha()
    assert few.get_sizes()[0] > 2 * many.get_sizes()[0]


def test_chord_and_tangent():
    ax = pt.plots.chord_and_tangent(COST, 2, (1, 5))
    assert drawn(ax, "chord from 2 to 3: change 0.35").tolist() == [[2, 3], [3, 3.35]]
    x, y = drawn(ax, "tangent at 2: slope 0.4").T
    assert y == pytest.approx(3 + 0.4 * (x - 2))


def test_centering_puts_z_above_x():
    ax = pt.plots.centering([10, 0.5, -0.02, 0.001], 10, (8, 14))
    ax.figure.canvas.draw()
    (above,) = ax.child_axes
    assert above.get_xlabel() == "z = x - 10"
    assert above.get_xlim() == pytest.approx(np.array(ax.get_xlim()) - 10)
    assert "14 + 0.4z + 0.01z² + 0.001z³" in alt_text(ax.figure)


def test_power_range_marks_a_minimum_inside():
    ax = pt.plots.power_range((8, 14), 2, center=10)
    assert drawn(ax, "ends").tolist() == [[8, 4], [14, 16]]
    assert drawn(ax, "lowest").tolist() == [[10, 0]]
    assert drawn(ax, "highest").tolist() == [[14, 16]]


def test_sweep_marks_each_vertex():
    ax = pt.plots.sweep([0, 0, -1], 1, [2, 4, 40], (0, 5))
    diamonds = [line.get_xydata().tolist() for line in ax.lines if line.get_marker() == "D"]
    assert diamonds[:3] == [[[1, 1]], [[2, 4]], []]
    assert "With β₁ = 40 the curve turns at x = 20." in alt_text(ax.figure)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pt.plots.curves(COST, (5, 1)), "reversed"),
        (lambda: pt.plots.curves(COST, (1, 1)), "no width"),
        (lambda: pt.plots.curves({"f": "x**2"}, (0, 1)), "needs a polynomial"),
        (lambda: pt.plots.curves(lambda x: None, (0, 1)), "return"),
        (lambda: pt.plots.curves(COST, (0, 1), points=([1, 2], [1])), "2 x values but 1"),
        (lambda: pt.plots.chord_and_tangent(COST, 2, (1, 5), step=0), "step is 0"),
        (lambda: pt.plots.curves(lambda x: [1, 2], (0, 1)), "one number for each x"),
        (lambda: pt.plots.describe([], "Two panels"), "one Axes"),
        (lambda: pt.plots.sweep(COST, 1, [], (0, 1)), "empty"),
        (lambda: pt.plots.centering(["b0", "b1"], 1, (0, 2)), "needs numbers"),
    ],
)
def test_bad_input_is_named_and_leaves_no_figure(call, message):
    with pytest.raises(ValueError, match=message):
        call()
    assert not plt.get_fignums()


def test_a_power_is_named_after_a_one_letter_axis():
    ax = pt.plots.power_range((-1, 3), 2, xlabel="z")
    assert ax.get_ylabel() == "z²"
    assert "lowest: 0, at z = 0" in [text.get_text() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    ("interval", "y", "words"),
    [
        (("2024-01-07", "2024-02-04"), [1, 2], "2024-01-07 is a date"),
        ((0, 1), ["25.31", "closed"], r"\[1\] must be a number, not 'closed'\.$"),
    ],
)
def test_dates_and_words_are_named_as_the_cause(interval, y, words):
    with pytest.raises(ValueError, match=words):
        pt.plots.curves({}, interval, points=([0, 1], y))
