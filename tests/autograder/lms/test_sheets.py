"""Written answers dealt out to markers, and their marks read back."""

import csv
import os
import shutil

import openpyxl
import pytest

from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.book import class_results
from tests.autograder.helpers import command, hand_in, make_course, nbgrader_gradebook, worked

DOLLARS = "The first point adds $420, which is 9% of the mean, down to $240 for the last."
SLUG = "explain-the-effect"  # 2 marks, for a checklist of 3
TEXTS = {
    "ana": DOLLARS,
    "bo": '=HYPERLINK("x", "It bends")',
    "cy": "- one point\n- and another, with a bell\x07",
    "di": "#N/A",
    "ed": "007",
}
TICKS, MARK, COMMENT = 3, -3, -2  # where these start in a row


@pytest.fixture(scope="module")
def dealt(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("dealt") / "course")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(course.root)
        command("assign", "hw1", SLUG)
        hw1 = course.assignment("hw1")
        for student, text in TEXTS.items():
            hand_in(hw1, student, worked(hw1, [], answers={SLUG: text}))
        hand_in(hw1, "blank", worked(hw1, []))
        command("grade", "hw1", "--jobs", "1")
        command("sheets", "hw1", "kim", "lee")
    return course


@pytest.fixture
def hw1(dealt, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(dealt.root, tmp_path / "course"))
    return Course.find().assignment("hw1")


def rows_in(marker):
    book = openpyxl.load_workbook(f"marking/hw1/{marker}.xlsx")
    return book, {row[0].value: row for row in book.worksheets[1].iter_rows(min_row=2)}


def enter(marker, save_as=None, **entries):
    book, rows = rows_in(marker)
    for student, cells in entries.items():
        for column, value in cells.items():
            rows[student][column].value = value
    book.save(f"marking/hw1/{save_as or marker}.xlsx")


def written(hw1):
    return {result.student: result.exercises[SLUG] for result in class_results(hw1)}


def mark_in_formgrader(hw1, student, score):
    with nbgrader_gradebook(hw1.course) as book:
        grade = book.find_grade(f"{SLUG}-answer", "hw1", "hw1", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.db.commit()


def test_each_answer_is_in_one_sheet_as_the_text_that_was_typed(hw1):
    (book, kim), (_, lee) = rows_in("kim"), rows_in("lee")
    assert (list(kim), list(lee)) == (["ana", "bo", "cy"], ["di", "ed"])
    answers = {student: row[1] for student, row in (kim | lee).items()}
    assert {s: cell.value.replace("\ufffd", "\x07") for s, cell in answers.items()} == TEXTS
    assert {cell.data_type for cell in answers.values()} == {"s"}
    key = hw1.items[-1].bank[0].parts[0].key
    headings = [cell.value for cell in book.worksheets[1][1]]
    assert headings[TICKS:MARK] == [f"{n}. {point}" for n, point in enumerate(key.checklist, 1)]
    assert kim["ana"][2].value == " ".join(key.model_answer.split())


def test_two_markers_sheets_come_together(hw1):
    comment = "Give $420 and $240 a unit.\nThen say why."
    enter("kim", ana={TICKS: 1, TICKS + 1: 0.5, COMMENT: comment}, bo={TICKS + 1: "x"})
    enter("lee", di={MARK: "0,25"}, ed={TICKS: 0})
    assert "Entered 4 marks; 0 had" in command("sheets", "hw1", "--read")
    found = written(hw1)
    assert [found[student].score for student in TEXTS] == pytest.approx([1, 2 / 3, 0, 0.25, 0])
    assert [student for student in TEXTS if found[student].pending] == ["cy"]
    assert found["ana"].comment == comment
    assert [share for _, share in found["bo"].checklist] == [0, 1, 0]
    assert "Entered 0 marks; 4 had" in command("sheets", "hw1", "--read")
    command("grade", "hw1", "--force", "--jobs", "1")
    assert written(hw1)["ana"].score == 1


def test_a_sheet_outlasts_a_merge(hw1):
    enter("kim", ana={MARK: 1})
    command("mark", "hw1", "ana2", 0, "--new")
    command("mark", "hw1", "ana2", "--undo")
    command("merge", "ana2", "ana")
    command("sheets", "hw1", "max")
    assert not (hw1.course.root / "marking/hw1/max.xlsx").exists()
    assert "Entered 1 mark" in command("sheets", "hw1", "--read")
    assert written(hw1)["ana2"].score == 1


def test_a_marker_may_correct_their_own_mark_and_nobody_elses(hw1):
    enter("kim", ana={MARK: 1}, bo={MARK: 1}, cy={MARK: 1})
    mark_in_formgrader(hw1, "cy", 2)
    assert "(cy): It has since been given 2 in Formgrader" in command("sheets", "hw1", "--read")
    mark_in_formgrader(hw1, "bo", 0.5)
    enter("kim", ana={MARK: 1.5})
    command("sheets", "hw1", "--read")
    assert [written(hw1)[student].score for student in ("ana", "bo", "cy")] == [1.5, 0.5, 2]
    command("sheets", "hw1", "--read", "--force", "marking/hw1/kim.xlsx")
    assert [written(hw1)[student].score for student in ("ana", "bo", "cy")] == [1.5, 1, 1]


def test_an_older_copy_of_a_sheet_does_not_undo_a_newer_one(hw1):
    enter("kim", ana={MARK: 1}, bo={MARK: 1})
    enter("kim", "kim (1)", ana={MARK: 2}, bo={MARK: None})
    os.utime("marking/hw1/kim.xlsx", (0, 1e9))
    for _ in range(2):
        assert "saved later, marks it otherwise" in command("sheets", "hw1", "--read")
        assert (written(hw1)["ana"].score, written(hw1)["bo"].score) == (2, 1)


def test_a_sheet_dealt_again_does_not_replace_the_first_markers_marks(hw1):
    enter("lee", di={MARK: 1})
    shutil.move("marking/hw1/lee.xlsx", "late.xlsx")
    command("sheets", "hw1", "kim")
    enter("kim-2", di={MARK: 2})
    command("sheets", "hw1", "--read")
    assert "given 2 by kim" in command("sheets", "hw1", "--read", "late.xlsx")
    assert written(hw1)["di"].score == 2


def test_a_mark_for_an_answer_that_has_since_changed_is_not_entered(hw1):
    enter("kim", ana={MARK: 2})
    hand_in(hw1, "ana", worked(hw1, [], answers={SLUG: "Something else."}))
    command("grade", "hw1", "--jobs", "1")
    assert "has changed since" in command("sheets", "hw1", "--read")
    assert written(hw1)["ana"].pending
    assert "kim-2.xlsx, with 1 answer" in command("sheets", "hw1", "kim")
    assert rows_in("kim")[1]["ana"][MARK].value == 2
    assert "Every answer is in a sheet" in command("sheets", "hw1", "kim")


def test_a_slip_costs_only_its_own_row(hw1):
    enter("kim", ana={MARK: 20}, bo={TICKS: "maybe"}, cy={MARK: 1})
    enter("lee", di={MARK: 1, -1: None})
    said = command("sheets", "hw1", "--read")
    assert "Entered 1 mark;" in said and "(di): Its Reference is missing" in said
    assert "-effect, row 2 (ana): '20' stands where a number from 0 to 2" in said


def test_a_tab_may_come_back_sorted_and_as_csv(hw1, tmp_path):
    enter("kim", ana={TICKS: 1, TICKS + 2: 0.5}, cy={MARK: 0.5})
    header, *rows = rows_in("kim")[0].worksheets[1].values
    with (tmp_path / "back.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(row[::-1] for row in [header, *rows[::-1]])
    command("sheets", "hw1", "--read", tmp_path / "back.csv")
    assert (written(hw1)["ana"].score, written(hw1)["cy"].score) == (1, 0.5)
