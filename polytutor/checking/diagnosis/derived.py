"""What every slip in one solution leads to, worked out once, when a wrong answer first needs it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, islice
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from polytutor.checking import Key, Mistake
from polytutor.checking.algebraic import samples_of
from polytutor.checking.diagnosis.reading import Reader, declared_symbols, statements_of
from polytutor.checking.diagnosis.rules import COMMON, OCCASIONAL
from polytutor.checking.diagnosis.slips import Site, Slip
from polytutor.checking.diagnosis.targets import Target, target_for
from polytutor.checking.diagnosis.trees import Edits, Node, is_library_call, name, node
from polytutor.checking.diagnosis.wording import Wording
from polytutor.checking.numeric import Numeric
from polytutor.checking.running import run_source
from polytutor.checking.slips import factor_name

AUTHORED = 0.5  # the rarity of an exercise's own misconceptions, which come before all others
# Limits on work are counts and not times, so that every computer gives the same diagnosis.
MAX_STEPS = 12_000  # nodes in all the trees tried, for single slips and again for double ones
MAX_REFITS = 2  # slips that make the solution fit a model again
_SCALES: dict[str, float] = {
    "tens": 10,
    "decades": 10,
    "hundreds": 100,
    "percent": 100,
    "probability": 100,
}
_SCALES |= {"thousands": 1000, "dollars": 1000, "minutes": 10, "millions": 1e6}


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

    @cached_property
    def rarities(self) -> np.ndarray:
        """The rarity of each cause."""
        return np.array([cause.rarity for cause in self.causes])


class Derivation:
    """The slips of one part of one question."""

    def __init__(self, problem: Problem, kind: type[Target]) -> None:
        self.problem = problem
        self._setup = ast.parse(problem.setup).body
        self.givens: dict[str, Any] = {}
        self.solution = Reader(trusted=True, givens=self.givens)
        for label, value in _values_bound_by(self._setup).items():
            self.solution.variables[label] = self._given(label, value)
        self._given_trees = dict(self.solution.variables)
        for label, code, key in problem.parts:
            self.solution.read(ast.parse(code).body)
            tree = self.solution.variables.get(label)
            if key is not problem.key and isinstance(key, Numeric) and not _is_arithmetic(tree):
                self.solution.variables[label] = self._given(label, key.right.tolist())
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
        return self._table(found)

    @cached_property
    def doubles(self) -> Table:
        """The answers that two of the likelier slips lead to."""
        found = [*self._rescaled()]
        for tree in self.routes:
            slips = [
                c.slips[0]
                for c, _ in self._distinct
                if c.tree is tree and not _refits(c.slips[0], tree)
            ]
            pairs = sorted(
                combinations(slips[:40], 2), key=lambda two: two[0].rarity + two[1].rarity
            )
            apart = (two for two in pairs if two[0].edits.keys().isdisjoint(two[1].edits))
            for two in islice(apart, self.affordable(tree)):
                found.append(
                    (Cause(two, tree), self.target.row(tree, {**two[0].edits, **two[1].edits}))
                )
        return self._table(found)

    @cached_property
    def authored(self) -> Table:
        """The answers that the exercise's own misconceptions lead to."""
        mistakes = self.problem.mistakes
        return self._table([(cause_of(m), self.target.row_of_key(m.key)) for m in mistakes])

    def adding_up_to(self, given: np.ndarray) -> Iterator[Cause]:
        """The pairs of slips, however rare, whose effects add up to this answer's error."""
        singles = [*zip(self.authored.causes, self.authored.rows, strict=True), *self._distinct]
        known = np.isfinite(given) & np.isfinite(self.target.right)
        if not singles or not known.any():
            return
        error, slack = (given - self.target.right)[known], self.target.slack(given)[known]
        effects = (np.array([row for _, row in singles]) - self.target.right)[:, known]
        worst = np.argmax(abs(error))
        near = abs(effects[:, worst, None] + effects[:, worst] - error[worst]) <= slack[worst]
        first, second = np.nonzero(np.triu(near, 1))
        exact = (abs(effects[first] + effects[second] - error) <= slack).all(axis=1)
        pairs = [
            (singles[a][0], singles[b][0]) for a, b in zip(first[exact], second[exact], strict=True)
        ]
        for one, other in sorted(pairs, key=lambda two: two[0].rarity + two[1].rarity)[:20]:
            both = Cause((*one.slips, *other.slips), other.tree)
            if other.tree is None:
                continue  # An author's misconceptions are whole workings, which do not add up.
            in_one_sum = not one.edits.keys().isdisjoint(other.edits)
            if (one.tree is None or in_one_sum) and not self.target.by_entry:
                yield both._replace(tree=None)  # No tree holds both, but a whole curve agrees.
            elif one.tree and one.tree is other.tree and not _refits(both.slips[0], one.tree):
                row = self.target.row(one.tree, both.edits)
                if row is not None and (abs(row - given)[known] <= slack).all():
                    yield both

    def students_tree(self, source: str) -> Node | None:
        """The working behind the answer in a student's cell, if it is plain arithmetic."""
        reader = Reader(trusted=False, variables=dict(self._given_trees), givens=self.givens)
        # The cell may repeat the set-up, which would turn the givens into bare numbers.
        setup = {
            ast.unparse(each.targets[0]): ast.dump(each)
            for each in self._setup
            if isinstance(each, ast.Assign)
        }
        reader.read(
            each
            for each in statements_of(source)
            if not (isinstance(each, ast.Assign) and _repeats(each, setup))
        )
        tree = self.target.tree_in(reader)
        return tree and node("answer", tree)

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

    @cached_property
    def _distinct(self) -> list[tuple[Cause, np.ndarray]]:
        """The likeliest single slip that leads to each answer."""
        distinct: dict[tuple[Any, ...], tuple[Cause, np.ndarray]] = {}
        for cause, row in zip(self.singles.causes, self.singles.rows, strict=True):
            distinct.setdefault((cause.tree, row.round(9).tobytes()), (cause, row))
        return list(distinct.values())

    def _rescaled(self) -> Iterator[tuple[Cause, np.ndarray | None]]:
        """Each likely slip, together with a lost sign, an unconverted unit or a reversed list."""
        unit, right = self.problem.key.form.unit or "", self.target.right
        scale = next((_SCALES[word] for word in unit.split() if word in _SCALES), None)
        changes: list[tuple[Slip, Any]] = [
            (Slip("wrong-sign", COMMON, "get the sign of the result wrong"), np.negative)
        ]
        for factor in (scale, 1 / scale) if scale else ():
            slip = Slip(factor_name(factor, right, unit), COMMON, "answer in the wrong unit")
            changes.append((slip, lambda row, factor=factor: row * factor))
        if self.problem.key.kind == "numbers":
            changes.append((Slip("reversed-order", COMMON, "list the values backwards"), np.flip))
        for cause, row in zip(self.authored.causes, self.authored.rows, strict=True):
            for words, change in ("square the result", np.square), ("take its root", np.sqrt):
                yield Cause((*cause.slips, Slip("extra-step", OCCASIONAL, words))), change(row)
        likely = [each for each in self._distinct if each[0].rarity <= OCCASIONAL]
        for cause, row in [*zip(self.authored.causes, self.authored.rows, strict=True), *likely]:
            for slip, change in changes:
                yield Cause((*cause.slips, slip), cause.tree), change(row)

    def _table(self, found: Sequence[tuple[Cause, np.ndarray | None]]) -> Table:
        size = self.target.right.size
        kept = [(cause, row) for cause, row in found if row is not None and row.size == size]
        kept.sort(key=lambda pair: pair[0].rarity)
        rows = self.target.in_order(np.array([row for _, row in kept]).reshape(len(kept), size))
        wrong = ~self._are_right(rows) & np.isfinite(rows).any(axis=1)
        return Table([cause for (cause, _), w in zip(kept, wrong, strict=True) if w], rows[wrong])

    def _are_right(self, rows: np.ndarray) -> np.ndarray:
        rows = self.target.in_order(rows)
        return np.isclose(rows, self.target.right, 1e-7, 1e-9, equal_nan=True).all(axis=1)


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


def _repeats(statement: ast.Assign, setup: dict[str, str]) -> bool:
    try:
        return setup.get(ast.unparse(statement.targets[0])) == ast.dump(statement)
    except RecursionError:
        return False


def _is_arithmetic(tree: object) -> bool:
    return isinstance(tree, Node) and all(step.operation != "python" for step in tree.walk())


def _refits(slip: Slip, tree: Node) -> bool:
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
    refits = 0
    for slip in slips:
        refits += (slow := _refits(slip, tree))
        if not slow or refits <= MAX_REFITS:
            yield slip
