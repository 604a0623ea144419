"""What grading found out about a submission, beyond the marks that nbgrader has columns for."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

FORMAT = 1
"""The version of the JSON below; raise it when a field changes its meaning."""


@dataclass(frozen=True)
class PartFinding:
    """The verdict on one answer."""

    name: str
    status: str
    message: str
    read_as: str = ""
    mistake: str | None = None


@dataclass(frozen=True)
class ExerciseFinding:
    """How one exercise went."""

    status: str
    credit: float | None
    """The share of its points earned, or None if a person has to mark it."""
    digest: str
    """Changes when the student's work on the exercise does."""
    parts: tuple[PartFinding, ...] = ()


@dataclass(frozen=True)
class Findings:
    """All that grading keeps about one submission."""

    content: str
    """A digest of the files that were graded."""
    settings: str
    """A digest of the assignment and limits they were graded under; empty to have them retried."""
    problem: str | None = None
    """Why the files could not be graded. Any exercises are then those of an earlier attempt."""
    notebook: str = ""
    """A checksum of the notebook that was written to autograded/."""
    exercises: Mapping[str, ExerciseFinding] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """For the student and the instructor."""
    flags: tuple[str, ...] = ()
    """For the instructor alone, who should look at the submission."""
    class_flags: tuple[str, ...] = ()
    """Flags that come from comparing it with the rest of the class."""
    entered_id: str = ""
    answers: Mapping[str, Any] = field(default_factory=dict)

    @property
    def concerns(self) -> tuple[str, ...]:
        """Every reason to raise Formgrader's flag."""
        kept = f"The marks are an earlier attempt's: the latest could not be graded. {self.problem}"
        return (kept,) * bool(self.problem) + self.flags + self.class_flags

    def to_json(self) -> str:
        """The findings as text for the gradebook."""
        return json.dumps(vars(self) | {"format": FORMAT}, default=vars, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        """The findings that `to_json` wrote."""
        data = json.loads(text)
        if data.pop("format") > FORMAT:
            raise ValueError("A newer polytutor graded this assignment. Upgrade polytutor.")
        exercises = {
            slug: ExerciseFinding(**raw | {"parts": tuple(PartFinding(**p) for p in raw["parts"])})
            for slug, raw in data["exercises"].items()
        }
        sentences = {name: tuple(data[name]) for name in ("notes", "flags", "class_flags")}
        return cls(**data | sentences | {"exercises": exercises})
