"""Where a polynomial changes sign."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import sympy as sp

from polytutor.algebra.evaluation import horner
from polytutor.algebra.exact import Exact
from polytutor.algebra.symbolic import Value, expanded, symbol_names
from polytutor.errors import InputError
from polytutor.notation.decimals import exact

IRRATIONAL_DIGITS = 40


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
