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
    from polytutor_autograder.course.people import Person
    from polytutor_autograder.importing import Imported
    from polytutor_autograder.importing.class_list import ClassList


def roster(
    path: Annotated[Path, typer.Argument(help="A class list, or the LMS's own grade sheet.")],
) -> None:
    """Add the class's names and ids, so that those who hand in nothing show as missing."""
    from polytutor_autograder.course.people import namesakes
    from polytutor_autograder.gradebook.students import enrol, join_split_students, known_people
    from polytutor_autograder.importing.lms import read_class_list

    course, sheet = Course.find(), read_class_list(path)
    merged = join_split_students(course, sheet.distinct())
    known = known_people(course)
    listed = enrol(course, sheet.distinct())
    ids = {person.student for person in listed}
    unlisted = [known[other] for other in sorted(known.keys() - ids) if not known[other].is_group]
    typer.echo(f"{counted(len(listed), 'student')} listed, {len(ids - known.keys()):,} new.")
    if sheet.has_groups:
        typer.echo(
            "Groups can change, so they were not kept. For group work, give the list to each "
            f"import: polytutor-course import NAME PATH --roster {path}"
        )
    _echo_skipped(sheet)
    echo_list("In the course but not on this list, and kept", (p.label for p in unlisted))
    _echo_identities(merged, namesakes(listed, unlisted))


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
    from polytutor_autograder.importing import import_work
    from polytutor_autograder.importing.lms import read_class_list

    course, sheet = Course.find(), read_class_list(roster) if roster else None
    done = import_work(course, name, path, sheet, zone, force)
    groups = [filed.attempt for filed in done.filed if filed.attempt.members]
    senders = {"student": len(done.filed) - len(groups), "group": len(groups)}
    who = " and ".join(counted(count, noun) for noun, count in senders.items() if count)
    outcomes = Counter(filed.outcome for filed in done.filed)
    counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.items())
    typer.echo(f"{done.system.name}: work from {who} ({counts}).")
    if sheet:
        _echo_skipped(sheet)
    echo_list("Groups", (f"{group.label}: {', '.join(group.members)}" for group in groups))
    echo_list("Files not used", (f"{file}: {why}" for file, why in sorted(done.unused.items())))
    echo_list(
        "Older than the work already filed, which still counts unless you pass --force",
        (filed.person.label for filed in done.filed if filed.outcome == "older"),
    )
    echo_list("Handed in no notebook", (f.person.label for f in done.filed if not f.has_notebook))
    echo_list(
        "To be flagged for a look",
        (f"{f.person.label}: {doubt}" for f in done.filed for doubt in f.attempt.doubts),
    )
    echo_list(
        "Named like nobody on the roster. For a listed student, see `merge`; for groups, import "
        "again with a --roster that lists their members",
        (f"{f.attempt.label}, filed under {f.person.student}" for f in done.strangers),
    )
    echo_list(
        "No longer in a group that has work. If they should be, import the whole download again "
        "with --roster",
        done.left_without,
    )
    _echo_identities(done.merged, done.namesakes)
    _echo_lateness(done, course, name, zoned=bool(zone))
    typer.echo(f"\nNext: polytutor-course grade {name}")


def _echo_skipped(sheet: ClassList) -> None:
    table = sheet.table
    lines = (f"{table.where(row)}: {' '.join(table.filled(row))[:60]}" for row in sheet.skipped)
    echo_list("Rows that name no student", lines)


def _echo_identities(merged: list[str], namesakes: list[tuple[Person, Person]]) -> None:
    def quoted(person: Person) -> str:
        return f'"{person.student}"' if re.search(r"[^\w.@-]", person.student) else person.student

    echo_list("Merged, since the list shows them to be one student", merged)
    echo_list(
        "Kept apart though they have one name. If they are one student, run the command",
        (f"{a.name}: polytutor-course merge {quoted(a)} {quoted(b)}" for a, b in namesakes),
    )


def _echo_lateness(done: Imported, course: Course, name: str, zoned: bool) -> None:
    from polytutor_autograder.course.ledger import lateness_note
    from polytutor_autograder.gradebook.database import due_date

    due = due_date(course, name)
    untimed = [filed for filed in done.filed if not filed.attempt.utc]
    doubtful = [(filed, note) for filed in untimed if (note := lateness_note(filed.attempt, due))]
    echo_list(
        "No late penalty can be worked out for",
        (f"{filed.person.label}: {note}" for filed, note in doubtful),
    )
    if any(filed.attempt.clock for filed, _ in doubtful):
        advice = "import again with the LMS's time zone: --zone ZONE"
        if zoned:
            advice = (
                "import again from a download in English, or write each time as "
                f"2026-10-01 14:22:05 UTC in submitted/STUDENT/{name}/timestamp.txt"
            )
        typer.echo(f"To settle these, {advice}")
    unknown = sum(not filed.attempt.clock for filed in untimed)
    if due and unknown and done.system.time_advice:
        students = counted(unknown, "student")
        typer.echo(f"\nLateness is unknown for {students}. {done.system.time_advice}")
