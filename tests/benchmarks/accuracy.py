"""Correct digits of each routine, with default settings, on NIST's problems and on awkward x."""

import sys
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import polytutor as pt
from tests.benchmarks.timing import print_table
from tests.regression import references
from tests.regression.references import digits


def ours(x, y, degree, exact=False):
    fit = pt.fit(x, y, degree, exact=exact)
    return fit.coefficients, fit.standard_errors


def our_formula(x, y, degree):
    fit = pt.fit_formula(f"y ~ poly(x, {degree}, raw = TRUE)", {"x": x, "y": y})
    return fit.coefficients, fit.standard_errors


def polyfit(x, y, degree):
    try:
        coefficients, covariance = np.polyfit(x, y, degree, cov=True)
    except ValueError:  # It has no covariance once it has dropped a column.
        return np.polyfit(x, y, degree)[::-1], np.full(degree + 1, np.nan)
    return coefficients[::-1], np.sqrt(covariance.diagonal())[::-1]


def numpy_polynomial(x, y, degree):
    coefficients = np.polynomial.Polynomial.fit(x, y, degree).convert().coef
    return np.pad(coefficients, (0, degree + 1 - len(coefficients))), None


def statsmodels(x, y, degree):
    fit = sm.OLS(y, np.vander(x, degree + 1, increasing=True)).fit()
    return fit.params, fit.bse


def scikit_learn(x, y, degree):
    fit = LinearRegression().fit(np.vander(x, degree + 1, increasing=True)[:, 1:], y)
    return np.append(fit.intercept_, fit.coef_), None


ROUTINES = {
    "pt.fit": ours,
    "pt.fit_formula": our_formula,
    "np.polyfit": polyfit,
    "np Polynomial.fit": numpy_polynomial,
    "statsmodels": statsmodels,
    "scikit-learn": scikit_learn,
}


def nist_rows(shared, routines):
    for name in references.NIST:
        x, y, degree, *certified = references.nist_problem(shared, name)
        scores = (zip(routine(x, y, degree), certified, strict=True) for routine in routines)
        cells = (" / ".join(f"{digits(a, b):.1f}" for a, b in s if a is not None) for s in scores)
        yield [name, *cells]


def awkward_row(kind, rows):
    worst = dict.fromkeys(ROUTINES, 15.0)
    for degree in range(1, 11):
        random = np.random.RandomState(degree)
        x = references.awkward_x(kind, rows, random)
        y = 20 + 5 * np.sin(x / 4) + random.normal(size=rows)
        true = references.true_solution(references.powers(x, degree), y)
        for name, routine in ROUTINES.items():
            worst[name] = min(worst[name], digits(routine(x, y, degree)[0], true))
    return [f"{kind}, {rows:,} rows", *(f"{score:.1f}" for score in worst.values())]


def main(shared=Path(__file__).parents[3] / "shared"):
    warnings.simplefilter("ignore")  # The peers warn about conditioning.
    if (shared / "reference" / "nist").is_dir():
        routines = {"exact=True": lambda *problem: ours(*problem, exact=True), **ROUTINES}
        header = ["NIST: digits of coefficients / standard errors", *routines]
        print_table(header, nist_rows(shared, routines.values()))
    else:
        print(f"NIST's problems are left out: {shared} is absent.\n", file=sys.stderr)
    print_table(
        ["Digits of the worst coefficient, degrees 1 to 10", *ROUTINES],
        [awkward_row(kind, rows) for kind in references.AWKWARD for rows in (60, 3000)],
    )


if __name__ == "__main__":
    main()
