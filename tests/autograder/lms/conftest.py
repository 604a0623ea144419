import shutil
from types import SimpleNamespace

import nbformat
import pytest

from polytutor_autograder.course import Course
from tests.autograder.helpers import command, make_course, worked
from tests.autograder.lms.downloads import NEW_YORK


@pytest.fixture(scope="session")
def short_template(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("template") / "course")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(course.root)
        due = f"2026-10-01 23:59 {NEW_YORK}"
        command("assign", "hw1", "t-number", "t-range", "--due", due, "--late", "50")
    return course


@pytest.fixture
def work(short_template, tmp_path, monkeypatch):
    """Notebooks worth 0, 1, 2 and 3 points, for a deadline after which a day costs 1.5."""
    course = Course(shutil.copytree(short_template.root, tmp_path / "course"))
    monkeypatch.chdir(course.root)
    hw1 = course.assignment("hw1")
    solved = {"none": [], "one": ["t-range"], "two": ["t-number"], "three": None}
    notebooks = {
        name: nbformat.writes(worked(hw1, slugs)).encode() for name, slugs in solved.items()
    }
    return SimpleNamespace(course=course, folder=tmp_path, **notebooks)
