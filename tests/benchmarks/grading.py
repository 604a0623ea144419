"""Grading a simulated class through the command line, beside unconfigured nbgrader.

The whole takes about half an hour; `--quick` uses classes a tenth of the size, where start-up
weighs far more. Needs Linux, for the sandbox.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from polytutor.lessons import SLUGS
from polytutor_autograder.commands.simulation import simulate, simulated_course
from polytutor_autograder.course import CONFIG_FILE, Course
from polytutor_autograder.gradebook.results import results
from tests.benchmarks.timing import duration, print_table

OURS = [sys.executable, "-c", "from polytutor_autograder.cli import main; main()"]
STOCK = [sys.executable, "-m", "nbgrader"]
ASSIGNMENTS = {
    "`effects`": (["effects"], 0),
    "`effects`, with two figures of the student's": (["effects"], 2),
    "All of Part I, with one plot to draw": (SLUGS[:6], 0),
    "All of Part II, with seven plots to draw": (SLUGS[6:], 0),
}
ROUNDS = 3
# Linux counts a process's memory from before its exec, so a small one starts each command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(root, *commands):
    """The seconds that the commands take together, and the megabytes of their largest process."""
    started, largest = time.perf_counter(), 0
    for command in commands:
        measured = [sys.executable, "-S", "-c", MEASURE, *command]
        done = subprocess.run(measured, cwd=root, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        largest = max(largest, int(done.stdout) / 1024)
    return time.perf_counter() - started, largest


class Class:
    """A simulated class, of which each run takes a fresh copy of the first so many submissions."""

    def __init__(self, folder, lessons, figures, students):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        assignment = simulated_course(self.folder / "course", lessons)
        self.course, self.exercises = assignment.course, len(assignment.items)
        # Without accidents, one of which would abort nbgrader's batch.
        self.planted = simulate(assignment, students, accidents=False, figures=figures)
        handed_in = {path.read_bytes() for path in self.course.root.glob("submitted/*/*/*")}
        assert len(handed_in) == students, "two submissions are alike"

    def timed(self, students, *commands, configured=True):
        root = Path(tempfile.mkdtemp(dir=self.folder)) / "course"
        left_out = {each.student for each in self.planted[students:]}
        shutil.copytree(self.course.root, root, ignore=lambda _, names: left_out & {*names})
        if not configured:
            (root / CONFIG_FILE).unlink()
        os.sync()
        measured = run(root, *commands)
        scores = {result.student: result.score for result in results(Course(root), "hw1")}
        for each in self.planted[:students]:
            assert abs(scores[each.student] - each.score) < 1e-9, each
        shutil.rmtree(root)
        return measured

    def ours(self, students, jobs, export=False):
        commands = [[*OURS, "grade", "hw1", "--jobs", str(jobs)]]
        commands += [[*OURS, "export", "hw1", "-o", "marks.csv"]] * export
        return self.timed(students, *commands)

    def stock(self, students, sample):
        """nbgrader's time for a class, from its times for one submission and for a sample."""
        commands = [[*STOCK, step, "hw1"] for step in ("autograde", "generate_feedback")]
        one, more = (self.timed(n, *commands, configured=False)[0] for n in (1, sample))
        return one + (more - one) / (sample - 1) * (students - 1)


def beside_nbgrader(folder, students, sample):
    rows = []
    for title, (lessons, figures) in ASSIGNMENTS.items():
        group = Class(folder, lessons, figures, students)
        stock, ours = group.stock(students, sample), group.ours(students, jobs=1)[0]
        each = [duration(seconds / students) for seconds in (stock, ours)]
        rows.append([title, group.exercises, *each, f"{stock / ours:.1f}×"])
    print(
        f"Time per submission in a class of {students}, with one worker, start-up and feedback "
        f"included. nbgrader's is extrapolated from the first {sample}.\n"
    )
    print_table(["Assignment", "Exercises", "nbgrader", "polytutor", "Faster by"], rows)


def by_class_size(folder, small):
    group = Class(folder, ["effects"], 0, 10 * small)
    runs = {size: group.ours(size, jobs=2, export=True) for size in (small, 10 * small)}
    rows = [[size, duration(seconds), f"{mb:.0f} MB"] for size, (seconds, mb) in runs.items()]
    print("`grade` and `export` of `effects`, with two workers.\n")
    print_table(["Submissions", "Time", "Largest process"], rows)
    growth = runs[10 * small][0] / runs[small][0]
    print(f"Ten times the submissions take {growth:.1f} times as long.\n")


def by_workers(folder, sizes):
    rows = []
    for (title, (lessons, figures)), students in zip(ASSIGNMENTS.items(), sizes, strict=False):
        group, rounds = Class(folder, lessons, figures, students), []
        for _ in range(ROUNDS):
            one, two = (group.ours(students, jobs)[0] for jobs in (1, 2))
            # While one worker judges a submission, the system frees its process on the spare core.
            with one_core():
                rounds.append((one, two, group.ours(students, jobs=1)[0]))
        one, two, confined = map(median, zip(*rounds, strict=True))
        times = map(duration, (one, confined, two))
        rows.append([title, students, *times, f"{one / two:.2f}×", f"{confined / two:.2f}×"])
    print(f"Two workers beside one; the median of {ROUNDS} rounds.\n")
    columns = ["One worker", "One, on one core", "Two", "Two against one", "Against one core"]
    print_table(["Assignment", "Submissions", *columns], rows)


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def main():
    students, sample = (30, 3) if "--quick" in sys.argv else (300, 10)
    with tempfile.TemporaryDirectory() as folder:
        beside_nbgrader(folder, students, sample)
        by_class_size(folder, students)
        by_workers(folder, [10 * students, 3 * students, 3 * students])


if __name__ == "__main__":
    main()
