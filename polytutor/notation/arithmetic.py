"""What a tree of mathematics comes to: exact terms if it is a polynomial, floats in any case."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from polytutor.notation.limits import MAX_DEGREE, MAX_DIGITS, MAX_STEPS, Unreadable
from polytutor.notation.tree import Binary, Call, Group, Name, Node, Numeral, Unary, children

Monomial = tuple[str, ...]  # sorted symbols, one for each power: b·x² is ("b", "x", "x")
Terms = dict[Monomial, Fraction]  # no coefficient is zero

_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
}
_MAX_BITS = math.ceil(MAX_DIGITS * math.log2(10))
_TOO_LARGE = "A number in there is too large to work with. Check the powers."
_TOO_HIGH = f"Powers of a symbol can go up to {MAX_DEGREE}. Check the exponents."


def multiplied_out(tree: Node, where: Mapping[str, Node] | None = None) -> Terms | None:
    """The terms of the tree, with the symbols in `where` replaced; None if it is no polynomial.

    >>> from polytutor.notation.spelling import parse_maths
    >>> multiplied_out(parse_maths("(x + 1)(x - 1)", ["x"]))
    {('x', 'x'): Fraction(1, 1), (): Fraction(-1, 1)}
    """
    return _Expansion(where or {}).terms(tree)


def evaluate(tree: Node, point: Mapping[str, Any]) -> Any:
    """The tree's value in floats, given a number or an array for each symbol; NaN if undefined."""
    with np.errstate(all="ignore"):
        return fold(tree, point, lambda value: np.float64(to_float(value)), np)


def fold(tree: Node, point: Mapping[str, Any], number: Callable[[Any], Any], library: Any) -> Any:
    """The tree worked out with the functions of a library, which is numpy or sympy."""
    operands = [fold(child, point, number, library) for child in children(tree)]
    match tree:
        case Numeral(value):
            return number(value)
        case Name(name):
            return point.get(name, library.pi)
        case Binary(sign):
            return _OPERATORS[sign](*operands)
        case Unary("-"):
            return -operands[0]
        case Call(function):
            return (abs if function == "abs" else getattr(library, function))(operands[0])
    return operands[0]


def to_float(value: Fraction | float) -> float:
    """The nearest float; a value past the largest is held at 1e308, which equals no key."""
    try:
        return float(value)
    except OverflowError:
        return 1e308 if value > 0 else -1e308


class _Expansion:
    """Multiplies out one tree, and counts its steps so that no text can keep it busy."""

    def __init__(self, where: Mapping[str, Node]) -> None:
        self.where = where
        self.steps = 0

    def terms(self, tree: Node) -> Terms | None:
        parts = [self.terms(child) for child in children(tree)]
        match tree, parts:
            case Numeral(value), _:
                return _constant(value)
            case Name("pi"), _:
                return _constant(Fraction(math.pi))
            case Name(name), _:
                return multiplied_out(self.where[name]) if name in self.where else {(name,): _ONE}
            case Group() | Unary("+"), [inner]:
                return inner
            case Unary(), [dict(inner)]:
                return self.product(inner, {(): -_ONE})
            case Call(function), [dict(inner)] if (argument := _value(inner)) is not None:
                return _real(getattr(np, function), argument)
            case Binary("^"), [base, dict(exponent)] if (power := _value(exponent)) is not None:
                return self.power(base, power)
            case Binary("/"), [top, dict(bottom)] if (divisor := _value(bottom)) is not None:
                if not divisor:
                    raise Unreadable("That divides by zero. Check the denominator.")
                return top and self.product(top, {(): 1 / divisor})
            case Binary("*"), [dict(left), dict(right)]:
                return self.product(left, right)
            case Binary("+" | "-" as sign), [dict(left), dict(right)]:
                total = dict(left)
                for monomial, coefficient in right.items():
                    self.add(total, monomial, coefficient if sign == "+" else -coefficient)
                return total
        return None

    def power(self, base: Terms | None, power: Fraction) -> Terms | None:
        value = None if base is None else _value(base)
        if value is not None:
            if power.denominator > 1 or (not value and power < 0):
                return _real(np.power, value, power)
            if abs(power) * max(_bits(value) - 1, 1) > _MAX_BITS:
                return _real(np.power, value, power)  # 1.0001^5000 is small, though long
            return _constant(value ** int(power))
        if abs(power) > MAX_DEGREE:
            raise Unreadable(_TOO_HIGH)
        if base is None or power < 0 or power.denominator > 1:
            return None
        result = _constant(_ONE)
        for _ in range(int(power)):
            result = self.product(result, base)
        return result

    def product(self, left: Terms, right: Terms) -> Terms:
        total: Terms = {}
        for first, a in left.items():
            for second, b in right.items():
                monomial = tuple(sorted(first + second))
                if len(monomial) > MAX_DEGREE:
                    raise Unreadable(_TOO_HIGH)
                self.add(total, monomial, a * b)
        return total

    def add(self, total: Terms, monomial: Monomial, coefficient: Fraction) -> None:
        if monomial in total:
            coefficient += total.pop(monomial)
        bits = _bits(coefficient)
        self.steps += 1 + bits // 256
        if bits > _MAX_BITS:
            raise Unreadable(_TOO_LARGE)
        if self.steps > MAX_STEPS:
            raise Unreadable("That has too many terms once it is multiplied out. Simplify it.")
        if coefficient:
            total[monomial] = coefficient


_ONE = Fraction(1)


def _constant(value: Fraction) -> Terms:
    return {(): value} if value else {}


def _value(terms: Terms) -> Fraction | None:
    """The number that the terms come to, or None if they hold a symbol."""
    return None if any(terms) else terms.get((), Fraction(0))


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _real(function: Callable[..., Any], *arguments: Fraction) -> Terms:
    with np.errstate(all="ignore"):
        value = float(function(*map(to_float, arguments)))
    if math.isnan(value) or (math.isinf(value) and not arguments[0]):
        raise Unreadable("Part of that is not a real number. Check the roots, logs and powers.")
    if math.isinf(value):
        raise Unreadable(_TOO_LARGE)
    return _constant(Fraction(repr(value)))
