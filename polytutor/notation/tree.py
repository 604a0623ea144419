"""The syntax tree of typed numbers, algebra and R formulas."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Numeral:
    """A number without a sign, and the digits it was typed with."""

    value: Fraction
    text: str


@dataclass(frozen=True)
class Name:
    """A symbol or a column, without its backticks; R's "every other column" is `Name(".")`."""

    name: str


@dataclass(frozen=True)
class String:
    """Quoted text, without its quotes."""

    value: str


@dataclass(frozen=True)
class Logical:
    """R's TRUE or FALSE; also T or F as the value of a named argument."""

    value: bool
    text: str


@dataclass(frozen=True)
class Group:
    """Brackets, which are kept because R keeps them in its column names."""

    inner: "Node"


@dataclass(frozen=True)
class Unary:
    """One of `+ - !` before an operand."""

    operator: str
    operand: "Node"


@dataclass(frozen=True)
class Binary:
    """One of `+ - * / ^ : %in% < <= > >= == != & |`; `**` is read as `^`, and `2x` as `2*x`."""

    operator: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class Argument:
    """An argument of a call, with its name if it was given one."""

    name: str | None
    value: "Node"


@dataclass(frozen=True)
class Call:
    """A function and its arguments in the order typed."""

    function: str
    arguments: tuple[Argument, ...]


@dataclass(frozen=True)
class ModelFormula:
    """`response ~ terms`; with the name and other arguments of any `lm(...)` around it."""

    response: "Node | None"
    terms: "Node"
    options: tuple[Argument, ...] = ()
    fitted_by: str = ""


Node = Numeral | Name | String | Logical | Group | Unary | Binary | Call | ModelFormula


def children(node: Node) -> tuple[Node, ...]:
    """The nodes directly below this one, from left to right."""
    match node:
        case Binary(_, left, right):
            return left, right
        case Group(inner) | Unary(_, inner):
            return (inner,)
        case Call(_, arguments):
            return tuple(argument.value for argument in arguments)
        case ModelFormula(response, terms):
            return (terms,) if response is None else (response, terms)
    return ()


def walk(node: Node) -> Iterator[Node]:
    """The node and everything below it, from left to right."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting.extend(reversed(children(node)))
