"""Rebuilding a submission on the released notebook, with the student's own cells in their order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from polytutor.checking.question import PRELUDE, Part, Question
from polytutor.editions.personal import ID_VARIABLE, entered_id
from polytutor.records.statements import bound_in
from polytutor_autograder.course.edits import HIDDEN_TESTS
from polytutor_autograder.course.submission import Ungradable
from polytutor_autograder.grading.plan import PlacedCell, Plan, Role, Slot, squeezed
from polytutor_autograder.grading.read import SavedCell, SavedNotebook
from polytutor_autograder.grading.salvage import additions, with_code_answer, with_written_answer

MAX_TEXT = 1_000_000
MAX_LINES = 20_000
"""Limits on what a student types; outputs and pasted pictures do not count."""

Match = tuple[Slot | None, SavedCell]


@dataclass(frozen=True)
class Rebuilt:
    """A rebuilt submission."""

    plan: Plan
    saved: SavedNotebook
    entered_id: str
    paper_id: str
    """The id that picked its numbers: the one entered, or else the student's own."""
    questions: Mapping[str, Question]
    cells: tuple[PlacedCell, ...]
    recognised: tuple[tuple[Slot, SavedCell], ...]
    """The exercises' cells that the file had, as it had them."""

    @cached_property
    def parts(self) -> dict[str, Part]:
        """What is asked for, by the name of its variable."""
        return {part.name: part for question in self.questions.values() for part in question.parts}

    @cached_property
    def own_text(self) -> list[str]:
        """All that the student typed."""
        return [placed.cell.source for placed in self.cells if placed.own]

    @cached_property
    def attempted(self) -> int:
        """How many answers have been given."""
        own = [placed for placed in self.cells if placed.own]
        bound = {name for placed in own if placed.runs for name in bound_in(placed.cell.source)}
        written = sum(placed.fills_place and placed.place.role is Role.WRITTEN for placed in own)
        return len(bound & self.parts.keys()) + written


def rebuild(plan: Plan, notebook: SavedNotebook, student: str) -> Rebuilt:
    """Our cells as released, with this student's numbers, and theirs where they put them."""
    sources = (cell.source for cell in notebook.cells)
    entered = entered_id(sources, notebook.shown_ids) if plan.varying else ""
    questions = {item.slug: item.question_for(entered or student) for item in plan.items}
    matches = _match(plan, notebook.cells, questions)
    own = _own_cells(plan, matches, questions)
    cells = []
    for slots in _by_exercise(plan.slots):
        question = questions.get(slots[0].slug)
        posed = [_posed(slot, question, entered or student) for slot in slots]
        cells += _section(plan, posed, own, question)
    recognised = tuple((slot, cell) for slot, cell in matches if slot and slot.slug)
    return Rebuilt(plan, notebook, entered, entered or student, questions, (*cells,), recognised)


def _match(
    plan: Plan, cells: Sequence[SavedCell], questions: Mapping[str, Question]
) -> list[Match]:
    """Each cell with its place in the released notebook, or None if the student added it."""
    matches: list[Match] = []
    seen, slug, characters, lines = set(), "", 0, 0
    for cell in cells:
        slot = plan.slot_of(cell, slug)
        if slot is None or cell.source != slot.cell.source:
            cell = replace(cell, source=HIDDEN_TESTS.sub("", cell.source))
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


def _reused(plan: Plan, slot: Slot, cell: SavedCell, slug: str) -> bool:
    """Whether a copy of a cell, pasted into exercise `slug`, has been put to a new use there."""
    answered = {plan.slug_of.get(name) for name in bound_in(cell.source)}
    return slug in answered or slot.slug not in answered


def _edited_givens(
    plan: Plan, before: Slot, cell: SavedCell, questions: Mapping[str, Question]
) -> Slot | None:
    """The givens, if a cell without an id stands under the prompt and binds them all."""
    if before.role is not Role.PROMPT or cell.kind != "code":
        return None
    if not bound_in(questions[before.slug].setup) <= bound_in(cell.source):
        return None
    return next((s for s in plan.slots if (s.slug, s.role) == (before.slug, Role.GIVENS)), None)


def _by_exercise(slots: Sequence[Slot]) -> list[list[Slot]]:
    groups = defaultdict(list)
    for slot in slots:
        groups[slot.slug].append(slot)
    return list(groups.values())


def _posed(slot: Slot, question: Question | None, student_id: str) -> PlacedCell:
    """A released cell with the student's id or numbers written out."""
    source = slot.cell.source
    if slot.role is Role.ID:
        source = f"{ID_VARIABLE} = {student_id!r}"
    elif slot.role is Role.SETUP:
        source = PRELUDE
    elif question and slot.role is Role.GIVENS:
        source = question.setup
    elif question and slot.role is Role.PROMPT and "\n" not in source.strip():
        source = f"{source}\n\n{question.prompt}"
    cell = slot.cell if source == slot.cell.source else SavedCell(slot.cell.kind, source)
    return PlacedCell(cell, slot, own=False, fills_place=True)


def _own_cells(
    plan: Plan, matches: Sequence[Match], questions: Mapping[str, Question]
) -> dict[Slot, list[PlacedCell]]:
    """What the student wrote, under the released cell that it is in or below."""
    own: dict[Slot, list[PlacedCell]] = defaultdict(list)
    answers = {slot.slug: slot for slot in plan.slots if slot.role is Role.ANSWER}
    place = plan.slots[0]
    for slot, cell in matches:
        if slot is None:
            own[place].append(PlacedCell(cell, place, own=True, fills_place=False))
            continue
        again = slot.slug == place.slug and slot.role in (Role.ANSWER, Role.TEST)
        if again and place.role is Role.TEST:
            # Cells with another answer or check below them are working, not afterthoughts.
            answer = answers[slot.slug]
            own[answer] += [replace(placed, place=answer) for placed in own.pop(place, [])]
        place = slot
        if slot.editable:
            changed = squeezed(cell.source) != squeezed(slot.cell.source)
            own[slot].append(PlacedCell(cell, slot, own=changed, fills_place=True))
        elif cell.source != slot.cell.source:
            posed = _posed(slot, questions.get(slot.slug), "").cell.source
            added = additions(cell, slot.cell, posed)
            own[slot].append(PlacedCell(added, slot, own=True, fills_place=False))
    return {
        slot: [placed for placed in section if placed.cell.source.strip()]
        for slot, section in own.items()
    }


def _section(
    plan: Plan,
    posed: Sequence[PlacedCell],
    own: Mapping[Slot, list[PlacedCell]],
    question: Question | None,
) -> list[PlacedCell]:
    """The cells of one exercise, or of what stands above the first."""
    section: list[PlacedCell] = []
    for placed in posed:
        theirs = own.get(placed.place, [])
        section += theirs if any(each.fills_place for each in theirs) else [placed, *theirs]
    if question and question.written:
        section = with_written_answer(plan, section)
    elif question:
        names = {part.name for part in question.parts}
        section = with_code_answer(section, names)
    return list(_filled_once(section))


def _filled_once(section: Sequence[PlacedCell]) -> Iterator[PlacedCell]:
    """Leave each grade id to one cell: the last that the student changed, if there is one."""
    filling = sorted(
        (placed for placed in section if placed.fills_place), key=lambda placed: placed.own
    )
    holders = {placed.place: placed for placed in filling}
    for placed in section:
        if not placed.fills_place or holders[placed.place] is placed:
            yield placed
        elif placed.own:
            yield replace(placed, fills_place=False)
