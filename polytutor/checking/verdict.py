"""What judging an answer gives."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, Self

import numpy as np

Status = Literal["correct", "wrong-form", "wrong", "unreadable", "blank", "unmarked"]


@dataclass(frozen=True)
class Picture:
    """The student's curve and the right one at the same xs; NaN where one has no value."""

    xs: tuple[float, ...]
    yours: tuple[float, ...]
    right: tuple[float, ...]
    variable: str = "x"
    joined: bool = True  # False for separate points, which no line should connect

    @classmethod
    def of(cls, *columns: Any, **style: Any) -> Self:
        """The picture of three arrays, of which a constant one may be a single number."""
        xs, yours, right = (
            tuple(np.where(np.isfinite(column), column, np.nan).tolist())
            for column in np.broadcast_arrays(*columns)
        )
        return cls(xs, yours, right, **style)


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
    picture: Picture | None = field(default=None, compare=False, repr=False)
    repeats_question: bool = False  # equal to the answer, but with none of the work asked for

    @property
    def is_readable(self) -> bool:
        """Whether there is an answer to mark, be it right or wrong."""
        return self.status not in ("blank", "unreadable")

    @property
    def credit(self) -> Fraction:
        """The share of the marks that the answer earns."""
        if self.repeats_question:
            return Fraction(0)
        return Fraction({"correct": 2, "wrong-form": 1}.get(self.status, 0), 2)


CORRECT = Verdict("correct")
REPEATED = Verdict(
    "wrong-form",
    "That only repeats the question, so it earns no marks. Rewrite it in the form asked for.",
    mistake="question-repeated",
    repeats_question=True,
)
