"""What a student waits for: importing, checking an answer, and running a notebook."""

import contextlib
import io
import statistics
import subprocess
import sys
import tempfile

import nbformat
from nbclient import NotebookClient

import polytutor as pt
from polytutor import lessons
from polytutor.editions.practice import practice
from tests.benchmarks.timing import duration, once, print_table


def python(source):
    return lambda: subprocess.run([sys.executable, "-c", source], check=True)


def imports():
    sources = ["import numpy, sympy", "import polytutor", "import polytutor; polytutor.Polynomial"]
    seconds = [statistics.median(once(python(source)) for _ in range(7)) for source in sources]
    rows = [
        [f"`{source}`", duration(took), f"{took / seconds[0]:.2f}"]
        for source, took in zip(sources, seconds, strict=True)
    ]
    print_table(["In a new process", "Time", "Ratio"], rows)


def attempts(exercise):
    """The right answers, and then each misconception in turn in place of its part's answer."""
    worked = exercise.work({})[1]
    right = [done.right for done in worked]
    yield right
    for place, done in enumerate(worked):
        for wrong in [*done.wrong, "12345.678"]:
            yield [*right[:place], wrong, *right[place + 1 :]]


def checks():
    """Each check is timed once, as a student meets it, with nothing warmed by a repeat."""
    times = []
    with contextlib.redirect_stdout(io.StringIO()):
        for slug in lessons.SLUGS:
            wb = pt.workbook(slug)
            for exercise in lessons.load(slug).exercises:
                for answers in attempts(exercise):
                    took = once(lambda: wb.check(exercise.slug, *answers))  # noqa: B023
                    times.append((took, exercise.slug))
    median, (slowest, slug) = statistics.median(took for took, _ in times), max(times)
    row = [len(times), duration(median), f"{duration(slowest)} (`{slug}`)"]
    print_table(["Calls of `wb.check`", "Median", "Slowest"], [row])


def notebooks():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for slug in lessons.SLUGS:
            client = NotebookClient(nbformat.from_dict(practice(lessons.load(slug), solved=True)))
            took = once(lambda: client.execute(cwd=folder, stderr=subprocess.DEVNULL))  # noqa: B023
            rows.append([f"`{slug}`", duration(took)])
    print_table(["Solved notebook", "Top to bottom, with the kernel's start"], rows)


def main():
    imports()
    checks()
    notebooks()


if __name__ == "__main__":
    main()
