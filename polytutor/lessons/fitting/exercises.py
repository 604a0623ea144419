"""Exercises on fitting a quadratic by least squares, and on reading the result."""

from collections.abc import Callable
from random import Random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.polynomial import polyfit, polyval

import polytutor as pt
from polytutor.checking import Function, Number, Numbers, Plot, Range
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.regression.result import Fit

STUDENTS = "`x` holds 30 students' hours of study, and `y` their exam scores in points."
LOAD_STUDENTS = """
    group = pt.datasets.sample("study_hours", 30, sample_number)
    x, y = group["hours"].to_numpy(), group["score"].to_numpy()
    """
FITTED_QUADRATIC = "A quadratic for exam score, in points, is fitted to <<_n>> students"


def any_sample(rng: Random) -> dict[str, int]:
    """The number of a sample of the students."""
    return {"sample_number": rng.randint(2, 9999)}


def rounds_safely(value: float, decimals: int, error: float) -> bool:
    """Whether the value rounds the same way even when it is off by this much."""
    return round(value - error, decimals) == round(value + error, decimals)


def sample_and_hours(rng: Random, hours: list[int]) -> tuple[int, int, Fit]:
    """A sample's number, one of these hours, and the sample's quadratic centered there."""
    number, at = any_sample(rng)["sample_number"], rng.choice(hours)
    group = pt.datasets.sample("study_hours", 30, number)
    return number, at, pt.fit(group["hours"] - at, group["score"], degree=2)


def safe_prediction(rng: Random) -> dict[str, int]:
    """A sample and hours whose fitted mean comes out the same from coefficients to 4 decimals."""
    while True:
        number, at, fit = sample_and_hours(rng, [7, 8, 9, 10, 11, 12, 13])
        if rounds_safely(fit.coefficients[0], 1, 0.01):
            return {"sample_number": number, "at": at}


def safe_slope(rng: Random) -> dict[str, int]:
    """A sample and a center whose slope and t come out the same from rounded figures."""
    while True:
        number, c, fit = sample_and_hours(rng, [7, 8, 12, 13])
        t_error = 0.005 / fit.standard_errors[1] + 0.005
        if rounds_safely(fit.coefficients[1], 2, 0.001) and rounds_safely(
            fit.t_values[1], 1, t_error
        ):
            return {"sample_number": number, "c": c}


def reported(rows: int, number: int) -> dict[str, Any]:
    """The figures that software would report for a quadratic fitted to a sample."""
    group = pt.datasets.sample("study_hours", rows, number)
    fit = pt.fit(group["hours"], group["score"], degree=2)
    return {
        "_n": rows,
        "_b": fit.coefficients.round(3).tolist(),
        "_se": fit.standard_errors.round(3).tolist(),
        "_p": fit.p_values.round(3).tolist(),
    }


def puzzling_report(rng: Random) -> dict[str, Any]:
    """A report in which the square is significant, and the linear term far from it."""
    while True:
        report = reported(rng.randint(32, 45), rng.randint(2, 9999))
        if report["_p"][1] > 0.3 and 0.001 <= report["_p"][2] < 0.03:
            return report


build_the_matrix = Exercise(
    "build-the-matrix",
    "Build the design matrix",
    """
    Four students studied for <<x>> hours. Set `design_rows` to the design matrix of a quadratic,
    with the constant's column first. Then complete `power_columns`, which returns such a matrix for
    any array `x` and any `degree`.
    """,
    givens={"x": np.array([5, 8, 11, 14])},
    draw=lambda rng: {"x": np.array(sorted(rng.sample(range(5, 16), 4)))},
    hints=[
        "Each student has a row, and the columns are the powers 0, 1 and 2 of `x`.",
        "Give `np.column_stack` a list of the columns. `range(n)` stops at `n - 1`.",
    ],
)


@build_the_matrix.part(
    Numbers,
    Misconception(
        "no-constant-in-OLS",
        lambda x: np.column_stack([x, x**2]),
        "The intercept needs a column too. What does it multiply, for every student?",
    ),
    Misconception(
        "polyfit-order",
        lambda x: np.vander(x, 3),
        "Your columns start from the highest power. Put the constant's first.",
    ),
)
def design_rows(x: np.ndarray) -> np.ndarray:
    """Each row is $1, x, x^2$ for one student, so the first is 1, <<x[0]>>, <<x[0]**2>>."""
    return np.column_stack([x**0, x, x**2])


@build_the_matrix.part(
    Function,
    Misconception(
        "top-power-missing",
        lambda: lambda x, degree: np.vander(x, degree, increasing=True),
        "The highest power is missing, because `range` stops one short of its end.",
    ),
    Misconception(
        "no-constant-in-OLS",
        lambda: lambda x, degree: np.vander(x, degree + 1, increasing=True)[:, 1:],
        "The column of ones is missing. Start from the power 0.",
    ),
    Misconception(
        "polyfit-order",
        lambda: lambda x, degree: np.vander(x, degree + 1),
        "Your columns start from the highest power. Put the constant's first.",
    ),
    Misconception(
        "degree-ignored",
        lambda: lambda x, degree: np.vander(x, 3, increasing=True),
        "That is a quadratic's matrix, whatever the degree. Let `degree` set how many columns.",
    ),
    probes=[(np.array([2, 3]), 2), (np.array([-1, 0.5, 4]), 3), (np.array([1, 5, 6]), 1)],
)
def power_columns() -> Callable[[np.ndarray, int], np.ndarray]:
    """In general the powers run from 0 to `degree`, which makes `degree + 1` columns."""

    def power_columns(x: np.ndarray, degree: int) -> np.ndarray:
        return np.column_stack([x**k for k in range(degree + 1)])

    return power_columns


def guess_and_students(rng: Random) -> dict[str, Any]:
    """A quadratic, and four students whose whole-number scores are near it."""
    b = [rng.randint(55, 62), -rng.randint(1, 2), rng.choice([0.25, 0.3])]
    x = np.array(sorted(rng.sample(range(6, 15, 2), 4)))
    return {"b": b, "x": x, "y": polyval(x, b).round() + rng.sample(range(-5, 6), 4)}


score_a_guess = Exercise(
    "score-a-guess",
    "Score a guess",
    """
    Students who studied for <<x>> hours scored <<y>> points. For the curve $<<poly(b)>>$, set
    `guess_residuals` to their four residuals, and `guess_rss` to the residual sum of squares.
    """,
    givens={"b": [58, -1, 0.25], "x": np.array([6, 8, 10, 14]), "y": np.array([63, 65, 77, 90])},
    draw=guess_and_students,
    hints=[
        "Find the four fitted means, and take each from the observed score.",
        "The first fitted mean is <<b[0] + b[1] * x[0] + b[2] * x[0]**2>>. For the RSS, square "
        "each residual before adding.",
    ],
)


@score_a_guess.part(
    Numbers,
    Misconception(
        "residual-reversed",
        lambda b, x, y: polyval(x, b) - y,
        "A residual is *observed* minus *fitted*: positive for a student above the curve.",
    ),
    Misconception(
        "fitted-for-residual",
        lambda b, x: polyval(x, b),
        "Those are the fitted means. How far is each student from them?",
    ),
    Misconception(
        "distance-for-offset",
        lambda b, x, y: abs(y - polyval(x, b)),
        "These are distances. A residual keeps its sign, to say on which side of the curve it is.",
    ),
    unit="points",
)
def guess_residuals(b: list[float], x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The fitted means are <<y - guess_residuals>>, so the residuals are <<guess_residuals>>."""
    return y - (b[0] + b[1] * x + b[2] * x**2)


@score_a_guess.part(
    Number,
    Misconception(
        "mean-error-then-square",
        lambda guess_residuals: guess_residuals.sum() ** 2,
        "You added and then squared, which lets the misses cancel. Square each one first.",
    ),
    Misconception(
        "absolute-for-squared",
        lambda guess_residuals: abs(guess_residuals).sum(),
        "You added the sizes of the residuals. The RSS adds their squares.",
    ),
)
def guess_rss(guess_residuals: np.ndarray) -> float:
    """Their squares are <<guess_residuals**2>>, which add up to <<guess_rss>>."""
    return np.sum(guess_residuals**2)


solve_least_squares = Exercise(
    "solve-least-squares",
    "Fit a quadratic by hand",
    rf"""
    {STUDENTS} Set `least_squares_b` to the least-squares quadratic's
    $[\beta_0, \beta_1, \beta_2]$, to 5 decimals. Then set `fitted_score` to its mean score at
    <<at>> hours, rounded to 1 decimal.
    """,
    givens={"sample_number": 1, "at": 12},
    draw=safe_prediction,
    setup=LOAD_STUDENTS,
    hints=[
        "Build the design matrix `X` from `x`, with its column of ones.",
        "`np.linalg.solve(A, v)` solves $Ab = v$. Here `A` is `X.T @ X`.",
    ],
)


@solve_least_squares.part(
    Numbers,
    Misconception(
        "polyfit-order",
        lambda x, y: polyfit(x, y, 2)[::-1],
        "Those start from the highest power, as `np.polyfit` does. Put the constant first.",
    ),
    Misconception(
        "no-constant-in-OLS",
        lambda x, y: polyfit(x, y, [1, 2])[1:],
        "With no column of ones, the curve is forced through a score of 0 at 0 hours.",
    ),
    Misconception(
        "square-term-left-out",
        lambda x, y: polyfit(x, y, 1),
        "That is the straight line. A quadratic's matrix has a third column.",
    ),
    Misconception(
        "axes-swapped",
        lambda x, y: polyfit(y, x, 2),
        "That predicts hours from scores. The matrix is made of the hours.",
    ),
    decimals=5,
    tolerance=5e-5,  # an iterative fit, such as scipy's curve_fit, stops about 1e-5 short
    points=2,
)
def least_squares_b(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Solving the normal equations gives <<least_squares_b.round(5)>>."""
    X = np.column_stack([x**0, x, x**2])
    return np.linalg.solve(X.T @ X, X.T @ y)


@solve_least_squares.part(
    Number,
    Misconception(
        "intercept-dropped",
        lambda least_squares_b, at: least_squares_b @ [0, at, at**2],
        "The intercept is missing. It is part of every fitted mean.",
    ),
    Misconception(
        "polyfit-order",
        lambda least_squares_b, at: np.polyval(least_squares_b, at),
        "The coefficients went in back to front: `np.polyval` wants the highest power first.",
    ),
    decimals=1,
    unit="points",
)
def fitted_score(least_squares_b: np.ndarray, at: float) -> float:
    """A student with <<at>> hours has the row 1, <<at>>, <<at**2>>, and so a fitted mean of
    <<fitted_score | round(1)>> points."""
    return least_squares_b[0] + least_squares_b[1] * at + least_squares_b[2] * at**2


plot_the_residuals = Exercise(
    "plot-the-residuals",
    "Plot the residuals",
    f"""
    {STUDENTS} Fit a **straight line**, and draw its residuals against hours, as dots. Begin with
    `fig, ax = plt.subplots()`, and finish with `residual_plot = ax`.
    """,
    givens={"sample_number": 1},
    draw=any_sample,
    setup=LOAD_STUDENTS,
    hints=[
        "`pt.fit(x, y, degree=1)` fits the line.",
        "Subtract its `.fitted` from `y`, and give `ax.scatter` the hours first.",
    ],
)


def residuals_of(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """What a polynomial of this degree leaves unexplained."""
    return y - polyval(x, polyfit(x, y, degree))


@plot_the_residuals.part(
    Plot,
    Misconception(
        "residual-reversed",
        lambda x, y: [(x, -residuals_of(x, y, 1))],
        "Your plot is upside down. A residual is *observed* minus *fitted*.",
    ),
    Misconception(
        "observed-for-residual",
        lambda x, y: [(x, y)],
        "Those are the scores themselves. Take away the line's fitted means.",
    ),
    Misconception(
        "residuals-against-fitted",
        lambda x, y: [(y - residuals_of(x, y, 1), residuals_of(x, y, 1))],
        "That useful plot has the fitted means along the bottom. This one asks for the hours.",
    ),
    Misconception(
        "degree-ignored",
        lambda x, y: [(x, residuals_of(x, y, 2))],
        "Those are a quadratic's residuals. A straight line has degree 1.",
    ),
    points=2,
)
def residual_plot(x: np.ndarray, y: np.ndarray) -> Axes:
    """Each dot is a student's score minus the line's fitted mean. Look for a curve in them."""
    straight = pt.fit(x, y, degree=1)
    _, ax = plt.subplots()
    ax.scatter(x, y - straight.fitted)
    ax.set(xlabel="Study time (hours)", ylabel="Residual (points)")
    return ax


def residual_bands(rng: Random) -> dict[str, Any]:
    """The residuals' mean and spread in five equal bands, with either fault, both or neither."""
    curved, funnel = rng.random() < 0.5, rng.random() < 0.5
    bend = rng.choice([-1, 1]) * rng.randint(8, 11) / 10 * curved
    spread = rng.randint(30, 40) / 10
    # Like a line's residuals, both patterns add up to zero and have no trend.
    noise = rng.choice([-0.1, 0.1]) * np.array([1, -2, 0, 2, -1])
    means = bend * np.array([2, -1, -2, -1, 2]) + noise
    spreads = [spread * (1 + funnel * (k - 2) / 4) + rng.randint(-1, 1) / 10 for k in range(5)]
    return {"_means": means, "_spreads": np.round(spreads, 1), "_curved": curved, "_funnel": funnel}


diagnose_the_residuals = Exercise(
    "diagnose-the-residuals",
    "Diagnose a fit",
    """
    A straight line is fitted to 500 students' scores. Here are its residuals, in points, in five
    bands of 100 students each. Set `shape_verdict` to the letter that describes the line, and
    `spread_verdict` to the one that describes the assumption of equal spread.

    | Hours | 5–7 | 7–9 | 9–11 | 11–13 | 13–15 |
    |:--|--:|--:|--:|--:|--:|
    | Mean residual |<% for mean in _means %> <<"%.1f" % (mean + 0)>> |<% endfor %>
    | Standard deviation |<% for spread in _spreads %> <<"%.1f" % spread>> |<% endfor %>
    """,
    givens={
        "_means": [-2.3, 1.0, 2.4, 1.4, -2.5],
        "_spreads": [2.7, 2.5, 2.6, 2.7, 2.6],
        "_curved": True,
        "_funnel": False,
    },
    draw=residual_bands,
    hints=[
        "Sketch each row against hours. One row speaks of the shape, and the other of the spread.",
        "With 100 students in a band, differences of a few tenths are only noise.",
    ],
)


@diagnose_the_residuals.choice(
    Option(
        "It is adequate.",
        "curve-in-residuals-missed",
        "Least-squares residuals always average zero overall. Do they in each band?",
    ),
    Option(
        r"It needs a square, with $\beta_2 > 0$.",
        "residual-curve-misread",
        "A missing upward bend leaves means well above zero at both ends. Is that what you see?",
    ),
    Option(
        r"It needs a square, with $\beta_2 < 0$.",
        "residual-curve-misread",
        "A missing downward bend leaves means well below zero at both ends. Is that what you see?",
    ),
)
def shape_verdict(_means: list[float], _curved: bool) -> str:
    """<% if _curved %>The means form <<"a valley" if _means[0] > 0 else "a hill">>, which is the
    bend that the line has missed.<% else %>The means are all near zero, so the line misses no
    bend.<% endif %>"""
    if not _curved:
        return "A"
    return "B" if _means[0] > 0 else "C"


@diagnose_the_residuals.choice(
    Option(
        "It is reasonable.",
        "funnel-missed",
        "Compare the standard deviation in the first band with that in the last.",
    ),
    Option(
        "It fails, and a higher degree would repair it.",
        "more-powers-fix-spread",
        "Powers change the fitted *mean*. Can they change how far students scatter about it?",
    ),
    Option(
        "It fails, so the usual standard errors are unreliable.",
        "noise-read-as-funnel",
        "A funnel widens or narrows steadily, and by a lot. Do these standard deviations?",
    ),
)
def spread_verdict(_funnel: bool) -> str:
    """<% if _funnel %>The standard deviation roughly triples: a funnel, which no power
    can cure.<% else %>The standard deviation is about the same in every band.<% endif %>"""
    return "C" if _funnel else "A"


def summary_givens(report: dict[str, Any]) -> dict[str, Any]:
    """A report, with its two columns open to the student's code."""
    return {"_n": report["_n"], "estimates": report["_b"], "std_errors": report["_se"]}


read_the_summary = Exercise(
    "read-the-summary",
    "Read a summary",
    f"""
    {FITTED_QUADRATIC}.

    | | Estimate | Std. Error |
    |:--|--:|--:|
    <% for name in ["(Intercept)", "hours", "I(hours^2)"] -%>
    | `<<name>>` | <<"%.3f" % estimates[loop.index0]>> | <<"%.3f" % std_errors[loop.index0]>> |
    <% endfor %>
    Set `bend_t` to the t value that tests for a bend, to 2 decimals. Set `bend_interval` to that
    coefficient's interval `(lower, upper)`, using 2 standard errors, to 3 decimals.
    """,
    givens=summary_givens(reported(40, 1)),
    draw=lambda rng: summary_givens(puzzling_report(rng)),
    hints=[
        "Which coefficient would be zero if the mean were a straight line?",
        "t is the estimate over its standard error. The interval goes both ways from the estimate.",
    ],
)


@read_the_summary.part(
    Number,
    Misconception(
        "linear-term-tests-bend",
        lambda estimates, std_errors: estimates[1] / std_errors[1],
        "That row tests the slope at 0 hours. Which term makes the curve bend?",
    ),
    Misconception(
        "t-upside-down",
        lambda estimates, std_errors: std_errors[2] / estimates[2],
        "That is upside down. t counts how many standard errors the estimate is from zero.",
    ),
    Misconception(
        "standard-error-divided-again",
        lambda estimates, std_errors, _n: estimates[2] / std_errors[2] * _n**0.5,
        r"A standard error already allows for the sample's size, so leave out $\sqrt{n}$.",
    ),
    decimals=2,
)
def bend_t(estimates: list[float], std_errors: list[float]) -> float:
    """The bend is the square's coefficient, and
    $t = <<estimates[2]>> / <<std_errors[2]>> = <<bend_t | round(2)>>$."""
    return estimates[2] / std_errors[2]


def either_side(estimate: float, margin: float) -> tuple[float, float]:
    """The interval that reaches this far each way."""
    return estimate - margin, estimate + margin


@read_the_summary.part(
    Range,
    Misconception(
        "one-standard-error",
        lambda estimates, std_errors: either_side(estimates[2], std_errors[2]),
        "That goes one standard error each way, which covers only about 68%. Go two.",
    ),
    Misconception(
        "other-multiplier",
        lambda estimates, std_errors: either_side(estimates[2], 1.96 * std_errors[2]),
        "You used 1.96, which suits a very large sample. The question asks for 2.",
    ),
    Misconception(
        "linear-term-tests-bend",
        lambda estimates, std_errors: either_side(estimates[1], 2 * std_errors[1]),
        "That is the interval for the slope at 0 hours. Which term makes the curve bend?",
    ),
    decimals=3,
)
def bend_interval(estimates: list[float], std_errors: list[float]) -> tuple[float, float]:
    r"""$<<estimates[2]>> \pm 2(<<std_errors[2]>>)$ runs from <<bend_interval[0]>> to
    <<bend_interval[1]>>. That excludes zero, so the data point to an upward bend."""
    return estimates[2] - 2 * std_errors[2], estimates[2] + 2 * std_errors[2]


test_the_slope = Exercise(
    "test-the-slope",
    "Test the slope where it matters",
    f"""
    {STUDENTS} Fit a quadratic. Set `local_slope` to its slope at <<c>> hours, in points per hour,
    and `local_t` to the t value that tests that slope. Round the slope to 2 decimals, and t to 1.
    """,
    givens={"sample_number": 1, "c": 7},
    draw=safe_slope,
    setup=LOAD_STUDENTS,
    hints=[
        "Center the hours at <<c>>, and the linear term becomes the slope there.",
        "Look at the second row of the summary of `pt.fit(x - c, y, degree=2)`.",
    ],
)


@test_the_slope.part(
    Number,
    Misconception(
        "linear-coefficient-as-effect",
        lambda x, y: polyfit(x, y, 2)[1],
        "That is the slope at 0 hours. Move the zero to <<c>> hours first.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda x, y, c: polyfit(x + c, y, 2)[1],
        "You added the center. Centering subtracts it.",
    ),
    Misconception(
        "square-term-left-out",
        lambda x, y: polyfit(x, y, 1)[1],
        "That is a straight line's slope, which is the same everywhere. Fit degree 2.",
    ),
    Misconception(
        "level-for-slope",
        lambda x, y, c: polyfit(x - c, y, 2)[0],
        "That is the mean score at <<c>> hours. The slope is the next coefficient.",
    ),
    Misconception(
        "derivative-drops-2",
        lambda x, y, c: pt.fit(x, y, degree=2).coefficients @ np.array([0, 1, c]),
        "The slope of $x^2$ is $2x$. You have lost the 2.",
    ),
    Misconception(
        "unit-change-for-slope",
        lambda x, y, c: pt.fit(x, y, degree=2).coefficients @ np.array([0, 1, 2 * c + 1]),
        "That is the change over the next hour. The slope belongs to the tangent at <<c>>.",
    ),
    decimals=2,
    unit="points per hour",
)
def local_slope(x: np.ndarray, y: np.ndarray, c: float) -> float:
    """Centered at <<c>>, the linear coefficient is the slope there: <<local_slope | round(2)>>
    points per hour."""
    return pt.fit(x - c, y, degree=2).coefficients[1]


@test_the_slope.part(
    Number,
    Misconception(
        "linear-test-as-overall-test",
        lambda x, y: pt.fit(x, y, degree=2).t_values[1],
        "That tests the slope at 0 hours. Take t from the centered fit.",
    ),
    Misconception(
        "standard-error-not-centered",
        lambda x, y, local_slope: local_slope / pt.fit(x, y, degree=2).standard_errors[1],
        "You divided by the standard error of the slope at 0 hours. Centering changes that too.",
    ),
    Misconception(
        "bend-test-for-slope-test",
        lambda x, y: pt.fit(x, y, degree=2).t_values[2],
        "That is the square's t, which tests for a bend. The slope has a row of its own.",
    ),
    decimals=1,
)
def local_t(local_slope: float, x: np.ndarray, y: np.ndarray, c: float) -> float:
    """Dividing that slope by its own standard error, from the centered fit, gives
    $t = <<local_t | round(1)>>$."""
    return local_slope / pt.fit(x - c, y, degree=2).standard_errors[1]


TWO_TESTS = f"""
    {FITTED_QUADRATIC} who studied for about 5 to 15 hours: $<<poly(_b)>>$. The p-value is
    <<_p[1]>> for $x$, and <<_p[2]>> for $x^2$."""

review_the_analysis = Exercise(
    "review-the-analysis",
    "Find the analyst's mistakes",
    f"""{TWO_TESTS} Which of an analyst's conclusions are **unjustified**? Pick all that apply.
    """,
    givens=reported(40, 1),
    draw=puzzling_report,
    hints=[
        "Say in words what each of the two coefficients measures.",
        "A p-value is worked out by *assuming* that its coefficient is zero.",
    ],
)


@review_the_analysis.choice(
    Option(
        "There is evidence that the mean is not a straight line.",
        "linear-term-tests-bend",
        "Which coefficient would be zero for a straight line, and what is its p-value?",
    ),
    Option(
        "With so large a p-value, the $x$ term should be dropped.",
        "lower-term-dropped",
        "Without $x$, where is the curve forced to be flat? Would the advice survive centering?",
    ),
    Option(
        r"The probability that $\beta_1 = 0$ is <<_p[1]>>.",
        "p-as-probability-of-null",
        "A p-value is a chance of seeing such data *if* the coefficient is zero. Is that the same?",
    ),
    Option(
        "Centering at 10 hours would leave the p-value for the square as it is.",
        "top-coefficient-moves",
        "Centering passes shares only down, to lower powers. What happens to the top row?",
    ),
    Option(
        "There is little evidence that an extra hour matters near 10 hours.",
        "linear-test-as-overall-test",
        "The p-value for $x$ tests the slope at one place. Which?",
    ),
    points=2,
)
def unjustified_conclusions() -> list[str]:
    """The square's small p-value is evidence of a bend, and centering leaves it alone. The p-value
    for $x$ concerns only the slope at 0 hours: it says nothing about 10 hours, and is no reason to
    drop the term. Nor is any p-value the probability that a coefficient is zero."""
    return ["B", "C", "E"]


answer_the_tutor = Exercise(
    "answer-the-tutor",
    "Answer the tutor",
    f"""{TWO_TESTS} A tutor takes the first p-value to mean that hours of study make no difference.
    Reply in three or four plain sentences, with figures.
    """,
    givens=reported(40, 1),
    draw=puzzling_report,
    hints=[
        "Work out the slope at a low and at a high number of hours inside the data.",
        "Say what the large p-value is about, and what such data cannot prove.",
    ],
)
answer_the_tutor.written(
    "reply_to_tutor",
    """
    Students who studied longer did score higher on average, and the gain grows: an extra hour goes
    with about <<(_b[1] + 14 * _b[2]) | round(1)>> more points around 7 hours, and about
    <<(_b[1] + 26 * _b[2]) | round(1)>> around 13. The figure of <<_p[1]>> is only about the gain at
    zero hours, and nobody here studied so little. The pattern holds from about 5 to 15 hours, and
    does not prove that the study itself caused the higher scores.
    """,
    [
        "says that average scores rise with hours, ever faster, in points at two places;",
        "explains that the large p-value concerns only the slope at 0 hours, outside the data;",
        "stays within 5 to 15 hours, and does not claim a proven cause.",
    ],
)
