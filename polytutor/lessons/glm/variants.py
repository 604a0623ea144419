"""Fresh questions on polynomials under the logit and log links."""

from collections.abc import Callable
from random import Random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.axes import Axes

import polytutor as pt
from polytutor.checking import Expression, Formula, Function, Number, Plot, Range
from polytutor.checking.exercise import Misconception
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import (
    EVALUATING_A_CENTERED_MODEL,
    FINDING_A_RATE_RATIO,
    OVERDISPERSION_IGNORED,
    inverse_logit,
    nonzero,
)
from polytutor.lessons.settings import ON_AXES, SETTINGS, Drawn, Pair, Setting

LOG_ODDS = """
    The log odds that <<s.event>> are $\\eta = <<poly(g, "z")>>$, where $z = x - <<c>>$ and $x$ is
    <<s.x_is>>."""
STILL_LOG_ODDS = "Those are still log odds. A probability lies between 0 and 1: map them back."
THE_ODDS = "Those are odds, $p / (1 - p)$. One more step gives $p$."
# An exponential that was rounded on the way can move the third decimal by one.
BY_HAND = 0.001


def on_the_link_scale(rng: Random, s: Setting) -> Drawn:
    """A quadratic in z for log odds or a log rate, and an x near its center."""
    g = [-rng.randint(14, 28) / 10, s.risk_trend * rng.randint(2, 6) / 20, nonzero(rng, 3) / 500]
    return {"g": g, "c": (c := s.center(rng)), "x": c + rng.choice([-3, -2, 2, 3])}


to_the_chance = Variant(
    "logit-to-chance",
    "From log odds to a chance",
    rf"""{LOG_ODDS} Set `eta_at_x` to $\eta$ at $x = <<x>>$, not rounded. Then set `chance_at_x` to
    the probability there, to 3 decimals.
    """,
    [
        "Here $z = <<x - c>>$.",
        r"The odds are $e^\eta$, and the probability is the odds divided by one plus the odds.",
    ],
    on_the_link_scale,
    SETTINGS,
)


@to_the_chance.part(Number, *EVALUATING_A_CENTERED_MODEL)
def eta_at_x(g: list[float], c: float, x: float) -> float:
    r"""At $z = <<x - c>>$, $\eta = <<substituted(g, x - c)>> = <<eta_at_x>>$."""
    z = x - c
    return g[0] + g[1] * z + g[2] * z**2


@to_the_chance.part(
    Number,
    Misconception("logit-not-inverted", lambda eta_at_x: eta_at_x, STILL_LOG_ODDS),
    Misconception("odds-as-probability", lambda eta_at_x: np.exp(eta_at_x), THE_ODDS),
    Misconception(
        "logit-sign-lost",
        lambda eta_at_x: inverse_logit(-eta_at_x),
        r"That is the chance that it does *not* happen. Check the sign in $e^{-\eta}$.",
    ),
    unit="probability",
    decimals=3,
    tolerance=BY_HAND,
)
def chance_at_x(eta_at_x: float) -> float:
    """The probability is $1 / (1 + e^{<<-eta_at_x>>}) = <<chance_at_x | round(3)>>$."""
    return 1 / (1 + np.exp(-eta_at_x))


from_the_chance = Variant(
    "logit-to-chance",
    "From a chance to the model",
    r"""
    The log odds that <<s.event>> are $\gamma_0 <<signed(g[1])>>z <<signed(g[2])>>z^2$, where
    $z = x - <<c>>$ and $x$ is <<s.x_is>>. At $x = <<x>>$ the probability is <<p>>. Set `eta_from_p`
    to the log odds there, and `gamma_0` to $\gamma_0$, both to 3 decimals.
    """,
    [
        "The log odds are the natural log of $p / (1 - p)$.",
        "Take away what the terms in $z$ contribute at $z = <<x - c>>$.",
    ],
    lambda rng, s: (
        (model := on_the_link_scale(rng, s))
        | {"p": rng.randint(4, 40) / 100, "g1": model["g"][1], "g2": model["g"][2]}
    ),
    SETTINGS,
)


@from_the_chance.part(
    Number,
    Misconception(
        "odds-as-probability",
        lambda p: np.log(p),
        "That is the log of the probability. Turn it into odds first.",
    ),
    Misconception(
        "logit-not-inverted", lambda p: p / (1 - p), "Those are the odds. Now take their log."
    ),
    Misconception(
        "log-base-ten",
        lambda p: np.log10(p / (1 - p)),
        "You used logs to base 10. The logit uses the natural log, `np.log`.",
    ),
    decimals=3,
)
def eta_from_p(p: float) -> float:
    r"""$\ln(<<p>> / <<1 - p>>) = <<eta_from_p | round(3)>>$."""
    return np.log(p / (1 - p))


@from_the_chance.part(
    Number,
    Misconception(
        "x-into-centered-model",
        lambda eta_from_p, g, x: eta_from_p - g[1] * x - g[2] * x**2,
        "You put $x$ itself into a model written in $z$.",
    ),
    decimals=3,
)
def gamma_0(eta_from_p: float, g1: float, g2: float, c: float, x: float) -> float:
    """The terms in $z$ give $<<evaluate(g, x - c) - g[0]>>$, which leaves
    $<<gamma_0 | round(3)>>$."""
    z = x - c
    return eta_from_p - g1 * z - g2 * z**2


to_the_limits = Variant(
    "map-the-limits",
    "Map the limits back",
    """
    A logistic model estimates the log odds that <<s.event>> as $<<eta>>$, with a standard error of
    <<se>>. Using <<reach>> standard errors, set `probability_limits` to the limits for the
    probability, to 3 decimals. Then complete `mapped_limits` to return such a pair (lower, upper),
    with that same multiplier and not rounded, for any log odds `eta` and standard error `se`.
    """,
    [
        "On the logit scale the limits are $<<eta - reach * se>>$ and $<<eta + reach * se>>$.",
        "Put each through `1 / (1 + np.exp(-limit))`.",
    ],
    lambda rng, s: {
        "eta": -rng.randint(5, 28) / 10,
        "se": rng.randint(4, 14) / 20,
        "reach": rng.choice([1.28, 1.5, 1.64, 1.96, 2.33, 2.5, 2.58, 3]),
    },
    SETTINGS,
)
# Each takes the log odds, and the margins below and above them.
LIMIT_SLIPS: list[tuple[str, Callable[..., Any], str]] = [
    ("logit-not-inverted", lambda eta, margins: eta + margins, STILL_LOG_ODDS),
    ("odds-as-probability", lambda eta, margins: np.exp(eta + margins), THE_ODDS),
    (
        "link-se-on-probability",
        lambda eta, margins: inverse_logit(eta) + margins,
        "That standard error belongs to the log odds. Add and subtract it before you map back.",
    ),
    (
        "interval-on-probability-scale",
        lambda eta, margins: inverse_logit(eta) * (1 + inverse_logit(-eta) * margins),
        "You mapped back first, and then went the same distance each way. Make the limits first.",
    ),
]
BOTH_WAYS = np.array([-1, 1])


def in_one_pair(name: str, slip: Callable[..., Any], why: str) -> Misconception:
    """The slip, made on the given log odds."""
    return Misconception(name, lambda eta, se, reach: slip(eta, BOTH_WAYS * reach * se), why)


def in_the_function(name: str, slip: Callable[..., Any], why: str) -> Misconception:
    """The slip, written into the function."""
    return Misconception(name, lambda reach: lambda eta, se: slip(eta, BOTH_WAYS * reach * se), why)


@to_the_limits.part(
    Range,
    *(in_one_pair(*slip) for slip in LIMIT_SLIPS),
    unit="probability",
    decimals=3,
    tolerance=BY_HAND,
)
def probability_limits(eta: float, se: float, reach: float) -> np.ndarray:
    """The log odds run from $<<eta - reach * se>>$ to $<<eta + reach * se>>$, which map back to
    <<probability_limits[0] | round(3)>> and <<probability_limits[1] | round(3)>>."""
    ends = np.array([eta - reach * se, eta + reach * se])
    return 1 / (1 + np.exp(-ends))


@to_the_limits.part(
    Function,
    *(in_the_function(*slip) for slip in LIMIT_SLIPS),
    probes=[(-2.0, 0.5), (0.0, 1.0), (1.5, 0.3)],
)
def mapped_limits(reach: float) -> Callable[[float, float], Pair]:
    """The mapping always rises, so the lower end stays the lower."""

    def mapped_limits(eta: float, se: float) -> Pair:
        low, high = eta - reach * se, eta + reach * se
        return 1 / (1 + np.exp(-low)), 1 / (1 + np.exp(-high))

    return mapped_limits


# Outcomes that are common enough, and mixed enough, for a logistic fit to any sample.
OUTCOMES = {
    "wages": {
        "story": "men's ages, and `y` says whether each earns over",
        "unit": "thousand dollars",
        "data": "wage",
        "x": "age",
        "y": "wage",
        "thresholds": [110, 120, 130],
    },
    "engines": {
        "story": "cars' power in horsepower, and `y` says whether each takes over",
        "unit": "seconds to reach 60 mph",
        "data": "auto_mpg",
        "x": "horsepower",
        "y": "acceleration",
        "thresholds": [13, 14, 15],
    },
}

a_band = Variant(
    "draw-a-logit-band",
    "Draw a band for a chance",
    f"""
    `x` holds 300 <<s.story>> <<threshold>> <<s.unit>>. Fit a logistic model of degree <<degree>>.
    Over `grid`, make limits for the probability from <<reach>> standard errors on the logit scale.
    Draw the limits as two **lines**. {ON_AXES} `chance_plot = ax`.
    """,
    [
        'Fit with `family="binomial"`. Then `predict_link(grid)` has a `.standard_error`.',
        "Map each limit back, and call `ax.plot` once for each.",
    ],
    lambda rng, s: {
        "number": rng.randint(2, 9999),
        "threshold": rng.choice(s["thresholds"]),
        "degree": rng.randint(1, 2),
        "reach": rng.choice([1.5, 2, 2.5, 3]),
    },
    OUTCOMES,
    """
    rows = pt.datasets.sample("<<s.data>>", 300, <<number>>)
    x, y = rows["<<s.x>>"].to_numpy(), (rows["<<s.y>>"] > <<threshold>>).to_numpy()
    grid = np.linspace(x.min(), x.max(), 60)
    """,
)


def along_the_band(name: str, slip: Callable[..., Any], why: str) -> Misconception:
    """The slip, made at every x of the band."""

    def lines(x: np.ndarray, y: np.ndarray, grid: np.ndarray, degree: int, reach: float) -> list:
        eta = pt.fit(x, y, degree, family="binomial").predict_link(grid)
        return [
            (grid, slip(np.asarray(eta), side * reach * eta.standard_error)) for side in BOTH_WAYS
        ]

    return Misconception(name, lines, why)


@a_band.part(Plot, *(along_the_band(*slip) for slip in LIMIT_SLIPS), points=2)
def chance_plot(x: np.ndarray, y: np.ndarray, grid: np.ndarray, degree: int, reach: float) -> Axes:
    """Both lines are made from log odds and mapped back, so neither can leave 0 to 1."""
    eta = pt.fit(x, y, degree, family="binomial").predict_link(grid)
    _, ax = plt.subplots()
    for limit in [eta - reach * eta.standard_error, eta + reach * eta.standard_error]:
        ax.plot(grid, 1 / (1 + np.exp(-limit)), "k--")
    ax.set(xlabel="x", ylabel="Probability")
    return ax


with_exposure = Variant(
    "offset-formula",
    "Allow for exposure",
    """
    Each <<s.thing>> was watched for the time in the column `<<watched>>`, and `<<counted>>` holds
    the count. Set `exposure_formula` to the R formula for a Poisson model of those counts, with
    a raw <<"quadratic" if degree == 2 else "cubic">> in `<<predictor>>`, that allows for the
    exposure.
    """,
    [
        "Write the polynomial as usual, and add a term for the exposure.",
        "That term is on the log scale, and its coefficient is not estimated.",
    ],
    lambda rng, s: {
        "counted": s.counted,
        "predictor": s.predictor,
        "watched": s.watched,
        "degree": rng.randint(2, 3),
    },
    SETTINGS,
)


def ending_in(term: str) -> Callable[..., str]:
    """The right polynomial followed by this term, in which `{}` is the exposure."""
    return lambda counted, predictor, watched, degree: (
        f"{counted} ~ poly({predictor}, {degree}, raw = TRUE){term.format(watched)}"
    )


@with_exposure.part(
    Formula,
    Misconception(
        "exposure-ignored",
        ending_in(""),
        "A row that was watched for longer has more events. The formula must allow for that.",
    ),
    Misconception(
        "offset-not-logged",
        ending_in(" + offset({})"),
        "The offset is added on the log scale, and R does not take the log for you.",
    ),
    Misconception(
        "exposure-as-predictor",
        ending_in(" + log({})"),
        "That estimates a coefficient for the exposure. It should be fixed at 1.",
    ),
    family="poisson",
)
def exposure_formula(counted: str, predictor: str, watched: str, degree: int) -> str:
    """`offset()` fixes the log exposure's coefficient at 1: `<<exposure_formula>>`."""
    powers = " + ".join(f"I({predictor}^{power})" for power in range(2, degree + 1))
    return f"{counted} ~ {predictor} + {powers} + offset(log({watched}))"


to_the_count = Variant(
    "read-the-poisson",
    "Read a Poisson model",
    """
    This Poisson model of <<s.counted>> has a log link and the offset
    `log(<<s.watched>>)`. Here $z = x - <<c>>$, where $x$ is <<s.x_is>>, and the baseline of
    `<<s.factor>>` is `<<s.levels[0]>>`.

    | Term | Estimate |
    |:--|--:|
    | `(Intercept)` | <<g[0]>> |
    | `z` | <<g[1]>> |
    | `I(z^2)` | <<g[2]>> |
    | `<<s.factor>><<s.levels[1]>>` | <<shift>> |

    Set `expected_count` to the <<s.counted>> expected in a total exposure of <<exposure>>
    <<s.watched>>, at $x = <<x>>$ and the level `<<s.levels[1]>>`. Set `group_percent` to the
    percentage by which that level's rate differs from the baseline's at the same $x$, negative if
    it is lower. Round only at the end, to 1 decimal.
    """,
    [
        "Add up the four terms and exponentiate. That is the rate for one unit of exposure.",
        "A ratio of 1.2 is a rise of 20%. Which ratio does the last coefficient give?",
    ],
    lambda rng, s: (
        on_the_link_scale(rng, s)
        | {"shift": nonzero(rng, 5) / 10, "exposure": 50 * rng.randint(3, 8)}
    ),
    SETTINGS,
)
EXPONENTIATE = "A coefficient is close to the relative change only when it is tiny. Exponentiate."


@to_the_count.part(
    Number,
    Misconception(
        "exposure-ignored",
        lambda g, c, x, shift: np.exp(np.polyval(g[::-1], x - c) + shift),
        "That is the rate for one unit of exposure, and there are <<exposure>>.",
    ),
    Misconception(
        "group-term-dropped",
        lambda g, c, x, exposure: exposure * np.exp(np.polyval(g[::-1], x - c)),
        "That is for the baseline. Include this group's own term.",
    ),
    Misconception(
        "log-not-inverted",
        lambda g, c, x, shift, exposure: np.polyval(g[::-1], x - c) + shift + np.log(exposure),
        "That is the log of the mean count. Exponentiate it.",
    ),
    decimals=1,
    tolerance=0.1,
    unit=lambda s: s.counted,
)
def expected_count(g: list[float], c: float, x: float, shift: float, exposure: int) -> float:
    """At $z = <<x - c>>$ the log rate is $<<evaluate(g, x - c) + shift>>$. Exponentiating, and
    multiplying by <<exposure>>, gives <<expected_count | round(1)>>."""
    z = x - c
    return exposure * np.exp(g[0] + g[1] * z + g[2] * z**2 + shift)


@to_the_count.part(
    Number,
    Misconception("coefficient-as-percent", lambda shift: 100 * shift, EXPONENTIATE),
    Misconception(
        "ratio-as-percent-rise",
        lambda shift: 100 * np.exp(shift),
        "That is their rate as a percentage *of* the baseline's. By how much does it differ?",
    ),
    Misconception(
        "ratio-for-percent",
        lambda shift: np.exp(shift),
        "That is the rate ratio. Turn it into a percentage change.",
    ),
    Misconception(
        "ratio-upside-down",
        lambda shift: 100 * (1 - np.exp(-shift)),
        "That takes this group's rate as the base. Take the baseline's.",
    ),
    unit="percent",
    decimals=1,
)
def group_percent(shift: float) -> float:
    """The rate ratio is $e^{<<shift>>} = <<(1 + group_percent / 100) | round(3)>>$, a change of
    $<<group_percent | round(1)>>$%."""
    return 100 * (np.exp(shift) - 1)


from_the_counts = Variant(
    "read-the-poisson",
    "From the counts to the coefficient",
    """
    A Poisson model of <<s.counted>> has a log link and an offset for the exposure.
    Its terms are a quadratic in `<<s.predictor>>` and the factor `<<s.factor>>`, with no
    interaction. At one value of `<<s.predictor>>`, it expects <<counts[0]>> <<s.counted>> in
    <<exposures[0]>> <<s.watched>> of exposure for the baseline level `<<s.levels[0]>>`, and
    <<counts[1]>> in <<exposures[1]>> for `<<s.levels[1]>>`. Set `shift_coefficient` to the
    coefficient of `<<s.factor>><<s.levels[1]>>`, rounding only at the end, to 2 decimals.
    """,
    [
        "Compare the rates, and not the counts.",
        "The coefficient is the natural log of their ratio.",
    ],
    lambda rng, s: {
        "counts": rng.sample(range(12, 48, 3), 2),
        "exposures": rng.sample([100, 120, 150, 200, 250], 2),
    },
    SETTINGS,
)


@from_the_counts.part(
    Number,
    Misconception(
        "exposure-ignored",
        lambda counts: np.log(counts[1] / counts[0]),
        "The two groups were watched for different times. Compare their rates.",
    ),
    Misconception(
        "log-not-inverted",
        lambda counts, exposures: counts[1] / counts[0] * exposures[0] / exposures[1],
        "That is the rate ratio. The coefficient is on the log scale.",
    ),
    Misconception(
        "ratio-upside-down",
        lambda counts, exposures: np.log(counts[0] / counts[1] * exposures[1] / exposures[0]),
        "The baseline's rate goes underneath.",
    ),
    decimals=2,
    points=2,
)
def shift_coefficient(counts: list[int], exposures: list[int]) -> float:
    r"""$\ln\dfrac{<<counts[1]>> / <<exposures[1]>>}{<<counts[0]>> / <<exposures[0]>>}
    = <<shift_coefficient | round(2)>>$."""
    ratio = (counts[1] / exposures[1]) / (counts[0] / exposures[0])
    return np.log(ratio)


a_ratio = Variant(
    "rate-ratio-formula",
    "Derive the ratio",
    r"""
    The rate of <<s.counted>> is $\exp(<<poly([b0, b1, b2])>>)$, where $x$ is <<s.x_is>>. Set
    `ratio_in_x` to the rate at $x + <<step>>$ divided by the rate at $x$, as an expression in `x`.
    Write the exponential as `sp.exp`, not `np.exp`.
    """,
    [
        "Dividing two exponentials subtracts their exponents.",
        "$x$ rises by <<step>>, and $x^2$ by $(x + <<step>>)^2 - x^2$.",
    ],
    lambda rng, s: {
        "b0": -rng.randint(8, 25) / 10,
        "b2": (b2 := -s.risk_trend * rng.randint(1, 5) / 1000),
        "b1": -b2 * 10 * rng.randint(4, 6),
        "step": rng.randint(1, 5),
    },
    SETTINGS,
    'x = sp.Symbol("x")',
)


@a_ratio.part(
    Expression,
    *FINDING_A_RATE_RATIO,
    symbols=["x"],
    points=2,
)
def ratio_in_x(b1: float, b2: float, x: sp.Symbol, step: int) -> sp.Expr:
    r"""The intercept cancels, $x$ rises by <<step>> and $x^2$ by $<<2 * step>>x + <<step**2>>$. So
    the ratio is $\exp(<<poly([b1 * step + b2 * step**2, 2 * b2 * step])>>)$."""
    return sp.exp(b1 * step + b2 * (2 * step * x + step**2))


claims_on_a_glm = Variant(
    "audit-the-glm",
    "Check the claims about a logistic model",
    LOG_ODDS,
    ["For each statement, ask whether it concerns the log odds, the odds or the probability."],
    on_the_link_scale,
    SETTINGS,
)
claims_on_a_glm.pool(
    "logistic_picks",
    [
        Claim(
            "The odds ratio for one more unit depends on where the step starts.",
            "The odds ratio for one more unit is $e^{<<g[1]>>}$ wherever the step starts.",
            "log-link-factor-from-b1",
            "When $z$ rises, $z^2$ changes too, by an amount that depends on $z$.",
        ),
        Claim(
            "The probability and the log odds turn at the very same value of $z$.",
            "The probability and the log odds turn at different values of $z$.",
            "link-moves-the-peak",
            "Higher log odds always mean a higher probability.",
        ),
        Claim(
            "Going from $z = 0$ to 1 multiplies the odds by $e^{<<g[1] + g[2]>>}$.",
            "Going from $z = 0$ to 1 multiplies the probability by $e^{<<g[1] + g[2]>>}$.",
            "odds-as-probability",
            "Exponentiating a change in the log odds gives a ratio of odds.",
        ),
        Claim(
            "At $x = <<c>>$ the chance is below a half.",
            "At $x = <<c>>$ the chance is above a half.",
            "logit-sign-lost",
            "Log odds of 0 mean an even chance, and at the center they equal the constant.",
        ),
        Claim(
            "Far beyond the data its chances stay within 0 to 1, yet are unreliable.",
            "Far beyond the data its chances stay within 0 to 1, and so are reliable.",
            "extrapolation-trusted",
            "The link makes every prediction possible, which does not make it right.",
        ),
        Claim(
            "Limits for the chance should be made on the logit scale, and mapped back.",
            r"Limits for the chance are the chance $\pm$ twice the standard error of $\eta$.",
            "link-se-on-probability",
            "That standard error belongs to the log odds.",
        ),
        Claim(
            "At $x = <<c>>$ the odds are $e^{<<g[0]>>}$.",
            "At $x = <<c>>$ the probability is $e^{<<g[0]>>}$.",
            "odds-as-probability",
            "Exponentiating log odds gives odds, which are one step short of a probability.",
        ),
    ],
    points=2,
)


def overdispersed(rng: Random, s: Setting) -> Drawn:
    """A Poisson fit whose dispersion has a simple root, and one coefficient's row."""
    terms, df, root = rng.randint(3, 6), 4 * rng.randint(6, 20), rng.choice([1.5, 2.5, 3, 3.5])
    se = rng.randint(2, 8) / 1000
    return {
        "n": terms + df,
        "terms": terms,
        "pearson": df * root**2,
        "se": se,
        "quasi_se": se * root,
        "estimate": nonzero(rng, 30) / 1000,
    }


to_the_dispersion = Variant(
    "allow-for-overdispersion",
    "Allow for overdispersion",
    """
    A Poisson model with <<terms>> coefficients is fitted to the <<s.counted>> of <<n>>
    <<s.things>>. Its squared Pearson residuals add up to <<pearson>>. The coefficient of
    `I(<<s.predictor>>^2)` is $<<estimate>>$, with a standard error of <<se>>. Set
    `count_dispersion` to the dispersion, and `widened_t` to that coefficient's t value under the
    quasi-Poisson family, both to 2 decimals.
    """,
    [
        "Divide by the residual degrees of freedom: the rows less the coefficients.",
        "The estimate stays. Its standard error is multiplied by the root of the dispersion.",
    ],
    overdispersed,
    SETTINGS,
)
BY_ITS_ROOT = "The dispersion multiplies the variance, so a standard error grows by its root."
LESS_THE_TERMS = "The divisor is not the number of rows: each coefficient uses up one."


@to_the_dispersion.part(
    Number,
    Misconception("other-divisor", lambda pearson, n: pearson / n, LESS_THE_TERMS),
    decimals=2,
)
def count_dispersion(pearson: float, n: int, terms: int) -> float:
    """$<<pearson>> / (<<n>> - <<terms>>) = <<count_dispersion>>$, far above 1."""
    return pearson / (n - terms)


@to_the_dispersion.part(
    Number,
    OVERDISPERSION_IGNORED,
    Misconception(
        "variance-and-se-confused",
        lambda estimate, se, count_dispersion: estimate / (se * count_dispersion),
        BY_ITS_ROOT,
    ),
    decimals=2,
)
def widened_t(estimate: float, se: float, count_dispersion: float) -> float:
    r"""The standard error becomes $<<se>>\sqrt{<<count_dispersion>>} = <<quasi_se>>$, so
    $t = <<widened_t | round(2)>>$."""
    return estimate / (se * np.sqrt(count_dispersion))


from_the_errors = Variant(
    "allow-for-overdispersion",
    "From two standard errors to the dispersion",
    """
    A model with <<terms>> coefficients is fitted to the <<s.counted>> of <<n>> <<s.things>>. One
    coefficient's standard error is <<se>> under the Poisson family, and <<quasi_se>> under the
    quasi-Poisson. Set `implied_dispersion` to the dispersion, and `implied_pearson` to the sum of
    the squared Pearson residuals. Do not round.
    """,
    [BY_ITS_ROOT, "The dispersion is that sum over the residual degrees of freedom."],
    overdispersed,
    SETTINGS,
)


@from_the_errors.part(
    Number,
    Misconception("variance-and-se-confused", lambda se, quasi_se: quasi_se / se, BY_ITS_ROOT),
)
def implied_dispersion(se: float, quasi_se: float) -> float:
    """$(<<quasi_se>> / <<se>>)^2 = <<implied_dispersion>>$."""
    return (quasi_se / se) ** 2


@from_the_errors.part(
    Number,
    Misconception(
        "other-divisor", lambda implied_dispersion, n: implied_dispersion * n, LESS_THE_TERMS
    ),
)
def implied_pearson(implied_dispersion: float, n: int, terms: int) -> float:
    """Times the <<n - terms>> residual degrees of freedom, that is <<implied_pearson>>."""
    return implied_dispersion * (n - terms)


thin_evidence = Variant(
    "brief-the-underwriter",
    "Advise on thin evidence",
    """
    A model gives the chance that <<s.event>>, where $x$ is <<s.x_is>>. At $x = <<c>>$ it is
    <<middle>>%, with 95% limits of <<middle - 1>>% to <<middle + 1.5>>%. At $x = <<s.span[1]>>$ it
    is 0.1%, with limits of nearly 0% to <<upper>>%. Only <<few>> <<s.things>> in the data are near
    <<s.span[1]>>, and it happened to none of them. A manager wants to plan as if the risk vanishes
    there. Advise her in three plain sentences.
    """,
    [
        "How surprising would no events among so few be, at the rate for $x = <<c>>$?",
        "Can limits from standard errors be taken literally where there are no events?",
    ],
    lambda rng, s: {
        "c": s.center(rng),
        "middle": rng.randint(3, 7),
        "upper": 5 * rng.randint(6, 12),
        "few": rng.randint(4, 8),
    },
    SETTINGS,
)
thin_evidence.written(
    "reply_on_the_risk",
    """
    At <<c>> we can be fairly sure that it happens about <<middle>> times in 100. At <<s.span[1]>>
    the estimate is tiny, but it rests on only <<few>> <<s.things>>, and so few would usually show
    no case even if they were just as risky. The limit of <<upper>> in 100 is no real estimate
    either, since that method breaks down where there are no cases, so I would not assume a lower
    risk until we have more data there.
    """,
    [
        "gives chances in everyday terms, with no log odds;",
        "says that so few <<s.things>> tell us little, and takes neither figure there literally;",
        "advises against assuming a lower risk on this evidence.",
    ],
)
