"""An assignment as `assign` froze it: all that grading needs, whatever becomes of the lessons."""

from __future__ import annotations

import ast
import copy
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from nbformat import NotebookNode

from polytutor.checking.question import Question
from polytutor.editions.graded import ID_CELL, SETUP_CELL, Item, setup_source
from polytutor.editions.personal import ID_METADATA, ID_VARIABLE, normal_id
from polytutor_autograder.course import FORMAT, check_format
from polytutor_autograder.edits import checked_release

if TYPE_CHECKING:
    from polytutor_autograder.course import Course

LONGEST_ID = 200
_ID_LINE = re.compile(rf"^{ID_VARIABLE}\s*=(.{{1,{2 * LONGEST_ID}}})$", re.MULTILINE)


@dataclass(frozen=True)
class Assignment:
    """The exercises of one assignment, in order, with their keys.

    The due date and each cell's points can be changed in Formgrader, so for those the gradebook
    has the last word: an item's `points` are what it was assigned with.
    """

    course: Course
    name: str
    items: tuple[Item, ...] = field(repr=False)
    # The cells as `assign` wrote them, by id, against which later edits are found.
    sources: dict[str, str] = field(repr=False)
    # What was asked for, so that asking again can be recognised.
    request: dict[str, object] = field(repr=False)
    late_percent: float = 0

    @classmethod
    def load(cls, course: Course, name: str) -> Assignment:
        path = course.frozen(name)
        try:
            data = json.loads(path.read_text(encoding="utf-8"))
        except ValueError as error:
            raise ValueError(f"{path} is damaged ({error}). Restore it from a backup.") from None
        check_format(data.pop("format", None), path)
        items = tuple(
            Item(**{**item, "bank": tuple(map(Question.from_data, item["bank"]))})
            for item in data.pop("items")
        )
        return cls(course, name, items, **data)

    def save(self) -> None:
        """Write the frozen file, in one step."""
        items = [
            {**vars(item), "bank": [question.to_data() for question in item.bank]}
            for item in self.items
        ]
        data = {
            "format": FORMAT,
            "request": self.request,
            "late_percent": self.late_percent,
            "items": items,
            "sources": self.sources,
        }
        path = self.course.frozen(self.name)
        path.parent.mkdir(exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(data), encoding="utf-8")
        draft.replace(path)

    @property
    def personal(self) -> bool:
        return any(item.varies for item in self.items)

    @property
    def due(self) -> datetime | None:
        """The deadline in UTC, as the gradebook has it now."""
        with self.course.gradebook() as gradebook:
            due = next((a.duedate for a in gradebook.assignments if a.name == self.name), None)
        return due and due.replace(tzinfo=UTC)

    @cached_property
    def master(self) -> NotebookNode:
        """The released notebook, which holds no key; it refuses edits that make our keys wrong."""
        return checked_release(self)

    def questions_for(self, student_id: str) -> list[Question]:
        """Return each item's question for this id, which matters only with personal numbers."""
        return [item.question_for(student_id) for item in self.items]

    def notebook_for(self, student_id: str) -> NotebookNode:
        """Return a copy of the master with this id's prompts and givens written out in it."""
        notebook = copy.deepcopy(self.master)
        if not self.personal:
            return notebook
        cells = {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}
        questions = self.questions_for(student_id)
        cells[ID_CELL].source = f"{ID_VARIABLE} = {student_id!r}"
        cells[SETUP_CELL].source = setup_source([[question] for question in questions])
        for item, question in zip(self.items, questions, strict=True):
            if item.varies:
                cells[item.prompt_id].source += f"\n\n{question.prompt}"
                cells[item.givens_id].source = question.setup
        return notebook


def entered_id(submission: NotebookNode) -> str:
    """Return the id that a notebook was worked under, or "" if it shows none, without running it.

    With none, grade under the name of the submitter's folder, as stock nbgrader would.
    """
    typed, shown = [], []
    for cell in submission.cells:
        for literal in _ID_LINE.findall(cell.get("source", "")):
            with suppress(ValueError, SyntaxError, TypeError):
                typed.append(ast.literal_eval(literal.strip()))
        shown += [out.get("metadata", {}).get(ID_METADATA) for out in cell.get("outputs", [])]
    # A typed id counts before one seen only in saved output, and the last before earlier ones.
    ids = (normal_id(candidate) for candidate in reversed(shown + typed))
    return next((found for found in ids if 0 < len(found) <= LONGEST_ID), "")
