"""The time to run one submission's cells: in the sandbox, without it, and in a Jupyter kernel."""

import itertools
import multiprocessing
import time
from subprocess import DEVNULL

import nbformat
from nbclient import NotebookClient

from polytutor import lessons
from polytutor.checking.question import PRELUDE
from polytutor_autograder.sandbox import Runner, Step
from tests.benchmarks.timing import duration, median_seconds, print_table

FIGURE = "fig, ax = plt.subplots()\nax.plot([1, 4, 9])\nax.set(xlabel='x', ylabel='y');"


def worked_steps():
    """Twelve exercises without figures, each as its givens, its solution and its check."""
    exercises = itertools.chain(
        *(lessons.load(slug).exercises for slug in ("effects", "centering"))
    )
    questions = (exercise.pose() for exercise in exercises)
    plain = (each for each in questions if not each.written and "plt." not in each.solution)
    steps = [Step(PRELUDE)]
    for question in itertools.islice(plain, 12):
        forms = {part.name: part.key.form.to_data() for part in question.parts}
        steps += [Step(question.setup), Step(question.solution), Step("", forms)]
    return steps


def in_runner(runner, steps):
    for result in runner.run(steps):
        assert not result.stopped and not any("ename" in each for each in result.outputs), result


def in_kernel(steps):
    cells = [nbformat.v4.new_code_cell(step.source) for step in steps]
    NotebookClient(nbformat.v4.new_notebook(cells=cells)).execute(stderr=DEVNULL)


def per_second(steps, barrier, rates):
    with Runner() as runner:
        in_runner(runner, steps)
        barrier.wait()
        start = time.perf_counter()
        for _ in range(100):
            in_runner(runner, steps)
        rates.put(100 / (time.perf_counter() - start))


def throughput(steps, workers):
    barrier, rates = multiprocessing.Barrier(workers), multiprocessing.Queue()
    for _ in range(workers):
        multiprocessing.Process(target=per_second, args=(steps, barrier, rates)).start()
    return sum(rates.get() for _ in range(workers))


def times(steps, confined, fresh):
    jobs = (
        lambda: in_runner(confined, steps),
        lambda: in_runner(fresh, steps),
        lambda: in_kernel(steps),
    )
    return [duration(median_seconds(job)) for job in jobs]


def main():
    steps = worked_steps()
    cases = {"12 exercises": steps, "and two figures": [*steps, Step(FIGURE), Step(FIGURE)]}
    with Runner() as confined, Runner(sandbox=False) as fresh:
        in_runner(confined, steps)
        rows = [[name, *times(case, confined, fresh)] for name, case in cases.items()]
    print_table(["Submission", "Sandbox", "No sandbox", "nbclient"], rows)
    print_table(
        ["Runners", "Submissions a second"], [[n, f"{throughput(steps, n):.0f}"] for n in (1, 2)]
    )


if __name__ == "__main__":
    main()
