"""The key for a plot, which is judged by the data drawn and never by its pixels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from polytutor.checking.drawing import Drawing, Series, capture_drawing, read_drawing
from polytutor.checking.key import Form, Key, frozen
from polytutor.checking.slips import FACTORS, factor_name, slip
from polytutor.checking.snapshot import JSON
from polytutor.checking.verdict import CORRECT, Picture, Verdict
from polytutor.errors import InputError
from polytutor.notation import Unreadable

# Shares of the right series' width or height.
TOLERANCE = 0.002  # about a pixel
COARSEST = 0.1  # how far a line through few points may cut the corners of its curve
STEP_WIDTH = 0.05  # the widest rise that can stand for a jump
SHORT, LONG = 0.15, 0.3  # how far an end of a curve may fall short, or run on
DENSE = 20  # so many points along a curve show it as well as a line does
SPARE_SERIES = 3  # besides those asked for; more would let a student draw every guess


@dataclass(frozen=True)
class Plot(Key):
    """The lines, points and bars of an Axes, or a list of (x, y) series."""

    series: Any

    def __post_init__(self) -> None:
        try:
            drawing = read_drawing(capture_drawing(self.series))
        except Unreadable as problem:
            raise InputError(f"{self.series!r} cannot be a plot key. {problem}") from None
        self.settle(series=frozen([series.to_data() for series in drawing.series]))

    @cached_property
    def right(self) -> list[Series]:
        """The series that must be drawn."""
        return [Series.of(*series) for series in self.series]

    @property
    def form(self) -> Form:
        return Form(self.kind)

    @property
    def text(self) -> str:
        return self.show(Drawing(self.right, drawn=True))

    @classmethod
    def capture(cls, form: Form, answer: object) -> JSON:
        return capture_drawing(answer)

    @classmethod
    def read(cls, form: Form, captured: JSON) -> Drawing:
        return read_drawing(captured)

    @classmethod
    def show(cls, reading: Drawing) -> str:
        return "; ".join(
            f"{'a line' if s.joined else f'{s.x.size:,} points'} from x = {s.x[0]:g} to {s.x[-1]:g}"
            for s in reading.series[:8]
        )

    def compare(self, reading: Drawing) -> Verdict:
        with np.errstate(all="ignore"):
            return self.accept(reading) or self.explain(reading)

    def status_under(self, other: "Plot", reading: Drawing) -> str:
        with np.errstate(all="ignore"):
            verdict = other.accept(reading)
        return verdict.status if verdict else "wrong"

    def accept(self, reading: Drawing) -> Verdict | None:
        """The verdict if every right series is among those drawn, and None if one is not."""
        if self.is_crowded(reading):
            return None
        candidates = self.candidates(reading)
        matches = [[s for s in candidates if _follows(s, right)] for right in self.right]
        if not all(matches):
            return None
        if not reading.drawn:
            return Verdict(
                "wrong-form", "Those are the right numbers. Draw them, and give the axes."
            )
        for right, found in zip(self.right, matches, strict=True):
            if not any(_spans(series, right) for series in found):
                return Verdict("wrong-form", "That is the right curve, over another range of x.")
            if not any(s.joined or s.x.size >= min(DENSE, right.x.size) for s in found):
                return Verdict(
                    "wrong-form", "Those points are on the right curve. Draw it as a line."
                )
        return CORRECT

    def is_crowded(self, reading: Drawing) -> bool:
        """Whether so many curves, or sets of points, are drawn that one could be right by luck."""
        curves = [s for s in reading.series if s.joined and s.x[0] < s.x[-1]]
        # Points drawn a group at a time are no guesses, unless the groups cover the same xs.
        wanted = {right.x.size for right in self.right}
        clouds = [s for s in reading.series if not s.joined and s.x.size > 1 and s.x.size in wanted]
        clouds += [s for s in reading.series if s.x.size == 1 and 1 in wanted]
        return len(curves) + len(clouds) > len(self.right) + SPARE_SERIES

    def explain(self, reading: Drawing) -> Verdict:
        """The verdict on a plot that is wrong."""
        if self.is_crowded(reading):
            return Verdict("wrong", "Too much is drawn here. Draw only what the question asks for.")
        candidates = self.candidates(reading)
        missing = next(r for r in self.right if not any(_follows(s, r) for s in candidates))
        spare = [s for s in candidates if not any(_follows(s, right) for right in self.right)]
        what = "curve" if missing.joined else "set of points"
        if not spare:
            return Verdict(
                "wrong",
                f"What you drew is right, but a {what} is missing.",
                mistake="series-missing",
            )
        nearest = min(spare, key=lambda s: (s.joined != missing.joined, _distance(s, missing)))
        verdict = _slip_in(nearest, missing) or Verdict(
            "wrong", f"A {what} is not the one asked for. Work out one of its points by hand."
        )
        return replace(verdict, picture=_picture(nearest, missing))

    def candidates(self, reading: Drawing) -> list[Series]:
        """The series that could be a right one: each as drawn, and all the points together."""
        clouds = [series for series in reading.series if not series.joined]
        if len(clouds) < 2:
            return reading.series
        x, y = np.concatenate([s.x for s in clouds]), np.concatenate([s.y for s in clouds])
        # Among many sets of points, one that happens to lie along a curve does not count as it.
        few, wanted = len(clouds) <= SPARE_SERIES, {right.x.size for right in self.right}
        kept = [s for s in reading.series if few or s.joined or s.x.size in wanted]
        return [*kept, Series.of(x, y, joined=False)]


def _extent(values: np.ndarray) -> float:
    """The spread of the values, or their size if they are all but equal."""
    size = abs(values).max()
    spread = np.ptp(values)
    return float(spread if spread > 1e-9 * size + 1e-12 else max(size, 1e-6))


def _follows(given: Series, right: Series) -> bool:
    return _same_points(given, right) or (right.joined and _same_curve(given, right))


def _same_points(given: Series, right: Series) -> bool:
    if given.x.size != right.x.size:
        return False
    # Sorting pairs is upset by near ties in x. Shadows cast in several directions are not.
    directions = np.array([[1, 0], [0, 1], [0.6, 0.8], [0.8, -0.6]])
    scaled = directions / [_extent(right.x), _extent(right.y)]
    shadows = [np.sort(scaled @ [series.x, series.y]) for series in (given, right)]
    return bool(abs(shadows[0] - shadows[1]).max() <= TOLERANCE)


def _same_curve(given: Series, right: Series) -> bool:
    """Whether the two are one curve on two grids, wherever both are drawn."""
    low, high = max(given.x[0], right.x[0]), min(given.x[-1], right.x[-1])
    if not high - low >= _extent(right.x) / 4 or (not given.joined and given.x.size < 4):
        return False
    height = _extent(right.y)
    for series, other in (given, right), (right, given):
        inside = (low <= series.x) & (series.x <= high)
        x = series.x[inside]
        gap = abs(series.y[inside] - np.interp(x, other.x, other.y))
        allowed = np.minimum(_corner_cut(other, series, x), COARSEST * height) + TOLERANCE * height
        if not (gap <= allowed + _jumps(other, x)).all():
            return False
    return True


def _jumps(line: Series, at: np.ndarray) -> np.ndarray:
    """The height of any step that the line takes near each x, where each grid draws it its way."""
    rises = abs(np.diff(line.y))
    around = np.pad(rises, 1)
    sudden = rises > 5 * np.maximum(around[:-2], around[2:])
    narrow = np.diff(line.x) < STEP_WIDTH * _extent(line.x)
    piece = np.clip(np.searchsorted(line.x, at) - 1, 0, rises.size - 1)
    return np.where(sudden & narrow, rises, 0)[piece]


def _corner_cut(line: Series, other: Series, at: np.ndarray) -> np.ndarray:
    """How far the line's straight pieces may be from its curve: nothing at its own points."""
    knots = np.unique(line.x)
    piece = np.clip(np.searchsorted(knots, at), 1, knots.size - 1)
    bend = np.maximum(_bends(line, knots), _bends(other, knots))
    return (at - knots[piece - 1]) * (knots[piece] - at) * np.maximum(bend[piece - 1], bend[piece])


def _bends(series: Series, at: np.ndarray) -> np.ndarray:
    """The size of the second derivative near each x, as the series' own points show it."""
    x, first = np.unique(series.x, return_index=True)
    if x.size < 3:
        return np.zeros(at.size)
    slopes = np.diff(series.y[first]) / np.diff(x)
    return np.interp(at, x[1:-1], abs(2 * np.diff(slopes) / (x[2:] - x[:-2])))


def _spans(given: Series, right: Series) -> bool:
    overshoots = np.array([right.x[0] - given.x[0], given.x[-1] - right.x[-1]]) / _extent(right.x)
    return bool(((overshoots >= -SHORT) & (overshoots <= LONG)).all())


def _distance(given: Series, right: Series) -> float:
    return float(abs(np.interp(right.x, given.x, given.y) - right.y).mean())


def _slip_in(given: Series, right: Series) -> Verdict | None:
    if _follows(Series.of(given.y, given.x, given.joined), right):
        return slip("axes-swapped")
    if np.array_equal(given.x, np.arange(given.x.size)) and given.x.size > 2:
        spread = np.linspace(right.x[0], right.x[-1], given.x.size)
        if _follows(replace(given, x=spread), right):
            return slip("x-left-out")
    for factor in FACTORS:
        if _follows(replace(given, y=given.y / factor), right):
            return slip(factor_name(factor, right.y))
    return None


def _picture(given: Series, right: Series) -> Picture:
    if right.joined:
        xs = np.union1d(*(np.linspace(s.x[0], s.x[-1], 100) for s in (given, right)))
        curves = (np.interp(xs, s.x, s.y, left=np.nan, right=np.nan) for s in (given, right))
        return Picture.of(xs, *curves)
    yours = np.append(given.y, right.y * np.nan)
    theirs = np.append(given.y * np.nan, right.y)
    return Picture.of(np.append(given.x, right.x), yours, theirs, joined=False)
