"""Coronary deaths by age and smoking: the coefficients of a Poisson model with exposure."""

from functools import partial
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
from polytutor.cases.charts import curves
from polytutor.checking.quoted import Expected, Misreading
from polytutor.regression.formula import fit_formula

FORMULA = "deaths ~ z + I(z^2) + smoker + offset(log(person_years))"
GROUPS = {"smokers": 1, "non-smokers": 0}
DECADE = 10


def draw(rng: Random) -> Case:
    """The case, with one group of doctors kept back and age centered anew."""
    center = rng.choice([50, 55, 60, 65, 70])
    doctors = datasets.load("doctors")
    doctors["z"] = (doctors.age - center) / DECADE
    # A middle age, so that the group kept back lies inside the data.
    row = rng.choice(doctors.index[doctors.age.between(50, 70)].tolist())
    kept_back, doctors = doctors.loc[row], doctors.drop(index=row).reset_index(drop=True)
    rates = fit_formula(FORMULA, doctors, family="poisson")
    brief = f"""
        A life insurer is setting rates for smokers. You have `doctors`, from Doll and Hill's study
        of British male doctors in the 1950s: coronary `deaths` and the `person_years` observed,
        by age (40 to 80, the middles of ten-year bands) and by `smoker` (1 or 0). `z` is age in
        decades from {center}, that is `(age - {center}) / 10`. One of the ten groups has been
        kept back as a check. Write for a product manager."""
    tasks = [
        _effect_of_smoking(rates),
        _effect_of_a_decade(rates, center, rng.choice([40, 45, 50]), rng.choice([60, 65, 70])),
        _expected_deaths(rates, kept_back),
        _mark_the_oldest_ages(rates, doctors, center, rng),
    ]
    return Case(brief, {"doctors": doctors}, tasks)


def _effect_of_smoking(rates: Any) -> Task:
    b, error = rates.coefficients[-1], rates.standard_errors[-1]
    ratio, low, high = (exp(b + k * error) for k in (0, -1.96, 1.96))
    require(low > 1)
    return written_task(
        "effect-of-smoking",
        "The effect of smoking",
        Exhibit(
            "Your assistant has fitted a Poisson model with a log link.",
            r.session(
                f"> rates <- glm({FORMULA}, poisson, doctors)", r.glm_summary("rates", rates)
            ),
        ),
        """Interpret the coefficient of `smoker` for the manager, saying who is compared with whom,
        with a 95% interval (use 1.96 standard errors). Give one reason for caution in applying it
        to today's customers.""",
        [
            Point(
                "exponentiates the coefficient, and reads it as a ratio of death rates",
                f"""Smokers died of coronary disease at about {about(ratio)} times the rate of
                non-smokers.""",
            ),
            Point(
                "says that this compares people of the same age",
                "That compares men of the same age, and the model assumes one ratio at all ages.",
            ),
            Point(
                "makes the limits on the log scale, and then exponentiates them",
                f"On that assumption, the ratio could be from {about(low)} to {about(high)}.",
            ),
            Point(
                "gives a sound caution, about whom the data describe or how well one ratio fits",
                """These were male doctors long ago, dying of one cause, and the ratio may well
                fall with age, so I would test an interaction before pricing on it.""",
            ),
        ],
        [
            Expected(
                "the smokers' rate against the non-smokers'",
                [ratio, ratio - 1],
                [
                    Misreading(
                        "coefficient-as-percent", b, "the coefficient, still on the log scale"
                    )
                ],
            ),
            Expected("the lower limit", [low, low - 1]),
            Expected("the upper limit", [high, high - 1]),
        ],
        "glm/read-the-poisson",
    )


def _effect_of_a_decade(rates: Any, center: int, young: int, old: int) -> Task:
    _, b1, b2, _ = rates.coefficients
    early, late = (exp(b1 + b2 * (2 * (age - center) / DECADE + 1)) for age in (young, old))
    alone = Misreading("log-link-factor-from-b1", exp(b1), "the factor from `z` without its square")
    return written_task(
        "effect-of-a-decade",
        "The effect of ten years",
        Exhibit(
            "The manager has worked out a factor from the same model.",
            r.vector('round(exp(coef(rates)[["z"]]), 2)', [round(exp(b1), 2)]),
        ),
        f"""Premiums should be proportional to this death rate, and are right at age {center}. The
        manager wants to multiply them by {exp(b1):.2f} for every ten years of age. Explain why the
        model does not support that. Give its factors from age {young} to {young + DECADE} and from
        {old} to {old + DECADE}. Would younger customers be overcharged, or older ones, or both?""",
        [
            Point(
                "says that the squared term changes too, so no one factor serves all ages",
                """Age is in the model twice, and its square has a negative coefficient, so the
                factor for ten more years shrinks with age.""",
            ),
            Point(
                f"gives the factor from {young} to {young + DECADE}",
                f"From {young} to {young + DECADE} the rate is multiplied by about {about(early)}.",
            ),
            Point(
                f"gives the factor from {old} to {old + DECADE}",
                f"From {old} to {old + DECADE} it is multiplied by only about {about(late)}.",
            ),
            Point(
                f"says that ages on both sides of {center} would be overcharged",
                f"""Above {center} the rate rises more slowly than the manager assumes, and below
                it falls away faster, so older and younger customers would both pay too much.""",
            ),
        ],
        [
            Expected(f"the factor from {young} to {young + DECADE}", [early, early - 1], [alone]),
            Expected(f"the factor from {old} to {old + DECADE}", [late, late - 1]),
        ],
        "glm/rate-ratio-formula",
    )


def _expected_deaths(rates: Any, group: pd.Series) -> Task:
    expected = float(rates.predict(dict(group)))
    spread, gap = expected**0.5, abs(group.deaths - expected)
    require(not 1.7 < gap / spread < 2.3)
    judgement = "is within what chance would give" if gap < 2 * spread else "is more than chance"
    years, who = int(group.person_years), "smokers" if group.smoker else "non-smokers"
    rate = Misreading("exposure-ignored", expected / years, "the rate for one person-year")
    return written_task(
        "expected-deaths",
        "Checking against the group kept back",
        Exhibit(
            f"""The group kept back is the {who} aged {group.age:g}, with {group.deaths:g} deaths in
            {years:,} person-years. The model's coefficients are:""",
            r.frame(
                "data.frame(b = round(coef(rates), 4))",
                {"b": rates.coefficients.round(4)},
                rates.names,
            ),
        ),
        """Explain what the offset does in this model. Work out the deaths that the model expects
        in this group, and judge whether the gap from the actual number could be Poisson chance,
        taking the model's coefficients as exact.""",
        [
            Point(
                "says that the offset makes deaths proportional to exposure",
                """The offset makes expected deaths proportional to person-years, so the other
                terms describe a death rate and groups of any size can be compared.""",
            ),
            Point(
                "exponentiates the linear predictor, and multiplies by the person-years",
                f"""The fitted rate is {about(expected / years)} per person-year, which gives about
                {about(expected)} deaths.""",
            ),
            Point(
                "compares the gap with the square root of the expected count",
                f"""A Poisson count of that size has a standard deviation of about
                {about(spread, 2)}, so the gap of {about(gap, 2)} {judgement}.""",
            ),
        ],
        [Expected("the expected number of deaths", [expected], [rate])],
        "glm/offset-formula",
    )


def _mark_the_oldest_ages(rates: Any, doctors: pd.DataFrame, center: int, rng: Random) -> Task:
    b0, b1, b2, smoking = rates.coefficients
    peak, ages = round(center - DECADE * b1 / (2 * b2)), np.array([80, 90, 100])
    require(80 < peak < 88)

    def per_thousand(age: Any, smoker: int = 1) -> Any:
        z = (age - center) / DECADE
        return 1000 * np.exp(b0 + b1 * z + b2 * z**2 + smoking * smoker)

    def observed(group: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
        return group.age, 1000 * group.deaths / group.person_years

    return marking_task(
        "mark-the-oldest-ages",
        Exhibit(
            """The insurer also sells to the very old. These are the fitted coronary deaths in
            1,000 person-years of smokers.""",
            r.session(
                "> age <- c(80, 90, 100)",
                f"> old <- data.frame(z = (age - {center}) / 10, smoker = 1, person_years = 1000)",
                r.frame(
                    'data.frame(age, deaths = round(predict(rates, old, "response"), 1))',
                    {"age": ages, "deaths": per_thousand(ages).round(1)},
                ),
            ),
            lambda: curves(
                {name: observed(doctors[doctors.smoker == code]) for name, code in GROUPS.items()},
                ("Age (years)", "Deaths per 1,000 person-years"),
                {name: partial(per_thousand, smoker=code) for name, code in GROUPS.items()},
                "Death rates from age 40 to 80, with fitted curves that fall again before 100.",
                right=100,
            ),
        ),
        "The manager proposes lower premiums at 100 than at 80. Explain the fall, and respond.",
        {
            Point(
                "says where the data end, and what follows from that",
                "The oldest group is centered at 80, so the rate at 100 is an extrapolation.",
            ): NearMiss(
                "The curves follow the data up to 80, so they can be trusted at 100.",
                "extrapolation-trusted",
                "A good fit inside the data says nothing of ages that were not observed.",
            ),
            Point(
                "explains why the fitted rate falls",
                f"The negative squared term forces the curve to peak, near {peak}, and then fall.",
            ): NearMiss(
                "The fitted rate falls because only the healthiest men live so long.",
                "fit-proves-shape",
                "Nobody in the data is over 85. The fall comes from the negative squared term.",
            ),
            Point(
                "says what the small p-value of the squared term does and does not show",
                "The square's significance shows only that the percentage rise slows before 80.",
            ): NearMiss(
                "The squared term has a very small p-value, which confirms the fall.",
                "turn-outside-data",
                "It confirms a bend inside the data. The turn lies outside them.",
            ),
            Point(
                "recommends a specific course of action",
                "I would not cut premiums, and would price those ages from a published life table.",
            ): NearMiss(
                "There are advantages and disadvantages, which the manager should weigh with care.",
                "no-recommendation",
                "That could be said of any proposal. A recommendation says what to do.",
            ),
        },
        "ranges/inside-the-data",
        rng,
    )
