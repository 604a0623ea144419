"""`polytutor-course`: its commands, in the order that an instructor uses them."""

import gc

from polytutor import console
from polytutor_autograder.commands.assignments import amend, assign, print_
from polytutor_autograder.commands.courses import demo, init, practice, vet
from polytutor_autograder.commands.exporting import export, gradescope, report, sheets
from polytutor_autograder.commands.grade import grade
from polytutor_autograder.commands.importing import import_, roster
from polytutor_autograder.commands.students import extend, mark, merge, remove

app = console.program("Assign and grade polytutor lessons in an nbgrader course.")
for command in (
    *(init, roster, assign, print_, extend, import_, grade, sheets, amend, mark),
    *(export, report, gradescope, merge, remove, vet, practice, demo),
):
    app.command(command.__name__.rstrip("_"))(command)


def main() -> None:
    """Run the command line."""
    # The commands make many objects and few cycles, so Python's default collects far too eagerly.
    gc.set_threshold(50_000)
    try:
        console.run(app)
    finally:
        gc.freeze()  # Nor need it search them all once more on the way out.
