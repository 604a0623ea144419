"""Rebuilding a submission on the released notebook, with the student's own cells in their order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from polytutor.checking.question import PRELUDE, Question
from polytutor.editions.personal import ID_VARIABLE, entered_id, normal_id
from polytutor_autograder.grading.match import Match, match
from polytutor_autograder.grading.plan import Plan, Role, Slot, squeezed
from polytutor_autograder.grading.read import Cell, Notebook
from polytutor_autograder.grading.salvage import additions, as_code, mended
from polytutor_autograder.grading.statements import bound_in
from polytutor_autograder.grading.work import EDITABLE, Block, Work
from polytutor_autograder.grading.written import with_written_answer


def rebuild(plan: Plan, notebook: Notebook, student: str) -> Work:
    """Our cells as released, with this student's numbers, and theirs where they put them."""
    sources = (cell.source for cell in notebook.cells)
    entered = entered_id(sources, notebook.shown_ids) if plan.personal else ""
    questions = {item.slug: item.question_for(entered or student) for item in plan.items}
    matches = match(plan, notebook.cells, questions)
    own = _own_cells(plan, matches, questions)
    blocks = []
    for slots in _by_exercise(plan.slots):
        question = questions.get(slots[0].slug)
        section = [_posed(slot, question, entered or student) for slot in slots]
        blocks += _section(plan, section, own, question)
    recognised = tuple((slot, cell) for slot, cell in matches if slot and slot.slug)
    shown = frozenset(map(normal_id, notebook.shown_ids))
    return Work(notebook.name, entered, shown, questions, tuple(blocks), recognised)


def _by_exercise(slots: Sequence[Slot]) -> list[list[Slot]]:
    groups = defaultdict(list)
    for slot in slots:
        groups[slot.slug].append(slot)
    return list(groups.values())


def _posed(slot: Slot, question: Question | None, student_id: str) -> Block:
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
    cell = slot.cell if source == slot.cell.source else Cell(slot.cell.kind, source)
    return Block(cell, slot, own=False, fills=True)


def _own_cells(
    plan: Plan, matches: Sequence[Match], questions: Mapping[str, Question]
) -> dict[Slot, list[Block]]:
    """What the student wrote, under the released cell that it is in or below."""
    own: dict[Slot, list[Block]] = defaultdict(list)
    answers = {slot.slug: slot for slot in plan.slots if slot.role is Role.ANSWER}
    place = plan.slots[0]
    for slot, cell in matches:
        if slot is None:
            own[place].append(Block(cell, place, own=True, fills=False))
            continue
        again = slot.slug == place.slug and slot.role in (Role.ANSWER, Role.TEST)
        if again and place.role is Role.TEST:
            # Cells with another answer or check below them are working, not afterthoughts.
            answer = answers[slot.slug]
            own[answer] += [replace(block, place=answer) for block in own.pop(place, [])]
        place = slot
        if slot.role in EDITABLE:
            changed = squeezed(cell.source) != squeezed(slot.cell.source)
            own[slot].append(Block(cell, slot, own=changed, fills=True))
        elif cell.source != slot.cell.source:
            posed = _posed(slot, questions.get(slot.slug), "").cell.source
            added = additions(cell, slot.cell, posed)
            own[slot].append(Block(added, slot, own=True, fills=False))
    return {
        slot: [block for block in blocks if block.cell.source.strip()]
        for slot, blocks in own.items()
    }


def _section(
    plan: Plan, posed: Sequence[Block], own: Mapping[Slot, list[Block]], question: Question | None
) -> list[Block]:
    """The cells of one exercise, or of what stands above the first."""
    blocks: list[Block] = []
    for block in posed:
        theirs = own.get(block.place, [])
        blocks += theirs if any(each.fills for each in theirs) else [block, *theirs]
    if question and question.written:
        blocks = with_written_answer(plan, blocks)
    elif question:
        names = {part.name for part in question.parts}
        blocks = _blank_replaced(_with_code_answer(blocks, names), names)
    return list(_filled_once(blocks))


def _with_code_answer(blocks: list[Block], names: set[str]) -> list[Block]:
    """Make code of an answer that was typed as Markdown, and mend one split mid-statement."""
    missing = names - {name for b in blocks if b.runs for name in bound_in(b.cell.source)}
    result: list[Block] = []
    for block in blocks:
        answers = block.fills and block.place.role is Role.ANSWER
        if block.cell.kind != "code" and (answers or block.own):
            code = as_code(block.cell.source, names)
            if not block.own or (names if answers else missing) & bound_in(code):
                block = replace(block, cell=Cell("code", code))
        adjoins = result and block.runs and result[-1].runs and result[-1].place is block.place
        if adjoins and (whole := mended(result[-1].cell.source, block.cell.source)):
            fills = result.pop().fills or block.fills
            block = Block(Cell("code", whole), block.place, own=True, fills=fills)
        result.append(block)
    return result


def _blank_replaced(blocks: list[Block], names: set[str]) -> list[Block]:
    """Let a whole answer above the blank take its place, as it must where the ids were lost."""
    blank = next(b for b in blocks if b.fills and b.place.role is Role.ANSWER)
    above = [] if blank.own else blocks[: blocks.index(blank)]
    adjoining = takewhile(lambda block: not block.fills, reversed(above))
    given = [b for b in adjoining if b.runs and names <= bound_in(b.cell.source)]
    if not given:
        return blocks
    answer = replace(given[0], place=blank.place, fills=True)
    return [answer if block is given[0] else block for block in blocks if block is not blank]


def _filled_once(blocks: Sequence[Block]) -> Iterator[Block]:
    """Leave each grade id to one cell: the last that the student changed, if there is one."""
    filling = sorted((block for block in blocks if block.fills), key=lambda block: block.own)
    holders = {block.place: block for block in filling}
    for block in blocks:
        if not block.fills or holders[block.place] is block:
            yield block
        elif block.own:
            yield replace(block, fills=False)
