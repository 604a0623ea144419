"""Fresh questions on how the coefficients of a quadratic or a cubic set its shape."""

from collections.abc import Callable
from random import Random

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.polynomial import polyval

from polytutor.checking import Function, Number, Numbers, Plot
from polytutor.checking.exercise import Misconception
from polytutor.checking.quoted import Expected
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import INFLECTION_AS_TURN, NEW_VERTEX_AS_THE_MOVE, nonzero
from polytutor.lessons.settings import (
    CENTERED,
    CUBIC,
    ON_AXES,
    QUADRATIC,
    SETTINGS,
    Drawn,
    Setting,
    centered,
    named,
    quadratic,
    settings_but,
    slope_unit,
    with_constant,
    y_unit,
)

WAVY = settings_but("doses")  # no painkiller's effect turns twice
FACTORS = "The factors 2 and 3, which come down from the powers, belong in the slope."


def two_turns(rng: Random, s: Setting) -> Drawn:
    """A cubic whose two `turns` are at whole values of x inside the data."""
    while True:
        first, second = s.xs(rng, 2)
        b3 = rng.choice([-1, 1]) * rng.choice([0.002, 0.004, 0.01, 0.02, 0.04, 0.1])
        betas = with_constant(rng, s, [3 * b3 * first * second, -1.5 * b3 * (first + second), b3])
        depth = abs(b3) * (second - first) ** 3 / 2
        if betas and depth > 4 * s.tick and s.span[0] < first and second < s.span[1]:
            return named(betas) | {"turns": [first, second]}


to_the_intercept = Variant(
    "find-the-intercept",
    "Find the intercept",
    rf"""{CENTERED}
    Set `intercept_in_x` to the intercept $\beta_0$ of the same curve written in powers of $x$. You
    need not expand it. Do not round.
    """,
    ["The intercept is the mean at $x = 0$.", "When $x$ is 0, $z$ is $<<-c>>$."],
    lambda rng, s: centered(rng, s, rng.randint(2, 3)),
    SETTINGS,
)


@to_the_intercept.part(
    Number,
    Misconception(
        "intercept-thought-fixed",
        lambda g: g[0],
        "That is the mean at $z = 0$. What is $z$ when $x = 0$?",
    ),
    Misconception(
        "c-minus-x",
        lambda g, c: polyval(c, g),
        "You used $z = <<c>>$. Below the center, $z$ is negative.",
    ),
    unit=y_unit,
)
def intercept_in_x(g: list[float], c: float) -> float:
    """At $x = 0$, $z = <<-c>>$, and the mean is $<<substituted(g, -c)>> = <<intercept_in_x>>$."""
    z = 0 - c
    return sum(g[power] * z**power for power in range(len(g)))


def a_move(rng: Random, s: Setting) -> Drawn:
    """A quadratic, and the `rise` in its linear coefficient that makes its vertex `move`."""
    b, move = quadratic(rng, s, turns_inside=True), nonzero(rng, 5) / 2
    return b | {"move": move, "rise": (rise := -2 * b["b2"] * move), "revised": b["b1"] + rise}


to_the_move = Variant(
    "move-the-vertex",
    "Move the vertex",
    f"""{QUADRATIC}
    The coefficient of $x$ is revised to $<<revised>>$. Set `vertex_move` to the change in the $x$
    of the vertex: positive if it moves right, negative if left.
    """,
    [r"Find $-\beta_1 / (2\beta_2)$ before and after, and subtract."],
    a_move,
    SETTINGS,
)
DIRECTION = r"Right size, wrong sign. The vertex is at $-\beta_1 / (2\beta_2)$: mind both signs."


@to_the_move.part(
    Number,
    Misconception("vertex-sign", lambda move: -move, DIRECTION),
    Misconception(
        "vertex-drops-2", lambda move: 2 * move, "The slope of $x^2$ is $2x$. You have lost the 2."
    ),
    NEW_VERTEX_AS_THE_MOVE,
)
def vertex_move(b1: float, b2: float, revised: float) -> float:
    """The vertex goes from <<-b1 / (2 * b2)>> to <<-(b1 + rise) / (2 * b2)>>, a change of
    $<<vertex_move>>$."""
    before = -b1 / (2 * b2)
    after = -revised / (2 * b2)
    return after - before


from_the_move = Variant(
    "move-the-vertex",
    "Put the vertex in its place",
    f"""{QUADRATIC}
    New data move the vertex <<move | abs>> to the <<"right" if move > 0 else "left">>, and leave
    the coefficient of $x^2$ as it is. Set `revised_b1` to the new coefficient of $x$. Do not round.
    """,
    ["Find the vertex, and move it.", r"The slope $\beta_1 + 2\beta_2 x$ must be zero there."],
    a_move,
    SETTINGS,
)


@from_the_move.part(
    Number,
    Misconception(
        "larger-b1-moves-right",
        lambda b1, rise: b1 - rise,
        "That moves the vertex the other way. Check where it puts the turn.",
    ),
    Misconception(
        "vertex-drops-2",
        lambda b1, rise: b1 + rise / 2,
        "The slope of $x^2$ is $2x$. You have lost the 2.",
    ),
)
def revised_b1(b1: float, b2: float, move: float) -> float:
    r"""The vertex goes from <<-b1 / (2 * b2)>> to <<move - b1 / (2 * b2)>>, and the slope is zero
    there if $\beta_1 = <<revised_b1>>$."""
    new_vertex = -b1 / (2 * b2) + move
    return -2 * b2 * new_vertex


def a_vertex_and_a_point(rng: Random, s: Setting) -> Drawn:
    """A vertex (`v`, `height`), and the mean `other` at the end `at` further from it."""
    v, height = s.center(rng), round(s.level(rng))
    at = max(s.span, key=lambda end: abs(end - v))
    other = height + np.sign(s.bend) * s.tick * rng.randint(4, 10)
    return {"v": v, "height": height, "at": at, "other": other, "span": s.span}


to_order = Variant(
    "draw-a-valley",
    "Draw a quadratic to order",
    f"""
    <<s.story>> The mean of $y$ is a quadratic, which is
    <<"least" if other > height else "greatest">> at $x = <<v>>$, where it is <<height>>. At $x =
    <<at>>$ it is <<other>>. Draw it for $x$ from <<span[0]>> to <<span[1]>>. {ON_AXES}
    `ordered_plot = ax`.
    """,
    [
        r"The curve is $<<height>> + \beta_2 (x - <<v>>)^2$. Put in $x = <<at>>$ to find "
        r"$\beta_2$.",
        "Make the values of $x$ with `np.linspace`, and call `ax.plot(x, means)`.",
    ],
    a_vertex_and_a_point,
    SETTINGS,
)


@to_order.part(
    Plot,
    Misconception(
        "bend-not-solved-for",
        lambda height, other, v, span: [
            (x := np.linspace(*span), height + np.sign(other - height) * (x - v) ** 2)
        ],
        r"The vertex is right. Now choose $\beta_2$ to make the mean <<other>> at $x = <<at>>$.",
    ),
    Misconception(
        "square-forgotten",
        lambda height, other, v, at, span: [
            (x := np.linspace(*span), height + (other - height) / abs(at - v) * (x - v) ** 2)
        ],
        r"Your curve bends too much. $\beta_2$ multiplies the *square* of the distance.",
    ),
    points=2,
)
def ordered_plot(v: float, height: float, at: float, other: float, span: list[int]) -> Axes:
    r"""The curve is $<<height>> + \beta_2 (x - <<v>>)^2$, and its value at <<at>> gives
    $\beta_2 = (<<other>> - <<height>>) / <<(at - v)**2>>$."""
    b2 = (other - height) / (at - v) ** 2
    x = np.linspace(span[0], span[1], 50)
    _, ax = plt.subplots()
    ax.plot(x, height + b2 * (x - v) ** 2)
    ax.set(xlabel="x", ylabel="Mean of y")
    return ax


to_the_turns = Variant(
    "find-both-turns",
    "The peak and the dip",
    f"""{CUBIC}
    Set `peak_and_dip` to a list of the $x$ at which it has a peak, and the $x$ at which it has a
    dip, **in that order**.
    """,
    [
        "The slope is $<<poly([b1, 2 * b2, 3 * b3])>>$. Where is it zero?",
        "At a peak the slope changes from positive to negative.",
    ],
    two_turns,
    WAVY,
)


@to_the_turns.part(
    Numbers,
    Misconception(
        "hill-and-valley-swapped",
        lambda turns, b3: turns[::-1] if b3 > 0 else turns,
        "Those are the turns, but which is the peak? Check the slope between them.",
    ),
    Misconception(
        "vertex-height-for-location",
        lambda turns, b0, b1, b2, b3: np.sort(polyval(turns, [b0, b1, b2, b3]))[::-1],
        "Those are the heights of the peak and the dip. The question asks where they are.",
    ),
    points=2,
)
def peak_and_dip(b1: float, b2: float, b3: float) -> list[float]:
    r"""The slope is zero at $x = (<<-b2>> \pm \sqrt{<<b2**2 - 3 * b1 * b3>>}) /
    <<bracketed(3 * b3)>>$, which is <<turns | join(" or ")>>. It is
    <<"negative" if b3 > 0 else "positive">> between them, so the peak is at <<peak_and_dip[0]>>."""
    root = np.sqrt(b2**2 - 3 * b1 * b3)
    return [(-b2 - root) / (3 * b3), (-b2 + root) / (3 * b3)]


from_the_turns = Variant(
    "find-both-turns",
    "From the turns to the cubic",
    r"""
    <<s.story>> The mean of $y$ is $<<b0>> + \beta_1 x + \beta_2 x^2 <<signed(b3)>>x^3$, and it
    turns at $x = <<turns[0]>>$ and $x = <<turns[1]>>$. Set `middle_terms` to the list $[\beta_1,
    \beta_2]$. Do not round.
    """,
    [
        "The slope is zero at both turns, so it is "
        "$<<3 * b3>>(x - <<turns[0]>>)(x - <<turns[1]>>)$.",
        r"Multiply that out, and compare it with $\beta_1 + 2\beta_2 x + 3\beta_3 x^2$.",
    ],
    two_turns,
    WAVY,
)


@from_the_turns.part(
    Numbers,
    Misconception("derivative-drops-2", lambda b1, b2: [b1, 2 * b2], FACTORS),
    Misconception("derivative-drops-2", lambda b1, b2: [b1 / 3, 2 * b2 / 3], FACTORS),
    points=2,
)
def middle_terms(turns: list[int], b3: float) -> list[float]:
    r"""The slope is $<<3 * b3>>(x - <<turns[0]>>)(x - <<turns[1]>>) =
    <<poly([b1, 2 * b2, 3 * b3])>>$. Its constant is $\beta_1$, and its coefficient of $x$ is
    $2\beta_2$."""
    first, second = turns
    return [3 * b3 * first * second, -3 * b3 * (first + second) / 2]


how_many_turns = Variant(
    "count-the-turns",
    "Count the turns",
    r"""
    Complete `turns_for`, so that for any number `b1` it returns how many turning points
    $<<b0>> + \beta_1 x <<signed(b2)>>x^2 <<signed(b3)>>x^3$ has over all $x$.
    """,
    [
        r"The slope is a quadratic. It changes sign only if $\beta_2^2 > 3\beta_1\beta_3$.",
        "If the two sides are equal, the slope only touches zero.",
    ],
    lambda rng, s: {
        "b0": rng.randint(10, 60),
        "b2": 3 * nonzero(rng, 9),
        "b3": rng.choice([-4, -2, -0.5, 0.5, 2, 4]),
    },
)


@how_many_turns.part(
    Function,
    Misconception(
        "cubic-always-turns-twice",
        lambda: lambda b1: 2 + 0 * b1,
        "Two is the most that a cubic can have. Its slope may never reach zero.",
    ),
    Misconception(
        "flat-point-as-turn",
        lambda b2, b3: lambda b1: 1 + np.sign(b2**2 - 3 * b1 * b3),
        "There the slope touches zero without changing sign. Does the curve turn?",
    ),
    Misconception(
        "flat-point-as-turn",
        lambda b2, b3: lambda b1: 2 * (b2**2 >= 3 * b1 * b3),
        "There the two turns have merged, and the slope no longer changes sign.",
    ),
    Misconception(
        "derivative-drops-2", lambda b2, b3: lambda b1: 2 * (b2**2 > 4 * b1 * b3), FACTORS
    ),
    probes=lambda b2, b3: [share * b2**2 / (3 * b3) for share in (0.25, 2, 0, -2, 0.875, 1, 1.125)],
    points=2,
)
def turns_for(b2: float, b3: float) -> Callable[[float], int]:
    r"""It turns twice if $\beta_2^2 > 3\beta_1\beta_3$, that is, for $\beta_1
    <<"<" if b3 > 0 else ">">> <<b2**2 / (3 * b3)>>$, and otherwise never."""

    def turns_for(b1: float) -> int:
        return 2 if b2**2 > 3 * b1 * b3 else 0

    return turns_for


the_steepest = Variant(
    "steepest-fall",
    "The steepest point",
    f"""{CUBIC}
    Between its two turns, it <<"falls" if b3 > 0 else "rises">> fastest at its inflection. Set
    `inflection_x` to that $x$, and `inflection_slope` to the slope there. Do not round.
    """,
    ["The slope is $<<poly([b1, 2 * b2, 3 * b3])>>$, a quadratic. Where is its vertex?"],
    two_turns,
    WAVY,
)


@the_steepest.part(
    Number,
    Misconception("derivative-drops-2", lambda b2, b3: -b2 / (2 * b3), FACTORS),
    Misconception(
        "inflection-as-turn",
        lambda turns: turns[0],
        "That is a turn, where the slope is zero. At the inflection it is steepest.",
    ),
)
def inflection_x(b2: float, b3: float) -> float:
    """The slope of the slope is $<<poly([2 * b2, 6 * b3])>>$, which is zero at <<inflection_x>>."""
    return -b2 / (3 * b3)


@the_steepest.part(
    Number,
    INFLECTION_AS_TURN,
    Misconception(
        "level-for-slope",
        lambda b0, b1, b2, b3, inflection_x: polyval(inflection_x, [b0, b1, b2, b3]),
        "That is the height of the curve there. Put the same $x$ into the slope instead.",
    ),
    unit=slope_unit,
)
def inflection_slope(b1: float, b2: float, b3: float, inflection_x: float) -> float:
    """There the slope is $<<substituted([b1, 2 * b2, 3 * b3], inflection_x)>>
    = <<inflection_slope>>$."""
    return b1 + 2 * b2 * inflection_x + 3 * b3 * inflection_x**2


def tabulated(rng: Random, s: None) -> Drawn:
    """A cubic with small whole coefficients, and its means and slopes around x = 0."""
    betas = [rng.randint(20, 80), nonzero(rng, 9), nonzero(rng, 5), nonzero(rng, 2)]
    x, curve = np.arange(5) - rng.randint(1, 3), np.polynomial.Polynomial(betas)
    return named(betas) | {"x": x, "means": curve(x), "slopes": curve.deriv()(x)}


from_a_table = Variant(
    "read-the-shape",
    "Read the coefficients from a table",
    r"""
    Software tabulates the mean $\beta_0 + \beta_1 x + \beta_2 x^2 + \beta_3 x^3$ and its slope.

    <<table({"$x$": x, "Mean": means, "Slope": slopes})>>

    Set `lower_pair` to the list $[\beta_0, \beta_1]$, and `upper_pair` to $[\beta_2, \beta_3]$.
    """,
    [
        r"$\beta_0$ and $\beta_1$ describe the curve at one value of $x$. Which?",
        r"The slopes at 1 and $-1$ are $\beta_1 \pm 2\beta_2 + 3\beta_3$. Subtract them, and add "
        "them.",
    ],
    tabulated,
)


@from_a_table.part(
    Numbers,
    Misconception(
        "intercept-as-first-value",
        lambda means, slopes: [means[0], slopes[0]],
        "That is the first column. The intercept belongs to a particular $x$.",
    ),
    Misconception(
        "unit-change-for-slope",
        lambda b0, b1, b2, b3: [b0, b1 + b2 + b3],
        r"Your $\beta_1$ is the change from 0 to 1, to which the higher powers contribute too.",
    ),
)
def lower_pair(x: np.ndarray, means: np.ndarray, slopes: np.ndarray) -> list[float]:
    r"""At $x = 0$ the mean is $\beta_0 = <<b0>>$ and the slope is $\beta_1 = <<b1>>$."""
    return [means[x == 0][0], slopes[x == 0][0]]


@from_a_table.part(
    Numbers, Misconception("derivative-drops-2", lambda b2, b3: [2 * b2, 3 * b3], FACTORS)
)
def upper_pair(x: np.ndarray, slopes: np.ndarray) -> list[float]:
    r"""The slope at 1 minus that at $-1$ is $4\beta_2 = <<4 * b2>>$. Their average, minus the slope
    at 0, is $3\beta_3 = <<3 * b3>>$."""
    left, middle, right = slopes[abs(x) <= 1]
    return [(right - left) / 4, ((left + right) / 2 - middle) / 3]


def any_cubic(rng: Random, s: None) -> Drawn:
    """A cubic that clearly turns twice, or clearly never."""
    while True:
        b0, b1, b2, b3 = rng.randint(20, 70), nonzero(rng, 20), nonzero(rng, 7), nonzero(rng, 2)
        if b2**2 != 3 * b1 * b3:
            return named([b0, b1, b2, b3]) | {"turns": b2**2 > 3 * b1 * b3}


claims_on_a_cubic = Variant(
    "check-the-tutorial",
    "Check the claims about a cubic",
    "A tutorial describes the curve $<<poly([b0, b1, b2, b3])>>$, taken over all $x$.",
    [
        "Test each claim with a formula, or on a sketch.",
        r"Compare $\beta_2^2$ with $3\beta_1\beta_3$. A curve can change its bend without turning.",
    ],
    any_cubic,
)
claims_on_a_cubic.pool(
    "cubic_picks",
    [
        Claim(
            "It <<'turns twice' if turns else 'never turns'>>.",
            "It <<'never turns' if turns else 'turns twice'>>.",
            "cubic-always-turns-twice",
            r"A cubic turns twice if $\beta_2^2 > 3\beta_1\beta_3$, and otherwise never.",
        ),
        Claim(
            "Its slope at $x = 0$ is $<<b1>>$.",
            "Its slope at $x = 0$ is $<<b1 + b2 + b3>>$.",
            "slope-at-zero-missed",
            "Only the linear term of the curve has any slope at 0.",
        ),
        Claim(
            "It crosses the vertical axis at <<b0>>.",
            "It crosses the $x$ axis at <<b0>>.",
            "intercept-as-root",
            "The intercept is a height: the value at $x = 0$.",
        ),
        Claim(
            "Its inflection is at a <<'positive' if b2 * b3 < 0 else 'negative'>> $x$.",
            "Its inflection is at a <<'negative' if b2 * b3 < 0 else 'positive'>> $x$.",
            "inflection-as-turn",
            r"The inflection is at $-\beta_2 / (3\beta_3)$, whether or not the curve turns.",
        ),
        Claim(
            "Far to the right it <<'rises' if b3 > 0 else 'falls'>> for good.",
            "Far to the right it <<'falls' if b3 > 0 else 'rises'>> for good.",
            "top-sign-from-first-bend",
            "Far from 0 the highest power outweighs the rest.",
        ),
        Claim(
            "Near $x = 0$ it bends <<'upward' if b2 > 0 else 'downward'>>.",
            "Near $x = 0$ it bends <<'downward' if b2 > 0 else 'upward'>>.",
            "hill-and-valley-swapped",
            r"At 0 the slope of the slope is $2\beta_2$.",
        ),
        Claim(
            "With a tiny coefficient of $x^3$, it would have two turns a long way apart.",
            "With a tiny coefficient of $x^3$, it would have two turns close together.",
            "small-b3-merges-turns",
            r"The formula for the turns divides by $3\beta_3$.",
        ),
    ],
    points=2,
)


describe_it = Variant(
    "advise-the-lecturer",
    "Describe the curve",
    f"""{CUBIC}
    The data run from $x = <<s.span[0]>>$ to <<s.span[1]>>, and the curve turns at <<turns[0]>> and
    <<turns[1]>>. In three or four sentences with no jargon, tell a manager what happens, with the
    mean at each turn, and where between them it changes fastest.
    """,
    [
        "Work out the mean at each turn. The inflection is halfway between them.",
        "Say what the curve cannot show.",
    ],
    lambda rng, s: (
        (b := two_turns(rng, s)) | {"means": polyval(b["turns"], [b[f"b{k}"] for k in range(4)])}
    ),
    WAVY,
)
describe_it.written(
    "reply_on_the_shape",
    """
    On average, <<s.y_is>> <<"climbs" if b3 > 0 else "sinks">> to about <<means[0] | round(1)>>
    <<s.units>> when <<s.predictor>> reaches <<turns[0]>>, then <<"sinks" if b3 > 0 else "climbs">>
    to about <<means[1] | round(1)>> at <<turns[1]>>, and turns once more. Between those two it
    changes fastest around <<(turns[0] + turns[1]) / 2>>. Single <<s.things>> will differ, and the
    curve says nothing of what happens beyond <<s.span[1]>>.
    """,
    [
        "describes both turns in order, with the mean at each;",
        "places the fastest change halfway between them;",
        "speaks of averages, and stays within the data.",
    ],
    figures=lambda means: [
        Expected("the mean at the first turn", [means[0]]),
        Expected("the mean at the second turn", [means[1]]),
    ],
)
