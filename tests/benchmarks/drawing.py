"""CPU time to draw a fresh question."""

import statistics
import time
from random import Random

import matplotlib

from polytutor import lessons
from polytutor.checking import vetting
from tests.benchmarks.timing import duration, print_table

DRAWS = 12


def cpu_seconds(variant, seed):
    rng = Random(seed)
    start = time.process_time()
    vetting.draw_variant(variant, rng.choice([*variant.settings]), rng)
    return time.process_time() - start


def main():
    matplotlib.use("agg")
    rows = []
    for slug in lessons.SLUGS:
        variants = [v for e in lessons.load(slug).exercises for v in e.variants.values()]
        for variant in variants:
            cpu_seconds(variant, "imports and templates")
        times = [(cpu_seconds(v, seed), v.names[0]) for v in variants for seed in range(DRAWS)]
        median, (slowest, name) = statistics.median(t for t, _ in times), max(times)
        rows.append([slug, len(variants), duration(median), f"{duration(slowest)} (`{name}`)"])
    print_table(["Lesson", "Variants", "Median draw", "Slowest draw"], rows)


if __name__ == "__main__":
    main()
