"""What needs sympy: coefficients that are exact numbers or expressions, and their roots."""

import reprlib
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import sympy as sp

from polytutor.algebra.evaluation import horner
from polytutor.algebra.exact import Exact
from polytutor.algebra.inputs import read_degree, read_number
from polytutor.errors import InputError
from polytutor.notation.decimals import exact

Value: TypeAlias = Exact | sp.Expr
IRRATIONAL_DIGITS = 40


def read_symbol(symbol: Any, name: str) -> sp.Symbol:
    """A sympy symbol, from one or from its name."""
    if isinstance(symbol, sp.Symbol):
        return symbol
    if not isinstance(symbol, str) or not symbol.isidentifier():
        raise InputError(
            f"{name} cannot be {reprlib.repr(symbol)}. Text must be one plain name, such as "
            '"x" or "b1"; write numbers without quotes.'
        )
    return sp.Symbol(symbol)


def read_value(value: Any, name: str) -> Value:
    """A number as `Exact`, or an expression with its decimals made exact."""
    if not isinstance(value, sp.Expr) or value.is_Rational:
        return read_number(value, name)
    if value.has(sp.nan, sp.oo, -sp.oo, sp.zoo, sp.I):
        raise InputError(f"{name} must be real and finite, not {value}.")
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


def unused_symbol(letters: str, *values: Value) -> sp.Symbol:
    """The first of the letters, numbered if need be, that names no symbol in the values."""
    taken = symbol_names(*values)
    names = [*letters, *(f"{letters[0]}{number}" for number in range(len(taken)))]
    return sp.Symbol(next(name for name in names if name not in taken))


def read_expression(expression: Any, variable: Any) -> tuple[list[sp.Expr], sp.Symbol]:
    """The coefficients of a sympy polynomial, the constant first, and its variable."""
    if isinstance(expression, sp.Poly):
        variable = expression.gens[0] if variable is None else variable
        expression = expression.as_expr()
    if isinstance(expression, str):
        raise InputError(
            f"from_sympy takes a sympy expression, not the text {reprlib.repr(expression)}. "
            'Build one from x = sp.Symbol("x").'
        )
    expression = sp.S(read_value(expression, "expression"))
    symbol = _variable_of(expression, variable)
    if not expression.is_polynomial(symbol):
        raise InputError(f"{expression} is not a polynomial in {symbol}.")
    read_degree(_degree_bound(expression, symbol), "A polynomial's degree", lowest=0)
    return sp.Poly(expression, symbol).all_coeffs()[::-1], symbol


def _variable_of(expression: sp.Expr, variable: Any) -> sp.Symbol:
    """The expression's own symbol of that name, whatever sympy assumes of it."""
    symbols = {symbol.name: symbol for symbol in expression.free_symbols}
    if variable is not None:
        wanted = read_symbol(variable, "variable")
        return symbols.get(wanted.name, wanted)
    if len(symbols) <= 1:
        return next(iter(symbols.values()), sp.Symbol("x"))
    usual = symbols.keys() & {"x", "z"}
    if len(usual) != 1:
        raise InputError(
            f"Which of {', '.join(sorted(symbols))} is the variable of {expression}? "
            f'Name it, as in variable="{max(symbols)}".'
        )
    return symbols[usual.pop()]


def _degree_bound(expression: sp.Expr, symbol: sp.Symbol) -> int:
    """The degree if nothing cancels, found without multiplying out (x + 1) ** 1000000."""
    if not expression.has(symbol):
        return 0
    if expression.is_Pow:
        return int(expression.exp) * _degree_bound(expression.base, symbol)
    degrees = [_degree_bound(part, symbol) for part in expression.args]
    return sum(degrees) if expression.is_Mul else max(degrees, default=1)


def sign_changes(coefficients: Sequence[Value]) -> tuple[Any, ...]:
    """The real roots of odd multiplicity, in order: exact if rational, and floats if not."""
    if len(coefficients) == 1:
        return ()
    if len(coefficients) == 2:
        return (expanded(-coefficients[0] / coefficients[1]),)
    if names := symbol_names(*coefficients):
        raise InputError(
            f"How many such points there are depends on {', '.join(sorted(names))}. "
            "Give the coefficients as numbers."
        )
    # Factoring is exact, so a curve that only touches zero is never taken to cross it.
    _, factors = sp.Poly(coefficients[::-1], sp.Dummy(), extension=True).factor_list()
    odd_factors = (factor for factor, multiplicity in factors if multiplicity % 2)
    return tuple(sorted(root for factor in odd_factors for root in _real_roots(factor)))


def _real_roots(factor: sp.Poly) -> Iterator[Exact | float]:
    """The real roots of a polynomial that has no factors."""
    if factor.degree() == 1:
        root = expanded(-factor.nth(0) / factor.nth(1))
        yield root if isinstance(root, Exact) else float(root)
        return
    rational = [exact(c if c.is_Rational else c.n(IRRATIONAL_DIGITS)) for c in factor.all_coeffs()]
    for (low, high), _ in sp.Poly(rational, factor.gen).intervals(fast=True):
        yield _bisect(rational[::-1], exact(low), exact(high))


def _bisect(coefficients: Sequence[Fraction], low: Fraction, high: Fraction) -> float:
    """The float nearest to the one root between low and high."""
    starts_negative = horner(coefficients, low) < 0
    while float(low) != float(high):
        middle = (low + high) / 2
        if (horner(coefficients, middle) < 0) == starts_negative:
            low = middle
        else:
            high = middle
    return float(low)
