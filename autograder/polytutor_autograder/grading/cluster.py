"""Grading on a Dask cluster, whose workers need polytutor installed and no shared folder."""

import logging
import threading
from collections.abc import Generator, Iterable
from functools import partial
from uuid import uuid4

from polytutor.errors import InputError
from polytutor_autograder.course.submission import Submission
from polytutor_autograder.grading.job import Grader, Outcome
from polytutor_autograder.grading.plan import Plan
from polytutor_autograder.grading.workers import Parcel, as_ready

try:
    from distributed import Client, KilledWorker, Worker, WorkerPlugin, get_worker
except ModuleNotFoundError:
    raise InputError('--scheduler needs Dask. Run: pip install "polytutor[cluster]"') from None

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 600


class Graders(WorkerPlugin):
    """Gives every worker, also one that joins later, a grader for each thread."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._graders: dict[int, Grader] = {}

    def grade(self, submission: Submission) -> Outcome:
        thread = threading.get_ident()
        if thread not in self._graders:
            self._graders[thread] = Grader(self.plan)
        return self._graders[thread].grade(submission)

    def teardown(self, worker: Worker) -> None:
        for grader in self._graders.values():
            grader.close()


def on_cluster(
    plan: Plan, parcels: Iterable[Parcel], address: str
) -> Generator[Outcome, None, None]:
    """The outcomes, as they are ready; Dask gives a lost worker's submissions to another."""
    name = f"polytutor-{uuid4().hex}"
    with Client(address, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a worker to join %s.", address)
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        client.register_plugin(Graders(plan), name=name)
        executor = client.get_executor(pure=False)
        try:
            threads = sum(client.nthreads().values())
            yield from as_ready(partial(executor.submit, _grade, name), parcels, threads or 1)
        except KilledWorker:
            raise OSError("Workers keep being lost. Run the command again to go on.") from None
        finally:
            executor.shutdown(wait=False)
            client.unregister_worker_plugin(name)


def _grade(plugin: str, parcel: Parcel) -> list[Outcome]:
    graders = get_worker().plugins[plugin]
    assert isinstance(graders, Graders)
    return [*map(graders.grade, parcel)]
