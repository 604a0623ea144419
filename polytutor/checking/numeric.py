"""Keys for one number, a list or table of numbers, and a range."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from polytutor.checking.key import Form, Key, frozen
from polytutor.checking.precision import Precision
from polytutor.checking.slips import find_slip
from polytutor.checking.snapshot import JSON, snapshot
from polytutor.checking.values import Values, read_values, reading_text, values_text
from polytutor.checking.verdict import CORRECT, Verdict
from polytutor.errors import InputError
from polytutor.notation import Unreadable
from polytutor.notation.lists import split_list, split_margin, split_range

ROUNDED = "That is right as far as it goes, but rounded."
_COMMAS = (
    " In Python a comma separates values, so write a number without one, "
    "and a decimal with a point."
)


class Numeric(Key):
    """What the three share: a unit, decimals and a tolerance, and how entries are compared."""

    unit: str | None
    decimals: int | None
    tolerance: float | None

    @property
    @abstractmethod
    def right(self) -> np.ndarray:
        """The right numbers."""

    @abstractmethod
    def explain(self, given: np.ndarray, precision: Precision) -> Verdict:
        """The verdict on numbers that are wrong."""

    @property
    def form(self) -> Form:
        return Form(self.kind, self.unit, self.decimals, several=self.right.ndim == 2)

    @property
    def text(self) -> str:
        return values_text(self.right, self.decimals)

    @classmethod
    def show(cls, reading: Values) -> str:
        texts = dict.fromkeys(map(cls.written, (reading.numbers, reading.face)))
        return ", or without its unit ".join(texts)

    @classmethod
    def written(cls, numbers: np.ndarray) -> str:
        """A student's numbers as text."""
        return reading_text(numbers, most=12)

    def precision(self, reading: Values) -> Precision:
        """How near the reading must be; less is expected of one held in single precision."""
        return Precision(self.decimals, 1e-6 if reading.single else 1e-9, self.tolerance or 1e-12)

    def with_value(self, value: Any) -> Self:
        return self.of(value, unit=self.unit, decimals=self.decimals, tolerance=self.tolerance)

    def compare(self, reading: Values) -> Verdict:
        meant = self.meant(reading)
        verdict = self.accept(reading, self.right) or self.explain(meant, self.precision(reading))
        if verdict.status == "wrong" or not reading.converted:
            return verdict
        return replace(verdict, read_as=self.show(replace(reading, numbers=meant, face=meant)))

    def status_under(self, other: "Numeric", reading: Values) -> str:
        verdict = self.accept(reading, other.right)
        return verdict.status if verdict else "wrong"

    def accept(self, reading: Values, right: np.ndarray) -> Verdict | None:
        """The verdict if the reading is these numbers in some form, and None if it is not."""
        precision = self.precision(reading)
        if reading.converted and precision.agree(reading.numbers, right):
            return Verdict("wrong-form", f"That is the right amount. Give it in {self.unit}.")
        status = precision.worst(reading.face, right)[0]
        if status != "wrong-form":
            return CORRECT if status == "correct" else None
        if self.decimals is None:
            advice = "Give all the digits, or a fraction, or let Python work it out."
        elif self.decimals == 0:
            advice = "Give the nearest whole number."
        else:
            advice = f"Give {self.decimals} decimal place{'s' * (self.decimals != 1)}."
        return Verdict("wrong-form", f"{ROUNDED} {advice}", mistake="rounded-too-far")

    def meant(self, reading: Values) -> np.ndarray:
        """The numbers in the unit asked for, taken at face value where that makes them right."""
        at_face = self.precision(reading).agree(reading.face, self.right)
        return reading.face if at_face else reading.numbers

    def settled(self, value: object) -> Any:
        """The author's value as a float, or as tuples of floats."""
        if self.decimals is not None and self.decimals not in range(13):
            raise InputError(f"decimals must be a whole number, 0 to 12, not {self.decimals!r}.")
        if self.tolerance is not None and not (
            isinstance(self.tolerance, int | float) and 0 <= self.tolerance < np.inf
        ):
            raise InputError(f"tolerance must be a number, 0 or more, not {self.tolerance!r}.")
        try:
            numbers = self.read(Form(self.kind, self.unit, several=True), snapshot(value)).numbers
            if not np.isfinite(numbers).all():
                raise Unreadable("Its numbers must be finite.")
        except Unreadable as problem:
            raise InputError(f"{value!r} cannot be a {self.kind} key. {problem}") from None
        return frozen(numbers.tolist())


@dataclass(frozen=True)
class Number(Numeric):
    """One number, exactly, to `decimals` places, or to within `tolerance`.

    >>> Number(0.35).judge("7/20").status
    'correct'
    """

    value: Any
    unit: str | None = None
    decimals: int | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        self.settle(value=self.settled(self.value))

    @property
    def right(self) -> np.ndarray:
        return np.array(self.value)

    @classmethod
    def read(cls, form: Form, captured: JSON) -> Values:
        values = read_values(captured, form.unit, "Give one number.")
        if (count := values.numbers.size) > 1:
            raise Unreadable(
                f"That is {count:,} numbers, and one is wanted.{_COMMAS * (count < 4)}"
            )
        return values

    def explain(self, given: np.ndarray, precision: Precision) -> Verdict:
        verdict = find_slip(given, self.right, precision, self.unit)
        if verdict and verdict.mistake != "caret-is-xor":  # One whole number is no proof of that.
            return verdict
        return Verdict(
            "wrong", "That is not the value asked for. Go through your working one step at a time."
        )

    def plain_value(self, reading: Values) -> float:
        return _plain(self.meant(reading).item())


@dataclass(frozen=True)
class Numbers(Numeric):
    """Numbers in order: a list, or a table such as a design matrix, compared row by row."""

    values: Any
    unit: str | None = None
    decimals: int | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        self.settle(values=self.settled(self.values))

    @cached_property
    def right(self) -> np.ndarray:
        return np.array(self.values)

    @classmethod
    def read(cls, form: Form, captured: JSON) -> Values:
        advice = "Give a table of numbers." if form.several else "Give a list of numbers, in order."
        if isinstance(captured, str):
            captured = split_list(captured, table=form.several)
        values = read_values(captured, form.unit, advice)
        if values.numbers.ndim == 2 and not form.several:
            raise Unreadable(f"That is a table with several columns. {advice}")
        numbers, face = np.atleast_1d(values.numbers, values.face)
        return replace(values, numbers=numbers, face=face)

    def explain(self, given: np.ndarray, precision: Precision) -> Verdict:
        right = self.right
        if verdict := find_slip(given, right, precision, self.unit):
            return verdict
        if given.size == 1 < right.size:
            return Verdict("wrong", "That is one number. List them all, with commas between.")
        if given.ndim == 1 and given.size > right.size > 1 and _repeats(given, right.size):
            return Verdict(
                "wrong",
                "A list or tuple times a number repeats it. Use an array.",
                mistake="list-times-two",
            )
        if given.ndim != right.ndim:
            return Verdict("wrong", "That is one list, and a table of rows and columns is wanted.")
        names = ["entries"] if right.ndim == 1 else ["rows", "columns"]
        for name, has, needs in zip(names, given.shape, right.shape, strict=True):
            if has != needs:
                amount = "few" if has < needs else "many"
                return Verdict("wrong", f"That has too {amount} {name} ({has:,}). Count again.")
        place = [at + 1 for at in np.unravel_index(precision.worst(given, right)[1], right.shape)]
        entry = ("Entry {}" if right.ndim == 1 else "Row {}, column {}").format(*place)
        return Verdict("wrong", f"{entry} (counting from 1) is the first that is off. Rework it.")

    def plain_value(self, reading: Values) -> np.ndarray:
        return self.meant(reading)


@dataclass(frozen=True, eq=False)
class Ends(Values):
    """The two ends of a range as given, and whether it was "closed", "open" or a "set"."""

    style: str


@dataclass(frozen=True)
class Range(Numeric):
    """A smallest and a largest value, both attained."""

    low: Any
    high: Any
    unit: str | None = None
    decimals: int | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        low, high = self.settled((self.low, self.high))
        if low > high:
            raise InputError(f"A range's low end comes first, and {low} is above {high}.")
        self.settle(low=low, high=high)

    @classmethod
    def of(cls, value: Any, **options: Any) -> Self:
        """The key for a pair or an interval; a misconception may give its ends in either order."""
        ends = cls.read(Form(cls.kind, options.get("unit")), snapshot(value)).numbers
        return cls(ends.min(), ends.max(), **options)

    @property
    def right(self) -> np.ndarray:
        return np.array([self.low, self.high])

    @property
    def text(self) -> str:
        return " to ".join(values_text(end, self.decimals) for end in self.right)

    @classmethod
    def read(cls, form: Form, captured: JSON) -> Ends:
        advice = "Give both ends, as `(smallest, largest)`."
        style = "closed"
        match captured:
            case str(text) | [str(text)] if pair := split_margin(text):
                values = read_values(pair, form.unit, advice)
                numbers, face = (c + np.array([-m, m]) for c, m in (values.numbers, values.face))
                return Ends(numbers, face, values.converted, values.single, style)
            case str(text) | [str(text)]:
                captured, style = split_range(text)
            case {"range": _}:
                raise Unreadable(f"Python's `range` counts, and stops short of its end. {advice}")
            case {"closed": ends} | {"open": ends} | {"set": ends}:
                captured, style = ends, next(iter(captured))
        values = read_values(captured, form.unit, advice, infinite=True)
        if values.numbers.size == 1:
            raise Unreadable(
                f"That is one number. "
                f"A range is not a width, and outside quotes a dash subtracts. {advice}"
            )
        if (count := values.numbers.size) > 2:
            raise Unreadable(f"That is {count:,} numbers. {advice}{_COMMAS * (count < 5)}")
        return Ends(values.numbers, values.face, values.converted, values.single, style)

    @classmethod
    def written(cls, numbers: np.ndarray) -> str:
        return " to ".join(reading_text(end, most=1) for end in numbers)

    def accept(self, reading: Any, right: np.ndarray) -> Verdict | None:
        ordered = replace(reading, numbers=np.sort(reading.numbers), face=np.sort(reading.face))
        verdict = super().accept(ordered, right)
        if verdict is None:
            return None
        if reading.style == "set":
            return Verdict("wrong-form", "A set has no order. Write `(smallest, largest)`.")
        if reading.style == "open":
            return Verdict("wrong-form", "Both ends are reached, so the range includes them.")
        if super().accept(reading, right) is None:
            message = "Those are the right ends. Put the smaller first."
            return Verdict("wrong-form", message, mistake="reversed-order")
        return verdict

    def explain(self, given: np.ndarray, precision: Precision) -> Verdict:
        given = np.sort(given)
        for order in (1, -1):  # a change of sign also swaps the ends
            if verdict := find_slip(given[::order], self.right, precision, self.unit):
                return verdict
        low, high = (precision.agree(a, b) for a, b in zip(given, self.right, strict=True))
        if low or high:
            return Verdict("wrong", f"The {'upper' if low else 'lower'} end is off. Rework it.")
        return Verdict("wrong", "Both ends are off. Rework each, and keep enough digits.")

    def plain_value(self, reading: Values) -> tuple[float, ...] | None:
        ends = np.sort(self.meant(reading))
        return tuple(map(_plain, ends.tolist())) if np.isfinite(ends).all() else None


def _repeats(values: np.ndarray, period: int) -> bool:
    return values.size % period == 0 and bool((values[period:] == values[:-period]).all())


def _plain(value: float) -> float:
    """Only a small whole number becomes an int: a later part may loop or take a power by it."""
    return int(value) if value.is_integer() and abs(value) <= 1000 else value
