"""Each guard, against files, sockets and processes that the test itself sets up."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import polytutor
from polytutor_autograder.sandbox import IsolationError, Runner
from polytutor_autograder.sandbox import isolation as support
from tests.autograder.sandbox.helper import error, run, shown

PRELUDE = """
import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, sys
libc = ctypes.CDLL(None, use_errno=True)
def check(result):
    if result == -1:
        raise OSError(ctypes.get_errno(), "refused")
"""


def refused(runner, source, **names):
    (result,) = run(runner, PRELUDE + f"globals().update({names!r})\n{source}")
    return error(result) == "PermissionError"


@pytest.fixture(scope="module")
def bystander():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        yield psutil.Process(process.pid)


@pytest.mark.parametrize(
    "attempt",
    [
        "open(file).read()",
        "os.listdir(folder)",
        "os.chdir(folder); open('gradebook.db').read()",
        "open(f'/proc/self/fd/{os.open(file, os.O_PATH)}').read()",
        "open(file, 'a')",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(file, 0)",
        "os.remove(file)",
        "os.rename(file, 'mine')",
        "os.link(file, 'mine')",
        "os.symlink(file, 'mine')",
        "open(folder + '/new', 'w')",
        "os.mkdir(folder + '/new')",
        "os.chmod(file, 0o777)",
        "os.chown(file, os.getuid(), os.getgid())",
        "os.utime(file, (0, 0))",
        "os.setxattr(file, 'user.mark', b'10')",
        "os.listxattr(file)",
        "check(libc.inotify_init())",
        "open('../beside', 'w')",
        "os.listdir('..')",
        "os.mkfifo('pipe')",
    ],
)
def test_the_course_can_be_neither_read_nor_changed(runner, tmp_path, attempt):
    file = tmp_path / "gradebook.db"
    file.write_bytes(b"marks")
    before = file.stat()
    assert refused(runner, attempt, file=str(file), folder=str(tmp_path))
    assert (list(tmp_path.iterdir()), file.stat()) == ([file], before)
    assert file.read_bytes() == b"marks"


def test_the_environment_is_read_only_and_holds_no_solutions(runner):
    package = Path(polytutor.__file__).parent
    assert not refused(runner, "open(file).read()", file=polytutor.__file__)
    assert refused(runner, "open(file, 'r+')", file=polytutor.__file__)
    assert refused(runner, "open(file)", file=str(package / "lessons" / "__init__.py"))
    assert refused(runner, "open(file)", file=__file__)
    (imported,) = run(runner, "from polytutor.lessons import load")
    assert error(imported) == "PermissionError"
    loaded = "import sys\n[name for name in sys.modules if 'lessons' in name or 'nbgrader' in name]"
    assert shown(run(runner, loaded)[0]) == "[]"


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, getattr(socket, "AF_UNIX", None)])
def test_there_is_no_network(runner, tmp_path, family, kind):
    with socket.socket(family, kind) as listener:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else str(tmp_path / "s"))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        attempt = f"s = socket.socket({family:d}, {kind:d}); s.connect(address); s.send(b'x')"
        assert refused(runner, attempt, address=listener.getsockname())
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.kill(pid, signal.SIGKILL)",
        "os.kill(os.getppid(), 0)",
        "check(libc.tgkill(pid, pid, 9))",
        "check(libc.sigqueue(pid, 9, None))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        "check(libc.ptrace(16, pid, None, None))",
        "check(libc.process_vm_readv(pid, None, 0, None, 0, 0))",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (1, 1))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "os.sched_setaffinity(pid, [0])",
        "open(f'/proc/{pid}/environ')",
        "open(f'/proc/{pid}/cmdline')",
        "open(f'/proc/{pid}/maps')",
        "os.listdir('/proc')",
        "open(f'/proc/{pid}/mem', 'rb')",
        "os.readlink(f'/proc/{pid}/cwd')",
    ],
)
def test_other_processes_are_out_of_reach(runner, bystander, attempt):
    assert refused(runner, attempt, pid=bystander.pid)
    assert bystander.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_RUNNING)


@pytest.mark.parametrize(
    "attempt",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-V'])",
        "os.posix_spawn(sys.executable, ['python', '-V'], {})",
        "os.execv(sys.executable, ['python', '-V'])",
        "check(libc.unshare(0x10000000))",
        "check(libc.syscall(425, 1, ctypes.create_string_buffer(120)))  # io_uring_setup",
        "check(libc.shmget(0, 4096, 0o600))",
        "check(libc.msgget(0, 0o600))",
        "check(libc.memfd_create(b'a', 0))",
        "mmap.mmap(-1, 4096)",
        "check(libc.fallocate(os.open('f', os.O_CREAT | os.O_RDWR), 1, 0, 4096))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETPIPE_SZ, 2**20)",
        "check(libc.setrlimit(resource.RLIMIT_AS, (ctypes.c_long * 2)(-1, -1)))",
        "check(libc.prctl(1, 0, 0, 0, 0))  # to outlive the server",
        "socket.socketpair()",
    ],
)
def test_there_is_no_way_round_the_limits(runner, attempt):
    assert refused(runner, attempt)


def test_nothing_is_inherited(runner):
    descriptors = """
import os
[os.readlink(path)[:5] for n in range(999) if os.path.lexists(path := f"/proc/self/fd/{n}")]
"""
    capable = "os.mkdir('d', 0); open('d/f', 'w')"
    opened, variable, rights = run(runner, descriptors, "'COURSE_TOKEN' in os.environ", capable)
    assert shown(opened) == "['/dev/', '/dev/', '/dev/', 'pipe:']"
    assert shown(variable) == "False"
    assert error(rights) == "PermissionError"


def test_nothing_carries_over(runner):
    leave = "import os, numpy\nnumpy.pi = 3; x = 1; open('f', 'w').close(); os.getcwd()"
    folder = Path(shown(run(runner, leave)[0]).strip("'"))
    assert not folder.exists()
    look = "import os, numpy\nnumpy.pi > 3, 'x' in dir(), os.listdir()"
    assert shown(run(runner, look)[0]) == "(True, False, [])"


def test_an_old_kernels_filter_denies_signals(isolation):
    from polytutor_autograder.sandbox.inside.confinement import compile_filter

    program = compile_filter(signals_are_scoped=False)
    script = f"""
import ctypes, os, struct
libc, program = ctypes.CDLL(None), ctypes.create_string_buffer({program!r})
libc.prctl(38, 1, 0, 0, 0)
libc.prctl(22, 2, struct.pack("HP", {len(program) // 8}, ctypes.addressof(program)), 0, 0)
os.kill(os.getpid(), 0)
"""
    assert (
        b"PermissionError"
        in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr
    )


def test_a_course_that_cannot_be_hidden_is_refused(isolation):
    with pytest.raises(IsolationError, match="cannot be hidden"):
        Runner(course=Path(os.__file__).parent / "course")


def test_a_course_may_hold_the_environment_or_sit_beside_it(isolation):
    prefix, checkout = Path(sys.prefix), Path(__file__).parents[3]
    assert support.readable_paths([prefix / "course", prefix.parent, checkout / "course"])


def test_an_installed_packages_lessons_are_carved_out(tmp_path):
    for name in ("numpy", "polytutor/algebra", "polytutor/lessons"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "polytutor")
    parts = support.without(tmp_path, [tmp_path / "polytutor/lessons"])
    assert sorted(parts) == [tmp_path / "numpy", tmp_path / "polytutor/algebra"]


def test_without_isolation_nothing_is_run(monkeypatch):
    monkeypatch.setattr(support.sys, "platform", "darwin")
    monkeypatch.setattr(support.platform, "system", lambda: "Darwin")
    support.isolation_problem.cache_clear()
    try:
        with pytest.raises(IsolationError, match=r"this is Darwin"):
            Runner()
    finally:
        support.isolation_problem.cache_clear()
