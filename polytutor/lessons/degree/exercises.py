"""Exercises on overfitting, cross-validation and the other ways to choose a degree."""

from collections.abc import Callable
from random import Random
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.polynomial import polyfit, polyval

import polytutor as pt
from polytutor.checking import Function, Number, Plot
from polytutor.checking.exercise import Exercise, Misconception, Option

STUDENTS = "`x` holds 24 students' hours of study, and `y` their scores in points."
LOAD_STUDENTS = """
    group = pt.datasets.sample("study_hours", 24, sample_number)
    x, y = group["hours"].to_numpy(), group["score"].to_numpy()
    """


def students_with_ties(rng: Random) -> dict[str, np.ndarray]:
    """Hours among which two values occur twice, and scores that differ within each pair."""
    distinct = rng.sample(range(5, 16), rng.randint(4, 7))
    x = np.array(sorted(distinct + distinct[:2]))
    return {"x": x, "y": 38 + 3 * x + rng.sample(range(-5, 6), len(x))}


def off_the_mean(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """How far each y is from the mean of those that share its x."""
    return y - np.array([y[x == value].mean() for value in x])


highest_degree = Exercise(
    "highest-degree",
    "As high as it goes",
    """
    Students who studied for <<x>> hours scored <<y>> points. Set `degree_limit` to the highest
    degree whose coefficients these data determine, and `leftover_rss` to that fit's residual sum of
    squares.
    """,
    givens={"x": np.array([6, 8, 8, 11, 13, 13, 14]), "y": np.array([60, 63, 67, 75, 81, 87, 90])},
    draw=students_with_ties,
    hints=[
        "Count the different values of `x`. Each can pin down one coefficient.",
        "The curve passes through every lone student, and midway between two who share an `x`.",
    ],
)


@highest_degree.part(
    Number,
    Misconception(
        "ties-counted-as-distinct",
        lambda x: len(x) - 1,
        "That needs all the hours to differ. A repeated value gives the curve no new place to fit.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda x: len(set(x)),
        "That is the number of coefficients. One of them is the intercept.",
    ),
)
def degree_limit(x: np.ndarray) -> int:
    """The <<degree_limit + 1>> distinct hours determine as many coefficients, which makes degree
    <<degree_limit>>."""
    return len(set(x)) - 1


@highest_degree.part(
    Number,
    Misconception(
        "perfect-fit-despite-ties",
        lambda: 0,
        "Can one curve pass through two different scores at the same hours?",
    ),
    Misconception(
        "gap-for-residual",
        lambda x, y: 2 * np.sum(off_the_mean(x, y) ** 2),
        "You squared the whole gap in each pair. Least squares puts the curve midway between them.",
    ),
    Misconception(
        "absolute-for-squared",
        lambda x, y: np.sum(abs(off_the_mean(x, y))),
        "You added the sizes of the residuals. The RSS adds their squares.",
    ),
)
def leftover_rss(x: np.ndarray, y: np.ndarray) -> float:
    """The curve passes through the mean score at each $x$. Only the two pairs leave residuals, each
    half of its pair's gap, and the four squares add up to <<leftover_rss>>."""
    heights = np.array([y[x == value].mean() for value in x])
    return np.sum((y - heights) ** 2)


def five_predictions(rng: Random) -> dict[str, Any]:
    """A true mean, and five whole-number predictions whose average misses it by a whole number."""
    true_mean = rng.randint(62, 88)
    swings = [rng.randint(-3, 3) for _ in range(4)]
    average = true_mean + rng.choice([-4, -3, -2, 2, 3, 4])
    return {
        "true_mean": true_mean,
        "noise_sd": rng.randint(3, 6),
        "predictions": average + np.array([*swings, -sum(swings)]),
    }


split_the_error = Exercise(
    "split-the-error",
    "Split the error",
    """
    At 12 hours of study the true mean score is <<true_mean>> points, and students scatter about it
    with standard deviation <<noise_sd>>. One model, fitted to five different classes, predicts
    <<predictions>> there. From these five, set `fit_bias` to the model's bias (predicted minus
    true), and `fit_variance` to its variance (dividing by 5). Set `expected_error` to the expected
    squared error for a new student.
    """,
    givens={"true_mean": 80, "noise_sd": 4, "predictions": np.array([81, 85, 82, 84, 83])},
    draw=five_predictions,
    hints=[
        "Average the predictions. Bias compares that average with the truth, and variance compares "
        "each prediction with that average.",
        "Add three things, all in squared points: bias squared, and two variances.",
    ],
)


@split_the_error.part(
    Number,
    Misconception(
        "bias-reversed",
        lambda predictions, true_mean: true_mean - predictions.mean(),
        "Subtract the other way round: a fit that predicts too much has a positive bias.",
    ),
    Misconception(
        "squared-bias-for-bias",
        lambda predictions, true_mean: (predictions.mean() - true_mean) ** 2,
        "That is the bias squared, which you will need later. The bias itself is in points.",
    ),
    unit="points",
)
def fit_bias(predictions: np.ndarray, true_mean: float) -> float:
    """The predictions average <<predictions.mean()>>, so the bias is <<fit_bias>>."""
    return np.mean(predictions) - true_mean


@split_the_error.part(
    Number,
    Misconception(
        "variance-about-the-truth",
        lambda predictions, true_mean: np.mean((predictions - true_mean) ** 2),
        "Measuring from the truth mixes in the bias. Measure from the predictions' own average.",
    ),
    Misconception(
        "other-divisor",
        lambda predictions: predictions.var(ddof=1),
        "You divided by 4, as R and pandas do. The question asks for the plain mean of 5 squares.",
    ),
    Misconception(
        "variance-and-se-confused",
        lambda predictions: predictions.std(),
        "That is the standard deviation. The variance is its square.",
    ),
)
def fit_variance(predictions: np.ndarray) -> float:
    """Their squared distances from that average have a mean of <<fit_variance>>."""
    return np.mean((predictions - np.mean(predictions)) ** 2)


@split_the_error.part(
    Number,
    Misconception(
        "noise-left-out",
        lambda fit_bias, fit_variance: fit_bias**2 + fit_variance,
        "That is the error in estimating the *mean*. A new student also scatters about the mean.",
    ),
    Misconception(
        "bias-not-squared",
        lambda fit_bias, fit_variance, noise_sd: fit_bias + fit_variance + noise_sd**2,
        "The bias is in points, and the other terms in squared points. Square it.",
    ),
    Misconception(
        "variance-and-se-confused",
        lambda fit_bias, fit_variance, noise_sd: fit_bias**2 + fit_variance + noise_sd,
        "You added the noise's standard deviation, <<noise_sd>>. The sum needs its variance.",
    ),
)
def expected_error(fit_bias: float, fit_variance: float, noise_sd: float) -> float:
    """In all, $<<bracketed(fit_bias)>>^2 + <<fit_variance>> + <<noise_sd>>^2 = <<expected_error>>$
    squared points."""
    return fit_bias**2 + fit_variance + noise_sd**2


write_k_fold = Exercise(
    "write-k-fold",
    "Write the loop",
    f"""
    {STUDENTS} `fold` holds their fold labels. Complete `kfold_mse` with your own loop: it returns
    the mean of the folds' held-out MSEs, for any arrays and any number of folds. Set `kfold_result`
    to its value here at degree <<degree>>, to 2 decimals.
    """,
    givens={"sample_number": 1, "degree": 3},
    draw=lambda rng: {"sample_number": rng.randint(2, 9999), "degree": rng.randint(1, 3)},
    setup=f"{LOAD_STUDENTS}fold = np.arange(24) % 4 + 1  # 1, 2, 3, 4, 1, 2, ...",
    hints=[
        "Start with `errors = []`. Inside `for label in np.unique(fold):`, set "
        "`held = fold == label`, and fit to `x[~held]` and `y[~held]`.",
        "Predict at `x[held]`, and give `errors.append` the mean squared residual. Return the mean "
        "of `errors` after the loop has ended.",
    ],
)


def fold_residuals(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> list[np.ndarray]:
    """Each fold's residuals from a fit to the other folds."""
    masks = [fold == label for label in np.unique(fold)]
    return [y[held] - polyval(x[held], polyfit(x[~held], y[~held], degree)) for held in masks]


def fold_errors(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> np.ndarray:
    """Each fold's held-out MSE."""
    return np.array([np.mean(r**2) for r in fold_residuals(x, y, fold, degree)])


def leaky_error(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> float:
    """The mean of the folds' errors under one fit to all the rows."""
    squares = (y - polyval(x, polyfit(x, y, degree))) ** 2
    return float(np.mean([squares[fold == label].mean() for label in np.unique(fold)]))


LEAKED = "The held-out rows are in the fit, so that is a training error. Refit without them."
ROOTED = "You took a square root. Leave the error in squared points."
# The folds of a probe are equal in size, so a mean over rows is as right as a mean over folds.
PROBE = np.array([-2, -1, 0, 1, 2, 3]), np.array([5, 3, 0, 1, 6, 8])


@write_k_fold.part(
    Function,
    Misconception("cv-leakage", lambda: leaky_error, LEAKED),
    Misconception(
        "mean-error-then-square",
        lambda: lambda *data: np.mean([r.mean() ** 2 for r in fold_residuals(*data)]),
        "You averaged and then squared, which lets the misses cancel. Square each one first.",
    ),
    Misconception(
        "first-fold-only",
        lambda: lambda *data: fold_errors(*data)[0],
        "That is the first fold's error alone. Is your `return` inside the loop?",
    ),
    Misconception(
        "last-fold-only",
        lambda: lambda *data: fold_errors(*data)[-1],
        "That is the last fold's error alone. Add each fold's error to a list, inside the loop.",
    ),
    Misconception(
        "sum-for-mean",
        lambda: lambda *data: np.mean([r @ r for r in fold_residuals(*data)]),
        "You added up the squares in each fold. An MSE is their mean.",
    ),
    Misconception(
        "rmse-for-mse",
        lambda: lambda *data: fold_errors(*data).mean() ** 0.5,
        ROOTED,
    ),
    Misconception(
        "sum-for-mean",
        lambda: lambda *data: fold_errors(*data).sum(),
        "You added up the folds' errors. Divide by the number of folds.",
    ),
    Misconception(
        "absolute-for-squared",
        lambda: lambda *data: np.mean([abs(r).mean() for r in fold_residuals(*data)]),
        "You averaged the sizes of the misses. An MSE averages their squares.",
    ),
    probes=[
        (*PROBE, np.array([1, 2, 1, 2, 1, 2]), 1),
        (*PROBE, np.array([2, 1, 3, 3, 2, 1]), 2),
        (*PROBE, np.array([1, 2, 3, 4, 5, 6]), 3),
    ],
    points=2,
)
def kfold_mse() -> Callable[..., float]:
    """Each turn of the loop fits without one fold, and scores the fit on that fold alone."""

    def kfold_mse(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> float:
        errors = []
        for label in np.unique(fold):
            held = fold == label
            fit = pt.fit(x[~held], y[~held], degree)
            errors.append(np.mean((y[held] - fit.predict(x[held])) ** 2))
        return sum(errors) / len(errors)

    return kfold_mse


@write_k_fold.part(
    Number,
    Misconception("cv-leakage", leaky_error, LEAKED),
    Misconception(
        "rmse-for-mse",
        lambda x, y, fold, degree: fold_errors(x, y, fold, degree).mean() ** 0.5,
        ROOTED,
    ),
    Misconception(
        "first-fold-only",
        lambda x, y, fold, degree: fold_errors(x, y, fold, degree)[0],
        "That is the first fold's error alone. Average over all four.",
    ),
    Misconception(
        "sum-for-mean",
        lambda x, y, fold, degree: fold_errors(x, y, fold, degree).sum(),
        "You added up the folds' errors. Divide by the number of folds.",
    ),
    Misconception(
        "last-fold-only",
        lambda x, y, fold, degree: fold_errors(x, y, fold, degree)[-1],
        "That is the last fold's error alone. Average over all four.",
    ),
    decimals=2,
)
def kfold_result(
    kfold_mse: Callable[..., float], x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int
) -> float:
    """Here the four errors average <<kfold_result | round(2)>> squared points."""
    return kfold_mse(x, y, fold, degree)


plot_leave_one_out = Exercise(
    "plot-leave-one-out",
    "Draw the validation curve",
    f"""
    {STUDENTS} Draw the leave-one-out MSE against degrees 1 to 4. Begin with
    `fig, ax = plt.subplots()`, and finish with `validation_plot = ax`.
    """,
    givens={"sample_number": 1},
    draw=lambda rng: {"sample_number": rng.randint(2, 9999)},
    setup=LOAD_STUDENTS,
    hints=[
        "Give `pt.cross_validate` the four degrees, and as many folds as there are students.",
        "The result's `.mse` holds the heights. Give `ax.plot` the degrees first.",
    ],
)
DEGREES = np.array([1, 2, 3, 4])


@plot_leave_one_out.part(
    Plot,
    Misconception(
        "ten-fold-for-leave-one-out",
        lambda x, y: [(DEGREES, pt.cross_validate(x, y, DEGREES).mse)],
        "That uses ten folds. Leave-one-out needs a fold for every student.",
    ),
    # After ten-fold, whose own `plot()` draws the training errors too.
    Misconception(
        "cv-leakage",
        lambda x, y: [(DEGREES, pt.cross_validate(x, y, DEGREES).training_mse)],
        "Those are training errors, which can only fall. Each student must be left out of the fit.",
    ),
    Misconception(
        "rmse-for-mse",
        lambda x, y: [(DEGREES, pt.cross_validate(x, y, DEGREES, len(x)).mse ** 0.5)],
        ROOTED,
    ),
    Misconception(
        "position-for-degree",
        lambda x, y: [(DEGREES - 1, pt.cross_validate(x, y, DEGREES, len(x)).mse)],
        "The heights are right, but they start at 0. Give `ax.plot` the degrees as well.",
    ),
    points=2,
)
def validation_plot(x: np.ndarray, y: np.ndarray) -> Axes:
    """With 24 folds, each student is predicted from the other 23. The lowest point wins."""
    left_out = pt.cross_validate(x, y, degrees=[1, 2, 3, 4], folds=len(x))
    _, ax = plt.subplots()
    ax.plot([1, 2, 3, 4], left_out.mse, marker="o")
    ax.set(xlabel="Degree", ylabel="Leave-one-out MSE (squared points)", xticks=[1, 2, 3, 4])
    return ax


def validation_table(rng: Random) -> dict[str, np.ndarray]:
    """Errors for degrees 1 to 9, with a near tie on each side of the winner."""
    simplest, best = sorted(rng.sample(range(2, 9), 2))
    least, se = rng.randint(150, 300) / 10, rng.randint(10, 20) / 10
    # Each degree's error above the least, in standard errors.
    excess = [1.5 * (simplest - d) + rng.random() for d in range(1, simplest)]
    excess += [0.8 * (best - d) / (best - simplest) for d in range(simplest, best + 1)]
    excess += [0.6 * (d - best) for d in range(best + 1, 10)]
    validation = least + se * np.array(excess)
    training = np.minimum.accumulate(validation) - 0.3 * np.arange(1, 10)
    errors = se + 0.1 * abs(np.arange(1, 10) - best)
    return {"training": training.round(1), "validation": validation.round(1), "se": errors.round(1)}


read_the_validation = Exercise(
    "read-the-validation",
    "Read the errors",
    """
    Polynomials of nine degrees are compared on the same folds. Set `winning_degree` to the degree
    that cross-validation ranks first, and `one_se_choice` to the degree that the
    one-standard-error rule picks.

    | Degree | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 |
    |:--|--:|--:|--:|--:|--:|--:|--:|--:|--:|
    | Training MSE |<% for value in training %> <<"%.1f" % value>> |<% endfor %>
    | Validation MSE |<% for value in validation %> <<"%.1f" % value>> |<% endfor %>
    | Its standard error |<% for value in se %> <<"%.1f" % value>> |<% endfor %>
    """,
    givens={
        "training": np.array([34.1, 27.6, 24.4, 23.3, 22.4, 22, 21.7, 21.5, 21.4]),
        "validation": np.array([35.2, 29.3, 25.8, 24.9, 24.1, 25.3, 26.5, 28.2, 31]),
        "se": np.array([2.6, 2.3, 2.2, 2.1, 2, 2.1, 2.3, 2.6, 3.1]),
    },
    draw=validation_table,
    hints=[
        "Only one row says how well each degree predicts unseen data.",
        "Add the winner's standard error to its error. Reading from the left, which degree is the "
        "first under that total?",
    ],
)


def near_ties(validation: np.ndarray, se: np.ndarray) -> np.ndarray:
    """The degrees within one standard error of the winner."""
    return np.flatnonzero(validation <= validation.min() + se[validation.argmin()]) + 1


@read_the_validation.part(
    Number,
    Misconception(
        "degree-by-training-error",
        lambda training: training.argmin() + 1,
        "The highest degree always wins on training error. Use the errors on held-out rows.",
    ),
    Misconception(
        "position-for-degree",
        lambda validation: validation.argmin(),
        "Another degree has a smaller validation error. If you used `argmin`, it counts from 0.",
    ),
)
def winning_degree(validation: np.ndarray) -> int:
    """The least validation error is <<validation.min()>>, at degree <<winning_degree>>."""
    return 1 + list(validation).index(min(validation))


@read_the_validation.part(
    Number,
    Misconception(
        "least-error-for-one-se",
        lambda validation: validation.argmin() + 1,
        "That is the outright winner. Is a simpler curve within one standard error of it?",
    ),
    Misconception(
        "one-se-wrong-side",
        lambda validation, se: near_ties(validation, se)[-1],
        "That is the most complicated of the near ties. The rule wants the simplest.",
    ),
    Misconception(
        "one-se-as-one-degree",
        lambda validation, se: (
            validation.argmin() if near_ties(validation, se)[0] < validation.argmin() else None
        ),
        "That degree is within one standard error of the winner. Is it the lowest that is?",
    ),
)
def one_se_choice(validation: np.ndarray, se: np.ndarray) -> int:
    """Adding its standard error gives <<validation.min() + se[validation.argmin()]>>, and degree
    <<one_se_choice>> is the lowest under that."""
    ceiling = validation.min() + se[np.argmin(validation)]
    return min(d for d in range(1, 10) if validation[d - 1] <= ceiling)


audit_the_validation = Exercise(
    "audit-the-validation",
    "Find the analyst's mistakes",
    """
    An analyst compares degrees 1 to <<_top>> by <<_k>>-fold cross-validation. Which of these
    steps would be **mistakes**? Pick all that apply.
    """,
    givens={"_top": 6, "_k": 10},
    draw=lambda rng: {"_top": rng.randint(4, 12), "_k": rng.choice([4, 5, 8, 10])},
    hints=[
        "For each step, ask whether the responses being tested helped to shape or pick the curve.",
        "Centering changes a polynomial's coefficients. Does it change its predictions?",
    ],
)


@audit_the_validation.choice(
    Option(
        "Centering $x$ at the mean of all rows, before making its powers.",
        "centering-changes-fit",
        "With every lower power kept, does the choice of center alter any prediction?",
    ),
    Option(
        "Fitting each degree once to all rows, then scoring it on each fold.",
        "cv-leakage",
        "Look at the single fit. Has it already seen the fold that tests it?",
    ),
    Option(
        "Dealing the folds once, and reusing them for every degree.",
        "shared-folds-thought-unfair",
        "If each degree had different folds, could one win just by getting easier ones?",
    ),
    Option(
        "Dealing the folds 50 times, and reporting the lowest error.",
        "luckiest-split-reported",
        "Is the lowest of 50 noisy estimates a fair guess at the error on new data?",
    ),
    Option(
        "Choosing a degree, then refitting it to all rows.",
        "refit-thought-leakage",
        "Once the degree is chosen, is there still a reason to hide rows from the final curve?",
    ),
    points=2,
)
def validation_mistakes() -> list[str]:
    """A fit to all rows has seen every fold, and the luckiest of 50 deals understates the error.
    Centering changes no prediction, shared folds make the comparison fair, and the final curve
    should use all the data."""
    return ["B", "D"]


def two_nested_fits(rng: Random) -> dict[str, int]:
    """A small class, a degree, and the RSS before and after its top power is added."""
    after = rng.randint(110, 260)
    return {
        "n": rng.randint(18, 32),
        "d": rng.randint(2, 4),
        "rss_before": after + rng.randint(6, 70),
        "rss_after": after,
    }


test_one_more_power = Exercise(
    "test-one-more-power",
    "Is one more power worth it?",
    """
    A polynomial is fitted to <<n>> students' scores. Going from degree <<d - 1>> to <<d>> cuts the
    residual sum of squares from <<rss_before>> to <<rss_after>>. Set `step_f` to the F statistic
    for that step, and `step_aic` to the change in AIC (higher degree minus lower). Round to 2
    decimals, only at the end.
    """,
    givens={"n": 24, "d": 3, "rss_before": 190, "rss_after": 165},
    draw=two_nested_fits,
    hints=[
        "Divide the drop in RSS by the larger model's $s^2$. That model has <<d + 1>> "
        "coefficients.",
        "AIC changes by $n$ times the natural log of new RSS over old, plus 2 for the coefficient.",
    ],
)


@test_one_more_power.part(
    Number,
    Misconception(
        "df-ignores-powers",
        lambda n, rss_before, rss_after: (rss_before - rss_after) / rss_after * (n - 2),
        "$n - 2$ belongs to a straight line. Take off one for every coefficient.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda n, d, rss_before, rss_after: (rss_before - rss_after) / rss_after * (n - d),
        "Degree <<d>> has more than <<d>> coefficients: count the intercept.",
    ),
    Misconception(
        "variance-from-smaller-model",
        lambda n, d, rss_before, rss_after: (rss_before - rss_after) / rss_before * (n - d - 1),
        "The denominator estimates the noise, so it uses the RSS of the *higher* degree.",
    ),
    decimals=2,
)
def step_f(n: int, d: int, rss_before: float, rss_after: float) -> float:
    """$F = <<rss_before - rss_after>> / (<<rss_after>> / <<n - d - 1>>) = <<step_f | round(2)>>$.
    With so few students, the 5% level asks for between 4 and 5."""
    return (rss_before - rss_after) / (rss_after / (n - d - 1))


@test_one_more_power.part(
    Number,
    Misconception(
        "penalty-left-out",
        lambda n, rss_before, rss_after: n * np.log(rss_after / rss_before),
        "That is the reward for the better fit. AIC also charges for the extra coefficient.",
    ),
    Misconception(
        "level-for-change",
        lambda n, d, rss_before, rss_after: n * np.log(rss_after / rss_before) + 2 * d,
        "That charges for every power. The change in AIC charges only for what was added.",
    ),
    Misconception(
        "log-base-ten",
        lambda n, rss_before, rss_after: n * np.log10(rss_after / rss_before) + 2,
        "You used logs to base 10. AIC uses the natural log, `np.log`.",
    ),
    Misconception(
        "change-reversed",
        lambda n, rss_before, rss_after: n * np.log(rss_before / rss_after) + 2,
        "The ratio is upside down. A smaller RSS must pull the AIC *down*.",
    ),
    decimals=2,
)
def step_aic(n: int, rss_before: float, rss_after: float) -> float:
    r"""AIC changes by $<<n>> \ln(<<rss_after>> / <<rss_before>>) + 2 = <<step_aic | round(2)>>$, so
    it prefers the <<"higher" if step_aic < 0 else "lower">> degree."""
    return n * np.log(rss_after / rss_before) + 2


def tests_with_a_gap(rng: Random) -> dict[str, list[float]]:
    """P-values for degrees 1 to 10: a significant run from the start, and one straggler."""
    run = rng.randint(1, 5)
    significant = {*range(1, run + 1), rng.randint(run + 2, 9)}
    thousandths = [
        rng.randint(1, 45) if d in significant else rng.randint(60, 900) for d in range(1, 11)
    ]
    return {"p": [value / 1000 for value in thousandths]}


def first_failure(p: list[float]) -> int:
    """The lowest degree whose power is not significant."""
    return next(d for d, value in enumerate(p, 1) if value >= 0.05)


def last_success(p: list[float]) -> int:
    """The highest degree whose power is significant."""
    return max(d for d, value in enumerate(p, 1) if value < 0.05)


forward_and_backward = Exercise(
    "forward-and-backward",
    "Search both ways",
    """
    Each p-value below tests a polynomial against the one a degree lower. At the 5% level, set
    `forward_degree` and `backward_degree` to the degrees that forward and backward selection keep.

    | Degree | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 |
    |:--|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|
    | p-value |<% for value in p %> <<"%.3f" % value>> |<% endfor %>
    """,
    givens={"p": [0.001, 0.004, 0.310, 0.072, 0.655, 0.021, 0.480, 0.137, 0.862, 0.294]},
    draw=tests_with_a_gap,
    hints=[
        "Mark the p-values below 0.05.",
        "Going up, keep each degree until one fails. Going down, drop each until one passes.",
    ],
)


@forward_and_backward.part(
    Number,
    Misconception(
        "failed-power-kept",
        first_failure,
        "That is the first power to fail its test, so it is not added.",
    ),
    Misconception(
        "search-direction-confused",
        last_success,
        "Forward selection never gets that far: it stops at the first failure.",
    ),
)
def forward_degree(p: list[float]) -> int:
    """Going up, degree <<forward_degree + 1>> is the first to fail, which leaves
    <<forward_degree>>."""
    return min(d for d in range(1, 11) if p[d - 1] >= 0.05) - 1


@forward_and_backward.part(
    Number,
    Misconception(
        "search-direction-confused",
        lambda p: first_failure(p) - 1,
        "Backward selection starts from the top, and meets a significant power before that.",
    ),
    Misconception(
        "lower-term-dropped",
        lambda p: sum(value < 0.05 for value in p),
        "You counted the significant powers. The search keeps every power below where it stops.",
    ),
    Misconception(
        "failed-power-kept",
        lambda p: last_success(p) + 1,
        "That power fails its test too, so it is dropped.",
    ),
    Misconception(
        "significant-power-dropped",
        lambda p: last_success(p) - 1 if last_success(p) > first_failure(p) + 1 else None,
        "That is one step too far down. The power that passes its test is kept.",
    ),
)
def backward_degree(p: list[float]) -> int:
    """Going down, degree <<backward_degree>> is the first to pass, and all below it stay."""
    return max(d for d in range(1, 11) if p[d - 1] < 0.05)


defend_the_degree = Exercise(
    "defend-the-degree",
    "Answer the principal",
    """
    A principal wants to predict next year's scores with a degree <<_high>> curve, because its $R^2$
    is <<_r2 + 0.03>> against a quadratic's <<_r2>>. Its cross-validated MSE is <<_far**2>>
    squared points, and the quadratic's is <<_near**2>>. Advise her in three or four plain
    sentences.
    """,
    givens={"_high": 8, "_r2": 0.92, "_near": 3, "_far": 5},
    draw=lambda rng: {
        "_high": rng.randint(6, 10),
        "_r2": rng.randint(82, 94) / 100,
        "_near": rng.randint(2, 4),
        "_far": rng.randint(5, 8),
    },
    hints=[
        "Which of the figures comes from students that the curve had not seen?",
        "The square root of an MSE is a typical miss, in points.",
    ],
)
defend_the_degree.written(
    "reply_to_principal",
    """
    I recommend the simpler curve. A more flexible one always matches past students at least as
    closely, because it bends to follow their good and bad luck, which will not repeat. When we hid
    some students and predicted their scores, the simple curve typically missed by about <<_near>>
    points, and the flexible one by about <<_far>>. The simple curve is also easier to explain.
    """,
    [
        "recommends the quadratic;",
        "says why a closer fit to past students is no evidence of better predictions;",
        "describes the test on unseen students without jargon, with typical misses in points.",
    ],
)
