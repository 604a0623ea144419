"""Files as people save them give the clean table, or a message that names the cause."""

import contextlib
import datetime
import warnings
import zipfile
from random import Random

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polytutor as pt
from polytutor.datasets import limits, sheets
from polytutor.datasets.sheets import read_sheet
from polytutor.datasets.tables import TableWarning
from polytutor.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "dose,yield,plot\n1.5,1200,north\n2.25,980,south\n-3,15400,süd\n"
TABLE = {"dose": [1.5, 2.25, -3], "yield": [1200, 980, 15400], "plot": ["north", "south", "süd"]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "my data.csv"

    def read(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return pt.read_table(path, **options).to_dict("list")

    return read


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "spaces alone": CLEAN.replace(",", " "),
    "aligned with spaces": "".join(
        "{:>6}{:>8}  {:<7}\n".format(*line.split(";")) for line in EUROPEAN.splitlines()
    ),
    "bars": CLEAN.replace(",", "|"),
    "bom": "\ufeff" + CLEAN,
    "excel's unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.strip(),
    "sep line": "\ufeffsep=;\r\n" + EUROPEAN,
    "title": "Field trial\n\n" + CLEAN,
    "padded title": "Field trial,,\n,,\n" + CLEAN,
    "title with commas": "Field trial, Kent, 2024\n" + EUROPEAN,
    "title as wide as the table": "Field trial, Kent, 2024\n" + CLEAN,
    "labels above": "Site:,Kent\nYear:,2024\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("15400", '"15,400"'),
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("15400", "15.400"),
    "thousands spaces": EUROPEAN.replace("1200", "1 200").replace("15400", "15\u202f400"),
    "swiss": CLEAN.replace("1200", "1'200"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("2.25", '"2,25"'),
    "currency": CLEAN.replace("1200", '"$1,200.00"').replace("980", "980 €"),
    "minus sign": CLEAN.replace("-3", "−3"),
    "accountant's minus": CLEAN.replace("-3", "(3.00)"),
    "trailing minus": CLEAN.replace("-3", "3-"),
    "accents as a Mac may store them": CLEAN.replace("ü", "u\u0308"),
    "percent": CLEAN.replace("1.5", "150%"),
    "exponent": EUROPEAN.replace("15400", "1,54E+04"),
    "full-width digits": CLEAN.replace("980", "９８０"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_table_however_it_was_saved(read, name):
    assert read(SAME[name]) == TABLE


@pytest.mark.parametrize(
    ("content", "reported"),
    [
        (CLEAN + "\nSource: farm records\n", "line 6 .'Source"),
        (CLEAN + "Measured in June,,\nby hand,,\n", "line 5 .*line 6"),
        (CLEAN + "Note: wet year, late harvest\n", "line 5"),
        (CLEAN + "Total,17580,\n", "line 5 .'Total 17580"),
        (CLEAN.replace("plot\n", "plot\n(g),kg/ha,\n"), "line 2"),
        (CLEAN.replace("south\n", "south\ndose,yield,plot\n"), "line 4"),
    ],
)
def test_lines_that_are_not_data_are_left_out_and_reported(read, content, reported):
    with pytest.warns(TableWarning, match=reported):
        assert read(content) == TABLE


def test_a_title_is_kept_beside_the_table(tmp_path):
    (path := tmp_path / "t.csv").write_text(SAME["title"], encoding="utf-8")
    assert pt.read_table(path).attrs["left_out"] == {1: "Field trial"}


@pytest.mark.parametrize(
    "content", ["who,x,y\nAnn,1,2\nBo,3,4\nCy,,\n", "who,x,y\nAnn,NA,NA\nBo,3,4\nCy,5\n"]
)
def test_rows_with_missing_values_stay(read, content):
    table = read(content)
    assert table["who"] == ["Ann", "Bo", "Cy"]
    assert np.isnan(table["y"][2])


def test_a_title_above_a_single_column(read):
    assert read("Heights\nheight\n1.5\n2\n") == {"height": [1.5, 2]}
    assert read("height\n1,5\n2,5\n", separator=";") == {"height": [1.5, 2.5]}
    with pytest.raises(InputError, match="separator=';'"):
        read("height\n1,5\n2,5\n")


def test_labelled_values_above_a_table_of_two_columns(read):
    with warnings.catch_warnings(action="ignore"):
        assert read("Site,Kent\nYear,2024\n\nx,y\n1,2\n3,4\n") == {"x": [1, 3], "y": [2, 4]}


def test_unusual_headers(read):
    assert read(",x,y\n0,1,2\n1,3,4\n") == {"column_1": [0, 1], "x": [1, 3], "y": [2, 4]}
    assert read(",x\n0,1\n1,3\n") == {"column_1": [0, 1], "x": [1, 3]}
    assert read("land,2000,2010\nA,1,2\n") == {"land": ["A"], "2000": [1], "2010": [2]}
    assert read("2000,2010\n1,2\n", header_line=1) == {"2000": [1], "2010": [2]}
    assert read("mass, kg;size, m\n1,5;2,5\n") == {"mass, kg": [1.5], "size, m": [2.5]}
    assert read("x,y,remark\n1,2,\n3,4,\n5,6,wet\n")["x"] == [1, 3, 5]


def test_text_and_logical_columns(read):
    table = read('x,ok,tags\n1,TRUE,a;b\n2,false,"c, d;e"\n')
    assert table == {"x": [1, 2], "ok": [True, False], "tags": ["a;b", "c, d;e"]}


def test_an_ambiguous_number_is_settled_by_the_option_or_the_rest_of_the_file(read):
    content = "x;y\n1;980\n2;1.234\n"
    with pytest.raises(InputError, match=r"line 3: '1.234' in column 'y'.*decimal='\.'"):
        read(content)
    assert read(content, decimal=".")["y"] == [980, 1.234]
    assert read(content, decimal=",")["y"] == [980, 1234]
    assert read(content + "2,5;7\n")["y"] == [980, 1234, 7]
    assert read(content.replace(";", ","))["y"] == [980, 1.234]


def test_text_among_numbers_is_reported_and_can_be_declared_missing(read):
    content = "x,y\n1,2\n2,lost\n3,4\n"
    with pytest.warns(TableWarning, match="line 3: 'lost' in column 'y'"):
        assert read(content)["y"] == ["2", "lost", "4"]
    assert np.isnan(read(content, missing="lost")["y"][1])
    assert np.isnan(read("x,y\n1,-999\n2,3\n", missing=-999)["y"][0])


@pytest.mark.parametrize("code", [-999, -999.0, np.int64(-999), ["lost", -999]])
@pytest.mark.parametrize("cell", ["-999", "-999,0", "-999,00", "−999", "-9,99E+02"])
def test_a_number_declared_missing_matches_however_it_is_written(read, cell, code):
    table = read(f"x;y\n1;{cell}\n2;-999,5\n", missing=code)
    np.testing.assert_equal(table["y"], [np.nan, -999.5])
    assert str(table["x"]) == "[1, 2]"


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "is empty"),
        ("x,y\n", {}, "no rows under"),
        ("1,2\n3,4\n", {}, "line 1: the table starts with numbers"),
        ("1,2,a\n3,4,b\n5,6,a\n", {}, "line 1: the table starts with numbers"),
        ("x,x\n1,2\n", {}, "two columns called 'x'"),
        ('x,y\n1,"1,234"\n', {}, "line 2: '1,234'.*two ways"),
        ("x,y\n1,2\n2,1,200\n3,4\n", {}, "line 3: '2,1,200' has 3 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", {}, "line 2: '1,5,2,5' has 4 cells"),
        ('x,y\n1,"a\n2,b\n', {}, "line 2: a cell does not end"),
        (CLEAN.encode("cp1252"), {}, "CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", {}, "as .xlsx"),
        (CLEAN, {"encoding": "klingon"}, "Unknown encoding"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"separator": ";;"}, "one character"),
        (CLEAN, {"header_line": 9}, "line 9"),
        (CLEAN, {"sheet": "Data"}, "no sheets"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, **options)


def test_another_encoding_can_be_named(read):
    assert read(CLEAN.encode("cp1252"), encoding="windows-1252") == TABLE


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere"):
        pt.read_table(tmp_path / "nowhere.csv")


@pytest.mark.parametrize(("limit", "cause"), [("MAX_BYTES", "the limit"), ("MAX_CELLS", "cells")])
def test_size_limits(read, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(InputError, match=cause):
        read(CLEAN)


def workbook(path, **pages):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for name, rows in pages.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


def test_a_workbook_with_a_title_an_offset_and_numbers_typed_as_text(tmp_path):
    rows = [["Trial"], [], [None, "x", "y"], [None, 1.234, "2,5"], [], [None, 2, 3.125]]
    table = pt.read_table(workbook(tmp_path / "t.xlsx", Data=rows))
    assert table.to_dict("list") == {"x": [1.234, 2], "y": [2.5, 3.125]}


def test_a_workbook_with_several_sheets_needs_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Old=[["x"], [1]], New=[["x"], [2]])
    assert pt.read_table(path, sheet="new")["x"].tolist() == [2]
    with pytest.raises(InputError, match="several sheets: 'Old', 'New'"):
        pt.read_table(path)
    with pytest.raises(InputError, match="no sheet 'Newer'"):
        pt.read_table(path, sheet="Newer")


def test_a_zip_that_is_no_workbook(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.ods", "w") as archive:
        archive.writestr("content.xml", "<x/>")
    with pytest.raises(InputError, match=r"not an \.xlsx"):
        pt.read_table(path)


@given(
    st.lists(st.tuples(st.floats(-1e9, 1e9), st.integers(-(10**9), 10**9)), max_size=8),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), (";", ".")]),
)
def test_what_pandas_writes_is_read_back_exactly(read, rows, marks):
    table = pd.DataFrame([(0.5, 1), *rows], columns=["x", "y"])
    assert read(table.to_csv(index=False, sep=marks[0], decimal=marks[1])) == table.to_dict("list")


@given(st.lists(st.sampled_from([*',,;\t\n\n\n\r"  .-%(', "1", "234", "a", "x", "NA", "Total"])))
def test_any_text_gives_a_table_or_a_message(read, pieces):
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(InputError):
        assert all(read("".join(pieces)).values())


def test_a_sheet_of_notes_is_passed_over_and_dates_keep_no_midnight(tmp_path):
    rows = [["day", "y"], [datetime.date(2024, 3, 1), 2], [datetime.datetime(2024, 3, 2, 9), 3]]
    path = workbook(tmp_path / "t.xlsx", Notes=[["Collected by hand"], ["in March"]], Data=rows)
    table = {"day": ["2024-03-01", "2024-03-02 09:00:00"], "y": [2, 3]}
    assert pt.read_table(path).to_dict("list") == table
    assert pt.read_table(path, sheet=2).to_dict("list") == table


def test_a_csv_from_excel_for_windows_is_told_its_option(read):
    with pytest.raises(InputError, match="pass encoding='windows-1252'"):
        read(EUROPEAN.encode("cp1252"))


def test_spaces_inside_one_column_are_no_separator(read):
    assert read("annual income\n1 200\n35 000\n") == {"annual income": [1200, 35000]}
    assert read("full name\nAda Lovelace\n") == {"full name": ["Ada Lovelace"]}


@pytest.mark.parametrize("months", [("01.2024", "03.2024"), ("10.2024", "11.2024")])
def test_a_month_is_text_and_proves_no_decimal_point(read, months):
    table = read("Monat;Werbung;Umsatz\n{};800;1.200\n{};600;980\n".format(*months))
    assert table == {"Monat": list(months), "Werbung": [800, 600], "Umsatz": [1200, 980]}


@pytest.mark.parametrize(
    "dates",
    [
        ("01.2024", "03.2024"),
        ("2024.01", "2024.02"),
        ("15.03", "2.04"),
        ("2024.1", "2024.2"),
        ("12.2024", "13.2024"),
    ],
)
def test_beside_dates_an_ambiguous_number_is_still_ambiguous(read, dates):
    with pytest.raises(InputError, match="two ways"):
        read("Tag;Umsatz\n{};1.234\n{};980\n".format(*dates))


@pytest.mark.parametrize("zero", [" $-   ", " -   ", " -   € ", "$ -"])
def test_an_accounting_zero(read, zero):
    assert read(f'x,y\n1," $1,200.00 "\n2,{zero}\n3, $(5.50)\n')["y"] == [1200, 0, -5.5]


def test_a_bare_dash_is_missing_and_among_money_says_so(read):
    with pytest.warns(TableWarning, match="line 3: '-' in column 'y' was read as missing"):
        assert np.isnan(read("x,y\n1,$5\n2,-\n3,$7\n")["y"][1])
    assert np.isnan(read("x,y\n1,$5\n2,-\n3,$7\n", missing="-")["y"][1])
    assert np.isnan(read("x,y\n1,5   \n2,-   \n3,7   \n")["y"][1])


def test_na_is_a_label_among_codes_and_missing_among_words(read):
    regions = "region,y\nEMEA,5\nNA,8\nAPAC,7\n"
    assert read(regions)["region"] == ["EMEA", "NA", "APAC"]
    assert read(regions + "LatAm,4\n")["region"] == ["EMEA", "NA", "APAC", "LatAm"]
    assert pd.isna(read(regions, missing="NA")["region"][1])
    with pytest.warns(TableWarning, match="line 3: 'NA' in column 'region' was kept"):
        read(regions + "EMEA,NA\n")
    assert pd.isna(read("sex,y\nM,5\nNA,8\nF,7\n")["sex"][1])
    assert read("land,y\nEurope,5\nNA,8\n", keep="NA")["land"] == ["Europe", "NA"]


def test_na_among_names_is_missing_and_a_doubt_is_told(read):
    regions = "region,y\nEurope,5\nNA,8\nAsia,7\n"
    with pytest.warns(TableWarning, match="line 3: 'NA' in column 'region' was read as missing"):
        assert pd.isna(read(regions)["region"][1])
    assert pd.isna(read(regions + "Asia,NA\n")["region"][1])
    assert pd.isna(read('"region","y"\n"Europe",5\nNA,8\n"Asia",7\n')["region"][1])


def test_a_row_that_is_left_out_still_shows_the_decimal_mark(read):
    with pytest.warns(TableWarning, match="left out"):
        assert read("x;y\na;1,250\nb;2,500\nc;4,125\nMean;2,6\n")["y"] == [1.25, 2.5, 4.125]


GROUPED = {"plot": ["a"] * 3 + ["b"] * 3, "y": [5, 9, 2, 4, 4, 7]}


def test_vertically_merged_cells_belong_to_each_of_their_rows(tmp_path):
    rows = [["y", "plot"], *map(list, zip(GROUPED["y"], GROUPED["plot"], strict=True))]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "t.xlsx", Data=rows))
    book["Data"].merge_cells("B2:B4")
    book["Data"].merge_cells("B5:B7")
    book.save(path)
    assert pt.read_table(path).to_dict("list") == GROUPED


def test_groups_named_only_at_their_tops_are_filled_down_with_a_warning(read):
    with pytest.warns(TableWarning, match="given the name above it"):
        assert read("plot,y\na,5\n,9\n,2\nb,4\n,4\n,7\n") == GROUPED


@pytest.mark.parametrize(
    "content",
    [
        '"y" "plot"\n"1" 5 "far north"\n"2" NA "south"\n',
        '"y","plot"\n"1",5,"far north"\n"2",NA,"south"\n',
        '"y"\t"plot"\n"1"\t5\t"far north"\n"2"\tNA\t"south"\n',
    ],
)
def test_what_rs_write_table_saves(read, content):
    expected = {"column_1": [1, 2], "y": [5, np.nan], "plot": ["far north", "south"]}
    np.testing.assert_equal(read(content), expected)


@pytest.mark.parametrize("header", ["dose,yield", "dose, yield"])
@pytest.mark.parametrize("title", ["", "Field trial, Kent\n", "Trial, 2024\n"])
def test_a_title_with_one_comma_above_two_columns(read, title, header):
    assert read(f"{title}{header}\n1,7\n2,4\n") == {"dose": [1, 2], "yield": [7, 4]}


@pytest.mark.parametrize("rows", ["dose,yield\n1,7\n2,4\n", "plot,yield\na,7\nb,4\n"])
def test_two_rows_of_names_say_how_to_choose_the_second(read, rows):
    with pytest.warns(TableWarning, match="header_line=2"):
        read(f"Trial,Kent\n{rows}")


def test_a_caller_that_knows_some_headings_finds_the_header_of_a_table_of_text(tmp_path):
    (path := tmp_path / "t.csv").write_text("Name,Statistics\nName,Email\nAda,a@b.c\nName,Email\n")
    assert read_sheet(path, is_heading={"Name", "Email"}.__contains__).header == 1


def test_lines_are_counted_through_cells_that_span_several(read):
    with pytest.warns(TableWarning, match="line 5: 'lost'"):
        read('x,y,note\r\n1,2,"a\r\nb"\r\n2,7,c\r\n3,lost,d\r\n4,1,e\r\n')


CELLS = [
    ["7", "-12", "0", "+3", " 40", "007", "9007199254740993"],
    ["1.5", "0.1", "12.25", "1e-3", "0.30000000000000004", ".5", "8"],
    ["1,5", "0,1", "12,25", "8"],
    ["1.234", "980", "1.200"],
    ["north", "süd", " far west", "NA", "007"],
    ["TRUE", "FALSE"],
    ["03.2024", "10.2024"],
]
ODD_CELLS = [
    *("", "NA", "-", " -   ", "nan", "NAN", "inf", "INF", "1e400", "1" * 25, "True", "lost"),
    *("$5", "1.234", '"1,234"', '"2,5"', "2.5", "03.2024", '"a\nb"', '5" pipe', '"', "1_0", "９"),
]
ODD_LINES = [
    "",
    "  ",
    "{0}{0}",
    "NA{0}NA{0}NA",
    "a{0}b{0}c",
    "1",
    "1{0}2{0}3{0}",
    "Note: 1{0}2{0}3{0}4",
]


def outcome(path):
    with warnings.catch_warnings(record=True, action="always") as remarks:
        try:
            table = pt.read_table(path)
        except InputError as error:
            return str(error)
    said = [str(remark.message) for remark in remarks]
    return repr(table.to_dict("list")), list(table.dtypes), table.attrs, said


def test_rows_below_the_top_are_read_as_those_in_it(tmp_path, monkeypatch):
    random, path = Random(0), tmp_path / "t.csv"
    for _ in range(300):
        separator, kinds = random.choice(",;\t¦"), random.choices(CELLS, k=3)
        rows = [[random.choice(cells) for cells in kinds] for _ in range(24)]
        rows = [[f'"{cell}"' if separator in cell else cell for cell in row] for row in rows]
        for row in random.sample(rows, random.randrange(3)):
            row[random.randrange(3)] = random.choice(ODD_CELLS)
        lines = [separator.join(row) for row in ["abc", *rows]]
        for line in random.sample(ODD_LINES, random.randrange(2)):
            lines.insert(random.randint(13, 25), line.format(separator))
        path.write_text("\n".join([f"sep={separator}", *lines]), encoding="utf-8")
        monkeypatch.setattr(sheets, "SAMPLE_ROWS", 200)
        whole = outcome(path)
        monkeypatch.setattr(sheets, "SAMPLE_ROWS", 12)
        assert outcome(path) == whole, lines
