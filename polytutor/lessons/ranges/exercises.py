"""Exercises on the ranges of powers, and on staying inside the data."""

from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from polytutor.checking import Function, Number, Numbers, Range
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import (
    CENTERING_VALUES,
    EVALUATING_A_CENTERED_MODEL,
    OBSERVED_RANGE_NOT_CENTERED,
    SHIFTING_A_RANGE,
    SQUARING_A_CENTERED_RANGE,
    SQUARING_CENTERED_VALUES,
    around_a_center,
    centered_cubic,
)

Pair = tuple[float, float]

raw_ranges = Exercise(
    "raw-ranges",
    "Ranges of raw powers",
    """
    Age $x$ takes every value from <<low>> to <<high>>. Set `raw_square_range` to the range of
    $x^2$, and `raw_cube_range` to the range of $x^3$.
    """,
    givens={"low": 8, "high": 14},
    draw=lambda rng: {"low": rng.randint(3, 9), "high": rng.randint(10, 20)},
    hints=["All these ages are positive, so each power rises with $x$.", "Work out the two ends."],
)


@raw_ranges.part(
    Range,
    Misconception(
        "square-always-from-zero",
        lambda high: (0, high**2),
        "$x^2$ is 0 only at $x = 0$, and no age in this interval is 0.",
    ),
)
def raw_square_range(low: float, high: float) -> Pair:
    """$x^2$ rises all the way, from $<<low>>^2 = <<low**2>>$ to $<<high>>^2 = <<high**2>>$."""
    return (low**2, high**2)


@raw_ranges.part(
    Range,
    Misconception(
        "cube-treated-as-square",
        lambda high: (0, high**3),
        "A cube never turns, so its minimum is at the lower end of the interval.",
    ),
)
def raw_cube_range(low: float, high: float) -> Pair:
    """So does $x^3$, from <<low**3>> to <<high**3>>."""
    return (low**3, high**3)


centered_ranges = Exercise(
    "centered-ranges",
    "Ranges of centered powers",
    """
    Age $x$ takes every value from <<low>> to <<high>>, and $z = x - <<c>>$. Set `z_range`,
    `z_square_range` and `z_cube_range` to the ranges of $z$, $z^2$ and $z^3$.
    """,
    givens={"low": 8, "high": 14, "c": 10},
    draw=around_a_center,
    hints=[
        "Find the range of $z$ first, and work from that.",
        "Does that range contain zero? It matters for one of the two powers.",
    ],
)


@centered_ranges.part(
    Range,
    *SHIFTING_A_RANGE,
    Misconception(
        "c-minus-x",
        lambda low, high, c: (c - high, c - low),
        "That is the range of $c - x$. Ages above the center should have positive $z$.",
    ),
    unit="years",
)
def z_range(low: float, high: float, c: float) -> Pair:
    """Subtract <<c>> from both ends: $z$ runs from $<<low - c>>$ to $<<high - c>>$."""
    return (low - c, high - c)


@centered_ranges.part(Range, *SQUARING_A_CENTERED_RANGE)
def z_square_range(z_range: Pair) -> Pair:
    """That interval contains 0, so $z^2$ gets down to 0. It is largest, <<z_square_range[1]>>, at
    the end further from 0."""
    end_squares = [z**2 for z in z_range]
    return (0 if z_range[0] <= 0 <= z_range[1] else min(end_squares), max(end_squares))


@centered_ranges.part(
    Range,
    Misconception(
        "cube-treated-as-square",
        lambda high, c: (0, (high - c) ** 3),
        "A cube does not turn at zero. It carries on down into negative values.",
    ),
    Misconception(
        "raw-cube-as-centered",
        lambda low, high: (low**3, high**3),
        "That is the range of $x^3$. Center first, and then cube.",
    ),
)
def z_cube_range(z_range: Pair) -> Pair:
    """$z^3$ never turns, so cube the ends: $<<z_cube_range[0]>>$ to $<<z_cube_range[1]>>$."""
    return (z_range[0] ** 3, z_range[1] ** 3)


square_range_function = Exercise(
    "square-range-function",
    "A rule for every interval",
    """
    Complete `range_of_even_power`, so that it returns the minimum and the maximum of
    $z^{<<power>>}$, as a pair, when $z$ takes every value from `low` to `high`. Either end may be
    negative. You may add lines above the `return`.
    """,
    givens={"power": 2},
    draw=lambda rng: {"power": 2 * rng.randint(1, 5)},
    hints=[
        "Try three intervals on paper: 2 to 5, −5 to −2, and −5 to 2.",
        "The maximum is always the larger of the two ends' powers: use `max`.",
        "The minimum is 0 `if low <= 0 <= high`, and otherwise the smaller of those two.",
    ],
)


@square_range_function.part(
    Function,
    Misconception(
        "endpoints-only",
        lambda power: lambda low, high: sorted([low**power, high**power]),
        "Your function looks only at the ends. What if the interval contains zero?",
    ),
    Misconception(
        "square-always-from-zero",
        lambda power: lambda low, high: (0, max(low**power, high**power)),
        "Your minimum is always 0, but an interval that misses zero never gets that low.",
    ),
    Misconception(
        "ends-keep-their-order",
        lambda power: lambda low, high: (low**power, high**power),
        "You raised each end to the power. With negative values the ends can swap, and the "
        "minimum can lie between them.",
    ),
    Misconception(
        "maximum-always-at-high",
        lambda power: lambda low, high: (0 if low <= 0 <= high else low**power, high**power),
        "The end further from zero has the larger power, and that may be the negative end.",
    ),
    Misconception(
        "negative-taken-as-spanning-zero",
        lambda power: (
            lambda low, high: (0 if low <= 0 else low**power, max(low**power, high**power))
        ),
        "A negative lower end is not enough. The interval may stop before it reaches zero.",
    ),
    probes=[(2, 5), (-2, 4), (-5, 2), (-6, -3), (0, 3), (-1.5, 0), (-3, 3)],
    points=2,
)
def range_of_even_power(power: int) -> Callable[[float, float], Pair]:
    """The candidates are the two ends, and the turn at zero if the interval contains it."""

    def range_of_even_power(low: float, high: float) -> Pair:
        ends = [low**power, high**power]
        return (0 if low <= 0 <= high else min(ends), max(ends))

    return range_of_even_power


def evenly_spaced(rng: Random) -> dict[str, Any]:
    """Five evenly spaced ages, centered at their mean."""
    gap = rng.randint(1, 5)
    c = 2 * gap + rng.randint(1, 9)
    return {"c": c, "x": c + gap * np.arange(-2, 3)}


centered_columns = Exercise(
    "centered-columns",
    "Build the centered columns",
    """
    Five vans are aged <<x>>, and $z = x - <<c>>$. Set `z_column`, `z_square_column` and
    `z_cube_column` to their values of $z$, $z^2$ and $z^3$, in the same order.
    """,
    givens={"c": 6, "x": np.array([2, 4, 6, 8, 10])},
    draw=evenly_spaced,
    hints=["Make $z$ first, and take powers of that.", "Keep all five rows, even repeated ones."],
)


RAW_CUBE = Misconception(
    "raw-cube-as-centered", lambda x: x**3, "That is $x^3$. Subtract the center first."
)


@centered_columns.part(Numbers, *CENTERING_VALUES, unit="years")
def z_column(x: np.ndarray, c: float) -> np.ndarray:
    """Subtract <<c>> from each age: $<<z_column>>$."""
    return x - c


@centered_columns.part(Numbers, *SQUARING_CENTERED_VALUES)
def z_square_column(z_column: np.ndarray) -> np.ndarray:
    """Squaring loses the signs: $<<z_square_column>>$."""
    return z_column**2


@centered_columns.part(
    Numbers,
    RAW_CUBE,
)
def z_cube_column(z_column: np.ndarray) -> np.ndarray:
    """Cubing keeps them: $<<z_cube_column>>$."""
    return z_column**3


def none_at_the_center(rng: Random) -> dict[str, Any]:
    """Three ages, on both sides of a center that is not among them."""
    c, near = rng.randint(6, 15), rng.randint(1, 3)
    return {"c": c, "x": c + np.array([-rng.randint(near + 1, 5), near, rng.randint(near + 1, 7)])}


observed_range = Exercise(
    "observed-range",
    "The range of a column",
    """
    Three vans are aged <<x>>, and $z = x - <<c>>$. Set `observed_square_range` to the range of the
    **observed** values of $z^2$.
    """,
    givens={"c": 5, "x": np.array([2, 6, 9])},
    draw=none_at_the_center,
    hints=["Write out all three values of $z^2$.", "Is any van exactly at the center?"],
)


@observed_range.part(
    Range,
    Misconception(
        "interval-for-observed",
        lambda x, c: (0, max((x - c) ** 2)),
        "That is the range over the whole interval. No van is aged <<c>>, so no $z^2$ is 0.",
    ),
    Misconception(
        "endpoints-only",
        lambda x, c: sorted((x[[0, -1]] - c) ** 2),
        "You used only the youngest and the oldest van. Which van is nearest the center?",
    ),
    Misconception(
        "square-forgotten",
        lambda x, c: (min(x - c), max(x - c)),
        "That is the range of $z$. Now square the column.",
    ),
    OBSERVED_RANGE_NOT_CENTERED,
)
def observed_square_range(x: np.ndarray, c: float) -> Pair:
    """The column is <<(x - c)**2>>. Take its smallest and its largest entry."""
    column = (x - c) ** 2
    return (column.min(), column.max())


raw_or_centered_cube = Exercise(
    "raw-or-centered-cube",
    "Two different cubes",
    """
    A van is aged $x = <<x>>$, and $z = x - <<c>>$. Set `centered_cube` to its $z^3$ feature and
    `raw_cube` to its $x^3$ feature.
    """,
    givens={"x": 8, "c": 6},
    draw=lambda rng: {"x": rng.randint(4, 14), "c": rng.randint(5, 12)},
    hints=["One is the cube of the age, and the other of its distance from the center, with sign."],
)


@raw_or_centered_cube.part(
    Number,
    RAW_CUBE,
    Misconception(
        "difference-of-cubes",
        lambda x, c: x**3 - c**3,
        "That is $x^3 - c^3$. Subtract first, and cube the result.",
    ),
    Misconception(
        "bracket-lost",
        lambda x, c: x - c**3,
        "`x - c**3` cubes only the center. Put brackets round the subtraction.",
    ),
    Misconception("cube-as-triple", lambda x, c: 3 * (x - c), "That is $3z$, and not $z^3$."),
)
def centered_cube(x: float, c: float) -> float:
    """$z = <<x - c>>$, so $z^3 = <<centered_cube>>$."""
    return (x - c) ** 3


@raw_or_centered_cube.part(
    Number,
    Misconception(
        "centered-cube-as-raw",
        lambda x, c: (x - c) ** 3,
        "That is the centered cube. The raw feature makes no use of the center.",
    ),
    Misconception("cube-as-triple", lambda x: 3 * x, "That is $3x$, and not $x^3$."),
)
def raw_cube(x: float) -> float:
    """The raw feature is $<<x>>^3 = <<raw_cube>>$."""
    return x**3


def either_side(rng: Random) -> dict[str, Any]:
    """A centered cubic, with an age above its center and one below."""
    model = centered_cubic(rng)
    return model | {"x": model["c"] + np.array([rng.randint(1, 4), -rng.randint(3, 5)])}


centered_prediction = Exercise(
    "centered-prediction",
    "Predict on both sides",
    """
    Mean upkeep is $<<poly(g, "z")>>$, where $z = x - <<c>>$; the list `g` holds the coefficients.
    Set `two_means` to the fitted means at the ages <<x[0]>> and <<x[1]>>, in that order.
    """,
    givens={"g": [20, 0.5, -0.1, 0.01], "c": 6, "x": np.array([8, 3])},
    draw=either_side,
    hints=[
        "The two values of $z$ are $<<x[0] - c>>$ and $<<x[1] - c>>$.",
        "For a negative $z$, the square is positive and the cube is negative.",
    ],
)


@centered_prediction.part(
    Numbers,
    *EVALUATING_A_CENTERED_MODEL,
    Misconception(
        "cube-loses-sign",
        lambda g, c, x: polyval(x - c, g[:3]) + g[3] * abs(x - c) ** 3,
        "Below the center $z^3$ is negative: an odd power keeps the sign.",
    ),
    Misconception(
        "new-data-recentered",
        lambda g, x: polyval(x - x.mean(), g),
        "You centered the new ages on their own mean. The model's center stays at <<c>>.",
    ),
    points=2,
)
def two_means(g: list[float], c: float, x: np.ndarray) -> np.ndarray:
    """At $z = <<x[0] - c>>$ the mean is <<two_means[0]>>, and at $z = <<x[1] - c>>$ it is
    <<two_means[1]>>."""
    z = x - c
    return g[0] + g[1] * z + g[2] * z**2 + g[3] * z**3


inside_the_data = Exercise(
    "inside-the-data",
    "Which are extrapolations?",
    """
    A quadratic in $z = x - <<_low + 2>>$ was fitted to vans aged <<_low>>, <<_low + 2>>,
    <<_low + 4>> and <<_low + 6>>. At which ages is a prediction an extrapolation? Pick all that
    apply.
    """,
    givens={"_low": 8},
    draw=lambda rng: {"_low": rng.randint(3, 15)},
    hints=["Only the youngest and the oldest van matter.", "Compare ages, and not their squares."],
)


@inside_the_data.choice(
    Option(
        "age <<_low - 1>>",
        "range-checked-on-square",
        "An age's $z^2$ can be within the observed squares while the age is outside the data.",
    ),
    Option(
        "age <<_low + 3>>",
        "unobserved-as-extrapolation",
        "An age need not occur in the data. With vans on both sides of it, it is interpolation.",
    ),
    Option(
        "age <<_low + 6>>",
        "end-as-extrapolation",
        "The ends of the range are part of the data.",
    ),
    Option(
        "age <<_low + 7>>",
        "extrapolation-trusted",
        "Even a small step past the last observation is outside the data.",
    ),
)
def extrapolated_ages() -> list[str]:
    """The data run from <<_low>> to <<_low + 6>>, ends included, so <<_low - 1>> and <<_low + 7>>
    are outside."""
    return ["A", "D"]


explain_the_limit = Exercise(
    "explain-the-limit",
    "Decline a forecast",
    """
    A cubic fits the upkeep of vans aged 2 to 10 very well. A buyer wants its forecast for vans aged
    <<_age>>. In two or three sentences, say why you would not rely on it, and what you would do.
    """,
    givens={"_age": 20},
    draw=lambda rng: {"_age": rng.randint(16, 25)},
    hints=["What evidence is there about vans of that age?", "What decides the curve out there?"],
)
explain_the_limit.written(
    "reply_to_buyer",
    """
    Our oldest van is 10, so we have no evidence about vans aged <<_age>>. The curve was chosen only
    to follow ages 2 to 10, and beyond them it can swing steeply for purely mathematical reasons,
    however well it fits inside. I would look for records of older vans before quoting a figure.
    """,
    [
        "says that the age is outside the data;",
        "says that a good fit inside does not carry over, since the curve's form takes over;",
        "proposes something useful, such as data on older vans.",
    ],
)
