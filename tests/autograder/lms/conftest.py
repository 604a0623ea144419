from types import SimpleNamespace

import nbformat
import pytest

from tests.autograder.helpers import command, worked
from tests.autograder.lms.downloads import NEW_YORK


@pytest.fixture
def work(empty_course):
    """Notebooks worth 0, 1, 2 and 3 points, for a deadline after which a day costs 1.5."""
    due = f"2026-10-01 23:59 {NEW_YORK}"
    command("assign", "hw1", "t-number", "t-range", "--due", due, "--late", "50")
    hw1 = empty_course.assignment("hw1")
    solved = {"none": [], "one": ["t-range"], "two": ["t-number"], "three": None}
    notebooks = {
        name: nbformat.writes(worked(hw1, slugs)).encode() for name, slugs in solved.items()
    }
    return SimpleNamespace(course=empty_course, folder=empty_course.root.parent, **notebooks)
