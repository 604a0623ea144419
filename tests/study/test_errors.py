"""Python's errors, as beginners provoke them, are followed by advice."""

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
