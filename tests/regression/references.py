"""Independent answers: R's stored results, NIST's certified values and textbook exact algebra."""

import json
import math
from decimal import Decimal, localcontext
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

import polytutor as pt

ORACLE = json.loads(
    (Path(__file__).parents[1] / "reference" / "r_oracle.json").read_text(encoding="utf-8")
)
NIST = ["Norris", "Pontius", "Filip", *(f"Wampler{k}" for k in range(1, 6))]


def data_of(case):
    return pt.datasets.load(Path(ORACLE["meta"]["files"][case["data"]]).stem)


def agree(ours, theirs, atol=0.0):
    """Equal to 1e-7 relative; R's NA is stored as None."""
    assert_allclose(ours, np.array(theirs, dtype=float), rtol=1e-7, atol=atol)


def nist_problem(shared, name):
    """x, y, the degree, and the certified coefficients and standard errors."""
    folder = shared / "reference" / "nist"
    certified = json.loads((folder / "certified.json").read_text(encoding="utf-8"))[name]
    x, y = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1, encoding="utf-8").T
    answers = (np.array(certified[part], dtype=float) for part in ("coef", "coef_sd"))
    return x, y, certified["degree"], *answers


def digits(ours, true):
    """NIST's count of correct digits for the worst entry, from 0 to 15."""
    ours, true = np.asarray(ours, dtype=float), np.asarray(true, dtype=float)
    error = (abs(ours - true) / np.where(true == 0, 1, abs(true))).max()
    return max(0.0, -math.log10(max(error, 1e-15))) if error < math.inf else 0.0


def powers(x, degree):
    """Raw powers as 400-digit decimals, one row per x."""
    with localcontext(prec=400):
        return np.array(
            [[Decimal(v) ** k if k else 1 for k in range(degree + 1)] for v in x.tolist()]
        )


def true_solution(matrix, y):
    """The normal equations solved by elimination in 400-digit decimals."""
    with localcontext(prec=400):
        system = matrix.T @ np.column_stack([matrix, [Decimal(v) for v in y.tolist()]])
        for k in range(len(system)):
            pivot_row = system[k] / Decimal(system[k, k])
            system -= np.outer(system[:, k], pivot_row)
            system[k] = pivot_row
        return system[:, -1]


def awkward_x(kind, rows, random):
    return {
        "calendar years": lambda: random.randint(1990, 2025, rows).astype(float),
        "lognormal": lambda: random.lognormal(0, 1.5, rows),
        "one far outlier": lambda: np.append(random.uniform(0, 10, rows - 1), 1e6),
    }[kind]()


AWKWARD = ["calendar years", "lognormal", "one far outlier"]
