"""Fresh questions on R's formulas, and on Python's traps."""

from collections.abc import Callable
from random import Random

import numpy as np

from polytutor.checking import Formula, Function, Number, Numbers, Range
from polytutor.checking.exercise import Misconception
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.settings import (
    COLUMNS,
    SETTINGS,
    Drawn,
    Setting,
    centered,
    columns,
    quadratic,
    y_unit,
)

BARE_CARET = "Outside `I()`, a caret combines terms, and makes no power."
LOWER_POWERS = "R does not fill in the lower powers. List each of them."

read_some_r = Variant(
    "read-r-range",
    "Read some R",
    """
    Set `r_prints` to the two numbers that this R code prints.

    ```r
    d <- data.frame(<<s.predictor>> = c(<<x>>))
    d$feature <- (d$<<s.predictor>> - <<c>>)^<<power>>
    range(d$feature)
    ```
    """,
    [
        "`c(...)` lists the values of the column. Work out the feature for each, and pick the "
        "extremes."
    ],
    lambda rng, s: {"x": s.xs(rng, 4), "c": s.center(rng), "power": rng.choice([2, 2, 3])},
    SETTINGS,
)


@read_some_r.part(
    Range,
    Misconception(
        "endpoints-only",
        lambda x, c, power: sorted((x[[0, -1]] - c) ** 2) if power == 2 else None,
        "You used the first and the last value. The smallest square comes from between them.",
    ),
    Misconception(
        "interval-for-observed",
        lambda x, c, power: (0, max(abs(x - c) ** power)),
        "`range` looks only at the values in the column. Is its least really 0?",
    ),
    Misconception(
        "caret-thought-ignored",
        lambda x, c: (min(x - c), max(x - c)),
        "Outside a formula, R's `^` is an ordinary power.",
    ),
)
def r_prints(x: np.ndarray, c: float, power: int) -> tuple[float, float]:
    """The new column is $<<(x - c)**power>>$, and `range` gives its minimum and its maximum."""
    feature = (x - c) ** power
    return (min(feature), max(feature))


def each_power(response: str, variable: str, degree: int, term: str) -> str:
    """A formula with the variable itself, and then this term for each higher power."""
    higher = (term.format(x=variable, k=k) for k in range(2, degree + 1))
    return " + ".join([f"{response} ~ {variable}", *higher])


to_the_formula = Variant(
    "quadratic-formula",
    "Write a polynomial in R",
    f"""{COLUMNS}
    Set `raw_formula` to the R formula that models $y$ as a polynomial of degree <<degree>> in raw
    powers of $x$, with its intercept and all lower powers.
    """,
    [
        "Start with `<<response>> ~ <<predictor>>`, and add a term for each higher power.",
        "Each of those is arithmetic, so it needs `I()` round it.",
    ],
    lambda rng, s: columns(rng, s) | {"degree": rng.randint(2, 4)},
    SETTINGS,
)


@to_the_formula.part(
    Formula,
    Misconception(
        "formula-caret",
        lambda response, predictor, degree: each_power(response, predictor, degree, "{x}^{k}"),
        BARE_CARET,
    ),
    Misconception(
        "lower-term-dropped",
        lambda response, predictor, degree: f"{response} ~ I({predictor}^{degree})",
        LOWER_POWERS,
    ),
)
def raw_formula(response: str, predictor: str, degree: int) -> str:
    """`<<raw_formula>>`. The intercept comes unasked, and `I()` makes each caret a power."""
    powers = [f"I({predictor}^{power})" for power in range(2, degree + 1)]
    return " + ".join([f"{response} ~ {predictor}", *powers])


from_the_output = Variant(
    "quadratic-formula",
    "Read what R fitted",
    f"""{COLUMNS}
    R is given `<<s.response>> ~ I(<<s.predictor>>^2) + <<s.predictor>> + <<s.predictor>>^3`, and
    its coefficients, in the order that it prints them, are $<<[b0, b2, b1]>>$. Set `r_prediction`
    to the fitted mean at $x = <<x>>$. Do not round.
    """,
    [
        "Which of the three terms makes no new column?",
        "R prints the intercept, and then the columns in the order of the formula.",
    ],
    lambda rng, s: quadratic(rng, s) | {"x": s.x(rng)},
    SETTINGS,
)


@from_the_output.part(
    Number,
    Misconception("formula-caret", lambda b0, b1, b2, x: b0 + b2 * x**2 + b1 * x**3, BARE_CARET),
    Misconception(
        "givens-swapped",
        lambda b0, b1, b2, x: b0 + b2 * x + b1 * x**2,
        "R keeps the formula's order, and here the square comes first.",
    ),
    unit=y_unit,
)
def r_prediction(b0: float, b1: float, b2: float, x: float) -> float:
    """The bare `^3` collapses to `<<s.predictor>>`, so the model is $<<poly([b0, b1, b2])>>$, which
    is <<r_prediction>> at $x = <<x>>$."""
    return b0 + b1 * x + b2 * x**2


def mixed_terms(rng: Random, s: Setting) -> Drawn:
    """A formula in which some terms are `protected` powers and the `bare` ones add nothing."""
    x, powers = s.predictor, rng.sample(range(2, 8), 6)
    protected, bare = rng.randint(1, 4), rng.randint(1, 2)
    terms = [f"I({x}^{k})" for k in powers[:protected]]
    terms += rng.sample([f"{x}^{powers[-1]}", f"{x}^{powers[-2]}", f"{x}:{x}"], bare)
    rng.shuffle(terms)
    return {
        "formula": " + ".join([f"{s.response} ~ {x}", *terms]),
        "protected": protected,
        "bare": bare,
    }


how_many_columns = Variant(
    "count-the-columns",
    "Count the columns",
    """
    `<<s.predictor>>` is numeric. Set `matrix_width` to the number of columns, the intercept
    included, in the model matrix of the R formula `<<formula>>`.
    """,
    ["Take the terms one at a time. Which are just `<<s.predictor>>` again? Repeats count once."],
    mixed_terms,
    SETTINGS,
)


@how_many_columns.part(
    Number,
    Misconception(
        "formula-caret",
        lambda protected, bare: 2 + protected + bare,
        "You counted every term. Outside `I()`, a column combined with itself is nothing new.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda protected: 1 + protected,
        "Have you counted the intercept, which R adds unasked?",
    ),
    unit="columns",
)
def matrix_width(protected: int) -> int:
    """Each bare term collapses to `<<s.predictor>>`. That leaves the intercept, `<<s.predictor>>`
    and one column for each `I()`: <<matrix_width>> in all."""
    return 2 + protected


centered_in_r = Variant(
    "centered-formula",
    "Center inside the formula",
    f"""{COLUMNS}
    There is no column for $z$. Set `inline_formula` to the R formula whose coefficients are those
    of $1$, $z$ and $z^2$, where $z = x - <<c>>$.
    """,
    [
        "In a formula a minus sign removes a term, so the subtraction needs `I()` too.",
        "Inside `I()`, bracket the difference before you square it.",
    ],
    lambda rng, s: columns(rng, s) | {"c": s.center(rng)},
    SETTINGS,
)


@centered_in_r.part(
    Formula,
    Misconception(
        "caret-outside-I",
        lambda response, predictor, c: (
            f"{response} ~ I({predictor} - {c}) + I({predictor} - {c})^2"
        ),
        "The caret is outside the brackets of `I()`, so it is still a formula operator.",
    ),
    Misconception(
        "lower-term-dropped",
        lambda response, predictor, c: f"{response} ~ I(({predictor} - {c})^2)",
        LOWER_POWERS,
    ),
)
def inline_formula(response: str, predictor: str, c: int) -> str:
    """`<<inline_formula>>`. Both the minus and the caret are arithmetic only inside `I()`."""
    return f"{response} ~ I({predictor} - {c}) + I(({predictor} - {c})^2)"


orthogonal_or_raw = Variant(
    "poly-or-raw",
    "Orthogonal or raw?",
    """
    The same data are fitted with `<<s.response>> ~ poly(<<s.predictor>>, <<degree>>)`, and again
    with `raw = TRUE` inside `poly`.
    """,
    ["The columns differ, but they can build the same curves. What depends only on the curve?"],
    lambda rng, s: {"degree": rng.randint(2, 5)},
    SETTINGS,
)
orthogonal_or_raw.pool(
    "basis_picks",
    [
        Claim(
            "Their predictions agree for new <<s.things>> as well as the fitted ones.",
            "Their predictions agree for the fitted <<s.things>>, but not new ones.",
            "basis-changes-fit",
            "Both sets of columns build the same curves, so both fits choose the same one.",
        ),
        Claim(
            "The orthogonal fit has the same residuals.",
            "The orthogonal fit has smaller residuals.",
            "orthogonal-fits-better",
            "Orthogonal columns are easier on the arithmetic, but fit neither better nor worse.",
        ),
        Claim(
            "Their intercepts generally differ.",
            "Their intercepts generally agree.",
            "intercept-thought-fixed",
            "The raw intercept is the curve at 0. The orthogonal one is the mean response.",
        ),
        Claim(
            "The raw fit's coefficients can be put straight into powers of `<<s.predictor>>`.",
            "The orthogonal coefficients can be put straight into powers of `<<s.predictor>>`.",
            "orthogonal-read-as-raw",
            "Without `raw = TRUE`, each column is a rescaled mixture of powers.",
        ),
        Claim(
            "Each estimates <<degree + 1>> coefficients.",
            "Each estimates <<degree>> coefficients.",
            "intercept-not-counted",
            "`poly` makes <<degree>> columns, and R adds the intercept.",
        ),
        Claim(
            "The raw fit has the same $R^2$, although its columns are correlated.",
            "The raw fit has a lower $R^2$, because its columns are correlated.",
            "orthogonal-fits-better",
            "$R^2$ depends only on the fitted values.",
        ),
        Claim(
            "Without `raw = TRUE`, the columns are uncorrelated in these data.",
            "With `raw = TRUE`, the columns are uncorrelated in these data.",
            "orthogonal-read-as-raw",
            "`poly` builds uncorrelated columns by default. Plain powers rise together.",
        ),
    ],
)

repair_a_function = Variant(
    "repair-the-python",
    "Repair the Python",
    """
    <<s.story>> This function should return the mean, $<<poly(g, "z")>>$ with $z = x - <<c>>$, but
    it was copied from R in a hurry. Write a working `repaired_mean`.

    ```py
    def repaired_mean(x):
        return <<g[0]>> <<signed(g[1])>> * <<typed[0]>> <<signed(g[2])>> * <<typed[1]>> ^ 2
    ```
    """,
    [
        "There are two faults. One is the caret.",
        "Each of the two terms must use the whole of $x - <<c>>$.",
    ],
    lambda rng, s: (
        (model := centered(rng, s, degree=2))
        | {"typed": rng.sample([f"(x - {model['c']})", f"x - {model['c']}"], 2)}
    ),
    SETTINGS,
)


@repair_a_function.part(
    Function,
    Misconception(
        "bracket-lost",
        lambda g, c: lambda x: g[0] + g[1] * (x - c) + g[2] * x - c**2,
        "The power works now, but it squares only <<c>>. Bracket the whole of what is squared.",
    ),
    Misconception(
        "bracket-lost",
        lambda g, c: lambda x: g[0] + g[1] * x - c + g[2] * (x - c) ** 2,
        "The linear coefficient multiplies only `x`. Bracket the whole difference.",
    ),
    probes=[7, 0, 1, 4, 12],
    points=2,
)
def repaired_mean(g: list[float], c: float) -> Callable[[float], float]:
    """Use `**` for the power, and bracket `x - <<c>>` in both terms."""

    def repaired_mean(x: float) -> float:
        return g[0] + g[1] * (x - c) + g[2] * (x - c) ** 2

    return repaired_mean


from_polyfit = Variant(
    "polyfit-order",
    "Read numpy's coefficients",
    """
    <<s.story>> `np.polyfit(x, y, deg=2)` returned `[<<[b2, b1, b0]>>]`. Set `numpy_mean` to the
    fitted mean at $x = <<x>>$. Do not round.
    """,
    ["Which of the three numbers is the intercept?", "`polyfit` lists $x^2$, $x$, constant."],
    lambda rng, s: quadratic(rng, s) | {"x": s.x(rng)},
    SETTINGS,
)


@from_polyfit.part(
    Number,
    Misconception(
        "polyfit-order",
        lambda b0, b1, b2, x: b2 + b1 * x + b0 * x**2,
        "You read the first number as the intercept. `polyfit` puts the highest power first.",
    ),
    unit=y_unit,
)
def numpy_mean(b0: float, b1: float, b2: float, x: float) -> float:
    """The model is $<<poly([b0, b1, b2])>>$, which is <<numpy_mean>> at $x = <<x>>$."""
    return b0 + b1 * x + b2 * x**2


to_polyfit = Variant(
    "polyfit-order",
    "What will numpy return?",
    """
    <<s.story>> The least-squares quadratic is $<<height>> <<signed(b2)>>(x - <<c>>)^2$. Set
    `numpy_returns` to the list that `np.polyfit(x, y, deg=2)` returns for the same data. Do not
    round.
    """,
    ["Multiply out the square.", "`polyfit` lists $x^2$, $x$, constant."],
    lambda rng, s: {
        "height": round(s.level(rng)),
        "b2": s.bend * rng.randint(1, 2),
        "c": s.center(rng),
    },
    SETTINGS,
)


@to_polyfit.part(
    Numbers,
    Misconception(
        "polyfit-order",
        lambda height, b2, c: [height + b2 * c**2, -2 * b2 * c, b2],
        "You put the constant first. `polyfit` starts from the highest power.",
    ),
    Misconception(
        "rename-only",
        lambda height, b2: [b2, 0, height],
        "Those belong to the powers of $x - <<c>>$. `polyfit` is given $x$ itself.",
    ),
)
def numpy_returns(height: float, b2: float, c: float) -> list[float]:
    """Multiplied out, the curve is $<<poly(numpy_returns[::-1])>>$. `polyfit` lists those
    coefficients from the highest power down."""
    return [b2, -2 * b2 * c, height + b2 * c**2]


a_colleagues_model = Variant(
    "explain-the-caret",
    "Review a colleague's model",
    """
    A colleague fitted `<<s.response>> ~ <<s.predictor>> + <<term>>` in R. The output has no row for
    the square, so he reports that R found no curvature. Put him right in two or three sentences.
    """,
    ["Which model did R really fit?", "What should he type, and how can he check it?"],
    lambda rng, s: {
        "sign": (sign := rng.choice("^*:")),
        "term": s.predictor + sign + ("2" if sign == "^" else s.predictor),
    },
    SETTINGS,
)
a_colleagues_model.written(
    "reply_on_the_formula",
    """
    R never looked for curvature: in a formula `<<sign>>` combines terms, so your model is just a
    straight line in <<s.predictor>>. Refit it with `I(<<s.predictor>>^2)` as the second term, and
    check that the output now has three coefficients. Only then can you judge the bend.
    """,
    [
        "says that a straight line was fitted, so curvature was never tested;",
        "gives the cause: `<<sign>>` is a formula operator;",
        "gives a working formula, with `I()` or `poly()`.",
    ],
)
