"""The exact number that results come as, which shows as the decimal a student would write."""

import math
import operator
import re
import sys
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from polytutor.notation.decimals import decimal_text, exact

# Arithmetic on a fit's coefficients gives exact values that are hundreds of digits long.
SHORT_DIGITS = 12
ROUNDED_DIGITS = 6
FLOAT_DIGITS = 17
LARGEST_FLOAT = int(sys.float_info.max)
APPROXIMATELY = r"\approx "


def _staying_exact(operation: Callable[..., Any]) -> Callable[..., Any]:
    """A method of `Fraction`, made to give `Exact` where it gave `Fraction`."""

    def method(self: "Exact", *others: Any) -> Any:
        # numpy's integers would overflow inside the fraction.
        plain = (int(other) if isinstance(other, np.integer) else other for other in others)
        result = operation(Fraction(self), *plain)
        return Exact(result) if isinstance(result, Fraction) else result

    return method


def _arithmetic(operation: Callable[..., Any]) -> Callable[..., Any]:
    """As `_staying_exact`, but a float gives a float, rounded once so that 0.35 - 0.1 is 0.25."""
    exactly = _staying_exact(operation)

    def method(self: "Exact", other: Any) -> Any:
        if isinstance(other, float) and math.isfinite(other):
            return float(exactly(self, exact(other)))
        return exactly(self, other)

    return method


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    """A comparison in which a float equals the value that it is the nearest float to."""

    def method(self: "Exact", other: Any) -> Any:
        if isinstance(other, float | np.floating | np.ndarray) and abs(self) < LARGEST_FLOAT:
            return compare(float(self), other)
        return compare(Fraction(self), other)

    return method


class Exact(Fraction):
    """A fraction that shows as a decimal, equals that decimal, and is a float to numpy.

    >>> change = Exact(7, 20)
    >>> change, 1000 * change, change / 3, change == 0.35, f"{change:.1%}"
    (0.35, 350, 7/60, True, '35.0%')
    """

    __slots__ = ()

    __add__, __radd__ = _arithmetic(Fraction.__add__), _arithmetic(Fraction.__radd__)
    __sub__, __rsub__ = _arithmetic(Fraction.__sub__), _arithmetic(Fraction.__rsub__)
    __mul__, __rmul__ = _arithmetic(Fraction.__mul__), _arithmetic(Fraction.__rmul__)
    __mod__, __rmod__ = _arithmetic(Fraction.__mod__), _arithmetic(Fraction.__rmod__)
    __truediv__ = _arithmetic(Fraction.__truediv__)
    __rtruediv__ = _arithmetic(Fraction.__rtruediv__)
    __floordiv__ = _arithmetic(Fraction.__floordiv__)
    __rfloordiv__ = _arithmetic(Fraction.__rfloordiv__)
    __pow__, __rpow__ = _staying_exact(operator.pow), _staying_exact(Fraction.__rpow__)
    __neg__, __pos__, __abs__ = (
        _staying_exact(operator.neg),
        _staying_exact(operator.pos),
        _staying_exact(abs),
    )
    __round__ = _staying_exact(round)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __hash__ = Fraction.__hash__

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(float(self), dtype=dtype)

    def __reduce__(self) -> tuple[type, tuple[int, int]]:
        return Exact, (self.numerator, self.denominator)

    def __repr__(self) -> str:
        return exact_text(self, FLOAT_DIGITS)

    __str__ = __repr__

    def __format__(self, spec: str, /) -> str:
        if re.fullmatch(r"(.?[<>^])?([1-9]\d*)?", spec):
            return format(str(self), spec if set(spec) & set("<>^") else f">{spec}")
        if self.denominator == 1 and "." not in spec:
            return format(self.numerator, spec)
        return format(float(self), spec)

    def _latex(self, _printer: object) -> str:
        """The hook that `sympy.latex` looks for."""
        return exact_latex(self)

    def _repr_latex_(self) -> str:
        return f"${APPROXIMATELY if is_rounded(self) else ''}{exact_latex(self)}$"


def _rounded(value: Fraction, digits: int) -> Decimal:
    context = Context(prec=digits)
    return context.divide(value.numerator, value.denominator).normalize(context)


def _is_short(value: Fraction) -> bool:
    """Whether the value has few enough digits to be written out in full."""
    if max(abs(value.numerator), value.denominator) > 10 ** (2 * SHORT_DIGITS):
        return False
    if value.denominator == 1 or Fraction(_rounded(value, SHORT_DIGITS)) == Fraction(value):
        return True
    is_fraction = "/" in decimal_text(Fraction(value))
    return is_fraction and abs(value.numerator) * value.denominator < 10**SHORT_DIGITS


def is_rounded(value: object) -> bool:
    """Whether this is a number of which `exact_text` leaves digits out."""
    return isinstance(value, Fraction) and Fraction(exact_text(value)) != value


def exact_text(value: Fraction, digits: int = ROUNDED_DIGITS) -> str:
    """The value in full if it is short, and otherwise to so many significant digits.

    >>> exact_text(Fraction(1, 3)), exact_text(Fraction("54.00526315789474"))
    ('1/3', '54.0053')
    """
    if _is_short(value):
        return decimal_text(Fraction(value))
    rounded = _rounded(value, digits)
    return (
        f"{rounded:f}" if -5 <= rounded.adjusted() < max(digits, ROUNDED_DIGITS) else f"{rounded:e}"
    )


def exact_latex(value: Fraction) -> str:
    """`exact_text`, typeset."""
    text = exact_text(value)
    if "/" in text:
        return rf"{'-' if value < 0 else ''}\frac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    mantissa, _, exponent = text.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else text
