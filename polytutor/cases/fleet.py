"""Fuel economy by horsepower: overfitting, a log-log model and extrapolation."""

from math import log
from random import Random

import numpy as np
import pandas as pd

from polytutor import datasets
from polytutor.cases import r_session as r
from polytutor.cases.case import (
    Case,
    Exhibit,
    NearMiss,
    Point,
    Task,
    about,
    marking_task,
    require,
    written_task,
)
from polytutor.cases.charts import curves
from polytutor.checking.quoted import Expected, Misreading
from polytutor.regression.curve import fit
from polytutor.regression.formula import fit_formula
from polytutor.regression.selection import compare_degrees

HIGHEST_DEGREE = 7
MOST_POWER = 260  # that the buyer is likely to meet
AXES = ("Horsepower", "Miles per gallon")
QUADRATIC = "mpg ~ horsepower + I(horsepower^2)"


def draw(rng: Random) -> Case:
    """The case, on a new split of the cars."""
    rows = 5 * rng.randint(8, 12)
    cars = datasets.load("auto_mpg")[["mpg", "horsepower"]]
    chosen = sorted(rng.sample(range(len(cars)), rows))
    train, test = cars.iloc[chosen].reset_index(drop=True), cars.drop(index=chosen)
    brief = f"""
        A company budgets fuel for its fleet from each car's power. You have cars sold from 1970
        to 1982, split at random: `train` holds {rows} and `test` the other {len(test)}. `mpg` is
        miles per gallon, so higher is better. The fleet buyer will act on what you write."""
    tasks = [
        _choose_a_degree(train, test),
        _log_log(train, rng.choice([20, 25, 30, 40, 50])),
        _beyond_the_data(train, 10 * rng.randint(32, 40)),
        _mark_nested_tests(train, rng),
    ]
    return Case(brief, {"train": train, "test": test}, tasks)


def _choose_a_degree(train: pd.DataFrame, test: pd.DataFrame) -> Task:
    degrees = range(1, HIGHEST_DEGREE + 1)
    fits = [fit(train.horsepower, train.mpg, degree) for degree in degrees]
    seen, unseen = (
        np.round([np.sqrt(np.mean((d.mpg - each(d.horsepower)) ** 2)) for each in fits], 2)
        for d in (train, test)
    )
    best = int(unseen.argmin()) + 1
    least = unseen[best - 1]
    require(best in (2, 3), (unseen == least).sum() == 1, 1.2 * least < unseen[-1] < 20)
    require(unseen[-2] > 1.05 * least)
    require(abs(seen[best - 1] - least) > 0.2, seen[-1] < seen[best - 1])
    return written_task(
        "choose-a-degree",
        "Choosing the degree",
        Exhibit(
            "Your assistant fitted polynomials to `train`, and found their errors on both sets.",
            r.session(
                f"> fits <- lapply(1:{HIGHEST_DEGREE}, \\(k) lm(mpg ~ poly(horsepower, k), train))",
                "> error <- \\(m, d) sqrt(mean((d$mpg - predict(m, d))^2))",
                "> rmse <- \\(d) round(sapply(fits, error, d), 2)",
                r.frame(
                    f"data.frame(degree = 1:{HIGHEST_DEGREE}, train = rmse(train), "
                    "test = rmse(test))",
                    {"degree": degrees, "train": seen, "test": unseen},
                ),
            ),
            lambda: curves(
                (train.horsepower, train.mpg),
                AXES,
                {"degree 2": fits[1], f"degree {HIGHEST_DEGREE}": fits[-1]},
                "The training cars, with a smooth quadratic and a wavy curve of high degree.",
                top=55,
                right=max(train.horsepower.max(), test.horsepower.max()),
            ),
        ),
        f"""Your assistant recommends degree {HIGHEST_DEGREE}, for its small error on `train`.
        Critique that, explain the pattern in the `test` column, and recommend a degree. Tell the
        buyer how large an error to expect with it.""",
        [
            Point(
                "says that training error cannot rise with the degree, so it cannot choose one",
                """A higher degree can never raise the error on the cars used for fitting, so that
                column cannot choose one.""",
            ),
            Point(
                "explains the rise in test error: overfitting, or wild swings where data are few",
                f"""The test error first falls, as the model learns the bend, and later rises to
                {unseen[-1]:g}: high degrees follow chance features of these few cars, and swing
                most at the ends, where there are few or none.""",
            ),
            Point(
                "recommends the degree with the least test error, or a simpler one close to it",
                f"I recommend degree {best}, which has the least test error.",
            ),
            Point(
                "quotes that degree's test error, in miles per gallon",
                f"Its typical error on a new car is about {least:.1f} miles per gallon.",
            ),
        ],
        [
            Expected(
                "the test error of a well-chosen degree",
                [error for error in unseen[1:best] if error < 1.05 * least],
                [
                    Misreading(
                        "degree-by-training-error",
                        seen[best - 1],
                        "the error on the cars used for fitting, not on new ones",
                    )
                ],
            )
        ],
        "degree/read-the-validation",
    )


def _log_log(train: pd.DataFrame, percent: int) -> Task:
    logs = fit_formula("log(mpg) ~ log(horsepower)", train)
    curve = fit_formula(QUADRATIC, train)
    b, rise = logs.coefficients[1], percent / 100
    ratio = (1 + rise) ** b
    _, b1, b2 = curve.coefficients
    require(b2 > 0, -b1 / (2 * b2) < train.horsepower.max() - 15)
    return written_task(
        "log-log",
        "A transformation in place of a polynomial",
        Exhibit(
            "A colleague prefers to take the logarithm of both variables.",
            r.session(r.lm("logs", logs, "train"), r.summary("logs", logs)),
            lambda: curves(
                (train.horsepower, train.mpg),
                AXES,
                {"quadratic": curve, "log-log": lambda hp: np.exp(logs(hp))},
                "The training cars. The quadratic turns upward at high power, and the log-log "
                "curve goes on falling.",
                right=MOST_POWER,
            ),
        ),
        f"""Tell the buyer what this model expects of a car with {percent}% more power than
        another, and whether that depends on the car. Compare the two curves up to {MOST_POWER}
        horsepower, and recommend one for a fleet that includes powerful cars.""",
        [
            Point(
                "turns the coefficient into a percentage change in miles per gallon",
                f"""With {percent}% more power, a car typically goes about
                {about(100 * (1 - ratio))}% fewer miles on a gallon.""",
            ),
            Point(
                "says that the percentage is the same at every power",
                "The model gives that same percentage for small and large engines alike.",
            ),
            Point(
                "notices that the quadratic turns upward, and says why that is implausible",
                """The quadratic turns upward among the most powerful cars, as if more power saved
                fuel, which comes from the shape of a parabola and not from the engines.""",
            ),
            Point(
                "recommends one, with a reason that matters to the buyer",
                """I recommend the log-log model, which always falls and is easy to explain,
                provided that its error on `test` proves close to the quadratic's.""",
            ),
        ],
        [
            Expected(
                f"the effect of {percent}% more power",
                [1 - ratio, ratio],
                [
                    Misreading(
                        "coefficient-as-percent",
                        b * rise,
                        "the coefficient times the rise, a rule that suits only small changes",
                    ),
                    Misreading("log-not-inverted", b * log(1 + rise), "still on the log scale"),
                ],
            )
        ],
        "glm/read-the-poisson",
    )


def _beyond_the_data(train: pd.DataFrame, horsepower: int) -> Task:
    curve = fit_formula(QUADRATIC, train)
    _, b1, b2 = curve.coefficients
    turn, most = -b1 / (2 * b2), train.horsepower.max()
    limits = curve.prediction_interval(horsepower)
    mean, lower, upper = map(float, (limits.estimate, *limits))
    require(mean > train.mpg.max())
    return written_task(
        "beyond-the-data",
        "A car unlike the others",
        Exhibit(
            f"The buyer is offered a car of {horsepower} horsepower.",
            r.session(
                r.lm("curve", curve, "train"),
                r.summary("curve", curve),
                r.vector("range(train$horsepower)", [train.horsepower.min(), most]),
                f"> offer <- data.frame(horsepower = {horsepower})",
                r.frame(
                    'predict(curve, offer, interval = "prediction")',
                    {"fit": [mean], "lwr": [lower], "upr": [upper]},
                ),
            ),
        ),
        """The buyer proposes to budget on this prediction or, to be safe, on its lower limit.
        Explain how the model came to the figure, giving the horsepower at which the curve turns.
        Assess the interval, and advise the buyer.""",
        [
            Point(
                "says that the car lies far outside the range of the data",
                f"""No car in the data has more than {most:g} horsepower, so this is an
                extrapolation.""",
            ),
            Point(
                "finds the turning point, and says that the curve rises after it",
                f"""The parabola is lowest at about {about(turn)} horsepower and then climbs ever
                faster, which is the only reason for {about(mean)} miles per gallon.""",
            ),
            Point(
                "says that the interval assumes the quadratic out there, or is too wide to use",
                "Wide as it is, the interval takes that shape for granted, so it is no safeguard.",
            ),
            Point(
                "advises against using the figure, and says what to do instead",
                "Do not budget on this figure: get test results for cars of similar power.",
            ),
        ],
        [
            Expected(
                "the power at which the curve turns",
                [turn],
                [Misreading("vertex-drops-2", 2 * turn, "twice the turning point: a 2 was lost")],
            )
        ],
        "effects/turning-point",
    )


def _mark_nested_tests(train: pd.DataFrame, rng: Random) -> Task:
    fits = {f"m{k}": fit_formula(f"mpg ~ poly(horsepower, {k})", train) for k in (1, 2, 3)}
    tests = compare_degrees(train.horsepower, train.mpg, [1, 2, 3])
    require(tests.p[1] < 0.01, tests.p[2] > 0.2)
    p = f"{tests.p[2]:.2f}"
    commands = (r.lm(name, each, "train") for name, each in fits.items())
    return marking_task(
        "mark-nested-tests",
        Exhibit(
            "Your assistant also tested the first three degrees against one another.",
            r.session(*commands, r.anova(fits, tests.f, tests.p)),
        ),
        "Interpret this table, and say which model it supports.",
        {
            Point(
                "interprets the fall in RSS correctly",
                "The RSS falls in each row, as it must whenever a term is added.",
            ): NearMiss(
                "The RSS falls in each row, so each model predicts better than the last.",
                "degree-by-training-error",
                "RSS falls even when the new term is noise, so it says nothing of prediction.",
            ),
            Point(
                "draws the right conclusion from the second row",
                "The second row is strong evidence that the relation is not a straight line.",
            ): NearMiss(
                "The second row proves that the true relation is a parabola.",
                "fit-proves-shape",
                "It shows a bend. Many curves that are not parabolas would give the same result.",
            ),
            Point(
                "interprets the third row's p-value correctly",
                f"With a p-value of {p}, the cube's gain is no more than chance would often give.",
            ): NearMiss(
                f"There is a probability of {p} that the cube's coefficient is zero.",
                "p-as-probability-of-null",
                "A p-value is the chance of such a gain if the coefficient is zero.",
            ),
            Point(
                "names one model, and justifies it from the tests",
                "The table supports the quadratic, the last model to improve significantly.",
            ): NearMiss(
                "The table supports the quadratic, as it is the usual choice for curved data.",
                "claim-without-evidence",
                "The model is right, but the reason uses nothing in the table.",
            ),
        },
        "degree/test-one-more-power",
        rng,
    )
