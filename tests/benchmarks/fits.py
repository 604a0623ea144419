"""Fits and cross-validation beside numpy, statsmodels and scikit-learn, input checks included."""

import tracemalloc

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import polytutor as pt
from tests.benchmarks.timing import duration, median_seconds, print_table

DEGREES = range(1, 11)


def simulated(rows, skewed):
    """x, a numeric response and a yes-or-no response."""
    random = np.random.RandomState(rows)
    x = random.lognormal(0, 0.5, rows) if skewed else random.uniform(0, 5, rows)
    mean = np.sin(x) + 0.2 * x
    success = random.uniform(size=rows) < 1 / (1 + np.exp(1 - 2 * mean))
    return x, mean + random.normal(0, 0.5, rows), success.astype(float)


def least_squares(x, y, _):
    return lambda: pt.fit(x, y, 4).standard_errors, lambda: np.polyfit(x, y, 4, cov=True)


def without_noise(x, *_):
    """The two highest coefficients are all but 0, and a second pass keeps their digits."""
    return least_squares(x, 1 + x + x * x, None)


def cross_validation(x, y, _):
    def peer():
        folds = KFold(10, shuffle=True, random_state=0)
        for degree in DEGREES:
            model = make_pipeline(PolynomialFeatures(degree), LinearRegression())
            cross_val_score(model, x[:, None], y, cv=folds, scoring="neg_mean_squared_error")

    return lambda: pt.cross_validate(x, y, DEGREES, folds=10).mse, peer


def logistic(x, _, success):
    columns = np.vander(x, 5, increasing=True)
    return (
        lambda: pt.fit(x, success, 4, family="binomial").standard_errors,
        lambda: sm.Logit(success, columns).fit(disp=False).bse,
    )


JOBS = [
    ("Degree 4 with standard errors", "np.polyfit", least_squares, (3000, 1_000_000)),
    ("Degree 4, with no noise", "np.polyfit", without_noise, (3000, 1_000_000)),
    ("10-fold, degrees 1 to 10", "scikit-learn", cross_validation, (50, 3000, 1_000_000)),
    ("Logistic, degree 4", "statsmodels Logit", logistic, (3000, 1_000_000)),
]


def speed_rows():
    for title, peer_name, job, sizes in JOBS:
        for rows in sizes:
            # scikit-learn takes many seconds over a million rows, so it does that only once.
            slow = job is cross_validation and rows == max(sizes)
            for skewed in (False,) if slow else (False, True):
                ours, peer = map(median_seconds, job(*simulated(rows, skewed)))
                shape = "lognormal" if skewed else "uniform"
                times = duration(ours), peer_name, duration(peer), f"{peer / ours:.1f}"
                yield title, f"{rows:,}", shape, *times


def peak_bytes_per_row(job, rows):
    ours, _ = job(*simulated(rows, skewed=False))
    tracemalloc.start()
    ours()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / rows)


def main():
    print_table(["Job", "Rows", "x", "polytutor", "Peer", "Its time", "Times faster"], speed_rows())
    sizes = (10_000, 100_000, 1_000_000)
    print_table(
        ["Peak bytes per row", *(f"{rows:,} rows" for rows in sizes)],
        [[title, *(peak_bytes_per_row(job, n) for n in sizes)] for title, _, job, _ in JOBS],
    )


if __name__ == "__main__":
    main()
