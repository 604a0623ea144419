"""`polytutor-course grade`."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor.console import counted, echo_list

if TYPE_CHECKING:
    from polytutor_autograder.grading.batch import Summary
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
    from polytutor_autograder.course import Course
    from polytutor_autograder.course.edits import warnings_about_edits
    from polytutor_autograder.grading import batch

    started = time.monotonic()
    options = batch.Options(jobs, force, student or None, not no_sandbox, scheduler, reveal=reveal)
    summary = batch.grade(Course.find(), name, options, progress_bar)
    for warning in warnings_about_edits(summary.assignment):
        print(warning)
    print_summary(summary, time.monotonic() - started)


def progress_bar(outcomes: Iterable[Outcome], total: int) -> Iterator[Outcome]:
    """Pass on the outcomes, under a bar if there is a terminal to draw it in."""
    with typer.progressbar(
        outcomes, total, "Grading", show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        yield from bar


def print_summary(summary: Summary, seconds: float) -> None:
    """Say what was done, and who needs attention."""
    name = summary.assignment.name
    if not summary.graded and not summary.unchanged:
        print(f"Nothing has been handed in for {name}. Run: polytutor-course import {name} PATH")
        return
    unchanged = f"; {summary.unchanged} unchanged" if summary.unchanged else ""
    print(f"Graded {counted(len(summary.graded), 'submission')} in {seconds:.1f} s{unchanged}.")
    ungraded, flagged, outdated, not_run = (list[str]() for _ in range(4))
    scores, counts, why_not_run = [], Counter[str](), ""
    for result in summary.results():
        label, full = result.person.label, result.max_score
        if result.score is not None:
            scores.append(result.score)
        for lines, applies in [
            (ungraded, result.status == "could-not-grade"),
            (flagged, result.flagged),
            (outdated, result.mark_outdated),
        ]:
            if applies:
                lines.append(f"{label}: {' '.join(result.notes)}")
        if result.not_run:
            not_run.append(f"{label}: {', '.join(result.not_run)}")
            why_not_run = next(iter(result.not_run.values()))
        counts.update(waiting=result.awaiting_marks, missing=result.status == "missing")
    if scores:
        so_far = " so far" if counts["waiting"] else ""
        print(f"Mean mark{so_far}: {sum(scores) / len(scores):.1f} of {full:g}.")
    echo_list("Could not be graded", ungraded, _MOST_LISTED)
    echo_list("Flagged for a look", flagged, _MOST_LISTED)
    echo_list("Changed since marked by hand", outdated, _MOST_LISTED)
    echo_list("Need review, as some answers could not be run", not_run, _MOST_LISTED)
    if not_run:
        print(f"{why_not_run}.")
    if waiting := counts["waiting"] - len(not_run):
        print(f"\n{waiting} to mark by hand: run `jupyter lab` here, then Nbgrader > Formgrader.")
        print(f"Or mark written answers in a spreadsheet: polytutor-course sheets {name}")
    if counts["missing"]:
        print(f"\n{counts['missing']:d} on the roster handed nothing in.")
