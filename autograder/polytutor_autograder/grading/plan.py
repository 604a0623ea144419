"""All that grading a submission needs, as plain data that can be sent to another machine."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from polytutor.editions.graded import ID_CELL, SETUP_CELL, SUMMARY_CELL, Item
from polytutor_autograder.course.files import checksum, digest
from polytutor_autograder.grading.read import SavedCell, read_cell
from polytutor_autograder.sandbox import Limits

if TYPE_CHECKING:
    from polytutor_autograder.course.assignment import Assignment


class Role(Enum):
    """What a cell of the released notebook is for."""

    PROSE = auto()
    ID = auto()
    SETUP = auto()
    PROMPT = auto()
    GIVENS = auto()
    ANSWER = auto()
    WRITTEN = auto()
    TEST = auto()
    SUMMARY = auto()
    OTHER = auto()
    """Code, or a question, that the instructor added to the source by hand."""


@dataclass(frozen=True, eq=False)
class Slot:
    """A cell of the released notebook."""

    cell: SavedCell
    role: Role
    slug: str
    """The exercise it stands in; empty above the first."""
    nbgrader: Mapping[str, Any]

    @property
    def editable(self) -> bool:
        """Whether the student's version of it is kept, where ours would be restored."""
        return self.role in (Role.ANSWER, Role.WRITTEN, Role.OTHER)


@dataclass(frozen=True, eq=False)
class PlacedCell:
    """A cell of a submission, once that has been rebuilt on the released notebook."""

    cell: SavedCell
    place: Slot
    """The released cell that it is, or that it follows."""
    own: bool
    """Whether the student wrote it."""
    fills_place: bool
    """Whether it stands for `place` and takes its grade id, rather than being added below it."""

    @property
    def slug(self) -> str:
        """The exercise that it stands in."""
        return self.place.slug

    @property
    def runs(self) -> bool:
        """Whether it is code of the student's or instructor's, rather than of ours."""
        return self.cell.kind == "code" and (self.own or self.place.editable)


@dataclass(frozen=True)
class Plan:
    """An assignment made ready for grading."""

    name: str
    items: tuple[Item, ...]
    slots: tuple[Slot, ...]
    metadata: Mapping[str, Any]
    files: Mapping[str, bytes]
    """Data files that were released beside the notebook."""
    other_assignments: frozenset[str]
    root: Path
    limits: Limits
    sandbox: bool
    """Whether code may run only in isolation."""
    digest: str
    """Changes when anything does that the marks depend on."""
    release_version: str

    @classmethod
    def of(cls, assignment: Assignment, sandbox: bool = True) -> Self:
        """The plan for an assignment as it is now released."""
        course, name, master = assignment.course, assignment.name, assignment.master
        released = assignment.released_files
        files = {file: data for file, data in released.items() if not file.endswith(".ipynb")}
        slots = _slots(master["cells"], assignment.items)
        shown = [(slot.cell.source, sorted(slot.nbgrader.items())) for slot in slots]
        frozen = checksum(course.frozen(name).read_bytes())
        return cls(
            name,
            assignment.items,
            slots,
            master["metadata"],
            files,
            other_assignments=frozenset(course.assigned) - {name},
            root=course.root,
            limits=course.limits,
            sandbox=sandbox,
            digest=digest(frozen, shown, [*map(checksum, files.values())], course.limits),
            release_version=assignment.release_version,
        )

    @cached_property
    def varying(self) -> frozenset[str]:
        """The exercises whose numbers depend on the student."""
        return frozenset(item.slug for item in self.items if item.varies)

    @cached_property
    def slug_of(self) -> dict[str, str]:
        """The exercise that asks for each variable."""
        return {name: item.slug for item in self.items if not item.written for name in item.names}

    @cached_property
    def _by_id(self) -> dict[str, Slot]:
        return {id: s for s in self.slots for id in (s.cell.id, s.cell.grade_id) if id}

    @cached_property
    def _by_text(self) -> dict[tuple[str | None, str], Slot]:
        texts = [squeezed(slot.cell.source) for slot in self.slots]
        counts = Counter(texts)
        return {
            (slot.slug if counts[text] > 1 or slot.role is Role.GIVENS else None, text): slot
            for slot, text in zip(self.slots, texts, strict=True)
            if text
        }

    def slot_of(self, cell: SavedCell, slug: str) -> Slot | None:
        """The released cell that this one is, by grade id, cell id or unchanged text.

        Givens, which a student may well retype elsewhere, and text that the notebook has in
        several places count only in exercise `slug`.
        """
        if slot := self._by_id.get(cell.grade_id) or self._by_id.get(cell.id):
            return slot
        text = squeezed(cell.source)
        return self._by_text.get((None, text)) or self._by_text.get((slug, text))


def squeezed(text: str) -> str:
    """Text without the white space that editors and formatters change."""
    return "".join(text.split())


def _slots(raw_cells: list[dict[str, Any]], items: tuple[Item, ...]) -> tuple[Slot, ...]:
    ours = {ID_CELL: (Role.ID, ""), SETUP_CELL: (Role.SETUP, "")}
    for item in items:
        ours[item.prompt_id] = Role.PROMPT, item.slug
        ours[item.givens_id] = Role.GIVENS, item.slug
        ours[item.answer_id] = Role.WRITTEN if item.written else Role.ANSWER, item.slug
        ours[item.test_id] = Role.TEST, item.slug
    # What a student adds at the very end has always counted as part of the last exercise.
    ours[SUMMARY_CELL] = Role.SUMMARY, items[-1].slug
    slots, slug = [], ""
    for raw in raw_cells:
        cell, nbgrader = read_cell(raw), dict(raw["metadata"].get("nbgrader", {}))
        asks = any(nbgrader.get(kind) for kind in ("solution", "grade", "task"))
        added = Role.OTHER if asks or cell.kind == "code" else Role.PROSE
        role, slug = ours.get(cell.grade_id, (added, slug))
        slots.append(Slot(cell, role, slug, nbgrader))
    return tuple(slots)
