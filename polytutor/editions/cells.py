"""Notebooks and their cells as plain JSON, with chosen ids and no outputs or timestamps."""

import json
from collections.abc import Iterable
from typing import Any

Cell = dict[str, Any]
Notebook = dict[str, Any]

# Opens an assignment's cells: until its set-up has run, nothing of ours can explain a NameError.
NEEDS_SETUP = 'assert "paper" in dir(), "Run the set-up cell at the top first."\n'


def markdown(cell_id: str, source: str, **metadata: Any) -> Cell:
    """A Markdown cell."""
    return {"cell_type": "markdown", "id": cell_id, "metadata": metadata, "source": source}


def code(cell_id: str, source: str, **metadata: Any) -> Cell:
    """A code cell that has not been run."""
    unrun: Cell = {"cell_type": "code", "execution_count": None, "outputs": []}
    return markdown(cell_id, source, **metadata) | unrun


def notebook(cells: Iterable[Cell], **metadata: Any) -> Notebook:
    """A Python notebook of these cells."""
    python = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return {"cells": [*cells], "metadata": python | metadata, "nbformat": 4, "nbformat_minor": 5}


def file_text(book: Notebook) -> str:
    """The notebook as Jupyter saves it, a line of source to a line of the file."""
    cells = [cell | {"source": "".join(cell["source"]).splitlines(True)} for cell in book["cells"]]
    return json.dumps(book | {"cells": cells}, ensure_ascii=False, indent=1, sort_keys=True) + "\n"
