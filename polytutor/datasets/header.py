"""Which row of a sheet names its columns, judged from the rows at the top."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import chain, pairwise

Cells = dict[int, str]  # the cells of one row that are not empty, by position

MAX_CAPTIONS = 10  # lines as wide as the table that may stand above its header

_NUMBER_LIKE = re.compile(r"[-+−(]?[$€£]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%$€£)]?")
_YEAR = re.compile(r"(18|19|20)\d\d")


def looks_numeric(cell: str) -> bool:
    """Whether the cell could be a number in some country's spelling."""
    return bool(_NUMBER_LIKE.fullmatch(cell.strip()))


def header_by_names(rows: dict[int, Cells], is_heading: Callable[[str], bool]) -> int | None:
    """The number of the row with the most headings that the caller knows, if any has one."""
    known = {row: sum(map(is_heading, cells.values())) for row, cells in rows.items()}
    if not (most := max(known.values())):
        return None
    # A title such as "Name,Statistics 101" comes before the header, and a repeat of it after.
    last = max(row for row in rows if known[row] == most)
    return next(row for row in rows if rows[row] == rows[last])


def header_by_shape(rows: dict[int, Cells]) -> int | None:
    """The number of the row of names, or None if the data starts at the very top."""
    spanning = _spanning(rows)
    header = spanning[0]
    in_table = False  # whether some row of names has had numbers under it
    for place, (above, below) in enumerate(pairwise(spanning[: MAX_CAPTIONS + 1]), 1):
        if _has_number(rows[below]):
            in_table = in_table or _is_names(rows[above])
            continue
        body = spanning[place + 1 :]
        if not _is_names(rows[below]) or not any(_has_number(rows[row]) for row in body[:2]):
            continue
        after_gap = below > above + 1
        if in_table:
            is_better = after_gap and body[0] == below + 1 and len(body) >= place
        else:
            is_narrow = len(rows[above]) < max(len(rows[below]), 2)
            is_better = after_gap or is_narrow or not _is_names(rows[above])
        if is_better:
            header = below
    body = [row for row in spanning if row > header]
    if body and _is_data(rows[header], rows[body[0]]):
        return max((row for row in rows if row < header), default=None)
    return header


def _spanning(rows: dict[int, Cells]) -> list[int]:
    """The rows that fill the columns which most rows fill."""
    wide = [cells for cells in rows.values() if len(cells) > 1]
    counts = Counter(chain.from_iterable(wide))
    columns = {place for place, count in counts.items() if count > len(wide) / 2}
    # A header may leave a column unnamed, as R and pandas do with row labels.
    needed = len(columns) - 1 if len(columns) > 2 else len(columns)
    spanning = [row for row, cells in rows.items() if len(columns.intersection(cells)) >= needed]
    return spanning or [*rows]


def _numbers(cells: Cells) -> set[int]:
    return {place for place, cell in cells.items() if _NUMBER_LIKE.fullmatch(cell)}


def _has_number(cells: Cells) -> bool:
    return any(map(_NUMBER_LIKE.fullmatch, cells.values()))


def _is_names(cells: Cells) -> bool:
    is_label = next(iter(cells.values())).endswith(":")
    return not _has_number(cells) and not is_label and len(set(cells.values())) == len(cells)


def _is_data(cells: Cells, next_cells: Cells) -> bool:
    """Whether the row has numbers wherever the next has, and they are not a run of years."""
    numbers = list(filter(_NUMBER_LIKE.fullmatch, cells.values()))
    are_years = 1 < len(numbers) < len(cells) and all(map(_YEAR.fullmatch, numbers))
    return bool(numbers) and _numbers(cells) >= _numbers(next_cells) and not are_years
