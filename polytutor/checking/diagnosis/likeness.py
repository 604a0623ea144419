"""How much a slip's working looks like the student's own code."""

from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np

from polytutor.checking.diagnosis.derived import Cause
from polytutor.checking.diagnosis.trees import Calculation, Node, edited, number

NO_EVIDENCE = 0.7  # the likeness of an authored misconception, whose working we do not have
BY_REPAIR = 0.7  # and of a slip that was found by undoing it in the student's code


class Likeness:
    """Compares workings by their steps, and by what they give when the givens are changed."""

    def __init__(self, calculation: Calculation, code: Node | None, solutions: list[Node]) -> None:
        self.solutions = [Cause((), tree) for tree in solutions]
        self.calculation, self.code = calculation, code
        changed = {
            label: _changed(value, place)
            for place, (label, value) in enumerate(calculation.givens.items())
        }
        self.elsewhere = Calculation(changed)
        # What a library worked out is kept, as if it were one more given.
        self.elsewhere.known = {
            n: v for n, v in calculation.known.items() if n.operation == "python"
        }
        # A student may type a given's value for its name. Up to 3, it may well be something else.
        scalars = {k: v for k, v in calculation.givens.items() if type(v) in (int, float)}
        sizes = Counter(map(abs, scalars.values()))
        for label, value in scalars.items():
            if sizes[abs(value)] == 1 and abs(value) not in range(4):
                self.elsewhere.known[number(value)] = changed[label]
                self.elsewhere.known[number(-value)] = -changed[label]
        self._scores: dict[Cause, float] = {}
        self._results: dict[Cause, Any] = {}

    def of(self, cause: Cause) -> float:
        """From 0 to 1, where 1 says that the student's code does this whatever the givens."""
        if not self.code:
            return 0
        if cause not in self._scores:
            self._scores[cause] = self._score(cause, self.code)
        return self._scores[cause]

    def always_agree(self, one: Cause, other: Cause) -> bool:
        """Whether two causes still give one answer when the givens are changed."""
        first, second = self._result(one), self._result(other)
        return first is not None and first == second

    def _score(self, cause: Cause, code: Node) -> float:
        if cause.tree is None:
            return NO_EVIDENCE
        if not cause.edits:
            mended = any(self.always_agree(cause, solution) for solution in self.solutions)
            # Any miscopied number is mended by the right given, which says little of the cause.
            return 1 if mended and cause.slips[-1].name != "wrong-given" else BY_REPAIR
        if self.always_agree(cause, Cause((), code)):
            return 1
        with suppress(Exception):
            ours, theirs = self._steps(edited(cause.tree, cause.edits)), self._steps(code)
            return 0.9 * 2 * (ours & theirs).total() / (ours.total() + theirs.total())
        return 0

    def _result(self, cause: Cause) -> list[str] | None:
        if cause not in self._results:
            self._results[cause] = None
            with suppress(Exception):  # The changed givens may not suit the working.
                if cause.tree and any(map(self._is_given, cause.tree.below)):
                    value = np.ravel(self.elsewhere.value(cause.tree, cause.edits))
                    self._results[cause] = [f"{entry:.8g}" for entry in value[:12]]
        return self._results[cause]

    def _is_given(self, step: Node) -> bool:
        is_typed_out = step.operation == "number" and step in self.elsewhere.known
        return step.operation == "name" or is_typed_out

    def _steps(self, tree: Node) -> Counter[tuple[str, str]]:
        """The size of each value in a working, alone and with the operation that made it."""
        steps: Counter[tuple[str, str]] = Counter()
        for step in tree.walk():
            if step.operation not in ("answer", "negative", "abs"):
                with suppress(TypeError, ValueError):
                    size = f"{np.sum(abs(self.calculation.value(step))):.6g}"
                    steps["", size] += 1
                    steps[step.operation.replace("-", "+"), size] += bool(step.operands)
        return steps


def _changed(value: Any, place: int) -> Any:
    """Another value for a given: of the same sign, and whole if it is whole."""
    if type(value) is int or (isinstance(value, np.ndarray) and value.dtype.kind == "i"):
        # Spread apart, so that their order is kept and no difference between two becomes zero.
        return 7 * value + (1 + place) * (1 - 2 * (value < 0))
    if type(value) is float or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return value * (1.07 + 0.031 * place)
    return value
