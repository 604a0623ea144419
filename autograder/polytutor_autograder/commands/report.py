"""`polytutor-course report`."""

from pathlib import Path
from typing import Annotated

import typer

from polytutor_autograder.course import Course


def report(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The HTML file to write.")
    ] = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show the answers, and each mistake's explanation.")
    ] = False,
) -> None:
    """Write a page on how the class did, what it got wrong and who needs attention."""
    from polytutor_autograder.output.report.page import write_report

    typer.echo(f"Wrote {write_report(Course.find().assignment(name), output, reveal)}")
