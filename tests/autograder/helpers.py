"""Making a test course, and working and handing in its notebooks as a student would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from typer.testing import CliRunner

from polytutor.checking.question import run_source
from polytutor_autograder.assigning import assign as assigning
from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.assigning.new_course import init_course
from polytutor_autograder.cli import app
from polytutor_autograder.course import SEED_FILE
from polytutor_autograder.gradebook.book import class_results
from polytutor_autograder.gradebook.stored import HandMark
from polytutor_autograder.grading.batch import grade

# The same numbers in every run.
REAL_SALT = assigning.new_salt
assigning.new_salt = lambda: ""

LESSONS = Path(__file__).parent / "lessons"
SEED = "0123456789abcdef-test-seed"


def make_course(root, name=None, **options):
    """A course with a fixed seed and the lesson `kinds`, assigned as `name` if that is given."""
    course = init_course(root)
    (root / SEED_FILE).write_text(SEED, encoding="utf-8")
    shutil.copytree(LESSONS, course.lessons, dirs_exist_ok=True)
    if name:
        assign(course, name, ["kinds"], **options)
    return course


def edit_lesson(course, old, new):
    path = course.lessons / "kinds/exercises.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def given(assignment, slug, student_id=""):
    """The variables that an exercise's set-up gives a student."""
    item = next(item for item in assignment.items if item.slug == slug)
    return run_source(item.question_for(student_id).setup)


def marks(course, name="hw1"):
    return {result.student: result.score for result in class_results(course.assignment(name))}


def graded_results(course, name, options=None, progress=None):
    """The results that grading gives as it goes, which must be those that it leaves."""
    told = []
    grade(course, name, options, progress, told.append)
    told.sort(key=lambda result: result.student)
    left = class_results(course.assignment(name))
    assert [(r.in_brief, r.score) for r in told] == [(r.in_brief, r.score) for r in left]
    return told


def questions_for(assignment, student_id):
    return [item.question_for(student_id) for item in assignment.items]


def nbgrader_gradebook(course):
    """The gradebook through nbgrader's own interface, for use in a `with` block."""
    from nbgrader.api import Gradebook

    return Gradebook(course.db_url, course.course_id)


def give_mark(book, student, slug, score, comment="", checklist=()):
    """Enter a mark in points, as reading a marker's sheet does."""
    item = next(item for item in book.assignment.items if item.slug == slug)
    share = score / (book.terms.points[item.grade_id] or 1)
    book.mark_by_hand(student, slug, HandMark(share, comment, tuple(checklist)))


def cell(notebook, cell_id):
    return next(each for each in notebook.cells if each.get("id") == cell_id)


def worked(assignment, solve=None, student_id=None, answers=None):
    """The released notebook with these slugs solved (by default, all), and `answers` by slug."""
    notebook = nbformat.from_dict(assignment.master)
    if student_id is not None:
        cell(notebook, "student-id").source = f"student_id = {student_id!r}"
    for item in assignment.items:
        if solve is None or item.slug in solve:
            solution = item.question_for(student_id or "").solution
            cell(notebook, item.answer_id).source = "It bends." if item.written else solution
    for slug, source in (answers or {}).items():
        cell(notebook, f"{slug}-answer").source = source
    return notebook


def hand_in(assignment, student, notebook, timestamp=None):
    """File a notebook under submitted/, and return its path."""
    folder = assignment.course.submitted(student, assignment.name)
    folder.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, folder / f"{assignment.name}.ipynb")
    if timestamp:
        (folder / "timestamp.txt").write_text(timestamp, encoding="utf-8")
    return folder / f"{assignment.name}.ipynb"


def command(*arguments):
    """Run polytutor-course in this process and return what it printed; errors are raised."""
    result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def nbgrader(root, *arguments):
    """Run nbgrader's own command line in a course's folder."""
    active = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    done = subprocess.run(
        [sys.executable, "-m", "nbgrader", *arguments],
        cwd=root,
        env=os.environ | active,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stderr
