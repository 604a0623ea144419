"""Learning management systems: every module here that defines a `SYSTEM` is one."""

import importlib
import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from polytutor.datasets.sheets import read_sheet
from polytutor.errors import InputError
from polytutor_autograder.course.people import squash
from polytutor_autograder.importing.download import Entry, may_be_work
from polytutor_autograder.importing.lms.base import HandIn, Listing, System
from polytutor_autograder.importing.table import Table


def systems() -> list[System]:
    """All systems, in the order in which to ask them."""
    names = (module.name for module in pkgutil.iter_modules(__path__, f"{__name__}."))
    modules = map(importlib.import_module, names)
    found = (module.SYSTEM for module in modules if hasattr(module, "SYSTEM"))
    return sorted(found, key=lambda system: system.order)


def read_download(entries: Sequence[Entry], assignment: str) -> tuple[System, list[HandIn]]:
    """The first system that accounts for half of the work in a download, and what it finds."""
    work = {entry for entry in entries if may_be_work(entry.path.name)}
    work = work or set(entries)
    for system in systems():
        hand_ins = system.hand_ins(entries, assignment)
        claimed = {file.entry for hand_in in hand_ins for file in hand_in.files}
        if hand_ins and 2 * len(claimed & work) >= len(work):
            break
    return system, hand_ins


def read_listing(path: Path) -> Listing:
    """The students in a roster or grade sheet, whichever system it came from."""
    known = {squash(heading) for system in systems() for heading in system.headings}
    table = Table(path, read_sheet(path, is_heading=lambda cell: squash(cell) in known))
    if not table.body:
        raise InputError(f"{path.name} has only one row. It needs headings, and students below.")
    for system in systems():
        listing = system.listing(table)
        totals = (
            {row.index for row in listing.rows if table.is_summary(row.index)} if listing else ()
        )
        if listing and (rows := [row for row in listing.rows if row.index not in totals]):
            return replace(listing, rows=rows, skipped=sorted([*listing.skipped, *totals]))
    raise InputError(
        f"No column of {path.name} says who the students are. It starts with "
        f"{', '.join(map(repr, table.headings[:6]))}; name one column 'id', 'username' or 'email'."
    )
