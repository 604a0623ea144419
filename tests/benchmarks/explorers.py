"""Time from a slider's move to the new picture, beside redrawing the whole figure."""

import io
import itertools

import polytutor as pt
from tests.benchmarks.timing import duration, median_seconds, once, print_table


def explorers():
    for name in pt.explore.__all__:
        yield name, getattr(pt.explore, name)()
    wage = pt.datasets.load("wage")
    yield "degree, 3,000 rows", pt.explore.degree(wage["age"], wage["wage"])
    yield "moved_point, 3,000 rows", pt.explore.moved_point(wage["age"], wage["wage"])


def moves(explorer):
    """A job for each of 30 moves, spread over the sliders and their stops."""
    sliders = itertools.cycle(explorer.sliders.values())
    for slider in itertools.islice(sliders, 30):
        count = len(slider.options)
        yield lambda s=slider, n=count: setattr(s, "index", (s.index + 1 + n // 7) % n)


def main():
    rows = []
    for name, explorer in explorers():
        times = sorted(once(move) for move in moves(explorer))
        whole = median_seconds(lambda e=explorer: e.figure.savefig(io.BytesIO(), format="png"))
        rows.append([name, *map(duration, (times[len(times) // 2], times[-1], whole))])
    print_table(["Explorer", "Median redraw", "Slowest redraw", "savefig alone"], rows)


if __name__ == "__main__":
    main()
