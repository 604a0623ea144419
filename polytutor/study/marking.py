"""Marking a saved practice notebook by running it afresh."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_MIME = "application/vnd.polytutor.results+json"
_OPENS_WORKBOOK = re.compile(r"\b(workbook|exam)\(")
_CHECKS = re.compile(r"""\.check\(["']([\w-]+)""")
# exit() stops the kernel only a moment later, when an innocent cell would take the blame.
_BEFORE = "get_ipython().ask_exit = lambda: None"
_AFTER = "from polytutor.study.marking import publish; publish(globals())"


class NotALesson(ValueError):
    """A notebook that holds no workbook to mark."""


def mark_notebook(path: Path, seconds: int) -> dict[str, Any]:
    """The marks of a notebook, which is left as it was.

    A cell that runs too long or kills the kernel is left out, and the rest are run again.
    """
    cells = dict(enumerate(_code_cells(path), start=1))
    notes = []
    while True:
        outcome = _run([_BEFORE, *cells.values(), _AFTER], path.parent, seconds)
        if isinstance(outcome, tuple):
            break
        if not 1 <= outcome <= len(cells):
            raise ValueError(f"{path} stopped Python before its answers could be read.")
        number = list(cells)[outcome - 1]
        notes.append(f"Code cell {number} ran over {seconds} s or stopped Python; it was left out.")
        del cells[number]
    rows, errors = outcome
    if not rows:
        raise ValueError(f"{path} did not get as far as `wb = ...`; repair its first code cell.")
    return {
        "notebook": str(path),
        "score": sum(row["score"] for row in rows),
        "max_score": sum(row["max_score"] for row in rows),
        "exercises": rows,
        "notes": notes + errors,
    }


def publish(variables: Mapping[str, Any]) -> None:
    """Inside the kernel, send the results of the notebook's workbooks to `mark_notebook`."""
    from IPython.display import display

    from polytutor.study.workbook import Workbook

    books = [value for value in variables.values() if isinstance(value, Workbook)]
    rows = {row["id"]: row for book in books for row in book.results(variables)}
    display({_MIME: {"rows": list(rows.values())}}, raw=True)


def _code_cells(path: Path) -> list[str]:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ValueError(f"{path} is not a Jupyter notebook, or is damaged.") from None
    if any("pt.paper(" in source for source in sources):
        raise NotALesson(f"{path} is an assignment, which only its instructor can mark.")
    if not any(map(_OPENS_WORKBOOK.search, sources)):
        raise NotALesson(f"{path} is not a polytutor lesson or paper: it has no `pt.workbook`.")
    return sources


def _run(sources: list[str], folder: Path, seconds: int) -> tuple[list[Any], list[str]] | int:
    """The published results and notes on errors, or else the cell that stopped the run."""
    from subprocess import DEVNULL

    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellTimeoutError, DeadKernelError

    book = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    # With no folders to search, the kernel is this Python's, whatever others are registered.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    started = [0]
    client = NotebookClient(
        book,
        km=manager,
        timeout=seconds,
        allow_errors=True,
        shutdown_kernel="immediate",
        on_cell_start=lambda cell, cell_index: started.append(cell_index),
    )
    client.log.disabled = True
    try:
        client.execute(cwd=folder, cleanup_kc=True, stdout=DEVNULL, stderr=DEVNULL)
    except (CellTimeoutError, DeadKernelError):
        return started[-1]
    published = (output.get("data", {}).get(_MIME) for output in book.cells[-1].outputs)
    errors = [
        f"The cell for {checked[1]} ends in an error ({output.ename}). Run it to see why."
        for cell in book.cells
        for output in cell.outputs
        if output.output_type == "error" and (checked := _CHECKS.search(cell.source))
    ]
    return next((data["rows"] for data in published if data), []), errors
