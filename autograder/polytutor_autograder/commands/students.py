"""The commands about one student: `extend`, `mark`, `merge` and `remove`."""

from datetime import timedelta
from typing import Annotated

import typer

from polytutor.console import inert
from polytutor.errors import InputError
from polytutor_autograder.course import Course

LONGEST = timedelta(days=1000)

Name = Annotated[str, typer.Argument(help="The assignment.")]
Student = Annotated[str, typer.Argument(help="The student's id, login, email or name.")]
New = Annotated[
    bool, typer.Option("--new", help="Add a student whom the course does not know yet.")
]


def extend(
    name: Name,
    student: Student,
    until: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Their deadline: a date, time and zone.")
    ] = None,
    days: Annotated[
        float | None, typer.Option(help="Days past the class's deadline; 0 withdraws an extension.")
    ] = None,
    new: New = False,
) -> None:
    """Give one student a later deadline."""
    from polytutor_autograder.course.dates import deadline_text, read_deadline
    from polytutor_autograder.gradebook.book import open_gradebook
    from polytutor_autograder.gradebook.database import due_date

    course = Course.find()
    if (until is None) == (days is None):
        raise InputError("Say how long, with either --days N or --until WHEN.")
    assignment = course.assignment(name)
    due = due_date(course, name)
    if due is None:
        raise InputError(
            f"{name} has no deadline. Set one: polytutor-course assign {name} --due WHEN"
        )
    if days is None:
        deadline = read_deadline(str(until))
    elif 0 <= days <= LONGEST.days:
        # Whole days keep the time of day when the clocks change in between.
        local = assignment.local(due)
        deadline = local + timedelta(days=days) if days else local
    else:
        raise InputError(f"--days takes a number from 0 to {LONGEST.days}, not {days:g}.")
    if deadline < due:
        raise InputError(
            f"{until} is before the class's deadline, {deadline_text(assignment.local(due))}."
        )
    student = _student(course, student, new)
    with open_gradebook(assignment) as book:
        person = book.set_extension(student, deadline - due).person
    print(inert(f"For {person.label}, {name} is due {deadline_text(deadline)}."))


def mark(
    name: Name,
    student: Student,
    score: Annotated[
        float | None, typer.Argument(help="The final mark: no late penalty comes off it.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the total out again.")] = False,
    new: New = False,
) -> None:
    """Enter a student's total by hand, as for work on paper or that could not be graded."""
    from polytutor_autograder.gradebook.book import open_gradebook

    if (score is None) != undo:
        raise InputError("Give either a SCORE or --undo.")
    course = Course.find()
    assignment, student = course.assignment(name), _student(course, student, new)
    with open_gradebook(assignment) as book:
        before = book.result(student)
        if undo and not before.entered_total:
            raise InputError(f"No total has been entered for {student} in {name}.")
        after = book.enter_total(student, score)
    was, now = (
        result.status if result.score is None else f"{result.score:g} of {result.max_score:g}"
        for result in (before, after)
    )
    print(inert(f"{after.person.label}, {name}: {now} (was {was})."))


def merge(
    keep: Annotated[str, typer.Argument(help="The id to go on with.")],
    other: Annotated[str, typer.Argument(help="The same student's other id.")],
) -> None:
    """Join two ids that are one student, with their work, marks and extensions."""
    from polytutor_autograder.gradebook import students

    course = Course.find()
    kept, gone = (students.find_student(course, given) for given in (keep, other))
    remarks = students.merge(course, kept, gone)
    print(inert(f"{gone.label} is now part of {kept.label}."), *remarks, sep="\n")
    print("To bring their marks and feedback up to date, run: polytutor-course grade NAME")


def remove(student: Student) -> None:
    """Take a student out of the roster and of every assignment, keeping a copy of their work."""
    from polytutor_autograder.gradebook import students

    course = Course.find()
    person = students.find_student(course, student)
    archive = students.remove(course, person.student)
    print(inert(f"Removed {person.label}."))
    print(f"Their files, and the gradebook as it was, are in {archive}.")


def _student(course: Course, given: str, new: bool) -> str:
    """The id that the student's work is, or will be, filed under."""
    from polytutor_autograder.course.people import safe_id
    from polytutor_autograder.gradebook.students import UnknownStudent, find_student

    try:
        return find_student(course, given).student
    except UnknownStudent as error:
        if new:
            return safe_id(given)
        raise InputError(
            f"{error} Add the class with `polytutor-course roster`, or add --new if this is the "
            "id that their work will be filed under."
        ) from None
