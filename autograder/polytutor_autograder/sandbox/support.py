"""Whether this system can isolate a submission."""

import platform
import sys
from functools import cache

from polytutor.errors import InputError


class IsolationError(InputError):
    """Submissions cannot be isolated here, so none is run."""


@cache
def isolation_problem() -> str | None:
    """Why this system offers no isolation, or None if it does."""
    if sys.platform != "linux":
        return f"isolation needs Linux, and this is {platform.system()}"

    import py_landlock

    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError as error:
        return f"isolation needs Landlock, which came with Linux 5.13 ({error})"
    try:
        import pyseccomp
    except (RuntimeError, OSError) as error:
        return f"isolation needs the system package libseccomp ({error})"
    # Level 1 is all that libseccomp reports when the kernel refuses the seccomp call.
    return None if pyseccomp.get_api() > 1 else "isolation needs seccomp, which this kernel lacks"
