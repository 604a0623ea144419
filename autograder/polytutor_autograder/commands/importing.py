"""`polytutor-course roster` and `import`."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polytutor.console import counted, echo_list
from polytutor_autograder.course import Course

if TYPE_CHECKING:
    from polytutor_autograder.course.assignment import Assignment
    from polytutor_autograder.course.people import Person
    from polytutor_autograder.importing.class_list import Enrolled
    from polytutor_autograder.importing.importer import Imported
    from polytutor_autograder.importing.lms.base import Listing


def roster(
    path: Annotated[Path, typer.Argument(help="A class list, or the LMS's own grade sheet.")],
) -> None:
    """Add the class's names and ids, so that those who hand in nothing show as missing."""
    from polytutor_autograder.importing.class_list import add_roster, read_roster

    course = Course.find()
    listing = read_roster(path)
    done = add_roster(course, listing)
    typer.echo(f"{counted(len(done.listed), 'student')} listed, {done.new:,} new.")
    if any(row.person.group for row in listing.rows):
        typer.echo(
            "Groups can change, so they were not kept. For group work, give the list to each "
            f"import: polytutor-course import NAME PATH --roster {path}"
        )
    _echo_skipped(listing)
    echo_list("In the course but not on this list, and kept", (p.label for p in done.unlisted))
    _echo_identities(done)


def import_(
    name: Annotated[str, typer.Argument(help="The assignment.")],
    path: Annotated[
        Path, typer.Argument(help="A Canvas, Moodle, Blackboard or Brightspace zip, or a folder.")
    ],
    roster: Annotated[
        Path | None,
        typer.Option(help="A class list or the LMS's sheet, for names, groups and Moodle's times."),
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
    from polytutor_autograder.importing.class_list import read_roster
    from polytutor_autograder.importing.importer import import_work

    course = Course.find()
    listing = read_roster(roster) if roster else None
    done = import_work(course, name, path, listing, read_zone(zone) if zone else None, force)
    groups = [attempt for attempt in map(done.latest, done.filed) if attempt.members]
    senders = {"student": len(done.filed) - len(groups), "group": len(groups)}
    who = " and ".join(counted(count, noun) for noun, count in senders.items() if count)
    outcomes = Counter(filed.outcome for filed in done.filed)
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())
    typer.echo(f"{done.system.name}: work from {who} ({counts}).")
    if listing:
        _echo_skipped(listing)
    echo_list("Groups", (f"{group.label}: {', '.join(group.members)}" for group in groups))
    echo_list("Files not used", (f"{file}: {why}" for file, why in sorted(done.unused.items())))
    echo_list(
        "Older than the work already filed, which still counts unless you pass --force",
        (filed.person.label for filed in done.filed if filed.outcome == "older"),
    )
    echo_list("Handed in no notebook", (f.person.label for f in done.filed if not f.has_notebook))
    echo_list(
        "To be flagged for a look",
        (f"{f.person.label}: {doubt}" for f in done.filed for doubt in done.latest(f).doubts),
    )
    echo_list(
        "Named like nobody on the roster. For a listed student, see `merge`; for groups, import "
        "again with a --roster that lists their members",
        done.strangers,
    )
    _echo_identities(done)
    _echo_lateness(done, course.assignment(name), zoned=bool(zone))
    typer.echo(f"\nNext: polytutor-course grade {name}")


def _echo_skipped(listing: Listing) -> None:
    table = listing.table
    texts = {row: " ".join(" ".join(table.sheet.rows[row]).split()) for row in listing.skipped}
    echo_list(
        "Rows that name no student", (f"{table.where(r)}: {t[:60]}" for r, t in texts.items())
    )


def _echo_identities(done: Enrolled | Imported) -> None:
    echo_list("Merged, since the list shows them to be one student", done.joined)
    echo_list(
        "Kept apart though they have one name. If they are one student, run the command",
        (
            f"{keep.name}: polytutor-course merge {_quoted(keep)} {_quoted(other)}"
            for keep, other in done.namesakes
        ),
    )


def _quoted(person: Person) -> str:
    return f'"{person.student}"' if re.search(r"[^\w.@-]", person.student) else person.student


def _echo_lateness(done: Imported, assignment: Assignment, zoned: bool) -> None:
    from polytutor_autograder.course.ledger import lateness
    from polytutor_autograder.gradebook.database import due_date

    due = due_date(assignment.course, assignment.name)
    untimed = [(f.person, attempt) for f in done.filed if not (attempt := done.latest(f)).utc]
    doubtful = [(who, one, note) for who, one in untimed if (note := lateness(one, due))]
    echo_list(
        "No late penalty can be worked out for",
        (f"{person.label}: {note}" for person, _, note in doubtful),
    )
    if any(attempt.clock for _, attempt, _ in doubtful):
        advice = "import again with the LMS's time zone: --zone ZONE"
        if zoned:
            advice = (
                "import again from a download in English, or write each time as "
                f"2026-10-01 14:22:05 UTC in submitted/STUDENT/{assignment.name}/timestamp.txt"
            )
        typer.echo(f"To settle these, {advice}")
    unknown = sum(not attempt.clock for _, attempt in untimed)
    if due and unknown and done.system.time_advice:
        students = counted(unknown, "student")
        typer.echo(f"\nLateness is unknown for {students}. {done.system.time_advice}")
