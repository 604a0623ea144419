"""The rows under a header that are no observations: units, notes, and sums of the other rows."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polytutor.datasets.columns import BLANK, NO_NUMBER, NUMBER, WORD, CellColumn
from polytutor.datasets.limits import SAMPLE_ROWS
from polytutor.datasets.summaries import LAST_ROWS, Figures

# A footnote's mark, a colon, or four words.
_SENTENCE = re.compile(r"[*#†(]|.*:(\s|$)|\S+\s+\S+\s+\S+\s+\S")
_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|mean|average)( \(.*\))?:?", re.IGNORECASE)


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
    after_gap = np.append(False, np.diff(lines) > 1)
    after_gap &= 4 * after_gap.sum() <= len(lines)
    has_blank, has_no_label, has_odd_label, has_stray_word = np.zeros((4, len(lines)), dtype=bool)
    labels = []
    for column, values in zip(columns, numbers, strict=True):
        usual = np.bincount(column.kinds).argmax()
        is_blank, is_word = (column.kinds == BLANK) & (usual != BLANK), column.kinds == WORD
        has_blank |= is_blank
        if values is not None:
            has_stray_word |= is_word
        else:
            labels.append(column.codes)
            has_no_label |= is_blank
            if usual == WORD:
                has_odd_label |= is_word & _is_unlike_other_labels(column)
    signs = after_gap.astype(np.intp) + has_blank + has_odd_label + 2 * has_stray_word
    return Figures(
        columns=[values.astype(float) for values in numbers if values is not None],
        labels=labels,
        oddness=np.minimum(signs, 2),
        set_off=after_gap | has_no_label | has_odd_label | has_stray_word,
        captioned=_captioned(columns),
    )


def _is_unlike_other_labels(column: CellColumn) -> NDArray[np.bool_]:
    """Labels that occur once where others repeat, and last ones with no digit where others have."""

    def have_digits(codes: NDArray[np.intp]) -> NDArray[np.bool_]:
        return np.array([any(map(str.isdigit, column.texts[code])) for code in codes])

    rows = len(column.codes)
    is_unlike = np.bincount(column.codes)[column.codes] == 1
    is_unlike &= 2 * is_unlike.sum() < rows
    if have_digits(column.codes[: min(rows // 2 + 1, SAMPLE_ROWS)]).all():
        is_unlike[-LAST_ROWS:] |= ~have_digits(column.codes[-LAST_ROWS:])
    return is_unlike


def _captioned(columns: Sequence[CellColumn]) -> NDArray[np.bool_]:
    """The last rows, if each opens with a new word in a column of numbers, or with "Total"."""
    rows = len(columns[0].codes)
    start = rows
    for row in range(rows - 1, max(1, rows - LAST_ROWS - 1), -1):
        first = next((column for column in columns if column.kinds[row] != BLANK), None)
        if first is None or first.kinds[row] != WORD or first.codes[row] in first.codes[:row]:
            break
        text = first.texts[first.codes[row]]
        is_among_numbers = _holds_numbers(first) and WORD not in first.kinds[: rows // 2]
        if not (_TOTAL.fullmatch(text) or (is_among_numbers and text[:2].isalpha())):
            break
        start = row
    return np.arange(rows) >= start


def _stands_apart(column: CellColumn, row: int, lines: NDArray[np.intp]) -> bool:
    """Whether the row follows an empty line, or has a new label where labels repeat."""
    is_new = column.codes[row] not in column.codes[:row] and 2 * len(column.texts) <= len(lines)
    return is_new or lines[row] > lines[row - 1] + 1


def _holds_numbers(column: CellColumn) -> bool:
    return column.is_mostly_numbers and NUMBER in column.kinds
