"""Rebuilding a submission on the released notebook, with the student's own cells in their order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from polytutor.checking.question import PRELUDE, Question
from polytutor.editions.personal import ID_VARIABLE, entered_id
from polytutor_autograder.engine.files import Ungradable
from polytutor_autograder.engine.plan import Plan, Role, Slot, squeezed
from polytutor_autograder.engine.read import Cell, Notebook
from polytutor_autograder.engine.salvage import additions, as_code, mended
from polytutor_autograder.engine.statements import bound_in, is_python, statements

MAX_TEXT = 1_000_000
"""Characters that a student may type; outputs and pasted pictures do not count."""
_HIDDEN_TESTS = re.compile(r"### BEGIN HIDDEN TESTS\n.*\n### END HIDDEN TESTS")
_PHRASE = re.compile(r"""[#"']\s?(?:[^\s"']{1,30}\s){2}\w""")
_EDITABLE = (Role.ANSWER, Role.WRITTEN, Role.OTHER)


@dataclass(frozen=True, eq=False)
class Block:
    """A cell of the rebuilt notebook."""

    cell: Cell
    place: Slot
    """The released cell that it is, or that it follows."""
    own: bool
    """Whether the student wrote it."""
    fills: bool
    """Whether it stands for `place`, and so takes its grade id."""

    @property
    def slug(self) -> str:
        return self.place.slug

    @property
    def runs(self) -> bool:
        """Whether it is code of the student's or instructor's, rather than of ours."""
        return self.cell.kind == "code" and (self.own or self.place.role in _EDITABLE)


@dataclass(frozen=True)
class Work:
    """A rebuilt submission."""

    name: str
    entered_id: str
    questions: Mapping[str, Question]
    blocks: tuple[Block, ...]
    recognised: tuple[tuple[Slot, Cell], ...]
    """The exercises' cells that the file had, as it had them."""

    @cached_property
    def own_text(self) -> list[str]:
        """All that the student typed."""
        return [block.cell.source for block in self.blocks if block.own]

    @cached_property
    def attempted(self) -> int:
        """How many answers have been given."""
        own = [block for block in self.blocks if block.own]
        bound = {name for block in own if block.runs for name in bound_in(block.cell.source)}
        asked = {part.name for question in self.questions.values() for part in question.parts}
        return len(bound & asked) + sum(b.fills and b.place.role is Role.WRITTEN for b in own)


def rebuild(plan: Plan, notebook: Notebook, student: str) -> Work:
    """Our cells as released, with this student's numbers, and theirs where they put them."""
    sources = (cell.source for cell in notebook.cells)
    entered = entered_id(sources, notebook.shown_ids) if plan.personal else ""
    questions = {item.slug: item.question_for(entered or student) for item in plan.items}
    matches = _match(plan, notebook.cells, questions)
    own = _own_cells(plan, matches, questions)
    blocks = []
    for slots in _by_exercise(plan.slots):
        question = questions.get(slots[0].slug)
        section = [_posed(slot, question, entered or student) for slot in slots]
        blocks += _section(plan, section, own, question)
    recognised = tuple((slot, cell) for slot, cell in matches if slot and slot.slug)
    return Work(notebook.name, entered, questions, tuple(blocks), recognised)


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
    return Block(replace(slot.cell, source=source), slot, own=False, fills=True)


def _match(
    plan: Plan, cells: Sequence[Cell], questions: Mapping[str, Question]
) -> list[tuple[Slot | None, Cell]]:
    """Each cell with the released cell that it is, if any."""
    matches: list[tuple[Slot | None, Cell]] = []
    slug, typed = "", 0
    for cell in cells:
        slot = plan.slot_of(cell, slug)
        slug = slot.slug if slot else slug
        cell = replace(cell, source=_HIDDEN_TESTS.sub("", cell.source))
        typed += max(0, len(cell.source) - len(slot.cell.source if slot else ""))
        if typed > MAX_TEXT:
            raise Ungradable(f"More than {MAX_TEXT:,} characters were typed into the notebook.")
        if slot is None and matches and (before := matches[-1][0]):
            slot = _edited_givens(plan, before, cell, questions)
        matches.append((slot, cell))
    return matches


def _edited_givens(
    plan: Plan, before: Slot, cell: Cell, questions: Mapping[str, Question]
) -> Slot | None:
    """The givens, if a cell without an id stands under the prompt and binds them all."""
    if before.role is not Role.PROMPT or cell.kind != "code":
        return None
    if not bound_in(questions[before.slug].setup) <= bound_in(cell.source):
        return None
    return next((s for s in plan.slots if (s.slug, s.role) == (before.slug, Role.GIVENS)), None)


def _own_cells(
    plan: Plan, matches: Sequence[tuple[Slot | None, Cell]], questions: Mapping[str, Question]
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
        if slot.role in _EDITABLE:
            changed = squeezed(cell.source) != squeezed(slot.cell.source)
            own[slot].append(Block(cell, slot, own=changed, fills=True))
        elif slot.role is not Role.ID or "\n" in cell.source.strip():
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
    # Whatever was typed above the set-up or the givens runs with them in force.
    ours = [
        n for n, b in enumerate(blocks) if not b.own and b.place.role in (Role.SETUP, Role.GIVENS)
    ]
    if ours:
        blocks[: ours[-1] + 1] = sorted(blocks[: ours[-1] + 1], key=lambda b: b.own and b.runs)
    if question and question.written:
        blocks = _with_written_answer(plan, blocks)
    elif question:
        blocks = _with_code_answer(blocks, {part.name for part in question.parts})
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
            block = replace(result.pop(), cell=Cell("code", whole), own=True)
        result.append(block)

    # Where ids were lost, the last cell that gives an answer takes the blank's place.
    blank = next((b for b in result if b.fills and b.place.role is Role.ANSWER), None)
    above = result[: result.index(blank)] if blank and not blank.own else []
    given = [b for b in above if b.own and b.runs and names <= bound_in(b.cell.source)]
    if blank and given:
        result.remove(blank)
        result[result.index(given[-1])] = replace(given[-1], place=blank.place, fills=True)
    return result


def _with_written_answer(plan: Plan, blocks: list[Block]) -> list[Block]:
    """Gather the student's words in the one cell that Formgrader marks."""
    slot = next(block.place for block in blocks if block.place.role is Role.WRITTEN)
    own = [b for b in blocks if b.own and not (b.fills and b.place.role is Role.OTHER)]
    words = [b for b in own if b.cell.kind != "code" or (b.fills and not _is_work(b.cell.source))]
    if not words:
        words = [b for b in own if _holds_words(plan, b.cell.source)]
    texts = [_words(block.cell, slot.cell.source) for block in words]
    attachments = {name: data for b in words for name, data in b.cell.attachments.items()}
    text = "\n\n".join(dict.fromkeys(filter(None, texts)))
    cell = Cell("markdown", text or slot.cell.source, attachments=attachments)

    position = next(n for n, block in enumerate(blocks) if block.place is slot)
    rest = [
        (n, replace(block, fills=False) if block.place is slot else block)
        for n, block in enumerate(blocks)
        if (block.own or block.place is not slot)
        and (block not in words or (block.runs and _is_work(block.cell.source)))
    ]
    answer = Block(cell, slot, own=bool(text), fills=True)
    return [*(b for n, b in rest if n < position), answer, *(b for n, b in rest if n >= position)]


def _holds_words(plan: Plan, source: str) -> bool:
    """Whether a new code cell may be a written answer: plain words, a comment or a string."""
    if bound_in(source) & plan.slug_of.keys():
        return False
    return not (is_python(source) and statements(source)) or bool(_PHRASE.search(source))


def _is_work(source: str) -> bool:
    """Whether a code cell holds code that later cells may need, and not only words."""
    return is_python(source) and bool(bound_in(source)) and '"""' not in source


def _words(cell: Cell, blank: str) -> str:
    text = cell.source.replace(blank, "").strip()
    return re.sub(r"(?m)^", "    ", text) if cell.kind == "code" else text


def _filled_once(blocks: Sequence[Block]) -> Iterator[Block]:
    """Leave each grade id to one cell: the last that the student changed, if there is one."""
    filling = sorted((block for block in blocks if block.fills), key=lambda block: block.own)
    holders = {block.place: block for block in filling}
    for block in blocks:
        if not block.fills or holders[block.place] is block:
            yield block
        elif block.own:
            yield replace(block, fills=False)
