"""The value of any part of a formula, found by walking its tree; no text is run as Python."""

import difflib
import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from polytutor.algebra.design.arguments import Arguments, numbers, single
from polytutor.algebra.design.factors import factor_of, texts_of
from polytutor.algebra.design.frame import Frame
from polytutor.algebra.design.learning import FACTOR_FUNCTIONS, LEARNERS, Learned, unwrapped
from polytutor.algebra.design.values import (
    MAX_COLUMNS,
    Columns,
    Factor,
    Power,
    Product,
    Value,
    check_size,
    multiplied,
)
from polytutor.algebra.inputs import MAX_DEGREE
from polytutor.notation import Unreadable
from polytutor.notation.terms import deparse, names_in
from polytutor.notation.tree import Binary, Call, Group, Logical, Name, Node, Numeral, String, Unary

CONSTANTS = {"pi": math.pi, "Inf": math.inf, "T": True, "F": False}  # unless a column has the name

_OPERATORS: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "&": np.logical_and,
    "|": np.logical_or,
}
_PREFIXES: dict[str, np.ufunc] = {"+": np.positive, "-": np.negative, "!": np.logical_not}
_ELEMENTWISE: dict[str, np.ufunc] = {
    "abs": np.abs,
    "ceiling": np.ceil,
    "cos": np.cos,
    "exp": np.exp,
    "expm1": np.expm1,
    "floor": np.floor,
    "log10": np.log10,
    "log1p": np.log1p,
    "log2": np.log2,
    "sign": np.sign,
    "sin": np.sin,
    "sqrt": np.sqrt,
    "tan": np.tan,
}


class Evaluator:
    """Evaluates nodes on one frame. Calls learn from it, unless given the `memory` of another."""

    def __init__(self, frame: Frame, memory: dict[str, Learned] | None = None) -> None:
        self.frame = frame
        self.learning = memory is None
        self.memory = {} if memory is None else memory
        self._calls: dict[str, Value] = {}
        self._columns = 0

    def __call__(self, node: Node) -> Value:
        match node:
            case Numeral(_, text):
                return np.array([float(text.removesuffix("L"))])
            case Logical(value):
                return np.array([value])
            case String(text):
                return factor_of([text])
            case Name(name):
                return self._named(name)
            case Group(inner):
                return self(inner)
            case Unary(operator, operand):
                return _PREFIXES[operator](self.numbers(operand))
            case Binary():
                return self._binary(node)
            case Call():
                if (label := deparse(node)) not in self._calls:
                    self._calls[label] = self._call(node, label)
                return self._calls[label]
        raise Unreadable("A formula cannot hold another `~`. Remove it.")

    def column(self, node: Node) -> np.ndarray | Factor:
        """The node's value, which must be a single column."""
        return single(self(node), node)

    def numbers(self, node: Node) -> np.ndarray:
        """The node's value, which must be numbers or logicals, as floats."""
        return numbers(self(node), node)

    def powers(self, node: Node) -> Product:
        """A numeric column as a product of whole powers, as far as it is written as one."""
        match node := unwrapped(node):
            case Binary("*", left, right) if names_in(left) and names_in(right):
                return multiplied(self.powers(left) + self.powers(right))
            case Binary("^", base, Numeral(k)) if k.denominator == 1 and 1 <= k <= MAX_DEGREE:
                return tuple(p._replace(exponent=p.exponent * int(k)) for p in self.powers(base))
        return (Power(deparse(node), np.broadcast_to(self.numbers(node), self.frame.rows)),)

    def _named(self, name: str) -> Value:
        if name not in self.frame.names:
            if name in CONSTANTS:
                return np.array([CONSTANTS[name]])
            if name.upper() in ("TRUE", "FALSE"):
                raise Unreadable(f"R does not know `{name}`. Write `{name.upper()}`, in capitals.")
            if name == ".":
                raise Unreadable("A dot stands for other columns only as a term. Name the column.")
        return self.frame[name]

    def _binary(self, node: Binary) -> np.ndarray:
        left, right = self.column(node.left), self.column(node.right)
        is_text = isinstance(left, Factor) or isinstance(right, Factor)
        if node.operator in ("==", "!=", "%in%") and is_text:
            left, right = texts_of(left), texts_of(right)
        else:
            left, right = numbers(left, node.left), numbers(right, node.right)
        if node.operator == "%in%":
            return np.isin(left, np.unique(right))
        if node.operator == ":":
            if len(left) > 1 or len(right) > 1:
                raise Unreadable("Inside a call, `:` does not multiply. Write `*` there.")
            return _sequence(left[0], right[0], 1 if left[0] <= right[0] else -1)
        _check_lengths(deparse(node), left, right)
        result = _OPERATORS[node.operator](left, right)
        if result.dtype == bool and not is_text and len(result) == self.frame.rows:
            undefined = np.isnan(left) | np.isnan(right)
            self.frame.refuse(undefined, f"`{deparse(node)}` is undefined", "Leave out such rows.")
        return result

    def _call(self, node: Call, label: str) -> Value:
        function = node.function
        if function in _ELEMENTWISE:
            return _ELEMENTWISE[function](Arguments(node, "x", self).numbers("x"))
        if function in _FUNCTIONS:
            signature, compute = _FUNCTIONS[function]
            return compute(Arguments(node, signature, self))
        if function not in LEARNERS:
            raise _unknown(function)
        if label not in self.memory:
            signature, learn = LEARNERS[function]
            self.memory[label] = learn(Arguments(node, signature, self))
        learned = self.memory[label]
        read = self.column if function in FACTOR_FUNCTIONS else self.numbers
        value = learned.transform(*map(read, learned.inputs))
        # Counting as we go stops a long formula of large bases before they are all computed.
        if not isinstance(value, np.ndarray):
            self._columns += len(value.columns if isinstance(value, Columns) else value.levels)
            check_size(self._columns, self.frame.rows)
        return value


def _unknown(function: str) -> Unreadable:
    known = [*_ELEMENTWISE, *_FUNCTIONS, *LEARNERS]
    # Names from Python, patsy and algebra, then R's own in any case.
    usual = {"ln": "log", "np.log": "log", "c": "factor", "pow": "I", "np.power": "I"}
    usual["l"] = "I"  # in many typefaces the two letters look alike
    usual |= {name.lower(): name for name in known if name != "c"}
    close = difflib.get_close_matches(function.lower(), usual, n=1)
    advice = f"Did you mean `{usual[close[0]]}()`?" if close else "For a product, write `*`."
    return Unreadable(f"A formula here cannot use a function `{function}()`. {advice}")


def _check_lengths(label: str, *values: np.ndarray | Factor) -> None:
    if len({len(value) for value in values} - {1}) > 1:
        raise Unreadable(f"`{label}` combines lists of different lengths. Use a single number.")


def _sequence(start: float, stop: float, step: float) -> np.ndarray:
    steps = (stop - start) / step if step else math.nan
    if not 0 <= steps <= MAX_COLUMNS:
        raise Unreadable(f"A sequence must reach its end in at most {MAX_COLUMNS} steps.")
    return start + step * np.arange(int(steps + 1e-10) + 1.0)


def _seq(call: Arguments) -> np.ndarray:
    start, stop = call.number("from"), call.number("to")
    if "length.out" in call:
        return np.linspace(start, stop, call.whole("length.out", 1, MAX_COLUMNS))
    return _sequence(start, stop, call.number("by", default=1 if start <= stop else -1))


def _all_numbers(call: Arguments) -> list[np.ndarray]:
    values = [call.evaluate.numbers(node) for node in (call.node("x"), *call.others)]
    _check_lengths(call.label, *values)
    return values


def _list(call: Arguments) -> Value:
    parts = [call.evaluate.column(node) for node in (call.node("x"), *call.others)]
    if sum(map(len, parts)) > MAX_COLUMNS:
        raise Unreadable(f"`c()` can list at most {MAX_COLUMNS} values, and is not for columns.")
    if any(isinstance(part, Factor) for part in parts):
        return factor_of([text for part in parts for text in texts_of(part)])
    return np.concatenate([np.asarray(part) for part in parts])


def _cbind(call: Arguments) -> Columns:
    nodes = (call.node("x"), *call.others)
    columns = np.broadcast_arrays(*_all_numbers(call))
    return Columns(
        [
            (node.name if isinstance(node, Name) else "", (Power(deparse(node), column),))
            for node, column in zip(nodes, columns, strict=True)
        ]
    )


def _log(call: Arguments) -> np.ndarray:
    return np.log(call.numbers("x")) / np.log(call.number("base", default=math.e))


def _ifelse(call: Arguments) -> np.ndarray:
    test, yes, no = map(call.numbers, ("test", "yes", "no"))
    _check_lengths(call.label, test, yes, no)
    return np.where(np.isnan(test), np.nan, np.where(test, yes, no))


# Functions that learn nothing: their parameters in R's order, and their value.
_FUNCTIONS: dict[str, tuple[str, Callable[[Arguments], Value]]] = {
    "I": ("x", lambda call: call.evaluate(call.node("x"))),
    "offset": ("object", lambda call: call.numbers("object")),
    "as.numeric": ("x", lambda call: call.numbers("x")),
    "as.integer": ("x", lambda call: np.trunc(call.numbers("x"))),
    "log": ("x base", _log),
    "round": ("x digits", lambda call: call.numbers("x").round(call.whole("digits", -15, 15, 0))),
    "pmin": ("x ...", lambda call: reduce(np.minimum, _all_numbers(call))),
    "pmax": ("x ...", lambda call: reduce(np.maximum, _all_numbers(call))),
    "ifelse": ("test yes no", _ifelse),
    "c": ("x ...", _list),
    "seq": ("from to by length.out", _seq),
    "cbind": ("x ...", _cbind),
}
