"""A simulated course as format 1 stored it. Never regenerate the zip: add one for a new format.

`hw1` has personal numbers, 8 automatic points and 2 written, and takes 10% a day for lateness.
Ada has all 8, and 1.5 by hand. Bo gave the slope for the change (2 points), left the written
answer blank and was a day late (1 point). Cy handed in a PDF, and Di nothing.
"""

import csv
import shutil
from pathlib import Path

import pytest

from polytutor_autograder.course import Course
from polytutor_autograder.gradebook.results import results
from polytutor_autograder.grading.batch import Options, grade
from tests.autograder.helpers import command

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


def assert_as_recorded(found):
    assert {result.student: (result.status, result.score) for result in found} == RECORDED
    ada, bo, *_ = found
    written = ada.exercises["explain-the-effect"]
    assert (written.score, written.comment) == (1.5, "Give figures in dollars.")
    assert bo.exercises["one-unit-change"].mistakes == ("slope-for-unit-change",)


def test_its_results_are_read(course):
    assert_as_recorded(results(course, "hw1"))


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
    assert_as_recorded(summary.results)
    assert "Simulated Cy (cy): hw1.pdf is a PDF" in command("grade", "hw1")


def test_a_forced_regrade_gives_the_same_marks_and_keeps_the_manual_one(course):
    summary = grade(course, "hw1", Options(jobs=1, force=True))
    assert summary.graded == ["ada", "bo", "cy"]
    assert_as_recorded(summary.results)
    page = (course.feedback("ada", "hw1") / "hw1.html").read_text(encoding="utf-8")
    assert "Feedback for Simulated Ada (ada)" in page
    assert "Give figures in dollars." in page
