"""Fuzz the grammar and every key: `python -m tests.benchmarks.fuzz [SECONDS] [SEED]`."""

import sys
import time
import warnings
from collections import Counter
from random import Random

from tests.benchmarks.timing import duration, print_table
from tests.checking.hostile import PAIRS, TAGS, WORDS, check_captured

SLOW_SECONDS = 0.05
LEAVES = ["x", "z", "b1", "b2", "0", "1", "2", "30", "0.5", "1e300", "1e-300", "pi", "16"]
SHAPES = ["{}+{}", "{}-{}", "{}*{}", "({})({})", "({})/({})", "({})^({})", "({})^30", "({})^2"]
SHAPES += ["-{}", "exp({})", "log({})", "sqrt({})", "abs({})"]
TERMS = ["{} + {}", "{} - {}", "({})*({})", "{}:{}", "({})^2", "I({})", "poly({}, 3)", "log({})"]
NUMBERS = [0, 1, 2, 4, 9, 16, -1, 0.35, 5e-324, 1e308, -1e308, 10**400, float("nan"), float("inf")]


def grown(rng, shapes, depth):
    if not depth or rng.random() < 0.2:
        return rng.choice(LEAVES)
    return rng.choice(shapes).format(*(grown(rng, shapes, depth - 1) for _ in range(2)))


def mutated(rng, text):
    for _ in range(rng.randrange(3)):
        place = rng.randint(0, len(text))
        text = text[:place] + rng.choice(WORDS) + text[place + rng.randrange(2) :]
    return text


def any_json(rng, depth):
    if not depth or rng.random() < 0.3:
        return rng.choice([*NUMBERS, *NUMBERS, None, True, rng.choice(TAGS), rng.choice(WORDS)])
    if rng.random() < 0.6:
        return [any_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {rng.choice(TAGS): any_json(rng, depth - 1) for _ in range(rng.randint(1, 2))}


def any_series(rng):
    size = rng.choice([1, 2, 3, 12, 20])
    pool = rng.choice([NUMBERS[:-2], range(6)])
    return [rng.choices(pool, k=size), rng.choices(pool, k=size), rng.random() < 0.5]


def any_answer(rng, key):
    """Captured JSON: from noise, through near misses, to well-formed but extreme answers."""
    makers = [
        lambda: "".join(rng.choices(WORDS, k=rng.randint(1, 12))),
        lambda: mutated(rng, key.text),
        lambda: mutated(rng, grown(rng, SHAPES, 3)),
        lambda: grown(rng, SHAPES, 6),
        lambda: mutated(rng, "y ~ " + grown(rng, TERMS + SHAPES[:3], 4)),
        lambda: mutated(rng, "".join(rng.choices(WORDS, k=2)) * rng.choice([30, 300, 900, 10**5])),
        lambda: any_json(rng, 4),
        lambda: rng.choices(NUMBERS, k=rng.randint(1, 3)),
        lambda: {"outputs": [any_json(rng, 1), rng.choices(NUMBERS, k=2)]},
        lambda: {"drawn": [any_series(rng) for _ in range(rng.randint(1, 3))]},
    ]
    return rng.choice(makers)()


def cpu_seconds(pair, captured):
    start = time.process_time()
    pair[0].judge_captured(captured)
    return time.process_time() - start


def main(seconds=600, seed=0):
    warnings.simplefilter("error")
    rng, counts, slowest = Random(seed), Counter(), 0.0
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pair = rng.choice(PAIRS)
        captured = any_answer(rng, pair[0])
        try:
            # A second timing leaves out first imports and garbage collection.
            if (took := cpu_seconds(pair, captured)) > slowest or took > SLOW_SECONDS:
                took = min(took, cpu_seconds(pair, captured))
            slowest = max(slowest, took)
            assert took < SLOW_SECONDS, duration(took)
            counts[check_captured(pair, captured).status] += 1
        except Exception as error:
            counts["faults"] += 1
            print(f"{pair[0].kind}: {error!r:.150} on {captured!a:.200}", flush=True)
    faults = counts.pop("faults", 0)
    rows = [["answers", counts.total() + faults], *counts.most_common(), ["faults", faults]]
    print_table([f"Fuzzing for {seconds} s", ""], [*rows, ["slowest", duration(slowest)]])
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
