"""What a submission may use, and the meter that watches it from outside its own process."""

import contextlib
import itertools
import math
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil

from polytutor.errors import InputError

MB = 2**20
HEADROOM = 64 * MB
"""Memory that a cell has to leave free, so that the cells after it can run."""
MAX_FILES = 1000
MAX_THREADS = 64
# A write of one byte can take a whole block of the disk, in a file that has no name to measure.
MAX_WRITES = 50_000
POLL_SECONDS = 0.05
# A second in which the process wanted a processor and had none still counts for this much.
# Only Linux tells that from sleeping.
_WAITING_RATE = 1 / 30 if psutil.LINUX else 1 / 4
_NOT_ASLEEP = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


@dataclass(frozen=True)
class Limits:
    """What one submission may use. Time spent waiting for a busy processor is not counted."""

    cell_seconds: float = 10
    submission_seconds: float = 60
    memory_mb: float = 1024
    output_mb: float = 4
    file_mb: float = 64

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) not in (int, float) or not 0 < value < math.inf:
                raise InputError(f"The limit {name} is {value!r}. Set it to a positive number.")


def out_of_memory(limits: Limits) -> str:
    return f"used more than {limits.memory_mb:g} MB of memory"


def out_of_disk(limits: Limits) -> str:
    return f"wrote more than {limits.file_mb:g} MB to files"


class Usage(NamedTuple):
    """The seconds to charge since the last reading, and the limit being overrun, if any."""

    seconds: float
    overrun: str | None = None
    flagrant: bool = False


class Meter:
    """Reads one process's use of time, memory, threads and disk."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        """Made before the process starts, so that the files handed in are not charged to it."""
        self._folder, self._limits = folder, limits
        self._given_entries, self._given_bytes = _measure(folder, most=2**31 - 1)
        self._cpu = 0.0
        self._memory = self._written = self._failures = 0
        self._shares: dict[str, float] = {}

    def follow(self, pid: int, forked: bool) -> None:
        """Start the clock. A process that was not forked is not charged for its start-up."""
        self._pid, self._clock = pid, time.monotonic()
        if not forked:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                self._cpu, self._memory = sum(process.cpu_times()[:2]), process.memory_info().rss
                self._written = _written(process)[0]

    def read(self) -> Usage:
        try:
            process = psutil.Process(self._pid)
            with process.oneshot():
                seconds, shares = self._seconds(process), self._shares_used(process)
        except psutil.Error:
            # A process cannot be read while it dies, nor once its main thread alone has ended.
            self._failures += 1
            return Usage(POLL_SECONDS, "crashed Python" if self._failures > 20 else None)
        # What an earlier cell left behind is not the fault of a cell that adds nothing to it.
        rising = {why: share for why, share in shares.items() if share > self._shares.get(why, 0)}
        self._shares = shares
        worst = max(rising, key=rising.__getitem__, default=None)
        if worst is None or rising[worst] <= 1:
            return Usage(seconds)
        return Usage(seconds, worst, flagrant=rising[worst] > 4)

    def _seconds(self, process: psutil.Process) -> float:
        """Processor time, or the time on the clock if the process chose to sleep."""
        clock, cpu = time.monotonic(), sum(process.cpu_times()[:2])
        # A long gap between readings means that the grader itself was paused.
        waited, worked = min(clock - self._clock, 4 * POLL_SECONDS), cpu - self._cpu
        self._clock, self._cpu = clock, cpu
        return max(worked, waited * (_WAITING_RATE if _wants_processor(process) else 1))

    def _shares_used(self, process: psutil.Process) -> dict[str, float]:
        limits = self._limits
        entries, size = _measure(self._folder, most=self._given_entries + 10 * MAX_FILES)
        # A forked process is held to its memory by the system.
        memory = process.memory_info().rss - self._memory if self._memory else 0
        written, writes = _written(process)
        disk = max(size - self._given_bytes, written - self._written)
        return {
            out_of_memory(limits): memory / (limits.memory_mb * MB),
            out_of_disk(limits): disk / (limits.file_mb * MB),
            f"wrote to files more than {MAX_WRITES:,} times": writes / MAX_WRITES,
            f"made more than {MAX_FILES} files": (entries - self._given_entries) / MAX_FILES,
            f"started more than {MAX_THREADS} threads": process.num_threads() / MAX_THREADS,
        }


def _wants_processor(process: psutil.Process) -> bool:
    """Whether any thread is awake. Linux gives a process the status of its main thread alone."""
    if process.status() in _NOT_ASLEEP:
        return True
    for thread in process.threads()[:MAX_THREADS] if psutil.LINUX else ():
        with contextlib.suppress(psutil.NoSuchProcess):
            if psutil.Process(thread.id).status() in _NOT_ASLEEP:
                return True
    return False


def _written(process: psutil.Process) -> tuple[int, int]:
    """Bytes written and calls to write, deleted files included, on the systems that count them."""
    if not (psutil.LINUX and hasattr(process, "io_counters")):
        return 0, 0
    counters = process.io_counters()
    return counters.write_chars, counters.write_count


def _measure(folder: Path, most: int) -> tuple[int, int]:
    """The entries and bytes under a folder; counting ends at `most` entries."""
    entries, size, waiting = 0, 0, [str(folder)]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as listing:
                for entry in itertools.islice(listing, most - entries):
                    entries += 1
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    else:
                        size += entry.stat(follow_symlinks=False).st_size
        except FileNotFoundError:
            continue
        except OSError:
            # A folder made unreadable, or nested past the longest path, could hide anything.
            return most, size
    return entries, size
