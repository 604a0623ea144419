"""The population of the United States: what polynomials and a logarithm do beyond their data."""

from math import exp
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

HIGHEST_DEGREE = 6
MILLION = 1e6
DECADE = 10


def draw(rng: Random) -> Case:
    """The case, on a new stretch of the censuses."""
    first, last = rng.randrange(1790, 1860, DECADE), rng.randrange(1940, 1990, DECADE)
    origin = rng.choice([1880, 1890, 1900, 1910])
    counts = datasets.load("us_population")
    counts = counts.assign(millions=counts.population / MILLION, t=(counts.year - origin) / DECADE)
    census = counts[counts.year.between(first, last)].reset_index(drop=True)
    later = counts.set_index("year", drop=False).loc[rng.choice([2010, 2020])]
    brief = f"""
        A pension planner needs population forecasts decades ahead, and wants to know which method
        to trust. As a trial, you fit to `census`, the counts of the United States from {first} to
        {last}, and forecast {later.year:g}, when the count was {later.millions:.1f} million.
        `millions` is the population, and `t` is time in decades from {origin}."""
    tasks = [
        _growth_in_a_decade(census, origin, last - DECADE),
        _choose_a_forecast(census, later),
        _constant_growth(census, later),
        _mark_a_missed_interval(census, later, rng),
    ]
    return Case(brief, {"census": census}, tasks)


def _growth_in_a_decade(census: pd.DataFrame, origin: int, start: int) -> Task:
    curve = fit_formula("millions ~ t + I(t^2)", census)
    b0, b1, b2 = curve.coefficients
    slope = b1 + 2 * b2 * (start - origin) / DECADE
    wrong = [
        Misreading("slope-for-unit-change", MILLION * slope, "the slope, not the decade's change"),
        Misreading("linear-coefficient-as-effect", MILLION * b1, "the coefficient, not the change"),
    ]
    span = f"from {start} to {start + DECADE}"
    return written_task(
        "growth-in-a-decade",
        "Reading a centered quadratic",
        Exhibit(
            "Your assistant has fitted a quadratic in time.",
            r.session(r.lm("curve", curve, "census"), r.summary("curve", curve)),
        ),
        f"""Interpret the intercept and the coefficient of `t` for the planner, with their
        units. Say by how much each decade's fitted growth exceeds the last, and give the growth
        {span}.""",
        [
            Point(
                f"reads the intercept as the fitted population in {origin}",
                f"The model puts the population in {origin} at about {about(b0)} million.",
            ),
            Point(
                f"reads the coefficient of `t` as the rate of growth in {origin} alone",
                f"At that date it was growing by about {about(b1)} million a decade.",
            ),
            Point(
                "says that each decade's growth exceeds the last by twice the square's coefficient",
                f"Each decade adds about {about(2 * b2)} million more people than the one before.",
            ),
            Point(
                f"gives the fitted growth {span}",
                f"So {span} the fitted population grows by about {about(slope + b2)} million.",
            ),
        ],
        [
            Expected(
                "how much each decade's growth exceeds the last",
                [2 * MILLION * b2],
                [Misreading("derivative-drops-2", MILLION * b2, "the coefficient, not twice it")],
                MILLION,
            ),
            Expected(f"the growth {span}", [MILLION * (slope + b2)], wrong, MILLION),
        ],
        "centering/predict-from-centered",
    )


def _choose_a_forecast(census: pd.DataFrame, later: pd.Series) -> Task:
    degrees = range(1, HIGHEST_DEGREE + 1)
    fits = [fit(census.t, census.millions, degree) for degree in degrees]
    forecasts = np.round([float(each(later.t)) for each in fits])
    misses = abs(forecasts - round(later.millions, 1))
    side = "low" if forecasts[1] < later.millions else "high"
    require(misses.argmin() == 1, 3 < misses[1] < 30, misses[-1] > 150)
    return written_task(
        "choose-a-forecast",
        "Fit against forecast",
        Exhibit(
            f"Your assistant fitted six degrees, and forecast {later.year:g} with each.",
            r.session(
                f"> fits <- lapply(1:{HIGHEST_DEGREE}, \\(k) lm(millions ~ poly(t, k), census))",
                "> r2 <- round(sapply(fits, \\(m) summary(m)$r.squared), 5)",
                f"> forecast <- round(sapply(fits, predict, data.frame(t = {later.t:g})))",
                r.frame(
                    f"data.frame(degree = 1:{HIGHEST_DEGREE}, r2, forecast)",
                    {
                        "degree": degrees,
                        "r2": np.round([each.r_squared for each in fits], 5),
                        "forecast": forecasts,
                    },
                ),
            ),
        ),
        """The planner would choose the model with the highest R-squared. Explain why models that
        fit almost equally well forecast so differently. Recommend a degree, giving its error in
        this trial, and say how far the trial can be relied on.""",
        [
            Point(
                "says that R-squared cannot fall as powers are added, and measures only the past",
                "R-squared measures the fit to past counts, and cannot fall when a power is added.",
            ),
            Point(
                "says that the highest power, fitted to noise, takes over beyond the data",
                f"""High powers are tuned to small wiggles and then take over beyond the data, so
                degree {HIGHEST_DEGREE} misses by about {about(misses[-1])} million.""",
            ),
            Point(
                "recommends the quadratic, quoting its error in the trial",
                f"I recommend the quadratic, which is about {about(misses[1])} million too {side}.",
            ),
            Point(
                "warns that one trial may be luck, or that growth may change",
                """That flatters it, since it was chosen by this one trial, so I would repeat the
                trial from other dates, and compare a forecast from births and deaths.""",
            ),
        ],
        [Expected("the error of the best forecast", [MILLION * misses[1]], scale=MILLION)],
        "uncertainty/backtest-a-forecast",
    )


def _constant_growth(census: pd.DataFrame, later: pd.Series) -> Task:
    growth = fit_formula("log(millions) ~ t", census)
    b0, b1 = growth.coefficients
    forecast = exp(b0 + b1 * later.t)
    residuals = growth.residuals
    require(forecast > 1.3 * later.millions, max(residuals[[0, -1]]) < 0 < np.median(residuals))
    return written_task(
        "constant-growth",
        "A logarithm in place of a polynomial",
        Exhibit(
            "A colleague says that populations grow exponentially, and fits a line to the logs.",
            r.session(r.lm("growth", growth, "census"), r.summary("growth", growth)),
            lambda: curves(
                (census.year, residuals),
                ("Year", "Residual of log(millions)"),
                {"zero": np.zeros_like},
                "Residuals by year. They are negative at both ends and positive in the middle.",
            ),
        ),
        f"""Interpret the coefficient of `t` as a percentage, and work out this model's forecast
        for {later.year:g}. Use the plot to say whether the planner should adopt it.""",
        [
            Point(
                "exponentiates the coefficient to get the growth in a decade",
                f"The fitted population grows by about {about(100 * (exp(b1) - 1))}% a decade.",
            ),
            Point(
                "exponentiates the prediction to get the forecast",
                f"That gives about {about(forecast)} million in {later.year:g}, far too many.",
            ),
            Point(
                "reads the arch in the residuals as a systematic misfit, or as slowing growth",
                "The residuals form an arch, which shows that the growth rate has been falling.",
            ),
            Point(
                "rejects the model, because it will overshoot",
                "For all its high R-squared, a constant rate overshoots, so I would not adopt it.",
            ),
        ],
        [
            Expected(
                "the growth in a decade",
                [exp(b1) - 1, exp(b1)],
                [
                    Misreading(
                        "coefficient-as-percent", b1, "the coefficient, still on the log scale"
                    )
                ],
            ),
            Expected(
                f"the forecast for {later.year:g}",
                [MILLION * forecast],
                [
                    Misreading(
                        "log-not-inverted", b0 + b1 * later.t, "the logarithm of the forecast"
                    )
                ],
                MILLION,
            ),
        ],
        "glm/read-the-poisson",
    )


def _mark_a_missed_interval(census: pd.DataFrame, later: pd.Series, rng: Random) -> Task:
    line = fit_formula("millions ~ t", census)
    limits = line.prediction_interval(later.t)
    mean, lower, upper = map(float, (limits.estimate, *limits))
    require(later.millions - upper > 25)
    return marking_task(
        "mark-a-missed-interval",
        Exhibit(
            f"The planner's own method is a straight line. Here is its forecast of {later.year:g}.",
            r.session(
                r.lm("line", line, "census"),
                r.frame(
                    f'predict(line, data.frame(t = {later.t:g}), interval = "prediction")',
                    {"fit": [mean], "lwr": [lower], "upr": [upper]},
                ),
            ),
            lambda: curves(
                (census.year, census.millions),
                ("Year", "Population (millions)"),
                {"line": lambda year: line(later.t + (year - later.year) / DECADE)},
                "Census counts that curve upward, around a straight line.",
            ),
        ),
        "The true count lies outside this 95% interval. Say how far, explain why, and advise.",
        {
            Point(
                "says how large the miss is",
                f"The count exceeds the limit by {about(later.millions - upper)} million.",
            ): NearMiss(
                "The count is somewhat different from what the interval suggested.",
                "claim-without-evidence",
                "It gives no figure, and not even the direction of the miss.",
            ),
            Point(
                "says what the interval allows for",
                "The interval allows for scatter and for error in the line, if a line is right.",
            ): NearMiss(
                "The interval allows for every source of error in the forecast.",
                "extrapolation-trusted",
                "The interval makes no allowance for the model's having the wrong shape.",
            ),
            Point(
                "finds the cause in the plot",
                "The plot shows that the counts curve upward, so a line is bound to fall short.",
            ): NearMiss(
                "One such interval in twenty misses, and this was bad luck.",
                "curve-in-residuals-missed",
                "The plot shows a plain curve, so the miss is systematic.",
            ),
            Point(
                "recommends a remedy that addresses the cause",
                "I would use a model that can bend, and try it on later censuses first.",
            ): NearMiss(
                "I would use a 99% interval, to be safe.",
                "wider-interval-for-wrong-model",
                "A wider interval round the wrong shape does not mend the shape.",
            ),
        },
        "uncertainty/audit-the-bands",
        rng,
    )
