"""Carries out a job's orders: runs cells, captures answers, and reports each as it ends.

With no sandbox this is the whole program. In the sandbox, a child of `server` calls `run_job`.
"""

import faulthandler
import importlib
import json
import os
import random
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from mmap import mmap
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import psutil

from ..hosts import home_variables
from ..journal import MAX_EVENT_BYTES, Exit, encode
from ..limits import HEADROOM
from .outputs import Outputs, describe
from .shell import Shell

_DONE = encode(["done"])
_LONGEST_LIFE_SECONDS = 3600


def main(folder: str, grader: int) -> NoReturn:
    """Be the process of one submission, where there is no sandbox."""
    # On Windows, `mmap` takes descriptor 0 to mean no file at all.
    journal = mmap(os.dup(0), 0)
    threading.Thread(target=_end_with, args=[psutil.Process(grader)], daemon=True).start()
    shell = start_shell()
    print(os.getpid(), flush=True)
    silence_descriptors()
    # That thread cannot run during an endless loop in C code, but this watchdog can.
    faulthandler.dump_traceback_later(_LONGEST_LIFE_SECONDS, exit=True, file=2)
    run_job(shell, journal, folder, when_done=lambda: None)


def _end_with(grader: psutil.Process) -> NoReturn:
    try:
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)


def start_shell() -> Shell:
    """A shell, with what every notebook uses loaded, and set up as a notebook has it."""
    shell = Shell.start()
    for name in ("sympy", "matplotlib.pyplot"):
        importlib.import_module(name)
    del os.environ["MPLCONFIGDIR"]
    # As in a notebook; pandas would otherwise fit tables to a terminal.
    pd.set_option("display.max_columns", 20)
    np.random.seed(0)  # noqa: NPY002 (this is the generator that students' code draws from)
    return shell


def silence_descriptors() -> None:
    """Point the three standard descriptors at nothing."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(null, descriptor)
    os.close(null)


def run_job(shell: Shell, journal: mmap, folder: str, when_done: Callable[[], None]) -> NoReturn:
    code = Exit.BROKEN
    try:
        os.chdir(folder)
        os.environ.update(home_variables(folder))
        tempfile.tempdir = folder
        # Last, so that a student's own module is found and a submitted numpy.py is not.
        sys.path.append(folder)
        sys.dont_write_bytecode = True
        random.seed(0)
        carry_out(shell, json.loads(journal.readline()), journal.write)
        when_done()
    except SystemExit:
        code = Exit.CALLED_EXIT
    except MemoryError:
        code = Exit.OUT_OF_MEMORY
    finally:
        os._exit(code)


def carry_out(shell: Shell, job: dict[str, Any], write: Callable[[bytes], object]) -> None:
    """Follow the orders; SystemExit and MemoryError mean that the current one is lost."""
    shell.outputs = outputs = Outputs(write, job["output_room"])
    for kind, *details in job["orders"]:
        outputs.begin(shown=kind == "run")
        last_word = _capture(shell, *details) if kind == "capture" else _run(shell, *details)
        # These pages are never touched: asking for them only shows that they could be had.
        bytes(HEADROOM)
        outputs.end(_DONE if kind == "replay" else last_word)


def _run(shell: Shell, source: str, forgiving: bool = False) -> bytes:
    try:
        shell.run_source(source, forgiving)
    except BaseException as error:
        if isinstance(error, MemoryError) or (isinstance(error, SystemExit) and not forgiving):
            raise
        return encode(["error", *describe(error)])
    return _DONE


def _capture(shell: Shell, variable: str, form: Any) -> bytes:
    if variable not in shell.user_ns:
        return _DONE
    try:
        from polytutor.checking import Form

        line = encode(["answer", Form.from_data(form).capture(shell.user_ns[variable])])
    except (SystemExit, MemoryError):
        raise
    except BaseException as error:
        return encode(["error", *describe(error)])
    finally:
        shell.show_figures()  # which only closes them, as a capture shows nothing
    return line if len(line) <= MAX_EVENT_BYTES else _DONE
