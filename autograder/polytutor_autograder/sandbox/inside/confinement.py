"""Takes away a process's rights, for good: Landlock, resource limits, capabilities and seccomp.

`Confinement` is the sandbox. `fence` is far less, as it must let any Jupyter kernel do its work.
"""

import ctypes
import errno
import fcntl
import json
import mmap
import os
import resource
import signal
import sys
import tempfile
import termios
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

import psutil
import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock import AccessFs
from py_landlock.abi import MIN_SCOPE_ABI, get_supported_fs, get_supported_scope
from py_landlock.prctl import set_no_new_privs
from pyseccomp import EQ, MASKED_EQ, Arg

from ..isolation import lessons_folder, without
from ..limits import HEADROOM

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
_UNFENCED = AccessFs.EXECUTE | AccessFs.READ_DIR | AccessFs.IOCTL_DEV
# nbgrader copies a submission's folder into its feedback, and would follow a link to a key.
_NEVER_IN_FENCE = AccessFs.MAKE_SYM | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK
# Any other system call fails with a PermissionError, unless `_allowed_calls` has it.
_ALLOWED = {
    "files, which Landlock guards": """
        read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek close
        close_range dup dup2 dup3 ftruncate fsync fdatasync fadvise64 stat lstat fstat newfstatat
        statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
        getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2""",
    "memory, which the address space limit guards": "brk munmap mremap mprotect",
    "waiting": """
        futex nanosleep clock_nanosleep pause poll ppoll select pselect6 sched_yield pipe pipe2
        restart_syscall""",
    "its own threads, signals and timers": """
        set_robust_list set_tid_address rseq exit exit_group rt_sigaction rt_sigprocmask
        rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack alarm getitimer
        setitimer""",
    "facts": """
        getpid gettid getppid getuid geteuid getgid getegid getgroups getrlimit getrusage times
        uname sysinfo getcpu sched_getaffinity getrandom time gettimeofday clock_gettime
        clock_getres""",
}
_CLONE_THREAD, _CLONE_FILES = 0x10000, 0x400
# Some builds of Python, such as conda-forge's, have no names for these.
_F_DUPFD_CLOEXEC, _MADV_FREE = 1030, 8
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
        self._scratch_rights = rights & (_READ | _WRITE)
        self._rules = [(str(p), _READ if p.is_dir() else AccessFs.READ_FILE) for p in readable]
        # scikit-learn reads its own process's list of libraries.
        self._rules += ("/proc/self/maps", AccessFs.READ_FILE), (os.devnull, AccessFs.WRITE_FILE)
        program = compile_filter(signals_are_scoped=abi >= MIN_SCOPE_ABI)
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
        _hide_lessons([*readable, root, Path("/proc")], rights & AccessFs.REFER)
        sys.path[:] = [
            entry
            for entry in sys.path
            if any(Path(entry).resolve().is_relative_to(path) for path in readable)
        ]

    def enter(self, folder: str) -> None:
        """Confine this process, which must have a single thread, to its scratch folder."""
        _restrict(self._handled, [*self._rules, (folder, self._scratch_rights)])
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


def fence(hidden: list[str], scratch: str, command: list[str]) -> NoReturn:
    """Become a program that may write only in a few folders, and cannot read the hidden ones."""
    secrets = [Path(path).resolve() for path in hidden]
    # Python may be installed inside the course.
    python = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    readable = [part for top in (Path("/"), *python) for part in without(top, secrets)]
    writable = [Path.cwd(), Path(scratch), Path("/dev")]
    temporary = Path(tempfile.gettempdir()).resolve()
    if not any(path.is_relative_to(temporary) for path in (*secrets, *python, Path(__file__))):
        writable.append(temporary)

    handled = get_supported_fs(landlock.get_abi_version()) & ~_UNFENCED
    rights = [(path, AccessFs.READ_FILE) for path in readable]
    rights += [(path, handled & ~_NEVER_IN_FENCE) for path in writable]
    _restrict(landlock.RulesetAttr(handled, 0, 0), rights)
    if not handled & AccessFs.TRUNCATE:
        _forbid_truncation()
    os.execvpe(command[0], command, os.environ | {"TMPDIR": scratch, "IPYTHONDIR": scratch})


def _hide_lessons(paths: list[Path], refer: int) -> None:
    """Restrict the server, and so its children, to reading the paths less the lessons.

    Landlock can only allow, so this takes a rule for each neighbour of the lessons' folder: in a
    wheel install, hundreds. That is why it is done once, in a layer of its own.
    """
    parts = (part for path in paths for part in without(path, [lessons_folder()]))
    # Any layer forbids moving a file between folders unless it says otherwise.
    rights = ((part, AccessFs.READ_FILE | (refer if part.is_dir() else 0)) for part in parts)
    _restrict(landlock.RulesetAttr(AccessFs.READ_FILE | refer, 0, 0), rights)


def _restrict(handled: landlock.RulesetAttr, allowed: Iterable[tuple[Path | str, int]]) -> None:
    """Deny this process the handled rights, but for those allowed on a file or in a folder."""
    set_no_new_privs()
    ruleset = landlock.create_ruleset(handled)
    for path, rights in allowed:
        try:
            descriptor = os.open(path, os.O_PATH)
        except FileNotFoundError:  # Such as a temporary file, gone since its folder was listed.
            continue
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights, descriptor))
        os.close(descriptor)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


def _allowed_calls(signals_are_scoped: bool) -> Iterator[tuple[str, *tuple[Arg, ...]]]:
    for names in _ALLOWED.values():
        yield from ((name,) for name in names.split())
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file opened for reading be truncated.
        yield name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0)
        for mode in (os.O_WRONLY, os.O_RDWR):
            yield name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode)
    # Shared pages can outlive their mapping, and so escape the limits on memory and disk.
    yield "mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0)
    for advice in (mmap.MADV_DONTNEED, _MADV_FREE, mmap.MADV_HUGEPAGE):
        yield "madvise", Arg(2, EQ, advice)
    # Threads, sharing the one limited table of descriptors; never processes.
    yield "clone", Arg(0, MASKED_EQ, _CLONE_THREAD | _CLONE_FILES, _CLONE_THREAD | _CLONE_FILES)
    yield "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0)
    # The other commands lock files, enlarge pipes, or send signals to other processes.
    for command in (fcntl.F_DUPFD, _F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        yield "fcntl", Arg(1, EQ, command)
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        yield "ioctl", Arg(1, EQ, request)
    if signals_are_scoped:
        yield from (("kill",), ("tgkill",))


def compile_filter(signals_are_scoped: bool) -> bytes:
    """The filter as BPF; signals are allowed only where Landlock keeps them within the process."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name, *conditions in _allowed_calls(signals_are_scoped):
        # An older libseccomp does not know the newest calls, which then stay denied.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(seccomp.ALLOW, name, *conditions)
    # A filter cannot see this call's flags. Told that it does not exist, libc uses `clone`.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _forbid_truncation() -> None:
    """Keep this process from emptying a file that it may not write, as Landlock does from 6.2."""
    rules, denied = seccomp.SyscallFilter(seccomp.ALLOW), seccomp.ERRNO(errno.EACCES)
    for name, flags in (("open", 1), ("openat", 2), ("open_by_handle_at", 2)):
        # To open a file for writing is Landlock's to refuse. These two modes do not ask to write.
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            truncating = Arg(flags, MASKED_EQ, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode)
            rules.add_rule(denied, name, truncating)
    rules.add_rule(denied, "truncate")
    # These open files with flags that a filter cannot see.
    for name in ("openat2", "io_uring_setup"):
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(seccomp.ERRNO(errno.ENOSYS), name)
    rules.load()


def _check(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


if __name__ == "__main__":
    fence(**json.loads(sys.argv[1]), command=sys.argv[2:])
