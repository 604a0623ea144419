import pytest

from polytutor_autograder.commands.simulation import simulate
from polytutor_autograder.commands.simulation.accidents import ACCIDENTS
from polytutor_autograder.course import Course
from polytutor_autograder.grading import batch
from polytutor_autograder.sandbox import isolation_problem
from tests.autograder.helpers import command, graded_results


@pytest.mark.skipif(bool(isolation_problem()), reason="these notebooks are run in the sandbox")
def test_grading_finds_what_was_planted_through_every_accident(course):
    planted = simulate(course.assignment("hw1"), 56)
    assert {each.accident for each in planted} == {None, *ACCIDENTS}
    handed_in = [path.read_bytes() for path in course.root.glob("submitted/*/hw1/*")]
    assert len(set(handed_in)) == len(handed_in) == 55
    results = graded_results(course, "hw1", batch.Options(feedback=False))
    assert {r.student: r.score for r in results} == {each.student: each.score for each in planted}


def test_demo_is_labelled_graded_and_never_mixed_with_real_work(tmp_path):
    printed = command("demo", tmp_path / "demo", "--students", 3)
    assert "simulated" in printed
    assert "Graded 3 submissions" in printed
    assert "polytutor-course report hw1" in printed
    assert Course(tmp_path / "demo").simulated
    with pytest.raises(ValueError, match="is in use"):
        command("demo", tmp_path)
