"""Writing a new practice paper or case paper to a folder, for the home page and the commands."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from polytutor import cases, lessons
from polytutor.editions.cells import Notebook
from polytutor.editions.files import save_numbered


def new_exam(names: Iterable[str], count: int | None = None, seed: str | None = None) -> Notebook:
    """A practice paper on these lessons; with no seed, one that has not been seen."""
    from polytutor.editions.exam import exam

    return exam([*dict.fromkeys(map(lessons.load, names))], count, seed or secrets.token_hex(8))


def write_exam(folder: Path, names: Iterable[str]) -> Path:
    """Write a practice paper on these lessons, as the next free `exam_N.ipynb`."""
    return save_numbered(folder, "exam", new_exam(names))


def write_case(folder: Path, name: str | None = None) -> Path:
    """Write a new draw of a case paper as `case_NAME_N.ipynb`; by default, the least recent."""
    from polytutor.editions.case import case_notebook

    def last_saved(name: str) -> float:
        return max((p.stat().st_mtime for p in folder.glob(f"case_{name}_*.ipynb")), default=0)

    name = name or min(cases.TITLES, key=last_saved)
    return save_numbered(folder, f"case_{name}", case_notebook(name, secrets.randbelow(10**6)))
