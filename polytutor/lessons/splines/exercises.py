"""Exercises on step functions, hinges, and cubic and natural splines."""

from collections.abc import Callable
from random import Random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.axes import Axes

import polytutor as pt
from polytutor.checking import Expression, Formula, Function, Number, Plot
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import HINGE_LEFT_OUT, column_names, nonzero


def readings_in_three_bins(rng: Random) -> dict[str, np.ndarray]:
    """Multiples of 3, so that each bin's mean is whole and rounding cannot cost a mark."""
    levels = (0, 0, 0, -21, -60, -99, -81, -39, -6)
    return {"y": np.array([level - 3 * rng.randint(1, 5) for level in levels])}


step_by_hand = Exercise(
    "step-by-hand",
    "A step by hand",
    """
    The array `y` holds accelerations, in g, at the times `x`. They are fitted by the step function
    `y ~ cut(x, c(0, 10, 20, 30))`. Set `step_height` to the fitted mean at time 24, and
    `step_coefficient` to the coefficient of the bin $(20, 30]$. Give both to 1 decimal.
    """,
    givens={
        "x": np.array([3, 6, 9, 13, 17, 20, 22, 25, 29]),
        "y": np.array([-2, -5, -8, -30, -70, -110, -90, -50, -16]),
    },
    draw=readings_in_three_bins,
    hints=[
        "Which times are above 20 and at most 30? Average their accelerations.",
        "The coefficient compares that mean with the first bin's.",
    ],
)


@step_by_hand.part(
    Number,
    Misconception(
        "bin-closed-on-the-left",
        lambda x, y: y[x >= 20].mean(),
        "You included the reading at time 20. It belongs to $(10, 20]$.",
    ),
    Misconception(
        "bins-ignored",
        lambda y: y.mean(),
        "That is the mean of all the readings. A step uses only those in its own bin.",
    ),
    decimals=1,
    unit="g",
)
def step_height(x: np.ndarray, y: np.ndarray) -> float:
    """Time 24 falls in $(20, 30]$, whose readings are <<y[x > 20]>>, with mean
    <<step_height | round(1)>>."""
    return y[(x > 20) & (x <= 30)].mean()


@step_by_hand.part(
    Number,
    Misconception(
        "level-for-change",
        lambda step_height: step_height,
        "That is the bin's mean. Its coefficient is what must be added to the intercept "
        "to get there.",
    ),
    Misconception(
        "previous-bin-as-baseline",
        lambda x, y, step_height: step_height - y[(x > 10) & (x <= 20)].mean(),
        "That is the jump from the bin before. Every coefficient compares with the *first* bin.",
    ),
    Misconception(
        "overall-mean-as-baseline",
        lambda y, step_height: step_height - y.mean(),
        "You compared the bin with the mean of all the readings. The intercept is the mean of "
        "the first bin alone.",
    ),
    decimals=1,
    unit="g",
)
def step_coefficient(x: np.ndarray, y: np.ndarray, step_height: float) -> float:
    """The intercept is the first bin's mean, <<y[x <= 10].mean() | round(2)>>. Subtracting it
    leaves <<step_coefficient | round(1)>>."""
    return step_height - y[x <= 10].mean()


past_the_knot = Exercise(
    "past-the-knot",
    "Past the knot",
    r"""
    Let $f(x) = <<poly([b0, b1])>> <<signed(b2)>>(x - <<knot>>)_+$, where $u_+$ means $\max(u, 0)$.
    For $x > <<knot>>$ this is a straight line. Set `line_past_knot` to that line, as an expression
    in `x`, multiplied out.
    """,
    givens={"b0": 5, "b1": 2, "b2": -6, "knot": 10},
    draw=lambda rng: {
        "b0": rng.randint(1, 9),
        "b1": nonzero(rng, 5),
        "b2": rng.choice([-1, 1]) * rng.randint(2, 9),
        "knot": rng.randint(4, 20),
    },
    setup='x = sp.symbols("x")',
    hints=[
        "Past the knot, the hinge is simply $x - <<knot>>$.",
        "Multiply out the bracket. Then gather the constants, and the terms in $x$.",
    ],
)


@past_the_knot.part(
    Expression,
    Misconception(
        "knot-not-subtracted",
        lambda b0, b1, b2, x: b0 + (b1 + b2) * x,
        "The slope is right, but this line would jump at the knot. The hinge's coefficient "
        "multiplies the knot too.",
    ),
    Misconception(
        "hinge-replaces-slope",
        lambda b0, b2, knot, x: b0 + b2 * (x - knot),
        "The term in $x$ does not stop at the knot. The hinge is added to it.",
    ),
    Misconception(
        "hinge-left-out",
        lambda b0, b1, x: b0 + b1 * x,
        "That is the line *before* the knot. Past it, the hinge is no longer 0.",
    ),
    Misconception(
        "bracket-lost",
        lambda b0, b1, b2, knot, x: b0 + (b1 + b2) * x - knot,
        "The hinge's coefficient multiplies the whole bracket.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda b0, b1, b2, knot, x: b0 + b1 * x + b2 * (x + knot),
        "Check the constant: the coefficient multiplies $-<<knot>>$.",
    ),
    expanded=True,
)
def line_past_knot(b0: int, b1: int, b2: int, knot: int, x: sp.Symbol) -> sp.Expr:
    """Multiplying out gives $<<poly([b0 - b2 * knot, b1 + b2])>>$. The slope has changed by <<b2>>,
    and at the knot both lines have height <<b0 + b1 * knot>>."""
    return (b0 - b2 * knot) + (b1 + b2) * x


def another_crash(rng: Random) -> dict[str, Any]:
    """A linear spline that dips, rebounds and settles, and a time during the rebound."""
    knots = [rng.randint(10, 14), rng.randint(19, 22), rng.randint(30, 34)]
    fall, rise = rng.randint(12, 18), rng.randint(11, 17)
    b = [-rng.randint(2, 9), rng.randint(1, 6) / 10, -fall, fall + rise, -rise - rng.randint(1, 3)]
    return {"b": b, "knots": knots, "at": rng.randint(24, 28)}


read_the_hinges = Exercise(
    "read-the-hinges",
    "Read the hinges",
    """
    A linear spline is fitted to a crash's accelerations, in g, against `times`, in milliseconds.
    Here is R's output, in which `pmax` means `np.maximum`. Set `spline_slope` to the curve's slope
    at time <<at>>, and `spline_mean` to the fitted acceleration there. Do not round.

    | Term | Estimate |
    |:--|--:|
    | `(Intercept)` | <<b[0]>> |
    | `times` | <<b[1]>> |
    | `pmax(times - <<knots[0]>>, 0)` | <<b[2]>> |
    | `pmax(times - <<knots[1]>>, 0)` | <<b[3]>> |
    | `pmax(times - <<knots[2]>>, 0)` | <<b[4]>> |
    """,
    givens={"b": [-4, 0.2, -15, 29, -17], "knots": [12, 20, 32], "at": 26},
    draw=another_crash,
    hints=[
        "Which knots has time <<at>> already passed? Only their hinges count.",
        "For the mean, the columns are 1, <<at>>, <<at - knots[0]>>, <<at - knots[1]>> and 0.",
    ],
)


@read_the_hinges.part(
    Number,
    Misconception(
        "hinge-replaces-slope",
        lambda b: b[3],
        "That is the *change* in slope at the last knot passed. Add it to the slope before.",
    ),
    Misconception(
        "earlier-hinge-dropped",
        lambda b: b[1] + b[3],
        "A hinge stays on for good once its knot is passed. You have missed the first.",
    ),
    Misconception(
        "first-slope-dropped",
        lambda b: b[2] + b[3],
        "Those are the changes in slope. Include the slope that they start from.",
    ),
    HINGE_LEFT_OUT,
    Misconception(
        "hinge-on-before-knot",
        lambda b: sum(b[1:]),
        "Time <<at>> has not reached the last knot, so that hinge is still 0.",
    ),
    unit="g per millisecond",
)
def spline_slope(b: list[float]) -> float:
    """Two knots have been passed, so the slope is $<<b[1]>> <<signed(b[2])>> <<signed(b[3])>>
    = <<spline_slope>>$."""
    return b[1] + b[2] + b[3]


@read_the_hinges.part(
    Number,
    Misconception(
        "hinge-on-before-knot",
        lambda b, knots, at: np.dot(b, [1, at, *(at - k for k in knots)]),
        "The last hinge is 0 before its knot, never negative.",
    ),
    Misconception(
        "knot-not-subtracted",
        lambda b, at: b[0] + sum(b[1:4]) * at,
        "Each hinge measures the time since its own knot, not since 0.",
    ),
    Misconception(
        "earlier-hinge-dropped",
        lambda b, knots, at: b[0] + b[1] * at + b[3] * (at - knots[1]),
        "The first hinge is still on after the second knot.",
    ),
    Misconception(
        "intercept-dropped",
        lambda b, knots, at: np.dot(b[1:4], [at, at - knots[0], at - knots[1]]),
        "The intercept is missing. It is part of every fitted mean.",
    ),
    unit="g",
)
def spline_mean(b: list[float], knots: list[int], at: int) -> float:
    """The mean is $<<b[0]>> + <<b[1]>>(<<at>>) <<signed(b[2])>>(<<at - knots[0]>>)
    + <<b[3]>>(<<at - knots[1]>>) = <<spline_mean>>$."""
    return b[0] + b[1] * at + b[2] * (at - knots[0]) + b[3] * (at - knots[1])


build_a_spline = Exercise(
    "build-a-spline",
    "Build a cubic spline",
    r"""
    Complete `spline_columns` to return a cubic spline's design matrix, for any array `x` and any
    number of `knots`. Its columns are $1, x, x^2, x^3$ and then $\max(x - k, 0)^3$ for each knot
    $k$. You can try it on the values given.
    """,
    givens={"x": np.array([1, 3, 5, 7]), "knots": [2, 6]},
    draw=lambda rng: {
        "x": np.array(sorted(rng.sample(range(10), 4))),
        "knots": [rng.randint(2, 4), rng.randint(5, 7)],
    },
    hints=[
        "Make a list of powers and a list of cubed hinges, and join the lists with `+`.",
        "`np.maximum(x - k, 0)` is one hinge (`max` and `np.max` do something else), and "
        "`np.column_stack` makes the matrix.",
    ],
)


def with_knot_column(column: Callable[..., np.ndarray], first_power: int = 0) -> Callable[..., Any]:
    """A maker of design matrices that has `column(x, k)` for each knot."""
    return lambda x, knots: np.column_stack(
        [x**power for power in range(first_power, 4)] + [column(x, k) for k in knots]
    )


@build_a_spline.part(
    Function,
    Misconception(
        "hinge-on-before-knot",
        lambda: with_knot_column(lambda x, k: (x - k) ** 3),
        "Your knot columns are negative before the knot, so they are just more cubics. They must "
        "be 0 there.",
    ),
    Misconception(
        "hinge-not-cubed",
        lambda: with_knot_column(lambda x, k: np.maximum(x - k, 0)),
        "A plain hinge leaves a corner. Cube it.",
    ),
    Misconception(
        "difference-of-cubes",
        lambda: with_knot_column(lambda x, k: np.maximum(x**3 - k**3, 0)),
        "You used $x^3 - k^3$. Subtract first, and cube the result.",
    ),
    Misconception(
        "intercept-dropped",
        lambda: with_knot_column(lambda x, k: np.maximum(x - k, 0) ** 3, first_power=1),
        "The column of ones is missing.",
    ),
    probes=[([0, 1, 2, 4, 7], [2]), ([1, 2.5, 4, 6], [2, 3, 5])],
    points=2,
)
def spline_columns() -> Callable[[np.ndarray, list[float]], np.ndarray]:
    """Four columns make one cubic, and each knot adds a column that is 0 until it is passed."""

    def spline_columns(x: np.ndarray, knots: list[float]) -> np.ndarray:
        powers = [x**power for power in range(4)]
        cubed_hinges = [np.maximum(x - k, 0) ** 3 for k in knots]
        return np.column_stack(powers + cubed_hinges)

    return spline_columns


draw_a_spline = Exercise(
    "draw-a-spline",
    "Draw a spline",
    """
    The table `readings` has 60 rows from a crash: `times`, in milliseconds, and `accel`, in g. Fit
    a cubic spline with knots at <<knots>>, and draw it as a line over `spline_times`. You may
    build the columns yourself, or use a formula with the knots typed into it as numbers. Begin with
    `fig, ax = plt.subplots()`, and finish with `spline_plot = ax`.
    """,
    givens={"sample_number": 1, "knots": [15, 20, 32]},
    draw=lambda rng: {
        "sample_number": rng.randint(2, 9999),
        "knots": [rng.randint(13, 16), rng.randint(19, 22), rng.randint(29, 34)],
    },
    setup="""
    readings = pt.datasets.sample("motor", 60, sample_number)
    spline_times = np.linspace(readings["times"].min(), readings["times"].max(), 200)
    """,
    hints=[
        'Use `pt.fit_formula("accel ~ bs(times, knots = c(...))", readings)`, with the '
        "knots typed in.",
        "Plot `spline_times` against the fit's `.predict(spline_times)`.",
    ],
)


def drawn_with(term: str) -> Callable[..., list[Any]]:
    """The curve of a fit to this term, in which `{}` stands for the knots."""

    def curve(readings: Any, knots: list[int], spline_times: np.ndarray) -> list[Any]:
        formula = "accel ~ " + term.format(", ".join(map(str, knots)))
        return [(spline_times, pt.fit_formula(formula, readings).predict(spline_times))]

    return curve


@draw_a_spline.part(
    Plot,
    Misconception(
        "hinge-not-cubed",
        drawn_with("bs(times, knots = c({}), degree = 1)"),
        "That is a linear spline, with corners. Its pieces should be cubics.",
    ),
    Misconception(
        "natural-and-cubic-confused",
        drawn_with("ns(times, knots = c({}))"),
        "That is a natural spline, whose ends are held straight. This one's ends are free.",
    ),
    Misconception(
        "knots-left-out",
        drawn_with("poly(times, 3)"),
        "That is one cubic from end to end. Give it the knots.",
    ),
    points=2,
)
def spline_plot(readings: Any, knots: list[int], spline_times: np.ndarray) -> Axes:
    """Three knots make four cubic pieces, with seven coefficients in all."""
    formula = f"accel ~ bs(times, knots = c({knots[0]}, {knots[1]}, {knots[2]}))"
    _, ax = plt.subplots()
    ax.plot(spline_times, pt.fit_formula(formula, readings).predict(spline_times))
    ax.set(xlabel="Time (milliseconds)", ylabel="Head acceleration (g)")
    return ax


specify_a_spline = Exercise(
    "specify-a-spline",
    "Specify a natural spline",
    """
    Set `natural_formula` to the R formula for `<<response>>` as a natural spline in
    `<<predictor>>`, with interior knots at <<knot_text>>. Set `natural_count` to its number of
    coefficients, counting the intercept.
    """,
    givens={"response": "cost", "predictor": "mileage", "knot_text": "30, 40, 50, 60"},
    draw=lambda rng: column_names(rng) | {"knot_text": some_knots(rng)},
    hints=[
        "The function is `ns`, and R writes a list of numbers as `c(1, 2, 3)`.",
        "Count a cubic's coefficients and one for each knot. Then allow for the two straight ends.",
    ],
)


def some_knots(rng: Random) -> str:
    """From two to seven knots, as they are typed."""
    return ", ".join(map(str, sorted(rng.sample(range(20, 75, 5), rng.randint(2, 7)))))


@specify_a_spline.part(
    Formula,
    Misconception(
        "natural-and-cubic-confused",
        lambda response, predictor, knot_text: (
            f"{response} ~ bs({predictor}, knots = c({knot_text}))"
        ),
        "`bs` leaves the ends free. A natural spline has a function of its own.",
    ),
    Misconception(
        "knots-at-quantiles",
        lambda response, predictor, knot_text: (
            f"{response} ~ ns({predictor}, df = {len(knot_text.split(',')) + 1})"
        ),
        "`df` lets R place the knots. To choose them yourself, pass them as `knots =`.",
    ),
    Misconception(
        "knots-left-out",
        lambda response, predictor: f"{response} ~ ns({predictor})",
        "With no knots, a natural spline is a straight line. Pass them as `knots =`.",
    ),
)
def natural_formula(response: str, predictor: str, knot_text: str) -> str:
    """`ns` takes the interior knots, and puts the boundary knots at the ends of the data:
    `<<natural_formula>>`."""
    return f"{response} ~ ns({predictor}, knots = c({knot_text}))"


@specify_a_spline.part(
    Number,
    Misconception(
        "natural-and-cubic-confused",
        lambda knot_text: len(knot_text.split(",")) + 4,
        "That counts a cubic spline with free ends. Straight ends need fewer.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda knot_text: len(knot_text.split(",")) + 1,
        "That counts the columns of `ns`. The intercept is a coefficient too.",
    ),
    Misconception(
        "pieces-counted-separately",
        lambda knot_text: 4 * (len(knot_text.split(",")) + 1),
        "That gives every piece four free coefficients. Joined smoothly, a new piece adds "
        "only one.",
    ),
    Misconception(
        "boundary-knots-not-counted",
        lambda knot_text: len(knot_text.split(",")),
        "There is one coefficient per knot only if you count the two boundary knots as well.",
    ),
    unit="coefficients",
)
def natural_count(knot_text: str) -> int:
    """A cubic has 4 coefficients, each knot adds 1, and the straight ends save 2, which leaves
    <<natural_count>>."""
    knot_count = len(knot_text.split(","))
    return 4 + knot_count - 2


audit_the_spline = Exercise(
    "audit-the-spline",
    "Find the mistakes",
    """
    A colleague fits `wage ~ ns(age, df = <<_df>>)` to men aged 18 to <<_oldest>>. Pick **all** of
    her claims that are wrong.
    """,
    givens={"_df": 5, "_oldest": 70, "_miscounted": False},
    draw=lambda rng: {
        "_df": rng.randint(3, 9),
        "_oldest": rng.randint(60, 80),
        "_miscounted": rng.random() < 0.5,
    },
    hints=[
        "`df` counts columns. And if one piece moves, can the piece joined to it stay still?",
        "Is the straight end something that the data showed, or something that we imposed?",
    ],
)


@audit_the_spline.choice(
    Option(
        "The model estimates <<_df if _miscounted else _df + 1>> coefficients in all.",
        "intercept-not-counted",
        "`df` counts the spline's columns. The intercept comes on top.",
    ),
    Option(
        "A young man's wage has no effect on the fit at age <<_oldest>>.",
        "spline-thought-fully-local",
        "A spline's pieces are joined, so a ripple passes along. Does it vanish, or only fade?",
    ),
    Option(
        "It runs straight after age <<_oldest>>, so it is reliable at <<_oldest + 20>>.",
        "extrapolation-trusted",
        "We imposed the straight end. What do the data say about that age?",
    ),
    Option(
        "It bends, but it is a linear model, so least squares can fit it.",
        "linear-means-straight",
        "A spline is a sum of coefficients times known columns, and that is what linear means.",
    ),
    Option(
        "If `df = <<_df + 10>>` has less training error, it will predict better.",
        "degree-by-training-error",
        "Extra knots can learn noise, as extra powers do. Which error judges a prediction?",
    ),
    points=2,
)
def false_spline_claims(_miscounted: bool) -> list[str]:
    """The model has <<_df>> columns and an intercept, and is linear in those <<_df + 1>>
    coefficients. A spline is nearly local, but not exactly. Its straight end is an assumption, and
    training error rewards overfitting."""
    return ["A", "B", "C", "E"] if _miscounted else ["B", "C", "E"]


brief_the_engineer = Exercise(
    "brief-the-engineer",
    "Brief the engineer",
    """
    In a crash test, a helmet's readings are flat for <<_quiet>> milliseconds and then plunge. A
    fitted polynomial swings by <<_swing>> g in the flat part, while a spline stays level. The
    validation MSE is <<_polynomial>> for the polynomial, and <<_spline>> for the spline. An
    engineer sees the swing, and asks whether the helmet vibrates before the impact. In three plain
    sentences, answer her, and say which curve to use.
    """,
    givens={"_quiet": 12, "_swing": 30, "_polynomial": 840, "_spline": 520},
    draw=lambda rng: {
        "_quiet": rng.randint(10, 16),
        "_swing": 5 * rng.randint(4, 8),
        "_polynomial": 10 * rng.randint(75, 99),
        "_spline": 10 * rng.randint(45, 58),
    },
    hints=["Is the swing in the readings, or only in the curve?", "Say what validation measures."],
)
brief_the_engineer.written(
    "reply_to_engineer",
    """
    There is no sign of early vibration: the readings are flat for the first <<_quiet>>
    milliseconds. The swing appears because the polynomial is one formula for the whole crash, and
    cannot follow the plunge without rippling elsewhere. Use the spline, which is built from short
    pieces, and whose squared error on readings that it had not seen was about
    <<(100 * (1 - _spline / _polynomial)) | round>>% lower.
    """,
    [
        "says that the swing comes from the polynomial, not from the helmet;",
        "explains why, without jargon;",
        "recommends the spline, for its error on unseen readings.",
    ],
)
