"""An exercise with its numbers filled in: plain data that holds all that marking needs."""

import ast
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import Any, Self

import numpy as np

from polytutor.checking import Expression, Key, Mistake, Verdict, Written
from polytutor.checking.numeric import ROUNDED, Numeric
from polytutor.checking.running import PRELUDE, run_source

__all__ = ["PRELUDE", "Marks", "Part", "Question", "run_source"]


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

    def to_data(self) -> dict[str, Any]:
        """The part as JSON."""
        mistakes = [[m.name, m.explanation, m.key.to_data()] for m in self.mistakes]
        return vars(self) | {"key": self.key.to_data(), "mistakes": mistakes, "uses": [*self.uses]}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """The part that `to_data` wrote."""
        mistakes = tuple(Mistake(n, why, Key.from_data(key)) for n, why, key in data["mistakes"])
        key, uses = Key.from_data(data["key"]), tuple(data["uses"])
        known = {
            field.name: data[field.name] for field in fields(cls)
        }  # released parts hold one more
        return replace(cls(**known), key=key, mistakes=mistakes, uses=uses)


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

    def __post_init__(self) -> None:
        asked = (replace(p, key=p.key.asked_by(self.prompt, self.setup)) for p in self.parts)
        object.__setattr__(self, "parts", tuple(asked))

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
        """Judge each part, and say what went wrong in those that are not right.

        `source` is the student's cell. It helps to name a mistake, and never changes a mark.
        """
        return self.diagnosed(self.judge(captured), captured, source)

    def diagnosed(self, marks: Marks, captured: Mapping[str, Any], source: str = "") -> Marks:
        """What `judge` gave, with the slip named in each wrong part."""
        verdicts = dict(marks.verdicts)
        for place, part in enumerate(self.parts):
            if verdicts[part.name].status in ("wrong", "wrong-form"):
                # Imported here, since most commands that load a question never mark it.
                from polytutor.checking.diagnosis.suspects import Problem, diagnose

                steps = tuple((p.name, p.code, p.key) for p in self.parts[: place + 1])
                problem = Problem(f"{self.stated}\n{self.setup}", steps, part.mistakes)
                verdicts[part.name] = diagnose(
                    problem, captured[part.name], verdicts[part.name], source
                )
        return replace(marks, verdicts=verdicts)

    def judge(self, captured: Mapping[str, Any]) -> Marks:
        """The marks alone; a part worked correctly from an earlier wrong answer earns them."""
        verdicts: dict[str, Verdict] = {}
        astray: set[str] = set()
        for part in self.parts:
            verdict = part.key.judge_captured(captured.get(part.name), part.mistakes)
            if verdict.status in ("wrong", "wrong-form"):
                followed = self._followed_through(part, captured, astray)
                verdict = max([verdict, *followed], key=lambda each: each.credit)
                astray.add(part.name)
            verdicts[part.name] = verdict
        score = sum((p.points * verdicts[p.name].credit for p in self.parts), Fraction(0))
        return Marks(verdicts, score)

    def _followed_through(
        self, part: Part, captured: Mapping[str, Any], astray: set[str]
    ) -> Iterator[Verdict]:
        """The verdict by each route to this part from an earlier wrong or rounded answer."""
        for code, earlier in self._routes(part):
            wrong = [each for each in earlier if each.name in astray]
            if not wrong and all(each.key.form.decimals is None for each in earlier):
                continue
            if any(_is_filler(each, captured) for each in wrong):
                continue
            if not (key := self._key_from(part, code, earlier, captured)):
                continue
            verdict = key.judge_captured(captured[part.name])
            # A wrong start may lead to many more digits than the question meant to ask for.
            rounded_freely = verdict.message.startswith(ROUNDED) and key.form.decimals is None
            if verdict.status == "correct" or (wrong and rounded_freely):
                yield Verdict("correct", _follows_from(wrong), verdict.read_as)
            elif verdict.status == "wrong-form":
                lead = "This follows from your earlier answer."
                yield replace(verdict, message=f"{lead} {verdict.message}")

    def _routes(self, part: Part) -> Iterator[tuple[str, list[Part]]]:
        """The part's code with the earlier parts it uses; and again, for each that it reworks."""
        earlier = [each for each in self.parts if each.name in part.uses]
        if earlier:
            yield part.code, earlier
        for other in takewhile(lambda each: each is not part, self.parts):
            if all(isinstance(each.key, Numeric | Expression) for each in (part, other)) and (
                code := _reusing(part.code, other.code)
            ):
                yield code, [other, *(each for each in earlier if each is not other)]

    def _key_from(
        self, part: Part, code: str, earlier: list[Part], captured: Mapping[str, Any]
    ) -> Key | None:
        """The key that the code makes of the student's earlier answers, if that takes any work."""
        values = {each.name: each.key.value_of(captured.get(each.name)) for each in earlier}
        if any(value is None for value in values.values()):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                found = run_source(f"{self.stated}\n{self.setup}\n{code}", values)
                key = part.key.with_value(found[part.name])
        except Exception:  # A wrong answer may be one that the solution cannot work with.
            return None
        # Zero, or the same number typed in every blank, follows without any work being done.
        idle = [key.form.capture(0), *(captured[name] for name in values)]
        if any(key.judge_captured(answer).credit for answer in idle):
            return None
        if isinstance(key, Numeric) and any(_all_alike(key.right, v) for v in values.values()):
            return None
        return key

    def to_data(self) -> dict[str, Any]:
        """The question as JSON, keys included."""
        return vars(self) | {"hints": [*self.hints], "parts": [p.to_data() for p in self.parts]}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """The question that `to_data` wrote."""
        parts = tuple(map(Part.from_data, data["parts"]))
        stored: dict[str, Any] = data | {"hints": tuple(data["hints"]), "parts": parts}
        return cls(**stored)


def _follows_from(wrong: list[Part]) -> str:
    if not wrong:
        return "This follows correctly from your rounded answer above."
    return (
        f"This follows correctly from your `{'` and `'.join(part.name for part in wrong)}`, "
        "so it earns its marks. Put that right, and this one will change with it."
    )


@lru_cache(maxsize=1024)
def _reusing(code: str, earlier_code: str) -> str:
    """The code with an earlier answer's name wherever it works that answer out again, or else "".

    >>> _reusing("terms = [c**2, z**2]", "square = z**2")
    'terms = [c ** 2, square]'
    """
    match ast.parse(earlier_code).body:
        case [ast.Assign([ast.Name(name)], ast.BinOp() as working)]:
            reuser = _Reuser(name, ast.dump(working))
            reused = ast.unparse(reuser.visit(ast.parse(code)))
            return reused if reuser.found else ""
    return ""


@dataclass
class _Reuser(ast.NodeTransformer):
    name: str
    working: str
    found: bool = False

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if ast.dump(node) != self.working:
            return self.generic_visit(node)
        self.found = True
        return ast.Name(self.name)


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
