"""Draws and misconceptions that several lessons use, or an exercise and its variants."""

from random import Random
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from polytutor.checking.exercise import Misconception

SERVICE_COST = {"b0": 2, "b1": 0.6, "b2": -0.05}
SERVICE_COST_MODEL = """
    Mean yearly service cost, in thousands of dollars, at risk score $x$ is
    $f(x) = <<poly([b0, b1, b2])>>$."""


def service_cost(rng: Random) -> dict[str, float]:
    """A quadratic that rises over scores 1 to 5, and peaks at a whole or half score beyond them."""
    b2 = -rng.choice([0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1])
    peak = rng.randint(12, 20) / 2
    return {"b0": rng.randint(1, 6), "b1": -2 * b2 * peak, "b2": b2}


def centered_cubic(rng: Random) -> dict[str, Any]:
    """A center `c`, and the coefficients `g` of a cubic in z that is rising there."""
    g = [
        rng.randint(10, 30),
        rng.randint(2, 9) / 10,
        nonzero(rng, 9) / 100,
        rng.randint(1, 5) / 100,
    ]
    return {"g": g, "c": rng.randint(6, 12)}


def around_a_center(rng: Random) -> dict[str, int]:
    """An interval from `low` to `high`, and a center `c` inside it."""
    c = rng.randint(7, 15)
    return {"low": c - rng.randint(1, 6), "high": c + rng.randint(1, 6), "c": c}


def column_names(rng: Random) -> dict[str, str]:
    """The names of a response and a predictor."""
    return {
        "response": rng.choice(["cost", "upkeep", "claims", "price", "loss", "premium"]),
        "predictor": rng.choice(["age", "score", "mileage", "tenure", "size", "speed"]),
    }


def nonzero(rng: Random, largest: int) -> int:
    """A whole number of either sign, from 1 to `largest` in size."""
    return rng.choice([-1, 1]) * rng.randint(1, largest)


def inverse_logit(eta: Any) -> Any:
    """The probability that has these log odds."""
    return 1 / (1 + np.exp(-eta))


def _exp(power: Any) -> Any:
    import sympy as sp  # Half of the lessons never need it.

    return sp.exp(power)


def as_function(slip: Misconception) -> Misconception:
    """The same slip, written into a function of the same arguments."""
    return Misconception(slip.name, lambda: slip.answer, slip.explanation)


# For the squares of the given array `x`.
SQUARING_VALUES = (
    Misconception(
        "square-as-double",
        lambda x: 2 * x,
        r"These are the values doubled. A square is $x \times x$, which Python writes `x**2`.",
    ),
    Misconception(
        "caret-is-xor",
        lambda x: x ^ 2,
        "In Python `^` is not a power: it compares binary digits (XOR). Use `**`.",
    ),
    Misconception(
        "list-times-two",
        lambda x: list(x) * 2,
        "A list times 2 is the list written out twice. Use the array `x`, and `**` for a power.",
    ),
)

# For b0 + b1 x + b2 x² at the given `x`, which is a number or an array.
EVALUATING_A_QUADRATIC = (
    Misconception(
        "square-as-double",
        lambda b0, b1, b2, x: b0 + b1 * x + b2 * 2 * x,
        r"The last term uses $2x$ where it needs $x^2$. Squaring is $x \times x$.",
    ),
    Misconception(
        "square-forgotten",
        lambda b0, b1, b2, x: b0 + b1 * x + b2 * x,
        "The last coefficient multiplies $x^2$, and you have multiplied it by $x$.",
    ),
    Misconception(
        "square-term-left-out",
        lambda b0, b1, x: b0 + b1 * x,
        "That is the straight part alone. The $x^2$ term is missing.",
    ),
    Misconception(
        "minus-dropped",
        lambda b0, b1, b2, x: b0 + b1 * x + abs(b2) * x**2 if b2 < 0 else None,
        "The coefficient of $x^2$ is negative, so that term is taken away, not added.",
    ),
    Misconception(
        "intercept-dropped",
        lambda b1, b2, x: b1 * x + b2 * x**2,
        "The intercept is missing. It is part of every fitted mean.",
    ),
)

# For coefficients `g` of the powers of z = x - c, at the given `x`.
EVALUATING_A_CENTERED_MODEL = (
    Misconception(
        "x-into-centered-model",
        lambda g, c, x: polyval(x, g),
        "You put $x$ itself into a model written in $z$. Subtract the center first.",
    ),
    Misconception(
        "c-minus-x",
        lambda g, c, x: polyval(c - x, g),
        "You used $z = c - x$. It is $z = x - c$: positive above the center, negative below.",
    ),
    Misconception(
        "square-as-double",
        lambda g, c, x: polyval(x - c, g) + g[2] * (2 * (x - c) - (x - c) ** 2),
        r"The squared term uses $2z$ where it needs $z \times z$.",
    ),
    Misconception(
        "difference-of-squares",
        lambda g, c, x: polyval(x - c, g) + g[2] * (x**2 - c**2 - (x - c) ** 2),
        "You used $x^2 - c^2$ for $z^2$. Subtract first, and square the result.",
    ),
)

# For z = x - c, where x runs from `low` to `high` and c lies between them.
SHIFTING_A_RANGE = (
    Misconception(
        "range-not-shifted",
        lambda low, high: (low, high),
        "That is the range of $x$. Both ends move when the center is subtracted.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda low, high, c: (low + c, high + c),
        "You added the center. Centering subtracts it.",
    ),
)
RANGE_NOT_CENTERED = Misconception(
    "raw-square-as-centered",
    lambda low, high: (low**2, high**2),
    "That is the range of $x^2$. Center first, and then square.",
)
SQUARING_A_CENTERED_RANGE = (
    Misconception(
        "endpoints-only",
        lambda low, high, c: sorted([(low - c) ** 2, (high - c) ** 2]),
        "You squared the two ends. But $z$ passes through the center on its way between them: "
        "what is $z^2$ there?",
    ),
    Misconception(
        "negative-square-bound",
        lambda low, high, c: (-((low - c) ** 2), (high - c) ** 2),
        "A square cannot be negative. In Python, `-2**2` is $-(2^2)$; write `(-2)**2`.",
    ),
    Misconception(
        "difference-of-squares",
        lambda low, high, c: (low**2 - c**2, high**2 - c**2),
        "That is the range of $x^2 - c^2$. Subtract first, and square the result.",
    ),
    RANGE_NOT_CENTERED,
)

# For z = x - c and its square, at the given `x`.
CENTERING_VALUES = (
    Misconception(
        "c-minus-x",
        lambda x, c: c - x,
        "You computed $c - x$. Values above the center should have positive $z$.",
    ),
    Misconception(
        "shift-wrong-way", lambda x, c: x + c, "You added the center. Centering subtracts it."
    ),
    Misconception(
        "distance-for-offset",
        lambda x, c: abs(x - c) if np.any(x < c) else None,
        "These are distances. $z$ keeps its sign, to say on which side of the center $x$ is.",
    ),
)
SQUARING_CENTERED_VALUES = (
    Misconception(
        "difference-of-squares",
        lambda x, c: x**2 - c**2,
        "That is $x^2 - c^2$. Subtract first, and square the result.",
    ),
    Misconception(
        "raw-square-as-centered", lambda x: x**2, "That is $x^2$. Subtract the center first."
    ),
    Misconception(
        "bracket-lost",
        lambda x, c: x - c**2,
        "`x - c**2` squares only the center. Put brackets round the subtraction.",
    ),
    Misconception(
        "square-then-shift",
        lambda x, c: x**2 - c,
        "You squared $x$ and then subtracted. Do it the other way round.",
    ),
    Misconception(
        "square-as-double", lambda x, c: 2 * (x - c), r"That is $2z$. A square is $z \times z$."
    ),
    Misconception(
        "minus-before-power",
        lambda x, c: (x - c) * abs(x - c) if np.any(x < c) else None,
        "A negative number times itself is positive. In Python, write `(-2)**2`, not `-2**2`.",
    ),
)

# For the R formula of a raw quadratic in the given `predictor`.
WRITING_A_QUADRATIC_FORMULA = (
    Misconception(
        "formula-caret",
        lambda response, predictor: f"{response} ~ {predictor} + {predictor}^2",
        "That is a straight line. In a formula, `^`, `*` and `:` combine terms, and a term "
        "combined with itself is just that term. Arithmetic needs protecting.",
    ),
    Misconception(
        "lower-term-dropped",
        lambda response, predictor: f"{response} ~ I({predictor}^2)",
        "The square is there, but R does not add the first power for you.",
    ),
)

# For the change in b0 + b1 x + b2 x² over a step, and for its slope at the given `x`.
COEFFICIENTS_ADDED = Misconception(
    "add-the-coefficients",
    lambda b1, b2: b1 + b2,
    "Adding the coefficients assumes that $x^2$ rises by 1. How far does it really rise?",
)
SLOPE_WITHOUT_ITS_2 = Misconception(
    "derivative-drops-2",
    lambda b1, b2, x: b1 + b2 * x,
    "The slope of $x^2$ is $2x$. You have lost the 2.",
)
B1_AS_THE_SLOPE = Misconception(
    "linear-coefficient-as-effect",
    lambda b1: b1,
    "That is the slope at $x = 0$ only. Anywhere else, the $x^2$ term contributes.",
)

# For the slope of a cubic with coefficients `b1`, `b2` and `b3`.
DIFFERENTIATING_A_CUBIC = (
    Misconception(
        "derivative-drops-2",
        lambda b1, b2, b3, x: b1 + b2 * x + b3 * x**2,
        "You lowered each power, but the old power must also come down in front as a factor.",
    ),
    Misconception(
        "power-not-lowered",
        lambda b1, b2, b3, x: b1 * x + 2 * b2 * x**2 + 3 * b3 * x**3,
        "The factors are right, but each power must also go down by one.",
    ),
)

# For the height at a turn, how far a vertex moves, and the slope at an inflection.
ZERO_AS_THE_HEIGHT = Misconception(
    "level-for-slope",
    lambda: 0,
    "The *slope* is zero there. The question asks for the height of the curve.",
)
NEW_VERTEX_AS_THE_MOVE = Misconception(
    "level-for-change",
    lambda b1, b2, rise: -(b1 + rise) / (2 * b2),
    "That is where the vertex ends up. Subtract where it began.",
)
INFLECTION_AS_TURN = Misconception(
    "inflection-as-turn",
    lambda: 0,
    "The slope is zero at the *turns*. At the inflection it has only stopped changing.",
)

# For the range of z² over the values in the given array `x`.
OBSERVED_RANGE_NOT_CENTERED = Misconception(
    "raw-square-as-centered",
    lambda x: (min(x) ** 2, max(x) ** 2),
    "That is the range of $x^2$. Center first, and then square.",
)

# For the variance of a fitted line at `x`.
COVARIANCE_NOT_DOUBLED = Misconception(
    "cross-term-not-doubled",
    lambda var_b0, var_b1, cov_b, x: var_b0 + cov_b * x + var_b1 * x**2,
    "The covariance counts twice, like the middle term of $(a + b)^2$.",
)

# For the slope past a knot, with coefficients `b`.
HINGE_LEFT_OUT = Misconception(
    "hinge-left-out",
    lambda b: b[1],
    "That is the slope before the first knot. Each knot that is passed changes it.",
)

# For the factor by which a log-quadratic rate changes over a `step` from `x`.
FINDING_A_RATE_RATIO = (
    Misconception(
        "log-link-factor-from-b1",
        lambda b1, step: _exp(step * b1),
        "That counts only the $x$ term. The $x^2$ term changes too.",
    ),
    Misconception(
        "log-not-inverted",
        lambda b1, b2, x, step: step * b1 + b2 * (2 * step * x + step**2),
        "That is the change in the log of the rate. Exponentiate it to get a ratio.",
    ),
    Misconception(
        "slope-for-unit-change",
        lambda b1, b2, x, step: _exp(step * (b1 + 2 * b2 * x)),
        "That follows the slope at $x$. The last term of $(x + <<step>>)^2$ is missing.",
    ),
)

# For the test of an `estimate` whose standard error `se` takes no account of overdispersion.
OVERDISPERSION_IGNORED = Misconception(
    "overdispersion-ignored",
    lambda estimate, se: estimate / se,
    "That is the Poisson model's own z value. Widen the standard error first.",
)

# For the tricube weights of the points `x`, within `reach` of `at`.
OUTER_CUBE_LEFT_OUT = Misconception(
    "outer-cube-left-out",
    lambda x, at, reach: np.maximum(1 - (abs(x - at) / reach) ** 3, 0),
    "There are two cubes: one of the share, and one of the whole bracket.",
)
