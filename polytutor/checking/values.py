"""The numbers in a captured answer, whether it is one number, a list or a table."""

import math
import re
from dataclasses import dataclass

import numpy as np

from polytutor.checking.snapshot import JSON, refusal
from polytutor.notation import Unreadable
from polytutor.notation.amounts import PLAIN, read_amount
from polytutor.notation.arithmetic import to_float
from polytutor.notation.decimals import tidy_number
from polytutor.notation.limits import MAX_LENGTH, MAX_VALUES, TOO_LONG, TOO_MANY
from polytutor.notation.spelling import symbols_in


@dataclass(frozen=True, eq=False)
class Values:
    """Numbers in the unit asked for, without any axis of length one; see `Amount` for `face`."""

    numbers: np.ndarray
    face: np.ndarray
    converted: bool  # some were stated in another unit
    single: bool  # some were held in single precision


def read_values(captured: JSON, unit: str | None, advice: str, infinite: bool = False) -> Values:
    """The numbers in untrusted JSON; `advice` says what to type if it holds anything else."""
    reader = _Reader(unit, advice)
    shape = reader.visit(captured, 0)
    numbers = np.array(reader.numbers).reshape(shape).squeeze()
    if numbers.ndim > 2:
        raise Unreadable(f"That has more than rows and columns. {advice}")
    if np.isnan(numbers).any():
        raise refusal({"other": "missing"}, advice)
    if not infinite and np.isinf(numbers).any():
        raise Unreadable(f"That holds an infinity, perhaps from dividing by zero. {advice}")
    face = numbers.copy()
    for place, value in reader.faces.items():
        face.flat[place] = value
    return Values(numbers, face, bool(reader.faces), reader.single)


def values_text(numbers: np.ndarray, decimals: int | None = None, most: int = MAX_VALUES) -> str:
    """A number, list or table as it would be typed, with at most `most` entries each way.

    >>> values_text(np.array([[1, 0.1 + 0.2], [1, 2.5]]))
    '[[1, 0.3], [1, 2.5]]'
    """
    if numbers.ndim == 0:
        value = float(numbers)
        return tidy_number(value) if decimals is None else f"{value:z.{decimals}f}"
    entries = [values_text(entry, decimals, most) for entry in numbers[:most]]
    return f"[{', '.join(entries + ['…'] * (len(numbers) > most))}]"


def reading_text(numbers: np.ndarray, most: int) -> str:
    """A student's numbers in decimals, as Python would have shown them.

    >>> reading_text(np.array([35 / 11, 0.5]), most=2)
    '[3.181818182, 0.5]'
    """
    text = values_text(numbers, most=most)
    return re.sub(r"(\d+)/(\d+)", lambda m: f"{int(m[1]) / int(m[2]):.10g}", text)


class _Reader:
    """Collects the numbers of one answer, in reading order."""

    def __init__(self, unit: str | None, advice: str) -> None:
        self.unit, self.advice = unit, advice
        self.numbers: list[float] = []
        self.faces: dict[int, float] = {}
        self.single = False
        self.characters = 0

    def visit(self, captured: JSON, level: int) -> tuple[int, ...]:
        """Collect the numbers in this part, and return its shape."""
        if level > 5:
            raise refusal({"other": "large"}, self.advice)
        match captured:
            case float():
                self.numbers.append(captured)
            case int() if not isinstance(captured, bool):
                self.numbers.append(to_float(captured))
            case list(entries) | {"range": list(entries)} | {"set": [_] as entries}:
                return self.visit_list(entries, level)
            case {"maths": str(text)} if symbols_in(text[:MAX_LENGTH]):
                raise Unreadable(
                    f"That still holds a symbol. Put a number for each letter. {self.advice}"
                )
            case str(text) | {"maths": str(text)}:
                self.visit_text(text)
            case {"single": inner}:
                self.single = True
                return self.visit(inner, level + 1)
            case {"infinity": sign}:
                self.numbers.append(math.inf if sign == 1 else -math.inf)
            case {"set": _}:
                raise Unreadable(f"A set keeps neither order nor repeats. {self.advice}")
            case _:
                raise refusal(captured, self.advice)
        return ()

    def visit_list(self, entries: list[JSON], level: int) -> tuple[int, ...]:
        if not entries:
            raise Unreadable(f"That is empty. {self.advice}")
        if len(self.numbers) + len(entries) > MAX_VALUES:
            raise Unreadable(TOO_MANY)
        shapes = {self.visit(entry, level + 1) for entry in entries}
        if len(shapes) > 1:
            raise Unreadable(f"Its rows are not all of one length. {self.advice}")
        # Axes of length one go at once, so that [1, np.array([2])] is a list of two numbers.
        return (len(entries),) * (len(entries) > 1) + shapes.pop()

    def visit_text(self, text: str) -> None:
        self.characters += 0 if PLAIN.fullmatch(text) else len(text)
        if self.characters > MAX_LENGTH:
            raise Unreadable(TOO_LONG)
        amount = read_amount(text, self.unit)
        if amount.converted:
            self.faces[len(self.numbers)] = amount.face
        self.numbers.append(amount.value)
