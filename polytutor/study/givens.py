"""Keeping each exercise's givens in force for its answer, though exercises share their names."""

from collections.abc import Iterable
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple

from polytutor.checking.question import run_source
from polytutor.records.provenance import Run, fingerprint
from polytutor.records.session import Session
from polytutor.records.statements import bound_in, read_in


class _Saved(NamedTuple):
    value: Any
    givers: tuple[Run, ...]


class GivensKeeper:
    """The givens of a paper's exercises, each set known by its set-up: the source that binds it.

    What a student makes of them, as by `data = data.dropna()` above the answer, is kept.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._provenance = session, session.provenance
        self.in_force = ""
        self._aside: dict[str, dict[str, _Saved]] = {}
        self._before_answer: dict[tuple[str, object], dict[str, _Saved]] = {}
        self._working: dict[str, dict[str, _Saved]] = {}
        self._made_for: dict[Run, str] = {}

    def bind(self, setup: str) -> None:
        """Run a set-up afresh."""
        self.put_aside()
        values = run_source(setup)
        self._session.assign({name: values[name] for name in bound_in(setup) & values.keys()})
        self._provenance.add(fingerprint(setup), setup)
        self.in_force = setup

    def put_aside(self) -> None:
        """Keep the givens that are in force as they now stand, since the student is moving on."""
        self._aside[self.in_force] = self._saved(bound_in(self.in_force))
        self.in_force = ""

    def bring_back(self, setup: str) -> None:
        """Put a set-up's givens in force, where other cells have since replaced them."""
        if setup == self.in_force:
            return
        if setup not in self._aside:
            self.bind(setup)
            return
        self.put_aside()
        for name, saved in self._aside[setup].items():
            if fingerprint(setup) not in {link.giver for link in self._provenance.links(name)}:
                self._restore(name, saved)
        self.in_force = setup

    def keep_working(self, slug: str, answers: Iterable[str]) -> None:
        """Keep the values that an exercise's answers were made from, such as numbers typed in."""
        used = {link.name for name in answers for link in self._provenance.links(name)}
        self._working[slug] = self._saved(used)
        for saved in self._working[slug].values():
            self._made_for.setdefault(saved.givers[-1], slug)

    def bring_back_working(self, slug: str) -> None:
        """Restore those of them whose names have since been used for another exercise."""
        for name, saved in self._working.get(slug, {}).items():
            now = self._provenance.givers.get(name, saved.givers)[-1]
            # A function is more likely to be one helper, improved since, than a name reused.
            still_good = not (
                callable(saved.value) or self._session.is_edited(saved.givers[-1].cell)
            )
            if self._made_for.get(now, slug) != slug and still_good:
                self._restore(name, saved)

    def undo_last_try(self, source: str, answers: frozenset[str], cell_id: str | None) -> None:
        """Before an answer cell runs again, take back what it did to the givens, as `x -= 3`.

        Where cells have no ids, one that sets the same answers is taken for the same cell.
        """
        cell = self.in_force, cell_id or answers
        for name, saved in self._before_answer.get(cell, {}).items():
            if all(answers & run.sets for run in self._provenance.givers.get(name, ())[-1:]):
                self._restore(name, saved)
        reached = bound_in(source) | self._provenance.called_with(read_in(source))
        copies = self._before_answer[cell] = {}
        for name, saved in self._saved(reached & bound_in(self.in_force)).items():
            with suppress(TypeError):  # A module or an open file cannot be copied.
                copies[name] = saved._replace(value=deepcopy(saved.value))

    def _saved(self, names: Iterable[str]) -> dict[str, _Saved]:
        namespace, givers = self._session.namespace, self._provenance.givers
        return {n: _Saved(namespace[n], givers[n]) for n in names if n in namespace and n in givers}

    def _restore(self, name: str, saved: _Saved) -> None:
        self._session.assign({name: saved.value})
        self._provenance.givers[name] = saved.givers
