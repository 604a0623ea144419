"""Lessons and an assignment, from their first cell on, in a Python with Colab's libraries.

This downloads those libraries, so it runs only when it is named: pytest tests/colab
"""

import json
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from polytutor import lessons
from polytutor.editions.practice import practice
from tests.conftest import ROOT

SCRIPTS = Path(sys.executable).parent


def run(*command, folder=ROOT):
    return subprocess.check_output([*map(str, command)], cwd=folder, text=True)


def installed(python):
    return set(run(python, "-m", "pip", "list", "--format=freeze").split())


@pytest.fixture
def colab(tmp_path, monkeypatch):
    """A Python that has only what Colab has, and whose kernel is the default one."""
    python = tmp_path / "colab/bin/python"
    wanted = Path(__file__).with_name("requirements.txt")
    run(SCRIPTS / "uv", "venv", "-q", "--python", sys.executable, tmp_path / "colab")
    run(SCRIPTS / "uv", "pip", "install", "-q", "--python", python, "-r", wanted)
    spec = tmp_path / "jupyter/kernels/colab/kernel.json"
    spec.parent.mkdir(parents=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec.write_text(json.dumps({"argv": argv, "display_name": "Colab", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.delenv("MPLBACKEND")
    return python


@pytest.fixture
def wheel_address(tmp_path):
    run(SCRIPTS / "hatchling", "build", "-t", "wheel", "-d", tmp_path / "public")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "public")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (wheel,) = (tmp_path / "public").iterdir()
        yield f"http://127.0.0.1:{server.server_port}/{wheel.name}"
        server.shutdown()


def run_on_colab(book, folder):
    folder.mkdir(exist_ok=True)
    NotebookClient(book, kernel_name="colab", timeout=300).execute(cwd=folder)
    return json.dumps([cell.get("outputs") for cell in book.cells], ensure_ascii=False)


def test_a_class_works_on_colab_and_nothing_there_is_replaced(colab, wheel_address, tmp_path):
    course, content = tmp_path / "course", tmp_path / "content"
    teach = partial(run, SCRIPTS / "polytutor-course", folder=course)
    run(SCRIPTS / "polytutor-course", "init", course, "--colab", wheel_address)
    teach("assign", "hw1", "features/fitted-mean", "effects/one-unit-change")
    before = installed(colab)

    shown = run_on_colab(nbformat.read(course / "colab/02_effects.ipynb", 4), content)
    assert "Not attempted" in shown
    added = {line.partition("==")[0] for line in installed(colab) - before}
    assert added == {"polytutor", "fsrs", "latex2mathml"}
    assert before <= installed(colab)

    for slug in lessons.SLUGS:
        solved = nbformat.from_dict(practice(lessons.load(slug), solved=True))
        shown = run_on_colab(solved, content)
        assert "Correct" in shown
        assert "Not yet" not in shown, slug

    handed_in = nbformat.read(course / "release/hw1/hw1.ipynb", 4)
    solutions = {
        cell.id: cell.source for cell in nbformat.read(course / "source/hw1/hw1.ipynb", 4).cells
    }
    for cell in handed_in.cells:
        if cell.id.endswith("-answer"):
            cell.source = solutions[cell.id]
    run_on_colab(handed_in, content)
    (course / "submitted/ana/hw1").mkdir(parents=True)
    nbformat.write(handed_in, course / "submitted/ana/hw1/hw1.ipynb")
    teach("grade", "hw1")
    teach("export", "hw1", "-o", "marks.csv")
    row = (course / "marks.csv").read_text(encoding="utf-8-sig").splitlines()[1].split(",")
    assert row[:4] == ["ana", "graded", "2", "2"]
