"""A lesson and a practice paper as version 0.1 wrote them, half worked. Never regenerate them."""

import shutil
from pathlib import Path

import pytest

from polytutor.study.marking import mark_notebook

ATTEMPTED = {
    "02_effects.ipynb": {
        "one-unit-change": "correct",
        "change-in-dollars": "correct",
        "unit-change-formula": "correct",
        "slope-at-a-score": "wrong",
        "sign-of-the-square": "correct",
        "turning-point": "correct",
    },
    "paper.ipynb": {
        "sign-of-the-square": "correct",
        "matching-slope": "wrong",
        "predict-from-centered": "correct",
    },
}


@pytest.mark.parametrize("name", ATTEMPTED)
def test_a_worked_notebook_runs_and_keeps_its_marks(name, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("notebooks-0.1.zip"), tmp_path)
    result = mark_notebook(tmp_path / name, seconds=60)
    statuses = {row["id"]: row["status"] for row in result["exercises"] if row["status"] != "blank"}
    assert statuses == ATTEMPTED[name]
    assert result["notes"] == []
