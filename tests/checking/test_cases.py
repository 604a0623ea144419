"""The model-labelled cases in cases.jsonl: a key, an answer, and the status it must get."""

import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from polytutor import checking
from polytutor.checking import Form, Key

LINES = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
NAMES = {
    **vars(checking),
    **{"np": np, "pd": pd, "sp": sp, "Fraction": Fraction, "Decimal": Decimal},
    **{"x": sp.Symbol("x"), "z": sp.Symbol("z")},
}


def through_json(data):
    return json.loads(json.dumps(data, allow_nan=False))


def test_all_the_cases_are_here():
    assert len(CASES) == 190


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: f"{case['key'][:20]} {case['answer'][:40]}"
)
def test_case_holds_in_the_notebook_and_in_the_grader(case):
    key, answer = eval(case["key"], NAMES), eval(case["answer"], NAMES)
    verdict = key.judge(answer)
    assert verdict.status == case["status"], case["why"]

    form = Form.from_data(through_json(key.form.to_data()))
    captured = through_json(form.capture(answer))
    graded = Key.from_data(through_json(key.to_data())).judge_captured(captured)
    assert (graded.status, graded.message) == (verdict.status, verdict.message)

    readable = verdict.status not in ("blank", "unreadable")
    assert form.read(captured).status == ("unmarked" if readable else verdict.status)
    assert verdict.read_as or not readable
    assert verdict.message or verdict.status == "correct"


@pytest.mark.parametrize("source", sorted({case["key"] for case in CASES}))
def test_displayed_answer_is_correct_when_typed_back(source):
    key = eval(source, NAMES)
    assert key.judge(key.text).status == "correct"
    assert Key.from_data(through_json(key.to_data())) == key
