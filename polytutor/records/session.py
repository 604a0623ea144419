"""Following a student's kernel from cell to cell, in whatever order they run them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from numbers import Number
from typing import Any

from polytutor.records.contents import can_change, checksum
from polytutor.records.provenance import LIBRARIES, UNREPEATABLE, Provenance, fingerprint
from polytutor.records.statements import (
    LAST_OUTPUTS,
    Statement,
    bound_in,
    read_in,
    statements,
    words_in,
)

# These tell of the student's computer or patience, and the same cell may well run for the grader.
_NOT_THE_CODES_FAULT = (KeyboardInterrupt, ImportError, OSError, MemoryError, NotImplementedError)
# These calls of statsmodels, patsy and pandas look up variables that are named in their text.
_EVALUATES_TEXT = re.compile(r"\b(?:smf\.\w+|ols|glm|from_formula|dmatri\w+|eval|query)\(")
_UP_TO_LAST_LOAD = re.compile(r"(?ms).*^(?:%run |from \S+ import \*)[^\n]*")


class Session:
    """A kernel's variables, and the cells that each was made from."""

    def __init__(self, namespace: dict[str, Any], earlier_cells: Iterable[str] = ()) -> None:
        self.namespace = namespace
        self.provenance = Provenance()
        for source in earlier_cells:
            self.provenance.add(fingerprint(source), source)
        self._forget(self.provenance.givers.keys() - namespace.keys())
        self._versions: dict[object, str] = {}
        self._edited: set[str] = set()
        self._loaded: dict[tuple[object, str], set[str]] = defaultdict(set)
        """What `%run` and star imports have created, by their cell and its lines down to them."""
        self.begin("")

    def begin(self, source: str) -> None:
        """Note the variables before a cell runs."""
        self._before = dict(self.namespace)
        known = self.provenance.givers.keys() & self.namespace.keys() - {"paper"}
        changeable = {name for name in known if can_change(self.namespace[name])}
        # A change through one variable may show in any other, such as a list that holds it.
        watched = changeable if changeable & self.provenance.called_with(read_in(source)) else ()
        self._checksums = {name: checksum(self.namespace[name]) for name in watched}

    def assign(self, values: dict[str, Any]) -> None:
        """Set variables, without their being taken for the work of the cell that is running."""
        self.namespace.update(values)
        self._before.update(values)
        for name in values.keys() & self._checksums:
            self._checksums[name] = checksum(values[name])

    def end(
        self, source: str, error: BaseException | None, identity: object, givens: str = ""
    ) -> frozenset[str]:
        """Follow a cell that has run, and return the variables that it set or changed.

        `identity` is the same for each run of one cell, however the cell is edited in between.
        If it starts with an exercise's `givens`, these count as a cell of their own.
        """
        cell = fingerprint(source)
        self._forget(self._before.keys() - self.namespace.keys())
        if givens and not error:
            self.provenance.add(fingerprint(givens), givens)
            self.assign(
                {name: self.namespace[name] for name in bound_in(givens) & {*self.namespace}}
            )
            source = source.removeprefix(givens)
        self._edited = (self._edited | {self._versions.get(identity, cell)}) - {cell}
        self._versions[identity] = cell
        parsed = statements(source)
        named = {name for each in parsed for name in each.binds | each.changes}
        doubtful = {name for each in parsed if error or each.branches for name in each.binds}
        if not error:
            doubtful -= {name for each in parsed if not each.branches for name in each.binds}
        # Neither an error nor a branch that was not taken clears a value left by an earlier run.
        left_over = {name for name in doubtful if self._unchanged(name)}
        # IPython keeps each cell's input and output in a variable such as `_` or `_i7`.
        unnamed = (name for name in self.namespace.keys() - named if not name.startswith("_"))
        # `%run`, a star import or a call can set and change variables that the source never names.
        unseen = {*self._altered(unnamed)}
        if loading := _UP_TO_LAST_LOAD.match(source):
            loaded = self._loaded[identity, loading[0]]
            loaded |= unseen - self._before.keys()
            if not error:
                # Those lines have set them afresh, so they owe nothing to the cell's earlier runs.
                self._forget(loaded - named)
                unseen |= loaded - named
        valid = all(each.valid for each in parsed)
        # A second run that leaves a value as it was, as `table["x2"] = x**2` does, is no new step.
        givers = self.provenance.givers
        watched = (self._checksums.keys() & givers) - bound_in(source)
        again = {name for name in watched if givers[name][-1].cell == cell}
        as_before = {name: givers[name] for name in again.difference(self._altered(again))}
        also_read = set() if valid or error else words_in(source) - named
        if not error:
            kept = {name for name in left_over & givers.keys() if givers[name][-1].cell != cell}
            also_read |= kept & read_in(source) | self._numbers_named_in_text(parsed) - named
        run = self.provenance.add(
            cell if _is_the_codes_doing(error) and _is_traceable(source) else UNREPEATABLE,
            source,
            also_read=also_read,
            perhaps_set=left_over | unseen,
        )
        givers.update(as_before)
        return run.sets

    def is_edited(self, cell: str) -> bool:
        """Whether the cell with this fingerprint has since been run with other code in it."""
        return cell in self._edited

    def _numbers_named_in_text(self, parsed: Iterable[Statement]) -> set[str]:
        texts = (each.text for each in parsed if _EVALUATES_TEXT.search(each.text))
        return {w for w in words_in(" ".join(texts)) if isinstance(self._before.get(w), Number)}

    def _forget(self, names: Iterable[str]) -> None:
        """Drop what is known of where these variables came from."""
        for name in names:
            self.provenance.givers.pop(name, None)

    def _unchanged(self, name: str) -> bool:
        value = self.namespace.get(name, ...)
        return value is not ... and value is self._before.get(name, ...)

    def _altered(self, names: Iterable[str]) -> Iterator[str]:
        for name in names:
            value, was = self.namespace[name], self._checksums.get(name)
            rebound = value is not self._before.get(name, ...)
            if rebound or (was is not None and was != checksum(value)):
                yield name


def _is_traceable(source: str) -> bool:
    """`%%timeit` keeps what it sets to itself, and `_` is the output of whatever ran last."""
    last_outputs = LAST_OUTPUTS & read_in(source) - bound_in(source)
    return not (last_outputs or source.lstrip().startswith("%%timeit"))


def _is_the_codes_doing(error: BaseException | None) -> bool:
    set_up_is_gone = isinstance(error, NameError) and error.name in LIBRARIES
    return not (set_up_is_gone or isinstance(error, _NOT_THE_CODES_FAULT))
