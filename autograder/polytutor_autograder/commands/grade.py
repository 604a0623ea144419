"""`polytutor-course grade`."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor_autograder.commands.listing import counted, inert

if TYPE_CHECKING:
    from polytutor_autograder.gradebook import Result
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
    course = Course.find()
    summary = batch.grade(course, name, options, progress_bar)
    for warning in warnings_about_edits(course.assignment(name)):
        print(warning)
    print("\n".join(summary_lines(name, summary, time.monotonic() - started)))


def progress_bar(outcomes: Iterable[Outcome], total: int) -> Iterator[Outcome]:
    """Pass on the outcomes, under a bar if there is a terminal to draw it in."""
    with typer.progressbar(
        outcomes, total, "Grading", show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        yield from bar


def summary_lines(name: str, summary: Summary, seconds: float) -> Iterator[str]:
    """What was done, and who needs attention."""
    if not summary.graded and not summary.unchanged:
        yield f"Nothing has been handed in for {name}. Run: polytutor-course import {name} PATH"
        return
    unchanged = f"; {summary.unchanged} unchanged" if summary.unchanged else ""
    yield f"Graded {counted(len(summary.graded), 'submission')} in {seconds:.1f} s{unchanged}."
    results = summary.results
    if scores := [result.score for result in results if result.score is not None]:
        so_far = " so far" if any(result.awaiting_marks for result in results) else ""
        yield f"Mean mark{so_far}: {sum(scores) / len(scores):.1f} of {results[0].max_score:g}."
    yield from _listed("Could not be graded", [r for r in results if r.status == "could-not-grade"])
    yield from _listed("Flagged for a look", [r for r in results if r.flagged])
    yield from _listed("Changed since marked by hand", [r for r in results if r.mark_outdated])
    yield from _not_run(results)
    if waiting := sum(result.awaiting_marks and not result.not_run for result in results):
        yield f"\n{waiting} to mark by hand: run `jupyter lab` here, then Nbgrader > Formgrader."
        yield f"Or mark written answers in a spreadsheet: polytutor-course sheets {name}"
    if missing := sum(result.status == "missing" for result in results):
        yield f"\n{missing} on the roster handed nothing in."


def _not_run(results: Sequence[Result]) -> Iterator[str]:
    if waiting := [result for result in results if result.not_run]:
        yield f"\nNeed review, as some answers could not be run ({len(waiting)}):"
        for result in waiting[:_MOST_LISTED]:
            yield inert(f"  {result.person.label}: {', '.join(result.not_run)}")
        if len(waiting) > _MOST_LISTED:
            yield f"  ... and {len(waiting) - _MOST_LISTED} more; the export lists them all."
        yield f"{next(iter(waiting[0].not_run.values()))}."


def _listed(heading: str, results: list[Result]) -> Iterator[str]:
    if results:
        yield f"\n{heading} ({len(results)}):"
    for result in results[:_MOST_LISTED]:
        yield inert(f"  {result.person.label}: {' '.join(result.notes)}")
    if len(results) > _MOST_LISTED:
        yield f"  ... and {len(results) - _MOST_LISTED} more; the export lists them all."
