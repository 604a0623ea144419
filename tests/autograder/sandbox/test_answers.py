"""Answers come back as plain data, which is judged outside the sandbox."""

import pytest

from polytutor.checking import Expression, Function, Number, Numbers, Plot
from polytutor_autograder.sandbox import Step
from tests.autograder.sandbox.helper import shown

NUMBER = Number(0.35)
SQUARE = Function(lambda x: x**2, probes=[1, 2, 3])


def forms(**keys):
    return {name: key.form.to_data() for name, key in keys.items()}


@pytest.mark.parametrize(
    ("key", "source"),
    [
        (NUMBER, "answer = 7 / 20"),
        (NUMBER, "answer = 0.35; print('x' * 20_000_000); 1 / 0"),
        (Numbers([1, 4, 9]), "import numpy; answer = numpy.arange(1, 4) ** 2"),
        (Expression("x^2 + 2x + 1"), "import sympy; answer = (sympy.Symbol('x') + 1) ** 2"),
        (SQUARE, "def answer(x):\n    print(x)\n    return x * x"),
        (
            Plot([([1, 2, 3], [1, 4, 9])]),
            "import matplotlib.pyplot as plt\n"
            "answer = plt.gca(); answer.plot([1, 2, 3], [1, 4, 9]); plt.show()",
        ),
    ],
)
def test_a_right_answer_survives_the_crossing(runner, key, source):
    (result,) = runner.run([Step(source, forms(answer=key))])
    assert key.judge_captured(result.answers["answer"]).status == "correct"


def test_variables_are_captured_as_they_stand(runner):
    wanted = forms(a=NUMBER, b=NUMBER)
    sources = ["a = ...", "a = 1", "a = b = 2; exit()", ""]
    results = runner.run([Step(source, wanted) for source in sources])
    assert [each.answers for each in results] == [{"a": None}, {"a": 1}, {"a": 1}, {"a": 1}]


@pytest.mark.parametrize("body", ["return 9**9**9", "import os; os._exit(0)"])
def test_a_function_that_is_stopped_loses_only_its_own_answer(runner, body):
    step = Step(f"a = 1; b = 2\ndef f(x): {body}", forms(a=NUMBER, f=SQUARE, b=NUMBER))
    result, later = runner.run([step, Step("a + b")])
    assert result.stopped.endswith("while `f` was being checked")
    assert (result.answers, shown(later)) == ({"a": 1, "b": 2}, "3")


def test_an_object_that_equals_everything_is_not_right(runner):
    source = "class Yes:\n    def __eq__(self, other): return True\nanswer = Yes()"
    (result,) = runner.run([Step(source, forms(answer=NUMBER))])
    assert NUMBER.judge_captured(result.answers["answer"]).credit == 0
