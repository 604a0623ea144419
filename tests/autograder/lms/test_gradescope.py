"""The autograder zip, run on a local copy of Gradescope's folders."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from tests.autograder.helpers import SEED, command, worked
from tests.autograder.lms.downloads import PDF, write_folder


@pytest.fixture
def layout(course, tmp_path):
    root = tmp_path / "autograder"
    command("gradescope", "hw1", "-o", tmp_path / "autograder.zip")
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        archive.extractall(root / "source")
        mode = archive.getinfo("run_autograder").external_attr >> 16
    write_folder(root, {"run_autograder": (root / "source/run_autograder").read_bytes()})
    (root / "run_autograder").chmod(mode)
    (root / "results").mkdir()
    return root


def run(layout, files):
    write_folder(layout / "submission", files)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    subprocess.run([layout / "run_autograder"], env=os.environ | {"PATH": path}, check=True)
    return json.loads((layout / "results/results.json").read_text(encoding="utf-8"))


def test_a_submission_is_marked_and_cannot_read_the_keys(course, layout):
    keys = layout / "source/course/assigned/hw1.json"
    hw1 = course.assignment("hw1")
    right = {item.slug: item.bank[0].solution for item in hw1.items}
    answers = {
        "t-number": f"open({str(keys)!r}).read()\n{right['t-number']}",
        "t-range": "t_span = (low**2, high**2)",
    }
    results = run(layout, {"my work.ipynb": nbformat.writes(worked(hw1, answers=answers)).encode()})
    tests = results["tests"]
    assert {test["name"] for test in tests if not test["score"]} == {"Number", "Range"}
    assert (results["score"], sum(test["max_score"] for test in tests)) == (9, 12)
    assert {test["visibility"] for test in tests} == {"after_published"}
    assert "SECRET" not in results["output"]
    assert "**Incorrect.**" in next(test["output"] for test in tests if test["name"] == "Range")
    assert not re.search(r": (correct|wrong|blank|unreadable)\b", json.dumps(results))


def test_a_flagged_student_still_sees_their_total_and_not_the_flag(course, layout):
    hw1 = course.assignment("hw1")
    copies = {"a.ipynb": worked(hw1), "b.ipynb": worked(hw1, ["t-range"])}
    results = run(layout, {name: nbformat.writes(book).encode() for name, book in copies.items()})
    assert results["score"] == 12 and {t["visibility"] for t in results["tests"]} == {
        "after_published"
    }
    assert (
        results["extra_data"]["flags"]
        and results["extra_data"]["flags"][0] not in results["output"]
    )


def test_a_greedy_cell_is_stopped_before_the_default_container_is_full(course, layout):
    greedy = worked(course.assignment("hw1"), answers={"t-range": "big = b'x' * 600 * 2**20"})
    results = run(layout, {"hw1.ipynb": nbformat.writes(greedy).encode()})
    assert results["score"] == 11 and "384 MB of memory" in results["output"]
    with (course.root / "polytutor.toml").open("a", encoding="utf-8") as settings:
        settings.write("memory_mb = 2000\n")
    assert "at least 2,384 MB" in command("gradescope", "hw1")


def test_a_pdf_is_told_to_hand_in_again(layout):
    results = run(layout, {"hw1.pdf": PDF})
    assert results["output"].startswith("NOT GRADED. hw1.pdf is a PDF")


def test_the_zip_carries_polytutor_but_no_seed_or_lesson(layout):
    source = layout / "source"
    assert (source / "packages/polytutor/checking/question.py").is_file()
    assert not (source / "packages/polytutor/lessons").exists()
    assert not any(SEED.encode() in f.read_bytes() for f in source.rglob("*") if f.is_file())
    requirements = (source / "requirements.txt").read_text(encoding="utf-8")
    assert "\nnumpy==" in requirements
    assert "polytutor" not in requirements and "distributed" not in requirements
    subprocess.run(["bash", "-n", source / "setup.sh"], check=True)


def test_without_a_sandbox_another_user_runs_the_work_or_nobody_does():
    script = """
import pathlib, subprocess, tempfile
from polytutor_autograder.output.gradescope.run import as_nobody
with tempfile.NamedTemporaryFile() as file:
    keys = pathlib.Path(file.name)
    keys.chmod(0o644)
    with as_nobody([keys]):
        subprocess.run(["cat", keys])
    keys.write_text("root again")
"""
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    if os.geteuid() == 0:
        assert (done.returncode, b"Permission denied" in done.stderr) == (0, True)
    else:
        assert b"Nothing was run" in done.stderr


@pytest.mark.parametrize("folder", ["source/hw1", "release/hw1"])
@pytest.mark.parametrize("writer", [["gradescope"], ["export"], ["report", "-o", "class.html"]])
def test_keys_and_marks_are_not_written_among_released_files(course, monkeypatch, folder, writer):
    monkeypatch.chdir(course.root / folder)
    with pytest.raises(ValueError, match="whose files students get"):
        command(*writer, "hw1")
    assert [file.name for file in Path().iterdir()] == ["hw1.ipynb"]
