"""Values that are an exact number or a sympy expression, as coefficients are."""

import reprlib
from typing import Any, TypeAlias

import sympy as sp

from polytutor.algebra.exact import Exact
from polytutor.algebra.inputs import read_number
from polytutor.notation.decimals import exact

Value: TypeAlias = Exact | sp.Expr


def read_symbol(symbol: Any, name: str) -> sp.Symbol:
    """A sympy symbol, from one or from its name."""
    if isinstance(symbol, sp.Symbol):
        return symbol
    if not isinstance(symbol, str) or not symbol.isidentifier():
        raise ValueError(
            f"{name} cannot be {reprlib.repr(symbol)}. Text must be one plain name, such as "
            '"x" or "b1"; write numbers without quotes.'
        )
    return sp.Symbol(symbol)


def read_value(value: Any, name: str) -> Value:
    """A number as `Exact`, or an expression with its decimals made exact."""
    if not isinstance(value, sp.Expr) or value.is_Rational:
        return read_number(value, name)
    if value.has(sp.nan, sp.oo, -sp.oo, sp.zoo, sp.I):
        raise ValueError(f"{name} must be real and finite, not {value}.")
    value = value.xreplace({number: sp.Rational(exact(number)) for number in value.atoms(sp.Float)})
    return read_number(value, name) if value.is_Rational else value


def read_coefficient(value: Any, name: str) -> Value:
    """As `read_value`, but multiplied out, and a plain name stands for its symbol."""
    if isinstance(value, str):
        return read_symbol(value, name)
    return expanded(read_value(value, name))


def expanded(value: Value) -> Value:
    """The value multiplied out, so that equal values look alike."""
    return value if isinstance(value, Exact) else read_value(sp.expand(value), "The result")


def symbol_names(*values: Value) -> set[str]:
    """The names of all the symbols in the values."""
    expressions = (value for value in values if isinstance(value, sp.Expr))
    return {symbol.name for expression in expressions for symbol in expression.free_symbols}
