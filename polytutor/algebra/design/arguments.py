"""The arguments of a call, matched to its parameters as R matches them, and checked."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from polytutor.algebra.design.factors import texts_of
from polytutor.algebra.design.values import Columns, Factor, Value, multiply_out
from polytutor.errors import InputError
from polytutor.notation import Unreadable
from polytutor.notation.terms import deparse
from polytutor.notation.tree import Call, Node

if TYPE_CHECKING:
    from polytutor.algebra.design.evaluator import Evaluator

OTHERS = "..."  # takes any further arguments; later parameters must be named in full


class Arguments:
    """One call's arguments by parameter name, evaluated when asked for."""

    def __init__(self, call: Call, signature: str, evaluate: "Evaluator") -> None:
        self.function, self.label, self.evaluate = call.function, deparse(call), evaluate
        parameters = signature.split()
        leading = signature.partition(OTHERS)[0].split()
        self.nodes: dict[str, Node] = {}
        unnamed = []
        for argument in call.arguments:
            if name := argument.name and self._parameter(argument.name, parameters, leading):
                self.nodes[name] = argument.value
            else:
                unnamed.append(argument.value)
        free = [name for name in leading if name not in self.nodes]
        self.nodes.update(zip(free, unnamed, strict=False))
        self.others = unnamed[len(free) :]
        if self.others and OTHERS not in parameters:
            raise Unreadable(
                f"`{self.label}` has too many arguments. It takes {', '.join(leading)}."
            )

    def _parameter(
        self, name: str, parameters: Sequence[str], leading: Sequence[str]
    ) -> str | None:
        matches = [name] if name in parameters else [p for p in leading if p.startswith(name)]
        if not matches and OTHERS in parameters:
            return None
        if len(matches) != 1:
            known = ", ".join(leading)
            raise Unreadable(f"`{self.function}()` has no argument `{name}`. It takes {known}.")
        if matches[0] in self.nodes:
            raise Unreadable(f"`{self.label}` gives `{matches[0]}` twice. Give it once.")
        return matches[0]

    def __contains__(self, name: str) -> bool:
        return name in self.nodes

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            raise Unreadable(f"`{self.label}` needs its argument `{name}`. Add it.")
        return self.nodes[name]

    def column(self, name: str) -> np.ndarray | Factor:
        return self.evaluate.column(self.node(name))

    def numbers(self, name: str) -> np.ndarray:
        return self.evaluate.numbers(self.node(name))

    def texts(self, name: str) -> tuple[str, ...]:
        return tuple(texts_of(self.column(name)))

    def number(self, name: str, default: float | None = None) -> float:
        if name not in self and default is not None:
            return default
        values = self.numbers(name)
        if len(values) != 1 or not np.isfinite(values[0]):
            advice = " Knots must be named: `knots = c(...)`." if name == "df" else ""
            raise Unreadable(f"In `{self.label}`, `{name}` must be a single number.{advice}")
        return float(values[0])

    def whole(self, name: str, lowest: int, highest: int, default: int | None = None) -> int:
        number = self.number(name, default)
        if number != int(number) or not lowest <= number <= highest:
            raise Unreadable(
                f"In `{self.label}`, `{name}` must be a whole number from {lowest} to {highest}."
            )
        return int(number)

    def flag(self, name: str, default: bool = False) -> bool:
        if name in self and isinstance(self.column(name), Factor):
            raise Unreadable(f"In `{self.label}`, `{name}` must be TRUE or FALSE, unquoted.")
        return bool(self.number(name, default))


def single(value: Value, node: Node) -> np.ndarray | Factor:
    """The value as one column."""
    if not isinstance(value, Columns):
        return value
    if len(value.columns) > 1:
        raise Unreadable(
            f"`{deparse(node)}` makes several columns, so it must be a term by itself."
        )
    _, product = value.columns[0]
    return multiply_out(product, len(product[0].values))


def numbers(value: Value, node: Node) -> np.ndarray:
    """The value as one column of floats."""
    column = single(value, node)
    if isinstance(column, Factor):
        raise InputError(
            column.doubt
            or f"`{deparse(node)}` holds categories such as {column.levels[0]!r}, "
            "but numbers are needed here. Use it as a term by itself, or use another column."
        )
    return column.astype(float, copy=False)
