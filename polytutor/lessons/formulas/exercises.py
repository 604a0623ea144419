"""Exercises on R's formulas, and on Python's traps."""

from collections.abc import Callable
from random import Random

import numpy as np

import polytutor as pt
from polytutor.checking import Formula, Function, Number, Range
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import WRITING_A_QUADRATIC_FORMULA, column_names, service_cost

read_r_range = Exercise(
    "read-r-range",
    "Read some R",
    """
    Set `printed_range` to the two numbers that this R code prints.

    ```r
    d <- data.frame(x = c(<<x>>))
    d$x2 <- d$x^2
    range(d$x2)
    ```
    """,
    givens={"x": np.array([-5, -1, 2, 3])},
    draw=lambda rng: {
        "x": np.array(
            [-rng.randint(6, 12), -rng.randint(1, 5), *sorted(rng.sample(range(1, 9), 2))]
        )
    },
    hints=["`c(...)` lists the values of the column. Square each.", "Then pick the two extremes."],
)


@read_r_range.part(
    Range,
    Misconception(
        "endpoints-only",
        lambda x: sorted(x[[0, -1]] ** 2),
        "You squared the first and the last value. The smallest square comes from between them.",
    ),
    Misconception(
        "interval-for-observed",
        lambda x: (0, max(x**2)),
        "`range` looks only at the values in the column, and none of them is 0.",
    ),
    Misconception(
        "negative-square-bound",
        lambda x: (-(x[0] ** 2), x[-1] ** 2),
        "`d$x^2` squares each value with its sign, so no result is negative.",
    ),
    Misconception(
        "caret-thought-ignored",
        lambda x: (min(x), max(x)),
        "That is the range of `x`. Outside a formula, R's `^` is an ordinary power.",
    ),
)
def printed_range(x: np.ndarray) -> tuple[float, float]:
    """The new column is <<x**2>>, and `range` gives its minimum and its maximum."""
    return (min(x**2), max(x**2))


quadratic_formula = Exercise(
    "quadratic-formula",
    "Write a quadratic",
    """
    A data frame has only the columns `<<response>>` and `<<predictor>>`. Set `raw_quadratic` to
    the R formula that models `<<response>>` with an intercept, `<<predictor>>` and its square.
    """,
    givens={"response": "y", "predictor": "x"},
    draw=column_names,
    hints=[
        "Start with `<<response>> ~ <<predictor>>`, and add a second term.",
        "The second term is arithmetic, so it needs `I()` round it.",
    ],
)


@quadratic_formula.part(Formula, *WRITING_A_QUADRATIC_FORMULA)
def raw_quadratic(response: str, predictor: str) -> str:
    """`<<raw_quadratic>>`. The intercept comes unasked, and `I()` makes the caret a power."""
    return f"{response} ~ {predictor} + I({predictor}^2)"


def partly_protected(rng: Random) -> dict[str, str]:
    """A formula whose lower powers are bare, and whose higher ones are inside `I()`."""
    bare = rng.randint(3, 5)
    powers = range(2, bare + rng.randint(2, 5))
    terms = [f"x^{k}" if k <= bare else f"I(x^{k})" for k in powers]
    return {"formula": " + ".join(["y ~ x", *rng.sample(terms, len(terms))])}


count_the_columns = Exercise(
    "count-the-columns",
    "Count the columns",
    """
    `x` is numeric. Set `column_count` to the number of columns, the intercept included, in the
    model matrix of the R formula `<<formula>>`.
    """,
    givens={"formula": "y ~ x + x^2 + x^3 + I(x^4)"},
    draw=partly_protected,
    hints=["Take the terms one at a time. Which are just `x` again?", "Repeats count once."],
)


@count_the_columns.part(
    Number,
    Misconception(
        "formula-caret",
        lambda formula: 2 + formula.count("^"),
        "You counted every term. A caret outside `I()` makes no power, and no new column.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda formula: 1 + formula.count("I("),
        "Have you counted the intercept, which R adds unasked?",
    ),
    unit="columns",
)
def column_count(formula: str) -> int:
    """Each bare power collapses to `x`. That leaves the intercept, `x` and one column for each
    `I()`: <<column_count>> in all."""
    rows = {"x": [1, 2, 3], "y": [0, 0, 0]}
    return len(pt.model_matrix(formula, rows).columns)


centered_formula = Exercise(
    "centered-formula",
    "Write a centered cubic",
    """
    A data frame has the columns `<<response>>` and `x`, and a third made by `d$z <- d$x - <<_c>>`.
    Set `centered_cubic_formula` to the R formula whose coefficients are those of $1$, $z$, $z^2$
    and $z^3$.
    """,
    givens={"response": "y", "_c": 6},
    draw=lambda rng: {"response": column_names(rng)["response"], "_c": rng.randint(3, 40)},
    hints=["You need three terms, all in `z`.", "Each power gets an `I()` of its own."],
)


@centered_formula.part(
    Formula,
    Misconception(
        "formula-caret",
        lambda response: f"{response} ~ z + z^2 + z^3",
        "That makes only the column `z`. Outside `I()`, a caret is not a power.",
    ),
    Misconception(
        "lower-term-dropped",
        lambda response: f"{response} ~ I(z^3)",
        "R does not fill in the lower powers. List each of them.",
    ),
    Misconception(
        "square-term-left-out",
        lambda response: f"{response} ~ z + I(z^3)",
        "The square is missing. A cubic keeps all its lower powers.",
    ),
    where=lambda _c: {"z": f"x - {_c}"},
)
def centered_cubic_formula(response: str) -> str:
    """`<<centered_cubic_formula>>`, or `<<response>> ~ poly(z, 3, raw = TRUE)`."""
    return f"{response} ~ z + I(z^2) + I(z^3)"


poly_or_raw = Exercise(
    "poly-or-raw",
    "Orthogonal or raw?",
    """
    The same data are fitted with `y ~ poly(x, <<_degree>>)` and with
    `y ~ poly(x, <<_degree>>, raw = TRUE)`. Which are the same in both fits? Pick all that apply.
    """,
    givens={"_degree": 3},
    draw=lambda rng: {"_degree": rng.randint(2, 6)},
    hints=[
        "The columns differ, but they can build the same curves.",
        "What depends only on the curve?",
    ],
)


@poly_or_raw.choice(
    Option(
        "the prediction at a new $x$",
        "basis-changes-fit",
        "Both sets of columns build the same curves, so both fits choose the same best one.",
    ),
    Option(
        "the coefficient of the first column after the intercept",
        "orthogonal-read-as-raw",
        "Without `raw = TRUE` that column is a shifted and rescaled $x$, not $x$ itself.",
    ),
    Option(
        "the residuals (each $y$ minus its fitted mean)",
        "orthogonal-fits-better",
        "Orthogonal columns are easier on the arithmetic, but fit neither better nor worse.",
    ),
    Option(
        "the intercept",
        "intercept-thought-fixed",
        "The raw intercept is the curve at $x = 0$. The orthogonal one is the mean of $y$.",
    ),
)
def same_in_both() -> list[str]:
    """Whatever depends only on the curve is the same. The coefficients depend on the columns."""
    return ["A", "C"]


repair_the_python = Exercise(
    "repair-the-python",
    "Repair the Python",
    """
    This function should return $<<b0>> - <<b2>>(x - <<c>>)^2$, but it was copied from R in a hurry.
    Write a working `hill`.

    ```py
    def hill(x):
        return <<b0>> - <<b2>> * x - <<c>> ^ 2
    ```
    """,
    givens={"b0": 20, "b2": 3, "c": 4},
    draw=lambda rng: {"b0": rng.randint(10, 60), "b2": rng.randint(2, 7), "c": rng.randint(3, 9)},
    hints=["There are two faults.", "One is the caret. The other is *what* gets squared."],
)


@repair_the_python.part(
    Function,
    Misconception(
        "bracket-lost",
        lambda b0, b2, c: lambda x: b0 - b2 * x - c**2,
        "The power works now, but it squares only <<c>>. Bracket the whole of what is squared.",
    ),
    Misconception(
        "minus-dropped",
        lambda b0, b2, c: lambda x: b0 + b2 * (x - c) ** 2,
        "That is a valley. Here `b2` is positive, so its term must be taken away.",
    ),
    Misconception(
        "caret-binds-last",
        lambda b0, b2, c: lambda x: b0 - b2 * (x - c) ^ 2,
        "The caret is still there. It is XOR, and is applied last of all. Use `**`.",
    ),
    probes=[7, 0, 1, -3, 12],
    points=2,
)
def hill(b0: float, b2: float, c: float) -> Callable[[float], float]:
    """Use `**` for the power, and bracket `x - c` so that the difference is what gets squared."""

    def hill(x: float) -> float:
        return b0 - b2 * (x - c) ** 2

    return hill


polyfit_order = Exercise(
    "polyfit-order",
    "Read numpy's coefficients",
    """
    `np.polyfit(scores, costs, deg=2)` returned `[<<returned>>]`. Set `polyfit_mean` to the fitted
    mean at score <<x>>.
    """,
    givens={"returned": [-0.04, 0.56, 3], "x": 4},
    draw=lambda rng: {"returned": [*service_cost(rng).values()][::-1], "x": rng.randint(3, 5)},
    hints=["Which of the three numbers is the intercept?", "`polyfit` lists $x^2$, $x$, constant."],
)


@polyfit_order.part(
    Number,
    Misconception(
        "polyfit-order",
        lambda returned, x: np.polyval(returned[::-1], x),
        "You read the first number as the intercept. `polyfit` puts the highest power first.",
    ),
    Misconception(
        "square-forgotten",
        lambda returned, x: (returned[0] + returned[1]) * x + returned[2],
        "The first number multiplies $x^2$, and you have multiplied it by $x$.",
    ),
)
def polyfit_mean(returned: list[float], x: float) -> float:
    """The model is $<<poly(returned[::-1])>>$, which is <<polyfit_mean>> at $x = <<x>>$."""
    b2, b1, b0 = returned
    return b0 + b1 * x + b2 * x**2


explain_the_caret = Exercise(
    "explain-the-caret",
    "Review a colleague's model",
    """
    A colleague fitted `<<_response>> ~ <<_predictor>> + <<_predictor>>^2` in R. The output has no
    row for the square, so he reports that R found no curvature. Put him right in two or three
    sentences.
    """,
    givens={"_response": "cost", "_predictor": "score"},
    draw=lambda rng: {f"_{role}": name for role, name in column_names(rng).items()},
    hints=["Which model did R really fit?", "What should he type, and how can he check it?"],
)
explain_the_caret.written(
    "review_comment",
    """
    R never looked for curvature: in a formula the caret combines terms, so your model is just a
    straight line in <<_predictor>>. Refit it with `I(<<_predictor>>^2)` as the second term, and
    check that the output now has three coefficients. Only then can you judge the bend.
    """,
    [
        "says that a straight line was fitted, so curvature was never tested;",
        "gives the cause: the caret is a formula operator;",
        "gives a working formula, with `I()` or `poly()`.",
    ],
)
