"""An exercise with its numbers filled in: plain data that holds all that marking needs."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any, Self

import numpy as np

from polytutor.checking import Key, Mistake, Verdict, Written
from polytutor.checking.numeric import Numeric

_MODULES = {
    "plt": "matplotlib.pyplot",
    "np": "numpy",
    "pd": "pandas",
    "sp": "sympy",
    "pt": "polytutor",
}
PRELUDE = "\n".join(f"import {module} as {alias}" for alias, module in _MODULES.items())


def run_source(source: str, names: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The variables left by an exercise's own code (never a student's), run as in a notebook."""
    namespace = dict(names or {})
    namespace |= {a: import_module(m) for a, m in _MODULES.items() if f"{a}." in source}
    exec(_compiled(source), namespace)
    return namespace


@lru_cache(maxsize=1024)
def _compiled(source: str) -> CodeType:
    return compile(source, "<exercise>", "exec")


@dataclass(frozen=True)
class Part:
    """One answer that a question asks for, under the name of the variable that holds it."""

    name: str
    key: Key
    mistakes: tuple[Mistake, ...]
    points: int
    stub: str
    code: str
    working: str
    uses: tuple[str, ...]
    """The earlier parts that `code` computes with, and that a wrong answer may follow from."""
    options: Mapping[str, Any]
    """What makes a key like `key` from another value; empty unless `uses` needs it."""

    def to_data(self) -> dict[str, Any]:
        """The part as JSON."""
        mistakes = [[m.name, m.explanation, m.key.to_data()] for m in self.mistakes]
        return vars(self) | {"key": self.key.to_data(), "mistakes": mistakes, "uses": [*self.uses]}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """The part that `to_data` wrote."""
        mistakes = tuple(Mistake(n, why, Key.from_data(key)) for n, why, key in data["mistakes"])
        key, uses = Key.from_data(data["key"]), tuple(data["uses"])
        return replace(cls(**data), key=key, mistakes=mistakes, uses=uses)


@dataclass(frozen=True)
class Marks:
    """The verdict on each part of a question, and the points they earn."""

    verdicts: Mapping[str, Verdict]
    score: Fraction

    @property
    def status(self) -> str:
        """The status that all parts share, or else the one that most needs attention."""
        statuses = {verdict.status for verdict in self.verdicts.values()}
        if len(statuses) == 1:
            return statuses.pop()
        if statuses == {"correct", "wrong-form"}:
            return "wrong-form"
        return "unreadable" if "unreadable" in statuses and "wrong" not in statuses else "wrong"


@dataclass(frozen=True)
class Question:
    """A posed exercise; `setup` is the source that binds its givens."""

    slug: str
    title: str
    prompt: str
    setup: str
    hints: tuple[str, ...]
    parts: tuple[Part, ...]
    stated: str = ""
    """The source that binds the givens which stand in the prompt alone, and not in `setup`."""

    @property
    def points(self) -> int:
        """Full marks."""
        return sum(part.points for part in self.parts)

    @property
    def written(self) -> bool:
        """Whether a person, not a key, marks the answer."""
        return isinstance(self.parts[0].key, Written)

    @property
    def stub(self) -> str:
        """The source of the blank answer."""
        return "\n".join(part.stub for part in self.parts)

    @property
    def solution(self) -> str:
        """The source of the worked answer."""
        return "\n".join([self.stated, *(part.code for part in self.parts)]).lstrip()

    def capture(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        """The answers found under the parts' names, as the plain data that `mark` takes."""
        return {part.name: part.key.form.capture(answers.get(part.name)) for part in self.parts}

    def mark(self, captured: Mapping[str, Any], source: str = "") -> Marks:
        """Judge each part; one worked correctly from an earlier wrong answer earns its marks.

        `source` is the student's cell. It helps to name a mistake, and never changes a mark.
        """
        verdicts, astray, fillers = {}, set(), set[str]()
        rounded = {part.name for part in self.parts if part.key.form.decimals is not None}
        for part in self.parts:
            verdict = part.key.judge_captured(captured.get(part.name), part.mistakes)
            if verdict.status in ("wrong", "wrong-form"):
                sources = [name for name in part.uses if name in astray]
                inherits = fillers.isdisjoint(part.uses) and (sources or rounded & {*part.uses})
                if inherits and self._follows(part, captured):
                    message = (
                        f"This follows correctly from your `{'` and `'.join(sources)}`, "
                        "so it earns its marks. Put that right, and this one will change with it."
                        if sources
                        else "This follows correctly from your rounded answer above."
                    )
                    verdict = replace(
                        verdict, status="correct", message=message, mistake=None, picture=None
                    )
                astray.add(part.name)
                if verdict.status == "wrong" and _is_filler(part, captured):
                    fillers.add(part.name)
            verdicts[part.name] = verdict
        score = sum((p.points * verdicts[p.name].credit for p in self.parts), Fraction(0))
        return Marks(verdicts, score)

    def _follows(self, part: Part, captured: Mapping[str, Any]) -> bool:
        """Whether the part's answer is what its solution gives from the student's earlier ones."""
        earlier = {
            p.name: p.key.value_of(captured.get(p.name)) for p in self.parts if p.name in part.uses
        }
        if any(value is None for value in earlier.values()):
            return False
        try:
            with warnings.catch_warnings(action="ignore"):
                value = run_source(f"{self.stated}\n{self.setup}\n{part.code}", earlier)[part.name]
                key = type(part.key).of(value, **part.options)
        except Exception:  # A wrong answer may be one that the solution cannot work with.
            return False
        # Zero, or the same number typed in every blank, follows without any work being done.
        idle = [key.form.capture(0), *(captured[name] for name in earlier)]
        if any(key.judge_captured(answer).status == "correct" for answer in idle):
            return False
        if isinstance(key, Numeric) and any(_all_alike(key.right, v) for v in earlier.values()):
            return False
        return key.judge_captured(captured[part.name]).status == "correct"

    def to_data(self) -> dict[str, Any]:
        """The question as JSON, keys included."""
        return vars(self) | {"hints": [*self.hints], "parts": [p.to_data() for p in self.parts]}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """The question that `to_data` wrote."""
        parts = tuple(map(Part.from_data, data["parts"]))
        return replace(cls(**data), hints=tuple(data["hints"]), parts=parts)


def _is_filler(part: Part, captured: Mapping[str, Any]) -> bool:
    """Whether a wrong answer is a zero that none of the exercise's own mistakes would give."""
    answer = captured.get(part.name)
    if not isinstance(part.key, Numeric) or np.any(part.key.value_of(answer)):
        return False
    return all(each.key.judge_captured(answer).status != "correct" for each in part.mistakes)


def _all_alike(later: np.ndarray, earlier: Any) -> bool:
    """Whether two answers hold one and the same number throughout, give or take its sign."""
    numbers = np.append(later, earlier)
    return numbers.dtype.kind == "f" and np.allclose(abs(numbers), abs(numbers[0]), 1e-6, 0)
