"""Exercises on a curve for each group, and a whole analysis of a simulated trial."""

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
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import as_function, column_names, nonzero

where_groups_overlap = Exercise(
    "where-groups-overlap",
    "Where groups overlap",
    """
    The arrays `first` and `second` hold the horsepowers of two groups of cars. Set `overlap_ends`
    to the range of horsepower that lies inside the data of *both* groups. Then complete
    `shared_range` to return that pair (low, high) for any two arrays that overlap.
    """,
    givens={"first": np.array([88, 52, 132, 70]), "second": np.array([150, 63, 230, 105])},
    draw=lambda rng: {
        "first": np.array([rng.randint(a, a + 12) for a in (85, 45, 120, 70)]),
        "second": np.array([rng.randint(a, a + 12) for a in (150, 60, 210, 100)]),
    },
    hints=[
        "Find each group's own range, with `min` and `max`.",
        "The overlap starts when *both* have started, and ends as soon as *either* ends.",
    ],
)
OVERLAP_SLIPS = (
    Misconception(
        "pooled-range-for-overlap",
        lambda first, second: (min(*first, *second), max(*first, *second)),
        "That is the range of all the cars together. Near its ends, only one group has data.",
    ),
    Misconception(
        "one-group-for-overlap",
        lambda first, second: (min(first), max(first)),
        "That is the first group's range. The second must have data there too.",
    ),
    Misconception(
        "one-group-for-overlap",
        lambda first, second: (min(second), max(second)),
        "That is the second group's range. The first must have data there too.",
    ),
)


@where_groups_overlap.part(Range, *OVERLAP_SLIPS, unit="horsepower")
def overlap_ends(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """The larger minimum is <<overlap_ends[0]>>, and the smaller maximum is <<overlap_ends[1]>>."""
    return max(first.min(), second.min()), min(first.max(), second.max())


@where_groups_overlap.part(
    Function,
    *map(as_function, OVERLAP_SLIPS),
    probes=[([4, 1, 7], [9, 3, 5]), ([6, 12, 5], [8, 2]), ([0, 20, 9], [11, 4, 6, 7])],
)
def shared_range() -> Callable[[np.ndarray, np.ndarray], tuple[float, float]]:
    """The same rule works whichever group starts first, and when one lies inside the other."""

    def shared_range(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
        return max(first.min(), second.min()), min(first.max(), second.max())

    return shared_range


def two_curves(rng: Random) -> dict[str, Any]:
    """A baseline's quadratic, another group's differences from it, and a horsepower."""
    return {
        "b": [rng.randint(26, 32), -rng.randint(15, 25) / 10, rng.randint(5, 15) / 100],
        "g": [-rng.randint(3, 7), nonzero(rng, 6) / 10, nonzero(rng, 4) / 100],
        "power": rng.choice([60, 70, 130]),
    }


read_the_interaction = Exercise(
    "read-the-interaction",
    "Read the interaction",
    """
    This model gives fuel economy, in mpg, for diesel and gasoline cars, with
    $z$ = (horsepower − 100) / 10. Set `gasoline_curve` to the gasoline cars' mean, as an expression
    in `z`. Then set `gasoline_gap` to the gasoline mean minus the diesel mean at <<power>>
    horsepower, without rounding.

    | Term | Estimate |
    |:--|--:|
    | `(Intercept)` | <<b[0]>> |
    | `z` | <<b[1]>> |
    | `I(z^2)` | <<b[2]>> |
    | `fuelgasoline` | <<g[0]>> |
    | `z:fuelgasoline` | <<g[1]>> |
    | `I(z^2):fuelgasoline` | <<g[2]>> |
    """,
    givens={"b": [29, -2, 0.1], "g": [-5, 0.4, 0.02], "power": 70},
    draw=two_curves,
    setup='z = sp.symbols("z")',
    hints=[
        "For gasoline cars the indicator is 1, so each of the last three rows adds to a row above.",
        "The gap is the polynomial made of the last three rows, at $z = <<(power - 100) / 10>>$.",
    ],
)


@read_the_interaction.part(
    Expression,
    Misconception(
        "difference-as-group-curve",
        lambda g, z: g[0] + g[1] * z + g[2] * z**2,
        "Those coefficients are differences. Add them to the baseline's.",
    ),
    Misconception(
        "interactions-dropped",
        lambda b, g, z: b[0] + g[0] + b[1] * z + b[2] * z**2,
        "That only shifts the baseline. The rows with a colon change its other coefficients.",
    ),
    Misconception(
        "group-term-dropped",
        lambda b, z: b[0] + b[1] * z + b[2] * z**2,
        "That is the baseline: the group with no rows of its own, which is diesel.",
    ),
)
def gasoline_curve(b: list[float], g: list[float], z: sp.Symbol) -> sp.Expr:
    """Adding each difference to the baseline's coefficient gives
    $<<poly([b[0] + g[0], b[1] + g[1], b[2] + g[2]], "z")>>$."""
    return (b[0] + g[0]) + (b[1] + g[1]) * z + (b[2] + g[2]) * z**2


@read_the_interaction.part(
    Number,
    Misconception(
        "indicator-as-constant-gap",
        lambda g: g[0],
        "That is the gap at $z = 0$ only. The interactions change it elsewhere.",
    ),
    Misconception(
        "level-for-change",
        lambda b, g, power: np.polyval(np.add(b, g)[::-1], (power - 100) / 10),
        "That is the gasoline cars' mean. Subtract the diesels' mean at the same power.",
    ),
    Misconception(
        "x-into-centered-model",
        lambda g, power: np.polyval(g[::-1], power),
        "You put the horsepower itself into a model written in $z$. Find $z$ first.",
    ),
    Misconception(
        "minus-before-power",
        lambda g, power: (
            np.polyval([-g[2], g[1], g[0]], (power - 100) / 10) if power < 100 else None
        ),
        "Here $z$ is negative, and its square is positive. In Python, write `(-2)**2`, not "
        "`-2**2`.",
    ),
    Misconception(
        "c-minus-x",
        lambda g, power: np.polyval(g[::-1], (100 - power) / 10),
        "Check the sign of $z$. It is negative below 100 horsepower, and positive above.",
    ),
    unit="mpg",
)
def gasoline_gap(g: list[float], power: int) -> float:
    """The baseline cancels, leaving $<<poly(g, "z")>>$, which is <<gasoline_gap>> at
    $z = <<(power - 100) / 10>>$."""
    at = (power - 100) / 10
    return g[0] + g[1] * at + g[2] * at**2


parallel_or_separate = Exercise(
    "parallel-or-separate",
    "Parallel or separate",
    """
    The factor `region` has <<regions>> categories. Set `separate_formula` to the R formula that
    gives each region its own raw quadratic for `<<response>>` in `<<predictor>>`, written as
    differences from a baseline region. Parallel quadratics would need fewer coefficients. Set
    `coefficients_saved` to how many fewer.
    """,
    givens={"response": "price", "predictor": "age", "regions": 4},
    draw=lambda rng: column_names(rng) | {"regions": rng.randint(4, 12)},
    hints=[
        "Put both powers in brackets, so that the factor interacts with each.",
        "Separate curves need three coefficients a region. Parallel ones need three in all, and a "
        "shift for each region but the baseline.",
    ],
)


def formula_with(terms: str) -> Callable[[str, str], str]:
    """A formula with these terms, in which `{x}` is the predictor."""
    return lambda response, predictor: f"{response} ~ {terms.format(x=predictor)}"


@parallel_or_separate.part(
    Formula,
    Misconception(
        "interactions-dropped",
        formula_with("{x} + I({x}^2) + region"),
        "Those curves are parallel. To differ in shape, the powers must interact with the factor.",
    ),
    Misconception(
        "bracket-lost",
        formula_with("{x} + I({x}^2) * region"),
        "Only the square interacts with the factor. Put brackets round both powers.",
    ),
    Misconception(
        "square-shared-by-groups",
        formula_with("{x} * region + I({x}^2)"),
        "Each region has its own slope, but all share one square. It must interact too.",
    ),
    Misconception(
        "group-term-dropped",
        formula_with("({x} + I({x}^2)):region"),
        "A colon gives only the products, so all regions share an intercept. Use `*`.",
    ),
    where={"region": ["east", "north", "west"]},
)
def separate_formula(response: str, predictor: str) -> str:
    """`*` gives the powers, the indicators, and every product of the two:
    `<<separate_formula>>`."""
    return f"{response} ~ ({predictor} + I({predictor}^2)) * region"


@parallel_or_separate.part(
    Number,
    Misconception(
        "baseline-given-an-indicator",
        lambda regions: 2 * regions - 3,
        "Check the parallel model: the baseline needs no shift of its own.",
    ),
    Misconception(
        "baseline-given-interactions",
        lambda regions: 2 * regions,
        "The baseline has no interactions to drop: its coefficients stay in both models.",
    ),
    Misconception(
        "level-for-change",
        lambda regions: 3 * regions,
        "That counts the separate model. Subtract the parallel model's count.",
    ),
    Misconception(
        "group-term-dropped",
        lambda regions: 3 * regions - 3,
        "That is the saving from one curve for all. Parallel curves keep their shifts.",
    ),
    unit="coefficients",
)
def coefficients_saved(regions: int) -> int:
    """Separate curves have <<3 * regions>> coefficients, and parallel ones <<regions + 2>>."""
    return 3 * regions - (3 + regions - 1)


audit_the_groups = Exercise(
    "audit-the-groups",
    "Find the mistakes",
    """
    A report fits `mpg ~ (hp + I(hp^2)) * origin` to European cars (the baseline) of 50 to <<_most>>
    hp, and American cars of 60 to 230. The row `originusa` has estimate <<_shift>> and p = <<_p>>.
    Pick **all** the conclusions that do not follow.
    """,
    givens={"_most": 130, "_shift": 6, "_p": 0.4, "_compared": 200},
    draw=lambda rng: {
        "_most": 5 * rng.randint(22, 28),
        "_shift": rng.randint(3, 9),
        "_p": rng.randint(2, 7) / 10,
        "_compared": rng.choice([80, 90, 180, 200]),
    },
    hints=[
        "At what horsepower are both interaction columns zero?",
        "For a comparison, both groups need data.",
    ],
)


@audit_the_groups.choice(
    Option(
        "American cars average <<_shift>> mpg more at every power.",
        "indicator-as-constant-gap",
        "With interactions the gap changes with power. Where does it equal the indicator's row?",
    ),
    Option(
        "Since p = <<_p>>, origin can be dropped from the model.",
        "linear-test-as-overall-test",
        "That p-value tests the gap at 0 hp. Does it speak for the whole curve?",
    ),
    Option(
        "The data support a comparison of the groups at <<_compared>> hp.",
        "pooled-range-for-overlap",
        "Each group's curve rests on its own cars. Do both have cars of that power?",
    ),
    Option(
        "Centering at 100 hp would make that row the gap at 100 hp.",
        "intercept-thought-fixed",
        "The indicator's row is the gap where the predictor is 0, and centering moves that place.",
    ),
    Option(
        "An American baseline would give the same fitted curves.",
        "basis-changes-fit",
        "Another baseline describes the differences from another side. Can the best fit change?",
    ),
    points=2,
)
def false_group_claims(_most: int, _compared: int) -> list[str]:
    """That row and its p-value concern only the gap at 0 hp. The groups overlap from 60 to
    <<_most>> hp, and can be compared only there. Centering, or another baseline, changes the
    coefficients and leaves the curves as they were."""
    return ["A", "B", "C"] if _compared > _most else ["A", "B"]


TRIAL = """
    The table `trial` has a row for each seedling: the `week` in which it was measured, its `feed`
    (`"old"` or `"new"`) and its `height` in centimeters."""
TRIAL_SETUP = "trial = pt.datasets.seedlings(trial_number)"

analyze_the_trial = Exercise(
    "analyze-the-trial",
    "Analyze the trial",
    f"""{TRIAL}
    Give each feed its own curve of height against week, using one formula for both.

    - Set `trial_errors` to a list of the leave-one-out MSEs of degrees 1, 2 and 3.
    - Using degree 2, set `feed_gain` to the new feed's fitted mean minus the old one's at week
      <<week>>, and `feed_gain_se` to the standard error of that difference.

    Round only at the end, to 2 decimals.
    """,
    givens={"trial_number": 1, "week": 8},
    draw=lambda rng: {"trial_number": rng.randint(2, 9999), "week": rng.choice([2, 3, 7, 8, 9])},
    setup=TRIAL_SETUP,
    hints=[
        'Degree 1 is `pt.fit_formula("height ~ poly(week, 1) * feed", trial).leave_one_out_mse`.',
        '`change` takes two rows such as `{"week": <<week>>, "feed": "old"}`, and its result has a '
        "`.standard_error`.",
    ],
)


def by_degree(trial: pd.DataFrame, ending: str) -> list[Any]:
    """The fits of degrees 1 to 3 whose formulas end like this."""
    return [pt.fit_formula(f"height ~ poly(week, {d}) {ending}", trial) for d in (1, 2, 3)]


def new_minus_old(trial: pd.DataFrame, week: int, terms: str = "poly(week, 2) * feed") -> Any:
    """The new feed's gain in that week, with its standard error."""
    fit = pt.fit_formula(f"height ~ {terms}", trial)
    return fit.change({"week": week, "feed": "old"}, {"week": week, "feed": "new"})


def error_of_one_mean(trial: pd.DataFrame, week: int) -> float:
    """The standard error of a feed's mean, which in this balanced trial is the same for both."""
    fit = pt.fit_formula("height ~ poly(week, 2) * feed", trial)
    return fit.predict({"week": week, "feed": "new"}).standard_error


@analyze_the_trial.part(
    Numbers,
    Misconception(
        "degree-by-training-error",
        lambda trial: [fit.mse for fit in by_degree(trial, "* feed")],
        "Those are training errors, which can only fall. Use `.leave_one_out_mse`.",
    ),
    Misconception(
        "interactions-dropped",
        lambda trial: [fit.leave_one_out_mse for fit in by_degree(trial, "+ feed")],
        "Those are for parallel curves. Let the shape differ between the feeds.",
    ),
    Misconception(
        "group-term-dropped",
        lambda trial: pt.cross_validate(trial["week"], trial["height"], [1, 2, 3], folds=60).mse,
        "Those are for one curve through both feeds. Put `feed` in the formula.",
    ),
    decimals=2,
)
def trial_errors(trial: pd.DataFrame) -> list[float]:
    """Straight lines miss the bend, and score <<trial_errors[0] | round(2)>>. Quadratics score
    <<trial_errors[1] | round(2)>> and cubics <<trial_errors[2] | round(2)>>, so after the square
    there is little or nothing to gain."""
    formulas = [f"height ~ poly(week, {degree}) * feed" for degree in [1, 2, 3]]
    return [pt.fit_formula(formula, trial).leave_one_out_mse for formula in formulas]


@analyze_the_trial.part(
    Number,
    Misconception(
        "interactions-dropped",
        lambda trial, week: new_minus_old(trial, week, "poly(week, 2) + feed"),
        "That is the average gap over all weeks. With separate curves it depends on the week.",
    ),
    Misconception(
        "change-reversed",
        lambda trial, week: -new_minus_old(trial, week),
        "That is old minus new. `change` subtracts its first row from its second.",
    ),
    Misconception(
        "observed-for-fitted",
        lambda trial, week: new_minus_old(trial, week, "factor(week) * feed"),
        "That compares only the seedlings measured in week <<week>>. Compare the fitted curves, "
        "which draw on every week.",
    ),
    decimals=2,
    unit="centimeters",
)
def feed_gain(trial: pd.DataFrame, week: int) -> float:
    """At week <<week>> the two quadratics are <<feed_gain | round(2)>> centimeters apart."""
    quadratics = pt.fit_formula("height ~ poly(week, 2) * feed", trial)
    return quadratics.change({"week": week, "feed": "old"}, {"week": week, "feed": "new"})


@analyze_the_trial.part(
    Number,
    Misconception(
        "standard-errors-added",
        lambda trial, week: 2 * error_of_one_mean(trial, week),
        "You added the two means' standard errors. It is their variances that add.",
    ),
    Misconception(
        "one-mean-for-difference",
        error_of_one_mean,
        "That is the standard error of one feed's mean. A difference is uncertain at both ends.",
    ),
    Misconception(
        "interactions-dropped",
        lambda trial, week: new_minus_old(trial, week, "poly(week, 2) + feed").standard_error,
        "That is for parallel curves. Use the separate quadratics.",
    ),
    Misconception(
        "margin-for-standard-error",
        lambda trial, week: 2 * new_minus_old(trial, week).standard_error,
        "That is two standard errors, the margin for 95% limits. Give just one.",
    ),
    decimals=2,
    unit="centimeters",
)
def feed_gain_se(trial: pd.DataFrame, week: int) -> float:
    """The gain's standard error is <<feed_gain_se | round(2)>> centimeters. Go twice that far each
    way for rough 95% limits."""
    quadratics = pt.fit_formula("height ~ poly(week, 2) * feed", trial)
    gap = quadratics.change({"week": week, "feed": "old"}, {"week": week, "feed": "new"})
    return gap.standard_error


draw_growth_curves = Exercise(
    "draw-growth-curves",
    "Draw the growth curves",
    f"""{TRIAL}
    Fit a separate quadratic in `week` for each feed. Draw both curves on the same axes, from week 1
    to week 10, and set `growth_plot` to those axes.
    """,
    givens={"trial_number": 1},
    draw=lambda rng: {"trial_number": rng.randint(2, 9999)},
    setup=TRIAL_SETUP,
    hints=[
        "Fit a formula in which the quadratic interacts with `feed`.",
        "A fit's `.plot()` draws a curve for each group, and returns the axes.",
    ],
)


def curves_of(terms: str) -> Callable[[pd.DataFrame], list[Any]]:
    """The two feeds' curves under a model with these terms."""

    def curves(trial: pd.DataFrame) -> list[Any]:
        fit, weeks = pt.fit_formula(f"height ~ {terms}", trial), np.linspace(1, 10, 91)
        return [(weeks, fit.predict({"week": weeks, "feed": feed})) for feed in ("old", "new")]

    return curves


@draw_growth_curves.part(
    Plot,
    Misconception(
        "interactions-dropped",
        curves_of("poly(week, 2) + feed"),
        "Those curves are parallel. Let each feed have its own shape.",
    ),
    Misconception(
        "group-term-dropped",
        curves_of("poly(week, 2)"),
        "That is one curve through both feeds. Put `feed` in the formula.",
    ),
    Misconception(
        "square-term-left-out",
        curves_of("week * feed"),
        "Those are straight lines. Growth slows, so each needs a square.",
    ),
    points=2,
)
def growth_plot(trial: pd.DataFrame) -> Axes:
    """Both curves rise more and more slowly, and the gap widens as the seedlings grow."""
    quadratics = pt.fit_formula("height ~ poly(week, 2) * feed", trial)
    weeks = np.linspace(1, 10, 91)
    _, ax = plt.subplots()
    for feed, dashes in [("old", "--"), ("new", "-")]:
        ax.plot(weeks, quadratics.predict({"week": weeks, "feed": feed}), dashes, label=feed)
    ax.set(xlabel="Age (weeks)", ylabel="Mean height (centimeters)")
    ax.legend(title="Feed")
    return ax


recommend_a_feed = Exercise(
    "recommend-a-feed",
    "Write the recommendation",
    """
    A nursery gave seedlings a new feed or the old one at random, and measured them in weeks 1 to
    10. The new feed added <<_early>> ± 1 centimeters of height at week 2, and <<_late>> ± 1 at week
    <<_sold>> (95% limits). It pays for itself if it adds <<_needed>> centimeters by the time of
    sale. The owner now sells at week <<_sold>>. She asks whether to switch, and what she would gain
    by selling at week 2 or week 20 instead. Advise her in four plain sentences.
    """,
    givens={"_early": 1.5, "_late": 6, "_sold": 9, "_needed": 4},
    draw=lambda rng: {
        "_early": rng.randint(11, 19) / 10,
        "_late": rng.randint(11, 16) / 2,
        "_sold": rng.randint(7, 9),
        "_needed": rng.randint(3, 4),
    },
    hints=[
        "Lead with the decision. Does even the lower limit pay?",
        "Say for which weeks the trial can speak.",
    ],
)
recommend_a_feed.written(
    "feed_recommendation",
    """
    Switch to the new feed for seedlings sold at week <<_sold>>. By then it adds about <<_late>>
    centimeters on average, plausibly <<_late - 1>> to <<_late + 1>>, and even the low figure beats
    the <<_needed>> that you need. The feeds were given at random, so we can credit the feed, but
    its benefit builds with time and would not pay by week 2. The trial stopped at week 10, so run a
    longer one before counting on a gain at week 20.
    """,
    [
        "makes a clear recommendation, with no formula or jargon;",
        "compares the average gain and its limits with the gain needed;",
        "says that the gain depends on the week;",
        "declines to forecast week 20.",
    ],
)


def nested_fits(rng: Random) -> dict[str, int]:
    """The size of a trial, and the RSS of parallel and of separate quadratics."""
    rss_separate = rng.randint(60, 140)
    return {
        "feeds": rng.randint(3, 5),
        "rows": 10 * rng.randint(6, 12),
        "rss_parallel": rss_separate + rng.randint(20, 60),
        "rss_separate": rss_separate,
    }


joint_test = Exercise(
    "test-the-groups",
    "Test the groups together",
    """
    Another nursery tries <<feeds>> feeds on <<rows>> seedlings, each measured once. Parallel
    quadratics in `week` leave an RSS of <<rss_parallel>>, and separate quadratics leave
    <<rss_separate>>. Set `tested_count` to the number of coefficients that the joint test is about,
    and `joint_f` to its F statistic, to 2 decimals.
    """,
    givens={"feeds": 3, "rows": 90, "rss_parallel": 126, "rss_separate": 90},
    draw=nested_fits,
    hints=[
        "Count each model's coefficients. Separate quadratics have three for each feed.",
        "The denominator is the larger model's RSS over its own residual degrees of freedom.",
    ],
)


@joint_test.part(
    Number,
    Misconception(
        "baseline-given-interactions",
        lambda feeds: 2 * feeds if feeds != 3 else None,
        "The baseline feed has no interactions: its coefficients are in both models.",
    ),
    Misconception(
        "square-shared-by-groups",
        lambda feeds: feeds - 1,
        "That is one interaction for each feed beside the baseline. Each power needs its own.",
    ),
    Misconception(
        "group-term-dropped",
        lambda feeds: 3 * feeds - 3,
        "That compares separate curves with one curve for all, yet parallel ones keep their shifts."
        "<<' Or did you give the baseline feed interactions too?' if feeds == 3 else ''>>",
    ),
    unit="coefficients",
)
def tested_count(feeds: int) -> int:
    """Each of the <<feeds - 1>> feeds beside the baseline gains two interactions, one for each
    power, which makes <<tested_count>>."""
    return 2 * (feeds - 1)


@joint_test.part(
    Number,
    Misconception(
        "gain-not-shared",
        lambda rss_parallel, rss_separate, rows, feeds: (
            (rss_parallel - rss_separate) / (rss_separate / (rows - 3 * feeds))
        ),
        "The fall in RSS was bought with several coefficients. Divide it among them.",
    ),
    Misconception(
        "variance-from-smaller-model",
        lambda rss_parallel, rss_separate, rows, feeds, tested_count: (
            (rss_parallel - rss_separate) / tested_count / (rss_parallel / (rows - feeds - 2))
        ),
        "The denominator should come from the larger model, which has the separate curves.",
    ),
    decimals=2,
)
def joint_f(
    rss_parallel: float, rss_separate: float, rows: int, feeds: int, tested_count: int
) -> float:
    """The RSS falls by <<rss_parallel - rss_separate>>, shared among <<tested_count>> coefficients.
    The larger model has $<<rows>> - <<3 * feeds>> = <<rows - 3 * feeds>>$ degrees of freedom, so
    $F = (<<rss_parallel - rss_separate>> / <<tested_count>>) /
    (<<rss_separate>> / <<rows - 3 * feeds>>) = <<joint_f | round(2)>>$. The 5% level asks for
    about 2 to 2.5."""
    gain_each = (rss_parallel - rss_separate) / tested_count
    residual_df = rows - 3 * feeds
    return gain_each / (rss_separate / residual_df)


repeated_measures = Exercise(
    "repeated-measures",
    "Count the seedlings, not the rows",
    """
    The table `weekly` has ten rows for each of 12 plants: the `plant`, its `feed` (`"old"` or
    `"new"`), the `week` and its `height` in centimeters. Fit each plant its own quadratic, and take
    its fitted height at week <<week>>. Set `plant_gain` to the new feed's mean of those heights
    minus the old one's, and `plant_gain_se` to the standard error of that difference. Round only at
    the end, to 2 decimals.
    """,
    givens={"trial_number": 1, "week": 6},
    draw=lambda rng: {"trial_number": rng.randint(2, 9999), "week": rng.choice([4, 5, 7, 9])},
    setup="weekly = pt.datasets.followed_seedlings(trial_number)",
    hints=[
        'Loop over `weekly.groupby(["feed", "plant"])`, to make a table with a row for each plant.',
        "Fit the heights in that table against `feed`. Its `change` has a `.standard_error`.",
    ],
)


@repeated_measures.part(
    Number,
    Misconception(
        "change-reversed",
        lambda weekly, week: -new_minus_old(weekly, week),
        "That is old minus new. `change` subtracts its first row from its second.",
    ),
    Misconception(
        "observed-for-fitted",
        lambda weekly, week: new_minus_old(weekly, week, "factor(week) * feed"),
        "That uses only the measurements of week <<week>>. Use each plant's fitted curve.",
    ),
    decimals=2,
    unit="centimeters",
)
def plant_gain(weekly: pd.DataFrame, week: int) -> float:
    """The six fitted heights on the new feed average <<plant_gain | round(2)>> centimeters more
    than the six on the old."""
    totals = {"old": 0.0, "new": 0.0}
    for (feed, _), plant in weekly.groupby(["feed", "plant"]):
        totals[feed] += pt.fit(plant["week"], plant["height"], 2).predict(week)
    return totals["new"] / 6 - totals["old"] / 6


@repeated_measures.part(
    Number,
    Misconception(
        "rows-counted-as-subjects",
        lambda weekly, week: new_minus_old(weekly, week).standard_error,
        "That treats the 120 rows as independent. The evidence is 12 plants.",
    ),
    decimals=2,
    unit="centimeters",
)
def plant_gain_se(weekly: pd.DataFrame, week: int) -> float:
    """With one row for each plant, the standard error is <<plant_gain_se | round(2)>> centimeters,
    much more than the 120 rows would have claimed."""
    rows = []
    for (feed, _), plant in weekly.groupby(["feed", "plant"]):
        fitted = pt.fit(plant["week"], plant["height"], 2).predict(week)
        rows.append({"feed": feed, "fitted": fitted})
    by_feed = pt.fit_formula("fitted ~ feed", pd.DataFrame(rows))
    return by_feed.change({"feed": "old"}, {"feed": "new"}).standard_error
