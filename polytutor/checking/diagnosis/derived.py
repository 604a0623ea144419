"""What every slip in one solution leads to, worked out once, when a wrong answer first needs it."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from polytutor.checking import Key, Mistake
from polytutor.checking.algebraic import samples_of
from polytutor.checking.diagnosis.evidence import weight
from polytutor.checking.diagnosis.reading import Reader, declared_symbols, statements_of
from polytutor.checking.diagnosis.rules import COMMON
from polytutor.checking.diagnosis.slips import Site, Slip
from polytutor.checking.diagnosis.targets import Target, target_for
from polytutor.checking.diagnosis.trees import Edits, Node, is_library_call, name, node
from polytutor.checking.diagnosis.wording import Wording
from polytutor.checking.numeric import Numeric
from polytutor.checking.running import run_source

AUTHORED = 0.5  # the rarity of an exercise's own misconceptions, which come before all others
# Limits on work are counts and not times, so that every computer gives the same diagnosis.
MAX_STEPS = 12_000  # nodes in all the trees tried, for single slips and again for double ones
MAX_REFITS = 2  # slips that make the solution fit a model again


class Problem(NamedTuple):
    """One part of a question: the code that binds the givens, and each part up to this one."""

    setup: str
    parts: tuple[tuple[str, str, Key], ...]  # the name, the solution's code and the key
    mistakes: tuple[Mistake, ...]

    @property
    def key(self) -> Key:
        """The key of the part in question."""
        return self.parts[-1][2]


class Cause(NamedTuple):
    """One slip or two, and the tree that they are made in, if they are derived."""

    slips: tuple[Slip, ...]
    tree: Node | None = None

    @property
    def rarity(self) -> float:
        """How unlikely a student is to do this."""
        return sum(slip.rarity for slip in self.slips)

    @property
    def edits(self) -> Edits:
        """What all its slips do to the tree."""
        return {old: new for slip in self.slips for old, new in slip.edits.items()}


@dataclass(frozen=True)
class Table:
    """Causes from the likeliest down, and the answer that each leads to."""

    causes: list[Cause]
    rows: np.ndarray

    def __iter__(self) -> Iterator[tuple[Cause, np.ndarray]]:
        return zip(self.causes, self.rows, strict=True)

    def giving(self, answer: np.ndarray) -> list[Cause]:
        """The causes that lead to exactly this answer."""
        return [self.causes[at] for at in np.flatnonzero(_equal(self.rows, answer))]


class Derivation:
    """The slips of one part of one question."""

    def __init__(self, problem: Problem, kind: type[Target]) -> None:
        self.problem = problem
        setup = ast.parse(problem.setup).body
        self._setup_texts = {*map(_assignment_text, setup)} - {None}
        self._earlier: dict[str, Any] = {}  # the trees of the earlier parts that are numbers
        self.givens: dict[str, Any] = {}
        self.solution = Reader(trusted=True, givens=self.givens)
        for label, value in _values_bound_by(setup).items():
            self.solution.variables[label] = self._given(label, value)
        self._given_trees = dict(self.solution.variables)
        for label, code, key in problem.parts:
            self.solution.read(ast.parse(code).body)
            tree = self.solution.variables.get(label)
            if key is not problem.key and isinstance(key, Numeric):
                if not _is_arithmetic(tree):
                    tree = self.solution.variables[label] = self._given(label, key.right.tolist())
                self._earlier[label] = tree
        self.target = kind(problem.key, problem.parts[-1][0], self.solution, self.givens)
        secret = frozenset(np.round(abs(self.target.secret()), 9).tolist())
        self.wording = Wording(self.givens, secret)

    @cached_property
    def singles(self) -> Table:
        """The answers that one slip leads to."""
        found: list[tuple[Cause, np.ndarray | None]] = []
        for tree in self.routes:
            steps = [each for each in self.solution.variables.values() if isinstance(each, Node)]
            steps = [
                step for step in dict.fromkeys(steps) if step.operands and step.operation != "list"
            ]
            slips = Site(tree, self.target.calculations, self.wording, steps).slips()
            for slip in islice(_within_refits(slips, tree), self.affordable(tree)):
                found.append((Cause((slip,), tree), self.target.row(tree, slip.edits)))
        return self.table(found)

    @cached_property
    def distinct(self) -> list[tuple[Cause, np.ndarray]]:
        """The likeliest slip for each answer; one that gives a misconception's answer is common."""
        found: dict[tuple[Any, ...], tuple[Cause, np.ndarray]] = {}
        foreseen = {cause for _, row in self.authored for cause in self.singles.giving(row)}
        for cause, row in self.singles:
            if cause in foreseen and cause.rarity > COMMON:
                cause = Cause((replace(cause.slips[0], rarity=COMMON),), cause.tree)
            found.setdefault((cause.tree, row.round(9).tobytes()), (cause, row))
        return sorted(found.values(), key=lambda pair: pair[0].rarity)

    @cached_property
    def total_weight(self) -> float:
        """The weight of all the single slips, and of one more for all that we do not foresee."""
        return 1 + sum(weight(cause.rarity) for cause in self.singles.causes)

    @cached_property
    def authored(self) -> Table:
        """The answers that the exercise's own misconceptions lead to."""
        mistakes = self.problem.mistakes
        return self.table([(cause_of(m), self.target.row_of_key(m.key)) for m in mistakes])

    def students_trees(self, source: str, reading: Any = None) -> Iterator[Node]:
        """The ways to read the working behind a student's answer, if it is plain arithmetic."""
        # The cell may repeat the set-up, which would turn the givens into bare numbers.
        statements = [
            each
            for each in statements_of(source)
            if _assignment_text(each) not in self._setup_texts
        ]
        # It is likest the solution if its earlier answers are taken as worked out the same way.
        for earlier in [self._earlier, {}] if self._earlier else [{}]:
            reader = Reader(False, self._given_trees | earlier, self.givens)
            reader.read(each for each in statements if _variable_set_by(each) not in earlier)
            if tree := self.target.tree_in(reader):
                yield node("answer", tree)
        if reading is not None and (tree := self.target.tree_of(reading)):
            yield node("answer", tree)

    @cached_property
    def routes(self) -> list[Node]:
        """The trees that do give the right answer."""
        trees = (node("answer", tree) for tree in self.target.trees(self.solution) if tree)
        rows = ((tree, self.target.row(tree)) for tree in dict.fromkeys(trees))
        return [tree for tree, row in rows if row is not None and self._are_right(row[None])[0]]

    def _given(self, label: str, value: Any) -> Node:
        """A given as a tree; each number of a list is a given of its own."""
        if isinstance(value, list) and 0 < len(value) <= 12 and {*map(type, value)} <= {int, float}:
            return node("list", *(self._given(f"{label}[{at}]", v) for at, v in enumerate(value)))
        self.givens[label] = value
        return name(label)

    def affordable(self, tree: Node) -> int:
        """How many slips can be tried in a tree; a step on arrays costs a few on numbers."""
        calculations = self.target.calculations
        on_arrays = any(isinstance(value, np.ndarray) for value in calculations[0].known.values())
        steps = len(tree.below) + 10
        return MAX_STEPS // (steps * len(calculations) * (len(self.routes) or 1) * (1 + on_arrays))

    def table(self, found: Sequence[tuple[Cause, np.ndarray | None]]) -> Table:
        """The table of those causes that lead to a wrong answer of the right size."""
        size = self.target.right.size
        kept = [(cause, row) for cause, row in found if row is not None and row.size == size]
        kept.sort(key=lambda pair: pair[0].rarity)
        rows = self.target.in_order(np.array([row for _, row in kept]).reshape(len(kept), size))
        wrong = ~self._are_right(rows) & np.isfinite(rows).any(axis=1)
        return Table([cause for (cause, _), w in zip(kept, wrong, strict=True) if w], rows[wrong])

    def _are_right(self, rows: np.ndarray) -> np.ndarray:
        return _equal(self.target.in_order(rows), self.target.right)


@lru_cache(maxsize=512)
def derivation_of(problem: Problem) -> Derivation | None:
    """The part's derivation, which a whole class shares; None for a kind that has none."""
    kind = target_for(problem.key)
    return Derivation(problem, kind) if kind else None


def cause_of(mistake: Mistake) -> Cause:
    """An exercise's own misconception as a cause."""
    return Cause((Slip(mistake.name, AUTHORED, mistake.explanation, explained=True),))


def _values_bound_by(setup: list[ast.stmt]) -> dict[str, Any]:
    """The set-up's variables, with sample values for its symbols, which spares loading sympy."""
    source = "\n".join(ast.unparse(each) for each in setup if not declared_symbols(each))
    symbols = {label: samples_of(label) for each in setup for label in declared_symbols(each)}
    bound = (run_source(source, symbols) | symbols).items()
    return {k: v for k, v in bound if not k.startswith("_") and not isinstance(v, ModuleType)}


def _equal(rows: np.ndarray, answer: np.ndarray) -> np.ndarray:
    return np.isclose(rows, answer, 1e-7, 1e-9, equal_nan=True).all(axis=1)


def _assignment_text(statement: ast.stmt) -> str | None:
    with suppress(RecursionError):
        return ast.dump(statement) if isinstance(statement, ast.Assign) else None
    return None


def _variable_set_by(statement: ast.stmt) -> str | None:
    return getattr(statement.targets[0], "id", None) if isinstance(statement, ast.Assign) else None


def _is_arithmetic(tree: object) -> bool:
    return isinstance(tree, Node) and all(step.operation != "python" for step in tree.walk())


def refits(slip: Slip, tree: Node) -> bool:
    """Whether trying the slip would repeat a slow call of a library."""
    return any(
        not call.below.isdisjoint(slip.edits) or slip.edits.get(call, tree).label == call.label
        for call in _library_calls(tree)
    )


@lru_cache(maxsize=16)
def _library_calls(tree: Node) -> list[Node]:
    """The steps that fit a model, or that use one."""
    calls = (step for step in tree.below if step.operation == "python")
    return [call for call in calls if any(map(is_library_call, call.walk()))]


def _within_refits(slips: list[Slip], tree: Node) -> Iterator[Slip]:
    count = 0
    for slip in slips:
        count += (slow := refits(slip, tree))
        if not slow or count <= MAX_REFITS:
            yield slip
