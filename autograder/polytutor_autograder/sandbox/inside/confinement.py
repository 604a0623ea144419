"""Takes away a process's rights, for good: Landlock, resource limits, capabilities and seccomp."""

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import psutil
import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import MIN_SCOPE_ABI, get_supported_fs, get_supported_scope
from py_landlock.prctl import set_no_new_privs

from ..isolation import lessons_folder, without
from ..steps import HEADROOM
from . import syscalls

MAX_OPEN_FILES = 64
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
# No links, devices, pipes or sockets: the grader has to measure and remove what is made.
_WRITE = (
    AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
    | AccessFs.REFER
)
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_CAPABILITY_VERSION_3 = 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Confinement:
    """Prepared once in the server, which itself loses sight of the lessons; a child `enter`s it."""

    def __init__(self, root: Path, readable: list[Path], memory: int, file_size: int) -> None:
        abi = landlock.get_abi_version()
        rights = get_supported_fs(abi)
        self._server = os.getpid()
        self._handled = landlock.RulesetAttr(rights, 0, get_supported_scope(abi))
        self._scratch_rights = int(rights & (_READ | _WRITE))
        self._rules = [
            rule(os.devnull, AccessFs.WRITE_FILE),
            *(rule(path, _READ if path.is_dir() else AccessFs.READ_FILE) for path in readable),
        ]
        program = syscalls.compile_filter(signals_are_scoped=abi >= MIN_SCOPE_ABI)
        self._filter = _FilterProgram(len(program) // 8, program)
        self._capabilities = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3), (ctypes.c_uint32 * 6)()
        self._limits = {
            resource.RLIMIT_AS: psutil.Process().memory_info().vms + memory + HEADROOM,
            resource.RLIMIT_FSIZE: file_size,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
            # Unlike 0, this also stops a core dump that would be piped to a program.
            resource.RLIMIT_CORE: 1,
            resource.RLIMIT_SIGPENDING: 64,
        }
        for limit, value in self._limits.items():
            ceiling = resource.getrlimit(limit)[1]
            self._limits[limit] = value if ceiling < 0 else min(value, ceiling)
        set_no_new_privs()
        _hide_lessons([*readable, root, Path("/proc")], rights & AccessFs.REFER)
        sys.path[:] = [
            entry
            for entry in sys.path
            if any(Path(entry).resolve().is_relative_to(path) for path in readable)
        ]

    def enter(self, folder: str) -> None:
        """Confine this process, which must have a single thread, to its scratch folder."""
        # scikit-learn reads its own process's list of libraries.
        own = rule(folder, self._scratch_rights), rule("/proc/self/maps", AccessFs.READ_FILE)
        restrict(self._handled, [*self._rules, *own])
        for limit, value in self._limits.items():
            resource.setrlimit(limit, (value, value))
        # Python ignores this signal, and a file that is too large should stop the cell.
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        _check(_libc.capset(*self._capabilities))
        _check(_libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        if os.getppid() != self._server:
            raise ProcessLookupError("the fork server has died")
        program = ctypes.addressof(self._filter)
        _check(_libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, program, 0, 0))


def _hide_lessons(paths: list[Path], refer: int) -> None:
    """Restrict the server, and so its children, to reading the paths less the lessons.

    Landlock can only allow, so this takes a rule for each neighbour of the lessons' folder: in a
    wheel install, hundreds. That is why it is done once, in a layer of its own.
    """
    parts = (part for path in paths for part in without(path, [lessons_folder()]))
    # Any layer forbids moving a file between folders unless it says otherwise.
    rights = ((part, AccessFs.READ_FILE | (refer if part.is_dir() else 0)) for part in parts)
    restrict(landlock.RulesetAttr(AccessFs.READ_FILE | refer, 0, 0), in_turn(rights))


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def rule(path: Path | str, rights: int) -> landlock.PathBeneathAttr:
    """A rule that allows these rights on a file, or on everything in a folder."""
    return landlock.PathBeneathAttr(rights, os.open(path, os.O_PATH))


def in_turn(rights: Iterable[tuple[Path, int]]) -> Iterator[landlock.PathBeneathAttr]:
    """Rules for more paths than a process may have open at once."""
    for path, allowed in rights:
        try:
            each = rule(path, allowed)
        except FileNotFoundError:  # Such as a temporary file, gone since its folder was listed.
            continue
        yield each
        os.close(each.parent_fd)


def restrict(handled: landlock.RulesetAttr, rules: Iterable[landlock.PathBeneathAttr]) -> None:
    """Deny this process the handled rights, except where a rule allows them."""
    ruleset = landlock.create_ruleset(handled)
    for each in rules:
        landlock.add_rule(ruleset, each)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)
