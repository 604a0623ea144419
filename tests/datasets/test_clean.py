"""A long file gives the same table, warnings and errors whichever parser reads its middle."""

import warnings

import numpy as np
import pandas as pd
import pytest

import polytutor as pt
from polytutor.datasets import clean

ROWS = 900
ODD_CELLS = [
    *(
        "",
        "NA",
        "n/a",
        "-",
        "lost",
        "inf",
        "Infinity",
        "1_000",
        "0x10",
        "1e5",
        "1e400",
        "+5",
        "1d5",
    ),
    *("1.234", '"1,234"', "1,5", "12%", "(5)", " 7 ", "TRUE", "9" * 19, "9" * 25, '"open', "\0"),
    *("north ", "su\u0308d", '"two\nlines"', "a\rb", "0.1" + "1" * 30, "9007199254740993", '""'),
]


def simulated():
    random = np.random.RandomState(0)
    x = random.normal(size=ROWS) * 10.0 ** random.randint(-30, 30, ROWS)
    return pd.DataFrame({"x": x, "n": range(ROWS), "g": random.choice(["north", "süd"], ROWS)})


def outcome(path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            table = pt.read_table(path)
        except ValueError as error:
            return str(error)
    return (
        table.to_csv(),
        list(map(str, table.dtypes)),
        table.attrs,
        [str(w.message) for w in caught],
    )


@pytest.mark.parametrize("marks", [",.", ";,", "\t."])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_clean_file_is_read_exactly_and_by_pandas(tmp_path, monkeypatch, marks, ending):
    data, path = simulated(), tmp_path / "long.csv"
    text = data.to_csv(index=False, sep=marks[0], decimal=marks[1], lineterminator=ending)
    path.write_bytes(f"Trial{ending}{ending}{text}".encode())
    found = []
    read_like = clean.read_like
    monkeypatch.setattr(clean, "read_like", lambda *a: found.append(read_like(*a)) or found[0])
    table = pt.read_table(path)
    assert table is found[0]
    assert table.to_dict("list") == data.to_dict("list")
    assert table.attrs["left_out"] == {1: "Trial"}


@pytest.mark.parametrize("marks", [",.", ";,", ";."])
def test_anything_odd_in_the_middle_is_read_carefully(tmp_path, monkeypatch, marks):
    lines = simulated()[:60].to_csv(index=False, sep=marks[0], decimal=marks[1]).splitlines()
    usual = ["1", "2", "north"]
    odd = [[*usual[:k], cell, *usual[k + 1 :]] for k in range(3) for cell in ODD_CELLS]
    odd += [["x", "n", "g"], ["", "", ""], ["1"], ["1", "2", "a", "b"], ["Total", "5", ""], [" "]]
    path = tmp_path / "long.csv"
    for cells in odd:
        path.write_bytes("\n".join([*lines[:30], marks[0].join(cells), *lines[30:]]).encode())
        careful = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(clean, "END_CHARACTERS", 200)
            assert outcome(path) == careful, cells
