"""Grading a simulated class through the command line, beside unconfigured nbgrader.

Name what to measure: `lesson` (the default), `part-ii`, `never-run`, `size` or `workers`. All
together take a quarter of an hour. `never-run` needs Linux, for the sandbox.
"""

import copy
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median

from polytutor.lessons import SLUGS
from polytutor.records.provenance import Link, fingerprint
from polytutor.records.record import METADATA, Record, asked
from polytutor_autograder.commands.simulation import simulate, simulated_course
from polytutor_autograder.commands.simulation.kernel import running_kernel
from polytutor_autograder.course import CONFIG_FILE, Course
from polytutor_autograder.gradebook.book import class_results
from tests.benchmarks.timing import duration, print_table

OURS = [sys.executable, "-c", "from polytutor_autograder.cli import main; main()"]
STOCK = [sys.executable, "-m", "nbgrader"]
LESSON, PART_II = ["effects"], SLUGS[6:]
STUDENTS = 300
SIZES = (300, 1000, 3000, 6000)
RUN_IN_A_KERNEL = 6
# Linux counts a process's memory from before its exec, so a small one starts each command.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def run(root, *commands):
    """The commands' seconds on the clock and on a processor, and their largest process in MB."""
    started, busy, largest = time.perf_counter(), 0, 0
    for command in commands:
        measured = [sys.executable, "-S", "-c", MEASURE, *command]
        done = subprocess.run(measured, cwd=root, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, kilobytes = map(float, done.stdout.split())
        busy, largest = busy + seconds, max(largest, kilobytes / 1024)
    return time.perf_counter() - started, busy, largest


def made_unique(cells, question, student):
    """An exercise's saved cells, had its answer ended in a line of this student's own."""
    cells = copy.deepcopy(cells)
    answer = next(cell for cell in cells if cell["id"].endswith("-answer"))
    old = fingerprint(source := "".join(answer["source"]))
    if source == question.stub:
        return cells
    answer["source"] = f"{source}\nseen_by = {student!r}"
    forms = {part.name: part.key.form for part in question.parts}
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        for stored in output.get("metadata", {}).get(METADATA, []):
            name, lines = (
                stored["name"],
                stored["made_by"].replace(old, fingerprint(answer["source"])),
            )
            links = {Link(*line.split()) for line in lines.splitlines()}
            what = asked("", forms[name].kind, forms[name].probes)
            stored |= vars(Record.of(name, json.loads(stored["answer"]), links, what))
    return cells


class Class:
    """A simulated class, of which each run takes a fresh copy of the first so many submissions.

    A few notebooks are run and saved in a real kernel. Each student then takes each exercise from
    one of these, with a line of their own, so that no two answer cells are alike.
    """

    def __init__(self, folder, lessons, students, saved=True):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        assignment = simulated_course(self.folder / "course", lessons)
        self.course, self.exercises = assignment.course, len(assignment.items)
        # Without accidents, one of which would abort nbgrader's batch.
        planted = simulate(assignment, RUN_IN_A_KERNEL, accidents=False)
        books = [json.loads(self.path(each.student).read_bytes()) for each in planted]
        if saved:
            with running_kernel(cwd=self.folder) as kernel:
                for book in books:
                    for cell in book["cells"]:
                        cell["source"] = "".join(cell["source"])
                    kernel.run_all(book)
        shutil.rmtree(self.course.root / "submitted")
        self.scores, rng = {}, Random(0)
        for student in (f"s{number:04}" for number in range(students)):
            book, self.scores[student] = rng.choice(books), 0
            by_id = {}
            for item in assignment.items:
                model = rng.randrange(len(books))
                ids = (item.prompt_id, item.givens_id, item.answer_id, item.test_id)
                cells = [cell for cell in books[model]["cells"] if cell["id"] in ids]
                if item.written:
                    cells[-1] = cells[-1] | {"source": f"It bends, says {student}, by $x^2$."}
                else:
                    cells = made_unique(cells, item.bank[0], student)
                by_id |= {cell["id"]: cell for cell in cells}
                self.scores[student] += planted[model].marks.get(item.slug, 0)
            book = book | {"cells": [by_id.get(cell["id"], cell) for cell in book["cells"]]}
            self.path(student).parent.mkdir(parents=True)
            self.path(student).write_text(json.dumps(book, indent=1), encoding="utf-8")

    def path(self, student):
        return self.course.submitted(student, "hw1") / "hw1.ipynb"

    def timed(self, students, *commands, configured=True):
        root = Path(tempfile.mkdtemp(dir=self.folder)) / "course"
        left_out = {*list(self.scores)[students:]}
        shutil.copytree(self.course.root, root, ignore=lambda _, names: left_out & {*names})
        if not configured:
            (root / CONFIG_FILE).unlink()
        os.sync()
        measured = run(root, *commands)
        scores = {r.student: r.score for r in class_results(Course(root).assignment("hw1"))}
        for student in self.scores.keys() - left_out:
            assert abs(scores[student] - self.scores[student]) < 1e-9, student
        shutil.rmtree(root)
        return measured

    def ours(self, students, jobs, export=False):
        commands = [[*OURS, "grade", "hw1", "--jobs", str(jobs)]]
        commands += [[*OURS, "export", "hw1", "-o", "marks.csv"]] * export
        return self.timed(students, *commands)

    def stock(self, students, sample):
        """nbgrader's time for a class, from its times for one submission and for a sample."""
        commands = [[*STOCK, step, "hw1"] for step in ("autograde", "generate_feedback")]
        one, more = (self.timed(n, *commands, configured=False) for n in (1, sample))
        return [
            a + (b - a) / (sample - 1) * (students - 1) for a, b in zip(one[:2], more, strict=False)
        ]


def beside_nbgrader(title, group, sample):
    stock, ours = group.stock(STUDENTS, sample), group.ours(STUDENTS, jobs=1)
    print(
        f"Time per submission in a class of {STUDENTS}, with one worker, start-up and feedback "
        f"included. nbgrader's is extrapolated from the first {sample}.\n"
    )
    each = [duration(seconds / STUDENTS) for seconds in (stock[0], ours[0])]
    ratios = [f"{stock[n] / ours[n]:.0f}×" for n in (0, 1)]
    columns = ["Assignment", "Exercises", "nbgrader", "polytutor", "Faster by", "In processor time"]
    print_table(columns, [[title, group.exercises, *each, *ratios]])


def by_class_size(group):
    runs = {size: group.ours(size, jobs=1, export=True) for size in SIZES}
    rows = [[size, duration(seconds), f"{mb:.0f} MB"] for size, (seconds, _, mb) in runs.items()]
    print("`grade` and `export` of `effects`, with one worker.\n")
    print_table(["Submissions", "Time", "Largest process"], rows)


def by_workers(folder):
    classes = {
        "`effects`": (LESSON, 3000),
        "Part II": (PART_II, 900),
        "`effects`, never run": (LESSON, 1500, False),
    }
    rows = []
    for title, made_of in classes.items():
        group, ones, twos = Class(folder, *made_of), [], []
        for _ in range(3):
            twos.append(group.ours(len(group.scores), jobs=2)[0])
            with one_core():
                ones.append(group.ours(len(group.scores), jobs=1)[0])
        one, two = median(ones), median(twos)
        rows.append([title, len(group.scores), duration(one), duration(two), f"{one / two:.2f}×"])
    print("The median of three alternating rounds.\n")
    print_table(["Assignment", "Submissions", "One worker on one core", "Two", "Faster by"], rows)


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def main():
    with tempfile.TemporaryDirectory() as folder:
        measures = {
            "lesson": lambda: beside_nbgrader("`effects`", Class(folder, LESSON, STUDENTS), 6),
            "part-ii": lambda: beside_nbgrader("Part II", Class(folder, PART_II, STUDENTS), 4),
            "never-run": lambda: beside_nbgrader(
                "`effects`, never run", Class(folder, LESSON, STUDENTS, saved=False), 6
            ),
            "size": lambda: by_class_size(Class(folder, LESSON, max(SIZES))),
            "workers": lambda: by_workers(folder),
        }
        for name in [name for name in sys.argv[1:] if name in measures] or ["lesson"]:
            measures[name]()


if __name__ == "__main__":
    main()
