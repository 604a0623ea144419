"""Term algebra, contrasts, names and bases, against what more_r.R stored from R."""

import json
from pathlib import Path

import numpy as np
import pytest

from polytutor.algebra.design import design

R = json.loads(Path(__file__).with_name("more_r.json").read_text(encoding="utf-8"))


def weighted_sums(matrix):
    return np.sqrt(2 + np.arange(len(matrix))) @ matrix


@pytest.mark.parametrize("case", R["cases"], ids=lambda case: case["formula"])
def test_columns_match_r_on_the_data_and_on_new_data(case):
    if "error" in case:
        with pytest.raises(ValueError):
            design(case["formula"], R["data"])
        return
    settled = design(case["formula"], R["data"])
    assert list(settled.names) == case["columns"]
    assert weighted_sums(settled.matrix) == pytest.approx(case["sums"], rel=1e-9, abs=1e-11)
    at_new = weighted_sums(settled.at(R["new"]).matrix)
    assert at_new == pytest.approx(case["new_sums"], rel=1e-9, abs=1e-11)
