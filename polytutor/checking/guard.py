"""Calling a student's code so that it cannot raise, print, warn or loop for ever."""

import io
import sys
import sysconfig
import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any

CPU_SECONDS = 3.0  # counted in CPU time, so that a busy machine costs nobody a mark
PATIENCE = 5  # times as long on the clock, for code that waits

_LIBRARIES = (
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    str(Path(__file__).parent),
    "<frozen",
)


class TimeUp(BaseException):
    """The time limit has passed; no `except Exception` can hold this back."""

    def __init__(self, watch: "_Watch") -> None:
        self.watch = watch

    def __del__(self) -> None:
        # Python stops tracing once a tracer raises. If a bare `except:` drops this, trace again.
        if self.watch.running:
            sys._getframe(1).f_trace = self.watch.on_line
            sys.settrace(self.watch.on_call)


def attempt(job: Callable[[], Any]) -> tuple[Any, BaseException | None]:
    """The job's result and None, or None and what it raised, which is `TimeUp` if it ran on.

    Tracing works on every system and in any thread, but cannot stop one long call into C.
    """
    watch, earlier, sink = _Watch(), sys.gettrace(), _Sink()
    with warnings.catch_warnings(action="ignore"), redirect_stdout(sink), redirect_stderr(sink):
        sys.settrace(watch.on_call)
        try:
            return job(), None
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return None, error
        finally:
            watch.running = False
            sys.settrace(earlier)


class _Sink(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


class _Watch:
    """Looks at the clock at each call, and at each line outside the installed libraries."""

    def __init__(self) -> None:
        self.running = True
        self.start = time.monotonic()
        self.cpu_start = time.thread_time()

    def on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code is TimeUp.__del__.__code__:
            return None
        if frame.f_code.co_name == "exec_module":  # time spent importing is not the student's
            self.cpu_start = time.thread_time()
        self.on_line(frame, event, argument)
        return None if frame.f_code.co_filename.startswith(_LIBRARIES) else self.on_line

    def on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        waited = time.monotonic() - self.start
        late = waited > CPU_SECONDS and time.thread_time() - self.cpu_start > CPU_SECONDS
        if self.running and (late or waited > PATIENCE * CPU_SECONDS):
            raise TimeUp(self)
        return self.on_line
