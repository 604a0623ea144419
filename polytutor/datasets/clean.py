"""A long text file whose middle is as plain as its ends, read by pandas' much quicker parser."""

import io
import warnings
from unicodedata import normalize

import numpy as np
import pandas as pd
from packaging.version import Version

from polytutor.datasets.columns import NO_NUMBER, NO_TEXT
from polytutor.datasets.header import looks_numeric

END_CHARACTERS = 5000
# From 3.1, pandas always gives the nearest float, and objects to being asked for it.
_EXACT_FLOATS = (
    {} if Version(pd.__version__) >= Version("3.1") else {"float_precision": "round_trip"}
)


def ends_of(text: str) -> str | None:
    """The first and the last whole lines of a text that has many more between them."""
    head = text[: text.find("\n", END_CHARACTERS) + 1]
    tail = text[text.rfind("\n", 0, -END_CHARACTERS) + 1 :]
    return head + tail if head and len(text) > 2 * (len(head) + len(tail)) else None


def read_like(
    sample: pd.DataFrame, body: str, sample_body: str, separator: str
) -> pd.DataFrame | None:
    """The rows of `body`, or None unless they surely are what careful reading would give.

    `sample` is what careful reading made of `sample_body`, some of those rows.
    """
    numeric = [name for name in sample if sample[name].dtype.kind in "if"]
    words = [name for name in sample if name not in numeric]

    def parse(text: str, decimal: str) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            decimal=decimal,
            names=list(sample),
            index_col=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values={name: NO_NUMBER if name in numeric else NO_TEXT for name in sample},
            dtype=dict.fromkeys(words, str),
            low_memory=False,
            **_EXACT_FLOATS,
        )

    try:
        # pandas only warns of a row that is too long.
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            marks = "." if separator == "," else ".,"
            decimal = next(mark for mark in marks if parse(sample_body, mark).equals(sample))
            table = parse(body, decimal)
    except (StopIteration, ValueError, pd.errors.ParserWarning):
        return None
    # Whole numbers cannot show whether a 1.234 further down is about one or a thousand.
    settled = [name for name in numeric if separator == "," or (sample[name] % 1 > 0).any()]
    is_plain = (
        all(_are_numbers(table[name], name in settled) for name in numeric)
        and all(_are_words(table[name]) for name in words)
        and table[numeric].notna().any(axis=1).all()
    )
    return table if is_plain else None


def _are_numbers(column: pd.Series, has_settled_mark: bool) -> bool:
    if column.dtype.kind == "f":
        return has_settled_mark and not np.isinf(column).any()
    return column.dtype.kind == "i"


def _are_words(column: pd.Series) -> bool:
    """Whether no cell needs tidying, and none could be meant as a number."""
    cells = column.dropna().unique()
    return all(c == normalize("NFC", c.strip()) and not looks_numeric(c) for c in cells)
