"""An instructor's first assignment, from the installed wheel."""

import csv
import os
import shutil
import subprocess
import sysconfig

from polytutor_autograder.course import Course
from tests.autograder.helpers import hand_in, worked

DESERVED = {"right": 2, "half": 1, "blank": 0}


def hand_everything_in(root):
    hw1 = Course(root).assignment("hw1")
    first, second = hw1.items
    wrong = {second.slug: f"{second.names[0]} = 98765"}
    hand_in(hw1, "right", worked(hw1))
    hand_in(hw1, "half", worked(hw1, [first.slug], answers=wrong))
    hand_in(hw1, "blank", worked(hw1, []))


def test_stock_nbgrader_gives_the_deserved_marks_with_and_without_our_config(installed, tmp_path):
    # nbgrader runs the `alembic` program, which the borrowed libraries keep in their own folder.
    path = os.pathsep.join([str(installed), sysconfig.get_path("scripts"), os.environ["PATH"]])

    def run(folder, program, *arguments):
        command = [installed / program, *arguments]
        subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, check=True)

    ours, plain = tmp_path / "ours", tmp_path / "plain"
    run(tmp_path, "polytutor-course", "init", "ours")
    run(ours, "polytutor-course", "assign", "hw1", "one-unit-change", "slope-at-a-score")
    hand_everything_in(ours)
    shutil.copytree(ours, plain)
    (plain / "nbgrader_config.py").unlink()

    for course in (ours, plain):
        run(course, "python", "-m", "nbgrader", "autograde", "hw1")
        run(course, "python", "-m", "nbgrader", "export")
        with (course / "grades.csv").open(encoding="utf-8") as file:
            scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
        assert scores == DESERVED
