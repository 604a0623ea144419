"""`polytutor-course import`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor_autograder.commands.listing import counted, echo_list
from polytutor_autograder.course import Course

if TYPE_CHECKING:
    from polytutor_autograder.importing.work import Imported


def import_(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    path: Annotated[Path, typer.Argument(help="A Canvas, Moodle or Blackboard zip, or a folder.")],
    roster: Annotated[
        Path | None,
        typer.Option(help="A class list or the LMS's grade sheet; Moodle's has the hand-in times."),
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="The time zone of the LMS's times, such as Europe/Paris.")
    ] = None,
    force: Annotated[
        bool,
        typer.Option("--force", help="Count this work even if it is older, or seems misplaced."),
    ] = False,
) -> None:
    """File the students' work from an LMS zip or a folder."""
    from polytutor_autograder.course.dates import read_zone
    from polytutor_autograder.importing.reading import read_roster, skipped_lines
    from polytutor_autograder.importing.work import import_work

    course = Course.find()
    listing = read_roster(roster) if roster else None
    done = import_work(course, name, path, listing, read_zone(zone) if zone else None, force)
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in done.outcomes.items())
    students = counted(len(done.students), "student")
    typer.echo(f"{done.system.name}: work from {students} ({outcomes}).")
    echo_list("Roster rows with no student id", skipped_lines(listing) if listing else [])
    echo_list("Files not used", (f"{file}: {why}" for file, why in sorted(done.unused.items())))
    echo_list(
        "Older than the work already filed, which still counts unless you pass --force",
        (filed.person.label for filed in done.students if filed.outcome == "older"),
    )
    echo_list(
        "Handed in no notebook",
        (filed.person.label for filed in done.students if not filed.has_notebook),
    )
    _echo_lateness(done, course, name, zoned=bool(zone))
    typer.echo(f"\nNext: polytutor-course grade {name}")


def _echo_lateness(done: Imported, course: Course, name: str, zoned: bool) -> None:
    from polytutor_autograder.course.ledger import lateness

    due = course.assignment(name).due
    untimed = [filed for filed in done.students if not filed.latest.utc]
    notes = [(filed, note) for filed in untimed if (note := lateness(filed.latest, due))]
    echo_list(
        "No late penalty can be worked out for",
        (f"{filed.person.label}: {note}" for filed, note in notes),
    )
    if any(filed.latest.clock for filed, _ in notes):
        advice = "import again with the LMS's time zone: --zone ZONE"
        if zoned:
            advice = (
                "import again with the sheet downloaded in English, or write each time as "
                f"2026-10-01 14:22:05 UTC in submitted/STUDENT/{name}/timestamp.txt"
            )
        typer.echo(f"To settle these, {advice}")
    elif due and untimed and done.system.time_advice:
        students = counted(len(untimed), "student")
        typer.echo(f"\nLateness is unknown for {students}. {done.system.time_advice}")
