"""The grader's side of the fork server, which starts each submission warm and confined."""

import contextlib
import os
import select
import socket
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from . import launch, scratch
from .meter import Meter
from .readable import readable_paths
from .steps import MB, Limits


class ForkServer:
    """Starts, awaits and ends one confined process at a time.

    The server is sent only descriptors and the name of a folder. It never reads a submission, so
    none can find another in the memory that it inherits.
    """

    def __init__(
        self, root: Path, limits: Limits, hidden: Iterable[Path], libraries: Iterable[str]
    ) -> None:
        self._root, self._limits = root, limits
        self._settings = {
            "root": str(root),
            "readable": [str(path) for path in readable_paths(hidden)],
            "libraries": list(libraries),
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
