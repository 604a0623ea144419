"""Courses made from the private lesson in lessons/kinds; see helpers.py for handing work in.

Each is made once and copied for a test. `hw1` is the whole lesson: 12 automatic points and 2
written. `own` is the same with personal numbers.
"""

import shutil

import pytest

from polytutor_autograder.course import Course


def _made(root, name=None, **options):
    # Imported here, so that tests which need no course do not wait for nbgrader.
    from tests.autograder.helpers import make_course

    return make_course(root, name, **options)


def _copy(template, tmp_path, monkeypatch):
    root = shutil.copytree(template.root, tmp_path / "course")
    monkeypatch.chdir(root)
    return Course(root)


@pytest.fixture(scope="session")
def course_template(tmp_path_factory):
    return _made(tmp_path_factory.mktemp("template") / "course", "hw1")


@pytest.fixture(scope="session")
def personal_template(tmp_path_factory):
    return _made(tmp_path_factory.mktemp("template") / "course", "own", personal=True)


@pytest.fixture(scope="session")
def empty_template(tmp_path_factory):
    return _made(tmp_path_factory.mktemp("template") / "course")


@pytest.fixture
def empty_course(empty_template, tmp_path, monkeypatch):
    """A course with the private lesson and no assignment, as the working folder."""
    return _copy(empty_template, tmp_path, monkeypatch)


@pytest.fixture
def course(course_template, tmp_path, monkeypatch):
    """A course with `hw1` assigned, as the working folder."""
    return _copy(course_template, tmp_path, monkeypatch)


@pytest.fixture
def personal_course(personal_template, tmp_path, monkeypatch):
    """A course with `own` assigned, as the working folder."""
    return _copy(personal_template, tmp_path, monkeypatch)
