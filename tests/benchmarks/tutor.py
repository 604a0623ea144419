"""The home page and the tutor's buttons in a real kernel, with a simulated learner's long record.

A click is timed from its message to the kernel's going idle, so the browser's drawing is left out.
"""

import tempfile
import time
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from random import Random
from statistics import median

from polytutor.editions.files import HOME
from polytutor.tutor import record
from polytutor.tutor.skills import SKILL_OF
from tests.benchmarks.timing import duration, once, print_table
from tests.study.kernel import Kernel
from tests.tutor.simulated import answer

ATTEMPTS, DAYS, QUESTIONS = 20_000, 200, 60
READING_SECONDS = 15  # on the home page, before the first click


def write_record(folder):
    rng, slugs, start = Random(0), list(SKILL_OF), record.now() - timedelta(DAYS)
    moments = (start + timedelta(DAYS * n / ATTEMPTS) for n in range(ATTEMPTS))
    events = [
        answer(rng.choice(slugs), right, when, mistakes=() if right else ("minus-dropped",))
        for when in moments
        for right in [rng.random() < 0.7]
    ]
    (folder / HOME).touch()
    (folder / record.FILE).parent.mkdir()
    (folder / record.FILE).write_bytes(b"".join(event.to_line() + b"\n" for event in events))


def main():
    times = defaultdict(list)

    def measure(kernel, label, job):
        before = kernel.cpu_seconds()
        times[label].append((once(job), kernel.cpu_seconds() - before))

    def press(kernel, label):
        if kernel.labelled(label):
            measure(kernel, label, lambda: kernel.press(label))

    def open_home(kernel):
        source = "import polytutor as pt; pt.home()"
        measure(kernel, "Opening home, in a new kernel", lambda: kernel.run(source))

    with tempfile.TemporaryDirectory() as name:
        write_record(Path(name))
        for _ in range(2):
            with Kernel(name) as kernel:
                open_home(kernel)
        with Kernel(name) as kernel:
            open_home(kernel)
            time.sleep(READING_SECONDS)
            press(kernel, "Practice")
            for _ in range(QUESTIONS):
                for box, state in list(kernel.widgets.items()):
                    if state.get("_model_name") == "TextModel":
                        kernel.set(box, value="12.5")
                for label in ("Check", "Hint", "Solution"):
                    press(kernel, label)
                time.sleep(0.2)
                press(kernel, "Next")
            press(kernel, "← Home")
            press(kernel, "Make this paper")
            measure(kernel, "Then writing the paper", lambda: kernel.wait_for("is ready"))
    rows = [
        [
            label,
            len(took),
            *(duration(f(each)) for each in zip(*took, strict=True) for f in (median, max)),
        ]
        for label, took in times.items()
    ]
    measures = ["Median", "Slowest", "Kernel's CPU, median", "Kernel's CPU, most"]
    print_table([f"With {ATTEMPTS:,} attempts stored", "Times", *measures], rows)


if __name__ == "__main__":
    main()
