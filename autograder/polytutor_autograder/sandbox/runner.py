"""Runs a submission's steps, starting again without any that has to be stopped."""

import signal
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from polytutor.restarts import Stopped, run_without_stopped

from .hosts import ForkServer, FreshProcesses, Host
from .isolation import IsolationError, isolation_problem
from .journal import Exit, Garbled, Reader, Step, StepResult, Task, Transcript
from .limits import MB, POLL_SECONDS, Limits, Meter, out_of_disk, out_of_memory

MAX_STOPS = 50
# What each cell still gets once the submission's time is spent, so that honest cells finish.
GRACE_SECONDS = 1.0
EXITED = "called exit()"
"""The one cause of a stop that is the code's own doing on any computer."""
_MAX_SERVER_LOSSES = 3


class Runner(ExitStack):
    """Runs submissions one at a time, each in a process and a scratch folder of its own.

    `course` is the folder that submissions must not read: IsolationError says if that cannot be
    arranged, or if this system offers no isolation. With `sandbox=False` nothing is hidden.
    """

    def __init__(
        self, limits: Limits | None = None, sandbox: bool = True, course: Path | None = None
    ) -> None:
        if sandbox and (problem := isolation_problem()):
            raise IsolationError(problem)
        super().__init__()
        self.limits = limits or Limits()
        self._lock = threading.Lock()
        self._host = ForkServer(self.limits, course) if sandbox else FreshProcesses()
        self.callback(self._host.close)

    def run(
        self, steps: Sequence[Step], files: Mapping[str, bytes] | None = None
    ) -> list[StepResult]:
        """One result for each step, with `files` in the folder where the steps run."""
        transcript = Transcript(steps, int(self.limits.output_mb * MB))
        attempts = _Attempts(self._host, self.limits, transcript, files or {})
        with self._lock:
            _, lost = run_without_stopped(transcript.tasks, attempts.make_one)
        return transcript.results(lost)


@dataclass
class _Attempts:
    """One submission's processes, and the time and the fresh starts that they have used."""

    host: Host
    limits: Limits
    transcript: Transcript
    files: Mapping[str, bytes]
    spent: float = 0.0
    stops: int = 0
    losses: int = 0

    def make_one(self, tasks: list[Task]) -> None:
        """Run the tasks in one process, and raise Stopped unless it gets through them."""
        unfinished = [task for task in tasks if task not in self.transcript.finished]
        if not unfinished:
            return
        if self.stops >= MAX_STOPS or self._out_of_time:
            too_many = f"{MAX_STOPS} before it had to be stopped"
            why = too_many if self.stops >= MAX_STOPS else "the notebook had used all its time"
            raise Stopped(dict.fromkeys(unfinished, f"was not run, as {why}"))
        with (
            self.host.scratch(self.files) as folder,
            tempfile.TemporaryFile(dir=self.host.root, buffering=0) as file,
        ):
            journal, meter = Reader(file, *self.transcript.begin(tasks)), Meter(folder, self.limits)
            meter.follow(self.host.start(file, folder), forked=isinstance(self.host, ForkServer))
            try:
                cause = self._watch(journal, meter)
            except Garbled:
                cause = "interfered with the grader"
        if cause:
            self.stops += 1
            task = self.transcript.queue[0]
            checking = f" while `{task.variable}` was being checked" if task.variable else ""
            raise Stopped({task: cause + checking})
        if self.transcript.queue:
            raise Stopped({})  # The server was lost or time ran out, and no one task is to blame.

    @property
    def _out_of_time(self) -> bool:
        return self.spent > 2 * self.limits.submission_seconds

    def _watch(self, journal: Reader, meter: Meter) -> str | None:
        """Follow the process, and say why its current task has to be given up, if it has."""
        queue = self.transcript.queue
        used, allowed = 0.0, self._allowance()
        while True:
            ended = self.host.wait(POLL_SECONDS)
            usage = None if ended else meter.read()
            task = queue[0]
            self._read(journal)
            if not queue:
                return None
            if usage is None:
                return self._cause_of_end()
            self.spent += usage.seconds
            same_task = queue[0] == task
            if same_task:
                used += usage.seconds
            else:
                used, allowed = 0.0, self._allowance()
            if usage.overrun and (same_task or usage.flagrant):
                return usage.overrun
            if used > allowed:
                return f"ran for more than {allowed:.3g} second{'' if allowed == 1 else 's'}"
            if self._out_of_time:
                return None

    def _read(self, journal: Reader) -> None:
        started = time.thread_time()
        for event, size in journal.events():
            self.transcript.take(event, size)
            if not self.transcript.queue:
                break
        self.spent += time.thread_time() - started

    def _allowance(self) -> float:
        limits = self.limits
        if self.transcript.replaying:
            return limits.cell_seconds
        left = limits.submission_seconds - self.spent
        return min(limits.cell_seconds, max(left, GRACE_SECONDS))

    def _cause_of_end(self) -> str | None:
        code = self.host.stop()
        if code is None:
            self.losses += 1
            if self.losses > _MAX_SERVER_LOSSES:
                raise OSError("The process that runs submissions keeps being killed.")
            return None
        if code == Exit.OUT_OF_MEMORY:
            return out_of_memory(self.limits)
        if code == Exit.BROKEN:
            return "broke the code that runs the cells"
        if 0 <= code < 256:
            return EXITED
        name = next((each.name for each in signal.Signals if each == -code), f"code {code:#x}")
        return out_of_disk(self.limits) if name == "SIGXFSZ" else f"crashed Python ({name})"
