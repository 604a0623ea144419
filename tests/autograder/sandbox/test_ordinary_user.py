"""Where the tests run as root, the guards are tested again as an ordinary user."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

NOBODY = 65534
HERE = Path(__file__).parent
CHECKOUT = HERE.parents[2]


def as_nobody(python, home, *arguments):
    path = [sysconfig.get_path("purelib"), str(CHECKOUT), str(CHECKOUT / "autograder")]
    return subprocess.run(
        [python, *arguments],
        user=NOBODY,
        group=NOBODY,
        extra_groups=[],
        cwd=home,
        env={"HOME": home, "PATH": os.defpath, "PYTHONPATH": os.pathsep.join(path)},
        capture_output=True,
        encoding="utf-8",
    )


def usable(python, home):
    try:
        return as_nobody(python, home, "-c", "import numpy, polytutor").returncode == 0
    except OSError:
        return False


def test_the_guards_hold_for_an_ordinary_user(isolation):
    if os.geteuid() != 0:
        pytest.skip("the other tests already run as an ordinary user")
    # Root's own interpreter is often under its home folder, which nobody else can enter.
    pythons = [sys.executable, f"/usr/bin/python{sysconfig.get_python_version()}"]
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, NOBODY, NOBODY)
        python = next((each for each in pythons if usable(each, home)), None)
        if python is None:
            pytest.skip("an ordinary user cannot read this Python environment")
        tests = [HERE / "test_guards.py", HERE / "test_journal.py"]
        options = ["-q", "-p", "no:cacheprovider", "-k", "not forged and not any_events"]
        outcome = as_nobody(python, home, "-m", "pytest", *options, *tests)
    assert outcome.returncode == 0, outcome.stdout
