"""The steps that go into a submission's process, and the results that come out, through one file.

The grader writes the job on the first line. The process appends events, a line of JSON each,
through a memory map of fixed size. So neither ever waits for the other, the events survive a
crash, and the grader reads no more than it made room for.
"""

import itertools
import json
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import IO, Any, NamedTuple

from polytutor.records.record import untrusted_json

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


@dataclass(frozen=True)
class Step:
    """A cell to run, and the variables to capture after it, each with its form's data."""

    source: str
    capture: Mapping[str, Any] = field(default_factory=dict)
    forgiving: bool = False
    """Whether `exit()` is only an error, and a missing library costs only the lines that fail."""


@dataclass
class StepResult:
    """What a step showed, the answers bound after it, and why it was stopped, if it was.

    `stopped` completes the sentence "The cell ...", as in "ran for more than 10 seconds".
    """

    outputs: list[dict[str, Any]] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)
    stopped: str | None = None
    notes: tuple[str, ...] = ()


class Task(NamedTuple):
    """The unit that can be lost: running a step's cell, or capturing one of its variables."""

    step: int
    variable: str | None = None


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
                try:
                    yield untrusted_json(line.decode("utf-8")), len(line) + 1
                except ValueError as error:
                    raise Garbled from error

    def _read(self) -> bytes:
        self._file.seek(self._position)
        # JSON holds no zero byte, so the first one is where the process has got to.
        written = self._file.read(min(_CHUNK, self._end - self._position)).partition(b"\0")[0]
        self._position += len(written)
        return written


class Transcript:
    """All that is known of one submission, over however many processes it takes."""

    def __init__(self, steps: Sequence[Step], output_room: int) -> None:
        self._steps, self._output_room = steps, output_room
        self._results = [StepResult() for _ in steps]
        self.tasks = [
            Task(index, variable)
            for index, step in enumerate(steps)
            for variable in [*([None] if step.source.strip() else []), *step.capture]
        ]
        self.finished: set[Task] = set()
        self.queue: deque[Task] = deque()
        """What the present process has left to do, starting with the task that it is on."""

    @property
    def replaying(self) -> bool:
        """Whether the process is only running an earlier cell again, to get its variables back."""
        return self.queue[0] in self.finished

    def begin(self, tasks: Sequence[Task]) -> tuple[dict[str, Any], int]:
        """The job for a new process, and the room in bytes that its events can need."""
        self.queue = deque(t for t in tasks if t.variable is None or t not in self.finished)
        room = sum(MAX_EVENT_BYTES if task.variable else MAX_ERROR_BYTES for task in self.queue)
        job = {"orders": [*map(self._order, self.queue)], "output_room": self._output_room}
        return job, room + self._output_room

    def _order(self, task: Task) -> list[Any]:
        step = self._steps[task.step]
        if task.variable is not None:
            return ["capture", task.variable, step.capture[task.variable]]
        return ["replay" if task in self.finished else "run", step.source, step.forgiving]

    def take(self, event: Any, size: int) -> None:
        """Record an event, or raise Garbled if it is not one that could come next."""
        step, variable = self.queue[0]
        result = self._results[step]
        match event:
            case ["done"]:
                self.finished.add(self.queue.popleft())
            case _ if self.replaying:
                raise Garbled
            case ["answer", captured] if variable is not None:
                result.answers[variable] = captured
                self.finished.add(self.queue.popleft())
            case ["error", str(name), str(value), str(trace)] if size <= MAX_ERROR_BYTES:
                error = {"ename": name, "evalue": value, "traceback": trace.split("\n")}
                result.outputs.append({"output_type": "error", **error})
                self.finished.add(self.queue.popleft())
            case ["note", str(code)] if (note := _note(code)) not in result.notes:
                result.notes += (note,)
                if len(result.notes) > 2 * len(NOTES):
                    raise Garbled
            case _ if size <= self._output_room:
                self._output_room -= size
                result.outputs.append(_output(event))
            case _:
                raise Garbled

    def results(self, lost: Mapping[Task, str]) -> list[StepResult]:
        """One for each step, given why each lost task was given up."""
        for task, cause in lost.items():
            self._results[task.step].stopped = self._results[task.step].stopped or cause
        for result in self._results:
            result.outputs = _join_streams(result.outputs)
        return self._results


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
