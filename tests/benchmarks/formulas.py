"""Model matrices beside patsy, and read_table beside pandas."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import patsy

import polytutor as pt
from tests.benchmarks.timing import duration, median_seconds, print_table

OURS = "y ~ (x + I(x^2) + I(x^3)) * g + bs(w, df = 6)"
THEIRS = OURS.partition("~")[2].replace("^", "**")


def simulated(rows):
    rng = np.random.default_rng(0)
    numbers = {name: rng.normal(50, 10, rows).round(4) for name in "yxw"}
    return pd.DataFrame(numbers | {"g": rng.choice(["north", "south", "west"], rows)})


def main():
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for rows in (50, 3_000, 300_000):
            data, path = simulated(rows), Path(folder) / "data.csv"
            data.to_csv(path, index=False)
            jobs = {
                "model_matrix, patsy.dmatrix": (
                    partial(pt.model_matrix, OURS, data),
                    partial(patsy.dmatrix, THEIRS, data, return_type="dataframe"),
                ),
                "read_table, pandas.read_csv": (
                    partial(pt.read_table, path),
                    partial(pd.read_csv, path),
                ),
            }
            for name, pair in jobs.items():
                results.append([name, f"{rows:,}", *(duration(median_seconds(j)) for j in pair)])
    print_table(["Ours, peer", "Rows", "Ours", "Peer"], sorted(results, key=lambda row: row[0]))


if __name__ == "__main__":
    main()
