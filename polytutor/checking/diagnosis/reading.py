"""Python source read into trees, with its variables and simple functions written out in place.

A student's code is never run: whatever is not plain arithmetic is left unread. In an exercise's
own code such a step becomes a "python" node, which is run.
"""

import ast
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

from polytutor.checking.diagnosis.trees import (
    FUNCTIONS,
    Calculation,
    Node,
    edited,
    name,
    node,
    number,
)

MAX_SOURCE = 5000  # characters of a student's cell
MAX_NODES = 150  # in one tree
MAX_ENTRIES = 20  # in a range that is written out
MAX_VISITS = 3000  # to the nodes of the source, counting each call of a function

_OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.BitXor: "^",
    ast.MatMult: "@",
}
_MODULES = {"np", "numpy", "math", "sp", "sympy"}
_SAME_VALUE = {"float", "array", "asarray", "expand", "simplify", "nsimplify", "item", "to_numpy"}
_SYNONYMS = {"sort": "sorted", "power": "**", "pow": "**", "Rational": "/", "dot": "@"}
_DRAWING = {"plot", "scatter"}


class Unread(Exception):
    """The code does something that a tree cannot hold."""


@dataclass(frozen=True)
class Definition:
    """A function that the code defines."""

    parameters: Sequence[str]
    body: Sequence[ast.stmt]


@dataclass
class Reader:
    """What each variable stands for, in the code that has been read so far."""

    trusted: bool
    variables: dict[str, Node | Definition] = field(default_factory=dict)
    givens: Mapping[str, Any] = field(default_factory=dict)  # which settle loops and branches
    drawn: list[Node] = field(default_factory=list)  # the x and y of each series, in turn
    tables: dict[str, ast.Dict] = field(default_factory=dict)  # of values to substitute
    visits: int = 0

    def read(self, statements: Iterable[ast.stmt]) -> None:
        """Follow the statements; what one that cannot be read sets is then unknown."""
        for statement in statements:
            try:
                self._follow(statement)
            except (Unread, RecursionError):
                for part in ast.walk(statement):
                    if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                        self.variables.pop(part.id, None)

    def result(self, variable: str, parameters: Sequence[str] = ()) -> Node | None:
        """The tree of a variable or, if it is a function, of a call with these parameters."""
        found = self.variables.get(variable)
        if isinstance(found, Definition):
            with suppress(Unread, RecursionError):
                return self._call(found, [*map(name, parameters)])
            return None
        return found

    def tree(self, code: ast.expr) -> Node:
        """The tree of an expression."""
        self.visits += 1
        if self.visits > MAX_VISITS:
            raise Unread
        found = self._arithmetic(code) or self._python(code)
        if found.size > MAX_NODES:
            raise Unread
        return found

    def _follow(self, statement: ast.stmt) -> None:
        match statement:
            case ast.FunctionDef(title, arguments, body):
                self.variables[title] = Definition([each.arg for each in arguments.args], body)
            case ast.Assign([ast.Name(title)], ast.Lambda(arguments, value)):
                parameters = [each.arg for each in arguments.args]
                self.variables[title] = Definition(parameters, [ast.Return(value)])
            case ast.Assign([target]) if symbols := declared_symbols(statement):
                self.variables.update({symbol: name(symbol) for symbol in symbols})
            case ast.Assign([ast.Name(title)], ast.Dict() as table):
                self.tables[title] = table
            case ast.Assign([target], value):
                self._bind(target, self.tree(value))
            case ast.AugAssign(ast.Name() as target, operator, value):
                self._bind(target, self.tree(ast.BinOp(target, operator, value)))
            case ast.For(target, entries, body):
                for entry in _entries(self.tree(entries)):
                    self._bind(target, entry)
                    for inner in body:
                        self._follow(inner)
            case ast.Expr(ast.Call(ast.Attribute(_, method), [x, y, *_])) if method in _DRAWING:
                self.drawn += [self.tree(x), self.tree(y)]
            case ast.Expr() | ast.Import() | ast.ImportFrom():
                pass
            case _:
                raise Unread

    def _bind(self, target: ast.expr, tree: Node) -> None:
        match target:
            case ast.Name(variable):
                self.variables[variable] = tree
            case ast.Tuple(targets) if len(targets) == len(_entries(tree)):
                for each, entry in zip(targets, tree.operands, strict=True):
                    self._bind(each, entry)
            case _:
                raise Unread

    def _call(self, function: Definition, arguments: Sequence[Node]) -> Node:
        if len(arguments) != len(function.parameters):
            raise Unread
        outer = self.variables
        self.variables = outer | dict(zip(function.parameters, arguments, strict=True))
        try:
            for place, statement in enumerate(function.body):
                if value := _returned(function.body[place:]):
                    return self.tree(value)
                self._follow(statement)
            raise Unread
        finally:
            self.variables = outer

    def _arithmetic(self, code: ast.expr) -> Node | None:
        match code:
            case ast.Constant(int() | float() as value) if (
                type(value) is not bool and abs(value) < 1e300
            ):
                return number(value)
            case ast.Name(variable) if isinstance(found := self.variables.get(variable), Node):
                return found
            case ast.Name():
                raise Unread
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.tree(operand)
            case ast.UnaryOp(ast.USub(), operand):
                size = self.tree(operand)
                return number(-size.label) if size.operation == "number" else node("negative", size)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                sides = self.tree(left), self.tree(right)
                if isinstance(operator, ast.Add) and all(map(_is_plain_list, sides)):
                    return node("list", *sides[0].operands, *sides[1].operands)
                return node(_OPERATORS[type(operator)], *sides)
            case ast.IfExp(test, chosen, otherwise) if (holds := self._settled(test)) is not None:
                return self.tree(chosen if holds else otherwise)
            case ast.List(entries) | ast.Tuple(entries):
                return node("list", *map(self.tree, entries))
            case ast.Subscript(whole, place):
                return self._part_of(self.tree(whole), place)
            case ast.ListComp(entry, [loop]) | ast.GeneratorExp(entry, [loop]) if not loop.ifs:
                with suppress(Unread):
                    body = [ast.Assign([loop.target], ast.Name("_entry")), ast.Return(entry)]
                    each, values = Definition(["_entry"], body), _entries(self.tree(loop.iter))
                    return node("list", *(self._call(each, [value]) for value in values))
            case ast.Call(function, arguments, []):
                return self._applied(function, arguments)
        return None

    def _settled(self, code: ast.expr) -> int | None:
        """The value of a count, a place or a condition, if the givens alone settle it."""
        with suppress(Exception):
            value = Calculation(self.givens).value(self.tree(code))
            return int(value) if value % 1 == 0 else None
        return None

    def _part_of(self, whole: Node, place: ast.expr) -> Node | None:
        if isinstance(place, ast.Slice):
            ends = [self._settled(end) if end else None for end in (place.lower, place.upper)]
            if whole.operation != "list" or place.step:
                return None
            return whole.with_operands(whole.operands[ends[0] : ends[1]])
        if whole.operation == "list" and (at := self._settled(place)) is not None:
            return whole.operands[at] if -len(whole.operands) <= at < len(whole.operands) else None
        return None if isinstance(place, ast.Tuple) else node("index", whole, self.tree(place))

    def _applied(self, function: ast.expr, arguments: list[ast.expr]) -> Node | None:
        match function, arguments:
            case ast.Name(title), _ if isinstance(own := self.variables.get(title), Definition):
                return self._call(own, [*map(self.tree, arguments)])
            case ast.Attribute(formula, "subs"), [ast.Dict(symbols, values)]:
                return self._substituted(formula, symbols, values)
            case ast.Attribute(formula, "subs"), [ast.Name(title)] if title in self.tables:
                return self._applied(function, [self.tables[title]])
            case ast.Attribute(formula, "subs"), [symbol, value]:
                return self._substituted(formula, [symbol], [value])
            case ast.Name(title), _:
                pass
            case ast.Attribute(ast.Name(module), title), _ if module in _MODULES:
                pass
            case ast.Attribute(owner, title), _ if not arguments or title in ("round", "dot"):
                arguments = [owner, *arguments]
            case _:
                return None
        return self._known_function(_SYNONYMS.get(title, title), arguments)

    def _known_function(self, title: str, arguments: list[ast.expr]) -> Node | None:
        if title == "range":
            ends: list[Any] = [*map(self._settled, arguments)]
            with suppress(TypeError, ValueError, OverflowError):
                if len(counted := range(*ends)) <= MAX_ENTRIES:
                    return node("list", *map(number, counted))
            return None
        is_operator = title in _OPERATORS.values() and len(arguments) == 2
        if not (title in FUNCTIONS or title in _SAME_VALUE or title == "polyval" or is_operator):
            return None
        match title, [*map(self.tree, arguments)]:
            case "array", [only] if only.operation == "list":
                return node("list", *only.operands, label="array")
            case "sum", [only] if _is_plain_list(only) and only.operands:
                return reduce(partial(node, "+"), only.operands)
            case "polyval", [coefficients, x] if (
                coefficients.operation == "list" and coefficients.operands
            ):
                constant, *others = reversed(coefficients.operands)
                powers = [x, *(node("**", x, number(n + 1)) for n in range(1, len(others)))]
                return reduce(partial(node, "+"), map(partial(node, "*"), others, powers), constant)
            case "polyval", _:
                return None
            case _, operands if title in _SAME_VALUE:
                return operands[0] if len(operands) == 1 else None
            case _, operands:
                return node(title, *operands)
        return None

    def _substituted(
        self, formula: ast.expr, symbols: Sequence[Any], values: list[ast.expr]
    ) -> Node:
        names = [name(str(getattr(s, "id", None) or getattr(s, "value", ""))) for s in symbols]
        return edited(self.tree(formula), dict(zip(names, map(self.tree, values), strict=True)))

    def _python(self, code: ast.expr) -> Node:
        if not self.trusted:
            raise Unread
        placeholders = _Placeholders(self)
        source = ast.unparse(placeholders.within(code))
        return node("python", *placeholders.operands, label=f"({source})")


@dataclass
class _Placeholders:
    """Copies one step of trusted code, with `_0`, `_1`, ... for the trees that it works on."""

    reader: Reader
    operands: list[Node] = field(default_factory=list)
    scoped: bool = False  # inside a comprehension, whose own variables have no trees

    def within(self, code: ast.AST) -> ast.AST:
        self.scoped |= isinstance(
            code, ast.ListComp | ast.GeneratorExp | ast.Lambda | ast.JoinedStr
        )
        fields = {title: self.copied(value) for title, value in ast.iter_fields(code)}
        # A generator's value could be used only once.
        return (ast.ListComp if isinstance(code, ast.GeneratorExp) else type(code))(**fields)

    def copied(self, code: Any) -> Any:
        if isinstance(code, list):
            return [*map(self.copied, code)]
        if not isinstance(code, ast.AST):
            return code
        match code:
            case ast.Name(variable) if variable not in self.reader.variables:
                return code
            case ast.Name():
                pass
            case ast.BinOp() | ast.Call() | ast.Subscript() | ast.Constant(int()) if (
                not self.scoped
            ):
                pass
            case _:
                return self.within(code)
        self.operands.append(self.reader.tree(code))
        return ast.Name(f"_{len(self.operands) - 1}")


def statements_of(source: str) -> list[ast.stmt]:
    """The statements of any text at all: none if it is too long, or is not Python."""
    lines = (line for line in source.splitlines() if not line.startswith(("%", "!")))
    errors = SyntaxError, ValueError, RecursionError, MemoryError
    with suppress(*errors), warnings.catch_warnings(action="ignore"):
        return ast.parse("\n".join(lines)).body if len(source) <= MAX_SOURCE else []
    return []


def declared_symbols(statement: ast.stmt) -> list[str]:
    """The variables that a statement such as `x, z = sp.symbols("x z")` makes symbols of."""
    match statement:
        case ast.Assign([target], ast.Call(ast.Attribute(_, "symbols" | "Symbol"))):
            return [part.id for part in ast.walk(target) if isinstance(part, ast.Name)]
    return []


def _returned(body: Sequence[ast.stmt]) -> ast.expr | None:
    """What statements that only choose and return give back, as one expression."""
    match body:
        case [ast.Return(value), *_]:
            return value
        case [ast.If(test, chosen, otherwise), *rest]:
            first, second = _returned(chosen), _returned([*otherwise, *rest])
            return first and second and ast.IfExp(test, first, second)
    return None


def _is_plain_list(tree: Node) -> bool:
    """Whether it is one of Python's lists, which `+` joins, and not an array."""
    return tree.operation == "list" and tree.label is None


def _entries(tree: Node) -> tuple[Node, ...]:
    if tree.operation != "list":
        raise Unread
    return tree.operands
