"""Marking a saved lesson or paper by running it afresh, in a Python of its own."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from polytutor.errors import InputError
from polytutor.restarts import Stopped, run_without_stopped
from polytutor.tutor.record import SWITCH

_OPENS_WORKBOOK = re.compile(r"\b(workbook|exam|case)\(")


class NotALesson(InputError):
    """A notebook that holds no workbook to mark."""


def mark_notebook(path: Path, seconds: int) -> dict[str, Any]:
    """The marks of a notebook, which is left as it was; nothing is added to the student's record.

    A cell that runs too long or stops Python is left out, and the rest are run again.
    """
    cells = code_cells(path)
    reply, lost = run_without_stopped(
        cells, lambda numbers: _run({n: cells[n] for n in numbers}, path, seconds)
    )
    notes = [f"Code cell {number} {cause}; it was left out." for number, cause in lost.items()]
    rows = reply["exercises"]
    if not rows:
        raise InputError(f"{path} did not get as far as `wb = ...`; repair its first code cell.")
    return {
        "notebook": str(path),
        "score": sum(row["score"] for row in rows),
        "max_score": sum(row["max_score"] for row in rows),
        "exercises": rows,
        "notes": notes + reply["errors"],
        "feedback": reply["feedback"],
    }


def code_cells(path: Path) -> dict[str, tuple[str | None, str]]:
    """The id and source of each code cell, by its number."""
    try:
        cells = [c for c in json.loads(path.read_bytes())["cells"] if c["cell_type"] == "code"]
        found = {str(n): (c.get("id"), "".join(c["source"])) for n, c in enumerate(cells, start=1)}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{path} is not a Jupyter notebook, or is damaged.") from None
    if any("pt.paper(" in source for _, source in found.values()):
        raise NotALesson(f"{path} is an assignment, which only its instructor can mark.")
    if not any(_OPENS_WORKBOOK.search(source) for _, source in found.values()):
        raise NotALesson(f"{path} is not a polytutor lesson or paper: it has no `pt.workbook`.")
    return found


def _run(cells: dict[str, Any], path: Path, seconds: int) -> dict[str, Any]:
    """The marks that `polytutor.study.rerun` replies with; raises Stopped if a cell ends it."""
    with tempfile.TemporaryDirectory() as scratch:
        reply = Path(scratch, "reply.json")
        reply.write_text("{}")
        subprocess.run(
            [sys.executable, "-P", "-m", "polytutor.study.rerun", reply, str(seconds)],
            input=json.dumps(cells).encode(),
            cwd=path.parent,
            env=os.environ | {SWITCH: "off", "MPLBACKEND": "agg", "IPYTHONDIR": scratch},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        last: dict[str, Any] = json.loads(reply.read_text() or "{}")
    if "running" in last:
        raise Stopped({last["running"]: f"ran over {seconds} s or stopped Python"})
    if not last:
        raise InputError(f"{path} stopped Python before its answers could be read.")
    return last
