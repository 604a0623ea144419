"""Fresh questions on the ranges of powers, and on staying inside the data."""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.polynomial.polynomial import polyval

from polytutor.checking import Function, Number, Numbers, Range
from polytutor.checking.exercise import Misconception
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import (
    CENTERING_VALUES,
    EVALUATING_A_CENTERED_MODEL,
    OBSERVED_RANGE_NOT_CENTERED,
    RANGE_NOT_CENTERED,
    SHIFTING_A_RANGE,
    SQUARING_CENTERED_VALUES,
)
from polytutor.lessons.settings import CENTERED, SETTINGS, Drawn, Pair, Setting, centered, y_unit

EVERY_VALUE = "Suppose that $x$ takes every value from <<low>> to <<high>>"
NEVER_ZERO = "A square is 0 only where what is squared is 0. Does this interval contain that?"
CUBE_KEEPS_SIGN = "The cube of a negative number is negative."


def an_interval(rng: Random, s: Setting) -> Drawn:
    """An interval, and a center that is more often inside it than not."""
    while True:
        low, high = s.xs(rng, 2)
        c = s.x(rng)
        if high - low > 2 and c not in (low, high) and (low < c < high or rng.random() < 0.4):
            return {"low": low, "high": high, "c": c}


to_raw_ranges = Variant(
    "raw-ranges",
    "Ranges of raw powers",
    f"""{EVERY_VALUE}. Set `x_squared_range` to the range of $x^2$, and `x_cubed_range` to the range
    of $x^3$.
    """,
    ["All these values are positive, so each power rises with $x$. Work out the two ends."],
    an_interval,
    SETTINGS,
)


@to_raw_ranges.part(
    Range, Misconception("square-always-from-zero", lambda high: (0, high**2), NEVER_ZERO)
)
def x_squared_range(low: float, high: float) -> Pair:
    """$x^2$ rises all the way, from <<low**2>> to <<high**2>>."""
    return (low**2, high**2)


@to_raw_ranges.part(
    Range,
    Misconception(
        "cube-as-triple",
        lambda low, high: (3 * low, 3 * high),
        r"You tripled the ends. A cube is $x \times x \times x$.",
    ),
)
def x_cubed_range(low: float, high: float) -> Pair:
    """So does $x^3$, from <<low**3>> to <<high**3>>."""
    return (low**3, high**3)


to_centered_ranges = Variant(
    "centered-ranges",
    "Ranges of centered powers",
    f"""{EVERY_VALUE}, and let $z = x - <<c>>$. Set `range_of_z`, `range_of_z2` and `range_of_z3` to
    the ranges of $z$, $z^2$ and $z^3$.
    """,
    ["Find the range of $z$ first.", "Does it contain zero? That matters for one of the powers."],
    an_interval,
    SETTINGS,
)


@to_centered_ranges.part(Range, *SHIFTING_A_RANGE)
def range_of_z(low: float, high: float, c: float) -> Pair:
    """Subtract <<c>> from both ends: $z$ runs from $<<low - c>>$ to $<<high - c>>$."""
    return (low - c, high - c)


@to_centered_ranges.part(
    Range,
    Misconception(
        "endpoints-only",
        lambda low, high, c: sorted([(low - c) ** 2, (high - c) ** 2]) if low < c < high else None,
        "You squared the two ends. But $z$ passes through 0 between them: what is $z^2$ there?",
    ),
    Misconception(
        "square-always-from-zero",
        lambda low, high, c: None if low < c < high else (0, max((low - c) ** 2, (high - c) ** 2)),
        NEVER_ZERO,
    ),
    RANGE_NOT_CENTERED,
)
def range_of_z2(range_of_z: Pair) -> Pair:
    """That interval <<"contains" if low < c < high else "misses">> 0, so $z^2$ is least at
    <<"0" if low < c < high else "the end nearer 0">> and greatest at the end further from 0. It
    runs from <<range_of_z2[0]>> to <<range_of_z2[1]>>."""
    end_squares = [z**2 for z in range_of_z]
    return (0 if range_of_z[0] <= 0 <= range_of_z[1] else min(end_squares), max(end_squares))


@to_centered_ranges.part(
    Range,
    Misconception(
        "cube-treated-as-square",
        lambda low, high, c: (0, (high - c) ** 3) if low < c < high else None,
        "A cube does not turn at zero. It carries on down into negative values.",
    ),
    Misconception(
        "cube-loses-sign",
        lambda low, high, c: sorted([(c - low) ** 3, abs(high - c) ** 3]) if low < c else None,
        CUBE_KEEPS_SIGN,
    ),
)
def range_of_z3(range_of_z: Pair) -> Pair:
    """$z^3$ never turns, so cube the ends: $<<range_of_z3[0]>>$ to $<<range_of_z3[1]>>$."""
    return (range_of_z[0] ** 3, range_of_z[1] ** 3)


from_a_cubes_range = Variant(
    "centered-ranges",
    "From a feature's range to the data's",
    """
    As $x$ takes every value in an interval, the feature $z^3$, where $z = x - <<c>>$, runs from
    $<<cubes[0]>>$ to $<<cubes[1]>>$. Set `x_interval` to the range of $x$, and `z2_interval` to the
    range of $z^2$.
    """,
    [
        "Take cube roots, with their signs, to get the range of $z$.",
        "Does that range contain zero?",
    ],
    lambda rng, s: {
        "c": (c := s.center(rng)),
        "cubes": [
            -(rng.randint(2, min(c - s.span[0], 6)) ** 3),
            rng.randint(2, min(s.span[1] - c, 6)) ** 3,
        ],
    },
    SETTINGS,
)


@from_a_cubes_range.part(
    Range,
    Misconception(
        "range-not-shifted",
        lambda cubes: np.cbrt(cubes),
        "That is the range of $z$. Turn each end back into $x$.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda cubes, c: np.cbrt(cubes) - c,
        "The center was subtracted to make $z$, so undoing that adds it.",
    ),
    points=2,
)
def x_interval(cubes: list[int], c: float) -> np.ndarray:
    """Cube roots show that $z$ runs from $<<x_interval[0] - c>>$ to <<x_interval[1] - c>>, so $x$
    runs from <<x_interval[0]>> to <<x_interval[1]>>."""
    return c + np.cbrt(cubes)


@from_a_cubes_range.part(
    Range,
    Misconception(
        "endpoints-only",
        lambda cubes: sorted(np.cbrt(cubes) ** 2),
        "You squared the two ends. But $z$ passes through 0 between them: what is $z^2$ there?",
    ),
)
def z2_interval(x_interval: np.ndarray, c: float) -> Pair:
    """$z$ passes through 0, so $z^2$ runs from 0 to <<z2_interval[1]>>."""
    return (0, max((end - c) ** 2 for end in x_interval))


for_any_interval = Variant(
    "square-range-function",
    "A rule for every interval",
    """
    Complete `feature_range`, so that it returns the minimum and the maximum of
    $(x - <<c>>)^<<power>>$, as a pair, when $x$ takes every value from `low` to `high`. The
    interval may lie on either side of <<c>>, or contain it.
    """,
    [
        "The maximum is always the larger of the values at the two ends.",
        "The minimum is 0 `if low <= <<c>> <= high`, and otherwise the smaller of those two.",
    ],
    lambda rng, s: {"c": s.center(rng), "power": rng.choice([2, 4])},
    SETTINGS,
)


@for_any_interval.part(
    Function,
    Misconception(
        "endpoints-only",
        lambda c, power: lambda *ends: sorted((x - c) ** power for x in ends),
        "Your function looks only at the ends. What if the interval contains <<c>>?",
    ),
    Misconception(
        "square-always-from-zero",
        lambda c, power: lambda *ends: (0, max((x - c) ** power for x in ends)),
        "Your minimum is always 0, but an interval that misses <<c>> never gets that low.",
    ),
    Misconception(
        "ends-keep-their-order",
        lambda c, power: lambda *ends: [(x - c) ** power for x in ends],
        "Below <<c>> the ends swap places, and the minimum can lie between them.",
    ),
    probes=lambda c: [(c + a, c + b) for a, b in [(1, 3), (-2, 3), (-3, 2), (-3, -1), (0, 2)]],
    points=2,
)
def feature_range(c: float, power: int) -> Callable[[float, float], Pair]:
    """The candidates are the two ends, and the turn at <<c>> if the interval contains it."""

    def feature_range(low: float, high: float) -> Pair:
        ends = [(low - c) ** power, (high - c) ** power]
        return (0 if low <= c <= high else min(ends), max(ends))

    return feature_range


def around_their_mean(rng: Random, s: Setting) -> Drawn:
    """Four values of x whose mean `c` is whole."""
    while (x := s.xs(rng, 4)).sum() % 4:
        pass
    return {"x": x, "c": x.mean()}


three_columns = Variant(
    "centered-columns",
    "Build the centered columns",
    """
    <<s.story_of_x>> Four <<s.things>> have $x$ = <<x>>, and $z$ is $x$ centered at their mean. Set
    `column_z`, `column_z2` and `column_z3` to their values of $z$, $z^2$ and $z^3$, in that order.
    """,
    ["The mean is <<c>>. Make $z$ first, and take powers of that."],
    around_their_mean,
    SETTINGS,
)


@three_columns.part(Numbers, *CENTERING_VALUES)
def column_z(x: np.ndarray) -> np.ndarray:
    """Subtract the mean, <<c>>, from each: $<<column_z>>$."""
    return x - x.mean()


@three_columns.part(Numbers, *SQUARING_CENTERED_VALUES)
def column_z2(column_z: np.ndarray) -> np.ndarray:
    """Squaring loses the signs: $<<column_z2>>$."""
    return column_z**2


@three_columns.part(
    Numbers, Misconception("cube-loses-sign", lambda column_z: abs(column_z) ** 3, CUBE_KEEPS_SIGN)
)
def column_z3(column_z: np.ndarray) -> np.ndarray:
    """Cubing keeps them: $<<column_z3>>$."""
    return column_z**3


of_a_column = Variant(
    "observed-range",
    "The range of a column",
    """
    <<s.story_of_x>> Four <<s.things>> have $x$ = <<x>>, and $z = x - <<c>>$. Set `column_range` to
    the range of the **observed** values of $z^2$.
    """,
    ["Write out all four values of $z^2$.", "Is any <<s.thing>> exactly at the center?"],
    lambda rng, s: {"x": s.xs(rng, 4), "c": s.center(rng)},
    SETTINGS,
)


@of_a_column.part(
    Range,
    Misconception(
        "interval-for-observed",
        lambda x, c: (0, max((x - c) ** 2)),
        "That is the range over a whole interval. No $x$ here is <<c>>, so no $z^2$ is 0.",
    ),
    Misconception(
        "endpoints-only",
        lambda x, c: sorted((x[[0, -1]] - c) ** 2),
        "You used only the least and the greatest $x$. Which is nearest the center?",
    ),
    OBSERVED_RANGE_NOT_CENTERED,
)
def column_range(x: np.ndarray, c: float) -> Pair:
    """The column is <<(x - c)**2>>. Take its smallest and its largest entry."""
    column = (x - c) ** 2
    return (column.min(), column.max())


from_one_cube = Variant(
    "raw-or-centered-cube",
    "From one cube to the other",
    """
    <<s.story_of_x>> With $z = x - <<c>>$, one <<s.thing>> has the feature $z^3 = <<cube>>$. Set
    `its_x` to that <<s.thing>>'s $x$, and `its_raw_cube` to the $x^3$ feature.
    """,
    ["Which number, with its sign, has the cube $<<cube>>$?", "Add the center to get $x$."],
    lambda rng, s: {"c": s.center(rng), "cube": rng.choice([-3, -2, 2, 3]) ** 3},
    SETTINGS,
)


@from_one_cube.part(
    Number,
    Misconception(
        "vertex-left-in-z", lambda cube: np.cbrt(cube), "That is $z$. Turn it back into $x$."
    ),
    Misconception(
        "c-minus-x",
        lambda cube, c: c - np.cbrt(cube),
        "That is on the wrong side of the center. A cube keeps the sign of $z$.",
    ),
)
def its_x(cube: int, c: float) -> float:
    """The cube root is $z = <<its_x - c>>$, so $x = <<its_x>>$."""
    return c + np.cbrt(cube)


@from_one_cube.part(
    Number,
    Misconception(
        "difference-of-cubes",
        lambda cube, c: cube + c**3,
        "$z^3$ is not $x^3 - c^3$, so adding $c^3$ does not give $x^3$.",
    ),
)
def its_raw_cube(its_x: float) -> float:
    """The raw feature is $<<its_x>>^3 = <<its_raw_cube>>$."""
    return its_x**3


both_sides = Variant(
    "centered-prediction",
    "Predict on both sides",
    f"""{CENTERED}
    Two new <<s.things>> have $x$ = <<x>>. Set `new_means` to their fitted means, in that order. Do
    not round.
    """,
    [
        "The two values of $z$ are $<<x - c>>$.",
        "For a negative $z$, the square is positive and the cube is negative.",
    ],
    lambda rng, s: (
        (model := centered(rng, s))
        | {"x": model["c"] + np.array([-rng.randint(2, 3), rng.randint(1, 3)])}
    ),
    SETTINGS,
)


@both_sides.part(
    Numbers,
    *EVALUATING_A_CENTERED_MODEL,
    Misconception(
        "new-data-recentered",
        lambda g, x: polyval(x - x.mean(), g),
        "You centered the new values on their own mean. The model's center stays at <<c>>.",
    ),
    unit=y_unit,
    points=2,
)
def new_means(g: list[float], c: float, x: np.ndarray) -> np.ndarray:
    """At $z = <<x[0] - c>>$ the mean is $<<substituted(g, x[0] - c)>> = <<new_means[0]>>$, and at
    $z = <<x[1] - c>>$ it is <<new_means[1]>>."""
    z = x - c
    return g[0] + g[1] * z + g[2] * z**2 + g[3] * z**3


def predicting(place: str, inside: bool, mistake: str, reason: str) -> Claim:
    """The claim that a prediction at this place is, or is not, an extrapolation."""
    within, beyond = (
        f"A prediction at ${place}$ is {word}polation." for word in ("inter", "extra")
    )
    return Claim(*((within, beyond) if inside else (beyond, within)), mistake, reason)


inside_or_out = Variant(
    "inside-the-data",
    "Inside the data, or beyond?",
    """
    <<s.story_of_x>> A quadratic in $z = x - <<low + 2>>$ was fitted to <<s.things>> with $x$ =
    <<low>>, <<low + 2>>, <<low + 4>> and <<low + 7>>.
    """,
    ["Only the least and the greatest $x$ matter.", "Turn each $z$ into $x$, and compare that."],
    lambda rng, s: {"low": rng.randint(s.span[0] + 1, s.span[1] - 7)},
    SETTINGS,
)
inside_or_out.pool(
    "extrapolation_picks",
    [
        predicting(
            "x = <<low - 1>>",
            False,
            "range-checked-on-square",
            "$z^2$ can be within the observed squares while $x$ is below the data.",
        ),
        predicting(
            "x = <<low + 3>>",
            True,
            "unobserved-as-extrapolation",
            "A value need not occur in the data, so long as there are data on both sides.",
        ),
        predicting(
            "x = <<low + 5.5>>",
            True,
            "unobserved-as-extrapolation",
            "A gap between observations is still inside their range.",
        ),
        predicting(
            "x = <<low + 8>>",
            False,
            "extrapolation-trusted",
            "Even a small step past the last observation is outside the data.",
        ),
        predicting(
            "z = -2.5",
            False,
            "range-checked-on-square",
            "$z = -2.5$ is $x = <<low - 0.5>>$, and the data start at <<low>>.",
        ),
        predicting(
            "z = -1",
            True,
            "range-not-shifted",
            "A negative $z$ only means an $x$ below the center, here <<low + 1>>.",
        ),
        predicting(
            "z = 7",
            False,
            "range-not-shifted",
            "$z = 7$ is $x = <<low + 9>>$, and the data end at <<low + 7>>.",
        ),
    ],
)


decline = Variant(
    "explain-the-limit",
    "Decline a forecast",
    """
    <<s.story>> A cubic fits very well for $x$ from <<s.span[0]>> to <<s.span[1]>>, and a manager
    wants its forecast at $x = <<far>>$. In two or three sentences, say why you would not rely on
    it, and what you would do.
    """,
    ["What evidence is there about that value?", "What decides the curve out there?"],
    lambda rng, s: {"far": s.span[1] + rng.randint(6, 12)},
    SETTINGS,
)
decline.written(
    "reply_on_the_forecast",
    """
    Our data stop at <<s.span[1]>>, so we have no evidence about <<s.y_is>> at <<far>>. The curve
    was chosen only to follow the range that we saw, and beyond it can swing steeply for purely
    mathematical reasons, however well it fits inside. I would look for records nearer <<far>>
    before quoting a figure.
    """,
    [
        "says that <<far>> is outside the data;",
        "says that a good fit inside does not carry over, since the curve's form takes over;",
        "proposes something useful, such as more data.",
    ],
)
