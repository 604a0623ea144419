"""Whether this system can isolate a submission, and what an isolated one may read."""

import platform
import site
import sys
import sysconfig
import zoneinfo
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from polytutor.errors import InputError

LIBRARIES = ("numpy", "scipy", "sympy", "pandas", "matplotlib", "IPython", "lark", "psutil")
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "/etc/mime.types"),
    *("/dev/null", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)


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


def readable_paths(hidden: Iterable[Path]) -> list[Path]:
    """The Python environment's folders; raises IsolationError if one holds a hidden folder.

    `sys.path` and `sys.prefix` will not do: an editable install puts a whole checkout on the one,
    and a course may sit under the other.
    """
    wanted: list[Path | str] = [
        *_SYSTEM,
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        *(Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)),
        *zoneinfo.TZPATH,
        *(package_folder(name).parent for name in LIBRARIES),
        package_folder("polytutor"),
    ]
    paths = {Path(path).resolve() for path in wanted if Path(path).exists()}
    outermost = sorted(path for path in paths if paths.isdisjoint(path.parents))
    for folder in hidden:
        for path in outermost:
            if folder.resolve().is_relative_to(path):
                raise IsolationError(
                    f"{folder} cannot be hidden from submissions: it is inside {path}, "
                    "which their Python has to read. Move it somewhere else."
                )
    return outermost


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"Grading needs {name}. Install polytutor again.", name=name)
    return Path(spec.origin).parent


def lessons_folder() -> Path:
    """Where the built-in lessons are, with their solutions."""
    return (package_folder("polytutor") / "lessons").resolve()


def without(path: Path, secrets: list[Path]) -> Iterator[Path]:
    """The fewest paths that cover everything under `path` but the secrets."""
    if path in secrets:
        return
    if not any(secret.is_relative_to(path) for secret in secrets):
        yield path
        return
    try:
        entries = set(path.iterdir())
    except (PermissionError, FileNotFoundError):
        # A shared server often lets its users pass through /home, but not list it.
        entries = {each for secret in secrets for each in secret.parents if each.parent == path}
    for entry in entries - {path}:
        # A link is read where it points, and that place has to be allowed in its own right.
        if not entry.is_symlink():
            yield from without(entry, secrets)
