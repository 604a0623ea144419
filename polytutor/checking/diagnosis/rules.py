"""The kinds of slip that rules.txt lists, and where each fits in a tree."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from polytutor.checking.diagnosis.reading import Reader
from polytutor.checking.diagnosis.trees import Node, name
from polytutor.checking.diagnosis.wording import is_intercept

COMMON, OCCASIONAL, RARE = 1.0, 2.0, 3.0
CONDITIONS: dict[str, Callable[[Any], Any]] = {
    "negative": lambda value: np.min(value) < 0,
    "varying": lambda value: np.ndim(value) == 1 and np.asarray(value).dtype.kind == "f",
    "whole": lambda value: np.all(value % 1 == 0),
    "count": lambda value: np.asarray(value).dtype.kind == "i" and np.max(abs(value)) < 1000,
    "small": lambda value: type(value) is float and 0 < abs(value) < 1,
}
Branches = dict[str, Node]  # what each letter of a pattern stands for


@dataclass(frozen=True)
class Rule:
    """One kind of slip, as the rewriting of a branch that fits `before` into `after`."""

    name: str
    rarity: float
    before: Node
    after: Node
    condition: str
    words: str

    def rewritten(self, branches: Branches) -> Node:
        """What the matched branch becomes."""
        return _filled(self.after, branches)


def _filled(pattern: Node, branches: Branches) -> Node:
    if pattern.operation == "name":
        return branches[pattern.label]
    return pattern.with_operands([_filled(operand, branches) for operand in pattern.operands])


def fits(rule: Rule, branch: Node, givens: Any) -> Branches | None:
    """What the rule's letters stand for in this branch, if it has the rule's shape."""
    branches: Branches = {}
    waiting = [(rule.before, branch)]
    while waiting:
        pattern, branch = waiting.pop()
        if pattern.operation == "number":
            value = givens.get(branch.label) if branch.operation == "name" else branch.label
            matches = type(value) in (int, float) and value == pattern.label
        elif pattern.operation == "name":
            matches = (
                (pattern.label != "i" or is_intercept(branch))
                and (pattern.label != "u" or not branch.operands)
                and branches.setdefault(pattern.label, branch) is branch
            )
        else:
            is_same_step = pattern.operation == branch.operation
            matches = is_same_step and len(pattern.operands) == len(branch.operands)
            waiting += zip(pattern.operands, branch.operands, strict=False)
        if not matches:
            return None
    return branches


@cache
def rules_for(operation: str, backwards: bool) -> list[Rule]:
    """The rules that may fit a branch that does this, in their order of precedence."""
    shapes = {"answer": "w", "name": "ua", "number": "ua"}.get(operation) or [operation, "a"]
    return [
        rule
        for rule in (_backwards() if backwards else listed())
        if (rule.before.label or rule.before.operation) in [*shapes]
        and _letters(rule.after) <= _letters(rule.before)
        and (backwards or rule.before.label != "a")
    ]


@cache
def listed() -> list[Rule]:
    """All the rules, as they are written."""
    text = files(__package__).joinpath("rules.txt").read_text("utf-8")
    rows = (line.split("|") for line in text.splitlines() if line and line[0] != "#")
    return [_rule(*map(str.strip, row)) for row in rows]


def _backwards() -> Iterator[Rule]:
    """The rules that mend wrong working; one that changes a single number is its own reverse."""
    for rule in listed():
        if rule.before.label == "u" and rule.after.operation != "abs":
            yield rule
        elif rule.after.operands:
            yield replace(rule, before=rule.after, after=rule.before)
        elif rule.rarity == COMMON:  # A bare letter fits anywhere, and so proves less.
            yield replace(rule, before=rule.after, after=rule.before, rarity=OCCASIONAL + 0.5)


def _rule(title: str, rarity: str, rewriting: str, words: str) -> Rule:
    rewriting, _, condition = rewriting.partition(" if ")
    before, after = map(_pattern, rewriting.split(" -> "))
    return Rule(title, float(rarity), before, after, condition, words)


@cache
def _pattern(source: str) -> Node:
    reader = Reader(trusted=False, variables={letter: name(letter) for letter in "abciuw"})
    return reader.tree(ast.parse(source, mode="eval").body)


@cache
def _letters(pattern: Node) -> set[str]:
    return {part.label for part in pattern.walk() if part.operation == "name"}
