"""Runs a submission's steps, starting again without any that has to be stopped."""

import contextlib
import signal
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Self

from . import scratch
from .hosts import ForkServer, FreshProcesses, Host
from .isolation import IsolationError, isolation_problem
from .journal import Exit, Garbled, Reader, Transcript
from .meter import POLL_SECONDS, Meter, out_of_disk, out_of_memory
from .steps import Limits, Step, StepResult

MAX_STOPS = 50
# What each cell still gets once the submission's time is spent, so that honest cells finish.
GRACE_SECONDS = 1.0
_MAX_SERVER_LOSSES = 3


class Runner:
    """Runs submissions one at a time, each in a process and a scratch folder of its own.

    `course` is the folder that submissions must not read: IsolationError says if that cannot be
    arranged, or if this system offers no isolation. With `sandbox=False` nothing is hidden.
    """

    def __init__(
        self,
        limits: Limits | None = None,
        sandbox: bool = True,
        course: Path | None = None,
    ) -> None:
        if sandbox and (problem := isolation_problem()):
            raise IsolationError(problem)
        self.limits = limits or Limits()
        self._lock = threading.Lock()
        self._root = Path(tempfile.mkdtemp(prefix="polytutor-")).resolve()
        try:
            hidden = [self._root, course] if course else [self._root]
            self._host: Host = (
                ForkServer(self._root, self.limits, hidden)
                if sandbox
                else FreshProcesses(self._root, self.limits)
            )
        except BaseException:
            self._root.rmdir()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._host.close()
        with contextlib.suppress(OSError):
            scratch.remove(self._root)

    def run(
        self, steps: Sequence[Step], files: Mapping[str, bytes] = MappingProxyType({})
    ) -> list[StepResult]:
        """One result for each step, with `files` in the folder where the steps run."""
        attempts = _Attempts(Transcript(steps, self.limits), self.limits, self._host)
        with self._lock:
            while not attempts.transcript.complete:
                folder = Path(tempfile.mkdtemp(dir=self._root))
                try:
                    attempts.make_one(scratch.Scratch.fill(folder, files))
                finally:
                    self._host.discard(folder)
        return attempts.transcript.results()


class _Attempts:
    """The time and the fresh starts that one submission has used."""

    def __init__(self, transcript: Transcript, limits: Limits, host: Host) -> None:
        self.transcript, self._limits, self._host = transcript, limits, host
        self._spent = 0.0
        self._stops = self._losses = 0

    def make_one(self, folder: scratch.Scratch) -> None:
        """Run one process, until the steps are done or one of them is lost."""
        with tempfile.TemporaryFile(dir=folder.path.parent, buffering=0) as file:
            journal = Reader(file, *self.transcript.begin())
            try:
                cause = self._watch(journal, self._host.start(file, folder))
            except Garbled:
                cause = "interfered with the grader"
        if cause:
            self._stops += 1
            self.transcript.stop(cause)
        if self._stops >= MAX_STOPS:
            self.transcript.abandon(f"was not run, as {MAX_STOPS} before it had to be stopped")
        elif self._out_of_time:
            self.transcript.abandon("was not run, as the notebook had used all its time")

    @property
    def _out_of_time(self) -> bool:
        return self._spent > 2 * self._limits.submission_seconds

    def _watch(self, journal: Reader, meter: Meter) -> str | None:
        """Follow the process, and say why its current task has to be given up, if it has."""
        transcript = self.transcript
        used, allowed = 0.0, self._allowance()
        while True:
            ended = self._host.wait(POLL_SECONDS)
            usage = None if ended else meter.read()
            position = transcript.position
            self._read(journal)
            if transcript.complete:
                return None
            if usage is None:
                return self._cause_of_end()
            self._spent += usage.seconds
            same_task = transcript.position == position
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
            if self.transcript.complete:
                break
        self._spent += time.thread_time() - started

    def _allowance(self) -> float:
        limits = self._limits
        if self.transcript.replaying:
            return limits.cell_seconds
        left = limits.submission_seconds - self._spent
        return min(limits.cell_seconds, max(left, GRACE_SECONDS))

    def _cause_of_end(self) -> str | None:
        code = self._host.stop()
        if code is None:
            self._losses += 1
            if self._losses > _MAX_SERVER_LOSSES:
                raise OSError("The process that runs submissions keeps being killed.")
            return None
        if code == Exit.OUT_OF_MEMORY:
            return out_of_memory(self._limits)
        if code == Exit.BROKEN:
            return "broke the code that runs the cells"
        if 0 <= code < 256:
            return "called exit()"
        name = next((each.name for each in signal.Signals if each == -code), f"code {code:#x}")
        return out_of_disk(self._limits) if name == "SIGXFSZ" else f"crashed Python ({name})"
