"""Totals and averages are known by their arithmetic and shape, and ordinary rows are left alone."""

import warnings

import numpy as np
import pandas as pd
import pytest

import polytutor as pt
from polytutor.datasets.tables import TableWarning

pytestmark = pytest.mark.filterwarnings("error")

YIELDS = [4.1, 5.3, 6.2, 3.9, 4.8, 6.6, 4.4, 5.1, 5.9]  # sum 46.3, mean 5.144, median 5.1
DOSES = [10, 20, 30] * 3
FIELDS = ["north"] * 3 + ["south"] * 3 + ["west"] * 3
ROWS = [",".join(map(str, row)) for row in zip(FIELDS, DOSES, YIELDS, strict=True)]
TABLE = {"field": FIELDS, "dose": DOSES, "yield": YIELDS}


@pytest.fixture
def read(tmp_path):
    def read(lines, header="field,dose,yield", **options):
        (tmp_path / "t.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
        return pt.read_table(tmp_path / "t.csv", **options).to_dict("list")

    return read


def by_field(north, south, west):
    return [*ROWS[:3], north, *ROWS[3:6], south, *ROWS[6:], west]


@pytest.mark.parametrize(
    "lines",
    [
        [*ROWS, ",180,46.3"],
        [*ROWS, ",,46.3"],
        [*ROWS, ",,5.14"],
        [*ROWS, "All,180,46.3"],
        [*ROWS, "Gesamt,,46.3"],
        [*ROWS, "合計,180,46"],
        [*ROWS, "Total 2024,20,46.3"],
        [*ROWS, ",Mittel,5.1"],
        [*ROWS, "Total,,47"],  # typed before a row was corrected
        [*ROWS, "Gesamt,150,40.4"],  # typed before the last row was added
        [*ROWS, "Razem,200,50"],
        [*ROWS, "Mittel,,5"],
        [*ROWS, "", "Mittel,20,5.3"],
        [*ROWS, "Total,999,1"],
        [*ROWS, ",Moyenne,7"],
        [*ROWS, "Summe,150,40.4", "Mittel,18.8,5.05"],
        [*ROWS, "", "Total,180,46.3", "Average,20,5.14", "Median,20,5.1"],
        [*ROWS, "Min,10,3.9", "Max,30,6.6", "Mean,20,5.14", "SD,8.66,0.94", "n,9,9"],
        ["All fields,180,46.3", *ROWS],
        by_field("north total,60,15.6", "south total,60,15.3", "west total,60,15.4"),
        by_field("north,,15.6", "south,,15.3", "west,,15.4"),
        by_field("Mean,20,5.2", "Mean,20,5.1", "Mean,20,5.13"),
        [*by_field("Sub,60,15.6", "Sub,60,15.3", "Sub,60,15.4"), "Grand,180,46.3"],
        [",60,15.6", *ROWS[:3], ",60,15.3", *ROWS[3:6], ",60,15.4", *ROWS[6:]],
    ],
    ids=lambda lines: " ".join(line for line in lines if line not in ROWS),
)
def test_summaries_are_left_out_and_named(read, lines):
    with pytest.warns(TableWarning, match="left out as totals or averages"):
        assert read(lines) == TABLE


def test_an_unlabelled_total_among_numbers_alone(read):
    with pytest.warns(TableWarning, match="line 11"):
        table = read([row.partition(",")[2] for row in [*ROWS, ",180,46.3"]], "dose,yield")
    assert table == {"dose": DOSES, "yield": YIELDS}


def test_subtotals_among_labels_that_all_differ(read):
    lines = ["Jan,120", "Feb,95", "Mar,143", "Q1,358", "Apr,88", "May,131", "Jun,102", "Q2,321"]
    with pytest.warns(TableWarning):
        table = read([*lines, "Half,679"], "month,sales")
    assert table["month"] == ["Jan", "Feb", "Mar", "Apr", "May", "Jun"]


def test_a_mean_under_one_column_is_known_by_its_extra_decimals(read):
    lines = [f"plot {n},{value}" for n, value in enumerate(YIELDS)]
    with pytest.warns(TableWarning, match="left out"):
        assert read([*lines, "Moyenne,5.14"], "plot,yield")["yield"] == YIELDS


@pytest.mark.parametrize(
    "labels", [FIELDS, [f"plot {n}" for n in range(9)], [f"2026-03-0{n}" for n in range(1, 10)]]
)
def test_a_mean_under_one_column_is_known_by_its_label(read, labels):
    lines = [f"{label},{value + 0.01:.2f}" for label, value in zip(labels, YIELDS, strict=True)]
    with pytest.warns(TableWarning, match="left out"):
        assert read([*lines, "Moyenne,5.15"], "plot,yield")["plot"] == labels


def test_means_rounded_to_hundreds_are_left_out(read):
    north = ["north,10,4120", "north,25,5330", "north,40,6240", "north,45,7010"]  # mean 5675
    south = ["south,10,3930", "south,20,4870", "south,40,6650", "south,50,7720"]  # mean 5792.5
    with pytest.warns(TableWarning, match="left out"):
        table = read([*north, "Mittel Nord,30,5700", *south, "Mittel Süd,30,5800"])
    assert table["field"] == ["north"] * 4 + ["south"] * 4


@pytest.mark.parametrize(
    "lines",
    [
        ["d,5", "a,1", "a,2", "a,2"],
        ["d,1", "b,1", "d,1", "a,2", "b,3", "d,0"],
        ["a,1", "b,3", "c,4", "d,5", "e,5", "f,5", "g,7", "h,30"],
        ["a,2,4", "a,2,5", "a,2,8", "b,4,17", "b,27,17", "b,30,17"],
        ["a,1,21", "a,5,20", "a,3,13", "b,9,17", "b,9,18", "b,8,35"],
        ["b,0,1", "b,4,3", "a,2,1", "d,4,3", "e,-2,5", "a,2,1"],
        ["a,3,16", "a,10,11", "b,11,5", "b,24,", "c,33,9"],
        ["10,2.1", "20,3.9", "30,6.2", "40,8.1", "100,20.1"],
    ],
)
def test_a_coincidence_among_small_numbers_loses_no_row(read, lines):
    header = "x,y,z" if lines[0].count(",") == 2 else "x,y"
    with warnings.catch_warnings(action="ignore"):
        assert len(read(lines, header)["x"]) == len(lines)


def test_clean_tables_of_small_whole_numbers_keep_every_row(read):
    random = np.random.RandomState(1)
    for _ in range(600):
        rows = random.choice([4, 6, 9, 12])
        cells = np.column_stack([np.arange(rows) // 3, random.randint(1, 8, (rows, 2))])
        with warnings.catch_warnings(action="ignore"):
            assert len(read([f"g{g},{x},{y}" for g, x, y in cells])["dose"]) == rows, cells


def test_a_last_group_of_one_row_stays_even_if_it_is_large_in_every_column(read):
    random = np.random.RandomState(2)
    for _ in range(300):
        sizes = np.sort(random.lognormal(4, 1.2, random.choice([5, 8, 12])))
        fields = [*random.choice(["north", "south"], len(sizes) - 1), "east"]
        lines = [f"{f},{s:.1f},{3.3 * s + 2:.0f}" for f, s in zip(fields, sizes, strict=True)]
        with warnings.catch_warnings(action="ignore"):
            assert read(lines)["field"] == fields, lines


@pytest.mark.parametrize(
    "lines",
    [
        [*ROWS, "east,20,5.1"],
        [*ROWS, "mittel,21,5.3"],
        [*ROWS, "gesamt,120,30.9"],
        [*ROWS, ",13,4.0"],
        ["Ash,12,7.5", "Elm,15,3.1", "Oak,11,6.4", "Fir,16,4.2", "Gesamt,38,17"],
    ],
)
def test_a_last_row_that_may_be_an_outdated_summary_stays_with_a_warning(read, lines):
    with pytest.warns(TableWarning, match=f"may be totals.*line {len(lines) + 1}"):
        assert len(read(lines)["dose"]) == len(lines)


def test_subtotals_are_found_among_rows_with_missing_numbers(read):
    rows = [*ROWS[:1], "north,20,", *ROWS[2:]]
    lines = [*rows[:3], "north all,60,10.3", *rows[3:6], "south all,60,15.3"]
    with pytest.warns(TableWarning, match="left out"):
        assert read([*lines, *rows[6:], "west all,60,15.4"])["field"] == FIELDS


def test_a_total_under_a_long_table(read):
    with pytest.warns(TableWarning, match="line 902 .'Summe 18000 4630"):
        assert read([*ROWS * 100, "Summe,18000,4630"])["yield"] == YIELDS * 100


def test_a_closing_word_under_labels_that_repeat_is_a_note(read):
    with pytest.warns(TableWarning, match="line 11"):
        assert read([*ROWS, "Ende"]) == TABLE
    assert read([*ROWS, "east,,"])["field"] == [*FIELDS, "east"]


def test_a_row_in_doubt_stays_until_its_reader_decides(read):
    lines = ["a,1", "b,3", "c,2", "d,6"]
    with pytest.warns(TableWarning, match=r"may be totals.*line 5.*skip=\[5\]"):
        assert read(lines, "who,n")["n"] == [1, 3, 2, 6]
    assert read(lines, "who,n", skip=[5])["n"] == [1, 3, 2]
    assert read(lines, "who,n", keep=[5])["n"] == [1, 3, 2, 6]
    assert len(read([*ROWS, "All,180,46.3"], keep=11)["dose"]) == 10


@pytest.mark.parametrize(
    "lines",
    [
        ["a,1,2", "b,2,4", "c,3,6"],
        ["a,0,0", "b,10,100", "c,20,200", "d,30,300"],
        ["a,-1,3", "b,1,9", "c,-1,4", "d,1,8", "e,0,6"],
        [f"a,{2**k},{k}" for k in range(10)],
        [*ROWS, "Total Wine,20,5.5"],
        [*ROWS, ROWS[5]],
        [*ROWS, "east,30,4.0"],
        [f"standard,{dose},{dose * 0.21:.2f}" for dose in [1, 2, 5, 10, 20, 50]],
    ],
)
def test_data_that_resemble_a_summary_stay(read, lines):
    assert len(read(lines)["dose"]) == len(lines)


def random_table(random):
    rows = random.choice([6, 12, 30, 120])
    makers = [
        lambda: random.normal(50, 10, rows).round(1),
        lambda: random.lognormal(5, 1, rows).round(2),
        lambda: random.randint(1, 6, rows),
        lambda: random.poisson(20, rows),
        lambda: np.arange(rows) + 1,
        lambda: np.where(random.rand(rows) < 0.1, np.nan, random.rand(rows).round(3)),
    ]
    table = pd.DataFrame({f"x{k}": makers[k]() for k in random.choice(6, 2, replace=False)})
    table.insert(
        0, "who", [f"w{n}" for n in random.randint(random.choice([3, 10, 999]), size=rows)]
    )
    return table


def test_random_tables_keep_their_rows_and_lose_their_totals(tmp_path):
    random, path = np.random.RandomState(0), tmp_path / "t.csv"
    for _ in range(150):
        table = random_table(random)
        with_total = pd.concat([table, table.sum(numeric_only=True).round(3).to_frame().T])
        for saved in table, with_total:
            saved.to_csv(path, index=False)
            with warnings.catch_warnings(action="ignore"):
                assert len(pt.read_table(path)) == len(table), path.read_text()
