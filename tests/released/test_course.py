"""A simulated course as format 1 stored it. Never regenerate the zip: add one for a new format.

`hw1` has personal numbers, 8 automatic points and 2 written, and takes 10% a day for lateness.
Ada has all 8, and 1.5 by hand. Bo gave the slope for the change (2 points), left the written
answer blank and was a day late (1 point). Cy handed in a PDF, and Di nothing.
"""

import csv
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from polytutor_autograder.assigning.amend import corrected_bank
from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.book import class_results, open_gradebook
from polytutor_autograder.grading.batch import Options, grade
from polytutor_autograder.sandbox import isolation_problem
from tests.autograder.helpers import command, graded_results, marks, nbgrader_gradebook

ISOLATED = not isolation_problem()  # this work has no records, so it must be run
RECORDED = {
    "ada": ("graded", 9.5),
    "bo": ("graded", 5),
    "cy": ("could-not-grade", None),
    "di": ("missing", None),
}


@pytest.fixture
def course(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("course-format-1.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path)


def assert_as_recorded(results):
    found = list(results)
    assert {result.student: (result.status, result.score) for result in found} == RECORDED
    ada, bo, *_ = found
    written = ada.exercises["explain-the-effect"]
    assert (written.score, written.comment) == (1.5, "Give figures in dollars.")
    assert bo.exercises["one-unit-change"].mistakes == ("slope-for-unit-change",)


def test_its_results_are_read(course):
    assert_as_recorded(class_results(course.assignment("hw1")))


def test_its_marks_are_exported(course):
    command("export", "hw1", "-o", "marks.csv")
    rows = csv.DictReader(Path("marks.csv").read_text(encoding="utf-8").splitlines())
    assert [(row["student"], row["score"]) for row in rows] == [
        ("ada", "9.5"),
        ("bo", "5"),
        ("cy", ""),
        ("di", ""),
    ]


def test_its_report_names_the_mistake_and_the_students(course):
    command("report", "hw1", "-o", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "slope-for-unit-change" in page
    assert "Simulated Cy" in page


def test_grading_finds_nothing_to_do(course):
    summary = grade(course, "hw1")
    assert (summary.graded, summary.unchanged) == ([], 3)
    assert_as_recorded(class_results(course.assignment("hw1")))
    assert "Simulated Cy (cy): hw1.pdf is a PDF" in command("grade", "hw1")


def test_a_forced_regrade_gives_the_same_marks_and_keeps_the_manual_one(course):
    summary = grade(course, "hw1", Options(jobs=1, force=True, sandbox=ISOLATED))
    assert summary.graded == ["ada", "bo", "cy"]
    assert_as_recorded(class_results(course.assignment("hw1")))
    page = (course.feedback("ada", "hw1") / "hw1.html").read_text(encoding="utf-8")
    assert "Feedback for Simulated Ada (ada)" in page
    assert "Give figures in dollars." in page


def test_it_can_be_amended(course):
    command("amend", "hw1", "explain-the-effect", "--drop")
    assert marks(course) == {"ada": 8, "bo": 5.2, "cy": None, "di": None}
    command("amend", "hw1", "explain-the-effect", "--undo")
    command("amend", "hw1", "one-unit-change", "--accept", "slope-for-unit-change")
    assert marks(course) == {"ada": 9.5, "bo": 7, "cy": None, "di": None}


def test_its_draws_are_found_again_for_rekeying_though_it_kept_no_givens(course):
    assignment = course.assignment("hw1")
    for item in (item for item in assignment.items if not item.written):
        corrected = corrected_bank(assignment, item)
        assert [q.parts[0].key.text for q in corrected] == [q.parts[0].key.text for q in item.bank]


def test_work_whose_answers_were_not_kept_is_amended_by_the_next_grading(course):
    # Format 1 kept captured answers only where numbers were personal.
    with closing(sqlite3.connect(course.db_path)) as db, db:
        for rowid, text in db.execute("SELECT rowid, findings FROM polytutor_findings").fetchall():
            text = json.dumps(json.loads(text) | {"answers": {}})
            db.execute("UPDATE polytutor_findings SET findings = ? WHERE rowid = ?", [text, rowid])
    printed = command("amend", "hw1", "one-unit-change", "--accept", "slope-for-unit-change")
    assert "until `grade` has run (2)" in printed
    assert list(class_results(course.assignment("hw1")))[1].status == "needs-review"
    _, bo, *_ = graded_results(course, "hw1", Options(jobs=1, sandbox=ISOLATED))
    assert (bo.status, bo.score) == ("graded", 7)


def test_an_extension_that_was_kept_as_an_empty_submission_is_one_no_longer(course):
    with nbgrader_gradebook(course) as gradebook, gradebook.db.no_autoflush:
        gradebook.add_submission("hw1", "di").extension = timedelta(days=2)
        gradebook.db.commit()
    with open_gradebook(course.assignment("hw1")) as book:
        assert book.result("di").status == "missing"
        entry = book.result("di").entry
    assert (entry.notebook_id, entry.extension) == (None, timedelta(days=2))
