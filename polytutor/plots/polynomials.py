"""Plots of curves that are given, not fitted, and the parts of them that explorers draw too."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from polytutor.algebra.exact import ROUNDED_DIGITS, Exact, exact_text
from polytutor.algebra.features import power_name
from polytutor.algebra.inputs import (
    Number,
    Span,
    is_many,
    read_column,
    read_degree,
    read_interval,
    read_number,
    read_sequence,
)
from polytutor.algebra.polynomial import Polynomial
from polytutor.algebra.ranges import power_ranges
from polytutor.errors import InputError
from polytutor.plots.style import (
    BLACK,
    GREEN,
    GREY,
    SKY,
    VERMILION,
    describe,
    dot_style,
    labelled_axes,
    line_style,
    literal,
    shade_extrapolation,
)

if TYPE_CHECKING:
    from matplotlib.axes._secondary_axes import SecondaryAxis

# A polynomial, its coefficients or a sympy expression; a curve may also be any function or fit.
PolynomialLike: TypeAlias = "Polynomial | Iterable[Number] | sp.Expr"
Curve: TypeAlias = "PolynomialLike | Callable[[Any], Any]"

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
CROWD = 60
CURVE_POINTS = 401


def curves(
    functions: "Curve | Mapping[str, Curve] | Sequence[Curve]",
    interval: Span,
    *,
    xlabel: str = "x",
    ylabel: str = "y",
    observed: ArrayLike | None = None,
    points: tuple[ArrayLike, ArrayLike] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot {label: function}, shaded outside the `observed` x, with `points=(xs, ys)` as dots."""
    x = x_grid(interval)
    labelled = functions if isinstance(functions, Mapping) else {"": functions}
    lines = {str(label): heights(f, x) for label, f in labelled.items()}
    dots = None if points is None else _read_points(points)
    seen = None if observed is None else read_column(observed, "observed")

    ax = labelled_axes(ax, xlabel, ylabel)
    alt = [_axes_text(xlabel, ylabel, x)]
    for index, (label, y) in enumerate(lines.items()):
        ax.plot(x, y, label=literal(label), **line_style(index))
        alt.append(f"{label or 'The curve'}: {_course_text(y)}.")
    if dots is not None:
        is_crowd = len(dots[0]) > CROWD
        look: dict[str, Any] = (
            {"color": GREY, **dot_style(len(dots[0]))} if is_crowd else {"s": 22, "color": BLACK}
        )
        ax.scatter(*dots, linewidths=0, zorder=1 if is_crowd else 3, **look)
        alt.append(f"Dots mark {len(dots[0]):,} points.")
    if seen is not None:
        shade_extrapolation(ax, (seen.min(), seen.max()), (x[0], x[-1]))
        alt.append(f"The data run from {shown(seen.min())} to {shown(seen.max())}.")
    if ax.get_legend_handles_labels()[0]:
        ax.legend()
    return describe(ax, " ".join(alt))


def chord_and_tangent(
    f: PolynomialLike,
    start: Number,
    interval: Span,
    step: Number = 1,
    *,
    xlabel: str = "x",
    ylabel: str = "y",
    ax: Axes | None = None,
) -> Axes:
    """Plot a polynomial with its chord from `start` over one `step`, and its tangent there."""
    f, start, step = read_polynomial(f), read_number(start, "start"), read_number(step, "step")
    if step == 0:
        raise InputError("step is 0, and a chord needs two different points. Try step=1.")
    x = x_grid(_stretched(interval, start, start + step))
    ax = curves(f, (x[0], x[-1]), xlabel=xlabel, ylabel=ylabel, ax=ax)
    finding = draw_chord_and_tangent(ax, f, start, step)
    ax.legend()
    return describe(ax, f"{_axes_text(xlabel, ylabel, x)} The curve is {f}. {finding}")


def centering(
    f: PolynomialLike,
    center: Number,
    interval: Span,
    *,
    xlabel: str = "x",
    ylabel: str = "y",
    ax: Axes | None = None,
) -> Axes:
    """Plot one curve with two axes: x below, and z = x - center above."""
    f, center = read_polynomial(f), read_number(center, "center")
    x = x_grid(_stretched(interval, center))
    ax = curves(f, (x[0], x[-1]), xlabel=xlabel, ylabel=ylabel, ax=ax)
    curve = ax.lines[-1]
    raw, centered = draw_center(ax, ax.secondary_xaxis("top"), f, center)
    ax.legend([curve], [f"{raw}\n= {centered}"], framealpha=1)
    return describe(
        ax,
        f"{_axes_text(xlabel, ylabel, x)} An axis above measures from the center, {shown(center)}. "
        f"The one curve is both {raw} and {centered}.",
    )


def power_range(
    interval: Span, power: int, center: Number = 0, *, xlabel: str = "x", ax: Axes | None = None
) -> Axes:
    """Plot a power of x - center over an interval, with its ends and its extremes marked."""
    power, center = read_degree(power, "power"), read_number(center, "center")
    x, ends = x_grid(interval), read_interval(interval)
    extremes = power_ranges(interval=ends, degree=power, center=center)[power]
    z = Polynomial([-center, 1])
    letter = xlabel if len(xlabel) == 1 and (center == 0 or xlabel != "z") else "x"
    name = power_name(letter, power)
    if center != 0:
        shift = f"{letter} {'+' if center < 0 else '-'} {shown(abs(center))}"
        name = f"{power_name('z', power)} = {power_name(f'({shift})', power)}"

    feature = z**power
    ax = curves(feature, ends, xlabel=xlabel, ylabel=name, ax=ax)
    ax.axhspan(float(extremes.low), float(extremes.high), color=SKY, alpha=0.12, zorder=0)
    findings = [f"ends: {listed([feature(end) for end in ends])}"]
    ax.plot(x[[0, -1]], feature(ends), "o", color=BLACK, mfc="white", ms=13, label=findings[0])
    for word, value, places, marker, color in [
        ("lowest", extremes.low, extremes.low_at, "v", VERMILION),
        ("highest", extremes.high, extremes.high_at, "^", GREEN),
    ]:
        findings.append(f"{word}: {shown(value)}, at {letter} = {listed(places)}")
        ax.plot(np.array(places, float), feature(places), marker, color=color, label=findings[-1])
    ax.legend(labelspacing=0.8)
    return describe(ax, f"{_axes_text(xlabel, name, x)} {'; '.join(findings).capitalize()}.")


def sweep(
    f: PolynomialLike,
    power: int,
    values: Iterable[Number],
    interval: Span,
    *,
    xlabel: str = "x",
    ylabel: str = "y",
    ax: Axes | None = None,
) -> Axes:
    """Plot a polynomial for several values of one coefficient, with the turning points marked."""
    f, power, x = read_polynomial(f), read_degree(power, "power", lowest=0), x_grid(interval)
    numbers = [read_number(value, "Each of values") for value in read_sequence(values, "values")]
    family = {
        f"{coefficient_name(power)} = {shown(value)}": _with_coefficient(f, power, value)
        for value in numbers
    }
    ax = curves(family, (x[0], x[-1]), xlabel=xlabel, ylabel=ylabel, ax=ax)
    for index, member in enumerate(family.values()):
        draw_turning_points(ax, member, x, line_style(index)["color"])
    if any(x[0] <= turn <= x[-1] for g in family.values() for turn in g.turning_points()):
        ax.plot([], [], "D", color=GREY, label="turning point")
        ax.legend()
    findings = (f"With {label} the curve {turning_text(g)}." for label, g in family.items())
    return describe(ax, " ".join([_axes_text(xlabel, ylabel, x), *findings]))


def coefficient_name(power: int) -> str:
    """The name that the lessons give to the coefficient of a power.

    >>> coefficient_name(2)
    'β₂'
    """
    return "β" + str(power).translate(SUBSCRIPTS)


def _with_coefficient(f: Polynomial, power: int, value: Exact) -> Polynomial:
    coefficients = [*f.coefficients, *[0] * (power - f.degree)]
    coefficients[power] = value
    return Polynomial(coefficients, f.symbol)


def _stretched(interval: Span, *points: Exact) -> tuple[Exact, Exact]:
    """The interval, widened if need be so that no marked point is left off the curve."""
    reach = [*read_interval(interval), *points]
    return min(reach), max(reach)


def _read_points(points: Any) -> tuple[np.ndarray, np.ndarray]:
    pair = list(points) if is_many(points) else []
    if len(pair) != 2:
        raise InputError("points must be a pair (xs, ys): all the x values, then all the y values.")
    xs, ys = read_column(pair[0], "The points' x"), read_column(pair[1], "The points' y")
    if len(xs) != len(ys):
        raise InputError(f"points has {len(xs)} x values but {len(ys)} y values. Pair them up.")
    return xs, ys


def _axes_text(xlabel: str, ylabel: str, x: np.ndarray) -> str:
    return f"Plot of {ylabel} against {xlabel}, from {shown(x[0])} to {shown(x[-1])}."


def _course_text(y: np.ndarray) -> str:
    """Where a curve starts and ends, and any peak or dip between."""
    y = y[np.isfinite(y)]
    if not y.size:
        return "has no values here"
    parts = [f"starts at {y[0]:.4g}"]
    for index, verb in sorted([(y.argmax(), "peaks"), (y.argmin(), "bottoms out")]):
        if y[index] not in (y[0], y[-1]):
            parts.append(f"{verb} at {y[index]:.4g}")
    return f"{', '.join(parts)} and ends at {y[-1]:.4g}"


def read_polynomial(f: Any) -> Polynomial:
    """A polynomial from itself, its coefficients or a sympy expression."""
    if isinstance(f, Polynomial):
        return f
    if isinstance(f, sp.Expr):
        return Polynomial.from_sympy(f)
    if is_many(f):
        return Polynomial(f)
    raise InputError(
        f"This needs a polynomial, such as pt.Polynomial([2, 0.6, -0.05]), not {reprlib.repr(f)}."
    )


def x_grid(interval: Any) -> np.ndarray:
    """Enough points across the interval to draw a smooth curve."""
    low, high = read_interval(interval)
    if low == high:
        raise InputError(f"interval ({low}, {high}) has no width. Give two different ends.")
    return np.linspace(float(low), float(high), CURVE_POINTS)


def heights(f: Any, x: np.ndarray) -> np.ndarray:
    """The function or fit at each x, whether it takes arrays or only one number at a time."""
    if not callable(f) or isinstance(f, sp.Expr):
        f = read_polynomial(f)
    if isinstance(f, Polynomial):
        return f(x)
    try:
        y = f(x.copy())
    except (TypeError, ValueError):
        y = [f(point) for point in x.tolist()]
    if y is None or y is ...:
        raise InputError(f"The function gave {y}, not a number. Does it end with `return`?")
    if np.size(y) not in (1, x.size):
        raise InputError(f"The function must give one number for each x, not {reprlib.repr(y)}.")
    return np.broadcast_to(np.asarray(y, dtype=float).ravel(), x.shape)


def shown(number: Any, digits: int = ROUNDED_DIGITS) -> str:
    """A number as a label shows it."""
    return exact_text(read_number(number, "A label"), digits)


def listed(numbers: Sequence[Any]) -> str:
    """Numbers as a sentence lists them."""
    *others, last = map(shown, numbers)
    return f"{', '.join(others)} and {last}" if others else last


def draw_chord_and_tangent(ax: Axes, f: Polynomial, start: Exact, step: Exact) -> str:
    """Draw the chord over one step and the tangent at its start, and say what they show."""
    end = start + step
    change, slope = f.change(start, end), f.slope(start)
    chord = f"chord from {shown(start)} to {shown(end)}: change {shown(change)}"
    if step != 1:
        chord += f", or {shown(change / step)} per unit"
    tangent = f"tangent at {shown(start)}: slope {shown(slope)}"

    ends = np.array([start, end], dtype=float)
    y = f(ends)
    ax.plot([*ends, ends[1]], [y[0], *y], color=GREY, linestyle=":", linewidth=1.2)
    ax.plot(ends, y, color=VERMILION, linewidth=2, marker="o", zorder=4, label=chord)
    # However small the step, the tangent stays long enough to see.
    length = max(abs(float(step)), np.ptp(ax.get_xlim()) / 8)
    reach = np.copysign(length, float(step)) * np.array([-0.75, 1.5])
    along = y[0] + float(slope) * reach
    ax.plot(ends[0] + reach, along, color=GREEN, linestyle="--", linewidth=2, label=tangent)
    return f"{chord.capitalize()}.\n{tangent.capitalize()}."


def draw_turning_points(ax: Axes, f: Polynomial, x: np.ndarray, color: str = BLACK) -> None:
    """Put a diamond on each turning point within the span of x."""
    turns = np.array([turn for turn in f.turning_points() if x[0] <= turn <= x[-1]], dtype=float)
    ax.plot(turns, f(turns), linestyle="none", marker="D", color=color, zorder=4)


def turning_text(f: Polynomial) -> str:
    """Where the curve turns, to four digits, in words."""
    turns = [shown(turn, 4) for turn in f.turning_points()]
    return f"turns at {f.variable} = {' and '.join(turns)}" if turns else "never turns"


def draw_center(ax: Axes, above: "SecondaryAxis", f: Polynomial, center: Exact) -> tuple[str, str]:
    """Mark the center, make the axis `above` measure z, and give the raw and centered forms."""
    # Its own center aside, a polynomial in z is drawn like any other.
    raw = Polynomial(f.coefficients, f.symbol)
    centered, _, definition = str(raw.centered_at(center)).partition(", where ")
    shift = float(center)
    ax.axvline(shift, color=VERMILION, linestyle="--", linewidth=1.2)
    ax.plot([shift], f([center]), color=VERMILION, marker="o", zorder=4)
    above.set_functions((partial(np.add, -shift), partial(np.add, shift)))
    above.set_xlabel(definition)
    return str(raw), centered
