import io
from statistics import NormalDist

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import polytutor as pt
from polytutor.plots.lettering import key_to_numbers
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


def test_an_offset_that_cannot_be_taken_out_of_the_dots_is_held_at_its_median():
    data = {"x": [1, 2, 3, 4, 5], "ill": [0, 1, 0, 1, 1], "days": [50, 20, 30, 90, 70]}
    fit = pt.fit_formula("ill ~ x", data, family="binomial", link="cloglog", offset="log(days)")
    ax = fit.plot()
    risk = 1 - np.exp(-50 * np.exp(fit.coefficients.sum()))
    assert ax.lines[0].get_ydata()[0] == pytest.approx(risk)
    assert ax.get_legend().get_title().get_text() == f"at offset = {np.log(50):g}"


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


def drawn(ax):
    ax.figure.savefig(io.BytesIO())
    return ax


def test_fifteen_groups_have_fifteen_curves_though_one_has_a_single_row():
    data = CARS.assign(lot=["lone", *(f"lot {row % 14}" for row in range(1, len(CARS)))])
    assert len(legend(drawn(pt.fit_formula("mpg ~ weight + lot", data).plot()))) == 15


@pytest.mark.filterwarnings("error")  # matplotlib warns of each character that it draws as a box
def test_any_heading_is_drawn_as_text():
    names = {"weight": "Price ($) per unit ($)", "mpg": "売上", "origin": "地域"}
    data = CARS.replace({"origin": {"japan": "日本"}}).rename(columns=names)
    formula = "売上 ~ `Price ($) per unit ($)` * 地域"
    fit = pt.fit_formula(formula, data)
    plots = [
        fit.plot(),
        fit.plot_partial_residuals(),
        pt.cross_validate_formulas([formula], data).plot(),
    ]
    for ax in [*plots, *(fit.plot_residuals(against=name) for name in names.values())]:
        drawn(ax)
    assert "売上" in plots[0].get_ylabel() + key_to_numbers(plots[0].figure)


def test_a_character_that_another_font_has_is_drawn_in_it():
    ax = drawn(pt.fit(STUDY.hours.rename("⌖ target"), STUDY.score).plot())  # in matplotlib's STIX
    assert ax.get_xlabel() == "⌖ target" and len(ax.xaxis.label.get_fontfamily()) == 2


def test_residuals_against_a_column_outside_the_model_skip_its_gaps():
    data = CARS.assign(
        weight=CARS.weight.mask(CARS.index == 0), year=CARS.year.mask(CARS.index == 1)
    )
    fit = pt.fit_formula("mpg ~ weight", data)
    for against in ("year", data.year):
        ax = fit.plot_residuals(against=against)
        assert_allclose(ax.collections[0].get_offsets(), np.c_[data.year, fit.residuals][2:])
        assert ax.texts[0].get_text() == "1 of 392 rows left out for missing values"
    ticks = fit.plot_residuals(against="origin").get_xticklabels()
    assert [tick.get_text() for tick in ticks] == ["europe", "japan", "usa"]
    with pytest.raises(ValueError, match="no column 'colour'"):
        fit.plot_residuals(against="colour")
    with pytest.raises(ValueError, match="different pandas indexes"):
        fit.plot_residuals(against=data.year.sort_values(ascending=False))


def test_partial_residuals_are_y_with_the_other_terms_moved_to_their_held_values():
    fit = pt.fit_formula("mpg ~ poly(weight, 2) + year", CARS)
    dots = fit.plot_partial_residuals("weight").collections[0].get_offsets()
    assert_allclose(dots, np.c_[CARS.weight, CARS.mpg - fit.coefficient("year") * (CARS.year - 76)])


def test_a_qq_plot():
    dots = FIT.plot_qq().collections[0].get_offsets()
    normal = [NormalDist().inv_cdf((rank + 0.5) / 50) for rank in range(50)]
    assert_allclose(dots, np.c_[normal, np.sort(FIT.standardized_residuals)])
