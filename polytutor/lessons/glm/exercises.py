"""Exercises on polynomials under the logit and log links."""

from collections.abc import Callable
from random import Random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import sympy as sp
from matplotlib.axes import Axes

import polytutor as pt
from polytutor.checking import Expression, Formula, Function, Number, Plot, Range
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import (
    FINDING_A_RATE_RATIO,
    OVERDISPERSION_IGNORED,
    as_function,
    inverse_logit,
)

BOTH_WAYS = np.array([-1, 1])


def survives_rounding(eta: Any) -> bool:
    """Whether the probability keeps its 3 decimals when the exponential is rounded to 3 first."""
    odds, against = np.round(np.exp(eta), 3), np.round(np.exp(-eta), 3)
    by_hand = np.round([odds / (1 + odds), 1 / (1 + against)], 3)
    return bool(np.all(by_hand == np.round(inverse_logit(eta), 3)))


def claim_odds(rng: Random) -> dict[str, float]:
    """Log odds that rise with age and level off, and an age at which they are easy to work out."""
    while True:
        b0, b1 = -rng.randint(16, 28) / 10, rng.randint(4, 8) / 10
        b2, z = -rng.choice([0.08, 0.12, 0.16, 0.2]), rng.choice([1.5, 2.5, 3, 3.5])
        if survives_rounding(b0 + b1 * z + b2 * z**2):
            return {"b0": b0, "b1": b1, "b2": b2, "age": round(40 + 10 * z)}


logit_to_chance = Exercise(
    "logit-to-chance",
    "From log odds to a chance",
    r"""
    The log odds of a claim are $\eta = <<poly([b0, b1, b2], "z")>>$, where $z$ is the number of
    decades past age 40. Set `claim_log_odds` to $\eta$ at age <<age>>. Then set `claim_chance` to
    the probability of a claim at that age, rounding only at the end, to 3 decimals.
    """,
    givens={"b0": -2, "b1": 0.7, "b2": -0.1, "age": 70},
    draw=claim_odds,
    hints=[
        "Age <<age>> is $z = <<(age - 40) / 10>>$.",
        r"The odds are $e^\eta$, and the probability is the odds divided by one plus the odds.",
    ],
)


@logit_to_chance.part(
    Number,
    Misconception(
        "year-for-decades",
        lambda b0, b1, b2, age: b0 + b1 * (age - 40) + b2 * (age - 40) ** 2,
        "You measured $z$ in years. It is in decades.",
    ),
    Misconception(
        "x-into-centered-model",
        lambda b0, b1, b2, age: b0 + b1 * age + b2 * age**2,
        "You put the age itself into a model written in $z$. Find $z$ first.",
    ),
    Misconception(
        "square-as-double",
        lambda b0, b1, b2, age: b0 + (b1 + 2 * b2) * (age - 40) / 10,
        r"The last term uses $2z$ where it needs $z \times z$.",
    ),
    Misconception(
        "x-into-centered-model",
        lambda b0, b1, b2, age: b0 + b1 * age / 10 + b2 * (age / 10) ** 2,
        "You counted the decades from birth. $z$ counts them from age 40.",
    ),
    Misconception(
        "square-forgotten",
        lambda b0, b1, b2, age: b0 + (b1 + b2) * (age - 40) / 10,
        "The last coefficient multiplies $z^2$, not $z$.",
    ),
    Misconception(
        "minus-dropped",
        lambda b0, b1, b2, age: b0 + b1 * (age - 40) / 10 - b2 * ((age - 40) / 10) ** 2,
        "The coefficient of $z^2$ is negative, so that term is taken away, not added.",
    ),
)
def claim_log_odds(b0: float, b1: float, b2: float, age: int) -> float:
    """At $z = <<(age - 40) / 10>>$ the polynomial is <<claim_log_odds>>."""
    z = (age - 40) / 10
    return b0 + b1 * z + b2 * z**2


@logit_to_chance.part(
    Number,
    Misconception(
        "logit-not-inverted",
        lambda claim_log_odds: claim_log_odds,
        "Those are still the log odds. A probability lies between 0 and 1: map them back.",
    ),
    Misconception(
        "odds-as-probability",
        lambda claim_log_odds: np.exp(claim_log_odds),
        "Those are the odds, $p / (1 - p)$. One more step gives $p$.",
    ),
    Misconception(
        "logit-sign-lost",
        lambda claim_log_odds: inverse_logit(-claim_log_odds),
        r"That is the chance of *no* claim. Check the sign in $e^{-\eta}$.",
    ),
    unit="probability",
    decimals=3,
)
def claim_chance(claim_log_odds: float) -> float:
    """The probability is $1 / (1 + e^{<<-claim_log_odds>>}) = <<claim_chance | round(3)>>$."""
    return 1 / (1 + np.exp(-claim_log_odds))


def link_estimate(rng: Random) -> dict[str, float]:
    """Log odds and their standard error, for a small chance."""
    while True:
        eta, se = -rng.randint(15, 32) / 10, rng.randint(10, 19) / 20
        if survives_rounding(eta + BOTH_WAYS * 2 * se):
            return {"eta": eta, "se": se}


map_the_limits = Exercise(
    "map-the-limits",
    "Map the limits back",
    """
    A logistic model estimates some log odds as $<<eta>>$, with a standard error of <<se>>. Using 2
    standard errors, set `chance_limits` to the limits for the probability, rounding only at the
    end, to 3 decimals. Then complete `logit_limits` to return the pair (lower, upper), unrounded,
    for any log odds `eta` and standard error `se`.
    """,
    givens={"eta": -3, "se": 0.8},
    draw=link_estimate,
    hints=[
        "On the logit scale the limits are <<eta - 2 * se>> and <<eta + 2 * se>>.",
        "Put each through `1 / (1 + np.exp(-limit))`.",
    ],
)


def direct_limits(eta: Any, se: Any) -> Any:
    """The probability, plus and minus twice its own standard error."""
    p = inverse_logit(eta)
    return p + BOTH_WAYS * 2 * p * (1 - p) * se


LIMIT_SLIPS = (
    Misconception(
        "logit-not-inverted",
        lambda eta, se: eta + BOTH_WAYS * 2 * se,
        "Those limits are for the log odds. Map each one back.",
    ),
    Misconception(
        "interval-on-probability-scale",
        direct_limits,
        "You mapped back first, and then went the same distance each way. Make the limits first.",
    ),
    Misconception(
        "link-se-on-probability",
        lambda eta, se: inverse_logit(eta) + BOTH_WAYS * 2 * se,
        "That standard error belongs to the log odds. Add and subtract it before you map back.",
    ),
    Misconception(
        "odds-as-probability",
        lambda eta, se: np.exp(eta + BOTH_WAYS * 2 * se),
        "Those limits are for the odds. Turn each into a probability.",
    ),
    Misconception(
        "one-standard-error",
        lambda eta, se: inverse_logit(eta + BOTH_WAYS * se),
        "You went only one standard error each way. The question asks for 2.",
    ),
    Misconception(
        "other-multiplier",
        lambda eta, se: inverse_logit(eta + BOTH_WAYS * 1.96 * se),
        "The method is right, but these limits use 1.96, as `confidence_interval` does. The "
        "question asks for 2 standard errors.",
    ),
)


@map_the_limits.part(Range, *LIMIT_SLIPS, unit="probability", decimals=3)
def chance_limits(eta: float, se: float) -> np.ndarray:
    """The log odds run from <<eta - 2 * se>> to <<eta + 2 * se>>, which map back to
    <<chance_limits[0] | round(3)>> and <<chance_limits[1] | round(3)>>."""
    ends = np.array([eta - 2 * se, eta + 2 * se])
    return 1 / (1 + np.exp(-ends))


@map_the_limits.part(
    Function, *map(as_function, LIMIT_SLIPS), probes=[(-2.0, 0.5), (0.0, 1.0), (1.5, 0.3)]
)
def logit_limits() -> Callable[[float, float], tuple[float, float]]:
    """The mapping always rises, so the lower end stays the lower."""

    def logit_limits(eta: float, se: float) -> tuple[float, float]:
        low, high = eta - 2 * se, eta + 2 * se
        return 1 / (1 + np.exp(-low)), 1 / (1 + np.exp(-high))

    return logit_limits


draw_a_logit_band = Exercise(
    "draw-a-logit-band",
    "Draw an honest band",
    """
    `x` holds 300 men's ages, and `y` says whether each earns over 150 thousand dollars. Fit a
    logistic quadratic. At each of `logit_ages`, make limits for the probability from 2 standard
    errors on the logit scale (not the 1.96 of `confidence_interval`). Draw the limits as two
    **lines**, with `ax.plot`. Begin with `fig, ax = plt.subplots()`, and finish with
    `logit_band_plot = ax`.
    """,
    givens={"sample_number": 1},
    draw=lambda rng: {"sample_number": rng.randint(2, 9999)},
    setup="""
    men = pt.datasets.sample("wage", 300, sample_number)
    x, y = men["age"].to_numpy(), (men["wage"] > 150).to_numpy()
    logit_ages = np.arange(x.min(), x.max() + 1)
    """,
    hints=[
        'Fit with `family="binomial"`. Then `predict_link(logit_ages)` has a `.standard_error`.',
        "Map each limit back, and call `ax.plot` once for each.",
    ],
)


def band_by(slip: Misconception) -> Misconception:
    """The same slip, made at every age of the band."""

    def lines(x: np.ndarray, y: np.ndarray, logit_ages: np.ndarray) -> list[Any]:
        eta = pt.fit(x, y, degree=2, family="binomial").predict_link(logit_ages)
        limits = slip.answer(np.asarray(eta)[:, None], np.asarray(eta.standard_error)[:, None])
        return [(logit_ages, side) for side in limits.T]

    return Misconception(slip.name, lines, slip.explanation)


@draw_a_logit_band.part(
    Plot,
    *map(band_by, LIMIT_SLIPS),
    Misconception(
        "curve-without-limits",
        lambda x, y, logit_ages: [(logit_ages, pt.fit(x, y, 2, family="binomial")(logit_ages))],
        "The fitted curve is right, but the two limits asked for are not there. Make them from "
        "`predict_link`, and draw each with `ax.plot`.",
    ),
    points=2,
)
def logit_band_plot(x: np.ndarray, y: np.ndarray, logit_ages: np.ndarray) -> Axes:
    """Both lines are made from log odds and mapped back, so neither can leave 0 to 1."""
    eta = pt.fit(x, y, degree=2, family="binomial").predict_link(logit_ages)
    _, ax = plt.subplots()
    for limit in [eta - 2 * eta.standard_error, eta + 2 * eta.standard_error]:
        ax.plot(logit_ages, 1 / (1 + np.exp(-limit)), "k--")
    ax.set(xlabel="Age (years)", ylabel="Probability of a high wage")
    return ax


offset_formula = Exercise(
    "offset-formula",
    "Allow for exposure",
    """
    Set `poisson_formula` to the R formula for a Poisson model of `<<counted>>`, with a raw
    quadratic in `<<predictor>>`, where the column `<<watched>>` holds each row's exposure.
    """,
    givens={"counted": "claims", "predictor": "mileage", "watched": "years"},
    draw=lambda rng: {
        "counted": rng.choice(["claims", "accidents", "repairs", "lapses"]),
        "predictor": rng.choice(["age", "score", "mileage", "tenure", "speed"]),
        "watched": rng.choice(["years", "months", "days"]),
    },
    hints=[
        "Write the quadratic as usual, and add a term for the exposure.",
        "That term is on the log scale, and its coefficient is not estimated.",
    ],
)


def formula_with(terms: str) -> Callable[[str, str, str], str]:
    """A formula with these terms, in which `{x}` is the predictor and `{t}` the exposure."""
    return lambda counted, predictor, watched: f"{counted} ~ {terms.format(x=predictor, t=watched)}"


@offset_formula.part(
    Formula,
    Misconception(
        "exposure-ignored",
        formula_with("{x} + I({x}^2)"),
        "A row that was watched for longer has more events. The formula must allow for that.",
    ),
    Misconception(
        "offset-not-logged",
        formula_with("{x} + I({x}^2) + offset({t})"),
        "The offset is added on the log scale, and R does not take the log for you.",
    ),
    Misconception(
        "exposure-as-predictor",
        formula_with("{x} + I({x}^2) + log({t})"),
        "That estimates a coefficient for the exposure. It should be fixed at 1.",
    ),
    Misconception(
        "exposure-as-predictor",
        formula_with("{x} + I({x}^2) + {t}"),
        "That treats the exposure as one more predictor. Twice the exposure should mean exactly "
        "twice the count, which takes an offset.",
    ),
    Misconception(
        "formula-caret",
        formula_with("{x} + {x}^2 + offset(log({t}))"),
        "The offset is right, but in a formula a bare `^` squares nothing. Protect it.",
    ),
    family="poisson",
)
def poisson_formula(counted: str, predictor: str, watched: str) -> str:
    """`I()` protects the square, and `offset()` fixes the log exposure's coefficient at 1:
    `<<poisson_formula>>`."""
    return f"{counted} ~ {predictor} + I({predictor}^2) + offset(log({watched}))"


def claim_rates(rng: Random) -> dict[str, float]:
    """A log claim rate that falls with driving experience, ever more slowly, and some drivers."""
    while True:
        b0, b1 = -rng.randint(12, 22) / 10, -rng.randint(8, 12) / 100
        b2, b_city = rng.choice([0.001, 0.002]), rng.randint(5, 14) / 20
        x, insured = rng.randint(5, 15), 50 * rng.randint(4, 12)
        count = insured * np.exp(b0 + b1 * x + b2 * x**2 + b_city)
        # A rate rounded to 3 decimals must give the same whole number of claims.
        if abs(count - round(count)) + insured * 0.0005 < 0.5:
            return {"b0": b0, "b1": b1, "b2": b2, "b_city": b_city, "x": x, "insured": insured}


read_the_poisson = Exercise(
    "read-the-poisson",
    "Read a Poisson model",
    """
    This Poisson model of drivers' claims has a log link and the offset `log(years)`. The column
    `city` is 1 for city drivers, and 0 for the rest.

    | Term | Estimate |
    |:--|--:|
    | `(Intercept)` | <<b0>> |
    | `experience` | <<b1>> |
    | `I(experience^2)` | <<b2>> |
    | `city` | <<b_city>> |

    Some city drivers, each with an `experience` of <<x>>, are insured for <<insured>> years in all.
    Set `expected_claims` to the total claims expected from them. Set `city_percent` to the
    percentage by which their claim rate exceeds that of equally experienced drivers elsewhere.
    Round only at the end, to whole numbers.
    """,
    givens={"b0": -1.5, "b1": -0.1, "b2": 0.002, "b_city": 0.5, "x": 10, "insured": 400},
    draw=claim_rates,
    hints=[
        "Add up the four terms and exponentiate. That is the rate for one year.",
        "A ratio of 1.2 is a rise of 20%. Which ratio does the `city` coefficient give?",
    ],
)


@read_the_poisson.part(
    Number,
    Misconception(
        "exposure-ignored",
        lambda b0, b1, b2, b_city, x: np.exp(b0 + b1 * x + b2 * x**2 + b_city),
        "That is the rate for one year. These drivers were insured for <<insured>>.",
    ),
    Misconception(
        "log-not-inverted",
        lambda b0, b1, b2, b_city, x, insured: b0 + b1 * x + b2 * x**2 + b_city + np.log(insured),
        "That is the log of the mean count. Exponentiate it.",
    ),
    Misconception(
        "group-term-dropped",
        lambda b0, b1, b2, x, insured: insured * np.exp(b0 + b1 * x + b2 * x**2),
        "That is for drivers outside the city. Include the `city` term.",
    ),
    Misconception(
        "square-forgotten",
        lambda b0, b1, b2, b_city, x, insured: insured * np.exp(b0 + (b1 + b2) * x + b_city),
        "The third coefficient multiplies the *square* of the experience.",
    ),
    decimals=0,
    unit="claims",
)
def expected_claims(b0: float, b1: float, b2: float, b_city: float, x: int, insured: int) -> float:
    """The log rate is <<b0 + b1 * x + b2 * x**2 + b_city>>. Exponentiating, and multiplying by
    <<insured>> years, gives about <<expected_claims | round>> claims."""
    return insured * np.exp(b0 + b1 * x + b2 * x**2 + b_city)


@read_the_poisson.part(
    Number,
    Misconception(
        "coefficient-as-percent",
        lambda b_city: 100 * b_city,
        "A coefficient is close to the relative rise only when it is tiny. Exponentiate it first.",
    ),
    Misconception(
        "ratio-as-percent-rise",
        lambda b_city: 100 * np.exp(b_city),
        "That is the city rate as a percentage *of* the other. By how much does it exceed it?",
    ),
    Misconception(
        "ratio-for-percent",
        lambda b_city: np.exp(b_city),
        "That is the rate ratio. Turn it into a percentage rise.",
    ),
    Misconception(
        "ratio-upside-down",
        lambda b_city: 100 * (1 - np.exp(-b_city)),
        "That is how far the other drivers' rate lies *below* the city rate. Take theirs as the "
        "base instead.",
    ),
    unit="percent",
    decimals=0,
)
def city_percent(b_city: float) -> float:
    """The rate ratio is $e^{<<b_city>>} = <<(1 + city_percent / 100) | round(2)>>$, a rise of
    <<city_percent | round>>%."""
    return 100 * (np.exp(b_city) - 1)


rate_ratio_formula = Exercise(
    "rate-ratio-formula",
    "Derive the ratio",
    r"""
    A rate is $\exp(\beta_0 + \beta_1 x + \beta_2 x^2)$. Set `rate_ratio` to the rate at
    $x + <<step>>$ divided by the rate at $x$, as an expression in `b1`, `b2` and `x`. For symbols,
    write the exponential as `sp.exp`, not `np.exp`.
    """,
    givens={"step": 1},
    draw=lambda rng: {"step": rng.randint(2, 30)},
    setup='x, b0, b1, b2 = sp.symbols("x b0 b1 b2")',
    hints=[
        "Dividing two exponentials subtracts their exponents.",
        "$x$ rises by <<step>>, and $x^2$ by $(x + <<step>>)^2 - x^2$.",
    ],
)


@rate_ratio_formula.part(
    Expression,
    *FINDING_A_RATE_RATIO,
    Misconception(
        "cross-term-lost",
        lambda b1, b2, step: sp.exp(step * b1 + step**2 * b2),
        "$(x + <<step>>)^2$ has a middle term, so the ratio depends on $x$.",
    ),
    Misconception(
        "intercept-kept-in-change",
        lambda b0, b1, b2, x, step: sp.exp(b0 + b1 * step + b2 * (2 * step * x + step**2)),
        "Both rates contain the intercept, so it cancels in their ratio.",
    ),
    symbols=["x", "b0", "b1", "b2"],
    points=2,
)
def rate_ratio(b1: sp.Symbol, b2: sp.Symbol, x: sp.Symbol, step: int) -> sp.Expr:
    r"""In the difference of the exponents $\beta_0$ cancels, $x$ rises by <<step>> and $x^2$ by
    $<<2 * step>>x + <<step**2>>$. The ratio is the exponential of that difference."""
    return sp.exp(b1 * step + b2 * (2 * step * x + step**2))


audit_the_glm = Exercise(
    "audit-the-glm",
    "Find the mistakes",
    """
    A logistic model gives the log odds of a claim as $<<poly([_b0, _b1, _b2], "z")>>$. Pick **all**
    the statements that are wrong.
    """,
    givens={"_b0": -0.5, "_b1": 0.6, "_b2": -0.1, "_multiplied": "probability"},
    draw=lambda rng: {
        "_b0": -rng.randint(2, 9) / 10,
        "_b1": rng.randint(4, 9) / 10,
        "_b2": -rng.choice([0.1, 0.15, 0.2]),
        "_multiplied": rng.choice(["probability", "odds"]),
    },
    hints=[
        "For each statement, ask whether it concerns the log odds, the odds or the probability.",
        "When the log odds rise, so does the probability, but not in proportion.",
    ],
)


@audit_the_glm.choice(
    Option(
        "Each extra unit of $z$ multiplies the odds by $e^{<<_b1>>}$.",
        "log-link-factor-from-b1",
        "When $z$ rises, so does $z^2$. Can one factor serve for every step?",
    ),
    Option(
        "The probability peaks at the same $z$ as the log odds.",
        "link-moves-the-peak",
        "Higher log odds always mean a higher probability. Where must it be highest?",
    ),
    Option(
        "Going from $z = 0$ to 1 multiplies the <<_multiplied>> by $e^{<<_b1 + _b2>>}$.",
        "odds-as-probability",
        "Exponentiating a change in the log odds gives a ratio. A ratio of what?",
    ),
    Option(
        "The intercept is negative, so at $z = 0$ the chance is below a half.",
        "logit-sign-lost",
        "Log odds of 0 mean an even chance. Which side of 0 is the intercept?",
    ),
    Option(
        "The chance stays within 0 to 1, so it is reliable beyond the data.",
        "extrapolation-trusted",
        "The link makes every prediction possible. Does it make it right?",
    ),
    points=2,
)
def false_glm_claims(_multiplied: str) -> list[str]:
    """From 0 to 1 the log odds rise by <<_b1 + _b2>>, which multiplies the odds, not the
    probability, by $e^{<<_b1 + _b2>>}$. Other steps have other ratios. Higher log odds always mean
    a higher chance, so the two peak together, and negative log odds mean a chance below a half.
    The link makes every prediction possible, but that does not make it right."""
    return ["A", "E"] if _multiplied == "odds" else ["A", "C", "E"]


brief_the_underwriter = Exercise(
    "brief-the-underwriter",
    "Brief the underwriter",
    """
    A model puts the chance of a large claim at <<_middle>>% for a customer aged 45, with 95% limits
    of <<_middle - 1>>% to <<_middle + 1.5>>%. At age 80 it gives 0.1%, with limits of nearly 0% to
    <<_upper>>%. Only <<_few>> customers in the data are near 80, and none of them claimed. An
    underwriter wants to give 80-year-olds a discount. Advise her in three plain sentences.
    """,
    givens={"_middle": 4, "_upper": 40, "_few": 6},
    draw=lambda rng: {
        "_middle": rng.randint(3, 7),
        "_upper": 5 * rng.randint(6, 12),
        "_few": rng.randint(4, 8),
    },
    hints=[
        "How surprising would no claims among so few be, at the rate for age 45?",
        "Can limits from standard errors be taken literally where there are no events?",
    ],
)
brief_the_underwriter.written(
    "reply_to_underwriter",
    """
    At 45 we can be fairly sure that about <<_middle>> customers in 100 make a large claim. At 80
    the estimate is tiny, but it rests on only <<_few>> customers, and so few would usually make no
    claim even if they were just as risky. The limit of <<_upper>> in 100 is no real estimate
    either, since that method breaks down where there are no claims, so I would give no discount
    until we have more experience of that age.
    """,
    [
        "gives chances in everyday terms, with no log odds;",
        "says that so few customers tell us little, and takes neither figure at 80 literally;",
        "advises against a discount on this evidence.",
    ],
)


def overdispersed(rng: Random) -> dict[str, float]:
    """A Poisson fit whose dispersion has a simple root, and a coefficient that looks real."""
    terms, residual_df = rng.randint(3, 6), 4 * rng.randint(6, 14)
    se = rng.randint(2, 6) / 1000
    return {
        "rows": terms + residual_df,
        "terms": terms,
        "pearson_sum": residual_df * rng.choice([1.5, 2.5, 3]) ** 2,
        "estimate": round(se * rng.randint(3, 5), 3),
        "se": se,
    }


allow_for_overdispersion = Exercise(
    "allow-for-overdispersion",
    "Allow for overdispersion",
    """
    A Poisson model with <<terms>> coefficients is fitted to <<rows>> counts of claims. Its squared
    Pearson residuals add up to <<pearson_sum>>. The coefficient of `I(age^2)` is <<estimate>>, with
    a standard error of <<se>>. Set `claim_dispersion` to the dispersion, and `quasi_t` to that
    coefficient's t value under the quasi-Poisson family, to 2 decimals.
    """,
    givens={"rows": 40, "terms": 4, "pearson_sum": 225, "estimate": 0.012, "se": 0.003},
    draw=overdispersed,
    hints=[
        "Divide by the residual degrees of freedom: the rows less the coefficients.",
        "The estimate stays. Its standard error is multiplied by the root of the dispersion.",
    ],
)


@allow_for_overdispersion.part(
    Number,
    Misconception(
        "other-divisor",
        lambda pearson_sum, rows: pearson_sum / rows,
        "You divided by the number of rows. Each coefficient uses up one degree of freedom.",
    ),
    Misconception(
        "variance-and-se-confused",
        lambda pearson_sum, rows, terms: np.sqrt(pearson_sum / (rows - terms)),
        "That root is the factor for standard errors. The dispersion is a ratio of variances.",
    ),
    decimals=2,
)
def claim_dispersion(pearson_sum: float, rows: int, terms: int) -> float:
    """$<<pearson_sum>> / (<<rows>> - <<terms>>) = <<claim_dispersion>>$, far above 1."""
    residual_df = rows - terms
    return pearson_sum / residual_df


@allow_for_overdispersion.part(
    Number,
    OVERDISPERSION_IGNORED,
    Misconception(
        "variance-and-se-confused",
        lambda estimate, se, claim_dispersion: estimate / (se * claim_dispersion),
        "The dispersion multiplies the variance, so the standard error grows by its root.",
    ),
    decimals=2,
)
def quasi_t(estimate: float, se: float, claim_dispersion: float) -> float:
    r"""The standard error becomes $<<se>>\sqrt{<<claim_dispersion>>} =
    <<se * claim_dispersion**0.5>>$, so t falls from <<estimate / se>> to <<quasi_t | round(2)>>,
    and the evidence for a bend is much weaker than it looked."""
    widened_se = se * np.sqrt(claim_dispersion)
    return estimate / widened_se
