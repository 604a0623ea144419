"""Exercises on making polynomial features and computing fitted means."""

from collections.abc import Callable

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from polytutor.checking import Function, Number, Numbers, Plot
from polytutor.checking.exercise import Exercise, Misconception, Option
from polytutor.lessons.common import (
    EVALUATING_A_QUADRATIC,
    SERVICE_COST,
    SERVICE_COST_MODEL,
    SQUARING_VALUES,
    service_cost,
)

square_feature = Exercise(
    "square-feature",
    "Make the squared feature",
    """
    Five pumps have the risk scores <<x>>, held in the array `x`. Set `squares` to their
    $x^2$ feature, in the same order.
    """,
    givens={"x": np.array([1, 2, 3, 4, 5])},
    draw=lambda rng: {"x": np.array(sorted(rng.sample(range(1, 13), 5)))},
    hints=[
        "Each entry of the new column is a score multiplied by itself.",
        "Type the five numbers as a list in square brackets, or raise `x` to a power with `**`.",
    ],
)


@square_feature.part(Numbers, *SQUARING_VALUES)
def squares(x: np.ndarray) -> np.ndarray:
    """Multiply each score by itself, to get <<squares>>."""
    return x**2


fitted_mean = Exercise(
    "fitted-mean",
    "One fitted mean",
    f"""{SERVICE_COST_MODEL}
    Set `mean_cost` to the fitted mean at score <<x>>, in thousands of dollars. Try it by hand.
    """,
    givens=SERVICE_COST | {"x": 3},
    draw=lambda rng: service_cost(rng) | {"x": rng.randint(3, 5)},
    hints=[
        "Write down the two features first: $x$ and $x^2$.",
        "The features are <<x>> and <<x**2>>. Multiply each by its coefficient, and add <<b0>>.",
    ],
)


@fitted_mean.part(Number, *EVALUATING_A_QUADRATIC, unit="thousands of dollars")
def mean_cost(b0: float, b1: float, b2: float, x: float) -> float:
    """$<<b0>> + <<b1>>(<<x>>) <<signed(b2)>>(<<x**2>>)
    = <<b0>> + <<b1 * x>> <<signed(b2 * x**2)>> = <<mean_cost>>$ thousand dollars."""
    return b0 + b1 * x + b2 * x**2


fitted_means = Exercise(
    "fitted-means",
    "All five at once",
    f"""{SERVICE_COST_MODEL}
    Set `mean_costs` to the fitted means at the scores <<x>>, in thousands of dollars.
    """,
    givens=SERVICE_COST | {"x": np.array([1, 2, 3, 4, 5])},
    draw=service_cost,
    hints=[
        "`x` is an array, so `b1 * x` is already five numbers.",
        "Write the model as it stands, with `b0`, `b1` and `b2`, and `x**2` for the square.",
    ],
)


@fitted_means.part(Numbers, *EVALUATING_A_QUADRATIC, unit="thousands of dollars")
def mean_costs(b0: float, b1: float, b2: float, x: np.ndarray) -> np.ndarray:
    """One line does the arithmetic for every score, and gives <<mean_costs>>."""
    return b0 + b1 * x + b2 * x**2


mean_function = Exercise(
    "mean-function",
    "The model as a function",
    """
    A depot's model of mean cost has a third power: $f(x) = <<poly([b0, b1, b2, b3])>>$.
    Complete `cubic_mean`, so that it returns $f(x)$ for any number `x`, negative ones too.
    """,
    givens={"b0": 3, "b1": 0.8, "b2": -0.2, "b3": 0.02},
    draw=lambda rng: service_cost(rng) | {"b3": rng.randint(1, 9) / 100},
    hints=[
        "Replace the `...` after `return` with an expression in `x`.",
        "There are four terms. The last is `b3 * x**3`.",
    ],
)


@mean_function.part(
    Function,
    Misconception(
        "square-as-double",
        lambda b0, b1, b2, b3: lambda x: b0 + b1 * x + b2 * x * 2 + b3 * x * 3,
        "One star multiplies, so `x*2` doubles. A power needs two: `x**2`.",
    ),
    Misconception(
        "minus-dropped",
        lambda b0, b1, b2, b3: lambda x: b0 + b1 * x - b2 * x**2 + b3 * x**3,
        "The $x^2$ term has the wrong sign. `b2` is negative already, so *add* `b2 * x**2`.",
    ),
    probes=[3, 1, 0, -2, 4.5, 10],
    points=2,
)
def cubic_mean(b0: float, b1: float, b2: float, b3: float) -> Callable[[float], float]:
    """Each coefficient multiplies its own power of $x$, and the terms are added."""

    def cubic_mean(x: float) -> float:
        return b0 + b1 * x + b2 * x**2 + b3 * x**3

    return cubic_mean


draw_the_curve = Exercise(
    "draw-the-curve",
    "Draw the curve",
    f"""{SERVICE_COST_MODEL}
    Draw $f$ from score 1 to score 5. Begin with `fig, ax = plt.subplots()`, plot on `ax`, and
    finish with `cost_plot = ax`.
    """,
    givens=SERVICE_COST,
    draw=service_cost,
    setup="x = np.linspace(1, 5, 50)",
    hints=[
        "`x` already holds 50 scores. Compute the fitted mean at each, as one array.",
        "`ax.plot(x, means)` takes the horizontal values first.",
    ],
)


@draw_the_curve.part(
    Plot,
    points=2,
)
def cost_plot(b0: float, b1: float, b2: float, x: np.ndarray) -> Axes:
    """Compute the mean at every score in `x`, and join the points."""
    _, ax = plt.subplots()
    ax.plot(x, b0 + b1 * x + b2 * x**2)
    ax.set(xlabel="Risk score", ylabel="Mean cost (thousands of dollars)")
    return ax


linear_in_coefficients = Exercise(
    "linear-in-coefficients",
    "Which are linear models?",
    "Which of these means are linear in their coefficients? Pick all that apply.",
    givens={"_power": 3},
    draw=lambda rng: {"_power": rng.randint(2, 6)},
    hints=[
        "Ignore how $x$ appears. Look only at what is done to each $\\beta$.",
        "In a linear model, each $\\beta$ multiplies a column that you could compute in advance.",
    ],
)


@linear_in_coefficients.choice(
    Option(
        r"$\beta_0 + \beta_1 x + \beta_2 x^<<_power>>$",
        "linear-means-straight",
        "A model need not be *straight* to be linear. A known power of $x$ is just a column.",
    ),
    Option(
        r"$\beta_0 + x^{\beta_1}$",
        "coefficient-inside-feature",
        "A coefficient in an exponent multiplies no column: you need it to compute the power.",
    ),
    Option(
        r"$\beta_0 + \beta_1 \log x$",
        "only-powers-are-features",
        "Features need not be powers. Any column computed from $x$ alone will do.",
    ),
    Option(
        r"$\beta_0 + \beta_1 / (x + \beta_2)$",
        "coefficient-inside-fraction",
        "Look under the fraction bar: could you compute that column without a coefficient?",
    ),
)
def linear_models() -> list[str]:
    r"""The columns $x^<<_power>>$ and $\log x$ can be computed before fitting. In the other two
    models a coefficient sits inside the column itself."""
    return ["A", "C"]


count_coefficients = Exercise(
    "count-coefficients",
    "Count the coefficients",
    """
    A polynomial of degree <<degree>>, with its intercept and all lower powers, is fitted to
    <<pumps>> pumps. Set `coefficient_count` to the number of coefficients estimated, and
    `residual_df` to the residual degrees of freedom.
    """,
    givens={"degree": 3, "pumps": 10},
    draw=lambda rng: {"degree": rng.randint(3, 7), "pumps": rng.randint(12, 60)},
    hints=[
        "Write the model out, and count the $\\beta$s.",
        "The residual degrees of freedom are the observations minus the coefficients.",
    ],
)


@count_coefficients.part(
    Number,
    Misconception(
        "intercept-not-counted",
        lambda degree: degree,
        "That counts the powers. The intercept is estimated too.",
    ),
    Misconception(
        "one-slope-per-variable",
        lambda: 2,
        "There is one measured variable, but each of its powers has a coefficient of its own.",
    ),
    unit="coefficients",
)
def coefficient_count(degree: int) -> int:
    """One for each of the <<degree>> powers and one for the intercept: <<coefficient_count>>."""
    return degree + 1


@count_coefficients.part(
    Number,
    Misconception(
        "df-ignores-powers",
        lambda pumps: pumps - 2,
        "$n - 2$ is the rule for a straight line. Every added power uses up one more.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda pumps, degree: pumps - degree,
        "The intercept uses up a degree of freedom as well.",
    ),
    Misconception(
        "df-of-a-mean",
        lambda pumps: pumps - 1,
        "$n - 1$ is the rule for a plain average. Every power uses up one more.",
    ),
    unit="degrees of freedom",
)
def residual_df(pumps: int, coefficient_count: int) -> int:
    """That leaves $<<pumps>> - <<coefficient_count>> = <<residual_df>>$ degrees of freedom."""
    return pumps - coefficient_count


what_a_fit_shows = Exercise(
    "what-a-fit-shows",
    "What does a good fit show?",
    """
    A quadratic fits the costs of pumps with scores from 1 to 5 well. At score <<_score>> it gives
    <<_mean>> thousand dollars. Which conclusion is justified?
    """,
    givens={"_score": 4, "_mean": 3.6},
    draw=lambda rng: {"_score": rng.randint(2, 4), "_mean": rng.randint(25, 60) / 10},
    hints=["What does $E[Y \\mid x]$ stand for?", "Rule out every claim that goes beyond a mean."],
)


@what_a_fit_shows.choice(
    Option(
        "Each pump with score <<_score>> will cost about <<_mean>> thousand dollars.",
        "mean-read-as-individual",
        "The curve says nothing of how far a single pump may lie from it.",
    ),
    Option(
        "The true relation between cost and score is a parabola.",
        "fit-proves-shape",
        "Many different curves nearly coincide over a short range, and all would fit well.",
    ),
    Option("Pumps with score <<_score>> cost about <<_mean>> thousand dollars on average."),
    Option(
        "The usual standard errors of the coefficients are valid.",
        "fit-validates-errors",
        "Those also need independent, equally spread errors, which a good curve does not ensure.",
    ),
)
def justified_claim() -> str:
    """The model estimates the conditional mean over the observed scores, and nothing more."""
    return "C"


explain_the_square = Exercise(
    "explain-the-square",
    "Explain it to a manager",
    """
    Service costs rise quickly over low risk scores and then level off. Your manager asks why
    the model contains "score squared". Answer in two or three sentences, with no formula.
    """,
    hints=[
        "Say what a straight line would assume about each extra point of score.",
        "Then say what the extra term allows, and where the model can be trusted.",
    ],
)
explain_the_square.written(
    "why_a_square",
    """
    A straight line would add the same cost for every extra point of score, but our costs rise
    quickly at first and then level off. The squared term lets the estimate of average cost bend in
    the same way. It is an approximation for the scores we have seen, not a law about pumps.
    """,
    [
        "says that a line forces the same increase for every point;",
        "says that the square lets the average cost bend, as the data do;",
        "does not claim that costs truly follow a parabola.",
    ],
)
