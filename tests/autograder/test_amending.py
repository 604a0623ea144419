"""`amend`, and changes of points. Every expected mark is worked out from the question's givens."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import nbformat
import pytest

from polytutor.checking.question import Question
from polytutor.editions.personal import unpack
from polytutor.errors import InputError
from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.assigning.release import release
from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.book import open_gradebook
from polytutor_autograder.gradebook.stored import HandMark
from polytutor_autograder.sandbox import Runner
from tests.autograder.helpers import (
    cell,
    command,
    edit_lesson,
    give_mark,
    given,
    hand_in,
    make_course,
    marks,
    nbgrader_gradebook,
    worked,
)

RIGHT, WRONG = "return a**2 / 4", "return a**2 / 5"
EXERCISES = ["t-number", "t-follow", "t-expression", "t-choice", "t-written"]
BEFORE = {"ada": 7, "bo": 8.5, "cy": 0, "di": None}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Out of 9, with a wrong key to t-number (2 points), which Bo matches and Ada does not.

    Their written answers have 2 and 1.5 of 2 by hand. Cy answered nothing, and Di is missing.
    """
    course = make_course(tmp_path_factory.mktemp("amending") / "course")
    edit_lesson(course, RIGHT, WRONG)
    assignment, _ = assign(course, "hw1", EXERCISES)
    hand_in(assignment, "ada", worked(assignment, answers={"t-number": "t_square = a * a / 4"}))
    hand_in(assignment, "bo", worked(assignment))
    hand_in(assignment, "cy", worked(assignment, solve=[]))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(course.root)
        Path("class.csv").write_text("id\nada\nbo\ncy\ndi\n")
        command("roster", "class.csv")
        command("grade", "hw1", "--jobs", 1)
    with open_gradebook(assignment) as book:
        give_mark(book, "ada", "t-written", 2)
        give_mark(book, "bo", "t-written", 1.5)
    return course


@pytest.fixture
def course(template, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(template.root, tmp_path / "course"))
    return Course.find()


def nbgraders_view(course):
    with nbgrader_gradebook(course) as gradebook:
        found = gradebook.find_assignment("hw1")
        return {each.student_id: each.score for each in found.submissions}, found.max_score


def exported():
    command("export", "hw1", "-o", "marks.csv")
    rows = csv.DictReader(Path("marks.csv").read_text(encoding="utf-8-sig").splitlines())
    return {row["student"]: (row["status"], row["score"], row["max_score"]) for row in rows}


def set_points(course, **points):
    edit_points(course.source("hw1"), **points)
    release(course, "hw1")


def edit_points(folder, **points):
    path = folder / "hw1.ipynb"
    notebook = nbformat.read(path, 4)
    for cell_id, worth in points.items():
        cell(notebook, cell_id.replace("_", "-")).metadata.nbgrader.points = worth
    nbformat.write(notebook, path)


@pytest.mark.parametrize(
    ("how", "after", "out_of"),
    [
        (["t-number", "--rekey"], {"ada": 9, "bo": 6.5, "cy": 0}, 9),
        (["1", "--accept", "{a}**2 / 4"], {"ada": 9, "bo": 8.5, "cy": 0}, 9),
        (["T-Number", "--full-marks"], {"ada": 9, "bo": 8.5, "cy": 2}, 9),
        (["kinds/t-number", "--drop"], {"ada": 7, "bo": 6.5, "cy": 0}, 7),
        (["t-written", "--drop"], {"ada": 5, "bo": 7, "cy": 0}, 7),
    ],
)
def test_an_amendment_runs_no_code_survives_regrading_and_is_undone(
    course, monkeypatch, how, after, out_of
):
    edit_lesson(course, WRONG, RIGHT)
    how = [word.format(**given(course.assignment("hw1"), "t-number")) for word in how]
    with monkeypatch.context() as patch:
        patch.delattr(Runner, "run")
        foretold = command("amend", "hw1", *how, "--dry-run")
        assert (marks(course), course.amended("hw1").exists()) == (BEFORE, False)
        printed = command("amend", "hw1", *how)
    for student, score in after.items():
        line = f"{student}: {BEFORE[student]:g} to {score:g}"
        assert (line in printed) == (line in foretold) == (score != BEFORE[student])
    assert nbgraders_view(course) == (after, out_of)
    assert "Graded 0 submissions" in command("grade", "hw1")
    if "--drop" in how:
        release(course, "hw1")  # which gives the cell its points again
    command("grade", "hw1", "--force", "--student", "bo")
    assert exported()["bo"] == ("graded", f"{after['bo']:g}", f"{out_of}")
    assert marks(course) == after | {"di": None}
    command("amend", "hw1", how[0], "--undo")
    assert (marks(course), nbgraders_view(course)[1]) == (BEFORE, 9)


def test_amendments_are_undone_latest_first(course):
    edit_lesson(course, WRONG, RIGHT)
    totals = []
    for how in ["--rekey", "--drop", "--full-marks", "--undo", "--undo", "--undo"]:
        command("amend", "hw1", "t-number", how)
        totals.append(exported()["bo"][1:])
    expected = [(6.5, 9), (6.5, 7), (8.5, 9), (6.5, 7), (6.5, 9), (8.5, 9)]
    assert totals == [(f"{score}", f"{top}") for score, top in expected]


@pytest.mark.parametrize("how", [["--drop"], ["--full-marks"], ["--accept", "7"]])
def test_the_same_amendment_is_not_made_twice(course, how):
    command("amend", "hw1", "t-number", *how)
    with pytest.raises(InputError, match="already"):
        command("amend", "hw1", "t-number", *how)


def test_full_marks_for_a_written_answer_hide_the_hand_marks_until_undone(course):
    command("amend", "hw1", "t-written", "--full-marks")
    assert marks(course) == {"ada": 7, "bo": 9, "cy": 2, "di": None}
    command("amend", "hw1", "t-written", "--undo")
    assert marks(course) == BEFORE


@pytest.mark.parametrize(
    ("slug", "answer", "accepted", "gain"),
    [
        ("t-follow", "t_shift = c - 7\nt_area = t_shift**2\nt_third = '1/2'", "t_third=0.5", 1),
        ("t-follow", "t_shift = c - 7\nt_area = 0\nt_third = c + 3", "added-not-multiplied", 1),
        ("t-expression", "t_expanded = (1 + x) * x", "x(x + 1)", 1),
        ("t-choice", "t_shape = 'a line'", "square-as-line", 1),
        ("t-choice", "t_shape = 'a line'", "A circle", 0),
    ],
)
def test_an_accepted_answer_counts_in_any_spelling(course, slug, answer, accepted, gain):
    assignment = course.assignment("hw1")
    hand_in(assignment, "di", worked(assignment, solve=[], answers={slug: answer}))
    command("grade", "hw1", "--jobs", 1)
    before = marks(course)
    command("amend", "hw1", slug, "--accept", accepted)
    assert marks(course) == before | {"di": pytest.approx(before["di"] + gain)}


def test_a_mark_given_by_hand_stays_and_is_named(course):
    with open_gradebook(course.assignment("hw1")) as book:
        give_mark(book, "ada", "t-number", 1)
    edit_lesson(course, WRONG, RIGHT)
    assert "that mark stays (1):\n  ada" in command("amend", "hw1", "t-number", "--rekey")
    assert marks(course)["ada"] == 8


def test_personal_draws_are_each_rekeyed(empty_course):
    edit_lesson(empty_course, RIGHT, WRONG)
    assignment, _ = assign(empty_course, "hw1", ["t-number", "t-choice"], personal=True)
    for student in ("ada", "bo"):
        a = given(assignment, "t-number", f"{student}-7")["a"]
        answers = {"t-number": f"t_square = {a * a / 4}"}
        hand_in(assignment, student, worked(assignment, None, f"{student}-7", answers))
    command("grade", "hw1", "--jobs", 1)
    assert marks(empty_course) == {"ada": 1, "bo": 1}
    with pytest.raises(InputError, match="different numbers"):
        command("amend", "hw1", "t-number", "--accept", 4)
    edit_lesson(empty_course, WRONG, RIGHT)
    edit_lesson(empty_course, "(11, 999)", "(1001, 1999)")
    command("amend", "hw1", "t-number", "--rekey")
    assert marks(empty_course) == {"ada": 3, "bo": 3}


@pytest.mark.parametrize(
    ("how", "edit", "cause"),
    [
        (["t-number"], None, "Give one of"),
        (["t-number", "--drop", "--rekey"], None, "Give one of"),
        (["t-numbr", "--drop"], None, "Did you mean t-number"),
        (["t-number", "--accept", "wrong-operation"], None, "none of the mistakes"),
        (["t-number", "--undo"], None, "no amendment"),
        (["t-number", "--accept", "many"], None, "cannot be read"),
        (["t-follow", "--accept", "3"], None, "t_shift=3"),
        (["t-written", "--accept", "yes"], None, "marked by hand"),
        (["t-choice", "--accept", "A parabola"], None, "accepted already"),
        (["t-number", "--rekey"], None, "Correct .*`t_square` in exercises.py first"),
        (["t-number", "--rekey"], ("over 4", "over 5"), "no longer asks"),
        (["t-number", "--rekey"], (WRONG, "return a / 0"), r"line \d+: ZeroDivisionError"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(course, how, edit, cause):
    if edit:
        edit_lesson(course, *edit)
    with pytest.raises(InputError, match=cause):
        command("amend", "hw1", *how)
    assert (marks(course), course.amended("hw1").exists()) == (BEFORE, False)


def test_the_source_notebook_follows_a_new_key_and_keeps_the_instructors_edits(course):
    path = course.source("hw1") / "hw1.ipynb"
    set_points(course, t_number_test=4)
    before = nbformat.read(path, 4)
    edit_lesson(course, WRONG, RIGHT)
    command("amend", "hw1", "t-number", "--rekey")
    after = nbformat.read(path, 4)
    assert "a**2 / 4" in cell(after, "t-number-answer").source
    (key,) = unpack(cell(after, "t-number-test").source.split('"')[-2])
    question, a = Question.from_data(key), given(course.assignment("hw1"), "t-number")["a"]
    assert question.judge(question.capture({"t_square": a * a / 4})).status == "correct"
    release(course, "hw1")
    assert exported()["ada"] == ("graded", "11", "11")
    command("amend", "hw1", "t-number", "--undo")
    assert nbformat.read(path, 4) == before


def test_every_other_way_to_mend_a_key_points_to_amend(course):
    edit_lesson(course, WRONG, RIGHT)
    advice = "polytutor-course amend hw1 t-number --rekey"
    assert command("assign", "hw1", *EXERCISES).count(advice) == 1
    with pytest.raises(InputError, match="polytutor-course amend hw1"):
        command("assign", "hw1", *EXERCISES, "--replace")
    source = course.source("hw1") / "hw1.ipynb"
    source.write_text(source.read_text().replace("a**2 / 5", "a**2 / 4"))
    assert command("assign", "hw1", *EXERCISES).count(advice) == 2
    assert advice in command("grade", "hw1")


def test_new_points_scale_automatic_and_manual_marks_even_by_way_of_zero(course):
    set_points(course, t_number_test=0, t_written_answer=0)
    assert exported()["bo"] == ("graded", "5", "5")
    set_points(course, t_number_test=1, t_written_answer=8)
    assert exported()["bo"] == ("graded", "12", "14")
    assert nbgraders_view(course) == ({"ada": 13, "bo": 12, "cy": 0}, 14)


def test_points_that_are_not_yet_generated_are_warned_of(course):
    edit_points(course.source("hw1"), t_number_test=4)
    for name in ("grade", "export"):
        assert "The points of t-number-test were changed" in command(name, "hw1")
    release(course, "hw1")
    assert "were changed" not in command("export", "hw1")


def test_naming_mistakes_is_left_to_the_next_grade(course, monkeypatch):
    edit_lesson(course, WRONG, RIGHT)
    with monkeypatch.context() as patch:
        patch.delattr(Question, "mark")
        command("amend", "hw1", "t-number", "--rekey")
        assert exported()["bo"] == ("graded", "6.5", "9")
    monkeypatch.setattr(
        "polytutor.checking.diagnosis.suspects.diagnose",
        lambda problem, captured, verdict, source: replace(verdict, message=f"Saw {source}"),
    )
    assert "Graded 0 submissions" in command("grade", "hw1")
    assert "Saw " in (course.feedback("bo", "hw1") / "hw1.html").read_text("utf-8")


def test_any_run_of_amendments_points_and_hand_marks_leaves_the_marks_they_imply(course):
    rng, waivers, points, share = Random(1), [], 2, 0.75
    for _ in range(60):
        step = rng.choice(["--drop", "--full-marks", "--undo", "--undo", "points", "hand"])
        if step == "points":
            points = rng.choice([0.5, 1, 3, 10])
            edit_points(course.release("hw1"), t_written_answer=points)
            with nbgrader_gradebook(
                course
            ) as gradebook:  # as generating does, in a tenth of the time
                gradebook.find_grade_cell("t-written-answer", "hw1", "hw1").max_score = points
                gradebook.db.commit()
        elif step == "hand":
            with open_gradebook(course.assignment("hw1")) as book:
                book.mark_by_hand("bo", "t-written", HandMark(share := rng.random()))
        elif waivers[-1:] != [step] and (waivers or step != "--undo"):
            command("amend", "hw1", "t-written", step)
            waivers = waivers[:-1] if step == "--undo" else [*waivers, step]
        counted = {"--drop": 0, "--full-marks": 1}[waivers[-1]] if waivers else share
        assert marks(course)["bo"] == pytest.approx(7 + counted * points)


def test_a_mark_given_after_the_points_changed_is_not_scaled(course):
    set_points(course, t_written_answer=8)
    with nbgrader_gradebook(course) as gradebook:
        gradebook.find_grade("t-written-answer", "hw1", "hw1", "ada").manual_score = 2
        gradebook.db.commit()
    assert marks(course) == {"ada": 7, "bo": 13, "cy": 0, "di": None}


@pytest.mark.parametrize("changed", ["release/hw1/data.csv", "submitted/bo/hw1/helpers.py"])
def test_nothing_out_of_date_is_exported_as_final(course, changed):
    Path(changed).write_text("x = 1")
    assert exported()["bo"][0] == "needs-review"
    command("grade", "hw1", "--jobs", 1)
    assert exported()["bo"] == ("graded", "8.5", "9")


def test_a_reader_that_began_before_an_undo_does_not_drop_the_exercise_again(course):
    command("amend", "hw1", "t-number", "--drop")
    with open_gradebook(course.assignment("hw1")) as book:
        command("amend", "hw1", "t-number", "--undo")
        assert {each.student: each.score for each in book.results()} == BEFORE
    assert nbgraders_view(course)[1] == 9
