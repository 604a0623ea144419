"""Fresh questions on changes, slopes and turning points."""

from random import Random

import sympy as sp

from polytutor.checking import Expression, Number, Numbers
from polytutor.checking.exercise import Misconception
from polytutor.checking.quoted import Expected, Misreading
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import (
    B1_AS_THE_SLOPE,
    COEFFICIENTS_ADDED,
    DIFFERENTIATING_A_CUBIC,
    SLOPE_WITHOUT_ITS_2,
    ZERO_AS_THE_HEIGHT,
)
from polytutor.lessons.settings import (
    CUBIC,
    QUADRATIC,
    SETTINGS,
    Drawn,
    Setting,
    cubic,
    quadratic,
    slope_unit,
    y_unit,
)

SYMBOL = 'x = sp.Symbol("x")'
TWO_TERMS = "That counts only the $x$ term. The $x^2$ term changes too."
NOT_THE_SLOPE = "That follows the slope at the start in a straight line, but the curve bends."
HEIGHT = "That is the height of the curve. The slope is how fast the height is changing."


def a_step(rng: Random, s: Setting, longest: int = 1) -> Drawn:
    """A quadratic, a step from `start` to `end`, and the `change` in the mean over it."""
    b, length = quadratic(rng, s), rng.randint(min(2, longest), longest)
    start = rng.randint(s.span[0] + 1, s.span[1] - length)
    end = start + length
    change = b["b1"] * length + b["b2"] * (end**2 - start**2)
    if abs(change) < 1e-9:
        return a_step(rng, s, longest)
    return b | {"start": start, "end": end, "change": change}


to_the_change = Variant(
    "one-unit-change",
    "One more unit",
    f"""{QUADRATIC}
    Set `unit_change` to the change in the mean when $x$ goes from <<start>> to <<end>>, in
    <<s.unit>>. A fall is negative. Do not round.
    """,
    [
        "Compute the fitted mean at each end.",
        "$f(<<start>>) = <<evaluate([b0, b1, b2], start)>>$. Find $f(<<end>>)$, and subtract.",
    ],
    a_step,
    SETTINGS,
)


@to_the_change.part(
    Number,
    Misconception("linear-coefficient-as-effect", lambda b1: b1, TWO_TERMS),
    Misconception(
        "slope-for-unit-change", lambda b1, b2, start: b1 + 2 * b2 * start, NOT_THE_SLOPE
    ),
    COEFFICIENTS_ADDED,
    Misconception("change-reversed", lambda change: -change, "A change is *after* minus *before*."),
    Misconception(
        "level-for-change",
        lambda b0, b1, b2, end: b0 + b1 * end + b2 * end**2,
        "That is the mean at <<end>>. Now subtract the mean that you started from.",
    ),
    unit=y_unit,
)
def unit_change(b0: float, b1: float, b2: float, start: int, end: int) -> float:
    """$f(<<end>>) - f(<<start>>) = <<evaluate([b0, b1, b2], end)>> -
    <<evaluate([b0, b1, b2], start)>> = <<unit_change>>$."""
    before = b0 + b1 * start + b2 * start**2
    after = b0 + b1 * end + b2 * end**2
    return after - before


FROM_A_CHANGE = r"""
    <<s.story>> The mean of $y$ is $<<b0>> + \beta_1 x <<signed(b2)>>x^2$. When $x$ goes from
    <<start>> to <<end>>, the mean <<"rises" if change > 0 else "falls">> by"""

from_the_change = Variant(
    "one-unit-change",
    "From the change to the model",
    rf"""{FROM_A_CHANGE} <<change | abs>>. Set `b1_from_step` to $\beta_1$. Do not round.
    """,
    [
        "Over this step $x$ rises by 1. How far does $x^2$ rise?",
        r"Solve $\beta_1 <<signed(b2)>>(<<end**2 - start**2>>) = <<change>>$.",
    ],
    a_step,
    SETTINGS,
)


@from_the_change.part(
    Number,
    Misconception(
        "linear-coefficient-as-effect",
        lambda change: change,
        "That is the whole change. Part of it comes from the $x^2$ term.",
    ),
    Misconception(
        "slope-for-unit-change",
        lambda change, b2, start: change - 2 * b2 * start,
        "You took the change for the slope at <<start>>. Find how far $x^2$ rises over the step.",
    ),
    Misconception(
        "add-the-coefficients",
        lambda change, b2: change - b2,
        "That assumes that $x^2$ rises by 1. How far does it really rise?",
    ),
)
def b1_from_step(b2: float, start: int, end: int, change: float) -> float:
    """$x^2$ rises by <<end**2 - start**2>>, so its term gives $<<change - b1>>$ of the change of
    $<<change>>$. The rest, $<<b1_from_step>>$, comes from one more unit of $x$."""
    from_square = b2 * (end**2 - start**2)
    return change - from_square


to_other_units = Variant(
    "change-in-dollars",
    "A longer step, in other units",
    f"""{QUADRATIC}
    Set `converted_change` to the change in the mean from $x = <<start>>$ to $x = <<end>>$, **in
    <<s.small_unit>>**. A fall is negative.
    """,
    ["Only the two ends matter: find $f(<<end>>)$ and $f(<<start>>)$.", "Mind the units."],
    lambda rng, s: a_step(rng, s, 5) | {"scale": s.scale},
    SETTINGS,
)


@to_other_units.part(
    Number,
    Misconception(
        "units-not-converted",
        lambda change: change,
        "That is in <<s.unit>>, and the question asks for <<s.small_unit>>.",
    ),
    Misconception(
        "linear-coefficient-as-effect",
        lambda b1, start, end, scale: scale * b1 * (end - start),
        TWO_TERMS,
    ),
    Misconception(
        "unit-change-times-k",
        lambda b1, b2, start, end, scale: scale * (end - start) * (b1 + b2 * (2 * start + 1)),
        "You multiplied the first step by <<end - start>>, but the later steps differ from it.",
    ),
    Misconception(
        "square-of-the-step",
        lambda b1, b2, start, end, scale: scale * (end - start) * (b1 + b2 * (end - start)),
        "$x^2$ changes by $<<end>>^2 - <<start>>^2$, which is not $(<<end>> - <<start>>)^2$.",
    ),
    Misconception(
        "slope-for-unit-change",
        lambda b1, b2, start, end, scale: scale * (end - start) * (b1 + 2 * b2 * start),
        NOT_THE_SLOPE,
    ),
    unit=lambda s: s.small_unit,
)
def converted_change(b0: float, b1: float, b2: float, start: int, end: int, scale: int) -> float:
    """$f(<<end>>) - f(<<start>>) = <<evaluate([b0, b1, b2], end)>> -
    <<evaluate([b0, b1, b2], start)>> = <<change>>$. Times <<scale>>, that is
    $<<converted_change>>$ <<s.small_unit>>."""
    before = b0 + b1 * start + b2 * start**2
    after = b0 + b1 * end + b2 * end**2
    return scale * (after - before)


from_other_units = Variant(
    "change-in-dollars",
    "From a longer step to the model",
    rf"""{FROM_A_CHANGE} **<<amount(converted)>> <<s.small_unit>>**. Set `b1_from_stretch` to
    $\beta_1$. Do not round.
    """,
    [
        "Put the change into the model's unit first.",
        r"Solve $<<end - start>>\beta_1 <<signed(b2)>>(<<end**2 - start**2>>) = <<change>>$.",
    ],
    lambda rng, s: (
        (step := a_step(rng, s, 5)) | {"scale": s.scale, "converted": s.scale * step["change"]}
    ),
    SETTINGS,
)


@from_other_units.part(
    Number,
    Misconception(
        "units-not-converted",
        lambda converted, b2, start, end: converted / (end - start) - b2 * (start + end),
        "The change is in <<s.small_unit>>, but the model is in <<s.unit>>.",
    ),
    Misconception(
        "linear-coefficient-as-effect",
        lambda change, start, end: change / (end - start),
        "That is the average change per unit. Part of it comes from the $x^2$ term.",
    ),
    Misconception(
        "square-of-the-step",
        lambda change, b2, start, end: change / (end - start) - b2 * (end - start),
        "$x^2$ changes by $<<end>>^2 - <<start>>^2$, which is not $(<<end>> - <<start>>)^2$.",
    ),
)
def b1_from_stretch(b2: float, start: int, end: int, converted: float, scale: int) -> float:
    """In the model's unit the change is $<<change>>$, of which the $x^2$ term gives
    $<<b2 * (end**2 - start**2)>>$. The rest, over <<end - start>> units of $x$, is
    $<<b1_from_stretch>>$ for each."""
    from_square = b2 * (end**2 - start**2)
    return (converted / scale - from_square) / (end - start)


to_the_formula = Variant(
    "unit-change-formula",
    "Derive the change",
    f"""{QUADRATIC}
    Set `change_formula` to $f(x + <<step>>) - f(x)$, as an expression in `x`, multiplied out.
    """,
    [
        "Put $x + <<step>>$ in place of every $x$, and subtract $f(x)$ term by term.",
        "$(x + <<step>>)^2 = x^2 + <<2 * step>>x + <<step**2>>$, and the $x^2$ cancels.",
    ],
    lambda rng, s: quadratic(rng, s) | {"step": rng.randint(1, 5)},
    SETTINGS,
    SYMBOL,
)


@to_the_formula.part(
    Expression,
    Misconception(
        "slope-for-unit-change", lambda b1, b2, x, step: step * (b1 + 2 * b2 * x), NOT_THE_SLOPE
    ),
    Misconception(
        "cross-term-lost",
        lambda b1, b2, step: step * b1 + step**2 * b2,
        "$(x + <<step>>)^2$ is not $x^2 + <<step**2>>$: there is a middle term.",
    ),
    Misconception(
        "intercept-kept-in-change",
        lambda b0, b1, b2, x, step: b0 + step * (b1 + b2 * (2 * x + step)),
        "Both means contain the intercept, so it cancels.",
    ),
    expanded=True,
    points=2,
)
def change_formula(b1: float, b2: float, x: sp.Symbol, step: int) -> sp.Expr:
    """$x$ rises by <<step>>, and $x^2$ by $<<2 * step>>x + <<step**2>>$. Multiplying each rise by
    its coefficient gives $<<poly([b1 * step + b2 * step**2, 2 * b2 * step])>>$."""
    return b1 * step + b2 * (2 * step * x + step**2)


from_the_formula = Variant(
    "unit-change-formula",
    "From the changes to the model",
    r"""
    <<s.story>> The mean of $y$ is $f(x) = \beta_0 + \beta_1 x + \beta_2 x^2$, and for every $x$,
    $f(x + 1) - f(x) = <<poly([constant, rate])>>$. Set `b1_and_b2` to the list $[\beta_1,
    \beta_2]$. Do not round.
    """,
    [
        r"In general the change is $\beta_1 + \beta_2(2x + 1)$.",
        "Match the terms in $x$ first, and then the constants.",
    ],
    lambda rng, s: {"constant": (b := quadratic(rng, s))["b1"] + b["b2"], "rate": 2 * b["b2"]},
    SETTINGS,
)


@from_the_formula.part(
    Numbers,
    Misconception(
        "slope-for-unit-change",
        lambda constant, rate: [constant, rate / 2],
        r"That would be right for the slope. A whole step adds $\beta_2$ to the constant.",
    ),
    Misconception(
        "cross-term-not-doubled",
        lambda constant, rate: [constant - rate, rate],
        "$x^2$ rises by $2x + 1$. You have lost the 2.",
    ),
    points=2,
)
def b1_and_b2(constant: float, rate: float) -> list[float]:
    r"""The change is $(\beta_1 + \beta_2) + 2\beta_2 x$. So $\beta_2 = <<rate / 2>>$, and
    $\beta_1 = <<constant>> <<signed(-rate / 2)>> = <<b1_and_b2[0]>>$."""
    b2 = rate / 2
    return [constant - b2, b2]


def a_point(rng: Random, s: Setting) -> Drawn:
    """A quadratic, an `x`, and the `slope` there."""
    b, x = quadratic(rng, s), s.x(rng)
    return b | {"x": x, "slope": b["b1"] + 2 * b["b2"] * x}


to_the_slope = Variant(
    "slope-at-a-score",
    "The slope at a point",
    f"""{QUADRATIC}
    Set `slope_at_x` to the slope of $f$ at $x = <<x>>$, in <<s.unit>> per <<s.step>>. Do not round.
    """,
    [
        "Differentiate term by term, and only then put in $x$.",
        "The slope is $<<poly([b1, 2 * b2])>>$.",
    ],
    a_point,
    SETTINGS,
)


@to_the_slope.part(
    Number,
    Misconception(
        "unit-change-for-slope",
        lambda slope, b2: slope + b2,
        "That is the chord from <<x>> to <<x + 1>>. The slope belongs to the tangent at <<x>>.",
    ),
    SLOPE_WITHOUT_ITS_2,
    B1_AS_THE_SLOPE,
    Misconception("level-for-slope", lambda b0, b1, b2, x: b0 + b1 * x + b2 * x**2, HEIGHT),
    Misconception(
        "intercept-kept-in-slope",
        lambda b0, slope: b0 + slope,
        "The intercept lifts the whole curve without tilting it.",
    ),
    unit=slope_unit,
)
def slope_at_x(b1: float, b2: float, x: float) -> float:
    r"""$\beta_1 + 2\beta_2 x = <<b1>> + 2(<<b2>>)(<<x>>) = <<slope_at_x>>$."""
    return b1 + 2 * b2 * x


from_the_slope = Variant(
    "slope-at-a-score",
    "Where is the slope that steep?",
    f"""{QUADRATIC}
    Set `x_with_slope` to the $x$ at which the slope of $f$ is $<<slope>>$ <<s.units>> per
    <<s.step>>.
    """,
    ["Write the slope as a formula in $x$.", "Solve $<<poly([b1, 2 * b2])>> = <<slope>>$."],
    a_point,
    SETTINGS,
)


@from_the_slope.part(
    Number,
    Misconception(
        "unit-change-for-slope",
        lambda x: x - 0.5,
        "That is where a one-unit *step* of that size starts. The slope belongs to the tangent.",
    ),
    Misconception(
        "derivative-drops-2", lambda x: 2 * x, "The slope of $x^2$ is $2x$. You have lost the 2."
    ),
)
def x_with_slope(b1: float, b2: float, slope: float) -> float:
    """The slope is $<<poly([b1, 2 * b2])>>$, which equals $<<slope>>$ at
    $x = <<slope - b1>> / <<bracketed(2 * b2)>> = <<x_with_slope>>$."""
    return (slope - b1) / (2 * b2)


to_a_cubics_slope = Variant(
    "cubic-slope",
    "The slope of a cubic",
    f"""{CUBIC}
    Set `slope_in_x` to the slope of $f$, as an expression in `x`, and `slope_there` to its value
    at $x = <<at>>$. Do not round.
    """,
    ["The slope of $x^k$ is $k x^{k-1}$. Apply that to each term, and then put in <<at>>."],
    lambda rng, s: cubic(rng, s) | {"at": s.x(rng)},
    SETTINGS,
    SYMBOL,
)


@to_a_cubics_slope.part(
    Expression,
    *DIFFERENTIATING_A_CUBIC,
)
def slope_in_x(b1: float, b2: float, b3: float, x: sp.Symbol) -> sp.Expr:
    """Term by term, the slope is $<<poly([b1, 2 * b2, 3 * b3])>>$."""
    return b1 + 2 * b2 * x + 3 * b3 * x**2


@to_a_cubics_slope.part(
    Number,
    Misconception(
        "level-for-slope", lambda b0, b1, b2, b3, at: b0 + b1 * at + b2 * at**2 + b3 * at**3, HEIGHT
    ),
    unit=slope_unit,
)
def slope_there(slope_in_x: sp.Expr, x: sp.Symbol, at: int) -> float:
    """At <<at>> that is $<<substituted([b1, 2 * b2, 3 * b3], at)>> = <<slope_there>>$."""
    return float(slope_in_x.subs(x, at))


from_a_cubics_slope = Variant(
    "cubic-slope",
    "From the slope to the cubic",
    """
    <<s.story>> The mean of $y$ is a cubic $f$, with $f(0) = <<b0>>$ and the slope
    $<<poly(slope)>>$. Set `cubic_from_slope` to $f(x)$, as an expression in `x`.
    """,
    [
        "Which term has the slope $x^2$? Try $x^3$, and correct its size.",
        "Check by differentiating.",
    ],
    lambda rng, s: {"b0": (b := cubic(rng, s))["b0"], "slope": [b["b1"], 2 * b["b2"], 3 * b["b3"]]},
    SETTINGS,
    SYMBOL,
)


@from_a_cubics_slope.part(
    Expression,
    Misconception(
        "derivative-drops-2",
        lambda b0, slope, x: b0 + slope[0] * x + slope[1] * x**2 + slope[2] * x**3,
        "Differentiate your answer: the factors 2 and 3 come down, and must be allowed for.",
    ),
    points=2,
)
def cubic_from_slope(b0: float, slope: list[float], x: sp.Symbol) -> sp.Expr:
    """Raise each power by one, divide by the new power, and add $f(0)$:
    $<<poly([b0, slope[0], slope[1] / 2, slope[2] / 3])>>$."""
    return b0 + slope[0] * x + slope[1] / 2 * x**2 + slope[2] / 3 * x**3


tangent_and_chord = Variant(
    "matching-slope",
    "Where the slope matches the change",
    f"""{QUADRATIC}
    Set `matching_x` to the $x$ at which the slope of $f$ equals its average change per <<s.step>>
    from <<start>> to <<end>>.
    """,
    [
        "The change is $<<change>>$. Divide it by the length of the step.",
        "Solve $<<poly([b1, 2 * b2])>> = <<change / (end - start)>>$.",
    ],
    lambda rng, s: a_step(rng, s, 6),
    SETTINGS,
)


@tangent_and_chord.part(
    Number,
    Misconception(
        "slope-for-unit-change",
        lambda start: start,
        "The slope at the start is not the chord's, because the curve bends along the way.",
    ),
    Misconception(
        "derivative-drops-2",
        lambda start, end: start + end,
        r"That lies outside the step. The slope is $\beta_1 + 2\beta_2 x$, with a 2.",
    ),
    Misconception(
        "change-for-location",
        lambda change, start, end: change / (end - start),
        "That is the average change itself. The question asks *where* the slope has that value.",
    ),
)
def matching_x(start: int, end: int) -> float:
    r"""The average change is $\beta_1 + \beta_2(<<start>> + <<end>>)$, and the slope is
    $\beta_1 + 2\beta_2 x$. They agree halfway along, at <<matching_x>>."""
    return (start + end) / 2


def shaped(rng: Random, s: Setting) -> Drawn:
    """A quadratic and its `turn`, which is not at an end of the data."""
    while True:
        b = a_point(rng, s)
        turn = round(-b["b1"] / (2 * b["b2"]), 1)
        if turn not in (s.span[1], b["x"]):
            return b | {"turn": turn}


read_the_signs = Variant(
    "sign-of-the-square",
    "Read the shape",
    f"{QUADRATIC} The data run from $x = <<s.span[0]>>$ to <<s.span[1]>>.",
    ["The slope is $<<poly([b1, 2 * b2])>>$. Find its sign at the places that are named."],
    shaped,
    SETTINGS,
)
read_the_signs.pool(
    "shape_pick",
    [
        Claim(
            "At $x = <<x>>$ the mean is <<'rising' if slope > 0 else 'falling'>>.",
            "At $x = <<x>>$ the mean is <<'falling' if slope > 0 else 'rising'>>.",
            "negative-b2-means-falling",
            "The direction at <<x>> is the sign of the slope $<<poly([b1, 2 * b2])>>$ there.",
        ),
        Claim(
            "The slope <<'increases' if b2 > 0 else 'decreases'>> as $x$ grows.",
            "The slope <<'decreases' if b2 > 0 else 'increases'>> as $x$ grows.",
            "hill-and-valley-swapped",
            "Each unit of $x$ adds twice the coefficient of $x^2$ to the slope.",
        ),
        Claim(
            "The curve turns <<'inside' if turn < s.span[1] else 'beyond'>> the data.",
            "The curve turns <<'beyond' if turn < s.span[1] else 'inside'>> the data.",
            "turn-outside-data",
            r"The turn is at $-\beta_1 / (2\beta_2)$, and the data end at <<s.span[1]>>.",
        ),
        Claim(
            "The slope is $<<b1>>$ at $x = 0$.",
            "The slope is $<<b1>>$ throughout.",
            "linear-coefficient-as-effect",
            "The coefficient of $x$ is the slope only where the $x^2$ term adds none.",
        ),
        Claim(
            "The turning point is a <<'minimum' if b2 > 0 else 'maximum'>>.",
            "The turning point is a <<'maximum' if b2 > 0 else 'minimum'>>.",
            "hill-and-valley-swapped",
            "A positive coefficient of $x^2$ makes a valley, and a negative one a hill.",
        ),
        Claim(
            "A larger intercept would leave the slopes unchanged.",
            "A larger intercept would make the curve steeper.",
            "intercept-kept-in-slope",
            "The intercept lifts the whole curve without tilting it.",
        ),
    ],
    pick_all=False,
)


def turning(rng: Random, s: Setting) -> Drawn:
    """A quadratic that turns inside the data, at `turn`, where its mean is `height`."""
    b = quadratic(rng, s, turns_inside=True)
    turn = -b["b1"] / (2 * b["b2"])
    return b | {"turn": turn, "height": b["b0"] - b["b2"] * turn**2}


to_the_turn = Variant(
    "turning-point",
    "Find the turning point",
    f"""{QUADRATIC}
    Set `turning_x` to the $x$ at which the mean is <<"least" if b2 > 0 else "greatest">>, and
    `turning_mean` to the mean there. Do not round.
    """,
    ["Set the slope, $<<poly([b1, 2 * b2])>>$, to zero.", "Put that $x$ back into $f$ itself."],
    turning,
    SETTINGS,
)


@to_the_turn.part(
    Number,
    Misconception(
        "vertex-drops-2",
        lambda turn: 2 * turn,
        r"You solved $\beta_1 + \beta_2 x = 0$. The slope of $x^2$ is $2x$.",
    ),
    Misconception(
        "vertex-sign",
        lambda turn: -turn,
        r"Check the sign: $\beta_1$ changes sides when you solve for $x$.",
    ),
    Misconception(
        "vertex-height-for-location",
        lambda height: height,
        "That is the mean at the turn. `turning_x` asks where it is.",
    ),
)
def turning_x(b1: float, b2: float) -> float:
    r"""The slope is zero at $-\beta_1 / (2\beta_2) = <<-b1>> / <<bracketed(2 * b2)>>
    = <<turning_x>>$."""
    return -b1 / (2 * b2)


@to_the_turn.part(
    Number,
    ZERO_AS_THE_HEIGHT,
    unit=y_unit,
)
def turning_mean(b0: float, b1: float, b2: float, turning_x: float) -> float:
    """The mean there is $<<substituted([b0, b1, b2], turning_x)>> = <<turning_mean>>$."""
    return b0 + b1 * turning_x + b2 * turning_x**2


from_the_turn = Variant(
    "turning-point",
    "From the turning point to the model",
    r"""
    <<s.story>> The mean of $y$ is $\beta_0 + \beta_1 x <<signed(b2)>>x^2$. It is
    <<"least" if b2 > 0 else "greatest">> at $x = <<turn>>$, where it is <<height>>. Set
    `b1_from_turn` to $\beta_1$, and `b0_from_turn` to $\beta_0$. Do not round.
    """,
    [
        r"The slope $\beta_1 + 2\beta_2 x$ is zero at the turn.",
        "Then put the turn into the model, and solve for the intercept.",
    ],
    turning,
    SETTINGS,
)


@from_the_turn.part(
    Number,
    Misconception(
        "vertex-drops-2", lambda b1: b1 / 2, "The slope of $x^2$ is $2x$. You have lost the 2."
    ),
    Misconception(
        "vertex-sign",
        lambda b1: -b1,
        "Check the sign: the two parts of the slope must cancel at the turn.",
    ),
)
def b1_from_turn(b2: float, turn: float) -> float:
    r"""$\beta_1 + 2(<<b2>>)(<<turn>>) = 0$, so $\beta_1 = <<b1_from_turn>>$."""
    return -2 * b2 * turn


@from_the_turn.part(
    Number,
    Misconception(
        "intercept-thought-fixed",
        lambda height: height,
        "That is the mean at the turn. The intercept is the mean at $x = 0$.",
    ),
)
def b0_from_turn(b1_from_turn: float, b2: float, turn: float, height: float) -> float:
    r"""At the turn the other two terms give $<<height - b0>>$, so $\beta_0 = <<b0_from_turn>>$."""
    return height - b1_from_turn * turn - b2 * turn**2


no_single_effect = Variant(
    "explain-the-effect",
    "Answer the manager",
    f"""{QUADRATIC}
    The data run from $x = <<s.span[0]>>$ to <<s.span[1]>>. A manager says that each extra
    <<s.step>> <<"raises" if b1 > 0 else "lowers">> <<s.y_is>> by <<amount(s.scale * b1)>>
    <<s.small_unit>>. Correct her in two or three sentences, with no formula. Quote the first and
    the last one-unit step, in <<s.small_unit>>.
    """,
    [
        "Work out the change from <<s.span[0]>> to <<s.span[0] + 1>>, and from <<s.span[1] - 1>> "
        "to <<s.span[1]>>.",
        "Say that these are differences in averages.",
    ],
    lambda rng, s: (
        (b := quadratic(rng, s, turns_inside=True))
        | {
            "steps": [
                s.scale * (b["b1"] + b["b2"] * (2 * x + 1)) for x in (s.span[0], s.span[1] - 1)
            ]
        }
    ),
    SETTINGS,
)
no_single_effect.written(
    "reply_on_the_effect",
    """
    There is no single effect, because it depends on where the step starts. From <<s.span[0]>> to
    <<s.span[0] + 1>>, <<s.y_is>> <<"rises" if steps[0] > 0 else "falls">> on average by about
    <<amount(steps[0])>> <<s.small_unit>>, but from <<s.span[1] - 1>> to <<s.span[1]>> it
    <<"rises" if steps[1] > 0 else "falls">> by about <<amount(steps[1])>>. Her figure is just one
    part of the model, and fits no step in our data.
    """,
    [
        "says that the effect depends on the starting point;",
        "gives the first and the last step, with their directions, in <<s.small_unit>>;",
        "speaks of averages, and stays within the data.",
    ],
    figures=lambda s, b1, steps: [
        Expected(
            "the first step",
            [abs(steps[0])],
            [
                Misreading(
                    "linear-coefficient-as-effect",
                    abs(s.scale * b1),
                    "the coefficient, not the change",
                )
            ],
            s.scale,
        ),
        Expected("the last step", [abs(steps[1])], scale=s.scale),
    ],
)
