"""Choosing among all the slips that give an answer.

A slip is suspected if it gives the student's answer, or if undoing it in their code gives the
right one. Their code then clears the suspects that it is unlike; any that remain are all offered.
"""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from polytutor.checking import Verdict
from polytutor.checking.diagnosis.derived import (
    AUTHORED,
    Cause,
    Derivation,
    Problem,
    Table,
    cause_of,
    derivation_of,
)
from polytutor.checking.diagnosis.likeness import Likeness
from polytutor.checking.diagnosis.messages import message_for, what_was_done
from polytutor.checking.diagnosis.rules import COMMON, OCCASIONAL, RARE
from polytutor.checking.diagnosis.slips import ONE_PLACE, Site, Slip
from polytutor.checking.diagnosis.trees import Node, edited
from polytutor.checking.mistake_names import TOGETHER, is_case_of
from polytutor.checking.numeric import ROUNDED
from polytutor.checking.precision import last_place
from polytutor.checking.snapshot import JSON

MAX_SUSPECTS, MAX_OFFERED = 12, 3
RIVAL = 1.0  # a slip that is rarer than the likeliest by more than this is not offered
ALIKE, CLEARLY = 0.6, 0.12  # a likeness that counts as evidence, and a lead that decides
CHANCE = 0.01  # the share of numbers like the student's that may be named by value alone
COMMON_ALLOWED = 4  # common slips may name this many of them, even if that is a larger share
CARET = Slip(
    "caret-is-xor",
    0,
    "Your code has a `^`, which in Python is not a power but a different operation (XOR). "
    "Write powers with `**`.",
    explained=True,
)
SAME_FACTOR = Slip(
    "wrong-factor",
    RARE,
    "All of it is off by one and the same factor. Check what you multiply or divide by.",
    explained=True,
)
SAME_AMOUNT = Slip(
    "wrong-constant",
    RARE,
    "All of it is off by one and the same amount. Check the constant that you add or subtract.",
    explained=True,
)


def diagnose(problem: Problem, captured: JSON, verdict: Verdict, source: str) -> Verdict:
    """The verdict with the best account of what went wrong; its status and credit stay."""
    # Working done wrong on purpose may raise anything, and marks must never wait on a name.
    with suppress(Exception):
        return explained(problem, captured, verdict, source)
    return verdict


def explained(problem: Problem, captured: JSON, verdict: Verdict, source: str) -> Verdict:
    """As `diagnose`, but letting any error through."""
    if verdict.status != "wrong" and not verdict.message.startswith(ROUNDED):
        return verdict
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        if not (derivation := derivation_of(problem)):
            return verdict
        reading = problem.key.form.reading(captured)[1]
        inquiry = Inquiry(derivation, reading, source)
        if verdict.status != "wrong":
            return inquiry.instead_of_rounding(verdict)
        causes = inquiry.likeliest()
    if not causes:
        return verdict
    name = TOGETHER.join(dict.fromkeys(slip.name for slip in causes[0].slips))
    return problem.key.with_evidence(
        reading, replace(verdict, message=message_for(causes), mistake=name)
    )


@dataclass
class Inquiry:
    """The search for what lies behind one wrong answer."""

    derivation: Derivation
    reading: Any
    source: str

    def __post_init__(self) -> None:
        self.key, self.target = self.derivation.problem.key, self.derivation.target
        rows = self.target.rows_given(self.reading)
        self.given = [row for row in rows if row.size == self.target.right.size]
        self.code = self._students_working()
        self.likeness = Likeness(self.target.calculations[0], self.code, self.derivation.routes)

    def likeliest(self) -> list[Cause]:
        """The causes to tell the student of, which are none if the answer shows none."""
        if self.code and any(step.operation == "^" for step in self.code.below):
            return [self._with_caret()]
        causes = self._stated()
        if not causes:
            causes = self._derived(self.derivation.singles)
            if not any(self.likeness.of(cause) == 1 for cause in causes):
                causes += self._repairs_to(self.target.right)
        elif not self.target.by_entry:
            causes = causes[:1]  # Two slips that agree on a whole curve are one slip.
        elif self.target.right.size <= 2:  # So few numbers may well agree by coincidence.
            causes += (cause for _, cause in self._giving(self.derivation.singles, in_part=False))
        if self.source and "^" not in self.source:
            causes = [cause for cause in causes if cause.slips[0].name != CARET.name]
        return self._narrowed(causes or self._doubles() or self._uniform_errors())

    def instead_of_rounding(self, verdict: Verdict) -> Verdict:
        """The verdict on a rounded answer, which a slip may give exactly."""
        table = self.derivation.singles
        exact = [
            at
            for row in self.given
            for at in np.flatnonzero(np.isclose(table.rows, row, 1e-9).all(1))
        ]
        causes = self._narrowed([table.causes[at] for at in exact if table.rarities[at] <= COMMON])
        if not causes or (self.code and self.likeness.of(causes[0]) < ALIKE):
            return verdict
        if self.code:
            message = f"That is near the answer, but only by luck. {message_for(causes[:1])}"
            return replace(verdict, message=message, mistake=causes[0].slips[0].name)
        also = f"You also get it if you {what_was_done(causes[0])}, so check for that."
        return replace(verdict, message=f"{verdict.message} {also}")

    def _students_working(self) -> Node | None:
        """The student's code as a tree, if it does some arithmetic and gives their answer."""
        tree = self.derivation.students_tree(self.source) if self.source else None
        if not tree or (row := self.target.row(tree)) is None:
            return None
        if not any(self._agree(self.target.in_order(row[None]), g).all() for g in self.given):
            return None
        if (last := tree.operands[0]).operation == "round":
            tree = tree.with_operands(last.operands[:1])
        return tree if any(s.operands and s.operation != "list" for s in tree.below) else None

    def _stated(self) -> list[Cause]:
        """The exercise's own misconceptions that fit, and any slip that the key itself finds."""
        general = self.key.compare(self.reading)
        shown = self.key.mistakes_shown(self.reading, general, self.derivation.problem.mistakes)
        causes = [*map(cause_of, shown)]
        if general.mistake:
            vague = general.mistake in ("rounded-too-far", "power-of-ten", "wrong-order")
            rarity = COMMON + (0.75 if vague else -0.25)
            causes.append(Cause((Slip(general.mistake, rarity, general.message, explained=True),)))
        return causes

    def _giving(self, table: Table, in_part: bool = True) -> Iterator[tuple[int, Cause]]:
        """The rows of a table that give the answer or, `in_part`, the entries that are off."""
        for given in self.given:
            agree = self._agree(table.rows, given)
            by_entry = in_part and self.target.by_entry and self._spoiled.any()
            columns = self._spoiled if by_entry else slice(None)
            for at in np.flatnonzero(agree[:, columns].all(axis=1))[:MAX_SUSPECTS].tolist():
                cause = table.causes[at]
                yield at, cause if agree[at].all() else _in_entries(cause, self._spoiled)

    def _derived(self, table: Table) -> list[Cause]:
        """The causes in a table that give the answer, unless they may well do so by chance."""
        found = list(self._giving(table))
        if found and (self._is_distinctive or self._is_telling(table, found[0][0])):
            return [cause for _, cause in found]
        return [cause for _, cause in found if self.likeness.of(cause) >= ALIKE]

    def _doubles(self) -> list[Cause]:
        """The pairs of slips that give the answer, or that the student's code holds."""
        causes = self._derived(self.derivation.doubles)
        if self.code or self._is_distinctive:
            sums = (c for given in self.given[:2] for c in self.derivation.adding_up_to(given))
            causes += [c for c in sums if self._is_distinctive or self.likeness.of(c) >= ALIKE]
        if not any(self.likeness.of(cause) >= ALIKE for cause in causes):
            causes += self._repairs_to_mistakes()
        return [cause for cause in causes if cause.tree] or causes  # Working that we can see wins.

    def _uniform_errors(self) -> list[Cause]:
        """The last resort: every number is off by one factor, or by one amount."""
        right = self.target.right
        for given in self.given if len({*right.round(9)} - {0}) > 1 else ():
            ratios, gaps = (given / right)[right != 0], given - right
            if (
                np.allclose(ratios, ratios[0], 1e-6, 0)
                and ratios[0]
                and not given[right == 0].any()
            ):
                return [Cause((SAME_FACTOR,))]
            if np.allclose(gaps, gaps[0], 1e-6, 0):
                return [Cause((SAME_AMOUNT,))]
        return []

    @cached_property
    def _spoiled(self) -> np.ndarray:
        """Which of the answer's numbers are off."""
        return ~self._agree(self.target.right[None], self.given[0])[0]

    @cached_property
    def _is_distinctive(self) -> bool:
        """Whether the answer has so many wrong numbers that no slip would give it by chance."""
        if not self.target.by_entry or not self.given:
            return True
        return len({*abs(self.given[0][self._spoiled])} - {0}) > 1

    def _is_telling(self, table: Table, at: int) -> bool:
        """Whether the causes down to this row would name few numbers as round as the student's."""
        [given] = self.given
        column = int(np.argmax((1 + abs(given)) * self._spoiled))
        value, is_common = given[column], table.rarities[at] < OCCASIONAL
        if not value or not np.isfinite(value):
            return is_common and given.size > 1
        places, decade = last_place(value), 10 ** np.floor(np.log10(abs(value)))
        values = table.rows[: at + 1, column]
        rounded = np.round(values, places)
        alike = (decade <= rounded * np.sign(value)) & (rounded * np.sign(value) < 10 * decade)
        named = {*rounded[alike & (abs(values - rounded) <= self.target.slack(given)[column])]}
        named -= {*self.derivation.authored.rows[:, column].round(9)}
        as_round = round(9 * decade * 10.0**places)
        if not is_common:
            return len(named) <= CHANCE * as_round
        if as_round == 9 and given.size == 1:  # One figure: 7 or 40 is anybody's guess.
            return len(named) <= (0 if places in (0, -1) else 1 if places > 0 else 2)
        return len(named) <= max(CHANCE * as_round, COMMON_ALLOWED)

    @cached_property
    def _repaired(self) -> tuple[list[Slip], np.ndarray]:
        """Each slip that the student's code may hold, and the answer once it is undone."""
        slips, rows = [], []
        if code := self.code:
            site = Site(code, self.target.calculations, self.derivation.wording)
            for slip in site.repairs()[: self.derivation.affordable(code)]:
                if (row := self.target.row(code, slip.edits)) is not None:
                    slips.append(slip)
                    rows.append(row)
        return slips, self.target.in_order(np.reshape(rows, (len(rows), self.target.right.size)))

    def _repairs_to_mistakes(self) -> list[Cause]:
        """One of the exercise's own misconceptions, made along with a common slip."""
        authored = self.derivation.authored
        return [
            Cause((*cause.slips, *repair.slips), repair.tree)
            for cause, row in zip(authored.causes, authored.rows, strict=True)
            for repair in self._repairs_to(row)
            if (repair.rarity <= COMMON or not self.target.by_entry)
            and not repair.slips[0].name.startswith("extra-")  # Cutting out enough mends anything.
        ]

    def _repairs_to(self, answer: np.ndarray) -> list[Cause]:
        """The slips whose undoing gives this answer, each with the code as it then is."""
        slips, rows = self._repaired
        mended = np.isclose(rows, answer, 1e-7, 1e-9, equal_nan=True).all(axis=1)
        return [
            Cause((replace(slips[at], edits={}),), self.code and edited(self.code, slips[at].edits))
            for at in np.flatnonzero(mended)
        ]

    def _with_caret(self) -> Cause:
        """The caret, and any slip that would be left if it were a power."""
        tree = self.derivation.students_tree(self.source.replace("^", "**"))
        if tree and (row := self.target.row(tree)) is not None:
            for table in self.derivation.authored, self.derivation.singles:
                same = np.isclose(table.rows, self.target.in_order(row), 1e-9).all(axis=1)
                for at in np.flatnonzero(same & (table.rarities <= COMMON)):
                    return Cause((CARET, *table.causes[at].slips))
        return Cause((CARET,))

    def _agree(self, rows: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Which entries of each row would be written as the student's, or have no match there."""
        unknown = ~np.isfinite(given) & (np.isfinite(given).mean() > 0.1)
        return (abs(rows - given) <= self.target.slack(given)) | unknown

    def _narrowed(self, causes: list[Cause]) -> list[Cause]:
        """One cause for each different slip, without those that the student's code is unlike."""
        groups: list[list[Cause]] = []
        for cause in sorted(causes, key=lambda cause: cause.rarity):
            same = [g for g in groups if any(self._is_same(cause, other) for other in g)]
            groups = [group for group in groups if not any(group is each for each in same)]
            groups.append(sorted([*(c for g in same for c in g), cause], key=lambda c: c.rarity))
        groups.sort(key=lambda group: group[0].rarity)
        scores = [max(map(self.likeness.of, group)) for group in groups]
        if groups and max(scores) >= ALIKE:
            # An author's misconception whose working we do not know may be that very code.
            groups = [
                group
                for group, score in zip(groups, scores, strict=True)
                if score >= max(scores) - CLEARLY or all(c.rarity == AUTHORED for c in group)
            ]
        leaders = [group[0] for group in groups]
        offered = [cause for cause in leaders if cause.rarity <= leaders[0].rarity + RIVAL]
        if offered and len(offered[0].slips) > 1:  # Several pairs are more than anyone can check.
            return offered[: 1 + all(not slip.explained for c in offered for slip in c.slips)]
        return offered[:MAX_OFFERED]

    def _is_same(self, cause: Cause, likelier: Cause) -> bool:
        """Whether two causes are one slip described twice, and not a coincidence of numbers."""
        if len(cause.slips) == len(likelier.slips) == 1 and likelier.tree is None:
            return is_case_of(likelier.slips[0].name, cause.slips[0].name)
        return what_was_done(cause) == what_was_done(likelier) or self.likeness.always_agree(
            cause, likelier
        )


def _in_entries(cause: Cause, spoiled: np.ndarray) -> Cause:
    """The cause, as made in only some entries of a list."""
    *others, last = cause.slips
    places = np.flatnonzero(spoiled) + 1
    where = f"in entry {places[0]}" if places.size == 1 else "in some of the entries"
    words = last.words if last.explained else f"{last.words} {where}"
    return Cause((*others, replace(last, words=words, rarity=last.rarity + ONE_PLACE)), cause.tree)
