"""Fresh questions on collinearity, ridge regression, LOESS, and choosing among kinds of curve."""

from random import Random
from typing import Any

import numpy as np

import polytutor as pt
from polytutor.checking import Number, Numbers
from polytutor.checking.exercise import Misconception
from polytutor.checking.quoted import Expected
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import OUTER_CUBE_LEFT_OUT
from polytutor.lessons.settings import (
    LOAD_SAMPLE,
    SAMPLED,
    SAMPLES,
    SETTINGS,
    Drawn,
    Sample,
    Setting,
    sample,
    y_unit,
)

A_CUBIC = "A cubic is fitted in raw powers of $x$."
ROOT = "The VIF multiplies a variance, and a standard error is a variance's square root."


def collinear(rng: Random, s: None) -> Drawn:
    """A column of a cubic, and the `factor` by which collinearity widens its standard error."""
    factor = rng.choice([8, 10, 12.5, 20, 25, 40, 50, 100])
    return {"power": rng.randint(2, 3), "factor": factor, "r_squared": 1 - 1 / factor**2}


to_the_vif = Variant(
    "inflated-variance",
    prompt=f"""{A_CUBIC}
    Regressing the column $x^2$ on the other powers gives $R^2 = <<r_squared>>$. Set
    `square_vif` to that column's variance inflation factor. Set `se_inflation` to the factor by
    which collinearity multiplies its coefficient's **standard error**. Do not round.
    """,
    draw=collinear,
)

from_the_error = Variant(
    "inflated-variance",
    "From the standard error to the collinearity",
    f"""{A_CUBIC}
    Collinearity makes the standard error for $x^<<power>>$ <<factor>> times what it would be for an
    unrelated column. Set `implied_vif` to that column's variance inflation factor, and
    `implied_r_squared` to the $R^2$ from regressing it on the other powers. Do not round.
    """,
    [ROOT, "The VIF is $1 / (1 - R^2)$."],
    collinear,
)


@from_the_error.part(Number, Misconception("variance-and-se-confused", lambda factor: factor, ROOT))
def implied_vif(factor: float) -> float:
    """The variance grows by $<<factor>>^2 = <<implied_vif>>$."""
    return factor**2


@from_the_error.part(
    Number,
    Misconception(
        "unexplained-share-for-vif",
        lambda implied_vif: 1 / implied_vif,
        "That is the share of the column that the others leave unexplained.",
    ),
)
def implied_r_squared(implied_vif: float) -> float:
    """$R^2 = 1 - 1 / <<implied_vif>> = <<implied_r_squared>>$."""
    return 1 - 1 / implied_vif


def collinear_pair(rng: Random, s: None) -> Drawn:
    """The normal equations of two strongly correlated columns, and a penalty."""
    n, first = 10 * rng.randint(2, 6), rng.randint(50, 90)
    shared = n - rng.randint(1, 3)
    return {
        "ZtZ": np.array([[n, shared], [shared, n]]),
        "Zty": np.array([first, first - rng.randint(10, 25)]),
        "penalty": rng.randint(3, 12),
    }


to_the_coefficients = Variant(
    "ridge-by-hand",
    prompt=r"""
    Two standardized columns are strongly collinear, with

    $$Z^\top Z = \begin{pmatrix} <<ZtZ[0][0]>> & <<ZtZ[0][1]>> \\ <<ZtZ[1][0]>> & <<ZtZ[1][1]>>
    \end{pmatrix}, \quad Z^\top y = \begin{pmatrix} <<Zty[0]>> \\ <<Zty[1]>> \end{pmatrix}.$$

    Set `unshrunk_b` to their two least-squares coefficients, and `shrunk_b` to their ridge
    coefficients, which minimize the RSS plus $\lambda = <<penalty>>$ times the sum of their
    squares. Give both to 2 decimals.
    """,
    hints=[
        "`np.linalg.solve(A, v)` solves $Ab = v$. Least squares is ridge with no penalty.",
        r"The penalty goes on the diagonal of $Z^\top Z$ only.",
    ],
    draw=collinear_pair,
)

to_the_penalty = Variant(
    "ridge-by-hand",
    "From the shrinkage to the penalty",
    r"""
    A model has one standardized column $z$, with $z^\top z = <<n>>$. Its least-squares coefficient
    is <<plain>>, and ridge regression shrinks that to <<shrunk>>. Set `implied_penalty` to
    $\lambda$.
    """,
    [
        r"The ridge coefficient is $z^\top y / (z^\top z + \lambda)$.",
        r"Find $z^\top y$ from the least-squares coefficient, for which $\lambda = 0$.",
    ],
    lambda rng, s: {
        "n": 10 * rng.randint(2, 9),
        "shrunk": (b := rng.randint(4, 30) / 5),
        "plain": b * rng.choice([1.1, 1.2, 1.25, 1.5, 1.6]),
    },
)


@to_the_penalty.part(
    Number,
    Misconception(
        "ridge-penalty-left-out",
        lambda n, plain, shrunk: n * plain / shrunk,
        r"That is the whole divisor, $z^\top z + \lambda$.",
    ),
    points=2,
)
def implied_penalty(n: int, plain: float, shrunk: float) -> float:
    r"""$z^\top y = <<n * plain>>$, so the divisor is $<<n * plain>> / <<shrunk>>
    = <<n * plain / shrunk>>$, of which <<implied_penalty>> is the penalty."""
    divisor = n * plain / shrunk
    return divisor - n


claims_on_ridge = Variant(
    "what-ridge-does",
    "What the penalty does",
    r"""
    An analyst fits degree <<degree>> by ridge regression, and raises $\lambda$ from <<penalty>> to
    <<10 * penalty>>.
    """,
    [
        "Least squares has the smallest RSS of any coefficients. What must a penalty do to it?",
        "The penalty sees only a coefficient's size. What does that size depend on?",
    ],
    lambda rng, s: {"degree": rng.randint(5, 10), "penalty": rng.choice([0.1, 0.5, 2, 5])},
)
claims_on_ridge.pool(
    "ridge_picks",
    [
        Claim(
            "The training error is sure to rise.",
            "The training error could go either way.",
            "penalty-thought-to-improve-fit",
            "A penalty pulls the coefficients away from those with the least RSS.",
        ),
        Claim(
            r"$\lambda$ should be chosen by the error on held-out rows.",
            r"$\lambda$ should be chosen by the error on training rows.",
            "degree-by-training-error",
            "The training error is always least with no penalty at all.",
        ),
        Claim(
            "The useless powers will keep small, nonzero coefficients.",
            "The useless powers will get coefficients of exactly zero.",
            "ridge-taken-for-lasso",
            "Squaring makes a small coefficient almost free, so ridge removes none.",
        ),
        Claim(
            "The curve will vary less from one sample to the next.",
            "The curve will vary more from one sample to the next.",
            "penalty-thought-to-add-variance",
            "Under a huge penalty, every sample would give nearly the same flat line.",
        ),
        Claim(
            "Standardizing the columns first changes the ridge curve.",
            "Standardizing the columns first gives the same ridge curve.",
            "ridge-thought-free-of-units",
            "The penalty charges by a coefficient's size, which depends on its column's units.",
        ),
        Claim(
            "The validation error could go either way.",
            "The validation error is sure to fall.",
            "penalty-thought-to-improve-fit",
            "A penalty trades variance for bias, and too much of it underfits.",
        ),
        Claim(
            "The penalized coefficients' sum of squares will fall.",
            "The number of powers in the polynomial will fall.",
            "ridge-taken-for-lasso",
            "Ridge shrinks the coefficients, and keeps every power.",
        ),
    ],
    points=2,
)


def neighbors(rng: Random, s: Setting) -> Drawn:
    """Four xs around `at`, of which one is out of reach."""
    while True:
        x, at, reach = s.xs(rng, 4), s.center(rng), rng.choice([4, 5])
        if sum(abs(x - at) < reach) == 3 and x[0] < at < x[-1]:
            return {"x": x, "at": at, "reach": reach}


the_weights = Variant(
    "weigh-the-neighbors",
    "Weigh the neighbors",
    """
    <<s.story_of_x>> LOESS is estimating the mean at $x = <<at>>$, with tricube weights that reach 0
    at a distance of <<reach>>. Set `tricube_weights` to the weights of the <<s.things>> at $x$ =
    <<x>>, to 3 decimals.
    """,
    [
        "First find each distance from <<at>>, as a share of the reach.",
        "Cube that share, take it from 1, and cube again. A point out of reach has no weight.",
    ],
    neighbors,
    SETTINGS,
)


@the_weights.part(
    Numbers,
    Misconception(
        "distance-keeps-its-sign",
        lambda x, at, reach: np.maximum(1 - ((x - at) / reach) ** 3, 0) ** 3,
        "A distance is never negative, and no weight is above 1.",
    ),
    Misconception(
        "weight-beyond-reach",
        lambda x, at, reach: (1 - (abs(x - at) / reach) ** 3) ** 3,
        "The formula holds only within reach. What weight does a point beyond it get?",
    ),
    OUTER_CUBE_LEFT_OUT,
    decimals=3,
)
def tricube_weights(x: np.ndarray, at: float, reach: float) -> np.ndarray:
    r"""As shares of the reach, the distances are <<(x - at) | abs / reach>>. A share over 1 gets no
    weight, and any other $(1 - \text{share}^3)^3$: <<tricube_weights.round(3)>>."""
    share = np.abs(x - at) / reach
    return np.maximum(1 - share**3, 0) ** 3


from_a_weight = Variant(
    "weigh-the-neighbors",
    "From a weight to the reach",
    """
    <<s.story_of_x>> LOESS is estimating the mean at $x = <<at>>$, and gives one <<s.thing>> at
    $x = <<x>>$ the tricube weight <<weight>>. Set `implied_reach` to the reach, the distance at
    which the weights fall to 0, to 1 decimal.
    """,
    [
        r"The weight is $(1 - \text{share}^3)^3$. Undo each cube in turn.",
        "The share is the distance divided by the reach.",
    ],
    lambda rng, s: {
        "at": (at := s.center(rng)),
        "x": at + rng.choice([-3, -2, 2, 3]),
        "weight": rng.randint(2, 17) / 20,
    },
    SETTINGS,
)


@from_a_weight.part(
    Number,
    Misconception(
        "outer-cube-left-out",
        lambda x, at, weight: abs(x - at) / (1 - weight) ** (1 / 3),
        "There are two cubes to undo: one of the whole bracket, and one of the share.",
    ),
    decimals=1,
)
def implied_reach(x: float, at: float, weight: float) -> float:
    """Undoing both cubes gives the share <<((x - at) | abs / implied_reach) | round(3)>>. The
    distance is <<(x - at) | abs>>, so the reach is <<implied_reach | round(1)>>."""
    share = (1 - weight ** (1 / 3)) ** (1 / 3)
    return abs(x - at) / share


a_local_fit = Variant(
    "one-local-fit",
    "Make one local fit",
    f"""{SAMPLED}
    Using a local **<<"line" if degree == 1 else "quadratic">>** and tricube weights that reach 0 at
    a distance of <<reach>> in `x`, set `loess_estimate` to the LOESS estimate at $x = <<at>>$, to 2
    decimals.
    """,
    [
        "Give every row its tricube weight. The reach is given, so you need no span.",
        "Pass them to `pt.fit` as `weights=`, and predict at <<at>>.",
    ],
    lambda rng, s: (
        sample(rng, s)
        | {
            "degree": rng.randint(1, 2),
            "reach": (s.places[-1] - s.places[0]) * rng.choice([0.5, 1]),
        }
    ),
    SAMPLES,
    LOAD_SAMPLE,
)


@a_local_fit.part(
    Number,
    Misconception(
        "neighbors-weighted-equally",
        lambda x, y, at, reach, degree: pt.fit(
            x, y, degree, weights=1.0 * (abs(x - at) < reach)
        ).predict(at),
        "That counts all the rows within reach alike. Closer ones should count for more.",
    ),
    Misconception(
        "one-line-for-local",
        lambda x, y, at, degree: pt.fit(x, y, degree).predict(at),
        "That is one curve through all the data. The weights make it local.",
    ),
    decimals=2,
    unit=y_unit,
    points=2,
)
def loess_estimate(x: np.ndarray, y: np.ndarray, at: float, reach: float, degree: int) -> float:
    """The weighted fit to the rows from <<at - reach>> to <<at + reach>> has the height
    <<loess_estimate | round(2)>> at <<at>>."""
    weights = np.maximum(1 - (np.abs(x - at) / reach) ** 3, 0) ** 3
    return pt.fit(x, y, degree, weights=weights).predict(at)


def rivals(rng: Random, s: Sample) -> Drawn:
    """A sample, and the terms of a polynomial, a step function and a spline."""
    degree, df, edge = rng.randint(1, 3), rng.randint(3, 4), rng.choice(s.places[2:5])
    terms = [f"poly(x, {degree})", f"cut(x, c(0, {edge}, 100))", f"ns(x, df = {df})"]
    return sample(rng, s) | {
        "degree": degree,
        "df": df,
        "edge": edge,
        "terms": terms,
        "folds": rng.choice([4, 6]),
    }


a_race = Variant(
    "race-the-curves",
    "Race the curves",
    f"""{SAMPLED}
    `fold` holds their fold labels. On those folds, validate three models of `y` against `x`:

    1. a polynomial of degree <<degree>>;
    2. two bins, one for $x$ up to and including <<edge>> and one for the rest;
    3. a natural spline with `df = <<df>>`, whose knots are placed afresh for each training set.

    Set `rival_mses` to a list of their validation MSEs, in that order, to 1 decimal.
    """,
    [
        "The bins are `<<terms[1]>>`.",
        'Give `pt.cross_validate_formulas` the three formulas, `{"x": x, "y": y}` and `fold`.',
    ],
    rivals,
    SAMPLES,
    f"{LOAD_SAMPLE}fold = np.arange(<<n>>) % <<folds>>",
)


def training_errors(x: np.ndarray, y: np.ndarray, terms: list[str]) -> Any:
    """Each rival's error on the rows that it was fitted to."""
    return [pt.fit_formula(f"y ~ {term}", {"x": x, "y": y}).mse for term in terms]


@a_race.part(
    Numbers,
    Misconception(
        "degree-by-training-error",
        training_errors,
        "Those are training errors, which favor the most flexible curve. Use the held-out ones.",
    ),
    decimals=1,
    points=2,
)
def rival_mses(x: np.ndarray, y: np.ndarray, fold: np.ndarray, terms: list[str]) -> np.ndarray:
    """The errors are <<rival_mses.round(1)>>. In a near tie, take the simplest model."""
    formulas = [f"y ~ {term}" for term in terms]
    return pt.cross_validate_formulas(formulas, {"x": x, "y": y}, folds=fold).mse


def suiting(job: str, tool: str, other: str, mistake: str, reason: str) -> Claim:
    """The claim that one tool suits a job better than another."""
    true, false = (f"{job}, prefer {a} to {b}." for a, b in [(tool, other), (other, tool)])
    return Claim(true, false, mistake, reason)


which_tool = Variant(
    "pick-the-tool",
    "Pick the tool",
    "An analyst weighs a quadratic, bins, a spline and LOESS for several jobs.",
    [
        "Ask what must be handed over: an equation, a table, a test or only a picture.",
        "Then ask whether the shape is one gentle bend, or has local features.",
    ],
)
which_tool.pool(
    "tool_picks",
    [
        suiting(
            "For a short equation that describes one gentle bend",
            "a quadratic",
            "a spline",
            "spline-for-a-simple-job",
            "A spline spends coefficients on flexibility, and they cannot be read.",
        ),
        suiting(
            "For a formula to build into a spreadsheet",
            "a quadratic",
            "LOESS",
            "smoother-for-a-model",
            "LOESS draws a picture, and leaves no equation.",
        ),
        suiting(
            "For a printed table with one figure for each band of $x$",
            "bins",
            "a spline",
            "spline-for-a-simple-job",
            "Bins make exactly such a table.",
        ),
        suiting(
            "To follow a narrow spike in $y$",
            "a spline",
            "a quadratic",
            "polynomial-for-every-job",
            "A quadratic has one bend, spread over all the data.",
        ),
        suiting(
            "To test a wiggly effect of $x$ beside other terms",
            "a spline",
            "LOESS",
            "smoother-for-a-model",
            "A spline's columns go into an ordinary regression, with its tests.",
        ),
        suiting(
            "For a first look at the shape of 5,000 points",
            "LOESS",
            "a quadratic",
            "polynomial-for-every-job",
            "A first look should assume as little about the shape as it can.",
        ),
        suiting(
            "When the prediction must not jump as $x$ creeps up",
            "a spline",
            "bins",
            "bins-for-a-smooth-curve",
            "Bins jump at their edges.",
        ),
    ],
    points=2,
)


which_to_build = Variant(
    "defend-the-tool",
    "Defend your choice",
    """
    <<s.story>> A curve is to be built into software, as a formula. On shared folds, the validation
    MSE is <<worse**2>> for the best polynomial, <<better**2>> for a spline and
    <<better**2 - se / 5>> for LOESS, each with a standard error of about <<se>>. In three or four
    plain sentences, recommend one, and say how far it typically misses.
    """,
    [
        "Which differences are large beside a standard error, and which are not?",
        "A typical miss is the square root of the MSE. What must the software store?",
    ],
    lambda rng, s: {
        "worse": s.tick * rng.randint(50, 60) / 10,
        "better": s.tick * rng.randint(28, 38) / 10,
        "se": 2 * s.tick**2,
    },
    SETTINGS,
)
which_to_build.written(
    "reply_on_the_tool",
    """
    Use the spline. On data that it had not seen, it typically missed by about <<better>>
    <<s.units>>, against <<worse>> for the best polynomial. LOESS beat it by no more than chance
    could explain, and has no formula, so the software would have to carry all the data. Use the
    curve only within the range that was recorded.
    """,
    [
        "recommends the spline, from its error on unseen data;",
        "gives the typical miss in <<s.unit>>, and not in squared units;",
        "treats LOESS as tied, and sets it aside for having no formula.",
    ],
    figures=lambda s, better: [Expected("the spline's typical miss", [better, s.scale * better])],
)
