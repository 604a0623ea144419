import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import polytutor as pt
from polytutor.plots.style import alt_text

STUDY, CARS = pt.datasets.load("study_hours"), pt.datasets.load("auto_mpg")
FIT = pt.fit(STUDY.hours, STUDY.score, 2)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_curve_its_bands_and_the_shading():
    ax = FIT.plot(interval=(0, 20), prediction=True, simultaneous=True, level=0.9)
    x, y = ax.lines[0].get_data()
    assert_allclose(y, np.polyval(np.polyfit(STUDY.hours, STUDY.score, 2), x))
    assert_allclose(ax.collections[0].get_offsets(), STUDY[["hours", "score"]])
    assert_allclose(ax.lines[-1].get_ydata(), FIT.prediction_interval(x, 0.9).upper)
    shaded = [patch.get_bbox().intervalx for patch in ax.patches]
    assert_allclose(shaded, [[0, STUDY.hours.min()], [STUDY.hours.max(), 20]])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("hours", "score")
    assert "90% confidence band" in legend(ax) and "shaded" in alt_text(ax.figure)


def test_a_curve_through_every_point_has_no_band():
    _, ax = plt.subplots()
    assert pt.fit([1, 2, 3], [1, 3, 2], 2).plot(ax) is ax
    assert legend(ax) == ["fitted mean"] and not ax.patches


@pytest.mark.parametrize(
    ("group", "data", "label"),
    [
        ("origin", CARS, "origin = europe"),
        ("factor(cylinders)", CARS, "cylinders = 3"),
        ("cylinders", CARS.astype({"cylinders": "category"}), "cylinders = 3"),
        ("old", CARS.assign(old=CARS.year < 75), "old = False"),
        ("old", CARS.assign(old=1 * (CARS.year < 75)), "old = 0"),
    ],
)
def test_each_group_has_a_curve_with_the_rest_held(group, data, label):
    ax = pt.fit_formula(f"mpg ~ {group} + poly(horsepower, 2) + weight", data).plot()
    assert (ax.get_xlabel(), legend(ax)[0]) == ("horsepower", label)
    assert ax.get_legend().get_title().get_text() == "at weight = 2800"


def test_counts_with_an_exposure_are_drawn_as_rates():
    doctors = pt.datasets.load("doctors")
    fit = pt.fit_formula("deaths ~ age + offset(log(person_years))", doctors, family="poisson")
    ax = fit.plot()
    assert_allclose(ax.collections[0].get_offsets()[:, 1], doctors.deaths / doctors.person_years)
    assert ax.lines[0].get_ydata()[0] == pytest.approx(np.exp(fit.coefficients @ [1, 40]))


def test_what_cannot_be_drawn_is_explained():
    with pytest.raises(ValueError, match="needs a numeric predictor"):
        pt.fit_formula("mpg ~ origin", CARS).plot()
    with pytest.raises(ValueError, match="no predictor 'fold'"):
        FIT.plot(by="fold")


def test_residuals():
    points = FIT.plot_residuals(against="hours").collections[0].get_offsets()
    assert_allclose(points, np.column_stack([STUDY.hours, STUDY.score - FIT.fitted]))
    assert FIT.plot_residuals().get_xlabel() == "fitted score"


def test_error_against_degree():
    ax = pt.cross_validate(STUDY.hours, STUDY.score, [3, 2, 1], STUDY.fold).plot()
    assert_allclose(ax.lines[0].get_ydata().astype(float), [9.802397, 8.748666, 9.601865])
    assert "least at degree 2" in alt_text(ax.figure)
    assert pt.cross_validate(STUDY.hours, STUDY.score, range(1, 16)).plot().get_yscale() == "log"


def test_criteria_against_degree():
    ax = pt.compare_degrees(STUDY.hours, STUDY.score).plot()
    assert legend(ax) == ["AIC", "BIC", "least"]
    assert "BIC at degree 2" in alt_text(ax.figure)
