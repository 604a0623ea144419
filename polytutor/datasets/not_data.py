"""The rows under a header that are no observations, as far as their wording and shape show it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from polytutor.datasets.columns import BLANK, NO_NUMBER, NUMBER, WORD, Column
from polytutor.datasets.limits import SAMPLE_ROWS

LAST_ROWS = 8  # the longest block of summaries at an end of the table
# The signs of a row's odd shape, as bits.
NO_FIGURE = 1  # a number is missing
NEW_LABEL = 2  # its label occurs once, where others repeat
FOREIGN = 4  # its label is written unlike the others
APART = 8  # it has no label, or follows an empty line
STRAY = 16  # it has a word in a column of numbers

# A footnote's mark, a colon, or four words.
_SENTENCE = re.compile(r"[*#†(]|.*:(\s|$)|\S+\s+\S+\s+\S+\s+\S")
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|mean|average)( \(.*\))?:?", re.IGNORECASE)


def has_units(columns: Sequence[Column]) -> bool:
    """Whether the first row has words or dashes over the numbers, and no value of its own."""
    tops = [(column, column.text(0)) for column in columns]
    over_numbers = [(column, top) for column, top in tops if column.holds_numbers]
    over_text = [top for column, top in tops if not column.holds_numbers]
    return (
        all(column.kinds[0] != NUMBER for column, _ in over_numbers)
        and any(column.kinds[0] == WORD or top == "-" for column, top in over_numbers)
        and all(top in NO_NUMBER or top[0] in "([" for top in over_text)
    )


def first_note(columns: Sequence[Column], lines: NDArray[np.intp]) -> int:
    """The row at which the notes under the table start, or the number of rows if there are none.

    A note has no number, and is a sentence, or stands apart, or lies in a column of numbers.
    """
    start = len(lines)
    for row in range(len(lines) - 1, max(0, len(lines) - SAMPLE_ROWS), -1):
        filled = [column for column in columns if column.kinds[row] != BLANK]
        if not filled or filled[0].kinds[row] == NUMBER:
            break
        first = filled[0]
        is_sentence = _SENTENCE.match(first.text(row))
        is_sparse = len(filled) == 1 or 2 * len(filled) < len(columns)
        has_number = any(c.kinds[row] == NUMBER and c.holds_numbers for c in filled)
        if first.holds_numbers and (is_sentence or (is_sparse and not has_number)):
            start = row
        elif has_number or not is_sparse:
            break
        elif len(columns) > 1 and (is_sentence or _stands_apart(first, row, lines)):
            start = row
    return start


def first_caption(columns: Sequence[Column]) -> int:
    """The first of the last rows that open with "Total", or with a new word among numbers."""
    start = rows = len(columns[0].kinds)
    for row in range(rows - 1, max(1, rows - LAST_ROWS - 1), -1):
        first = next((column for column in columns if column.kinds[row] != BLANK), None)
        if first is None or first.kinds[row] != WORD:
            break
        text = first.text(row)
        is_among_numbers = first.holds_numbers and WORD not in first.kinds[: rows // 2]
        is_caption = _TOTAL.fullmatch(text) or (is_among_numbers and text[:2].isalpha())
        if not is_caption or first.codes[row] in first.codes[:row]:
            break
        start = row
    return start


def odd_shapes(columns: Sequence[Column], lines: NDArray[np.intp]) -> NDArray[np.uint8]:
    """For each row, the signs that it is not shaped like the others."""
    signs = np.zeros(len(lines), dtype=np.uint8)
    if lines[-1] - lines[0] >= len(lines):
        after_gap = 1 + np.flatnonzero(np.diff(lines) > 1)
        signs[after_gap] = APART if 4 * len(after_gap) <= len(lines) else 0
    for column in columns:
        usual = column.counts.index(max(column.counts))
        if column.counts[BLANK] and usual != BLANK:
            signs[column.kinds == BLANK] |= NO_FIGURE if column.is_mostly_numbers else APART
        if column.is_mostly_numbers and column.counts[WORD]:
            signs[column.kinds == WORD] |= STRAY
        elif usual == WORD:
            for row, sign in _odd_labels(column):
                signs[row] |= sign
    return signs


def _odd_labels(column: Column) -> Iterator[tuple[int, int]]:
    """Rows with a NEW_LABEL or a FOREIGN one. Among labels that all differ, only the last count."""
    rows, is_single = len(column.codes), np.bincount(column.codes) == 1
    if not is_single.any():
        return
    single = np.flatnonzero(is_single[column.codes] & (column.kinds == WORD))
    new = single.tolist() if 2 * len(single) < rows else []
    top = np.flatnonzero(column.kinds[: min(rows // 2 + 1, 25)] == WORD).tolist()
    usual = {_style(column.text(row)) for row in set(top).difference(new)}
    for row in new or single[single >= rows - LAST_ROWS].tolist():
        has_digit, has_capital = style = _style(column.text(row))
        if new:
            yield row, NEW_LABEL if style in usual else FOREIGN
        elif usual and all(digit > has_digit or capital < has_capital for digit, capital in usual):
            yield row, FOREIGN


def _style(label: str) -> tuple[bool, bool]:
    """Whether a label has a digit, and whether it opens with a capital."""
    return any(map(str.isdigit, label)), label[:1].isupper()


def _stands_apart(column: Column, row: int, lines: NDArray[np.intp]) -> bool:
    """Whether the row follows an empty line, or has new words unlike labels that repeat."""
    text = column.text(row)
    is_new = column.codes[row] not in column.codes[:row] and 2 * len(column.texts) <= len(lines)
    is_unlike = " " in text or _style(text) != _style(column.text(0))
    return (is_new and is_unlike) or lines[row] > lines[row - 1] + 1
