"""Short ways to run cells and to read what they showed."""

import time

import psutil

from polytutor_autograder.sandbox import Limits, Step

LIMITS = Limits(cell_seconds=1, submission_seconds=30, memory_mb=200, output_mb=1, file_mb=4)


def run(runner, *sources, **options):
    return runner.run([Step(source) for source in sources], **options)


def shown(result):
    """The plain text of the step's last expression."""
    (value,) = [each for each in result.outputs if each["output_type"] == "execute_result"]
    return value["data"]["text/plain"]


def printed(result, stream="stdout"):
    return "".join(each["text"] for each in result.outputs if each.get("name") == stream)


def error(result):
    """The name of the exception that ended the step, if one did."""
    return next((each["ename"] for each in result.outputs if "ename" in each), None)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
