"""The rows and columns of a user's table that can be modelled, and notes on what was changed."""

import difflib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd

from polytutor.algebra.design import columns_used
from polytutor.algebra.design.frame import Frame
from polytutor.datasets.header import looks_numeric
from polytutor.errors import InputError
from polytutor.regression.display import cell

FEWEST_ROWS, FEWEST_IN_GROUP, MOST_GROUPS = 5, 3, 40
DATE_FORMATS = (
    *("ISO8601", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%m.%Y", "%m/%Y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%b %Y", "%B %Y", "%b-%y", "%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%b %d, %Y"),
)


@dataclass(frozen=True)
class Prepared:
    """Complete rows, and the names of the columns that have a part to play."""

    rows: pd.DataFrame
    x: str
    y: str
    group: str | None
    subject: str | None
    notes: list[str]

    def by_group(self) -> dict[str, pd.DataFrame]:
        """Each group's rows, the baseline's first; without groups, all the rows."""
        if self.group is None:
            return {"all": self.rows}
        return {str(name): rows for name, rows in self.rows.groupby(self.group, observed=True)}


def prepare(
    table: pd.DataFrame,
    x: Hashable,
    y: Hashable,
    group: Hashable,
    subject: Hashable,
    formula: str | None,
) -> Prepared:
    """Find the named columns, make them fit for their parts, and leave out unusable rows."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("The table must be a DataFrame, such as pt.read_table(path) gives.")
    rows = table.rename(columns=_heading).reset_index(drop=True)
    x, y = _find(rows, x), _find(rows, y)
    group, subject = (None if name is None else _find(rows, name) for name in (group, subject))
    used = [name for name in (x, y, group, subject) if name is not None]
    if len(set(used)) < len(used):
        raise InputError(f"Each part needs a column of its own, but you named {_listed(used)}.")

    if formula:
        used += [name for name in columns_used(formula, Frame(rows)) if name not in used]
    notes: list[str] = []
    rows = _complete(rows, used, notes)
    rows[y] = _response(rows[y], notes)
    if (days := _days(rows[x])) is not None:
        rows, x = rows.drop(columns=x), str(days.name)
        rows[x] = days
    rows[x] = _numbers(rows[x], "predictor")
    if group is not None:
        rows[group] = _labels(rows[group], notes)
        rows = _without_tiny_groups(rows, group, notes)
        if rows[group].nunique() == 1:
            notes.append(f"Only one {group} is left, so there are no groups to compare.")
            group = None
    for name in x, y:
        if rows[name].nunique() < 2:
            raise InputError(f"{name!r} is {cell(rows[name].iloc[0])} in every row. It must vary.")
    data = Prepared(rows, x, y, group, subject, notes)
    for name, own in data.by_group().items():
        if subject is not None and own[subject].nunique() < 2:
            raise InputError(
                f"The rows of {name!r} all have the same {subject}. One subject cannot show how "
                "subjects vary. Leave out that group, or leave out subject=."
            )
    return data


def _heading(name: Hashable) -> str:
    """The name as text that a formula can hold between backticks."""
    return str(name).replace("`", "'")


def _folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


def _find(rows: pd.DataFrame, name: Hashable) -> str:
    """The column with this name, forgiving capitals and spaces."""
    names = list(rows.columns)
    found = [n for n in names if n == _heading(name)] or [
        n for n in names if _folded(n) == _folded(str(name))
    ]
    if len(found) == 1:
        return found[0]
    close = difflib.get_close_matches(str(name), names, 1, 0.5)
    raise InputError(
        f"The table has {'several columns' if found else 'no column'} called {name!r}. "
        + (f"Did you mean {close[0]!r}? " if close and not found else "")
        + f"Its columns are {_listed(names, 30)}."
    )


def _complete(rows: pd.DataFrame, used: list[str], notes: list[str]) -> pd.DataFrame:
    gaps = rows[used].isna()
    complete = rows[~gaps.any(axis=1)].copy()
    lacking = ", ".join(f"{count} with no {name}" for name, count in gaps.sum().items() if count)
    if len(complete) < FEWEST_ROWS:
        raise InputError(
            f"A curve needs at least {FEWEST_ROWS} complete rows, and the table has {len(complete)}"
            + (f" ({lacking})." if lacking else ".")
        )
    if lacking:
        notes.append(f"{len(rows) - len(complete)} of {len(rows)} rows were left out: {lacking}.")
    return complete


def _response(column: pd.Series, notes: list[str]) -> pd.Series:
    """The column as numbers; two labels, such as no and yes, become 0 and 1."""
    labels = sorted({_folded(str(value)) for value in column.unique()[:100]})
    if pd.api.types.is_numeric_dtype(column) or len(labels) != 2 or any(map(looks_numeric, labels)):
        return _numbers(column, "response")
    notes.append(f"The mean of {column.name} is the chance of {labels[1]!r}, not {labels[0]!r}.")
    return (column.astype(str).map(_folded) == labels[1]).astype(float)


def _numbers(column: pd.Series, part: str) -> pd.Series:
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    if (bad := ~np.isfinite(numbers)).any() or column.dtype.kind in "mM":
        # In a column of text, the cell to blame is one that no country would take for a number.
        cells = sorted(map(str, column[bad if bad.any() else ~bad].unique()), key=looks_numeric)
        advice = (
            f"Correct such cells, or read the file with missing={cells[0]!r} if that is no value."
            if 2 * sum(map(looks_numeric, column.astype(str))) > len(column)
            else "Put any unit in the heading, and write dates as 2024-03-31. If the column holds "
            "categories, make it the group."
        )
        raise InputError(
            f"The {part} {column.name!r} must hold numbers, but has {_listed(cells, 3)}. {advice}"
        )
    return numbers


def _days(column: pd.Series) -> pd.Series | None:
    """The days since the first date, named for that, if the column holds dates."""
    if pd.api.types.is_numeric_dtype(column) or column.astype(str).str.fullmatch(r"\d+").all():
        return None
    tried = (pd.to_datetime(column, format=form, errors="coerce") for form in DATE_FORMATS)
    readings = [dates for dates in tried if dates.notna().all()]
    if not readings:
        return None
    dates = readings[0]
    if not all(dates.equals(other) for other in readings):
        raise InputError(
            f"The dates in {column.name!r}, such as {column.iloc[0]!r}, could have the day or the "
            f"month first. Write them as 2024-03-31, or convert the column with "
            "pd.to_datetime(column, dayfirst=True), or dayfirst=False."
        )
    start = dates.min().normalize()
    return ((dates - start) / pd.Timedelta(days=1)).rename(f"days since {start:%Y-%m-%d}")


def _labels(column: pd.Series, notes: list[str]) -> pd.Categorical:
    """The column as categories. Spellings that differ only in capitals or spaces are one."""
    if pd.api.types.is_numeric_dtype(column):
        return pd.Categorical(column).rename_categories(cell)
    texts, usual = column.astype(str), dict[str, str]()
    spelling = {text: usual.setdefault(_folded(text), text) for text in texts.value_counts().index}
    if merged := [f"{odd!r} as {text!r}" for odd, text in spelling.items() if odd != text]:
        notes.append(f"In {column.name}, these were read alike: {', '.join(merged[:5])}.")
    return pd.Categorical(texts.map(spelling))


def _without_tiny_groups(rows: pd.DataFrame, group: str, notes: list[str]) -> pd.DataFrame:
    sizes = rows[group].value_counts(sort=False)
    tiny = list(sizes.index[sizes < FEWEST_IN_GROUP])
    kept = rows[~rows[group].isin(tiny)].copy()
    if len(sizes) - len(tiny) > MOST_GROUPS or len(kept) < max(FEWEST_ROWS, len(rows) / 2):
        raise InputError(
            f"{group!r} has {len(sizes)} different values in {len(rows)} rows. Groups need "
            f"{FEWEST_IN_GROUP} rows each, and there can be {MOST_GROUPS} at most. Choose a column "
            f"with fewer, or None. If it names subjects that were measured repeatedly, pass "
            f"subject={group!r}."
        )
    if tiny:
        notes.append(
            f"Left out, for having under {FEWEST_IN_GROUP} rows: {group} {_listed(tiny)}. "
            "Check for a misspelling, or merge small groups."
        )
    kept[group] = kept[group].cat.remove_unused_categories()
    return kept


def _listed(items: Iterable[str], most: int = 8) -> str:
    texts = [*map(repr, items)]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
