"""The two ways to start a submission's process: forked and confined, or fresh and free."""

import json
import os
import select
import socket
import stat
import subprocess
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import platformdirs
import psutil

from .isolation import LIBRARIES, package_folder, readable_paths
from .limits import MB, Limits

# What the interpreter itself may need in order to start.
_KEPT = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
_SINGLE_THREADED = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM")
# The grader's own copies of the packages come first, though others may be installed too.
_BOOTSTRAP = """
import importlib, json, sys
module, homes, settings = json.loads(sys.argv.pop())
sys.path[:0] = [home for home in homes if home not in sys.path]
importlib.import_module(module).main(**settings)
"""


class Host(ABC):
    """Runs one process at a time, each in a scratch folder of its own under `root`."""

    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="polytutor-")).resolve()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the host)

    @abstractmethod
    def start(self, journal: IO[bytes], folder: Path) -> int:
        """Start a process on the job in the journal and give its id, or raise OSError."""

    @abstractmethod
    def wait(self, seconds: float) -> bool:
        """Wait at most this long, and say whether the process has finished or died."""

    @abstractmethod
    def stop(self) -> int | None:
        """End the process and give its exit code, or None if the host itself was lost."""

    @contextmanager
    def scratch(self, files: Mapping[str, bytes]) -> Iterator[Path]:
        """A folder that holds these files. Afterwards it is removed, and its process ended."""
        folder = Path(tempfile.mkdtemp(dir=self.root))
        try:
            for name, content in files.items():
                inside = Path(name)
                if inside.anchor or not inside.parts or ".." in inside.parts:
                    raise ValueError(f"The file {name!r} leaves the scratch folder. Rename it.")
                (folder / inside).parent.mkdir(parents=True, exist_ok=True)
                (folder / inside).write_bytes(content)
            yield folder
        finally:
            self._discard(folder)

    def close(self) -> None:
        self._log.close()
        remove(self.root)

    def _discard(self, folder: Path) -> None:
        self.stop()
        remove(folder)

    def _launch(self, module: str, stdin: Any, **settings: Any) -> subprocess.Popen[bytes]:
        """Run `main` of a module of `inside`, with none of the instructor's variables or paths."""
        packages = (*LIBRARIES, "polytutor", "polytutor_autograder")
        homes = list(dict.fromkeys(str(package_folder(name).parent) for name in packages))
        request = [f"{__package__}.inside.{module}", homes, settings | {"grader": os.getpid()}]
        return subprocess.Popen(
            [sys.executable, "-P", "-s", "-c", _BOOTSTRAP, json.dumps(request, default=str)],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=self.root,  # where no submitted matplotlibrc can be found
            env=_environment(self.root),
            start_new_session=True,
        )

    def _failure(self) -> OSError:
        """The error for a process that ended before it had run any of a submission."""
        self._log.seek(0)
        last_words = self._log.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
        return OSError(f"The process that runs submissions failed: {last_words or 'it was killed'}")


class ForkServer(Host):
    """Has a server fork a confined process, which holds a pipe, its lifeline, while it works.

    The server is sent only descriptors and the name of a folder. It never reads a submission, so
    none can find another in the memory that it inherits.
    """

    def __init__(self, limits: Limits, course: Path | None) -> None:
        hidden = [Path(tempfile.gettempdir()), *([course] if course else [])]
        self._settings = {
            "readable": readable_paths(hidden),
            "memory": int(limits.memory_mb * MB),
            "file_size": int(limits.file_mb * MB),
        }
        super().__init__()
        self._lifeline = os.open(os.devnull, os.O_RDONLY)  # until there is a process
        self._start_server()

    def start(self, journal: IO[bytes], folder: Path) -> int:
        if not (pid := self._fork(journal, folder)):
            self._end_server()
            self._start_server()
            pid = self._fork(journal, folder)
        if not pid:
            raise self._failure()
        return int(pid)

    def wait(self, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self._lifeline, select.POLLIN)
        return bool(poll.poll(seconds * 1000))

    def stop(self) -> int | None:
        with suppress(ConnectionError):
            self._socket.send(b"stop and report")
            return int(code) if (code := self._socket.recv(16)) else None
        return None

    def close(self) -> None:
        self._end_server()
        os.close(self._lifeline)
        super().close()

    def _discard(self, folder: Path) -> None:
        try:
            # The usual case: nothing was written, so there is no need to wait for the end.
            self._socket.send(b"stop")
            folder.rmdir()
        except OSError:
            super()._discard(folder)

    def _fork(self, journal: IO[bytes], folder: Path) -> bytes:
        """The new process's id, which it sends once it is confined; nothing if it never was."""
        os.close(self._lifeline)
        self._lifeline, theirs = os.pipe()
        with suppress(ConnectionError):
            socket.send_fds(self._socket, [bytes(folder)], [journal.fileno(), theirs])
        os.close(theirs)
        return os.read(self._lifeline, 10)

    def _start_server(self) -> None:
        self.root.mkdir(mode=0o700, exist_ok=True)
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = self._launch("server", theirs, root=self.root, **self._settings)

    def _end_server(self) -> None:
        self._server.kill()
        self._server.communicate()
        self._socket.close()


class FreshProcesses(Host):
    """Starts Python afresh for each process, and confines nothing."""

    _process: subprocess.Popen[bytes] | None = None

    def start(self, journal: IO[bytes], folder: Path) -> int:
        self._process = self._launch("orders", journal, folder=folder)
        assert self._process.stdout
        with self._process.stdout as greeting:
            # On Windows a virtual environment's python.exe only launches the real one.
            if pid := greeting.readline():
                return int(pid)
        self._process.wait()
        raise self._failure()

    def wait(self, seconds: float) -> bool:
        assert self._process
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def stop(self) -> int | None:
        if self._process and self._process.poll() is None:
            with suppress(psutil.Error):
                for descendant in psutil.Process(self._process.pid).children(recursive=True):
                    descendant.kill()
            self._process.kill()
        return self._process.wait() if self._process else None


def remove(folder: Path) -> None:
    """Remove a tree of any depth and with any permissions, which `shutil.rmtree` cannot."""
    waiting = [folder]
    # Unconfined code can delete its own folder, or leave a program holding a file in it.
    with suppress(OSError):
        while waiting:
            current = waiting.pop()
            for entry in list(os.scandir(current)):
                path = Path(entry.path)
                if entry.is_dir(follow_symlinks=False):
                    # Each folder is moved up beside the first, so that no path grows long.
                    path.chmod(stat.S_IRWXU)
                    holder = Path(tempfile.mkdtemp(dir=folder))
                    waiting += [holder, path.rename(holder / "moved")]
                else:
                    path.unlink()
            if current != folder:
                current.rmdir()
        folder.rmdir()


def home_variables(folder: Path | str) -> dict[str, str]:
    """The variables that send a library's own files to the folder."""
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(folder))


def _environment(folder: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        **{f"{library}_THREADS": "1" for library in _SINGLE_THREADED},
        **home_variables(folder),
        "USER": "student",
        "PATH": os.defpath,
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "TZ": "UTC",
        # Each further arena would take 64 MB of a submission's address space.
        "MALLOC_ARENA_MAX": "1",
        "MPLBACKEND": f"module://{__package__}.inside.outputs",
        # A lasting folder, because listing the system's fonts can take many seconds.
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("polytutor") / "matplotlib"),
    }
