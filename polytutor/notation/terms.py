"""The terms of an R formula and their labels, by R's rules, before any data is looked at."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from operator import or_

from polytutor.notation.limits import Unreadable
from polytutor.notation.tree import (
    Binary,
    Call,
    Group,
    Logical,
    ModelFormula,
    Name,
    Node,
    Numeral,
    String,
    Unary,
    walk,
)

MAX_TERMS = 300  # of a formula once it is multiplied out
MAX_PAIRS = 20 * MAX_TERMS  # pairs of terms that one `:`, `*` or `^` may multiply
_PLAIN_NAME = re.compile(r"([^\W\d_]|\.(?!\d))[\w.]*")


@dataclass(frozen=True)
class Terms:
    """A formula multiplied out. A variable is a column or a call; a term is a product of them."""

    response: Node | None
    intercept: bool
    variables: dict[str, Node]  # those in the terms, by label
    products: tuple[tuple[str, ...], ...]  # main effects first, then pairs, and so on
    offsets: tuple[Node, ...]

    @property
    def nodes(self) -> list[Node]:
        """Everything that has to be computed from the data, the response first."""
        response = [] if self.response is None else [self.response]
        return [*response, *self.variables.values(), *self.offsets]


def expand(formula: ModelFormula, columns: Sequence[str] = ()) -> Terms:
    """Multiply a formula out; a dot stands for those of `columns` that the response leaves.

    >>> from polytutor.notation import parse_formula
    >>> expand(parse_formula("y ~ (x + w)^2 + x^2")).products
    (('x',), ('w',), ('x', 'w'))
    """
    used = [] if formula.response is None else names_in(formula.response)
    algebra = _Algebra([name for name in columns if name not in used])
    response = [] if formula.response is None else algebra.variable(formula.response)
    found = algebra.terms(formula.terms, adding=True)
    offsets = {
        1 << place: node
        for place, node in enumerate(algebra.nodes.values())
        if isinstance(node, Call) and node.function == "offset"
    }
    kept = [term for term in found if term not in response and not term & sum(offsets)]
    products = tuple(
        tuple(label for label, bit in algebra.bits.items() if term & bit)
        for term in sorted(kept, key=int.bit_count)
    )
    variables = {label: algebra.nodes[label] for product in products for label in product}
    outside = [option.value for option in formula.options if option.name == "offset"]
    return Terms(
        formula.response, algebra.intercept, variables, products, (*offsets.values(), *outside)
    )


def names_in(*nodes: Node) -> list[str]:
    """The names that the nodes mention, each once, in order."""
    found = (part.name for node in nodes for part in walk(node) if isinstance(part, Name))
    return list(dict.fromkeys(found))


def deparse(node: Node) -> str:
    """The text that R prints for a node, which is what names a column.

    >>> from polytutor.notation import parse_formula
    >>> deparse(parse_formula("y~I((x-6.0)**2/100000)"))
    'y ~ I((x - 6)^2/1e+05)'
    """
    match node:
        case Numeral(_, text):
            return r_number(float(text.removesuffix("L")))
        case Name(name):
            return name if _PLAIN_NAME.fullmatch(name) else f"`{name}`"
        case String(value):
            return '"' + value.replace('"', '\\"') + '"'
        case Logical(_, text):
            return text
        case Group(inner):
            return f"({deparse(inner)})"
        case Unary(operator, operand):
            return operator + deparse(operand)
        case Binary(operator, left, right):
            space = "" if operator in ("^", "/", ":") else " "
            return space.join([deparse(left), operator, deparse(right)])
        case Call(function, arguments):
            parts = (f"{a.name} = " * bool(a.name) + deparse(a.value) for a in arguments)
            return f"{function}({', '.join(parts)})"
        case ModelFormula(response, terms):
            return ("~" if response is None else f"{deparse(response)} ~ ") + deparse(terms)


def r_number(number: float) -> str:
    """A number as R writes it: 15 digits at most, with an exponent only if that is shorter.

    >>> r_number(10000), r_number(100000), r_number(0.25)
    ('10000', '1e+05', '0.25')
    """
    if math.isinf(number):
        return "Inf" if number > 0 else "-Inf"
    digits, exponent = f"{number + 0.0:.14e}".split("e")
    scientific = f"{digits.rstrip('0').rstrip('.')}e{exponent}"
    return min(f"{Decimal(scientific):f}", scientific, key=len)


class _Algebra:
    """Expands a formula's operators. A term is a set of variables, held as one bit for each."""

    def __init__(self, others: Sequence[str]) -> None:
        self.others = others
        self.intercept = True
        self.bits: dict[str, int] = {}
        self.nodes: dict[str, Node] = {}

    def variable(self, node: Node) -> list[int]:
        label = deparse(node)
        self.nodes.setdefault(label, node)
        return [self.bits.setdefault(label, 1 << len(self.bits))]

    def terms(self, node: Node, adding: bool) -> list[int]:
        match node:
            case Group(inner) | Unary("+", inner):
                return self.terms(inner, adding)
            case Unary("-", inner):
                self.terms(inner, not adding)
                return []
            case Numeral(value) | Logical(value) if value in (0, 1):
                self.intercept = bool(value) == adding
                return []
            case Numeral():
                raise Unreadable(
                    f"The number {deparse(node)} cannot be a term: outside `I()`, the signs "
                    "`+ - * / ^` combine terms and do no arithmetic. Put arithmetic inside `I()`."
                )
            case String():
                raise Unreadable("Quoted text cannot be a term. Write a column's name unquoted.")
            case Name("."):
                return _distinct(bit for name in self.others for bit in self.variable(Name(name)))
            case Binary("^", left, right):
                return _crossed(self.terms(left, adding), right)
            case Binary("+" | "-" | "*" | ":" | "/" | "%in%" as operator, left, right):
                first = self.terms(left, adding)
                return _combine(operator, first, self.terms(right, adding != (operator == "-")))
        return self.variable(node)


def _combine(operator: str, left: list[int], right: list[int]) -> list[int]:
    match operator:
        case "+":
            return _distinct(left + right)
        case "-":
            return [term for term in left if term not in right]
        case ":":
            return _interactions(left, right)
        case "%in%":
            return _interactions(left, [reduce(or_, right, 0)])
    if not left:
        return []  # as in R, where `1/x` and `1*x` leave only the intercept
    if operator == "*":
        return _distinct(left + right + _interactions(left, right))
    return _distinct(left + _interactions([reduce(or_, left)], right))


def _crossed(terms: list[int], power: Node) -> list[int]:
    if not isinstance(power, Numeral) or power.value < 2:
        raise Unreadable(
            "Outside `I()`, `^` crosses terms and takes a whole number from 2 up. "
            "Put a power of a column inside `I()`."
        )
    crossed = terms
    for _ in range(min(int(power.value), len(terms) + 1) - 1):
        before, crossed = crossed, _interactions(terms, crossed)
        if crossed == before:
            break
    return crossed


def _interactions(left: list[int], right: list[int]) -> list[int]:
    if len(left) * len(right) > MAX_PAIRS:
        raise _too_many()
    return _distinct([one | other for one in left for other in right])


def _distinct(terms: Iterable[int]) -> list[int]:
    distinct = list(dict.fromkeys(terms))
    if len(distinct) > MAX_TERMS:
        raise _too_many()
    return distinct


def _too_many() -> Unreadable:
    return Unreadable(f"A formula can have at most {MAX_TERMS} terms. Cross fewer columns.")
