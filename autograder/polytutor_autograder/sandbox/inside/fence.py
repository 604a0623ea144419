"""Runs a program that may write only in a few folders, and cannot read the course.

It is far less than the sandbox, because it has to let any Jupyter kernel do its usual work.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

from ..isolation import without
from . import syscalls
from .confinement import in_turn, restrict

_FREE = AccessFs.EXECUTE | AccessFs.READ_DIR | AccessFs.IOCTL_DEV
# nbgrader copies a submission's folder into its feedback, and would follow a link to a key.
_NEVER = AccessFs.MAKE_SYM | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK


def main(hidden: list[str], scratch: str, command: list[str]) -> NoReturn:
    secrets = [Path(path).resolve() for path in hidden]
    # Python may be installed inside the course.
    python = [Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix)]
    readable = [part for top in (Path("/"), *python) for part in without(top, secrets)]
    writable = [Path.cwd(), Path(scratch), Path("/dev")]
    temporary = Path(tempfile.gettempdir()).resolve()
    if not any(path.is_relative_to(temporary) for path in (*secrets, *python, Path(__file__))):
        writable.append(temporary)

    handled = get_supported_fs(landlock.get_abi_version()) & ~_FREE
    rights = [(path, AccessFs.READ_FILE) for path in readable]
    rights += [(path, handled & ~_NEVER) for path in writable]
    set_no_new_privs()
    restrict(landlock.RulesetAttr(handled, 0, 0), in_turn(rights))
    if not handled & AccessFs.TRUNCATE:
        syscalls.forbid_truncation()
    os.execvpe(command[0], command, os.environ | {"TMPDIR": scratch, "IPYTHONDIR": scratch})


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]), command=sys.argv[2:])
