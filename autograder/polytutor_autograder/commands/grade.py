"""`polytutor-course grade`."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor.console import counted, echo_list
from polytutor_autograder.course import Course

if TYPE_CHECKING:
    from polytutor_autograder.gradebook.result import Result
    from polytutor_autograder.grading.batch import Options
    from polytutor_autograder.grading.job import Outcome

_MOST_LISTED = 20


def grade(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Workers; one per core by default.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Grade everything, not only what has changed.")
    ] = False,
    student: Annotated[
        list[str] | None, typer.Option(help="Grade only this student; may be repeated.")
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show the solutions in the feedback.")
    ] = False,
    no_sandbox: Annotated[
        bool,
        typer.Option("--no-sandbox", help="Run code that has no saved result without isolation."),
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
) -> None:
    """Grade what was handed in, into the gradebook, autograded/ and feedback/."""
    from polytutor_autograder.grading.batch import Options

    options = Options(jobs, force, student or None, not no_sandbox, scheduler, reveal=reveal)
    grade_and_sum_up(Course.find(), name, options)


def grade_and_sum_up(course: Course, name: str, options: Options) -> None:
    """Grade under a progress bar, then say what was done and who needs attention."""
    from polytutor_autograder.course.edits import warnings_about_edits
    from polytutor_autograder.grading import batch

    started, summary = time.monotonic(), _Summary()
    done = batch.grade(course, name, options, _progress_bar, summary.add)
    for warning in warnings_about_edits(course.assignment(name)):
        print(warning)
    if not done.graded and not done.unchanged:
        print(f"Nothing has been handed in for {name}. Run: polytutor-course import {name} PATH")
        return
    graded, seconds = counted(len(done.graded), "submission"), time.monotonic() - started
    unchanged = f"; {done.unchanged} unchanged" if done.unchanged else ""
    print(f"Graded {graded} in {seconds:.1f} s{unchanged}.")
    summary.print(name)


def _progress_bar(outcomes: Iterable[Outcome], total: int) -> Iterator[Outcome]:
    with typer.progressbar(
        outcomes, total, "Grading", show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        yield from bar


class _Summary:
    """The class's mean mark, and a line on each student who needs attention."""

    def __init__(self) -> None:
        self.scores, self.max_score = list[float](), 0.0
        self.waiting = self.missing = 0
        self.ungraded, self.flagged, self.outdated, self.not_run = (list[str]() for _ in range(4))
        self.why_not_run = ""

    def add(self, result: Result) -> None:
        label, self.max_score = result.person.label, result.max_score
        if result.score is not None:
            self.scores.append(result.score)
        self.waiting += result.awaiting_marks
        self.missing += result.status == "missing"
        for lines, applies in [
            (self.ungraded, result.status == "could-not-grade"),
            (self.flagged, result.flagged),
            (self.outdated, result.mark_outdated),
        ]:
            if applies:
                lines.append(f"{label}: {' '.join(result.notes)}")
        if result.not_run:
            self.not_run.append(f"{label}: {', '.join(result.not_run)}")
            self.why_not_run = next(iter(result.not_run.values()))

    def print(self, name: str) -> None:
        if self.scores:
            mean, so_far = sum(self.scores) / len(self.scores), " so far" if self.waiting else ""
            print(f"Mean mark{so_far}: {mean:.1f} of {self.max_score:g}.")
        for heading, lines in {
            "Could not be graded": self.ungraded,
            "Flagged for a look": self.flagged,
            "Changed since marked by hand": self.outdated,
            "Need review, as some answers could not be run": self.not_run,
        }.items():
            echo_list(heading, sorted(lines), _MOST_LISTED)
        if self.not_run:
            print(f"{self.why_not_run}.")
        if to_mark := self.waiting - len(self.not_run):
            print(
                f"\n{to_mark} to mark by hand: run `jupyter lab` here, then Nbgrader > Formgrader."
            )
            print(f"Or mark written answers in a spreadsheet: polytutor-course sheets {name}")
        if self.missing:
            print(f"\n{self.missing} on the roster handed nothing in.")
