"""The files of a workbook folder, and saving a notebook without writing over one."""

import hashlib
import json
import os
from itertools import count
from pathlib import Path

from polytutor import lessons
from polytutor.editions.cells import Notebook, file_text

HOME = "00_home.ipynb"
SUMMARY = "summary.ipynb"
SOLUTIONS = "solutions"
_CHECKSUM = "polytutor_checksum"


def is_built_in(lesson: lessons.Lesson) -> bool:
    """Whether a lesson is one of the course's, and not an instructor's own."""
    return lesson.folder.parent == Path(lessons.__file__).parent


def notebook_name(lesson: lessons.Lesson) -> str:
    """The name of a lesson's notebook."""
    return lessons.file_name(lesson.slug) if is_built_in(lesson) else f"{lesson.slug}.ipynb"


def is_workbook(folder: Path) -> bool:
    """Whether `polytutor start` has written to a folder."""
    return os.path.isfile(folder / HOME)  # noqa: PTH113 (Path.is_file raises if access is denied)


def with_checksum(book: Notebook) -> Notebook:
    """A notebook as `polytutor build` saves it, so that any later change to it shows."""
    return book | {"metadata": book["metadata"] | {_CHECKSUM: _checksum(book)}}


def as_built(name: str) -> Notebook | None:
    """A notebook that `polytutor build` made, or None if it has since been worked in or lost."""
    package = Path(__file__).parent.parent
    # A wheel holds them in the package, and a checkout beside it.
    folder = package if (package / "notebooks").is_dir() else package.parent
    try:
        book: Notebook = json.loads((folder / "notebooks" / name).read_bytes())
        return book if book["metadata"].pop(_CHECKSUM) == _checksum(book) else None
    except (OSError, ValueError, KeyError):
        return None


def _checksum(book: Notebook) -> str:
    return hashlib.sha256(file_text(book).encode()).hexdigest()[:16]


def save_new(path: Path, book: Notebook) -> Path:
    """Write a notebook; raises FileExistsError if there is a file there already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(file_text(book))
    return path


def save_numbered(folder: Path, stem: str, book: Notebook) -> Path:
    """Write a notebook under the first free name of `STEM_1.ipynb`, `STEM_2.ipynb` and so on."""
    return save_new(first_free(folder, stem, ".ipynb"), book)


def first_free(folder: Path, stem: str, suffix: str = "") -> Path:
    """The first numbered name in a folder that nothing has."""
    paths = (folder / f"{stem}_{number}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())
