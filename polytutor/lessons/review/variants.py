"""Fresh closing questions on Part I, and fresh reports that fall into its five traps."""

from random import Random

import numpy as np

from polytutor.checking import Formula
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import WRITING_A_QUADRATIC_FORMULA
from polytutor.lessons.settings import (
    CENTERED,
    COLUMNS,
    QUADRATIC,
    SETTINGS,
    Drawn,
    Setting,
    centered,
    columns,
    quadratic,
)

squares_and_ranges = Variant(
    "review-squares",
    prompt="""
    <<s.story_of_x>> Three <<s.things>> have $x$ = <<x>>. Set `three_squares` to their $x^2$
    feature, `observed_x_range` to the range of $x$, and `observed_x2_range` to the range of $x^2$.
    """,
    draw=lambda rng, s: {"x": s.xs(rng, 3)},
    settings=SETTINGS,
)

two_changes = Variant(
    "review-change",
    prompt=f"""{QUADRATIC}
    Set `both_means` to $f(<<x[0]>>)$ and $f(<<x[1]>>)$, and `first_change` to the change in $f$
    from <<x[0]>> to <<x[1]>>. Then set `second_change` to the change from <<x[1]>> to <<last>>. Do
    not round.
    """,
    draw=lambda rng, s: quadratic(rng, s) | {"x": (xs := s.xs(rng, 3))[:2], "last": xs[2]},
    settings=SETTINGS,
)

one_value = Variant(
    "review-centering",
    prompt="""
    <<s.story_of_x>> One <<s.thing>> has $x = <<x>>$, and $z = x - c$ with $c = <<c>>$. Set
    `z_value` to $z$ and `z_squared` to $z^2$. Then set `square_terms` to a list of the three terms
    of $(c + z)^2$, multiplied out, as numbers: first the one without $z$, and last the one without
    $c$.
    """,
    draw=lambda rng, s: {"c": (c := s.center(rng)), "x": rng.randint(c + 3, s.span[1])},
    settings=SETTINGS,
)

in_r = Variant(
    "review-formula",
    "A raw quadratic in R",
    f"""{COLUMNS}
    Set `formula_in_r` to the R formula that models $y$ as a quadratic in raw powers of $x$. Then
    set `caret_pick` to the letter asked for below.
    """,
    ["The square needs protecting.", "What job does `^` have in the formula `y ~ (a + b)^2`?"],
    columns,
    SETTINGS,
)


@in_r.part(Formula, *WRITING_A_QUADRATIC_FORMULA)
def formula_in_r(response: str, predictor: str) -> str:
    """The formula is `<<formula_in_r>>`."""
    return f"{response} ~ {predictor} + I({predictor}^2)"


in_r.pool(
    "caret_pick",
    [
        Claim(
            "R carries on in silence at a bare `<<predictor>>^2` in a formula.",
            "R stops with an error at a bare `<<predictor>>^2` in a formula.",
            "caret-thought-an-error",
            "R reads the caret as a formula operator, and does not complain.",
        ),
        Claim(
            "In a formula, a bare `<<predictor>>^2` means the same as `<<predictor>>`.",
            "In a formula, a bare `<<predictor>>^2` makes an orthogonal square.",
            "caret-thought-orthogonal",
            "One term crossed with itself is unchanged. Orthogonal columns come from `poly()`.",
        ),
        Claim(
            "In R's arithmetic the caret is a power, so `3^2` is 9.",
            "In R's arithmetic the caret is XOR, so `3^2` is 1.",
            "python-caret-in-r",
            "XOR is Python's meaning. Outside a formula, R's caret is a power.",
        ),
        Claim(
            "`d$<<predictor>>^2`, outside a formula, squares the column's values.",
            "`d$<<predictor>>^2`, outside a formula, leaves the column as it is.",
            "caret-thought-ignored",
            "The caret crosses terms only in a formula.",
        ),
        Claim(
            "In a formula, `(a + b)^2` omits the squares of `a` and `b`.",
            "In a formula, `(a + b)^2` includes the squares of `a` and `b`.",
            "formula-caret",
            "The caret crosses terms, and a term crossed with itself is nothing new.",
        ),
        Claim(
            "In Python, `3^2` is a bitwise XOR.",
            "In Python, `3^2` is three squared.",
            "caret-is-xor",
            "Python's caret is XOR, and its power is `**`.",
        ),
    ],
    pick_all=False,
)


def over_an_interval(rng: Random, s: Setting) -> Drawn:
    """A quadratic in z over an interval around its center, to be evaluated at the two ends."""
    model = centered(rng, s, degree=2)
    low, high = rng.randint(s.span[0], model["c"] - 1), rng.randint(model["c"] + 1, s.span[1])
    return model | {"low": low, "high": high, "x": np.array([high, low])}


a_centered_model = Variant(
    "review-centered-model",
    prompt=f"""{CENTERED}
    Suppose that $x$ takes every value from <<low>> to <<high>>. Set `shifted_range` to the range of
    $z$ and `shifted_square_range` to that of $z^2$. Then set `end_means` to the means at
    $x = <<x[0]>>$ and at $x = <<x[1]>>$, in that order. Do not round.
    """,
    draw=over_an_interval,
    settings=SETTINGS,
)

on_effects = Variant(
    "trap-constant-effect",
    "The report on effects",
    f"{QUADRATIC} A report describes the step from $x = <<x>>$ to $x = <<x + 1>>$.",
    ["Work out the change from <<x>> to <<x + 1>> yourself. Which terms differ?"],
    lambda rng, s: quadratic(rng, s) | {"x": s.x(rng)},
    SETTINGS,
)
on_effects.pool(
    "effect_pick",
    [
        Claim(
            "The mean changes by $<<b1 + b2 * (2 * x + 1)>>$.",
            "The mean changes by $<<b1>>$.",
            "linear-coefficient-as-effect",
            "Both $x$ and $x^2$ rise, and each term contributes.",
        ),
        Claim(
            "$x^2$ rises by <<2 * x + 1>>.",
            "$x^2$ rises by 1.",
            "add-the-coefficients",
            "The change in a square is not the square of the change.",
        ),
        Claim(
            "The intercept cancels out of the change.",
            "The intercept is added to the change.",
            "intercept-kept-in-change",
            "Both means contain the intercept, so it cancels.",
        ),
        Claim(
            "The step from <<x - 1>> to <<x>> changes the mean by another amount.",
            "The step from <<x - 1>> to <<x>> changes the mean by the same amount.",
            "unit-change-times-k",
            "Only a straight line changes by the same amount at every step.",
        ),
        Claim(
            "The change equals the slope at $x = <<x + 0.5>>$.",
            "The change equals the slope at $x = <<x>>$.",
            "slope-for-unit-change",
            "A quadratic's chord is as steep as its tangent halfway along.",
        ),
        Claim(
            "The coefficient of $x$ is just one part of this step's effect, as $x^2$ rises.",
            "The coefficient of $x$ is the effect of this step, with $x^2$ held fixed.",
            "linear-coefficient-as-effect",
            "Both columns come from one positive variable, so they move together.",
        ),
    ],
    pick_all=False,
)

on_a_prediction = Variant(
    "trap-mixed-powers",
    "The report on a prediction",
    f"{CENTERED} A report works out the mean at $x = <<c + z>>$, step by step.",
    ["Do each step yourself. What exactly is being squared?"],
    lambda rng, s: centered(rng, s, degree=2) | {"z": rng.choice([-3, 3])},
    SETTINGS,
)
on_a_prediction.pool(
    "prediction_pick",
    [
        Claim(
            "The feature $z$ is $<<z>>$.",
            "The feature $z$ is $<<-z>>$.",
            "c-minus-x",
            "$z$ is $x$ minus the center.",
        ),
        Claim(
            "The feature $z^2$ is <<z**2>>.",
            "The feature $z^2$ is <<(c + z)**2>>.",
            "raw-square-as-centered",
            "The model squares $z$, and not $x$.",
        ),
        Claim(
            "The feature $z^2$ is $(<<c + z>> - <<c>>)^2$.",
            "The feature $z^2$ is $<<c + z>>^2 - <<c>>^2$.",
            "difference-of-squares",
            "Subtract first, and square the result.",
        ),
        Claim(
            "The linear term contributes $<<g[1] * z>>$.",
            "The linear term contributes $<<g[1] * (c + z)>>$.",
            "x-into-centered-model",
            "Its coefficient belongs to $z$, and not to $x$.",
        ),
        Claim(
            "<<g[0]>> is the mean at $x = <<c>>$.",
            "<<g[0]>> is the mean at $x = 0$.",
            "intercept-thought-fixed",
            "The constant is the mean where $z$ is zero.",
        ),
        Claim(
            "The squared term contributes $<<g[2] * z**2>>$.",
            "The squared term contributes $<<(g[2] * z)**2>>$.",
            "coefficient-squared-too",
            "Square $z$ first, and then multiply by the coefficient.",
        ),
    ],
    pick_all=False,
)

on_a_range = Variant(
    "trap-endpoints",
    "The report on a range",
    "In a report, $z$ takes every value from $-<<below>>$ to $<<above>>$.",
    ["Sketch $z^2$ and $z^3$ over the interval. Which of them turns?"],
    lambda rng, s: dict(zip(["below", "above"], rng.sample(range(2, 10), 2), strict=True)),
)
on_a_range.pool(
    "range_pick",
    [
        Claim(
            "The least $z^2$ is 0.",
            "The least $z^2$ is <<([below, above] | min)**2>>.",
            "endpoints-only",
            "A square turns at 0, which lies inside this interval.",
        ),
        Claim(
            "At the lower end, $z^2$ is <<below**2>>.",
            "At the lower end, $z^2$ is $-<<below**2>>$.",
            "negative-square-bound",
            "A square is never negative.",
        ),
        Claim(
            "The greatest $z^2$ is <<([below, above] | max)**2>>.",
            "The greatest $z^2$ is <<(below + above)**2>>.",
            "range-as-width",
            "The greatest square comes from the end further from 0, not from the width.",
        ),
        Claim(
            "The least $z^3$ is $-<<below**3>>$.",
            "The least $z^3$ is 0.",
            "cube-treated-as-square",
            "A cube keeps its sign, and never turns.",
        ),
        Claim(
            "Cubing the two ends gives the range of $z^3$.",
            "Squaring the two ends gives the range of $z^2$.",
            "endpoints-only",
            "The ends give the extremes only of a curve that never turns between them.",
        ),
        Claim(
            "$z^2$ is greatest at the <<'lower' if below > above else 'upper'>> end.",
            "$z^2$ is greatest at the <<'upper' if below > above else 'lower'>> end.",
            "maximum-always-at-high",
            "The end further from 0 has the larger square, whatever its sign.",
        ),
    ],
    pick_all=False,
)

on_the_degree = Variant(
    "trap-more-powers",
    "The report on the degree",
    """
    A report finds that, on its <<n>> <<s.things>>, degree <<high>> has smaller errors than degree
    <<low>>. Both were fitted to those same <<s.things>>.
    """,
    ["Could the higher degree ever have had larger errors on the data that it was fitted to?"],
    lambda rng, s: {"n": rng.randint(14, 30), "low": rng.randint(1, 3), "high": rng.randint(6, 9)},
    SETTINGS,
)
on_the_degree.pool(
    "degree_pick",
    [
        Claim(
            "The smaller errors would be expected even if degree <<high>> were overfitting.",
            "The smaller errors are good evidence that degree <<high>> is not overfitting.",
            "degree-by-training-error",
            "Extra powers reduce the errors on the fitted data even when they follow noise.",
        ),
        Claim(
            "Degree <<high>> never has the larger residual sum of squares on the fitted rows.",
            "Degree <<high>> may, if it overfits, have the larger RSS on the fitted rows.",
            "degree-by-training-error",
            "The larger model can always copy the smaller one, by setting coefficients to 0.",
        ),
        Claim(
            "Centering $x$ would leave degree <<high>> as prone to overfitting.",
            "Centering $x$ would make degree <<high>> less prone to overfitting.",
            "centering-changes-fit",
            "Centering leaves the fitted curve exactly as it was.",
        ),
        Claim(
            "With enough data, a degree above <<low>> can predict better.",
            "Whatever the data, a degree above <<low>> always predicts worse.",
            "high-degree-always-worse",
            "A higher degree wins if the mean has that shape and the data can show it.",
        ),
        Claim(
            "A fair comparison uses <<s.things>> that neither model was fitted to.",
            "A fair comparison uses the two models' $R^2$ on these same <<s.things>>.",
            "degree-by-training-error",
            "Only unseen data can tell a real pattern from noise that was learned.",
        ),
        Claim(
            "Degree <<high>> is the more likely to swing wildly just outside the data.",
            "Degree <<low>> is the more likely to swing wildly just outside the data.",
            "extrapolation-trusted",
            "Beyond the data the highest power takes over.",
        ),
    ],
    pick_all=False,
)


def fitting(terms: str, curved: bool, mistake: str, reason: str) -> Claim:
    """The claim that a formula with these terms, in `{x}`, fits a quadratic or only a line."""
    formula = "`<<s.response>> ~ " + terms.format(x="<<s.predictor>>") + "`"
    curve, line = f"{formula} fits a quadratic.", f"{formula} fits only a straight line."
    return Claim(*((curve, line) if curved else (line, curve)), mistake, reason)


on_r_code = Variant(
    "trap-formula-operator",
    "The report's R code",
    "A report tries several R formulas, in which `<<s.predictor>>` is numeric.",
    ["Outside `I()`, the signs `^`, `*` and `:` combine terms. What if the terms are the same?"],
    settings=SETTINGS,
)
on_r_code.pool(
    "formula_pick",
    [
        fitting(
            "{x} + {x}*{x}",
            False,
            "self-interaction",
            "In a formula `*` crosses terms, and a term crossed with itself is unchanged.",
        ),
        fitting(
            "({x} + 1)^2",
            False,
            "formula-caret",
            "Brackets group terms, and 1 is the intercept. Only `I()` makes arithmetic.",
        ),
        fitting(
            "{x} + {x}^2", False, "formula-caret", "Outside `I()`, the caret is a formula operator."
        ),
        fitting(
            "{x} + I({x})^2",
            False,
            "caret-outside-I",
            "`I()` protects only what is inside its brackets.",
        ),
        fitting(
            "{x} + I({x}*{x})",
            True,
            "star-thought-product",
            "Inside `I()`, a star is ordinary multiplication.",
        ),
        fitting(
            "poly({x}, 2)",
            True,
            "basis-changes-fit",
            "`poly` makes two columns, which with the intercept can build any quadratic.",
        ),
        fitting(
            "I({x}^2) + {x}",
            True,
            "intercept-thought-missing",
            "R adds the intercept, and the order of the terms does not matter.",
        ),
    ],
    pick_all=False,
)
