"""Fresh questions on centered features and on rewriting a polynomial about a center."""

from collections.abc import Callable

import numpy as np
import sympy as sp
from numpy.polynomial.polynomial import polyval

from polytutor.checking import Expression, Function, Number, Numbers
from polytutor.checking.exercise import Misconception
from polytutor.checking.quoted import Expected
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import (
    CENTERING_VALUES,
    EVALUATING_A_CENTERED_MODEL,
    SQUARING_CENTERED_VALUES,
    nonzero,
)
from polytutor.lessons.settings import (
    CENTERED,
    CUBIC,
    QUADRATIC,
    SETTINGS,
    centered,
    cubic,
    quadratic,
    y_unit,
)

SYMBOL = 'x = sp.Symbol("x")'

to_the_offsets = Variant(
    "center-the-ages",
    "Center, then square",
    """
    <<s.story_of_x>> Four <<s.things>> have $x$ = <<x>>. With $z = x - <<c>>$, set `centered_values`
    to their values of $z$, and `centered_squares` to their values of $z^2$.
    """,
    ["$z$ is negative where $x$ is below <<c>>.", "Square the $z$, not the $x$."],
    lambda rng, s: {"x": s.xs(rng, 4), "c": s.center(rng)},
    SETTINGS,
)


@to_the_offsets.part(Numbers, *CENTERING_VALUES)
def centered_values(x: np.ndarray, c: float) -> np.ndarray:
    """Subtract <<c>> from each: $<<centered_values>>$."""
    return x - c


@to_the_offsets.part(Numbers, *SQUARING_CENTERED_VALUES)
def centered_squares(centered_values: np.ndarray) -> np.ndarray:
    """Then square each of those: <<centered_squares>>."""
    return centered_values**2


from_the_offset = Variant(
    "center-the-ages",
    "Undo the centering",
    """
    <<s.story_of_x>> With $z = x - <<c>>$, one <<s.thing>> has $z^2 = <<square>>$. Set `possible_xs`
    to a list of the two values that $x$ could have, the smaller first.
    """,
    [
        "Two values of $z$ have that square.",
        "From $z = x - <<c>>$ it follows that $x = <<c>> + z$.",
    ],
    lambda rng, s: {
        "c": (c := s.center(rng)),
        "square": rng.randint(2, min(c - s.span[0], s.span[1] - c)) ** 2,
    },
    SETTINGS,
)


@from_the_offset.part(
    Numbers,
    Misconception(
        "vertex-left-in-z",
        lambda square: [-(square**0.5), square**0.5],
        "Those are the values of $z$. Turn each back into $x$.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda square, c: [-(square**0.5) - c, square**0.5 - c],
        "The center was subtracted to make $z$, so undoing that adds it.",
    ),
    points=2,
)
def possible_xs(square: float, c: float) -> list[float]:
    r"""$z = \pm <<square**0.5>>$, and adding <<c>> gives <<possible_xs[0]>> or
    <<possible_xs[1]>>."""
    distance = np.sqrt(square)
    return [c - distance, c + distance]


expand_a_square = Variant("expand-the-square")

complete_the_square = Variant(
    "expand-the-square",
    "Recognize a centered square",
    """
    Multiplied out, $(x - c)^2$ is $x^2 <<signed(middle)>>x + k$. Set `center_and_constant` to the
    list $[c, k]$.
    """,
    ["Multiply out $(x - c)(x - c)$, and compare the terms in $x$."],
    lambda rng, s: {"middle": -2 * rng.randint(3, 30)},
)


@complete_the_square.part(
    Numbers,
    Misconception(
        "cross-term-not-doubled",
        lambda middle: [-middle, middle**2],
        "The product of $x$ and $-c$ occurs twice, once from each bracket.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda middle: [middle / 2, middle**2 / 4],
        "The bracket already has a minus sign. Check the sign of $c$.",
    ),
    Misconception(
        "minus-before-power",
        lambda middle: [-middle / 2, -(middle**2) / 4],
        "The last product is $(-c)(-c)$, and two negatives make a positive.",
    ),
)
def center_and_constant(middle: int) -> list[float]:
    """$(x - c)^2 = x^2 - 2cx + c^2$, so $c = <<-middle / 2>>$ and $k = <<middle**2 / 4>>$."""
    c = -middle / 2
    return [c, c**2]


expand_a_power = Variant(
    "expand-the-cube",
    "Expand a higher power",
    """
    A model has the feature $z^<<power>>$, where $z = x - <<c>>$. Set `feature_in_x` to that feature
    as an expression in `x`, multiplied out and with like terms collected.
    """,
    [
        "Start from $z^2 = <<poly([c**2, -2 * c, 1])>>$, and multiply by $x - <<c>>$.",
        "Check that your answer is 0 at $x = <<c>>$.",
    ],
    lambda rng, s: {"c": rng.randint(s.span[0] + 1, 9), "power": rng.choice([3, 3, 4])},
    SETTINGS,
    SYMBOL,
)


@expand_a_power.part(
    Expression,
    Misconception(
        "cross-term-lost",
        lambda x, c, power: x**power + (-c) ** power,
        "A power does not pass through a difference. The middle terms are missing.",
    ),
    Misconception(
        "cube-without-threes",
        lambda x, c, power: sum(x**k * (-c) ** (power - k) for k in range(power + 1)),
        "You have the right terms, but each middle one arises several times. Count how many.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda x, c, power: (x + c) ** power,
        "That is a power of $x + <<c>>$. Yours should be zero at $x = <<c>>$.",
    ),
    expanded=True,
    points=2,
)
def feature_in_x(x: sp.Symbol, c: int, power: int) -> sp.Expr:
    """Multiplying $<<poly([c**2, -2 * c, 1])>>$ by $x - <<c>>$ gives
    $<<poly([-(c**3), 3 * c**2, -3 * c, 1])>>$.<% if power == 4 %> Once more gives
    $<<poly([c**4, -4 * c**3, 6 * c**2, -4 * c, 1])>>$.<% endif %>"""
    return sp.expand((x - c) ** power)


to_centered = Variant(
    "center-a-quadratic",
    prompt=f"""{QUADRATIC}
    Rewrite $f$ in powers of $z = x - <<c>>$. Set `centered_coefficients` to a list of its three
    coefficients, the constant first. Do not round.
    """,
    draw=lambda rng, s: quadratic(rng, s) | {"c": s.center(rng)},
    settings=SETTINGS,
)

from_centered = Variant(
    "center-a-quadratic",
    "Back to raw powers",
    f"""{CENTERED}
    Rewrite it in powers of $x$. Set `raw_coefficients` to a list of its three coefficients, the
    constant first. Do not round.
    """,
    [
        "Replace $z$ by $x - <<c>>$, and $z^2$ by $<<poly([c**2, -2 * c, 1])>>$.",
        "Three terms contribute to the constant, two to the coefficient of $x$, and one to $x^2$.",
    ],
    lambda rng, s: centered(rng, s, degree=2),
    SETTINGS,
)


@from_centered.part(
    Numbers,
    Misconception(
        "rename-only",
        lambda g: g,
        "Those are the old coefficients. Writing $x$ for $z$ would move the curve sideways.",
    ),
    Misconception(
        "only-intercept-moves",
        lambda g, c: [polyval(-c, g), g[1], g[2]],
        "The constant is right, but the square's cross term also changes the coefficient of $x$.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda g, c: [polyval(c, g), g[1] + 2 * g[2] * c, g[2]],
        "You replaced $z$ by $x + <<c>>$. It is $x - <<c>>$.",
    ),
    points=2,
)
def raw_coefficients(g: list[float], c: float) -> list[float]:
    """$<<g[0]>> <<signed(g[1])>>(x - <<c>>) <<signed(g[2])>>(<<poly([c**2, -2 * c, 1])>>)
    = <<poly(raw_coefficients)>>$."""
    return [g[0] - g[1] * c + g[2] * c**2, g[1] - 2 * g[2] * c, g[2]]


center_a_cubic = Variant(
    "center-the-cubic",
    prompt=f"""{CUBIC}
    Rewrite $f$ in powers of $z = x - <<c>>$. Set `cubic_in_z` to the result: an expression in `z`,
    multiplied out and with like terms collected.
    """,
    draw=lambda rng, s: cubic(rng, s) | {"c": rng.randint(s.span[0] + 2, 10)},
    settings=SETTINGS,
)

predict = Variant(
    "predict-from-centered",
    "Predict with the centered form",
    f"""{CENTERED}
    Set `centered_mean` to the fitted mean at $x = <<x>>$, in <<s.unit>>. Do not round.
    """,
    ["First turn $x$ into $z$.", "$z = <<x - c>>$. Now find $z^2$ and $z^3$."],
    lambda rng, s: (model := centered(rng, s)) | {"x": model["c"] + nonzero(rng, 3)},
    SETTINGS,
)


@predict.part(Number, *EVALUATING_A_CENTERED_MODEL, unit=y_unit)
def centered_mean(g: list[float], c: float, x: float) -> float:
    """Here $z = <<x - c>>$, and $<<substituted(g, x - c)>> = <<centered_mean>>$."""
    z = x - c
    return g[0] + g[1] * z + g[2] * z**2 + g[3] * z**3


from_a_prediction = Variant(
    "predict-from-centered",
    "From a prediction to the center's mean",
    r"""
    <<s.story>> The mean of $y$ is $\gamma_0 <<signed(g[1])>>z <<signed(g[2])>>z^2$, where
    $z = x - <<c>>$. At $x = <<x>>$ it is <<mean>>. Set `mean_at_center` to the mean at $x = <<c>>$.
    """,
    [
        r"At the center $z$ is 0, so the mean there is $\gamma_0$.",
        "Take from <<mean>> what the other terms contribute at $z = <<x - c>>$.",
    ],
    lambda rng, s: (
        (model := centered(rng, s, degree=2))
        | {
            "x": model["c"] + (z := nonzero(rng, 3)),
            "mean": polyval(z, model["g"]),
            "g1": model["g"][1],
            "g2": model["g"][2],
        }
    ),
    SETTINGS,
)


@from_a_prediction.part(
    Number,
    Misconception(
        "x-into-centered-model",
        lambda g, x, mean: mean - g[1] * x - g[2] * x**2,
        "You put $x$ itself into a model written in $z$. Subtract the center first.",
    ),
    Misconception(
        "c-minus-x",
        lambda g, c, x: g[0] + 2 * g[1] * (x - c),
        "You used $z = c - x$. It is positive above the center, and negative below.",
    ),
    unit=y_unit,
)
def mean_at_center(g1: float, g2: float, c: float, x: float, mean: float) -> float:
    """At $z = <<x - c>>$ the terms in $z$ give $<<mean - g[0]>>$, which leaves
    <<mean_at_center>>."""
    z = x - c
    return mean - g1 * z - g2 * z**2


as_a_function = Variant(
    "centered-function",
    "From any x to a prediction",
    f"""{CENTERED}
    Complete `predict_from_x`, so that it takes **$x$** and returns the fitted mean
    <%- if above %> minus the fitted mean at the center<% endif %>.
    """,
    [
        "Add a line above the `return` that computes `z`.",
        "At the center $z$ is 0, and the mean is <<g[0]>>.",
    ],
    lambda rng, s: centered(rng, s, rng.randint(2, 3)) | {"above": rng.random() < 0.5},
    SETTINGS,
)


@as_a_function.part(
    Function,
    Misconception(
        "x-into-centered-model",
        lambda g, above: lambda x: polyval(x, g) - above * g[0],
        "You put $x$ itself into a model written in $z$. Subtract the center first.",
    ),
    Misconception(
        "c-minus-x",
        lambda g, c, above: lambda x: polyval(c - x, g) - above * g[0],
        "You used $z = c - x$. It is positive above the center, and negative below.",
    ),
    Misconception(
        "level-for-change",
        lambda g, c, above: (lambda x: polyval(x - c, g)) if above else None,
        "That is the mean itself. Now subtract the mean at the center.",
    ),
    probes=lambda c: [c + offset for offset in (3, 0, -2, -3.5, 1)],
    points=2,
)
def predict_from_x(g: list[float], c: float, above: bool) -> Callable[[float], float]:
    """Center $x$ with the model's own $c$, and then use the powers of $z$."""

    def predict_from_x(x: float) -> float:
        z = x - c
        mean = sum(g[power] * z**power for power in range(len(g)))
        return mean - g[0] if above else mean

    return predict_from_x


what_changes = Variant(
    "what-centering-changes",
    "What does centering change?",
    """
    A polynomial of degree <<degree>>, with all its lower terms, is fitted in $x$, and again in
    $z = x - <<c>>$.
    """,
    ["Both fits describe one curve.", "Each power hands shares down to the lower ones only."],
    lambda rng, s: {"degree": rng.randint(2, 4), "c": s.center(rng)},
    SETTINGS,
)
what_changes.pool(
    "centering_picks",
    [
        Claim(
            "The two intercepts generally differ.",
            "The two intercepts generally agree.",
            "intercept-thought-fixed",
            "An intercept is the mean where the predictor is zero, and that place has moved.",
        ),
        Claim(
            "The two sets of fitted values are equal.",
            "The two sets of fitted values differ by <<c>>.",
            "centering-changes-fit",
            "Centering describes the same curve from a new origin.",
        ),
        Claim(
            "The residual sum of squares is the same in both.",
            "The residual sum of squares is lower in the second.",
            "centering-changes-fit",
            "Both sets of columns can build exactly the same curves.",
        ),
        Claim(
            "The coefficient of the first power generally changes.",
            "The coefficient of the first power generally stays put.",
            "only-intercept-moves",
            "The cross terms of higher powers add to the lower coefficients.",
        ),
        Claim(
            "Centering never changes the coefficient of power <<degree>>.",
            "Centering always changes the coefficient of power <<degree>>.",
            "top-coefficient-moves",
            "A coefficient changes only by receiving a share from a higher power.",
        ),
        Claim(
            "The coefficient of $z$ is the slope at $x = <<c>>$.",
            "The coefficient of $z$ is the slope at $x = 0$.",
            "vertex-left-in-z",
            "The linear coefficient is the slope where its own variable is zero.",
        ),
        Claim(
            "New data must be centered at the old center, <<c>>.",
            "New data must be centered at their own mean.",
            "new-data-recentered",
            "The center is part of the model.",
        ),
    ],
)

without_z = Variant(
    "keep-lower-terms",
    "Drop the linear term?",
    r"""
    An analyst fits $\gamma_0 + \gamma_2 z^2$ with $z = x - <<c>>$, leaving out the term in $z$. The
    estimate of $\gamma_2$ is not zero.
    """,
    ["Find the slope of this model, as a formula in $z$, and sketch the curve."],
    lambda rng, s: {"c": s.center(rng), "gap": rng.randint(1, 3)},
    SETTINGS,
)
without_z.pool(
    "dropped_term_pick",
    [
        Claim(
            "The curve must turn at $x = <<c>>$.",
            "The curve must turn at $x = 0$.",
            "vertex-left-in-z",
            r"The slope $2\gamma_2 z$ is zero where $z = 0$.",
        ),
        Claim(
            "The mean at $x = <<c>>$ is fitted to the data.",
            "The mean at $x = <<c>>$ is forced to be zero.",
            "level-for-slope",
            r"The mean at the center is $\gamma_0$.",
        ),
        Claim(
            "Adding the term in $z$ would generally change the fitted curve.",
            "Adding the term in $z$ would generally give the same curve.",
            "lower-term-dropped",
            "The term in $z$ is what lets the turn move sideways.",
        ),
        Claim(
            "Another center would generally give another curve.",
            "Another center would generally give the same curve.",
            "lower-term-dropped",
            "The center makes no difference only when every lower term is kept.",
        ),
        Claim(
            "The fitted means at $x = <<c - gap>>$ and $x = <<c + gap>>$ must be equal.",
            "The fitted means at $x = <<c - gap>>$ and $x = <<c + gap>>$ must differ.",
            "minus-before-power",
            "Values of $z$ that differ only in sign have the same square.",
        ),
        Claim(
            "Multiplied out, the model has a term in $x$.",
            "Multiplied out, the model has no term in $x$.",
            "cross-term-lost",
            "$(x - <<c>>)^2$ has a cross term.",
        ),
    ],
    pick_all=False,
)


reassure = Variant(
    "explain-centering",
    "Reassure a colleague",
    f"""{CENTERED}
    A colleague saw other coefficients before $x$ was centered, and fears that the forecasts have
    changed. Reply in two or three sentences, and say what the first two coefficients now mean, in
    <<s.small_unit>>.
    """,
    ["What happens to the curve?", "Put $z = 0$ into the model, and into its slope."],
    centered,
    SETTINGS,
)
reassure.written(
    "reply_on_centering",
    """
    No forecast has changed: it is the same curve, with <<s.predictor>> counted from <<c>> instead
    of from zero. The first number says that at <<c>>, <<s.y_is>> averages
    <<amount(s.scale * g[0])>> <<s.small_unit>>. The second says that just there it is
    <<"rising" if g[1] > 0 else "falling">> at about <<amount(s.scale * g[1])>> <<s.small_unit>> for
    each further <<s.step>>.
    """,
    [
        "says that the predictions are the same;",
        "reads the constant as the mean at the center, in <<s.small_unit>>;",
        "reads the next coefficient as the slope at the center, and not everywhere.",
    ],
    figures=lambda s, g: [
        Expected("the mean at the center", [s.scale * g[0]], scale=s.scale),
        Expected("the slope at the center", [abs(s.scale * g[1])], scale=s.scale),
    ],
)
