"""Fresh questions on making polynomial features and computing fitted means."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from polytutor.checking import Function, Number, Numbers, Plot
from polytutor.checking.exercise import Misconception
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import EVALUATING_A_QUADRATIC
from polytutor.lessons.settings import CUBIC, ON_AXES, QUADRATIC, SETTINGS, cubic, quadratic, y_unit

to_the_feature = Variant(
    "square-feature",
    "Make a feature",
    """
    <<s.story_of_x>> Four <<s.things>> have $x$ = <<x>>. Set `power_feature` to their $x^<<power>>$
    feature, in the same order.
    """,
    ["Raise each value to the power <<power>>. In Python that is `**`, on an array."],
    lambda rng, s: {"x": s.xs(rng, 4), "power": rng.randint(2, 3)},
    SETTINGS,
)


@to_the_feature.part(
    Numbers,
    Misconception(
        "square-as-double",
        lambda x, power: 2 * x if power == 2 else None,
        r"These are the values doubled. A square is $x \times x$.",
    ),
    Misconception(
        "cube-as-triple",
        lambda x, power: 3 * x if power == 3 else None,
        r"These are the values tripled. A cube is $x \times x \times x$.",
    ),
    Misconception(
        "caret-is-xor", lambda x, power: x ^ power, "In Python `^` is not a power. Use `**`."
    ),
)
def power_feature(x: np.ndarray, power: int) -> np.ndarray:
    """Raising each value to the power <<power>> gives <<power_feature>>."""
    return x**power


from_the_feature = Variant(
    "square-feature",
    "From one feature to the next",
    """
    <<s.story_of_x>> Three <<s.things>> have the $x^2$ feature <<squared>>, and every $x$ is
    positive. Set `next_feature` to their $x^3$ feature, in the same order.
    """,
    ["Recover each $x$ first.", "The first is <<squared[0] ** 0.5>>. Now cube it."],
    lambda rng, s: {"squared": s.xs(rng, 3) ** 2},
    SETTINGS,
)


@from_the_feature.part(
    Numbers,
    Misconception(
        "wrong-exponent", lambda squared: squared**3, "You cubed the squares, which gives $x^6$."
    ),
    Misconception(
        "square-as-double",
        lambda squared: (squared / 2) ** 3,
        "Halving does not undo a square. Take the square root.",
    ),
)
def next_feature(squared: np.ndarray) -> np.ndarray:
    """The square roots are <<squared ** 0.5>>, and their cubes are <<next_feature>>."""
    x = np.sqrt(squared)
    return x**3


to_the_mean = Variant(
    "fitted-mean",
    "One fitted mean",
    f"{QUADRATIC} Set `mean_at_x` to the fitted mean at $x = <<x>>$, in <<s.unit>>. Do not round.",
    ["The features are <<x>> and <<x**2>>. Multiply each by its coefficient, and add <<b0>>."],
    lambda rng, s: quadratic(rng, s) | {"x": s.x(rng)},
    SETTINGS,
)


@to_the_mean.part(Number, *EVALUATING_A_QUADRATIC, unit=y_unit)
def mean_at_x(b0: float, b1: float, b2: float, x: float) -> float:
    """$<<substituted([b0, b1, b2], x)>> = <<mean_at_x>>$."""
    return b0 + b1 * x + b2 * x**2


from_the_mean = Variant(
    "fitted-mean",
    "The missing coefficient",
    r"""
    <<s.story>> The mean of $y$ is $<<poly([b0, b1])>> + \beta_2 x^2$, and at $x = <<x>>$ it comes
    to <<mean>>. Set `missing_coefficient` to $\beta_2$. Do not round.
    """,
    [
        "Put in $x = <<x>>$, and see how much of the mean is left for the last term.",
        r"Solve $<<b0 + b1 * x>> + <<x**2>>\beta_2 = <<mean>>$.",
    ],
    lambda rng, s: (
        (b := quadratic(rng, s))
        | {"x": (x := s.x(rng)), "mean": b["b0"] + b["b1"] * x + b["b2"] * x**2}
    ),
    SETTINGS,
)


@from_the_mean.part(
    Number,
    Misconception(
        "square-forgotten",
        lambda b2, x: b2 * x,
        r"$\beta_2$ multiplies $x^2$, and you divided by $x$.",
    ),
    Misconception(
        "square-as-double",
        lambda b2, x: b2 * x / 2,
        "You divided by $2x$ where the model has $x^2$.",
    ),
    Misconception(
        "intercept-dropped",
        lambda mean, b1, x: (mean - b1 * x) / x**2,
        "The intercept is part of the mean too.",
    ),
)
def missing_coefficient(b0: float, b1: float, x: float, mean: float) -> float:
    r"""The first two terms give <<b0 + b1 * x>>, which leaves $<<mean - b0 - b1 * x>>$ for
    $<<x**2>>\beta_2$. So $\beta_2 = <<missing_coefficient>>$."""
    left_over = mean - (b0 + b1 * x)
    return left_over / x**2


several_means = Variant(
    "fitted-means",
    "Several means at once",
    f"""{QUADRATIC}
    Set `means_at_xs` to the fitted means at $x$ = <<x>>, in <<s.unit>>. Do not round.
    """,
    ["Put the values in an array with `np.array`, and write the model once, with `**` for powers."],
    lambda rng, s: quadratic(rng, s) | {"x": s.xs(rng, 4)},
    SETTINGS,
)


@several_means.part(Numbers, *EVALUATING_A_QUADRATIC, unit=y_unit)
def means_at_xs(b0: float, b1: float, b2: float, x: np.ndarray) -> np.ndarray:
    """The first is $<<substituted([b0, b1, b2], x[0])>>$. In all they are <<means_at_xs>>."""
    return b0 + b1 * x + b2 * x**2


as_a_function = Variant(
    "mean-function",
    "The model as a function",
    f"""{CUBIC}
    Complete `model_mean`, so that for any number `x` it returns the mean **in
    <<s.unit if scale == 1 else s.small_unit>>**.
    """,
    ["Write all four terms, with `**` for each power.", "Check the unit that is asked for."],
    lambda rng, s: cubic(rng, s) | {"scale": rng.choice([1, s.scale])},
    SETTINGS,
)


@as_a_function.part(
    Function,
    Misconception(
        "units-not-converted",
        lambda b0, b1, b2, b3, scale: (
            (lambda x: b0 + b1 * x + b2 * x**2 + b3 * x**3) if scale > 1 else None
        ),
        "That is in <<s.unit>>, and the question asks for <<s.small_unit>>.",
    ),
    Misconception(
        "square-as-double",
        lambda b0, b1, b2, b3, scale: lambda x: scale * (b0 + (b1 + 2 * b2 + 3 * b3) * x),
        "One star multiplies, so `x*2` doubles. A power needs two: `x**2`.",
    ),
    probes=[3, 1, 0, 4.5, 10],
    points=2,
)
def model_mean(b0: float, b1: float, b2: float, b3: float, scale: int) -> Callable[[float], float]:
    """Each coefficient multiplies its own power of $x$.<% if scale > 1 %> Multiplying the total by
    <<scale>> turns it into <<s.small_unit>>.<% endif %>"""

    def model_mean(x: float) -> float:
        return scale * (b0 + b1 * x + b2 * x**2 + b3 * x**3)

    return model_mean


as_a_curve = Variant(
    "draw-the-curve",
    "Draw the curve",
    f"""{QUADRATIC}
    Draw the mean, **in <<s.unit if scale == 1 else s.small_unit>>**, from $x = <<start>>$ to
    $x = <<end>>$. {ON_AXES} `model_plot = ax`.
    """,
    [
        "`np.linspace(<<start>>, <<end>>, 50)` makes 50 values of $x$. Compute the mean at each.",
        "`ax.plot(x, means)` takes the horizontal values first.",
    ],
    lambda rng, s: (
        quadratic(rng, s)
        | {
            "start": s.span[0] + rng.randint(0, 2),
            "end": s.span[1] - rng.randint(0, 2),
            "scale": rng.choice([1, s.scale]),
        }
    ),
    SETTINGS,
)


@as_a_curve.part(
    Plot,
    Misconception(
        "square-term-left-out",
        lambda b0, b1, start, end, scale: [(x := np.array([start, end]), scale * (b0 + b1 * x))],
        "That is a straight line: the $x^2$ term, which makes the bend, is missing.",
    ),
    points=2,
)
def model_plot(b0: float, b1: float, b2: float, start: int, end: int, scale: int) -> Axes:
    """Compute the mean at many values of $x$, in the unit asked for, and join the points."""
    x = np.linspace(start, end, 50)
    _, ax = plt.subplots()
    ax.plot(x, scale * (b0 + b1 * x + b2 * x**2))
    ax.set(xlabel="x", ylabel="Mean of y")
    return ax


def linear_or_not(model: str, linear: bool, mistake: str, reason: str) -> Claim:
    """The claim that a model is, or is not, linear in its coefficients."""
    it_is, it_is_not = (f"${model}$ {verb} a linear model." for verb in ("is", "is not"))
    return Claim(*((it_is, it_is_not) if linear else (it_is_not, it_is)), mistake, reason)


which_are_linear = Variant(
    "linear-in-coefficients",
    "Which are linear models?",
    "Several models for the mean of $y$ are proposed.",
    [r"In a linear model, each $\beta$ multiplies a column that you could compute in advance."],
    lambda rng, s: {"power": rng.randint(2, 5), "c": s.center(rng)},
    SETTINGS,
)
which_are_linear.pool(
    "linearity_picks",
    [
        linear_or_not(
            r"\beta_0 + \beta_1 x + \beta_2 x^<<power>>",
            True,
            "linear-means-straight",
            "A known power of $x$ is just a column, however much the curve bends.",
        ),
        linear_or_not(
            r"\beta_0 + \beta_1 (x - <<c>>)^2",
            True,
            "linear-means-straight",
            "Subtracting a known number and squaring can be done before fitting.",
        ),
        linear_or_not(
            r"\beta_0 + \beta_1 \sqrt{x}",
            True,
            "only-powers-are-features",
            "Any column computed from $x$ alone will do, a root included.",
        ),
        linear_or_not(
            r"\beta_0 + \beta_1 / (x + <<c>>)",
            True,
            "only-powers-are-features",
            "A fraction with only known numbers under its bar is a column like any other.",
        ),
        linear_or_not(
            r"\beta_0 + \beta_1 e^{\beta_2 x}",
            False,
            "coefficient-inside-feature",
            "A coefficient in an exponent is needed to compute the column itself.",
        ),
        linear_or_not(
            r"\beta_0 + \log(x + \beta_1)",
            False,
            "coefficient-inside-feature",
            "A coefficient inside a logarithm multiplies no column.",
        ),
        linear_or_not(
            r"\beta_1 x / (\beta_2 + x)",
            False,
            "coefficient-inside-fraction",
            "With a coefficient under the bar, the column cannot be computed before fitting.",
        ),
    ],
)

to_the_counts = Variant(
    "count-coefficients",
    "Count the coefficients",
    """
    A polynomial of degree <<degree>>, with its intercept and all lower powers, is fitted to <<n>>
    <<s.things>>. Set `number_estimated` to the number of its coefficients, and `df_left` to the
    residual degrees of freedom.
    """,
    [r"Write the model out, and count the $\beta$s.", "Each coefficient uses up one observation."],
    lambda rng, s: {"degree": rng.randint(2, 7), "n": rng.randint(20, 90)},
    SETTINGS,
)
INTERCEPT_COUNTS = "The intercept is estimated too, and uses up a degree of freedom."


@to_the_counts.part(
    Number,
    Misconception("intercept-not-counted", lambda degree: degree, INTERCEPT_COUNTS),
    unit="coefficients",
)
def number_estimated(degree: int) -> int:
    """One for each of the <<degree>> powers and one for the intercept: <<number_estimated>>."""
    return degree + 1


@to_the_counts.part(
    Number,
    Misconception(
        "df-ignores-powers",
        lambda n: n - 2,
        "$n - 2$ is for a straight line. Every added power uses up one more.",
    ),
    Misconception(
        "df-of-a-mean",
        lambda n: n - 1,
        "$n - 1$ is for a plain average. Every power uses up one more.",
    ),
    unit="degrees of freedom",
)
def df_left(n: int, number_estimated: int) -> int:
    """That leaves $<<n>> - <<number_estimated>> = <<df_left>>$ degrees of freedom."""
    return n - number_estimated


from_the_counts = Variant(
    "count-coefficients",
    "Which degree was fitted?",
    """
    A polynomial with its intercept and all lower powers is fitted to <<n>> <<s.things>>, and leaves
    <<df>> residual degrees of freedom. Set `degree_fitted` to its degree.
    """,
    ["The degrees of freedom that are missing went to the coefficients. Which is no power of $x$?"],
    lambda rng, s: {"n": (n := rng.randint(20, 90)), "df": n - rng.randint(3, 9)},
    SETTINGS,
)


@from_the_counts.part(
    Number, Misconception("intercept-not-counted", lambda n, df: n - df, INTERCEPT_COUNTS), points=2
)
def degree_fitted(n: int, df: int) -> int:
    """There are $<<n>> - <<df>> = <<n - df>>$ coefficients. One is the intercept, so the degree is
    <<degree_fitted>>."""
    coefficients = n - df
    return coefficients - 1


what_it_shows = Variant(
    "what-a-fit-shows",
    "What does a good fit show?",
    """
    <<s.story>> A quadratic fits well for $x$ from <<s.span[0]>> to <<s.span[1]>>, and at
    $x = <<x>>$ it gives <<mean>>.
    """,
    [r"The curve estimates $E[Y \mid x]$. Test each statement against that, and nothing more."],
    lambda rng, s: {"x": s.x(rng), "mean": s.level(rng)},
    SETTINGS,
)
what_it_shows.pool(
    "fit_pick",
    [
        Claim(
            "At $x = <<x>>$, $y$ is about <<mean>> on average.",
            "At $x = <<x>>$, $y$ is about <<mean>> in all cases.",
            "mean-read-as-individual",
            "The curve estimates an average, about which single cases scatter.",
        ),
        Claim(
            "The curve gives the mean, and not how far single <<s.things>> lie from it.",
            "The curve gives the mean, and also how far single <<s.things>> lie from it.",
            "mean-read-as-individual",
            "A curve for the mean says nothing of how far one case may lie from it.",
        ),
        Claim(
            "Curves other than a parabola can fit these data just as well.",
            "Curves other than a parabola can be ruled out by the good fit.",
            "fit-proves-shape",
            "Many different curves nearly coincide over a short range.",
        ),
        Claim(
            "The usual standard errors are valid under assumptions about the scatter.",
            "The usual standard errors are valid as a result of the curve's good fit.",
            "fit-validates-errors",
            "Standard errors also need independent, equally spread errors.",
        ),
        Claim(
            "At $x = <<2 * s.span[1]>>$ the fit rests on an assumed shape, and not on data.",
            "At $x = <<2 * s.span[1]>>$ the fit is backed by the data, as it is at $x = <<x>>$.",
            "extrapolation-trusted",
            "A fit is evidence only where there are data.",
        ),
        Claim(
            "The curve bends, and yet it is a linear model.",
            "The curve bends, so it is a nonlinear model.",
            "linear-means-straight",
            "Linear means that each coefficient multiplies a known column, such as $x^2$.",
        ),
    ],
    pick_all=False,
)


why_squared = Variant(
    "explain-the-square",
    "Explain it to a manager",
    """
    <<s.story>> In the data, $y$ first <<"falls" if s.bend > 0 else "rises">> as $x$ grows, and then
    turns back. A manager asks why the model contains "<<s.predictor>> squared". Answer in two or
    three sentences, with no formula.
    """,
    [
        "Say what a straight line would assume about each extra <<s.step>>.",
        "Then say what the extra term allows, and where the model can be trusted.",
    ],
    settings=SETTINGS,
)
why_squared.written(
    "reason_for_the_square",
    """
    A straight line would change <<s.y_is>> by the same amount for every extra <<s.step>>, so it
    could never <<"fall and then rise" if s.bend > 0 else "rise and then fall">> as our figures do.
    The squared term lets the estimate of the average bend and turn. It is an approximation over the
    range that we have seen, and not a law.
    """,
    [
        "says that a line forces the same change for every step;",
        "says that the square lets the average bend and turn, as the data do;",
        "does not claim that the truth is a parabola.",
    ],
)
