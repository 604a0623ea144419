"""What a learner first tries on a spreadsheet of their own."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import polytutor as pt

FLATS = pd.DataFrame(
    {
        "Sold": ["01.03.2020", "01.03.2021", "01.03.2022", "01.03.2023"],
        "Area": [1, 2, np.nan, 4],
        "Area (m²)": [1, 2, 3, 4],
        "Price (€)": [1, 3, 2, 5],
    }
)
LINE = "`Price (€)` ~ `Area (m²)`"


@pytest.mark.parametrize("formula", ["Price (€) ~ Area (m²)", "`Price (€)` ~ Area (m²)"])
def test_a_heading_without_backticks_is_shown_with_them(formula):
    with pytest.raises(ValueError, match=re.escape(f'Write "{LINE}"')):
        pt.fit_formula(formula, FLATS)


def test_backticks_are_not_blamed_for_another_fault():
    with pytest.raises(ValueError, match="no column `w`"):
        pt.fit_formula("y ~ I(x^2) + w", {"y": [1, 2], "x": [1, 2], "x^2": [1, 4]})


def test_the_response_is_labelled_by_its_heading():
    assert pt.fit_formula(LINE, FLATS).response == "Price (€)"


def test_a_faulty_column_is_called_by_its_heading():
    with pytest.raises(ValueError, match=r"x \('Area'\) has an infinite value in row 2"):
        pt.fit(FLATS["Area"].fillna(np.inf), FLATS["Price (€)"])


def test_dates_as_text_are_neither_numbers_nor_categories():
    with pytest.raises(ValueError, match=r"holds dates.*to_datetime"):
        pt.fit(FLATS["Sold"], FLATS["Price (€)"])
    with pytest.raises(ValueError, match=r"holds dates.*to_datetime"):
        pt.fit_formula("`Price (€)` ~ Sold", FLATS)
    assert len(pt.fit_formula("`Price (€)` ~ factor(Sold)", FLATS).names) == 4


def test_a_row_of_the_table_is_one_point_and_not_a_list_of_x():
    table = pd.DataFrame({"score": [1, 3, 2, 5], "hours": [1, 2, 3, 4]})  # the line is 1.1 hours
    fit = pt.fit(table["hours"], table["score"])
    assert fit.predict(table.iloc[2]) == pytest.approx(3.3)
    assert fit.change(table.iloc[0], table.iloc[2]) == pytest.approx(2.2)
    assert_allclose(fit.predict(table["hours"]), [1.1, 2.2, 3.3, 4.4])


def test_a_fit_is_a_function_and_takes_a_list_of_rows():
    fit = pt.fit_formula(LINE, FLATS)
    assert fit(2) == pytest.approx(2.2)
    assert_allclose(fit([{"Area (m²)": 1}, {"Area (m²)": 3}]), [1.1, 3.3])


@pytest.mark.parametrize(
    "fit", [pt.fit(FLATS["Area (m²)"], FLATS["Price (€)"]), pt.fit_formula(LINE, FLATS)]
)
def test_an_interval_is_a_pair_and_a_table_that_says_where(fit):
    limits = fit.confidence_interval([2, 3, 10])
    assert_allclose(np.asarray(limits), [limits.lower, limits.upper])
    assert fit.confidence_interval(2)[1] == pytest.approx(limits.upper[0])
    table = limits.table()
    assert list(table) == ["Area (m²)", "estimate", "lower", "upper", "extrapolated"]
    assert_allclose(table["estimate"], 1.1 * table["Area (m²)"])
    assert table["extrapolated"].tolist() == [False, False, True]
    assert str(limits).splitlines()[-1].split()[:2] == ["10", "11"]
