import json
import math
import sys
import warnings

import numpy as np
import pandas as pd
import pytest

import polytutor as pt
from polytutor.checking import Form, Function, Key, Mistake, guard

SQUARE = Function(lambda x: x**2, probes=[3, -4, 0.5, 0])
DESIGN = Function(
    lambda x, degree: np.vander(x, degree + 1, increasing=True),
    probes=[([1, 2, 3], 2), (np.array([-1.5, 0.5]), 3)],
)


def noisy(x):
    print("working")
    warnings.warn("careful", stacklevel=1)
    return x * x


def overwrites(x, degree):
    table = np.column_stack([x**power for power in range(degree + 1)])
    x[:] = 0
    return pd.DataFrame(table)


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        (SQUARE, lambda x: math.pow(x, 2)),
        (SQUARE, lambda xs: [x * x for x in xs]),
        (SQUARE, lambda xs: xs.astype(np.float32) ** 2),
        (SQUARE, np.square),
        (SQUARE, np.poly1d([1, 0, 0])),
        (SQUARE, pt.Polynomial([0, 0, 1])),
        (SQUARE, noisy),
        (DESIGN, overwrites),
        (DESIGN, lambda x, degree: [[v**p for p in range(degree + 1)] for v in x]),
        (Function(lambda x: x > 2, probes=[1, 3]), lambda x: np.bool_(x >= 2.5)),
    ],
)
def test_a_right_function_however_it_is_written(key, answer, capsys, recwarn):
    assert [key.judge(answer).status for _ in range(2)] == ["correct"] * 2
    assert not capsys.readouterr().out and not recwarn


def test_feedback_shows_a_failing_input_and_the_students_output_only():
    verdict = SQUARE.judge(lambda x: abs(x) * x)
    assert verdict.message.startswith("Given `-4`, your function gives `-16`.")
    assert verdict.mistake is None
    assert (verdict.picture.xs, verdict.picture.yours) == ((-4, 0, 0.5, 3), (-16, 0, 0.25, 9))


def test_a_misconception_is_named_beside_a_failing_input():
    mistakes = [Mistake("double", "Not twice.", Function.of(lambda x: 2 * x, probes=SQUARE.probes))]
    verdict = SQUARE.judge(lambda x: x + x, mistakes)
    assert verdict.mistake == "double"
    assert verdict.message == "Given `3`, your function gives `6`. Not twice."


@pytest.mark.parametrize(
    ("key", "answer", "name"),
    [
        (SQUARE, lambda x: -(x**2), "wrong-sign"),
        (SQUARE, lambda x: x ^ 2, "caret-is-xor"),
        (Function(lambda x: x**2, probes=[3, 5]), lambda x: x ^ 2, "caret-is-xor"),
        (DESIGN, lambda x, degree: np.vander(x, degree + 1), "reversed-order"),
        (DESIGN, lambda x, degree: [x**p for p in range(degree + 1)], "transposed"),
    ],
)
def test_general_slips_are_named(key, answer, name):
    verdict = key.judge(answer)
    assert (verdict.status, verdict.mistake) == ("wrong", name)


def test_a_caret_that_raises_on_every_input_is_told_to_use_stars():
    verdict = Function(lambda x: x**2, probes=[0.5, [1.5, 2]]).judge(lambda x: x ^ 2)
    assert verdict.status == "unreadable" and "`**`" in verdict.message


def test_an_error_is_reported_with_its_input_and_its_words_stay_out_of_the_message():
    def picky(x):
        if np.any(x < 0):
            raise type("Mine", (ValueError,), {})("<script>")
        return x * x

    verdict = SQUARE.judge(picky)
    assert verdict.message.startswith("Given `-4`, your function raises `ValueError`.")
    assert (verdict.status, verdict.read_as) == ("wrong", "ValueError: <script>")


def stub(x):
    """Square x."""
    ...


def unimplemented(x):
    raise NotImplementedError


@pytest.mark.parametrize(
    "answer", [..., None, stub, unimplemented, lambda x: ..., lambda x: x * ...]
)
def test_an_unwritten_function_is_blank(answer):
    assert SQUARE.judge(answer).status == "blank"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (9, "no brackets"),
        ("x**2", "function itself"),
        (lambda x: print(x * x), "`return`"),
        (lambda: 9, "`TypeError`"),
        (lambda x: sys.exit(), "`SystemExit`"),
        (lambda x: (x for _ in range(2)), "generator"),
    ],
)
def test_what_gives_no_numbers_is_unreadable(answer, words):
    verdict = SQUARE.judge(answer)
    assert verdict.status == "unreadable" and words in verdict.message


def spins(x):
    while True:
        pass


def spins_and_swallows(x):
    while True:
        try:  # noqa: SIM105
            spins(x)
        except:  # noqa: E722
            pass


@pytest.mark.parametrize("answer", [spins, spins_and_swallows, lambda x: sum(iter(lambda: 1, 0))])
def test_an_endless_loop_is_stopped(answer, monkeypatch):
    monkeypatch.setattr(guard, "CPU_SECONDS", 0.05)
    tracer = sys.gettrace()
    assert "too long" in SQUARE.judge(answer).message
    assert sys.gettrace() is tracer


def test_key_and_form_survive_json():
    key = Key.from_data(json.loads(json.dumps(DESIGN.to_data())))
    form = Form.from_data(json.loads(json.dumps(DESIGN.form.to_data())))
    assert key == DESIGN
    assert key.judge_captured(json.loads(json.dumps(form.capture(overwrites)))).status == "correct"


@pytest.mark.parametrize(
    ("function", "probes"), [(abs, []), (lambda x: 1 / x, [1, 0]), (abs, [math.nan]), (3, [1])]
)
def test_a_bad_key_is_refused(function, probes):
    with pytest.raises(ValueError, match=r"probe|key|function"):
        Function(function, probes=probes)
