"""`polytutor-course init`."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder or an nbgrader course.")
    ],
) -> None:
    """Make an nbgrader course, or add polytutor to one."""
    from polytutor_autograder.course.new_course import init_course

    course = init_course(folder.expanduser())
    print(f"The course is ready in {course.root}. Inside that folder, try:")
    print("  polytutor list")
    print("  polytutor-course assign hw1 features effects")
