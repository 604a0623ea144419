"""Writing marks into a sheet, and into the plain CSV."""

import csv
import io
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person
from polytutor_autograder.importing.lms import read_class_list
from polytutor_autograder.output.filling import choose_column, fill_sheet
from polytutor_autograder.output.marks import write_marks
from tests.autograder.helpers import command, hand_in, worked
from tests.autograder.lms.downloads import filled, marks_in, rows_of


def standing(student, score, status="graded", key="", name=("", ""), notes=()):
    """All that a sheet reads of a result."""
    person = Person(student, *name, keys=frozenset([key] if key else []))
    attempts = [Attempt("", key=key)] if key else []
    shown = {"status": status, "score": score, "max_score": 10, "notes": notes}
    rest = {"out_of_date": "", "not_run": {}, "entered_total": None, "filed_under": student}
    return SimpleNamespace(student=student, person=person, attempts=attempts, **shown, **rest)


CLASS = [standing("1", 7.5), standing("2", None, "could-not-grade")]


def fill(folder, text, standings=CLASS, column=None, **options):
    path = folder / "sheet.csv"
    path.write_bytes(text.encode())
    listing = read_class_list(path)
    return fill_sheet(listing, choose_column(listing, "hw1", column), standings, **options)


@pytest.mark.parametrize(
    ("template", "mark"),
    [
        ("Student,ID,hw1 (7)\nPoints Possible,,10.00\nA,1,{}\nB,2,\n", "7.5"),
        ("\ufeffSTUDENT;id;HW1 (7)\r\n;;\r\nPoints Possible;;10,00\r\n=A;1;{}\r\nB;2;3", "7,5"),
        ('Student,ID,hw1 (7)\nPoints Possible,,"10,00"\n"A\n""a""",1,{}\nB,2,\n', '"7,5"'),
        ('sep=;\nGrades\n\n"Student";"ID";"hw1 (7)"\r"A";"1";"{}"\r\n\n"B";"2";""\n', "7,5"),
        ("Student,ID,hw1 (7)\nPoints Possible,,100.00\nA,1,{}\nB,2,\n", "75"),
        ('Student,ID,hw1 (7)\nPoints Possible,,"1,000.00"\nA,1,{}\nB,2,\n', "750"),
        ("Student,ID,hw1 (7)\nPoints Possible,,0.00\nA,1,{}\nB,2,\n", "7.5"),
        ("Nachname;Vorname;Benutzername;hw1 [Gesamtpunkte: 20 Punkte] |7\nA;a;1;{}\n", "15"),
        ("name, id, hw10, Homework 1, note\nA, 001, 3,{}, x\nB, 2, 4,, y\n", "7.5"),
        ("id,name,hw1\nPoints possible,,100\n1,A,{}\n", "75"),
        ("id,hw1\n1,{}\n2,\nPoints possible,100\n", "75"),
        ("Points possible,100\nid,name,hw1\n1,A,{}\n", "75"),
        ("Points possible: 20\n\nid,hw1,notes\n1,{},\n", "15"),
        ("id,name,hw1,hw2\nPoints possible,,,100\n1,A,{},\n", "7.5"),
        ("Out of,,40\nid,name,hw1\n1,A,{}\n", "30"),
        ("id,name,hw1\n,Max,20\n1,A,{}\n", "15"),
        ("Student,ID,hw1 (100)\nA,1,{}\n", "75"),
        ("Student,ID,SIS Login ID,hw1 (100)\nA,1,a,{}\n", "7.5"),
        ("name,id,hw1\nMax,2,20\nA,1,{}\n", "7.5"),
        ("Username,HW1 Points Grade <Numeric MaxPoints:2>,End-of-Line Indicator\n#1,{},#", "1.5"),
    ],
)
def test_only_the_mark_changes(tmp_path, template, mark):
    assert fill(tmp_path, template.format("")).content.decode() == template.format(mark)


@pytest.mark.parametrize(
    ("heading", "mark"),
    [
        *[
            (f"hw1{end}", "75")
            for end in [" (out of 100)", "/100", " /100", " (100 pts)", " [100]"]
        ],
        *[(f"hw1{end}", "75") for end in [" (%)", " %", " (max. 100)", " - 100 points", " (100%)"]],
        ("Homework 1 (Out of 20)", "15"),
        ("hw1 due 10/14", "7.5"),
        ("hw1 (2026)", "7.5"),
        ("hw1: Curves 2", "7.5"),
    ],
)
def test_points_in_a_heading_are_scaled_to(tmp_path, heading, mark):
    assert fill(tmp_path, f"id,{heading}\n1,").content.decode() == f"id,{heading}\n1,{mark}"


def test_a_percentage_that_may_be_a_weight_is_asked_about(tmp_path):
    with pytest.raises(ValueError, match=r"out of '20%'.*--out-of"):
        fill(tmp_path, "id,hw1 (20%)\n1,")
    assert fill(tmp_path, "id,hw1 (20%)\n1,", out_of=20).content.endswith(b"1,15")


def test_points_that_may_be_one_or_a_thousand_are_asked_about(tmp_path):
    with pytest.raises(ValueError, match=r"out of '1,000'.*--out-of"):
        fill(tmp_path, 'Username,"hw1 [Total Pts: 1,000 Score] |7"\n1,')


def test_moodles_maximum_is_not_lost_with_one_cell(tmp_path):
    sheet = "Identifier,Grade,Maximum grade\nParticipant 7,{},\nParticipant 8,,20\n"
    filled = fill(tmp_path, sheet.format(""), [standing("a", 7.5, key="Moodle 7")])
    assert filled.content.decode() == sheet.format("15")


def test_an_own_sheet_is_not_taken_for_moodles(tmp_path):
    sheet = (
        "id,name,quiz (1),quiz (2),hw1,notes (private),total\nstu1,A,3,10,{},,\nstu2,B,4,10,,,\n"
    )
    filled = fill(tmp_path, sheet.format(""), [standing("stu1", 7.5)])
    assert filled.content.decode() == sheet.format("7.5")


def test_a_short_row_is_lengthened_to_reach_the_column(tmp_path):
    assert fill(tmp_path, "id,name,x,hw1\n1,A\n").content == b"id,name,x,hw1\n1,A,,7.5\n"


@pytest.mark.parametrize(
    ("headings", "participant"),
    [
        (
            "ID;Vollständiger Name;Status;Gruppe;Bewertung;Bestwertung;Änderbar;Zuletzt (Abgabe)",
            "Teilnehmer/in",
        ),
        (
            "識別子;フルネーム;ステータス;グループ;評点;最大評点;変更可;最終更新日時 (提出)",
            "参加者 ",
        ),
    ],
)
def test_moodles_worksheet_in_another_language(tmp_path, headings, participant):
    template = (
        f"{headings}\n{participant}7;A B;x;;{{}};20,00;Ja;-\n{participant}8;C;x;;;20,00;Ja;-\n"
    )
    filled = fill(tmp_path, template.format(""), [standing("a", 7.25, key="Moodle 7")])
    assert filled.content.decode() == template.format("14,5")


def test_another_assignments_worksheet_is_refused_though_the_names_fit(tmp_path):
    sheet = "Identifier,Full name,Email address,Grade\nParticipant 52,Jo Doe,jo@example.org,\n"
    with pytest.raises(ValueError, match="Nobody who handed in is in sheet"):
        fill(tmp_path, sheet, [standing("jo", 5, key="Moodle 7", name=("Jo", "Doe"))])


def test_what_was_not_written_or_was_overwritten_is_reported(tmp_path):
    sheet = "Student,ID,hw1 (7)\nA,1,5\nB,2,4\nC,3,EX\nD,4,\nE,5,\nJo Doe,6,\n"
    others = [standing("3", 1), standing("4", 2, "needs-review"), standing("9", 3)]
    others.append(standing("jd", 0, name=("Jo", "Doe")))
    filled = fill(tmp_path, sheet, CLASS + others, final_only=True)
    assert [row[2] for row in rows_of(filled.content.decode())[1:]] == [
        "7.5",
        "4",
        "EX",
        "",
        "",
        "0",
    ]
    assert filled.changed == [(CLASS[0], "5", "7.5")]
    assert (filled.unmarked, filled.exempt) == ([CLASS[1], others[1]], [others[0]])
    assert filled.not_in_sheet == [others[2]]
    assert [person.student for person in filled.not_in_course] == ["5"]
    assert [found for found, _ in filled.by_name] == [others[3]]


def test_scaling_needs_a_number_and_can_be_turned_off(tmp_path):
    sheet = "Student,ID,hw1 (7)\nPoints Possible,,#REF!\nA,1,"
    with pytest.raises(ValueError, match="out of '#REF!'"):
        fill(tmp_path, sheet)
    sheet = sheet.replace("#REF!", "100")
    assert fill(tmp_path, sheet, out_of=10).content.decode() == sheet + "7.5"


@pytest.mark.parametrize(
    ("headings", "problem", "column"),
    [
        ("hw1 (7),hw1 (8)", r"several columns.*'hw1 \(7\)', 'hw1 \(8\)'", "8"),
        ("HW1 draft (7),HW1 final (8)", "several columns", "hw1 final"),
        ("hw11 (7),Quiz 1 (8)", "no column.*--column", "Quiz 1 (8)"),
    ],
)
def test_a_doubtful_column_has_to_be_chosen(tmp_path, headings, problem, column):
    sheet = f"Student,ID,{headings}\nA,1,,"
    with pytest.raises(ValueError, match=problem):
        fill(tmp_path, sheet)
    assert fill(tmp_path, sheet, column=column).content.decode() == sheet + "7.5"


@given(
    cells=st.lists(st.text('ab ,;"\n\r\x0cé\u2028', max_size=6), min_size=4, max_size=4),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_other_cells_hold_they_are_kept(tmp_path_factory, cells, quoting):
    def sheet(mark):
        text = io.StringIO()
        header = ["Student", "ID", "SIS Login ID", "Section", "hw1 (7)", "Notes", "Other"]
        rows = [
            ["B", "2", "b", cells[0], "", cells[1], ""],
            ["A", "1", "a", cells[2], mark, cells[3], ""],
        ]
        csv.writer(text, quoting=quoting).writerows([header, *rows])
        return text.getvalue()

    assert fill(tmp_path_factory.getbasetemp(), sheet("")).content.decode() == sheet("7.5")


def test_the_plain_csv_is_quoted_and_holds_no_formula(tmp_path):
    notes = ('=HYPERLINK("x").pdf is a PDF,', "not a\nnotebook.")
    standings = [standing("@a, b", 0), standing("-1+1", None, "could-not-grade", notes=notes)]
    write_marks(standings, tmp_path / "marks.csv")
    assert rows_of((tmp_path / "marks.csv").read_bytes().decode()) == [
        ["student", "status", "score", "max_score", "notes"],
        ["'@a, b", "graded", "0", "10", ""],
        ["'-1+1", "could-not-grade", "", "10", "'" + " ".join(notes)],
    ]


def test_code_that_could_not_be_run_here_is_not_sent_as_a_zero(work, monkeypatch):
    monkeypatch.setattr("polytutor_autograder.sandbox.runner.isolation_problem", lambda: "Windows")
    hw1, sheet = work.course.assignment("hw1"), "id,hw1\nada,\nbo,\n"
    hand_in(hw1, "ada", worked(hw1))
    hand_in(hw1, "bo", worked(hw1, []))
    said, text, _ = filled(work, sheet)
    assert marks_in(text, sheet, 1) == ["", "0"]
    assert "ada: needs-review. Code with no up-to-date saved result was not run" in said
    command("mark", "hw1", "ada", 3)
    assert marks_in(filled(work, sheet)[1], sheet, 1) == ["3", "0"]
