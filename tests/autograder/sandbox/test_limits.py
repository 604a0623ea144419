"""A cell that overruns a limit loses only itself."""

import contextlib
import json
import os
import subprocess
import sys

import psutil
import pytest

from polytutor_autograder.sandbox import Limits, limits
from polytutor_autograder.sandbox import runner as runner_module
from tests.autograder.sandbox.helper import printed, run, shown

STUBBORN = "while True:\n    try:\n        while True: pass\n    except: pass"


@pytest.fixture
def hasty(runner, monkeypatch):
    monkeypatch.setattr(runner, "limits", Limits(cell_seconds=0.2, submission_seconds=30))
    return runner


@pytest.mark.parametrize("hang", [STUBBORN, "9**9**9", "import time; time.sleep(99)"])
def test_an_endless_cell_is_stopped(hasty, hang):
    before, stopped, after = run(hasty, "x = 1; print('once')", f"x = 2; print('hi')\n{hang}", "x")
    assert stopped.stopped == "ran for more than 0.2 seconds"
    assert (printed(before), printed(stopped), shown(after)) == ("once\n", "hi\n", "1")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("exit()", "called exit()"),
        ("import sys; sys.exit('bye')", "called exit()"),
        ("import os; os._exit(3)", "called exit()"),
        ("import ctypes; ctypes.string_at(0)", "crashed Python (SIGSEGV)"),
        ("import os; os.abort()", "crashed Python"),
        ("import numpy; numpy.ones(10**10)", "used more than 200 MB of memory"),
        ("hoard = []\nwhile True: hoard.append(bytes(10**7))", "200 MB of memory"),
        ("h = []\ntry:\n    while True: h.append(bytes(10**7))\nexcept: pass", "200 MB of memory"),
        ("open('big', 'wb', 0).truncate(10**9)", "wrote more than 4 MB"),
        ("while True: open(str(x := x + 1), 'wb').write(bytes(10**5))", "wrote more than 4 MB"),
        ("import tempfile\nwhile True: tempfile.TemporaryFile().write(bytes(10**5))", "4 MB"),
        ("f = open('f', 'wb', 0)\nwhile True: f.write(b'x'); f.seek(0)", "50,000 times"),
        ("while True: open(str(x := x + 1), 'w')", "made more than 1000 files"),
        ("import os\nwhile True: os.mkdir('d'); os.chdir('d')", "made more than 1000 files"),
        ("import os, time; os.mkdir('d', 0o300); open('d/f', 'w'); time.sleep(9)", ""),
        (
            "import threading as t, time\nt.stack_size(2**16)\n"
            "for _ in range(99): t.Thread(target=time.sleep, args=[9]).start(); time.sleep(0.003)\n"
            "while True: t.Thread(target=time.sleep, args=[9]).start(); time.sleep(0.003)",
            "started more than 64 threads",
        ),
    ],
)
def test_the_cause_is_named_and_the_earlier_state_comes_back(runner, source, cause):
    first = "x = 1; open('log', 'a').write('a')"
    _, stopped, after = run(runner, first, f"x = 2\n{source}", "x, open('log').read()")
    assert cause in stopped.stopped
    assert (shown(after), after.stopped) == ("(1, 'a')", None)


def test_files_handed_in_are_not_charged_to_a_cell(runner):
    files = {"large.csv": bytes(2**23)} | {f"d/{n}": b"" for n in range(1001)}
    (result,) = run(runner, "import time; time.sleep(0.2)", files=files)
    assert result.stopped is None


def test_honest_cells_still_run_after_the_submissions_time_is_spent(runner, monkeypatch):
    monkeypatch.setattr(runner, "limits", Limits(cell_seconds=1, submission_seconds=1.2))
    monkeypatch.setattr(runner_module, "GRACE_SECONDS", 0.1)
    results = run(runner, "x = 0", *["import time; time.sleep(99)", "x += 1; x"] * 4)
    assert all(each.stopped.startswith("ran for more than") for each in results[1::2])
    assert [shown(each) for each in results[2::2]] == ["1", "2", "3", "4"]


def test_the_total_time_is_bounded(runner, monkeypatch):
    monkeypatch.setattr(runner, "limits", Limits(cell_seconds=5, submission_seconds=0.2))
    results = run(runner, *["import time; time.sleep(0.15)"] * 1000)
    assert results[0].stopped is None
    assert results[20].stopped == "was not run, as the notebook had used all its time"


def test_the_number_of_fresh_starts_is_bounded(runner):
    causes = [each.stopped for each in run(runner, *["exit()"] * 60)]
    assert causes[:50] == ["called exit()"] * 50
    assert all(cause.startswith("was not run") for cause in causes[50:])


def test_a_cell_that_fails_only_when_run_again_is_left_out(runner):
    fickle = "import sys\nif not sys.stdout._outputs.shown: exit()"
    results = run(runner, "x = 1", fickle, "exit()", "x")
    assert [each.stopped for each in results] == [None, "called exit()", "called exit()", None]
    assert shown(results[3]) == "1"


@pytest.mark.parametrize(("status", "seconds"), [("running", 0.1 / 30), ("sleeping", 0.1)])
def test_waiting_for_a_processor_costs_next_to_nothing(monkeypatch, tmp_path, status, seconds):
    clock = iter([0, 0.1])
    with monkeypatch.context() as patch:
        patch.setattr(limits.time, "monotonic", lambda: next(clock))
        patch.setattr(psutil.Process, "cpu_times", lambda _: (0, 0))
        patch.setattr(psutil.Process, "status", lambda _: status)
        patch.setattr(psutil.Process, "oneshot", lambda _: contextlib.nullcontext())
        meter = limits.Meter(tmp_path, Limits())
        meter.follow(os.getpid(), forked=True)
        reading = meter.read()
    assert reading.seconds == pytest.approx(seconds)


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux tells which threads are awake.")
def test_a_cell_that_waits_for_its_working_thread_is_not_asleep():
    spinning = "import threading as t; w = t.Thread(target=exec, args=['while 1: 0', {}])"
    with subprocess.Popen([sys.executable, "-c", f"{spinning}; w.start(); w.join()"]) as child:
        try:
            process = psutil.Process(child.pid)
            while sum(each.user_time for each in process.threads()[1:]) < 0.1:
                assert child.poll() is None
            assert process.status() == psutil.STATUS_SLEEPING
            assert limits._wants_processor(process)
        finally:
            child.kill()


@pytest.mark.parametrize(
    "noise",
    [
        "print('x' * 20_000_000)",
        "for i in range(50_000): print(i)",
        "for i in range(3000): display('é' * 100)",
        "from IPython.display import HTML; display(HTML('<b>x</b>' * 10**6))",
        "display({'image/png': bytes(10**7)}, raw=True)",
    ],
)
def test_long_output_is_cut_and_the_cell_finishes(runner, noise):
    noisy, after = run(runner, f"{noise}\nx = 1", "x")
    assert (noisy.stopped, noisy.notes) == (None, ("The output was too long, and was cut.",))
    assert len(json.dumps(noisy.outputs, ensure_ascii=False)) < 250_000
    assert shown(after) == "1"


def test_the_output_limit_covers_the_whole_submission(runner):
    results = run(runner, *["print('x' * 10**6)", "exit()"] * 15, "1 / 0")
    assert 2**19 < sum(len(printed(each)) for each in results) <= 2**20
    assert results[-1].outputs[-1]["ename"] == "ZeroDivisionError"
