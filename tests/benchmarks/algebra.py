"""The exact helpers, beside the plain numpy or sympy for the same job."""

import numpy as np
import pandas as pd
import sympy as sp

import polytutor as pt
from tests.benchmarks.timing import duration, median_seconds, print_table

X, Z = sp.symbols("x z")


def uncached(job):
    """sympy remembers its results, and a student asks each question once."""

    def run():
        sp.core.cache.clear_cache()
        return job()

    return run


def timed(job):
    return duration(median_seconds(job, budget=0.2))


def jobs():
    rng = np.random.default_rng(1)
    cubic = pt.Polynomial([10, 0.5, -0.02, 0.001])
    wiggly = pt.Polynomial(np.polynomial.polynomial.polyfromroots(rng.uniform(0, 10, 10)))
    expression, wiggly_expression = cubic.to_sympy(), wiggly.to_sympy()
    floats = np.array(cubic.coefficients[::-1])
    scores = rng.uniform(8, 14, 1_000_000)
    recorded, measured = scores[:100_000].round(2), scores[:100_000]

    def table(x):
        return pd.DataFrame(np.vander(x - 10, 4))

    yield (
        "Exact value of a cubic",
        lambda: cubic(12),
        "sympy subs",
        uncached(lambda: expression.subs(X, 12)),
    )
    yield (
        "Center a cubic",
        lambda: cubic.centered_at(10),
        "sympy expand",
        uncached(lambda: sp.expand(expression.subs(X, Z + 10))),
    )
    yield (
        "Turning points, degree 10",
        wiggly.turning_points,
        "sympy nroots",
        lambda: sp.Poly(wiggly_expression.diff(X)).nroots(),
    )
    for x in (scores[:400], scores):
        name = f"A cubic at {len(x):,} points"
        yield name, lambda x=x: cubic(x), "np.polyval", lambda x=x: np.polyval(floats, x)
    for x, kind in [(recorded, "two decimals"), (measured, "full floats")]:
        name = f"Feature table, 100,000 rows of {kind}"
        yield name, lambda x=x: pt.feature_table(x, 3, 10), "np.vander", lambda x=x: table(x)
    yield (
        "Ranges of three powers, 1,000,000 rows",
        lambda: pt.power_ranges(scores, degree=3, center=10),
        "np.vander, min, max",
        lambda: table(scores).agg(["min", "max"]),
    )


def main():
    rows = [[job, timed(ours), peer, timed(theirs)] for job, ours, peer, theirs in jobs()]
    print_table(["Job", "polytutor", "Peer", "Peer's time"], rows)

    # A degree-6 curve in calendar years, where the terms cancel to 15 digits.
    years = np.arange(1950, 2051) + 0.5
    f, truth = pt.Polynomial([-2000, 1]) ** 6, (years - 2000) ** 6
    found = {"polytutor": f(years), "np.polyval": np.polyval(np.array(f.coefficients[::-1]), years)}
    errors = [[name, f"{np.abs(y / truth - 1).max():.1g}"] for name, y in found.items()]
    print_table(["(x - 2000)⁶ multiplied out, on 1950 to 2050", "Worst relative error"], errors)


if __name__ == "__main__":
    main()
