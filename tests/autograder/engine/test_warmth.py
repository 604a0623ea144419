"""What the lessons' solutions need is loaded once, and not again by each submission."""

from polytutor.checking.question import PRELUDE
from polytutor_autograder.commands.simulation import simulated_course
from polytutor_autograder.sandbox import Runner, Step, isolation_problem
from polytutor_autograder.sandbox.isolation import LIBRARIES
from tests.conftest import unavailable

# A library may load one of its own modules late whenever it likes, which is no fault of ours.
NEWLY_LOADED = f"""
new = sys.modules.keys() - loaded
print(sorted(name for name in new if name in {LIBRARIES} or name.startswith("polytutor.")))
"""


def test_a_right_submission_imports_no_new_library_and_nothing_of_ours(tmp_path):
    if problem := isolation_problem():
        unavailable(problem)
    assignment = simulated_course(tmp_path / "course", ["formulas", "glm", "capstone", "splines"])
    questions = [item.bank[0] for item in assignment.items if not item.written]
    solutions = (f"{question.setup}\n{question.solution}" for question in questions)
    sources = ["import sys; loaded = set(sys.modules)", PRELUDE, *solutions, NEWLY_LOADED]
    with Runner() as runner:
        results = runner.run([Step(source) for source in sources])
    assert [o for result in results for o in result.outputs if o["output_type"] == "error"] == []
    assert results[-1].outputs[0]["text"] == "[]\n"
