"""Explorers of a polynomial that is given, not fitted."""

import numpy as np

from polytutor.algebra.exact import Exact
from polytutor.algebra.inputs import Number, Span, read_degree, read_interval, read_number
from polytutor.algebra.polynomial import Polynomial
from polytutor.errors import InputError
from polytutor.plots.explore.explorer import Explorer, slider, stage, stops
from polytutor.plots.polynomials import (
    PolynomialLike,
    coefficient_name,
    curves,
    draw_center,
    draw_chord_and_tangent,
    draw_turning_points,
    read_polynomial,
    shown,
    turning_text,
    x_grid,
)
from polytutor.plots.style import GREY, labelled_axes, line_style


def coefficients(
    f: PolynomialLike = (1, -2, 0.5, 0.25),
    interval: Span = (-4, 3),
    *,
    degree: int = 3,
    xlabel: str = "x",
    ylabel: str = "y",
) -> Explorer:
    """A slider for each coefficient up to `degree`, with the curve's turning points marked."""
    f, x = read_polynomial(f), x_grid(interval)
    y = f(x)
    height = float(np.ptp(y)) or abs(float(y[0])) or 1.0
    starts = [*map(float, f.coefficients), *[0.0] * (read_degree(degree) - f.degree)]
    sliders = {}
    for power, start in enumerate(starts):
        # Far enough either side of zero to change the sign, and to move the curve visibly.
        reach = max(2 * abs(start), height / 2 / np.abs(x).max() ** power)
        sliders[f"b{power}"] = slider(coefficient_name(power), stops(-reach, reach), start)

    ax = labelled_axes(stage()[0], xlabel, ylabel)
    bottom, top = y.min() - height / 2, y.max() + height / 2
    ax.set(xlim=(x[0], x[-1]), ylim=(bottom, top))
    ax.grid(alpha=0.3)
    # The y axis stretches to hold the curve, so what depends on it is redrawn at each move.
    ax.plot(x, y, color=GREY, linestyle=":", animated=True)
    ax.yaxis.set_animated(True)

    def draw(*values: float) -> str:
        g = Polynomial(values, f.symbol)
        heights = g(x)
        margin = 0.05 * np.ptp(heights)
        ax.set_ylim(min(bottom, heights.min() - margin), max(top, heights.max() + margin))
        ax.plot(x, heights, **line_style(0))
        draw_turning_points(ax, g, x)
        return f"The curve {g}\n{turning_text(g)}."

    subject = f"A curve of {ylabel} against {xlabel}, with a diamond on each turning point."
    return Explorer(ax, subject, sliders, draw)


def chord_and_tangent(
    f: PolynomialLike = (2, 0.6, -0.05),
    interval: Span = (0, 10),
    *,
    start: Number | None = None,
    xlabel: str = "x",
    ylabel: str = "y",
) -> Explorer:
    """Slide a chord and a tangent along a curve, and shrink the step until they agree."""
    f, (low, high) = read_polynomial(f), read_interval(interval)
    ax = curves(f, (low, high), xlabel=xlabel, ylabel=ylabel, ax=stage()[0])
    ax.margins(y=0.15)
    places, steps = stops(low, high), stops(0, (high - low) / 2)[1:]
    sliders = {
        "start": slider("start", places, _first_place(start, "start", places, 0.2, (low, high))),
        "step": slider("step", steps, 1.0 if high - low >= 2 else _near(steps, 0.5)),
    }

    def draw(start: float, step: float) -> str:
        caption = draw_chord_and_tangent(
            ax, f, read_number(start, "start"), read_number(step, "step")
        )
        ax.legend(ax.lines[-2:], ["chord", "tangent"], loc="best")
        return caption

    subject = f"A chord and a tangent on the curve {f}, of {ylabel} against {xlabel}."
    return Explorer(ax, subject, sliders, draw)


def centering(
    f: PolynomialLike = (10, 0.5, -0.02, 0.001),
    interval: Span = (8, 14),
    *,
    center: Number | None = None,
    xlabel: str = "x",
    ylabel: str = "y",
) -> Explorer:
    """Move the center: the z axis and the coefficients change, and the curve stays."""
    f, (low, high) = read_polynomial(f), read_interval(interval)
    ax = curves(f, (low, high), xlabel=xlabel, ylabel=ylabel, ax=stage(top=0.76)[0])
    places = stops(low, high)
    start = _first_place(center, "center", places, 0.5, (low, high))

    above = ax.secondary_xaxis("top")
    above.set_animated(True)

    def draw(center: float) -> str:
        raw, centered = draw_center(ax, above, f, read_number(center, "center"))
        return f"Raw: {raw}\nCentered at {shown(center)}: {centered}"

    subject = f"One curve of {ylabel} against {xlabel}, with an axis above that is 0 at the center."
    return Explorer(ax, subject, {"center": slider("center", places, start)}, draw)


def _first_place(
    given: Number | None,
    name: str,
    places: list[float],
    share: float,
    interval: tuple[Exact, Exact],
) -> float:
    """Where a slider along x starts: as given, or else about this share of the way along."""
    if given is None:
        return _near(places, share)
    place, (low, high) = float(read_number(given, name)), interval
    if not low <= place <= high:
        raise InputError(
            f"{name} {shown(place)} is outside the interval ({low}, {high}). Widen it."
        )
    return place


def _near(values: list[float], share: float) -> float:
    """The value that is about this share of the way along: a whole number, if one is close."""
    index, reach = round(share * (len(values) - 1)), len(values) // 10
    close = values[max(index - reach, 0) : index + reach + 1]
    return min(close, key=lambda value: (value % 1 != 0, abs(value - values[index])))
