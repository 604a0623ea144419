"""An assignment as `assign` froze it: all that grading needs, whatever becomes of the lessons."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from polytutor.checking.question import Question
from polytutor.editions.cells import Notebook
from polytutor.editions.graded import Item
from polytutor_autograder.course import FORMAT, check_format
from polytutor_autograder.course.edits import checked_release
from polytutor_autograder.course.files import replace_file
from polytutor_autograder.gradebook.database import connect

if TYPE_CHECKING:
    from polytutor_autograder.course import Course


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
    # Where the deadline was set, if that is a place, by whose clocks an extension's days count.
    zone: str = ""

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
            "zone": self.zone,
            "items": items,
            "sources": self.sources,
        }
        replace_file(self.course.frozen(self.name), json.dumps(data).encode())

    @property
    def personal(self) -> bool:
        return any(item.varies for item in self.items)

    @property
    def due(self) -> datetime | None:
        """The deadline in UTC, as the gradebook has it now."""
        with connect(self.course) as db:
            [due] = db.execute(
                "SELECT (SELECT duedate FROM assignment WHERE name = ?)", [self.name]
            ).fetchone()
        return due and datetime.fromisoformat(due).replace(tzinfo=UTC)

    @cached_property
    def master(self) -> Notebook:
        """The released notebook, which holds no key; it refuses edits that make our keys wrong."""
        return checked_release(self)

    def questions_for(self, student_id: str) -> list[Question]:
        """Return each item's question for this id, which matters only with personal numbers."""
        return [item.question_for(student_id) for item in self.items]
