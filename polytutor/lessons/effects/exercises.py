"""Exercises on changes, slopes and turning points."""

import sympy as sp

from polytutor.checking import Expression, Number
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import (
    B1_AS_THE_SLOPE,
    COEFFICIENTS_ADDED,
    DIFFERENTIATING_A_CUBIC,
    SERVICE_COST,
    SERVICE_COST_MODEL,
    SLOPE_WITHOUT_ITS_2,
    ZERO_AS_THE_HEIGHT,
    nonzero,
    service_cost,
)

one_unit_change = Exercise(
    "one-unit-change",
    "One more point",
    f"""{SERVICE_COST_MODEL}
    Set `gain` to the change in the mean when the score goes from <<x>> to <<x + 1>>, in
    thousands of dollars.
    """,
    givens=SERVICE_COST | {"x": 2},
    draw=lambda rng: service_cost(rng) | {"x": rng.randint(2, 4)},
    hints=[
        "Compute the fitted mean at each of the two scores.",
        "$f(<<x>>) = <<b0 + b1 * x + b2 * x**2>>$. Find $f(<<x + 1>>)$, and subtract.",
    ],
)


@one_unit_change.part(
    Number,
    Misconception(
        "linear-coefficient-as-effect",
        lambda b1: b1,
        "<<b1>> is the coefficient of $x$ alone. When $x$ rises, $x^2$ rises too, and its term "
        "takes some of that back. Compare the two fitted means.",
    ),
    Misconception(
        "slope-for-unit-change",
        lambda b1, b2, x: b1 + 2 * b2 * x,
        "That is the slope *at* score <<x>>. The curve flattens on its way to <<x + 1>>, so the "
        "change over the whole step is different. Compare the two fitted means.",
    ),
    Misconception(
        "step-from-wrong-end",
        lambda b1, b2, x: b1 + b2 * (2 * x + 3),
        "That is the next step, from <<x + 1>> to <<x + 2>>. This one starts at <<x>>.",
    ),
    Misconception(
        "step-from-wrong-end",
        lambda b1, b2, x: b1 + b2 * (2 * x - 1),
        "That is the step before, from <<x - 1>> to <<x>>. This one starts at <<x>>.",
    ),
    COEFFICIENTS_ADDED,
    Misconception(
        "change-reversed",
        lambda b1, b2, x: -(b1 + b2 * (2 * x + 1)),
        "You subtracted the wrong way round. A change is *after* minus *before*.",
    ),
    Misconception(
        "level-for-change",
        lambda b0, b1, b2, x: b0 + b1 * (x + 1) + b2 * (x + 1) ** 2,
        "That is the mean at score <<x + 1>>. Now subtract the mean that you started from.",
    ),
    Misconception(
        "intercept-kept-in-change",
        lambda b0, b1, b2, x: b0 + b1 + b2 * (2 * x + 1),
        "Both means contain the intercept, so it cancels in the change.",
    ),
    unit="thousands of dollars",
)
def gain(b0: float, b1: float, b2: float, x: float) -> float:
    """$f(<<x + 1>>) - f(<<x>>) = <<b0 + b1 * (x + 1) + b2 * (x + 1)**2>>
    - <<b0 + b1 * x + b2 * x**2>> = <<gain>>$ thousand dollars."""
    before = b0 + b1 * x + b2 * x**2
    after = b0 + b1 * (x + 1) + b2 * (x + 1) ** 2
    return after - before


change_in_dollars = Exercise(
    "change-in-dollars",
    "A longer step, in dollars",
    f"""{SERVICE_COST_MODEL}
    Set `extra_dollars` to the change in the mean from score <<start>> to score <<end>>,
    **in dollars**.
    """,
    givens=SERVICE_COST | {"start": 2, "end": 5},
    draw=lambda rng: service_cost(rng) | {"start": rng.randint(1, 2), "end": rng.randint(4, 5)},
    hints=["Only the two ends matter: find $f(<<end>>)$ and $f(<<start>>)$.", "Mind the units."],
)


@change_in_dollars.part(
    Number,
    Misconception(
        "thousands-as-dollars",
        lambda b1, b2, start, end: b1 * (end - start) + b2 * (end**2 - start**2),
        "That is the change in *thousands* of dollars. The question asks for dollars.",
    ),
    Misconception(
        "linear-coefficient-as-effect",
        lambda b1, start, end: 1000 * b1 * (end - start),
        "That counts only the $x$ term. The $x^2$ term changes too.",
    ),
    Misconception(
        "unit-change-times-k",
        lambda b1, b2, start, end: 1000 * (end - start) * (b1 + b2 * (2 * start + 1)),
        "You multiplied the first step by <<end - start>>, but the later steps are smaller.",
    ),
    Misconception(
        "square-of-the-step",
        lambda b1, b2, start, end: 1000 * (b1 * (end - start) + b2 * (end - start) ** 2),
        "$x^2$ changes by $<<end>>^2 - <<start>>^2$, which is not $(<<end>> - <<start>>)^2$.",
    ),
    Misconception(
        "slope-for-unit-change",
        lambda b1, b2, start, end: 1000 * (end - start) * (b1 + 2 * b2 * start),
        "That follows the slope at <<start>> in a straight line, but the curve flattens.",
    ),
    Misconception(
        "level-for-change",
        lambda b0, b1, b2, end: 1000 * (b0 + b1 * end + b2 * end**2),
        "That is the mean at score <<end>>. Now subtract the mean that you started from.",
    ),
    Misconception(
        "intercept-kept-in-change",
        lambda b0, b1, b2, start, end: 1000 * (b0 + b1 * (end - start) + b2 * (end**2 - start**2)),
        "Both means contain the intercept, so it cancels in the change.",
    ),
    Misconception(
        "add-the-coefficients",
        lambda b1, b2, start, end: 1000 * (b1 + b2) * (end - start),
        "That has $x^2$ rising by <<end - start>>, as $x$ does. How far does it really rise?",
    ),
    unit="dollars",
)
def extra_dollars(b0: float, b1: float, b2: float, start: float, end: float) -> float:
    """$f(<<end>>) - f(<<start>>) = <<b0 + b1 * end + b2 * end**2>>
    - <<b0 + b1 * start + b2 * start**2>>$ thousand, which is <<extra_dollars>> dollars."""
    before = b0 + b1 * start + b2 * start**2
    after = b0 + b1 * end + b2 * end**2
    return 1000 * (after - before)


unit_change_formula = Exercise(
    "unit-change-formula",
    "Derive the change",
    r"""
    Let $f(x) = \beta_0 + \beta_1 x + \beta_2 x^2$. Set `step_formula` to
    $f(x + <<step>>) - f(x)$, as an expression in `b1`, `b2` and `x`. Simplify it on paper first.
    """,
    givens={"step": 1},
    draw=lambda rng: {"step": rng.randint(2, 12)},
    setup='x, b0, b1, b2 = sp.symbols("x b0 b1 b2")',
    hints=[
        "Put $x + <<step>>$ in place of every $x$, and subtract $f(x)$ term by term.",
        "$(x + <<step>>)^2 = x^2 + <<2 * step>>x + <<step**2>>$, and the $x^2$ cancels.",
    ],
)


@unit_change_formula.part(
    Expression,
    Misconception(
        "slope-for-unit-change",
        lambda b1, b2, x, step: step * (b1 + 2 * b2 * x),
        "That follows the slope at $x$ in a straight line. $(x + <<step>>)^2$ has three terms, "
        "and its last is missing.",
    ),
    Misconception(
        "cross-term-lost",
        lambda b1, b2, step: step * b1 + step**2 * b2,
        "$(x + <<step>>)^2$ is not $x^2 + <<step**2>>$. Multiply it out: there is a middle term.",
    ),
    Misconception(
        "linear-coefficient-as-effect",
        lambda b1, step: step * b1,
        r"That is the change in the $\beta_1 x$ term. The $\beta_2 x^2$ term changes too.",
    ),
    Misconception(
        "intercept-kept-in-change",
        lambda b0, b1, b2, x, step: b0 + step * b1 + b2 * (2 * step * x + step**2),
        r"Both means contain $\beta_0$, so it cancels.",
    ),
    Misconception(
        "level-for-change",
        lambda b0, b1, b2, x, step: b0 + b1 * (x + step) + b2 * (x + step) ** 2,
        "That is $f(x + <<step>>)$. Now subtract $f(x)$.",
    ),
    Misconception(
        "step-from-wrong-end",
        lambda b1, b2, x, step: b1 * step + b2 * (2 * step * x - step**2),
        "That is the step that *ends* at $x$. This one starts there.",
    ),
    symbols=["x", "b0", "b1", "b2"],
    points=2,
)
def step_formula(b1: sp.Symbol, b2: sp.Symbol, x: sp.Symbol, step: int) -> sp.Expr:
    r"""Put $x + <<step>>$ for $x$, and multiply out the square:

    $f(x + <<step>>) = \beta_0 + \beta_1(x + <<step>>)
    + \beta_2(x^2 + <<2 * step>>x + <<step**2>>)$.

    Now subtract $f(x) = \beta_0 + \beta_1 x + \beta_2 x^2$. That cancels $\beta_0$, $\beta_1 x$ and
    $\beta_2 x^2$, and leaves
    $<<step if step > 1 else "">>\beta_1 + \beta_2(<<2 * step>>x + <<step**2>>)$."""
    rise_in_square = 2 * step * x + step**2  # (x + step)**2 - x**2, multiplied out
    return b1 * step + b2 * rise_in_square


slope_at_a_score = Exercise(
    "slope-at-a-score",
    "The slope at a point",
    f"""{SERVICE_COST_MODEL}
    Set `cost_slope` to the slope of $f$ at score <<x>>, in thousands of dollars per point.
    """,
    givens=SERVICE_COST | {"x": 2},
    draw=lambda rng: service_cost(rng) | {"x": rng.randint(2, 5)},
    hints=[
        "Differentiate term by term, and only then put in the score.",
        r"The slope is $\beta_1 + 2\beta_2 x$, and $\beta_2$ is negative.",
    ],
)


@slope_at_a_score.part(
    Number,
    Misconception(
        "unit-change-for-slope",
        lambda b1, b2, x: b1 + b2 * (2 * x + 1),
        "That is the chord from <<x>> to <<x + 1>>. The slope belongs to the tangent at <<x>>.",
    ),
    SLOPE_WITHOUT_ITS_2,
    Misconception(
        "power-not-lowered",
        lambda b1, b2, x: b1 * x + 2 * b2 * x**2,
        "The factors are right, but each power of $x$ must also go down by one.",
    ),
    B1_AS_THE_SLOPE,
    Misconception(
        "level-for-slope",
        lambda b0, b1, b2, x: b0 + b1 * x + b2 * x**2,
        "That is the height of the curve. The slope is how fast the height is changing.",
    ),
    Misconception(
        "intercept-kept-in-slope",
        lambda b0, b1, b2, x: b0 + b1 + 2 * b2 * x,
        "The intercept lifts the whole curve without tilting it, so it is no part of the slope.",
    ),
    Misconception(
        "minus-dropped",
        lambda b1, b2, x: b1 - 2 * b2 * x,
        "The coefficient of $x^2$ is negative, so its part of the slope is too.",
    ),
    unit="thousands of dollars per point",
)
def cost_slope(b1: float, b2: float, x: float) -> float:
    r"""$\beta_1 + 2\beta_2 x = <<b1>> + 2(<<b2>>)(<<x>>) = <<cost_slope>>$."""
    return b1 + 2 * b2 * x


cubic_slope = Exercise(
    "cubic-slope",
    "The slope of a cubic",
    r"""
    Let $f(x) = \beta_0 + \beta_1 x + \beta_2 x^2 + \beta_3 x^3$. Set `slope_formula` to its slope,
    as an expression in `b1`, `b2`, `b3` and `x`. Then set `slope_value` to the slope of
    $<<poly(betas)>>$ at $x = <<at>>$. That one is a plain number: in this cell `b1`, `b2`, `b3`
    and `x` stay symbols.
    """,
    givens={"betas": [1, 2, -0.5, 0.1], "at": 4},
    draw=lambda rng: {
        "betas": [rng.randint(1, 9), rng.randint(1, 5), nonzero(rng, 9) / 10, nonzero(rng, 4) / 10],
        "at": rng.randint(3, 6),
    },
    setup='x, b0, b1, b2, b3 = sp.symbols("x b0 b1 b2 b3")',
    hints=[
        "The slope of $x^k$ is $k x^{k-1}$. Apply that to each term.",
        r"The last term gives $3\beta_3 x^2$. For the number, fill in your formula.",
    ],
)


@cubic_slope.part(
    Expression,
    *DIFFERENTIATING_A_CUBIC,
    Misconception(
        "intercept-kept-in-slope",
        lambda b0, b1, b2, b3, x: b0 + b1 + 2 * b2 * x + 3 * b3 * x**2,
        "The intercept lifts the whole curve without tilting it, so it is no part of the slope.",
    ),
    symbols=["x", "b0", "b1", "b2", "b3"],
)
def slope_formula(b1: sp.Symbol, b2: sp.Symbol, b3: sp.Symbol, x: sp.Symbol) -> sp.Expr:
    r"""Term by term, the slope is $\beta_1 + 2\beta_2 x + 3\beta_3 x^2$."""
    return b1 + 2 * b2 * x + 3 * b3 * x**2


@cubic_slope.part(
    Number,
    Misconception(
        "derivative-drops-2",
        lambda betas, at: betas[1] + betas[2] * at + betas[3] * at**2,
        "The factors 2 and 3, which come down from the powers, are missing.",
    ),
    Misconception(
        "level-for-slope",
        lambda betas, at: sum(beta * at**k for k, beta in enumerate(betas)),
        "That is the height of the curve. Put the numbers into the slope's formula instead.",
    ),
    Misconception(
        "power-not-lowered",
        lambda betas, at: sum(k * beta * at**k for k, beta in enumerate(betas)),
        "The factors are right, but each power must also go down by one.",
    ),
    Misconception(
        "intercept-kept-in-slope",
        lambda betas, at: betas[0] + betas[1] + 2 * betas[2] * at + 3 * betas[3] * at**2,
        "The intercept lifts the whole curve without tilting it, so it is no part of the slope.",
    ),
)
def slope_value(slope_formula: sp.Expr, betas: list[float], at: float) -> float:
    """With the numbers in place, $<<betas[1]>> + 2(<<betas[2]>>)(<<at>>)
    + 3(<<betas[3]>>)(<<at**2>>) = <<slope_value>>$."""
    numbers = {"x": at, "b0": betas[0], "b1": betas[1], "b2": betas[2], "b3": betas[3]}
    return float(slope_formula.subs(numbers))  # subs puts each number in place of its symbol


matching_slope = Exercise(
    "matching-slope",
    "Where tangent and chord agree",
    f"""{SERVICE_COST_MODEL}
    Set `matching_score` to the $x$ at which the slope of $f$ equals its one-unit change from
    <<x>> to <<x + 1>>.
    """,
    givens=SERVICE_COST | {"x": 3},
    draw=lambda rng: service_cost(rng) | {"x": rng.randint(1, 4)},
    hints=[
        "The one-unit change from <<x>> is <<b1 + b2 * (2 * x + 1)>>.",
        "Solve $<<poly([b1, 2 * b2])>> = <<b1 + b2 * (2 * x + 1)>>$ for $x$.",
    ],
)


@matching_slope.part(
    Number,
    Misconception(
        "slope-for-unit-change",
        lambda x: x,
        "At the start of the step the curve is still steeper than the chord.",
    ),
    Misconception(
        "step-from-wrong-end",
        lambda x: x + 1,
        "By the end of the step the curve is already flatter than the chord.",
    ),
    Misconception(
        "derivative-drops-2",
        lambda x: 2 * x + 1,
        r"That lies outside the step. The slope is $\beta_1 + 2\beta_2 x$, with a 2.",
    ),
    Misconception(
        "change-for-location",
        lambda b1, b2, x: b1 + b2 * (2 * x + 1),
        "That is the change itself. The question asks *where* the slope has that value.",
    ),
)
def matching_score(x: float) -> float:
    r"""$\beta_1 + \beta_2(2x + 1) = \beta_1 + 2\beta_2(x + \tfrac12)$, which is the slope half a
    unit along, at <<matching_score>>."""
    return x + 0.5


sign_of_the_square = Exercise(
    "sign-of-the-square",
    "Read the sign",
    f"""{SERVICE_COST_MODEL}
    What does the mean do as the score goes from 1 to 5?
    """,
    givens=SERVICE_COST,
    draw=service_cost,
    hints=[
        "Find the slope at 1 and at 5.",
        "Look at the signs of the two slopes, then their sizes.",
    ],
)


@sign_of_the_square.choice(
    Option(
        "It falls throughout.",
        "negative-b2-means-falling",
        "A negative coefficient on $x^2$ makes the *slope* fall. Is the slope itself negative?",
    ),
    Option("It rises, more and more slowly."),
    Option(
        "It rises by <<b1>> for each point.",
        "linear-coefficient-as-effect",
        "Only a straight line rises by the same amount at every step.",
    ),
    Option(
        "It rises to a peak, and then falls.",
        "turn-outside-data",
        "The parabola does turn somewhere. Has it turned by score 5? Check the slope there.",
    ),
)
def cost_pattern() -> str:
    """The slope is <<b1 + 2 * b2>> at score 1 and <<b1 + 10 * b2>> at score 5: positive all the
    way, but shrinking."""
    return "B"


turning_point = Exercise(
    "turning-point",
    "Find the turning point",
    f"""{SERVICE_COST_MODEL}
    Set `vertex` to the $x$ at which the slope is zero, and `peak_mean` to the value of $f$ there.
    """,
    givens=SERVICE_COST,
    draw=service_cost,
    hints=[
        "The slope is $<<poly([b1, 2 * b2])>>$. Set it to zero and solve.",
        "For the height, put that $x$ back into $f$ itself.",
    ],
)


@turning_point.part(
    Number,
    Misconception(
        "vertex-drops-2",
        lambda b1, b2: -b1 / b2,
        r"You solved $\beta_1 + \beta_2 x = 0$. The slope of $x^2$ is $2x$.",
    ),
    Misconception(
        "vertex-sign",
        lambda b1, b2: b1 / (2 * b2),
        r"Check the sign: $\beta_1$ changes sides, and $\beta_2$ is itself negative.",
    ),
    Misconception(
        "bracket-lost",
        lambda b1, b2: -b1 / 2 * b2,
        "`a / 2 * b` divides by 2 and then *multiplies* by `b`. Bracket the whole divisor.",
    ),
    Misconception(
        "vertex-height-for-location",
        lambda b0, b1, b2: b0 - b1**2 / (4 * b2),
        "That is how high the peak is. `vertex` asks where it is.",
    ),
)
def vertex(b1: float, b2: float) -> float:
    r"""The slope is zero at $x = -\beta_1 / (2\beta_2) = <<b1>> / <<-2 * b2>> = <<vertex>>$."""
    return -b1 / (2 * b2)


@turning_point.part(
    Number,
    ZERO_AS_THE_HEIGHT,
    Misconception(
        "intercept-dropped",
        lambda b1, b2, vertex: b1 * vertex + b2 * vertex**2,
        "The intercept is missing. It is part of every fitted mean.",
    ),
    unit="thousands of dollars",
)
def peak_mean(b0: float, b1: float, b2: float, vertex: float) -> float:
    """Its height is $f(<<vertex>>) = <<peak_mean>>$."""
    return b0 + b1 * vertex + b2 * vertex**2


explain_the_effect = Exercise(
    "explain-the-effect",
    "Answer the manager",
    f"""{SERVICE_COST_MODEL}
    Scores run from 1 to 5. A manager says that each extra point costs <<1000 * b1>> dollars a
    year. Correct her in two or three sentences, with figures in dollars and no formula.
    """,
    givens=SERVICE_COST,
    draw=service_cost,
    hints=["Give the first step and the last.", "Say that these are differences in averages."],
)
explain_the_effect.written(
    "reply_to_manager",
    """
    There is no single cost per point, because the increase shrinks as the score rises. Pumps with
    score 2 cost about <<1000 * (b1 + 3 * b2)>> dollars a year more on average than those with score
    1, but the step from 4 to 5 adds only about <<1000 * (b1 + 9 * b2)>> dollars. The figure of
    <<1000 * b1>> is just one part of the model, and overstates every step.
    """,
    [
        "says that the effect depends on the starting score;",
        "gives at least two steps, in dollars;",
        "speaks of average cost, and stays within scores 1 to 5.",
    ],
)
