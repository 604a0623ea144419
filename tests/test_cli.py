import json
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from polytutor import lessons
from polytutor.checking.vetting import draw
from polytutor.cli import print_paper, start
from polytutor.editions import files
from polytutor.editions.case import case_notebook
from polytutor.editions.cells import code, file_text, notebook
from polytutor.editions.practice import practice
from polytutor.errors import InputError
from tests.conftest import ROOT


def polytutor(*arguments, cwd):
    command = [sys.executable, "-m", "polytutor", *map(str, arguments)]
    in_utf8 = os.environ | {"PYTHONIOENCODING": "utf-8"}  # a Windows pipe's is not
    return subprocess.run(command, cwd=cwd, env=in_utf8, capture_output=True, encoding="utf-8")


def test_the_committed_notebooks_equal_a_fresh_build():
    done = polytutor("build", "--check", cwd=ROOT)
    assert done.returncode == 0, done.stderr


def test_start_twice_loses_no_work(tmp_path):
    folder = tmp_path / "mes leçons"
    assert polytutor("start", folder, "--no-lab", cwd=tmp_path).returncode == 0
    (folder / "01_features.ipynb").write_text("my work")
    (folder / "02_effects.ipynb").unlink()
    assert "Wrote 1 notebook " in polytutor("start", folder, "--no-lab", cwd=tmp_path).stdout
    assert (folder / "01_features.ipynb").read_text() == "my work"
    for name, solved in [("02_effects.ipynb", False), ("solutions/02_effects.ipynb", True)]:
        blank = practice(lessons.load("effects"), solved)
        assert (folder / name).read_text(encoding="utf-8") == file_text(blank)


def test_start_copies_no_work_that_was_done_among_the_built_notebooks(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "__file__", str(tmp_path / "polytutor/editions/files.py"))
    built = tmp_path / "notebooks"
    for name in (files.HOME, "02_effects.ipynb", "02_effects-Copy1.ipynb"):
        files.save_new(built / name, files.with_checksum(notebook([code("a", "gain = ...")])))
    worked = built / "02_effects.ipynb"
    worked.write_text(worked.read_text().replace("...", "0.35"))
    start(mine := tmp_path / "workbook", lab=False)
    assert "gain = ..." in (mine / files.HOME).read_text()  # copied, being as it was built
    assert (mine / worked.name).read_text("utf-8") == file_text(practice(lessons.load("effects")))
    assert not (mine / "02_effects-Copy1.ipynb").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["list", "efects"], "no lesson 'efects'"),
        (["exam", "nope"], "no lesson 'nope'"),
        (["exam", "effects", "--questions", "99"], "1 to 8 questions, not 99"),
        (["exam", "-o", "other.ipynb"], "already there"),
        (["check", "absent"], "no file or folder absent"),
        (["check", "empty"], "no lesson notebook directly in empty"),
        (["check", "notes.pdf"], "not a Jupyter notebook"),
        (["check", "other.ipynb"], "not a polytutor lesson"),
        (["start", "notes.pdf"], "is a file"),
        (["progress", "absent"], "no folder absent"),
        (["case", "wages"], "no case paper 'wages'"),
        (["print", "pay", "effects"], "whole and alone"),
        (["print", "other.ipynb", "--versions", "2"], "printed as it is"),
        (["print", "absent.ipynb"], "no file or folder absent.ipynb"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.pdf").write_bytes(b"%PDF-1.7\n\xe2\xe3")
    (tmp_path / "other.ipynb").write_text('{"cells": []}')
    done = polytutor(*arguments, cwd=tmp_path)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert cause in line


def test_start_adds_the_home_page_to_a_released_folder_and_opens_it(tmp_path, monkeypatch):
    shutil.unpack_archive(ROOT / "tests/released/notebooks-0.1.zip", tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    opened = []
    monkeypatch.setattr("polytutor.study.lab.open_lab", lambda folder, name: opened.append(name))
    start(tmp_path)
    assert opened == ["00_home.ipynb"]
    assert "pt.home()" in (tmp_path / "00_home.ipynb").read_text()
    assert {path: path.read_bytes() for path in before} == before


def test_check_says_which_answer_ends_in_an_error(tmp_path):
    source = 'import polytutor as pt; wb = pt.workbook("effects")'
    cells = [code("a", source), code("b", 'gain = 0.6x\nwb.check("one-unit-change", gain)')]
    (tmp_path / "mine.ipynb").write_text(file_text(notebook(cells)), encoding="utf-8")
    printed = polytutor("check", "mine.ipynb", cwd=tmp_path).stdout
    assert "one-unit-change ends in an error (SyntaxError)" in printed


def test_check_marks_what_the_code_gives_whatever_else_went_wrong(tmp_path):
    book = practice(lessons.load("effects"))
    cells = {cell["id"]: cell for cell in book["cells"]}
    for slug, answer in [("one-unit-change", "0.35"), ("slope-at-a-score", "0.35")]:
        cell = cells[f"{slug}-answer"]
        cell["source"] = cell["source"].replace("...", answer)
    cells["matching-slope-answer"]["source"] = "matching_score = 3.5  # its check was deleted"
    book["cells"][2:2] = [code("quits", "exit()"), code("crashes", "import os; os._exit(1)")]
    path = tmp_path / "mine.ipynb"
    path.write_text(file_text(book), encoding="utf-8-sig")
    before = path.read_bytes()

    [result] = json.loads(polytutor("check", tmp_path, "--json", cwd=tmp_path).stdout)
    attempted = {e["id"]: e["status"] for e in result["exercises"] if e["status"] != "blank"}
    assert attempted == {
        "one-unit-change": "correct",
        "slope-at-a-score": "wrong",
        "matching-slope": "correct",
    }
    assert (result["score"], result["max_score"]) == (2, 11)
    assert "Code cell 3" in result["notes"][0]
    assert path.read_bytes() == before


def test_an_exam_is_marked_on_its_own_numbers_and_names_topics(tmp_path):
    polytutor("exam", "effects", "--seed", "7", cwd=tmp_path)
    polytutor("exam", "effects", "--seed", "7", cwd=tmp_path)
    assert (tmp_path / "exam_1.ipynb").read_bytes() == (tmp_path / "exam_2.ipynb").read_bytes()
    book = nbformat.read(tmp_path / "exam_1.ipynb", 4)
    question = draw(lessons.load("effects").exercises[0], "7")
    [cell] = [cell for cell in book.cells if cell.id == "one-unit-change-answer"]
    cell.source = cell.source.replace("wb.check", f"{question.solution}\nwb.check")
    nbformat.write(book, tmp_path / "exam_1.ipynb")

    report = polytutor("check", "exam_1.ipynb", cwd=tmp_path).stdout
    assert "1 of 11 marks" in report
    assert "02_effects.ipynb: A formula for every step" in report


def test_commands_run_beside_the_workbook_find_it(tmp_path):
    polytutor("start", "--no-lab", cwd=tmp_path)
    folder = tmp_path / "workbook"
    script = 'import polytutor as pt; pt.workbook(2).check("2.1", 0.35)'
    subprocess.run([sys.executable, "-c", script], cwd=folder, check=True, capture_output=True)
    assert "Carry on with lesson 2" in polytutor("progress", cwd=tmp_path).stdout
    standing = json.loads(polytutor("progress", folder, "--json", cwd=ROOT).stdout)
    assert {"id": "one-unit-change", "attempts": 1, "unaided": True} in standing["exercises"]
    [skill] = [skill for skill in standing["skills"] if skill["level"] != "new"]
    assert (skill["id"], skill["level"], skill["due"]) == ("changes", "learning", False)

    polytutor("case", cwd=tmp_path), polytutor("case", cwd=tmp_path)
    cases = sorted(path.name for path in folder.glob("case*"))
    assert cases == ["case_fleet_1.ipynb", "case_pay_1.ipynb"]
    assert "0 of 2 marks (not started)" in polytutor("check", cases[0], cwd=tmp_path).stdout


def test_check_totals_a_folder_and_leaves_out_a_cell_that_hangs(tmp_path):
    for name, extra in [("a", "%matplotlib inline"), ("b", "while True: pass")]:
        source = 'import polytutor as pt; wb = pt.workbook("effects")'
        cells = [code("a", source), code("b", extra), code("c", 'wb.check("2.1", 0.35)')]
        (tmp_path / f"{name}.ipynb").write_text(file_text(notebook(cells)), encoding="utf-8")
    printed = polytutor("check", ".", "--timeout", 4, cwd=tmp_path).stdout
    assert "2.1 One more point (1 of 1)\n  ✓ Correct. Read as `0.35`." in printed
    assert "Code cell 2 ran over 4 s" in printed
    assert printed.endswith("Total: 2 of 22 marks\n")


def test_print_writes_versions_that_ask_the_same_with_other_numbers(tmp_path):
    polytutor("print", 1, 2, "--versions", 2, "--seed", 1, cwd=tmp_path)
    first, second = ((tmp_path / f"printed_1/paper-{v}.html").read_text("utf-8") for v in "AB")
    headings = re.compile(r"<h2.*?</h2>")
    assert len(headings.findall(first)) >= 12
    assert headings.findall(first) == headings.findall(second)
    assert "plt." not in first
    assert (tmp_path / "printed_1/key-B.html").exists()


def test_print_takes_the_notebook_of_a_paper_and_asks_its_questions(tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/notebooks-0.1.zip", tmp_path)
    givens = {"b0": 7, "b1": 0.9, "b2": -0.03, "x": 4}
    setup = f'import polytutor as pt\nwb = pt.exam({{"effects/one-unit-change": {givens}}})'
    files.save_new(tmp_path / "mine.ipynb", notebook([code("a", setup), code("b", "gain = 4321")]))
    files.save_new(tmp_path / "case.ipynb", case_notebook("pay", 5))

    def pages(name):
        print_paper([str(tmp_path / f"{name}.ipynb")], tmp_path / name)
        return [
            (tmp_path / name / f"{page}-A.html").read_text("utf-8") for page in ("paper", "key")
        ]

    paper, key = pages("mine")
    assert "4321" not in paper
    assert "0.63" not in paper
    assert "<code>0.63</code>" in key  # 0.9 - 0.03 * (25 - 16)
    estimate = re.search(r"\(Intercept\) +(\S+)", (tmp_path / "case.ipynb").read_text("utf-8"))[1]
    assert estimate in pages("case")[0]
    assert "<h2>1. " in pages("paper")[0]  # which version 0.1 wrote
    with pytest.raises(InputError, match="a lesson, not a paper"):
        pages("02_effects")
