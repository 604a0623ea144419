"""`polytutor-course`: its commands, in the order that an instructor uses them."""

from polytutor import console
from polytutor_autograder.commands.assign import assign
from polytutor_autograder.commands.demo import demo
from polytutor_autograder.commands.exporting import export, gradescope, report, sheets
from polytutor_autograder.commands.extend import extend
from polytutor_autograder.commands.grade import grade
from polytutor_autograder.commands.importing import import_, roster
from polytutor_autograder.commands.init import init
from polytutor_autograder.commands.vet import vet

app = console.program("Assign and grade polytutor lessons in an nbgrader course.")
for command in (
    init,
    roster,
    assign,
    extend,
    import_,
    grade,
    sheets,
    export,
    report,
    gradescope,
    vet,
    demo,
):
    app.command(command.__name__.rstrip("_"))(command)


def main() -> None:
    """Run the command line."""
    console.run(app)
