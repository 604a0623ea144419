"""Route 1: the source notebook in a course that knows nothing of polytutor."""

import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from nbgrader.api import Gradebook

from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.grading import batch
from tests.autograder.helpers import cell, hand_in, nbgrader, questions_for, worked

NOISY = """\
import sys, warnings
def t_curve(x):
    warnings.warn("careful")
    print("note", file=sys.stderr)
    return m * x * x
"""
# Worth 0 of 2, then 2 of 3 by following through from a wrong first part, and 1 of 1.
HALF_RIGHT = {
    "t-number": "t_square = a * 2 / 4",
    "t-follow": "t_shift = c + 7\nt_area = t_shift**2\nt_third = 3 * c",
    "t-function": NOISY,
}


def scores(root, name):
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as gradebook:
        return {each.student_id: each.score for each in gradebook.assignment_submissions(name)}


def plain_copy(course, root):
    for folder in ("source", "submitted"):
        shutil.copytree(course.root / folder, root / folder)
    return root


def test_right_half_right_and_blank_with_and_without_our_configuration(course, tmp_path):
    assignment = course.assignment("hw1")
    hand_in(assignment, "right", worked(assignment))
    hand_in(assignment, "half", worked(assignment, ["t-range", "t-plot"], answers=HALF_RIGHT))
    hand_in(assignment, "blank", worked(assignment, []))
    plain = plain_copy(course, tmp_path / "plain")

    # The instructor also makes the first exercise worth 5 and not 2, and the range 0.5 and not 1.
    source = nbformat.read(plain / "source/hw1/hw1.ipynb", 4)
    cell(source, "t-number-test").metadata.nbgrader.points = 5
    cell(source, "t-range-test").metadata.nbgrader.points = 0.5
    nbformat.write(source, plain / "source/hw1/hw1.ipynb")
    nbgrader(plain, "generate_assignment", "hw1")
    assert "SECRET" not in (plain / "release/hw1/hw1.ipynb").read_text(encoding="utf-8")
    shutil.copy(plain / "release/hw1/hw1.ipynb", plain / "submitted/blank/hw1")
    nbgrader(plain, "autograde", "hw1")
    assert scores(plain, "hw1") == {"right": 14.5, "half": 4.5, "blank": 0}

    nbgrader(course.root, "autograde", "hw1")
    assert scores(course.root, "hw1") == {"right": 12, "half": 5, "blank": 0}


def test_personal_marks_agree_between_stock_nbgrader_and_the_engine(
    empty_course, tmp_path, monkeypatch
):
    monkeypatch.setenv("JUPYTERHUB_USER", "the-instructor")
    monkeypatch.setattr("polytutor_autograder.assigning.selection.DRAWS_A_PAPER", 60)
    exercises = ["t-number=0.1", "t-follow=1", "t-choice"]
    assignment, _ = assign(empty_course, "own", exercises, personal=True)

    def typed_for(student_id):
        return {
            question.slug: "\n".join(f"{p.name} = {p.key.text!r}" for p in question.parts)
            for question in questions_for(assignment, student_id)
        }

    hand_in(assignment, "4711", worked(assignment, [], " José ", typed_for("josé")))
    hand_in(assignment, "on-hub", worked(assignment, [], "", typed_for("on-hub")))
    plain = plain_copy(empty_course, tmp_path / "plain")
    nbgrader(plain, "generate_assignment", "own")
    nbgrader(plain, "autograde", "own")
    batch.grade(empty_course, "own", batch.Options(jobs=1))
    assert scores(plain, "own") == scores(empty_course.root, "own") == {"4711": 2.1, "on-hub": 2.1}


@pytest.mark.parametrize(
    ("fixture", "name", "says"),
    [("course", "hw1", "Not attempted"), ("personal_course", "own", "Enter your id first")],
)
def test_an_untouched_release_runs_to_its_end(request, monkeypatch, fixture, name, says):
    monkeypatch.delenv("JUPYTERHUB_USER", raising=False)
    notebook = nbformat.read(request.getfixturevalue(fixture).release(name) / f"{name}.ipynb", 4)
    NotebookClient(notebook).execute()
    outputs = [output for each in notebook.cells for output in each.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"display_data"}
    assert says in cell(notebook, "t-plot-test").outputs[0].data["text/markdown"]
