"""`polytutor-course extend`."""

from __future__ import annotations

import difflib
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

if TYPE_CHECKING:
    from polytutor_autograder.course import Course

LONGEST = timedelta(days=1000)


def extend(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    student: Annotated[str, typer.Argument(help="The student's id, login, email or name.")],
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Their deadline: a date, time and zone.")
    ] = None,
    days: Annotated[
        float | None, typer.Option(help="Days past the class's deadline; 0 withdraws an extension.")
    ] = None,
    new: Annotated[
        bool, typer.Option("--new", help="Add a student whom the course does not know yet.")
    ] = False,
) -> None:
    """Give one student a later deadline."""
    from polytutor_autograder.course import Course
    from polytutor_autograder.course.dates import deadline_text, read_deadline

    course = Course.find()
    if (until is None) == (days is None):
        raise ValueError("Say how long, with either --days N or --until WHEN.")
    assignment = course.assignment(name)
    due = assignment.due
    if due is None:
        raise ValueError(
            f"{name} has no deadline. Set one: polytutor-course assign {name} --due WHEN"
        )
    if days is None:
        deadline = read_deadline(str(until))
    elif 0 <= days <= LONGEST.days:
        # Whole days keep the time of day when the clocks change in between.
        local = due.astimezone(ZoneInfo(assignment.zone)) if assignment.zone else due
        deadline = local + timedelta(days=days) if days else local
    else:
        raise ValueError(f"--days takes a number from 0 to {LONGEST.days}, not {days:g}.")
    if deadline < due:
        raise ValueError(f"{until} is before the class's deadline, {deadline_text(due)}.")
    student = _student(course, student, new)

    from polytutor_autograder.gradebook import lateness

    lateness.extend(assignment, student, deadline - due)
    print(f"For {student}, {name} is due {deadline_text(deadline)}.")


def _student(course: Course, given: str, new: bool) -> str:
    """Return the id that the student's work is filed under; a typo must not pass for one."""
    from polytutor_autograder.gradebook.roster import known_people, safe_id
    from polytutor_autograder.grading.ids import aliases, comparable

    known = known_people(course)
    if given in known:
        return given
    matches = [student for student, person in known.items() if comparable(given) in aliases(person)]
    if len(matches) > 1:
        raise ValueError(f"{given!r} could be {' or '.join(matches)}. Give one of those ids.")
    if not matches and not new:
        owners = {alias: person for person in known.values() for alias in aliases(person)}
        near = difflib.get_close_matches(comparable(given), owners, n=1, cutoff=0.8)
        guess = f"Did you mean {owners[near[0]].label}? " if near else ""
        raise ValueError(
            f"The course knows no student {given!r}. {guess}Add the class with `polytutor-course "
            "roster`, or add --new if this is the id that their work will be filed under."
        )
    return matches[0] if matches else safe_id(given)
