import json
import subprocess
import sys
from dataclasses import replace

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

import polytutor as pt
from polytutor.editions.files import HOME
from polytutor.study.overview import as_data, as_text
from polytutor.tutor import record
from polytutor.tutor.learner import Learner
from polytutor.tutor.record import Event, Record
from tests.tutor.simulated import START, answer

# Written by hand, as format 1 is. Never change it.
FORMAT_1 = b"""\
{"format": 1, "kind": "hint", "exercise": "fitted-mean", "time": "2027-03-01T09:00:00+01:00"}
{"format": 1, "kind": "answer", "exercise": "fitted-mean", "time": "2027-03-01T09:01:00+01:00", \
"answer": "ab", "status": "correct", "score": 1.0, "chance": 0.02}
{"format": 1, "kind": "answer", "exercise": "turning-point", "question": "0f3a", \
"time": "2027-03-01T09:02:00+01:00", "answer": "cd", "status": "correct", "score": 2.0}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / HOME).touch()
    (tmp_path / record.FILE).parent.mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def attempts(folder):
    rows = as_data(Learner(folder), START.date())["exercises"]
    return {row["id"]: (row["attempts"], row["unaided"]) for row in rows if row["attempts"]}


def test_format_1_is_read(folder):
    (folder / record.FILE).write_bytes(FORMAT_1)
    assert attempts(folder) == {"fitted-mean": (1, False), "turning-point": (1, True)}


def test_only_a_changed_answer_that_can_be_judged_is_an_attempt(folder):
    for _ in range(2):  # as when the notebook is run again
        wb = pt.workbook("effects")
        for given_answer in (..., "no idea", 0.35, 0.35):
            wb.check("2.1", given_answer)
        wb.check("2.4", 0.35), wb.check("2.4", 0.4)
        wb.check("2.8", 6, ...), wb.check("2.8", 6, 3.8)
        wb.solution("2.2"), wb.check("2.2", 750)
        wb.hint("2.1")
    assert attempts(folder) == {
        "one-unit-change": (1, True),
        "slope-at-a-score": (2, False),
        "turning-point": (1, True),
        "change-in-dollars": (1, False),
    }


def test_a_new_day_starts_where_the_last_ended(folder):
    pt.workbook("effects").check("2.8", 6, 3.8)
    assert "**2 of 11 marks.**" in pt.workbook("effects").progress().text


def test_worked_solutions_are_no_attempts_and_a_subfolder_shares_the_record(folder, monkeypatch):
    pt.workbook("effects", remember=False).check("2.1", 0.35)
    for name, exercise in [("solutions", "2.2"), ("revision", "2.4")]:
        (folder / name).mkdir()
        monkeypatch.chdir(folder / name)
        pt.workbook("effects").check(exercise, 0.4)
    assert attempts(folder) == {"slope-at-a-score": (1, True)}


def test_a_kill_at_any_byte_loses_only_the_event_being_written(folder):
    for length in range(len(FORMAT_1)):
        (folder / record.FILE).write_bytes(FORMAT_1[:length])
        Record(folder).add(later := answer("cubic-slope", True))
        *earlier, last = Record(folder).new_events()
        assert last == later
        assert len(earlier) == FORMAT_1[: length + 1].count(b"\n")


def test_two_kernels_at_once_lose_nothing(folder):
    script = """import sys, pathlib
from polytutor.tutor import record
record.LOCK_SECONDS = 60
kept = record.Record(pathlib.Path())
for n in range(200): kept.add(record.Event("hint", sys.argv[1], str(n)))"""
    watcher, seen = Record(folder), []
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    assert writers[0].wait() == 0
    seen += watcher.new_events()
    assert writers[1].wait() == 0
    seen += watcher.new_events()
    expected = [(name, n) for name in "ab" for n in range(200)]
    assert sorted((event.exercise, int(event.question)) for event in seen) == expected


def test_a_record_that_cannot_be_written_stops_no_lesson(folder):
    (folder / record.FILE).mkdir()  # which, unlike a read-only file, stops root too
    wb = pt.workbook("effects")
    feedback = wb.check("2.1", 0.35)
    assert feedback.status == "correct"
    assert "could not be saved" in feedback.text
    assert "**1 of 11 marks.**" in pt.workbook("effects").progress().text


def test_what_could_not_be_saved_is_saved_once_it_can_be(folder, monkeypatch):
    monkeypatch.setattr(record, "LOCK_SECONDS", 0)
    learner = Learner(folder)
    with FileLock((folder / record.FILE).with_suffix(".lock")):
        learner.add(answer("fitted-mean", True))
    learner.add(answer("cubic-slope", True))
    assert attempts(folder) == {"fitted-mean": (1, True), "cubic-slope": (1, True)}
    assert learner.turn == 2


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)
FIELDS = ["format", *Event.__slots__]


@given(st.sampled_from(FIELDS), JSON, st.binary(max_size=20), st.sampled_from(["answer", "paper"]))
def test_damage_costs_only_the_lines_that_it_touches(tmp_path_factory, field, value, noise, kind):
    folder = tmp_path_factory.mktemp("damaged")
    sound = json.loads(replace(answer("cubic-slope", False), kind=kind).to_line())
    damaged = json.dumps(sound | {field: value}).encode()
    (folder / record.FILE).parent.mkdir()
    (folder / record.FILE).write_bytes(b"\n".join([noise, damaged, b"[" * 5000, FORMAT_1]))
    assert attempts(folder)["turning-point"] == (1, True)
    assert "Do this next" in as_text(Learner(folder), START.date())
