"""Telling which released cell each submitted cell is, if any."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from polytutor.checking.question import Question
from polytutor_autograder.course.submission import Ungradable
from polytutor_autograder.grading.plan import Plan, Role, Slot
from polytutor_autograder.grading.read import Cell
from polytutor_autograder.grading.statements import bound_in

MAX_TEXT = 1_000_000
MAX_LINES = 20_000
"""Limits on what a student types; outputs and pasted pictures do not count."""
_HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS\n.*\n### END HIDDEN TESTS")

Match = tuple[Slot | None, Cell]


def match(plan: Plan, cells: Sequence[Cell], questions: Mapping[str, Question]) -> list[Match]:
    """Each cell with its place in the released notebook, or None if the student added it."""
    matches: list[Match] = []
    seen, slug, characters, lines = set(), "", 0, 0
    for cell in cells:
        slot = plan.slot_of(cell, slug)
        if slot is None or cell.source != slot.cell.source:
            cell = replace(cell, source=_HIDDEN_TESTS.sub("", cell.source))
            typed = cell.source.replace(slot.cell.source, "", 1) if slot else cell.source
            characters, lines = characters + len(typed), lines + typed.count("\n")
            if characters > MAX_TEXT or lines > MAX_LINES:
                limits = f"{MAX_TEXT:,} characters or {MAX_LINES:,} lines"
                raise Ungradable(f"More than {limits} were typed into the notebook.")
            if slot and slot in seen and slot.slug != slug and _reused(plan, slot, cell, slug):
                slot = None
        if slot is None and matches and (before := matches[-1][0]):
            slot = _edited_givens(plan, before, cell, questions)
        if slot:
            seen.add(slot)
            slug = slot.slug
        matches.append((slot, cell))
    return matches


def _reused(plan: Plan, slot: Slot, cell: Cell, slug: str) -> bool:
    """Whether a copy of a cell, pasted into exercise `slug`, has been put to a new use there."""
    answered = {plan.slug_of.get(name) for name in bound_in(cell.source)}
    return slug in answered or slot.slug not in answered


def _edited_givens(
    plan: Plan, before: Slot, cell: Cell, questions: Mapping[str, Question]
) -> Slot | None:
    """The givens, if a cell without an id stands under the prompt and binds them all."""
    if before.role is not Role.PROMPT or cell.kind != "code":
        return None
    if not bound_in(questions[before.slug].setup) <= bound_in(cell.source):
        return None
    return next((s for s in plan.slots if (s.slug, s.role) == (before.slug, Role.GIVENS)), None)
