"""Wages by age: a quadratic against bins, and a logged response."""

from math import exp
from random import Random
from typing import Any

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
from polytutor.cases.charts import curves, histograms
from polytutor.checking.quoted import Expected, Misreading
from polytutor.regression.formula import fit_formula

THOUSAND = 1000


def draw(rng: Random) -> Case:
    """The case, on a new sample of the men."""
    men = datasets.sample("wage", 100 * rng.randint(8, 15), rng.randrange(10**6))
    curve = fit_formula("wage ~ age + I(age^2)", men)
    _, b1, b2 = curve.coefficients
    center = round(-b1 / (2 * b2))
    require(b2 < 0, 45 <= center <= 56)
    brief = f"""
        A recruiter wants to tell its clients what men of each age are paid. You have `men`, a
        survey of {len(men):,} male workers in the Mid-Atlantic United States, each asked once.
        `wage` is yearly pay in thousands of dollars, `age` is in years, and `jobclass` is
        industrial or information. The recruiter has no training in statistics."""
    tasks = [
        _effect_of_age(curve, rng.randint(22, 34), rng.randint(60, 66)),
        _bands_or_curve(men, curve, rng),
        _logged_wage(men),
        _mark_dropping_a_term(men, center, rng),
    ]
    return Case(brief, {"men": men}, tasks)


def _effect_of_age(curve: Any, young: int, old: int) -> Task:
    _, b1, b2 = THOUSAND * curve.coefficients
    rise, fall = (b1 + b2 * (2 * age + 1) for age in (young, old))
    coefficient = Misreading("linear-coefficient-as-effect", b1, "the coefficient, not the change")

    def step(age: int, change: float) -> Expected:
        slope = f"the slope at {age}, not the change over the year"
        wrong = [Misreading("slope-for-unit-change", change - b2, slope)]
        wrong += [coefficient] if age == young else []
        return Expected(f"the change from age {age} to {age + 1}", [change], wrong, THOUSAND)

    return written_task(
        "effect-of-age",
        "What a year of age is worth",
        Exhibit(
            "Your assistant has fitted a quadratic in age.",
            r.session(r.lm("curve", curve, "men"), r.summary("curve", curve)),
        ),
        f"""The recruiter plans to announce that "a man gains {about(b1)} dollars with each
        birthday". Explain two things that are wrong with that. Support your answer with the change
        in fitted pay from age {young} to {young + 1} and from age {old} to {old + 1}, in
        dollars.""",
        [
            Point(
                "says that age is in two terms, so its effect depends on the age",
                f"""The {about(b1)} is only one of the model's two terms in age, and the squared
                term takes more of it back the older a man is, so there is no single gain.""",
            ),
            Point(
                f"gives the rise from {young} to {young + 1}, in dollars",
                f"""Men of {young + 1} earn about {about(rise)} dollars more on average than men
                of {young}.""",
            ),
            Point(
                f"gives the change from {old} to {old + 1}, and says that it is a fall",
                f"Men of {old + 1} earn about {about(fall)} dollars less than men of {old}.",
            ),
            Point(
                "says that these compare averages of different men, and are nobody's raises",
                """Each man was asked once, so these are differences between the averages of
                different men, and promise nobody a raise.""",
            ),
        ],
        [step(young, rise), step(old, fall)],
        "effects/one-unit-change",
    )


def _bands_or_curve(men: pd.DataFrame, curve: Any, rng: Random) -> Task:
    breaks = rng.choice([(17, 30, 40, 50, 80), (17, 25, 35, 55, 80), (17, 25, 30, 40, 60, 80)])
    bands = fit_formula("wage ~ band", men.assign(band=pd.cut(men.age, breaks).map(_r_interval)))
    place = rng.randint(2, len(breaks) - 2)
    ages = f"{breaks[place] + 1} to {breaks[place + 1]}"
    base, before, gap = THOUSAND * bands.coefficients[[0, place - 1, place]]
    require(abs(bands.aic - curve.aic) > 3, gap > 0, abs(gap - before) > 0.05 * gap)
    (low, better), (high, _) = sorted([(curve.aic, "quadratic"), (bands.aic, "banded model")])
    reason = "it fits better for its size and changes smoothly from one age to the next"
    drawback = "its coefficients are harder to explain than a table of bands"
    if bands.aic < curve.aic:
        reason = "it fits better for its size and is easy to publish as a table"
        drawback = "it is flat within each band and jumps at cut points that we chose"
    means = np.append(0, bands.coefficients[1:]) + bands.coefficients[0]
    # Bands that went on rising would be recommended against the first task's fall in pay.
    require(curve.aic < bands.aic or means[-1] < means.max())
    return written_task(
        "bands-or-curve",
        "Age bands or a curve",
        Exhibit(
            "The recruiter would like a table of age bands. Your assistant has fitted one.",
            r.session(
                f"> men$band <- cut(men$age, c{breaks})",
                r.lm("bands", bands, "men"),
                r.summary("bands", bands),
                r.frame(
                    "AIC(curve, bands)",
                    {"df": [4, len(breaks)], "AIC": [curve.aic, bands.aic]},
                    ["curve", "bands"],
                ),
            ),
            lambda: curves(
                (men.age, men.wage),
                ("Age (years)", "Wage (thousands of dollars)"),
                {"curve": curve, "bands": lambda age: means[np.searchsorted(breaks, age) - 1]},
                "Wages against age, with an arched curve and a staircase of band averages.",
            ),
        ),
        f"""Interpret the coefficient for men aged {ages}, and give their fitted pay in dollars.
        Then recommend one of the two models, with the evidence for it and one drawback.""",
        [
            Point(
                "reads the coefficient as the difference from the youngest band",
                f"""Men aged {ages} earn about {about(gap)} dollars more on average than those in
                the youngest band, aged {breaks[1]} or under.""",
            ),
            Point(
                "adds the intercept to get the band's fitted pay",
                f"Adding the intercept, their fitted pay is {about(base + gap, 4)} dollars.",
            ),
            Point(
                "compares the AICs, and says that lower is better",
                f"The {better} has the lower AIC, by {about(high - low, 2)}, and lower is better.",
            ),
            Point(
                "recommends one model, with a reason and a drawback",
                f"I recommend it because {reason}, although {drawback}.",
            ),
        ],
        [
            Expected("this band's difference from the youngest", [gap], scale=THOUSAND),
            Expected(
                f"the fitted pay of men aged {ages}",
                [base + gap],
                [
                    Misreading(
                        "previous-bin-as-baseline",
                        THOUSAND * bands.coefficients[: place + 1].sum(),
                        "the sum of every band so far, but each is measured from the youngest",
                    )
                ],
                THOUSAND,
            ),
        ],
        "splines/step-by-hand",
    )


def _r_interval(band: pd.Interval) -> str:
    return f"({band.left},{band.right}]"


def _logged_wage(men: pd.DataFrame) -> Task:
    raw, logged = (
        fit_formula(f"{response} ~ age + I(age^2) + jobclass", men)
        for response in ("wage", "log(wage)")
    )
    b = logged.coefficients[-1]
    skews = [pd.Series(fit.residuals).skew() for fit in (raw, logged)]
    require(b > 0.1, abs(skews[1]) < skews[0] / 3, logged.r_squared > raw.r_squared)
    return written_task(
        "logged-wage",
        "Taking logs",
        Exhibit(
            f"""Your assistant added `jobclass` to the quadratic, which gave an R-squared of
            {raw.r_squared:.3f}, and then tried the logarithm of pay as the response.""",
            r.session(r.lm("logged", logged, "men"), r.summary("logged", logged)),
            lambda: histograms(
                {
                    "Residual of wage (thousands of dollars)": raw.residuals,
                    "Residual of log(wage)": logged.residuals,
                },
                "Two histograms of residuals. That of wage has a long right tail; that of "
                "log(wage) is more nearly symmetric.",
            ),
        ),
        """Use the plots to justify the transformation. Interpret the coefficient of `jobclass`
        for the recruiter, as a percentage, saying who is compared with whom. Your assistant adds
        that the higher R-squared proves the logged model better: respond.""",
        [
            Point(
                "says that the residuals are skewed to the right, and nearer symmetric after logs",
                """The residuals of wage have a long right tail, from a few very high earners,
                and those of its logarithm are more nearly symmetric, if still long-tailed.""",
            ),
            Point(
                "exponentiates the coefficient to get a percentage",
                f"""Men in information jobs typically earn about {about(100 * (exp(b) - 1))}% more
                than men in industrial jobs,""",
            ),
            Point("says that this compares men of the same age", "when both are of the same age."),
            Point(
                "says that R-squared cannot be compared across different responses",
                """The two R-squared values explain the variance of different responses, so they
                cannot be compared; I would compare errors in dollars on held-out men.""",
            ),
        ],
        [
            Expected(
                "the effect of an information job",
                [exp(b) - 1, exp(b)],
                [
                    Misreading(
                        "coefficient-as-percent", b, "the coefficient, still on the log scale"
                    )
                ],
            )
        ],
        "glm/read-the-poisson",
    )


def _mark_dropping_a_term(men: pd.DataFrame, center: int, rng: Random) -> Task:
    centered = fit_formula("wage ~ z + I(z^2)", men.assign(z=men.age - center))
    p = f"{centered.p_values[1]:.2f}"
    require(centered.p_values[1] > 0.2, centered.p_values[2] < 0.001)
    return marking_task(
        "mark-dropping-a-term",
        Exhibit(
            f"Your assistant centered age at {center} and fitted the quadratic again.",
            r.session(
                f"> men$z <- men$age - {center}",
                r.lm("centered", centered, "men"),
                r.summary("centered", centered),
            ),
        ),
        """Your assistant wants to drop `z`, because it is no longer significant. Explain what
        centering has changed, and advise them.""",
        {
            Point(
                "says what centering does to the fitted curve",
                "Centering rewrites the coefficients and leaves every fitted wage as it was.",
            ): NearMiss(
                "Centering has shifted the fitted wages, so this is a new model.",
                "centering-changes-fit",
                "The fitted wages are the same: compare the two residual standard errors.",
            ),
            Point(
                "says what the coefficient of `z` measures",
                f"The coefficient of `z` is the slope of the curve at age {center}.",
            ): NearMiss(
                "The coefficient of `z` is what each year of age adds to pay.",
                "linear-coefficient-as-effect",
                f"The effect of a year varies with age. This is the slope at {center} alone.",
            ),
            Point(
                "interprets its p-value correctly",
                f"Its p-value of {p} says only that the curve may be flat there, near its peak.",
            ): NearMiss(
                f"Its p-value of {p} shows that age has little to do with pay.",
                "linear-test-as-overall-test",
                "That tests the slope at one age. The squared term shows that age matters.",
            ),
            Point(
                "gives a sound reason for keeping the term",
                f"I would keep it, since dropping it would force the peak to be at {center}.",
            ): NearMiss(
                "I would keep it, since a model with more terms always predicts better.",
                "degree-by-training-error",
                "The advice is right and the reason is not: more terms can predict worse.",
            ),
        },
        "centering/keep-lower-terms",
        rng,
    )
