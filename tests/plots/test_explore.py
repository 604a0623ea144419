import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

import polytutor as pt


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


@pytest.mark.parametrize(
    "name", ["coefficients", "chord_and_tangent", "centering", "degree", "moved_point"]
)
def test_each_slider_redraws_and_leaves_no_trace(name):
    explorer = getattr(pt.explore, name)()
    first = explorer.picture.value
    for slider in explorer.sliders.values():
        start, pictures = slider.index, set()
        for index in (0, len(slider.options) - 1, start):
            slider.index = index
            pictures.add(explorer.png)
        assert len(pictures) > 1
        assert explorer.picture.value == first
    assert not plt.get_fignums()


def test_the_picture_is_what_a_full_redraw_would_give():
    explorer = pt.explore.centering()
    explorer.sliders["center"].value = 9.5
    whole = io.BytesIO()
    explorer.figure.savefig(whole, format="png")
    assert (pixels(explorer.png) != pixels(whole.getvalue())).mean() < 0.001


def test_coefficients_move_the_turning_points():
    explorer = pt.explore.coefficients([2, 0.6, -0.05], (0, 10), degree=2)
    assert list(explorer.sliders) == ["b0", "b1", "b2"]
    explorer.sliders["b1"].value = 0.3
    assert explorer.caption == "The curve 2 + 0.3x - 0.05x²\nturns at x = 3."
    assert explorer.figure.axes[0].lines[-1].get_xydata().tolist() == [[3, 2.45]]


def test_the_curve_stays_on_the_axes_at_either_end_of_every_slider():
    explorer = pt.explore.coefficients([70, 15, -9, 1], (0, 7))
    ax = explorer.figure.axes[0]
    for slider in explorer.sliders.values():
        for end in (0, len(slider.options) - 1):
            slider.index = end
            (bottom, top), heights = ax.get_ylim(), ax.lines[1].get_ydata()
            assert bottom < heights.min() < heights.max() < top


def test_the_chord_nears_the_tangent():
    explorer = pt.explore.chord_and_tangent()
    assert explorer.caption == "Chord from 2 to 3: change 0.35.\nTangent at 2: slope 0.4."
    explorer.sliders["step"].value = 0.1
    assert "0.395 per unit" in explorer.caption


def test_centering_shows_the_coefficients():
    explorer = pt.explore.centering(center=10)
    assert explorer.figure.axes[0].child_axes[0].get_xlim() == pytest.approx((-2.3, 4.3))
    assert explorer.caption.endswith("Centered at 10: 14 + 0.4z + 0.01z² + 0.001z³")


def test_degree_shows_the_cross_validated_error():
    explorer = pt.explore.degree(max_degree=5)
    explorer.sliders["degree"].value = 5
    assert "validation error 13.55." in explorer.caption
    assert "least at degree 2" in explorer.caption


def test_a_moved_point_refits_the_polynomial():
    x, y = np.arange(12.0), np.zeros(12)
    explorer = pt.explore.moved_point(x, y, degree=4)
    explorer.sliders["point"].value = 2
    explorer.sliders["move"].value = 0.5
    grid, curve = explorer.figure.axes[0].lines[-2].get_data()
    assert curve == pytest.approx(np.polyval(np.polyfit(x, 0.5 * (x == 2), 4), grid))
    assert not y.any()


def test_defaults_suit_small_data():
    x, y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 6]
    assert "Degree 1" in pt.explore.degree(x, y).caption
    assert "spline" in pt.explore.moved_point(x, y).caption


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pt.explore.coefficients([]), "empty"),
        (lambda: pt.explore.chord_and_tangent([0, 1], (3, 1)), "reversed"),
        (lambda: pt.explore.centering(center=99), "outside the interval"),
        (lambda: pt.explore.degree([1, 2, 3], [1, 2]), "same length"),
        (lambda: pt.explore.moved_point([1, 1, 1], [1, 2, 3]), "Every x is 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_chord_starts_at_a_whole_number():
    assert pt.explore.chord_and_tangent(interval=(1, 5)).sliders["start"].value == 2
