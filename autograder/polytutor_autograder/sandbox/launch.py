"""Starts Python afresh, with nothing of the instructor's variables, folder or import path."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import platformdirs

LIBRARIES = ("numpy", "scipy", "sympy", "pandas", "matplotlib", "IPython", "lark", "psutil")
# What the interpreter itself may need in order to start.
_KEPT = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")
_SINGLE_THREADED = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM")
_BOOTSTRAP = """
import importlib, json, sys
module, homes, settings = json.loads(sys.argv.pop())
sys.path += [home for home in homes if home not in sys.path]
importlib.import_module(module).main(**settings)
"""


def package_folder(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"Grading needs {name}. Install polytutor again.", name=name)
    return Path(spec.origin).parent


def start(
    module: str, settings: Mapping[str, Any], folder: Path, stdin: IO[bytes] | int, log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Run `main(**settings)` of a module of `inside`, without waiting for it."""
    packages = (*LIBRARIES, "polytutor", "polytutor_autograder")
    homes = list(dict.fromkeys(str(package_folder(name).parent) for name in packages))
    request = json.dumps([f"{__package__}.inside.{module}", homes, settings])
    return subprocess.Popen(
        [sys.executable, "-P", "-s", "-c", _BOOTSTRAP, request],
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=log,
        cwd=folder,
        env=_environment(folder),
        start_new_session=True,
    )


def failure(log: IO[bytes]) -> OSError:
    """The error for a process that ended before it had run any of a submission."""
    log.seek(0)
    last_words = log.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
    return OSError(f"The process that runs submissions failed: {last_words or 'it was killed'}")


def home_variables(folder: Path | str) -> dict[str, str]:
    """The variables that send a library's own files to the folder."""
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(folder))


def _environment(folder: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _KEPT if name in os.environ},
        **{f"{library}_THREADS": "1" for library in _SINGLE_THREADED},
        **home_variables(folder),
        "USER": "student",
        "PATH": os.defpath,
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "TZ": "UTC",
        # Each further arena would take 64 MB of a submission's address space.
        "MALLOC_ARENA_MAX": "1",
        "MPLBACKEND": f"module://{__package__}.inside.figures",
        # A lasting folder, because listing the system's fonts can take many seconds.
        "MPLCONFIGDIR": str(platformdirs.user_cache_path("polytutor") / "matplotlib"),
    }
