"""The design against values that R computed."""

import json
from pathlib import Path

import numpy as np
import pytest

import polytutor as pt
from polytutor.algebra.design import design

ORACLE = json.loads(
    (Path(__file__).parents[2] / "reference" / "r_oracle.json").read_text(encoding="utf-8")
)
SPELLINGS = ORACLE["formulas"]
CAUSES = {
    "y ~ poly(x,3,raw=True)": "Write `TRUE`",
    "y ~ poly(x,3,TRUE)": "name the others",
    "y ~ (x-6)^2": "number 6 cannot be a term",
    "y ~ x + x2": "no column `x2`",
    "y ~ poly(x,12)": "13 distinct values of x",
}


@pytest.mark.parametrize("case", SPELLINGS["cases"], ids=lambda case: case["formula"])
def test_each_spelling_makes_the_columns_that_r_makes(case):
    if "error" in case:
        with pytest.raises(ValueError, match=CAUSES[case["formula"]]):
            pt.model_matrix(case["formula"], SPELLINGS["data"])
        return
    table = pt.model_matrix(case["formula"], SPELLINGS["data"])
    assert list(table.columns) == case["columns"]
    np.testing.assert_allclose(table, case["matrix"], rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize("name", [name for name in ORACLE["splines"] if name != "wage_cut4"])
def test_spline_bases_predict_as_in_r_also_beyond_the_data(name):
    case = ORACLE["splines"][name]
    settled = design(case["formula"], pt.datasets.load(case["data"]))
    assert list(settled.names) == case["names"]
    predicted = settled.at(case["predict"]["new"]).matrix @ case["coef"]
    np.testing.assert_allclose(predicted, case["predict"]["fit"], rtol=1e-9)


def test_cut_into_equal_intervals():
    case = ORACLE["splines"]["wage_cut4"]
    settled = design(case["formula"], pt.datasets.load("wage"))
    assert list(settled.levels["cut(age, 4)"]) == case["levels"]
    assert settled.matrix.sum(axis=0)[1:].tolist() == case["counts"][1:]
