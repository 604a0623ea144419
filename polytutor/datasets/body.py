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
    cells = np.array(list(zip_longest(*rows, fillvalue="")), dtype=object)
    columns = [Column.of(column[0].strip(), column[1:], missing) for column in cells]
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
    # The kind of array that each column is asked for. Unless its top has fractions, floats could
    # be thousands, as in 1.200, or long ids rounded off.
    kinds = {}
    for place, top in enumerate(tops):
        if top.counts[NUMBER] and not top.counts[WORD] and not top.missing:
            if top.proven_mark() == mark or (has_no_commas and "." in "".join(top.texts)):
                kinds[place] = "f"
            elif not top.counts[BLANK]:
                kinds[place] = "i"
        elif not top.is_mostly_numbers and 2 * len(top.texts) < len(top.codes):
            kinds[place] = "category"
    table = _split(saved, len(tops), kinds, mark)
    as_asked = {place: kind for place, kind in kinds.items() if _is_of_kind(table[place], kind)}
    if as_asked != kinds:
        table = _split(saved, len(tops), as_asked, mark)
    return [
        Column(top.name, top.texts, top.codes, top.missing, cells.to_numpy()[len(top.codes) :])
        if cells.dtype.kind in "if"
        else Column.of(top.name, cells, top.missing)
        for top, (_, cells) in zip(tops, table.items(), strict=True)
    ]


def _is_of_kind(cells: pd.Series, kind: str) -> bool:
    if kind == "category":  # pandas would make numbers of labels such as 03.2024
        return cells.cat.categories.inferred_type == "string"
    return cells.dtype.kind == kind and not np.isinf(cells.to_numpy()).any()


def _split(saved: Sheet, width: int, kinds: dict[int, str], mark: str) -> pd.DataFrame:
    """All the rows under the header. Columns that have no kind are left as text."""
    numeric = {place for place, kind in kinds.items() if kind != "category"}
    source = io.BytesIO(saved.text)
    for _ in range(saved.lines[saved.header + 1] - 1):
        source.readline()
    return pd.read_csv(
        source,
        sep=saved.separator,
        skipinitialspace=True,
        skip_blank_lines=False,
        names=range(width),
        decimal=mark,
        dtype={place: kinds.get(place, object) for place in range(width) if place not in numeric},
        keep_default_na=False,
        na_values=dict.fromkeys(numeric, NO_NUMBER),
        low_memory=False,
        **_NEAREST,
    )
