"""The server's life and death, and grading without a sandbox."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from polytutor_autograder.sandbox import Runner
from tests.autograder.sandbox.helper import LIMITS, ended, eventually, printed, run, shown

GRADER = """
from polytutor_autograder.sandbox import Limits, Runner, Step
runner = Runner(Limits(cell_seconds=99), sandbox={sandbox})
runner.run([Step("import time; open('started', 'w').close(); time.sleep(99)")])
"""


def test_a_lost_server_is_replaced_and_no_cell_is_blamed(isolation):
    with ThreadPoolExecutor(1) as thread:
        runner = thread.submit(Runner, LIMITS).result()
    with runner, ThreadPoolExecutor(1) as thread:
        ask = "import os, time; print(os.getppid())"
        server = psutil.Process(int(printed(run(runner, ask)[0])))
        root = Path(server.cwd())
        wait = f"if os.getppid() == {server.pid}: open('started', 'w'); time.sleep(99)"
        running = thread.submit(run, runner, ask, wait, "1")
        assert eventually(lambda: list(root.glob("*/started")))
        (child,) = server.children()
        server.kill()
        assert [each.stopped for each in running.result()] == [None] * 3
        assert ended(child)
        server = psutil.Process(int(printed(run(runner, ask)[0])))
    assert ended(server) and not root.exists()


@pytest.mark.parametrize("sandbox", [True, False])
def test_everything_dies_with_the_grader(request, tmp_path, sandbox):
    if sandbox:
        request.getfixturevalue("isolation")
    command = [sys.executable, "-c", GRADER.format(sandbox=sandbox)]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)}) as grader:
        assert eventually(lambda: list(tmp_path.glob("*/*/started")))
        descendants = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert descendants
    assert eventually(lambda: all(map(ended, descendants)))
    assert not sandbox or not list(tmp_path.iterdir())


def test_fresh_processes_keep_the_limits_and_a_clean_environment(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "the instructor's secret")
    cells = [
        "import os, sys, time, numpy\nx = open('data.txt').read(); os.getcwd()",
        "print('x' * 20_000_000)",
        "while True: pass",
        "hoard = [(b'x' * 10**7, time.sleep(0.005)) for _ in range(100)]; time.sleep(9)",
        "x, 'COURSE_TOKEN' in os.environ, {'py_landlock', 'pyseccomp'} & set(sys.modules)",
    ]
    with Runner(LIMITS, sandbox=False) as runner:
        files = {"data.txt": b"7", "numpy.py": b"1/0"}
        first, noisy, endless, greedy, last = run(runner, *cells, files=files)
        assert not Path(shown(first).strip("'")).exists()
    assert len(printed(noisy)) <= 100_000
    assert endless.stopped == "ran for more than 1 second"
    assert greedy.stopped == "used more than 200 MB of memory"
    assert shown(last) == "('7', False, set())"
