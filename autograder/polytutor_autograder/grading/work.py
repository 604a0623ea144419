"""A submission as it stands once it has been rebuilt."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from polytutor.checking.question import Part, Question
from polytutor_autograder.grading.plan import Role, Slot
from polytutor_autograder.grading.read import Cell
from polytutor_autograder.grading.statements import bound_in

EDITABLE = (Role.ANSWER, Role.WRITTEN, Role.OTHER)


@dataclass(frozen=True, eq=False)
class Block:
    """A cell of the rebuilt notebook."""

    cell: Cell
    place: Slot
    """The released cell that it is, or that it follows."""
    own: bool
    """Whether the student wrote it."""
    fills: bool
    """Whether it stands for `place`, and so takes its grade id."""

    @property
    def slug(self) -> str:
        return self.place.slug

    @property
    def runs(self) -> bool:
        """Whether it is code of the student's or instructor's, rather than of ours."""
        return self.cell.kind == "code" and (self.own or self.place.role in EDITABLE)


@dataclass(frozen=True)
class Work:
    """A rebuilt submission."""

    name: str
    entered_id: str
    shown_ids: frozenset[str]
    """The ids whose numbers were on show when it was saved."""
    questions: Mapping[str, Question]
    blocks: tuple[Block, ...]
    recognised: tuple[tuple[Slot, Cell], ...]
    """The exercises' cells that the file had, as it had them."""

    @cached_property
    def parts(self) -> dict[str, Part]:
        """What is asked for, by the name of its variable."""
        return {part.name: part for question in self.questions.values() for part in question.parts}

    @cached_property
    def own_text(self) -> list[str]:
        """All that the student typed."""
        return [block.cell.source for block in self.blocks if block.own]

    @cached_property
    def attempted(self) -> int:
        """How many answers have been given."""
        own = [block for block in self.blocks if block.own]
        bound = {name for block in own if block.runs for name in bound_in(block.cell.source)}
        written = sum(block.fills and block.place.role is Role.WRITTEN for block in own)
        return len(bound & self.parts.keys()) + written
