"""`polytutor-course export`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor_autograder.commands.listing import counted, echo_list
from polytutor_autograder.course import Course

if TYPE_CHECKING:
    from polytutor_autograder.output.filling import Filled
    from polytutor_autograder.output.standings import Standing


def export(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write; a .zip gets the feedback."),
    ] = None,
    into: Annotated[
        Path | None, typer.Option(help="The LMS's own grade sheet, to fill in a copy of.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The sheet's column, if not named after the assignment.")
    ] = None,
    scale: Annotated[
        bool, typer.Option(help="Scale the marks to the sheet's points possible.")
    ] = True,
    final_only: Annotated[
        bool, typer.Option("--final-only", help="Leave marks that need review out of the sheet.")
    ] = False,
) -> None:
    """Write the marks as a CSV file or into the LMS's own sheet, or zip the feedback."""
    from polytutor_autograder.course.files import replace_file
    from polytutor_autograder.importing.lms import read_listing
    from polytutor_autograder.output.files import marks_csv
    from polytutor_autograder.output.filling import choose_column, fill_sheet
    from polytutor_autograder.output.standings import class_standings

    assignment = Course.find().assignment(name)
    output = output or Path(f"{name}-grades{into.suffix if into else '.csv'}")
    _check_options(output, into, bool(column or final_only or not scale))
    assignment.course.check_private(output)
    standings = class_standings(assignment)
    if output.suffix.lower() == ".zip":
        from polytutor_autograder.output.feedback import zip_feedback

        pages = zip_feedback(assignment, standings, output)
        typer.echo(f"Wrote {output}, with feedback for {counted(pages, 'student')}.")
    elif into:
        if all(standing.result.score is None for standing in standings):
            raise ValueError(f"{name} has no marks yet. Run: polytutor-course grade {name}")
        listing = read_listing(into)
        chosen = choose_column(listing, name, column)
        filled = fill_sheet(listing, chosen, standings, scale, final_only)
        replace_file(output, filled.content)
        _echo_filled(filled, output, standings[0].result.max_score)
    else:
        replace_file(output, marks_csv(standings))
        statuses = Counter(standing.result.status for standing in standings)
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        typer.echo(f"Wrote {output}: {counts or 'no students yet'}.")


def _check_options(output: Path, into: Path | None, sheet_options: bool) -> None:
    if output.is_dir():
        raise ValueError(
            f"{output} is a folder. Give a file's name, such as {output / 'grades.csv'}."
        )
    if output.suffix.lower() == ".xlsx" or (into and output.suffix.lower() == ".zip"):
        raise ValueError(f"Marks are written as text, which {output} would not be. End it in .csv.")
    if into and into.exists() and output.exists() and output.samefile(into):
        raise ValueError(f"That would overwrite the downloaded sheet {into}. Give -o another name.")
    if sheet_options and not into:
        raise ValueError("--column, --no-scale and --final-only need a sheet: add --into SHEET.")


def _echo_filled(filled: Filled, output: Path, max_score: float) -> None:
    typer.echo(f"Wrote {output}: {counted(len(filled.written), 'mark')} in {filled.heading!r}.")
    if filled.out_of != max_score:
        typer.echo(
            f"The sheet is out of {filled.out_of:g} and the assignment out of {max_score:g}, "
            "so the marks were scaled. Pass --no-scale to write them as they are."
        )
    provisional = [s for s in filled.written if s.result.status == "needs-review"]
    if unfinished := sum(not standing.result.flagged for standing in provisional):
        typer.echo(
            f"Provisional: {counted(unfinished, 'mark')} with an answer still to be marked "
            "in Formgrader. Pass --final-only to leave such marks out."
        )
    echo_list(
        "Provisional, as they are flagged for a look; --final-only leaves them out",
        _with_reasons([standing for standing in provisional if standing.result.flagged]),
    )
    echo_list("No mark written, so the cell is as it was", _with_reasons(filled.unmarked))
    echo_list("Excused in the sheet, and left so", (s.person.label for s in filled.exempt))
    echo_list(
        "Marks already in the sheet that changed",
        (f"{standing.person.label}: {old} to {new}" for standing, old, new in filled.changed),
    )
    echo_list(
        "Matched by name alone",
        (f"{standing.person.label} = {person.label}" for standing, person in filled.by_name),
    )
    echo_list("Unmatched: handed in, but not in the sheet", _with_reasons(filled.not_in_sheet))
    echo_list("Unmatched: in the sheet, with no work", (p.label for p in filled.not_in_course))


def _with_reasons(standings: Sequence[Standing]) -> list[str]:
    return [
        " ".join(
            [f"{standing.person.label}: {standing.result.status}.", *standing.result.notes[:1]]
        )
        for standing in standings
    ]
