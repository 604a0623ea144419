"""Rows that sum or average other rows, known by their arithmetic and their shape.

A row may equal a sum or a mean by luck. So each match is given a rough *chance*: how often an
ordinary row would come as close. Chances multiply, across columns and across a family of rows.
A row that is set off need only come near, since totals are often rounded or out of date.
Rows that look like all the others stay, unless their arithmetic is beyond doubt.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice
from statistics import median_high
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polytutor.datasets.columns import Column
from polytutor.datasets.limits import SAMPLE_ROWS
from polytutor.datasets.not_data import APART, FOREIGN, LAST_ROWS, NEW_LABEL, STRAY, odd_shapes

SURE, DOUBTFUL = 5e-4, 0.025  # below these chances a row is left out, or is pointed out
BEYOND_DOUBT = 2e-5  # in place of SURE, for rows that may be shaped like data
ODD_SHAPE = 0.02  # the least chance that a row of data has a summary's shape
WEAK = 0.05  # a match above this chance says nothing about a row of ordinary shape
ROUGH = 0.2  # the least chance of a match that is only rough
UNEXPLAINED = 10.0  # how much each number or row that matches nothing counts against the rest
NEARLY = 0.05  # rounding may put a total out by this share at most
STATISTICS = 4  # about how many of them a row of data has a chance to match
NEIGHBOURS = 40  # the numbers above a row that show their column's spread and decimals

STANDS_OUT = APART | FOREIGN | STRAY  # not a new label alone, which a group of one row has too
SET_OFF = STANDS_OUT | NEW_LABEL


class Finding(NamedTuple):
    """Rows that surely summarise others and rows that may, with the chance that it is luck."""

    chance: float = math.inf
    sure: tuple[int, ...] = ()
    doubtful: tuple[int, ...] = ()


def find_summaries(columns: Sequence[Column], lines: NDArray[np.intp]) -> tuple[set[int], set[int]]:
    """The rows that surely summarise others, and those that may."""
    numbers = [column.numbers for column in columns if column.holds_numbers]
    labels = [column.codes for column in columns if not column.is_mostly_numbers]
    sure: set[int] = set()
    if not numbers:
        return sure, set()
    with np.errstate(all="ignore"):  # sums of huge numbers may overflow, and then match nothing
        rows, signs = np.arange(len(lines)), odd_shapes(columns, lines)
        while True:
            # Summaries stand below their rows or, less often, above them.
            down = _Search(rows, signs, list(map(_Numbers.of, numbers)), labels)
            up = down.reversed(rarity=4)
            subtotals = min(down.subtotals(), up.subtotals())
            if not subtotals.sure:
                block = min(down.closing_block(), up.closing_block())
                doubtful = {*subtotals.doubtful, *block.doubtful, *down.suspects()}
                return sure.union(block.sure), doubtful
            sure.update(subtotals.sure)
            rest = ~np.isin(rows, subtotals.sure)
            rows, signs = rows[rest], signs[rest]
            numbers, labels = [n[rest] for n in numbers], [codes[rest] for codes in labels]


@dataclass
class _Search:
    """Looks among some rows, in the order given, for those that summarise the ones before them."""

    rows: NDArray[np.intp]
    signs: NDArray[np.uint8]
    columns: list["_Numbers"]
    labels: list[NDArray[np.intp]]  # for each text column, a code for each row's text
    rarity: float = 1  # how much less often summaries stand this way round

    def reversed(self, rarity: float) -> "_Search":
        columns, labels = [c.reversed() for c in self.columns], [c[::-1] for c in self.labels]
        return _Search(self.rows[::-1], self.signs[::-1], columns, labels, rarity)

    def subtotals(self) -> Finding:
        """The likeliest family of rows that each summarise those since the one before.

        A family is the rows that are odd, or labelled as one of the last rows is, or large.
        """
        families = [self.signs, self.signs & SET_OFF] if np.count_nonzero(self.signs) else []
        for codes in self.labels:
            # A label that comes twice running is no subtotal's, unless the last is a grand total.
            top = codes[:-1][:SAMPLE_ROWS]
            possible = set(codes[-LAST_ROWS:].tolist()) - set(top[1:][top[1:] == top[:-1]].tolist())
            families += [codes == code for code in possible]
        findings = [self._as_subtotals(family.nonzero()[0].data) for family in families]
        if any(self._large_at_end):
            findings.append(self._as_subtotals((2 + self._large(start=0).nonzero()[0]).data, WEAK))
        return min(findings, key=lambda f: (f.chance, -len(f.sure)), default=Finding())

    @cached_property
    def _large_at_end(self) -> list[bool]:
        return self._large(start=-LAST_ROWS).tolist()

    def _large(self, start: int) -> NDArray[np.bool_]:
        """For each row from two after `start`, whether it mostly outweighs the two before it."""
        size = abs(np.array([column.values[start:] for column in self.columns]))
        outweighs = size[:, 2:] >= (1 - NEARLY) * (size[:, 1:-1] + size[:, :-2])
        return outweighs.sum(axis=0) >= len(size) / 2

    def _as_subtotals(self, family: Iterable[int], weakest: float = 1) -> Finding:
        """These rows as subtotals. One whose chance is above `weakest` counts as a miss."""
        chances: dict[int, float] = {}
        misses, start, previous = 0, 0, -1
        for row in family:
            # The member before may have been a row of data, or a subtotal that is out of date.
            starts, previous = [first for first in {start, previous + 1} if first < row], row
            roughly = self._is_set_off(row)
            chance = min((self._chance(row, s, row, roughly) for s in starts), default=math.inf)
            if chance <= weakest:
                chances[row], start = chance, row + 1
            elif starts and (misses := misses + 1) > len(chances) + 2:
                break
        # One true total must not carry the others with it.
        others = sorted(chances.values())[1:]
        if math.prod(others) > WEAK or sum(c < 0.5 for c in chances.values()) < max(2, 2 * misses):
            return Finding()
        found = list(chances)
        chance = self.rarity * math.prod(chances.values()) * UNEXPLAINED ** min(misses, 100)
        if not misses and len(found) > 2 and self.signs[found].all():
            chance *= ODD_SHAPE
        is_set_off = all(self._is_set_off(row) or self._is_finer(row) for row in found)
        rows = tuple(self.rows[found].tolist())
        if chance < (SURE / UNEXPLAINED if is_set_off else BEYOND_DOUBT):
            return Finding(chance, sure=rows)
        return Finding(chance, doubtful=rows if chance < SURE else ())

    def closing_block(self) -> Finding:
        """The likeliest last rows to summarise all the others."""
        length = len(self.rows)
        ends = range(max(2, length - LAST_ROWS, length // 2 + 1), length)
        likely = [end for end in ends if self._is_set_off(end) or self._is_near(end, 0)]
        return min(map(self._as_block, likely), default=Finding())

    def suspects(self) -> list[int]:
        """The last rows, if they may be summaries that are out of date."""
        end = length = len(self.rows)
        while end > max(2, length - LAST_ROWS) and self.signs[end - 1] & SET_OFF:
            end -= 1
        if end == length and any(self._large_at_end[-1:]):  # An ordinary row shows by its size.
            row = length - 1
            has_own_label = any(codes[row] not in codes[:row] for codes in self.labels)
            if self._chance(row, 0, row, roughly=True) < (ROUGH if has_own_label else DOUBTFUL):
                return [self.rows.item(row)]
        if end == length:
            return []
        apart = 0 if (self.signs[:end] & APART).any() else APART  # no sign where it is common
        return [
            self.rows.item(row)
            for row in range(end, length)
            if self.signs[row] & apart or self._chance(row, 0, end, roughly=True) <= 1
        ]

    def _as_block(self, end: int) -> Finding:
        """The rows from `end` on, as summaries of those before it."""
        signs = self.signs.item(end)
        first = self._as_statistic(end, end, roughly=bool(signs & STANDS_OUT))
        stands_out = first <= 1 and (signs & STANDS_OUT or self._is_finer(end))
        if first > (1 if signs or stands_out else WEAK):
            return Finding()
        below = range(end + 1, len(self.rows))
        later = [self._as_statistic(row, end, self._is_set_off(row)) for row in below]
        chance = self.rarity * first
        chance *= math.prod(min(1, STATISTICS * c) if c <= 1 else UNEXPLAINED for c in later)
        # An odd shape says less where others are odd too, or where there are few others.
        odd_share = max(ODD_SHAPE, (np.count_nonzero(self.signs[:end]) + 1 / 3) / end)
        oddness = 2 if signs & STRAY else min(2, signs.bit_count() or bool(stands_out))
        shaped = chance * min(1, odd_share) ** oddness
        rows = tuple(self.rows[end:].tolist())
        is_sure = shaped < SURE if stands_out else chance < BEYOND_DOUBT
        if is_sure:
            # A row of data must not be swept out with the summaries under it.
            matches = [stands_out or first < SURE, *(c <= 1 for c in later)]
            return Finding(shaped, tuple(compress(rows, matches)), rows)
        return Finding(shaped, doubtful=rows if shaped < DOUBTFUL else ())

    def _is_set_off(self, row: int) -> bool:
        return bool(self.signs.item(row) & SET_OFF)

    def _is_near(self, row: int, start: int) -> bool:
        """Whether any number is near a sum or a mean: a quick test that most rows fail."""
        for column in self.columns:
            value, (total, count) = column.values.item(row), column.total_and_count(start, row)
            mean = total / (count or 1)
            if abs(value - total) <= NEARLY * abs(total) or _is_rounded(mean, value):
                return True
        return False

    def _is_finer(self, row: int) -> bool:
        return any(column.is_finer(row) for column in self.columns)

    def _chance(self, row: int, start: int, end: int, roughly: bool) -> float:
        """The chance of this row's likeness to the sums or means of those from start to end."""
        if not roughly and row == end and not self._is_near(row, start):
            return math.inf
        filled = [c for c in self.columns if c.has(row) and c.counts[end] != c.counts[start]]
        pairs = [c.as_sum_and_mean(row, start, end, roughly, len(filled)) for c in filled]
        misses = pairs.count((UNEXPLAINED, UNEXPLAINED))
        if misses == len(filled) or (misses and not self.signs[row] and not self.labels):
            return math.inf
        if end - start == 1:  # A group of one row is its own subtotal, which proves nothing.
            return math.inf if misses else 1
        # A row that may pick a sum here and a mean there has many more ways to match.
        mixed = UNEXPLAINED * math.prod(map(min, pairs))
        return min(mixed, *map(math.prod, zip(*pairs, strict=True)))

    def _as_statistic(self, row: int, end: int, roughly: bool) -> float:
        """The same for the rows before `end`, or for their medians, extremes and so on."""
        chance = self._chance(row, 0, end, roughly)
        if chance > SURE and (row > end or self._is_set_off(row)):
            filled = [c for c in self.columns if c.has(row) and c.counts[end] != c.counts[0]]
            for chances in zip(*(column.as_others(row, end) for column in filled), strict=True):
                if max(chances) <= 1:
                    # Data often repeat an extreme or a median, so only a row's shape can tell.
                    other = STATISTICS * math.prod(chances) if self.signs[row] else 1
                    return min(chance, other, 1)
        return chance


@dataclass
class _Numbers:
    """One column. Each `as_` method gives the chances of matches, or UNEXPLAINED for no match."""

    values: NDArray  # NaN for a cell that is no number
    sums: Sequence[float]  # running totals, up to each row
    counts: Sequence[int]  # likewise
    step: int = 1  # -1 if those run backwards

    @classmethod
    def of(cls, values: NDArray) -> "_Numbers":
        sums, present = np.concatenate([[0.0], values]), np.isfinite(values)
        if np.count_nonzero(present) == len(values):
            return cls(values, sums.cumsum(out=sums).data, range(len(sums)))
        sums[1:][~present] = 0
        return cls(values, sums.cumsum(out=sums).data, np.append(0, present).cumsum().data)

    def reversed(self) -> "_Numbers":
        return _Numbers(self.values[::-1], self.sums[::-1], self.counts[::-1], -self.step)

    def has(self, row: int) -> bool:
        return self.counts[row + 1] != self.counts[row]

    def total_and_count(self, start: int, end: int) -> tuple[float, int]:
        total = self.step * (self.sums[end] - self.sums[start])
        return total, abs(self.counts[end] - self.counts[start])

    def is_finer(self, row: int) -> bool:
        """Whether the value has more decimals than those above it, as a mean often has."""
        place, above = _last_place(self.values.item(row)), self._numbers(0, row)
        return bool(above) and all(place < _last_place(other) for other in above)

    def as_sum_and_mean(
        self, row: int, start: int, end: int, roughly: bool, columns: int
    ) -> tuple[float, float]:
        """A row that is large or middling in one column often is in all of its `columns`.

        So their rough matches share the weight of one.
        """
        value, others = self.values.item(row), self._numbers(start, end)
        total, count = self.total_and_count(start, end)
        as_sum, as_mean = UNEXPLAINED, _as_rounded(mean := total / count, value, others)
        if (miss := abs(value - total)) <= abs(total) / 2:
            # Even in skewed data, a value k times the largest so far comes once in k² or k³ rows.
            is_telling = len(others) - others.count(0) > 2 and not _continues(others, value)
            size = min(1e6, max(1, abs(value) / max(map(abs, others)))) if is_telling else 1
            rounding = max(_last_place(value), _unit(value, others) * math.sqrt(count)) / 2
            if miss <= min(rounding + 1e-9 * abs(total), NEARLY * abs(total)):
                as_sum = _coincidence(value, others, miss) / size**3
            elif roughly and size > 1.2:
                as_sum = (ROUGH / size**2) ** (1 / columns)
        # A mean moves by about its standard error as rows are added or corrected.
        if as_mean > 1 and roughly:
            drift = np.std(others) * max(0.3, count**-0.5) + _last_place(value) / 2
            if (miss := abs(value - mean)) < drift:
                is_round = value in {round(mean, -zeros) for zeros in range(1, 9)}
                as_mean = _coincidence(value, others, miss) if is_round else ROUGH ** (1 / columns)
        return as_sum, as_mean

    def as_others(self, row: int, end: int) -> list[float]:
        """The value as a median, minimum, maximum, count and standard deviation."""
        above = self.values[:end][np.isfinite(self.values[:end])]
        spread = above.std(ddof=1) if len(above) > 1 else math.nan
        figures = np.median(above), above.min(), above.max(), len(above), spread
        value, others = self.values.item(row), self._numbers(0, end)
        return [_as_rounded(float(figure), value, others) for figure in figures]

    def _numbers(self, start: int, end: int) -> list[float]:
        """The last few numbers in these rows."""
        upwards: Sequence[float] = self.values[start:end][::-1].data
        return list(islice(filter(math.isfinite, upwards), NEIGHBOURS))[::-1]


def _as_rounded(figure: float, value: float, others: list[float]) -> float:
    is_match = _is_rounded(figure, value)
    return _coincidence(value, others, abs(value - figure)) if is_match else UNEXPLAINED


def _is_rounded(figure: float, value: float) -> bool:
    miss = abs(value - figure)
    return miss <= 0.5 and miss <= 0.501 * _last_place(value) + 1e-9 * abs(figure)


def _coincidence(value: float, others: list[float], miss: float) -> float:
    """The share of the other values, or of their range, that is as close as this value."""
    if _continues(others, value):
        return 1
    window = max(_unit(value, others), 2 * miss)
    spread = max(*others, value) - min(*others, value)
    return max(window / (spread + window), others.count(value) / len(others))


def _continues(others: list[float], value: float) -> bool:
    """Whether the value only goes on counting or doubling, as 3 does after 1, 2 or 8 after 2, 4."""
    first, second = [math.nan, *others[-2:]][-2:]
    return math.isclose(value - second, second - first) or value == 2 * second == 4 * first


def _unit(value: float, others: list[float]) -> float:
    """The last decimal place of the value or, if that is finer, the usual one above it."""
    return min(_last_place(value), median_high(map(_last_place, others[-5:])))


def _last_place(value: float) -> float:
    """The size of a number's last decimal place.

    >>> _last_place(5.43), _last_place(1200.0)
    (0.01, 1.0)
    """
    return 10.0 ** -len(f"{value:.9f}".rstrip("0").partition(".")[2])
