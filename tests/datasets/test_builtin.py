import subprocess
import sys

import pandas as pd
import pytest

import polytutor as pt

ROWS = {
    "auto_mpg": 392,
    "doctors": 10,
    "motor": 94,
    "study_hours": 50,
    "us_mortality_2010": 200,
    "us_population": 24,
    "wage": 3000,
}


@pytest.mark.parametrize("name", pt.datasets.NAMES)
def test_each_data_set_is_what_pandas_reads_from_its_file(name):
    data = pt.datasets.load(name)
    assert len(data) == ROWS[name]
    pd.testing.assert_frame_equal(data, pd.read_csv(pt.datasets.FOLDER / f"{name}.csv"), rtol=1e-12)


def test_each_load_is_a_fresh_copy():
    first = pt.datasets.load("doctors")
    first.loc[0, "deaths"] = 99
    assert pt.datasets.load("doctors").loc[0, "deaths"] == 2


@pytest.mark.parametrize("name", ["wages", "../wage", "", None])
def test_a_wrong_name_lists_the_right_ones(name):
    with pytest.raises(ValueError, match="Choose one of auto_mpg, doctors"):
        pt.datasets.load(name)


def test_a_sample_is_the_rows_with_the_lowest_hashes():
    # for row in $(seq 0 23); do echo $(printf us_population:7:$row | sha256sum) $row; done | sort
    assert pt.datasets.sample("us_population", 4, 7)["year"].tolist() == [1940, 1990, 2000, 2010]


def test_samples_differ_by_number_and_repeat_no_row():
    first, second = (pt.datasets.sample("study_hours", 30, number) for number in (1, 2))
    assert first["hours"].nunique() == 30
    assert not first.equals(second)


@pytest.mark.parametrize(("rows", "number"), [(0, 1), (11, 1), (2.5, 1), (3, "one")])
def test_an_impossible_sample_is_refused(rows, number):
    with pytest.raises(ValueError, match="whole number"):
        pt.datasets.sample("doctors", rows, number)


def test_reading_a_sheet_needs_no_pandas():
    code = "import sys, polytutor.datasets.sheets; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
