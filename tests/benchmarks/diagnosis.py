"""How many slips are named, how many random numbers are, and how long a diagnosis takes.

    python -m tests.benchmarks.diagnosis [SLIPS.jsonl] [--show]

Each line of the file has an `exercise`, a student's `code`, its number of `slips` and `what` they
are. Only the first wrong part counts. Whether a name is truthful takes a reader: `--show` prints
every message beside its slip.
"""

import gc
import statistics
import sys
import time
from collections import Counter
from random import Random

import numpy as np

from polytutor.checking import Number
from polytutor.checking.diagnosis.derived import derivation_of
from polytutor.checking.diagnosis.pairs import likeliest_pairs
from tests.benchmarks.timing import duration, print_table
from tests.checking.answering import SLIPS, captured_from, first_fault, questions, slips_in

GUESSES = {
    "Up to 3 times the key, 4 figures": lambda rng, size: float(f"{size * rng.uniform(-1, 3):.4g}"),
    "The same, 3 figures": lambda rng, size: float(f"{size * rng.uniform(-1, 3):.3g}"),
    "The same, 2 figures": lambda rng, size: float(f"{size * rng.uniform(-1, 3):.2g}"),
    "The same, 1 figure": lambda rng, size: float(f"{size * rng.uniform(-1, 3):.1g}"),
    "Whole, -20 to 100": lambda rng, size: rng.randint(-20, 100),
    "Whole, 1 to 20": lambda rng, size: rng.randint(1, 20),
    "Within 50%, 2 places": lambda rng, size: round(size * rng.uniform(0.5, 1.5), 2),
    "Hundredths, 0 to 100": lambda rng, size: rng.randint(1, 10_000) / 100,
    "Tenths, 0 to 10": lambda rng, size: rng.randint(1, 100) / 10,
}


def own_questions():
    return list({question.slug: question for question in questions().values()}.values())


def naming(path, show):
    named, counts = Counter(), Counter()
    for case in slips_in(path):
        question, shown = questions()[case["exercise"]], []
        counts[case["slips"]] += 1
        for with_source in (True, False):
            verdict = first_fault(question, case["code"], with_source)
            named[case["slips"], with_source] += bool(verdict.mistake)
            shown.append(
                f"  [{verdict.status}: {verdict.mistake}] {' '.join(verdict.message.split())}"
            )
        if show:
            print(
                f"{case['exercise']} ({case['slips']}): {case['what']}",
                *dict.fromkeys(shown),
                sep="\n",
            )
    rows = [[n, count, named[n, True], named[n, False]] for n, count in sorted(counts.items())]
    print_table(["Slips in the answer", "Answers", "Named, given the code", "By value alone"], rows)


def false_names(guesses_each=60):
    rows = []
    for label, guess in GUESSES.items():
        rng, counts = Random(label), Counter()
        for question in own_questions():
            for part in (part for part in question.parts if isinstance(part.key, Number)):
                for _ in range(guesses_each):
                    captured = {part.name: guess(rng, part.key.value or 1)}
                    verdict = question.mark(captured).verdicts[part.name]
                    if verdict.status == "wrong":
                        guessed = captured[part.name]
                        own = any(m.key.judge(guessed).credit for m in part.mistakes)
                        counts.update(all=1, own=own, other=bool(verdict.mistake) and not own)
        shares = counts["other"], counts["own"], counts["other"] + counts["own"]
        rows.append([label, counts["all"], *(f"{n / counts['all']:.1%}" for n in shares)])
    headings = ["Random wrong numbers", "Tried", "Named", "A misconception's own value", "Both"]
    print_table(headings, rows)


def cpu_time(question, captured, source=""):
    start = time.process_time()
    question.mark(captured, source)
    return time.process_time() - start


def spoiled(captured):
    """A captured answer with its numbers changed so that no slip gives them: the longest search."""
    if isinstance(captured, dict):
        return {
            k: f"1.0137*({v}) + 0.7" if k == "maths" else spoiled(v) for k, v in captured.items()
        }
    if isinstance(captured, list):
        return [*map(spoiled, captured)]
    return captured * 1.0137 + 0.7131 if type(captured) in (int, float) else captured


def speed():
    times = {"Right": [], "Wrong, the first time": [], "Wrong, again": []}
    own_questions()
    gc.freeze()  # A full collection of every loaded library would be charged to one check.
    for question in own_questions():
        if question.written:
            continue
        right = captured_from(question, question.solution)
        times["Right"].append((cpu_time(question, right), question.slug))
        for part in question.parts:
            code, wrong = question.solution, right | {part.name: spoiled(right[part.name])}
            if (
                part.key.kind in ("number", "numbers", "expression")
                and np.ndim(right[part.name]) < 2
            ):
                code += f"\n{part.name} = 1.0137 * np.array({part.name}) + 0.7131"
                wrong = captured_from(question, code)
            derivation_of.cache_clear()
            likeliest_pairs.cache_clear()
            for label in list(times)[1:]:
                times[label].append((cpu_time(question, wrong, code), question.slug))
    rows = [
        [
            label,
            duration(statistics.median(t for t, _ in found)),
            f"{duration(max(found)[0])} (`{max(found)[1]}`)",
        ]
        for label, found in times.items()
    ]
    print_table(["CPU time to mark a question", "Median", "Slowest"], rows)
    return times


def main():
    paths = [argument for argument in sys.argv[1:] if argument != "--show"]
    speed()
    naming(paths[0] if paths else SLIPS, "--show" in sys.argv)
    false_names()


if __name__ == "__main__":
    main()
