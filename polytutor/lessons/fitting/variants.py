"""Fresh questions on fitting a polynomial by least squares, and on reading the result."""

from collections.abc import Callable
from random import Random

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.polynomial import polyfit, polyval

import polytutor as pt
from polytutor.checking import Function, Number, Numbers, Plot, Range
from polytutor.checking.exercise import Misconception
from polytutor.checking.quoted import Expected
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import nonzero
from polytutor.lessons.settings import (
    LOAD_SAMPLE,
    ON_AXES,
    QUADRATIC,
    SAMPLED,
    SAMPLES,
    SETTINGS,
    Drawn,
    Pair,
    Setting,
    observed,
    quadratic,
    sample,
    slope_unit,
    y_unit,
)

CONSTANT_FIRST = "That starts from the highest power. Put the constant first."
NOT_CENTERED = "That is for powers of $x$ itself. Subtract the center first."
REVERSED = "A residual is *observed* minus *fitted*: positive above the curve."

a_matrix = Variant(
    "build-the-matrix",
    "Build the design matrix",
    """
    <<s.story_of_x>> Three <<s.things>> have $x$ = <<x>>. Set `matrix_rows` to the design matrix of
    a quadratic in $z = x - <<c>>$, with the constant's column first. Then complete
    `centered_design`, which returns the matrix of powers of that same $z$ for any array `x` and any
    `degree`.
    """,
    [
        "Each <<s.thing>> has a row, and the columns are the powers 0, 1 and 2 of $z$.",
        "Give `np.column_stack` a list of the columns. `range(n)` stops at `n - 1`.",
    ],
    lambda rng, s: {"x": s.xs(rng, 3), "c": s.center(rng)},
    SETTINGS,
)
NO_ONES = "The intercept needs a column too: the power 0."


@a_matrix.part(
    Numbers,
    Misconception("no-constant-in-OLS", lambda x, c: np.vander(x - c, 3, True)[:, 1:], NO_ONES),
    Misconception("x-into-centered-model", lambda x: np.vander(x, 3, True), NOT_CENTERED),
    Misconception("polyfit-order", lambda x, c: np.vander(x - c, 3), CONSTANT_FIRST),
)
def matrix_rows(x: np.ndarray, c: float) -> np.ndarray:
    """Each row is $1, z, z^2$, so the first is $<<matrix_rows[0]>>$."""
    z = x - c
    return np.column_stack([z**0, z, z**2])


@a_matrix.part(
    Function,
    Misconception(
        "top-power-missing",
        lambda c: lambda x, degree: np.vander(x - c, degree, True),
        "The highest power is missing, because `range` stops one short of its end.",
    ),
    Misconception(
        "no-constant-in-OLS",
        lambda c: lambda x, degree: np.vander(x - c, degree + 1, True)[:, 1:],
        NO_ONES,
    ),
    Misconception(
        "x-into-centered-model",
        lambda: lambda x, degree: np.vander(x, degree + 1, True),
        NOT_CENTERED,
    ),
    probes=[([2, 3], 2), ([1, 0.5, 4], 3), ([1, 5, 6], 1)],
)
def centered_design(c: float) -> Callable[[np.ndarray, int], np.ndarray]:
    """In general the powers run from 0 to `degree`, which makes `degree + 1` columns."""

    def centered_design(x: np.ndarray, degree: int) -> np.ndarray:
        return np.column_stack([(x - c) ** k for k in range(degree + 1)])

    return centered_design


to_the_residuals = Variant(
    "score-a-guess",
    "Score a curve",
    """
    <<s.story>> The curve $<<poly([b0, b1, b2])>>$ is proposed for these <<s.things>>.

    <<table({"$x$": x, "$y$": y})>>

    Set `curve_residuals` to their three residuals, and `curve_rss` to the residual sum of squares.
    Do not round.
    """,
    [
        "Find each fitted mean, and take it from the observed $y$.",
        "The first fitted mean is <<evaluate([b0, b1, b2], x[0])>>. Square each residual before "
        "adding.",
    ],
    lambda rng, s: observed(rng, s, s.xs(rng, 3)),
    SETTINGS,
)


@to_the_residuals.part(
    Numbers,
    Misconception(
        "residual-reversed", lambda b0, b1, b2, x, y: polyval(x, [b0, b1, b2]) - y, REVERSED
    ),
    Misconception(
        "fitted-for-residual",
        lambda b0, b1, b2, x: polyval(x, [b0, b1, b2]),
        "Those are the fitted means. How far is each $y$ from them?",
    ),
    unit=y_unit,
)
def curve_residuals(b0: float, b1: float, b2: float, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The fitted means are <<y - curve_residuals>>, so the residuals are $<<curve_residuals>>$."""
    fitted = b0 + b1 * x + b2 * x**2
    return y - fitted


@to_the_residuals.part(
    Number,
    Misconception(
        "mean-error-then-square",
        lambda curve_residuals: curve_residuals.sum() ** 2,
        "You added and then squared, which lets the misses cancel. Square each one first.",
    ),
    Misconception(
        "absolute-for-squared",
        lambda curve_residuals: abs(curve_residuals).sum(),
        "You added the sizes of the residuals. The RSS adds their squares.",
    ),
    Misconception(
        "mean-for-sum",
        lambda curve_residuals: np.mean(curve_residuals**2),
        "That is the *mean* of the squares. The RSS is their total.",
    ),
)
def curve_rss(curve_residuals: np.ndarray) -> float:
    """Their squares are <<curve_residuals**2>>, which add up to <<curve_rss>>."""
    return np.sum(curve_residuals**2)


from_a_residual = Variant(
    "score-a-guess",
    "From a residual to the observation",
    f"""{QUADRATIC}
    One <<s.thing>>, with $x = <<x>>$, has the residual $<<residual>>$. Set `observed_y` to that
    <<s.thing>>'s $y$.
    Do not round.
    """,
    ["Find the fitted mean. A residual is observed minus fitted."],
    lambda rng, s: quadratic(rng, s) | {"x": s.x(rng), "residual": s.tick * nonzero(rng, 8)},
    SETTINGS,
)


@from_a_residual.part(
    Number,
    Misconception(
        "residual-reversed",
        lambda b0, b1, b2, x, residual: b0 + b1 * x + b2 * x**2 - residual,
        REVERSED,
    ),
    unit=y_unit,
    points=2,
)
def observed_y(b0: float, b1: float, b2: float, x: float, residual: float) -> float:
    """The fitted mean is <<observed_y - residual>>, and adding the residual gives
    <<observed_y>>."""
    fitted = b0 + b1 * x + b2 * x**2
    return fitted + residual


by_least_squares = Variant(
    "solve-least-squares",
    "Fit by least squares",
    f"""{SAMPLED}
    Fit a <<"quadratic" if degree == 2 else "cubic">> in $z = x - <<c>>$ by least squares. Set
    `solved_b` to its <<degree + 1>> coefficients, the constant first, to 3 decimals. Then set
    `solved_mean` to its mean at $x = <<at>>$, rounding only at the end, to 1 decimal.
    """,
    [
        "Build the design matrix `X` from the powers of $z$, with its column of ones.",
        "`np.linalg.solve(A, v)` solves $Ab = v$. Here `A` is `X.T @ X`.",
    ],
    lambda rng, s: sample(rng, s) | {"c": rng.choice(s.places), "degree": rng.randint(2, 3)},
    SAMPLES,
    LOAD_SAMPLE,
)


@by_least_squares.part(
    Numbers,
    Misconception(
        "polyfit-order", lambda x, y, c, degree: polyfit(x - c, y, degree)[::-1], CONSTANT_FIRST
    ),
    Misconception(
        "x-into-centered-model", lambda x, y, degree: polyfit(x, y, degree), NOT_CENTERED
    ),
    decimals=3,
    points=2,
)
def solved_b(x: np.ndarray, y: np.ndarray, c: float, degree: int) -> np.ndarray:
    """Solving the normal equations gives $<<solved_b.round(3)>>$."""
    X = np.column_stack([(x - c) ** k for k in range(degree + 1)])
    return np.linalg.solve(X.T @ X, X.T @ y)


@by_least_squares.part(
    Number,
    Misconception(
        "x-into-centered-model",
        lambda solved_b, at: polyval(at, solved_b),
        "You put $x$ itself into a model written in $z$.",
    ),
    Misconception(
        "intercept-thought-fixed",
        lambda solved_b: solved_b[0],
        "That is the mean at the center. Find $z$ at $x = <<at>>$.",
    ),
    decimals=1,
    unit=y_unit,
)
def solved_mean(solved_b: np.ndarray, c: float, at: float) -> float:
    """At $z = <<at - c>>$ that gives <<solved_mean | round(1)>>."""
    z = at - c
    return sum(solved_b[k] * z**k for k in range(len(solved_b)))


a_residual_plot = Variant(
    "plot-the-residuals",
    "Plot the residuals",
    f"""{SAMPLED}
    Fit a polynomial of degree <<degree>>, and draw its residuals as dots, against
    **<<"the fitted means" if against_fitted else "x">>**. {ON_AXES} `residuals_plot = ax`.
    """,
    [
        "`pt.fit(x, y, degree=<<degree>>)` fits the curve. Subtract its `.fitted` from `y`.",
        "`ax.scatter` takes the horizontal values first.",
    ],
    lambda rng, s: (
        sample(rng, s) | {"degree": rng.randint(1, 3), "against_fitted": rng.random() < 0.5}
    ),
    SAMPLES,
    LOAD_SAMPLE,
)


def dots(heights: Callable[..., np.ndarray], other_axis: bool = False) -> Callable[..., list]:
    """The plot of `heights(y, fitted)`, along the axis that is asked for or the other one."""

    def series(x: np.ndarray, y: np.ndarray, degree: int, against_fitted: bool) -> list:
        fitted = polyval(x, polyfit(x, y, degree))
        return [(fitted if against_fitted != other_axis else x, heights(y, fitted))]

    return series


@a_residual_plot.part(
    Plot,
    Misconception("residual-reversed", dots(lambda y, fitted: fitted - y), REVERSED),
    Misconception(
        "observed-for-residual",
        dots(lambda y, fitted: y),
        "Those are the values of `y` themselves. Take away the fitted means.",
    ),
    Misconception(
        "residuals-against-fitted",
        dots(lambda y, fitted: y - fitted, other_axis=True),
        "The heights are right. Check what belongs along the bottom.",
    ),
    points=2,
)
def residuals_plot(x: np.ndarray, y: np.ndarray, degree: int, against_fitted: bool) -> Axes:
    """Each dot is an observed value minus its fitted mean. Look for a curve, or a funnel."""
    fitted = pt.fit(x, y, degree).fitted
    _, ax = plt.subplots()
    ax.scatter(fitted if against_fitted else x, y - fitted)
    ax.set(xlabel="Fitted mean" if against_fitted else "x", ylabel="Residual")
    return ax


def residual_bands(rng: Random, s: Setting) -> Drawn:
    """A line's residuals in five bands: `bend` and `funnel` are each -1, 0 or 1."""
    bend, funnel, spread = rng.randint(-1, 1), rng.randint(-1, 1), rng.randint(30, 40)
    # Like a line's residuals, both patterns add up to zero and have no trend.
    means = bend * rng.randint(8, 11) * np.array([2, -1, -2, -1, 2]) + nonzero(rng, 1) * np.array(
        [1, -2, 0, 2, -1]
    )
    spreads = [round(spread * (1 + funnel * k / 4)) + rng.randint(-1, 1) for k in range(-2, 3)]
    unit = s.tick / 10
    return {
        "bend": bend,
        "funnel": funnel,
        "means": unit * means,
        "spreads": unit * np.array(spreads),
    }


in_bands = Variant(
    "diagnose-the-residuals",
    "Diagnose a fit",
    """
    <<s.story>> A straight line is fitted to 500 <<s.things>>. Here are its residuals in five bands
    of 100 each, from the lowest $x$ to the highest.

    <<table({"Band": [1, 2, 3, 4, 5], "Mean residual": means, "Standard deviation": spreads})>>
    """,
    [
        "One row speaks of the shape, and the other of the spread.",
        "With 100 in a band, a mean within a fifth of its standard deviation of 0 is only noise.",
    ],
    residual_bands,
    SETTINGS,
)


def either(condition: str, if_so: str, if_not: str, mistake: str, reason: str) -> Claim:
    """The claim whose true wording depends on a condition on the givens."""
    true, false = (
        f"<% if {condition} %>{first}<% else %>{second}<% endif %>"
        for first, second in [(if_so, if_not), (if_not, if_so)]
    )
    return Claim(true, false, mistake, reason)


in_bands.pool(
    "residual_picks",
    [
        either(
            "bend",
            "The line misses a clear bend.",
            "There is no clear sign of a missed bend.",
            "curve-in-residuals-missed",
            "A missed bend shows as a hill or a valley in the bands' means, well beyond noise.",
        ),
        either(
            "bend > 0",
            "The residuals call for a square with a positive coefficient.",
            "The residuals do not call for a square with a positive coefficient.",
            "residual-curve-misread",
            "A missed upward bend leaves means well above zero at both ends.",
        ),
        either(
            "funnel",
            "The spread clearly changes with $x$.",
            "Equal spread is a reasonable assumption.",
            "noise-read-as-funnel",
            "A funnel widens or narrows steadily, and by a lot.",
        ),
        either(
            "funnel > 0",
            "The residuals fan out as $x$ grows.",
            "The residuals do not fan out as $x$ grows.",
            "noise-read-as-funnel",
            "Compare the standard deviation in the first band with that in the last.",
        ),
        Claim(
            "A higher degree generally leaves a funnel in place.",
            "A higher degree is generally the cure for a funnel.",
            "more-powers-fix-spread",
            "Powers change the fitted mean, and not the scatter about it.",
        ),
        Claim(
            "The residuals average zero overall, which is no evidence for the line.",
            "The residuals average zero overall, which is good evidence for the line.",
            "curve-in-residuals-missed",
            "Least squares with an intercept always leaves residuals that average zero.",
        ),
        Claim(
            "A funnel biases the usual standard errors, but not the coefficients.",
            "A funnel biases the coefficients, but not the usual standard errors.",
            "fit-validates-errors",
            "The usual standard errors assume equal spread. The estimates do not need it.",
        ),
    ],
    points=2,
)


def a_summary(rng: Random, s: Setting) -> Drawn:
    """A quadratic's coefficients `b`, with standard errors `se` to two figures."""
    b = [*quadratic(rng, s).values()]
    t_values = [rng.uniform(3, 9), rng.uniform(1, 4), rng.uniform(1.2, 4.5)]
    se = [float(f"{abs(each) / t:.2g}") for each, t in zip(b, t_values, strict=True)]
    return {"b": b, "se": se, "n": rng.randint(60, 150)}


from_a_summary = Variant(
    "read-the-summary",
    "Read a summary",
    """
    <<s.story>> A quadratic is fitted to <<n>> <<s.things>>.

    | | Estimate | Std. Error |
    |:--|--:|--:|
    | `(Intercept)` | <<b[0]>> | <<se[0]>> |
    | `<<s.predictor>>` | <<b[1]>> | <<se[1]>> |
    | `I(<<s.predictor>>^2)` | <<b[2]>> | <<se[2]>> |

    Set `curvature_t` to the t value that tests for a bend, to 2 decimals. Set `curvature_limits` to
    that coefficient's interval `(lower, upper)`, using 2 standard errors. Do not round the ends.
    """,
    [
        "Which coefficient would be zero if the mean were a straight line?",
        "t is the estimate over its standard error. The interval goes both ways from the estimate.",
    ],
    a_summary,
    SETTINGS,
)
WRONG_ROW = "That row is about the slope at $x = 0$. Which term makes the curve bend?"
UPSIDE_DOWN = "t counts how many standard errors the estimate is from zero: estimate over error."


@from_a_summary.part(
    Number,
    Misconception("linear-term-tests-bend", lambda b, se: b[1] / se[1], WRONG_ROW),
    Misconception("t-upside-down", lambda b, se: se[2] / b[2], UPSIDE_DOWN),
    Misconception(
        "standard-error-divided-again",
        lambda b, se, n: b[2] / se[2] * n**0.5,
        r"A standard error already allows for the sample's size, so leave out $\sqrt{n}$.",
    ),
    decimals=2,
)
def curvature_t(b: list[float], se: list[float]) -> float:
    """The bend is the square's coefficient, and $t = <<b[2]>> / <<se[2]>>
    = <<curvature_t | round(2)>>$."""
    return b[2] / se[2]


@from_a_summary.part(
    Range,
    Misconception(
        "one-standard-error",
        lambda b, se: (b[2] - se[2], b[2] + se[2]),
        "That goes one standard error each way, which covers only about 68%. Go two.",
    ),
    Misconception(
        "linear-term-tests-bend", lambda b, se: (b[1] - 2 * se[1], b[1] + 2 * se[1]), WRONG_ROW
    ),
)
def curvature_limits(b: list[float], se: list[float]) -> Pair:
    r"""$<<b[2]>> \pm 2(<<se[2]>>)$ runs from $<<curvature_limits[0]>>$ to
    $<<curvature_limits[1]>>$, which <<"excludes" if curvature_t | abs > 2 else "includes">>
    zero."""
    return b[2] - 2 * se[2], b[2] + 2 * se[2]


from_an_interval = Variant(
    "read-the-summary",
    "From an interval to the test",
    """
    A report gives the coefficient of $x^2$ the interval $<<low>>$ to $<<high>>$, which reaches 2
    standard errors each way. Set `implied_se` to the standard error, not rounded, and `implied_t`
    to the t value that tests for a bend, to 2 decimals.
    """,
    ["The estimate is in the middle. How many standard errors wide is the interval?"],
    lambda rng, s: {
        "low": (fit := a_summary(rng, s))["b"][2] - 2 * fit["se"][2],
        "high": fit["b"][2] + 2 * fit["se"][2],
    },
    SETTINGS,
)


@from_an_interval.part(
    Number,
    Misconception(
        "margin-for-standard-error",
        lambda low, high: (high - low) / 2,
        "That is the reach on one side, which is two standard errors.",
    ),
)
def implied_se(low: float, high: float) -> float:
    """The interval is 4 standard errors wide, so one is $<<high - low>> / 4 = <<implied_se>>$."""
    return (high - low) / 4


@from_an_interval.part(
    Number,
    Misconception(
        "t-upside-down", lambda low, high, implied_se: 2 * implied_se / (low + high), UPSIDE_DOWN
    ),
    decimals=2,
)
def implied_t(low: float, high: float, implied_se: float) -> float:
    """The estimate is its middle, $<<(low + high) / 2>>$, so $t = <<implied_t | round(2)>>$."""
    estimate = (low + high) / 2
    return estimate / implied_se


a_local_test = Variant(
    "test-the-slope",
    "Test the slope where it matters",
    f"""{SAMPLED}
    Fit a <<"quadratic" if degree == 2 else "cubic">>. Set `tested_slope` to its slope at
    $x = <<at>>$, to 2 decimals, and `slope_t` to the t value that tests that slope, to 1 decimal.
    Round only at the end.
    """,
    [
        "Center $x$ at <<at>>, and the linear term becomes the slope there.",
        "Look at the second row of the summary of `pt.fit(x - <<at>>, y, degree=<<degree>>)`.",
    ],
    lambda rng, s: sample(rng, s) | {"degree": rng.randint(2, 3)},
    SAMPLES,
    LOAD_SAMPLE,
)


@a_local_test.part(
    Number,
    Misconception(
        "linear-coefficient-as-effect",
        lambda x, y, degree: polyfit(x, y, degree)[1],
        "That is the slope at $x = 0$. Move the zero to <<at>> first.",
    ),
    Misconception(
        "square-term-left-out",
        lambda x, y: polyfit(x, y, 1)[1],
        "That is a straight line's slope, which is the same everywhere.",
    ),
    Misconception(
        "level-for-slope",
        lambda x, y, at, degree: polyfit(x - at, y, degree)[0],
        "That is the mean at <<at>>. The slope is the next coefficient.",
    ),
    decimals=2,
    unit=slope_unit,
)
def tested_slope(x: np.ndarray, y: np.ndarray, at: float, degree: int) -> float:
    """Centered at <<at>>, the linear coefficient is the slope there:
    $<<tested_slope | round(2)>>$."""
    return pt.fit(x - at, y, degree).coefficients[1]


@a_local_test.part(
    Number,
    Misconception(
        "linear-test-as-overall-test",
        lambda x, y, degree: pt.fit(x, y, degree).t_values[1],
        "That tests the slope at $x = 0$. Take t from the centered fit.",
    ),
    Misconception(
        "bend-test-for-slope-test",
        lambda x, y, at, degree: pt.fit(x - at, y, degree).t_values[2],
        "That is the square's t, which tests for a bend. The slope has a row of its own.",
    ),
    decimals=1,
)
def slope_t(tested_slope: float, x: np.ndarray, y: np.ndarray, at: float, degree: int) -> float:
    """Dividing it by its own standard error, from the centered fit, gives
    $t = <<slope_t | round(1)>>$."""
    return tested_slope / pt.fit(x - at, y, degree).standard_errors[1]


two_p_values = Variant(
    "review-the-analysis",
    "What do the p-values say?",
    """
    <<s.story>> A raw quadratic is fitted to data with $x$ from <<s.span[0]>> to <<s.span[1]>>. The
    p-value is <<p1>> for $x$, and <<p2>> for $x^2$.
    """,
    [
        "Say in words what each of the two coefficients measures.",
        "A p-value is worked out by *assuming* that its coefficient is zero.",
    ],
    lambda rng, s: {
        "p1": rng.randint(25, 85) / 100,
        "p2": rng.randint(2, 25) / 1000,
        "c": s.center(rng),
    },
    SETTINGS,
)
two_p_values.pool(
    "p_value_picks",
    [
        Claim(
            "The p-values give clear evidence of a bend.",
            "The p-values give little evidence of a bend.",
            "linear-term-tests-bend",
            "The square's coefficient is the one that a straight line would make zero.",
        ),
        Claim(
            "Despite its p-value, the $x$ term should stay in the model.",
            "In view of its p-value, the $x$ term should leave the model.",
            "lower-term-dropped",
            "Without $x$, the curve is forced to be flat at 0, an arbitrary place.",
        ),
        Claim(
            "<<p1>> is worked out by assuming that the coefficient of $x$ is zero.",
            "<<p1>> is the probability that the coefficient of $x$ is zero.",
            "p-as-probability-of-null",
            "A p-value is the chance of such data *if* the coefficient is zero.",
        ),
        Claim(
            "Centering at <<c>> cannot change the square's p-value.",
            "Centering at <<c>> could change the square's p-value.",
            "top-coefficient-moves",
            "Centering passes shares only down, to lower powers.",
        ),
        Claim(
            "The p-value for $x$ tests the slope at $x = 0$.",
            "The p-value for $x$ tests the slope at $x = <<c>>$.",
            "linear-test-as-overall-test",
            "The coefficient of $x$ is the slope at one place.",
        ),
        Claim(
            "Centering at <<c>> could make the linear term significant.",
            "Centering at <<c>> cannot make the linear term significant.",
            "only-intercept-moves",
            "After centering, the linear term is the slope at the center.",
        ),
        Claim(
            "The p-value of <<p2>> compares a quadratic with a straight line.",
            "The p-value of <<p2>> compares a quadratic with all other curves.",
            "fit-proves-shape",
            "The test rejects a straight line, and does not choose among curves.",
        ),
    ],
    points=2,
)


a_large_p_value = Variant(
    "answer-the-tutor",
    "Explain a large p-value",
    f"""{QUADRATIC}
    The data run from $x = <<s.span[0]>>$ to <<s.span[1]>>. The p-value is <<p1>> for $x$, and 0.002
    for $x^2$. A manager takes the first to mean that <<s.predictor>> makes no difference. Reply in
    three or four plain sentences, quoting the slope at $x = <<at>>$.
    """,
    [
        "The slope is $<<poly([b1, 2 * b2])>>$.",
        "Say what the large p-value is about, and what such data cannot prove.",
    ],
    lambda rng, s: {
        "b0": round(s.level(rng)),
        "b1": s.tick * nonzero(rng, 2) / 10,
        "b2": s.bend * rng.randint(1, 2),
        "p1": rng.randint(60, 90) / 100,
        "at": s.span[1] - rng.randint(1, 3),
    },
    SETTINGS,
)
a_large_p_value.written(
    "reply_on_the_p_value",
    """
    It does go with a difference, and one that grows: around <<at>>, each extra <<s.step>> goes with
    an average <<"rise" if b2 > 0 else "fall">> in <<s.y_is>> of about <<(b1 + 2 * b2 * at) | abs>>
    <<s.units>>. The figure of <<p1>> is only about the slope at zero, which is outside our data.
    The pattern holds from <<s.span[0]>> to <<s.span[1]>>, and does not by itself prove a cause.
    """,
    [
        "says that the average changes with <<s.predictor>>, and gives the slope at <<at>>;",
        "explains that the large p-value concerns only the slope at 0;",
        "stays within the data, and does not claim a proven cause.",
    ],
    figures=lambda s, b1, b2, at: [
        Expected(f"the slope at {at}", [abs(b1 + 2 * b2 * at), s.scale * abs(b1 + 2 * b2 * at)])
    ],
)
