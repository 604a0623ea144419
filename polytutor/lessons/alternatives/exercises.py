"""Exercises on collinearity, ridge regression, LOESS, and choosing among kinds of curve."""

from random import Random
from typing import Any

import numpy as np
import pandas as pd

import polytutor as pt
from polytutor.checking import Number, Numbers
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.checking.quoted import Expected
from polytutor.lessons.common import OUTER_CUBE_LEFT_OUT

inflated_variance = Exercise(
    "inflated-variance",
    "Measure the collinearity",
    """
    In a cubic model, regressing the column $x^2$ on the other powers gives $R^2 = <<r_squared>>$.
    Set `square_vif` to that column's variance inflation factor. Set `se_inflation` to the factor by
    which collinearity multiplies its coefficient's **standard error**.
    """,
    givens={"r_squared": 0.9975},
    draw=lambda rng: {"r_squared": round(1 - 1 / rng.choice([4, 5, 10, 25, 40, 50]) ** 2, 6)},
    hints=[
        "Start from the share of the column that the others leave unexplained.",
        "The VIF multiplies a variance. How is a standard error related to a variance?",
    ],
)


@inflated_variance.part(
    Number,
    Misconception(
        "unexplained-share-for-vif",
        lambda r_squared: 1 - r_squared,
        "That is the share of the column that is its own. The smaller it is, the larger the VIF.",
    ),
    Misconception(
        "r-squared-squared-again",
        lambda r_squared: 1 / (1 - r_squared**2),
        "The figure given is already $R^2$, so it needs no squaring.",
    ),
)
def square_vif(r_squared: float) -> float:
    """The others leave $1 - <<r_squared>> = <<1 - r_squared>>$ unexplained, and 1 over that is
    <<square_vif | round(4)>>."""
    unexplained = 1 - r_squared
    return round(1 / unexplained, 6)


@inflated_variance.part(
    Number,
    Misconception(
        "variance-and-se-confused",
        lambda square_vif: square_vif,
        "That multiplies the variance. A standard error is a variance's square root.",
    ),
)
def se_inflation(square_vif: float) -> float:
    r"""A standard error is the root of a variance, so it grows by
    $\sqrt{<<square_vif>>} = <<se_inflation>>$."""
    return square_vif**0.5


def collinear_pair(rng: Random) -> dict[str, Any]:
    """The two sides of the normal equations for two strongly correlated columns, and a penalty."""
    rows = rng.choice([20, 30, 40])
    shared, first = rows - rng.randint(1, 2), rng.randint(55, 80)
    return {
        "ZtZ": np.array([[rows, shared], [shared, rows]]),
        "Zty": np.array([first, first - rng.randint(12, 25)]),
        "penalty": rng.randint(3, 9),
    }


ridge_by_hand = Exercise(
    "ridge-by-hand",
    "Shrink two coefficients",
    r"""
    Two standardized columns are strongly collinear. `ZtZ` holds their $Z^\top Z$, and `Zty` holds
    $Z^\top y$. Set `unshrunk_b` to their two least-squares coefficients, and `shrunk_b` to their
    ridge coefficients for $\lambda = <<penalty>>$. Give both to 2 decimals.
    """,
    givens={"ZtZ": np.array([[20, 19], [19, 20]]), "Zty": np.array([60, 45]), "penalty": 4},
    draw=collinear_pair,
    hints=[
        "`np.linalg.solve(A, v)` solves $Ab = v$. Least squares is ridge with no penalty.",
        "The penalty goes on the diagonal of `ZtZ` only, and `np.eye(2)` has ones just there.",
    ],
)
ONE_AT_A_TIME = "Dividing by the diagonal fits each column alone. Solve the two equations together."


@ridge_by_hand.part(
    Numbers,
    Misconception("columns-fitted-alone", lambda ZtZ, Zty: Zty / np.diag(ZtZ), ONE_AT_A_TIME),
    decimals=2,
)
def unshrunk_b(ZtZ: np.ndarray, Zty: np.ndarray) -> np.ndarray:
    """The normal equations give <<unshrunk_b.round(2)>>. Both columns rise with $y$, yet the
    coefficients are large and of opposite signs, as is typical of collinear columns."""
    return np.linalg.solve(ZtZ, Zty)


@ridge_by_hand.part(
    Numbers,
    Misconception(
        "penalty-on-every-entry",
        lambda ZtZ, Zty, penalty: np.linalg.solve(ZtZ + penalty, Zty),
        "You added the penalty to every entry. It belongs on the diagonal alone.",
    ),
    Misconception(
        "ridge-penalty-left-out",
        lambda unshrunk_b: unshrunk_b,
        "Those are the least-squares coefficients. The penalty has not entered.",
    ),
    Misconception(
        "columns-fitted-alone",
        lambda ZtZ, Zty, penalty: Zty / (np.diag(ZtZ) + penalty),
        ONE_AT_A_TIME,
    ),
    decimals=2,
)
def shrunk_b(ZtZ: np.ndarray, Zty: np.ndarray, penalty: float) -> np.ndarray:
    """With <<penalty>> added, the diagonal is <<ZtZ[0][0] + penalty>>, and the solution is
    <<shrunk_b.round(2)>>. The gap between the two has shrunk far more than their sum."""
    penalized = ZtZ + penalty * np.eye(2)
    return np.linalg.solve(penalized, Zty)


what_ridge_does = Exercise(
    "what-ridge-does",
    "What the penalty does",
    r"""
    An analyst fits a polynomial of degree <<_degree>> by ridge regression, and raises $\lambda$
    from <<_penalty>> to <<10 * _penalty>>. Pick **all** of her claims that are wrong.
    """,
    givens={"_degree": 9, "_penalty": 1},
    draw=lambda rng: {"_degree": rng.randint(6, 12), "_penalty": rng.choice([0.1, 0.5, 2, 5])},
    hints=[
        "Least squares has the smallest RSS of any coefficients. What must a penalty do to it?",
        "The penalty sees only a coefficient's size. What does that size depend on?",
    ],
)


@what_ridge_does.choice(
    Option(
        "The training error will rise.",
        "penalty-thought-to-improve-fit",
        "A larger penalty pulls the coefficients further from those with the least RSS.",
    ),
    Option(
        r"The best $\lambda$ is the one with the least training error.",
        "degree-by-training-error",
        "Which penalty always has the least training error? Would you want it?",
    ),
    Option(
        "The useless powers will get coefficients of exactly zero.",
        "ridge-taken-for-lasso",
        "Squaring makes a small coefficient almost free. Is there any gain in removing it?",
    ),
    Option(
        "The curve will vary less from one sample to the next.",
        "penalty-thought-to-add-variance",
        "Think of a huge penalty. How much could that curve differ between samples?",
    ),
    Option(
        "Standardizing the columns first makes no difference to the curve.",
        "ridge-thought-free-of-units",
        "That is true of least squares. But a column in larger units needs a smaller "
        "coefficient, and so pays less.",
    ),
    points=2,
)
def false_ridge_claims() -> list[str]:
    r"""A larger penalty raises the training error and lowers the variance, so training error would
    always pick $\lambda = 0$. Ridge shrinks coefficients without removing them. And since it
    charges by size, the columns' units matter."""
    return ["B", "C", "E"]


def neighbors(rng: Random) -> dict[str, Any]:
    """Four times: one on each side of `at` within reach, `at` itself, and one out of reach."""
    at, reach = rng.randint(15, 40), rng.choice([5, 8, 10])
    steps = [-rng.randint(3, reach - 1), 0, rng.randint(2, reach - 2), reach + rng.randint(1, 3)]
    return {"x": at + np.array(steps), "at": at, "reach": reach}


weigh_the_neighbors = Exercise(
    "weigh-the-neighbors",
    "Weigh the neighbors",
    """
    LOESS is estimating the mean at time <<at>>, with a reach of <<reach>> milliseconds. Set
    `neighbor_weights` to the weights of the readings at the times <<x>>, to 3 decimals.
    """,
    givens={"x": np.array([16, 20, 22, 27]), "at": 20, "reach": 5},
    draw=neighbors,
    hints=[
        "First find each distance from <<at>>, as a share of the reach.",
        "Cube that share, take it from 1, and cube again. A reading out of reach has no weight.",
    ],
)


@weigh_the_neighbors.part(
    Numbers,
    Misconception(
        "distance-keeps-its-sign",
        lambda x, at, reach: np.maximum(1 - ((x - at) / reach) ** 3, 0) ** 3,
        "A distance is never negative, and no weight is above 1. Use `np.abs`.",
    ),
    Misconception(
        "weight-beyond-reach",
        lambda x, at, reach: (1 - (abs(x - at) / reach) ** 3) ** 3,
        "The formula holds only within reach. What weight does a reading beyond it get?",
    ),
    OUTER_CUBE_LEFT_OUT,
    decimals=3,
)
def neighbor_weights(x: np.ndarray, at: float, reach: float) -> np.ndarray:
    """As shares of the reach, the distances are <<(x - at) | abs / reach>>. The last is over 1,
    so it gets no weight. For the others, $(1 - \\text{share}^3)^3$ gives
    <<neighbor_weights[:3].round(3)>>."""
    share = np.abs(x - at) / reach
    return np.maximum(1 - share**3, 0) ** 3


one_local_fit = Exercise(
    "one-local-fit",
    "Make one local fit",
    """
    `x` holds 60 times from a crash, in milliseconds, and `y` the accelerations, in g. Using a local
    **line** and a reach of <<reach>> milliseconds, set `local_height` to the LOESS estimate at time
    <<at>>, to 1 decimal.
    """,
    givens={"sample_number": 1, "at": 17, "reach": 5},
    draw=lambda rng: {
        "sample_number": rng.randint(2, 9999),
        "at": rng.choice([16, 17, 18, 19, 24, 25, 29, 30]),
        "reach": rng.randint(5, 7),
    },
    setup="""
        readings = pt.datasets.sample("motor", 60, sample_number)
        x, y = readings["times"].to_numpy(), readings["accel"].to_numpy()
        """,
    hints=[
        "Give every reading its weight, as in the last exercise. The reach is given, so you need "
        "no span.",
        "Pass them to `pt.fit` as `weights=`, and predict at <<at>>.",
    ],
)


def tricube(x: np.ndarray, at: float, reach: float) -> np.ndarray:
    """LOESS's weights."""
    return np.maximum(1 - (abs(x - at) / reach) ** 3, 0) ** 3


@one_local_fit.part(
    Number,
    Misconception(
        "neighbors-weighted-equally",
        lambda x, y, at, reach: pt.fit(x, y, 1, weights=1.0 * (abs(x - at) < reach)).predict(at),
        "That counts all the readings within reach alike. Closer ones should count for more.",
    ),
    Misconception(
        "one-line-for-local",
        lambda x, y, at: pt.fit(x, y, 1).predict(at),
        "That is one line through the whole crash. The weights make it local.",
    ),
    Misconception(
        "local-mean-for-line",
        lambda x, y, at, reach: np.average(y, weights=tricube(x, at, reach)),
        "That is a weighted mean, which is a local fit of degree 0. Fit a line.",
    ),
    Misconception(
        "degree-ignored",
        lambda x, y, at, reach: pt.fit(x, y, 2, weights=tricube(x, at, reach)).predict(at),
        "That is a local quadratic. The question asks for a line.",
    ),
    Misconception(
        "wrong-exponent",
        lambda x, y, at, reach: pt.fit(x, y, 1, weights=tricube(x, at, reach) ** 2).predict(at),
        "That uses the squares of the weights. `np.polyfit` squares its `w`, so give it roots.",
    ),
    decimals=1,
    unit="g",
    points=2,
)
def local_height(x: np.ndarray, y: np.ndarray, at: float, reach: float) -> float:
    """The weighted line through the readings from <<at - reach>> to <<at + reach>> has the height
    <<local_height | round(1)>> g at time <<at>>."""
    weights = np.maximum(1 - (np.abs(x - at) / reach) ** 3, 0) ** 3
    return pt.fit(x, y, degree=1, weights=weights).predict(at)


race_the_curves = Exercise(
    "race-the-curves",
    "Race the curves",
    """
    The table `men` has the `age` and `wage` of 500 men, and `fold` holds their fold labels. On
    those folds, validate three models of wage against age:

    1. a polynomial of degree <<degree>>;
    2. bins with the edges 17, 30, 45, 60 and 80;
    3. a natural spline with `df = <<df>>`.

    Set `race_errors` to a list of their validation MSEs, in that order, to 1 decimal.
    """,
    givens={"sample_number": 1, "degree": 2, "df": 6},
    draw=lambda rng: {
        "sample_number": rng.randint(2, 9999),
        "degree": rng.randint(2, 3),
        "df": rng.randint(5, 8),
    },
    setup="""
        men = pt.datasets.sample("wage", 500, sample_number)
        fold = np.arange(500) % 5
        """,
    hints=[
        "The bins are `cut(age, c(17, 30, 45, 60, 80))`.",
        "Give `pt.cross_validate_formulas` the three formulas, `men` and `fold`, and take `.mse`.",
    ],
)


def race(men: pd.DataFrame, folds: Any, degree: int, df: int) -> Any:
    """The three rivals, validated on these folds."""
    terms = [f"poly(age, {degree})", "cut(age, c(17, 30, 45, 60, 80))", f"ns(age, df = {df})"]
    return pt.cross_validate_formulas([f"wage ~ {term}" for term in terms], men, folds)


@race_the_curves.part(
    Numbers,
    Misconception(
        "degree-by-training-error",
        lambda men, fold, degree, df: race(men, fold, degree, df).training_mse,
        "Those are training errors, which favor the most flexible curve. Use the held-out ones.",
    ),
    Misconception(
        "folds-not-passed",
        lambda men, degree, df: race(men, 10, degree, df).mse,
        "Those come from ten random folds. Pass the labels in `fold`.",
    ),
    decimals=1,
    points=2,
)
def race_errors(men: pd.DataFrame, fold: np.ndarray, degree: int, df: int) -> np.ndarray:
    """The errors are <<race_errors.round(1)>>. They differ by a few percent at most, which is
    little beside their standard errors, so the short polynomial will do."""
    terms = [f"poly(age, {degree})", "cut(age, c(17, 30, 45, 60, 80))", f"ns(age, df = {df})"]
    formulas = [f"wage ~ {term}" for term in terms]
    return pt.cross_validate_formulas(formulas, men, folds=fold).mse


JOBS = [
    ("A", "Yield rises gently with dose and eases off. A report needs a short equation for it."),
    ("B", "Agents must look up a premium by age band, in a printed table."),
    ("C", "Deaths dip and spike with age. You must model that beside other terms, and test them."),
    ("D", "You have 5,000 new points, and want to see their shape before choosing any model."),
]

pick_the_tool = Exercise(
    "pick-the-tool",
    "Pick the tool",
    """
    Pick the tool that best suits each job.

    - `first_tool`: <<_jobs[0][1]>>
    - `second_tool`: <<_jobs[1][1]>>
    """,
    givens={"_jobs": [JOBS[2], JOBS[1]]},
    draw=lambda rng: {"_jobs": rng.sample(JOBS, 2)},
    hints=[
        "Ask what must be handed over: an equation, a table, a test or only a picture.",
        "Then ask whether the shape is one gentle bend, or has local features.",
    ],
)
TOOL_OPTIONS = [
    Option(
        "A quadratic",
        "polynomial-for-every-job",
        "A quadratic gives a short equation for one gentle bend. Is that what is needed here?",
    ),
    Option(
        "Bins",
        "bins-for-a-smooth-curve",
        "Bins make a table, at the price of jumps at their edges. Does this job want a table?",
    ),
    Option(
        "A spline",
        "spline-for-a-simple-job",
        "A spline follows local features inside a larger model, but its coefficients cannot be "
        "read. Does this job call for that?",
    ),
    Option(
        "LOESS",
        "smoother-for-a-model",
        "LOESS draws a picture, and leaves no equation or table. Is a picture enough here?",
    ),
]


@pick_the_tool.choice(*TOOL_OPTIONS)
def first_tool(_jobs: list[tuple[str, str]]) -> str:
    """A quadratic gives a short equation, bins give a table, a spline puts local features into a
    model with other terms, and LOESS gives a first look."""
    return _jobs[0][0]


@pick_the_tool.choice(*TOOL_OPTIONS)
def second_tool(_jobs: list[tuple[str, str]]) -> str:
    """Ask what the second job must end with: an equation, a table, tests or a picture."""
    return _jobs[1][0]


defend_the_tool = Exercise(
    "defend-the-tool",
    "Defend your choice",
    """
    A laboratory needs a curve for crash readings, to build into its software as a formula. On
    shared folds, the validation MSE is <<_polynomial**2>> squared g for the best polynomial,
    <<_spline**2>> for a spline and <<_spline**2 - 12>> for LOESS, each with a standard error of
    about 70. In three or four plain sentences, recommend one, and say how far it typically misses.
    """,
    givens={"_polynomial": 29, "_spline": 23},
    draw=lambda rng: {"_polynomial": rng.randint(29, 34), "_spline": rng.randint(19, 24)},
    hints=[
        "Which differences are large beside a standard error, and which are not?",
        "A typical miss is the square root of the MSE. What must the software store?",
    ],
)
defend_the_tool.written(
    "reply_to_laboratory",
    """
    Use the spline. On readings that it had not seen, it typically missed by about <<_spline>> g,
    against <<_polynomial>> for the best polynomial, which cannot follow a sudden plunge. LOESS did
    no better than chance could explain, and it has no formula, so your software would have to carry
    all the readings. Use the curve only for the times that were recorded.
    """,
    [
        "recommends the spline, from its error on unseen readings;",
        "gives the typical miss in g, not in squared g;",
        "treats LOESS as tied, and sets it aside for having no formula.",
    ],
    figures=lambda _spline: [Expected("the spline's typical miss", [_spline])],
)
