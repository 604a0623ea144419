"""Exercises on how the coefficients of a quadratic or a cubic set its shape."""

from collections.abc import Callable
from random import Random

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from numpy.polynomial.polynomial import polyroots, polyval

from polytutor.checking import Expression, Function, Number, Numbers, Plot
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import INFLECTION_AS_TURN, NEW_VERTEX_AS_THE_MOVE

ATTENTION = "A class's mean attention, in points, after $x$ tens of minutes is"
ANOTHER_CLASS = {"betas": [50, 30, -10.5, 1]}


def rise_dip_recover(rng: Random) -> dict[str, list[float]]:
    """A cubic that peaks and then dips within a lecture, and stays between 20 and 100 points."""
    while True:
        peak, dip, b3 = rng.randint(4, 11) / 5, rng.randint(22, 31) / 5, rng.choice([0.5, 1])
        betas = [rng.randint(45, 75), 3 * b3 * peak * dip, -1.5 * b3 * (peak + dip), b3]
        if all(20 < mean < 100 for mean in polyval([peak, dip, 7], betas)):
            return {"betas": betas}


def hill_or_valley(rng: Random) -> dict[str, float]:
    """A quadratic that turns near the middle of a lecture."""
    b2 = rng.choice([-1, 1]) * rng.choice([0.5, 1, 1.25, 2, 2.5])
    return {"b0": rng.randint(35, 45) + 40 * (b2 > 0), "b1": -b2 * rng.randint(6, 9), "b2": b2}


def turns_of(slope: list[float]) -> np.ndarray | None:
    """Where a quadratic slope with these coefficients is zero, if it is anywhere."""
    roots = polyroots(slope)
    return None if np.iscomplexobj(roots) else roots


find_the_intercept = Exercise(
    "find-the-intercept",
    "Find the intercept",
    rf"""
    {ATTENTION} $<<poly(g, "z")>>$, where $z = x - <<c>>$. Set `raw_intercept` to the
    intercept $\beta_0$ of the same curve written in powers of $x$. You need not expand it.
    """,
    givens={"g": [58, -2, 1.5], "c": 3},
    draw=lambda rng: {
        "g": [rng.randint(40, 55), -rng.randint(1, 4), rng.randint(1, 3) / 2],
        "c": rng.randint(3, 4),
    },
    hints=["The intercept is the mean at $x = 0$.", "When $x$ is 0, $z$ is $<< -c>>$."],
)


@find_the_intercept.part(
    Number,
    Misconception(
        "intercept-thought-fixed",
        lambda g: g[0],
        "That is the mean at $z = 0$, which is minute <<10 * c>>. What is $z$ when $x = 0$?",
    ),
    Misconception(
        "c-minus-x",
        lambda g, c: polyval(c, g),
        "You used $z = <<c>>$. The start lies below the center, so $z$ is negative there.",
    ),
    Misconception(
        "minus-before-power",
        lambda g, c: g[0] - g[1] * c - g[2] * c**2,
        "A negative number squared is positive. In Python, write `(-<<c>>)**2`, with brackets.",
    ),
    unit="points",
)
def raw_intercept(g: list[float], c: float) -> float:
    """At $x = 0$, $z = << -c>>$, and the mean is
    $<<g[0]>> <<signed(-g[1] * c)>> <<signed(g[2] * c**2)>> = <<raw_intercept>>$."""
    z = 0 - c
    return g[0] + g[1] * z + g[2] * z**2


move_the_vertex = Exercise(
    "move-the-vertex",
    "Move the vertex",
    rf"""
    {ATTENTION} $<<poly([b0, b1, b2])>>$. Raise $\beta_1$ by <<rise>>. Set `vertex_shift` to
    the change in the $x$ of the vertex: positive if it moves right, negative if left.
    """,
    givens={"b0": 85, "b1": -18, "b2": 2, "rise": 3},
    draw=lambda rng: hill_or_valley(rng) | {"rise": rng.randint(1, 6) / 2},
    hints=[
        r"Find $-\beta_1 / (2\beta_2)$ before and after, and subtract.",
        r"The new $\beta_1$ is $<<b1 + rise>>$.",
    ],
)


@move_the_vertex.part(
    Number,
    Misconception(
        "larger-b1-moves-right",
        lambda b2, rise: rise / (2 * b2) if b2 > 0 else None,
        "Right distance, wrong direction. With more slope everywhere, does a valley stop falling "
        "sooner or later?",
    ),
    Misconception(
        "vertex-sign",
        lambda b2, rise: rise / (2 * b2) if b2 < 0 else None,
        r"Check the sign: the formula starts with a minus, and $\beta_2$ is itself negative.",
    ),
    Misconception(
        "vertex-drops-2",
        lambda b2, rise: -rise / b2,
        r"You divided by $\beta_2$. The slope of $x^2$ is $2x$, so a 2 belongs there too.",
    ),
    NEW_VERTEX_AS_THE_MOVE,
    Misconception(
        "units-not-converted",
        lambda b2, rise: -10 * rise / (2 * b2),
        "That is in minutes. The question asks for the change in $x$, which counts tens of them.",
    ),
)
def vertex_shift(b1: float, b2: float, rise: float) -> float:
    r"""The vertex is at $-\beta_1 / (2\beta_2)$. It goes
    from << -b1 / (2 * b2)>> to << -(b1 + rise) / (2 * b2)>>, a change of $<<vertex_shift>>$."""
    before = -b1 / (2 * b2)
    after = -(b1 + rise) / (2 * b2)
    return after - before


draw_a_valley = Exercise(
    "draw-a-valley",
    "Draw a valley to order",
    """
    Draw, for $x$ from 0 to 7, the quadratic that starts at <<start>> when $x = 0$ and has its
    lowest value, <<low>>, at $x = <<v>>$. Begin with `fig, ax = plt.subplots()`, and finish with
    `valley_plot = ax`.
    """,
    givens={"start": 90, "low": 40, "v": 5},
    draw=lambda rng: {
        "start": rng.randint(75, 95),
        "low": rng.randint(35, 60),
        "v": rng.randint(6, 10) / 2,
    },
    setup="x = np.linspace(0, 7, 50)",
    hints=[
        r"The curve is $<<low>> + \beta_2 (x - <<v>>)^2$. Put in $x = 0$ to find $\beta_2$.",
        r"Solve $<<start>> = <<low>> + <<v**2>>\beta_2$, and then call `ax.plot(x, means)`.",
    ],
)


@draw_a_valley.part(
    Plot,
    Misconception(
        "shift-wrong-way",
        lambda start, low, v, x: [(x, low + (start - low) / v**2 * (x + v) ** 2)],
        "Your vertex is at $<< -v>>$. The bracket must be zero at $x = <<v>>$.",
    ),
    Misconception(
        "bend-not-solved-for",
        lambda low, v, x: [(x, low + (x - v) ** 2)],
        r"The vertex is right, but the start is not. Choose $\beta_2$ to make $f(0) = <<start>>$.",
    ),
    points=2,
)
def valley_plot(start: float, low: float, v: float, x: np.ndarray) -> Axes:
    r"""The curve is $<<low>> + \beta_2 (x - <<v>>)^2$, and its value at 0 gives
    $\beta_2 = (<<start>> - <<low>>) / <<v**2>>$."""
    b2 = (start - low) / v**2
    _, ax = plt.subplots()
    ax.plot(x, low + b2 * (x - v) ** 2)
    ax.set(xlabel="Time x (tens of minutes)", ylabel="Attention (points)")
    return ax


find_both_turns = Exercise(
    "find-both-turns",
    "The peak and the dip",
    f"""
    {ATTENTION} $<<poly(betas)>>$. Set `turning_minutes` to a list of its two turning points,
    **in minutes**, the earlier first.
    """,
    givens=ANOTHER_CLASS,
    draw=rise_dip_recover,
    hints=[
        "The slope is $<<poly([betas[1], 2 * betas[2], 3 * betas[3]])>>$. Where is it zero?",
        r"Use $\left(-\beta_2 \pm \sqrt{\beta_2^2 - 3\beta_1\beta_3}\right) / (3\beta_3)$, and "
        "mind the units.",
    ],
)


@find_both_turns.part(
    Numbers,
    Misconception(
        "units-not-converted",
        lambda betas: turns_of([betas[1], 2 * betas[2], 3 * betas[3]]),
        "Those are values of $x$, which counts tens of minutes. The question asks for minutes.",
    ),
    Misconception(
        "derivative-drops-2",
        lambda betas: turns_of([100 * betas[1], 10 * betas[2], betas[3]]),
        "The factors 2 and 3, which come down from the powers, are missing from your slope.",
    ),
    Misconception(
        "vertex-sign",
        lambda betas: turns_of([100 * betas[1], -20 * betas[2], 3 * betas[3]]),
        r"Those are before the lecture. The formula starts with $-\beta_2$, and $\beta_2$ is "
        "itself negative.",
    ),
    Misconception(
        "vertex-height-for-location",
        lambda betas: polyval(polyroots([betas[1], 2 * betas[2], 3 * betas[3]]), betas),
        "Those are the heights of the peak and the dip. The question asks when they come.",
    ),
    points=2,
    unit="minutes",
)
def turning_minutes(betas: list[float]) -> list[float]:
    r"""The slope is zero at
    $x = (<< -betas[2]>> \pm \sqrt{<<betas[2]**2 - 3 * betas[1] * betas[3]>>}) / <<3 * betas[3]>>$.
    Multiplying by 10 gives minutes <<turning_minutes[0]>> and <<turning_minutes[1]>>."""
    b1, b2, b3 = betas[1:]
    root = np.sqrt(b2**2 - 3 * b1 * b3)
    return [10 * (-b2 - root) / (3 * b3), 10 * (-b2 + root) / (3 * b3)]


def merging_turns(rng: Random) -> dict[str, float]:
    """Two coefficients for which the turns merge at a β₃ that floats hold exactly."""
    return {"b1": 3 * rng.choice([2, 4, 8, 16]), "b2": -3 * rng.randint(1, 11)}


count_the_turns = Exercise(
    "count-the-turns",
    "Count the turns",
    r"""
    Complete `turn_count`, so that for any number `b3`, zero included, it returns how many turning
    points $<<poly([60, b1, b2])>> + \beta_3 x^3$ has over all $x$.
    """,
    givens={"b1": 12, "b2": -6},
    draw=merging_turns,
    hints=[
        r"There are three cases. What kind of curve is left when $\beta_3 = 0$?",
        "Start with `if b3 == 0:` and a `return` under it. Then compare `b2**2` with "
        "`3 * b1 * b3`.",
    ],
)


@count_the_turns.part(
    Function,
    Misconception(
        "cubic-always-turns-twice",
        lambda: lambda b3: 2 if b3 else 1,
        "Two is the most that a cubic can have. Its slope may never reach zero.",
    ),
    Misconception(
        "zero-top-coefficient-missed",
        lambda b1, b2: lambda b3: 2 * (b2**2 > 3 * b1 * b3),
        r"With $\beta_3 = 0$ the curve is no cubic, so the rule for cubics does not apply.",
    ),
    Misconception(
        "quadratic-turn-missed",
        lambda b1, b2: lambda b3: 2 * (b2**2 > 3 * b1 * b3) if b3 else 0,
        r"With $\beta_3 = 0$ the $x^2$ term is still there. Sketch the curve that is left.",
    ),
    Misconception(
        "flat-point-as-turn",
        lambda b1, b2: lambda b3: 1 + np.sign(b2**2 - 3 * b1 * b3) if b3 else 1,
        "There the slope touches zero without changing sign. Does the curve turn?",
    ),
    Misconception(
        "flat-point-as-turn",
        lambda b1, b2: lambda b3: 2 * (b2**2 >= 3 * b1 * b3) if b3 else 1,
        "There the two turns have merged, and the slope no longer changes sign.",
    ),
    Misconception(
        "derivative-drops-2",
        lambda b1, b2: lambda b3: 2 * (b2**2 > 4 * b1 * b3) if b3 else 1,
        r"You used $b^2 - 4ac$ on the curve's own coefficients. The slope's are $\beta_1$, "
        r"$2\beta_2$ and $3\beta_3$.",
    ),
    probes=lambda b1, b2: [
        share * b2**2 / (3 * b1) for share in (0.25, 2, 0, -2, 0.875, 1, 1.125, 0.5)
    ],
    points=2,
)
def turn_count(b1: float, b2: float) -> Callable[[float], int]:
    r"""With $\beta_3 = 0$ the curve is a quadratic, which turns once. Otherwise it turns twice if
    $\beta_2^2 > 3\beta_1\beta_3$, that is, for $\beta_3 < <<b2**2 / (3 * b1)>>$, or else never."""

    def turn_count(b3: float) -> int:
        if b3 == 0:
            return 1
        if b2**2 > 3 * b1 * b3:
            return 2
        return 0

    return turn_count


steepest_fall = Exercise(
    "steepest-fall",
    "The steepest fall",
    r"""
    The cubic $\beta_0 + \beta_1 x + \beta_2 x^2 + \beta_3 x^3$ has its inflection where its slope
    turns. Set `inflection_formula` to that $x$, as an expression in `b2` and `b3`. Then set
    `steepest_slope` to the slope of $<<poly(betas)>>$ at its inflection, per unit of $x$.
    """,
    givens=ANOTHER_CLASS,
    draw=rise_dip_recover,
    setup='b2, b3 = sp.symbols("b2 b3")',
    hints=[
        r"The slope is $\beta_1 + 2\beta_2 x + 3\beta_3 x^2$, a quadratic. Where is its vertex?",
        "For the number, put that $x$ into $<<poly([betas[1], 2 * betas[2], 3 * betas[3]])>>$.",
    ],
)


@steepest_fall.part(
    Expression,
    Misconception(
        "derivative-drops-2",
        lambda b2, b3: -b2 / (2 * b3),
        r"The slope's coefficients are $2\beta_2$ and $3\beta_3$. You have lost those factors.",
    ),
    Misconception(
        "vertex-drops-2",
        lambda b2, b3: -2 * b2 / (3 * b3),
        r"The slope of $3\beta_3 x^2$ is $6\beta_3 x$. You have lost a 2.",
    ),
    Misconception(
        "vertex-sign",
        lambda b2, b3: b2 / (3 * b3),
        r"Check the sign: the $\beta_2$ term changes sides when you solve for $x$.",
    ),
    symbols=["b2", "b3"],
)
def inflection_formula(b2: sp.Symbol, b3: sp.Symbol) -> sp.Expr:
    r"""The slope of the slope is $2\beta_2 + 6\beta_3 x$, which is zero at
    $x = -\beta_2 / (3\beta_3)$."""
    return -b2 / (3 * b3)


@steepest_fall.part(
    Number,
    INFLECTION_AS_TURN,
    Misconception(
        "level-for-slope",
        lambda betas: polyval(-betas[2] / (3 * betas[3]), betas),
        "That is the height of the curve there. Put the same $x$ into the slope instead.",
    ),
    Misconception(
        "location-for-slope",
        lambda betas: -betas[2] / (3 * betas[3]),
        "That is where the inflection is. Now find the slope there.",
    ),
)
def steepest_slope(inflection_formula: sp.Expr, betas: list[float]) -> float:
    """This cubic has its inflection at $x = << -betas[2] / (3 * betas[3])>>$, where the slope
    $<<poly([betas[1], 2 * betas[2], 3 * betas[3]])>>$ is $<<steepest_slope>>$."""
    at = float(inflection_formula.subs({"b2": betas[2], "b3": betas[3]}))
    return betas[1] + 2 * betas[2] * at + 3 * betas[3] * at**2


def tabulated(betas: list[float]) -> dict[str, list[float]]:
    """A cubic's means and slopes at x = -1 to 7, and its coefficients, kept out of the code."""
    x, curve = np.arange(-1, 8), np.polynomial.Polynomial(betas)
    return {"_betas": betas, "means": list(curve(x)), "slopes": list(curve.deriv()(x))}


def either_way_up(rng: Random) -> dict[str, list[float]]:
    """The table of a cubic that peaks and then dips, or dips and then peaks."""
    sign = rng.choice([-1, 1])
    b0, *rest = rise_dip_recover(rng)["betas"]
    return tabulated([60 + sign * (b0 - 60), *(sign * b for b in rest)])


def signs_like(*powers: int) -> str:
    """The claim that β₂ and β₃ have the signs of these two powers' true coefficients."""
    second, third = (f"<<'positive' if _betas[{k}] > 0 else 'negative'>>" for k in powers)
    return rf"$\beta_2$ is {second} and $\beta_3$ is {third}."


read_the_shape = Exercise(
    "read-the-shape",
    "Read the coefficients from a table",
    r"""
    Software tabulates a cubic and its slope.

    | $x$ |<% for x in range(-1, 8) %> <<x>> |<% endfor %>
    |:--|<% for mean in means %>--:|<% endfor %>
    | Mean |<% for mean in means %> <<mean>> |<% endfor %>
    | Slope |<% for slope in slopes %> <<slope>> |<% endfor %>

    Set `lowest_terms` to the list $[\beta_0, \beta_1]$, and `upper_signs` to the letter of the true
    statement.
    """,
    givens=tabulated([62, -18, 7.5, -0.75]),
    draw=either_way_up,
    hints=[
        r"$\beta_0$, $\beta_1$ and $\beta_2$ all describe the curve at one value of $x$. Which?",
        "Is the slope rising or falling as it passes $x = 0$? And where is the curve heading at "
        "the far right?",
    ],
)


@read_the_shape.part(
    Numbers,
    Misconception(
        "intercept-as-first-value",
        lambda means, slopes: [means[0], slopes[0]],
        "That is the first column. The intercept belongs to a particular $x$, wherever the table "
        "happens to begin.",
    ),
    Misconception(
        "unit-change-for-slope",
        lambda means: [means[1], means[2] - means[1]],
        r"Your $\beta_1$ is the change from 0 to 1, to which the higher powers contribute too.",
    ),
)
def lowest_terms(means: list[float], slopes: list[float]) -> list[float]:
    r"""At $x = 0$ the mean is $\beta_0$ and the slope is $\beta_1$."""
    return [means[1], slopes[1]]


@read_the_shape.choice(
    Option(
        signs_like(2, 2),
        "top-sign-from-first-bend",
        r"The first bend belongs to $\beta_2$. For $\beta_3$, look at where the curve is heading "
        "after its second turn.",
    ),
    Option(
        signs_like(3, 3),
        "negative-b2-means-falling",
        r"$\beta_2$ does not say whether the *curve* is rising at 0, but whether its *slope* is.",
    ),
    Option(signs_like(2, 3)),
    Option(
        signs_like(3, 2),
        "hill-and-valley-swapped",
        r"A positive $\beta_2$ makes the slope rise near 0, and a positive $\beta_3$ makes it rise "
        "at the far right. Check both.",
    ),
)
def upper_signs() -> str:
    r"""The slope is <<'rising' if _betas[2] > 0 else 'falling'>> as it passes 0, which gives the
    sign of $\beta_2$. After its second turn the curve <<'rises' if _betas[3] > 0 else 'falls'>>
    for good, which gives the sign of $\beta_3$."""
    return "C"


def tutorial_cubic(rng: Random) -> dict[str, list[int]]:
    """A cubic that may or may not turn, with its inflection on either side of 0."""
    b2 = rng.choice([-1, 1]) * rng.randint(2, 9)
    return {"betas": [rng.randint(40, 70), rng.randint(4, 20), b2, rng.randint(1, 2)]}


check_the_tutorial = Exercise(
    "check-the-tutorial",
    "Find the tutorial's mistakes",
    """
    A tutorial makes these claims about the curve $<<poly(betas)>>$, taken over all $x$. Which are
    **false**? Pick all that apply.
    """,
    givens={"betas": [55, 14, -6, 1]},
    draw=tutorial_cubic,
    hints=[
        "Test each claim with a formula, or on a sketch.",
        r"Compare $\beta_2^2$ with $3\beta_1\beta_3$. A curve can change its bend without turning.",
    ],
)


@check_the_tutorial.choice(
    Option(
        "It turns twice.",
        "cubic-always-turns-twice",
        r"Some cubics turn twice and some never do. Compare $\beta_2^2$ with $3\beta_1\beta_3$.",
    ),
    Option(
        "Its slope at $x = 0$ is <<betas[1]>>.",
        "slope-at-zero-missed",
        "Write down the slope, and see which of its terms survive at $x = 0$.",
    ),
    Option(
        "It crosses the $x$ axis at <<betas[0]>>, its intercept.",
        "intercept-as-root",
        "Is the intercept a value of $x$, or a height? Put $x = 0$ into the curve.",
    ),
    Option(
        "It has an inflection at a positive $x$.",
        "inflection-as-turn",
        r"An inflection needs no turning points. Find the sign of $-\beta_2 / (3\beta_3)$.",
    ),
    Option(
        r"If $\beta_3$ is made tiny, the curve has two turns very close together.",
        "small-b3-merges-turns",
        r"The formula for the turns divides by $3\beta_3$. What does a tiny divisor do to the gap?",
    ),
    points=2,
)
def false_claims(betas: list[int]) -> list[str]:
    r"""$\beta_2^2 = <<betas[2]**2>>$ and $3\beta_1\beta_3 = <<3 * betas[1] * betas[3]>>$, so it
    <<'turns twice' if betas[2]**2 > 3 * betas[1] * betas[3] else 'never turns'>>. Its slope at 0 is
    indeed $\beta_1$. The intercept is the height at $x = 0$, not a place where the curve crosses
    the $x$ axis. The inflection is at $x = << -betas[2]>> / <<3 * betas[3]>>$, which is
    <<'positive' if betas[2] < 0 else 'negative'>>. A tiny $\beta_3$ puts the turns far apart."""
    _, b1, b2, b3 = betas
    false = {"A": b2**2 <= 3 * b1 * b3, "C": True, "D": b2 > 0, "E": True}
    return [letter for letter in false if false[letter]]


def lecture_landmarks(betas: list[float]) -> dict[str, list[float]]:
    """A cubic, with the minutes of its peak, inflection and dip and its means at those."""
    peak, dip = polyroots([betas[1], 2 * betas[2], 3 * betas[3]])
    x = np.array([peak, (peak + dip) / 2, dip])
    return {"_betas": betas, "_minutes": list(10 * x), "_means": list(polyval(x, betas).round())}


advise_the_lecturer = Exercise(
    "advise-the-lecturer",
    "Advise the lecturer",
    f"""
    {ATTENTION} $<<poly(_betas)>>$, over a 70-minute lecture. It turns at minutes <<_minutes[0]>>
    and <<_minutes[2]>>, with its inflection at minute <<_minutes[1]>>. In three or four sentences
    with no jargon, tell the lecturer what happens, and when she might try a break.
    """,
    givens=lecture_landmarks([55, 27, -11.25, 1]),
    draw=lambda rng: lecture_landmarks(rise_dip_recover(rng)["betas"]),
    hints=[
        "Work out the mean at each turn, and say what the inflection means for the class.",
        "The curve describes lectures without a break. Can it show that a break works?",
    ],
)
advise_the_lecturer.written(
    "advice_to_lecturer",
    """
    On average, attention climbs to about <<_means[0]>> points at minute <<_minutes[0]>>, sinks to
    about <<_means[2]>> at minute <<_minutes[2]>>, and then picks up again. It slips fastest around
    minute <<_minutes[1]>>, so that is a sensible time to try a break. Individual students will
    differ, and these figures cannot tell us whether a break helps, or what would happen in a longer
    lecture.
    """,
    [
        "describes the rise, the dip and the recovery, in minutes and points;",
        "explains the inflection as the fastest fall, and gives a reason for the break's timing;",
        "speaks of averages, stays within 70 minutes, and does not promise that a break works.",
    ],
)
