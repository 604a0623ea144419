"""Personal numbers as students really use them, graded by nbgrader's own command and by ours."""

import pytest
from nbformat.v4 import new_output

from polytutor.editions.personal import ID_METADATA
from polytutor_autograder.assigning.assign import assign
from polytutor_autograder.grading.batch import Options, grade
from tests.autograder.engine.classes import FULL, Paper, by_student, copy_of, put
from tests.autograder.helpers import graded_results, nbgrader

NUMBER = "t-number-answer"


def in_figures(paper):
    """Answer with a number, which is right for one draw only."""
    return paper.write(NUMBER, f"t_square = {paper.questions['t-number'].parts[0].key.text!r}")


def shown_for(paper, student_id):
    output = new_output("display_data", {"text/plain": ""}, metadata={ID_METADATA: student_id})
    paper["t-number-givens"].outputs = [output]
    return paper


FULL_MARKS = {
    "ada": lambda p: p,
    "bo": lambda p: p.write("student-id", "student_id = ' B O '"),
    "cy": lambda p: p.write("student-id", 'student_id = ""'),
    "di": lambda p: shown_for(p.write("student-id", "student_id = di"), "di"),
    "ed": lambda p: p.delete("student-id").insert(None, "student_id = 'Ed'").forget(),
    "flo": lambda p: p.write(NUMBER, f"paper.show('t-number')\n{p[NUMBER].source}"),
    "gus": lambda p: {"own (1).ipynb.json": p},
}


@pytest.fixture(scope="module", params=["autograde", "grade"])
def marks(request, personal_template, tmp_path_factory):
    course = copy_of(personal_template, tmp_path_factory.mktemp("personal"))
    assignment = course.assignment("own")
    for student, change in FULL_MARKS.items():
        put(course, student, change(in_figures(Paper(assignment, student_id=student))), "own")
    put(course, "hal", shown_for(Paper(assignment, student_id="hal"), "harold"), "own")
    if request.param == "autograde":
        nbgrader(course.root, "autograde", "own")
    else:
        grade(course, "own")
    return by_student(course, "own")


@pytest.mark.parametrize("student", FULL_MARKS)
def test_each_student_is_marked_on_their_own_numbers(marks, student):
    assert (marks[student].status, marks[student].score) == ("graded", FULL), marks[student]


def test_an_id_changed_after_the_numbers_were_shown_is_flagged(marks):
    assert marks["hal"].flagged
    assert "shows the numbers for 'harold'" in marks["hal"].notes[0]


def test_code_copied_from_a_classmate_is_wrong(empty_course, monkeypatch):
    monkeypatch.setattr("polytutor_autograder.assigning.selection.DRAWS_A_PAPER", 120)
    assignment, _ = assign(empty_course, "own", ["effects"], personal=True)
    for student in ("ada", "bo"):
        copied = Paper(assignment, student_id="ada").write(
            "student-id", f"student_id = {student!r}"
        )
        put(empty_course, student, copied, "own")
    ada, bo = graded_results(empty_course, "own", Options(jobs=1))
    assert ada.score == sum(item.points for item in assignment.items if not item.written)
    assert bo.score <= ada.score / 4
