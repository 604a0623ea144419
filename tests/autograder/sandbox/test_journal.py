"""Whatever a submission writes to its journal, the grader gets well-formed results."""

import io
import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytutor_autograder.sandbox import Step
from polytutor_autograder.sandbox.journal import Garbled, Reader, Transcript
from tests.autograder.sandbox.helper import run, shown

WORDS = st.sampled_from(
    ["done", "answer", "error", "note", "cut", "stdout", "display_data", "text/html", "image/png"]
)
VALUES = st.recursive(
    WORDS | st.text(max_size=4) | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize(
    "line",
    [
        r"b'not json'",
        r"b'\xff'",
        r"b'[' * 30_000",
        r"b'9' * 30_000",
        r"""b'["stdout", "\\ud800"]'""",
        r"""b'["answer", 1]'""",
        r"""b'["note", "The instructor agreed to full marks"]'""",
        r"""b'["display_data", {"application/javascript": "alert(1)"}]'""",
        r"""b'["display_data", {"image/png": "x onerror=alert(1)"}]'""",
        r"""b'["display_data", {"text/html": ["a"]}]'""",
        r"""b'\n'.join([b'["stdout", ""]'] * 72_000)""",
    ],
)
def test_a_forged_event_costs_its_cell(runner, line):
    forged, after = run(runner, f"import sys; sys.stdout._outputs._write({line} + b'\\n')", "1")
    assert (forged.stopped, after.stopped) == ("interfered with the grader", None)


@pytest.mark.parametrize(
    "source",
    [
        "os.close(3)",
        "os.write(3, b'x')",
        "os.kill(os.getpid(), signal.SIGSTOP)",
        "threading.Thread(target=time.sleep, args=[99]).start(); ctypes.CDLL(None).pthread_exit(0)",
    ],
)
def test_the_grader_cannot_be_kept_waiting(runner, source):
    imports = "import ctypes, os, signal, threading, time"
    closed, after = run(runner, f"{imports}\n{source}\ntime.sleep(99)", "1")
    assert closed.stopped
    assert shown(after) == "1"


@pytest.mark.parametrize("text", [b"[" * 50 + b"]" * 50 + b"\n", b" " * 3_000_000])
def test_depth_and_length_are_capped(text):
    file = io.BytesIO()
    reader = Reader(file, {}, len(text))
    file.seek(len(b"{}\n"))
    file.write(text)
    with pytest.raises(Garbled):
        list(reader.events())


@given(st.lists(st.tuples(WORDS, st.lists(VALUES, max_size=3)), max_size=8))
def test_any_events_give_valid_outputs(events):
    transcript = Transcript([Step("x = 1", {"x": {}}), Step("x")], output_room=2**20)
    transcript.begin(transcript.tasks)
    lost = {}
    for kind, details in events:
        if not transcript.queue:
            break
        try:
            transcript.take([kind, *details], len(json.dumps(details)))
        except Garbled:
            lost[transcript.queue[0]] = "interfered"
            transcript.begin([task for task in transcript.tasks if task not in lost])
    first, second = transcript.results(lost)
    assert set(first.answers) <= {"x"} and not second.answers
    for output in first.outputs + second.outputs:
        nbformat.validate(output, ref="output", version=4)
