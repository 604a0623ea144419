"""Calls that learn something from the data (a mean, knots, levels) and keep it for new data."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from polytutor.algebra.design.arguments import Arguments
from polytutor.algebra.design.bases import Polynomials, Scaling, Splines
from polytutor.algebra.design.factors import (
    Intervals,
    Levels,
    as_factor,
    even_breaks,
    interval_names,
)
from polytutor.algebra.design.values import MAX_COLUMNS, Value, check_size, listed
from polytutor.algebra.inputs import MAX_DEGREE
from polytutor.algebra.orthogonal import OrthogonalPolynomials, TooFewValues
from polytutor.errors import InputError
from polytutor.notation import Unreadable
from polytutor.notation.terms import deparse, names_in
from polytutor.notation.tree import Call, Group, Node


@dataclass(frozen=True)
class Learned:
    """How to compute a call on any data: `transform` of the values of `inputs`."""

    transform: Callable[..., Value]
    inputs: tuple[Node, ...] = ()
    depends_on_rows: bool = True  # whether other rows, with the same levels, would teach another


def unwrapped(node: Node) -> Node:
    """The node without the brackets and `I()` around it."""
    match node:
        case Group(inner):
            return unwrapped(inner)
        case Call("I", (argument,)):
            return unwrapped(argument.value)
    return node


def _finite(call: Arguments, node: Node) -> np.ndarray:
    return call.evaluate.frame.finite(deparse(node), call.evaluate.numbers(node))


def _poly(call: Arguments) -> Learned:
    if len(call.others) == 1 and not names_in(*call.others):
        call.nodes["degree"] = call.others.pop()
    inputs = (call.node("x"), *call.others)
    if not all(map(names_in, inputs)):
        raise Unreadable(
            f"R reads every unnamed argument of `{call.label}` as a column. Put the column first, "
            "and name the others: `degree = ` and `raw = `."
        )
    degree = call.whole("degree", 1, MAX_DEGREE, default=1)
    xs = [_finite(call, node) for node in inputs]
    if len({len(x) for x in xs}) > 1:
        raise Unreadable(f"The columns in `{call.label}` must have the same length.")
    check_size(math.comb(len(xs) + degree, degree) - 1, len(xs[0]))
    labels = tuple(deparse(unwrapped(node)) for node in inputs)
    orthogonal = []
    if not call.flag("raw"):
        for x, label in zip(xs, labels, strict=True):
            try:
                orthogonal.append(OrthogonalPolynomials.on(x, degree))
            except TooFewValues as error:
                raise TooFewValues(degree, error.distinct, label) from None
    polynomials = Polynomials(call.label, labels, degree, tuple(orthogonal))
    return Learned(polynomials, inputs, depends_on_rows=bool(orthogonal))


def _scale(call: Arguments) -> Learned:
    x = _finite(call, call.node("x"))

    def setting(name: str, estimate: float, off: float) -> float:
        if name in call and getattr(call.column(name), "dtype", bool) != np.dtype(bool):
            return call.number(name)
        return estimate if call.flag(name, default=True) else off

    center = setting("center", x.mean(), off=0.0)
    spread = setting("scale", math.sqrt(np.sum((x - center) ** 2) / max(1, len(x) - 1)), off=1.0)
    if not spread:
        raise InputError(f"`{call.label}` divides by zero, because the column never varies.")
    return Learned(Scaling(center, spread), (call.node("x"),))


def _splines(call: Arguments) -> Learned:
    x, natural = _finite(call, call.node("x")), call.function == "ns"
    degree, intercept = call.whole("degree", 1, MAX_DEGREE, default=3), call.flag("intercept")
    boundary = np.array([x.min(), x.max()])
    if "Boundary.knots" in call:
        boundary = np.sort(_finite(call, call.node("Boundary.knots")))
    inside = x[(boundary[0] <= x) & (x <= boundary[-1])]
    if len(boundary) != 2 or boundary[0] == boundary[1] or not len(inside):
        raise InputError(f"`{call.label}` needs two different boundary knots, with data between.")
    without_knots = (1 if natural else degree) + intercept
    if "knots" in call:
        knots = np.sort(call.numbers("knots"))
    else:
        count = call.whole("df", 1, MAX_COLUMNS, default=1) - without_knots
        knots = _quantiles(inside, np.linspace(0, 1, max(count, 0) + 2)[1:-1])
    check_size(len(knots) + without_knots, len(x))
    if len(outside := knots[~((boundary[0] < knots) & (knots < boundary[1]))]):
        raise InputError(
            f"`{call.label}` has a knot at {outside[0]:g}, which is not strictly between "
            f"{boundary[0]:g} and {boundary[1]:g}. Move the knot, or use fewer."
        )
    splines = Splines(call.label, knots, boundary, degree, intercept, natural)
    all_given = "knots" in call and "Boundary.knots" in call
    return Learned(splines, (call.node("x"),), depends_on_rows=not all_given)


def _cut(call: Arguments) -> Learned:
    x, breaks = _finite(call, call.node("x")), np.sort(call.numbers("breaks"))
    if is_count := len(breaks) == 1:
        breaks = even_breaks(x, call.whole("breaks", 2, MAX_COLUMNS))
    if not np.all(np.diff(breaks) > 0):
        raise InputError(f"The breaks of `{call.label}` are not all different. Use fewer.")
    right, lowest = call.flag("right", default=True), call.flag("include.lowest")
    names = interval_names(breaks, right, lowest, call.whole("dig.lab", 1, 17, default=3))
    if "labels" in call:
        names = Levels(call.label, names, call.texts("labels")).names
    intervals = Intervals(call.label, breaks, names, right, lowest)
    return Learned(intervals, (call.node("x"),), depends_on_rows=is_count)


def _factor(call: Arguments) -> Learned:
    seen = as_factor(call.column("x")).without_unused().levels
    levels = call.texts("levels") if "levels" in call else seen
    names = call.texts("labels") if "labels" in call else levels
    return Learned(Levels(call.label, levels, names), (call.node("x"),), depends_on_rows=False)


def _relevel(call: Arguments) -> Learned:
    seen = as_factor(call.column("x")).without_unused().levels
    if isinstance(call.column("ref"), np.ndarray):
        first = seen[call.whole("ref", 1, len(seen)) - 1]
    elif (first := call.texts("ref")[0]) not in seen:
        raise InputError(f"In `{call.label}`, `ref` must be one of the levels {listed(seen)}.")
    levels = (first, *(level for level in seen if level != first))
    return Learned(Levels(call.label, levels, levels), (call.node("x"),), depends_on_rows=False)


def _summary(summarise: Callable[[np.ndarray], object], call: Arguments) -> Learned:
    call.flag("na.rm")  # accepted, though no value is ever missing
    values = np.concatenate([_finite(call, node) for node in (call.node("x"), *call.others)])
    return Learned(partial(np.array, summarise(values), dtype=float, ndmin=1))


def _quantile(call: Arguments) -> Learned:
    shares = call.numbers("probs") if "probs" in call else np.linspace(0, 1, 5)
    if not np.all((shares >= 0) & (shares <= 1)):
        raise Unreadable(f"In `{call.label}`, `probs` must lie between 0 and 1.")
    return _summary(partial(_quantiles, shares=shares), call)


def _quantiles(x: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """R's usual quantiles, which are np.quantile's, in a fraction of its time."""
    places, ordered = shares * (len(x) - 1), np.sort(x)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return below + (above - below) * (places % 1)


def _variance(x: np.ndarray) -> float:
    return float(x.var(ddof=1)) if len(x) > 1 else math.nan


FACTOR_FUNCTIONS = ("factor", "as.factor", "relevel")

# Each function's parameters, in R's order, and how it learns.
LEARNERS: dict[str, tuple[str, Callable[[Arguments], Learned]]] = {
    "poly": ("x ... degree raw", _poly),
    "polym": ("x ... degree raw", _poly),
    "scale": ("x center scale", _scale),
    "bs": ("x df knots degree intercept Boundary.knots", _splines),
    "ns": ("x df knots intercept Boundary.knots", _splines),
    "cut": ("x breaks labels include.lowest right dig.lab", _cut),
    "factor": ("x levels labels", _factor),
    "as.factor": ("x", _factor),
    "relevel": ("x ref", _relevel),
    "quantile": ("x probs na.rm", _quantile),
    "mean": ("x na.rm", partial(_summary, np.mean)),
    "median": ("x na.rm", partial(_summary, np.median)),
    "var": ("x na.rm", partial(_summary, _variance)),
    "sd": ("x na.rm", partial(_summary, lambda x: math.sqrt(_variance(x)))),
    "min": ("x ... na.rm", partial(_summary, np.min)),
    "max": ("x ... na.rm", partial(_summary, np.max)),
    "range": ("x ... na.rm", partial(_summary, lambda x: (x.min(), x.max()))),
}
