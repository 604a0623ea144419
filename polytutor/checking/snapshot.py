"""Any object as plain JSON of limited size: all that is kept of an answer.

| JSON | Stands for |
|---|---|
| null | a blank |
| text, a number, true or false, a list | itself; a list also for a tuple, array or data frame |
| {"single": numbers} | float32 values |
| {"infinity": 1 or -1} | an infinity |
| {"maths": text} | a sympy expression or a polynomial, written in our grammar |
| {"coefficients": numbers} | a numpy polynomial, constant first |
| {"set": list}, {"range": list} | a set; a Python `range` |
| {"closed": ends}, {"open": ends} | an interval |
| {"other": name} | anything else; the names are the keys of `OTHERS` |
"""

import math
import sys
from collections.abc import Collection, Iterator, KeysView, Mapping, Sequence, ValuesView
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from polytutor.algebra.inputs import numpy_coefficients
from polytutor.checking.guard import attempt
from polytutor.checking.symbolic import sympy_text
from polytutor.notation import Unreadable
from polytutor.notation.arithmetic import to_float
from polytutor.notation.limits import MAX_TEXT, MAX_VALUES

JSON: TypeAlias = Any

OTHERS = {
    "missing": "That holds a missing value or NaN, which is not a number.",
    "complex": "That holds a complex number.",
    "function": "That is a function.",
    "iterator": "That is a generator, which can be read only once: put `list(...)` around it.",
    "dict": "That is a dict. For its values alone, use `list(d.values())`.",
    "equation": "That is an equation or an inequality.",
    "empty": "That is the empty set, which sympy also makes of an interval with its ends swapped.",
    "large": "That is too large to read.",
    "object": "That kind of object cannot be read here.",
}
_MAX_LEVELS = 4


def snapshot(answer: object) -> JSON:
    """The answer as JSON; never raises or hangs, whatever the object does.

    >>> snapshot((Fraction(1, 4), np.array([1, 2]), {3})), snapshot([0, ...])
    ([0.25, [1, 2], {'set': [3]}], None)
    """
    if answer is None or answer is ...:
        return None
    if any(type(answer) is plain for plain in (int, float, np.float64, str)):
        return _Camera().take(answer)
    captured, error = attempt(lambda: _Camera().take(answer))
    if error is None or type(error) is _Unfinished:
        return captured
    return {"other": "large" if type(error) is _TooLarge else "object"}


def is_blank(captured: JSON) -> bool:
    """Whether the captured answer is `None`, `...` or empty text."""
    return captured is None or (isinstance(captured, str) and captured.strip() in ("", "...", "…"))


def refusal(captured: JSON, advice: str) -> Unreadable:
    """The error for an answer of the wrong kind: what it is, if that is known, and what to type."""
    match captured:
        case {"other": str(name)} if name in OTHERS:
            return Unreadable(f"{OTHERS[name]} {advice}")
        case bool():
            return Unreadable(f"That is `{captured}`, perhaps from a comparison. {advice}")
    return Unreadable(advice)


def is_a(value: object, module: str, *names: str) -> bool:
    """`isinstance` for a library's classes that does not load the library to ask."""
    library = sys.modules.get(module)
    return bool(library) and isinstance(value, tuple(getattr(library, name) for name in names))


class _Unfinished(Exception):
    """A `...` is still somewhere in the answer."""


class _TooLarge(Exception):
    """The answer is past a limit."""


class _Camera:
    """Takes one snapshot, and counts what goes into it."""

    def __init__(self) -> None:
        self.room = 2 * MAX_VALUES  # each row of a table takes a place too
        self.characters = MAX_TEXT

    def take(self, value: Any, level: int = 0) -> JSON:
        match value:
            case bool() | np.bool_():
                return bool(value)
            case int():
                return int(value) if abs(int(value)) < 2**53 else to_float(int(value))
            case float() | Decimal():
                return _real(float(value))
            case Fraction():
                return to_float(value)
            case str():
                return self.text(value)
            case complex():
                return {"other": "complex"} if value.imag else _real(value.real)
            case None:
                return {"other": "missing"}
            case np.ndarray() | np.generic():
                return self.array(np.asanyarray(value), level)
            case range():
                return {"range": self.each(value, level)}
            case Sequence() | KeysView() | ValuesView() if not isinstance(value, bytes | bytearray):
                return self.each(value, level)
            case set() | frozenset():
                return {"set": self.each(value, level)}
            case Mapping():  # sympy's `solve` returns a dict of one
                return self.each(value.values(), level) if len(value) == 1 else {"other": "dict"}
        if value is ...:
            raise _Unfinished
        return self.library_object(value, level)

    def text(self, value: str) -> JSON:
        text = str.__str__(value)
        self.characters -= len(text)
        return text if self.characters >= 0 else {"other": "large"}

    def each(self, values: Collection[Any], level: int) -> list[JSON]:
        items = list(islice(values, self.room + 1))
        self.claim(len(items), level)
        if set(map(type, items)) == {float} and all(map(math.isfinite, items)):
            return items
        return [self.take(item, level + 1) for item in items]

    def claim(self, places: int, level: int) -> None:
        self.room -= places
        if self.room < 0 or level >= _MAX_LEVELS:
            raise _TooLarge

    def array(self, array: np.ndarray, level: int) -> JSON:
        self.claim(math.prod(max(length, 1) for length in array.shape), level + array.ndim - 1)
        if np.ma.is_masked(array):
            return {"other": "missing"}
        array = np.asarray(array)
        if array.dtype.kind in "iuf" and np.isfinite(array).all():
            if array.dtype.kind == "f" and array.itemsize < 8:
                return {"single": array.astype(str).astype(float).tolist()}
            return (array.astype(float) if array.dtype.kind == "f" else array).tolist()
        if array.dtype.kind not in "fcbUO":
            return {"other": "object"}
        simple = {"f": float, "c": complex}.get(array.dtype.kind, object)
        return self.take(array.astype(simple).tolist(), level + (array.ndim == 0))

    def library_object(self, value: Any, level: int) -> JSON:
        if is_a(value, "pandas", "Series", "DataFrame", "Index"):
            return self.array(value.to_numpy(), level)
        if is_a(value, "pandas.api.extensions", "ExtensionArray"):
            return self.array(value.to_numpy(), level)
        if is_a(value, "pandas.api.typing", "NAType"):
            return {"other": "missing"}
        if is_a(value, "pandas", "Interval"):
            style = "closed" if value.closed == "both" else "open"
            return {style: self.each((value.left, value.right), level)}
        if (coefficients := numpy_coefficients(value)) is not None:
            return {"coefficients": self.take(coefficients, level)}
        if is_a(value, "polytutor.algebra.polynomial", "Polynomial"):
            value = value.to_sympy()
        if is_a(value, "sympy", "Basic", "MatrixBase"):
            return self.sympy_object(value, level)
        if isinstance(value, Iterator):
            return {"other": "iterator"}
        return {"other": "function" if callable(value) else "object"}

    def sympy_object(self, value: Any, level: int) -> JSON:
        import sympy as sp

        match value:
            case sp.MatrixBase():
                self.claim(value.rows * value.cols, level)
                return self.each(value.tolist(), level)
            case sp.Tuple():
                return self.each(value.args, level)
            case sp.FiniteSet():
                return {"set": self.each(value.args, level)}
            case sp.Interval():
                style = "open" if value.left_open or value.right_open else "closed"
                return {style: self.each((value.start, value.end), level)}
            case sp.Rational():
                return to_float(Fraction(value.p, value.q))
            case sp.Float() if value._prec < 53:  # cut to a few digits, it means those it shows
                return _real(float(str(value)))
            case sp.Number():
                return _real(float(value))
            case sp.Rel() | sp.And():
                return {"other": "equation"}
            case sp.Poly():
                value = value.as_expr()
        if value is sp.EmptySet:
            return {"other": "empty"}
        return {"maths": self.text(sympy_text(value))}


def _real(value: float) -> JSON:
    if math.isnan(value):
        return {"other": "missing"}
    return value if math.isfinite(value) else {"infinity": 1 if value > 0 else -1}
