"""Grading many submissions at once on this machine's cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import chain
from multiprocessing.util import Finalize

from polytutor_autograder.course.submission import Submission
from polytutor_autograder.grading.job import Grader, Outcome
from polytutor_autograder.grading.plan import Plan

Parcel = list[Submission]
"""Submissions that go to a worker together, since sending one costs a tenth of grading it."""

_MOST_IN_A_PARCEL, _PARCEL_BYTES = 16, 500_000
# Parcels shrink to this share of what is left, so that all workers finish at about the same time.
_MOST_OF_THE_REST = 1 / 32
# Enough for each worker to go on while the main process stores a group of outcomes.
_MOST_WAITING, _MOST_BYTES_WAITING = 16, 5_000_000

_grader: Grader
"""That of this process, if it is a worker."""


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def in_parcels(submissions: Iterable[Submission], count: int) -> Iterator[Parcel]:
    """All `count` submissions, a few at a time."""
    parcel: Parcel = []
    for taken, submission in enumerate(submissions, 1):
        parcel.append(submission)
        most = min(_MOST_IN_A_PARCEL, (count - taken) * _MOST_OF_THE_REST)
        if len(parcel) >= most or _size(parcel) >= _PARCEL_BYTES:
            yield parcel
            parcel = []


def on_this_machine(
    plan: Plan, parcels: Iterable[Parcel], jobs: int
) -> Generator[Outcome, None, None]:
    """The outcomes, as they are ready."""
    if jobs == 1:
        with Grader(plan) as grader:
            yield from map(grader.grade, chain.from_iterable(parcels))
        return
    # A forked worker has its imports already. Students' code never runs in it, nor in its forks.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, initializer=_start_worker, initargs=(plan,))
    try:
        yield from as_ready(lambda parcel: pool.submit(_grade, parcel), parcels, jobs)
    except BrokenProcessPool:
        raise OSError("A worker was killed. Run the command again to go on from here.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def as_ready(
    submit: Callable[[Parcel], Future[list[Outcome]]], parcels: Iterable[Parcel], workers: int
) -> Iterator[Outcome]:
    """Keep the workers busy, with only a few submissions in memory at a time."""
    sizes: dict[Future[list[Outcome]], int] = {}

    def finished() -> Iterator[Outcome]:
        for future in wait(sizes, return_when=FIRST_COMPLETED).done:
            del sizes[future]
            yield from future.result()

    for parcel in parcels:
        sizes[submit(parcel)] = _size(parcel)
        while len(sizes) > workers and (
            len(sizes) > workers * _MOST_WAITING
            or sum(sizes.values()) > workers * _MOST_BYTES_WAITING
        ):
            yield from finished()
    while sizes:
        yield from finished()


def _size(parcel: Parcel) -> int:
    return sum(len(data) for submission in parcel for data in submission.files.values())


def _start_worker(plan: Plan) -> None:
    global _grader
    _grader = Grader(plan)
    Finalize(None, _grader.close, exitpriority=0)
    # Ctrl-C reaches every process; it is for the main one to wind the others down.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(parcel: Parcel) -> list[Outcome]:
    return [*map(_grader.grade, parcel)]
