"""`polytutor-course vet`."""

from typing import Annotated

import typer


def vet(
    lesson: Annotated[str, typer.Argument(help="A folder under the course's lessons/.")],
    draws: Annotated[int, typer.Option(min=1, help="Sets of new numbers to try on each.")] = 50,
) -> None:
    """Check a lesson of your own: solutions, misconceptions and draws."""
    from polytutor_autograder.course import Course

    course = Course.find()

    from polytutor.checking import vetting
    from polytutor_autograder.course.selection import clashes, exercises_of, find_lesson

    found = find_lesson(course, lesson)
    exercises = exercises_of(found)
    if not exercises:
        raise ValueError(f"{found.folder} holds no exercise.")
    sound = []
    for exercise in exercises:
        faults = vetting.faults(exercise, draws)
        print(f"{'✗' if faults else '✓'} {exercise.slug}", *faults, sep="\n    ")
        if not faults:
            sound.append(exercise.pose())
    between = list(clashes(sound))
    for clash in between:
        print(f"✗ {clash}")
    if between or len(sound) < len(exercises):
        raise ValueError(f"{found.slug} is not ready to assign.")
    print(f"{found.slug} is ready to assign: each exercise passed on {draws} draws.")
