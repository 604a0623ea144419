"""Takes away a process's rights, for good: Landlock, resource limits, capabilities and seccomp."""

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Iterable
from pathlib import Path

import psutil
import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import MIN_SCOPE_ABI, get_supported_fs, get_supported_scope
from py_landlock.prctl import set_no_new_privs

from ..launch import package_folder
from ..readable import without
from . import syscalls
from .work import HEADROOM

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
    """Made once in the server, whose own reading it restricts; each child then `enter`s it."""

    def __init__(self, root: Path, readable: list[Path], memory: int, file_size: int) -> None:
        abi = landlock.get_abi_version()
        rights = get_supported_fs(abi)
        self._server = os.getpid()
        self._scope = int(get_supported_scope(abi))
        self._changes = int(rights & ~_READ)
        self._scratch_rights = int(rights & _WRITE)
        self._null = os.open(os.devnull, os.O_PATH)
        program = syscalls.compile_filter(signals_are_scoped=abi >= MIN_SCOPE_ABI)
        self._filter = _FilterProgram(len(program) // 8, program)
        self._capabilities = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3), (ctypes.c_uint32 * 6)()
        self._limits = {
            resource.RLIMIT_AS: psutil.Process().memory_info().vms + memory + HEADROOM,
            resource.RLIMIT_FSIZE: file_size,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_SIGPENDING: 64,
        }
        for limit, value in self._limits.items():
            ceiling = resource.getrlimit(limit)[1]
            self._limits[limit] = value if ceiling < 0 else min(value, ceiling)
        set_no_new_privs()
        _restrict_reading(root, readable, rights & (_READ | AccessFs.REFER))

    def enter(self, folder: str) -> None:
        """Confine this process, which must have a single thread, to its scratch folder."""
        _restrict(
            self._changes,
            self._scope,
            [(os.open(folder, os.O_PATH), self._scratch_rights), (self._null, AccessFs.WRITE_FILE)],
        )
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


def _restrict_reading(root: Path, readable: list[Path], rights: AccessFs) -> None:
    """Allow reading only the environment, less the solutions, and the scratch folders' root."""
    secrets = [(package_folder("polytutor") / "lessons").resolve()]
    rules = [(root, rights)]
    # Importing needs to list the folders above the lessons, which gives away only names.
    rules += [(path, AccessFs.READ_DIR) for path in readable if path.is_dir()]
    rules += [(part, AccessFs.READ_FILE) for path in readable for part in without(path, secrets)]
    _restrict(rights, 0, ((os.open(path, os.O_PATH), allowed) for path, allowed in rules))
    sys.path[:] = [
        entry
        for entry in sys.path
        if any(Path(entry).resolve().is_relative_to(path) for path in readable)
    ]


def _restrict(handled: int, scope: int, rules: Iterable[tuple[int, int]]) -> None:
    """Deny the handled rights except beneath the rules' descriptors, which are then closed."""
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled, 0, scope))
    for descriptor, allowed in rules:
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed, descriptor))
        os.close(descriptor)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
