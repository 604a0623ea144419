"""Explorers that fit curves to data."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from polytutor import datasets
from polytutor.algebra.inputs import read_degree
from polytutor.errors import InputError
from polytutor.plots.choosing import BELOW_LEGEND
from polytutor.plots.explore.explorer import MOST_STOPS, Explorer, slider, stage, stops
from polytutor.plots.polynomials import curves, shown, x_grid
from polytutor.plots.style import BLACK, GREY, labelled_axes, line_style
from polytutor.regression.curve import fit
from polytutor.regression.formula import fit_formula
from polytutor.regression.inputs import name_of, read_columns
from polytutor.regression.validation import cross_validate


def degree(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    max_degree: int | None = None,
    folds: int | ArrayLike | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Explorer:
    """Raise the degree, and watch training error fall while validation error turns back up."""
    if x is None or y is None:
        _refuse_only_one(x, y)
        x, y, folds = _study_hours(folds)
    xs, data = read_columns(x, y)
    folds = min(10, len(xs)) if folds is None else folds
    max_degree = _room_for(xs) if max_degree is None else max_degree
    degrees = range(1, read_degree(max_degree, "max_degree") + 1)
    errors = cross_validate(x, y, degrees, folds)

    left, right = stage(panels=2)
    grid = _scatter(left, xs, data.y, xlabel or name_of(x, "x"), ylabel or name_of(y, "y"))
    left.margins(y=0.25)
    errors.plot(right)
    fitted = {each: fit(xs, data.y, each).predict(grid) for each in degrees}

    def draw(chosen: int) -> str:
        left.plot(grid, fitted[chosen], **line_style(0))
        right.axvline(chosen, ymax=BELOW_LEGEND, color=BLACK, linewidth=6, alpha=0.2)
        return (
            f"Degree {chosen}: training error {shown(errors.training_mse[chosen - 1], 4)}, "
            f"validation error {shown(errors.mse[chosen - 1], 4)}.\n"
            f"Validation error is least at degree {errors.best_degree}; "
            f"the one-standard-error rule picks degree {errors.one_se_degree}."
        )

    subject = "A polynomial fitted to data, beside its mean squared errors against degree."
    return Explorer(left, subject, {"degree": slider("degree", degrees, 1)}, draw)


def moved_point(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    degree: int | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
) -> Explorer:
    """Move one point, under a polynomial and a natural spline with as many coefficients."""
    if x is None or y is None:
        _refuse_only_one(x, y)
        x = np.arange(31)
        y = 10 + 3 * np.sin(x / 5)
    xs, data = read_columns(x, y)
    degree = _room_for(xs) if degree is None else read_degree(degree)
    xlabel = xlabel or name_of(x, "x")
    left, right = stage(panels=2)
    grid = _scatter(left, xs, data.y, xlabel, ylabel or name_of(y, "y"))

    reach = float(np.ptp(data.y)) or 1.0
    left.set_ylim(data.y.min() - 1.1 * reach, data.y.max() + 1.1 * reach)
    distinct = np.unique(xs)
    places = distinct[np.linspace(0, len(distinct) - 1, MOST_STOPS).round().astype(int)].tolist()
    moves = stops(-reach, reach)
    first_place, first_move = places[MOST_STOPS // 6], moves[-1]
    before = _both_curves(xs, data.y, degree, grid)

    def shifts(row: int, move: float) -> dict[str, np.ndarray]:
        # Least squares is linear in y, so a fit to the move alone is how far the curve moves.
        return _both_curves(xs, np.where(np.arange(len(xs)) == row, move, 0.0), degree, grid)

    first_shifts = shifts(int(np.argmax(xs == first_place)), first_move)
    most = 1.2 * np.abs(list(first_shifts.values())).max()
    labelled_axes(right, xlabel, "how far the curve moved")
    right.set(xlim=left.get_xlim(), ylim=(-most, most))
    right.axhline(0, color=GREY, linewidth=0.8)
    for index, name in enumerate(before):
        right.plot([], [], label=name, **line_style(index))
    right.legend(loc="lower right")

    def draw(place: float, move: float) -> str:
        row = int(np.argmax(xs == place))
        left.plot([place, place], data.y[row] + [0, move], ":o", color=BLACK, markevery=[1])
        right.axvline(place, color=BLACK, linestyle=":")
        distance = np.abs(grid - place)
        is_far = distance >= np.quantile(distance, 0.75)
        findings = []
        for index, (name, shift) in enumerate(shifts(row, move).items()):
            left.plot(grid, before[name] + shift, **line_style(index))
            right.plot(grid, shift, **line_style(index))
            findings.append(f"the {name} by up to {shown(np.abs(shift[is_far]).max(), 2)}")
        return (
            f"The point at {shown(place)} is moved by {shown(move)}. "
            f"In the quarter of the range farthest from it,\nthat moves {' and '.join(findings)}."
        )

    sliders = {
        "point": slider("point at", places, first_place),
        "move": slider("move by", moves, first_move),
    }
    subject = f"A polynomial and a natural spline, each with {degree + 1} coefficients, refitted."
    return Explorer(left, subject, sliders, draw)


def _refuse_only_one(x: ArrayLike | None, y: ArrayLike | None) -> None:
    if x is not None or y is not None:
        raise InputError("Give both x and y, or neither to explore the example.")


def _both_curves(
    x: np.ndarray, y: np.ndarray, degree: int, grid: np.ndarray
) -> dict[str, np.ndarray]:
    spline = fit_formula(f"y ~ ns(x, df = {degree})", {"x": x, "y": y})
    fits = {"polynomial": fit(x, y, degree), "spline": spline}
    return {name: np.asarray(each.predict({"x": grid})) for name, each in fits.items()}


def _room_for(x: np.ndarray) -> int:
    """A degree up to 10 that leaves half the distinct x to spare, as holding out a fold needs."""
    return min(10, max(1, len(np.unique(x)) // 2 - 1))


def _scatter(ax: Axes, x: np.ndarray, y: np.ndarray, xlabel: str, ylabel: str) -> np.ndarray:
    """Draw the data, and give the x values at which to draw curves through them."""
    if x.min() == x.max():
        raise InputError(f"Every x is {shown(x[0])}. A curve needs at least two different values.")
    span = (x.min(), x.max())
    curves({}, span, xlabel=xlabel, ylabel=ylabel, points=(x, y), ax=ax)
    return x_grid(span)


def _study_hours(folds: Any) -> tuple[Any, Any, Any]:
    data = datasets.load("study_hours")
    return data["hours"], data["score"], data["fold"] if folds is None else folds
