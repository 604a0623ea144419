"""Fresh questions on step functions, hinges, and cubic and natural splines."""

from collections.abc import Callable
from random import Random

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

import polytutor as pt
from polytutor.checking import Formula, Function, Number, Numbers, Plot
from polytutor.checking.exercise import Misconception
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import HINGE_LEFT_OUT
from polytutor.lessons.settings import (
    COLUMNS,
    LOAD_SAMPLE,
    ON_AXES,
    SAMPLED,
    SAMPLES,
    SETTINGS,
    Drawn,
    Setting,
    columns,
    named,
    sample,
    slope_unit,
    y_unit,
)

FIRST_BIN = "Every coefficient compares its bin with the *first* bin."
ADDS_TO_SLOPE = "A hinge's coefficient is the *change* in slope at its knot."
OWN_KNOT = "Each hinge measures the distance past its own knot, not from 0."
OTHER_KIND = (
    "A natural spline (`ns`) holds its ends straight, and a cubic one (`bs`) leaves them free."
)


def three_bins(rng: Random, s: Setting) -> Drawn:
    """Two observations in each of three bins, the second on its bin's upper edge."""
    x = s.xs(rng, 6)
    y = s.level(rng) + s.tick * np.array(rng.sample(range(-8, 9), 6))
    return {
        "x": x,
        "y": y,
        "edges": [0, *x[1::2]],
        "asked": rng.randint(1, 2),
        "means": y.reshape(3, 2).mean(axis=1),
    }


to_the_steps = Variant(
    "step-by-hand",
    "A step by hand",
    """
    <<s.story>> These data are fitted by the step function `y ~ cut(x, c(<<edges>>))`.

    <<table({"$x$": x, "$y$": y})>>

    Set `bin_mean` to the fitted mean at $x = <<edges[asked + 1] - 0.5>>$, and `bin_coefficient` to
    the coefficient of the bin that holds that $x$. Do not round.
    """,
    [
        "R's bins include their upper edge, and not their lower. Average the $y$ in the bin.",
        FIRST_BIN,
    ],
    three_bins,
    SETTINGS,
)


@to_the_steps.part(
    Number,
    Misconception(
        "bin-closed-on-the-left",
        lambda y, asked: y[2 * asked - 1 : 2 * asked + 1].mean(),
        "Check the edges: each belongs to the bin *below* it.",
    ),
    Misconception(
        "bins-ignored",
        lambda y: y.mean(),
        "That is the mean of all the data. A step uses only those in its own bin.",
    ),
    unit=y_unit,
)
def bin_mean(x: np.ndarray, y: np.ndarray, edges: list[int], asked: int) -> float:
    """The bin $(<<edges[asked]>>, <<edges[asked + 1]>>]$ holds <<y[2 * asked]>> and
    <<y[2 * asked + 1]>>, with mean <<bin_mean>>."""
    return y[(x > edges[asked]) & (x <= edges[asked + 1])].mean()


@to_the_steps.part(
    Number,
    Misconception(
        "level-for-change",
        lambda bin_mean: bin_mean,
        "That is the bin's mean. Its coefficient is what must be added to the intercept.",
    ),
    Misconception(
        "previous-bin-as-baseline",
        lambda means, asked: means[2] - means[1] if asked == 2 else None,
        FIRST_BIN,
    ),
    Misconception("overall-mean-as-baseline", lambda y, bin_mean: bin_mean - y.mean(), FIRST_BIN),
    unit=y_unit,
)
def bin_coefficient(x: np.ndarray, y: np.ndarray, edges: list[int], bin_mean: float) -> float:
    """The intercept is the first bin's mean, <<means[0]>>. Subtracting it leaves
    $<<bin_coefficient>>$."""
    return bin_mean - y[x <= edges[1]].mean()


from_the_steps = Variant(
    "step-by-hand",
    "Read a step function",
    """
    <<s.story>> R fits `y ~ cut(x, c(<<edges>>))`, and prints the coefficients $<<b>>$. Set
    `edge_mean` to the fitted mean at $x = <<edges[2]>>$, and `edge_jump` to the change in the
    fitted mean as $x$ passes that value. Do not round.
    """,
    ["R's bins include their upper edge, and not their lower.", FIRST_BIN],
    lambda rng, s: (
        (data := three_bins(rng, s))
        | {"b": data["means"] - [0, data["means"][0], data["means"][0]]}
    ),
    SETTINGS,
)


@from_the_steps.part(
    Number,
    Misconception(
        "bin-closed-on-the-left",
        lambda b: b[0] + b[2],
        "Check the edge: it belongs to the bin *below* it.",
    ),
    Misconception(
        "intercept-dropped",
        lambda b: b[1],
        "That is only the difference from the first bin. Add the intercept.",
    ),
    unit=y_unit,
)
def edge_mean(b: np.ndarray) -> float:
    """The edge belongs to the second bin, whose mean is $<<b[0]>> <<signed(b[1])>> =
    <<edge_mean>>$."""
    return b[0] + b[1]


@from_the_steps.part(
    Number, Misconception("previous-bin-as-baseline", lambda b: b[2], FIRST_BIN), unit=y_unit
)
def edge_jump(b: np.ndarray) -> float:
    """The third bin's mean is <<b[0] + b[2]>>, a change of $<<edge_jump>>$."""
    return b[2] - b[1]


def hinged(rng: Random, s: Setting, knots: int = 1) -> Drawn:
    """A believable linear spline: its coefficients `b`, its knots, and an x past the first."""
    while True:
        places = s.xs(rng, knots + 2)[1:]
        slopes = [s.tick * k for k in rng.sample([-4, -3, -2, -1, 1, 2, 3, 4], knots + 1)]
        b = [s.level(rng), slopes[0], *np.diff(slopes)]
        at = rng.randint(places[0] + 1, s.span[1])
        x = np.arange(s.span[1] + 1)
        means = b[0] + b[1] * x + np.maximum(x[:, None] - places[:-1], 0) @ b[2:]
        believable = s.sizes[0] <= means.min() and means.max() <= s.sizes[1]
        # Copying the intercept must not give the mean.
        if believable and at not in places[:-1] and not np.isclose(means[at], b[0]):
            return {"b": b, "knots": places[:-1], "at": at, "slopes": slopes}


to_the_line = Variant(
    "past-the-knot",
    prompt=r"""
    <<s.story>> The mean of $y$ is $<<poly([b0, b1])>> <<signed(b2)>>(x - <<knot>>)_+$, where $u_+$
    means $\max(u, 0)$. For $x > <<knot>>$ this is a straight line. Set `line_past_knot` to that
    line, as an expression in `x`, multiplied out.
    """,
    draw=lambda rng, s: named((spline := hinged(rng, s))["b"]) | {"knot": spline["knots"][0]},
    settings=SETTINGS,
)

from_two_lines = Variant(
    "past-the-knot",
    "From two lines to a hinge",
    r"""
    <<s.story>> The mean of $y$ follows $<<poly(first)>>$ up to a knot $k$, and then, without a
    jump, $<<poly(second)>>$. It is to be written as $<<poly(first)>> + \beta_2 (x - k)_+$. Set
    `knot_and_hinge` to the list $[k, \beta_2]$.
    """,
    ["The knot is where the two lines meet.", ADDS_TO_SLOPE],
    lambda rng, s: {
        "first": (b := (spline := hinged(rng, s))["b"])[:2],
        "second": [b[0] - b[2] * spline["knots"][0], b[1] + b[2]],
    },
    SETTINGS,
)


@from_two_lines.part(
    Numbers,
    Misconception(
        "hinge-replaces-slope",
        lambda first, second: [(first[0] - second[0]) / (second[1] - first[1]), second[1]],
        ADDS_TO_SLOPE,
    ),
)
def knot_and_hinge(first: list[float], second: list[float]) -> list[float]:
    """The slope changes by $<<knot_and_hinge[1]>>$, and the lines are equal at
    $x = <<knot_and_hinge[0]>>$."""
    change = second[1] - first[1]
    return [(first[0] - second[0]) / change, change]


from_the_hinges = Variant(
    "read-the-hinges",
    "Read the hinges",
    """
    <<s.story>> Here is R's output for a linear spline, in which `pmax` means `np.maximum`.

    | Term | Estimate |
    |:--|--:|
    | `(Intercept)` | <<b[0]>> |
    | `x` | <<b[1]>> |
    <% for knot in knots -%>
    | `pmax(x - <<knot>>, 0)` | <<b[loop.index + 1]>> |
    <% endfor %>
    Set `hinged_slope` to the curve's slope at $x = <<at>>$, and `hinged_mean` to its mean there.
    """,
    ["Which knots has $x = <<at>>$ already passed? Only their hinges count.", OWN_KNOT],
    lambda rng, s: hinged(rng, s, rng.randint(2, 3)),
    SETTINGS,
)
NOT_YET = "A hinge is 0 until its knot is passed."


@from_the_hinges.part(
    Number,
    Misconception(
        "hinge-replaces-slope", lambda b, knots, at: b[1 + sum(knots < at)], ADDS_TO_SLOPE
    ),
    HINGE_LEFT_OUT,
    Misconception(
        "hinge-on-before-knot", lambda b, knots, at: sum(b[1:]) if at < knots[-1] else None, NOT_YET
    ),
    unit=slope_unit,
)
def hinged_slope(b: list[float], knots: np.ndarray, at: int) -> float:
    """Adding the change at each knot that has been passed (<<knots[knots < at]>>) to the first
    slope gives $<<hinged_slope>>$."""
    return b[1] + np.sum(b[2:] * (knots < at))


@from_the_hinges.part(
    Number,
    Misconception(
        "hinge-on-before-knot",
        lambda b, knots, at: np.dot(b, [1, at, *(at - knots)]) if at < knots[-1] else None,
        NOT_YET,
    ),
    Misconception(
        "knot-not-subtracted", lambda b, at, hinged_slope: b[0] + hinged_slope * at, OWN_KNOT
    ),
    unit=y_unit,
)
def hinged_mean(b: list[float], knots: np.ndarray, at: int) -> float:
    """The columns are 1, <<at>>, <<(at - knots).clip(0)>>. Multiplying each by its coefficient and
    adding gives <<hinged_mean>>."""
    hinges = np.maximum(at - knots, 0)
    return b[0] + b[1] * at + np.sum(b[2:] * hinges)


a_design = Variant(
    "build-a-spline",
    "Build a spline",
    r"""
    Complete `spline_design` to return, for any array `x`, the design matrix of a
    **<<["linear", "quadratic", "cubic"][degree - 1]>>** spline with knots at <<knots>>. Its columns
    are the powers of $x$, from 0 upward, and then one truncated power for each knot, in order.
    """,
    [
        "The powers of $x$ go up to <<degree>>, and each hinge is raised to that power too.",
        "`np.maximum(x - k, 0)` is one hinge, and `np.column_stack` makes the matrix.",
    ],
    lambda rng, s: {"degree": rng.randint(1, 3), "knots": [*s.xs(rng, rng.randint(4, 5))[1:-1]]},
    SETTINGS,
)


def with_knot_columns(column: Callable[..., np.ndarray]) -> Callable[..., Callable]:
    """The design whose column for each knot is `column(x - k, degree)`."""
    return lambda degree, knots: (
        lambda x: np.column_stack(
            [np.vander(x, degree + 1, True), *(column(x - k, degree) for k in knots)]
        )
    )


@a_design.part(
    Function,
    Misconception(
        "hinge-on-before-knot", with_knot_columns(lambda past, degree: past**degree), NOT_YET
    ),
    Misconception(
        "hinge-not-cubed",
        lambda degree, knots: (
            with_knot_columns(lambda past, _: past.clip(0))(degree, knots) if degree > 1 else None
        ),
        "A plain hinge leaves a corner. Raise it to the spline's degree.",
    ),
    probes=lambda s: [([s.span[0], 4.5, s.span[1]],), ([0, 7, 9, 25],)],
    points=2,
)
def spline_design(degree: int, knots: list[int]) -> Callable[[np.ndarray], np.ndarray]:
    """<<degree + 1>> columns make one polynomial, and each knot adds one that is 0 until it is
    passed."""

    def spline_design(x: np.ndarray) -> np.ndarray:
        powers = [x**power for power in range(degree + 1)]
        hinges = [np.maximum(x - k, 0) ** degree for k in knots]
        return np.column_stack(powers + hinges)

    return spline_design


a_drawn_spline = Variant(
    "draw-a-spline",
    "Draw a spline",
    f"""{SAMPLED}
    Fit a **<<"natural cubic spline" if basis == "ns" else "plain (not natural) cubic spline">>**,
    with interior knots at <<knots[0]>> and <<knots[1]>>, and boundary knots at the ends of the
    data. Draw it as a line over `grid`. {ON_AXES} `curve_plot = ax`.
    """,
    [
        '`pt.fit_formula("y ~ <<basis>>(x, knots = c(...))", {"x": x, "y": y})` fits it.',
        "Plot `grid` against the fit's `.predict(grid)`.",
    ],
    lambda rng, s: (
        sample(rng, s)
        | {
            "basis": rng.choice(["ns", "bs"]),
            "knots": [rng.choice(s.places[1:3]), rng.choice(s.places[4:6])],
        }
    ),
    SAMPLES,
    f"{LOAD_SAMPLE}grid = np.linspace(x.min(), x.max(), 100)",
)


def drawn_with(term: str) -> Callable[..., list]:
    """The curve of a fit to this term, in which `{other}` is the basis that was not asked for."""

    def curve(x: np.ndarray, y: np.ndarray, grid: np.ndarray, basis: str, knots: list) -> list:
        formula = "y ~ " + term.format(*knots, other="bs" if basis == "ns" else "ns")
        return [(grid, pt.fit_formula(formula, {"x": x, "y": y}).predict(grid))]

    return curve


@a_drawn_spline.part(
    Plot,
    Misconception(
        "natural-and-cubic-confused", drawn_with("{other}(x, knots = c({}, {}))"), OTHER_KIND
    ),
    Misconception(
        "knots-left-out",
        drawn_with("poly(x, 3)"),
        "That is one cubic from end to end. Give it the knots.",
    ),
    points=2,
)
def curve_plot(
    x: np.ndarray, y: np.ndarray, grid: np.ndarray, basis: str, knots: list[float]
) -> Axes:
    """Two knots make three cubic pieces, and `<<basis>>`
    <<"holds the ends straight" if basis == "ns" else "leaves the ends free">>."""
    fit = pt.fit_formula(f"y ~ {basis}(x, knots = c({knots[0]}, {knots[1]}))", {"x": x, "y": y})
    _, ax = plt.subplots()
    ax.plot(grid, fit.predict(grid))
    ax.set(xlabel="x", ylabel="Mean of y")
    return ax


in_r = Variant(
    "specify-a-spline",
    "Specify a spline",
    f"""{COLUMNS}
    Set `spline_formula` to the R formula for $y$ as a
    **<<"natural cubic spline" if basis == "ns" else "plain (not natural) cubic spline">>** in $x$,
    using `ns` or `bs`, with interior knots at <<knots>>. Set `spline_size` to its number of
    coefficients, counting the intercept.
    """,
    [
        "R writes a list of numbers as `c(1, 2, 3)`. Pass it as `knots =`.",
        "Count a cubic's coefficients and one for each knot. Each straight end saves one.",
    ],
    lambda rng, s: (
        columns(rng, s)
        | {"basis": rng.choice(["ns", "bs"]), "knots": [*s.xs(rng, rng.randint(4, 7))[1:-1]]}
    ),
    SETTINGS,
)


def with_the_other_basis(response: str, predictor: str, basis: str, knots: list[int]) -> str:
    """The formula for the kind of spline that was not asked for."""
    return spline_formula(response, predictor, "bs" if basis == "ns" else "ns", knots)


@in_r.part(
    Formula,
    Misconception(
        "natural-and-cubic-confused",
        with_the_other_basis,
        OTHER_KIND,
    ),
)
def spline_formula(response: str, predictor: str, basis: str, knots: list[int]) -> str:
    """`<<spline_formula>>`. R puts the boundary knots at the ends of the data."""
    return f"{response} ~ {basis}({predictor}, knots = c({', '.join(map(str, knots))}))"


@in_r.part(
    Number,
    Misconception(
        "natural-and-cubic-confused",
        lambda basis, knots: len(knots) + (4 if basis == "ns" else 2),
        OTHER_KIND,
    ),
    Misconception(
        "intercept-not-counted",
        lambda basis, knots: len(knots) + (1 if basis == "ns" else 3),
        "That counts the spline's columns. The intercept is a coefficient too.",
    ),
    Misconception(
        "pieces-counted-separately",
        lambda knots: 4 * (len(knots) + 1),
        "That gives every piece four free coefficients. Joined smoothly, a new piece adds one.",
    ),
    unit="coefficients",
)
def spline_size(basis: str, knots: list[int]) -> int:
    """A cubic has 4 coefficients, and each knot adds 1.<% if basis == "ns" %> The straight ends
    save 2.<% endif %> That makes <<spline_size>>."""
    saved = 2 if basis == "ns" else 0
    return 4 + len(knots) - saved


from_the_size = Variant(
    "specify-a-spline",
    "From the degrees of freedom to the knots",
    """
    A **<<"natural cubic spline" if natural else "plain (not natural) cubic spline">>**, with an
    intercept, is fitted to <<n>> <<s.things>>, and leaves <<df>> residual degrees of freedom. Set
    `interior_knots` to the number of its interior knots.
    """,
    [
        "Find the number of coefficients first.",
        "A cubic has 4, each knot adds 1, and each straight end saves 1.",
    ],
    lambda rng, s: {
        "n": (n := rng.randint(60, 200)),
        "df": n - rng.randint(6, 13),
        "natural": rng.random() < 0.5,
    },
    SETTINGS,
)


@from_the_size.part(
    Number,
    Misconception(
        "natural-and-cubic-confused",
        lambda n, df, natural: n - df - (4 if natural else 2),
        OTHER_KIND,
    ),
    Misconception(
        "intercept-not-counted",
        lambda n, df, natural: n - df - (1 if natural else 3),
        "One of the coefficients is the intercept.",
    ),
    unit="knots",
    points=2,
)
def interior_knots(n: int, df: int, natural: bool) -> int:
    """There are <<n - df>> coefficients. With no interior knot there would be
    <<2 if natural else 4>>, and each knot adds 1, so there are <<interior_knots>>."""
    without_knots = 2 if natural else 4
    return n - df - without_knots


claims_on_a_spline = Variant(
    "audit-the-spline",
    "Check the claims about a spline",
    """
    <<s.story>> A colleague fits `y ~ ns(x, df = <<df>>)` to data with $x$ from <<s.span[0]>> to
    <<s.span[1]>>.
    """,
    [
        "`df` counts the spline's columns.",
        "Is the straight end something that the data showed, or something that we imposed?",
    ],
    lambda rng, s: {"df": rng.randint(3, 6)},
    SETTINGS,
)
claims_on_a_spline.pool(
    "spline_picks",
    [
        Claim(
            "The model estimates <<df + 1>> coefficients in all.",
            "The model estimates <<df>> coefficients in all.",
            "intercept-not-counted",
            "`df` counts the spline's columns, and the intercept comes on top.",
        ),
        Claim(
            "Beyond $x = <<s.span[1]>>$ the curve carries on as a line.",
            "Beyond $x = <<s.span[1]>>$ the curve carries on as a cubic.",
            "natural-and-cubic-confused",
            "A natural spline is held straight outside its boundary knots.",
        ),
        Claim(
            "At $x = <<2 * s.span[1]>>$ its shape is assumed, and not observed.",
            "At $x = <<2 * s.span[1]>>$ its tame ends make it a reliable guide.",
            "extrapolation-trusted",
            "The shape of its ends was imposed, and not observed.",
        ),
        Claim(
            "It is made of curved pieces, and yet it is a linear model.",
            "It is made of curved pieces, so it is not a linear model.",
            "linear-means-straight",
            "A spline is a sum of coefficients times known columns.",
        ),
        Claim(
            "A rival with `df = <<df + 10>>` should be judged by its validation error.",
            "A rival with `df = <<df + 10>>` should be judged by its training error.",
            "degree-by-training-error",
            "Extra knots can learn noise, as extra powers do.",
        ),
        Claim(
            "Its slope changes smoothly at the knots.",
            "Its slope changes abruptly at the knots.",
            "hinge-not-cubed",
            "Cubic pieces join with the same height, slope and bend.",
        ),
        Claim(
            "R places the knots at quantiles of $x$.",
            "R searches for the knots that fit $y$ best.",
            "knots-at-quantiles",
            "The columns are built from $x$ alone, before any fitting.",
        ),
    ],
    points=2,
)


a_false_ripple = Variant(
    "brief-the-engineer",
    "Explain a ripple",
    """
    <<s.story>> In the data, $y$ is flat up to $x = <<quiet>>$, and then changes sharply. A fitted
    polynomial swings by <<swing>> in the flat part, while a spline stays level. The validation MSE
    is <<worse**2>> for the polynomial, and <<better**2>> for the spline. A manager asks whether the
    swing is real. In three plain sentences, answer her, and say which curve to use.
    """,
    ["Is the swing in the data, or only in the curve?", "Say what validation measures."],
    lambda rng, s: {
        "quiet": s.center(rng),
        "swing": s.tick * rng.randint(4, 9),
        "worse": s.tick * rng.randint(5, 7),
        "better": s.tick * rng.randint(2, 4),
    },
    SETTINGS,
)
a_false_ripple.written(
    "reply_on_the_ripple",
    """
    There is no sign that it is real: <<s.y_is>> is flat up to <<quiet>> in the data. The swing
    appears because the polynomial is one formula for the whole range, and cannot follow a sharp
    change without rippling elsewhere. Use the spline, which is built from short pieces, and
    typically missed unseen data by <<better>> <<s.units>> against the polynomial's <<worse>>.
    """,
    [
        "says that the swing comes from the polynomial, and not from the data;",
        "explains why, without jargon;",
        "recommends the spline, for its error on unseen data.",
    ],
)
