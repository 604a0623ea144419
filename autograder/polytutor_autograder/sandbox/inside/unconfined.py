"""The process that runs one submission where there is no sandbox."""

import faulthandler
import os
import threading
import time
from typing import NoReturn

import psutil

from ..journal import Writer
from . import orders
from .shell import Shell

_LONGEST_LIFE_SECONDS = 3600


def main(folder: str, grader: int) -> NoReturn:
    # On Windows, `mmap` takes descriptor 0 to mean no file at all.
    journal = Writer(os.dup(0))
    threading.Thread(target=_end_with, args=[psutil.Process(grader)], daemon=True).start()
    shell = Shell.start()
    orders.import_libraries()
    print(os.getpid(), flush=True)
    orders.silence_descriptors()
    # That thread cannot run during an endless loop in C code, but this watchdog can.
    faulthandler.dump_traceback_later(_LONGEST_LIFE_SECONDS, exit=True, file=2)
    orders.run_job(shell, journal, folder, when_done=lambda: None)


def _end_with(grader: psutil.Process) -> NoReturn:
    try:
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(1)
