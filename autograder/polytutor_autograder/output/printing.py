"""An assignment as versions of a printed paper."""

from contextlib import chdir
from pathlib import Path

from polytutor.checking import vetting
from polytutor.checking.question import Question
from polytutor.editions.graded import Item
from polytutor.editions.printed import PrintedPaper, question_paper, write_versions
from polytutor_autograder.assigning.selection import choose
from polytutor_autograder.course.assignment import Assignment


def print_assignment(assignment: Assignment, folder: Path, versions: int) -> str:
    """Write the versions and their keys, and say how to print them."""
    assignment.course.check_private(folder)

    def version(number: int) -> PrintedPaper:
        posed = [(_draw(assignment, item, number), item.points) for item in assignment.items]
        return question_paper(assignment.name, posed)

    return write_versions(folder, versions, version)


def _draw(assignment: Assignment, item: Item, number: int) -> Question:
    """One of the draws that were assigned, or a new one when those are used up."""
    if number < len(item.bank):
        return item.bank[number]
    (chosen,) = choose(assignment.course, [f"{item.lesson}/{item.slug}"])
    # With the release in the seed, a new term's versions are new too.
    seed = f"{assignment.course.seed} {assignment.name} {assignment.release_version} {number}"
    with chdir(chosen.lesson.folder):
        return vetting.draw(chosen.exercise, seed)
