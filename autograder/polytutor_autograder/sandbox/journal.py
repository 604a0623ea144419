"""The one file through which the grader and a submission's process talk.

The grader writes the job on the first line. The process appends events, a line of JSON each,
through a memory map of fixed size. So neither ever waits for the other, the events survive a
crash, and the grader reads no more than it made room for.
"""

import json
import mmap
import threading
from collections.abc import Iterator
from enum import IntEnum
from typing import IO, Any

from polytutor.records.record import untrusted_json

MAX_EVENT_BYTES = 2**21
MAX_ERROR_BYTES = 2**15
_CHUNK = 2**14
_to_json = json.JSONEncoder(ensure_ascii=False).encode


class Exit(IntEnum):
    """The exit codes with which a process says why it gave up a cell."""

    CALLED_EXIT = 0
    OUT_OF_MEMORY = 86
    BROKEN = 87


class Garbled(Exception):
    """The process wrote something that our own code never writes."""


def encode(event: Any) -> bytes:
    """One line of the journal; half a surrogate pair becomes a question mark."""
    return _to_json(event).encode("utf-8", "replace") + b"\n"


class Reader:
    """The grader's end, which trusts nothing that it reads."""

    def __init__(self, file: IO[bytes], job: dict[str, Any], room: int) -> None:
        self._file = file
        self._position = file.write(json.dumps(job).encode("ascii") + b"\n")
        self._end = file.truncate(self._position + room)
        self._unfinished = b""
        file.seek(0)

    def events(self) -> Iterator[tuple[Any, int]]:
        """Each event written since the last call, with its size in bytes."""
        while written := self._read():
            *lines, self._unfinished = (self._unfinished + written).split(b"\n")
            if len(self._unfinished) > MAX_EVENT_BYTES:
                raise Garbled
            for line in lines:
                yield _decode(line), len(line) + 1

    def _read(self) -> bytes:
        self._file.seek(self._position)
        # JSON holds no zero byte, so the first one is where the process has got to.
        written = self._file.read(min(_CHUNK, self._end - self._position)).partition(b"\0")[0]
        self._position += len(written)
        return written


def _decode(line: bytes) -> Any:
    try:
        return untrusted_json(line.decode("utf-8"))
    except ValueError as error:
        raise Garbled from error


class Writer:
    """The process's end, which needs no open descriptor once it is made."""

    def __init__(self, descriptor: int) -> None:
        self._map = mmap.mmap(descriptor, 0)
        self._lock = threading.RLock()

    def read_job(self) -> dict[str, Any]:
        return json.loads(self._map.readline())

    def write(self, line: bytes) -> None:
        with self._lock:
            self._map.write(line)
