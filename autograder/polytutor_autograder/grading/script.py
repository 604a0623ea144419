"""The steps that would run a rebuilt submission, and after which of them each answer is read.

The script says what the saved code gives, whether it is then run or only compared with records.
An answer in its exercise is read where it stands. One from elsewhere runs once more at the end,
with its exercise's own givens.
"""

import builtins
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from polytutor.checking.question import PRELUDE
from polytutor.records.provenance import fingerprint
from polytutor.records.statements import (
    LAST_OUTPUTS,
    Statement,
    bound_in,
    joined,
    read_in,
    statements,
)
from polytutor_autograder.grading.candidates import Candidate, Where, candidates_in, choose
from polytutor_autograder.grading.plan import PlacedCell, Role
from polytutor_autograder.grading.rebuild import Rebuilt

_BUILT_IN = LAST_OUTPUTS.union(vars(builtins))


class ScriptStep(NamedTuple):
    """Code to run."""

    source: str
    fingerprint: str
    """What a record calls the cell that it comes from."""
    slug: str


class ValueAt(NamedTuple):
    """A variable, as it is after one step."""

    name: str
    step: int


class Script:
    """The script for one submission."""

    def __init__(self, rebuilt: Rebuilt) -> None:
        self.steps: list[ScriptStep] = []
        self.step_of: dict[PlacedCell, int] = {}
        """The step whose output belongs under each cell."""
        self.counted: dict[str, ValueAt] = {}
        """Where each variable holds the answer that counts."""
        self.runners_up: dict[str, ValueAt] = {}
        self.given_in: dict[str, PlacedCell] = {}
        """The cell that gives the answer that counts, if any does."""
        self.fetched: dict[str, list[PlacedCell]] = {}
        """By exercise, the lines that answer it from elsewhere in the notebook."""
        self._rebuilt, self._slug_of = rebuilt, rebuilt.plan.slug_of
        self._code = [placed for placed in rebuilt.cells if placed.runs]
        self._checks: dict[str, int] = {}
        self._add_cells_in_order()

        choices = {name: choose(found) for name, found in candidates_in(rebuilt).items()}
        from_elsewhere: dict[str, dict[str, PlacedCell]] = defaultdict(dict)
        for name, choice in choices.items():
            if choice.counted:
                self.given_in[name] = choice.counted.placed
            if reading := self._reading_in_place(name, choice.counted):
                self.counted[name] = reading
            else:
                from_elsewhere[self._slug_of[name]][name] = self.given_in[name]
        for slug, givers in from_elsewhere.items():
            excerpts = self._add_again(slug, givers)
            self.fetched[slug] = list(excerpts.values())
            for name, placed in givers.items():
                self.counted[name] = ValueAt(name, len(self.steps) - 1)
                self.given_in[name] = excerpts[placed]
        for name, choice in choices.items():
            if other := choice.runner_up:
                if not (reading := self._reading_in_place(name, other)):
                    self._add_again(self._slug_of[name], {name: other.placed})
                self.runners_up[name] = reading or ValueAt(name, len(self.steps) - 1)

    def _add(self, source: str, slug: str, placed: PlacedCell | None = None) -> int:
        as_saved = placed and placed.cell.source == source
        cell = placed.cell.fingerprint if placed and as_saved else fingerprint(source)
        self.steps.append(ScriptStep(source, cell, slug))
        return len(self.steps) - 1

    def _add_givens(self, slug: str) -> int:
        return self._add(self._rebuilt.questions[slug].setup if slug else PRELUDE, slug)

    def _add_cells_in_order(self) -> None:
        first_setting: dict[str, PlacedCell] = {}
        for placed in reversed(self._code):
            first_setting |= dict.fromkeys(bound_in(placed.cell.source), placed)
        known, answered, posed = set(_BUILT_IN), set[str](), set[str]()
        for placed in self._rebuilt.cells:
            slug, role, start = placed.slug, placed.place.role, len(self.steps)
            if placed.runs:
                if placed.own and slug not in posed:
                    # Code above the givens may use them, and yet must not overwrite them for good.
                    known |= bound_in(self.steps[self._add_givens(slug)].source)
                    posed.add(slug)
                self._add_helpers(placed, _helpers_below(placed, first_setting, known))
                source = _without_spent_blanks(placed.cell.source, answered)
                self.step_of[placed] = self._add(source, slug, placed)
                answered |= bound_in(source)
            elif placed.cell.kind != "code":
                continue
            elif role is Role.TEST:
                self._checks[slug] = self._add("", slug)
            elif role is Role.ID:
                self.step_of[placed] = self._add(placed.cell.source, slug)
            elif role in (Role.SETUP, Role.GIVENS):
                self.step_of[placed] = self._add_givens(slug)
                posed.add(slug)
            for step in self.steps[start:]:
                known |= bound_in(step.source)

    def _add_helpers(self, placed: PlacedCell, helpers: Sequence[PlacedCell]) -> None:
        """Run the helpers of a cell ahead of it, each with its own exercise's givens."""
        in_force = placed.slug
        for each in [*helpers, placed]:
            if each.slug and each.slug != in_force:
                self._add_givens(each.slug)
            if each is not placed:
                self._add(each.cell.source, each.slug, each)
            in_force = each.slug

    def _reading_in_place(self, name: str, candidate: Candidate | None) -> ValueAt | None:
        """Where a candidate's value is read, unless its lines have to run again for that."""
        slug_of = self._slug_of
        if candidate is None or candidate.where is Where.ABOVE_CHECK:
            return ValueAt(name, self._checks[slug_of[name]])
        placed = candidate.placed
        answered = {slug_of[each] for each in bound_in(placed.cell.source) & slug_of.keys()}
        if candidate.where is not Where.BELOW_CHECK or answered != {slug_of[name]}:
            return None
        # The cells straight below may go on working with it, such as by appending to it.
        below = self._code[self._code.index(placed) + 1 :]
        going_on = takewhile(
            lambda each: each.place is placed.place and name in read_in(each.cell.source), below
        )
        return ValueAt(name, self.step_of[[placed, *going_on][-1]])

    def _add_again(
        self, slug: str, givers: Mapping[str, PlacedCell]
    ) -> dict[PlacedCell, PlacedCell]:
        """Add an exercise's givens, then the lines that set these variables; return those."""
        places = {placed.place for placed in givers.values()}
        nearby = [placed for placed in self._code if placed.place in places]
        lines = [
            _Line(placed, each) for placed in nearby for each in statements(placed.cell.source)
        ]
        foreign = {name for name, other in self._slug_of.items() if other != slug}
        givens = bound_in(self.steps[self._add_givens(slug)].source)
        chosen = set[int]()
        for name, placed in givers.items():
            setting = (
                n for n, line in enumerate(lines) if line.sets(name) and line.placed is placed
            )
            last = max(setting)
            chosen |= {last, *_leading_up(lines, last, foreign, givens)}
            chosen |= {*_finishing(lines, last, name, foreign)}
        kept = defaultdict(list)
        for placed, statement in (lines[n] for n in sorted(chosen)):
            if not statement.blank:
                kept[placed].append(statement)
        excerpts = {
            placed: replace(
                placed, cell=placed.cell.only(joined(each)), own=True, fills_place=False
            )
            for placed, each in kept.items()
        }
        for excerpt in excerpts.values():
            self.step_of[excerpt] = self._add(excerpt.cell.source, slug, excerpt)
        return excerpts


def _without_spent_blanks(source: str, answered: Set[str]) -> str:
    r"""The code of a cell, less any left-over `name = ...` that would erase an answer above it.

    >>> _without_spent_blanks("a = ...\nb = 2\nb = ...\nc = ...", {"a"})
    '\nb = 2\n\nc = ...'
    """
    lines, here, changed = [], set[str](), False
    for each in statements(source):
        spent = each.blank and all(name in answered or name in here for name in each.binds)
        lines.append("\n" * each.text.count("\n") if spent else each.text)
        changed |= spent
        here |= set() if each.blank else each.binds
    return "\n".join(lines) if changed else source


def _helpers_below(
    placed: PlacedCell, first_setting: Mapping[str, PlacedCell], known: set[str]
) -> list[PlacedCell]:
    """The cells further down that this one needs, and that its student must have run first.

    What they set is added to `known`.
    """
    helpers, waiting = list[PlacedCell](), [placed]
    while waiting and "*" not in known:
        source = waiting.pop().cell.source
        for name in sorted(read_in(source) - bound_in(source) - known):
            helper = first_setting.get(name)
            if helper is None or name in known:
                continue
            # A function may well stand above what it uses, if that cell is about to run anyway.
            at_once = any(name in each.needs for each in statements(source))
            if helpers or at_once or helper.place is not placed.place:
                helpers.append(helper)
                known |= bound_in(helper.cell.source)
                waiting.append(helper)
    return helpers[::-1]


class _Line(NamedTuple):
    """A statement, in cells that may hold the answers to several exercises."""

    placed: PlacedCell
    statement: Statement

    def sets(self, name: str) -> bool:
        return name in self.statement.binds and not self.statement.blank


def _leading_up(
    lines: Sequence[_Line], last: int, foreign: Set[str], givens: Set[str]
) -> Iterator[int]:
    """The lines above an answer in its cell, and earlier ones that it builds on.

    `foreign` holds the other exercises' variables, whose lines mark where this answer ends.
    """
    needed, adjoining = lines[last].statement.reads, True
    for n in reversed(range(last)):
        placed, each = lines[n]
        if each.binds & foreign:
            # From here up, a line that sets one of the givens is another exercise's working.
            needed, adjoining, foreign = needed - givens, False, foreign | givens
        elif (adjoining and placed is lines[last].placed) or each.binds & needed:
            needed = needed - each.binds | each.reads
            yield n


def _finishing(lines: Sequence[_Line], last: int, name: str, foreign: Set[str]) -> range:
    """The lines below an answer that finish it, such as by drawing on its axes."""
    end = used = last
    for placed, each in lines[last + 1 :]:
        if each.binds & foreign:
            return range(last + 1, used + 1)
        if placed is not lines[last].placed and name not in each.reads:
            break
        end += 1
        used = end if name in each.reads else used
    return range(last + 1, end + 1)
