"""Each family, and the validation of formulas, beside statsmodels' formula interface."""

import sys
import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.genmod import families
from statsmodels.genmod.families import links

import polytutor as pt
from tests.benchmarks.timing import duration, median_seconds, print_table

SIZES = (200, 50_000)
BUDGET = 0.1
TERMS = ["x + I(x^2)", "x + I(x^2) + w + g"]
# The response, our options, statsmodels' family, and whether it must estimate the dispersion.
FAMILIES = [
    ("yes", {"family": "binomial"}, families.Binomial(), False),
    ("yes", {"family": "binomial", "link": "probit"}, families.Binomial(links.Probit()), False),
    ("yes", {"family": "binomial", "link": "cloglog"}, families.Binomial(links.CLogLog()), False),
    ("share", {"family": "quasibinomial"}, families.Binomial(), True),
    ("count", {"family": "poisson"}, families.Poisson(), False),
    ("count", {"family": "quasipoisson"}, families.Poisson(), True),
    ("size", {"family": "gaussian", "link": "log"}, families.Gaussian(links.Log()), True),
    ("size", {"family": "gamma"}, families.Gamma(links.Log()), True),
    ("size", {"family": "gamma", "link": "inverse"}, families.Gamma(), True),
    ("size", {"family": "inverse_gaussian"}, families.InverseGaussian(links.Log()), True),
    ("cost", {"family": "tweedie", "power": 1.5}, families.Tweedie(var_power=1.5), True),
]
POWERS = ["x", "x + I(x^2) + w", "x + I(x^2) + I(x^3)"]
# statsmodels refuses to predict beyond a spline's outer knots, so both are told where they are.
SPLINES = [f"bs(x, df = {df}, Boundary.knots = c(0, 99))" for df in (5, 7)]
VALIDATIONS = [
    ("Powers", "size", POWERS, "gaussian"),
    ("Powers and groups", "size", [f"({terms}) * g" for terms in POWERS[1:]], "gaussian"),
    ("Splines, with knots from each fold", "size", SPLINES, "gaussian"),
    ("Powers, logistic", "yes", POWERS, "binomial"),
]


def simulated(rows, seed):
    random = np.random.default_rng(seed)
    x, w = random.gamma(6, 0.5, rows), random.normal(size=rows)
    g = random.choice(["north", "south", "east", "west"], rows)
    mean = np.exp(0.5 * np.sin(x / 2) + 0.2 * w + 0.3 * (g == "south"))
    count, chance = random.poisson(mean), mean / (1.5 + mean)
    responses = {
        "yes": 1.0 * (random.uniform(size=rows) < chance),
        "share": random.binomial(20, chance) / 20,
        "count": count,
        "size": random.gamma(8, mean / 8),
        "cost": random.gamma(2 * count, 0.5),
    }
    return pd.DataFrame({"x": x, "w": w, "g": g, **responses})


def for_patsy(formula):
    bounds = "Boundary.knots = c(0, 99)", "lower_bound=0, upper_bound=99"
    return formula.replace("^", "**").replace(*bounds)


def our_fit(formula, data, options):
    return pt.fit_formula(formula, data, **options).standard_errors


def peer_fit(formula, data, family, estimates_dispersion):
    model = smf.glm(for_patsy(formula), data, family=family)
    return model.fit(scale="X2" if estimates_dispersion else None).bse


def our_validation(formulas, data, family):
    return pt.cross_validate_formulas(formulas, data, folds=10, family=family).mse


def peer_validation(formulas, data, family):
    model = smf.ols if family == "gaussian" else partial(smf.glm, family=families.Binomial())
    folds = np.random.default_rng(0).permutation(len(data)) % 10
    for fold in range(10):
        seen, held = data[folds != fold], data[folds == fold]
        for formula in formulas:
            model(for_patsy(formula), seen).fit().predict(held)


def timed(ours, peer):
    ours()  # The first call loads scipy.
    seconds = median_seconds(ours, BUDGET), median_seconds(peer, BUDGET)
    return *map(duration, seconds), f"{seconds[1] / seconds[0]:.1f}"


def main(seed=0):
    warnings.simplefilter("ignore")  # statsmodels warns of the inverse link.
    tables = [simulated(rows, int(seed)) for rows in SIZES]
    header = ["Rows", "polytutor", "statsmodels", "Times faster"]
    rows = []
    for response, options, *theirs in FAMILIES:
        title = ", ".join(map(str, options.values()))
        for terms, data in product(TERMS, tables):
            formula = f"{response} ~ {terms}"
            ours = partial(our_fit, formula, data, options)
            times = timed(ours, partial(peer_fit, formula, data, *theirs))
            rows.append([title, terms, f"{len(data):,}", *times])
    print_table(["Family", "Terms", *header], rows)
    rows = []
    for title, response, terms, family in VALIDATIONS:
        formulas = [f"{response} ~ {each}" for each in terms]
        for data in tables:
            jobs = (
                partial(job, formulas, data, family) for job in (our_validation, peer_validation)
            )
            rows.append([title, f"{len(data):,}", *timed(*jobs)])
    print_table(["10-fold validation", *header], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
