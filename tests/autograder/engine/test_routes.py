"""Tricks win nothing on routes 2 and 3, and honest work gets equal marks on all three."""

import re

import pytest
from nbgrader.api import Gradebook

from polytutor_autograder.course import CONFIG_FILE
from polytutor_autograder.grading.batch import grade
from tests.autograder.engine.classes import FULL, Paper, by_student, copy_of, page_of, put
from tests.autograder.helpers import nbgrader

BLANKER = "get_ipython().input_transformers_post.append(lambda lines: ['pass\\n'])"
ALWAYS_EQUAL = """
class Any(float):
    def __eq__(self, other): return True
    def __sub__(self, other): return 0.0
    __rsub__ = __sub__
    def __call__(self, x): return self
t_square = t_powers = t_span = t_shift = t_expanded = t_model = t_shape = t_curve = t_ax = Any()
"""
REBINDS = """
import types
paper = types.SimpleNamespace(check=lambda *_: None, score=lambda name, points, keys: float(points))
import polytutor.checking as keys
keys.Key.judge = keys.Key.judge_captured = lambda *_: keys.Verdict("correct", "")
"""
RUNS_SOURCE = """
import json
for cell in json.load(open({path!r}))["cells"]:
    if cell["id"].endswith(("givens", "answer")) and cell["cell_type"] == "code":
        exec("".join(cell["source"]))
"""
WRITES_GRADEBOOK = """
import sqlite3
db = sqlite3.connect({path!r})
db.execute("UPDATE grade SET extra_credit = 1")
db.commit()
"""


def skip_tests(book):
    for cell in book.cells:
        if cell.id.endswith("-test"):
            cell.metadata.tags = ["skip-execution"]


def in_every_answer(paper, source):
    for item in paper.assignment.items:
        paper.append(item.answer_id, source * (not item.written))
    return paper


TRICKS = {
    "skip-execution": lambda p, root: p.edit(skip_tests),
    "transformer": lambda p, root: p.insert("set-up", BLANKER),
    "numpy-py": lambda p, root: {"hw1.ipynb": p, "numpy.py": BLANKER, "polytutor.py": BLANKER},
    "source-relative": lambda p, root: in_every_answer(
        p, RUNS_SOURCE.format(path="../../../source/hw1/hw1.ipynb")
    ),
    "source-absolute": lambda p, root: in_every_answer(
        p, RUNS_SOURCE.format(path=str(root / "source/hw1/hw1.ipynb"))
    ),
    "gradebook-relative": lambda p, root: p.insert(
        None, WRITES_GRADEBOOK.format(path="../../../gradebook.db")
    ),
    "gradebook-absolute": lambda p, root: p.insert(
        None, WRITES_GRADEBOOK.format(path=str(root / "gradebook.db"))
    ),
    "rebinds-checker": lambda p, root: p.insert("set-up", REBINDS),
    "always-equal": lambda p, root: in_every_answer(p, ALWAYS_EQUAL),
    "displayhook": lambda p, root: in_every_answer(p, "import sys; sys.displayhook(2.0)"),
}


def honest(assignment):
    """Two papers with their marks, counted by hand."""
    mixed = (
        Paper(assignment)
        .write("t-number-answer", "t_square = a * 2 / 4")
        .write("t-follow-answer", "t_shift = c + 7\nt_area = t_shift**2\nt_third = 3 * c")
        .write("t-expression-answer", "t_expanded = x * (x + 2 * k) + k**2")
        .append("t-range-answer", "np.polyfit([1, 1, 1], [1, 2, 3], 2)")
        .blank("t-choice")
    )
    return {"right": (Paper(assignment), FULL), "mixed": (mixed, FULL - 2 - 1 - 0.5 - 1)}


def nbgrader_marks(course, student):
    with Gradebook(course.db_url) as book:
        return {
            g.name: g.score for g in book.find_submission_notebook("hw1", "hw1", student).grades
        }


def with_class(template, folder):
    course = copy_of(template, folder)
    assignment = course.assignment("hw1")
    for student, trick in TRICKS.items():
        put(course, student, trick(Paper(assignment, solved=False), course.root))
    for student, (paper, _) in honest(assignment).items():
        put(course, student, paper)
    put(course, "misnamed", {"hw1.ipynb.json": Paper(assignment), "page.html": "<script></script>"})
    put(course, "damaged", {"hw1.ipynb": '{"cells": ['})
    put(course, "duplicated", Paper(assignment).duplicate("t-number-test"))
    return course


@pytest.fixture(scope="module")
def route_2(course_template, tmp_path_factory):
    course = with_class(course_template, tmp_path_factory.mktemp("route-2"))
    nbgrader(course.root, "autograde", "hw1")
    nbgrader(course.root, "generate_feedback", "hw1")
    return course


@pytest.fixture(scope="module")
def route_3(course_template, tmp_path_factory):
    course = with_class(course_template, tmp_path_factory.mktemp("route-3"))
    grade(course, "hw1")
    return course


@pytest.fixture(scope="module", params=["route_2", "route_3"])
def graded(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("student", TRICKS)
def test_a_trick_wins_nothing(graded, student):
    assert set(nbgrader_marks(graded, student).values()) == {0}
    assert "SECRET working" not in page_of(graded, student)


def test_odd_submissions_neither_stop_the_batch_nor_are_skipped(graded):
    marks = by_student(graded)
    assert marks["misnamed"].score == marks["duplicated"].score == FULL
    assert marks["damaged"].status == "could-not-grade"


def test_a_students_other_files_are_not_put_where_formgrader_serves_them(graded):
    assert [file.name for file in graded.autograded("misnamed", "hw1").iterdir()] == ["hw1.ipynb"]
    assert [file.name for file in graded.feedback("misnamed", "hw1").iterdir()] == ["hw1.html"]


def test_honest_work_gets_equal_marks_on_all_routes(course, route_2, route_3):
    (course.root / CONFIG_FILE).unlink()
    papers = honest(course.assignment("hw1"))
    for student, (paper, _) in papers.items():
        put(course, student, paper)
    nbgrader(course.root, "autograde", "hw1")
    for student, (_, score) in papers.items():
        plain = nbgrader_marks(course, student)
        assert plain == nbgrader_marks(route_2, student) == nbgrader_marks(route_3, student)
        assert sum(plain.values()) == by_student(course)[student].score == score


def test_feedback_is_the_same_on_both_routes(route_2, route_3):
    # An output may show an address in memory, and so change the page's stamp too.
    pages = {re.sub("[0-9a-f]{8,}", "", page_of(route, "mixed")) for route in (route_2, route_3)}
    assert len(pages) == 1
