"""Exercises on standard errors of fitted values, bands, leverage and extrapolation."""

from collections.abc import Callable
from random import Random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from numpy.polynomial.polynomial import polyfit, polyval

import polytutor as pt
from polytutor.checking import Expression, Function, Number, Plot, Range
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import COVARIANCE_NOT_DOUBLED, as_function

BOTH_WAYS = np.array([-1, 1])


def line_covariances(rng: Random) -> dict[str, float]:
    """The variances and covariance of a line's coefficients, for a whole mean age."""
    var_b1, mean_age = rng.randint(1, 6) / 100, rng.randint(32, 48)
    return {
        "var_b0": round(var_b1 * mean_age**2) + rng.randint(2, 6),
        "var_b1": var_b1,
        "cov_b": round(-var_b1 * mean_age, 2),
    }


variance_of_a_line = Exercise(
    "variance-of-a-line",
    "Where is a line surest?",
    """
    A line $b_0 + b_1 x$ is fitted to wage against age. The variances of $b_0$ and $b_1$ are
    <<var_b0>> and <<var_b1>>, and their covariance is $<<cov_b>>$. Set `line_variance` to the
    variance of the fitted mean, as an expression in `x`, and `surest_age` to the age at which it is
    least.
    """,
    givens={"var_b0": 38, "var_b1": 0.02, "cov_b": -0.84},
    draw=line_covariances,
    setup='x = sp.symbols("x")',
    hints=[
        "The age $x$ is a fixed number that multiplies $b_1$. It is squared in one term, and "
        "doubled in another.",
        "The variance is a parabola in $x$. Find its vertex.",
    ],
)


@variance_of_a_line.part(
    Expression,
    Misconception(
        "variance-without-covariances",
        lambda var_b0, var_b1, x: var_b0 + var_b1 * x**2,
        "That treats the two errors as unrelated. Their covariance adds a term.",
    ),
    COVARIANCE_NOT_DOUBLED,
)
def line_variance(var_b0: float, var_b1: float, cov_b: float, x: sp.Symbol) -> sp.Expr:
    """The variance of $b_0 + x b_1$ is $<<poly([var_b0, 2 * cov_b, var_b1])>>$."""
    return var_b0 + 2 * cov_b * x + var_b1 * x**2


@variance_of_a_line.part(
    Number,
    Misconception(
        "vertex-drops-2",
        lambda var_b1, cov_b: -2 * cov_b / var_b1,
        "The slope of $x^2$ is $2x$. You have lost that 2.",
    ),
    Misconception(
        "vertex-height-for-location",
        lambda var_b0, var_b1, cov_b: var_b0 - cov_b**2 / var_b1,
        "That is the least variance. The question asks at what age it occurs.",
    ),
    unit="years",
)
def surest_age(line_variance: sp.Expr, x: sp.Symbol) -> float:
    """Its slope is zero at $x = <<-2 * cov_b>> / <<2 * var_b1>> = <<surest_age>>$. For a straight
    line, that is always the mean age in the data."""
    return float(-line_variance.coeff(x, 1) / (2 * line_variance.coeff(x, 2)))


def quadratic_covariance(rng: Random) -> dict[str, Any]:
    """A covariance matrix that is positive definite for every draw, and a value of z."""
    v0, v1, v2 = rng.randint(30, 60) / 10, rng.randint(10, 20) / 10, rng.randint(6, 9) / 10
    c01, c02, c12 = rng.randint(1, 3) / 10, -rng.randint(5, 9) / 10, -rng.randint(1, 3) / 10
    matrix = np.array([[v0, c01, c02], [c01, v1, c12], [c02, c12, v2]])
    return {"C": matrix, "z": rng.choice([-2, -1.5, 1.5, 2, 2.5, 3])}


standard_error_anywhere = Exercise(
    "standard-error-anywhere",
    "A standard error anywhere",
    """
    Wage, in thousands of dollars, is fitted by a quadratic in $z$, the decades past age 40. `C` is
    its coefficients' covariance matrix, constant first. Set `se_at_z` to the fitted mean's standard
    error at $z = <<z>>$, to 2 decimals. Then complete `curve_se`, which returns such a standard
    error for any one number `z`, from the matrix `C` of a polynomial of any degree.
    """,
    givens={"C": np.array([[4, 0.2, -0.8], [0.2, 1.5, -0.3], [-0.8, -0.3, 0.7]]), "z": 3},
    draw=quadratic_covariance,
    hints=[
        "Build the row $1, z, z^2$, put it on both sides of `C` with `@`, and take the root.",
        "`len(C)` is the number of coefficients, and so the number of powers in the row.",
    ],
)


def powers(z: float, C: np.ndarray) -> np.ndarray:
    """The design matrix's row at z, for a fit with this covariance matrix."""
    return z ** np.arange(len(C))


def variance_at(z: float, C: np.ndarray) -> float:
    """The variance of the fitted mean."""
    return powers(z, C) @ C @ powers(z, C)


def se_from_diagonal(z: float, C: np.ndarray) -> float:
    """The standard error if the covariances were all zero."""
    return np.sqrt(powers(z, C) ** 2 @ np.diag(C))


def se_back_to_front(z: float, C: np.ndarray) -> float:
    """The standard error from a row that starts with the highest power."""
    return np.sqrt(variance_at(z, np.flip(C)))


STANDARD_ERROR_SLIPS = (
    Misconception(
        "variance-and-se-confused", variance_at, "That is the variance. One step remains."
    ),
    Misconception(
        "variance-without-covariances",
        se_from_diagonal,
        "That uses only the diagonal of `C`. Every pair of coefficients contributes too.",
    ),
    Misconception(
        "polyfit-order",
        se_back_to_front,
        "Your row starts from the highest power, but `C` has the constant first.",
    ),
)


@standard_error_anywhere.part(
    Number,
    *STANDARD_ERROR_SLIPS,
    Misconception(
        "cross-term-not-doubled",
        lambda z, C: np.sqrt(abs(z ** np.arange(3) @ np.triu(C) @ z ** np.arange(3))),
        "Each covariance counts twice: it stands on both sides of the diagonal.",
    ),
    decimals=2,
    unit="thousands of dollars",
)
def se_at_z(z: float, C: np.ndarray) -> float:
    r"""With $\ell = (1, <<z>>, <<z**2>>)$, $\ell^\top C\,\ell = <<(se_at_z**2) | round(5)>>$, whose
    root is <<se_at_z | round(2)>> thousand dollars."""
    row = np.array([1, z, z**2])
    return np.sqrt(row @ C @ row)


@standard_error_anywhere.part(
    Function,
    *map(as_function, STANDARD_ERROR_SLIPS),
    probes=[
        (3, np.array([[4, 1, -1], [1, 2, 0], [-1, 0, 1]])),
        (-2, np.array([[5, -1], [-1, 2]])),
        (0.5, np.array([[4, 0, -1, 0], [0, 3, 0, -1], [-1, 0, 2, 0], [0, -1, 0, 1]])),
    ],
)
def curve_se() -> Callable[[float, np.ndarray], float]:
    """In general the row has one power for each row of `C`."""

    def curve_se(z: float, C: np.ndarray) -> float:
        row = z ** np.arange(len(C))
        return np.sqrt(row @ C @ row)

    return curve_se


draw_the_band = Exercise(
    "draw-the-band",
    "Draw the band",
    """
    `x` holds 200 men's ages, and `y` their wages in thousands of dollars. Fit a cubic. Over
    `band_ages`, draw two **lines** (not shading), exactly 2 standard errors below and above the
    fitted mean. Begin with `fig, ax = plt.subplots()`, and finish with `band_plot = ax`.
    """,
    givens={"sample_number": 1},
    draw=lambda rng: {"sample_number": rng.randint(2, 9999)},
    setup="""
    men = pt.datasets.sample("wage", 200, sample_number)
    x, y = men["age"].to_numpy(), men["wage"].to_numpy()
    band_ages = np.arange(x.min(), x.max() + 1)
    """,
    hints=[
        "`means = pt.fit(x, y, degree=3).predict(band_ages)` also holds `means.standard_error`.",
        "Call `ax.plot` twice, with `band_ages` first each time. Shading is not marked.",
    ],
)


def band(x: np.ndarray, y: np.ndarray, at: np.ndarray, reach: Callable[..., Any]) -> list[Any]:
    """Two lines around a fitted cubic, each as far from it as `reach(se, s)`."""
    fit = pt.fit(x, y, degree=3)
    means = fit.predict(at)
    return [(at, means + side * reach(means.standard_error, fit.sigma)) for side in BOTH_WAYS]


@draw_the_band.part(
    Plot,
    Misconception(
        "one-standard-error",
        lambda x, y, band_ages: band(x, y, band_ages, lambda se, s: se),
        "That goes one standard error each way, which covers only about 68%. Go two.",
    ),
    Misconception(
        "other-multiplier",
        lambda x, y, band_ages: band(x, y, band_ages, lambda se, s: 1.972 * se),
        "Very close: those are the exact 95% limits. The question asks for 2 standard errors.",
    ),
    Misconception(
        "scatter-for-standard-error",
        lambda x, y, band_ages: band(x, y, band_ages, lambda se, s: 2 * s),
        "You used $s$, the scatter of single men. The mean has its own standard error at each age.",
    ),
    Misconception(
        "prediction-band-for-mean",
        lambda x, y, band_ages: band(x, y, band_ages, lambda se, s: 2 * np.hypot(se, s)),
        "That band is for one new man. This one is for the mean.",
    ),
    points=2,
)
def band_plot(x: np.ndarray, y: np.ndarray, band_ages: np.ndarray) -> Axes:
    """Each age has its own standard error, so the lines are close in middle age and part at the
    ends."""
    means = pt.fit(x, y, degree=3).predict(band_ages)
    _, ax = plt.subplots()
    ax.plot(band_ages, means - 2 * means.standard_error, "k--")
    ax.plot(band_ages, means + 2 * means.standard_error, "k--")
    ax.set(xlabel="Age (years)", ylabel="Mean wage (thousands of dollars)")
    return ax


def predicted_wage(rng: Random) -> dict[str, float]:
    """What R might predict for an older man, from a few hundred rows."""
    return {
        "_age": rng.randint(66, 72),
        "mean": rng.randint(980, 1150) / 10,
        "se": rng.randint(60, 120) / 10,
        "s": rng.randint(340, 420) / 10,
    }


mean_or_man = Exercise(
    "mean-or-man",
    "The mean, or one man?",
    """
    For wage at age <<_age>>, in thousands of dollars, R's `predict` reports:

    | `fit` | `se.fit` | `residual.scale` ($s$) |
    |--:|--:|--:|
    | <<mean>> | <<se>> | <<s>> |

    Using a multiplier of 2, set `mean_limits` to `(lower, upper)` for the mean wage at that age,
    and `man_limits` for one new man's wage. Round to 1 decimal, only at the end.
    """,
    givens={"_age": 70, "mean": 104.6, "se": 9.3, "s": 38.5},
    draw=predicted_wage,
    hints=[
        "The mean is uncertain by `se.fit` alone. One man has his own scatter as well.",
        "Square the two, add, and take the root before you double.",
    ],
)


@mean_or_man.part(
    Range,
    Misconception(
        "one-standard-error",
        lambda mean, se: mean + BOTH_WAYS * se,
        "That goes one standard error each way, which covers only about 68%. Go two.",
    ),
    Misconception(
        "scatter-for-standard-error",
        lambda mean, s: mean + BOTH_WAYS * 2 * s,
        "$s$ is the scatter of single men. The mean is known far better than that.",
    ),
    Misconception(
        "prediction-band-for-mean",
        lambda mean, se, s: mean + np.array([-2, 2]) * np.hypot(se, s),
        "Those limits are for one new man. These are for the mean.",
    ),
    decimals=1,
    unit="thousands of dollars",
)
def mean_limits(mean: float, se: float) -> tuple[float, float]:
    r"""For the mean, $<<mean>> \pm 2(<<se>>)$ runs from <<mean_limits[0]>> to
    <<mean_limits[1]>>."""
    return mean - 2 * se, mean + 2 * se


@mean_or_man.part(
    Range,
    Misconception(
        "mean-band-for-new-point",
        lambda mean, se: mean + BOTH_WAYS * 2 * se,
        "Those limits are for the mean. One man also scatters about the mean.",
    ),
    Misconception(
        "standard-errors-added",
        lambda mean, se, s: mean + BOTH_WAYS * 2 * (se + s),
        "Variances add, but standard deviations do not. Square them first.",
    ),
    Misconception(
        "fit-uncertainty-left-out",
        lambda mean, s: mean + BOTH_WAYS * 2 * s,
        "That would be right if the mean were known exactly. Include its uncertainty too.",
    ),
    decimals=1,
    unit="thousands of dollars",
)
def man_limits(mean: float, se: float, s: float) -> tuple[float, float]:
    r"""For one man the margin is $2\sqrt{<<se>>^2 + <<s>>^2}$, which gives
    <<man_limits[0] | round(1)>> to <<man_limits[1] | round(1)>>."""
    margin = 2 * np.sqrt(se**2 + s**2)
    return mean - margin, mean + margin


pick_the_band = Exercise(
    "pick-the-band",
    "Pick the band",
    """
    A curve is fitted to wage against age. Pick the narrowest valid band for each question.

    - `band_for_client`: what might one new client, aged <<_client>>, earn?
    - `band_for_shape`: could the mean be flat all the way from <<_start>> to 65?
    """,
    givens={"_client": 52, "_start": 40},
    draw=lambda rng: {"_client": rng.randint(25, 64), "_start": rng.randint(35, 45)},
    hints=["Is the question about a person or a mean? If a mean, at one age or at many together?"],
)


@pick_the_band.choice(
    Option(
        "Pointwise",
        "mean-band-for-new-point",
        "That band locates the mean. Does one client earn the mean?",
    ),
    Option(
        "Simultaneous",
        "simultaneous-for-new-point",
        "That band is wider, but it still concerns means. This question is about one person.",
    ),
    Option("Prediction"),
)
def band_for_client() -> str:
    """One client scatters about the mean, and only a prediction band allows for that."""
    return "C"


@pick_the_band.choice(
    Option(
        "Pointwise",
        "pointwise-read-as-simultaneous",
        "That band's 95% holds at one age. How many ages does this question involve?",
    ),
    Option("Simultaneous"),
    Option(
        "Prediction",
        "prediction-band-for-mean",
        "That band is for single men, and is far too wide to judge the shape of the mean.",
    ),
)
def band_for_shape() -> str:
    """Flatness is a claim about the mean at many ages at once, which needs a simultaneous band."""
    return "B"


one_mans_pull = Exercise(
    "one-mans-pull",
    "One man's pull",
    """
    A curve is fitted to wages, in thousands of dollars. Its residual standard error $s$ is <<s>>,
    and its fitted mean has a standard error of <<se>> at the oldest man's age. Set
    `oldest_leverage` to his leverage. It turns out that his wage was entered <<typo>> too high. Set
    `curve_shift` to how far that raised the curve at his age. Do not round either answer.
    """,
    givens={"s": 40, "se": 24, "typo": 90},
    draw=lambda rng: {
        "s": (s := rng.choice([30, 35, 40, 45, 50])),
        "se": s * rng.randint(5, 17) / 20,
        "typo": 10 * rng.randint(4, 12),
    },
    hints=[
        r"Solve $\text{SE} = s\sqrt{h}$ for $h$.",
        "Each 1 added to his wage lifts his fitted value by $h$.",
    ],
)


@one_mans_pull.part(
    Number,
    Misconception(
        "square-forgotten",
        lambda se, s: se / s,
        r"That is $\sqrt{h}$. Leverage is a ratio of *variances*.",
    ),
    Misconception(
        "leverage-upside-down",
        lambda se, s: (s / se) ** 2,
        "A leverage cannot exceed 1. Your ratio is upside down.",
    ),
)
def oldest_leverage(se: float, s: float) -> float:
    """$h = (<<se>> / <<s>>)^2 = <<oldest_leverage>>$."""
    return (se / s) ** 2


@one_mans_pull.part(
    Number,
    Misconception(
        "curve-follows-point",
        lambda typo: typo,
        "The curve follows him only part of the way, because other men hold it back.",
    ),
    Misconception(
        "residual-for-fitted",
        lambda oldest_leverage, typo: (1 - oldest_leverage) * typo,
        "That is the share left in his residual. The curve takes the rest.",
    ),
    unit="thousands of dollars",
)
def curve_shift(oldest_leverage: float, typo: float) -> float:
    r"""The curve rose by $<<oldest_leverage>> \times <<typo>> = <<curve_shift>>$ thousand dollars,
    which hides that much of the slip from his residual."""
    return oldest_leverage * typo


backtest_a_forecast = Exercise(
    "backtest-a-forecast",
    "Test a forecast against history",
    """
    `y` holds the US census counts in millions, and `x` the decades since 1900. Fit degree
    <<degree>> to the censuses up to and including $x = <<last>>$. Set `census_forecast` to its
    forecast at $x = <<target>>$, and `census_miss` to the actual count there minus your forecast.
    Give both in millions, to 1 decimal.
    """,
    givens={"degree": 4, "last": 4, "target": 10},
    draw=lambda rng: {
        "degree": rng.randint(2, 4),
        "last": rng.randint(1, 6),
        "target": rng.randint(9, 12),
    },
    setup="""
    counts = pt.datasets.load("us_population")
    x = (counts["year"].to_numpy() - 1900) / 10
    y = (counts["population"].to_numpy() / 1e6).round(1)
    """,
    hints=[
        "`x[x <= last]` and `y[x <= last]` are the rows to fit.",
        "Use the fit's `predict`. The actual count is `y[x == target][0]`.",
    ],
)


@backtest_a_forecast.part(
    Number,
    Misconception(
        "cv-leakage",
        lambda x, y, degree, target: polyval(target, polyfit(x, y, degree)),
        "You fitted every census, so the curve has seen the future. Leave the later ones out.",
    ),
    Misconception(
        "last-row-left-out",
        lambda x, y, degree, last, target: polyval(
            target, polyfit(x[x < last], y[x < last], degree)
        ),
        "The census at $x = <<last>>$ belongs in the fit: use `<=`.",
    ),
    Misconception(
        "year-for-decades",
        lambda x, y, degree, last, target: polyval(
            1900 + 10 * target, polyfit(x[x <= last], y[x <= last], degree)
        ),
        "You put in the year. This curve takes decades since 1900.",
    ),
    decimals=1,
    unit="millions of people",
)
def census_forecast(x: np.ndarray, y: np.ndarray, degree: int, last: int, target: int) -> float:
    """Fitted up to <<1900 + 10 * last>>, the curve forecasts <<census_forecast | round(1)>> million
    for <<1900 + 10 * target>>."""
    known = x <= last
    return pt.fit(x[known], y[known], degree).predict(target)


@backtest_a_forecast.part(
    Number,
    Misconception(
        "residual-reversed",
        lambda x, y, target, census_forecast: census_forecast - y[x == target][0],
        "Subtract the other way round: *actual* minus *forecast*.",
    ),
    Misconception(
        "observed-for-residual",
        lambda x, y, target: y[x == target][0],
        "That is the actual count. Take the forecast from it.",
    ),
    Misconception(
        "last-row-for-target",
        lambda y, target, census_forecast: y[-1] - census_forecast if target < 12 else None,
        "You used the latest census. Find the count at $x = <<target>>$.",
    ),
    decimals=1,
    unit="millions of people",
)
def census_miss(x: np.ndarray, y: np.ndarray, target: int, census_forecast: float) -> float:
    """The count was <<y[x == target][0]>> million, a miss of <<census_miss | round(1)>>."""
    return y[x == target][0] - census_forecast


audit_the_bands = Exercise(
    "audit-the-bands",
    "Find the report's mistakes",
    """
    A report shows a wage curve for ages 18 to <<_oldest>>, with a 95% pointwise confidence band.
    Which of its claims are **unjustified**? Pick all that apply.
    """,
    givens={"_oldest": 75, "_beyond": 90},
    draw=lambda rng: {"_oldest": rng.randint(65, 80), "_beyond": rng.randint(88, 99)},
    hints=["The band is about the mean, at one age at a time, if the model is right."],
)


@audit_the_bands.choice(
    Option(
        "The wages of about 95% of men should lie inside it.",
        "mean-band-for-new-point",
        "Is this band about men, or about their mean?",
    ),
    Option(
        "With four times as many men, it would be about half as wide.",
        "standard-error-scaling-missed",
        "A mean's variance falls in proportion to $n$. What happens to its standard error?",
    ),
    Option(
        "We are 95% confident that it holds the whole true curve.",
        "pointwise-read-as-simultaneous",
        "The 95% holds at each age separately. Does it hold at all of them together?",
    ),
    Option(
        "Extended to age <<_beyond>>, it allows for the risk of extrapolating.",
        "extrapolation-trusted",
        "The band does widen out there. Does it allow for the curve having the wrong form?",
    ),
    Option(
        "It would flare near age <<_oldest>> even if wages varied equally at all ages.",
        "flare-read-as-spread",
        "The band uses one $s$ for all ages. What else makes it flare?",
    ),
    points=2,
)
def unjustified_band_claims() -> list[str]:
    """The band is about the mean and not men, holds one age at a time, and assumes a form that
    nothing supports beyond the data. Its width does shrink with the root of $n$, and its flare
    comes from leverage."""
    return ["A", "C", "D"]


advise_the_adviser = Exercise(
    "advise-the-adviser",
    "Answer the adviser",
    """
    At age <<_age>>, the 95% confidence interval for mean wage is <<_mean - _near>> to
    <<_mean + _near>> thousand dollars, and the prediction interval is
    <<_mean - _far>> to <<_mean + _far>>. Among the men of about that age in the data, the middle
    95% earn <<_mean - _far + 16>> to <<_mean + 2 * _far>>.
    The data end at age 80. An adviser wants to tell a client that his own wage will lie in the
    first range, and to extend the curve to age 95. Reply in three or four plain sentences.
    """,
    givens={"_age": 60, "_mean": 117, "_near": 4, "_far": 78},
    draw=lambda rng: {
        "_age": rng.randint(35, 62),
        "_mean": rng.randint(110, 122),
        "_near": rng.randint(2, 6),
        "_far": rng.randint(70, 84),
    },
    hints=[
        "Say what each range is a range *for*. Why do the last two differ?",
        "What do these data know about age 95?",
    ],
)
advise_the_adviser.written(
    "reply_to_adviser",
    """
    The narrow range says how well we know the average wage of all men aged <<_age>>, and your
    client is not an average. Wages are skewed, with a few men earning far more than the rest, so
    the model's even-sided range of <<_mean - _far>> to <<_mean + _far>> is too low at both ends:
    tell him that most men of his age earn from about <<_mean - _far + 16>> to
    <<_mean + 2 * _far>> thousand dollars. Please do not extend the curve to 95. We saw
    nobody over 80, and out there both the curve and its ranges reflect only our choice of formula.
    """,
    [
        "says that the narrow range is for the average, not for a person;",
        "gives a wide range for the client, in dollars, and allows for the skew of wages;",
        "advises against age 95, because no data support the curve or its bands there.",
    ],
)
