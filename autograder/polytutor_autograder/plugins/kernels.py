"""Kernels for the course's other assignments, which must not reach polytutor's keys or marks."""

import json
import sys
import tempfile
from contextlib import suppress
from typing import Any

# Importing this writes the font cache. A fenced kernel could not, and would say so on stderr.
import matplotlib.font_manager  # noqa: F401
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.paths import jupyter_runtime_dir

from polytutor_autograder.course import Course
from polytutor_autograder.sandbox.isolation import lessons_folder


def fenced_kernels(course: Course) -> type[AsyncKernelManager]:
    """A kernel manager whose kernels see nothing of the course but the folder that they run in."""
    # nbgrader can be told to keep these outside the course, and a server's token opens them all.
    apart = [course.source("any").parent, jupyter_runtime_dir()]
    with suppress(ValueError):
        apart.append(course.db_path)
    hidden = [str(path) for path in (course.root, *apart, lessons_folder())]

    class FencedKernels(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self._scratch = tempfile.TemporaryDirectory(prefix="polytutor-")

        def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
            settings = json.dumps({"hidden": hidden, "scratch": self._scratch.name})
            # Without -P, a submitted json.py would run before the fence is up.
            fence = [sys.executable, "-P", "-m", "polytutor_autograder.sandbox.inside.confinement"]
            return [*fence, settings, *super().format_kernel_cmd(extra_arguments)]

        async def cleanup_resources(self, restart: bool = False) -> None:  # type: ignore[override]
            await super().cleanup_resources(restart)
            self._scratch.cleanup()

    return FencedKernels
