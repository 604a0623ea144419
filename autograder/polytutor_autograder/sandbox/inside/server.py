"""The fork server: imports the libraries once, then forks a confined process for each request."""

import gc
import os
import select
import signal
import socket
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from .. import scratch
from ..journal import Writer
from . import orders, warming
from .confinement import Confinement
from .shell import Shell


def main(root: str, readable: list[str], memory: int, file_size: int, grader: int) -> NoReturn:
    requests = socket.socket(fileno=os.dup(0))
    gc.disable()
    shell = Shell.start()
    warming.warm(shell)
    warming.use_huge_pages()
    confinement = Confinement(Path(root), [Path(path) for path in readable], memory, file_size)
    # Frozen objects are never visited by the collector, so their pages stay shared after a fork.
    gc.freeze()
    gc.enable()

    child = None
    try:
        while request := _next_request(requests, grader):
            message, descriptors = request
            if descriptors:
                child = os.fork()
                if not child:
                    _be_child(shell, confinement, os.fsdecode(message), *descriptors)
                for descriptor in descriptors:
                    os.close(descriptor)
            elif child:
                code, child = _end(child), None
                requests.send(b"%d" % code)
    except ConnectionError:
        pass
    # The grader has died, so there is nobody else to tidy up.
    if child:
        _end(child)
    scratch.remove(Path(root))
    os._exit(0)


def _next_request(requests: socket.socket, grader: int) -> tuple[bytes, list[int]] | None:
    # A process that the grader forked can keep the socket open after the grader's death.
    while not select.select([requests], [], [], 1)[0]:
        if os.getppid() != grader:
            return None
    message, descriptors, _, _ = socket.recv_fds(requests, 4096, 2)
    return (message, descriptors) if message else None


def _end(child: int) -> int:
    os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _be_child(
    shell: Shell, confinement: Confinement, folder: str, journal_file: int, lifeline: int
) -> NoReturn:
    try:
        journal = Writer(journal_file)
        confinement.enter(folder)
        orders.silence_descriptors()
        lifeline = os.dup2(lifeline, 3)
        os.closerange(4, 2**20)
        os.write(lifeline, b"%10d" % os.getpid())
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
    orders.run_job(shell, journal, folder, when_done=lambda: os.close(lifeline))
