"""`polytutor-course sheets`, `export`, `report` and `gradescope`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor.console import counted, echo_list
from polytutor.errors import InputError
from polytutor_autograder.course import Course
from polytutor_autograder.course.files import replace_file

if TYPE_CHECKING:
    from polytutor_autograder.output.filling import Filled

Name = Annotated[str, typer.Argument(help="The assignment.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")]


def sheets(
    name: Name,
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MARKER]...",
            help="Who will mark. With --read, their files: by default, all in marking/NAME/.",
        ),
    ] = None,
    read: Annotated[bool, typer.Option("--read", help="Enter the marks in the sheets.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="With --read, replace marks that others have given.")
    ] = False,
) -> None:
    """Share out the written answers in a spreadsheet for each marker, or read their marks back."""
    from polytutor_autograder.output import sheets as marking

    assignment = Course.find().assignment(name)
    folder = marking.sheets_folder(assignment)
    if not read:
        if force or any(Path(marker).suffix.lower() in (".xlsx", ".csv") for marker in given or ()):
            raise InputError("To enter the marks in a sheet, add --read.")
        written = marking.write_sheets(assignment, given or ["marker"])
        for path, answers in written.items():
            typer.echo(f"Wrote {path}, with {counted(answers, 'answer')}.")
        if written:
            typer.echo(
                f"Once they are marked and back there: polytutor-course sheets {name} --read"
            )
        elif marking.awaiting_marks(assignment):
            typer.echo(f"Every answer is in a sheet in {folder}. Delete one to deal it out again.")
        else:
            typer.echo("No graded answer awaits a mark.")
        return
    paths = [*map(Path, given or ())] or marking.saved_sheets(assignment)
    if not paths:
        raise InputError(f"{folder} has no sheets. Put them there, or name them after --read.")
    done = marking.read_sheets(assignment, paths, force)
    waiting = len(marking.awaiting_marks(assignment))
    typer.echo(
        f"Entered {counted(done.entered, 'mark')}; {done.unchanged:,} had been read before. "
        f"Still to mark: {counted(waiting, 'answer')}."
    )
    echo_list("Not entered", done.refused)


def export(
    name: Name,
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
    out_of: Annotated[
        float | None, typer.Option(help="The points to scale to, if the sheet does not say.")
    ] = None,
    final_only: Annotated[
        bool, typer.Option("--final-only", help="Leave marks that need review out of the sheet.")
    ] = False,
) -> None:
    """Write the marks as a CSV file or into the LMS's own sheet, or zip the feedback."""
    from polytutor_autograder.course.edits import warnings_about_edits
    from polytutor_autograder.gradebook.book import class_results

    assignment = Course.find().assignment(name)
    output = output or Path(f"{name}-grades{into.suffix if into else '.csv'}")
    _check_output(assignment.course, output)
    _check_sheet_options(output, into, bool(column or final_only or out_of or not scale))
    if out_of is not None and not (scale and 0 < out_of < 1e9):
        raise InputError(
            "--out-of takes a number of points above 0, and cannot go with --no-scale."
        )
    if output.suffix.lower() == ".zip":
        from polytutor_autograder.output.feedback_zip import zip_feedback

        pages, left_out = zip_feedback(assignment, output)
        typer.echo(f"Wrote {output}, with {counted(pages, 'file')} of feedback.")
        echo_list("Left out", left_out)
    elif into:
        from polytutor_autograder.importing.lms import read_class_list
        from polytutor_autograder.output.filling import Standing, choose_column, fill_sheet

        results = list(map(Standing.of, class_results(assignment, diagnose=False)))
        if all(result.score is None for result in results):
            raise InputError(f"{name} has no marks yet. Run: polytutor-course grade {name}")
        listing, max_score = read_class_list(into), results[0].max_score
        chosen = choose_column(listing, name, column)
        filled = fill_sheet(listing, chosen, results, out_of if scale else max_score, final_only)
        replace_file(output, filled.content)
        _echo_filled(filled, output, max_score)
    else:
        from polytutor_autograder.output.marks import write_marks

        statuses, out_of_date = write_marks(class_results(assignment, diagnose=False), output)
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
        typer.echo(f"Wrote {output}: {counts or 'no students yet'}.")
        echo_list("Out of date", out_of_date)
    echo_list("Edits that these marks do not follow", warnings_about_edits(assignment))


def report(
    name: Name,
    output: Output = None,
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show the keys, and each mistake's explanation.")
    ] = False,
) -> None:
    """Write a page on how the class did, what it got wrong and who needs attention."""
    from polytutor_autograder.output.report import class_report

    assignment = Course.find().assignment(name)
    output = output or assignment.course.root / "reports" / f"{name}.html"
    _check_output(assignment.course, output)
    page, doubted = class_report(assignment, reveal)
    replace_file(output, page.encode(errors="replace"))
    typer.echo(f"Wrote {output}")
    echo_list("Check these keys, which most who answered disagree with", doubted)


def gradescope(name: Name, output: Output = None) -> None:
    """Write an autograder zip to upload to a Gradescope programming assignment."""
    from polytutor_autograder.output.gradescope import container_advice, write_bundle

    assignment = Course.find().assignment(name)
    output = output or Path(f"{name}-gradescope.zip")
    _check_output(assignment.course, output)
    points = write_bundle(assignment, output)
    automatic = sum(points[item.slug] for item in assignment.items if not item.written)
    typer.echo(f"Wrote {output}. It holds the keys: keep it from students.")
    typer.echo(f"Set the autograder's points to {automatic:g}.")
    if written := [f"{i.title} ({points[i.slug]:g})" for i in assignment.items if i.written]:
        typer.echo(f"Turn on manual grading, with a question for: {', '.join(written)}.")
    if advice := container_advice(assignment.course):
        typer.echo(advice)


def _check_output(course: Course, output: Path) -> None:
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give -o the name of a file.")
    course.check_private(output)


def _check_sheet_options(output: Path, into: Path | None, sheet_options: bool) -> None:
    if output.suffix.lower() == ".xlsx" or (into and output.suffix.lower() == ".zip"):
        raise InputError(f"Marks are written as text, which {output} would not be. End it in .csv.")
    if into and into.exists() and output.exists() and output.samefile(into):
        raise InputError(f"That would overwrite the downloaded sheet {into}. Give -o another name.")
    if sheet_options and not into:
        raise InputError(
            "--column, --out-of, --no-scale and --final-only need a sheet: add --into SHEET."
        )


def _echo_filled(filled: Filled, output: Path, max_score: float) -> None:
    typer.echo(f"Wrote {output}: {counted(len(filled.written), 'mark')} in {filled.heading!r}.")
    if filled.out_of != max_score:
        typer.echo(
            f"The sheet is out of {filled.out_of:g} and the assignment out of {max_score:g}, "
            "so the marks were scaled. Pass --no-scale to write them as they are."
        )
    else:
        typer.echo(f"The marks are out of {max_score:g}.")
    provisional = [result for result in filled.written if result.status == "needs-review"]
    if unfinished := sum(not result.flagged for result in provisional):
        typer.echo(
            f"Provisional: {counted(unfinished, 'mark')} with an answer still to be marked "
            "by hand. Pass --final-only to leave such marks out."
        )
    echo_list(
        "Provisional, as they are flagged for a look; --final-only leaves them out",
        (result.in_brief for result in provisional if result.flagged),
    )
    echo_list("No mark written, so the cell is as it was", (r.in_brief for r in filled.unmarked))
    echo_list("Excused in the sheet, and left so", (r.person.label for r in filled.exempt))
    echo_list(
        "Marks already in the sheet that changed",
        (f"{result.person.label}: {old} to {new}" for result, old, new in filled.changed),
    )
    echo_list(
        "Matched by name alone",
        (f"{result.person.label} = {person.label}" for result, person in filled.by_name),
    )
    echo_list(
        "Unmatched: handed in, but not in the sheet", (r.in_brief for r in filled.not_in_sheet)
    )
    echo_list("Unmatched: in the sheet, with no work", (p.label for p in filled.not_in_course))
