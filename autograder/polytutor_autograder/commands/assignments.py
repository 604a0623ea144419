"""The commands that set an assignment and correct it: `assign`, `print` and `amend`."""

from __future__ import annotations

import math
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor.console import counted, echo_list
from polytutor.errors import InputError
from polytutor_autograder.course import Course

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
    from polytutor_autograder.course.dates import deadline_text, read_deadline

    course = Course.find()
    deadline = None if due is None else read_deadline(due)

    from polytutor_autograder.assigning.assign import assign
    from polytutor_autograder.gradebook.database import due_date

    assignment, written = assign(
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
        print(f"{name} is assigned already, and its notebook and keys are unchanged.")
        if lessons:
            _print_what_would_change_it(assignment)
    if deadline := deadline or due_date(course, name):
        past = " That is in the past." if deadline < datetime.now(UTC) else ""
        print(f"Due {deadline_text(assignment.local(deadline))}.{past}")
    if assignment.late_percent:
        print(f"Each day late, or part of one, costs {assignment.late_percent:g}% of full marks.")
    _print_release(assignment)


def _print_release(assignment: Assignment) -> None:
    from polytutor_autograder.assigning.release import HOW_TO_RELEASE, copies_of_solutions

    name, folder = assignment.name, assignment.course.release(assignment.name)
    for file in copies_of_solutions(assignment.course, name):
        print(f"Not for students, as it may hold solutions: {file}. {HOW_TO_RELEASE}")
    files = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())
    if len(files) > 1:
        print(f"Give students all that is in {folder}: {', '.join(files)}")
    else:
        print(f"Give students {folder / name}.ipynb")


def _print_what_would_change_it(assignment: Assignment) -> None:
    from polytutor_autograder.assigning.amend import has_new_answers
    from polytutor_autograder.course.edits import warnings_about_edits

    for item in assignment.items:
        if has_new_answers(assignment, item):
            print(
                f"The lesson now has another answer to {item.slug}. To mark by it, run: "
                f"polytutor-course amend {assignment.name} {item.slug} --rekey"
            )
    for warning in warnings_about_edits(assignment):
        print(warning)
    print(
        "For a new term's numbers, add --replace if no student has it yet, or start a course: "
        "polytutor-course init NEW-FOLDER --from ."
    )


def _print_exercises(assignment: Assignment) -> None:
    items = assignment.items
    labels = [f"{item.lesson}/{item.slug}" for item in items]
    for label, item in zip(labels, items, strict=True):
        note = "  written: you mark it by hand" if item.written else ""
        print(f"  {label:{max(map(len, labels))}}  {item.points:5g}{note}")
    print(f"Assigned {assignment.name}, out of {sum(item.points for item in items):g}.")
    papers = math.prod(len(item.bank) for item in items)
    if assignment.request["personal"] and papers < PAPERS_ENOUGH:
        print(
            f"There are {papers:,} different papers, so two students in a large class may get the "
            "same one. More exercises would make that rarer."
        )


def print_(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    versions: Annotated[int, typer.Option(min=1, help="How many different papers.")] = 1,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="By default, printed/NAME.")
    ] = None,
) -> None:
    """Write the assignment as pages to print, in several versions, with marking keys."""
    from polytutor_autograder.output.printing import print_assignment

    course = Course.find()
    folder = (output or course.root / "printed" / name).expanduser().resolve()
    print(print_assignment(course.assignment(name), folder, versions))


def amend(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    exercise: Annotated[str, typer.Argument(help="The exercise's slug, or its number.")],
    rekey: Annotated[
        bool, typer.Option("--rekey", help="Take the keys afresh from the corrected lesson.")
    ] = False,
    accept: Annotated[
        str | None,
        typer.Option(
            metavar="ANSWER",
            help="Accept this too: a value, VARIABLE=VALUE, or the name of a mistake.",
        ),
    ] = None,
    full_marks: Annotated[
        bool, typer.Option("--full-marks", help="Give its points to all graded work.")
    ] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Take it out of the total.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Undo its latest amendment.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only say whose marks would change.")
    ] = False,
) -> None:
    """Correct an exercise's marks for the whole class, with no student's code run."""
    if sum([rekey, accept is not None, full_marks, drop, undo]) != 1:
        raise InputError("Give one of --rekey, --accept ANSWER, --full-marks, --drop and --undo.")
    assignment = Course.find().assignment(name)

    from polytutor_autograder.assigning import amend as amending
    from polytutor_autograder.course.assignment import Amendment

    item, amendment = amending.find_item(assignment, exercise), None
    if rekey:
        amendment = amending.rekeying(assignment, item)
    elif accept is not None:
        amendment = amending.accepting(item, accept)
    elif not undo:
        amendment = Amendment("drop" if drop else "full-marks")
    effect = amending.amend(assignment, item, amendment, dry_run)
    verb = ("Would undo", "Undid") if undo else ("Would apply", "Applied")
    print(f"{verb[0] if dry_run else verb[1]} --{effect.amendment.kind} for {item.slug}.")
    before, after = effect.full_marks
    if before != after:
        print(f"Full marks go from {before:g} to {after:g}.")
    print(f"This changes {counted(len(effect.students['Up'] + effect.students['Down']), 'mark')}.")
    for heading, lines in effect.students.items():
        echo_list(heading, lines)
    if dry_run:
        print("\nThis was a dry run, and nothing has changed.")
    else:
        print(f"\nTo update the feedback, run: polytutor-course grade {name}. Then export again.")
