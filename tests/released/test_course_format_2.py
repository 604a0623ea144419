"""A simulated course as format 2 stored it. Never regenerate the zip: add one for a new format.

`hw1` has personal numbers, two exercises of 2 points and a written one of 3. Ada has both
exercises right. Bo missed the first, which was then amended to full marks. A marker's sheet gave
each of them two of the three written points. Cy was given 5 for work on paper, and Di nothing.
"""

import shutil
from pathlib import Path

import pytest

from polytutor_autograder.course import Course
from polytutor_autograder.grading.batch import Options, grade
from polytutor_autograder.sandbox import Runner
from tests.autograder.helpers import command, marks

RECORDED = {"ada": 6, "bo": 6, "cy": 5, "di": None}


@pytest.fixture
def course(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("course-format-2.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path)


def test_its_marks_are_read(course):
    assert marks(course) == RECORDED


def test_a_forced_regrade_takes_its_saved_answers_and_runs_nothing(course, monkeypatch):
    monkeypatch.delattr(Runner, "run")
    summary = grade(course, "hw1", Options(jobs=1, force=True))
    assert summary.graded == ["ada", "bo"]
    assert marks(course) == RECORDED


def test_its_amendment_can_be_undone(course):
    command("amend", "hw1", "one-unit-change", "--undo")
    assert marks(course) == RECORDED | {"bo": 4}


def test_its_markers_sheet_is_known_to_have_been_read(course):
    assert "2 had been read before" in command("sheets", "hw1", "--read")
