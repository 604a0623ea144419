"""The notebook cell that is running now."""

from dataclasses import dataclass
from typing import Any

from polytutor.live import current_shell


@dataclass(frozen=True, eq=False)
class RunningCell:
    """One run of a cell. JupyterLab tells its id in the notebook; other front ends may not."""

    source: str = ""
    id: str | None = None


_running = RunningCell()


def running_cell() -> RunningCell:
    """The cell being run, which is empty outside Jupyter and until `follow_cells` is called."""
    return _running


def follow_cells() -> None:
    """From the next cell on, know which is running."""
    shell = current_shell()
    if shell and _on_start not in shell.events.callbacks["pre_run_cell"]:
        shell.events.register("pre_run_cell", _on_start)


def _on_start(info: Any) -> None:
    global _running
    _running = RunningCell(info.raw_cell, getattr(info, "cell_id", None))
