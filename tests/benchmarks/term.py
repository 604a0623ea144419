"""`assign`, and each kind of `amend` on a class of 1,000, from a cold start.

Forty simulated submissions are graded, and each stands for 25 students, so that this takes under a
minute. Each student's code is made their own, so `amend` cannot mark it once for all 25.
`--all` grades 1,000 different submissions.
"""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import replace
from pathlib import Path

from polytutor_autograder.commands.simulation import simulate, simulated_course
from polytutor_autograder.gradebook.book import open_gradebook
from tests.benchmarks.timing import duration, once, print_table

STUDENTS = 1000
COMMANDS = [
    "assign hw2 features effects",
    "assign hw3 features effects --personal",
    "amend hw1 {number} --rekey",
    "amend hw1 {algebra} --rekey",
    "amend hw1 {number} --accept {name}=12345",
    "amend hw1 {number} --full-marks",
    "amend hw1 {number} --drop --dry-run",
    "amend hw1 {number} --drop",
    "amend hw1 {number} --undo",
    "amend hw1 {algebra} --undo  # back to a wrong key, so that nearly everyone is wrong",
    "export hw1",
    "report hw1  # which, like the next `grade`, names all those mistakes",
]


def timed(line, folder):
    command = [
        Path(sysconfig.get_path("scripts")) / "polytutor-course",
        *shlex.split(line, comments=True),
    ]
    before = sum(os.times()[2:4])
    wall = once(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))
    return duration(wall), duration(sum(os.times()[2:4]) - before)


def graded_class(root, different):
    assignment = simulated_course(root, ["features", "effects"])
    simulate(assignment, different, accidents=False)
    assignment, number = spoil_key(assignment, "number")
    assignment, algebra = spoil_key(assignment, "expression")
    timed("grade hw1", root)
    course, copies = assignment.course, {}
    with open_gradebook(assignment) as book:
        for student, found in book.findings():
            for twin in (f"{student}-{number}" for number in range(1, STUDENTS // different)):
                shutil.copytree(course.submitted(student, "hw1"), course.submitted(twin, "hw1"))
                answers = {
                    slug: replace(answer, source=f"{answer.source}\n# {twin}")
                    for slug, answer in found.answers.items()
                }
                copies[twin] = replace(found, answers=answers), None
        book.store(copies)
    return {"number": number.slug, "name": number.names[0], "algebra": algebra.slug}


def spoil_key(assignment, kind):
    """Freeze a wrong key for an exercise of this kind; return the assignment and the exercise."""
    item = next(i for i in assignment.items if i.bank[0].parts[0].key.kind == kind)
    first, *others = item.bank[0].parts
    parts = (replace(first, key=first.key.with_value(987)), *others)
    spoilt = replace(item, bank=(replace(item.bank[0], parts=parts),))
    items = tuple(spoilt if each is item else each for each in assignment.items)
    replace(assignment, assigned_items=items).save()
    return assignment.course.assignment("hw1"), item


def main():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name) / "course"
        names = graded_class(root, STUDENTS if "--all" in sys.argv else 40)
        lines = [line.format(**names) for line in COMMANDS]
        rows = [[f"`{line}`", *timed(line, root)] for line in lines]
        print_table(["Command", "Time", "CPU time"], rows)


if __name__ == "__main__":
    main()
