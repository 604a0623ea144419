"""`polytutor-course demo`."""

import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from polytutor_autograder.commands.grade import progress_bar, summary_lines

LESSONS = ("features", "effects")
MOST_STUDENTS = 10_000


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the course.")],
    students: Annotated[int, typer.Option(min=1, max=MOST_STUDENTS, help="The class's size.")] = 60,
    personal: Annotated[
        bool, typer.Option("--personal", help="Use personal numbers, and plant some copiers.")
    ] = False,
) -> None:
    """Make a course with a simulated class, graded, to try things on."""
    from polytutor_autograder.commands.simulation import simulate, simulated_course
    from polytutor_autograder.grading import batch
    from polytutor_autograder.sandbox import isolation_problem

    assignment = simulated_course(folder.expanduser(), LESSONS, personal=personal)
    course, name = assignment.course, assignment.name
    problem = isolation_problem()
    # With no sandbox, one kernel for the class is ten times as quick as a new Python for each.
    simulate(assignment, students, copiers=students // 20 if personal else 0, run=bool(problem))
    print(f"Made a simulated class of {students} in {course.root}. None of them is a real person.")
    if problem:
        print("This system offers no isolation. The simulated work is harmless, and runs without.")
    started = time.monotonic()
    summary = batch.grade(course, name, batch.Options(sandbox=not problem), progress_bar)
    print(*summary_lines(name, summary, time.monotonic() - started), sep="\n")
    print(
        "\nTry next:",
        f"  cd {shlex.quote(str(course.root))}",
        f"  polytutor-course report {name}",
        f"  polytutor-course sheets {name} kim lee",
        f"  polytutor-course export {name} -o grades.csv",
        f"and open a student's feedback, under {Path('feedback', 'STUDENT', name)}.",
        sep="\n",
    )
