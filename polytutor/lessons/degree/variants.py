"""Fresh questions on overfitting, cross-validation and the other ways to choose a degree."""

from collections.abc import Callable
from random import Random

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

import polytutor as pt
from polytutor.checking import Function, Number, Plot
from polytutor.checking.exercise import Misconception
from polytutor.checking.quoted import Expected
from polytutor.checking.variant import Claim, Variant
from polytutor.lessons.common import nonzero
from polytutor.lessons.settings import (
    LOAD_SAMPLE,
    ON_AXES,
    SAMPLED,
    SAMPLES,
    SETTINGS,
    Drawn,
    Setting,
    observed,
    sample,
    y_unit,
)

LEAKED = "The held-out rows are in the fit, so that is a training error. Refit without them."


def with_ties(rng: Random, s: Setting) -> Drawn:
    """Observations among which one or two values of x occur twice, with different ys."""
    distinct = s.xs(rng, rng.randint(4, 6))
    while True:
        data = observed(rng, s, np.sort([*distinct, *rng.sample([*distinct], rng.randint(1, 2))]))
        gaps = np.diff(data["y"])[np.diff(data["x"]) == 0]
        if gaps.all():
            return {"x": data["x"], "y": data["y"], "gaps": abs(gaps)}


as_high_as_it_goes = Variant(
    "highest-degree",
    "As high as it goes",
    """
    <<s.story>>

    <<table({"$x$": x, "$y$": y})>>

    Set `top_degree` to the highest degree whose coefficients these data determine, and `top_rss` to
    that fit's residual sum of squares. Do not round.
    """,
    [
        "Count the different values of $x$. Each can pin down one coefficient.",
        "The curve passes through every lone point, and midway between two that share an $x$.",
    ],
    with_ties,
    SETTINGS,
)


@as_high_as_it_goes.part(
    Number,
    Misconception(
        "ties-counted-as-distinct",
        lambda x: len(x) - 1,
        "That needs every $x$ to differ. A repeated value gives the curve no new place to fit.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda x, gaps: len(set(x)) if len(gaps) > 1 else None,
        "That is the number of coefficients. One of them is the intercept.",
    ),
)
def top_degree(x: np.ndarray) -> int:
    """The <<top_degree + 1>> distinct values determine as many coefficients, which makes degree
    <<top_degree>>."""
    return len(set(x)) - 1


@as_high_as_it_goes.part(
    Number,
    Misconception(
        "perfect-fit-despite-ties",
        lambda: 0,
        "Can one curve pass through two different values of $y$ at the same $x$?",
    ),
    Misconception(
        "gap-for-residual",
        lambda gaps: np.sum(gaps**2),
        "You squared the whole gap in a pair. Least squares puts the curve midway.",
    ),
)
def top_rss(gaps: np.ndarray) -> float:
    """Only points that share an $x$ leave residuals, each half of its pair's gap (<<gaps>>). Their
    squares add up to <<top_rss>>."""
    return np.sum(2 * (gaps / 2) ** 2)


def five_fits(rng: Random, s: Setting) -> Drawn:
    """A true mean, the noise about it, and five predictions whose average misses it."""
    swings = [rng.randint(-3, 3) for _ in range(4)]
    truth, ticks = s.level(rng), nonzero(rng, 4) + np.array([*swings, -sum(swings)])
    return {
        "x": s.x(rng),
        "truth": truth,
        "noise_sd": s.tick * rng.randint(3, 7),
        "predictions": truth + s.tick * ticks,
    }


to_the_error = Variant(
    "split-the-error",
    "Split the error",
    """
    <<s.story>> At $x = <<x>>$ the true mean is <<truth>>, and single <<s.things>> scatter about it
    with standard deviation <<noise_sd>>. One model, fitted to five different samples, predicts
    <<predictions>> there. From these five, set `model_bias` to its bias (predicted minus true), and
    `model_variance` to its variance (dividing by 5). Set `total_error` to the expected squared
    error for a new <<s.thing>>. Do not round.
    """,
    [
        "Bias compares the average prediction with the truth. Variance compares each prediction "
        "with that average.",
        "Add three things, all in squared units: bias squared, and two variances.",
    ],
    five_fits,
    SETTINGS,
)
NOISE_TOO = "A new case also scatters about the true mean, and that variance is part of the total."
SQUARE_IT = "The sum is in squared units, so the noise enters as its variance."


@to_the_error.part(
    Number,
    Misconception(
        "bias-reversed",
        lambda predictions, truth: truth - predictions.mean(),
        "A fit that predicts too much has a positive bias.",
    ),
    unit=y_unit,
)
def model_bias(predictions: np.ndarray, truth: float) -> float:
    """The predictions average <<predictions.mean()>>, so the bias is $<<model_bias>>$."""
    return np.mean(predictions) - truth


@to_the_error.part(
    Number,
    Misconception(
        "variance-about-the-truth",
        lambda predictions, truth: np.mean((predictions - truth) ** 2),
        "Measuring from the truth mixes in the bias. Measure from the predictions' own average.",
    ),
    Misconception(
        "other-divisor",
        lambda predictions: predictions.var(ddof=1),
        "You divided by 4. The question asks for the plain mean of 5 squares.",
    ),
)
def model_variance(predictions: np.ndarray) -> float:
    """Their squared distances from that average have a mean of <<model_variance>>."""
    return np.mean((predictions - np.mean(predictions)) ** 2)


@to_the_error.part(
    Number,
    Misconception(
        "noise-left-out",
        lambda model_bias, model_variance: model_bias**2 + model_variance,
        NOISE_TOO,
    ),
    Misconception(
        "variance-and-se-confused",
        lambda model_bias, model_variance, noise_sd: model_bias**2 + model_variance + noise_sd,
        SQUARE_IT,
    ),
)
def total_error(model_bias: float, model_variance: float, noise_sd: float) -> float:
    """In all, $<<bracketed(model_bias)>>^2 + <<model_variance>> + <<noise_sd>>^2
    = <<total_error>>$."""
    return model_bias**2 + model_variance + noise_sd**2


def an_error_in_parts(rng: Random, s: Setting) -> Drawn:
    """An expected squared error, and the three things that it is made of."""
    bias, noise_sd, variance = (
        s.tick * rng.randint(2, 5),
        s.tick * rng.randint(3, 8),
        s.tick**2 * rng.randint(2, 12),
    )
    return {
        "bias": bias,
        "noise_sd": noise_sd,
        "variance": variance,
        "total": bias**2 + variance + noise_sd**2,
    }


from_the_error = Variant(
    "split-the-error",
    "Find the bias from the error",
    """
    <<s.story>> At one $x$, a model's expected squared error for a new <<s.thing>> is <<total>>. Its
    predictions there have variance <<variance>> from sample to sample, and single <<s.things>>
    scatter about the true mean with standard deviation <<noise_sd>>. Set `error_floor` to the least
    expected squared error that any model could have there, and `bias_size` to the size of this
    model's bias. Do not round.
    """,
    ["The error is bias squared, plus the model's variance, plus the variance of the noise."],
    an_error_in_parts,
    SETTINGS,
)


@from_the_error.part(
    Number,
    Misconception("noise-left-out", lambda: 0, NOISE_TOO),
    Misconception("variance-and-se-confused", lambda noise_sd: noise_sd, SQUARE_IT),
)
def error_floor(noise_sd: float) -> float:
    """Even the true mean misses by the noise, whose variance is <<error_floor>>."""
    return noise_sd**2


@from_the_error.part(
    Number,
    Misconception("squared-bias-for-bias", lambda bias: bias**2, "That is the bias squared."),
    Misconception("noise-left-out", lambda total, variance: (total - variance) ** 0.5, NOISE_TOO),
    unit=y_unit,
    points=2,
)
def bias_size(total: float, variance: float, error_floor: float) -> float:
    """That leaves $<<total>> - <<variance>> - <<error_floor>> = <<bias**2>>$ for the bias squared,
    whose root is <<bias>>."""
    return np.sqrt(total - variance - error_floor)


a_loop = Variant(
    "write-k-fold",
    "Write the loop",
    f"""{SAMPLED}
    `fold` holds their fold labels. Complete `held_out_error` with your own loop, for any arrays and
    any number of folds. For each fold it fits a polynomial of the given `degree` to the other
    folds, and finds its mean **<<"absolute" if power == 1 else "squared">>** error on the fold that
    was held out. It returns the
    **<<{{"mean": "mean", "max": "largest", "median": "median"}}[summary]>>** of the folds' errors.
    Set `held_out_result` to its value here at degree <<degree>>, to 2 decimals.
    """,
    [
        "Inside `for label in np.unique(fold):`, set `held = fold == label`, and fit to `x[~held]` "
        "and `y[~held]`.",
        "Predict at `x[held]`, and add the fold's error to a list. Summarize the list after the "
        "loop.",
    ],
    lambda rng, s: (
        sample(rng, s)
        | {
            "folds": rng.choice([3, 4, 6]),
            "degree": rng.randint(1, 3),
            "power": rng.randint(1, 2),
            "summary": rng.choice(["mean", "max", "median"]),
        }
    ),
    SAMPLES,
    f"{LOAD_SAMPLE}fold = np.arange(<<n>>) % <<folds>> + 1",
)
PROBE = [-2, -1, 0, 1, 2, 3], [5, 3, 0, 1, 6, 8]


def leaky(power: int, summary: str) -> Callable[..., float]:
    """The same summary of the folds' errors, under one fit to all the rows."""

    def error(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> float:
        misses = abs(y - np.polyval(np.polyfit(x, y, degree), x)) ** power
        return getattr(np, summary)([misses[fold == label].mean() for label in np.unique(fold)])

    return error


@a_loop.part(
    Function,
    Misconception("cv-leakage", leaky, LEAKED),
    probes=[
        (*PROBE, [1, 2, 1, 2, 1, 2], 1),
        (*PROBE, [2, 1, 3, 3, 2, 1], 2),
        (*PROBE, [1, 2, 3, 4, 5, 6], 3),
    ],
    points=2,
)
def held_out_error(power: int, summary: str) -> Callable[..., float]:
    """Each turn of the loop fits without one fold, and tests the fit on that fold alone."""

    def held_out_error(x: np.ndarray, y: np.ndarray, fold: np.ndarray, degree: int) -> float:
        errors = []
        for label in np.unique(fold):
            held = fold == label
            fit = pt.fit(x[~held], y[~held], degree)
            errors.append(np.mean(np.abs(y[held] - fit.predict(x[held])) ** power))
        summaries = {"mean": np.mean(errors), "max": np.max(errors), "median": np.median(errors)}
        return float(summaries[summary])

    return held_out_error


@a_loop.part(
    Number,
    Misconception(
        "cv-leakage",
        lambda power, summary, x, y, fold, degree: leaky(power, summary)(x, y, fold, degree),
        LEAKED,
    ),
    decimals=2,
)
def held_out_result(
    held_out_error: Callable[..., float],
    x: np.ndarray,
    y: np.ndarray,
    fold: np.ndarray,
    degree: int,
) -> float:
    """Over these <<folds>> folds that comes to <<held_out_result | round(2)>>."""
    return held_out_error(x, y, fold, degree)


a_validation_curve = Variant(
    "plot-leave-one-out",
    "Draw the validation curve",
    f"""{SAMPLED}
    Draw the leave-one-out **<<"root mean squared error" if power < 1 else "MSE">>** against the
    degrees <<degrees[0]>> to <<degrees[-1]>>. {ON_AXES} `errors_plot = ax`.
    """,
    [
        "Give `pt.cross_validate` the degrees, and as many folds as there are rows.",
        "The result's `.mse` holds the mean squared errors. Give `ax.plot` the degrees first.",
    ],
    lambda rng, s: (
        sample(rng, s)
        | {"degrees": [*range(rng.randint(1, 2), rng.randint(5, 6))], "power": rng.choice([0.5, 1])}
    ),
    SAMPLES,
    LOAD_SAMPLE,
)


@a_validation_curve.part(
    Plot,
    Misconception(
        "ten-fold-for-leave-one-out",
        lambda x, y, degrees, power: [(degrees, pt.cross_validate(x, y, degrees).mse ** power)],
        "That uses ten folds. Leave-one-out needs a fold for every row.",
    ),
    Misconception(
        "cv-leakage",
        lambda x, y, degrees, power: [(degrees, [pt.fit(x, y, d).mse ** power for d in degrees])],
        LEAKED,
    ),
    Misconception(
        "rmse-for-mse",
        lambda x, y, degrees, power: [
            (degrees, pt.cross_validate(x, y, degrees, len(x)).mse ** (1.5 - power))
        ],
        "Check whether the question asks for the MSE or for its square root.",
    ),
    points=2,
)
def errors_plot(x: np.ndarray, y: np.ndarray, degrees: list[int], power: float) -> Axes:
    """With <<n>> folds, each row is predicted from the other <<n - 1>>. The lowest point wins."""
    left_out = pt.cross_validate(x, y, degrees, folds=len(x))
    _, ax = plt.subplots()
    ax.plot(degrees, left_out.mse**power, marker="o")
    ax.set(xlabel="Degree", ylabel="Leave-one-out error", xticks=degrees)
    return ax


def validation_table(rng: Random, s: None) -> Drawn:
    """Errors that fall to a winning degree, stay near it for a while, and then grow erratic."""
    best, least, se = rng.randint(3, 6), rng.uniform(12, 60), rng.uniform(1.2, 2.5)
    simplest = rng.randint(2, best - 1)
    # Each degree's error above the least, in standard errors.
    excess = [rng.uniform(1.4, 2) * (simplest - d) for d in range(1, simplest)]
    excess += [rng.uniform(0.2, 0.85) for _ in range(simplest, best)]
    excess += [rng.uniform(0.4, 0.7) * (d - best) ** 1.5 for d in range(best, 10)]
    validation = least + se * np.array(excess)
    training = np.minimum.accumulate(validation) - np.cumsum(
        [rng.uniform(0.2, 0.6) for _ in excess]
    )
    errors = se * (1 + np.array(excess) * rng.uniform(0.15, 0.3))
    return {"training": training.round(1), "validation": validation.round(1), "se": errors.round(1)}


the_errors = Variant("read-the-validation", draw=validation_table)

a_missing_fold = Variant(
    "read-the-validation",
    "The missing fold",
    """
    A quadratic is validated on five folds of equal size. Its cross-validated **root** mean squared
    error is <<rmse>>, and four of the folds have the held-out MSEs <<known>>. Set `fifth_fold_mse`
    to the fifth fold's MSE. Do not round.
    """,
    [
        "Square the root, to get the cross-validated MSE.",
        "That is the mean of the five folds' MSEs.",
    ],
    lambda rng, s: {
        "rmse": s.tick * (root := rng.randint(4, 7)),
        "known": [s.tick**2 * (root**2 + nonzero(rng, 3)) for _ in range(4)],
    },
    SETTINGS,
)


@a_missing_fold.part(
    Number,
    Misconception(
        "rmse-for-mse",
        lambda rmse, known: 5 * rmse - sum(known),
        "The folds' MSEs average to the MSE, and not to its root.",
    ),
    Misconception(
        "sum-for-mean",
        lambda rmse, known: rmse**2 - sum(known),
        "The cross-validated MSE is the folds' mean, and not their total.",
    ),
    points=2,
)
def fifth_fold_mse(rmse: float, known: list[float]) -> float:
    """The five average <<rmse**2>>, so they add up to <<5 * rmse**2>>. The four known ones leave
    <<fifth_fold_mse>>."""
    total = 5 * rmse**2
    return total - sum(known)


the_steps = Variant(
    "audit-the-validation",
    "Audit the validation",
    "An analyst compares degrees 1 to <<top>> by <<k>>-fold cross-validation.",
    ["Ask whether the responses being tested helped to shape or pick the curve."],
    lambda rng, s: {"top": rng.randint(4, 8), "k": rng.choice([4, 5, 8, 10])},
)
the_steps.pool(
    "validation_picks",
    [
        Claim(
            "Centering $x$ at the mean of all rows leaves the errors just as they were.",
            "Centering $x$ at the mean of all rows makes the errors look too small.",
            "centering-changes-fit",
            "With every lower power kept, the center alters no prediction.",
        ),
        Claim(
            "Each degree must be fitted <<k>> times, leaving out a different fold each time.",
            "Each degree can be fitted once to all rows, and then scored on each fold.",
            "cv-leakage",
            "A fit must not have seen the fold that tests it.",
        ),
        Claim(
            "For fairness, the degrees should get the same folds.",
            "For fairness, the degrees should get different folds.",
            "shared-folds-thought-unfair",
            "With different folds, a degree could win just by getting easier ones.",
        ),
        Claim(
            "If the folds are dealt 50 times, the average error should be reported.",
            "If the folds are dealt 50 times, the lowest error should be reported.",
            "luckiest-split-reported",
            "The lowest of many noisy estimates understates the error on new data.",
        ),
        Claim(
            "Refitting the chosen degree to all rows would be correct.",
            "Refitting the chosen degree to all rows would be a leak.",
            "refit-thought-leakage",
            "Once the degree is chosen, there is no reason to hide rows from the final curve.",
        ),
        Claim(
            "The validation error can rise when a power is added.",
            "The validation error cannot rise when a power is added.",
            "degree-by-training-error",
            "Only the training error is sure not to rise.",
        ),
        Claim(
            "In a near tie, the one-standard-error rule takes the lower degree.",
            "In a near tie, the one-standard-error rule takes the higher degree.",
            "one-se-wrong-side",
            "The rule prefers the simplest curve that the data cannot tell from the best.",
        ),
    ],
    points=2,
)


def nested_fits(rng: Random, s: Setting) -> Drawn:
    """Two degrees, and the RSS of each."""
    n, low, extra = rng.randint(25, 70), rng.randint(1, 3), rng.randint(1, 2)
    after = rng.randint(4 * n, 12 * n)
    before = after + rng.randint(10, after // 3)
    return {
        "n": n,
        "low": low,
        "high": low + extra,
        "rss_low": before * s.tick**2,
        "rss_high": after * s.tick**2,
    }


worth_it = Variant(
    "test-one-more-power",
    "Is the higher degree worth it?",
    """
    Polynomials are fitted to <<n>> <<s.things>>. The residual sum of squares is <<rss_low>> at
    degree <<low>>, and <<rss_high>> at degree <<high>>. Set `nested_f` to the F statistic that
    compares them, and `aic_change` to the change in AIC (higher degree minus lower). Round only at
    the end, to 2 decimals.
    """,
    [
        "Divide the drop in RSS for each added coefficient by the larger model's $s^2$.",
        "AIC changes by $n$ times the natural log of new RSS over old, plus 2 for each added "
        "coefficient.",
    ],
    nested_fits,
    SETTINGS,
)


@worth_it.part(
    Number,
    Misconception(
        "intercept-not-counted",
        lambda n, low, high, rss_low, rss_high: (
            (rss_low / rss_high - 1) * (n - high) / (high - low)
        ),
        "Degree <<high>> has more than <<high>> coefficients: count the intercept.",
    ),
    Misconception(
        "variance-from-smaller-model",
        lambda n, low, high, rss_low, rss_high: (
            (1 - rss_high / rss_low) * (n - high - 1) / (high - low)
        ),
        "The denominator estimates the noise, so it uses the RSS of the *higher* degree.",
    ),
    Misconception(
        "gain-not-shared",
        lambda n, low, high, rss_low, rss_high: (
            (rss_low / rss_high - 1) * (n - high - 1) if high > low + 1 else None
        ),
        "The fall in RSS was bought with two coefficients. Divide it between them.",
    ),
    decimals=2,
)
def nested_f(n: int, low: int, high: int, rss_low: float, rss_high: float) -> float:
    """$F = (<<rss_low - rss_high>> / <<high - low>>) / (<<rss_high>> / <<n - high - 1>>)
    = <<nested_f | round(2)>>$."""
    gain_each = (rss_low - rss_high) / (high - low)
    return gain_each / (rss_high / (n - high - 1))


@worth_it.part(
    Number,
    Misconception(
        "penalty-left-out",
        lambda n, rss_low, rss_high: n * np.log(rss_high / rss_low),
        "That is the reward for the better fit. AIC also charges for each extra coefficient.",
    ),
    Misconception(
        "log-base-ten",
        lambda n, low, high, rss_low, rss_high: n * np.log10(rss_high / rss_low) + 2 * (high - low),
        "You used logs to base 10. AIC uses the natural log, `np.log`.",
    ),
    decimals=2,
)
def aic_change(n: int, low: int, high: int, rss_low: float, rss_high: float) -> float:
    r"""AIC changes by $<<n>> \ln(<<rss_high>> / <<rss_low>>) + <<2 * (high - low)>>
    = <<aic_change | round(2)>>$, so it prefers the <<"higher" if aic_change < 0 else "lower">>
    degree."""
    return n * np.log(rss_high / rss_low) + 2 * (high - low)


from_the_f = Variant(
    "test-one-more-power",
    "How much must the fit improve?",
    """
    On <<n>> <<s.things>>, degree <<low>> leaves a residual sum of squares of <<rss_low>>. One more
    power will be kept if its F statistic is at least 4. Set `rss_needed` to the RSS at which
    degree <<low + 1>> has an F of exactly 4, to 2 decimals.
    """,
    [
        "Call that RSS $R$. The larger model has <<low + 2>> coefficients.",
        "Solve $(<<rss_low>> - R) / (R / <<n - low - 2>>) = 4$.",
    ],
    nested_fits,
    SETTINGS,
)


@from_the_f.part(
    Number,
    Misconception(
        "variance-from-smaller-model",
        lambda n, low, rss_low: rss_low * (1 - 4 / (n - low - 2)),
        "The denominator of F estimates the noise from the *higher* degree.",
    ),
    Misconception(
        "intercept-not-counted",
        lambda n, low, rss_low: rss_low / (1 + 4 / (n - low - 1)),
        "Degree <<low + 1>> has more than <<low + 1>> coefficients: count the intercept.",
    ),
    decimals=2,
    points=2,
)
def rss_needed(n: int, low: int, rss_low: float) -> float:
    """$(<<rss_low>> - R) / (R / <<n - low - 2>>) = 4$ gives $R = <<rss_low>> / (1 + 4 /
    <<n - low - 2>>) = <<rss_needed | round(2)>>$."""
    df = n - (low + 2)
    return rss_low / (1 + 4 / df)


both_ways = Variant("forward-and-backward")


simple_or_flexible = Variant(
    "defend-the-degree",
    "Defend the degree",
    """
    <<s.story>> A manager wants to predict with a degree <<high>> curve, because its $R^2$ is
    <<r2 + 0.03>> against a quadratic's <<r2>>. Its cross-validated MSE is <<far**2>>, and the
    quadratic's is <<near**2>>. Advise her in three or four plain sentences, with typical misses.
    """,
    [
        "Which of the figures comes from data that the curve had not seen?",
        "The square root of an MSE is a typical miss, in <<s.unit>>.",
    ],
    lambda rng, s: {
        "high": rng.randint(6, 10),
        "r2": rng.randint(75, 92) / 100,
        "near": s.tick * rng.randint(20, 35) / 10,
        "far": s.tick * rng.randint(45, 70) / 10,
    },
    SETTINGS,
)
simple_or_flexible.written(
    "reply_on_the_degree",
    """
    I recommend the simpler curve. A more flexible one always matches past <<s.things>> at least as
    closely, because it bends to follow their luck, which will not repeat. When we hid some and
    predicted them, the simple curve typically missed by about <<near>> <<s.units>>, and the
    flexible one by about <<far>>.
    """,
    [
        "recommends the quadratic;",
        "says why a closer fit to past data is no evidence of better predictions;",
        "describes the test on unseen data without jargon, with typical misses in <<s.unit>>.",
    ],
    figures=lambda s, near: [Expected("the quadratic's typical miss", [near, s.scale * near])],
)
