"""Exercises on centered features and on rewriting a polynomial about a center."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np
import sympy as sp
from numpy.polynomial.polynomial import polyval

from polytutor.checking import Expression, Function, Number, Numbers
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import (
    CENTERING_VALUES,
    EVALUATING_A_CENTERED_MODEL,
    SERVICE_COST,
    SQUARING_CENTERED_VALUES,
    centered_cubic,
    nonzero,
    service_cost,
)

CENTERED_UPKEEP = {"g": [14, 0.4, 0.01, 0.001], "c": 10}
CENTERED_UPKEEP_MODEL = """
    Mean upkeep, in hundreds of dollars, is $<<poly(g, "z")>>$, where $z = x - <<c>>$ and $x$ is
    the van's age."""
LIST_OF_COEFFICIENTS = "The list `g` holds the coefficients, so `g[0]` is the constant."


def some_ages(rng: Random) -> dict[str, Any]:
    """Four ages, two on each side of a center."""
    c = rng.randint(7, 15)
    offsets = [*rng.sample(range(-5, 0), 2), *rng.sample(range(1, 7), 2)]
    return {"c": c, "x": np.array(sorted(offsets)) + c}


def as_function_of_age(slip: Misconception) -> Misconception:
    """The same slip, made inside a function."""
    return replace(slip, answer=lambda g, c: partial(slip.answer, g, c))


center_the_ages = Exercise(
    "center-the-ages",
    "Center, then square",
    """
    Four vans are aged <<x>>. With the center $c = <<c>>$, set `age_offsets` to their values of
    $z = x - c$, and `offset_squares` to their values of $z^2$.
    """,
    givens={"c": 10, "x": np.array([8, 9, 11, 14])},
    draw=some_ages,
    hints=["$z = x - c$ is negative for a van younger than <<c>>.", "Square the $z$, not the $x$."],
)


@center_the_ages.part(Numbers, *CENTERING_VALUES, unit="years")
def age_offsets(x: np.ndarray, c: float) -> np.ndarray:
    """Subtract <<c>> from each age: <<age_offsets>>."""
    return x - c


@center_the_ages.part(Numbers, *SQUARING_CENTERED_VALUES)
def offset_squares(age_offsets: np.ndarray) -> np.ndarray:
    """Then square each of those: <<offset_squares>>."""
    return age_offsets**2


expand_the_square = Exercise(
    "expand-the-square",
    "Expand a centered square",
    "Multiply out $(x - <<c>>)^2$. Set `square_in_x` to the result, with no brackets left.",
    givens={"c": 10},
    draw=lambda rng: {"c": rng.randint(3, 40)},
    setup='x = sp.Symbol("x")',
    hints=["Write it as $(x - <<c>>)(x - <<c>>)$.", "There are four products, and two are alike."],
)


@expand_the_square.part(
    Expression,
    Misconception(
        "difference-of-squares",
        lambda x, c: x**2 - c**2,
        "That is $(x - <<c>>)(x + <<c>>)$. Test it at $x = 0$: a square cannot be negative.",
    ),
    Misconception(
        "cross-term-lost",
        lambda x, c: x**2 + c**2,
        "You squared each term on its own. The cross term, in $x$, is missing.",
    ),
    Misconception(
        "cross-term-not-doubled",
        lambda x, c: x**2 - c * x + c**2,
        "The product of $x$ and $-<<c>>$ occurs twice, once from each bracket.",
    ),
    Misconception(
        "minus-before-power",
        lambda x, c: x**2 - 2 * c * x - c**2,
        "The last product is $(-<<c>>)(-<<c>>)$, and two negatives make a positive.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda x, c: sp.expand((x + c) ** 2),
        "That is $(x + <<c>>)^2$. Yours should be zero at $x = <<c>>$.",
    ),
    expanded=True,
)
def square_in_x(x: sp.Symbol, c: int) -> sp.Expr:
    """$(x - <<c>>)(x - <<c>>) = x^2 - <<c>>x - <<c>>x + <<c**2>> = x^2 - <<2 * c>>x + <<c**2>>$."""
    return x**2 - 2 * c * x + c**2


expand_the_cube = Exercise(
    "expand-the-cube",
    "Expand a higher power",
    """
    With $x = c + z$, write $x^<<power>>$ in terms of `c` and `z`. Set `power_in_z` to the result,
    multiplied out and with like terms collected.
    """,
    givens={"power": 3},
    draw=lambda rng: {"power": rng.randint(3, 6)},
    setup='c, z = sp.symbols("c z")',
    hints=[
        "Start from $c^2 + 2cz + z^2$, and multiply every term by $c$ and then by $z$.",
        "Check with $c = z = 1$: the coefficients must add up to $2^<<power>>$.",
    ],
)


@expand_the_cube.part(
    Expression,
    Misconception(
        "cross-term-lost",
        lambda c, z, power: c**power + z**power,
        "A power does not pass through a sum. The terms with both $c$ and $z$ are missing.",
    ),
    Misconception(
        "cube-without-threes",
        lambda c, z, power: sum(c ** (power - k) * z**k for k in range(power + 1)),
        "You have the right terms, but each mixed one arises several times. Count how many.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda c, z, power: sp.expand((z - c) ** power),
        "You expanded a power of $z - c$. From $z = x - c$ it follows that $x = c + z$.",
    ),
    expanded=True,
    points=2,
)
def power_in_z(c: sp.Symbol, z: sp.Symbol, power: int) -> sp.Expr:
    """Multiplying $c^2 + 2cz + z^2$ by $c + z$ gives $c^3 + 3c^2z + 3cz^2 + z^3$. Each further
    factor works the same way: a new coefficient is the sum of two neighbouring old ones. For
    $x^<<power>>$ the coefficients are <<power_in_z.as_poly(c, z).coeffs()>>."""
    return sp.expand((c + z) ** power)


center_a_quadratic = Exercise(
    "center-a-quadratic",
    "Center a quadratic",
    """
    Rewrite $<<poly([b0, b1, b2])>>$ in powers of $z = x - <<c>>$. Set `centered_coefficients` to
    a list of its three coefficients, the constant first.
    """,
    givens=SERVICE_COST | {"c": 3},
    draw=lambda rng: service_cost(rng) | {"c": rng.randint(2, 5)},
    hints=[
        "Replace $x$ by $<<c>> + z$, and $x^2$ by $<<poly([c**2, 2 * c, 1], 'z')>>$.",
        "Three terms contribute to the constant, two to the coefficient of $z$, and one to $z^2$.",
    ],
)


@center_a_quadratic.part(
    Numbers,
    Misconception(
        "rename-only",
        lambda b0, b1, b2: [b0, b1, b2],
        "Those are the old coefficients. Writing $z$ for $x$ would move the curve sideways.",
    ),
    Misconception(
        "only-intercept-moves",
        lambda b0, b1, b2, c: [b0 + b1 * c + b2 * c**2, b1, b2],
        "The constant is right, but the square's cross term also changes the coefficient of $z$.",
    ),
    Misconception(
        "intercept-thought-fixed",
        lambda b0, b1, b2, c: [b0, b1 + 2 * b2 * c, b2],
        "The constant changes too: it is now the curve's height at the center.",
    ),
    Misconception(
        "cross-term-not-doubled",
        lambda b0, b1, b2, c: [b0 + b1 * c + b2 * c**2, b1 + b2 * c, b2],
        "The cross term of $(c + z)^2$ is $2cz$. You have lost the 2.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda b0, b1, b2, c: [b0 - b1 * c + b2 * c**2, b1 - 2 * b2 * c, b2],
        "You replaced $x$ by $z - <<c>>$. Solve $z = x - <<c>>$ for $x$ again.",
    ),
    Misconception(
        "taylor-without-factorials",
        lambda b0, b1, b2, c: [b0 + b1 * c + b2 * c**2, b1 + 2 * b2 * c, 2 * b2],
        "Those are the derivatives at the center. The second must be divided by 2.",
    ),
    points=2,
)
def centered_coefficients(b0: float, b1: float, b2: float, c: float) -> list[float]:
    """$<<b0>> + <<b1>>(<<c>> + z) <<signed(b2)>>(<<poly([c**2, 2 * c, 1], "z")>>)
    = <<poly(centered_coefficients, "z")>>$."""
    return [b0 + b1 * c + b2 * c**2, b1 + 2 * b2 * c, b2]


center_the_cubic = Exercise(
    "center-the-cubic",
    "Center the cubic",
    """
    Rewrite $<<poly([b0, b1, b2, b3])>>$ in powers of $z = x - <<c>>$. Set `cubic_in_z` to the
    result: an expression in `z`, multiplied out and with like terms collected.
    """,
    givens={"b0": 10, "b1": 0.5, "b2": -0.02, "b3": 0.001, "c": 10},
    draw=lambda rng: {
        "b0": rng.randint(5, 20),
        "b1": rng.randint(3, 9) / 10,
        "b2": -rng.randint(1, 5) / 100,
        "b3": rng.randint(1, 4) / 1000,
        "c": rng.choice([5, 10, 20]),
    },
    setup='z = sp.Symbol("z")',
    hints=[
        "$x^2 = <<poly([c**2, 2 * c, 1], 'z')>>$. Write out $x^3$ in the same way.",
        "$x^3 = <<poly([c**3, 3 * c**2, 3 * c, 1], 'z')>>$. Multiply each power by its "
        "coefficient, and add up the constants, then the $z$ terms, and so on.",
    ],
)


@center_the_cubic.part(
    Expression,
    Misconception(
        "rename-only",
        lambda b0, b1, b2, b3, z: b0 + b1 * z + b2 * z**2 + b3 * z**3,
        "You wrote $z$ for $x$, which moves the curve sideways. Put $<<c>> + z$ for $x$.",
    ),
    Misconception(
        "only-intercept-moves",
        lambda b0, b1, b2, b3, c, z: b0 + b1 * (c + z) + b2 * (c**2 + z**2) + b3 * (c**3 + z**3),
        "The constant is right, but the cross terms also change the coefficients of $z$ and $z^2$.",
    ),
    Misconception(
        "cube-without-threes",
        lambda b0, b1, b2, b3, c, z: (
            b0 + b1 * (c + z) + b2 * (c + z) ** 2 + b3 * (c**3 + c**2 * z + c * z**2 + z**3)
        ),
        "Each of the two middle terms of $(c + z)^3$ has a factor of 3.",
    ),
    Misconception(
        "shift-wrong-way",
        lambda b0, b1, b2, b3, c, z: b0 + b1 * (z - c) + b2 * (z - c) ** 2 + b3 * (z - c) ** 3,
        "You replaced $x$ by $z - <<c>>$. Solve $z = x - <<c>>$ for $x$ again.",
    ),
    Misconception(
        "taylor-without-factorials",
        lambda b0, b1, b2, b3, c, z: (
            polyval(c, [b0, b1, b2, b3])
            + (b1 + 2 * b2 * c + 3 * b3 * c**2) * z
            + (2 * b2 + 6 * b3 * c) * z**2
            + 6 * b3 * z**3
        ),
        "Those are the derivatives at the center. Divide the second by 2 and the third by 6.",
    ),
    expanded=True,
    where=lambda c: {"z": f"x - {c}"},
    points=2,
)
def cubic_in_z(b0: float, b1: float, b2: float, b3: float, c: float, z: sp.Symbol) -> sp.Expr:
    r"""Put $<<c>> + z$ for $x$, multiply out each term, and add up each column.

    | Term | Constant | $z$ | $z^2$ | $z^3$ |
    |:--|--:|--:|--:|--:|
    | $<<b0>>$ | <<b0>> | | | |
    | $<<b1>>(<<c>> + z)$ | <<b1 * c>> | <<b1>> | | |
    | $<<b2>>(<<poly([c**2, 2 * c, 1], "z")>>)$ | <<b2 * c**2>> | <<2 * b2 * c>> | <<b2>> | |
    | $<<b3>>(<<poly([c**3, 3 * c**2, 3 * c, 1], "z")>>)$ | <<b3 * c**3>> | <<3 * b3 * c**2
    >> | <<3 * b3 * c>> | <<b3>> |

    The sums make $<<poly(cubic_in_z.as_poly(z).all_coeffs()[::-1], "z")>>$."""
    constant = b0 + b1 * c + b2 * c**2 + b3 * c**3
    linear = b1 + 2 * b2 * c + 3 * b3 * c**2
    quadratic = b2 + 3 * b3 * c
    return constant + linear * z + quadratic * z**2 + b3 * z**3


predict_from_centered = Exercise(
    "predict-from-centered",
    "Predict with the centered form",
    f"""{CENTERED_UPKEEP_MODEL} {LIST_OF_COEFFICIENTS}
    Set `van_upkeep` to the fitted mean at age <<x>>, in hundreds of dollars and not rounded.
    """,
    givens=CENTERED_UPKEEP | {"x": 12},
    draw=lambda rng: (model := centered_cubic(rng)) | {"x": model["c"] + nonzero(rng, 4)},
    hints=["First turn the age into $z$.", "$z = <<x - c>>$. Now find $z^2$ and $z^3$."],
)


@predict_from_centered.part(Number, *EVALUATING_A_CENTERED_MODEL, unit="hundreds of dollars")
def van_upkeep(g: list[float], c: float, x: float) -> float:
    """Center first: $z = <<x>> - <<c>> = <<x - c>>$, so $z^2 = <<(x - c)**2>>$ and
    $z^3 = <<(x - c)**3>>$. Then the mean is
    $<<g[0]>> <<signed(g[1])>>(<<x - c>>) <<signed(g[2])>>(<<(x - c)**2>>)
    <<signed(g[3])>>(<<(x - c)**3>>) = <<g[0]>> <<signed(g[1] * (x - c))>>
    <<signed(g[2] * (x - c)**2)>> <<signed(g[3] * (x - c)**3)>> = <<van_upkeep>>$ hundred
    dollars."""
    z = x - c
    return g[0] + g[1] * z + g[2] * z**2 + g[3] * z**3


centered_function = Exercise(
    "centered-function",
    "From any age to a prediction",
    f"""{CENTERED_UPKEEP_MODEL} {LIST_OF_COEFFICIENTS}
    Complete `upkeep_at`, so that it takes an **age** and returns the fitted mean.
    """,
    givens=CENTERED_UPKEEP,
    draw=centered_cubic,
    hints=["Add a line above the `return` that computes `z`.", "Then use only `z` and `g`."],
)


@centered_function.part(
    Function,
    *map(as_function_of_age, EVALUATING_A_CENTERED_MODEL),
    Misconception(
        "cube-loses-sign",
        lambda g, c: lambda x: polyval(x - c, g[:3]) + g[3] * abs(x - c) ** 3,
        "Below the center $z^3$ is negative: an odd power keeps the sign.",
    ),
    probes=lambda c: [c + offset for offset in (3, 0, -2, -3.5, 1, -20)],
    points=2,
)
def upkeep_at(g: list[float], c: float) -> Callable[[float], float]:
    """Center the age with the model's own $c$, and then use the powers of $z$."""

    def upkeep_at(age: float) -> float:
        z = age - c
        return g[0] + g[1] * z + g[2] * z**2 + g[3] * z**3

    return upkeep_at


what_centering_changes = Exercise(
    "what-centering-changes",
    "What changes?",
    """
    A cubic with all its lower terms is fitted in $x$, and again in $z = x - <<_c>>$. Which of
    these will generally differ between the two fits? Pick all that apply.
    """,
    givens={"_c": 10},
    draw=lambda rng: {"_c": rng.randint(5, 60)},
    hints=["Both fits describe one curve.", "Each power hands shares down to the lower ones only."],
)


@what_centering_changes.choice(
    Option(
        "the intercept",
        "intercept-thought-fixed",
        "The intercept is the mean where the ruler reads zero, and that place has moved.",
    ),
    Option(
        "the fitted values",
        "centering-changes-fit",
        "Centering describes the same curve from a new origin. Does any van's prediction move?",
    ),
    Option(
        "the coefficient of the first power",
        "only-intercept-moves",
        "The square and the cube have cross terms. Which coefficients receive them?",
    ),
    Option(
        "the coefficient of the third power",
        "top-coefficient-moves",
        "A coefficient changes only by receiving a share from a higher power.",
    ),
)
def changed_by_centering() -> list[str]:
    """The curve stays, and so does the top coefficient, which has no higher power to receive
    from. Every lower coefficient can change."""
    return ["A", "C"]


keep_lower_terms = Exercise(
    "keep-lower-terms",
    "Drop the linear term?",
    r"""
    An analyst fits $\gamma_0 + \gamma_2 z^2$ with $z = x - <<_c>>$, leaving out the term in $z$.
    (The $\gamma$s are the centered model's coefficients.) What has that assumed?
    """,
    givens={"_c": 10},
    draw=lambda rng: {"_c": rng.randint(5, 60)},
    hints=["Find the slope of this model, as a formula in $z$.", "Where is that slope zero?"],
)


@keep_lower_terms.choice(
    Option(
        "Nothing: the fitted curve is the same as with the term.",
        "lower-term-dropped",
        "Without that term the curve has one way fewer to move. Where must its slope be zero?",
    ),
    Option(
        "That the curve turns at $x = 0$.",
        "vertex-left-in-z",
        "The slope is zero where $z = 0$. Which $x$ is that?",
    ),
    Option(
        "That the mean is zero at $x = <<_c>>$.",
        "level-for-slope",
        r"The mean there is $\gamma_0$, which is free. Something else is forced to be zero.",
    ),
    Option("That the curve turns at $x = <<_c>>$."),
)
def hidden_assumption() -> str:
    r"""The slope is $2\gamma_2 z$, which is zero at $z = 0$ whatever the data say."""
    return "D"


explain_centering = Exercise(
    "explain-centering",
    "Reassure a colleague",
    f"""{CENTERED_UPKEEP_MODEL}
    A colleague saw other coefficients before the ages were centered, and fears that the forecasts
    have changed. Reply in two or three sentences, and say what the first two coefficients now mean.
    """,
    givens=CENTERED_UPKEEP,
    draw=centered_cubic,
    hints=["What happens to the curve?", "Put $z = 0$ into the model, and into its slope."],
)
explain_centering.written(
    "reply_to_colleague",
    """
    No forecast has changed: it is the same curve, with age counted from <<c>> years instead of from
    zero. The first number now says that vans aged <<c>> cost <<100 * g[0]>> dollars a year on
    average. The second says that, at that age, upkeep is rising at about <<100 * g[1]>> dollars for
    each further year.
    """,
    [
        "says that the predictions are the same;",
        "reads the constant as the mean at the center, in dollars;",
        "reads the next coefficient as the slope at the center, and not at every age.",
    ],
)
