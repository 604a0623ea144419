"""The rows under a header that are no observations: units, notes, and sums of the other rows."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polytutor.datasets.columns import BLANK, NO_NUMBER, NUMBER, WORD, CellColumn
from polytutor.datasets.limits import SAMPLE_ROWS
from polytutor.datasets.summaries import Figures

# A footnote's mark, a colon, or four words.
_SENTENCE = re.compile(r"[*#†(]|.*:(\s|$)|\S+\s+\S+\s+\S+\s+\S")


def has_units(columns: Sequence[CellColumn]) -> bool:
    """Whether the first row has words or dashes over the numbers, and no value of its own."""
    tops = [(column, column.texts[column.codes[0]]) for column in columns]
    over_numbers = [(column, top) for column, top in tops if _holds_numbers(column)]
    over_text = [top for column, top in tops if not _holds_numbers(column)]
    return (
        all(column.kinds[0] != NUMBER for column, _ in over_numbers)
        and any(column.kinds[0] == WORD or top == "-" for column, top in over_numbers)
        and all(top in NO_NUMBER or top[0] in "([" for top in over_text)
    )


def first_note(columns: Sequence[CellColumn], lines: NDArray[np.intp]) -> int:
    """The row at which the notes under the table start, or the number of rows if there are none.

    A note has no number, and is a sentence, or stands apart, or lies in a column of numbers.
    """
    start = len(lines)
    for row in range(len(lines) - 1, max(0, len(lines) - SAMPLE_ROWS), -1):
        filled = [column for column in columns if column.kinds[row] != BLANK]
        if not filled or filled[0].kinds[row] == NUMBER:
            break
        first = filled[0]
        is_sentence = _SENTENCE.match(first.texts[first.codes[row]])
        is_sparse = len(filled) == 1 or 2 * len(filled) < len(columns)
        has_number = any(c.kinds[row] == NUMBER and _holds_numbers(c) for c in filled)
        if _holds_numbers(first) and (is_sentence or (is_sparse and not has_number)):
            start = row
        elif has_number or not is_sparse:
            break
        elif len(columns) > 1 and (is_sentence or _stands_apart(first, row, lines)):
            start = row
    return start


def figures_of(
    columns: Sequence[CellColumn], numbers: Sequence[NDArray | None], lines: NDArray[np.intp]
) -> Figures:
    """What the search for summary rows needs; `numbers` is None for a column of text."""
    odd = np.append(False, np.diff(lines) > 1)  # after an empty line
    odd &= 4 * odd.sum() <= len(odd)
    labels, has_stray_word = [], np.zeros_like(odd)
    for column, values in zip(columns, numbers, strict=True):
        usual = np.bincount(column.kinds).argmax()
        if usual != BLANK:
            odd |= column.kinds != usual
        if values is not None:
            has_stray_word |= column.kinds == WORD
        else:
            labels.append(column.codes)
            is_unique = np.bincount(column.codes)[column.codes] == 1
            if usual == WORD and 2 * is_unique.sum() < len(odd):
                odd |= is_unique
    oddness = np.where(has_stray_word, 2, odd)
    return Figures([v.astype(float) for v in numbers if v is not None], labels, oddness)


def _stands_apart(column: CellColumn, row: int, lines: NDArray[np.intp]) -> bool:
    """Whether the row follows an empty line, or has a new label where labels repeat."""
    is_new = column.codes[row] not in column.codes[:row] and 2 * len(column.texts) <= len(lines)
    return is_new or lines[row] > lines[row - 1] + 1


def _holds_numbers(column: CellColumn) -> bool:
    return column.is_mostly_numbers and NUMBER in column.kinds
