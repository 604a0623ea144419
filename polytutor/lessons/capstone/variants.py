"""Fresh questions on a curve for each group."""

from collections.abc import Callable
from random import Random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sympy as sp
from matplotlib.axes import Axes

import polytutor as pt
from polytutor.checking import Expression, Formula, Function, Number, Numbers, Plot, Range
from polytutor.checking.exercise import Misconception
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import nonzero
from polytutor.lessons.settings import (
    COLUMNS,
    ON_AXES,
    SETTINGS,
    Drawn,
    Pair,
    Setting,
    centered,
    columns,
    settings_but,
    y_unit,
)

DIFFERENCES = "The rows that name a group are differences from the baseline's coefficients."
PARALLEL = "That is for parallel curves. For their shapes to differ, the powers must interact."

the_overlap = Variant(
    "where-groups-overlap",
    "Where groups overlap",
    """
    <<s.story_of_x>> The group `<<s.levels[0]>>` has $x$ = <<first>>, and the group
    `<<s.levels[1]>>` has $x$ = <<second>>. Set `common_range` to the range of $x$ that lies inside
    the data of *both*. Then complete `safe_range` to return that pair (low, high) for any two
    arrays that overlap widely, but with each end moved **inward** by <<margin>>, to be safe.
    """,
    [
        "Find each group's own range, with `min` and `max`.",
        "The overlap starts when *both* have started, and ends as soon as *either* ends.",
    ],
    lambda rng, s: {
        "first": [(x := s.xs(rng, 6))[k] for k in (2, 0, 4)],
        "second": [x[k] for k in (5, 1, 3)],
        "margin": rng.randint(1, 8) / 4,
    },
    SETTINGS,
)
POOLED = "That is the range of both groups together. Near its ends, only one group has data."


@the_overlap.part(
    Range,
    Misconception(
        "pooled-range-for-overlap",
        lambda first, second: (min(first + second), max(first + second)),
        POOLED,
    ),
    Misconception(
        "one-group-for-overlap",
        lambda first: (min(first), max(first)),
        "That is the first group's range. The second must have data there too.",
    ),
    Misconception(
        "one-group-for-overlap",
        lambda second: (min(second), max(second)),
        "That is the second group's range. The first must have data there too.",
    ),
)
def common_range(first: list[int], second: list[int]) -> Pair:
    """The larger minimum is <<common_range[0]>>, and the smaller maximum is <<common_range[1]>>."""
    return max(min(first), min(second)), min(max(first), max(second))


@the_overlap.part(
    Function,
    Misconception(
        "pooled-range-for-overlap",
        lambda margin: lambda a, b: (min(*a, *b) + margin, max(*a, *b) - margin),
        POOLED,
    ),
    probes=[([4, 1, 17], [19, 3, 5]), ([6, 22, 5], [18, 2]), ([0, 20, 9], [14, 4, 6, 7])],
)
def safe_range(margin: float) -> Callable[[np.ndarray, np.ndarray], Pair]:
    """The same rule works whichever group starts first. Then raise the low end, and lower the
    high."""

    def safe_range(first: np.ndarray, second: np.ndarray) -> Pair:
        low, high = max(min(first), min(second)), min(max(first), max(second))
        return low + margin, high - margin

    return safe_range


def two_curves(rng: Random, s: Setting) -> Drawn:
    """A baseline's quadratic `g` in z, another group's differences `d` from it, and an x."""
    model = centered(rng, s, degree=2)
    d = [s.tick * nonzero(rng, 6), nonzero(rng, 4) * s.tick / 2, abs(s.bend) * nonzero(rng, 2)]
    return model | {
        "d": d,
        "other": np.add(model["g"], d),
        "x": model["c"] + rng.choice([-3, -2, 2, 3]),
    }


from_the_output = Variant(
    "read-the-interaction",
    "Read the interaction",
    """
    <<s.story>> This model has $z = x - <<c>>$, and a factor `<<s.factor>>` with the levels
    `<<s.levels[0]>>` and `<<s.levels[1]>>`.

    | Term | Estimate |
    |:--|--:|
    | `(Intercept)` | <<g[0]>> |
    | `z` | <<g[1]>> |
    | `I(z^2)` | <<g[2]>> |
    | `<<s.factor>><<s.levels[1]>>` | <<d[0]>> |
    | `z:<<s.factor>><<s.levels[1]>>` | <<d[1]>> |
    | `I(z^2):<<s.factor>><<s.levels[1]>>` | <<d[2]>> |

    Set `group_curve` to the mean for `<<s.levels[1]>>`, as an expression in `z`. Then set
    `group_gap` to that mean minus the mean for `<<s.levels[0]>>`, at $x = <<x>>$. Do not round.
    """,
    [
        "For `<<s.levels[1]>>` the indicator is 1, so each of the last three rows adds to a row "
        "above.",
        "The gap is the polynomial made of the last three rows, at $z = <<x - c>>$.",
    ],
    two_curves,
    SETTINGS,
    'z = sp.Symbol("z")',
)


@from_the_output.part(
    Expression,
    Misconception(
        "difference-as-group-curve", lambda d, z: d[0] + d[1] * z + d[2] * z**2, DIFFERENCES
    ),
    Misconception(
        "interactions-dropped",
        lambda g, d, z: g[0] + d[0] + g[1] * z + g[2] * z**2,
        "That only shifts the baseline. The rows with a colon change its other coefficients.",
    ),
    Misconception(
        "group-term-dropped",
        lambda g, z: g[0] + g[1] * z + g[2] * z**2,
        "That is the baseline: the group with no rows of its own.",
    ),
)
def group_curve(g: list[float], d: list[float], z: sp.Symbol) -> sp.Expr:
    """Adding each difference to the baseline's coefficient gives $<<poly(other, "z")>>$."""
    return (g[0] + d[0]) + (g[1] + d[1]) * z + (g[2] + d[2]) * z**2


@from_the_output.part(
    Number,
    Misconception(
        "indicator-as-constant-gap",
        lambda d: d[0],
        "That is the gap at $z = 0$ only. The interactions change it elsewhere.",
    ),
    Misconception(
        "level-for-change",
        lambda other, x, c: np.polyval(other[::-1], x - c),
        "That is one group's mean. Subtract the baseline's at the same $x$.",
    ),
    Misconception(
        "x-into-centered-model",
        lambda d, x: np.polyval(d[::-1], x),
        "You put $x$ itself into a model written in $z$. Find $z$ first.",
    ),
    unit=y_unit,
)
def group_gap(d: list[float], c: float, x: float) -> float:
    """The baseline cancels, leaving $<<substituted(d, x - c)>> = <<group_gap>>$ at $z =
    <<x - c>>$."""
    at = x - c
    return d[0] + d[1] * at + d[2] * at**2


to_the_output = Variant(
    "read-the-interaction",
    "From two curves to R's output",
    """
    <<s.story>> With $z = x - <<c>>$, the fitted mean is $<<poly(g, "z")>>$ for `<<s.levels[0]>>`,
    and $<<poly(other, "z")>>$ for `<<s.levels[1]>>`. R fits both at once, as
    `y ~ (z + I(z^2)) * <<s.factor>>`, with `<<s.levels[baseline]>>` as the baseline. Set
    `group_rows` to a list of its last three coefficients: the indicator's, and then its
    interactions with $z$ and with $z^2$. Do not round.
    """,
    ["The baseline's curve takes the first three rows. What must be added to it to get the other?"],
    lambda rng, s: two_curves(rng, s) | {"baseline": rng.randint(0, 1)},
    SETTINGS,
)


@to_the_output.part(
    Numbers,
    Misconception(
        "difference-as-group-curve",
        lambda g, other, baseline: g if baseline else other,
        DIFFERENCES,
    ),
    Misconception(
        "change-reversed",
        lambda d, baseline: d if baseline else np.negative(d),
        "Subtract the baseline's coefficients *from* the other group's.",
    ),
    points=2,
)
def group_rows(g: list[float], other: np.ndarray, baseline: int) -> np.ndarray:
    """Taking the coefficients for `<<s.levels[baseline]>>` from those for
    `<<s.levels[1 - baseline]>>` leaves $<<group_rows>>$."""
    curves = np.array([g, other])
    return curves[1 - baseline] - curves[baseline]


a_formula = Variant(
    "parallel-or-separate",
    "Parallel or separate",
    f"""{COLUMNS}
    The factor `group` has <<groups>> categories. Set `groups_formula` to the R formula that gives
    the groups **<<"separate" if sign == "*" else "parallel">>** raw
    <<"quadratics" if degree == 2 else "cubics">> for $y$ in $x$, written as differences from a
    baseline group. Set `groups_size` to its number of coefficients, counting the intercept.
    """,
    [
        "`+` shifts a curve for each group. `*` also lets every power interact with the factor.",
        "The baseline's curve has <<degree + 1>> coefficients. How many does each other group add?",
    ],
    lambda rng, s: (
        columns(rng, s)
        | {"groups": rng.randint(3, 8), "degree": rng.randint(2, 3), "sign": rng.choice("+*")}
    ),
    SETTINGS,
)
OTHER_KIND = "Parallel curves differ only by a shift. Separate ones differ in every coefficient."


@a_formula.part(
    Formula,
    Misconception(
        "interactions-dropped",
        lambda response, predictor, degree, sign: (
            f"{response} ~ poly({predictor}, {degree}, raw = TRUE) + group" if sign == "*" else None
        ),
        OTHER_KIND,
    ),
    Misconception(
        "extra-term",
        lambda response, predictor, degree, sign: (
            f"{response} ~ poly({predictor}, {degree}, raw = TRUE) * group" if sign == "+" else None
        ),
        OTHER_KIND,
    ),
    where={"group": ["a", "b", "c"]},
)
def groups_formula(response: str, predictor: str, degree: int, sign: str) -> str:
    """`<<groups_formula>>`. The `<<sign>>`
    <<"crosses every power with" if sign == "*" else "only adds">> the indicators."""
    powers = " + ".join(f"I({predictor}^{power})" for power in range(2, degree + 1))
    return f"{response} ~ ({predictor} + {powers}) {sign} group"


@a_formula.part(
    Number,
    Misconception(
        "baseline-given-an-indicator",
        lambda groups, degree, sign: degree + 1 + groups * (degree + 1 if sign == "*" else 1),
        "The baseline needs no terms of its own.",
    ),
    Misconception(
        "interactions-dropped",
        lambda groups, degree, sign: degree + groups if sign == "*" else None,
        OTHER_KIND,
    ),
    unit="coefficients",
)
def groups_size(groups: int, degree: int, sign: str) -> int:
    """The baseline has <<degree + 1>>, and each of the other <<groups - 1>> groups adds
    <<degree + 1 if sign == "*" else 1>>, which makes <<groups_size>>."""
    each = degree + 1 if sign == "*" else 1
    return degree + 1 + (groups - 1) * each


claims_on_groups = Variant(
    "audit-the-groups",
    "Check the claims about two groups",
    """
    <<s.story>> A report fits `y ~ (x + I(x^2)) * <<s.factor>>`. The baseline `<<s.levels[0]>>` has
    data from $x = <<x[0]>>$ to <<x[2]>>, and `<<s.levels[1]>>` from <<x[1]>> to <<x[3]>>. The row
    `<<s.factor>><<s.levels[1]>>` has the estimate <<shift>> and p = <<p>>.
    """,
    ["At what $x$ are both interaction columns zero?", "For a comparison, both groups need data."],
    lambda rng, s: {
        "x": [s.span[0], s.span[0] + rng.randint(1, 2), s.span[1] - rng.randint(2, 3), s.span[1]],
        "shift": s.tick * rng.randint(2, 9),
        "p": rng.randint(2, 7) / 10,
        "c": s.center(rng),
    },
    SETTINGS,
)
claims_on_groups.pool(
    "group_picks",
    [
        Claim(
            "The fitted curves are <<shift>> apart at $x = 0$.",
            "The fitted curves are <<shift>> apart throughout.",
            "indicator-as-constant-gap",
            "With interactions, the gap changes with $x$.",
        ),
        Claim(
            "The p-value of <<p>> tests whether the curves differ at $x = 0$.",
            "The p-value of <<p>> tests whether the curves differ anywhere.",
            "linear-test-as-overall-test",
            "That p-value tests only the gap at $x = 0$.",
        ),
        Claim(
            "The data support a comparison all the way from $x = <<x[1]>>$ to <<x[2]>>.",
            "The data support a comparison all the way from $x = <<x[0]>>$ to <<x[3]>>.",
            "pooled-range-for-overlap",
            "Each group's curve rests on its own data.",
        ),
        Claim(
            "Centering at <<c>> would make that row the gap at $x = <<c>>$.",
            "Centering at <<c>> would leave that row the gap at $x = 0$.",
            "intercept-thought-fixed",
            "The indicator's row is the gap where the predictor is 0, and centering moves that.",
        ),
        Claim(
            "With `<<s.levels[1]>>` as the baseline, the fitted curves would be the same.",
            "With `<<s.levels[1]>>` as the baseline, the fitted curves would change.",
            "basis-changes-fit",
            "Another baseline describes the same differences from the other side.",
        ),
        Claim(
            "The model has 6 coefficients.",
            "The model has 4 coefficients.",
            "interactions-dropped",
            "`*` gives each of the two groups a whole quadratic.",
        ),
        Claim(
            "The model allows the two curves to cross.",
            "The model keeps the two curves parallel.",
            "interactions-dropped",
            "Interactions let the slopes and the bends differ.",
        ),
    ],
    points=2,
)

# Real data with two groups that overlap widely in x.
GROUPED = {
    "jobs": {
        "story": "men: `x` is the age, `y` is the wage in thousands of dollars, and `group` is "
        "the kind of job",
        "unit": "thousands of dollars",
        "data": "wage",
        "columns": '"x": rows["age"], "y": rows["wage"], "group": rows["jobclass"]',
        "levels": ["industrial", "information"],
        "span": [26, 58],
    },
    "years": {
        "story": "cars: `x` is the horsepower, `y` is the fuel economy in mpg, and `group` is "
        "the period in which it was made",
        "unit": "mpg",
        "data": "auto_mpg",
        "columns": '"x": rows["horsepower"], "y": rows["mpg"], '
        '"group": np.where(rows["year"] < 76, "early", "late")',
        "levels": ["early", "late"],
        "span": [70, 134],
    },
}
TWO_GROUPS = """
    The table `groups` has a row for each of 150 <<s.story>> (`"<<s.levels[0]>>"` or
    `"<<s.levels[1]>>"`)."""
LOAD_GROUPS = """
    rows = pt.datasets.sample("<<s.data>>", 150, <<number>>)
    groups = pd.DataFrame({<<s.columns>>})
    """


def two_groups(rng: Random, s: dict[str, Any]) -> Drawn:
    """A sample of the groups, a degree, and an x at which both have data."""
    at = rng.randint(*s["span"])
    return {
        "number": rng.randint(2, 9999),
        "degree": rng.randint(2, 3),
        "at": at,
        "levels": s["levels"],
        "span": s["span"],
    }


an_analysis = Variant(
    "analyze-the-trial",
    "Compare two groups",
    f"""{TWO_GROUPS} Fit two models of `y` with curves of degree <<degree>> in `x`: one with
    parallel curves for the groups, and one with separate curves.

    - Set `rival_errors` to a list of their leave-one-out MSEs, the parallel model's first.
    - From the separate curves, set `fitted_gap` to the mean for `<<levels[1]>>` minus that for
      `<<levels[0]>>` at $x = <<at>>$, and `fitted_gap_se` to its standard error.

    Round only at the end, to 2 decimals.
    """,
    [
        '`pt.fit_formula("y ~ poly(x, <<degree>>) * group", groups)` has a `.leave_one_out_mse`.',
        '`change` takes two rows such as `{"x": <<at>>, "group": "<<levels[0]>>"}`.',
        "Its result has a `.standard_error`.",
    ],
    two_groups,
    GROUPED,
    LOAD_GROUPS,
)


def parallel_gap(groups: pd.DataFrame, degree: int, at: int, levels: list[str]) -> Any:
    """The gap between parallel curves, with its standard error."""
    fit = pt.fit_formula(f"y ~ poly(x, {degree}) + group", groups)
    return fit.change(*({"x": at, "group": level} for level in levels))


@an_analysis.part(
    Numbers,
    Misconception(
        "degree-by-training-error",
        lambda groups, degree: [
            pt.fit_formula(f"y ~ poly(x, {degree}) {sign} group", groups).mse for sign in "+*"
        ],
        "Those are training errors, which always favor the larger model.",
    ),
    decimals=2,
)
def rival_errors(groups: pd.DataFrame, degree: int) -> list[float]:
    """Parallel curves give <<rival_errors[0] | round(2)>>, and separate ones
    <<rival_errors[1] | round(2)>>."""
    formulas = [f"y ~ poly(x, {degree}) {sign} group" for sign in ["+", "*"]]
    return [pt.fit_formula(formula, groups).leave_one_out_mse for formula in formulas]


@an_analysis.part(
    Number,
    Misconception("interactions-dropped", parallel_gap, PARALLEL),
    decimals=2,
    unit=lambda s: s["unit"],
)
def fitted_gap(groups: pd.DataFrame, degree: int, at: int, levels: list[str]) -> float:
    """At $x = <<at>>$ the separate curves differ by $<<fitted_gap | round(2)>>$."""
    separate = pt.fit_formula(f"y ~ poly(x, {degree}) * group", groups)
    return separate.change({"x": at, "group": levels[0]}, {"x": at, "group": levels[1]})


@an_analysis.part(
    Number,
    Misconception(
        "interactions-dropped",
        lambda groups, degree, at, levels: parallel_gap(groups, degree, at, levels).standard_error,
        PARALLEL,
    ),
    Misconception(
        "margin-for-standard-error",
        lambda fitted_gap: 2 * fitted_gap.standard_error,
        "That is two standard errors, the margin for 95% limits. Give just one.",
    ),
    decimals=2,
    unit=lambda s: s["unit"],
)
def fitted_gap_se(groups: pd.DataFrame, degree: int, at: int, levels: list[str]) -> float:
    """Its standard error is <<fitted_gap_se | round(2)>>. Go twice that far each way for rough 95%
    limits."""
    separate = pt.fit_formula(f"y ~ poly(x, {degree}) * group", groups)
    gap = separate.change({"x": at, "group": levels[0]}, {"x": at, "group": levels[1]})
    return gap.standard_error


both_curves = Variant(
    "draw-growth-curves",
    "Draw a curve for each group",
    f"""{TWO_GROUPS} Fit **<<"separate" if sign == "*" else "parallel">>** curves of degree
    <<degree>> for the groups. Draw both on the same axes, from $x = <<span[0]>>$ to <<span[1]>>.
    {ON_AXES} `groups_plot = ax`.
    """,
    [
        "In the formula, `+ group` makes parallel curves, and `* group` separate ones.",
        'For each group, plot the fit\'s `.predict({"x": grid, "group": ...})`.',
    ],
    lambda rng, s: two_groups(rng, s) | {"sign": rng.choice("+*")},
    GROUPED,
    LOAD_GROUPS,
)


def other_kind(
    groups: pd.DataFrame, degree: int, sign: str, levels: list[str], span: list[int]
) -> list:
    """Separate curves where parallel ones were asked for, and the reverse."""
    fit = pt.fit_formula(f"y ~ poly(x, {degree}) {'+' if sign == '*' else '*'} group", groups)
    grid = np.linspace(span[0], span[1], 50)
    return [(grid, fit.predict({"x": grid, "group": level})) for level in levels]


@both_curves.part(
    Plot, Misconception("parallel-and-separate-confused", other_kind, OTHER_KIND), points=2
)
def groups_plot(
    groups: pd.DataFrame, degree: int, sign: str, levels: list[str], span: list[int]
) -> Axes:
    """One formula fits both curves. Predict along a grid for each group in turn."""
    fit = pt.fit_formula(f"y ~ poly(x, {degree}) {sign} group", groups)
    grid = np.linspace(span[0], span[1], 50)
    _, ax = plt.subplots()
    for level, dashes in [(levels[0], "--"), (levels[1], "-")]:
        ax.plot(grid, fit.predict({"x": grid, "group": level}), dashes, label=level)
    ax.set(xlabel="x", ylabel="Mean of y")
    ax.legend()
    return ax


def nested_fits(rng: Random, s: Setting) -> Drawn:
    """The RSS of separate curves, and of parallel ones or else of one curve for all."""
    groups, degree, n = rng.randint(3, 5), rng.randint(2, 3), 10 * rng.randint(6, 15)
    rss = rng.randint(4 * n, 9 * n)
    return {
        "groups": groups,
        "degree": degree,
        "n": n,
        "parallel": rng.random() < 0.5,
        "rss_smaller": (rss + rng.randint(rss // 10, rss // 2)) * s.tick**2,
        "rss_separate": rss * s.tick**2,
    }


a_joint_test = Variant(
    "test-the-groups",
    "Test the groups together",
    """
    Curves of degree <<degree>> are fitted to <<n>> <<s.things>>, in <<groups>> groups.
    Separate curves for the groups leave an RSS of <<rss_separate>>, while with
    **<<"parallel curves" if parallel else "a single shared curve">>** it is <<rss_smaller>>. Set
    `extra_count` to the number of coefficients that the test between these two models is about, and
    `groups_f` to its F statistic, to 2 decimals.
    """,
    [
        "Count each model's coefficients. Separate curves have <<degree + 1>> for each group.",
        "The denominator is the larger model's RSS over its own residual degrees of freedom.",
    ],
    nested_fits,
    SETTINGS,
)


@a_joint_test.part(
    Number,
    Misconception(
        "baseline-given-interactions",
        lambda groups, degree, parallel: groups * (degree + (not parallel)),
        "The baseline group adds nothing: its coefficients are in both models.",
    ),
    Misconception(
        "parallel-and-separate-confused",
        lambda groups, degree, parallel: (groups - 1) * (degree + parallel),
        "Check the smaller model. Does it have a shift for each group, or none?",
    ),
    unit="coefficients",
)
def extra_count(groups: int, degree: int, parallel: bool) -> int:
    """Each of the <<groups - 1>> groups beside the baseline gains <<degree>> interactions
    <%- if not parallel %> and a shift<% endif %>, which makes <<extra_count>>."""
    each = degree if parallel else degree + 1
    return (groups - 1) * each


@a_joint_test.part(
    Number,
    Misconception(
        "gain-not-shared",
        lambda rss_smaller, rss_separate, n, groups, degree: (
            (rss_smaller / rss_separate - 1) * (n - groups * (degree + 1))
        ),
        "The fall in RSS was bought with several coefficients. Divide it among them.",
    ),
    decimals=2,
)
def groups_f(
    rss_smaller: float, rss_separate: float, n: int, groups: int, degree: int, extra_count: int
) -> float:
    """The separate curves have <<groups * (degree + 1)>> coefficients, so $F =
    (<<rss_smaller - rss_separate>> / <<extra_count>>) / (<<rss_separate>> /
    <<n - groups * (degree + 1)>>) = <<groups_f | round(2)>>$."""
    gain_each = (rss_smaller - rss_separate) / extra_count
    df = n - groups * (degree + 1)
    return gain_each / (rss_separate / df)


def subjects(rng: Random, s: Setting) -> Drawn:
    """One summary for each of four subjects in each of two groups, and the rows behind each."""
    level = s.level(rng)
    first, second = (
        level + s.tick * (shift + np.array(rng.sample(range(-4, 5), 4)))
        for shift in (0, nonzero(rng, 4))
    )
    return {"first": first, "second": second, "visits": rng.randint(6, 10), "at": s.center(rng)}


per_subject = Variant(
    "repeated-measures",
    "Count the subjects, not the rows",
    """
    <<s.story>> Eight <<s.things>> were each measured at <<visits>> values of $x$, and each was
    fitted its own quadratic. These are their fitted means at $x = <<at>>$.

    <<table({"Number in its group": [1, 2, 3, 4], s.levels[0]: first, s.levels[1]: second})>>

    Set `subject_gap` to the average for <<s.levels[1]>> minus that for <<s.levels[0]>>, and
    `subject_gap_se` to the standard error of that difference, both to 3 decimals.
    """,
    [
        "The evidence is eight independent numbers. Find each group's sample variance, dividing by "
        "3.",
        "Each group's average has that variance over 4, and the two variances add.",
    ],
    subjects,
    settings_but("energy"),
)


@per_subject.part(
    Number,
    Misconception(
        "change-reversed",
        lambda first, second: first.mean() - second.mean(),
        "Subtract the other way round.",
    ),
    decimals=3,
    unit=y_unit,
)
def subject_gap(first: np.ndarray, second: np.ndarray) -> float:
    """The averages are <<second.mean()>> and <<first.mean()>>, which differ by
    $<<subject_gap>>$."""
    return second.mean() - first.mean()


@per_subject.part(
    Number,
    Misconception(
        "rows-counted-as-subjects",
        lambda first, second, visits: np.sqrt(
            (first.var(ddof=1) + second.var(ddof=1)) / (4 * visits)
        ),
        "That treats all <<8 * visits>> rows as independent. The evidence is 8 <<s.things>>.",
    ),
    Misconception(
        "standard-errors-added",
        lambda first, second: (first.std(ddof=1) + second.std(ddof=1)) / 2,
        "You added the two standard errors. It is their variances that add.",
    ),
    Misconception(
        "other-divisor",
        lambda first, second: np.sqrt((first.var() + second.var()) / 4),
        "A sample variance divides by one less than the count: `ddof=1`.",
    ),
    decimals=3,
    unit=y_unit,
)
def subject_gap_se(first: np.ndarray, second: np.ndarray) -> float:
    """The sample variances are <<first.var(ddof=1) | round(4)>> and
    <<second.var(ddof=1) | round(4)>>. Dividing each by 4, adding, and taking the root gives
    <<subject_gap_se | round(3)>>."""
    return np.sqrt(first.var(ddof=1) / 4 + second.var(ddof=1) / 4)


worth_a_switch = Variant(
    "recommend-a-feed",
    "Write the recommendation",
    """
    <<s.story>> A new procedure was tried on <<s.things>> picked at random, for $x$ from
    <<s.span[0]>> to <<s.span[1]>>. It <<"lowered" if s.bend > 0 else "raised">> $y$ by <<early>> ±
    <<margin>> at $x = <<s.span[0] + 1>>$, and by <<late>> ± <<margin>> at $x = <<s.span[1] - 1>>$
    (95% limits). It pays for itself if the benefit is at least <<needed>>. A manager asks whether
    to adopt it at each of those two values, and at $x = <<2 * s.span[1]>>$. Advise her in four
    plain sentences.
    """,
    [
        "Lead with the decision. Does even the lower limit pay?",
        "Say for which values the trial can speak.",
    ],
    lambda rng, s: {
        "early": s.tick * rng.randint(1, 2),
        "late": s.tick * rng.randint(8, 12),
        "margin": s.tick * 2,
        "needed": s.tick * 5,
    },
    SETTINGS,
)
worth_a_switch.written(
    "reply_on_the_switch",
    """
    Adopt it at <<s.span[1] - 1>>. There the average benefit is about <<late>> <<s.units>>,
    plausibly <<late - margin>> to <<late + margin>>, and even the low figure beats the <<needed>>
    that you need. The trial was randomized, so we can credit the procedure, but at
    <<s.span[0] + 1>> even the high figure of <<early + margin>> would not pay. The trial stopped at
    <<s.span[1]>>, so it cannot tell us about <<2 * s.span[1]>>.
    """,
    [
        "makes a clear recommendation, with no formula or jargon;",
        "compares the benefit and its limits with the benefit needed;",
        "says that the benefit depends on <<s.predictor>>;",
        "declines to forecast at <<2 * s.span[1]>>.",
    ],
)
