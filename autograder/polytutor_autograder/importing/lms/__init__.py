"""Learning management systems. To support another, add a module here that defines a `SYSTEM`."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from polytutor.datasets.sheets import read_sheet
from polytutor.errors import InputError
from polytutor_autograder.course.ledger import Attempt
from polytutor_autograder.course.people import Person, squash
from polytutor_autograder.importing.class_list import ClassList, Table


@dataclass(frozen=True)
class File:
    """One file of a download."""

    path: PurePosixPath  # as the download names it
    source: Path  # where its bytes are on disk
    modified: str = ""
    name: str = ""  # the path that the student gave it, without what the system added

    def named(self, name: str) -> "File":
        return replace(self, name=name)


@dataclass(frozen=True)
class HandIn:
    """Files from one student or group. Those with one key and `sequence` make up one attempt."""

    person: Person  # with one key
    files: Sequence[File]
    attempt: Attempt  # as much as the download says of it

    @property
    def key(self) -> str:
        return min(self.person.keys)

    def after(self, earlier: "HandIn") -> "HandIn":
        """This hand-in, with the files of an earlier one that belongs to the same attempt."""
        return replace(self, files=[*earlier.files, *self.files])


@dataclass(frozen=True)
class System:
    """How to read one system's downloads and sheets; each reader finds nothing in another's."""

    name: str
    order: int  # the looser its file names, the later a system is asked
    hand_ins: Callable[[Sequence[File], str], Iterable[HandIn]]  # given the assignment's name
    class_list: Callable[[Table], ClassList | None]
    own_files: str = ""  # a pattern for the names of files that it adds to a download
    headings: Sequence[str] = ()  # some that its sheets have, by which their header is found
    time_advice: str = ""  # how to supply hand-in times, if the download says nothing of lateness
    keys_in_sheet: bool = True  # whether its sheet can tell two students of one name apart


def systems() -> list[System]:
    """All systems, in the order in which to ask them."""
    names = (module.name for module in pkgutil.iter_modules(__path__, f"{__name__}."))
    return sorted((importlib.import_module(name).SYSTEM for name in names), key=lambda s: s.order)


def find_hand_ins(files: Sequence[File], assignment: str) -> tuple[System, list[HandIn]]:
    """The first system that accounts for half of the work in a download, and what it finds."""
    work = {file.source for file in files if may_be_work(file.path.name)}
    work = work or {file.source for file in files}
    for system in systems():
        hand_ins = list(system.hand_ins(files, assignment))
        claimed = {file.source for hand_in in hand_ins for file in hand_in.files}
        if hand_ins and 2 * len(claimed & work) >= len(work):
            break
    return system, hand_ins


def read_class_list(path: Path) -> ClassList:
    """The students in a roster or grade sheet, whichever system it came from."""
    known = {squash(heading) for system in systems() for heading in system.headings}
    table = Table(path, read_sheet(path, is_heading=lambda cell: squash(cell) in known))
    if not table.body:
        raise InputError(f"{path.name} has only one row. It needs headings, and students below.")
    for system in systems():
        found = system.class_list(table)
        if found and (rows := [row for row in found.rows if table.names_a_student(row)]):
            return replace(found, rows=rows)
    raise InputError(
        f"No column of {path.name} says who the students are. It starts with "
        f"{', '.join(map(repr, table.headings[:6]))}; name one column 'id', 'username' or 'email'."
    )


def is_notebook(file_name: str) -> bool:
    """Whether the name is a notebook's, perhaps with an ending that a browser added."""
    return file_name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt"))


def may_be_work(file_name: str) -> bool:
    """Whether the name is that of a notebook, or of a zip that could hold one."""
    return is_notebook(file_name) or file_name.lower().endswith(".zip")


def id_from_name(name: str, number: str) -> str:
    """A student id, for a system that gives none that lasts or that its sheet shows.

    >>> id_from_name("Jo Doe", "31337")
    'jo-doe-31337'
    """
    return "-".join([*re.split(r"[\s,_]+", name.lower()), number]).strip("-")
