"""What goes wrong on the way from a worked notebook to the files that get handed in."""

import codecs
from collections.abc import Callable

from polytutor.editions import cells
from polytutor.editions.cells import Cell, Notebook

# Each takes the notebook, which it may change, and its name, and returns files by name.
Accident = Callable[[Notebook, str], dict[str, bytes]]


def saved(notebook: Notebook, name: str) -> dict[str, bytes]:
    """Hand the notebook in with no accident."""
    return {f"{name}.ipynb": _bytes(notebook)}


def _bytes(notebook: Notebook) -> bytes:
    return cells.file_text(notebook).encode()


def _answers(notebook: Notebook) -> list[Cell]:
    code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return [cell for cell in code if cell["id"].endswith("-answer")]


def _duplicated_cell(notebook: Notebook, name: str) -> dict[str, bytes]:
    for answer in _answers(notebook)[:1]:
        notebook["cells"].insert(notebook["cells"].index(answer), answer | {"id": "pasted"})
    return saved(notebook, name)


def _deleted_tests(notebook: Notebook, name: str) -> dict[str, bytes]:
    notebook["cells"] = [cell for cell in notebook["cells"] if not cell["id"].endswith("-test")]
    return saved(notebook, name)


def _answer_in_new_cell(notebook: Notebook, name: str) -> dict[str, bytes]:
    for answer in _answers(notebook)[:1]:
        added = cells.code("added", answer["source"])
        notebook["cells"].insert(notebook["cells"].index(answer) + 1, added)
        answer["source"] = ""
    return saved(notebook, name)


def _metadata_lost(notebook: Notebook, name: str) -> dict[str, bytes]:
    notebook["cells"] = [cell | {"metadata": {}} for cell in notebook["cells"]]
    return saved(notebook, name)


def _other_kernel(notebook: Notebook, name: str) -> dict[str, bytes]:
    notebook["metadata"]["kernelspec"]["name"] = "conda-base-py"
    return saved(notebook, name)


def _running_first(source: str) -> Accident:
    def accident(notebook: Notebook, name: str) -> dict[str, bytes]:
        notebook["cells"].insert(1, cells.code("added", source))
        return saved(notebook, name)

    return accident


HARMLESS: dict[str, Accident] = {
    "duplicated cell": _duplicated_cell,
    "renamed file": lambda notebook, name: {f"{name} (1).ipynb": _bytes(notebook)},
    "pip install": _running_first("%pip install numpy\n%matplotlib inline"),
    "deleted tests": _deleted_tests,
    "answer in a new cell": _answer_in_new_cell,
    "metadata lost": _metadata_lost,
    "byte-order mark": lambda notebook, name: {f"{name}.ipynb": codecs.BOM_UTF8 + _bytes(notebook)},
    "other kernel": _other_kernel,
    "warning": _running_first("import numpy as np\n\nnp.polyfit([1, 2], [1, 4], 5)"),
    "error in working": _running_first("print(2.5 ^ 2)"),
    "saved as JSON": lambda notebook, name: {f"{name}.ipynb.json": _bytes(notebook)},
}
UNGRADABLE: dict[str, Accident] = {
    "truncated file": lambda notebook, name: {f"{name}.ipynb": _bytes(notebook)[:700]},
    "PDF": lambda notebook, name: {f"{name}.pdf": b"%PDF-1.4\n% A simulated print-out.\n"},
}
NOTHING_HANDED_IN = "nothing handed in"
ACCIDENTS: dict[str, Accident] = HARMLESS | UNGRADABLE | {NOTHING_HANDED_IN: lambda *_: {}}
