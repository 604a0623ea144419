"""A simulated student's folder as version 0.2 wrote it. Never regenerate the zip.

They gave the slope in 2.1 and got 2.2 right, and then sat a paper and a case paper without a miss.
"""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from polytutor.cli import app
from polytutor.study.marking import mark_notebook


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("workbook-0.2.zip"), tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "score", "out_of"),
    [("02_effects.ipynb", 1, 11), ("paper.ipynb", 6, 6), ("case.ipynb", 2, 2)],
)
def test_a_worked_notebook_keeps_its_marks(folder, name, score, out_of):
    result = mark_notebook(folder / name, seconds=120)
    assert (result["score"], result["max_score"], result["notes"]) == (score, out_of, [])


def test_its_record_is_read(folder):
    printed = CliRunner().invoke(app, ["progress", str(folder), "--json"]).output
    tried = {
        row["id"]: (row["attempts"], row["unaided"]) for row in json.loads(printed)["exercises"]
    }
    assert (tried["one-unit-change"], tried["change-in-dollars"]) == ((1, False), (1, True))
