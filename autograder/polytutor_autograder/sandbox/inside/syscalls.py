"""The system calls that a submission may make. Any other fails with a PermissionError."""

import errno
import fcntl
import mmap
import os
import tempfile
import termios
from collections.abc import Iterator

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, Arg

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


def _rules(signals_are_scoped: bool) -> Iterator[tuple[str, *tuple[Arg, ...]]]:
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
    for name, *conditions in _rules(signals_are_scoped):
        # An older libseccomp does not know the newest calls, which then stay denied.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(seccomp.ALLOW, name, *conditions)
    # A filter cannot see this call's flags. Told that it does not exist, libc uses `clone`.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def forbid_truncation() -> None:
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
