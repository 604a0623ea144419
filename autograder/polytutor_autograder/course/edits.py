"""Which of an instructor's edits to an assigned notebook the frozen keys still hold for.

Prose, points and added cells are the instructor's to change. Our code cells and the numbers in a
prompt are not, since students would then be marked on another question than they were asked.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from polytutor.editions.cells import Cell, Notebook, file_text
from polytutor.editions.graded import SETUP_CELL, graded_notebook
from polytutor.errors import InputError
from polytutor_autograder.course.files import replace_file

if TYPE_CHECKING:
    from polytutor_autograder.course.assignment import Assignment

_NUMBER = re.compile(r"(?:(?<![\w)])[-−])?\d+(?:\.\d+)?")
SOLUTION = re.compile(r"### BEGIN SOLUTION\n.*\n### END SOLUTION", re.DOTALL)
HIDDEN_TESTS = re.compile(r"\n### BEGIN HIDDEN TESTS\n.*\n### END HIDDEN TESTS", re.DOTALL)


def checked_release(assignment: Assignment) -> Notebook:
    """Read the released notebook, refusing it if it or its source no longer fits the keys."""
    name, source, release = assignment.name, assignment.source_file, assignment.release_file
    if source.exists():
        _read_checked(source, assignment, released=False)
    if not release.exists():
        raise InputError(f"{release} is missing. Make it with: nbgrader generate_assignment {name}")
    return _read_checked(release, assignment, released=True)


def warnings_about_edits(assignment: Assignment) -> Iterator[str]:
    """A sentence for each edit to the source notebook that the marks do not follow."""
    name, paths = assignment.name, [assignment.source_file, assignment.release_file]
    if not all(path.exists() for path in paths):
        return
    source, release = map(read_our_notebook, paths)
    edited, released = points_in(source), points_in(release)
    if changed := [cell for cell in edited | released if edited.get(cell) != released.get(cell)]:
        yield (
            f"The points of {', '.join(changed)} were changed in {paths[0]}, and count only once "
            f"you run: nbgrader generate_assignment {name} --force"
        )

    def solution(text: str) -> list[str]:
        return "".join(SOLUTION.findall(text)).split()

    cells = _by_id(source)
    for item in assignment.items:
        if item.slug in assignment.amendments or not (cell := cells.get(item.answer_id)):
            continue
        if solution(cell["source"]) != solution(assignment.sources[item.answer_id]):
            yield (
                f"Editing the solution to {item.slug} in {name}.ipynb changes no key. Correct its "
                f"lesson, then run: polytutor-course amend {name} {item.slug} --rekey"
            )


def points_in(notebook: Notebook) -> dict[str, float]:
    """What a notebook makes each graded cell worth, by grade id."""
    marks = {name: cell["metadata"]["nbgrader"] for name, cell in _by_id(notebook).items() if name}
    return {name: float(each["points"] or 0) for name, each in marks.items() if "points" in each}


def write_key_in_source(assignment: Assignment, slug: str) -> None:
    """Put an exercise's present solution and hidden test in the source, for plain nbgrader."""
    path = assignment.source_file
    if not path.exists():
        return
    items = [item for item in assignment.items if item.slug == slug]
    fresh = {cell["id"]: cell["source"] for cell in graded_notebook("", items)["cells"]}
    notebook = read_our_notebook(path)
    for cell_id, cell in _by_id(notebook).items():
        for secret in (SOLUTION, HIDDEN_TESTS):
            old, new = secret.search(cell["source"]), secret.search(fresh.get(cell_id, ""))
            if old and new:
                cell["source"] = cell["source"].replace(old[0], new[0])
    replace_file(path, file_text(notebook).encode())


def numbers_in(prompt: str) -> list[str]:
    """The numbers in a prompt, as they are written."""
    return _NUMBER.findall(prompt)


def read_our_notebook(path: Path) -> Notebook:
    """A source or released notebook, with each cell's source as one text."""
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is no longer a notebook. Restore it from a backup.") from None
    return notebook


def _by_id(notebook: Notebook) -> dict[str, Cell]:
    cells = notebook["cells"]
    return {c.get("metadata", {}).get("nbgrader", {}).get("grade_id"): c for c in cells}


def _read_checked(path: Path, assignment: Assignment, released: bool) -> Notebook:
    notebook = read_our_notebook(path)
    if edit := _unsafe_edit(_by_id(notebook), assignment, released):
        raise InputError(
            f"In {path}, {edit}, so the keys frozen for {assignment.name} may not fit it. Undo "
            "that and generate the release again. To correct a key or drop an exercise, see: "
            "polytutor-course amend --help"
        )
    return notebook


def _unsafe_edit(cells: dict[str, Cell], assignment: Assignment, released: bool) -> str:
    """Describe the first edit that could make marks wrong, or return "" if there is none."""
    for cell_id in assignment.sources:
        if cell_id not in cells:
            return f"the cell {cell_id} is gone"
    code = {SETUP_CELL}
    amended = {item.test_id for item in assignment.items if item.slug in assignment.amendments}
    for item in assignment.items:
        code |= {item.givens_id, item.test_id}
        if not cells[item.grade_id]["metadata"]["nbgrader"].get("grade"):
            return f"the cell {item.grade_id} is no longer graded"
        if item.written or item.varies:
            continue
        kept = iter(numbers_in(cells[item.prompt_id]["source"]))
        if not all(number in kept for number in numbers_in(item.bank[0].prompt)):
            return f"the numbers in the cell {item.prompt_id} have changed"
    for cell_id, written in assignment.sources.items():
        found = cells[cell_id]["source"]
        if released or cell_id in amended:
            written = HIDDEN_TESTS.sub("", written)
            found = found if released else HIDDEN_TESTS.sub("", found)
        if cell_id in code and found.strip() != written.strip():
            return f"the code in the cell {cell_id} has changed"
    return ""
