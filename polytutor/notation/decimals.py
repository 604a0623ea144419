"""Exact values of typed decimals, and the decimals a student would write for exact values."""

from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any


def exact(number: Any) -> Fraction:
    """The number as it was typed: a float stands for its shortest decimal.

    >>> exact(0.6)
    Fraction(3, 5)
    """
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    return Fraction(str(number))


def decimal_text(value: Fraction) -> str:
    """The value as a decimal if that terminates, and as a fraction if not.

    >>> decimal_text(Fraction(7, 20)), decimal_text(Fraction(-1, 3))
    ('0.35', '-1/3')
    """
    places = value.denominator.bit_length()
    digits, remainder = divmod(value.numerator * 10**places, value.denominator)
    if remainder:
        return str(value)
    return f"{Decimal(f'{digits}e-{places}'):f}".rstrip("0").rstrip(".")


def tidy_number(value: float) -> str:
    """A float without its rounding noise, as a fraction if it is a simple one that never ends.

    >>> tidy_number(3.35 - 3), tidy_number(2744.0), tidy_number(1 / 3)
    ('0.35', '2744', '1/3')
    """
    if abs(value) < 1e21 and value == int(value):
        return str(int(value))
    text = f"{value:.13g}"
    if len(text) > 12 and 1e-3 < abs(value) < 1e3:
        simple = Fraction(value).limit_denominator(1000)
        if abs(float(simple) - value) < 1e-15 * abs(value):
            return str(simple)
    return text
