"""`polytutor-course assign`."""

from __future__ import annotations

import math
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from polytutor_autograder.course.assignment import Assignment

# With fewer, there is over one chance in a hundred that two of 300 students get the same paper.
PAPERS_ENOUGH = 5_000_000


def assign(
    name: Annotated[str, typer.Argument(help="The assignment's name, such as hw1.")],
    lessons: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="LESSON...",
            help="Lessons by name or number, or single exercises such as effects/one-unit-change. "
            "Add =3 to one for 3 points an exercise.",
        ),
    ] = None,
    points: Annotated[
        float | None, typer.Option(metavar="TOTAL", help="Scale the points to this total.")
    ] = None,
    due: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help='A date, time and zone: "5 March 2027 11:59 pm ET".'),
    ] = None,
    late: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT",
            parser=lambda text: float(text.removesuffix("%")),
            help="Take this percentage of full marks for each day late, or part of one.",
        ),
    ] = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="Give each student their own numbers.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Make it anew, if nobody has handed it in.")
    ] = False,
) -> None:
    """Set lessons or exercises as an assignment.

    To move the deadline of an assignment, give only its name and --due.
    """
    from polytutor_autograder.course import Course
    from polytutor_autograder.course.dates import deadline_text, read_deadline

    course = Course.find()
    deadline = None if due is None else read_deadline(due)

    from polytutor_autograder.course import release

    assignment, written = release.assign(
        course,
        name,
        lessons or (),
        points=points,
        personal=personal,
        due=deadline,
        late_percent=late,
        again=replace,
    )
    if written:
        _print_exercises(assignment)
    else:
        print(f"{name} is assigned already, and its notebook is unchanged.")
    if deadline := deadline or assignment.due:
        past = " That is in the past." if deadline < datetime.now(UTC) else ""
        print(f"Due {deadline_text(deadline)}.{past}")
    if assignment.late_percent:
        print(f"Each day late, or part of one, costs {assignment.late_percent:g}% of full marks.")
    print(f"Give students {course.release(name) / name}.ipynb")


def _print_exercises(assignment: Assignment) -> None:
    items = assignment.items
    labels = [f"{item.lesson}/{item.slug}" for item in items]
    for label, item in zip(labels, items, strict=True):
        note = "  written: you mark it in Formgrader" if item.written else ""
        print(f"  {label:{max(map(len, labels))}}  {item.points:5g}{note}")
    print(f"Assigned {assignment.name}, out of {sum(item.points for item in items):g}.")
    papers = math.prod(len(item.bank) for item in items)
    if assignment.request["personal"] and papers < PAPERS_ENOUGH:
        print(
            f"Different papers: only {papers:,}, so students may share one. Add exercises for more."
        )
