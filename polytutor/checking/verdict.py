"""What judging an answer gives."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

Status = Literal["correct", "wrong-form", "wrong", "unreadable", "blank", "unmarked"]


@dataclass(frozen=True)
class Picture:
    """The student's curve and the right one at the same xs; NaN where one has no value."""

    xs: tuple[float, ...]
    yours: tuple[float, ...]
    right: tuple[float, ...]
    variable: str = "x"
    joined: bool = True  # False for separate points, which no line should connect


@dataclass(frozen=True)
class Verdict:
    """How an answer fared.

    `message` is Markdown that holds neither the right answer nor typed text. `read_as` is plain
    text that may hold typed text. `picture` shows the right answer, so it is for self-study only.
    """

    status: Status
    message: str = ""
    read_as: str = ""
    mistake: str | None = None
    picture: Picture | None = None

    @property
    def credit(self) -> Fraction:
        """The share of the marks that the answer earns."""
        return Fraction({"correct": 2, "wrong-form": 1}.get(self.status, 0), 2)


CORRECT = Verdict("correct")
