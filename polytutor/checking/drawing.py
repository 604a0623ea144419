"""The data that a matplotlib figure draws, read without importing matplotlib."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from polytutor.checking.guard import attempt
from polytutor.checking.snapshot import JSON, is_a, snapshot
from polytutor.checking.values import read_values
from polytutor.notation import Unreadable

MAX_SERIES = 400
MAX_POINTS = 15_000  # in all; a line is first thinned to LINE_POINTS
LINE_POINTS = 1000

_ADVICE = "Give the axes that you drew on, as made by `fig, ax = plt.subplots()`."
_TOO_MUCH = f"That draws over {MAX_SERIES} series or {MAX_POINTS:,} points. Draw fewer."


@dataclass(frozen=True, eq=False)
class Series:
    """Points in order of x, and whether a line joins them."""

    x: np.ndarray
    y: np.ndarray
    joined: bool

    @classmethod
    def of(cls, x: Any, y: Any, joined: bool) -> "Series":
        """The series with these points, in whatever order they come."""
        x, y = np.atleast_1d(x, y)
        order = np.lexsort((y, x))
        return cls(x[order], y[order], joined)

    def to_data(self) -> JSON:
        """The series as JSON."""
        return [self.x.tolist(), self.y.tolist(), self.joined]


@dataclass(frozen=True, eq=False)
class Drawing:
    """Some series, and whether they were drawn or only handed in as numbers."""

    series: list[Series]
    drawn: bool


def capture_drawing(answer: object) -> JSON:
    """The series of an Axes, a Figure, `plt`, what a plotting call returned, or (x, y) pairs."""
    series, error = attempt(lambda: _series_drawn(answer))
    if error is not None:
        return {"other": "large" if type(error) is Unreadable else "object"}
    if series is not None:
        return {"drawn": series}
    captured = snapshot(answer)
    return {"pairs": captured} if isinstance(captured, list) else captured


def read_drawing(captured: JSON) -> Drawing:
    """The series in untrusted JSON."""
    match captured:
        case {"drawn": []}:
            raise Unreadable(
                f"No line, point or bar is drawn there (shading is not read, and `plt.show()` "
                f"starts a new figure). {_ADVICE}"
            )
        case {"pairs": [[int() | float(), *_], _] as pair}:
            listed, drawn = [pair], False
        case {"drawn": list(listed)} | {"pairs": list(listed)} if listed:
            drawn = "drawn" in captured
        case {"other": "large"}:
            raise Unreadable(_TOO_MUCH)
        case _:
            raise Unreadable(_ADVICE)
    series: list[Series] = []
    points = 0
    for each in listed:
        series.append(_read_series(each))
        points += series[-1].x.size
        if len(series) > MAX_SERIES or points > MAX_POINTS:
            raise Unreadable(_TOO_MUCH)
    return Drawing(series, drawn)


def _read_series(captured: JSON) -> Series:
    match captured:
        case [xs, ys, *style]:
            x, y = (read_values(each, None, _ADVICE).numbers for each in (xs, ys))
            if x.shape == y.shape and x.ndim < 2:
                # Bare numbers do not say how they are drawn: they are a curve if they could be.
                joined = style[0] is True if style else x.size > 1 and (x[1:] > x[:-1]).all()
                return Series.of(x, y, bool(joined))
    raise Unreadable(_ADVICE)


def _series_drawn(answer: Any) -> list[JSON] | None:
    axes = _axes_of(answer)
    if axes is None:
        return None
    series: list[JSON] = []
    points = 0
    for xy, joined in (each for ax in dict.fromkeys(axes) for each in _points_on(ax)):
        xy = np.ma.filled(np.ma.asarray(xy, dtype=float), np.nan)
        xy = xy[np.isfinite(xy).all(axis=1)]
        if joined and len(xy) > LINE_POINTS:
            kept = np.linspace(0, len(xy) - 1, LINE_POINTS).round().astype(int)
            xy = xy[np.argsort(xy[:, 0])[kept]] if _is_smooth(xy) else xy
        points += len(xy)
        if len(series) >= MAX_SERIES or points > MAX_POINTS:
            raise Unreadable(_TOO_MUCH)
        if len(xy):
            series.append([*xy.T.tolist(), joined])
    return series


def _is_smooth(xy: np.ndarray) -> bool:
    """Whether a line can lose points and keep its shape, as one through noisy data cannot."""
    y = xy[np.argsort(xy[:, 0]), 1]
    return bool(abs(np.diff(y)).sum() <= 20 * np.ptp(y))


def _axes_of(answer: Any) -> list[Any] | None:
    """Every Axes that the answer is, holds or belongs to; None if it is no part of a figure."""
    if isinstance(answer, ModuleType) and answer.__name__ == "matplotlib.pyplot":
        return answer.gcf().axes if answer.get_fignums() else []
    if is_a(answer, "matplotlib.figure", "FigureBase"):
        return list(answer.axes)
    if is_a(answer, "matplotlib.artist", "Artist"):
        return [answer.axes] if answer.axes else []
    if isinstance(answer, np.ndarray) and answer.dtype == object:
        answer = list(answer.flat[:MAX_SERIES])
    if isinstance(answer, list | tuple):
        artists = [
            each for each in answer[:MAX_SERIES] if is_a(each, "matplotlib.artist", "Artist")
        ]
        return [ax for each in artists for ax in _axes_of(each) or []] if artists else None
    return None


def _points_on(ax: Any) -> Iterator[tuple[Any, bool]]:
    for line in ax.lines:
        # `axhline` and `axvline` are placed partly by the frame, and are decoration.
        if line.get_visible() and line.get_transform() is ax.transData:
            yield _points_of(line), line.get_linestyle() != "None"
    for dots in ax.collections:
        if dots.get_visible() and is_a(dots, "matplotlib.collections", "PathCollection"):
            yield dots.get_offsets(), False
    for bars in ax.containers:
        if is_a(bars, "matplotlib.container", "BarContainer") and len(bars):
            yield [_top_of(bar, bars.orientation) for bar in bars], False


def _points_of(line: Any) -> np.ndarray:
    """A line's points; those of `ax.step` are filled in, as straight pieces would not show it."""
    if line.get_drawstyle() == "default" or len(line.get_xydata()) < 2:
        return line.get_xydata()
    x, y = line.get_path().vertices.T
    grid = np.linspace(x.min(), x.max(), LINE_POINTS)
    return np.column_stack([grid, np.interp(grid, x, y)])


def _top_of(bar: Any, orientation: str) -> tuple[float, float]:
    x, y = bar.get_center()
    return (bar.get_width(), y) if orientation == "horizontal" else (x, bar.get_height())
