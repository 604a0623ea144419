"""read_table beside pandas, on tables of several shapes."""

import tempfile
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import polytutor as pt
from tests.benchmarks.formulas import simulated
from tests.benchmarks.timing import duration, median_seconds, print_table


def shapes(rows):
    """The name and text of each file, and the options that pandas needs for it."""
    data, rng = simulated(rows), np.random.default_rng(1)
    yield "plain", data.to_csv(index=False), {}
    european = {"sep": ";", "decimal": ","}
    yield "decimal commas", data.to_csv(index=False, **european), european
    yield "missing values", data.mask(rng.random(data.shape) < 0.05).to_csv(index=False), {}
    yield (
        "an id in each row",
        data.assign(id=[f"p{n}" for n in range(rows)]).to_csv(index=False),
        {},
    )
    total = f"Total,{data.x.sum():.4f},{data.w.sum():.4f},\n"
    yield "title and total", f"Trial\n\n{data.to_csv(index=False)}{total}", {"skiprows": 2}
    wide = pd.DataFrame(rng.normal(size=(rows // 25, 100))).add_prefix("c")
    yield "as many cells, 100 columns", wide.to_csv(index=False), {}


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.1f}"


def main():
    warnings.simplefilter("ignore")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        for rows in (3_000, 300_000):
            for name, text, options in shapes(rows):
                path.write_text(text, encoding="utf-8", newline="")
                jobs = partial(pt.read_table, path), partial(pd.read_csv, path, **options)
                times = [duration(median_seconds(job)) for job in jobs]
                results.append([name, f"{rows:,}", *times, peak_megabytes(jobs[0])])
    print_table(["Shape", "Rows", "read_table", "pandas.read_csv", "Our peak, MB"], results)


if __name__ == "__main__":
    main()
