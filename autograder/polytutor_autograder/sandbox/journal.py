"""The one file through which the grader and a submission's process talk.

The grader writes the job on the first line. The process appends events, a line of JSON each,
through a memory map of fixed size. So neither ever waits for the other, the events survive a
crash, and the grader reads no more than it made room for.
"""

import itertools
import json
import mmap
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import IO, Any, NamedTuple

from polytutor.records.record import untrusted_json

from .steps import MB, Limits, Step, StepResult

MAX_EVENT_BYTES = 2**21
MAX_ERROR_BYTES = 2**15
_CHUNK = 2**14
_to_json = json.JSONEncoder(ensure_ascii=False).encode
TEXT_TYPES = ("text/plain", "text/markdown", "text/latex", "text/html", "image/svg+xml")
IMAGE_TYPES = ("image/png", "image/jpeg")
_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")
# Notes are read by the instructor, so a submission chooses among them and cannot write one.
_SKIPPABLE = re.compile(r"%{1,2}\w{1,30}", re.ASCII)
NOTES = {
    "cut": "The output was too long, and was cut.",
    "figures": "There were too many figures, so the later ones are not shown.",
    "input": "input() was skipped and gave an empty string: nobody types during grading.",
    "shell": "A shell command was skipped: none is run during grading.",
    "help": "A request for help was skipped.",
}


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


class Task(NamedTuple):
    """The unit that can be lost: running a step's cell, or capturing one of its variables."""

    step: int
    variable: str | None = None


@dataclass
class _ResultSoFar:
    outputs: list[dict[str, Any]] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)
    stopped: str | None = None
    notes: list[str] = field(default_factory=list)


class Transcript:
    """All that is known of one submission, over however many processes it takes."""

    def __init__(self, steps: Sequence[Step], limits: Limits) -> None:
        self._steps = steps
        self._results = [_ResultSoFar() for _ in steps]
        self._output_room = int(limits.output_mb * MB)
        self._tasks = [
            Task(index, variable)
            for index, step in enumerate(steps)
            for variable in [*([None] if step.source.strip() else []), *step.capture]
        ]
        # Positions in `_tasks`: the one that the process is on, and the first without a result.
        self.position = 0
        self._frontier = 0

    @property
    def complete(self) -> bool:
        return self._frontier == len(self._tasks)

    @property
    def replaying(self) -> bool:
        """Whether the process is only running an earlier cell again, to get its variables back."""
        return self.position < self._frontier

    def begin(self) -> tuple[dict[str, Any], int]:
        """The job for a new process, and the room in bytes that its events can need."""
        replayed = [task for task in self._tasks[: self._frontier] if task.variable is None]
        self._tasks[: self._frontier] = replayed
        self.position, self._frontier = 0, len(replayed)
        orders = [self._order(position) for position in range(len(self._tasks))]
        room = sum(MAX_EVENT_BYTES if kind == "capture" else MAX_ERROR_BYTES for kind, *_ in orders)
        return {"orders": orders, "output_room": self._output_room}, room + self._output_room

    def _order(self, position: int) -> list[Any]:
        index, variable = self._tasks[position]
        step = self._steps[index]
        if variable is not None:
            return ["capture", variable, step.capture[variable]]
        return ["replay" if position < self._frontier else "run", step.source, step.forgiving]

    def take(self, event: Any, size: int) -> None:
        """Record an event, or raise Garbled if it is not one that could come next."""
        step, variable = self._tasks[self.position]
        result = self._results[step]
        match event:
            case ["done"]:
                self._advance()
            case _ if self.replaying:
                raise Garbled
            case ["answer", captured] if variable is not None:
                result.answers[variable] = captured
                self._advance()
            case ["error", str(name), str(value), str(trace)] if size <= MAX_ERROR_BYTES:
                error = {"ename": name, "evalue": value, "traceback": trace.split("\n")}
                result.outputs.append({"output_type": "error", **error})
                self._advance()
            case ["note", str(code)] if (note := _note(code)) not in result.notes:
                result.notes.append(note)
                if len(result.notes) > 2 * len(NOTES):
                    raise Garbled
            case _ if size <= self._output_room:
                self._output_room -= size
                result.outputs.append(_output(event))
            case _:
                raise Garbled

    def _advance(self) -> None:
        self.position += 1
        self._frontier = max(self._frontier, self.position)

    def stop(self, cause: str) -> None:
        """Give up the task that the process was on."""
        if self.replaying:
            self._frontier -= 1
        step, variable = self._tasks.pop(self.position)
        result = self._results[step]
        if variable is not None:
            cause = f"{cause} while `{variable}` was being checked"
        result.stopped = result.stopped or cause

    def abandon(self, cause: str) -> None:
        """Give up every task that is left."""
        for step, _ in self._tasks[self._frontier :]:
            self._results[step].stopped = self._results[step].stopped or cause
        del self._tasks[self._frontier :]

    def results(self) -> list[StepResult]:
        return [
            StepResult(_join_streams(each.outputs), each.answers, each.stopped, tuple(each.notes))
            for each in self._results
        ]


def _note(code: str) -> str:
    if _SKIPPABLE.fullmatch(code):
        return f"{code} was skipped: it is not run during grading."
    if code not in NOTES:
        raise Garbled
    return NOTES[code]


def _output(event: Any) -> dict[str, Any]:
    match event:
        case ["stdout" | "stderr" as name, str(text)]:
            return {"output_type": "stream", "name": name, "text": text}
        case ["display_data" | "execute_result" as kind, dict(data)] if _well_formed(data):
            count = {"execution_count": None} if kind == "execute_result" else {}
            return {"output_type": kind, "data": data, "metadata": {}, **count}
    raise Garbled


def _well_formed(data: dict[str, Any]) -> bool:
    return all(
        isinstance(content, str)
        and (kind in TEXT_TYPES or (kind in IMAGE_TYPES and _BASE64.fullmatch(content)))
        for kind, content in data.items()
    )


def _join_streams(outputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    joined: list[dict[str, Any]] = []
    for name, run in itertools.groupby(outputs, lambda output: output.get("name")):
        if name:
            text = "".join(output["text"] for output in run)
            joined.append({"output_type": "stream", "name": name, "text": text})
        else:
            joined.extend(run)
    return joined
