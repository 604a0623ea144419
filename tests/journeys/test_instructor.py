"""An instructor's first assignment, from the installed wheel."""

import csv
import os
import shutil
import subprocess
import sysconfig

import nbformat

ANSWERS = {
    "right": {"gain": "b1 + b2 * (2 * x + 1)", "cost_slope": "b1 + 2 * b2 * x"},
    "half": {"gain": "b1", "cost_slope": "b1 + 2 * b2 * x"},
    "blank": {},
}
DESERVED = {"right": 2, "half": 1, "blank": 0}


def hand_in(course, student):
    book = nbformat.read(course / "release/hw1/hw1.ipynb", 4)
    for cell in book.cells:
        for name, answer in ANSWERS[student].items():
            cell.source = cell.source.replace(f"{name} = ...", f"{name} = {answer}")
    folder = course / "submitted" / student / "hw1"
    folder.mkdir(parents=True)
    nbformat.write(book, folder / "hw1.ipynb")


def test_stock_nbgrader_gives_the_deserved_marks_with_and_without_our_config(installed, tmp_path):
    # nbgrader runs the `alembic` program, which the borrowed libraries keep in their own folder.
    path = os.pathsep.join([str(installed), sysconfig.get_path("scripts"), os.environ["PATH"]])

    def run(folder, program, *arguments):
        command = [installed / program, *arguments]
        subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, check=True)

    ours, plain = tmp_path / "ours", tmp_path / "plain"
    run(tmp_path, "polytutor-course", "init", "ours")
    run(ours, "polytutor-course", "assign", "hw1", "one-unit-change", "slope-at-a-score")
    for student in ANSWERS:
        hand_in(ours, student)
    shutil.copytree(ours, plain)
    (plain / "nbgrader_config.py").unlink()

    for course in (ours, plain):
        run(course, "python", "-m", "nbgrader", "autograde", "hw1")
        run(course, "python", "-m", "nbgrader", "export")
        with (course / "grades.csv").open(encoding="utf-8") as file:
            scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
        assert scores == DESERVED
