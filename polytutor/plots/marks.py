"""What the still plots and the explorers both draw: curves, chords, turning points, a z axis."""

import reprlib
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy as sp
from matplotlib.axes import Axes

from polytutor.algebra.exact import ROUNDED_DIGITS, Exact, exact_text
from polytutor.algebra.inputs import is_many, read_interval, read_number
from polytutor.algebra.polynomial import Polynomial
from polytutor.errors import InputError
from polytutor.plots.style import BLACK, GREEN, GREY, VERMILION

if TYPE_CHECKING:
    from matplotlib.axes._secondary_axes import SecondaryAxis

CURVE_POINTS = 401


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
