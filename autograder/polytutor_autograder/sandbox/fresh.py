"""Runs each submission in a new interpreter, on any system, without isolation."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path
from typing import IO

import psutil

from . import launch, scratch
from .meter import Meter
from .steps import Limits


class FreshProcesses:
    """Starts, awaits and ends one unconfined process at a time."""

    def __init__(self, root: Path, limits: Limits) -> None:
        self._root, self._limits = root, limits
        self._process: subprocess.Popen[bytes]

    def start(self, journal: IO[bytes], folder: scratch.Scratch) -> Meter:
        # The process starts in an empty folder, where no submitted matplotlibrc can be found.
        settings = {"folder": str(folder.path), "grader": os.getpid()}
        with tempfile.TemporaryFile(dir=self._root) as log:
            self._process = launch.start("unconfined", settings, self._root, journal, log)
            assert self._process.stdout
            with self._process.stdout as greeting:
                # On Windows a virtual environment's python.exe only launches the real one.
                pid = greeting.readline()
            if not pid:
                self._process.wait()
                raise launch.failure(log)
        meter = Meter(int(pid), folder, self._limits)
        with contextlib.suppress(psutil.Error):
            meter.discount_start()
        return meter

    def wait(self, seconds: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def stop(self) -> int | None:
        if self._process.poll() is None:
            with contextlib.suppress(psutil.Error):
                for descendant in psutil.Process(self._process.pid).children(recursive=True):
                    descendant.kill()
            self._process.kill()
        return self._process.wait()

    def discard(self, folder: Path) -> None:
        self.stop()
        # Unconfined code can delete its own folder, or leave a program holding a file in it.
        with contextlib.suppress(OSError):
            scratch.remove(folder)

    def close(self) -> None:
        """Nothing stays running between submissions."""
