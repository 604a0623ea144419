"""Running cells again without one that hung or crashed, for `check` and for the grader."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

Cell = TypeVar("Cell")
Result = TypeVar("Result")


class Stopped(Exception):
    """A run ended early. `lost` has the cells that the next must go without, each with why."""

    def __init__(self, lost: Mapping[Any, str]) -> None:
        self.lost = lost


def run_without_stopped(
    cells: Iterable[Cell], run: Callable[[list[Cell]], Result]
) -> tuple[Result, dict[Cell, str]]:
    """The result of the first run to reach its end, and why each lost cell was left out of it.

    Each run starts afresh, so a lost cell leaves nothing half done for the others to find.

    >>> def total(cells):
    ...     if "exit()" in cells:
    ...         raise Stopped({"exit()": "stopped Python"})
    ...     return sum(map(int, cells))
    >>> run_without_stopped(["1", "exit()", "2"], total)
    (3, {'exit()': 'stopped Python'})
    """
    kept, lost = list(cells), dict[Cell, str]()
    while True:
        try:
            return run(kept), lost
        except Stopped as stop:
            lost.update(stop.lost)
            kept = [cell for cell in kept if cell not in lost]
