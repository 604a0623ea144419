"""Corrections to an exercise after it was assigned, kept in order so that each can be undone."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from polytutor_autograder.course.files import digest, read_stored, write_stored

Kind = Literal["rekey", "accept", "full-marks", "drop"]


@dataclass(frozen=True)
class Amendment:
    """One use of `amend`; each kind fills only its own fields."""

    kind: Kind
    bank: list[dict[str, Any]] = field(default_factory=list, repr=False)
    """rekey: the same draws with corrected keys, as `Question.to_data` writes them."""
    part: str = ""
    """accept: the variable that has another right answer."""
    key: dict[str, Any] | None = field(default=None, repr=False)
    """accept: that answer's key, as `Key.to_data` writes it."""
    mistake: str = ""
    """accept: in place of a key, the mistake that is no longer one."""


History = Sequence[Amendment]


def waiver(history: History) -> Amendment | None:
    """The latest amendment that makes an exercise's answers irrelevant, if there is one."""
    return next((a for a in reversed(history) if a.kind in ("full-marks", "drop")), None)


def key_version(history: History) -> str:
    """A digest of the amendments that change how an answer is judged; "" if there are none."""
    changes = [vars(a) for a in history if a.kind in ("rekey", "accept")]
    return digest(json.dumps(changes)) if changes else ""


def read_amendments(path: Path) -> dict[str, History]:
    """Each amended exercise's history, by slug."""
    stored = read_stored(path)["exercises"] if path.exists() else {}
    return {slug: tuple(Amendment(**raw) for raw in history) for slug, history in stored.items()}


def write_amendments(path: Path, amendments: Mapping[str, History]) -> None:
    """Replace the file that `read_amendments` reads."""
    stored = {slug: [*map(vars, history)] for slug, history in amendments.items() if history}
    write_stored(path, {"exercises": stored})
