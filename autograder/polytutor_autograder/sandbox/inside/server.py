"""The fork server: warms up the libraries once, then forks a confined process for each request."""

import contextlib
import ctypes
import gc
import importlib
import os
import pkgutil
import select
import signal
import socket
import sys
import traceback
from mmap import mmap
from pathlib import Path
from typing import Any, NoReturn

import psutil

from polytutor.checking import Form

from ..hosts import remove
from . import orders
from .confinement import Confinement
from .shell import Shell

_HUGE_PAGE, _MADV_COLLAPSE = 2**21, 25
# All of polytutor that a graded notebook can touch. The lessons hold solutions, and stay out.
_PACKAGES = ("notation", "algebra", "checking", "datasets", "regression", "plots")
_REHEARSAL = (
    """
import numpy as np, pandas as pd, matplotlib.pyplot as plt, sympy as sp, polytutor as pt
import scipy.linalg, scipy.special, polytutor.study.paper
""",
    "x = sp.Symbol('x'); f = sp.expand((x - sp.Rational(1, 2)) ** 3 + 0.5 * x); f",
    "sp.solve(f.diff(x), x), sp.simplify(f.subs(x, 2)), sp.factor(x**2 - 1), sp.lambdify(x, f)",
    "t = np.linspace(0, 1, 9); print(t, 1); np.polyfit(t, t**2, 2), np.float64(1), {'a': [1.5]}",
    "table = pd.DataFrame({'t': t, 'g': list('abcabcabc')}); print(table.describe()); table",
    "f = pt.Polynomial([2, 0.6, -0.05]); f.change(2, 3), f.turning_points(); f.centered_at(3)",
    "pt.fit(t, np.sin(t), degree=2).summary()",
    "pt.fit_formula('y ~ poly(t, 2) + g', table.assign(y=np.sin(t))).summary()",
    "[len(pt.datasets.load(name)) for name in pt.datasets.NAMES]",
    "plt.plot(t, t, label='a'); plt.scatter(t, t); plt.xlabel('x'); plt.title('y'); plt.legend()",
    "%matplotlib inline\n1 / 0",
)
# Python specialises code once it has run several times. Every child would otherwise do that anew.
_REPEATS = 10
_ROUTINE = """
b0, b1, b2, c, x, z = sp.symbols("b0 b1 b2 c x z")
expression = sp.expand(b0 + b1 * (x - n) + 0.5 * n * b2 * (c + z) ** 3 - x / n).diff(x) + x**n
number = float(expression.subs({"b1": 0.5, x: n}))
numbers = [np.array([1, n]) ** 2, (0.5, number)]
function = lambda x: x**2
print(number); display(numbers); number
"""
_FORMS = [Form(kind) for kind in ("number", "numbers", "expression")] + [
    Form("function", probes=((1,),))
]


def main(root: str, readable: list[str], memory: int, file_size: int, grader: int) -> NoReturn:
    requests = socket.socket(fileno=os.dup(0))
    gc.disable()
    shell = orders.start_shell()
    _warm(shell)
    _use_huge_pages()
    confinement = Confinement(Path(root), [Path(path) for path in readable], memory, file_size)
    # Frozen objects are never visited by the collector, so their pages stay shared after a fork.
    gc.freeze()
    gc.enable()

    child = code = 0
    with contextlib.suppress(ConnectionError):
        while request := _next_request(requests, grader):
            if child:  # Every request ends the present process.
                code, child = _end(child), 0
            message, descriptors = request
            if descriptors and not (child := os.fork()):
                _be_child(shell, confinement, os.fsdecode(message), *descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
            if message == b"stop and report":
                requests.send(b"%d" % code)
    # The grader has died, so there is nobody else to tidy up.
    if child:
        _end(child)
    remove(Path(root))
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
        journal = mmap(journal_file, 0)  # which needs no open descriptor once it is made
        confinement.enter(folder)
        orders.silence_descriptors()
        lifeline = os.dup2(lifeline, 3)
        os.closerange(4, 2**20)
        os.write(lifeline, b"%10d" % os.getpid())
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(1)
    orders.run_job(shell, journal, folder, when_done=lambda: os.close(lifeline))


def _warm(shell: Shell) -> None:
    """Load and exercise what notebooks use, so that no submission pays for a first call."""
    for package in _PACKAGES:
        _import_tree(f"polytutor.{package}")
    namespace, streams = dict(shell.user_ns), (sys.stdout, sys.stderr)
    rehearsal: list[list[Any]] = [["run", source] for source in _REHEARSAL]
    for n in range(2, 2 + _REPEATS):
        rehearsal.append(["run", f"n = {n}{_ROUTINE}"])
        rehearsal += [["capture", form.kind, form.to_data()] for form in _FORMS]
    orders.carry_out(shell, {"orders": rehearsal, "output_room": 2**20}, lambda line: None)
    sys.stdout, sys.stderr = streams
    shell.user_ns.clear()
    shell.user_ns.update(namespace)
    shell.cells_run = 0


def _use_huge_pages() -> None:
    """Ask Linux to gather the heap into huge pages, which makes forks and exits cheaper."""
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
    for region in psutil.Process().memory_maps(grouped=False):
        if region.path in ("[anon]", "[heap]") and region.anonymous >= max(
            _HUGE_PAGE, region.size / 2
        ):
            start, end = (int(address, 16) for address in region.addr.split("-"))
            madvise(start, end - start, _MADV_COLLAPSE)


def _import_tree(package: str) -> None:
    # A module that fails to import fails again, visibly, in the cell that needs it.
    with contextlib.suppress(Exception):
        for module in pkgutil.iter_modules(
            getattr(importlib.import_module(package), "__path__", [])
        ):
            _import_tree(f"{package}.{module.name}")
