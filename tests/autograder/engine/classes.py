"""Editing notebooks as students do, and grading a class of them in a copy of the test course."""

import copy
import json
import shutil

from nbformat.v4 import new_code_cell, new_markdown_cell

from polytutor_autograder.course import SETTINGS_FILE, Course
from polytutor_autograder.gradebook.book import class_results
from tests.autograder.helpers import cell, questions_for, worked

FULL = 12
"""The automatic points of hw1; its written answer has 2 more."""


def copy_of(template, folder, **limits):
    root = shutil.copytree(template.root, folder / "course")
    set_limits(root, **limits)
    return Course(root)


def set_limits(root, **limits):
    with (root / SETTINGS_FILE).open("a", encoding="utf-8") as file:
        file.writelines(f"{name} = {value}\n" for name, value in limits.items())


def by_student(course, name="hw1"):
    return {result.student: result for result in class_results(course.assignment(name))}


def page_of(course, student, name="hw1"):
    return (course.feedback(student, name) / f"{name}.html").read_text(encoding="utf-8")


def put(course, student, files, name="hw1"):
    """Hand in a paper, or files by name, each a paper, text or bytes."""
    folder = course.submitted(student, name)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for file, content in (files if isinstance(files, dict) else {f"{name}.ipynb": files}).items():
        path = folder / file
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else str(content).encode())
    return folder


class Paper:
    """A student's notebook; each edit returns it, so that edits can be chained."""

    def __init__(self, assignment, solved=True, student_id=None):
        self.assignment = assignment
        automatic = [item.slug for item in assignment.items if not item.written]
        self.book = worked(assignment, automatic if solved else [], student_id)
        self.questions = {q.slug: q for q in questions_for(assignment, student_id or "")}

    def __str__(self):
        return json.dumps(self.book)

    def __getitem__(self, cell_id):
        return cell(self.book, cell_id)

    def solution(self, slug):
        return self.questions[slug].solution

    def write(self, cell_id, source):
        self[cell_id].source = source
        return self

    def append(self, cell_id, source):
        return self.write(cell_id, f"{self[cell_id].source}\n{source}")

    def blank(self, slug):
        return self.write(f"{slug}-answer", self.questions[slug].stub)

    def insert(self, cell_id, *cells, before=False):
        """Add cells, or sources of code cells, below a cell; with no id, at the end."""
        new = [new_code_cell(each) if isinstance(each, str) else each for each in cells]
        at = len(self.book.cells)
        if cell_id:
            at = self.book.cells.index(self[cell_id]) + (not before)
        self.book.cells[at:at] = new
        return self

    def say(self, cell_id, words):
        return self.insert(cell_id, new_markdown_cell(words))

    def move_answer(self, slug, cell_id, before=False):
        """Leave the blank as it was, and answer in a new cell."""
        return self.blank(slug).insert(cell_id, self.solution(slug), before=before)

    def duplicate(self, cell_id, source=None, below=""):
        """Paste a copy, which keeps the metadata but has a new id, as in JupyterLab."""
        twin = copy.deepcopy(self[cell_id])
        twin.id, twin.source = f"{cell_id}-copy", twin.source if source is None else source
        return self.insert(cell_id if below == "" else below, twin)

    def split(self, cell_id, line):
        lines = self[cell_id].source.split("\n")
        self.duplicate(cell_id, "\n".join(lines[line:]))
        return self.write(cell_id, "\n".join(lines[:line]))

    def delete(self, *endings):
        self.book.cells = [each for each in self.book.cells if not each.id.endswith(endings)]
        return self

    def retype(self, cell_id, kind, template="{}"):
        self[cell_id].update(cell_type=kind, source=template.format(self[cell_id].source))
        return self

    def forget(self, ids=True):
        """Lose all metadata, and with `ids` the cells' ids too."""
        self.book.metadata = {}
        for number, each in enumerate(self.book.cells):
            each.metadata = {}
            each.id = f"cell-{number}" if ids else each.id
        return self

    def edit(self, change):
        change(self.book)
        return self
