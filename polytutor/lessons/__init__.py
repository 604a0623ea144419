"""The lessons: each a folder with its prose in `lesson.md` and its exercises in `exercises.py`."""

from functools import cache
from pathlib import Path

from polytutor.errors import InputError
from polytutor.lessons.lesson import Lesson, load_folder

__all__ = ["SLUGS", "Lesson", "file_name", "load", "load_folder"]

SLUGS = (
    "features",
    "effects",
    "centering",
    "ranges",
    "formulas",
    "review",
    "shapes",
    "fitting",
    "degree",
    "uncertainty",
    "splines",
    "glm",
    "capstone",
    "alternatives",
)


def load(name: str | int) -> Lesson:
    """The built-in lesson with this slug, in any letter case, or with this number."""
    slug = str(name).strip().lower()
    if slug.isdecimal() and 1 <= int(slug) <= len(SLUGS):
        slug = SLUGS[int(slug) - 1]
    if slug not in SLUGS:
        raise InputError(f"There is no lesson {name!r}. The lessons are: {', '.join(SLUGS)}.")
    return _built_in(slug)


def file_name(slug: str) -> str:
    """The name of a built-in lesson's notebook.

    >>> file_name("effects")
    '02_effects.ipynb'
    """
    return f"{SLUGS.index(slug) + 1:02}_{slug}.ipynb"


@cache
def _built_in(slug: str) -> Lesson:
    return load_folder(Path(__file__).parent / slug)
