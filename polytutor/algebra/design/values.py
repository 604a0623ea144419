"""What a part of a formula can stand for: an array, a factor or several columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polytutor.errors import InputError
from polytutor.notation import Unreadable

MAX_COLUMNS = 500
MAX_CELLS = 200_000_000  # rows times columns: 1.6 GB


class Power(NamedTuple):
    """`values` to a whole power, not yet multiplied out. Equal labels mean equal values."""

    label: str
    values: np.ndarray
    exponent: int = 1


Product = tuple[Power, ...]


@dataclass(frozen=True, eq=False)
class Columns:
    """Several columns from one call such as `poly()`, each with the suffix of its name."""

    columns: list[tuple[str, Product]]


@dataclass(frozen=True, eq=False)
class Factor:
    """A column of categories: row i is `levels[codes[i]]`."""

    codes: np.ndarray
    levels: tuple[str, ...]
    doubt: str | None = None  # why this text may have been meant as numbers

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> "Factor":
        return Factor(self.codes[rows], self.levels, self.doubt)

    def without_unused(self) -> "Factor":
        """The same column, with only the levels that occur in it."""
        used = np.bincount(self.codes, minlength=len(self.levels)) > 0
        levels = tuple(level for level, occurs in zip(self.levels, used, strict=True) if occurs)
        return Factor((used.cumsum() - 1)[self.codes], levels, self.doubt)


Value = np.ndarray | Factor | Columns


class FaultyRows(InputError):
    """An error in the rows where the mask `rows` is true."""

    def __init__(self, message: str, rows: np.ndarray) -> None:
        super().__init__(message, rows)
        self.message, self.rows = message, rows

    def __str__(self) -> str:
        return self.message


class Undefined(FaultyRows):
    """A part of the formula has no value in some rows."""


def multiplied(powers: Iterable[Power]) -> Product:
    """The product, with the exponents of equal labels added up."""
    merged: dict[str, Power] = {}
    for label, values, exponent in powers:
        earlier = merged[label].exponent if label in merged else 0
        merged[label] = Power(label, values, earlier + exponent)
    return tuple(merged.values())


def multiply_out(product: Product, rows: int, out: np.ndarray | None = None) -> np.ndarray:
    """The values of a product."""
    column = np.empty(rows) if out is None else out
    powers = (values if exponent == 1 else values**exponent for _, values, exponent in product)
    column[:] = next(powers, 1.0)
    for power in powers:
        column *= power
    return column


def check_size(columns: int, rows: int) -> None:
    """Refuse a model matrix past the limits, before it is made."""
    if columns > MAX_COLUMNS:
        raise Unreadable(
            f"A formula can make at most {MAX_COLUMNS} columns, and this one makes {columns:,} or "
            "more. Use lower degrees, fewer interactions or factors with fewer levels."
        )
    if columns * rows > MAX_CELLS:
        raise InputError(
            f"{rows:,} rows by {columns} columns is more than the limit of {MAX_CELLS:,} numbers. "
            "Use fewer rows or fewer terms."
        )


def listed(names: Iterable[object], most: int = 12) -> str:
    """The first few names, for an error message."""
    texts = [str(name) for name in names]
    return ", ".join(texts[:most]) + (", ..." if len(texts) > most else "")
