"""Each kind of answer as a row of numbers, which a slip's result can be compared with."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, permutations
from typing import Any

import numpy as np

from polytutor.checking import Expression, Function, Key, Plot, Range
from polytutor.checking.algebraic import samples_of, terms_text
from polytutor.checking.diagnosis.reading import Definition, Reader, statements_of
from polytutor.checking.diagnosis.trees import Calculation, Edits, Node, name, node
from polytutor.checking.numeric import Numeric
from polytutor.checking.precision import FIGURES, last_place

_ELEMENTWISE = {"+", "-", "*", "/", "**", "negative", "exp", "log", "sqrt", "name", "number"}


class Target:
    """What is asked for. This base serves numbers, lists and ranges."""

    by_entry = True  # whether one entry can be spoiled while the others stay right

    def __init__(
        self, key: Any, variable: str, solution: Reader, givens: Mapping[str, Any]
    ) -> None:
        self.key, self.variable = key, variable
        self.calculations = [Calculation(givens)]
        self.prepare(solution)
        self.right = self.row_of_key(key)

    def prepare(self, solution: Reader) -> None:
        """Learn what the kind needs from the right solution."""

    def trees(self, solution: Reader) -> list[Node | None]:
        """The routes to the right answer."""
        return [self.tree_in(solution)]

    def tree_in(self, code: Reader) -> Node | None:
        """The tree of the answer that some code gives."""
        return code.result(self.variable)

    def tree_of(self, reading: Any) -> Node | None:
        """The working that an answer shows by itself, as algebra does."""
        return None

    def secret(self) -> np.ndarray:
        """The numbers that a message must not quote."""
        return self.right

    def row(self, tree: Node, edits: Edits | None = None) -> np.ndarray | None:
        """The answer that a tree gives, if it has as many numbers as the right one."""
        try:
            values = [self.flat(each.value(tree, edits)) for each in self.calculations]
            row = values[0] if len(values) == 1 else np.concatenate(values)
        except Exception:  # A slip may be one that the working cannot go on from.
            return None
        return row if row.size == self.right.size else None

    def flat(self, value: Any) -> np.ndarray:
        """One result as a row."""
        return np.asarray(value, dtype=float).ravel()

    def in_order(self, rows: np.ndarray) -> np.ndarray:
        """The rows, in the one order that an answer's numbers are compared in."""
        return np.sort(rows, axis=-1) if isinstance(self.key, Range) else rows

    def row_of_key(self, key: Any) -> np.ndarray:
        """The answer that a key of this kind holds."""
        return self.flat(key.right)

    def rows_given(self, reading: Any) -> Iterator[np.ndarray]:
        """The ways to take a student's answer as a row."""
        yield self.in_order(self.key.meant(reading).ravel())

    def slack(self, given: np.ndarray) -> np.ndarray:
        """How far from each of the student's numbers a value may be, and yet be rounded to it."""
        return np.array([0.5 * 10.0 ** -self.places(entry) for entry in given]) + 1e-9 * abs(given)

    def places(self, given: float) -> float:
        """The decimal places to which a student's number can be trusted."""
        if not given or not np.isfinite(given):
            return 9 if self.key.decimals is None else self.key.decimals
        enough = FIGURES - 1 - np.floor(np.log10(abs(given)))
        fewest = enough if self.key.decimals is None else self.key.decimals
        return float(min(max(last_place(given), fewest), enough + 4))


class ExpressionTarget(Target):
    """An expression, as its values at the sample points."""

    by_entry = False

    def prepare(self, solution: Reader) -> None:
        symbols = {symbol: samples_of(symbol) for symbol in self.key.symbols}
        self.calculations = [Calculation({**self.calculations[0].givens, **symbols})]

    def trees(self, solution: Reader) -> list[Node | None]:
        """The solution's own route, and the answer as it is written out."""
        return [self.tree_in(solution), self.tree_of(self.key.right)]

    def tree_of(self, reading: Any) -> Node | None:
        is_key = reading is self.key.right and reading.terms is not None
        text = terms_text(reading.terms) if is_key else reading.text
        reader = Reader(False, {symbol: name(symbol) for symbol in self.key.symbols})
        reader.read(statements_of(f"written = {text.replace('^', '**')}"))
        return reader.result("written")

    def secret(self) -> np.ndarray:
        return np.array([*(self.key.right.terms or {}).values()], dtype=float)

    def flat(self, value: Any) -> np.ndarray:
        return np.asarray(value + 0 * samples_of("x"), dtype=float).ravel()

    def row_of_key(self, key: Any) -> np.ndarray:
        return self.flat(key.right.sampled({}))

    def rows_given(self, reading: Any) -> Iterator[np.ndarray]:
        yield self.flat(reading.sampled({}))

    def slack(self, given: np.ndarray) -> np.ndarray:
        return 1e-6 * abs(given) + 1e-9


class FunctionTarget(ExpressionTarget):
    """A function, as its outputs on all the probes."""

    def prepare(self, solution: Reader) -> None:
        definition = solution.variables.get(self.variable)
        self.parameters = definition.parameters if isinstance(definition, Definition) else ()
        probes = [[np.array(v) if type(v) is tuple else v for v in p] for p in self.key.probes]
        tree = self.tree_in(solution)
        scalar = all(type(value) in (int, float) for probe in probes for value in probe)
        if scalar and tree and {step.operation for step in tree.walk()} <= _ELEMENTWISE:
            probes = [[*map(np.array, zip(*probes, strict=True))]]  # all of them at once
        givens = self.calculations[0].givens
        self.calculations = [
            Calculation({**givens, **dict(zip(self.parameters, probe, strict=False))})
            for probe in probes
        ]

    def tree_in(self, code: Reader) -> Node | None:
        return code.result(self.variable, self.parameters)

    def tree_of(self, reading: Any) -> Node | None:
        return None

    def secret(self) -> np.ndarray:
        return np.array([])

    def flat(self, value: Any) -> np.ndarray:
        return Target.flat(self, value)

    def row_of_key(self, key: Any) -> np.ndarray:
        return np.concatenate([output.ravel() for output in key.right])

    def rows_given(self, reading: Any) -> Iterator[np.ndarray]:
        if all(trial.numbers is not None for trial in reading):
            yield np.concatenate([trial.numbers.ravel() for trial in reading])


class PlotTarget(Target):
    """A plot, as the heights of its series where the solution draws them."""

    by_entry = False

    def prepare(self, solution: Reader) -> None:
        self.grids: list[np.ndarray] = []
        with suppress(Exception):  # The solution may draw in a way that no tree holds.
            self.grids = [self.flat(self.calculations[0].value(x)) for x in solution.drawn[::2]]

    def tree_in(self, code: Reader) -> Node | None:
        return node("list", *code.drawn[1::2]) if code.drawn else None

    def secret(self) -> np.ndarray:
        return np.array([])

    def row_of_key(self, key: Any) -> np.ndarray:
        return next(self._heights(key.right), np.array([]))

    def rows_given(self, reading: Any) -> Iterator[np.ndarray]:
        return self._heights(reading.series)

    def slack(self, given: np.ndarray) -> np.ndarray:
        return np.full(given.size, 0.005 * (np.nanmax(given) - np.nanmin(given)) + 1e-9)

    def _heights(self, drawn: Sequence[Any]) -> Iterator[np.ndarray]:
        for chosen in islice(permutations(drawn[:6], len(self.grids)), 30) if self.grids else ():
            pairs = zip(self.grids, chosen, strict=True)
            yield np.concatenate([np.interp(x, s.x, s.y, np.nan, np.nan) for x, s in pairs])


def target_for(key: Key) -> type[Target] | None:
    """The target for this kind of key, if its slips can be derived from a solution."""
    kinds = {
        Numeric: Target,
        Expression: ExpressionTarget,
        Function: FunctionTarget,
        Plot: PlotTarget,
    }
    return next((target for kind, target in kinds.items() if isinstance(key, kind)), None)
