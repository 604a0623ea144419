"""Choosing among all the slips that give an answer.

A slip is suspected if it gives the student's answer, or if undoing it in their code gives the
right one. Suspects that may be coincidences are cleared, and so are those that the code is unlike.
Any that remain are all offered.
"""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from polytutor.checking import Key, Verdict
from polytutor.checking.diagnosis import evidence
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
from polytutor.checking.diagnosis.pairs import likeliest_pairs, pairs_adding_up_to, pairs_seen_in
from polytutor.checking.diagnosis.rules import COMMON, RARE
from polytutor.checking.diagnosis.slips import ONE_PLACE, Site, Slip
from polytutor.checking.diagnosis.trees import Node, edited
from polytutor.checking.mistake_names import TOGETHER, is_case_of
from polytutor.checking.numeric import ROUNDED, Numeric
from polytutor.checking.snapshot import JSON

MAX_SUSPECTS, MAX_OFFERED = 12, 3
RIVAL = 1.0  # a slip that is rarer than the likeliest by more than this is not offered
ALIKE, CLEARLY = 0.6, 0.12  # a likeness that counts as evidence, and a lead that decides
OUTWEIGHED = 30  # a suspect is dropped beside one that is so many times likelier
TOO_ROUND = 20  # a number that is guessed in fewer tries is no evidence of an uncommon slip
# What a key finds by itself describes the answer. These do so without saying much of the cause.
VAGUE = ("rounded-too-far", "power-of-ten", "wrong-order")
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
        return diagnose_or_raise(problem, captured, verdict, source)
    return verdict


def diagnose_or_raise(problem: Problem, captured: JSON, verdict: Verdict, source: str) -> Verdict:
    """As `diagnose`, but letting any error through."""
    if verdict.status != "wrong" and not verdict.message.startswith(ROUNDED):
        return verdict
    if verdict.mistake and not _may_have_rivals(problem.key, verdict, source):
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


def _may_have_rivals(key: Key, verdict: Verdict, source: str) -> bool:
    """Whether a mistake that the key has named could give way to another account.

    A few numbers can agree by coincidence, but two slips that agree on a whole curve are one slip.
    Only the student's code can confirm a caret, or rule one out.
    """
    return isinstance(key, Numeric) or "^" in source or verdict.mistake == CARET.name


@dataclass
class Inquiry:
    """The search for what lies behind one wrong answer."""

    derivation: Derivation
    reading: Any
    source: str

    def __post_init__(self) -> None:
        self.key, self.target = self.derivation.problem.key, self.derivation.target
        rows = self.target.rows_given(self.reading)
        # A plot's series can be paired with the right ones in several ways; all else is one row.
        self.answers = [row for row in rows if row.size == self.target.right.size]
        self.code = self._students_working()

    @cached_property
    def likeness(self) -> Likeness:
        """How like the student's code each cause is."""
        return Likeness(self.target.calculations[0], self.code, self.derivation.routes)

    def likeliest(self) -> list[Cause]:
        """The causes to tell the student of, which are none if the answer shows none."""
        if self.code and any(step.operation == "^" for step in self.code.below):
            return [self._caret_and_any_other()]
        for search in self._known_slips, self._single_slips, self._pairs, self._uniform_errors:
            if causes := [cause for cause in search() if not self._is_ruled_out(cause)]:
                return self._shortlist(causes)
        return []

    def instead_of_rounding(self, verdict: Verdict) -> Verdict:
        """The verdict on a rounded answer, which a slip may give exactly."""
        exact = (cause for row in self.answers for cause in self.derivation.singles.giving(row))
        causes = self._shortlist([cause for cause in exact if cause.rarity <= COMMON])
        if not causes or (self.code and self.likeness.of(causes[0]) < ALIKE):
            return verdict
        if self.code:
            message = f"That is near the answer, but only by luck. {message_for(causes[:1])}"
            return replace(verdict, message=message, mistake=causes[0].slips[0].name)
        also = f"You also get it if you {what_was_done(causes[0])}, so check for that."
        return replace(verdict, message=f"{verdict.message} {also}")

    def _students_working(self) -> Node | None:
        """The student's code as a tree, if it does some arithmetic and gives their answer."""
        for tree in self.derivation.students_trees(self.source, self.reading):
            if (row := self.target.row(tree)) is None:
                continue
            if any(self._agree(self.target.in_order(row), each).all() for each in self.answers):
                if (last := tree.operands[0]).operation == "round":
                    tree = tree.with_operands(last.operands[:1])
                if any(step.operands and step.operation != "list" for step in tree.below):
                    return tree
        return None

    # The searches, in the order that they are tried.

    def _known_slips(self) -> list[Cause]:
        """The misconceptions that fit and any slip that the key finds, with derived rivals."""
        general = self.key.compare(self.reading)
        shown = self.key.mistakes_shown(self.reading, general, self.derivation.problem.mistakes)
        causes = [*map(cause_of, shown)]
        if general.mistake:
            rarity = COMMON + (0.75 if general.mistake in VAGUE else -0.25)
            causes.append(Cause((Slip(general.mistake, rarity, general.message, explained=True),)))
        if not causes or not self.target.by_entry:
            return causes[:1]
        if not shown and general.mistake in VAGUE:
            causes += self._repairs_to(self.target.right)
        if self.target.right.size <= 2:  # So few numbers may well agree by coincidence.
            causes += self._fitting(self.derivation.singles, in_part=False)
        return causes

    def _single_slips(self) -> list[Cause]:
        """The derived slips that give the answer, or that the student's code holds."""
        causes = self._unless_by_chance(self._fitting(self.derivation.singles))
        if not any(map(self._is_sure, causes)):
            causes += self._repairs_to(self.target.right)
        if self.code and causes and not any(c.rarity <= COMMON or self._is_sure(c) for c in causes):
            return [*filter(self._is_sure, self._pairs())] or causes
        return causes

    def _pairs(self) -> list[Cause]:
        """The pairs of slips that give the answer, or that the student's code holds."""
        if not self.code and self._guesses_needed < TOO_ROUND:
            return []
        causes = self._fitting(likeliest_pairs(self.derivation))
        for answer in self.answers[:2]:
            causes += pairs_adding_up_to(answer, self.derivation)
        if self.code and not any(map(self._is_sure, causes)):
            causes += self._fitting(pairs_seen_in(self.code, self.derivation))
        causes = self._unless_by_chance(causes)
        if not any(map(self._is_seen_in_code, causes)):
            causes += self._repairs_to_misconceptions()
        return causes

    def _uniform_errors(self) -> list[Cause]:
        """The last resort: every number is off by one factor, or by one amount."""
        right = self.target.right
        for answer in self.answers if len({*right.round(9)} - {0}) > 1 else ():
            ratios, gaps = (answer / right)[right != 0], answer - right
            if ratios[0] and np.allclose(ratios[0] * right, answer, 1e-6, 0):
                return [Cause((SAME_FACTOR,))]
            if np.allclose(gaps, gaps[0], 1e-6, 0):
                return [Cause((SAME_AMOUNT,))]
        return []

    # Evidence from the answer's value.

    def _fitting(self, table: Table, in_part: bool = True) -> list[Cause]:
        """The causes that give the answer or, `in_part`, just those entries of it that are off."""
        causes = []
        for answer in self.answers:
            if self.key.form.decimals is None and (exact := table.giving(answer)):
                return exact[:MAX_SUSPECTS]  # Nobody was asked to round, so these come first.
            agree = self._agree(table.rows, answer)
            by_entry = in_part and self.target.by_entry and self._is_off.any()
            columns = self._is_off if by_entry else slice(None)
            for at in np.flatnonzero(agree[:, columns].all(axis=1))[:MAX_SUSPECTS].tolist():
                cause = table.causes[at]
                causes.append(cause if agree[at].all() else _in_entries(cause, self._is_off))
        return causes

    def _unless_by_chance(self, causes: list[Cause]) -> list[Cause]:
        """The causes, if together they are likelier to lie behind the answer than a guess is."""
        weights = [*map(self._weight, causes)]
        enough = evidence.ENOUGH * self.derivation.total_weight
        # One slip may be found under two descriptions, but a crowd of suspects proves no more.
        if not causes or self._guesses_needed * sum(sorted(weights)[-2:]) < enough:
            return []
        return [c for c, w in zip(causes, weights, strict=True) if w * OUTWEIGHED >= max(weights)]

    def _weight(self, cause: Cause) -> float:
        weight = evidence.weight(cause.rarity, len(cause.slips))
        if self.code and cause.tree:
            return weight * evidence.support_of(self.likeness.of(cause), len(cause.slips))
        return weight

    @cached_property
    def _guesses_needed(self) -> float:
        """How hard the answer is to hit on by chance."""
        if not self.answers:
            return 0
        return evidence.guesses_needed(self.answers[0], self.target.right, self._is_off)

    @cached_property
    def _is_off(self) -> np.ndarray:
        """Which of the answer's numbers are wrong."""
        return ~self._agree(self.target.right, self.answers[0])

    def _agree(self, rows: np.ndarray, answer: np.ndarray) -> np.ndarray:
        """Which entries of each row would be written as the student's, or have no match there."""
        unknown = ~np.isfinite(answer) & (np.isfinite(answer).mean() > 0.1)
        return (abs(rows - answer) <= self.target.slack(answer)) | unknown

    # Evidence from the student's code.

    def _is_seen_in_code(self, cause: Cause) -> bool:
        return self.likeness.of(cause) >= ALIKE

    def _is_sure(self, cause: Cause) -> bool:
        return self.likeness.of(cause) == 1

    def _is_ruled_out(self, cause: Cause) -> bool:
        """Whether the cause needs a caret, and the student's cell has none."""
        if "^" in self.source or all(slip.name != CARET.name for slip in cause.slips):
            return False
        # A bare list may have been worked out in another cell, and is evidence enough.
        is_weak = self.source and cause.tree and self.target.right.size == 1
        return bool(self.code or is_weak or len(cause.slips) > 1)

    @cached_property
    def _repairs(self) -> Table:
        """Each slip that the student's code may hold, and the answer once it is undone."""
        causes, rows = [], []
        if code := self.code:
            wording = replace(self.derivation.wording, is_students=True)
            site = Site(code, self.target.calculations, wording)
            for slip in site.repairs()[: self.derivation.affordable(code)]:
                if (row := self.target.row(code, slip.edits)) is not None:
                    causes.append(Cause((slip,), code))
                    rows.append(row)
        shape = len(rows), self.target.right.size
        return Table(causes, self.target.in_order(np.reshape(rows, shape)))

    def _repairs_to(self, answer: np.ndarray) -> list[Cause]:
        """The slips whose undoing gives this answer, each with the code as it then is."""
        causes = [
            Cause((replace(slip, edits={}),), code and edited(code, slip.edits))
            for (slip,), code in self._repairs.giving(answer)
        ]
        if causes and evidence.guesses_needed(answer, answer, np.isfinite(answer)) < TOO_ROUND:
            # Some change or other to any working gives a round number.
            return [c for c in causes if c.rarity <= COMMON or self._is_sure(c)]
        return causes

    def _repairs_to_misconceptions(self) -> list[Cause]:
        """One of the exercise's own misconceptions, made along with a common slip."""
        return [
            Cause((*cause.slips, *repair.slips), repair.tree)
            for cause, row in self.derivation.authored
            if (row % 1).any() or abs(row).max() >= TOO_ROUND  # Small counts turn up by chance.
            for repair in self._repairs_to(row)
            if (repair.rarity <= COMMON or not self.target.by_entry)
            and not repair.slips[0].name.startswith("extra-")  # Cutting out enough mends anything.
        ]

    def _caret_and_any_other(self) -> Cause:
        """The caret, and any slip that would be left if it were a power."""
        tree = next(self.derivation.students_trees(self.source.replace("^", "**")), None)
        if tree and (row := self.target.row(tree)) is not None:
            for table in self.derivation.authored, self.derivation.singles:
                for cause in table.giving(self.target.in_order(row)):
                    if cause.rarity <= COMMON:
                        return Cause((CARET, *cause.slips))
        return Cause((CARET,))

    # Choosing what to say.

    def _shortlist(self, causes: list[Cause]) -> list[Cause]:
        """One cause for each different slip, without those that the student's code is unlike."""
        if len(causes) == 1:
            return causes
        groups = self._grouped(causes)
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
            is_wordy = any(slip.explained for cause in offered for slip in cause.slips)
            return offered[: 1 if is_wordy else 2]
        return offered[:MAX_OFFERED]

    def _grouped(self, causes: list[Cause]) -> list[list[Cause]]:
        """The causes in groups that each describe one slip, with the likeliest first throughout."""
        groups: list[list[Cause]] = []
        for cause in sorted(causes, key=lambda cause: cause.rarity):
            same = [g for g in groups if any(self._is_same(cause, other) for other in g)]
            groups = [group for group in groups if not any(group is each for each in same)]
            groups.append(sorted([*(c for g in same for c in g), cause], key=lambda c: c.rarity))
        return sorted(groups, key=lambda group: group[0].rarity)

    def _is_same(self, cause: Cause, likelier: Cause) -> bool:
        """Whether two causes are one slip described twice, and not a coincidence of numbers."""
        if len(cause.slips) == len(likelier.slips) == 1 and likelier.tree is None:
            return is_case_of(likelier.slips[0].name, cause.slips[0].name)
        if (cause.slips[0].name == CARET.name) != (likelier.slips[0].name == CARET.name):
            return False  # XOR adds or takes away 2, and so often agrees with another slip.
        routes = {cause.tree, likelier.tree} & {*self.derivation.routes}
        if len(routes) == 2:  # An expression's two routes tell each slip in different words.
            return True
        return what_was_done(cause) == what_was_done(likelier) or self.likeness.always_agree(
            cause, likelier
        )


def _in_entries(cause: Cause, is_off: np.ndarray) -> Cause:
    """The cause, as made in only some entries of a list."""
    *others, last = cause.slips
    places = np.flatnonzero(is_off) + 1
    where = f"in entry {places[0]}" if places.size == 1 else "in some of the entries"
    words = last.words if last.explained else f"{last.words} {where}"
    return Cause((*others, replace(last, words=words, rarity=last.rarity + ONE_PLACE)), cause.tree)
