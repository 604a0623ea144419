"""Python's errors, as beginners provoke them, are followed by advice."""

import subprocess
import sys
import warnings

import pytest

from polytutor.checking.question import PRELUDE, run_source
from polytutor.study.errors import advice_for


def advice(code, before=PRELUDE):
    names = run_source(before)
    with warnings.catch_warnings(action="ignore"), pytest.raises(Exception) as caught:
        exec(code, names)
    return advice_for(caught.value, code)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('claim = C  # in quotes, such as "A"', "A letter needs quotes"),
        ('models = [A, C]  # in quotes, such as ["A", "B"]', "A letter needs quotes"),
        ("f = y ~ x + I(x^2)  # in quotes", "R formula"),
        ("mean = 2 + 0.6(3)", "needs a `*`"),
        ("mean = 2 + 0.6x", "needs a `*`"),
        ('b = sp.Symbol("b"); step = b(2 + 1)', "needs a `*`"),
        ("mean = 0.05 * 3^2", "`x**2`"),
        ('square = sp.Symbol("x")^2', "`x**2`"),
        ("squares = [1, 2]**2", "Make it an array"),
        ("g = [1, 2]; mean = g(0)", "square brackets"),
        ("mean = 2 − 3²", "typeset"),
        ("mean = 3.35 thousand", "goes in quotes"),
        ("squares = [1 4 9]", "commas"),
        ("mean = ... + 1", "still there"),
        ("mean = cz", "does not know that name"),
        ("def f(x):\nreturn x", "Indent"),
    ],
)
def test_a_usual_error_is_explained(code, words):
    assert words in advice(code)


def test_a_cell_run_too_early_is_sent_to_the_set_up_cell():
    assert "set-up cell" in advice('wb.check("fitted-mean", 3)', before="")


def test_other_errors_are_left_alone():
    assert advice("1 / 0") == ""


def test_only_a_refusal_by_polytutor_loses_its_library_lines():
    cells = [
        "import json, polytutor as pt; wb = pt.workbook(1)",
        "pt.fit_formula('y ~ bs(x, knots = knots)', {'x': [1, 2], 'y': [3, 4]})",
        "json.loads('{')",
    ]
    # In a process of its own, since a shell once started stays for good.
    script = "from IPython import InteractiveShell as S; s = S.instance(colors='nocolor')\n"
    script += f"for cell in {cells!r}: s.run_cell(cell); print('=====')"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")
    _, refusal, other, _ = run.stdout.split("=====")
    assert "pt.fit_formula(" in refusal and "cannot see Python's variables" in refusal
    assert ".py:" not in refusal
    assert "decoder.py" in other


def test_a_caret_in_a_comment_is_not_blamed():
    error = TypeError("unsupported operand type(s) for +: 'int' and 'NoneType'")
    assert advice_for(error, "# The mean is 2 + z^2.\nmean = 2 + None") == ""
