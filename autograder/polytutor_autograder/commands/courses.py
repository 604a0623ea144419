"""The commands for a course and its own lessons: `init`, `demo`, `vet` and `practice`."""

import shlex
from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer

from polytutor.errors import InputError
from polytutor_autograder.commands.grade import grade_and_sum_up
from polytutor_autograder.course import Course

DEMO_LESSONS = ("features", "effects")
MOST_STUDENTS = 10_000

OwnLesson = Annotated[str, typer.Argument(help="A folder under the course's lessons/.")]


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder or an nbgrader course.")
    ],
    earlier: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="COURSE",
            help="Start a new term: that course's lessons and assignments, with new numbers.",
        ),
    ] = None,
    colab: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Let students work on Google Colab, which installs polytutor from this address: "
            "its repository, or a link to its zip or wheel.",
        ),
    ] = None,
) -> None:
    """Make an nbgrader course, or add polytutor to one."""
    from polytutor.editions.colab import checked_address
    from polytutor_autograder.assigning.new_course import init_course, new_term, use_colab

    folder, colab = folder.expanduser(), colab and checked_address(colab)
    assigned = new_term(Course.find(earlier.expanduser()), folder, colab) if earlier else []
    course = init_course(folder)
    print(f"The course is ready in {course.root}.")
    if colab:
        print(f"Share {use_colab(course, colab)} with students: it has the lessons for Colab.")
    if assigned:
        print(
            f"Assigned with new numbers: {', '.join(assigned)}. Edits to "
            "their source notebooks, amendments and deadlines stayed behind.\n"
            "Inside that folder, set each deadline:\n"
            f"  polytutor-course assign {assigned[0]} --due WHEN"
        )
    else:
        print("Inside that folder, try:\n  polytutor list")
        print("  polytutor-course assign hw1 features effects")


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the course.")],
    students: Annotated[int, typer.Option(min=1, max=MOST_STUDENTS, help="The class's size.")] = 60,
    personal: Annotated[
        bool, typer.Option("--personal", help="Use personal numbers, and plant some copiers.")
    ] = False,
) -> None:
    """Make a course with a simulated class, graded, to try things on."""
    from polytutor_autograder.commands.simulation import simulate, simulated_course
    from polytutor_autograder.grading.batch import Options
    from polytutor_autograder.sandbox import isolation_problem

    assignment = simulated_course(folder.expanduser(), DEMO_LESSONS, personal=personal)
    course, name = assignment.course, assignment.name
    problem = isolation_problem()
    # With no sandbox, one kernel for the class is ten times as quick as a new Python for each.
    simulate(assignment, students, copiers=students // 20 if personal else 0, run=bool(problem))
    print(f"Made a simulated class of {students} in {course.root}. None of them is a real person.")
    if problem:
        print("This system offers no isolation. The simulated work is harmless, and runs without.")
    grade_and_sum_up(course, name, Options(sandbox=not problem))
    print(
        "\nTry next:",
        f"  cd {shlex.quote(str(course.root))}",
        f"  polytutor-course report {name}",
        f"  polytutor-course sheets {name} kim lee",
        f"  polytutor-course export {name} -o grades.csv",
        f"and open a student's feedback, under {Path('feedback', 'STUDENT', name)}.",
        sep="\n",
    )


def vet(
    lesson: OwnLesson,
    draws: Annotated[int, typer.Option(min=1, help="Sets of new numbers to try on each.")] = 50,
) -> None:
    """Check a lesson of your own: solutions, misconceptions, draws and data files."""
    course = Course.find()

    from polytutor_autograder.assigning import own_lessons
    from polytutor_autograder.assigning.selection import clashes

    found = own_lessons.find_lesson(course, lesson)
    exercises = own_lessons.exercises_of(found)
    if not exercises:
        raise InputError(f"{found.folder} holds no exercise.")
    sound = []
    for exercise in exercises:
        faults = own_lessons.faults(found, exercise, draws)
        print(f"{'✗' if faults else '✓'} {exercise.slug}", *faults, sep="\n    ")
        if not faults:
            with chdir(found.folder):
                sound.append(exercise.pose())
    between = list(clashes(sound))
    for clash in between:
        print(f"✗ {clash}")
    if between or len(sound) < len(exercises):
        raise InputError(f"{found.slug} is not ready to assign.")
    if files := own_lessons.data_files(found, own_lessons.shown(sound)):
        print(f"Students will get these files with it: {', '.join(files)}.")
    print(f"{found.slug} is ready to assign: each exercise passed on {draws} draws per setting.")


def practice(
    lesson: OwnLesson,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="By default, practice/LESSON."),
    ] = None,
) -> None:
    """Write a lesson of your own for students to practise with, solutions included."""
    course = Course.find()

    from polytutor_autograder.assigning import own_lessons

    found = own_lessons.find_lesson(course, lesson)
    if not own_lessons.is_own(course, found):
        raise InputError(f"{found.slug} is built in, so students get it from `polytutor start`.")
    for exercise in own_lessons.exercises_of(found):
        if own_lessons.faults(found, exercise, draws=3):
            raise InputError(f"{exercise.slug} has faults. Run: polytutor-course vet {found.slug}")
    folder = (output or course.root / "practice" / found.slug).expanduser().resolve()
    notebook = own_lessons.write_practice(course, found, folder)
    print(f"Give students the whole folder {folder}. They open {notebook.name}.")
    print("It holds the code of every solution, so keep this lesson out of exams.")
