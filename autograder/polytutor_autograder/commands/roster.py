"""`polytutor-course roster`."""

from pathlib import Path
from typing import Annotated

import typer

from polytutor_autograder.commands.listing import counted, echo_list
from polytutor_autograder.course import Course


def roster(
    path: Annotated[Path, typer.Argument(help="A class list, or the LMS's own grade sheet.")],
) -> None:
    """Add the class's names and ids, so that those who hand in nothing show as missing."""
    from polytutor_autograder.gradebook.roster import enrol, known_people
    from polytutor_autograder.importing.reading import read_roster, skipped_lines

    course = Course.find()
    listing = read_roster(path)
    before = known_people(course)
    listed = {p.student for p in enrol(course, [row.person for row in listing.rows], roster=True)}
    typer.echo(f"{counted(len(listed), 'student')} listed, {len(listed - before.keys()):,} new.")
    echo_list("Rows with no student id", skipped_lines(listing))
    echo_list(
        "In the course but not on this list, and kept",
        (person.label for student, person in sorted(before.items()) if student not in listed),
    )
