"""A calculation as a tree, and its value with some branches replaced."""

import operator
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from polytutor.checking.running import run_source


class Node:
    """One step of a calculation. Equal trees are one object, so they compare by identity.

    `operation` is in `OPERATIONS`, or else says what `label` holds: a "number", the "name" of a
    given, or trusted "python" source in which `_0`, `_1`, ... stand for the operands.
    """

    __slots__ = ("__weakref__", "below", "label", "operands", "operation", "size")

    def __init__(self, operation: str, operands: tuple["Node", ...], label: Any) -> None:
        self.operation, self.operands, self.label = operation, operands, label
        self.below: frozenset[Node] = frozenset(operands).union(*[o.below for o in operands])
        self.size: int = 1 + sum([operand.size for operand in operands])

    def with_operands(self, operands: Any) -> "Node":
        """The same step, done to other operands."""
        return node(self.operation, *operands, label=self.label)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, from left to right."""
        yield self
        for operand in self.operands:
            yield from operand.walk()


Edits = Mapping[Node, Node]  # branches, and what replaces each wherever it occurs
_NODES: WeakValueDictionary[tuple[Any, ...], Node] = WeakValueDictionary()


def node(operation: str, *operands: Node, label: Any = None) -> Node:
    """The one node that does this to these operands."""
    identity = operation, operands, label
    if (found := _NODES.get(identity)) is None:
        found = _NODES[identity] = Node(*identity)
    return found


def number(value: float) -> Node:
    """A number; a small whole one is an int, which can serve as an index or a degree."""
    return node("number", label=int(value) if value % 1 == 0 and abs(value) < 1e6 else float(value))


def name(label: str) -> Node:
    """A given, a symbol or a function's parameter."""
    return node("name", label=label)


def edited(tree: Node, edits: Edits) -> Node:
    """The tree with these edits made."""
    if tree in edits:
        return edited(edits[tree], _remaining(edits, tree))
    if tree.below.isdisjoint(edits):
        return tree
    return tree.with_operands(edited(operand, edits) for operand in tree.operands)


class Calculation:
    """Works trees out for one set of givens, and remembers the value of every branch."""

    def __init__(self, givens: Mapping[str, Any]) -> None:
        self.givens = givens
        self.known: dict[Node, Any] = {}

    def value(self, tree: Node, edits: Edits | None = None) -> Any:
        """The value of `edited(tree, edits)`; only the steps above an edit are worked again."""
        if edits:
            if tree in edits:
                return self.value(edits[tree], _remaining(edits, tree))
            if not tree.below.isdisjoint(edits):
                return _step(tree)(*[self.value(operand, edits) for operand in tree.operands])
        if tree not in self.known:
            if tree.operation == "name":
                return self.givens[tree.label]
            if tree.operation == "number":
                return tree.label
            self.known[tree] = _step(tree)(*[self.value(operand) for operand in tree.operands])
        return self.known[tree]


def is_library_call(step: Node) -> bool:
    """Whether the step fits a model or loads data, and so is too slow to repeat often."""
    return step.operation == "python" and "pt." in step.label


def _remaining(edits: Edits, done: Node) -> Edits:
    """The edits still to be made inside a replacement; a swap of two givens is not undone."""
    if not done.operands and not edits[done].operands:
        return {}
    return {old: new for old, new in edits.items() if old is not done}


def _step(tree: Node) -> Callable[..., Any]:
    return OPERATIONS.get(tree.operation) or _compiled(tree.label, len(tree.operands))


@lru_cache(maxsize=1024)
def _compiled(source: str, count: int) -> Any:
    parameters = ", ".join(f"_{place}" for place in range(count))
    return run_source(f"step = lambda {parameters}: {source}")["step"]


def _listed(*entries: Any) -> np.ndarray:
    listed = np.array(entries)
    if listed.ndim > 2:  # with more axes, broadcasting could fill the memory
        raise ValueError("A list holds numbers or rows.")
    return listed


def _times(left: Any, right: Any) -> Any:
    if isinstance(left, str | list | tuple) or isinstance(right, str | list | tuple):
        raise TypeError("Repeating a sequence could fill the memory.")
    return left * right


def _entry(whole: Any, place: Any) -> Any:
    if np.ndim(place) > 1:  # which would add axes, and so again could fill the memory
        raise IndexError("A place is a number or a list of them.")
    return whole[place]


def _over_all(reduce: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: reduce(np.asarray(values if len(values) > 1 else values[0]))


def _exclusive_or(left: Any, right: Any) -> Any:
    whole = [np.asarray(each).astype(np.int64) for each in (left, right)]
    return np.where((whole[0] == left) & (whole[1] == right), whole[0] ^ whole[1], np.nan)


# All that a student's code is read as. None can run long: powers are taken in floats.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    # Wrapped, because numpy would take one argument more as an array to overwrite.
    "sqrt": lambda a: np.sqrt(a),
    "exp": lambda a: np.exp(a),
    "log": lambda a: np.log(a),
    "log10": lambda a: np.log10(a),
    "abs": abs,
    "len": len,
    "maximum": lambda a, b: np.maximum(a, b),
    "minimum": lambda a, b: np.minimum(a, b),
    "round": lambda value, places=0: np.round(value * 1.0, min(max(places, -9), 15)),
    "sum": _over_all(np.ndarray.sum),
    "mean": _over_all(np.ndarray.mean),
    "median": _over_all(np.median),
    "min": _over_all(np.ndarray.min),
    "max": _over_all(np.ndarray.max),
    "sorted": lambda values: np.sort(values),
    "column_stack": lambda columns: np.transpose(columns),
}
OPERATIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "+": operator.add,
    "-": operator.sub,
    "*": _times,
    "/": operator.truediv,
    "**": lambda base, exponent: (base * 1.0) ** exponent,
    "^": _exclusive_or,
    "@": operator.matmul,
    "negative": operator.neg,
    "list": _listed,
    "index": _entry,
    "answer": lambda value: value,
}
