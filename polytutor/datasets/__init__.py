"""The data sets that the lessons use; docs/data.md gives their sources and licences."""

from __future__ import annotations

import csv
import hashlib
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

from polytutor.datasets.header import looks_numeric
from polytutor.datasets.simulated import followed_seedlings as followed_seedlings
from polytutor.datasets.simulated import seedlings as seedlings
from polytutor.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FOLDER = Path(__file__).parent / "files"
NAMES = (
    "auto_mpg",
    "doctors",
    "motor",
    "study_hours",
    "us_mortality_2010",
    "us_population",
    "wage",
)


def load(name: str) -> pd.DataFrame:
    """A fresh copy of a built-in data set.

    >>> load("doctors").shape
    (10, 4)
    """
    if name not in NAMES:
        raise InputError(
            f"There is no data set called {name!r}. Choose one of {', '.join(NAMES)}, "
            "or read a file of your own with pt.read_table(path)."
        )
    return _stored(name).copy()


def sample(name: str, rows: int, number: int) -> pd.DataFrame:
    """Sample number `number` of a data set: `rows` different rows, in their original order.

    Rows are ranked by a hash, because random generators may change between library versions.
    """
    data = load(name)
    if not isinstance(rows, Integral) or not 1 <= rows <= len(data):
        raise InputError(f"rows must be a whole number from 1 to {len(data)}, not {rows!r}.")
    if not isinstance(number, Integral):
        raise InputError(f"The sample's number must be a whole number, not {number!r}.")

    def rank(row: int) -> bytes:
        return hashlib.sha256(f"{name}:{number:d}:{row}".encode()).digest()

    chosen = sorted(range(len(data)), key=rank)[:rows]
    return data.iloc[sorted(chosen)].reset_index(drop=True)


@cache
def categories() -> dict[str, tuple[str, ...]]:
    """The levels of each text column in the built-in data sets.

    >>> categories()["origin"]
    ('europe', 'japan', 'usa')
    """
    found = {}
    for name in NAMES:
        lines = (FOLDER / f"{name}.csv").read_text(encoding="utf-8").splitlines()
        for title, *cells in zip(*csv.reader(lines), strict=True):
            if not looks_numeric(cells[0]):
                found[title] = tuple(sorted(set(cells)))
    return found


@cache
def _stored(name: str) -> pd.DataFrame:
    from polytutor.datasets.tables import read_table

    return read_table(FOLDER / f"{name}.csv")
