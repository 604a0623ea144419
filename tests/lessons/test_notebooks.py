"""The notebooks, run in a real kernel."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from polytutor import lessons
from polytutor.editions.practice import practice

RESULTS = "import json; print(json.dumps(wb.results({})))"


def run(slug, solved, folder, monkeypatch):
    """The text that the notebook shows, and each exercise's status; any error or warning fails."""
    monkeypatch.delenv("MPLBACKEND")
    book = nbformat.from_dict(practice(lessons.load(slug), solved))
    nbformat.validate(book)
    book.cells.append(nbformat.v4.new_code_cell(RESULTS))
    # A kernel sends what is printed on a timer, which can fire in the middle of one `print`.
    NotebookClient(book, timeout=120, coalesce_streams=True).execute(cwd=folder)
    *outputs, results = [output for cell in book.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    examples = [o for c in book.cells if not c.id.endswith("-answer") for o in c.get("outputs", [])]
    figures = [output.data for output in examples if "image/png" in output.get("data", {})]
    assert figures
    assert all(re.search(r'alt="[^"]', figure.get("text/html", "")) for figure in figures)
    shown = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    return shown, set(re.findall(r'"status": "([\w-]+)"', results.text))


@pytest.mark.parametrize("slug", lessons.SLUGS)
def test_solutions_get_full_marks_and_compute_the_curriculums_numbers(slug, tmp_path, monkeypatch):
    shown, statuses = run(slug, True, tmp_path, monkeypatch)
    assert statuses == {"correct"}
    numbers = Path(__file__).parent / "numbers" / f"{slug}.txt"
    expected = numbers.read_text(encoding="utf-8").splitlines()
    shown = " ".join(shown.split())
    assert [text for text in expected if text not in shown] == []


@pytest.mark.parametrize("slug", lessons.SLUGS)
def test_untouched_notebook_runs_to_its_end_with_every_exercise_blank(slug, tmp_path, monkeypatch):
    shown, statuses = run(slug, False, tmp_path, monkeypatch)
    assert statuses == {"blank"}
    assert "Now mark it yourself" not in shown
