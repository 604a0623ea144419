"""Telling whether a cell changed a value in place, by a checksum of what the value holds."""

import pickle
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
import sympy as sp
from matplotlib.artist import Artist
from matplotlib.axes import Axes

_MOST_BYTES = 2**24
_KNOWN_BY_IDENTITY = (type, ModuleType, FunctionType)
_CONSTANT = (*_KNOWN_BY_IDENTITY, int, float, str, np.generic, np.ufunc, sp.Basic, type(None))


def can_change(value: Any) -> bool:
    """Whether a value may hold something else later, and still be the same object."""
    return not isinstance(value, _CONSTANT)


def checksum(value: Any) -> int:
    """A number that changes with the first 16 MB of what a value holds, and not when it is read.

    >>> table = pd.DataFrame({"x": [1, 2]})
    >>> before = checksum(table)
    >>> table.describe().size, checksum(table) == before
    (8, True)
    >>> table["x"] -= 1
    >>> checksum(table) == before
    False
    """
    summed = _Checksum()
    with suppress(Exception):  # What was summed so far is still watched.
        _ContentsPickler(summed, protocol=5).dump(value)
    return summed.value


class _Checksum:
    """A file that keeps only the CRC of what is written to it."""

    value = size = 0

    def write(self, data: Any) -> None:
        raw = pickle.PickleBuffer(data).raw()
        self.value = zlib.crc32(raw[: _MOST_BYTES - self.size], self.value)
        self.size += len(raw)
        if self.size >= _MOST_BYTES:
            raise OverflowError


class _ContentsPickler(pickle.Pickler):
    """Walks any value, leaving out the caches that libraries fill when it is only looked at."""

    def reducer_override(self, value: Any) -> Any:
        if value is object:
            return NotImplemented
        if (state := _state(value)) is not None:
            # Given as the state of a bare object, it may refer back to the value without end.
            return object, (), state
        try:
            return value.__reduce_ex__(5)
        except Exception:  # Such as an open file, which must not hide what is held beside it.
            return object, (), id(value)


def _state(value: Any) -> Any:
    """What stands for a value, or None where its own pickle does."""
    if isinstance(value, _KNOWN_BY_IDENTITY):
        return id(value)
    if isinstance(value, sp.Basic):
        return hash(value)
    if isinstance(value, sp.MatrixBase):
        return value.tolist()
    if isinstance(value, pd.DataFrame):
        return value.index, [_column(column) for _, column in value.items()]
    if isinstance(value, pd.Series):
        return value.index, _column(value)
    if isinstance(value, pd.Index):
        return list(value.names), np.asarray(value)
    if isinstance(value, Axes):
        return value.get_children(), value.get_xlabel(), value.get_ylabel(), value.get_title()
    if isinstance(value, Artist):
        return id(value)
    if isinstance(value, np.ndarray | list | dict | set) or not hasattr(value, "__dict__"):
        return None
    return list(_attributes(value))


def _column(column: pd.Series) -> tuple[Any, ...]:
    levels = list(column.cat.categories) if column.dtype.name == "category" else None
    return column.name, column.dtype.name, levels, np.asarray(column)


def _attributes(value: Any) -> Iterable[tuple[str, Any]]:
    """All the attributes of a student's own class, and the public ones of a library's."""
    own = type(value).__module__ == "__main__"
    for name, held in vars(value).items():
        cached = isinstance(getattr(type(value), name, None), cached_property)
        if not cached and (own or not name.startswith("_")):
            yield name, held
