"""`polytutor-course gradescope`."""

from pathlib import Path
from typing import Annotated

import typer

from polytutor_autograder.course import Course


def gradescope(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The zip to write.")] = None,
) -> None:
    """Write an autograder zip to upload to a Gradescope programming assignment."""
    from polytutor_autograder.output.gradescope.bundle import write_bundle

    assignment = Course.find().assignment(name)
    output = output or Path(f"{name}-gradescope.zip")
    assignment.course.check_private(output)
    write_bundle(assignment, output)
    automatic = sum(item.points for item in assignment.items if not item.written)
    typer.echo(f"Wrote {output}. It holds the keys: keep it from students.")
    typer.echo(f"Set the autograder's points to {automatic:g}.")
    if written := [f"{i.title} ({i.points:g})" for i in assignment.items if i.written]:
        typer.echo(f"Turn on manual grading, with a question for: {', '.join(written)}.")
