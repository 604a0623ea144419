"""Timing and reporting, shared by the benchmarks."""

import statistics
import time


def once(job):
    """Seconds that one call takes."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def median_seconds(job, budget=0.5):
    """The median of as many warm calls as fit the budget; a call longer than that is timed once."""
    first = once(job)
    if first > 4 * budget:
        return first
    return statistics.median(once(job) for _ in range(min(1000, max(3, int(budget / first)))))


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
