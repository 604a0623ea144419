"""Five closing questions on Part I, and a piece of faulty work for each of its five traps."""

from random import Random
from typing import Any

import numpy as np

from polytutor.checking import Formula, Number, Numbers, Range
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import (
    CENTERING_VALUES,
    EVALUATING_A_CENTERED_MODEL,
    EVALUATING_A_QUADRATIC,
    SHIFTING_A_RANGE,
    SQUARING_A_CENTERED_RANGE,
    SQUARING_CENTERED_VALUES,
    SQUARING_VALUES,
    WRITING_A_QUADRATIC_FORMULA,
    around_a_center,
    column_names,
    nonzero,
    service_cost,
)

Pair = tuple[float, float]

review_squares = Exercise(
    "review-squares",
    "Squares and ranges",
    """
    A predictor has the observed values <<x>>. Set `three_squares` to its $x^2$ feature,
    `observed_x_range` to the range of $x$, and `observed_x2_range` to the range of $x^2$.
    """,
    givens={"x": np.array([3, 5, 7])},
    draw=lambda rng: {"x": np.array(sorted(rng.sample(range(3, 16), 3)))},
    hints=["Square each value.", "A range is a pair: the minimum, then the maximum."],
)


@review_squares.part(Numbers, *SQUARING_VALUES)
def three_squares(x: np.ndarray) -> np.ndarray:
    """The squares are <<three_squares>>."""
    return x**2


@review_squares.part(
    Range,
    Misconception(
        "range-as-width",
        lambda x: (0, max(x) - min(x)),
        "That gives the width. A range here is the smallest value and the largest.",
    ),
)
def observed_x_range(x: np.ndarray) -> Pair:
    """$x$ runs from <<x[0]>> to <<x[-1]>>."""
    return (min(x), max(x))


@review_squares.part(
    Range,
    Misconception(
        "square-always-from-zero",
        lambda x: (0, max(x) ** 2),
        "No observed $x$ is 0, so no observed square is.",
    ),
)
def observed_x2_range(three_squares: np.ndarray) -> Pair:
    """$x^2$ runs from <<three_squares[0]>> to <<three_squares[-1]>>."""
    return (min(three_squares), max(three_squares))


review_change = Exercise(
    "review-change",
    "Two changes",
    """
    Let $f(x) = <<poly([b0, b1, b2])>>$. Set `both_means` to $f(<<x[0]>>)$ and $f(<<x[1]>>)$, and
    `first_change` to the change in $f$ from <<x[0]>> to <<x[1]>>. Then set `second_change` to the
    change from <<x[1]>> to <<last>>.
    """,
    givens={"b0": 4, "b1": 2, "b2": -0.25, "x": np.array([2, 6]), "last": 9},
    draw=lambda rng: {
        "b0": rng.randint(2, 9),
        "b1": rng.randint(2, 5),
        "b2": -rng.choice([0.1, 0.2, 0.25, 0.5]),
        "x": np.array([rng.randint(1, 3), rng.randint(5, 7)]),
        "last": rng.randint(9, 10),
    },
    hints=["Compute $f$ at all three points.", "Each change is the later value minus the earlier."],
)


@review_change.part(Numbers, *EVALUATING_A_QUADRATIC)
def both_means(b0: float, b1: float, b2: float, x: np.ndarray) -> np.ndarray:
    """$f(<<x[0]>>) = <<both_means[0]>>$ and $f(<<x[1]>>) = <<both_means[1]>>$."""
    return b0 + b1 * x + b2 * x**2


@review_change.part(
    Number,
    Misconception(
        "linear-coefficient-as-effect",
        lambda b1, x: b1 * (x[1] - x[0]),
        "That counts only the $x$ term. Subtract the two fitted means.",
    ),
    Misconception(
        "unit-change-times-k",
        lambda b1, b2, x: (x[1] - x[0]) * (b1 + b2 * (2 * x[0] + 1)),
        "You multiplied the first one-unit change by the number of steps, but the steps differ.",
    ),
    Misconception(
        "square-of-the-step",
        lambda b1, b2, x: b1 * (x[1] - x[0]) + b2 * (x[1] - x[0]) ** 2,
        "The change in $x^2$ is not the square of the change in $x$.",
    ),
    Misconception(
        "slope-for-unit-change",
        lambda b1, b2, x: (x[1] - x[0]) * (b1 + 2 * b2 * x[0]),
        "That follows the slope at <<x[0]>> in a straight line, but the curve bends.",
    ),
)
def first_change(both_means: np.ndarray) -> float:
    """After minus before is $<<first_change>>$."""
    return both_means[1] - both_means[0]


@review_change.part(
    Number,
    Misconception(
        "change-reversed",
        lambda b0, b1, b2, last, both_means: both_means[1] - (b0 + b1 * last + b2 * last**2),
        "You subtracted the wrong way round. A change is *after* minus *before*.",
    ),
    Misconception(
        "linear-coefficient-as-effect",
        lambda b1, x, last: b1 * (last - x[1]),
        "That counts only the $x$ term. Subtract the two fitted means.",
    ),
    Misconception(
        "level-for-change",
        lambda b0, b1, b2, last: b0 + b1 * last + b2 * last**2,
        "That is $f(<<last>>)$ itself. Now subtract the value that you started from.",
    ),
    Misconception(
        "slope-for-unit-change",
        lambda b1, b2, x, last: (last - x[1]) * (b1 + 2 * b2 * x[1]),
        "That follows the slope at <<x[1]>> in a straight line, but the curve bends.",
    ),
    Misconception(
        "unit-change-times-k",
        lambda b1, b2, x, last: (last - x[1]) * (b1 + b2 * (2 * x[1] + 1)),
        "You multiplied the first step by <<last - x[1]>>, but the later steps are different.",
    ),
    Misconception(
        "square-of-the-step",
        lambda b1, b2, x, last: b1 * (last - x[1]) + b2 * (last - x[1]) ** 2,
        "$x^2$ changes by $<<last>>^2 - <<x[1]>>^2$, which is not $(<<last>> - <<x[1]>>)^2$.",
    ),
)
def second_change(b0: float, b1: float, b2: float, last: float, both_means: np.ndarray) -> float:
    """$f(<<last>>) = <<second_change + both_means[1]>>$, a change of $<<second_change>>$."""
    return b0 + b1 * last + b2 * last**2 - both_means[1]


review_centering = Exercise(
    "review-centering",
    "One value, centered",
    """
    Let $x = <<x>>$, $c = <<c>>$ and $z = x - c$. Set `z_value` to $z$ and `z_squared` to $z^2$.
    Then set `square_terms` to a list of the three terms of $(c + z)^2$, multiplied out, as
    numbers: first the one without $z$, and last the one without $c$.
    """,
    givens={"x": 8, "c": 5},
    draw=lambda rng: {"x": rng.randint(10, 18), "c": rng.randint(3, 9)},
    hints=["Subtract, then square.", "The three terms must add up to $x^2 = <<x**2>>$."],
)


@review_centering.part(Number, *CENTERING_VALUES)
def z_value(x: float, c: float) -> float:
    """$z = <<x>> - <<c>> = <<z_value>>$."""
    return x - c


@review_centering.part(Number, *SQUARING_CENTERED_VALUES)
def z_squared(z_value: float) -> float:
    """$z^2 = <<z_squared>>$."""
    return z_value**2


@review_centering.part(
    Numbers,
    Misconception(
        "cross-term-not-doubled",
        lambda c, z_value: [c**2, c * z_value, z_value**2],
        "The product $cz$ occurs twice, once from each bracket.",
    ),
    Misconception(
        "cross-term-lost",
        lambda c, z_value: [c**2, z_value**2],
        "Those two do not add up to $x^2$. The cross term belongs between them.",
    ),
)
def square_terms(c: float, z_value: float) -> list[float]:
    """$c^2 + 2cz + z^2 = <<square_terms | join(" + ")>> = <<x**2>>$, which is $x^2$."""
    return [c**2, 2 * c * z_value, z_value**2]


review_formula = Exercise(
    "review-formula",
    "A raw quadratic in R",
    """
    Set `r_quadratic` to the R formula that models `<<response>>` as a quadratic in raw powers of
    `<<predictor>>`. Then set `caret_reason` to the reason why a bare `<<predictor>>^2` fails.
    """,
    givens={"response": "y", "predictor": "x"},
    draw=column_names,
    hints=["The square needs protecting.", "What job does `^` have in `(a + b)^2`?"],
)


@review_formula.part(Formula, *WRITING_A_QUADRATIC_FORMULA)
def r_quadratic(response: str, predictor: str) -> str:
    """The formula is `<<r_quadratic>>`."""
    return f"{response} ~ {predictor} + I({predictor}^2)"


@review_formula.choice(
    Option(
        "R stops with an error.",
        "caret-thought-an-error",
        "It would be safer if it did. R accepts the formula without complaint.",
    ),
    Option("In a formula the caret crosses terms, and one term crossed with itself is unchanged."),
    Option(
        "In R the caret is XOR.",
        "python-caret-in-r",
        "That is Python's trap. In R's ordinary arithmetic the caret is a power.",
    ),
    Option(
        "It makes an orthogonal square instead of a raw one.",
        "caret-thought-orthogonal",
        "Orthogonal columns come from `poly()`. Does the bare caret make any new column?",
    ),
)
def caret_reason() -> str:
    """Outside `I()`, `<<predictor>>^2` means the same as `<<predictor>>`."""
    return "B"


def centered_quadratic(rng: Random) -> dict[str, Any]:
    """A quadratic in z over an interval, to be evaluated at its two ends."""
    ends = around_a_center(rng)
    g = [rng.randint(2, 9), nonzero(rng, 9) / 10, nonzero(rng, 9) / 100]
    return ends | {"g": g, "x": np.array([ends["high"], ends["low"]])}


review_centered_model = Exercise(
    "review-centered-model",
    "A centered model",
    """
    $x$ takes every value from <<low>> to <<high>>, and $z = x - <<c>>$. Set `shifted_range` to the
    range of $z$ and `shifted_square_range` to that of $z^2$. Then set `end_means` to the values of
    $<<poly(g, "z")>>$ at $x = <<x[0]>>$ and at $x = <<x[1]>>$, in that order.
    """,
    givens={"low": 1, "high": 5, "c": 3, "g": [3, -0.2, 0.05], "x": np.array([5, 1])},
    draw=centered_quadratic,
    hints=["Does the range of $z$ contain zero?", "Turn each $x$ into $z$ before using the model."],
)


@review_centered_model.part(Range, *SHIFTING_A_RANGE)
def shifted_range(low: float, high: float, c: float) -> Pair:
    """$z$ runs from $<<low - c>>$ to $<<high - c>>$."""
    return (low - c, high - c)


@review_centered_model.part(Range, *SQUARING_A_CENTERED_RANGE)
def shifted_square_range(shifted_range: Pair) -> Pair:
    """It passes through 0, so $z^2$ runs from 0 to <<shifted_square_range[1]>>."""
    left, right = shifted_range
    return (0 if left <= 0 <= right else min(left**2, right**2), max(left**2, right**2))


@review_centered_model.part(Numbers, *EVALUATING_A_CENTERED_MODEL)
def end_means(g: list[float], c: float, x: np.ndarray) -> np.ndarray:
    """At $z = <<x[0] - c>>$ the model gives <<end_means[0]>>, and at $z = <<x[1] - c>>$ it gives
    <<end_means[1]>>."""
    z = x - c
    return g[0] + g[1] * z + g[2] * z**2


trap_constant_effect = Exercise(
    "trap-constant-effect",
    "The report on effects",
    """
    What is wrong here?

    > Mean cost, in thousands of dollars, is $<<poly([_b0, _b1, _b2])>>$. So a pump with score 4
    > costs on average <<1000 * _b1>> dollars more than one with score 3.
    """,
    givens={"_b0": 3, "_b1": 0.8, "_b2": -0.06},
    draw=lambda rng: {f"_{name}": value for name, value in service_cost(rng).items()},
    hints=[
        "Work out the change from 3 to 4 yourself.",
        "Which terms differ between the two pumps?",
    ],
)


@trap_constant_effect.choice(
    Option("It ignores the change in the $x^2$ term, from 9 to 16."),
    Option(
        "It should add the two coefficients, to get <<1000 * (_b1 + _b2)>> dollars.",
        "add-the-coefficients",
        "That would be right only if $x^2$ rose by 1 when $x$ does.",
    ),
    Option(
        "It should add the intercept to the change.",
        "intercept-kept-in-change",
        "Both pumps have the same intercept, so it cancels.",
    ),
    Option(
        "Nothing: the coefficient of $x$ is the effect of one more point.",
        "linear-coefficient-as-effect",
        "That reading needs every other column to stay fixed. Can it here?",
    ),
)
def effect_fault() -> str:
    """The change is $<<_b1>> <<signed(_b2)>>(16 - 9) = <<_b1 + 7 * _b2>>$ thousand dollars."""
    return "A"


trap_mixed_powers = Exercise(
    "trap-mixed-powers",
    "The report on a prediction",
    """
    Which of the analyst's steps is wrong?

    > The model is $12 + 0.5z + 0.1z^2$, with $z = x - <<_c>>$. We predict at $x = <<_c + _z>>$.
    """,
    givens={"_c": 10, "_z": 3},
    draw=lambda rng: {"_c": rng.randint(5, 15), "_z": rng.randint(3, 6)},
    hints=["Redo each step without looking at the analyst's.", "What exactly is being squared?"],
)


@trap_mixed_powers.choice(
    Option(
        "Finding the first feature, $z = <<_z>>$.",
        "c-minus-x",
        "That step is sound: $z$ is $x$ minus the center.",
    ),
    Option("Finding the second feature, $<<_c + _z>>^2 = <<(_c + _z)**2>>$."),
    Option(
        "Multiplying the first feature by its coefficient, to get <<0.5 * _z>>.",
        "x-into-centered-model",
        "That step is sound: the coefficient belongs to $z$, and not to $x$.",
    ),
    Option(
        "No step is wrong.",
        "raw-square-as-centered",
        "The arithmetic is right, but one feature is not the one that the model asks for.",
    ),
)
def prediction_fault() -> str:
    """The second feature is $z^2 = <<_z**2>>$. The analyst used the raw square."""
    return "B"


trap_endpoints = Exercise(
    "trap-endpoints",
    "The report on a range",
    """
    What is wrong here?

    > $z$ takes every value from $-<<_below>>$ to $<<_above>>$. Since
    > $(-<<_below>>)^2 = <<_below**2>>$ and $<<_above>>^2 = <<_above**2>>$, the feature $z^2$ runs
    > from <<_below**2>> to <<_above**2>>.
    """,
    givens={"_below": 3, "_above": 5},
    draw=lambda rng: {"_below": rng.randint(2, 5), "_above": rng.randint(6, 12)},
    hints=["Sketch $z^2$ over the interval.", "Try a $z$ between the ends, such as 1."],
)


@trap_endpoints.choice(
    Option(
        "The lower end should be $-<<_below**2>>$.",
        "negative-square-bound",
        "A square is never negative. The analyst squared that end correctly.",
    ),
    Option(
        "The upper end should be <<(_below + _above)**2>>.",
        "range-as-width",
        "That squares the width of the interval. No $z$ is that far from zero.",
    ),
    Option("The minimum is not at either end."),
    Option(
        "Nothing: a power is always most extreme at the ends.",
        "endpoints-only",
        "That holds for a curve that never turns. Does $z^2$ turn in this interval?",
    ),
)
def range_fault() -> str:
    """The interval contains 0, so $z^2$ runs from 0 to <<_above**2>>."""
    return "C"


trap_more_powers = Exercise(
    "trap-more-powers",
    "The report on the degree",
    """
    What is wrong here?

    > On our <<_pumps>> pumps, degree <<_degree>> has smaller errors than degree 2. So it will
    > predict next year's pumps better.
    """,
    givens={"_pumps": 12, "_degree": 8},
    draw=lambda rng: {"_pumps": rng.randint(12, 25), "_degree": rng.randint(6, 10)},
    hints=["Could the higher degree ever have had larger errors on these same pumps?"],
)


@trap_more_powers.choice(
    Option(
        "Nothing: smaller errors mean a better model.",
        "degree-by-training-error",
        "These errors are on the very pumps that the curve was bent to fit.",
    ),
    Option(
        "The powers should have been centered, which would stop the overfitting.",
        "centering-changes-fit",
        "Centering leaves the fitted curve exactly as it was.",
    ),
    Option(
        "A degree above 2 can never predict better.",
        "high-degree-always-worse",
        "It can, if the mean really has that shape and there are enough data to show it.",
    ),
    Option("Extra powers reduce the errors on the fitted data even when they only follow noise."),
)
def degree_fault() -> str:
    """The larger model could not have lost this comparison. A fair one uses data that neither
    model was fitted to."""
    return "D"


trap_formula_operator = Exercise(
    "trap-formula-operator",
    "The report's R code",
    """
    What is wrong here?

    > To avoid the caret, we fitted the quadratic as
    > `lm(<<_response>> ~ <<_predictor>> + <<_predictor>>*<<_predictor>>, data = d)`.
    """,
    givens={"_response": "cost", "_predictor": "score"},
    draw=lambda rng: {f"_{role}": name for role, name in column_names(rng).items()},
    hints=["What does `a * b` stand for in a formula?", "Now let `a` and `b` be the same column."],
)


@trap_formula_operator.choice(
    Option(
        "Nothing: a column times itself is its square.",
        "self-interaction",
        "In arithmetic it is. But in a formula `*` combines terms, just as the caret does.",
    ),
    Option("It fits only a straight line."),
    Option(
        "It has no intercept.",
        "intercept-thought-missing",
        "R adds the intercept unless the formula says `- 1` or `0 +`.",
    ),
    Option(
        "It has the square, but loses the first power.",
        "star-thought-product",
        "`a * b` keeps `a` and `b`. The question is what becomes of `a:b` when they are the same.",
    ),
)
def formula_fault() -> str:
    """`<<_predictor>>*<<_predictor>>` collapses to `<<_predictor>>`. The product needs `I()`."""
    return "B"
