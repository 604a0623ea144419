"""An assignment as `assign` froze it, with its amendments: all that grading needs of a lesson."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from zoneinfo import ZoneInfo

from polytutor.checking.question import Question
from polytutor.editions.cells import Notebook
from polytutor.editions.graded import Item
from polytutor_autograder.course.edits import checked_release, points_in
from polytutor_autograder.course.files import checksum, digest, read_stored, write_stored
from polytutor_autograder.course.submission import read_submission

if TYPE_CHECKING:
    from polytutor_autograder.course import Course


@dataclass(frozen=True)
class Amendment:
    """One use of `amend`; each kind fills only its own fields."""

    kind: Literal["rekey", "accept", "full-marks", "drop"]
    bank: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """rekey: the same draws with corrected keys, as `Question.to_data` writes them."""
    part: str = ""
    """accept: the variable that has another right answer."""
    key: dict[str, Any] | None = field(default=None, repr=False)
    """accept: that answer's key, as `Key.to_data` writes it."""
    mistake: str = ""
    """accept: in place of a key, the mistake that is no longer one."""


History = Sequence[Amendment]
"""An exercise's amendments, in order, so that each can be undone."""
WAIVERS = ("full-marks", "drop")
"""The kinds of amendment that give everyone the same marks, whatever they answered."""


@dataclass(frozen=True)
class Assignment:
    """The exercises of one assignment, in order, with their keys.

    An item's `points` are what it was assigned with. Formgrader can change them, and the deadline,
    so for those the gradebook's `Terms` have the last word.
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
    """Of full marks, for each day late or part of one."""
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
        return cls(course, name, items, **data, amendments=_read_amendments(course, name))

    def as_now_amended(self) -> Assignment:
        """This assignment or, if `amend` has run since it was loaded, a new one."""
        latest = _read_amendments(self.course, self.name)
        return self if latest == self.amendments else replace(self, amendments=latest)

    def save_amendments(self) -> None:
        """Write the file of amendments, in one step."""
        stored = {slug: [*map(vars, each)] for slug, each in self.amendments.items() if each}
        write_stored(self.course.amended(self.name), {"exercises": stored})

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
        return {item.slug: _key_version(self.amendments.get(item.slug, ())) for item in self.items}

    @cached_property
    def amended(self) -> dict[str, str]:
        """For each amended slug, the kind in force: its latest waiver, or else its latest."""
        return {
            slug: ([each for each in history if each.kind in WAIVERS] or history)[-1].kind
            for slug, history in self.amendments.items()
            if history
        }

    @cached_property
    def waived(self) -> set[str]:
        """The slugs for which everyone gets the same marks."""
        return {slug for slug, kind in self.amended.items() if kind in WAIVERS}

    @cached_property
    def dropped_cells(self) -> list[str]:
        """The grade ids of the exercises that `amend --drop` has left with no points."""
        return [item.grade_id for item in self.items if self.amended.get(item.slug) == "drop"]

    @cached_property
    def graded_in(self) -> dict[str, Item]:
        """The exercises by the grade id of the cell that carries their points."""
        return {item.grade_id: item for item in self.items}

    @cached_property
    def marked_cells(self) -> set[str]:
        """The grade ids of our own cells that take a mark or a comment."""
        return {cell for item in self.items for cell in (item.grade_id, item.answer_id)}

    @property
    def personal(self) -> bool:
        """Whether the numbers depend on the student."""
        return any(item.varies for item in self.items)

    @property
    def source_file(self) -> Path:
        """The notebook with the solutions, which the instructor may edit."""
        return self.course.source(self.name) / f"{self.name}.ipynb"

    @property
    def release_file(self) -> Path:
        """The notebook that students get."""
        return self.course.release(self.name) / f"{self.name}.ipynb"

    @cached_property
    def released_files(self) -> Mapping[str, bytes]:
        """That notebook and the files beside it, by name."""
        return read_submission("", self.release_file.parent.resolve()).files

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
        files = dict(self.released_files)
        try:
            cells = json.loads(files.pop(self.release_file.name))["cells"]
            code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        except (ValueError, KeyError, TypeError):
            code = []
        return digest(code, [(name, checksum(data)) for name, data in files.items()])

    def local(self, moment: datetime) -> datetime:
        """A moment on the clocks of the place where the deadline was set."""
        return moment.astimezone(ZoneInfo(self.zone)) if self.zone else moment


@dataclass(frozen=True)
class Terms:
    """What an assignment's cells are now worth, by grade id, and when it is due."""

    assignment: Assignment
    points: Mapping[str, float]
    due: datetime | None = None

    @cached_property
    def max_score(self) -> float:
        """Full marks, with any graded cells that the instructor added."""
        return round(sum(self.points.values()), 9)


def _read_amendments(course: Course, name: str) -> dict[str, History]:
    """The history of each amended exercise in an assignment, by slug."""
    path = course.amended(name)
    stored = read_stored(path)["exercises"] if path.exists() else {}
    return {slug: [Amendment(**raw) for raw in history] for slug, history in stored.items()}


def _key_version(history: History) -> str:
    changes = [vars(each) for each in history if each.kind not in WAIVERS]
    return digest(json.dumps(changes)) if changes else ""


def _bank(stored: Sequence[dict[str, Any]]) -> tuple[Question, ...]:
    return tuple(map(Question.from_data, stored))
