"""The program behind `polytutor check`: runs a notebook's cells, showing nothing, and marks it.

It reads the cells from standard input, and is given a file for its replies and a cell's seconds.
"""

import faulthandler
import json
import os
import sys
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from polytutor.checking.question import PRELUDE
from polytutor.study.feedback import plain
from polytutor.study.workbook import open_workbooks


class _Shell(InteractiveShell):
    """IPython with no screen and no way out."""

    def enable_gui(self, gui: str | None = None) -> None:
        """Let `%matplotlib inline` pass."""

    def ask_exit(self) -> None:
        """Let `exit()` pass."""


def main(reply: Path, seconds: int) -> None:
    """Run the cells, saying before each which it is, and reply with the marks."""
    cells = json.load(sys.stdin)
    sys.path.insert(0, "")  # as in a kernel, the student's own modules can be imported
    shell = _Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    # Drawing the figures would take most of the time.
    vars(shell.display_formatter)["format"] = lambda *_, **__: ({}, {})
    exec(PRELUDE, {})  # so that loading the libraries is not charged to a cell's time
    for number, (cell_id, source) in cells.items():
        reply.write_text(json.dumps({"running": number}))
        faulthandler.dump_traceback_later(seconds, exit=True, file=sys.__stderr__ or 2)
        shell.run_cell(source, store_history=True, cell_id=cell_id)
        sys.modules["matplotlib.pyplot"].close("all")  # as a notebook does when a cell ends
    faulthandler.cancel_dump_traceback_later()
    reply.write_text(json.dumps(_marks(shell.user_ns)))


def _marks(variables: dict[str, Any]) -> dict[str, Any]:
    books = open_workbooks(variables)
    rows = {row["id"]: row for book in books for row in book.results(variables)}
    entries = [entry for book in books for entry in book.entries]
    errors = [
        f"The cell for {entry.question.slug} ends in an error ({entry.error}). Run it to see why."
        for entry in entries
        if entry.error
    ]
    begun = any(entry.marks.status != "blank" for entry in entries)
    feedback = "\n\n".join(plain(book.report()) for book in books) if begun else ""
    return {"exercises": list(rows.values()), "errors": errors, "feedback": feedback}


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
    os._exit(0)  # without waiting for any thread that a cell has left running
