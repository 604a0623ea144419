"""Loading the lessons and their libraries while the student reads, so that no click waits."""

import gc
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from polytutor import lessons
from polytutor.study.widgets import later

_MODULES = ["polytutor.study.practice", "filelock", "sympy", "pandas", "matplotlib.pyplot"]
_PAUSE_SECONDS = 0.02  # between steps, in which a click is answered


@cache
def warm_up() -> None:
    """Start the loading, which is done once in a kernel and in short steps."""
    steps = _steps()

    def take_step() -> None:
        if next(steps, None):
            later(_PAUSE_SECONDS, take_step)

    later(10 * _PAUSE_SECONDS, take_step)


def _steps() -> Iterator[object]:
    yield from map(import_module, _MODULES)
    from polytutor.checking.vetting import draw

    for seed in ("one", "two"):  # a draw compiles only the wording that it happens to use
        for lesson in map(lessons.load, lessons.SLUGS):
            for exercise in lesson.exercises:
                yield draw(exercise, seed)
        # All this lasts as long as the kernel, and a search of it for garbage would stall a click.
        gc.freeze()
