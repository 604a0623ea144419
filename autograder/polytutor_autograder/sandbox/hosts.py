"""The two ways to start a submission's process: forked and confined, or fresh and free."""

import contextlib
import os
import select
import socket
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Protocol

import psutil

from . import launch, scratch
from .isolation import readable_paths
from .meter import Meter
from .steps import MB, Limits


class Host(Protocol):
    """A way to run one submission's process at a time."""

    def start(self, journal: IO[bytes], folder: scratch.Scratch) -> Meter:
        """Start a process on the job in the journal, or raise OSError."""

    def wait(self, seconds: float) -> bool:
        """Wait at most this long, and say whether the process has ended."""

    def stop(self) -> int | None:
        """End the process and give its exit code, or None if the host itself was lost."""

    def discard(self, folder: Path) -> None:
        """End the process, if it still runs, and remove its folder."""

    def close(self) -> None:
        """End whatever the host keeps running."""


class ForkServer:
    """Starts, awaits and ends one confined process at a time.

    The server is sent only descriptors and the name of a folder. It never reads a submission, so
    none can find another in the memory that it inherits.
    """

    def __init__(self, root: Path, limits: Limits, hidden: Iterable[Path]) -> None:
        self._root, self._limits = root, limits
        self._settings = {
            "root": str(root),
            "readable": [str(path) for path in readable_paths(hidden)],
            "memory": int(limits.memory_mb * MB),
            "file_size": int(limits.file_mb * MB),
            "grader": os.getpid(),
        }
        self._launch()

    def _launch(self) -> None:
        self._root.mkdir(mode=0o700, exist_ok=True)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the server)
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = launch.start(
                "server", self._settings, self._root, theirs.fileno(), self._log
            )
        self._lifeline: int | None = None
        self._status_due = False

    def start(self, journal: IO[bytes], folder: scratch.Scratch) -> Meter:
        pid = self._fork(journal, folder.path)
        if not pid:
            self._end_server()
            self._log.close()
            self._launch()
            pid = self._fork(journal, folder.path)
        if not pid:
            raise launch.failure(self._log)
        return Meter(int(pid), folder, self._limits)

    def _fork(self, journal: IO[bytes], folder: Path) -> bytes:
        """The new process's id, which it sends once it is confined; nothing if it never was."""
        self._collect_status()
        self._lifeline, theirs = os.pipe()
        with contextlib.suppress(ConnectionError):
            socket.send_fds(self._socket, [bytes(folder)], [journal.fileno(), theirs])
        os.close(theirs)
        return os.read(self._lifeline, 10)

    def wait(self, seconds: float) -> bool:
        """Whether the process has let go of its lifeline, by finishing or by dying."""
        assert self._lifeline is not None
        poll = select.poll()
        poll.register(self._lifeline, select.POLLIN)
        return bool(poll.poll(seconds * 1000))

    def stop(self) -> int | None:
        """End the process and give its exit code, or None if the server itself was lost."""
        self._ask_to_stop()
        return self._collect_status()

    def discard(self, folder: Path) -> None:
        self._ask_to_stop()
        try:
            # The usual case: nothing was written, so there is no need to wait for the end.
            folder.rmdir()
        except OSError:
            self._collect_status()
            scratch.remove(folder)

    def _ask_to_stop(self) -> None:
        if self._lifeline is not None:
            os.close(self._lifeline)
            self._lifeline, self._status_due = None, True
            with contextlib.suppress(ConnectionError):
                self._socket.send(b"stop")

    def _collect_status(self) -> int | None:
        status = b""
        if self._status_due:
            with contextlib.suppress(ConnectionError):
                status = self._socket.recv(16)
            self._status_due = False
        return int(status) if status else None

    def _end_server(self) -> None:
        self._ask_to_stop()
        self._server.kill()
        self._server.communicate()
        self._socket.close()

    def close(self) -> None:
        self._end_server()
        self._log.close()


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
