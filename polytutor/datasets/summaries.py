"""Rows that sum or average other rows, known by their arithmetic and their shape.

A row may equal a sum or a mean by luck. So each match is given a rough *chance*: how often an
ordinary row would come as close. Chances multiply, across columns and across a family of rows.
A row whose shape stands out need only come near, since totals are often rounded or out of date.
Rows that look like all the others stay, unless their arithmetic is beyond doubt.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SURE, DOUBTFUL = 5e-4, 0.025  # below these chances a row is left out, or is pointed out
BEYOND_DOUBT = 2e-5  # in place of SURE, for rows that are shaped like all the others
STANDS_OUT = 0.02  # the chance that a row of data has a summary's shape
WEAK = 0.05  # a match above this chance says nothing about a row of ordinary shape
TOWERS = 3  # an inexact total is this many times the largest of its rows, or half that if set off
ROUGH = 0.2  # the least chance of a match that is only rough
NEAR_MEAN = 0.3  # a rounded or outdated mean may be out by this many standard deviations
UNEXPLAINED = 10  # how much each number or row that matches nothing counts against the rest
STATISTICS = 4  # about how many of them a row of data has a chance to match
NEARLY = 0.05  # a total may be out by this share, and far less surely by half
SAMPLE = 25  # the rows that show to how many decimals a column is written
LAST_ROWS = 8  # the longest block of summaries at an end of the table


@dataclass(frozen=True)
class Figures:
    """A table's numbers, with NaN for any other cell, and what else tells its rows apart."""

    columns: Sequence[NDArray[np.float64]]
    labels: Sequence[NDArray[np.intp]]  # for each text column, a code for each row's text
    oddness: NDArray[np.intp]  # in how many ways each row's shape stands out, up to 2
    set_off: NDArray[np.bool_]  # by a label or an empty line, and not just by a missing number
    captioned: NDArray[np.bool_]  # the last rows, if their labels show them to be no observations


class Match(NamedTuple):
    """Rows that look like summaries, and others among them that match nothing."""

    chance: float = 1.0
    rows: tuple[int, ...] = ()
    strays: tuple[int, ...] = ()
    stands_out: bool = False

    def is_sure(self, below: float = SURE) -> bool:
        return self.chance < (below if self.stands_out else BEYOND_DOUBT)


def find_summaries(figures: Figures) -> tuple[list[int], list[int]]:
    """The rows that surely summarise others, and those that may."""
    sure, doubtful = _by_arithmetic(figures)
    sure |= set(np.flatnonzero(figures.captioned).tolist())
    return sorted(sure), sorted(doubtful - sure)


def _by_arithmetic(figures: Figures) -> tuple[set[int], set[int]]:
    sure: set[int] = set()
    rest = np.arange(len(figures.oddness))
    while figures.columns:
        # Summaries stand below their rows or, less often, above them.
        down, up = _Search(figures, rest, rarity=1), _Search(figures, rest[::-1], rarity=4)
        subtotals = min(down.subtotals(), up.subtotals())
        if not subtotals.is_sure(below=SURE / UNEXPLAINED):
            block = min(down.closing_block(), up.closing_block())
            doubtful = set(subtotals.rows if subtotals.chance < SURE else ())
            if block.is_sure():
                return sure.union(block.rows), doubtful.union(block.strays)
            return sure, doubtful.union(block.rows if block.chance < DOUBTFUL else ())
        sure.update(subtotals.rows)
        rest = np.setdiff1d(rest, subtotals.rows)
    return sure, set()


class _Search:
    """Looks among some rows, in the order given, for those that summarise the ones before them."""

    def __init__(self, figures: Figures, rows: NDArray[np.intp], rarity: float) -> None:
        self.rows, self.rarity, self.oddness = rows, rarity, figures.oddness[rows]
        self.set_off = figures.set_off[rows]
        self.labels = [codes[rows] for codes in figures.labels]
        self.columns = [_Numbers(values[rows]) for values in figures.columns]

    def subtotals(self) -> Match:
        """The likeliest family of rows that each summarise those since the one before."""
        large = sum(column.outweighs_two_before() for column in self.columns)
        by_size = self._as_subtotals(np.flatnonzero(2 * large >= len(self.columns)), weakest=WEAK)
        return min(by_size, *map(self._as_subtotals, self._families()))

    def _as_subtotals(self, family: NDArray[np.intp], weakest: float = 1) -> Match:
        chances: dict[int, float] = {}
        misses, start, previous = 0, 0, -1
        for row in map(int, family):
            starts = [first for first in {start, previous + 1} if first < row]
            chance = min((self._chance(row, first, row) for first in starts), default=None)
            previous = row
            if chance is not None and chance <= weakest:
                chances[row], start = chance, row + 1
            elif chance is not None and (misses := misses + 1) > len(chances) + 2:
                break
        found = list(chances)
        if sum(chance < 0.5 for chance in chances.values()) < max(2, 2 * misses):
            return Match()
        # One true total must not carry the others with it.
        if math.prod(sorted(chances.values())[1:]) > WEAK:
            return Match()
        shape = STANDS_OUT if not misses and len(found) > 2 and self.oddness[found].all() else 1
        joint = math.prod(chances.values()) * UNEXPLAINED ** min(misses, 100)
        return self._match(joint * shape, found, [], all(map(self._stands_out, found)))

    def closing_block(self) -> Match:
        """The likeliest last rows to summarise all the others."""
        best, length = Match(), len(self.rows)
        for end in range(max(2, length - LAST_ROWS, length // 2 + 1), length):
            chances = {row: self._chance(row, 0, end) for row in range(end, length)}
            if min(chances.values()) >= 1 and not self.oddness[end]:
                continue
            chances = {row: min(c, self._order_chance(row, end)) for row, c in chances.items()}
            found = [row for row, chance in chances.items() if chance <= 1]
            strays = [row for row in chances if row not in found]
            # A row of data must not be swept out with the summaries under it.
            if chances[end] > (1 if self._oddness(end) else WEAK):
                continue
            # Each row after the first had several statistics that it could have matched.
            joint = chances[end] * math.prod(min(1, STATISTICS * chances[row]) for row in found[1:])
            joint *= UNEXPLAINED ** len(strays)
            # An odd shape says less where others are odd too, or where there are few others.
            odd_share = (np.count_nonzero(self.oddness[:end]) + 1 / 3) / end
            shape = min(1, max(STANDS_OUT, odd_share)) ** self._oddness(end)
            # Under a summary, a row that is roughly another is one too, but is no evidence.
            found += [row for row in strays if self._chance(row, 0, end, roughly=True) <= 1]
            strays = [row for row in strays if row not in found]
            best = min(best, self._match(joint * shape, found, strays, self._stands_out(end)))
        return best

    def _match(self, chance: float, found: list[int], strays: list[int], stands_out: bool) -> Match:
        rows, others = (tuple(self.rows[places].tolist()) for places in (found, strays))
        return Match(chance * self.rarity, rows, others, stands_out)

    def _stands_out(self, row: int) -> bool:
        return self.set_off.item(row) or any(c.has_more_decimals(row) for c in self.columns)

    def _oddness(self, row: int) -> int:
        return self.oddness.item(row) or self._stands_out(row)

    def _families(self) -> Iterator[NDArray[np.intp]]:
        """Sets of rows that are alike: odd, or labelled as one of the last rows is."""
        yield np.flatnonzero(self.oddness)
        for codes in self.labels:
            for code in np.unique(codes[-LAST_ROWS:]):
                yield np.flatnonzero(codes == code)

    def _chance(self, row: int, start: int, end: int, roughly: bool = False) -> float:
        """The chance of this row's likeness to the sums or means of those from start to end."""
        filled = [c for c in self.columns if c.has(row) and c.count(start, end)]
        roughly = roughly or (row == end and self.set_off.item(row))
        sums = [column.as_sum(row, start, end, roughly) for column in filled]
        means = [column.as_mean(row, start, end, roughly) for column in filled]
        matches = list(map(min, sums, means))
        misses = matches.count(math.inf)
        has_label = self.oddness[row] or bool(self.labels)
        if misses == len(filled) or (misses and not has_label) or misses > 100:
            return math.inf
        if end - start == 1:  # A group of one row is its own subtotal, which proves nothing.
            return math.inf if misses else 1.0
        chance = math.prod(min(match, UNEXPLAINED) for match in matches)
        # A row that may pick a sum here and a mean there has many more ways to match.
        is_mixed = min(sums.count(math.inf), means.count(math.inf)) > misses
        return chance * UNEXPLAINED if is_mixed else chance

    def _order_chance(self, row: int, end: int) -> float:
        """The same for a row of medians, extremes, counts or standard deviations."""
        filled = [c for c in self.columns if c.has(row) and c.count(0, end) > 1]
        for chances in zip(*(column.as_others(row, end) for column in filled), strict=True):
            if max(chances) <= 1:
                # Data often repeat an extreme or a median, so only a row's shape can tell.
                return min(1, STATISTICS * math.prod(chances)) if self.oddness[row] else 1.0
        return math.inf


class _Numbers:
    """One column. Each `as_` method gives the chance of a match, or infinity for no match."""

    def __init__(self, values: NDArray[np.float64]) -> None:
        self.values = values
        self._present = np.isfinite(values)
        self._sums = np.append(0, np.cumsum(np.where(self._present, values, 0)))
        self._counts = np.append(0, np.cumsum(self._present))

    def has(self, row: int) -> bool:
        return self._present.item(row)

    def count(self, start: int, end: int) -> int:
        return self._counts.item(end) - self._counts.item(start)

    def has_more_decimals(self, row: int) -> bool:
        """Whether this row is written more finely than those just above it, as a mean often is."""
        above = map(_last_place, self._between(max(0, row - SAMPLE), row).tolist())
        return self.has(row) and _last_place(self.values.item(row)) < min(above, default=0)

    def outweighs_two_before(self) -> NDArray:
        size = abs(self.values)
        return np.append([0, 0], size[2:] >= (1 - NEARLY) * (size[1:-1] + size[:-2]))[: len(size)]

    def as_sum(self, row: int, start: int, end: int, roughly: bool) -> float:
        value, total = self.values.item(row), self._sums.item(end) - self._sums.item(start)
        miss = abs(value - total)
        if miss > abs(total) / 2:
            return math.inf
        others = self._between(start, end)
        is_rounding = miss <= self._unit(value) * math.sqrt(len(others)) / 2 + 1e-9 * abs(total)
        is_near = miss <= NEARLY * abs(total)
        is_telling = np.count_nonzero(others) > 2 and not _continues(others, value)
        size = max(1, abs(value) / abs(others).max()) if is_telling else 1
        # Even in skewed data, a value k times the largest so far comes once in k² or k³ rows.
        if is_near and is_rounding:
            return self._coincidence(row, others, miss) / size**3
        if size < (TOWERS / 2 if roughly else TOWERS) or (row > end and not roughly):
            return math.inf
        if is_near:
            return 2 * NEARLY / size**2
        return ROUGH / size**2 if abs(value) > self._largest_before.item(row) else math.inf

    def as_mean(self, row: int, start: int, end: int, roughly: bool) -> float:
        mean = (self._sums.item(end) - self._sums.item(start)) / self.count(start, end)
        chance = self._as_rounded(mean, row, start, end)
        if chance <= 1 or not roughly:
            return chance
        others, miss = self._between(start, end), abs(self.values.item(row) - mean)
        if miss >= NEAR_MEAN * others.std():
            return math.inf
        chance = self._coincidence(row, others, miss)
        is_rounded = self.values.item(row) in {round(mean, -zeros) for zeros in range(1, 9)}
        return chance if is_rounded else min(1, ROUGH + chance)

    def as_others(self, row: int, end: int) -> list[float]:
        others = self._between(0, end)
        figures = np.median(others), others.min(), others.max(), len(others), others.std(ddof=1)
        return [self._as_rounded(float(figure), row, 0, end) for figure in figures]

    def _as_rounded(self, figure: float, row: int, start: int, end: int) -> float:
        value = self.values.item(row)
        miss = abs(value - figure)
        if miss > 0.5 or miss > 0.501 * _last_place(value) + 1e-9 * abs(figure):
            return math.inf
        return self._coincidence(row, self._between(start, end), miss)

    def _coincidence(self, row: int, others: NDArray[np.float64], miss: float) -> float:
        """The share of the column's values, or of its range, that is as close as this value."""
        value = self.values.item(row)
        if _continues(others, value):
            return 1.0
        window = max(self._unit(value), 2 * miss)
        spread = max(others.max(), value) - min(others.min(), value)
        return float(max(window / (spread + window), np.mean(others == value)))

    def _between(self, start: int, end: int) -> NDArray[np.float64]:
        return self.values[start:end][self._present[start:end]]

    def _unit(self, value: float) -> float:
        return min(_last_place(value), self._usual_unit)

    @cached_property
    def _largest_before(self) -> NDArray[np.float64]:
        return np.maximum.accumulate(np.append(0, np.where(self._present, abs(self.values), 0)))

    @cached_property
    def _usual_unit(self) -> float:
        places = sorted(map(_last_place, self.values[self._present][:SAMPLE].tolist()))
        return places[len(places) // 2]


def _continues(others: NDArray[np.float64], value: float) -> bool:
    """Whether the value only goes on counting or doubling, as 3 does after 1, 2 or 8 after 2, 4."""
    if len(others) < 2:
        return False
    first, second = others[-2:]
    return math.isclose(value - second, second - first) or (value, second) == (
        2 * second,
        2 * first,
    )


def _last_place(value: float) -> float:
    """The size of a number's last decimal place.

    >>> _last_place(5.43), _last_place(1200.0)
    (0.01, 1.0)
    """
    return 10.0 ** -len(f"{value:.9f}".rstrip("0").partition(".")[2])
