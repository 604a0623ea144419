"""An assignment as `assign` froze it: all that grading needs, whatever becomes of the lessons."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from polytutor.checking.question import Question
from polytutor.editions.cells import Notebook
from polytutor.editions.graded import Item
from polytutor_autograder.course.amendments import History, key_version, read_amendments
from polytutor_autograder.course.edits import checked_release, points_in
from polytutor_autograder.course.files import checksum, digest, read_stored, write_stored
from polytutor_autograder.course.submission import read_submission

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
    assigned_items: tuple[Item, ...] = field(repr=False)
    """The exercises before any amendment; marking uses `items`."""
    sources: dict[str, str] = field(repr=False)
    """The cells as `assign` wrote them, by id, against which later edits are found."""
    request: dict[str, Any] = field(repr=False)
    """What was asked for, so that asking again can be recognised."""
    late_percent: float = 0
    zone: str = ""
    """Where the deadline was set, if that is a place, by whose clocks an extension's days count."""
    givens: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """For each slug, the Python source of each draw's givens. Format 1 did not keep them."""
    amendments: Mapping[str, History] = field(default_factory=dict, repr=False)

    @classmethod
    def load(cls, course: Course, name: str) -> Assignment:
        """Read the frozen file, and any amendments to it."""
        data = read_stored(course.frozen(name))
        items = tuple(Item(**item | {"bank": _bank(item["bank"])}) for item in data.pop("items"))
        return cls(course, name, items, **data, amendments=read_amendments(course.amended(name)))

    def save(self) -> None:
        """Write the frozen file, in one step."""
        items = [
            {**vars(item), "bank": [question.to_data() for question in item.bank]}
            for item in self.assigned_items
        ]
        kept = ("request", "late_percent", "zone", "sources", "givens")
        data = {name: getattr(self, name) for name in kept}
        write_stored(self.course.frozen(self.name), data | {"items": items})

    @cached_property
    def items(self) -> tuple[Item, ...]:
        """The exercises, with their latest keys."""

        def corrected(item: Item) -> Item:
            banks = [a.bank for a in self.amendments.get(item.slug, ()) if a.kind == "rekey"]
            return replace(item, bank=_bank(banks[-1])) if banks else item

        return tuple(map(corrected, self.assigned_items))

    @cached_property
    def key_versions(self) -> dict[str, str]:
        """For each slug, what changes whenever an amendment changes how its answers are judged."""
        return {item.slug: key_version(self.amendments.get(item.slug, ())) for item in self.items}

    @property
    def personal(self) -> bool:
        """Whether the numbers depend on the student."""
        return any(item.varies for item in self.items)

    @cached_property
    def master(self) -> Notebook:
        """The released notebook, which holds no key; it refuses edits that make our keys wrong."""
        return checked_release(self)

    @property
    def released_points(self) -> dict[str, float]:
        """What the released notebook makes each graded cell worth, by grade id."""
        return points_in(self.master)

    @cached_property
    def release_version(self) -> str:
        """A digest of the released code and data files, on which students' answers depend."""
        files = dict(read_submission("", self.course.release(self.name).resolve()).files)
        try:
            cells = json.loads(files.pop(f"{self.name}.ipynb"))["cells"]
            code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        except (ValueError, KeyError, TypeError):
            code = []
        return digest(code, [(name, checksum(data)) for name, data in files.items()])

    def local(self, moment: datetime) -> datetime:
        """A moment on the clocks of the place where the deadline was set."""
        return moment.astimezone(ZoneInfo(self.zone)) if self.zone else moment

    def questions_for(self, student_id: str) -> list[Question]:
        """Return each item's question for this id, which matters only with personal numbers."""
        return [item.question_for(student_id) for item in self.items]


def _bank(stored: Sequence[dict[str, Any]]) -> tuple[Question, ...]:
    return tuple(map(Question.from_data, stored))
