"""What the lessons' solutions need is loaded once, and not again by each submission."""

import pytest

from polytutor.checking.question import PRELUDE
from polytutor_autograder.commands.simulation import simulated_course
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.sandbox import Step, isolation_problem
from tests.conftest import unavailable


@pytest.mark.parametrize("lessons", [["formulas", "fitting", "glm", "capstone"], ["splines"]])
def test_a_right_submission_imports_nothing_new(tmp_path, lessons):
    if problem := isolation_problem():
        unavailable(problem)
    assignment = simulated_course(tmp_path / "course", lessons)
    questions = [item.bank[0] for item in assignment.items if not item.written]
    sources = [
        "import sys; loaded = set(sys.modules)",
        PRELUDE,
        *(f"{question.setup}\n{question.solution}" for question in questions),
        "print(sorted(sys.modules.keys() - loaded))",
    ]
    with Plan.of(assignment).runner() as runner:
        results = runner.run([Step(source) for source in sources])
    assert [o for result in results for o in result.outputs if o["output_type"] == "error"] == []
    assert results[-1].outputs[0]["text"] == "[]\n"
