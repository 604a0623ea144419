"""What goes into the sandbox, and what comes out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from polytutor.errors import InputError

MB = 2**20
HEADROOM = 64 * MB
"""Memory that a cell has to leave free, so that the cells after it can run."""


@dataclass(frozen=True)
class Limits:
    """What one submission may use. Time spent waiting for a busy processor is not counted."""

    cell_seconds: float = 10
    submission_seconds: float = 60
    memory_mb: float = 1024
    output_mb: float = 4
    file_mb: float = 64

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) not in (int, float) or not 0 < value < math.inf:
                raise InputError(f"The limit {name} is {value!r}. Set it to a positive number.")


@dataclass(frozen=True)
class Step:
    """A cell to run, and the variables to capture after it, each with its form's data."""

    source: str
    capture: Mapping[str, Any] = field(default_factory=dict)
    forgiving: bool = False
    """Whether `exit()` is only an error, and a missing library costs only the lines that fail."""


@dataclass(frozen=True)
class StepResult:
    """What a step showed, the answers bound after it, and why it was stopped, if it was.

    `stopped` completes the sentence "The cell ...", as in "ran for more than 10 seconds".
    """

    outputs: list[dict[str, Any]] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)
    stopped: str | None = None
    notes: tuple[str, ...] = ()
