"""The cells under a sheet's header, column by column.

A sheet comes with its top rows split, because they show its layout. If the file goes on, pandas'
C reader splits it, and converts the columns whose numbers are written as Python writes them. It
judges nothing: a column with any other cell comes back as it is spelled.
"""

import io
from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from packaging.version import Version

from polytutor.datasets.columns import BLANK, NO_NUMBER, NUMBER, WORD, Column
from polytutor.datasets.limits import check_cells
from polytutor.datasets.sheets import Sheet

# From 3.1, pandas always gives the nearest float, and objects to being asked for it.
_NEAREST = {} if Version(pd.__version__) >= Version("3.1") else {"float_precision": "round_trip"}


def read_body(
    file: Path, saved: Sheet, missing: Collection[str | float]
) -> tuple[list[Column], NDArray[np.intp]]:
    """The columns under the header, and the line on which each of their rows starts.

    Raises `ParserError` if a row below the top is wider than all of the top, or does not end.
    """
    rows, lines = saved.rows[saved.header :], np.array(saved.lines[saved.header + 1 :], dtype=int)
    if not saved.is_whole:
        last = np.count_nonzero(np.frombuffer(saved.text, np.uint8) == ord("\n"))
        lines = np.arange(lines[0], last + 1)
    check_cells(file, max(map(len, rows)) * (1 + len(lines)))
    columns = [
        Column.of(name.strip(), np.array(cells, dtype=object), missing)
        for name, *cells in zip_longest(*rows, fillvalue="")
    ]
    if not saved.is_whole:
        columns = _continued(columns, saved)
    if len(lines) > len(columns[0].kinds):  # some cells span several lines
        reader = saved.rows_from(lines[0])
        lines = lines[[0, *(reader.line_num for _ in reader)][:-1]]
    return columns, lines


def _continued(tops: list[Column], saved: Sheet) -> list[Column]:
    """The whole of the columns whose top rows these are."""
    mark = "," if saved.separator != "," and any(c.proven_mark() == "," for c in tops) else "."
    has_no_commas = saved.separator == "," and b'"' not in saved.text
    # The kinds of array that a column may come as. Unless its top has fractions, floats could be
    # thousands, as in 1.200, or long ids rounded off.
    kinds = {}
    for place, top in enumerate(tops):
        if top.counts[NUMBER] and not top.counts[WORD] and not top.missing:
            if top.proven_mark() == mark or (has_no_commas and "." in "".join(top.texts)):
                kinds[place] = "f"
            elif not top.counts[BLANK]:
                kinds[place] = "i"
    table = _split(saved, len(tops), kinds, mark)
    plain = [p for p in kinds if table[p].dtype.kind == kinds[p] and not np.isinf(table[p]).any()]
    if len(plain) < len(kinds):
        table = _split(saved, len(tops), plain, mark)
    return [
        Column(top.name, top.texts, top.codes, top.missing, table[place][len(top.codes) :])
        if place in plain
        else Column.of(top.name, table[place], top.missing)
        for place, top in enumerate(tops)
    ]


def _split(saved: Sheet, width: int, numeric: Collection[int], mark: str) -> list[NDArray]:
    """The arrays of all the columns: those in `numeric` as numbers, if they can be."""
    source = io.BytesIO(saved.text)
    for _ in range(saved.lines[saved.header + 1] - 1):
        source.readline()
    table = pd.read_csv(
        source,
        sep=saved.separator,
        skipinitialspace=True,
        skip_blank_lines=False,
        names=range(width),
        decimal=mark,
        dtype={place: object for place in range(width) if place not in numeric},
        keep_default_na=False,
        na_values=dict.fromkeys(numeric, NO_NUMBER),
        low_memory=False,
        **_NEAREST,
    )
    return [np.asarray(column) for _, column in table.items()]
