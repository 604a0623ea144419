"""Fresh questions on standard errors of fitted values, bands, leverage and extrapolation."""

from collections.abc import Callable
from random import Random

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.axes import Axes
from numpy.polynomial.polynomial import polyfit, polyval

import polytutor as pt
from polytutor.checking import Expression, Function, Number, Plot, Range
from polytutor.checking.exercise import Misconception
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import COVARIANCE_NOT_DOUBLED
from polytutor.lessons.settings import (
    LOAD_SAMPLE,
    ON_AXES,
    SAMPLED,
    SAMPLES,
    SETTINGS,
    Drawn,
    Pair,
    Setting,
    sample,
    y_unit,
)

NO_COVARIANCE = "That treats the coefficients' errors as unrelated. Each pair contributes too."
THE_VARIANCE = "That is the variance. One step remains."
MEAN_ONLY = "That is for the mean. One new case also scatters about the mean."
ADD_VARIANCES = "Variances add, but standard deviations do not. Square them first."


def line_covariances(rng: Random, s: Setting) -> Drawn:
    """The variances and covariance of a line's coefficients, for a whole mean of x."""
    var_b1, mean_x = rng.randint(1, 6) * s.tick / 100, s.center(rng)
    return {
        "var_b0": var_b1 * mean_x**2 + rng.randint(2, 9) * s.tick / 10,
        "var_b1": var_b1,
        "cov_b": -var_b1 * mean_x,
    }


where_surest = Variant(
    "variance-of-a-line",
    "Where is a line surest?",
    """
    <<s.story>> A line $b_0 + b_1 x$ is fitted. The variances of $b_0$ and $b_1$ are <<var_b0>> and
    <<var_b1>>, and their covariance is $<<cov_b>>$. Set `variance_in_x` to the variance of the
    fitted mean, as an expression in `x`, and `surest_x` to the $x$ at which it is least.
    """,
    [
        "$x$ is a fixed number that multiplies $b_1$. It is squared in one term, and doubled in "
        "another.",
        "The variance is a parabola in $x$. Find its vertex.",
    ],
    line_covariances,
    SETTINGS,
    'x = sp.Symbol("x")',
)


@where_surest.part(
    Expression,
    Misconception(
        "variance-without-covariances",
        lambda var_b0, var_b1, x: var_b0 + var_b1 * x**2,
        NO_COVARIANCE,
    ),
    COVARIANCE_NOT_DOUBLED,
)
def variance_in_x(var_b0: float, var_b1: float, cov_b: float, x: sp.Symbol) -> sp.Expr:
    """The variance of $b_0 + x b_1$ is $<<poly([var_b0, 2 * cov_b, var_b1])>>$."""
    return var_b0 + 2 * cov_b * x + var_b1 * x**2


@where_surest.part(
    Number,
    Misconception(
        "vertex-height-for-location",
        lambda var_b0, var_b1, cov_b: var_b0 - cov_b**2 / var_b1,
        "That is the least variance. The question asks where it occurs.",
    ),
)
def surest_x(variance_in_x: sp.Expr, x: sp.Symbol) -> float:
    """Its slope is zero at $x = <<-2 * cov_b>> / <<2 * var_b1>> = <<surest_x>>$. For a straight
    line, that is always the mean $x$ in the data."""
    return float(-variance_in_x.coeff(x, 1) / (2 * variance_in_x.coeff(x, 2)))


def quadratic_covariance(rng: Random, s: Setting) -> Drawn:
    """A covariance matrix that is positive definite for every draw, a center and an x."""
    v0, v1, v2 = rng.randint(300, 600), rng.randint(20, 40), rng.randint(2, 4)
    c01, c02, c12 = rng.randint(5, 15), -rng.randint(8, 15), -rng.randint(1, 2)
    matrix = np.array([[v0, c01, c02], [c01, v1, c12], [c02, c12, v2]]) * s.tick**2 / 100
    return {"C": matrix, "c": (c := s.center(rng)), "at": c + rng.choice([-3, -2, 2, 3])}


anywhere = Variant(
    "standard-error-anywhere",
    "A standard error anywhere",
    """
    <<s.story>> A quadratic is fitted in $z = x - <<c>>$, and `C` is its coefficients' covariance
    matrix, constant first. Set `se_there` to the fitted mean's standard error at $x = <<at>>$, to 3
    decimals. Then complete `se_from_x`, which returns such a standard error for any one **$x$**,
    from the matrix `C` of a polynomial of any degree in that same $z$.
    """,
    [
        "Build the row $1, z, z^2$, put it on both sides of `C` with `@`, and take the root.",
        "`len(C)` is the number of coefficients, and so the number of powers in the row.",
    ],
    quadratic_covariance,
    SETTINGS,
    "C = np.array([[<<C[0]>>], [<<C[1]>>], [<<C[2]>>]])",
)


def variance_at(z: float, C: np.ndarray) -> float:
    """The variance of the fitted mean."""
    row = z ** np.arange(len(C))
    return row @ C @ row


STANDARD_ERROR_SLIPS: list[tuple[str, Callable[..., float], str]] = [
    ("variance-and-se-confused", lambda x, C, c: variance_at(x - c, C), THE_VARIANCE),
    (
        "variance-without-covariances",
        lambda x, C, c: variance_at(x - c, np.diag(np.diag(C))) ** 0.5,
        NO_COVARIANCE,
    ),
    (
        "x-into-centered-model",
        lambda x, C, c: variance_at(x, C) ** 0.5,
        "The row holds the powers of $z$. Subtract the center first.",
    ),
]


def at_one_x(name: str, slip: Callable[..., float], explanation: str) -> Misconception:
    """The slip, made at the x that is asked about."""
    return Misconception(name, lambda at, C, c: slip(at, C, c), explanation)


def at_any_x(name: str, slip: Callable[..., float], explanation: str) -> Misconception:
    """The slip, written into the function."""
    return Misconception(name, lambda c: lambda x, C: slip(x, C, c), explanation)


@anywhere.part(Number, *(at_one_x(*slip) for slip in STANDARD_ERROR_SLIPS), decimals=3, unit=y_unit)
def se_there(at: float, c: float, C: np.ndarray) -> float:
    r"""With $\ell = (1, <<at - c>>, <<(at - c)**2>>)$, $\ell^\top C\,\ell =
    <<(se_there**2) | round(6)>>$, whose root is <<se_there | round(3)>>."""
    z = at - c
    row = np.array([1, z, z**2])
    return np.sqrt(row @ C @ row)


@anywhere.part(
    Function,
    *(at_any_x(*slip) for slip in STANDARD_ERROR_SLIPS),
    probes=lambda c: [(c + 3, [[4, 1, -1], [1, 2, 0], [-1, 0, 1]]), (c - 2, [[5, -1], [-1, 2]])],
)
def se_from_x(c: float) -> Callable[[float, np.ndarray], float]:
    """In general the row has one power of $z$ for each row of `C`."""

    def se_from_x(x: float, C: np.ndarray) -> float:
        row = (x - c) ** np.arange(len(C))
        return np.sqrt(row @ C @ row)

    return se_from_x


a_band = Variant(
    "draw-the-band",
    "Draw the band",
    f"""{SAMPLED}
    Fit a polynomial of degree <<degree>>. Over `grid`, draw two **lines** (not shading), exactly
    <<reach>> standard errors below and above the fitted curve. Use the standard error for
    **<<"predicting one new " + s.thing if single else "the mean">>**. {ON_AXES} `limits_plot = ax`.
    """,
    [
        "`means = fit.predict(grid)` also holds `means.standard_error`, and `fit.sigma` is $s$.",
        "For one new case, the two variances add. Call `ax.plot` once for each limit.",
    ],
    lambda rng, s: (
        sample(rng, s)
        | {
            "degree": rng.randint(1, 3),
            "reach": rng.choice([1.5, 2, 2.5, 3]),
            "single": rng.random() < 0.5,
        }
    ),
    SAMPLES,
    f"{LOAD_SAMPLE}grid = np.linspace(x.min(), x.max(), 50)",
)


def band_of(error: Callable[..., np.ndarray]) -> Callable[..., list]:
    """The band whose standard error is `error(se, s, single)`."""

    def lines(
        x: np.ndarray, y: np.ndarray, grid: np.ndarray, degree: int, reach: float, single: bool
    ) -> list:
        fit = pt.fit(x, y, degree)
        means = fit.predict(grid)
        margin = reach * error(means.standard_error, fit.sigma, single)
        return [(grid, means - margin), (grid, means + margin)]

    return lines


@a_band.part(
    Plot,
    Misconception(
        "mean-band-for-new-point",
        band_of(lambda se, s, single: se if single else np.hypot(se, s)),
        "That is the other kind of band. Is the question about the mean, or about one new case?",
    ),
    Misconception(
        "scatter-for-standard-error",
        band_of(lambda se, s, single: s),
        "You used $s$ alone. The fitted mean has its own standard error at each $x$.",
    ),
    points=2,
)
def limits_plot(
    x: np.ndarray, y: np.ndarray, grid: np.ndarray, degree: int, reach: float, single: bool
) -> Axes:
    """Each $x$ has its own standard error, so the lines part toward the ends.<% if single %> One
    new case adds the variance $s^2$.<% endif %>"""
    fit = pt.fit(x, y, degree)
    means = fit.predict(grid)
    error = np.hypot(means.standard_error, fit.sigma) if single else means.standard_error
    _, ax = plt.subplots()
    ax.plot(grid, means - reach * error, "k--")
    ax.plot(grid, means + reach * error, "k--")
    ax.set(xlabel="x", ylabel="y")
    return ax


def a_prediction(rng: Random, s: Setting) -> Drawn:
    """A fitted mean, its standard error, and the scatter `sigma` of single cases."""
    return {
        "x": s.x(rng),
        "mean": s.level(rng),
        "se": s.tick * rng.randint(8, 20) / 10,
        "sigma": s.tick * rng.randint(25, 45) / 10,
    }


to_the_limits = Variant(
    "mean-or-man",
    "The mean, or one case?",
    """
    <<s.story>> At $x = <<x>>$, R's `predict` reports:

    | `fit` | `se.fit` | `residual.scale` ($s$) |
    |--:|--:|--:|
    | <<mean>> | <<se>> | <<sigma>> |

    Using a multiplier of 2, set `limits_for_mean` to `(lower, upper)` for the mean of $y$ there,
    and `limits_for_one` for one new <<s.thing>>. Round only at the end, to 2 decimals.
    """,
    [
        "The mean is uncertain by `se.fit` alone. One <<s.thing>> has its own scatter as well.",
        "Square the two, add, and take the root before you double.",
    ],
    a_prediction,
    SETTINGS,
)


def around(mean: float, margin: float) -> Pair:
    """The interval that reaches this far each way."""
    return mean - margin, mean + margin


@to_the_limits.part(
    Range,
    Misconception(
        "one-standard-error",
        lambda mean, se: around(mean, se),
        "That goes one standard error each way, which covers only about 68%. Go two.",
    ),
    Misconception(
        "scatter-for-standard-error",
        lambda mean, sigma: around(mean, 2 * sigma),
        "$s$ is the scatter of single cases. The mean is known better than that.",
    ),
    decimals=2,
    unit=y_unit,
)
def limits_for_mean(mean: float, se: float) -> Pair:
    r"""For the mean, $<<mean>> \pm 2(<<se>>)$ runs from <<mean - 2 * se>> to <<mean + 2 * se>>."""
    return mean - 2 * se, mean + 2 * se


@to_the_limits.part(
    Range,
    Misconception("mean-band-for-new-point", lambda mean, se: around(mean, 2 * se), MEAN_ONLY),
    Misconception(
        "standard-errors-added",
        lambda mean, se, sigma: around(mean, 2 * (se + sigma)),
        ADD_VARIANCES,
    ),
    Misconception(
        "fit-uncertainty-left-out",
        lambda mean, sigma: around(mean, 2 * sigma),
        "That would be right if the mean were known exactly. Include its uncertainty too.",
    ),
    decimals=2,
    unit=y_unit,
)
def limits_for_one(mean: float, se: float, sigma: float) -> Pair:
    r"""For one <<s.thing>> the margin is $2\sqrt{<<se>>^2 + <<sigma>>^2}$, which gives
    <<limits_for_one[0] | round(2)>> to <<limits_for_one[1] | round(2)>>."""
    margin = 2 * np.sqrt(se**2 + sigma**2)
    return mean - margin, mean + margin


def two_intervals(rng: Random, s: Setting) -> Drawn:
    """The intervals for a mean and for one case, at the same x."""
    fit = a_prediction(rng, s)
    reach = 2 * round(np.hypot(fit["se"], fit["sigma"]), 2)
    return {"narrow": around(fit["mean"], 2 * fit["se"]), "wide": around(fit["mean"], reach)}


from_the_limits = Variant(
    "mean-or-man",
    "From the limits to the scatter",
    """
    <<s.story>> At one $x$, the confidence interval for the mean is <<narrow[0]>> to <<narrow[1]>>,
    and the prediction interval is <<wide[0]>> to <<wide[1]>>. Both use a multiplier of 2. Set
    `se_of_mean` to the fitted mean's standard error, and `scatter_s` to the residual standard error
    $s$. Round only at the end, to 2 decimals.
    """,
    [
        "Each interval is 4 of its own standard errors wide.",
        "For one new case, the variance is the mean's variance plus $s^2$.",
    ],
    two_intervals,
    SETTINGS,
)


@from_the_limits.part(
    Number,
    Misconception(
        "margin-for-standard-error",
        lambda narrow: (narrow[1] - narrow[0]) / 2,
        "That is the reach on one side, which is two standard errors.",
    ),
    decimals=2,
    unit=y_unit,
)
def se_of_mean(narrow: Pair) -> float:
    """The narrow interval is 4 standard errors wide, so one is <<se_of_mean>>."""
    return (narrow[1] - narrow[0]) / 4


@from_the_limits.part(
    Number,
    Misconception(
        "fit-uncertainty-left-out",
        lambda wide: (wide[1] - wide[0]) / 4,
        "That includes the uncertainty of the fitted mean. Take that part out.",
    ),
    Misconception(
        "standard-errors-added",
        lambda wide, se_of_mean: (wide[1] - wide[0]) / 4 - se_of_mean,
        ADD_VARIANCES,
    ),
    decimals=2,
    unit=y_unit,
)
def scatter_s(wide: Pair, se_of_mean: float) -> float:
    r"""The wide one gives <<(wide[1] - wide[0]) / 4>>, so $s = \sqrt{<<(wide[1] - wide[0]) / 4>>^2
    - <<se_of_mean>>^2} = <<scatter_s | round(2)>>$."""
    se_for_one = (wide[1] - wide[0]) / 4
    return np.sqrt(se_for_one**2 - se_of_mean**2)


def needing(question: str, band: str, other: str, mistake: str, reason: str) -> Claim:
    """The claim that a question calls for one kind of band, and not another."""
    true, false = (
        f"To say {question}, the right band is the {kind} one." for kind in (band, other)
    )
    return Claim(true, false, mistake, reason)


which_band = Variant(
    "pick-the-band",
    "Pick the band",
    """
    <<s.story>> A fitted curve comes with three 95% bands: pointwise, simultaneous and prediction.
    The right band for a question is the narrowest that is valid for it.
    """,
    ["Is the question about one case or a mean? If a mean, at one $x$ or at many together?"],
    lambda rng, s: {"x": s.xs(rng, 4)},
    SETTINGS,
)
which_band.pool(
    "band_picks",
    [
        needing(
            "what $y$ one new <<s.thing>> might have at $x = <<x[1]>>$",
            "prediction",
            "pointwise",
            "mean-band-for-new-point",
            "One case scatters about the mean, and only a prediction band allows for that.",
        ),
        needing(
            "whether one <<s.thing>>'s $y$ is surprising at $x = <<x[2]>>$",
            "prediction",
            "simultaneous",
            "simultaneous-for-new-point",
            "A simultaneous band is wider than a pointwise one, but still concerns means.",
        ),
        needing(
            "what the mean is at $x = <<x[0]>>$",
            "pointwise",
            "prediction",
            "prediction-band-for-mean",
            "A mean at one $x$ needs no allowance for the scatter of single cases.",
        ),
        needing(
            "whether the mean meets a target at $x = <<x[3]>>$, chosen in advance",
            "pointwise",
            "simultaneous",
            "pointwise-read-as-simultaneous",
            "One $x$, fixed in advance, needs no allowance for looking at many.",
        ),
        needing(
            "whether the mean could be flat from $x = <<x[0]>>$ to <<x[3]>>",
            "simultaneous",
            "pointwise",
            "pointwise-read-as-simultaneous",
            "Flatness is a claim about the mean at many values of $x$ at once.",
        ),
        needing(
            "whether the mean could follow a given straight line",
            "simultaneous",
            "prediction",
            "prediction-band-for-mean",
            "A shape is a claim about all the means together, and about no single case.",
        ),
        needing(
            "that the mean stays under a limit at every $x$ in the data",
            "simultaneous",
            "pointwise",
            "pointwise-read-as-simultaneous",
            "A pointwise band's 95% holds at one $x$ at a time.",
        ),
    ],
    points=2,
)


def one_points_pull(rng: Random, s: Setting) -> Drawn:
    """A fit's scatter, its standard error at one point, and a slip in that point's y."""
    sigma, share = s.tick * rng.randint(2, 8), rng.randint(3, 8) / 10
    typo = sigma * rng.randint(2, 4)
    return {"sigma": sigma, "se": sigma * share, "typo": typo, "shift": typo * share**2}


to_the_pull = Variant(
    "one-mans-pull",
    "One point's pull",
    """
    <<s.story>> A fitted curve has the residual standard error $s = <<sigma>>$, and at one
    <<s.thing>>'s $x$ its fitted mean has a standard error of <<se>>. Set `point_leverage` to that
    point's leverage. Set `point_pull` to how far the curve would rise there if that point's $y$
    were <<typo>> higher. Do not round.
    """,
    [
        r"Solve $\text{SE} = s\sqrt{h}$ for $h$.",
        "Each 1 added to its $y$ lifts its fitted value by $h$.",
    ],
    one_points_pull,
    SETTINGS,
)
ROOT_OF_H = r"A standard error goes with $\sqrt{h}$. Leverage is a ratio of *variances*."


@to_the_pull.part(
    Number,
    Misconception("square-forgotten", lambda se, sigma: se / sigma, ROOT_OF_H),
    Misconception(
        "leverage-upside-down",
        lambda se, sigma: (sigma / se) ** 2,
        "A leverage cannot exceed 1. Your ratio is upside down.",
    ),
)
def point_leverage(se: float, sigma: float) -> float:
    """$h = (<<se>> / <<sigma>>)^2 = <<point_leverage>>$."""
    return (se / sigma) ** 2


@to_the_pull.part(
    Number,
    Misconception(
        "curve-follows-point",
        lambda typo: typo,
        "The curve follows only part of the way, because the other points hold it back.",
    ),
    Misconception(
        "residual-for-fitted",
        lambda typo, shift: typo - shift,
        "That is the share left in its residual. The curve takes the rest.",
    ),
    unit=y_unit,
)
def point_pull(point_leverage: float, typo: float) -> float:
    r"""The curve would rise by $<<point_leverage>> \times <<typo>> = <<point_pull>>$."""
    return point_leverage * typo


from_the_pull = Variant(
    "one-mans-pull",
    "From the pull to the standard error",
    """
    <<s.story>> When one <<s.thing>>'s $y$ is corrected downward by <<typo>>, the fitted value at
    that <<s.thing>>'s $x$ falls by <<shift>>. Set `implied_leverage` to that point's leverage. The
    corrected fit has $s = <<sigma>>$. Set `se_at_point` to the fitted mean's standard error there.
    Do not round.
    """,
    [
        "Leverage is the share of a change in $y$ that its own fitted value follows.",
        r"$\text{SE} = s\sqrt{h}$.",
    ],
    one_points_pull,
    SETTINGS,
)


@from_the_pull.part(
    Number,
    Misconception(
        "residual-for-fitted",
        lambda typo, shift: 1 - shift / typo,
        "That is the share that goes to its residual.",
    ),
)
def implied_leverage(typo: float, shift: float) -> float:
    """$h = <<shift>> / <<typo>> = <<implied_leverage>>$."""
    return shift / typo


@from_the_pull.part(
    Number,
    Misconception(
        "variance-and-se-confused",
        lambda sigma, implied_leverage: sigma * implied_leverage,
        ROOT_OF_H,
    ),
    unit=y_unit,
)
def se_at_point(sigma: float, implied_leverage: float) -> float:
    r"""$\text{SE} = <<sigma>>\sqrt{<<implied_leverage>>} = <<se_at_point>>$."""
    return sigma * np.sqrt(implied_leverage)


a_backtest = Variant(
    "backtest-a-forecast",
    "Test a fit beyond its data",
    f"""{SAMPLED}
    Fit a <<"straight line" if degree == 1 else "quadratic">> to the rows with $x$ at most <<cut>>.
    Set `beyond_forecast` to its forecast at $x = <<at>>$. Then fit the same model to **all** the
    rows. Set `beyond_miss` to its mean at $x = <<at>>$, minus your forecast. Round only at the end,
    to 1 decimal.
    """,
    ["`x[x <= <<cut>>]` and `y[x <= <<cut>>]` are the rows to fit. Use the fit's `predict`."],
    lambda rng, s: (
        sample(rng, s)
        | {
            "cut": rng.choice(s.places[3:5]),
            "at": rng.choice(s.places[5:]),
            "degree": rng.randint(1, 2),
        }
    ),
    SAMPLES,
    LOAD_SAMPLE,
)


@a_backtest.part(
    Number,
    Misconception(
        "cv-leakage",
        lambda x, y, degree, at: polyval(at, polyfit(x, y, degree)),
        "You fitted every row, so the curve has seen what it forecasts.",
    ),
    decimals=1,
    unit=y_unit,
)
def beyond_forecast(x: np.ndarray, y: np.ndarray, degree: int, cut: float, at: float) -> float:
    """Fitted to the <<(x <= cut).sum()>> rows up to <<cut>>, the curve forecasts
    <<beyond_forecast | round(1)>>."""
    known = x <= cut
    return pt.fit(x[known], y[known], degree).predict(at)


@a_backtest.part(
    Number,
    Misconception(
        "residual-reversed",
        lambda x, y, degree, at, beyond_forecast: (
            beyond_forecast - polyval(at, polyfit(x, y, degree))
        ),
        "Subtract the other way round: the forecast comes second.",
    ),
    decimals=1,
    unit=y_unit,
)
def beyond_miss(
    x: np.ndarray, y: np.ndarray, degree: int, at: float, beyond_forecast: float
) -> float:
    """With all the rows the mean is <<(beyond_miss + beyond_forecast) | round(1)>>, a miss of
    $<<beyond_miss | round(1)>>$."""
    return pt.fit(x, y, degree).predict(at) - beyond_forecast


claims_on_a_band = Variant(
    "audit-the-bands",
    "What does the band show?",
    """
    <<s.story>> A report shows a quadratic for $x$ from <<s.span[0]>> to <<s.span[1]>>, with a 95%
    pointwise confidence band.
    """,
    ["The band is about the mean, at one $x$ at a time, if the model is right."],
    lambda rng, s: {"times": rng.randint(2, 3), "beyond": s.span[1] + rng.randint(5, 9)},
    SETTINGS,
)
claims_on_a_band.pool(
    "band_claim_picks",
    [
        Claim(
            "Well over 5% of single <<s.things>> may lie outside it.",
            "About 95% of single <<s.things>> should lie inside it.",
            "mean-band-for-new-point",
            "The band locates the mean, about which single cases scatter.",
        ),
        Claim(
            "With <<times**2>> times the data, it would be about 1/<<times>> as wide.",
            "With <<times>> times the data, it would be about 1/<<times>> as wide.",
            "standard-error-scaling-missed",
            "A standard error falls with the square root of $n$.",
        ),
        Claim(
            "We are less than 95% confident that it holds the whole true curve.",
            "We are at least 95% confident that it holds the whole true curve.",
            "pointwise-read-as-simultaneous",
            "The 95% holds at each $x$ separately.",
        ),
        Claim(
            "Extended to $x = <<beyond>>$, it would ignore the risk of another shape.",
            "Extended to $x = <<beyond>>$, it would allow for the risk of another shape.",
            "extrapolation-trusted",
            "The band widens out there, but only for doubt about the coefficients.",
        ),
        Claim(
            "Its flare at the ends shows that the mean is less certain there.",
            "Its flare at the ends shows that single values vary more there.",
            "flare-read-as-spread",
            "The band uses one $s$ throughout. The flare comes from leverage.",
        ),
        Claim(
            "More data would shrink a prediction band by a smaller proportion.",
            "More data would shrink a prediction band by the same proportion.",
            "noise-left-out",
            "A prediction band keeps the scatter of single cases, however large the sample.",
        ),
        Claim(
            "Centering $x$ would keep its width.",
            "Centering $x$ would reduce its width.",
            "centering-changes-fit",
            "Centering changes the coefficients, but no fitted mean and none of their errors.",
        ),
    ],
    points=2,
)


which_range = Variant(
    "advise-the-adviser",
    "Which range to quote?",
    """
    <<s.story>> At $x = <<x>>$, the 95% confidence interval is <<narrow[0]>> to <<narrow[1]>>, and
    the prediction interval is <<wide[0]>> to <<wide[1]>>. The data end at $x = <<s.span[1]>>$. A
    manager wants to promise that one <<s.thing>>'s $y$ will lie in the first range, and to extend
    the curve to $x = <<s.span[1] + 8>>$. Reply in three or four plain sentences.
    """,
    ["Say what each range is a range *for*.", "What do these data know about the larger $x$?"],
    lambda rng, s: two_intervals(rng, s) | {"x": s.x(rng)},
    SETTINGS,
)
which_range.written(
    "reply_on_the_range",
    """
    The narrow range says how well we know the average of all such <<s.things>>, and one <<s.thing>>
    is not an average. For one, <<s.y_is>> could plausibly be anything from <<wide[0]>> to
    <<wide[1]>> <<s.units>>, so quote that, as a rough guide. Please do not extend the curve to
    <<s.span[1] + 8>>. We saw nothing beyond <<s.span[1]>>, and out there both the curve and its
    ranges reflect only our choice of formula.
    """,
    [
        "says that the narrow range is for the average, and not for one <<s.thing>>;",
        "quotes the wide range instead;",
        "advises against the extension, because no data support the curve or its bands there.",
    ],
)
