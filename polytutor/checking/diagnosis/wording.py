"""Words that point at a branch of a calculation, and give nothing of the answer away."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from polytutor.checking.diagnosis.trees import Node
from polytutor.notation.decimals import tidy_number

_INTERCEPT = re.compile(r"([abg]|betas?|coef\w*)_?\[?0\]?|intercept")
_POWERS = {2: "the squared term", 3: "the cubed term"}


def is_intercept(branch: Node) -> bool:
    """Whether the branch is a given whose name says that it is an intercept."""
    return branch.operation == "name" and bool(_INTERCEPT.fullmatch(branch.label))


@dataclass(frozen=True)
class Wording:
    """Quotes only what the question itself shows, and none of that if it is in the answer."""

    givens: Mapping[str, Any]
    secret: frozenset[float]  # the sizes of the numbers in the right answer
    is_students: bool = False  # whether the tree is the student's, who then knows all its numbers
    _said: dict[Node, str | None] = field(default_factory=dict, init=False)

    def filled(self, words: str, branches: Mapping[str, Node]) -> str:
        """A rule's words, with `{a}` naming the branch `a` and `{A}` naming it as a term."""

        def named(match: re.Match[str]) -> str:
            branch = branches[match[1].lower()]
            return self.term(branch) if match[1].isupper() else self.thing(branch)

        return re.sub(r"\{(\w)\}", named, words) if "{" in words else words

    def thing(self, branch: Node) -> str:
        """Such as "0.6", "`x`" or "the part with 0.6"."""
        mark = self._landmark(branch)
        if not branch.operands:
            return mark or "a number"
        return f"the part with {mark}" if mark else "one part"

    def term(self, branch: Node) -> str:
        """Such as "the intercept", "the squared term" or "the term with 0.6"."""
        if is_intercept(branch):
            return "the intercept"
        exponents = [each.operands[1].label for each in _factors(branch) if each.operation == "**"]
        if branch.operation != "**" and exponents and exponents[-1] in _POWERS:
            return _POWERS[exponents[-1]]
        mark = self._landmark(branch)
        if not branch.operands:
            return mark or "a constant"
        if branch.operation in "+-":
            return f"the part that starts with {mark}" if mark else "one part"
        return f"the term with {mark}" if mark else "one term"

    def _landmark(self, branch: Node) -> str | None:
        """The first given in the branch that can be quoted."""
        if branch not in self._said:
            marks = map(self._landmark, branch.operands)
            found = next(filter(None, marks), None) if branch.operands else self._quoted(branch)
            self._said[branch] = found
        return self._said[branch]

    def _quoted(self, leaf: Node) -> str | None:
        if leaf.operation not in ("name", "number"):
            return None
        value: Any = self.givens.get(leaf.label) if leaf.operation == "name" else leaf.label
        if type(value) not in (int, float):
            return f"`{leaf.label}`"
        shown = (
            self.is_students
            or leaf.operation == "name"
            or any(
                type(given) is float and abs(given) == abs(value) for given in self.givens.values()
            )
        )
        return tidy_number(value) if shown and round(abs(value), 9) not in self.secret else None


def _factors(branch: Node) -> Iterator[Node]:
    if branch.operation in ("*", "negative"):
        for operand in branch.operands:
            yield from _factors(operand)
    else:
        yield branch
