"""Which cells a variable's value was made from.

The kernel follows the cells as they are run, and the grader follows them as they were saved. Each
ends with a set of links, one for every variable that one cell passed to another on the way to the
answer: what compilers call use-definition chains. A record is current if the two sets agree.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from polytutor.records.statements import CELLS_REMEMBERED, Call, Function, statements

ANSWER = "answer"
"""Stands for the reader in a value's last link."""
AGAIN = "+"
"""Joins a count to a cell's fingerprint, for a run that built on earlier runs of the same code."""
UNREPEATABLE = "unrepeatable"
"""Stands for a run that says nothing of its code, such as one that was interrupted."""

# Every notebook imports these in its set-up, so to import one again changes nothing.
LIBRARIES = frozenset({"np", "pd", "plt", "sp", "pt"})


class Link(NamedTuple):
    """The cell `giver` set the variable `name`, and `reader` used it; cells are fingerprints."""

    giver: str
    name: str
    reader: str


def fingerprint(text: str) -> str:
    r"""A short digest of text, whatever its line ends and its trailing white space.

    >>> fingerprint("a = 1 \r\nb = 2\n") == fingerprint("a = 1\nb = 2") != fingerprint("a = 2")
    True
    """
    lines = "\n".join(line.rstrip() for line in text.strip().split("\n"))
    return hashlib.sha256(lines.encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class Run:
    """One run of a cell."""

    cell: str
    sets: frozenset[str]
    """The variables that it set or changed."""
    inputs: tuple[tuple[str, Run], ...]
    """Each variable that it read, with a run that set it."""
    deferred: frozenset[str]
    """The variables that its functions will read when they are called."""


class Provenance:
    """Follows cells in the order in which they run.

    >>> history = Provenance()
    >>> for cell, source in enumerate(["a = 1", "b = 2", "c = [a]", "c.append(0)"]):
    ...     _ = history.add(str(cell), source)
    >>> sorted(map(tuple, history.links("c")))
    [('0', 'a', '2'), ('2', 'c', '3'), ('3', 'c', 'answer')]
    """

    def __init__(self) -> None:
        self.givers: dict[str, tuple[Run, ...]] = {}
        """The runs that made each variable what it is now."""
        self._cells: set[str] = set()
        self._modules = {*LIBRARIES, "paper"}
        self._functions: dict[str, Function] = {}
        self._sharing: dict[str, set[str]] = {}
        """For a variable whose value has other names, all of them."""

    def add(
        self,
        cell: str,
        source: str,
        also_read: Set[str] = frozenset(),
        perhaps_set: Set[str] = frozenset(),
    ) -> Run:
        """Follow one cell.

        A kernel may know more than the source tells: the cell `also_read` some variables, and
        those in `perhaps_set` may owe their values to it, to earlier cells, or to both.
        """
        effects = _effects(source)
        self._modules = self._modules - effects.binds | effects.imports
        changed = (effects.changes | self._follow_calls(source)) - self._modules
        other_names = self._follow_sharing(source, changed) - self._modules - effects.binds
        changed |= other_names
        reads = effects.needs | also_read | other_names
        if not all(each.defines for each in statements(source)):
            reads |= self.called_with(reads | effects.deferred) - effects.binds
        bound = set[str]()
        for each in statements(source):
            # A function that is called here may read a variable that the cell only sets below.
            if called := {call.function for call in each.calls} - bound:
                reads |= self.called_with(called) - bound
            bound |= each.binds
        inputs = self._inputs(reads - {"paper"})
        if cell in self._cells:
            # A cell such as `n += 1` gives something else each time that it builds on itself.
            earlier = sum(run.cell.startswith(cell) for run in _ancestors(inputs))
            cell = f"{cell}{AGAIN}{earlier}" if earlier else cell
        self._cells.add(cell)
        touched = effects.binds | changed | perhaps_set
        run = Run(cell, touched, inputs, effects.deferred)
        for name in touched:
            self.givers[name] = (*self.givers.get(name, ()), run) if name in perhaps_set else (run,)
        for name in effects.imports & LIBRARIES:
            del self.givers[name]
        return run

    def links(self, name: str) -> frozenset[Link]:
        """All the links that lead to a variable's present value."""
        inputs = self._inputs(self.called_with({name}))
        readers = [(ANSWER, inputs), *((run.cell, run.inputs) for run in _ancestors(inputs))]
        return frozenset(
            Link(giver.cell, variable, reader)
            for reader, read in readers
            for variable, giver in read
        )

    def _follow_sharing(self, source: str, changed: Set[str]) -> set[str]:
        """Learn which variables share a value, and return the other names of those `changed`."""
        others = set[str]()
        for each in statements(source):
            others.update(*(self._sharing.get(name, ()) for name in each.changes & changed))
            for name in each.binds & self._sharing.keys():
                self._sharing.pop(name).discard(name)
            for names in each.sharing:
                group = set(names).union(*(self._sharing.get(name, ()) for name in names))
                self._sharing |= dict.fromkeys(group, group)
        return others.union(*(self._sharing.get(name, ()) for name in changed)) - changed

    def _follow_calls(self, source: str) -> set[str]:
        """Learn a cell's functions, and return the variables that it changes by calling any."""
        changed = set[str]()
        for each in statements(source):
            for name in each.binds & self._functions.keys():
                del self._functions[name]
            for function in each.functions:
                changes = {*function.changes, *self._changed_by(function.calls)} - function.own
                self._functions[function.name] = function._replace(changes=frozenset(changes))
            changed.update(self._changed_by(each.calls))
        return changed

    def _changed_by(self, calls: Iterable[Call]) -> Iterator[str]:
        for call in calls:
            if function := self._functions.get(call.function):
                yield from function.changes.difference(function.parameters)
                by_position: dict[int | str, str] = dict(enumerate(function.parameters))
                for key, variable in call.passed:
                    if by_position.get(key, key) in function.changes:
                        yield variable

    def _inputs(self, names: Iterable[str]) -> tuple[tuple[str, Run], ...]:
        return tuple((name, run) for name in names for run in self.givers.get(name, ()))

    def called_with(self, names: Set[str]) -> set[str]:
        """These variables, and all that the functions among them would read."""
        found, waiting, seen = set(names), list(names), set()
        while waiting:
            for run in self.givers.get(waiting.pop(), ()):
                if run not in seen:
                    seen.add(run)
                    waiting += run.deferred - found
                    found |= run.deferred
        return found


def _ancestors(inputs: Iterable[tuple[str, Run]]) -> set[Run]:
    """The runs that gave these inputs, those that gave theirs, and so on."""
    found, waiting = set[Run](), [run for _, run in inputs]
    while waiting:
        if (run := waiting.pop()) not in found:
            found.add(run)
            waiting += (giver for _, giver in run.inputs)
    return found


class _Effects(NamedTuple):
    """The fields of a `Statement`, for a whole cell."""

    binds: frozenset[str]
    needs: frozenset[str]
    deferred: frozenset[str]
    changes: frozenset[str]
    imports: frozenset[str]


@lru_cache(maxsize=CELLS_REMEMBERED)
def _effects(source: str) -> _Effects:
    binds, needs, deferred, changes, imports = (set[str]() for _ in _Effects._fields)
    for each in statements(source):
        needs |= each.needs - binds
        deferred |= each.reads - each.needs
        changes |= each.changes
        binds |= each.binds
        imports -= each.binds
        imports |= each.imports
    return _Effects(*map(frozenset, (binds, needs, deferred, changes, imports)))
